"""Fit edge weights by maximum likelihood, as a conditional random field."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, sparse

from pasif_micro.formats.parts import Part
from pasif_micro.graph.decoding import decode
from pasif_micro.graph.edges import Graph
from pasif_micro.graph.genes_model import GenesModel, factors_of, owners_of
from pasif_micro.graph.sites import Flags, Floats
from pasif_micro.graph.terms import Table, Term, Weights, combined, edge_scores, stored_weights

# The least posterior of an edge that is kept, and the iterations.
_ROUNDS = ((1e-9, 25), (1e-7, 40), (1e-6, 60))
_MOST_ROUNDS = 8
_LIKELY = 1e-3
_SETTLED = 0.003  # the posterior of the edges that were left out, for each piece
_OUTLIER_LOSS = 10.0
_SLOPE_SPREAD = 0.25  # of a table's own, in each set of weights after the first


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
    factors: Sequence[float] = (1.0,)  # its weights are the fitted sets, each times its factor


class _Problem:
    """An example's edges as rows of features."""

    def __init__(
        self, example: LabelledGraph, kept: Flags, offsets: Mapping[str, int], size: int
    ) -> None:
        self.graph, right = example.graph.only(kept), example.right[kept]
        columns, values = [], []
        for term in example.terms:
            cells, own = term.of_edges(example.graph, np.flatnonzero(kept))
            columns.append(offsets[term.name] + cells)
            values.append(own)
        starts = np.arange(len(right) + 1) * len(columns)
        self.features = sparse.csr_array(
            (np.stack(values, 1).ravel(), np.stack(columns, 1).ravel(), starts), (len(right), size)
        )
        self.features.eliminate_zeros()
        self._right, self._right_graph = np.flatnonzero(right), self.graph.only(right)
        self._counts = None if example.counts is None else example.counts[kept]
        self._draws = np.ones(len(self.graph.sinks)) if example.draws is None else example.draws
        self._weight, self.factors = example.weight, np.array(example.factors)
        self._piece = self.graph.sites.piece[self.graph.right]

    def loss(self, weights: Floats) -> tuple[float, Floats, Floats]:
        """The negative log likelihood, and the expected and the observed use of each edge."""
        loss, expected, observed = self._unweighted_loss(
            self.factors @ weights.reshape(len(self.factors), -1)
        )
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
    examples: Sequence[LabelledGraph],
    tables: Mapping[str, Table],
    around: Sequence[Weights] = (),
    spread: float = 1.0,
) -> list[Weights]:
    """A set for each factor. L-BFGS, in rounds that each leave out the edges with no chance.

    New weights may favour edges that were left out. Those then stay in, and there is another round.
    `around` are sets that were fitted to far more genes. These stay near them, with that share of
    each table's `spread`.
    """
    *starts, size = np.cumsum([0, *(table.mean.size for table in tables.values())]).tolist()
    offsets, count = dict(zip(tables, starts, strict=True)), len(examples[0].factors)
    mean = np.zeros(count * size)
    for row, means in zip(mean.reshape(count, size), around or [{}], strict=False):
        row[:] = np.concatenate([means.get(n, table.mean).ravel() for n, table in tables.items()])
    precision = sparse.block_diag([_precision(table) for table in tables.values()])
    precision /= spread**2 if around else 1.0
    penalty = sparse.block_diag([precision] + [precision / _SLOPE_SPREAD**2] * (count - 1), "csr")

    def by_name(weights: Floats) -> list[Weights]:
        return [
            {
                name: one[offsets[name] :][: table.mean.size].reshape(table.mean.shape)
                for name, table in tables.items()
            }
            for one in weights.reshape(count, size)
        ]

    weights, pieces = mean, sum(len(example.graph.sinks) for example in examples)
    needed = [example.right.copy() for example in examples]
    kept = [np.ones_like(example.right) for example in examples]
    for number in range(_MOST_ROUNDS):
        (floor, iterations), missed = _ROUNDS[min(number, len(_ROUNDS) - 1)], 0.0
        for index, (graph, terms, *_, factors) in enumerate(examples):
            own = combined(by_name(weights), factors)
            posterior = decode(graph, edge_scores(graph, terms, own)).posterior
            missed += posterior[~kept[index]].sum()
            needed[index] |= ~kept[index] & (posterior > _LIKELY)
            kept[index] = needed[index] | (posterior > floor)
        if number >= len(_ROUNDS) and missed < _SETTLED * pieces:
            break
        problems = [_Problem(*each, offsets, size) for each in zip(examples, kept, strict=True)]
        weights = _minimise(problems, weights, mean, penalty, iterations)
        del problems  # two rounds' worth would double the memory
    return by_name(weights.astype(np.float32).astype(np.float64))


def sets_for(
    part: Part | None, name: str, tables: Mapping[str, Table], models: Sequence[GenesModel]
) -> list[Weights]:
    """A part's weights, in the form that `fit_weights` gives for these genomes."""
    if part is None or f"{name}.type" not in part.arrays:
        return []
    sets = [stored_weights(part, owner, tables) for owner in owners_of(name)]
    return sets if len(models) > 1 else [combined(sets, factors_of(models[0].profile))]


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
    curvature = penalty.copy()
    for problem in problems:
        _, expected, observed = problem.loss(start)
        doubt = np.abs(expected - observed)
        rows = problem.features[doubt > 1e-4]
        own = rows.T @ rows.multiply(doubt[doubt > 1e-4, None])
        curvature += sparse.kron(np.outer(problem.factors, problem.factors), own, "csr")
    root = np.linalg.cholesky(curvature.toarray())

    def moved(step: Floats) -> Floats:
        return start + linalg.solve_triangular(root.T, step, check_finite=False)

    def objective(step: Floats) -> tuple[float, Floats]:
        weights = moved(step)
        gradient = penalty @ (weights - mean)
        total = float(gradient @ (weights - mean)) / 2
        for problem in problems:
            loss, expected, observed = problem.loss(weights)
            total += loss
            gradient += np.kron(problem.factors, (expected - observed) @ problem.features)
        return total, linalg.solve_triangular(root, gradient, lower=True, check_finite=False)

    options = {"maxiter": iterations, "ftol": 1e-5, "maxcor": 30}
    result = optimize.minimize(
        objective, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options
    )
    return moved(result.x)
