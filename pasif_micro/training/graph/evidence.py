"""Fit what evidence adds to the scores of the searches, which stay as they are."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from pasif_micro.errors import PasifError
from pasif_micro.evidence.strands import Evidence
from pasif_micro.formats.parts import Part
from pasif_micro.graph import evidence_terms
from pasif_micro.graph.sites import Floats
from pasif_micro.graph.supported import SupportedGraph
from pasif_micro.graph.terms import Table, Term, Weights, edge_scores, stored_weights, weights_part
from pasif_micro.isoforms.locus_graph import EVIDENCE_TABLES, Loci
from pasif_micro.model.model import Model
from pasif_micro.training.graph.genes import genes_example, piece_length_for
from pasif_micro.training.graph.optimising import LabelledGraph, fit_weights
from pasif_micro.training.graph.utrs import batches_with_utrs
from pasif_micro.training.graph.variants import variants_example
from pasif_micro.training.scored_corpus import Batch, ScoredGenome

_FIXED = {"from_dna": Table(("all",), np.ones(1), 1e-4)}
_OWN_SPREAD = 0.3


class Informed(NamedTuple):
    """A genome whose batches have their evidence, and the model as it reads it."""

    model: Model
    genome: ScoredGenome

    @classmethod
    def of(cls, model: Model, genome: ScoredGenome, evidence: Evidence) -> Informed:
        batches = [batch.with_evidence(evidence) for batch in genome.batches]
        return cls(model, genome._replace(batches=batches))


def fit_gene_evidence(genomes: Iterable[Informed], start: Part | None) -> Part:
    def example(each: Informed, batch: Batch) -> LabelledGraph:
        model = each.model.search.genes
        labelled = genes_example(model, batch, piece_length_for(each.genome.member.corpus))
        return _supported(labelled, model.weights, batch, each.genome.weight)

    examples = (example(g, b) for g in genomes for b in g.genome.one_by_one() if b.track.support)
    return _fitted("genes", examples, evidence_terms.TABLES, start)


def fit_variant_evidence(genomes: Iterable[Informed]) -> Part:
    return _fitted("variants", _variant_examples(genomes), EVIDENCE_TABLES, None)


def fit_utr_evidence(genomes: Iterable[Informed]) -> Part:
    """One set of weights serves both sides."""
    return _fitted("utrs", _utr_examples(genomes), evidence_terms.TABLES, None)


def _variant_examples(genomes: Iterable[Informed]) -> Iterator[LabelledGraph]:
    for model, genome in genomes:
        search = model.search
        for batch in (batch for batch in genome.one_by_one() if batch.track.support):
            for around in (batch.given(search.genes), batch.predicted(search.genes)):
                if any(around.genes):
                    loci = Loci(search.genes, batch.track, around.pieces, around.references)
                    labelled = variants_example(loci, around)
                    scores = edge_scores(loci.graph, labelled.terms, search.weights)
                    yield _beside(labelled, scores, loci.evidence_terms(), genome.weight)


def _utr_examples(genomes: Iterable[Informed]) -> Iterator[LabelledGraph]:
    for model, genome in genomes:
        utrs = model.utrs
        for side, weights in utrs.weights.items() if utrs else ():
            for batch, known in batches_with_utrs(model.search.genes, genome, side):
                if batch.track.support:
                    labelled = known.example(batch, model.search.genes.min_intron)
                    yield _supported(labelled, weights, batch, genome.weight)


def _supported(
    labelled: LabelledGraph, weights: Weights, batch: Batch, weight: float
) -> LabelledGraph:
    assert batch.track.support
    scores = edge_scores(labelled.graph, labelled.terms, weights)
    supported = SupportedGraph.of(labelled.graph, batch.track.support)
    scores = evidence_terms.with_doubt_capped(supported, scores)
    return _beside(labelled, scores, evidence_terms.evidence_terms(supported, scores), weight)


def _beside(
    labelled: LabelledGraph, scores: Floats, terms: list[Term], weight: float
) -> LabelledGraph:
    fixed = Term("from_dna", np.zeros(len(scores), np.int64), scores)
    return labelled._replace(terms=[fixed, *terms], weight=weight)


def _fitted(
    owner: str, examples: Iterable[LabelledGraph], tables: Mapping[str, Table], start: Part | None
) -> Part:
    around = [stored_weights(start, owner, tables)] if start else []
    if not (fitted := fit_weights(examples, {**_FIXED, **tables}, around, _OWN_SPREAD)):
        raise PasifError("the evidence says nothing of these genes' sequences")
    return weights_part(owner, {name: fitted[0][name] for name in tables}, tables)
