"""A whole genome that takes no more memory than its longest sequences."""

import mmap
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from pasif_micro.dna import Bases, Genome

_IN_MEMORY = 1 << 27  # bases


def stored(sequences: Iterable[tuple[str, Bases]]) -> Genome:
    """A small genome is held in memory, and a large one in a temporary file that has no name."""
    rest, held, size = iter(sequences), {}, 0
    for name, bases in rest:
        held[name], size = bases, size + len(bases)
        del bases  # so that spilling frees it
        if size > _IN_MEMORY:
            return MappedGenome(chain(((each, held.pop(each)) for each in list(held)), rest))
    return held


class MappedGenome(Genome):
    """Sequences are views of one mapped file, and stay valid when their pages are let go."""

    def __init__(self, sequences: Iterable[tuple[str, Bases]]) -> None:
        self._places: dict[str, slice] = {}
        with tempfile.TemporaryFile(prefix="pasif-") as file:
            for name, bases in sequences:
                self._places[name] = slice(file.tell(), file.tell() + len(bases))
                file.write(bases.data)
                del bases  # before the next is read
            file.flush()
            self._map = mmap.mmap(file.fileno(), 0)
        self._bases = np.frombuffer(self._map, np.uint8)
        self._in_use: set[str] = set()
        self._bases_in_use = 0

    def __getitem__(self, name: str) -> Bases:
        bases = self._bases[self._places[name]]
        if name not in self._in_use:
            self._bases_in_use += len(bases)
            if self._bases_in_use > _IN_MEMORY:
                self._map.madvise(mmap.MADV_DONTNEED)
                self._in_use, self._bases_in_use = set(), len(bases)
            self._in_use.add(name)
        return bases

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)
