"""A graph for each reference transcript, with weaker sites let in.

Its edges are scored by how they differ from that reference.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from pasif_micro.graph import evidence_terms
from pasif_micro.graph.connecting import KNOWN_STRENGTH, Rules, build_graph
from pasif_micro.graph.decoding import Paths
from pasif_micro.graph.edges import Edge
from pasif_micro.graph.genes_model import GenesModel
from pasif_micro.graph.sites import (
    BEGINS_EXON,
    CODING_SUM,
    IS_REAL,
    IS_SPLICE,
    VARIABLE_SUM,
    Flags,
    Floats,
    Floors,
    Integers,
    Pieces,
    find_sites,
    site_traits,
)
from pasif_micro.graph.structures import Structures
from pasif_micro.graph.supported import SupportedGraph, admit, firm_sites
from pasif_micro.graph.terms import Table, Term, by_kind, edge_scores
from pasif_micro.isoforms.candidates import LocusSites, Steps, latest
from pasif_micro.isoforms.locus_support import chain_frames
from pasif_micro.kinds import Site
from pasif_micro.sensors.length_bins import LengthBins
from pasif_micro.sensors.scores import UNIT, Trait
from pasif_micro.sensors.track import Track

_FLOORS = Floors(start=-10.0, stop=-39.0, splice=-8.5)
_PAIR_FLOOR = -7.5
_NO_LIMIT = 1 << 40
_BINS = LengthBins(per_octave=2, longest=4096)
_NOVELTIES = 5  # an edge of the reference; or a new one, with each end's site known or not

_BY_BIN = by_kind(Edge, 0, 1.0, _BINS.count, steps=0.3)
_BY_EDGE = by_kind(Edge, 0, 0.3)
_BY_SITE = by_kind(Site, 0, 0.3, 2)  # columns: a new site, a site of the reference
TABLES = {
    "novelty": by_kind(Edge, [0, -1, -1, -1, -1], 1.5, _NOVELTIES),
    "gene_score": by_kind(Edge, 0.25, 0.2, 2),
    "lost": _BY_BIN,
    "gained": _BY_BIN,
    "shifted": _BY_BIN,
    "lost_in_frame": by_kind(Edge, 0, 1.0),
    "lost_share": by_kind(Edge, 0, 1.0),
    "lost_variable": _BY_EDGE,
    "lost_coding": _BY_EDGE,
    "gained_variable": _BY_EDGE,
    "gained_coding": _BY_EDGE,
    "site_total": by_kind(Site, [0.25, -0.1], 0.3, 2),
    "site_phase": _BY_SITE,
    "site_variability": _BY_SITE,
    "site_covered": _BY_SITE,
    "site_usage": _BY_SITE,
    "earlier_starts": Table(("first_in_exon", "later_in_exon"), np.zeros((2, 4)), 1.0),
}

EVIDENCE_TABLES = {
    **{
        name: table._replace(spread=table.spread / 3)
        for name, table in evidence_terms.TABLES.items()
    },
    "evidence_score": by_kind(Edge, 0.3, 0.2, 2),
}


class Changes(NamedTuple):
    """For each edge, the coding bases of the reference that it drops, shifts or adds to."""

    novelty: Integers
    lost: Integers
    shifted: Integers
    gained: Integers
    lost_coding: Floats  # summed log odds
    lost_variable: Floats
    gained_coding: Floats  # over gained and shifted bases
    gained_variable: Floats


class Loci:
    """One graph with a piece for each reference transcript."""

    def __init__(self, model: GenesModel, track: Track, pieces: Pieces, references: Structures):
        numbers = np.arange(len(pieces.begin))
        keys = references.keys(numbers)
        self.chains = chain_frames(track.support, pieces)
        firm = firm_sites(track.support, pieces).with_those_of(*self.chains)
        sites = find_sites(track, pieces, model.code, _FLOORS, np.append(keys, firm.keys))
        on_reference = np.searchsorted(sites.keys, keys)
        self._traits = site_traits(track, sites)
        self.known = np.zeros(len(sites.keys), np.bool_)
        self.known[on_reference] = True
        strength = np.where(self.known, KNOWN_STRENGTH, np.minimum(sites.total, 0))
        rules = Rules(model.min_intron, _NO_LIMIT, _PAIR_FLOOR, one_gene=True)
        usable = np.ones(sites.logits.shape, np.bool_)
        admit(sites, firm, strength)
        self.graph = build_graph(track.bases, model.code, sites, usable, strength, rules, firm)
        self.gene_scores = model.scores(self.graph)
        self.supported, self.evidence_scores = None, np.zeros(len(self.gene_scores))
        self._by_evidence: list[Term] = []
        if track.support:
            self.supported = SupportedGraph.of(self.graph, track.support)
            self.gene_scores = evidence_terms.with_doubt_capped(self.supported, self.gene_scores)
            self._by_evidence = evidence_terms.evidence_terms(self.supported, self.gene_scores)
            self.evidence_scores = edge_scores(
                self.graph, self._by_evidence, model.evidence_weights
            )
        self.references, self.followed = self.follow(references, numbers)

        # The reference's frame between each site and the next, or -1 outside its exons.
        frames = np.full(len(sites.keys), -1)
        in_exon = BEGINS_EXON[references.kind]
        frames[on_reference[in_exon]] = (references.position - references.phase)[in_exon] % 3
        self._last_known = latest(self.known | (sites.kind == Site.SOURCE))
        self._frames = frames[self._last_known]

    def follow(self, structures: Structures, pieces: Integers) -> tuple[Paths, Flags]:
        """Whole paths, from source to sink, and whether the graph has each."""
        graph = self.graph
        inner, present = structures.edges_in(graph, pieces)
        nodes = structures.nodes_in(graph, pieces)
        sources = 3 * np.flatnonzero(graph.sites.kind == Site.SOURCE)[pieces]
        into = graph.edges_between(sources, nodes[structures.bounds[:-1]])
        out = graph.edges_between(nodes[structures.bounds[1:] - 1], graph.sinks[pieces])
        places = np.stack([inner.bounds[:-1], inner.bounds[1:]], 1).ravel()
        edges = np.insert(inner.edges, places, np.stack([into, out], 1).ravel())
        bounds = inner.bounds + 2 * np.arange(len(inner.bounds))
        return Paths(edges, bounds), present & (into >= 0) & (out >= 0)

    def _running(self, by_interval: Integers) -> Integers:
        """A running total, by site, over the reference's coding bases."""
        return np.concatenate([[0], np.cumsum(by_interval * (self._frames[:-1] >= 0))])

    @cached_property
    def coding_before(self) -> Integers:
        return self._running(np.diff(self.graph.sites.position))

    @cached_property
    def reference_length(self) -> Integers:
        sources = np.flatnonzero(self.graph.sites.kind == Site.SOURCE)
        return self.coding_before[self.graph.sinks // 3] - self.coding_before[sources]

    @cached_property
    def changes(self) -> Changes:
        graph, sites, frames = self.graph, self.graph.sites, self._frames[:-1]
        widths, steps = np.diff(sites.position), np.diff(sites.sums, axis=0)
        coding_steps = steps[np.arange(len(frames)), CODING_SUM + frames]
        exon = graph.is_exon

        def in_own_frame(by_interval: Integers) -> Integers:
            running = np.stack([self._running(by_interval * (frames == f)) for f in range(3)], 1)
            return graph.across(running, graph.frame)

        covered, kept = graph.across(self.coding_before), in_own_frame(widths)
        variable = graph.across(self._running(steps[:, VARIABLE_SUM]))
        novelty = 4 - self._is_known(graph.left) - 2 * self._is_known(graph.right)
        novelty[self.references.select(np.flatnonzero(self.followed)).edges] = 0
        return Changes(
            novelty,
            lost=covered * ~exon,
            shifted=(covered - kept) * exon,
            gained=(graph.length - covered) * exon,
            lost_coding=graph.across(self._running(coding_steps)) * ~exon / UNIT,
            lost_variable=variable * ~exon / UNIT,
            gained_coding=(graph.state_sum - in_own_frame(coding_steps) / UNIT) * exon,
            gained_variable=(graph.across(sites.sums[:, VARIABLE_SUM]) - variable) * exon / UNIT,
        )

    def _is_known(self, site: Integers) -> Flags:
        return (self.known | ~IS_REAL[self.graph.sites.kind])[site]

    @cached_property
    def earlier_starts(self) -> tuple[Integers, Integers, Flags]:
        """By site: other ATGs before it in the reference's frame, in this exon and in all; and
        whether it is one itself."""
        sites = self.graph.sites
        inner = (sites.kind == Site.START) & (self._frames == sites.position % 3) & ~self.known
        before = np.cumsum(inner) - inner
        return (
            before - before[self._last_known],
            before - before[latest(sites.kind == Site.SOURCE)],
            inner,
        )

    def terms(self) -> list[Term]:
        graph, sites, change = self.graph, self.graph.sites, self.changes
        edge_type, by_bin = graph.type, graph.type * _BINS.count
        lost, added = change.lost + 5.0, change.gained + change.shifted + 5.0
        length = self.reference_length[sites.piece[graph.right]]
        by_site = np.repeat(2 * sites.kind + self.known, 3)
        in_exon, in_gene, inner = self.earlier_starts
        start_rank = np.repeat(4 * (in_exon > 0) + in_gene.clip(max=3), 3)
        traits, is_splice = self._traits.T, IS_SPLICE[sites.kind]
        variability = np.where(self.known, traits[Trait.OPTIONAL], traits[Trait.MINOR])

        def of_sites(name: str, values: Floats) -> Term:
            return Term(name, by_site, np.repeat(values, 3), on_nodes=True)

        return [
            Term("novelty", edge_type * _NOVELTIES + change.novelty),
            Term("gene_score", 2 * edge_type + (change.novelty == 0), self.gene_scores),
            Term("lost", by_bin + _BINS(change.lost)),
            Term("gained", by_bin + _BINS(change.gained)),
            Term("shifted", by_bin + _BINS(change.shifted)),
            Term("lost_in_frame", edge_type, 1.0 * ((change.lost > 0) & (change.lost % 3 == 0))),
            Term("lost_share", edge_type, change.lost / np.maximum(length, 1)),
            Term("lost_variable", edge_type, change.lost_variable / lost),
            Term("lost_coding", edge_type, change.lost_coding / lost),
            Term("gained_variable", edge_type, change.gained_variable / added),
            Term("gained_coding", edge_type, change.gained_coding / added),
            of_sites("site_total", sites.total),
            of_sites("site_variability", variability),
            of_sites("site_covered", traits[Trait.COVERED] * (is_splice & self.known)),
            of_sites("site_usage", traits[Trait.USAGE] * is_splice),
            Term("site_phase", by_site, (sites.logits - sites.total[:, None]).ravel(), True),
            Term("earlier_starts", start_rank, np.repeat(1.0 * inner, 3), on_nodes=True),
        ]

    def evidence_terms(self) -> list[Term]:
        is_known = self.changes.novelty == 0
        is_new = 1.0 - is_known
        return [
            Term("evidence_score", 2 * self.graph.type + is_known, self.evidence_scores),
            *(
                term._replace(value=is_new[term.edges] * (1 if term.value is None else term.value))
                for term in self._by_evidence
            ),
        ]

    def described_sites(self) -> LocusSites:
        sites, (in_exon, in_gene, inner) = self.graph.sites, self.earlier_starts
        opens_locus = sites.kind == Site.SOURCE
        return LocusSites(
            kind=sites.kind,
            known=self.known,
            opens_locus=opens_locus,
            position=sites.position,
            logit=sites.total,
            traits=self._traits,
            coding_before=self.coding_before - self.coding_before[latest(opens_locus)],
            last_known=self._last_known,
            is_inner_start=inner,
            starts_in_exon=in_exon,
            starts_in_gene=in_gene,
        )

    def described_steps(self, edges: Integers, edge_posterior: Floats) -> Steps:
        graph = self.graph
        return Steps(
            left=graph.left[edges],
            right=graph.right[edges],
            is_exon=graph.is_exon[edges],
            is_intron=graph.is_intron[edges],
            length=graph.length[edges],
            state_sum=graph.state_sum[edges],
            posterior=edge_posterior[edges],
            **{name: values[edges] for name, values in self.changes._asdict().items()},
        )
