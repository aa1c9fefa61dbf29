"""From scores to probabilities."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pasif_micro.perceptron import sigmoid


def platt_scaling(
    scores: NDArray[Any], labels: NDArray[Any], weights: NDArray[Any] | None = None
) -> tuple[float, float]:
    """The slope and offset that make `scores` log odds, kept near 1 and 0 when data are few."""
    from scipy.optimize import minimize

    weight = np.ones(len(scores)) if weights is None else weights

    def objective(line: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits, shift = line[0] * scores + line[1], (line - [1, 0]) * [0.5, 0.1]
        error = weight * (sigmoid(logits) - labels)
        loss = (weight * (np.logaddexp(0, logits) - labels * logits)).sum() + (shift**2).sum() / 2
        return loss, np.array([(error * scores).sum(), error.sum()]) + shift * [0.5, 0.1]

    slope, offset = minimize(objective, [1.0, 0.0], jac=True, method="L-BFGS-B").x
    return float(slope), float(offset)
