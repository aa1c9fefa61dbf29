"""The second search: the likely isoforms of a gene, given one transcript of it.

Each locus gets a graph of its own with weaker sites let in, and its edges are scored by how they
differ from that reference transcript.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pasif_micro.dna import genetic_code
from pasif_micro.formats.model_file import Part
from pasif_micro.ranking.candidates import Candidates, Steps
from pasif_micro.search import genes_model
from pasif_micro.search.decoding import Paths, decode, paths_above
from pasif_micro.search.genes_model import GenesModel, gene_terms
from pasif_micro.search.graph import (
    EDGE_TYPES,
    KNOWN_STRENGTH,
    Rules,
    build_graph,
)
from pasif_micro.search.sites import (
    ACCEPTOR,
    BEGINS_EXON,
    CODING_SUM,
    DONOR,
    IS_REAL,
    KINDS,
    SOURCE,
    START,
    STOP,
    VARIABLE_SUM,
    Flags,
    Floats,
    Floors,
    Integers,
    Pieces,
    find_sites,
)
from pasif_micro.search.structures import Structures, is_exon, is_intron
from pasif_micro.search.terms import LengthBins, Prior, Term, Weights, edge_scores
from pasif_micro.sensors.scores import UNIT
from pasif_micro.sensors.track import Track

LEAST_POSTERIOR = 4e-4
MOST_CANDIDATES = 32
_FLOORS = Floors(start=-10.0, stop=-39.0, splice=-8.5)
_PAIR_FLOOR = -7.5
_NO_LIMIT = 1 << 40
_BINS = LengthBins(per_octave=2, longest=4096)
# How an edge stands to the reference: its own; or new, with each end's site known or not.
_NOVELTIES = 5


def _priors() -> dict[str, Prior]:
    novelty = np.full((EDGE_TYPES, _NOVELTIES), -1.0)
    novelty[:, 0] = 0.0
    by_bin = Prior(np.zeros((EDGE_TYPES, _BINS.count)), 1.0, step_spread=0.3)
    by_type = Prior(np.zeros(EDGE_TYPES), 0.3)
    # Columns: a new site, a site of the reference.
    by_site = Prior(np.zeros((KINDS, 2)), 0.3)
    return {
        "novelty": Prior(novelty, 1.5),
        "gene_score": Prior(np.full((EDGE_TYPES, 2), 0.25), 0.2),
        "lost": by_bin,
        "gained": by_bin,
        "shifted": by_bin,
        "lost_in_frame": Prior(np.zeros(EDGE_TYPES), 1.0),
        "lost_share": Prior(np.zeros(EDGE_TYPES), 1.0),
        "lost_variable": by_type,
        "lost_coding": by_type,
        "gained_variable": by_type,
        "gained_coding": by_type,
        "site_total": Prior(np.tile([0.25, -0.1], (KINDS, 1)), 0.3),
        "site_phase": by_site,
        "earlier_starts": Prior(np.zeros((2, 4)), 1.0),
    }


PRIORS = _priors()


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
        sites = find_sites(track, pieces, model.code, _FLOORS, forced=keys)
        on_reference = np.searchsorted(sites.keys, keys)
        self.known = np.zeros(len(sites.keys), np.bool_)
        self.known[on_reference] = True
        strength = np.where(self.known, KNOWN_STRENGTH, np.minimum(sites.total, 0))
        rules = Rules(model.min_intron, _NO_LIMIT, _PAIR_FLOOR, one_gene=True)
        usable = np.ones(sites.logits.shape, np.bool_)
        self.graph = build_graph(track.bases, model.code, sites, usable, strength, rules)
        self.gene_scores = edge_scores(self.graph, gene_terms(self.graph), model.weights)
        self.references, self.followed = self.follow(references, numbers)

        # The reference's frame between each site and the next, or -1 outside its exons.
        frames = np.full(len(sites.keys), -1)
        in_exon = BEGINS_EXON[references.kind]
        frames[on_reference[in_exon]] = (references.position - references.phase)[in_exon] % 3
        self._last_known = _latest(self.known | (sites.kind == SOURCE))
        self._frames = frames[self._last_known]

    def follow(self, structures: Structures, pieces: Integers) -> tuple[Paths, Flags]:
        """Whole paths, from source to sink, and whether the graph has each."""
        graph = self.graph
        inner, present = structures.edges_in(graph, pieces)
        nodes = structures.nodes_in(graph, pieces)
        sources = 3 * np.flatnonzero(graph.sites.kind == SOURCE)[pieces]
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
        sources = np.flatnonzero(self.graph.sites.kind == SOURCE)
        return self.coding_before[self.graph.sinks // 3] - self.coding_before[sources]

    @cached_property
    def changes(self) -> Changes:
        graph, sites, frames = self.graph, self.graph.sites, self._frames[:-1]
        widths, steps = np.diff(sites.position), np.diff(sites.sums, axis=0)
        coding_steps = steps[np.arange(len(frames)), CODING_SUM + frames]
        exon = is_exon(graph)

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
            gained_coding=(graph.evidence - in_own_frame(coding_steps) / UNIT) * exon,
            gained_variable=(graph.across(sites.sums[:, VARIABLE_SUM]) - variable) * exon / UNIT,
        )

    def _is_known(self, site: Integers) -> Flags:
        return (self.known | ~IS_REAL[self.graph.sites.kind])[site]

    @cached_property
    def earlier_starts(self) -> tuple[Integers, Integers, Flags]:
        """By site: other ATGs before it in the reference's frame, in this exon and in all; and
        whether it is one itself."""
        sites = self.graph.sites
        inner = (sites.kind == START) & (self._frames == sites.position % 3) & ~self.known
        before = np.cumsum(inner) - inner
        return (
            before - before[self._last_known],
            before - before[_latest(sites.kind == SOURCE)],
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
            Term("site_total", by_site, np.repeat(sites.total, 3), on_nodes=True),
            Term("site_phase", by_site, (sites.logits - sites.total[:, None]).ravel(), True),
            Term("earlier_starts", start_rank, np.repeat(1.0 * inner, 3), on_nodes=True),
        ]

    def steps(self, edges: Integers, edge_posterior: Floats) -> Steps:
        """What the ranker needs to know about each edge of some paths, and the site it leads to."""
        graph, sites = self.graph, self.graph.sites
        site, kind = graph.right[edges], sites.kind[graph.right[edges]]
        in_exon, in_gene, inner = self.earlier_starts
        last_known = self._last_known[site]
        reference_piece = (
            sites.position[last_known] - sites.position[self._last_known[last_known - 1]]
        )
        sources = _latest(sites.kind == SOURCE)[site]
        return Steps(
            is_exon=is_exon(graph)[edges],
            is_intron=is_intron(graph)[edges],
            length=graph.length[edges],
            evidence=graph.evidence[edges],
            posterior=edge_posterior[edges],
            to_kind=np.stack([kind == each for each in (START, DONOR, ACCEPTOR, STOP)]),
            to_known=self.known[site],
            to_logit=sites.total[site],
            coding_before=self.coding_before[site] - self.coding_before[sources],
            starts_in_exon=np.where(inner[site], in_exon[site], -1),
            starts_in_gene=in_gene[site],
            past_known=sites.position[site] - sites.position[last_known],
            before_known=reference_piece * (sites.kind[last_known] != SOURCE),
            **{name: values[edges] for name, values in self.changes._asdict().items()},
        )


def _latest(marked: Flags) -> Integers:
    """For each index, the last marked one at or before it."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), 0))


