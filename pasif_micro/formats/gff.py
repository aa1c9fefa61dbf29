"""Rows of GFF3 and GTF files. `linking` joins them into transcripts and genes."""

import re
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from tempfile import SpooledTemporaryFile
from urllib.parse import unquote

from pasif_micro.errors import FormatError
from pasif_micro.formats.attributes import Attributes, gff3_text, gtf_text, percent, written
from pasif_micro.formats.files import FilePath, numbered_lines

GFF3_HEADER = "##gff-version 3\n"
SOURCE = "pasif"  # the second column of the rows that these tools make
MAX_COORDINATE = 1 << 40
_SEQID_RESERVED = re.compile(r"[\x00-\x20\x7f]|^[#>]|%(?=[0-9A-Fa-f]{2})")
_FASTA_IN_MEMORY = 1 << 24


@dataclass(slots=True)
class Row:
    seqid: str
    source: str
    type: str
    start: int
    end: int
    score: str
    strand: str
    phase: str
    attributes: Attributes
    line: int = 0
    is_gtf: bool = False

    def first(self, key: str) -> str:
        """An attribute's first value, or an empty string."""
        values = self.attributes.get(key)
        return values[0] if values else ""


class Surroundings:
    """What a file holds beside its rows."""

    def __init__(self) -> None:
        self.comments: list[tuple[int, str]] = []  # with their line numbers
        self.spellings: dict[str, str] = {}  # each sequence's name, as the file escapes it
        self.fasta = SpooledTemporaryFile(  # noqa: SIM115
            _FASTA_IN_MEMORY, "w+", encoding="utf-8", errors="surrogateescape"
        )
        weakref.finalize(self, self.fasta.close)


def read_rows(
    path: FilePath,
    wanted: Callable[[str], bool] = lambda _: True,
    surroundings: Surroundings | None = None,
) -> Iterator[Row]:
    """The rows whose type is `wanted`. Every row is checked, and each may have its own dialect."""
    for number, line in _row_lines(path, surroundings):
        fields = line.split("\t")
        if len(fields) != 9 or line[0] == '"' or fields[8].startswith('"'):
            fields = _nine_fields(path, number, fields)
        try:
            start, end = int(fields[3]) - 1, int(fields[4])
        except ValueError:
            raise FormatError(
                path,
                number,
                f"start and end must be whole numbers, not {fields[3][:20]!r} and "
                f"{fields[4][:20]!r}; remove any heading row or spreadsheet number format",
            ) from None
        if not 0 <= start < end <= MAX_COORDINATE:
            raise FormatError(path, number, f"{start + 1}..{end} is not a range counted from 1")
        seqid, source, kind, _, _, score, strand, phase = map(str.strip, fields[:8])
        if strand not in ("+", "-", ".", "?") or phase not in ("0", "1", "2", "."):
            raise FormatError(
                path,
                number,
                f"the strand must be one of + - . ? and the phase one of 0 1 2 . "
                f"(found {strand[:20]!r} and {phase[:20]!r})",
            )
        if wanted(kind):
            attributes = written(fields[8])
            is_gtf = attributes.is_gtf
            if is_gtf and attributes.has_open_quote():
                raise FormatError(path, number, "a quote is not closed; is the file cut short?")
            name, source, kind = _shared_names(seqid, source, kind)
            if surroundings:
                surroundings.spellings[name] = seqid
            yield Row(
                name, source, kind, start, end, score, strand, phase, attributes, number, is_gtf
            )


def _row_lines(path: FilePath, surroundings: Surroundings | None) -> Iterator[tuple[int, str]]:
    """Files that were joined have rows after a FASTA section, and byte order marks inside."""
    any_row, in_fasta, number = False, False, 0
    for number, line in numbered_lines(path, has_sequences=True):
        line = line.removeprefix("\ufeff") or "#"
        if line.startswith(("#", '"#', "track ", "browser ")):
            if line.rstrip() == "##FASTA":
                in_fasta = True
            elif surroundings:
                surroundings.comments.append((number, line))
        elif line[0] == ">" or (in_fasta and "\t" not in line.strip()):
            if not (any_row or in_fasta):
                raise FormatError(
                    path, number, "this is FASTA, not GFF3 or GTF; are the arguments swapped?"
                )
            in_fasta = True
            if surroundings:
                surroundings.fasta.write(f"{line}\n")
        else:
            any_row, in_fasta = True, False
            yield number, line
    if not number:
        raise FormatError(path, None, "the file is empty")


@lru_cache(maxsize=1024)
def _shared_names(seqid: str, source: str, kind: str) -> tuple[str, str, str]:
    """One copy of the strings that rows repeat."""
    return unquote(seqid), source, kind


def _nine_fields(path: FilePath, number: int, fields: list[str]) -> list[str]:
    """Undo a spreadsheet's quoted cells and empty last columns, or explain what is wrong."""
    while len(fields) > 9 and not fields[-1].strip():
        fields.pop()
    if len(fields) > 9 and fields[9].lstrip().startswith("#") and written(fields[8]).is_gtf:
        fields[8:] = ["\t".join(fields[8:])]
    if len(fields) != 9:
        cause = "is the file cut short?"
        if len(fields) == 1:
            cause = "a GFF3 or GTF file has tabs between columns, not commas, semicolons or spaces"
        elif len(fields) > 9:
            cause = "a spreadsheet may have split the attributes into columns"
        raise FormatError(path, number, f"expected 9 columns but found {len(fields)}; {cause}")
    return [
        cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
        for cell in fields
    ]


def _line(row: Row, attributes: str, seqid: str | None) -> str:
    return (
        f"{seqid or _SEQID_RESERVED.sub(percent, row.seqid)}\t{row.source}\t{row.type}\t"
        f"{row.start + 1}\t{row.end}\t{row.score}\t{row.strand}\t{row.phase}\t{attributes}\n"
    )


def gff3_line(row: Row, seqid: str | None = None) -> str:
    """`seqid` is the sequence's name as it is to be spelt."""
    return _line(row, gff3_text(row.attributes), seqid)


def gtf_line(row: Row, seqid: str | None = None) -> str:
    return _line(row, gtf_text(row.attributes), seqid)


def sequence_region_line(seqid: str, length: int) -> str:
    return f"##sequence-region {_SEQID_RESERVED.sub(percent, seqid)} 1 {length}\n"
