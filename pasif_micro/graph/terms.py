"""Edge scores that are linear in named tables of weights."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pasif_micro.graph.edges import Graph
from pasif_micro.graph.sites import Floats, Integers

Weights = Mapping[str, Floats]


class Term(NamedTuple):
    """Adds `weights[name].flat[cell] * value` to each edge, or to each edge into a node."""

    name: str
    cell: Integers
    value: Floats | None = None
    on_nodes: bool = False


class Prior(NamedTuple):
    """A table's weights before any data, and how far the data may move them."""

    mean: Floats
    spread: float
    step_spread: float = np.inf  # between neighbours along the last axis


class LengthBins:
    """Bins of equal width in log length."""

    def __init__(self, per_octave: int, longest: int) -> None:
        self._table = (np.log2(np.arange(longest + 1) + 1) * per_octave).astype(np.int64)
        self.count = int(self._table[-1]) + 1

    def __call__(self, lengths: Integers) -> Integers:
        return self._table.take(lengths, mode="clip")


def edge_scores(graph: Graph, terms: Sequence[Term], weights: Weights) -> Floats:
    by_edge, by_node = np.zeros(len(graph.source)), np.zeros(graph.node_count)
    for name, index, value, on_nodes in terms:
        part = weights[name].ravel()[index]
        total = by_node if on_nodes else by_edge
        total += part if value is None else part * value
    return by_edge + by_node[graph.target]
