"""Score stretches of a genome in tiles that are anchored to each strand's 5' end.

A base always falls in the same tile, beside the same context, so its scores do not depend on how
the work was divided.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import Bases, N, Stretch, strand_slice
from pasif_micro.sensors.scores import COLUMNS, Scores, Sensors, Signals, Wanted
from pasif_micro.sensors.support import Support

TILE = 55_296


# A row of small numbers for each base of a stretch: all zero where nothing is aligned, or past the
# end of the sequence.
SignalSource = Callable[[Stretch], Signals]


class Track(NamedTuple):
    """Scored stretches, end to end. A stretch's shift turns its positions into the track's."""

    bases: Bases
    scores: Scores
    shifts: NDArray[np.int64]
    support: Support | None = None


class _Tile(NamedTuple):
    context: Stretch
    skipped: int  # bases of the context before the tile
    size: int
    place: int  # on the track


def score_stretches(
    sensors: Sensors, stretches: Sequence[Stretch], signals: SignalSource | None = None
) -> Track:
    """Score each tile once, however many of the stretches touch it."""
    shifts, size = [], 0
    tiles: dict[int, list[_Tile]] = defaultdict(list)
    strand_id, first_covered, covered, shift = None, 0, 0, 0
    for stretch in stretches:
        seqid, sequence, strand, start, end = stretch
        first = start // TILE * TILE
        if (seqid, strand) != strand_id or not first_covered <= first <= covered:
            strand_id, first_covered, covered, shift = (seqid, strand), first, first, size - first
        while covered < min(end, len(sequence)):
            tile_end = min(covered + TILE, len(sequence))
            context = _context(sensors, stretch._replace(start=covered, end=tile_end))
            tile = _Tile(context, covered - context.start, tile_end - covered, size)
            tiles[context.end - context.start].append(tile)
            size, covered = size + tile_end - covered, tile_end
        shifts.append(shift)

    track = Track(
        np.empty(size, np.uint8),
        np.empty((size, len(COLUMNS)), np.int16),
        np.array(shifts, np.int64),
    )
    for padded, alike in tiles.items():
        rows = max(TILE // padded, 1)
        for index in range(0, len(alike), rows):
            _score_batch(sensors, alike[index : index + rows], padded, signals, track)
    return track


def whole_tile_length(sensors: Sensors) -> int:
    return TILE + 2 * sensors.margin + sensors.multiple * sensors.is_anchored


def _context(sensors: Sensors, tile: Stretch) -> Stretch:
    """What is scored with a tile. It may reach past the sequence's ends, by less than a cell."""
    _, sequence, strand, start, end = tile
    low, high = max(start - sensors.margin, 0), min(end + sensors.margin, len(sequence))
    if sensors.is_anchored:
        # A network reads DNA in cells, and gives slightly other scores when those move.
        landmark = start + _lowest_word(strand_slice(sequence, strand, start, end).copy())
        low -= (low - landmark) % sensors.multiple
    is_whole = high - low >= TILE + 2 * sensors.margin
    padded = -((low - high) // sensors.multiple) * sensors.multiple
    return tile._replace(start=low, end=low + (whole_tile_length(sensors) if is_whole else padded))


@compiled
def _lowest_word(bases: Bases) -> int:
    """Where the 16 bases with the lowest hash end."""
    word, lowest, place = np.uint32(0), np.uint32(0xFFFFFFFF), 0
    for at in range(len(bases)):
        word = np.uint32(word << 2 | bases[at] & 3)
        mixed = np.uint32((word ^ 0x5BD1E995) * 0x9E3779B1)
        if mixed < lowest and at >= 15:
            lowest, place = mixed, at
    return place


def _score_batch(
    sensors: Sensors, tiles: list[_Tile], length: int, source: SignalSource | None, track: Track
) -> None:
    bases, signals = np.full((len(tiles), length), N, np.uint8), []
    for row, (context, *_) in enumerate(tiles):
        lacking, start = max(-context.start, 0), max(context.start, 0)
        real = strand_slice(context.sequence, context.strand, start, context.end)
        bases[row, lacking : lacking + len(real)] = real
        if source:
            signals.append(np.pad(source(context._replace(start=start)), [(lacking, 0), (0, 0)]))
    wanted = []
    for row, (_, skip, size, place) in enumerate(tiles):
        track.bases[place : place + size] = bases[row, skip : skip + size]
        wanted.append(Wanted(skip, track.scores[place : place + size]))
    sensors.score(bases, wanted, np.stack(signals) if signals else None)
