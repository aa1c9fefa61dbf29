"""Divide a search among jobs."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from pasif_micro.dna import Bases
from pasif_micro.errors import PasifError
from pasif_micro.formats.bed import Ranges
from pasif_micro.formats.pieces import Piece
from pasif_micro.genes import Region

Sequences = Iterable[tuple[str, Bases]]


class _GenomeDigest:
    def __init__(self) -> None:
        self._digest = hashlib.sha256()

    def watching(self, sequences: Sequences) -> Sequences:
        for name, bases in sequences:
            self._digest.update(f">{name} {len(bases)}\n".encode(errors="surrogateescape"))
            self._digest.update(np.ascontiguousarray(bases).data)
            yield name, bases

    def text(self) -> str:
        return self._digest.hexdigest()[:16]


def split_genome(sequences: Sequences, count: int) -> Iterator[Ranges]:
    digest = _GenomeDigest()
    lengths = {name: len(bases) for name, bases in digest.watching(sequences)}
    pieces = balanced_ranges(lengths, count)
    for number, regions in enumerate(pieces, 1):
        bases = sum(region.end - region.start for region in regions)
        yield Ranges(regions, Piece(number, len(pieces), digest.text(), bases))


def as_split(sequences: Sequences, ranges: Sequence[Region] | None) -> Sequences:
    """The sequences, which must turn out to be those that `genome-split` made the ranges for."""
    if not (isinstance(ranges, Ranges) and ranges.piece):
        yield from sequences
        return
    digest = _GenomeDigest()
    yield from digest.watching(sequences)
    if digest.text() != ranges.piece.genome:
        raise PasifError(
            "the ranges were made for another assembly, or for this one in another order or "
            "with other masking; run genome-split on the genome that you search"
        )


def balanced_ranges(lengths: Mapping[str, int], count: int) -> list[list[Region]]:
    """At most `count` runs of the genome, in order, that differ in size by at most one base."""
    total = sum(lengths.values())
    count = max(min(count, total), 1)
    pieces: list[list[Region]] = [[] for _ in range(count)]
    number = passed = 0
    for seqid, length in lengths.items():
        start = 0
        while start < length:
            room = total * (number + 1) // count - passed
            end = min(length, start + room)
            pieces[number].append(Region(seqid, start, end))
            number += end - start == room
            passed, start = passed + end - start, end
    return pieces
