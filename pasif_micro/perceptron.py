"""The perceptron: a linear or sigmoid unit, with or without one hidden layer."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Perceptron:
    """Inputs are standardised. They reach the unit directly, and through any hidden layer."""

    unit: str
    mean: Array
    scale: Array
    hidden: Array  # (inputs + 1, hidden units); the last row holds the biases
    output: Array  # inputs, then the bias, then hidden units

    def inputs(self, values: Array) -> Array:
        return np.column_stack([(values - self.mean) / self.scale, np.ones(len(values))])

    def activation(self, values: Array) -> Array:
        return forward(self.inputs(values), self.hidden, self.output)[0]

    def __call__(self, values: Array) -> Array:
        """A linear unit aims at -1 and +1, and a sigmoid one at 0 and 1."""
        activation = self.activation(values)
        return sigmoid(activation) if self.unit == "sigmoid" else activation

    @property
    def threshold(self) -> float:
        return 0.5 if self.unit == "sigmoid" else 0.0

    def with_more_inputs(self, count: int) -> Perceptron:
        """The same function, which gives further inputs no weight."""
        at = [len(self.mean)] * count
        return Perceptron(
            self.unit,
            *(np.insert(self.mean, at, 0), np.insert(self.scale, at, 1)),
            *(np.insert(self.hidden, at, 0, axis=0), np.insert(self.output, at, 0)),
        )

    def arrays(self, prefix: str) -> dict[str, Array]:
        return {
            f"{prefix}.{key}": getattr(self, key) for key in ("mean", "scale", "hidden", "output")
        }

    @classmethod
    def from_arrays(cls, unit: str, arrays: Mapping[str, Array], prefix: str) -> Perceptron:
        return cls(unit, *(arrays[f"{prefix}.{k}"] for k in ("mean", "scale", "hidden", "output")))


def forward(inputs: Array, hidden: Array, output: Array) -> tuple[Array, Array]:
    inner = np.tanh(inputs @ hidden)
    return inputs @ output[: inputs.shape[1]] + inner @ output[inputs.shape[1] :], inner


def sigmoid(x: NDArray[Any]) -> NDArray[np.float64]:
    return 0.5 + 0.5 * np.tanh(0.5 * x)  # type: ignore[no-any-return]
