"""A multiple alignment in the reference's coordinates: one byte for each genome and base.

The bytes lie in a scratch file, so blocks may come in any order and memory stays small.
"""

import os
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import DNA_LETTERS, ENCODING, MASKED
from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.maf import MAX_GENOMES, Row, read_blocks
from pasif_micro.genes import Region

Cells = NDArray[np.uint8]

# A cell's low bits are its letter. Zero is what an unwritten part of a file reads as.
ALPHABET = ".ACGTN-"
UNALIGNED, A, C, G, T, UNKNOWN, GAP = range(len(ALPHABET))
LETTER_BITS = 7
# These mark the two reference bases between which a genome has extra ones.
INSERTION, FRAMESHIFT = 8, 16

_PAGE = 1 << 18
_CODES = {ord(letter): ENCODING[ord(letter)] % MASKED + A for letter in DNA_LETTERS}
_CODES |= {code | 32: value for code, value in _CODES.items()} | {ord("-"): GAP}
_ENCODING = bytes(_CODES.get(code, UNALIGNED) for code in range(256))
_COMPLEMENT = bytes(
    cell & ~LETTER_BITS | (A + T - letter if A <= (letter := cell & LETTER_BITS) <= T else letter)
    for cell in range(256)
)


def opposite_strand(cells: Cells) -> Cells:
    """The reverse complement along the last axis."""
    complement = np.frombuffer(cells.tobytes().translate(_COMPLEMENT), np.uint8)
    return complement.reshape(cells.shape)[..., ::-1].copy()


def is_base(letters: Cells) -> NDArray[np.bool_]:
    return (letters >= A) & (letters <= T)


def listed(names: Iterable[str], limit: int = 5) -> str:
    """A few names for a message."""
    distinct = list(dict.fromkeys(names))
    return ", ".join([*(repr(name[:60]) for name in distinct[:limit]), "..."][: len(distinct)])


