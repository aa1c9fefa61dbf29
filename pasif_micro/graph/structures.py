"""Transcripts as runs of graph nodes, and the way between the two."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pasif_micro.genes import Chain, bases_before
from pasif_micro.graph.decoding import Paths
from pasif_micro.graph.edges import Edge, Graph
from pasif_micro.graph.runs import select_runs
from pasif_micro.graph.sites import Flags, Integers, site_keys
from pasif_micro.kinds import Site


class Node(NamedTuple):
    position: int
    kind: Site
    phase: int


class Structures(NamedTuple):
    """The nodes of transcripts, end to end; `bounds` says where each one's begin."""

    position: Integers
    kind: Integers
    phase: Integers
    bounds: Integers

    @classmethod
    def of(cls, transcripts: Iterable[list[Node]]) -> Structures:
        runs = list(transcripts)
        table = np.array([node for run in runs for node in run], np.int64).reshape(-1, 3)
        position, kind, phase = table.T.copy()
        return cls(position, kind, phase, np.cumsum([0, *map(len, runs)]))

    @classmethod
    def along(cls, graph: Graph, paths: Paths) -> Structures:
        """From runs that each begin with the edge into a gene and end at its last node."""
        nodes = graph.target[paths.edges]
        site = nodes // 3
        return cls(graph.sites.position[site], graph.sites.kind[site], nodes % 3, paths.bounds)

    @property
    def begins(self) -> Integers:
        return self.position[self.bounds[:-1]]

    @property
    def ends(self) -> Integers:
        return self.position[self.bounds[1:] - 1]

    def shifted(self, shifts: Integers) -> Structures:
        """With each transcript moved by its own amount."""
        return self._replace(position=self.position + np.repeat(shifts, np.diff(self.bounds)))

    def then(self, more: Structures) -> Structures:
        bounds = np.append(self.bounds[:-1], more.bounds + len(self.position))
        position, kind, phase = map(np.append, self[:3], more[:3], strict=True)
        return Structures(position, kind, phase, bounds)

    def select(self, chosen: Integers) -> Structures:
        steps, bounds = select_runs(self.bounds, chosen)
        return Structures(self.position[steps], self.kind[steps], self.phase[steps], bounds)

    def keys(self, pieces: Integers) -> Integers:
        """Each node's site, given each transcript's piece."""
        return site_keys(np.repeat(pieces, np.diff(self.bounds)), self.position, self.kind)

    def nodes_in(self, graph: Graph, pieces: Integers) -> Integers:
        """Each node's number in the graph, or -1."""
        keys, wanted = graph.sites.keys, self.keys(pieces)
        site = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
        return np.where(keys[site] == wanted, 3 * site + self.phase, -1)

    def edges_in(self, graph: Graph, pieces: Integers) -> tuple[Paths, Flags]:
        """Each transcript's exon and intron edges, and whether the graph has them all."""
        nodes = self.nodes_in(graph, pieces)
        inner = np.delete(np.arange(len(nodes)), self.bounds[:-1])
        edges = graph.edges_between(nodes[inner - 1], nodes[inner])
        paths = Paths(edges, self.bounds - np.arange(len(self.bounds)))
        return paths, np.minimum.reduceat(edges, paths.bounds[:-1]) >= 0


def genes_along(graph: Graph, edges: Integers) -> Paths:
    """Cut whole paths into one run for each gene."""
    edges = edges[graph.type[edges] != Edge.PASS]
    return Paths(edges, np.append(np.flatnonzero(graph.type[edges] == Edge.GAP), len(edges)))


def nodes_of(
    cds: Chain, phase: int, has_start: bool, has_stop: bool, begin: int, end: int
) -> list[Node]:
    """A transcript's nodes, cut off at `begin` and `end`. Empty if it stops short of them."""
    nodes: list[Node] = []
    for index, ((left, right), read) in enumerate(zip(cds, bases_before(cds, phase), strict=False)):
        low, high = max(left, begin), min(right, end)
        if low < high:
            first, last = index == 0, index == len(cds) - 1
            entry, exit_ = Site.START if first else Site.ACCEPTOR, Site.STOP if last else Site.DONOR
            if left < begin or (left == begin and not (first and has_start)):
                entry = Site.OPEN_ACCEPTOR
            elif first and not has_start:
                return []
            elif not first and not nodes:
                nodes.append(Node(begin, Site.OPEN_DONOR, read % 3))
            if right > end or (right == end and not (last and has_stop)):
                exit_ = Site.CUT_DONOR
            elif last and not has_stop:
                return []
            nodes += [
                Node(low, entry, (read + low - left) % 3),
                Node(high, exit_, (read + high - left) % 3),
            ]
    if nodes and nodes[-1].kind == Site.DONOR:
        nodes.append(Node(end, Site.CUT_ACCEPTOR, nodes[-1].phase))
    return nodes
