"""Exact inference on a splice graph whose edges have scores."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pasif_micro.compiled import compiled
from pasif_micro.graph.edges import Graph
from pasif_micro.graph.runs import select_runs
from pasif_micro.graph.sites import Flags, Floats, Integers
from pasif_micro.kinds import Site


class Decoding(NamedTuple):
    forward: Floats  # by node: the log of the summed weight of the paths that reach it
    best: Floats  # by node: the score of the best of them
    best_edge: Integers  # by node: that path's last edge, or -1
    share: Floats  # by edge: the probability of having come along it, given its target
    posterior: Floats  # by edge


class Paths(NamedTuple):
    """Runs of edges, end to end. Run `i` is `edges[bounds[i]:bounds[i + 1]]`."""

    edges: Integers
    bounds: Integers

    @property
    def firsts(self) -> Integers:
        return self.edges[self.bounds[:-1]]

    @property
    def lasts(self) -> Integers:
        return self.edges[self.bounds[1:] - 1]

    def total(self, by_edge: Floats | Integers) -> Floats:
        return np.add.reduceat(by_edge[self.edges], self.bounds[:-1])

    def select(self, chosen: Integers) -> Paths:
        steps, bounds = select_runs(self.bounds, chosen)
        return Paths(self.edges[steps], bounds)

    def then(self, more: Paths) -> Paths:
        bounds = np.append(self.bounds[:-1], more.bounds + len(self.edges))
        return Paths(np.append(self.edges, more.edges), bounds)

    def without(self, others: Paths) -> Paths:
        if not len(others.edges):
            return self
        known = {run.tobytes() for run in np.split(others.edges, others.bounds[1:-1])}
        runs = (self.edges[low:high].tobytes() for low, high in pairwise(self.bounds.tolist()))
        return self.select(np.flatnonzero([run not in known for run in runs]))


def decode(graph: Graph, scores: Floats) -> Decoding:
    """Forward-backward and Viterbi, for every piece."""
    forward = np.full(graph.node_count, -np.inf)
    forward[3 * np.flatnonzero(graph.sites.kind == Site.SOURCE)] = 0.0
    mass = np.zeros(graph.node_count)
    mass[graph.sinks] = 1.0
    best_edge = np.full(graph.node_count, -1)
    result = Decoding(
        forward, forward.copy(), best_edge, np.zeros(len(scores)), np.empty(len(scores))
    )
    _decode(graph.source, graph.target, scores, mass, *result)
    return result


@compiled
def _decode(
    source: Integers,
    target: Integers,
    scores: Floats,
    mass: Floats,
    forward: Floats,
    best: Floats,
    best_edge: Integers,
    share: Floats,
    posterior: Floats,
) -> None:
    first = 0
    while first < len(source):
        node, last, peak = target[first], first, -np.inf
        while last < len(source) and target[last] == node:
            peak = max(peak, forward[source[last]] + scores[last])
            if best[source[last]] + scores[last] > best[node]:
                best[node], best_edge[node] = best[source[last]] + scores[last], last
            last += 1
        if peak > -np.inf:
            total = 0.0
            for edge in range(first, last):
                share[edge] = np.exp(forward[source[edge]] + scores[edge] - peak)
                total += share[edge]
            for edge in range(first, last):
                share[edge] /= total
            forward[node] = peak + np.log(total)
        first = last
    for edge in range(len(source) - 1, -1, -1):
        posterior[edge] = mass[target[edge]] * share[edge]
        mass[source[edge]] += posterior[edge]


def best_edges(graph: Graph, decoding: Decoding) -> Integers:
    """The edges of each piece's best path, in order."""
    on_path = np.zeros(len(graph.source), np.bool_)
    _trace(graph.source, decoding.best_edge, graph.sinks, on_path)
    return np.flatnonzero(on_path)


@compiled
def _trace(source: Integers, best_edge: Integers, sinks: Integers, on_path: Flags) -> None:
    for sink in sinks:
        edge = best_edge[sink]
        while edge >= 0:
            on_path[edge] = True
            edge = best_edge[source[edge]]


def paths_above(graph: Graph, scores: Floats, decoding: Decoding, posterior: float) -> Paths:
    """Every whole path with at least this posterior; a piece has at most its reciprocal."""
    first_edge = np.concatenate(
        [[0], np.cumsum(np.bincount(graph.target, minlength=graph.node_count))]
    )
    sinks = graph.sinks[decoding.best_edge[graph.sinks] >= 0]
    floors = decoding.forward[sinks] + np.log(posterior)
    capacity = 2000 * len(sinks)
    while True:
        edges = np.empty(capacity, np.int64)
        count = _enumerate(graph.source, scores, first_edge, decoding.best, sinks, floors, edges)
        if count <= capacity:
            break
        capacity = count
    edges = edges[:count]
    starts = np.flatnonzero(graph.sites.kind[graph.left[edges]] == Site.SOURCE)
    return Paths(edges, np.append(starts, count))


@compiled
def _enumerate(
    source: Integers,
    scores: Floats,
    first_edge: Integers,
    best: Floats,
    sinks: Integers,
    floors: Floats,
    found: Integers,
) -> int:
    """Walk back from each sink, only along edges that some path above the floor uses."""
    room = len(best) // 3 + 2
    nodes, taken, gained = np.empty(room, np.int64), np.empty(room, np.int64), np.empty(room)
    count = 0
    for piece in range(len(sinks)):
        depth = 0
        nodes[0], taken[0], gained[0] = sinks[piece], first_edge[sinks[piece]] - 1, 0.0
        while depth >= 0:
            edge, end = taken[depth] + 1, first_edge[nodes[depth] + 1]
            while edge < end and best[source[edge]] + scores[edge] + gained[depth] < floors[piece]:
                edge += 1
            if edge >= end:
                depth -= 1
                continue
            taken[depth], node = edge, source[edge]
            if first_edge[node] == first_edge[node + 1]:
                for step in range(depth, -1, -1):
                    if count < len(found):
                        found[count] = taken[step]
                    count += 1
            else:
                depth += 1
                nodes[depth], taken[depth] = node, first_edge[node] - 1
                gained[depth] = gained[depth - 1] + scores[edge]
    return count
