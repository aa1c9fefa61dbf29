"""Write bigWig tracks of single-base values.

Both libraries for this hide a failed write. pyBigWig also lacks wheels for most platforms, and
pybigtools writes a broken file for an empty track or for over 65,535 sequences.
"""

import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, chain, islice
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.errors import PasifError
from pasif_micro.formats.files import FilePath

_MAGIC, _NAMES_MAGIC, _INDEX_MAGIC = 0x888FFC26, 0x78CA8C91, 0x2468ACE0
_VERSION, _VARIABLE_STEP = 4, 2
_HEADER, _ZOOM_HEADER, _SUMMARY = map(struct.Struct, ("<IHHQQQHHQQIQ", "<IIQQ", "<Qdddd"))
_NODE, _SPAN = struct.Struct("<?xH"), struct.Struct("<IIII")
_VALUE = np.dtype([("start", "<u4"), ("value", "<f4")])
_ZOOM_RECORD = np.dtype("<u4,<u4,<u4,<u4,<f4,<f4,<f4,<f4")
_LONGEST_SEQUENCE = 2**32 - 1
_BLOCK_ITEMS, _NODE_ITEMS = 1024, 256
_ZOOM_WIDTHS = tuple(4**power for power in range(5, 13))


class Track(NamedTuple):
    """One sequence's values, at places that rise."""

    length: int
    places: NDArray[np.int64]
    values: NDArray[np.float32]


class _Span(NamedTuple):
    first_sequence: int
    start: int
    last_sequence: int
    end: int


_Block = tuple[_Span, bytes]


def write_bigwig(path: FilePath, by_name: Mapping[str, Track]) -> None:
    # Readers look a name up in a tree that is sorted by bytes.
    named = sorted((name.encode(errors="surrogateescape"), t) for name, t in by_name.items())
    tracks = [track for _, track in named]
    longest = max(track.length for track in tracks)
    if longest > _LONGEST_SEQUENCE:
        raise PasifError("bigWig cannot hold a sequence of 2^32 bases or more; leave out --bigwig")
    filled = [(number, track) for number, track in enumerate(tracks) if len(track.places)]
    widths = [width for width in _ZOOM_WIDTHS if width < longest and filled]
    summary_at = _HEADER.size + len(widths) * _ZOOM_HEADER.size
    with open(path, "wb") as out:
        out.write(bytes(summary_at) + _summary([track.values for _, track in filled]))
        names_at = out.tell()
        _write_names(out, [(name, track.length) for name, track in named])
        data_at, index_at = _write_indexed(out, "<Q", _value_blocks(filled))
        zooms = [
            _ZOOM_HEADER.pack(width, 0, *_write_indexed(out, "<I", _zoom_blocks(filled, width)))
            for width in widths
        ]
        out.write(struct.pack("<I", _MAGIC))
        out.seek(0)
        places = (names_at, data_at, index_at, 0, 0, 0, summary_at)
        largest_block = _BLOCK_ITEMS * _ZOOM_RECORD.itemsize
        out.write(_HEADER.pack(_MAGIC, _VERSION, len(zooms), *places, largest_block, 0))
        out.writelines(zooms)


def _summary(parts: list[NDArray[np.float32]]) -> bytes:
    if not parts:
        return bytes(_SUMMARY.size)
    values = np.concatenate(parts, dtype=np.float64)
    squares = np.square(values).sum()
    return _SUMMARY.pack(len(values), values.min(), values.max(), values.sum(), squares)


def _in_groups(items: Any, size: int) -> list[Any]:
    return [items[at : at + size] for at in range(0, len(items), size)]


def _value_blocks(tracks: Iterable[tuple[int, Track]]) -> Iterator[_Block]:
    for number, (_, places, values) in tracks:
        items = np.empty(len(places), _VALUE)
        items["start"], items["value"] = places, values
        for block in _in_groups(items, _BLOCK_ITEMS):
            start, end = int(block[0][0]), int(block[-1][0]) + 1
            header = struct.pack("<IIIIIBxH", number, start, end, 0, 1, _VARIABLE_STEP, len(block))
            yield _Span(number, start, number, end), header + block.tobytes()


