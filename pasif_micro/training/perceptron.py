"""Fit a perceptron."""

from dataclasses import dataclass, replace

import numpy as np

from pasif_micro.perceptron import Array, Perceptron, forward, sigmoid

_EPOCHS = 3000
_SMALL_ERROR = 1e-3
_QUASI_NEWTON_STEPS = 150


@dataclass(frozen=True)
class Design:
    unit: str = "sigmoid"
    loss: str = "squared"
    hidden: int = 0
    penalty: float = 0.0  # on the squared distance of the weights from their start


def fit_perceptron(
    values: Array,
    labels: Array,
    design: Design,
    seed: int = 0,
    base: Perceptron | None = None,
    row_weights: Array | float = 1.0,
) -> Perceptron:
    """Gradient descent on squared error, as in the paper, or L-BFGS on log loss.

    With a `base`, training starts from it, and the penalty pulls towards it.
    """
    start = base or _untrained(values, design, seed)
    inputs = start.inputs(values).astype(np.float32)
    targets = np.where(labels, 1.0, -1.0 if design.unit == "linear" else 0.0)
    size, width = start.hidden.size, inputs.shape[1]
    weights = np.append(start.hidden, start.output)
    anchor, penalty = weights * (base is not None), np.full(len(weights), design.penalty)
    penalty[size + width - 1] = min(design.penalty, 1.0)  # the bias stays free to calibrate

    def objective(weights: Array) -> tuple[float, Array]:
        hidden, output = np.split(weights.astype(np.float32), [size])
        activation, inner = forward(inputs, hidden.reshape(start.hidden.shape), output)
        activation = activation.astype(np.float64)
        result = sigmoid(activation) if design.unit == "sigmoid" else activation
        error = result - targets
        if design.loss == "log":
            losses = np.logaddexp(0, activation) - targets * activation
        else:
            losses = error**2 / 2
            error = error * result * (1 - result) if design.unit == "sigmoid" else error
        loss, error = (row_weights * losses).sum(), (row_weights * error).astype(np.float32)
        back = inputs.T @ (error[:, None] * output[width:] * (1 - inner * inner))
        gradient = np.concatenate([back.ravel(), error @ inputs, error @ inner])
        pull = penalty * (weights - anchor)
        return loss + pull @ (weights - anchor) / 2, gradient + pull

    if design.loss == "log":
        from scipy.optimize import minimize

        options = {"maxiter": _QUASI_NEWTON_STEPS, "ftol": 1e-6}
        weights = minimize(objective, weights, jac=True, method="L-BFGS-B", options=options).x
    else:
        # Standardised inputs bound the curvature by their number, so this rate cannot diverge.
        rate = (8 if design.unit == "sigmoid" else 1) / (
            len(weights) * len(inputs) + design.penalty
        )
        for _ in range(_EPOCHS):
            loss, gradient = objective(weights)
            if loss <= _SMALL_ERROR:
                break
            weights = weights - rate * gradient
    return replace(start, hidden=weights[:size].reshape(start.hidden.shape), output=weights[size:])


def _untrained(values: Array, design: Design, seed: int) -> Perceptron:
    random, count = np.random.default_rng(seed), values.shape[1]
    hidden = random.normal(0, count**-0.5, (count + 1, design.hidden))
    output = random.uniform(-0.05, 0.05, count + 1 + design.hidden)
    spread = values.std(0, dtype=np.float64)
    scale = np.where(spread > 1e-6, spread, 1.0)
    return Perceptron(design.unit, values.mean(0, dtype=np.float64), scale, hidden, output)
