"""Count gene-like stretches of DNA, leaving out those that are repeats."""

from array import array

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import CODON_COUNT

_WORD = 8  # codons; a stretch that shares such words with several others is a repeat
_MOST_WORDS = 4_000_000
_HASH_PRIME = 1_000_003


class StretchWords:
    """A large genome keeps only a sample of the words, each with all of its copies."""

    def __init__(self) -> None:
        self._inside = bytearray()
        self._words, self._stretches = array("q"), array("q")
        self._one_in = 1

    def add(self, inside: bool, codons: NDArray[np.uint8]) -> None:
        """`inside` says whether the stretch lies in a gene model."""
        words = _words(codons)
        words = words[self._is_sampled(words)]
        self._words.frombytes(words.tobytes())
        self._stretches.extend([len(self._inside)] * len(words))
        self._inside.append(inside)
        if len(self._words) > _MOST_WORDS:
            self._one_in *= 2
            kept = self._is_sampled(np.asarray(self._words))
            self._words, self._stretches = (
                array("q", np.asarray(each)[kept].tobytes())
                for each in (self._words, self._stretches)
            )

    def _is_sampled(self, words: NDArray[np.int64]) -> NDArray[np.bool_]:
        return words % _HASH_PRIME % self._one_in == 0

    def share_inside(self) -> float:
        words, stretches = np.asarray(self._words), np.asarray(self._stretches)
        distinct, copies = np.unique(words, return_counts=True)
        is_repeated = (copies > 2)[np.searchsorted(distinct, words)]
        count = len(self._inside)
        sizes = np.bincount(stretches, minlength=count)
        repeated = np.bincount(stretches[is_repeated], minlength=count)
        inside = np.array(self._inside, bool)[repeated < 0.05 * sizes]
        return float(inside.mean()) if len(inside) else 1.0


def _words(codons: NDArray[np.uint8]) -> NDArray[np.int64]:
    if len(codons) < _WORD:
        return np.zeros(1, np.int64)
    windows = np.lib.stride_tricks.sliding_window_view(codons.astype(np.int64), _WORD)
    return np.unique(windows @ CODON_COUNT ** np.arange(_WORD))
