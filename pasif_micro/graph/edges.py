"""The splice graph: every path from a piece's source to its sink is a valid set of genes.

Node `3 * site + phase` is a site with that many bases of a codon before it. The second node of a
stop site means "between genes, past this stop", which keeps the intergenic edges few.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pasif_micro.compiled import compiled
from pasif_micro.dna import Bases, GeneticCode
from pasif_micro.graph.sites import (
    ACCEPTOR,
    CODING_SUM,
    CUT_ACCEPTOR,
    CUT_DONOR,
    DONOR,
    INTRON_SUM,
    OPEN_ACCEPTOR,
    OPEN_DONOR,
    SINK,
    SOURCE,
    START,
    STOP,
    Flags,
    Floats,
    Integers,
    Sites,
)
from pasif_micro.sensors.scores import UNIT

(
    PASS,  # between genes
    GAP,  # into a gene
    INTRON,
    LONG_INTRON,
    OPEN_INTRON,
    FIRST_EXON,
    INNER_EXON,
    LAST_EXON,
    SINGLE_EXON,
    OPEN_EXON,
) = range(10)
EDGE_TYPES = 10

MIN_EXON = 3  # so that no codon is split twice
NEAR_GENE = 1024  # genes closer than this are joined by an edge that knows the distance
LONG = 600
KNOWN_STRENGTH = 100.0
_MAX_SKIPPED = 14  # strong sites inside one intron
_MAX_LOOK_BACK = 3000  # sites; this keeps the work linear in tandem repeats
_LONG_PAIR_EXTRA = 3.0
# numba would compile `_add` again for each literal number passed to it.
_plain: Callable[[int], Any] = np.int64


class Rules(NamedTuple):
    min_intron: int
    max_intron: int
    pair_floor: float  # for the summed strengths of an intron's two sites
    one_gene: bool  # each path holds exactly one gene


@dataclass(frozen=True)
class Graph:
    """Edges are in order of target, and then of nearest source."""

    sites: Sites
    source: Integers
    target: Integers
    type: Integers

    @property
    def node_count(self) -> int:
        return 3 * len(self.sites.keys)

    @cached_property
    def left(self) -> Integers:
        """The site at which each edge begins."""
        return self.source // 3

    @cached_property
    def right(self) -> Integers:
        return self.target // 3

    @cached_property
    def length(self) -> Integers:
        return self.across(self.sites.position)

    @cached_property
    def frame(self) -> Integers:
        """For an exon, where its codons begin, modulo three."""
        return (self.sites.position[self.left] - self.source) % 3

    @cached_property
    def state_sum(self) -> Floats:
        """The summed log odds of each edge's state."""
        column = np.where(self.type >= FIRST_EXON, CODING_SUM + self.frame, INTRON_SUM)
        return self.across(self.sites.sums, column) * (self.type >= INTRON) / UNIT

    @cached_property
    def sinks(self) -> Integers:
        return 3 * np.flatnonzero(self.sites.kind == SINK)

    def across(self, running: Integers, column: Integers | None = None) -> Integers:
        """How much a running total by site, or a chosen column of one, grows along each edge."""
        if column is None:
            return running[self.right] - running[self.left]
        flat, width = running.ravel(), running.shape[1]
        return flat[self.right * width + column] - flat[self.left * width + column]

    def only(self, edges: Flags | Integers) -> "Graph":
        return replace(
            self, source=self.source[edges], target=self.target[edges], type=self.type[edges]
        )

    def edges_between(self, sources: Integers, targets: Integers) -> Integers:
        """The edge that joins each pair of nodes, or -1."""
        keys = np.append(self.target * self.node_count - self.source, np.iinfo(np.int64).max)
        wanted = targets * self.node_count - sources
        found = np.searchsorted(keys, wanted)
        return np.where((keys[found] == wanted) & (sources >= 0) & (targets > sources), found, -1)


def build_graph(
    bases: Bases, code: GeneticCode, sites: Sites, usable: Flags, strength: Floats, rules: Rules
) -> Graph:
    """Join the `usable` nodes (site by phase) that can be reached from a source."""
    capacity = 40 * len(strength)
    strong_before = np.cumsum(strength > 0, dtype=np.int64)
    while True:
        edges = np.empty((3, capacity + 1), np.int64)
        count = _connect(
            bases,
            code.certain_stops,
            sites.position,
            sites.kind,
            sites.frame_floor,
            usable.ravel(),
            strength,
            strong_before,
            rules.min_intron,
            rules.max_intron,
            rules.pair_floor,
            rules.one_gene,
            edges,
        )
        if count <= capacity:
            return Graph(sites, *edges[:, :count])
        capacity = count


