"""The windows table: a TSV with a row for each splice site or decoy, and a column a genome."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from pasif_micro.errors import FormatError
from pasif_micro.formats.aligned_genomes import ALPHABET, Cells
from pasif_micro.formats.feature_table import table_cell
from pasif_micro.formats.files import FilePath, create_text, numbered_lines

KINDS = ("donor", "acceptor")
_LEADING = ["sequence", "start", "strand", "kind", "label", "weight", "before"]
_DECODING = ALPHABET.encode().ljust(256)
_ENCODING = bytes(ALPHABET.find(chr(code).upper()) % 256 for code in range(128)).ljust(256, b"\xff")


class Windows(NamedTuple):
    """The examples of one kind of site.

    A window has `before` positions ahead of the G of its GT or AG. Its weight is the number of
    such places in the alignment that it stands for.
    """

    before: int
    places: Sequence[tuple[str, str, str]]  # sequence, start and strand, as in BED
    labels: NDArray[np.bool_]
    weights: NDArray[np.float64]
    letters: Cells  # by example, genome and position


class WindowTable(NamedTuple):
    genomes: Sequence[str]  # the reference first
    by_kind: Mapping[str, Windows]


def write_windows(path: FilePath, table: WindowTable) -> None:
    def escaped(name: str) -> str:
        return table_cell(name.replace("%", "%25"))

    with create_text(path) as out:
        out.write("\t".join([*_LEADING, *map(escaped, table.genomes)]) + "\n")
        for kind, (before, *columns) in table.by_kind.items():
            for (seqid, start, strand), label, weight, rows in zip(*columns, strict=True):  # type: ignore[call-overload]
                texts = "\t".join(row.tobytes().translate(_DECODING).decode() for row in rows)
                out.write(f"{escaped(seqid)}\t{start}\t{strand}\t{kind}\t{int(label)}\t")
                out.write(f"{weight:.6g}\t{before}\t{texts}\n")


def read_windows(path: FilePath) -> WindowTable:
    def unescaped(name: str) -> str:
        return unquote(name, errors="surrogateescape")

    lines = (
        (number, [cell.strip(' "') for cell in line.rstrip("\t ").split("\t")])
        for number, line in numbered_lines(path)
    )
    number, header = next(lines, (1, []))
    genomes = [unescaped(name) for name in header[len(_LEADING) :]]
    if header[: len(_LEADING)] != _LEADING or not 0 < len(genomes) == len(set(genomes)):
        raise FormatError(
            path,
            number,
            f"expected a table from msa-featurize: the columns {', '.join(_LEADING)} and one for "
            "each genome, with tabs between them",
        )
    shapes: dict[str, tuple[int, int]] = {}
    examples: dict[str, list[tuple[tuple[str, str, str], bool, float, bytes]]] = {}
    for number, cells in lines:
        if cells == header:  # tables joined with cat
            continue
        if len(cells) != len(header):
            raise FormatError(
                path, number, f"found {len(cells)} of {len(header)} columns; is the file cut short?"
            )
        seqid, start, strand, kind, label, weight_text, before_text, *texts = cells
        try:
            weight, before = float(weight_text), int(before_text)
        except ValueError:
            weight, before = math.nan, 0
        if kind not in KINDS or label not in ("0", "1") or not 0 < weight < 1e15:
            raise FormatError(
                path, number, "expected donor or acceptor, a label of 0 or 1, a weight and a count"
            )
        shape = shapes.setdefault(kind, (before, len(texts[0])))
        if not 0 <= before < shape[1] or any((before, len(text)) != shape for text in texts):
            raise FormatError(path, number, f"all {kind} windows must span the same positions")
        letters = "".join(texts).encode("ascii", "replace").translate(_ENCODING)
        if b"\xff" in letters:
            raise FormatError(path, number, f"a window may hold only the letters {ALPHABET}")
        place = (unescaped(seqid), start, strand)
        examples.setdefault(kind, []).append((place, label == "1", weight, letters))
    if not examples:
        raise FormatError(path, None, "the table has no rows")
    by_kind = {}
    for kind in (kind for kind in KINDS if kind in examples):
        places, labels, weights, rows = zip(*examples[kind], strict=True)
        windows = np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), len(genomes), -1)
        by_kind[kind] = Windows(
            shapes[kind][0], places, np.array(labels), np.array(weights), windows
        )
    return WindowTable(genomes, by_kind)
