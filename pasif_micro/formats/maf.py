"""Stream the blocks of a multiple alignment, from MAF or from aligned FASTA."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import BinaryIO, NamedTuple

from bx.align import maf

from pasif_micro.dna import DNA_LETTERS
from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath, numbered_lines
from pasif_micro.formats.genome_names import RowNames
from pasif_micro.genes import STRANDS

MAX_GENOMES = 1000
MAX_SEQUENCE_LENGTH = 1 << 40
_MAX_BLOCK_LETTERS = 1 << 28
_FASTA_BLOCK_LETTERS = 1 << 22
_NO_BASE = b"-."
_LETTERS = (DNA_LETTERS + DNA_LETTERS.lower()).encode() + _NO_BASE
# An "e" row says why a genome has no bases in a block: they were deleted, or never sequenced.
_LETTER_FOR_STATUS = {"C": b"-", "M": b"N"}

Lines = Iterable[tuple[int, str]]


class Row(NamedTuple):
    """One genome's part of a block. As in MAF, `start` counts along `strand`."""

    line: int
    genome: str
    seqid: str
    start: int
    size: int
    strand: str
    sequence_length: int
    text: bytes


def read_blocks(
    path: FilePath, reference: str, others: Sequence[str] | None
) -> Iterator[list[Row]]:
    """Blocks in the file's order. The rows of a block have texts of one length.

    A name that could stand for two genomes is refused, unless `others` leaves it out.
    """
    # Files joined with cat keep a byte order mark before each first line.
    lines = ((number, line.lstrip("\ufeff \t")) for number, line in numbered_lines(path))
    first = next(lines, None)
    if first is None:
        raise FormatError(path, None, "the file is empty; give a MAF or aligned FASTA file")
    names, all_lines = RowNames([reference, *(others or ())]), chain([first], lines)
    if first[1].startswith(">"):
        blocks = _each_with(reference, path, _fasta_blocks(path, all_lines, names))
    else:
        blocks = _maf_blocks(path, all_lines, names)
    for rows in blocks:
        used = (row for row in rows if others is None or row.genome in names.known)
        if doubt := names.doubt((row.genome, row.seqid) for row in used):
            raise FormatError(path, rows[0].line, doubt)
        yield rows


def _each_with(reference: str, path: FilePath, blocks: Iterator[list[Row]]) -> Iterator[list[Row]]:
    """In FASTA, two genomes that are taken for one cut an alignment off from its reference."""
    first_rows: dict[bool, Row] = {}
    for rows in blocks:
        first_rows.setdefault(any(row.genome == reference for row in rows), rows[0])
        if len(first_rows) == 2:
            raise FormatError(
                path,
                first_rows[False].line,
                f"the alignment that begins here has no record of {reference[:60]!r}; a new one "
                "begins where a genome comes again, so if names hold dots, list them in --genomes",
            )
        yield rows


def _maf_blocks(path: FilePath, lines: Lines, names: RowNames) -> Iterator[list[Row]]:
    # bx-python is given one block at a time: left alone it needs a header, and it merges blocks
    # that have no blank line between them.
    block: list[tuple[int, str]] | None = None
    letters = 0
    for number, line in lines:
        kind = line[:2].rstrip()
        if kind in ("s", "e") and block is not None:
            block.append((number, line))
            letters += len(line)
            if letters > _MAX_BLOCK_LETTERS:
                raise FormatError(path, number, "the block is over the limit of 256 MB; split it")
        elif kind == "a":
            if block:
                yield _maf_rows(path, block, names)
            block, letters = [], 0
        elif line.startswith("# hal "):
            names.add_tree(line)
        elif not (line.startswith(("#", "track")) or (len(kind) < 2 and block is not None)):
            raise FormatError(
                path,
                number,
                "expected MAF, where an 'a' line starts each block of 's' rows, or aligned FASTA",
            )
    if block:
        yield _maf_rows(path, block, names)


