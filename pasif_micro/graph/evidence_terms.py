"""What evidence adds to an edge's score. An edge of which it says nothing gains nothing."""

import numpy as np

from pasif_micro.graph.edges import Edge, Graph
from pasif_micro.graph.sites import IS_SPLICE, Floats, Integers
from pasif_micro.graph.supported import SupportedGraph
from pasif_micro.graph.terms import Term, Weights, by_kind, edge_scores
from pasif_micro.kinds import Site
from pasif_micro.sensors.support import LEVELS_AN_OCTAVE, Support, is_clear

_OCTAVES = 11  # the first is for none, and the last for any more
_OCTAVE_OF = np.append([0, 1], np.repeat(np.arange(2, _OCTAVES), LEVELS_AN_OCTAVE))
_MOST_DOUBT = 10.0
_BY_COUNT = by_kind(Edge, 0, 3.0, _OCTAVES, steps=0.4)
_BY_RATIO = by_kind(Edge, 0, 2.0, 2 * _OCTAVES, steps=0.3)
_BY_EDGE = by_kind(Edge, 0, 0.5)
_FORGIVEN = by_kind(Edge, 0, 0.2, _OCTAVES, steps=0.03)
TABLES = {
    **{
        f"{kind}{name}": table
        for kind in ("reads", "proteins")
        for name, table in {
            **dict.fromkeys(("", "_of_rival", "_of_context"), _BY_COUNT),
            **dict.fromkeys(("_to_rival", "_to_context"), _BY_RATIO),
            **dict.fromkeys(("_forgive", "_forgive_donor"), _FORGIVEN),
        }.items()
    },
    "proteins_skip_codons": _BY_COUNT,
    **dict.fromkeys(("in_frame", "in_frame_share", "contradicted"), _BY_EDGE),
    **dict.fromkeys(("codon_proteins", "codon_behind"), by_kind(Site, 0, 3.0, _OCTAVES, steps=0.4)),
}


def octaves(levels: Integers) -> Integers:
    """0 for none, 1 for one, 2 for two, 3 for up to four, and so on."""
    return _OCTAVE_OF.take(levels, mode="clip")


def with_doubt_capped(supported: SupportedGraph, scores: Floats) -> Floats:
    """The DNA's doubt of an intron grows with its length, past what any reads could outweigh."""
    graph, _, support = supported
    is_sure = graph.is_intron & is_clear(support.reads, support.proteins)
    return np.where(is_sure, scores.clip(min=-_MOST_DOUBT), scores)


def informed_scores(
    graph: Graph, support: Support | None, scores: Floats, weights: Weights
) -> Floats:
    """Those from the DNA, with what evidence adds."""
    if support is None:
        return scores
    supported = SupportedGraph.of(graph, support)
    scores = with_doubt_capped(supported, scores)
    return scores + edge_scores(graph, evidence_terms(supported, scores), weights)


def evidence_terms(supported: SupportedGraph, scores: Floats) -> list[Term]:
    """For edges that have these `scores` from the DNA alone."""
    graph, by_site, support = supported
    terms = []

    def add(
        name: str, edges: Integers, column: Integers | int, value: Floats | None = None
    ) -> None:
        width = TABLES[name].mean[0].size
        terms.append(Term(name, graph.type[edges] * width + column, value, edges=edges))

    def add_kind(kind: str, own: Integers, rival: Integers, context: Integers) -> None:
        is_lacking, edges = own == 0, np.flatnonzero(own > 0)
        for name, other in (("rival", rival), ("context", context)):
            lacking, seen = np.flatnonzero(is_lacking & (other > 0)), edges[other[edges] > 0]
            add(f"{kind}_of_{name}", lacking, octaves(other[lacking]))
            ratio = -((own[seen] - other[seen]) // LEVELS_AN_OCTAVE)
            add(f"{kind}_to_{name}", seen, _OCTAVES + ratio.clip(-_OCTAVES, _OCTAVES - 1))
        add(kind, edges, octaves(own[edges]))
        # What the sensors hold against an intron counts for less once it has been seen.
        edges = edges[graph.is_intron[edges]]
        donors, column = graph.sites.total[graph.left[edges]], octaves(own[edges])
        add(f"{kind}_forgive", edges, column, -np.minimum(scores[edges], 0))
        add(f"{kind}_forgive_donor", edges, column, -np.minimum(donors, 0))

    if support.nearby_reads.any() or support.rival_reads.any():
        # An exon inside a junction may be a minor one; an intron near junctions should have reads.
        context = np.where(graph.is_exon, support.covering_reads, support.nearby_reads)
        add_kind("reads", support.reads, support.rival_reads, context)
    touches_coding = support.in_frame + support.contradicted > 0
    if not (support.nearby_proteins.any() or support.rival_proteins.any() or touches_coding.any()):
        return terms
    # An exon that a protein has nothing against must not pay for lying beside one.
    is_judged = graph.is_intron | (support.proteins > 0)
    add_kind(
        "proteins", support.proteins, support.rival_proteins, support.nearby_proteins * is_judged
    )
    # Aligners bridge what a relative's protein lacks with a false intron of whole codons.
    edges = np.flatnonzero((support.proteins > 0) & graph.is_intron)
    edges = edges[graph.length[edges] % 3 == 0]
    add("proteins_skip_codons", edges, octaves(support.proteins[edges]))
    edges = np.flatnonzero(touches_coding)
    add("in_frame", edges, 0, np.sqrt(support.in_frame[edges]) / 10)
    add("in_frame_share", edges, 0, support.in_frame[edges] / graph.length[edges])
    add("contradicted", edges, 0, np.log1p(support.contradicted[edges]))
    edges = np.flatnonzero(support.codon_proteins > 0)
    for site in (graph.left[edges], graph.right[edges]):
        kind, levels = graph.sites.kind[site], by_site.proteins[site]
        is_codon = ~IS_SPLICE[kind] & (levels > 0)
        behind = (support.nearby_proteins[edges] - levels).clip(min=0)
        for name, values in (("codon_proteins", levels), ("codon_behind", behind)):
            cells = (kind * _OCTAVES + octaves(values))[is_codon]
            terms.append(Term(name, cells, edges=edges[is_codon]))
    return terms
