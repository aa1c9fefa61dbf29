"""Fit the weights of the search for alternatives, to pairs of annotated isoforms."""

from collections.abc import Sequence

import numpy as np

from pasif_micro.errors import PasifError
from pasif_micro.graph.genes_model import GenesModel
from pasif_micro.graph.terms import Weights
from pasif_micro.isoforms import locus_graph
from pasif_micro.isoforms.locus_graph import Loci
from pasif_micro.training.graph.optimising import LabelledGraph, fit_weights
from pasif_micro.training.scored_corpus import ReferenceLoci, ScoredGenome


def fit_variant_weights(models: Sequence[GenesModel], scored: Sequence[ScoredGenome]) -> Weights:
    examples = (
        variants_example(
            Loci(model, batch.track, around.pieces, around.references), around
        )._replace(weight=genome.weight)
        for model, genome in zip(models, scored, strict=True)
        if genome.member.corpus.shows_isoforms
        for batch in genome.one_by_one()
        for around in (batch.given(model), batch.predicted(model))
        if any(around.genes)
    )
    if not (fitted := fit_weights(examples, locus_graph.TABLES)):
        raise PasifError("the genes show too few alternative isoforms to fit the second search")
    return fitted[0]


def variants_example(loci: Loci, around: ReferenceLoci) -> LabelledGraph:
    answers, locus = around.answers()
    paths, present = loci.follow(answers, locus)
    present &= loci.followed[locus]
    # A gene counts about once, however many references and isoforms it has.
    isoforms = np.bincount(locus[present], minlength=len(loci.followed))
    share = 1 / np.sqrt(np.maximum(isoforms, 1))[locus[present]]
    chosen = paths.select(np.flatnonzero(present))
    counts = np.bincount(
        chosen.edges, np.repeat(share, np.diff(chosen.bounds)), len(loci.graph.source)
    )
    draws = np.bincount(locus[present], share, len(loci.followed))
    return LabelledGraph(
        loci.graph, loci.terms(), counts > 0, counts.astype(float), draws.astype(float)
    )
