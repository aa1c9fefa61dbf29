"""Opening files: decompression on the way in, and all-or-nothing writing on the way out."""

import io
import lzma
import os
import secrets
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from xopen import xopen

from pasif_micro.errors import FormatError, UsageError

FilePath = str | os.PathLike[str]
MAX_LINE_LENGTH = 1 << 24


@contextmanager
def open_bytes(path: FilePath) -> Iterator[BinaryIO]:
    """Read a plain or compressed file. Its content decides which, not its name."""
    with open(path, "rb") as raw:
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


def numbered_lines(path: FilePath) -> Iterator[tuple[int, str]]:
    """The lines of a table that are not blank, with their numbers and without their endings."""
    with open_text(path) as text:
        for number, line in enumerate(iter(lambda: text.readline(MAX_LINE_LENGTH), ""), 1):
            if len(line) == MAX_LINE_LENGTH:
                raise FormatError(path, number, "the line is longer than the limit of 16 MB")
            if "\0" in line:
                raise FormatError(path, number, NOT_TEXT)
            if not line.isspace():
                yield number, line.rstrip("\n")


NOT_TEXT = "this is binary data or UTF-16, not plain text; save text as UTF-8"


def create_text(path: FilePath) -> TextIO:
    """Write text, compressed if the name ends in .gz, .bz2 or .xz."""
    stream = xopen(path, "wb", threads=0)
    return io.TextIOWrapper(stream, encoding="utf-8", errors="surrogateescape", newline="\n")


def write_text(path: FilePath, text: str) -> None:
    with create_text(path) as out:
        out.write(text)


@contextmanager
def staged(destination: FilePath | None) -> Iterator[Path]:
    """A scratch path that becomes `destination` (None: standard output) if the block succeeds.

    The scratch name ends like the destination's, so that writers can go by its extension.
    """
    target = None if destination is None else Path(destination)
    if target is None or _is_stream(target):
        with tempfile.TemporaryDirectory(prefix="pasif-") as folder:
            scratch = Path(folder, "output")
            yield scratch
            _stream(scratch, target)
        return
    ending = "".join(target.suffixes[-2:])[-32:]
    target = target.resolve()
    scratch = target.with_name(_scratch_name(ending))
    try:
        scratch.touch(exist_ok=False)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(target)) from error
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _is_stream(path: Path) -> bool:
    """Whether the path is a pipe or a device, or names a file that the caller has open."""
    names_descriptor = str(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return names_descriptor or (path.exists() and not path.is_file())


def _stream(scratch: Path, device: Path | None) -> None:
    with scratch.open("rb") as source:
        if device is None:
            shutil.copyfileobj(source, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        else:
            with device.open("ab") as sink:
                shutil.copyfileobj(source, sink)


@contextmanager
def staged_folder(destination: FilePath) -> Iterator[Path]:
    """A scratch folder that becomes `destination`, which must be new or empty."""
    target = Path(destination).resolve()
    if target.exists() and any(target.iterdir()):
        raise UsageError(f"the folder {destination} is not empty; name a new or an empty one")
    scratch = target.with_name(_scratch_name(""))
    scratch.mkdir()
    try:
        yield scratch
        scratch.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _scratch_name(ending: str) -> str:
    return f".pasif-unfinished-{secrets.token_hex(6)}{ending}"
