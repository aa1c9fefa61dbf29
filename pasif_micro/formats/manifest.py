"""A manifest: a table with a row for each genome of a training set."""

import math
from pathlib import Path
from typing import NamedTuple

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath, numbered_lines

_REQUIRED = ("genome", "annotation")


class Entry(NamedTuple):
    genome: Path
    annotation: Path
    name: str
    weight: float | None
    genetic_code: int | None
    junctions: Path | None
    evidence: Path | None


def read_manifest(path: FilePath) -> list[Entry]:
    """Files are found from the manifest's own folder."""
    rows = [
        (number, [cell.strip(' "') for cell in line.rstrip("\t").split("\t")])
        for number, line in numbered_lines(path)
        if not line.lstrip('"').startswith("#")
    ]
    if len(rows) < 2:
        raise FormatError(path, None, "expected a heading row, and then a row for each genome")
    number, header = rows[0]
    header = [name.lower().replace(" ", "_").replace("-", "_") for name in header]
    if not {*_REQUIRED} <= {*header} <= {*Entry._fields} or len({*header}) < len(header):
        optional = ", ".join(Entry._fields[len(_REQUIRED) :])
        raise FormatError(
            path,
            number,
            f"expected the headings genome and annotation, and any of {optional}, "
            "each once and with tabs between them",
        )
    entries = []
    for number, cells in rows[1:]:
        if len(cells) > len(header):
            raise FormatError(
                path, number, f"found {len(cells)} cells under {len(header)} headings"
            )
        entries.append(_entry(path, number, dict(zip(header, cells, strict=False))))
    if len({entry.weight is None for entry in entries}) > 1:
        raise FormatError(path, None, "give a weight to every genome, or to none")
    return entries


def _entry(path: FilePath, number: int, cells: dict[str, str]) -> Entry:
    def file(column: str) -> Path:
        found = Path(path).parent / cells.get(column, "")
        if not found.is_file():
            raise FormatError(path, number, f"the {column} {cells.get(column, '')!r} is not a file")
        return found

    try:
        weight = float(cells["weight"]) if cells.get("weight") else None
        code = int(cells["genetic_code"]) if cells.get("genetic_code") else None
        if weight is not None and not 0 < weight < math.inf:
            raise ValueError
    except ValueError:
        raise FormatError(
            path,
            number,
            "a weight is a number above 0, with a decimal point, and a genetic code a whole number",
        ) from None
    junctions, evidence = (file(c) if cells.get(c) else None for c in ("junctions", "evidence"))
    name = cells.get("name") or f"genome of line {number}"
    return Entry(file("genome"), file("annotation"), name, weight, code, junctions, evidence)
