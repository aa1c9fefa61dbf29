"""Edge scores that are linear in named tables of weights."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from pasif_micro.formats.parts import Part, require_known
from pasif_micro.graph.edges import Graph
from pasif_micro.graph.sites import Floats, Integers
from pasif_micro.kinds import names

Weights = Mapping[str, Floats]


class Term(NamedTuple):
    """Adds `weights[name].flat[cell] * value` to each edge, or to each edge into a node."""

    name: str
    cell: Integers
    value: Floats | None = None
    on_nodes: bool = False
    edges: Integers | None = None  # those that it is for, if not all

    def entries(self, graph: Graph) -> tuple[Integers, Integers, Floats]:
        """The edges that it adds to, and the cell and the value of each."""
        cell, value = self.cell, np.ones(len(self.cell)) if self.value is None else self.value
        if self.on_nodes:
            cell, value = cell[graph.target], value[graph.target]
        rows = np.flatnonzero(value)
        return rows if self.edges is None else self.edges[rows], cell[rows], value[rows]


class Table(NamedTuple):
    """A table of weights: its rows' names, its weights before any data, and how far the data may
    move them."""

    rows: Sequence[str]
    mean: Floats
    spread: float
    step_spread: float = np.inf  # between neighbours along the last axis


def by_kind(
    kinds: type[IntEnum], mean: ArrayLike, spread: float, columns: int = 0, steps: float = np.inf
) -> Table:
    """A table with a row for each kind of edge or of site."""
    shape = (len(kinds), columns) if columns else (len(kinds),)
    return Table(names(kinds), np.full(shape, mean, np.float64), spread, steps)


def stored_weights(part: Part, owner: str, tables: Mapping[str, Table]) -> Weights:
    stored = (name for name in part.arrays if name.startswith(f"{owner}."))
    require_known("graph terms", stored, (f"{owner}.{name}" for name in tables))
    return {
        name: part.table(f"{owner}.{name}", table.rows, table.mean.shape[1:])
        for name, table in tables.items()
    }


def combined(weights: Sequence[Weights], factors: Sequence[float]) -> Weights:
    pairs = list(zip(weights, factors, strict=False))
    return {name: np.sum([each[name] * factor for each, factor in pairs], 0) for name in weights[0]}


def weights_part(owner: str, weights: Weights, tables: Mapping[str, Table]) -> Part:
    return Part(
        {f"{owner}.{name}": array for name, array in weights.items()},
        rows={f"{owner}.{name}": tables[name].rows for name in weights},
    )


def edge_scores(graph: Graph, terms: Sequence[Term], weights: Weights) -> Floats:
    by_edge, by_node = np.zeros(len(graph.source)), np.zeros(graph.node_count)
    for name, cell, value, on_nodes, edges in terms:
        part = weights[name].ravel()[cell]
        part = part if value is None else part * value
        total = by_node if on_nodes else by_edge
        if edges is None:
            total += part
        else:
            total[edges] += part
    return by_edge + by_node[graph.target]
