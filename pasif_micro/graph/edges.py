"""The splice graph: every path from a piece's source to its sink is a valid set of genes.

Node `3 * site + phase` is a site with that many bases of a codon before it. The second node of a
stop site means "between genes, past this stop", which keeps the intergenic edges few.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from pasif_micro.graph.sites import CODING_SUM, INTRON_SUM, Flags, Floats, Integers, Sites, one_of
from pasif_micro.kinds import Site
from pasif_micro.sensors.scores import UNIT


class Edge(IntEnum):
    PASS = 0  # between genes
    GAP = 1  # into a gene
    INTRON = 2
    LONG_INTRON = 3
    OPEN_INTRON = 4
    FIRST_EXON = 5
    INNER_EXON = 6
    LAST_EXON = 7
    SINGLE_EXON = 8
    OPEN_EXON = 9


IS_INTRON = one_of(Edge, Edge.INTRON, Edge.LONG_INTRON, Edge.OPEN_INTRON)
IS_EXON = one_of(
    Edge, Edge.FIRST_EXON, Edge.INNER_EXON, Edge.LAST_EXON, Edge.SINGLE_EXON, Edge.OPEN_EXON
)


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
    def is_exon(self) -> Flags:
        return IS_EXON[self.type]

    @cached_property
    def is_intron(self) -> Flags:
        return IS_INTRON[self.type]

    @cached_property
    def is_genic(self) -> Flags:
        return self.is_exon | self.is_intron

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
        column = np.where(self.is_exon, CODING_SUM + self.frame, INTRON_SUM)
        return self.across(self.sites.sums, column) * self.is_genic / UNIT

    @cached_property
    def sinks(self) -> Integers:
        return 3 * np.flatnonzero(self.sites.kind == Site.SINK)

    def across(self, running: Integers, column: Integers | None = None) -> Integers:
        """How much a running total by site, or a chosen column of one, grows along each edge."""
        if column is None:
            return running[self.right] - running[self.left]
        flat, width = running.ravel(), running.shape[1]
        return flat[self.right * width + column] - flat[self.left * width + column]

    def only(self, edges: Flags | Integers) -> Graph:
        return replace(
            self, source=self.source[edges], target=self.target[edges], type=self.type[edges]
        )

    def edges_between(self, sources: Integers, targets: Integers) -> Integers:
        """The edge that joins each pair of nodes, or -1."""
        keys = np.append(self.target * self.node_count - self.source, np.iinfo(np.int64).max)
        wanted = targets * self.node_count - sources
        found = np.searchsorted(keys, wanted)
        return np.where((keys[found] == wanted) & (sources >= 0) & (targets > sources), found, -1)
