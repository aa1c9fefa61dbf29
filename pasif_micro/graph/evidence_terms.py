"""What evidence adds to an edge's score. An edge of which it says nothing gains nothing."""

import numpy as np

from pasif_micro.graph.edges import Edge, Graph
from pasif_micro.graph.sites import IS_SPLICE, Flags, Floats, Integers
from pasif_micro.graph.supported import SupportedGraph
from pasif_micro.graph.terms import Term, Weights, by_kind, edge_scores
from pasif_micro.kinds import Site
from pasif_micro.sensors.support import CLEAR_LEVEL, LEVELS_AN_OCTAVE, Support

_OCTAVES = 11  # the first is for none, and the last for any more
_MOST_DOUBT = 10.0
_BY_COUNT = by_kind(Edge, 0, 3.0, _OCTAVES, steps=0.4)
_BY_RATIO = by_kind(Edge, 0, 2.0, 2 * _OCTAVES, steps=0.3)
_BY_EDGE = by_kind(Edge, 0, 0.5)
TABLES = {
    **dict.fromkeys(("reads", "rival_reads", "context_reads"), _BY_COUNT),
    **dict.fromkeys(("rival_ratio", "context_ratio"), _BY_RATIO),
    **dict.fromkeys(("proteins", "rival_proteins", "rival_protein_ratio"), _BY_COUNT),
    **dict.fromkeys(("in_frame", "in_frame_share", "contradicted"), _BY_EDGE),
    **dict.fromkeys(("forgiven", "forgiven_donor"), by_kind(Edge, 0, 0.2, _OCTAVES, steps=0.03)),
    "codon_proteins": by_kind(Site, 0, 3.0, _OCTAVES, steps=0.4),
}


def octaves(levels: Integers) -> Integers:
    """0 for none, 1 for one, 2 for two, 3 for up to four, and so on."""
    return np.minimum(
        (levels + LEVELS_AN_OCTAVE - 2) // LEVELS_AN_OCTAVE + (levels > 0), _OCTAVES - 1
    )


def with_doubt_capped(supported: SupportedGraph, scores: Floats) -> Floats:
    """The DNA's doubt of an intron grows with its length, past what any reads could outweigh."""
    graph, _, support = supported
    is_clear = graph.is_intron & (np.maximum(support.reads, support.proteins) >= CLEAR_LEVEL)
    return np.where(is_clear, scores.clip(min=-_MOST_DOUBT), scores)


def informed_scores(
    graph: Graph, support: Support | None, scores: Floats, weights: Weights
) -> Floats:
    """Those from the DNA, with what evidence adds."""
    if support is None:
        return scores
    supported = SupportedGraph.of(graph, support)
    scores = with_doubt_capped(supported, scores)
    return scores + edge_scores(graph, evidence_terms(supported, scores), weights)


def evidence_terms(
    supported: SupportedGraph, scores: Floats, among: Flags | bool = True
) -> list[Term]:
    """For the edges `among` those that have these `scores` from the DNA alone."""
    graph, by_site, support = supported
    terms = []

    def add(
        name: str, edges: Integers, column: Integers | int, value: Floats | None = None
    ) -> None:
        width = TABLES[name].mean[0].size
        terms.append(Term(name, graph.type[edges] * width + column, value, edges=edges))

    # An exon inside a junction may be a minor one; an intron beside junctions should have reads.
    context = np.where(graph.is_exon, support.covering_reads, support.nearby_reads)
    for name, other in (("rival", support.rival_reads), ("context", context)):
        edges = np.flatnonzero((other > 0) & among)
        own, levels = support.reads[edges], other[edges]
        lacking = own == 0
        add(f"{name}_reads", edges[lacking], octaves(levels[lacking]))
        ratio = -((own - levels)[~lacking] // LEVELS_AN_OCTAVE)
        add(f"{name}_ratio", edges[~lacking], _OCTAVES + ratio.clip(-_OCTAVES, _OCTAVES - 1))
    for name, levels in (("reads", support.reads), ("proteins", support.proteins)):
        edges = np.flatnonzero((levels > 0) & among)
        add(name, edges, octaves(levels[edges]))

    # What the sensors hold against an intron counts for less once it has been seen.
    strongest = np.maximum(support.reads, support.proteins)
    edges = np.flatnonzero((strongest > 0) & graph.is_intron & among)
    donors = graph.sites.total[graph.left[edges]]
    add("forgiven", edges, octaves(strongest[edges]), -np.minimum(scores[edges], 0))
    add("forgiven_donor", edges, octaves(strongest[edges]), -np.minimum(donors, 0))

    edges = np.flatnonzero((support.rival_proteins > 0) & among)
    own, rival = support.proteins[edges], support.rival_proteins[edges]
    add("rival_proteins", edges[own == 0], octaves(rival[own == 0]))
    add("rival_protein_ratio", edges[own > 0], octaves((rival - own).clip(min=0)[own > 0]))
    edges = np.flatnonzero((support.in_frame + support.contradicted > 0) & among)
    add("in_frame", edges, 0, np.sqrt(support.in_frame[edges]) / 10)
    add("in_frame_share", edges, 0, support.in_frame[edges] / graph.length[edges])
    add("contradicted", edges, 0, np.log1p(support.contradicted[edges]))
    edges = np.flatnonzero((support.codon_proteins > 0) & among)
    for site in (graph.left[edges], graph.right[edges]):
        kind, levels = graph.sites.kind[site], by_site.proteins[site]
        is_codon = ~IS_SPLICE[kind] & (levels > 0)
        cells = (kind * _OCTAVES + octaves(levels))[is_codon]
        terms.append(Term("codon_proteins", cells, edges=edges[is_codon]))
    return terms
