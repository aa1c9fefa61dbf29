"""Fit the hill-climbing objective or the ranker to a feature table, with cross-validation."""

from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from pasif_micro.errors import PasifError, UsageError, log
from pasif_micro.formats.feature_table import (
    ADDITION,
    ALTERNATIVE,
    PRIMARY,
    STRUCTURE,
    FeatureTable,
)
from pasif_micro.formats.parts import Part
from pasif_micro.isoforms.ranker import Ranker
from pasif_micro.model.model import Model, bundled_ranking
from pasif_micro.perceptron import Array, Perceptron
from pasif_micro.training.perceptron import Design, fit_perceptron
from pasif_micro.training.ranker.thresholds import fit_thresholds, longer_share, row_weights

_FEW_ALTERNATIVES = 20
_PRIMARY_DESIGN = Design("sigmoid", "log", hidden=0, penalty=30.0)
_ALTERNATIVE_DESIGN = Design("sigmoid", "log", hidden=24, penalty=60.0)
_PULL_TO_BASE = 5.0


class Fold(NamedTuple):
    """How a unit did on rows that it was not fitted to."""

    unit: str
    fold: str
    rows: int
    accuracy: float
    sensitivity: float
    specificity: float
    precision: float


class Fitted(NamedTuple):
    model: Model
    folds: list[Fold]


def fold_table(folds: list[Fold]) -> str:
    rows = [Fold._fields, *((*map(str, f[:3]), *(f"{rate:.1f}" for rate in f[3:])) for f in folds)]
    return "".join("\t".join(row) + "\n" for row in rows)


def fold_numbers(groups: Array, folds: int, seed: int) -> Array:
    """A fold for each row. A group is never split."""
    _, firsts, group = np.unique(groups.astype(str), return_index=True, return_inverse=True)
    if len(firsts) < folds:
        raise PasifError(f"{len(firsts)} genes are too few for {folds} folds; give more genes")
    order_seen = np.argsort(np.argsort(firsts))
    return np.random.default_rng(seed).permutation(len(firsts))[order_seen][group] % folds


def _cross_validated(
    name: str,
    table: FeatureTable,
    design: Design,
    folds: int,
    seed: int,
    base: Perceptron | None,
    weights: Array,
) -> tuple[Perceptron, Array, list[Fold]]:
    """The unit fitted to every row, each row's output when it was held out, and the report."""
    fold, held_out = fold_numbers(table.groups, folds, seed), np.empty(len(table.labels))
    for number in range(folds):
        rows = fold != number
        unit = fit_perceptron(
            table.values[rows], table.labels[rows], design, seed, base, weights[rows]
        )
        held_out[~rows] = unit(table.values[~rows])
    unit = fit_perceptron(table.values, table.labels, design, seed, base, weights)
    called, report = held_out > unit.threshold, []
    for label, rows in [*((str(n + 1), fold == n) for n in range(folds)), ("all", fold >= 0)]:
        truth, right = table.labels[rows], called[rows] == table.labels[rows]
        subsets = (right, right[truth], right[~truth], right[called[rows]])
        rates = (100 * subset.sum() / max(len(subset), 1) for subset in subsets)
        report.append(Fold(name, label, len(truth), *rates))
    return unit, held_out, report


def starting_ranker(start: Model | None) -> Ranker | None:
    """That of a model that has one, or else the bundled one."""
    return (start and start.ranker) or bundled_ranking().ranker


def fit_table(
    table: FeatureTable,
    base: Ranker | None,
    unit: str = "sigmoid",
    loss: str | None = None,
    hidden: int | None = None,
    folds: int = 5,
    seed: int = 0,
) -> Fitted:
    """Genes and decoys give the objective; the search's candidates give the ranker."""
    of_structures = table.roles == STRUCTURE
    if unit == "linear" and (loss == "log" or not of_structures.all()):
        raise UsageError("log loss and the ranker need probabilities; use --unit sigmoid")
    if of_structures.all():
        return _fit_objective(table, Design(unit, loss or "squared", hidden or 0), folds, seed)
    design = _ALTERNATIVE_DESIGN
    design = replace(design, loss=loss or "log", hidden=design.hidden if hidden is None else hidden)
    start = _with_features(base, table.names) if base and design == _ALTERNATIVE_DESIGN else None
    return fit_ranker(table, _PRIMARY_DESIGN, design, start, folds, seed)


def _with_features(base: Ranker, names: tuple[str, ...]) -> Ranker | None:
    """A ranker that was fitted before the last features were added is still a good start."""
    if names[: len(base.features)] != base.features:
        return None
    units = (base.primary, base.alternative)
    primary, alternative = (u.with_more_inputs(len(names) - len(base.features)) for u in units)
    return replace(base, features=names, primary=primary, alternative=alternative)


def _fit_objective(table: FeatureTable, design: Design, folds: int, seed: int) -> Fitted:
    if table.labels.all() or not table.labels.any():
        raise PasifError("the tables need both genes and decoys; featurize decoy-make's output too")
    unit, _, report = _cross_validated(
        design.unit, table, design, folds, seed, None, row_weights(table)
    )
    settings = {"features": list(table.names), "unit": design.unit}
    provenance = {"rows": len(table.labels), "accuracy": round(report[-1].accuracy, 1)}
    return Fitted(Model({"objective": Part(unit.arrays("unit"), settings, provenance)}), report)


def fit_ranker(
    table: FeatureTable,
    primary_design: Design,
    design: Design,
    base: Ranker | None,
    folds: int,
    seed: int,
) -> Fitted:
    def fit(name: str, rows: Array, design: Design, start: Perceptron | None) -> Perceptron:
        pulled = replace(design, penalty=design.penalty * _PULL_TO_BASE) if start else design
        unit, held_out[rows], lines = _cross_validated(
            name, table.only(rows), pulled, folds, seed, start, weights[rows]
        )
        report.extend(lines)
        return unit

    report: list[Fold] = []
    held_out, weights = np.zeros(len(table.labels)), row_weights(table)
    primary = fit(PRIMARY, table.roles == PRIMARY, primary_design, base.primary if base else None)
    others = (table.roles == ALTERNATIVE) | (table.roles == ADDITION)
    known = int(table.labels[table.roles == ADDITION].sum())
    if base and known < _FEW_ALTERNATIVES:
        log.info(
            f"the genes show only {known} alternative isoforms, so the bundled ranker is kept for "
            "them, and the balanced preset will give none"
        )
        gene = fit_thresholds(table, held_out).gene
        thresholds = replace(base.thresholds, gene=gene, balanced=inf)
        ranker = replace(base, primary=primary, thresholds=thresholds)
    else:
        alternative = fit(ALTERNATIVE, others, design, base.alternative if base else None)
        thresholds, share = fit_thresholds(table, held_out), longer_share(table, held_out)
        ranker = Ranker(table.names, primary, alternative, thresholds, share)
    part = ranker.part({"rows": len(table.labels), "alternatives": known})
    return Fitted(Model({"ranker": part}), report)
