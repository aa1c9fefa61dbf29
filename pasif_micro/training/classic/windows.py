"""The 102-base windows that the Markov chains of sites are counted from."""

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import Bases, N, strand_slice
from pasif_micro.formats.bssm_file import WINDOW
from pasif_micro.genes import (
    Transcript,
)
from pasif_micro.sensors.classic.bssm import FLANK
from pasif_micro.training.corpus.corpus import Corpus


def padded_span(corpus: Corpus, transcript: Transcript) -> tuple[Bases, NDArray[np.int64]]:
    """A CDS span with a window's room on each side, and its exons' ends on that."""
    sequence, cds = corpus.along_strand(transcript)
    start, end = cds[0][0] - WINDOW, cds[-1][1] + WINDOW
    real = strand_slice(sequence, transcript.strand, max(start, 0), end)
    padding = (max(-start, 0), max(end - len(sequence), 0))
    return np.pad(real, padding, constant_values=N), np.array(cds) - start


def windows_at(bases: Bases, places: NDArray[np.int64]) -> Bases:
    windows = bases[places[:, None] + np.arange(-FLANK, WINDOW - FLANK)]
    return windows[(windows != N).all(1)]


def distinct_windows(pieces: list[Bases]) -> Bases:
    rows = np.concatenate([np.empty((0, WINDOW), np.uint8), *pieces])
    return np.unique(rows.view(f"V{WINDOW}")).view(np.uint8).reshape(-1, WINDOW)


def pair_counts(windows: Bases) -> NDArray[np.int64]:
    """How often each base follows each other, at places 1 to 101."""
    pairs = 16 * np.arange(WINDOW - 1) + 4 * windows[:, :-1] + windows[:, 1:]
    return np.bincount(pairs.ravel(), minlength=16 * (WINDOW - 1)).reshape(-1, 4, 4)
