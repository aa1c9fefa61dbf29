"""Fit the splice graph's weights to genes that the sensors were not trained on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pasif_micro.genes import Interval, introns_of, overlap_groups, subtracted
from pasif_micro.graph import genes_model
from pasif_micro.graph.edges import INTRON, Graph
from pasif_micro.graph.genes_model import GenesModel, gene_terms
from pasif_micro.graph.sites import ACCEPTOR, DONOR, Flags, Floats, Floors, Pieces, find_sites
from pasif_micro.graph.structures import Structures
from pasif_micro.graph.terms import Weights
from pasif_micro.isoforms import locus_graph
from pasif_micro.isoforms.locus_graph import Loci
from pasif_micro.training.calibration import platt_scaling
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.graph.optimising import LabelledGraph, fit_weights
from pasif_micro.training.scored_corpus import Batch, PlacedGene, ReferenceLoci

LONGEST_INTRON = 500_000
_GENES_A_PIECE = 6  # regions are cut this often, so that genes cut by an end are learnt too


def intron_limits(corpus: Corpus) -> tuple[int, int]:
    """Limits that leave room beyond the lengths in a sample."""
    lengths = [end - start for t in corpus.transcripts() for start, end in set(introns_of(t.cds))]
    if len(lengths) < 20:
        return 20, 10_000
    shortest, long = np.quantile(lengths, [0.002, 0.99])
    return int(np.clip(0.7 * shortest, 10, 40)), int(np.clip(12 * long, 5000, LONGEST_INTRON))


def fit_genes_model(
    corpus: Corpus, batches: Sequence[Batch], limits: tuple[int, int]
) -> GenesModel:
    model = GenesModel(corpus.code, *limits, {})
    bases = sum(region.end - region.start for region in corpus.trusted)
    piece_length = max(2 * _GENES_A_PIECE * bases // len(corpus.genes), 5000)
    examples = [_genes_example(model, batch, piece_length) for batch in batches]
    return replace(model, weights=fit_weights(examples, genes_model.PRIORS))


def _genes_example(model: GenesModel, batch: Batch, piece_length: int) -> LabelledGraph:
    spans = [
        ((low, min(low + piece_length, end)), genes)
        for (begin, end), genes in zip(batch.regions, batch.genes, strict=True)
        for low in range(begin, end, piece_length)
    ]
    # Genes that no path can give are cut out, and the graph is built again.
    _, _, lost = _right_edges(model, batch, spans)
    spans = [(piece, genes) for span, genes in spans for piece in subtracted([span], lost)]
    graph, right, _ = _right_edges(model, batch, spans)
    return LabelledGraph(graph, gene_terms(graph), right)


def _right_edges(
    model: GenesModel, batch: Batch, spans: list[tuple[Interval, list[PlacedGene]]]
) -> tuple[Graph, Flags, list[Interval]]:
    graph = model.graph(batch.track, Pieces.of([(*span, True, True) for span, _ in spans]))
    runs, pieces, owners = [], [], []
    members: list[tuple[int, int, int]] = []  # each gene's piece, and its span there
    lost: list[Interval] = []
    for number, ((begin, end), genes) in enumerate(spans):
        here = [gene for gene in genes if gene.span[0] < end and begin < gene.span[1]]
        for group in overlap_groups([gene.span for gene in here]):
            lost += [here[index].span for index in group if len(group) > 1]
        for gene in here:
            for run in gene.isoforms(begin, end):
                runs.append(run)
                pieces.append(number)
                owners.append(len(members))
            members.append((number, max(gene.span[0], begin), min(gene.span[1], end)))

    right = graph.type < INTRON
    cores = {}
    if runs:
        structures = Structures.of(runs)
        paths, present = structures.edges_in(graph, np.array(pieces))
        right[paths.select(np.flatnonzero(present)).edges] = True
        middles = (structures.begins + structures.ends) // 2
        cores = {owners[i]: int(middles[i]) for i in np.flatnonzero(present)[::-1]}
    lost += [(low, high) for index, (_, low, high) in enumerate(members) if index not in cores]
    # A path may pass between genes, but not over the middle of one.
    marks = np.sort([cores.get(index, low) for index, (_, low, _) in enumerate(members)])
    passed = graph.across(np.searchsorted(marks, graph.sites.position))
    return graph, right & ((graph.type >= INTRON) | (passed == 0)), lost


def fit_variant_weights(data: Sequence[tuple[GenesModel, Sequence[Batch]]]) -> Weights:
    """Weights for the second search, from one species or several."""
    examples = [
        _variants_example(model, batch, around)
        for model, batches in data
        for batch in batches
        for around in (batch.given(model), batch.predicted(model))
        if any(around.genes)
    ]
    return fit_weights(examples, locus_graph.PRIORS)


def _variants_example(model: GenesModel, batch: Batch, around: ReferenceLoci) -> LabelledGraph:
    loci = Loci(model, batch.track, around.pieces, around.references)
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


def fit_site_calibration(corpus: Corpus, batches: Sequence[Batch]) -> Floats:
    """For donors and acceptors, the slope and offset that turn a logit into a true log odds."""
    logits, kinds, labels = [], [], []
    for batch in batches:
        pieces = Pieces.of([(*region, False, False) for region in batch.regions])
        sites = find_sites(batch.track, pieces, corpus.code, Floors(99.0, 99.0, -10.0))
        introns = [
            i for genes in batch.genes for g in genes for c in g.chains for i in introns_of(c)
        ]
        donors, acceptors = np.array(introns, np.int64).reshape(-1, 2).T
        is_true = np.where(
            sites.kind == DONOR, np.isin(sites.position, donors), np.isin(sites.position, acceptors)
        )
        logits.append(sites.total)
        kinds.append(sites.kind)
        labels.append(is_true)
    logit, kind, label = np.concatenate(logits), np.concatenate(kinds), np.concatenate(labels)
    return np.array([platt_scaling(logit[kind == k], label[kind == k]) for k in (DONOR, ACCEPTOR)])
