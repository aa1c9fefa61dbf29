"""Fit edge weights by maximum likelihood, as a conditional random field."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import linalg, optimize, sparse

from pasif_micro.formats.parts import Part
from pasif_micro.graph.decoding import decode
from pasif_micro.graph.edges import Graph
from pasif_micro.graph.genes_model import GenesModel, factors_of, owners_of
from pasif_micro.graph.sites import Flags, Floats
from pasif_micro.graph.terms import Table, Term, Weights, combined, stored_weights

_ITERATIONS = (25, 40, 60)  # of each round
_LEAST_KEPT = 1e-6  # an edge's posterior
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


class _Problem(NamedTuple):
    """An example's edges as rows of features, which take far less room than its terms."""

    features: sparse.csr_array
    graph: Graph
    right: Flags
    counts: Floats | None
    draws: Floats
    weight: float
    factors: Floats

    @classmethod
    def of(cls, example: LabelledGraph, offsets: Mapping[str, int], size: int) -> _Problem:
        graph, terms, right, counts, draws, weight, factors = example
        parts = []
        for term in terms:
            edges, cells, values = term.entries(graph)
            parts.append(
                (edges.astype(np.int32), (offsets[term.name] + cells).astype(np.int32), values)
            )
        rows, columns, values = map(np.concatenate, zip(*parts, strict=True))
        del parts
        features = sparse.csr_array((values, (rows, columns)), (len(right), size))
        draws = np.ones(len(graph.sinks)) if draws is None else draws
        # A copy of the graph has none of the columns that its terms were computed from.
        return cls(features, replace(graph), right, counts, draws, weight, np.array(factors))

    def scores(self, weights: Floats) -> Floats:
        return self.features @ (self.factors @ weights.reshape(len(self.factors), -1))  # type: ignore[no-any-return]

    def only(self, kept: Flags) -> _Problem:
        return self._replace(
            features=self.features[kept],
            graph=self.graph.only(kept),
            right=self.right[kept],
            counts=None if self.counts is None else self.counts[kept],
        )

    def loss(self, weights: Floats) -> tuple[float, Floats]:
        """The negative log likelihood, and each edge's expected use less its observed use."""
        scores, graph, draws = self.scores(weights), self.graph, self.draws
        free, piece = decode(graph, scores), graph.sites.piece[graph.right]
        totals = free.forward[graph.sinks]
        if self.counts is None:
            bound = decode(graph.only(self.right), scores[self.right])
            possible = np.isfinite(bound.forward[graph.sinks])
            losses = np.zeros(len(draws))
            losses[possible] = totals[possible] - bound.forward[graph.sinks][possible]
            # A piece that is badly wrong most likely holds a transposon or a gene left unannotated.
            draws = possible / (1 + losses / _OUTLIER_LOSS)
            loss = _OUTLIER_LOSS * np.log1p(losses / _OUTLIER_LOSS).sum()
            free.posterior[self.right] -= bound.posterior
            excess = free.posterior * draws[piece]
        else:
            loss = totals[draws > 0] @ draws[draws > 0] - self.counts @ scores
            excess = free.posterior * draws[piece] - self.counts
        return self.weight * loss, self.weight * excess


def fit_weights(
    examples: Iterable[LabelledGraph],
    tables: Mapping[str, Table],
    around: Sequence[Weights] = (),
    spread: float = 1.0,
) -> list[Weights]:
    """A set for each factor, or none with no examples. L-BFGS, in rounds that each leave out the
    edges with no chance.

    New weights may favour edges that were left out. Those then stay in, and there is another round.
    `around` are sets that were fitted to far more genes. These stay near them, with that share of
    each table's `spread`.
    """
    *starts, size = np.cumsum([0, *(table.mean.size for table in tables.values())]).tolist()
    offsets = dict(zip(tables, starts, strict=True))
    whole = [_Problem.of(example, offsets, size) for example in examples]
    if not whole:
        return []
    count = len(whole[0].factors)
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

    weights, pieces = mean, sum(len(example.graph.sinks) for example in whole)
    needed = [example.right.copy() for example in whole]
    kept = [np.ones_like(example.right) for example in whole]
    for number in range(_MOST_ROUNDS):
        iterations, missed = _ITERATIONS[min(number, len(_ITERATIONS) - 1)], 0.0
        for index, example in enumerate(whole):
            posterior = decode(example.graph, example.scores(weights)).posterior
            missed += posterior[~kept[index]].sum()
            needed[index] |= ~kept[index] & (posterior > _LIKELY)
            kept[index] = needed[index] | (posterior > _LEAST_KEPT)
        if number >= len(_ITERATIONS) and missed < _SETTLED * pieces:
            break
        problems = [example.only(edges) for example, edges in zip(whole, kept, strict=True)]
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
        doubt = np.abs(problem.loss(start)[1])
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
            loss, excess = problem.loss(weights)
            total += loss
            gradient += np.kron(problem.factors, excess @ problem.features)
        return total, linalg.solve_triangular(root, gradient, lower=True, check_finite=False)

    options = {"maxiter": iterations, "ftol": 1e-5, "maxcor": 30}
    result = optimize.minimize(
        objective, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options
    )
    return moved(result.x)
