"""Scores take 78 bytes a base, so those of a large corpus wait in temporary files."""

import mmap
import tempfile

import numpy as np

from pasif_micro.sensors.scores import Scores


def on_disk(scores: Scores) -> Scores:
    """A copy that is read into memory as it is used. Its file has no name, and goes with it."""
    with tempfile.TemporaryFile(prefix="pasif-") as file:
        file.write(scores.data)
        file.flush()
        return np.ndarray(scores.shape, scores.dtype, mmap.mmap(file.fileno(), 0, trackfd=False))


def let_go(scores: Scores) -> None:
    """Free the memory of any that are on disk. They stay valid."""
    if isinstance(scores.base, mmap.mmap):
        scores.base.madvise(mmap.MADV_DONTNEED)
