"""The search for UTRs: its weights, and which of a flank's paths is reported."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from pasif_micro.formats.parts import Part, require_known
from pasif_micro.genes import Chain
from pasif_micro.graph import evidence_terms
from pasif_micro.graph.decoding import best_edges, decode
from pasif_micro.graph.edges import Graph
from pasif_micro.graph.genes_model import factors_of, owners_of
from pasif_micro.graph.sites import Floats, Integers, site_keys
from pasif_micro.graph.terms import Weights, combined, edge_scores, stored_weights
from pasif_micro.kinds import names
from pasif_micro.sensors.profile import Profile
from pasif_micro.sensors.track import Track
from pasif_micro.utrs.flanks import Flanks, Side, flank_graph
from pasif_micro.utrs.terms import TABLES, utr_terms

SIDE_NAMES = dict(zip(Side, names(Side), strict=True))
_NEAR = (100, 60, 20)  # an end is worth the chance that the true one is within each of these
_NEAR_WEIGHTS = (0.8, 0.15, 0.05)
_INTRON_CUT = 0.3
_LEAST_POSTERIOR = 1e-4
_PARTS = 1 << 30  # whole numbers, so that a sum does not depend on the flanks before it


@dataclass(frozen=True)
class UtrModel:
    weights: Mapping[Side, Weights]  # a side that it has not learnt is missing
    min_intron: int
    evidence_weights: Weights = field(default_factory=dict)

    @classmethod
    def from_part(
        cls, part: Part, profile: Profile, min_intron: int, evidence: Part | None
    ) -> UtrModel:
        owners = {name.partition(".")[0] for name in part.arrays}
        require_known("UTR terms", owners, [o for side in names(Side) for o in owners_of(side)])
        weights = {
            side: combined(
                [stored_weights(part, owner, TABLES) for owner in owners_of(name)],
                factors_of(profile),
            )
            for side, name in SIDE_NAMES.items()
            if name in owners and profile.kind() not in part.settings["withheld"]
        }
        for_evidence = stored_weights(evidence, "utrs", evidence_terms.TABLES) if evidence else {}
        return cls(weights, min_intron, for_evidence)

    def find(self, track: Track, flanks: Flanks) -> list[Chain]:
        """The exons of each flank, with its base of the CDS. Empty where it has no room."""
        found: list[list[tuple[int, int]]] = [[] for _ in flanks.begin]
        if not found or flanks.side not in self.weights:
            return [()] * len(found)
        graph = flank_graph(track, flanks, self.min_intron)
        scores = edge_scores(graph, utr_terms(track, flanks, graph), self.weights[flanks.side])
        scores = evidence_terms.informed_scores(graph, track.support, scores, self.evidence_weights)
        decoding = decode(graph, scores)
        kept = decoding.posterior > _LEAST_POSTERIOR
        kept[best_edges(graph, decoding)] = True
        graph = graph.only(kept)
        path = best_edges(graph, decode(graph, _gains(graph, decoding.posterior[kept], flanks)))
        exons, sites = path[graph.is_exon[path]], graph.sites
        left, right = graph.left[exons], graph.right[exons]
        for piece, *exon in np.stack(
            [sites.piece[left], *sites.position[[left, right]]], 1
        ).tolist():
            found[piece].append(tuple(exon))
        return list(map(tuple, found))


def _gains(graph: Graph, posterior: Floats, flanks: Flanks) -> Floats:
    """The likeliest path is a poor guess, as an end's chance is spread over many candidates."""
    sites, kind = graph.sites, flanks.outer_kind
    outer = (graph.right, graph.left)[flanks.side]
    edges = np.flatnonzero(~graph.is_genic & (sites.kind[outer] == kind))
    edges = edges[np.argsort(outer[edges], kind="stable")]
    piece, position, keys = (c[outer[edges]] for c in (sites.piece, sites.position, sites.keys))
    running = np.append(0, np.cumsum((posterior[edges] * _PARTS).astype(np.int64)))

    def up_to(places: Integers) -> Integers:
        return running[np.searchsorted(keys, site_keys(piece, places.clip(min=0), kind))]

    gains = (posterior - _INTRON_CUT) * graph.is_intron
    for near, weight in zip(_NEAR, _NEAR_WEIGHTS, strict=True):
        gains[edges] += weight * (up_to(position + near) - up_to(position - near + 1)) / _PARTS
    return gains
