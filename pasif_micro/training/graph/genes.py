"""Fit the weights of the search for genes, to genes that the sensors were not trained on."""

from collections.abc import Sequence

import numpy as np

from pasif_micro.formats.parts import Part
from pasif_micro.genes import Interval, overlap_groups, subtracted
from pasif_micro.graph.edges import Graph
from pasif_micro.graph.gene_terms import TABLES
from pasif_micro.graph.genes_model import GenesModel, factors_of
from pasif_micro.graph.sites import Flags, Pieces
from pasif_micro.graph.structures import Structures
from pasif_micro.graph.terms import Weights
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.graph.optimising import LabelledGraph, fit_weights, sets_for
from pasif_micro.training.scored_corpus import Batch, PlacedGene, ScoredGenome

_GENES_A_PIECE = 6  # regions are cut this often, so that genes cut by an end are learnt too
_OWN_SPREAD = 0.05  # a few hundred genes fit these weights worse than many other species do


def fit_gene_weights(
    models: Sequence[GenesModel], scored: Sequence[ScoredGenome], usual: Part | None
) -> list[Weights]:
    """Weights, and for several genomes their slopes. The genomes' models need none yet."""
    examples = (
        genes_example(model, batch, piece_length_for(genome.member.corpus))._replace(
            weight=genome.weight, factors=factors_of(model.profile) if len(models) > 1 else (1.0,)
        )
        for model, genome in zip(models, scored, strict=True)
        for batch in genome.one_by_one()
    )
    return fit_weights(examples, TABLES, sets_for(usual, "genes", TABLES, models), _OWN_SPREAD)


def piece_length_for(corpus: Corpus) -> int:
    return max(int(2 * _GENES_A_PIECE * corpus.trusted_bases / len(corpus.genes)), 5000)


def genes_example(model: GenesModel, batch: Batch, piece_length: int) -> LabelledGraph:
    spans = [
        ((low, min(low + piece_length, end)), genes)
        for (begin, end), genes in zip(batch.regions, batch.genes, strict=True)
        for low in range(begin, end, piece_length)
    ]
    # Genes that no path can give are cut out, and the graph is built again.
    _, _, lost = _right_edges(model, batch, spans)
    spans = [(piece, genes) for span, genes in spans for piece in subtracted([span], lost)]
    graph, right, _ = _right_edges(model, batch, spans)
    return LabelledGraph(graph, model.terms(graph), right)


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

    right = ~graph.is_genic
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
    return graph, right & (graph.is_genic | (passed == 0)), lost
