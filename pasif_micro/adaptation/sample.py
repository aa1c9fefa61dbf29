"""A bounded sample of a genome, which its bases alone decide: not their names, order or masking."""

import heapq
import zlib
from bisect import bisect
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pasif_micro.adaptation.repeats import WordCounts
from pasif_micro.dna import Bases, N, strand_slice
from pasif_micro.sensors.track import TILE

CHUNK = 4 * TILE
MOST_BASES = 48_000_000
_SHORTEST_CHUNK = 300
_LONG_ENOUGH = (2_000, 10_000, 50_000)  # a chunk that reaches more of these is preferred
_TOO_REPEATED = (0.4, 0.6, 0.8)  # and so is one that reaches fewer of these


class Origin(NamedTuple):
    seqid: str
    start: int
    sequence_length: int


class Sample(NamedTuple):
    chunks: list[Bases]  # the most promising first
    words: WordCounts
    origins: list[Origin]


class _Chunk(NamedTuple):
    size_class: int
    checksum: int
    letters: bytes
    origin: Origin

    @property
    def bases(self) -> Bases:
        return np.frombuffer(self.letters, np.uint8)


def sample_of(sequences: Iterable[tuple[str, Bases]]) -> Sample:
    """The chunks with the highest checksums, which is as good as a random draw."""
    kept: list[_Chunk] = []
    size = 0
    for chunk in _chunks(sequences):
        heapq.heappush(kept, chunk)
        size += len(chunk.letters)
        while size > MOST_BASES:
            size -= len(heapq.heappop(kept).letters)
    words = WordCounts([chunk.bases for chunk in kept])

    def promise(chunk: _Chunk) -> tuple[int, _Chunk]:
        return -bisect(_TOO_REPEATED, words.repeated_share(chunk.bases)), chunk

    kept.sort(key=promise, reverse=True)
    return Sample([chunk.bases for chunk in kept], words, [chunk.origin for chunk in kept])


def _chunks(sequences: Iterable[tuple[str, Bases]]) -> Iterator[_Chunk]:
    for seqid, sequence in sequences:
        for start in range(0, len(sequence), CHUNK):
            bases = strand_slice(sequence, "+", start, start + CHUNK)
            known = np.count_nonzero(bases != N)
            if known >= _SHORTEST_CHUNK:
                letters, origin = bases.tobytes(), Origin(seqid, start, len(sequence))
                yield _Chunk(bisect(_LONG_ENOUGH, known), zlib.crc32(letters), letters, origin)
