"""What a search's output says about how it was made. It holds no date and no path."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pasif_micro import __version__
from pasif_micro.formats.files import open_bytes
from pasif_micro.formats.pieces import piece_line, search_line
from pasif_micro.model.model import Model

VERSION, MODEL, GENETIC_CODE = HEADER_KEYS = ("#!processor", "#!model", "#!genetic-code")
_DIGEST_LENGTH = 16
_FREE_TO_DIFFER = ("ranges", "threads", "window")  # between the pieces of one search


class Header(NamedTuple):
    lines: list[str]
    is_of_piece: bool


def header_of(model: Model, options: Mapping[str, Any]) -> Header:
    """`options` are the keywords of `predict`, with the ranges read."""
    parts = " ".join(f"{name} {part.digest()}" for name, part in sorted(model.parts.items()))
    lines = [
        f"{VERSION} pasif-micro {__version__}",
        f"{MODEL} {hashlib.sha256(parts.encode()).hexdigest()[:_DIGEST_LENGTH]}",
        f"{GENETIC_CODE} {model.code.number}",
    ]
    if piece := getattr(options.get("ranges"), "piece", None):
        shared = {k: _by_content(v) for k, v in options.items() if k not in _FREE_TO_DIFFER}
        lines += [piece_line(piece), search_line(shared)]
    return Header(lines, piece is not None)


def _by_content(value: Any) -> Any:
    """Engines give each job its own name for the same file."""
    if isinstance(value, tuple):
        return sorted(map(_by_content, value))
    if isinstance(value, list):  # of regions
        return hashlib.sha256(repr(value).encode()).hexdigest()[:_DIGEST_LENGTH]
    if not isinstance(value, Path):
        return value
    if not value.is_file():  # a pipe can be read just once
        return "pipe"
    with open_bytes(value) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LENGTH]  # type: ignore[call-overload]
