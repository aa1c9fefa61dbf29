"""Opening files: decompression on the way in, and compression on the way out."""

import io
import lzma
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TextIO

from xopen import xopen

from pasif_micro.errors import FormatError, UsageError, file_faults

FilePath = str | os.PathLike[str]
MAX_LINE_LENGTH = 1 << 24


@contextmanager
def open_bytes(path: FilePath) -> Iterator[BinaryIO]:
    """Read a plain or compressed file. Its content decides which, not its name."""
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"expected the name of a file, not {path!r:.60}")
    with file_faults():
        raw = open(path, "rb")  # noqa: SIM115
    with raw:
        # xopen trusts a name's extension, so it is given a stream that has no name.
        nameless = open(raw.fileno(), "rb", closefd=False)  # noqa: SIM115
        try:
            with xopen(nameless, "rb", threads=0) as stream:
                yield stream
        except Exception as error:
            if not _is_decompression_fault(error):
                raise
            raise FormatError(
                path, None, f"the compressed data is cut short or damaged ({error}); copy it again"
            ) from error


def _is_decompression_fault(error: Exception) -> bool:
    return (
        isinstance(error, EOFError | zlib.error | lzma.LZMAError)
        or (isinstance(error, OSError) and error.errno is None)
        or type(error).__module__.startswith(("isal", "igzip", "zlib_ng"))
    )


@contextmanager
def open_text(path: FilePath) -> Iterator[TextIO]:
    """Read text with any line ending. Bytes that are not UTF-8 pass through to the output."""
    with open_bytes(path) as stream:
        yield io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")


def numbered_lines(path: FilePath, has_sequences: bool = False) -> Iterator[tuple[int, str]]:
    """The lines of a table that are not blank, with their numbers and without their endings.

    With `has_sequences`, a line of letters may be of any length, and a long one comes in pieces.
    """
    with open_text(path) as text:
        number, is_cut = 0, False
        while line := text.readline(MAX_LINE_LENGTH):
            number, is_cut = number + (not is_cut), len(line) == MAX_LINE_LENGTH
            if is_cut and not (has_sequences and line.isalpha()):
                raise FormatError(path, number, "the line is longer than the limit of 16 MB")
            if "\0" in line:
                raise FormatError(path, number, NOT_TEXT)
            if not line.isspace():
                yield number, line.rstrip("\n")


NOT_TEXT = "this is binary data or UTF-16, not plain text; save text as UTF-8"


def create_text(path: FilePath) -> TextIO:
    """Write text, compressed if the name ends in .gz, .bz2 or .xz."""
    return _as_text(xopen(path, "wb", threads=0))


def create_seekable_text(path: FilePath) -> TextIO:
    """As `create_text`, but .gz is BGZF: the gzip that tabix and samtools can index."""
    if not os.fspath(path).endswith(".gz"):
        return create_text(path)
    from pysam import BGZFile

    return _as_text(BGZFile(os.fspath(path), "wb", None))


def _as_text(stream: Any) -> TextIO:
    return io.TextIOWrapper(stream, encoding="utf-8", errors="surrogateescape", newline="\n")


def write_text(path: FilePath, text: str) -> None:
    with create_text(path) as out:
        out.write(text)
