"""The first search: which genes a stretch of DNA holds, each as its one best transcript."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pasif_micro.dna import GeneticCode
from pasif_micro.graph.connecting import NEAR_GENE, Rules, build_graph
from pasif_micro.graph.decoding import best_edges, decode
from pasif_micro.graph.edges import IS_EXON, IS_INTRON, Edge, Graph
from pasif_micro.graph.sites import IS_REAL, Floats, Floors, Integers, Pieces, find_sites, one_of
from pasif_micro.graph.structures import Structures, genes_along
from pasif_micro.graph.terms import LengthBins, Term, Weights, by_kind, edge_scores
from pasif_micro.kinds import Site
from pasif_micro.sensors.track import Track

_FLOORS = Floors(start=-7.5, stop=-8.5, splice=-7.0)
_PHASE_FLOOR = -8.5
_PAIR_FLOOR = -10.0
_END_STRENGTH = 0.0
_BINS = LengthBins(per_octave=4, longest=1 << 17)
_STATE_WEIGHTS = 0.3 * IS_EXON + np.where(one_of(Edge, Edge.INTRON), 0.1, 0.02 * IS_INTRON)

TABLES = {
    "type": by_kind(Edge, 0, 3.0),
    "length": by_kind(Edge, 0, 2.0, _BINS.count, steps=0.35),
    "state_sum": by_kind(Edge, _STATE_WEIGHTS, 2.0),
    "state_mean": by_kind(Edge, 0, 0.5),
    "site": by_kind(Site, np.where(IS_REAL, 0, -1), 3.0),
    "phase_logit": by_kind(Site, 0.7, 0.5),
    "total_logit": by_kind(Site, 0, 0.5),
    "positive_logit": by_kind(Site, 0, 0.5),
}


class FoundGenes(NamedTuple):
    structures: Structures
    piece: Integers
    posterior: Floats  # of exactly this transcript


@dataclass(frozen=True)
class GenesModel:
    code: GeneticCode
    min_intron: int
    max_intron: int
    weights: Weights

    def graph(self, track: Track, pieces: Pieces) -> Graph:
        sites = find_sites(track, pieces, self.code, _FLOORS)
        strength = np.where(IS_REAL[sites.kind], sites.total, _END_STRENGTH)
        rules = Rules(self.min_intron, self.max_intron, _PAIR_FLOOR, one_gene=False)
        return build_graph(
            track.bases, self.code, sites, sites.logits > _PHASE_FLOOR, strength, rules
        )

    def find_genes(self, track: Track, pieces: Pieces) -> FoundGenes:
        """The genes of each piece's best path."""
        graph = self.graph(track, pieces)
        decoding = decode(graph, edge_scores(graph, gene_terms(graph), self.weights))
        genes = genes_along(graph, best_edges(graph, decoding))
        # The chance of the last edge, times that of having come along each one before it.
        factors = decoding.share[genes.edges]
        factors[genes.bounds[:-1]] = 1.0
        factors[genes.bounds[1:] - 1] = decoding.posterior[genes.lasts]
        return FoundGenes(
            Structures.along(graph, genes),
            graph.sites.piece[graph.right[genes.firsts]],
            np.multiply.reduceat(factors, genes.bounds[:-1]),
        )


def gene_terms(graph: Graph) -> list[Term]:
    sites, edge_type = graph.sites, graph.type
    length = np.where(graph.is_genic, graph.length, 0)
    # Only a gene's distance from a near neighbour counts; the source and the chain are "far".
    gaps = np.flatnonzero(edge_type == Edge.GAP)
    after_stop = (sites.kind[graph.left[gaps]] == Site.STOP) & (graph.source[gaps] % 3 == 0)
    length[gaps] = np.where(after_stop, graph.length[gaps], 2 * NEAR_GENE)
    scored = (edge_type != Edge.PASS).astype(np.float64)

    kind = np.repeat(sites.kind, 3)
    counts = np.ones((len(sites.kind), 3))
    counts[(sites.kind == Site.STOP) | (sites.kind == Site.START), 1:] = 0
    total = (sites.total[:, None] * counts * IS_REAL[sites.kind, None]).ravel()
    return [
        Term("type", edge_type, scored),
        Term("length", edge_type * _BINS.count + _BINS(length), scored),
        Term("state_sum", edge_type, graph.state_sum / 100),
        Term("state_mean", edge_type, graph.state_sum / (length + 20)),
        Term("site", kind, counts.ravel(), on_nodes=True),
        Term("phase_logit", kind, (sites.logits * counts).ravel(), on_nodes=True),
        Term("total_logit", kind, total, on_nodes=True),
        Term("positive_logit", kind, np.maximum(total, 0), on_nodes=True),
    ]