def _maf_rows(path: FilePath, block: list[tuple[int, str]], names: RowNames) -> list[Row]:
    rows = []
    width = 0
    for (number, _), part in zip(block, _components(path, block), strict=True):
        text = (part.text or "").encode("ascii", "replace")
        if part.empty:
            text = _LETTER_FOR_STATUS.get(part.synteny_empty, b".")
        elif part.strand not in STRANDS:
            raise FormatError(path, number, f"the strand must be + or -, not {part.strand[:20]!r}")
        elif not text or part.size != len(text) - text.count(b"-") - text.count(b"."):
            raise FormatError(
                path, number, f"the row should hold {part.size} bases; is the file cut short?"
            )
        elif not 0 <= part.start <= part.end <= part.src_size <= MAX_SEQUENCE_LENGTH:
            raise FormatError(
                path, number, "the row lies outside its sequence, or that has over 2^40 bases"
            )
        else:
            _check_letters(path, number, text)
            width = len(text)
        size = 0 if part.empty else part.size
        place = (part.start, size, part.strand, part.src_size)
        rows.append(Row(number, *names.split(part.src), *place, text))
    return [row if len(row.text) == width else row._replace(text=row.text * width) for row in rows]


def _components(path: FilePath, block: list[tuple[int, str]]) -> list:
    def parsed(lines: Lines) -> list | None:
        try:
            text = "\n".join(["a", *(line for _, line in lines)])
            return maf.from_string(text, parse_e_rows=True).components
        except MemoryError:
            raise
        except Exception:  # bx-python raises bare exceptions, with no line number
            return None

    if (components := parsed(block)) is not None:
        return components
    widths = set()
    for number, line in block:
        if (alone := parsed([(number, line)])) is None:
            raise FormatError(
                path, number, "expected a name, start, size, strand, sequence length and letters"
            )
        widths |= {len(part.text) for part in alone if not part.empty}
        if len(widths) > 1:
            break
    raise FormatError(path, number, "the rows of this block differ in length; is it cut short?")


def _check_letters(path: FilePath, line: int, text: bytes) -> None:
    if others := text.translate(None, _LETTERS):
        raise FormatError(path, line, f"{chr(others[0])!r} is not a DNA letter, '-' or '.'")


class _Record(NamedTuple):
    """A FASTA record whose letters lie in a scratch file."""

    row: Row
    offset: int


def _fasta_blocks(path: FilePath, lines: Lines, names: RowNames) -> Iterator[list[Row]]:
    """Records of one length are one alignment; the next begins where a genome comes again."""
    with tempfile.TemporaryFile(prefix="pasif-") as scratch:
        records: dict[str, _Record] = {}
        bases: dict[str, int] = {}
        for number, line in lines:
            if not line.startswith(">"):
                text = "".join(line.split()).encode("ascii", "replace")
                _check_letters(path, number, text)
                scratch.write(text)
                bases[next(reversed(records))] += len(text.translate(None, _NO_BASE))
                continue
            genome, seqid = names.split(next(iter(line[1:].split()), ""))
            if not genome or len(records) > MAX_GENOMES:
                raise FormatError(
                    path, number, f"expected a named record for each of up to {MAX_GENOMES} genomes"
                )
            if genome in records:
                yield from _side_by_side(path, scratch, records, bases)
                records = {}
                scratch.seek(0)
            records[genome] = _Record(Row(number, genome, seqid, 0, 0, "+", 0, b""), scratch.tell())
            bases[genome] = 0
        yield from _side_by_side(path, scratch, records, bases)


def _side_by_side(
    path: FilePath, scratch: BinaryIO, records: dict[str, _Record], bases: dict[str, int]
) -> Iterator[list[Row]]:
    scratch.flush()
    rows = [row._replace(sequence_length=bases[row.genome]) for row, _ in records.values()]
    offsets = [record.offset for record in records.values()]
    ends = [*offsets[1:], scratch.tell()]
    for row, offset, end in zip(rows, offsets, ends, strict=True):
        if end - offset != ends[0]:
            raise FormatError(
                path,
                row.line,
                f"this record has {end - offset} columns and the first has {ends[0]}; "
                "give an alignment, not plain sequences",
            )
    step = _FASTA_BLOCK_LETTERS // len(rows)
    for column in range(0, ends[0], step):
        for index, (row, offset) in enumerate(zip(rows, offsets, strict=True)):
            text = os.pread(scratch.fileno(), min(step, ends[0] - column), offset + column)
            size = len(text.translate(None, _NO_BASE))
            rows[index] = row._replace(start=row.start + row.size, size=size, text=text)
        yield list(rows)