class Variants(NamedTuple):
    """Each locus's reference, followed by its other isoforms from the likeliest down."""

    structures: Structures
    locus: Integers
    candidates: Candidates
    node_posterior: Floats  # of the exon or intron that leads to each node


def stored_weights(part: Part, owner: str, priors: dict[str, Prior]) -> Weights:
    return {k: part.arrays[f"{owner}.{k}"].reshape(prior.mean.shape) for k, prior in priors.items()}


@dataclass(frozen=True)
class VariantsModel:
    genes: GenesModel
    weights: Weights

    def arrays(self) -> dict[str, Floats]:
        tables = {"genes": self.genes.weights, "variants": self.weights}
        return {
            f"{owner}.{k}": table for owner, each in tables.items() for k, table in each.items()
        }

    @classmethod
    def from_part(cls, part: Part) -> "VariantsModel":
        settings = part.settings
        genes = GenesModel(
            genetic_code(settings["genetic_code"]),
            int(settings["min_intron"]),
            int(settings["max_intron"]),
            stored_weights(part, "genes", genes_model.PRIORS),
        )
        return cls(genes, stored_weights(part, "variants", PRIORS))

    def search(
        self, track: Track, pieces: Pieces, references: Structures, posterior: Floats | None
    ) -> Variants:
        """`posterior` is that of predicted references; given ones have none."""
        loci = Loci(self.genes, track, pieces, references)
        graph = loci.graph
        scores = edge_scores(graph, loci.terms(), self.weights)
        decoding, plain = decode(graph, scores), decode(graph, loci.gene_scores)

        found = paths_above(graph, scores, decoding, LEAST_POSTERIOR)
        own = loci.references.select(np.flatnonzero(loci.followed))
        paths = Paths(
            np.concatenate([own.edges, found.edges]),
            np.concatenate([own.bounds[:-1], found.bounds + len(own.edges)]),
        )
        locus = graph.sites.piece[graph.right[paths.firsts]]
        is_own = np.arange(len(locus)) < len(own.bounds) - 1
        differs = paths.total(loci.changes.novelty) > 0
        overlaps = (
            paths.total(loci.changes.lost + loci.changes.shifted) < loci.reference_length[locus]
        )
        log_posterior = paths.total(scores) - decoding.forward[graph.sinks][locus]
        order = np.lexsort((-log_posterior, ~is_own, locus))
        order = order[(is_own | (differs & overlaps & loci.followed[locus]))[order]]
        rank = np.arange(len(order)) - np.searchsorted(locus[order], locus[order])
        order, rank = order[rank <= MOST_CANDIDATES], rank[rank <= MOST_CANDIDATES]
        paths, locus = paths.select(order), locus[order]

        candidates = Candidates(
            loci.steps(paths.edges, plain.posterior),
            paths.bounds,
            rank,
            variant_log_posterior=log_posterior[order],
            gene_log_posterior=paths.total(loci.gene_scores) - plain.forward[graph.sinks][locus],
            reference_posterior=None if posterior is None else posterior[locus],
        )
        to_nodes = Paths(
            np.delete(paths.edges, paths.bounds[1:] - 1),
            paths.bounds - np.arange(len(paths.bounds)),
        )
        return Variants(
            Structures.along(graph, to_nodes), locus, candidates, plain.posterior[to_nodes.edges]
        )
