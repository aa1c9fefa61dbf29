"""Find the range of each layer's outputs, so that the network can run in 8 bits."""

from collections import defaultdict

import numpy as np
import torch
from torch import Tensor

from pasif_micro.sensors.net.description import sum_name
from pasif_micro.training.net.torch_backend import TorchOperations

# Of the widest values; rarer ones are clipped, which leaves finer steps for the rest.
_SHARES = np.linspace(0.3, 1, 15)
_KEPT = 2000
_CLIPPING_COST = 30  # the widest values are at sites, which matter most


class RangeRecorder(TorchOperations):
    """Works as the usual operations do, and keeps the extremes of what each one gives."""

    def start(self) -> None:
        self._waiting: dict[int, tuple[str, Tensor]] = {}
        self._extremes: dict[str, list[Tensor]] = defaultdict(list)
        self._counts: dict[str, int] = defaultdict(int)

    def _made(self, name: str, x: Tensor) -> Tensor:
        self._waiting = {key: each for key, each in self._waiting.items() if each[0] != name}
        self._waiting[id(x)] = name, x
        return x

    def conv(
        self, name: str, x: Tensor, width: int, size: int = 1, dilation: int = 1, gain: float = 1.0
    ) -> Tensor:
        return self._made(name, super().conv(name, x, width, size, dilation, gain))

    def fold(self, name: str, x: Tensor, factor: int, width: int) -> Tensor:
        return self._made(name, super().fold(name, x, factor, width))

    def unfold(self, name: str, x: Tensor, factor: int, width: int) -> Tensor:
        return self._made(name, super().unfold(name, x, factor, width))

    def embed(self, name: str, tokens: Tensor, numbers: Tensor, width: int) -> Tensor:
        return self._made(name, super().embed(name, tokens, numbers, width))

    def dense(self, name: str, x: Tensor, width: int, gain: float = 1.0) -> Tensor:
        result = super().dense(name, x, width, gain)
        return result if name.endswith(".output") else self._made(name, result)

    def relu(self, x: Tensor) -> Tensor:
        return self._made(self._waiting[id(x)][0], x.relu())

    def add(self, x: Tensor, y: Tensor) -> Tensor:
        return self._made(sum_name(self._waiting[id(y)][0]), x + y)

    def end_batch(self) -> None:
        for name, x in self._waiting.values():
            values = x.flatten().float()
            count = min(_KEPT, len(values))
            self._extremes[name] += [values.topk(count, largest=high)[0] for high in (False, True)]
            self._counts[name] += len(values)
        self._waiting = {}

    def ranges(self) -> dict[str, tuple[float, float]]:
        return {
            name: _best_range(torch.cat(extremes).cpu().numpy(), self._counts[name])
            for name, extremes in self._extremes.items()
        }


def _best_range(extremes: np.ndarray, count: int) -> tuple[float, float]:
    """That with the least squared error, from rounding all values and from clipping some."""
    widest = np.array([min(extremes.min(), 0), max(extremes.max(), 0)])
    lows, highs = widest[:, None] * _SHARES
    below = (np.maximum(lows[:, None] - extremes, 0) ** 2).sum(1)
    above = (np.maximum(extremes - highs[:, None], 0) ** 2).sum(1)
    rounding = count * ((highs - lows[:, None]) / 255) ** 2 / 12
    errors = rounding + _CLIPPING_COST * (below[:, None] + above)
    low, high = np.unravel_index(errors.argmin(), errors.shape)
    return float(lows[low]), float(highs[high])
