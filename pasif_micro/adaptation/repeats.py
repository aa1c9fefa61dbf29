"""Tell repeats by how often their words occur, so that no masking is needed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import Bases, N, T

_WORD = 18
_SKIPPED_BITS = 3  # one word in eight is counted, chosen by its hash
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_REPEATED = 5  # copies


class WordCounts:
    def __init__(self, pieces: Sequence[Bases]) -> None:
        self._bits = max(sum(map(len, pieces)).bit_length(), 16)
        self._counts = np.zeros(1 << self._bits, np.uint8)
        for bases in pieces:
            slots, copies = np.unique(self._slots(bases), return_counts=True)
            self._counts[slots] = np.minimum(self._counts[slots] + copies, _REPEATED)

    def repeated_share(self, bases: Bases) -> float:
        counts = self._counts[self._slots(bases)]
        return np.count_nonzero(counts >= _REPEATED) / max(len(counts), 1)

    def _slots(self, bases: Bases) -> NDArray[np.int64]:
        slots = np.empty(len(bases), np.int64)
        return slots[: _hash_words(bases.copy(), self._bits, slots)]


@compiled
def _hash_words(bases: Bases, bits: int, slots: NDArray[np.int64]) -> int:
    """A word and its reverse complement are one."""
    forward = backward = known = count = 0
    for at in range(len(bases)):
        base = bases[at] & 3
        forward = (forward << 2 | base) & (4**_WORD - 1)
        backward = backward >> 2 | (T - base) << 2 * (_WORD - 1)
        known = 0 if bases[at] == N else known + 1
        mixed = np.uint64(min(forward, backward)) * _MIXER
        slots[count] = mixed >> np.uint64(64 - _SKIPPED_BITS - bits)
        count += known >= _WORD and slots[count] >> bits == 0
    return count
