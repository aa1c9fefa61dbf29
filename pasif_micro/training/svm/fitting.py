"""Fit, test and calibrate a quadratic-kernel SVM for each kind of splice site."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC

from pasif_micro.errors import PasifError, log
from pasif_micro.formats.aligned_genomes import listed
from pasif_micro.formats.parts import Part
from pasif_micro.formats.window_table import Windows, WindowTable
from pasif_micro.svm.quadratic_form import MAX_WINDOW_LETTERS, kernel_matrix
from pasif_micro.training.calibration import platt_scaling

MIN_EXAMPLES = 10
_FEW_EXAMPLES = 200


@dataclass(frozen=True)
class SvmOptions:
    costs: Mapping[str, float]  # C, for each kind of site
    site_penalty: float  # the cost of a missed site, over that of an accepted decoy
    test_share: float
    max_windows: int
    seed: int


class HeldOut(NamedTuple):
    """Accuracy on windows left out of a first fit."""

    kind: str
    trained_on: int
    tested_on: int
    accuracy: float
    sensitivity: float
    specificity: float
    roc_area: float


def held_out_table(rows: Sequence[HeldOut]) -> str:
    lines = [HeldOut._fields]
    lines += [tuple(f"{v:.4f}" if isinstance(v, float) else str(v) for v in row) for row in rows]  # type: ignore[misc]
    return "".join("\t".join(line) + "\n" for line in lines)


def train_svm(
    table: WindowTable, genomes: Sequence[str] | None, options: SvmOptions
) -> tuple[Part, list[HeldOut]]:
    """The reference is always used, with `genomes` or else with all of the table's."""
    if unknown := [name for name in genomes or () if name not in table.genomes]:
        raise PasifError(
            f"the table lacks {listed(unknown)}; its genomes are {listed(table.genomes, 20)}"
        )
    columns = [
        column
        for column, name in enumerate(table.genomes)
        if column == 0 or genomes is None or name in genomes
    ]
    chosen = {k: w._replace(letters=w.letters[:, columns]) for k, w in table.by_kind.items()}
    for kind, windows in chosen.items():
        _check_size(kind, windows)
    arrays: dict[str, NDArray[Any]] = {}
    report = []
    for kind, windows in chosen.items():
        fitted, held_out = _fit(kind, windows, options)
        arrays |= {f"{kind}.{name}": array for name, array in fitted.items()}
        report.append(held_out)
    settings = {
        "genomes": [table.genomes[column] for column in columns],
        "before": {kind: windows.before for kind, windows in chosen.items()},
    }
    provenance = asdict(options) | {"held_out": [row._asdict() for row in report]}
    return Part(arrays, settings, provenance), report


def _check_size(kind: str, windows: Windows) -> None:
    count, genomes, positions = windows.letters.shape
    if genomes * positions > MAX_WINDOW_LETTERS:
        raise PasifError(
            f"{genomes} genomes at {positions} positions are over the limit of "
            f"{MAX_WINDOW_LETTERS} letters a window; choose {MAX_WINDOW_LETTERS // positions} "
            "or fewer with --genomes, or use narrower windows"
        )
    sites = int(windows.labels.sum())
    found = f"the table has {sites} {kind}s and {count - sites} decoys"
    if min(sites, count - sites) < MIN_EXAMPLES:
        raise PasifError(f"{found}; training needs {MIN_EXAMPLES} of each")
    if min(sites, count - sites) < _FEW_EXAMPLES:
        log.warning(f"{found}; with under {_FEW_EXAMPLES} of each, expect a weak model")


def _fit(kind: str, windows: Windows, options: SvmOptions) -> tuple[dict[str, Any], HeldOut]:
    random = np.random.default_rng(options.seed)
    rows = _sample(windows.labels, options.max_windows, random)
    if len(rows) < len(windows.labels):
        log.info(f"using {len(rows)} of the {len(windows.labels)} {kind} windows")
    train, test = train_test_split(
        rows, test_size=options.test_share, stratify=windows.labels[rows], random_state=options.seed
    )
    rows, cut = np.concatenate([train, test]), len(train)
    labels, kernel = windows.labels[rows], kernel_matrix(windows.letters[rows])
    svm = SVC(kernel="precomputed", C=options.costs[kind], class_weight={1: options.site_penalty})
    # With the same total weight, the two fits' values have one scale, and share a calibration.
    svm.fit(kernel[:cut, :cut], labels[:cut].astype(int), np.full(cut, len(rows) / cut))
    values, truth = svm.decision_function(kernel[cut:, :cut]), labels[cut:]

    real_odds = windows.weights[windows.labels].sum() / windows.weights[~windows.labels].sum()
    rarity = real_odds / (truth.sum() / (~truth).sum())
    right = (values > 0) == truth
    held_out = HeldOut(
        kind,
        cut,
        len(test),
        float(right.mean()),
        float(right[truth].mean()),
        float(right[~truth].mean()),
        float(roc_auc_score(truth, values)),
    )
    svm.fit(kernel, labels.astype(int))
    arrays = {
        "support": windows.letters[rows[svm.support_]],
        "coefficients": svm.dual_coef_[0],
        "intercept": svm.intercept_,
        "calibration": _calibration(values, truth, rarity),
    }
    return arrays, held_out


def _sample(labels: NDArray[np.bool_], limit: int, random: np.random.Generator) -> NDArray[Any]:
    """At most about `limit` rows, keeping the classes' shares but never too few of either."""
    share = min(limit / len(labels), 1)
    classes = (np.flatnonzero(labels), np.flatnonzero(~labels))
    return np.concatenate(
        [
            random.permutation(rows)[: max(round(share * len(rows)), MIN_EXAMPLES)]
            for rows in classes
        ]
    )


def _calibration(
    values: NDArray[np.float64], truth: NDArray[np.bool_], rarity: float
) -> NDArray[np.float64]:
    """The line from decision values to log odds, with decoys weighted to their real numbers."""
    centre, spread = values.mean(), values.std() or 1.0
    weights = np.where(truth, 1, 1 / rarity)
    slope, offset = platt_scaling((values - centre) / spread, truth, weights)
    return np.array([slope / spread, offset - slope * centre / spread])