@compiled
def _add(edges: Integers, count: int, source: int, target: int, edge_type: int) -> int:
    """Store an edge if there is room, and count it either way."""
    slot = min(count, edges.shape[1] - 1)
    edges[0, slot], edges[1, slot], edges[2, slot] = source, target, edge_type
    return count + 1


@compiled
def _connect(
    bases: Bases,
    stops: Flags,
    position: Integers,
    kind: Integers,
    frame_floor: Integers,
    usable: Flags,
    strength: Floats,
    strong_before: Integers,
    min_intron: int,
    max_intron: int,
    pair_floor: float,
    one_gene: bool,
    edges: Integers,
) -> int:
    # Stacks of the nodes reached so far: exon beginnings by frame, donors by phase, gene ends.
    stacks, depth = np.empty((7, len(kind) + 7), np.int64), np.empty(7, np.int64)
    donors, ends = 3, 6
    count = origin = _plain(0)
    for site in range(len(kind)):
        here, this = position[site], kind[site]
        if this == SOURCE:
            origin = 3 * site
            for stack in range(7):
                depth[stack] = 0
            continue
        for phase in range(1 if this in (START, STOP, SINK) else 3):
            node, before, stack = 3 * site + phase, count, ends
            if not usable[node]:
                continue
            if this in (OPEN_DONOR, OPEN_ACCEPTOR):
                count = _add(edges, count, origin, node, _plain(GAP))
            elif this in (START, SINK):
                edge_type = GAP if this == START else PASS
                far = origin
                for index in range(depth[ends] - 1 if this == SINK or not one_gene else -1, -1, -1):
                    end = stacks[ends, index]
                    near = this == START and here - position[end // 3] < NEAR_GENE
                    if not (near or one_gene or kind[end // 3] != STOP):
                        far = end + 1
                        break
                    count = _add(edges, count, end, node, edge_type)
                if this == START or not one_gene:
                    count = _add(edges, count, far, node, edge_type)
            elif this in (ACCEPTOR, CUT_ACCEPTOR):
                top = depth[donors + phase] - 1
                for index in range(top, max(top - _MAX_LOOK_BACK, -1), -1):
                    source = stacks[donors + phase, index]
                    other = source // 3
                    there, pair = position[other], strength[other] + strength[site]
                    skipped = strong_before[site - 1] - strong_before[other]
                    if here - there > max_intron or skipped > _MAX_SKIPPED:
                        break
                    edge_type = LONG_INTRON if here - there > LONG else INTRON
                    if pair < pair_floor + _LONG_PAIR_EXTRA * (edge_type == LONG_INTRON):
                        continue
                    if kind[other] == OPEN_DONOR or this == CUT_ACCEPTOR:
                        if kind[other] == DONOR or this == ACCEPTOR:
                            count = _add(edges, count, source, node, _plain(OPEN_INTRON))
                    elif here - there >= min_intron or pair >= 2 * KNOWN_STRENGTH:
                        codon = 0
                        for offset in range(-phase, 3 - phase):
                            codon = (
                                5 * codon
                                + bases[
                                    min((there if offset < 0 else here) + offset, len(bases) - 1)
                                ]
                            )
                        if phase == 0 or not stops[codon]:
                            count = _add(edges, count, source, node, edge_type)
            else:
                frame = (here - phase) % 3
                top = depth[frame] - 1
                for index in range(top, max(top - _MAX_LOOK_BACK, -1), -1):
                    source = stacks[frame, index]
                    there, first = position[source // 3], kind[source // 3]
                    if there < frame_floor[site, frame]:
                        break
                    if first == OPEN_ACCEPTOR or this == CUT_DONOR:
                        edge_type = OPEN_EXON
                    elif first == START:
                        edge_type = SINGLE_EXON if this == STOP else FIRST_EXON
                    else:
                        edge_type = LAST_EXON if this == STOP else INNER_EXON
                    if here - there >= MIN_EXON:
                        count = _add(edges, count, source, node, edge_type)
            if count == before:
                continue
            if this in (START, ACCEPTOR, OPEN_ACCEPTOR):
                stack = (here - phase) % 3
            elif this in (DONOR, OPEN_DONOR):
                stack = donors + phase
            elif this == STOP and not one_gene:
                previous = stacks[ends, depth[ends] - 1] + 1 if depth[ends] else origin
                count = _add(edges, count, node, node + 1, _plain(PASS))
                count = _add(edges, count, previous, node + 1, _plain(PASS))
            stacks[stack, depth[stack]] = node
            depth[stack] += 1
    return count