def _zoom_blocks(tracks: Iterable[tuple[int, Track]], width: int) -> Iterator[_Block]:
    """The count, least, most, sum and sum of squares of the values in each bin."""
    for number, (_, places, values) in tracks:
        _, firsts, counts = np.unique(places // width, return_index=True, return_counts=True)
        columns = [number, places[firsts], places[firsts + counts - 1] + 1, counts]
        columns += [each.reduceat(values, firsts) for each in (np.minimum, np.maximum, np.add)]
        columns.append(np.add.reduceat(np.square(values), firsts))
        records = np.empty(len(firsts), _ZOOM_RECORD)
        for field, column in zip(_ZOOM_RECORD.names or (), columns, strict=True):
            records[field] = column
        for block in _in_groups(records, _BLOCK_ITEMS):
            yield _Span(number, int(block[0][1]), number, int(block[-1][2])), block.tobytes()


def _write_names(out: BinaryIO, lengths: Sequence[tuple[bytes, int]]) -> None:
    width = max(len(name) for name, _ in lengths)
    out.write(struct.pack("<IIIIQQ", _NAMES_MAGIC, _NODE_ITEMS, width, 8, len(lengths), 0))
    leaves = [
        (name.ljust(width, b"\0"), struct.pack("<II", number, length))
        for number, (name, length) in enumerate(lengths)
    ]
    _write_tree(out, leaves, lambda first, _: first)


def _write_indexed(out: BinaryIO, count_form: str, blocks: Iterable[_Block]) -> tuple[int, int]:
    """Write the count of blocks, the blocks, and their index. Give where the two begin."""
    packed = [(_SPAN.pack(*span), zlib.compress(data)) for span, data in blocks]
    data_at, leaves = out.tell(), []
    out.write(struct.pack(count_form, len(packed)))
    for span, data in packed:
        leaves.append((span, struct.pack("<QQ", out.tell(), len(data))))
        out.write(data)
    index_at = out.tell()
    whole = _joined(leaves[0][0], leaves[-1][0]) if leaves else bytes(_SPAN.size)
    out.write(struct.pack("<IIQ", _INDEX_MAGIC, _NODE_ITEMS, len(leaves)) + whole)
    out.write(struct.pack("<QII", index_at, 1, 0))
    _write_tree(out, leaves, _joined)
    return data_at, index_at


def _joined(first: bytes, last: bytes) -> bytes:
    """The packed span from the start of one to the end of another."""
    return first[: _SPAN.size // 2] + last[_SPAN.size // 2 :]


def _write_tree(
    out: BinaryIO, leaves: list[tuple[bytes, bytes]], key_of: Callable[[bytes, bytes], bytes]
) -> None:
    """Write sorted keys and their values, level by level from the root.

    A node's key follows from its outer two.
    """
    levels = [_in_groups(leaves, _NODE_ITEMS) or [[]]]
    while len(levels[0]) > 1:
        links = [(key_of(node[0][0], node[-1][0]), bytes(8)) for node in levels[0]]
        levels.insert(0, _in_groups(links, _NODE_ITEMS))
    # In this order, each node but the root is the child of the next link.
    sizes = (len(_packed(node, False)) for level in levels for node in level)
    children = islice(accumulate(sizes, initial=out.tell()), 1, None)
    for node in chain.from_iterable(levels[:-1]):
        out.write(_packed([(key, struct.pack("<Q", next(children))) for key, _ in node], False))
    out.writelines(_packed(node, True) for node in levels[-1])


def _packed(items: list[tuple[bytes, bytes]], is_leaf: bool) -> bytes:
    return _NODE.pack(is_leaf, len(items)) + b"".join(key + value for key, value in items)
