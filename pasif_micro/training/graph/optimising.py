"""Fit edge weights by maximum likelihood, as a conditional random field."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from pasif_micro.graph.decoding import decode
from pasif_micro.graph.edges import Graph
from pasif_micro.graph.sites import Flags, Floats
from pasif_micro.graph.terms import Table, Term, edge_scores

_ROUNDS = ((1e-9, 25), (1e-7, 40), (1e-6, 80))  # least posterior of an edge kept; iterations
_OUTLIER_LOSS = 10.0


class LabelledGraph(NamedTuple):
    """A graph and its right edges.

    Without `counts`, any path made of right edges is right. With them, each piece has some number
    of right paths (`draws`), which use each edge that many times.
    """

    graph: Graph
    terms: Sequence[Term]
    right: Flags
    counts: Floats | None = None
    draws: Floats | None = None
    weight: float = 1.0


class _Problem:
    """An example's edges as rows of features."""

    def __init__(
        self, example: LabelledGraph, kept: Flags, offsets: Mapping[str, int], size: int
    ) -> None:
        self.graph, right = example.graph.only(kept), example.right[kept]
        columns, values = [], []
        for name, index, value, on_nodes in example.terms:
            rows = self.graph.target if on_nodes else kept
            columns.append(offsets[name] + index[rows])
            values.append(np.ones(len(right)) if value is None else value[rows])
        starts = np.arange(len(right) + 1) * len(columns)
        self.features = sparse.csr_array(
            (np.stack(values, 1).ravel(), np.stack(columns, 1).ravel(), starts), (len(right), size)
        )
        self.features.eliminate_zeros()
        self._right, self._right_graph = np.flatnonzero(right), self.graph.only(right)
        self._counts = None if example.counts is None else example.counts[kept]
        self._draws = np.ones(len(self.graph.sinks)) if example.draws is None else example.draws
        self._weight = example.weight
        self._piece = self.graph.sites.piece[self.graph.right]

    def loss(self, weights: Floats) -> tuple[float, Floats, Floats]:
        """The negative log likelihood, and the expected and the observed use of each edge."""
        loss, expected, observed = self._unweighted_loss(weights)
        return self._weight * loss, self._weight * expected, self._weight * observed

    def _unweighted_loss(self, weights: Floats) -> tuple[float, Floats, Floats]:
        scores = self.features @ weights
        free, draws = decode(self.graph, scores), self._draws
        if self._counts is None:
            bound = decode(self._right_graph, scores[self._right])
            right_scores = bound.forward[self.graph.sinks]
            possible = np.isfinite(right_scores)
            losses = np.zeros(len(draws))
            losses[possible] = free.forward[self.graph.sinks][possible] - right_scores[possible]
            # A piece that is badly wrong most likely holds a transposon or a gene left unannotated.
            draws = possible / (1 + losses / _OUTLIER_LOSS)
            observed = np.zeros(len(scores))
            observed[self._right] = bound.posterior
            loss = _OUTLIER_LOSS * np.log1p(losses / _OUTLIER_LOSS).sum()
            return loss, free.posterior * draws[self._piece], observed * draws[self._piece]
        observed, gain = self._counts, (self._counts * scores).sum()
        totals = free.forward[self.graph.sinks][draws > 0]
        return (
            (totals * draws[draws > 0]).sum() - gain,
            free.posterior * draws[self._piece],
            observed,
        )


def fit_weights(
    examples: Sequence[LabelledGraph], tables: Mapping[str, Table]
) -> dict[str, Floats]:
    """L-BFGS, in a few rounds that each leave out the edges with no chance."""
    sizes = [table.mean.size for table in tables.values()]
    offsets = dict(zip(tables, np.cumsum([0, *sizes]).tolist(), strict=False))
    mean = np.concatenate([table.mean.ravel() for table in tables.values()])
    penalty = sparse.block_diag([_precision(table) for table in tables.values()], format="csr")

    def by_name(weights: Floats) -> dict[str, Floats]:
        return {
            name: weights[offsets[name] :][: table.mean.size].reshape(table.mean.shape)
            for name, table in tables.items()
        }

    weights = mean
    for floor, iterations in _ROUNDS if examples else ():
        problems = []
        for example in examples:
            likely = decode(
                example.graph, edge_scores(example.graph, example.terms, by_name(weights))
            )
            problems.append(
                _Problem(example, example.right | (likely.posterior > floor), offsets, len(mean))
            )
        weights = _minimise(problems, weights, mean, penalty, iterations)
    return {
        name: table.astype(np.float32).astype(np.float64)
        for name, table in by_name(weights).items()
    }


def _precision(table: Table) -> sparse.csr_array:
    size, width = table.mean.size, table.mean.shape[-1]
    steps = sparse.kron(sparse.eye(size // width), np.diff(np.eye(width), axis=0))
    return sparse.csr_array(
        sparse.eye(size) / table.spread**2 + steps.T @ steps / table.step_spread**2
    )


def _minimise(
    problems: list[_Problem],
    start: Floats,
    mean: Floats,
    penalty: sparse.csr_array,
    iterations: int,
) -> Floats:
    # Features overlap and differ in scale; a rough Hessian evens them out.
    curvature = penalty.toarray()
    for problem in problems:
        _, expected, observed = problem.loss(start)
        doubt = np.abs(expected - observed)
        rows = problem.features[doubt > 1e-4]
        curvature += (rows.T @ rows.multiply(doubt[doubt > 1e-4, None])).toarray()
    basis = np.linalg.inv(np.linalg.cholesky(curvature)).T

    def objective(step: Floats) -> tuple[float, Floats]:
        weights = start + basis @ step
        gradient = penalty @ (weights - mean)
        total = float(gradient @ (weights - mean)) / 2
        for problem in problems:
            loss, expected, observed = problem.loss(weights)
            total += loss
            gradient += (expected - observed) @ problem.features
        return total, basis.T @ gradient

    options = {"maxiter": iterations, "ftol": 1e-5, "maxcor": 30}
    result = optimize.minimize(
        objective, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options
    )
    return start + basis @ result.x  # type: ignore[no-any-return]
