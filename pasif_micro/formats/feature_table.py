"""The feature table: a TSV with a row for each structure."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pasif_micro.errors import FormatError, PasifError
from pasif_micro.formats.files import FilePath, create_text, numbered_lines

_LEADING = ["id", "group", "role", "label", "isoforms"]
_WEIGHT = "weight"
STRUCTURE, PRIMARY, ALTERNATIVE, GIVEN, ADDITION = ROLES = (
    "structure",
    "primary",
    "alternative",
    "given",
    "addition",
)


@dataclass(frozen=True)
class FeatureTable:
    """Rows of one `group` (a gene and its decoys, or a locus) stay in one fold.

    `isoforms` counts the annotated isoforms at the locus of a primary or a given transcript.
    `weights` even out the genomes of a training set; a file leaves them out when all are 1.
    """

    ids: NDArray[Any]
    groups: NDArray[Any]
    roles: NDArray[Any]
    labels: NDArray[np.bool_]
    isoforms: NDArray[np.int64]
    weights: NDArray[np.float32]
    values: NDArray[np.float32]
    names: tuple[str, ...]

    def columns(self) -> dict[str, NDArray[Any]]:
        return {name: column for name, column in vars(self).items() if name != "names"}

    def only(self, rows: NDArray[Any]) -> FeatureTable:
        chosen = {name: column[rows] for name, column in self.columns().items()}
        return FeatureTable(**chosen, names=self.names)


def joined(tables: Sequence[FeatureTable]) -> FeatureTable:
    if len({table.names for table in tables}) != 1:
        raise PasifError("the tables have different features; fit one kind of table at a time")
    columns = {
        name: np.concatenate([getattr(table, name) for table in tables])
        for name in tables[0].columns()
    }
    return FeatureTable(**columns, names=tables[0].names)


def table_cell(text: str) -> str:
    """Text that stays one cell, and that no spreadsheet takes for a formula."""
    text = text.translate({9: "%09", 10: "%0A", 13: "%0D", 34: "%22"})
    return f"%{ord(text[0]):02X}{text[1:]}" if text.startswith(("=", "+", "-", "@", "#")) else text


def write_table(path: FilePath, table: FeatureTable) -> None:
    names, values = table.names, table.values
    if (table.weights != 1).any():
        names, values = (_WEIGHT, *names), np.column_stack([table.weights, values])
    numbers = "\t".join(["%.9g"] * len(names))  # nine digits bring a 32-bit number back exactly
    leading = (table.ids, table.groups, table.roles, table.labels, table.isoforms)
    with create_text(path) as out:
        out.write("\t".join([*_LEADING, *names]) + "\n")
        for name, group, role, label, count, row in zip(*leading, values, strict=True):
            out.write(f"{table_cell(name)}\t{table_cell(group)}\t{role}\t{int(label)}\t{count}\t")
            out.write(numbers % tuple(row.tolist()) + "\n")


def read_table(path: FilePath) -> FeatureTable:
    lines = (
        (number, [cell.strip(' "') for cell in line.rstrip("\t").split("\t")])
        for number, line in numbered_lines(path)
    )
    number, header = next(lines, (1, []))
    if header[: len(_LEADING)] != _LEADING or len(header) == len(_LEADING):
        raise FormatError(
            path,
            number,
            f"expected a table from featurize, which starts with the columns {', '.join(_LEADING)} "
            "and has tabs between them, not commas or semicolons",
        )
    texts, numbers = [], []
    for number, cells in lines:
        if len(cells) != len(header):
            raise FormatError(
                path, number, f"found {len(cells)} of {len(header)} columns; is the file cut short?"
            )
        try:
            row = np.array(cells[3:], np.float32)
        except ValueError as error:
            raise FormatError(
                path, number, f"{error}; numbers need a decimal point, not a comma"
            ) from None
        if cells[2] not in ROLES or row[0] not in (0, 1) or not np.isfinite(row).all():
            raise FormatError(path, number, "expected a known role, a label of 0 or 1, and numbers")
        texts.append(cells[:3])
        numbers.append(row)
    if not texts:
        raise FormatError(path, None, "the table has no rows")
    ids, groups, roles = np.array(texts, object).T
    columns = dict(zip(header[3:], np.stack(numbers).T, strict=True))
    labels, isoforms = columns.pop("label") > 0, columns.pop("isoforms").astype(np.int64)
    weights = columns.pop(_WEIGHT, np.ones(len(ids), np.float32))
    if not columns or (weights <= 0).any():
        raise FormatError(path, None, "expected at least one feature, and weights above 0")
    values = np.column_stack(list(columns.values()))
    return FeatureTable(ids, groups, roles, labels, isoforms, weights, values, tuple(columns))
