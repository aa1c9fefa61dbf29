"""The first search: which genes a stretch of DNA holds, each as its one best transcript."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pasif_micro.dna import GeneticCode, genetic_code
from pasif_micro.formats.parts import Part
from pasif_micro.graph import evidence_terms
from pasif_micro.graph.connecting import Rules, build_graph
from pasif_micro.graph.decoding import best_edges, decode
from pasif_micro.graph.edges import Graph
from pasif_micro.graph.gene_terms import TABLES, gene_terms
from pasif_micro.graph.sites import IS_REAL, Floats, Floors, Integers, Pieces, find_sites
from pasif_micro.graph.structures import Structures, genes_along
from pasif_micro.graph.supported import admit, firm_sites
from pasif_micro.graph.terms import Term, Weights, combined, edge_scores, stored_weights
from pasif_micro.sensors.profile import GENOME_KINDS, NO_PROFILE, Profile
from pasif_micro.sensors.track import Track

_FLOORS = Floors(start=-7.5, stop=-8.5, splice=-7.0)
_PHASE_FLOOR = -8.5
_PAIR_FLOOR = -10.0
_END_STRENGTH = 0.0


def owners_of(name: str) -> tuple[str, ...]:
    """The names in a model file of a set of weights, and of its slopes."""
    return (name, *(f"{name}_if_{kind}" for kind in GENOME_KINDS))


OWNERS = owners_of("genes")


def factors_of(profile: Profile) -> tuple[float, ...]:
    """What each owner's weights count for in one genome."""
    return (1.0, *profile.likeness().values())


class FoundGenes(NamedTuple):
    structures: Structures
    piece: Integers
    posterior: Floats  # of exactly this transcript
    node_posterior: Floats  # of the exon or intron that leads to each node


@dataclass(frozen=True)
class GenesModel:
    code: GeneticCode
    min_intron: int
    max_intron: int
    weights: Weights
    profile: Profile = NO_PROFILE
    evidence_weights: Weights = field(default_factory=dict)

    @classmethod
    def from_part(cls, part: Part, profile: Profile, evidence: Part | None) -> GenesModel:
        slopes = [stored_weights(part, owner, TABLES) for owner in OWNERS]
        return cls(
            genetic_code(part.settings["genetic_code"]),
            int(part.settings["min_intron"]),
            int(part.settings["max_intron"]),
            combined(slopes, factors_of(profile)),
            profile,
            stored_weights(evidence, "genes", evidence_terms.TABLES) if evidence else {},
        )

    def terms(self, graph: Graph) -> list[Term]:
        """Before fitting there are no weights, and every term counts."""
        used = [name for name, table in self.weights.items() if table.any()] or TABLES
        return gene_terms(graph, self.profile, used)

    def graph(self, track: Track, pieces: Pieces) -> Graph:
        firm = firm_sites(track.support, pieces)
        sites = find_sites(track, pieces, self.code, _FLOORS, firm.keys)
        strength = np.where(IS_REAL[sites.kind], sites.total, _END_STRENGTH)
        rules = Rules(self.min_intron, self.max_intron, _PAIR_FLOOR, one_gene=False)
        usable = sites.logits > _PHASE_FLOOR
        usable[admit(sites, firm, strength)] = True
        return build_graph(track.bases, self.code, sites, usable, strength, rules, firm)

    def scores(self, graph: Graph) -> Floats:
        """From the DNA alone."""
        return edge_scores(graph, self.terms(graph), self.weights)

    def find_genes(self, track: Track, pieces: Pieces) -> FoundGenes:
        return self.genes_in(track, self.graph(track, pieces))

    def genes_in(self, track: Track, graph: Graph) -> FoundGenes:
        """The genes of each piece's best path."""
        scores = evidence_terms.informed_scores(
            graph, track.support, self.scores(graph), self.evidence_weights
        )
        decoding = decode(graph, scores)
        genes = genes_along(graph, best_edges(graph, decoding))
        # The chance of the last edge, times that of having come along each one before it.
        factors = decoding.share[genes.edges]
        factors[genes.bounds[:-1]] = 1.0
        factors[genes.bounds[1:] - 1] = decoding.posterior[genes.lasts]
        return FoundGenes(
            Structures.along(graph, genes),
            graph.sites.piece[graph.right[genes.firsts]],
            np.multiply.reduceat(factors, genes.bounds[:-1]),
            decoding.posterior[genes.edges],
        )
