"""What the search for genes scores an edge by."""

from collections.abc import Container

import numpy as np

from pasif_micro.graph.connecting import NEAR_GENE
from pasif_micro.graph.edges import IS_EXON, IS_INTRON, Edge, Graph
from pasif_micro.graph.sites import IS_REAL, one_of
from pasif_micro.graph.terms import Term, by_kind
from pasif_micro.kinds import Site
from pasif_micro.sensors.length_bins import LengthBins
from pasif_micro.sensors.profile import LENGTH_BINS, Profile
from pasif_micro.sensors.scores import UNIT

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
    "state_root": by_kind(Edge, 0, 0.4),
    "state_doubt": by_kind(Edge, 0, 0.4),
    "passed_sites": by_kind(Edge, 0, 0.4),
    "passed_sites_log": by_kind(Edge, 0, 0.4),
    "usual_length": by_kind(Edge, 0, 0.7),
}


def gene_terms(graph: Graph, profile: Profile, used: Container[str]) -> list[Term]:
    """Those whose tables are `used`. A term whose weights are all zero need not be computed."""
    return [
        term
        for names, terms in TERMS
        if any(n in used for n in names)
        for term in terms(graph, profile)
    ]


def _length_terms(graph: Graph, _: Profile) -> list[Term]:
    sites, edge_type = graph.sites, graph.type
    length = np.where(graph.is_genic, graph.length, 0)
    # Only a gene's distance from a near neighbour counts; the source and the chain are "far".
    gaps = np.flatnonzero(edge_type == Edge.GAP)
    after_stop = (sites.kind[graph.left[gaps]] == Site.STOP) & (graph.source[gaps] % 3 == 0)
    length[gaps] = np.where(after_stop, graph.length[gaps], 2 * NEAR_GENE)
    scored = (edge_type != Edge.PASS).astype(np.float64)
    return [
        Term("type", edge_type, scored),
        Term("length", edge_type * _BINS.count + _BINS(length), scored),
        Term("state_sum", edge_type, graph.state_sum / 100),
        Term("state_mean", edge_type, graph.state_sum / (length + 20)),
    ]


def _site_terms(graph: Graph, _: Profile) -> list[Term]:
    sites = graph.sites
    kind = np.repeat(sites.kind, 3)
    counts = np.ones((len(sites.kind), 3))
    counts[(sites.kind == Site.STOP) | (sites.kind == Site.START), 1:] = 0
    total = (sites.total[:, None] * counts * IS_REAL[sites.kind, None]).ravel()
    return [
        Term("site", kind, counts.ravel(), on_nodes=True),
        Term("phase_logit", kind, (sites.logits * counts).ravel(), on_nodes=True),
        Term("total_logit", kind, total, on_nodes=True),
        Term("positive_logit", kind, np.maximum(total, 0), on_nodes=True),
    ]


def _inner_terms(graph: Graph, _: Profile) -> list[Term]:
    """What speaks against an exon or an intron from inside: its states, and the sites it passes."""
    sites, mean = graph.sites, graph.state_sum / (graph.length + 5)
    # Whole numbers, so that a sum does not depend on the pieces before it.
    surprise = (np.logaddexp(0, sites.total) * IS_REAL[sites.kind] * UNIT).astype(np.int64)
    passed = (graph.across(np.cumsum(surprise)) - surprise[graph.right]) * graph.is_genic / UNIT
    return [
        Term("state_root", graph.type, mean * np.sqrt(graph.length) / 10),
        Term("state_doubt", graph.type, np.minimum(mean, 0)),
        Term("passed_sites", graph.type, passed),
        Term("passed_sites_log", graph.type, np.log1p(passed)),
    ]


def _profile_terms(graph: Graph, profile: Profile) -> list[Term]:
    (log_odds,) = profile.tables["lengths"]
    return [Term("usual_length", graph.type, log_odds[LENGTH_BINS(graph.length)] * graph.is_intron)]


TERMS = [
    (("type", "length", "state_sum", "state_mean"), _length_terms),
    (("site", "phase_logit", "total_logit", "positive_logit"), _site_terms),
    (("state_root", "state_doubt", "passed_sites", "passed_sites_log"), _inner_terms),
    (("usual_length",), _profile_terms),
]
