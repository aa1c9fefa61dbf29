"""The comment lines that tie a file of ranges, and the genes found in them, to one split."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

_PIECE = re.compile(r"#!piece (\d{1,9}) of (\d{1,9}) genome (\w+) bases (\d{1,15})\b")
_SEARCH = "#!search "


class Piece(NamedTuple):
    number: int
    total: int
    genome: str  # a digest of the names and the bases
    bases: int  # in this piece's ranges


def piece_line(piece: Piece) -> str:
    return "#!piece {} of {} genome {} bases {}".format(*piece)


def piece_in(line: str) -> Piece | None:
    found = _PIECE.match(" ".join(line.split()))
    return Piece(int(found[1]), int(found[2]), found[3], int(found[4])) if found else None


def search_line(options: Mapping[str, Any]) -> str:
    return _SEARCH + json.dumps(options, sort_keys=True)


def search_in(lines: Iterable[str]) -> dict[str, Any] | None:
    """None if the line is missing or damaged."""
    try:
        text = next(line for line in lines if line.startswith(_SEARCH))
        return dict(json.loads(text.removeprefix(_SEARCH)))
    except StopIteration, ValueError, TypeError, RecursionError:
        return None


def end_line(rows: int) -> str:
    return f"#!end of piece after {rows} rows"


def is_piece_comment(line: str) -> bool:
    return line.startswith(("#!piece ", _SEARCH, "#!end of piece "))
