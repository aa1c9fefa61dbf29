"""Rows of GFF3 and GTF files. `annotation` links them into genes."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath, numbered_lines

Attributes = Mapping[str, Sequence[str]]

GFF3_HEADER = "##gff-version 3\n"
BARE_ID = "ID"  # where AUGUSTUS's unnamed ninth column is kept
MAX_COORDINATE = 1 << 40
_GFF3_ATTRIBUTES = re.compile(r'[\s;]*[^\s;="][^;="]*=')
_SEPARATOR = re.compile(r"\s*;[\s;]*")
_GTF_SEPARATOR = re.compile(r'("[^"]*")|\s*;[\s;]*')
_GFF3_RESERVED = re.compile(r"[\x00-\x1f\x7f%;=&,]")
_GTF_RESERVED = re.compile(r'[\x00-\x1f\x7f"]')
_SEQID_RESERVED = re.compile(r"[\x00-\x20\x7f]|^[#>]|%(?=[0-9A-Fa-f]{2})")
_DIALECT = {
    "trailing semicolon": False,
    "leading semicolon": False,
    "semicolon in quotes": False,
    "field separator": "\n",
}
_GFF3 = _DIALECT | {"fmt": "gff3", "keyval separator": "=", "quoted GFF2 values": False}
_GTF = _DIALECT | {
    "fmt": "gtf",
    "keyval separator": " ",
    "quoted GFF2 values": True,
    "repeated keys": True,
}


class _AsWritten(dict[str, Sequence[str]]):
    """GFF3 attributes that remember their text, so that they go out as they came in."""

    __slots__ = ("text",)
    text: str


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


def read_rows(
    path: FilePath,
    wanted: Callable[[str], bool] = lambda _: True,
    surroundings: Surroundings | None = None,
) -> Iterator[Row]:
    """The rows whose type is `wanted`. Every row is checked, and each may have its own dialect."""
    any_row, number = False, 0
    for number, line in numbered_lines(path):
        if line[0] in "#>":
            if line[0] == ">" and not any_row:
                raise FormatError(
                    path, number, "this is FASTA, not GFF3 or GTF; are the arguments swapped?"
                )
            if line[0] == ">" or line.rstrip() == "##FASTA":
                return
            if surroundings:
                surroundings.comments.append((number, line))
            continue
        fields = line.split("\t")
        if len(fields) != 9 or line[0] == '"' or fields[8].startswith('"'):
            if line.startswith(("track ", "browser ", '"#')):
                continue
            fields = _spreadsheet_fields(path, number, fields)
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
        seqid, source, kind, _, _, score, strand, phase, text = map(str.strip, fields)
        if strand not in ("+", "-", ".", "?") or phase not in ("0", "1", "2", "."):
            raise FormatError(
                path,
                number,
                f"the strand must be one of + - . ? and the phase one of 0 1 2 . "
                f"(found {strand[:20]!r} and {phase[:20]!r})",
            )
        any_row = True
        if wanted(kind):
            is_gtf, attributes = _parse_attributes(text)
            if is_gtf and text.count('"') % 2:
                raise FormatError(path, number, "a quote is not closed; is the file cut short?")
            seqid, source, kind = _shared_names(seqid, source, kind)
            yield Row(
                seqid, source, kind, start, end, score, strand, phase, attributes, number, is_gtf
            )
    if not number:
        raise FormatError(path, None, "the file is empty")


@lru_cache(maxsize=1024)
def _shared_names(seqid: str, source: str, kind: str) -> tuple[str, str, str]:
    """One copy of the strings that rows repeat."""
    return unquote(seqid), source, kind


def _spreadsheet_fields(path: FilePath, number: int, fields: list[str]) -> list[str]:
    """Undo a spreadsheet's quoted cells and empty last columns, or explain what is wrong."""
    while len(fields) > 9 and not fields[-1].strip():
        fields.pop()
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


@lru_cache(maxsize=1024)
def _parse_attributes(text: str) -> tuple[bool, Attributes]:
    from gffutils.parser import _split_keyvals

    if text in ("", "."):
        return False, {}
    is_gtf = not _GFF3_ATTRIBUTES.match(text)
    if is_gtf and " " not in text:
        return True, {BARE_ID: [text.rstrip(";")]}
    # gffutils guesses one separator for a line, and files mix ";" with "; ".
    if is_gtf:
        lines = _GTF_SEPARATOR.sub(lambda found: found[1] or "\n", text)
        return True, dict(_split_keyvals(lines.strip("\n"), _GTF)[0].items())
    attributes = _AsWritten(
        _split_keyvals(_SEPARATOR.sub("\n", text).strip("\n"), _GFF3)[0].items()
    )
    attributes.text = text
    return False, attributes


def _percent(found: re.Match[str]) -> str:
    return f"%{ord(found[0]):02X}"


def _columns(row: Row) -> str:
    return (
        f"{_SEQID_RESERVED.sub(_percent, row.seqid)}\t{row.source}\t{row.type}\t{row.start + 1}\t"
        f"{row.end}\t{row.score}\t{row.strand}\t{row.phase}\t"
    )


def gff3_line(row: Row) -> str:
    if isinstance(row.attributes, _AsWritten):
        return f"{_columns(row)}{row.attributes.text}\n"
    escape = _GFF3_RESERVED.sub
    # GFF3 has no attribute without a value.
    text = ";".join(
        [
            f"{escape(_percent, key)}={','.join([escape(_percent, v) for v in values]) or '.'}"
            for key, values in row.attributes.items()
        ]
    )
    return f"{_columns(row)}{text or '.'}\n"


def gtf_line(row: Row) -> str:
    text = " ".join(
        [
            f'{key.replace(" ", "_")} "{_GTF_RESERVED.sub(_percent, value)}";'
            for key, values in row.attributes.items()
            for value in values or [""]
        ]
    )
    return f"{_columns(row)}{text}\n"
