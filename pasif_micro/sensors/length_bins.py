"""Bins of lengths, for tables of weights and of log odds."""

import numpy as np
from numpy.typing import NDArray


class LengthBins:
    """Bins of equal width in log length."""

    def __init__(self, per_octave: int, longest: int) -> None:
        self._table = (np.log2(np.arange(longest + 1) + 1) * per_octave).astype(np.int64)
        self.count = int(self._table[-1]) + 1

    def __call__(self, lengths: NDArray[np.int64]) -> NDArray[np.int64]:
        return self._table.take(lengths, mode="clip")