class AlignedGenomes:
    """`genomes` starts with the reference. Any number of threads may read at once."""

    def __init__(self, path: FilePath, reference: str, others: Sequence[str] | None = None) -> None:
        """Keep the rows of `others`, in that order; by default, those of every genome by name."""
        self.path, self.reference = path, reference
        self.lengths: dict[str, int] = {}
        self._origins: dict[str, int] = {}  # the sequences lie end to end
        self._total_length = 0
        self._pages: dict[tuple[str, int], int] = {}
        self._file = tempfile.TemporaryFile(prefix="pasif-")  # noqa: SIM115
        weakref.finalize(self, self._file.close)

        wanted = [reference, *(others or ())]
        found: set[str] = set()
        for rows in read_blocks(path, reference, others):
            found.update(row.genome for row in rows)
            if len(found) > MAX_GENOMES:
                raise FormatError(
                    path,
                    rows[0].line,
                    f"over the limit of {MAX_GENOMES} genomes; name each row genome.sequence",
                )
            self._add([row for row in rows if others is None or row.genome in wanted])
        if not found:
            raise FormatError(path, None, "the file holds no alignment")
        present = f"its genomes are {listed(sorted(found), 20)}"
        if not self.lengths:
            raise FormatError(path, None, f"it has no bases of {listed([reference])}; {present}")
        if missing := [name for name in wanted if name not in found]:
            raise FormatError(
                path, None, f"it lacks {listed(missing)} of the genomes needed; {present}"
            )
        self.genomes = list(dict.fromkeys(wanted + (sorted(found) if others is None else [])))

    def cells(self, region: Region, genomes: Sequence[str] | None = None) -> Cells:
        """A row for each genome, on the forward strand. The region may overhang its sequence."""
        genomes = self.genomes if genomes is None else genomes
        seqid, start, end, _ = region
        cells = np.zeros((len(genomes), end - start), np.uint8)
        for page, offset, low, high in self._spans(seqid, start, end):
            for row, genome in zip(cells, genomes, strict=True):
                if (place := self._pages.get((genome, page))) is not None:
                    stored = os.pread(self._file.fileno(), high - low, place + offset)
                    row[low : low + len(stored)] = np.frombuffer(stored, np.uint8)
        return cells

    def regions(self) -> Iterator[Region]:
        """Short pieces, in order, that hold all of the aligned reference."""
        for seqid, length in self.lengths.items():
            for page, _, start, end in self._spans(seqid, 0, length):
                if (self.reference, page) in self._pages:
                    yield Region(seqid, start, end)

    def name_sequence(self, seqid: str) -> None:
        """Name the one sequence of a file whose rows give only the genome."""
        if list(self.lengths) == [self.reference]:
            self.lengths, self._origins = {seqid: self._total_length}, {seqid: 0}

    def _spans(self, seqid: str, start: int, end: int) -> Iterator[tuple[int, int, int, int]]:
        """For each page touched: its number, the offset in it, and the range from `start`."""
        at, end = max(start, 0), min(end, self.lengths.get(seqid, 0))
        while at < end:
            page, offset = divmod(self._origins[seqid] + at, _PAGE)
            size = min(_PAGE - offset, end - at)
            yield page, offset, at - start, at - start + size
            at += size

    def _add(self, rows: list[Row]) -> None:
        """The first row of the reference places the block."""
        anchor = next((row for row in rows if row.genome == self.reference and row.size), None)
        if anchor is None:
            return
        seqid, start, length = anchor.seqid, anchor.start, anchor.sequence_length
        if seqid not in self.lengths:
            self.lengths[seqid], self._origins[seqid] = length, self._total_length
            self._total_length += length
        elif self.lengths[seqid] != length:
            raise FormatError(
                self.path,
                anchor.line,
                f"{listed([seqid])} has {length} bases here, and {self.lengths[seqid]} before",
            )
        rows = [anchor, *(row for row in rows if row.genome != self.reference)]
        genomes, cells = _one_row_a_genome([row.genome for row in rows], _projected(rows))
        if anchor.strand == "-":
            start, cells = length - start - anchor.size, opposite_strand(cells)
        region = Region(seqid, start, start + anchor.size)
        if self.cells(region, [self.reference]).any():  # blocks overlap: the earlier one stays
            earlier = self.cells(region, genomes)
            cells = np.where(earlier == UNALIGNED, cells, earlier)
        for page, offset, low, high in self._spans(*region[:3]):
            for row, genome in zip(cells, genomes, strict=True):
                place = self._pages.setdefault((genome, page), len(self._pages) * _PAGE)
                self._write(row[low:high].tobytes(), place + offset)

    def _write(self, data: bytes, place: int) -> None:
        try:
            while data:
                written = os.pwrite(self._file.fileno(), data, place)
                data, place = data[written:], place + written
        except OSError as error:
            advice = f"{error.strerror}; set TMPDIR to a folder with room for the alignment"
            raise OSError(error.errno, advice, tempfile.gettempdir()) from error


def _projected(rows: list[Row]) -> Cells:
    """Drop the columns where the first row has no base, and mark what was inserted there."""
    text = b"".join(row.text for row in rows).translate(_ENCODING)
    letters = np.frombuffer(text, np.uint8).reshape(len(rows), -1)
    if rows[0].size == letters.shape[1]:
        return letters
    kept = (letters[0] != GAP) & (letters[0] != UNALIGNED)
    cells, dropped = letters.compress(kept, axis=1), np.flatnonzero(~kept)
    next_bases, firsts = np.unique(dropped - np.arange(len(dropped)), return_index=True)
    extra = letters[:, dropped]
    sizes = np.add.reduceat((extra != GAP) & (extra != UNALIGNED), firsts, axis=1, dtype=np.int64)
    marks = (INSERTION * (sizes > 0) + FRAMESHIFT * (sizes % 3 > 0)).astype(np.uint8)
    for columns in (next_bases - 1, next_bases):
        inside = (columns >= 0) & (columns < cells.shape[1])
        beside = cells[:, columns[inside]]
        cells[:, columns[inside]] = beside | marks[:, inside] * (beside != UNALIGNED)
    return cells


def _one_row_a_genome(genomes: list[str], cells: Cells) -> tuple[list[str], Cells]:
    """Of a genome's rows, keep the first of those that match the reference at most bases."""
    if len(set(genomes)) == len(genomes):
        return genomes, cells
    matches = ((cells & LETTER_BITS) == cells[0]).sum(axis=1)
    best: dict[str, int] = {}
    for index in np.argsort(-matches, kind="stable").tolist():
        best.setdefault(genomes[index], index)
    return list(best), cells[list(best.values())]
