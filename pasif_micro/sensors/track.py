"""Score stretches of a genome in tiles that are anchored to each strand's 5' end.

A base always falls in the same tile, beside the same context, so its scores do not depend on how
the work was divided.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import Bases, N, Stretch, strand_slice
from pasif_micro.sensors.scores import COLUMNS, Scores, Sensors, Signals

TILE = 55_296


# A row of small numbers for each base of a stretch: all zero where nothing is aligned, or past the
# end of the sequence.
SignalSource = Callable[[Stretch], Signals]


class Track(NamedTuple):
    """Scored stretches, end to end. A stretch's shift turns its positions into the track's."""

    bases: Bases
    scores: Scores
    shifts: NDArray[np.int64]


def score_stretches(
    sensors: Sensors, stretches: Sequence[Stretch], signals: SignalSource | None = None
) -> Track:
    """Score each tile once, however many of the stretches touch it."""
    shifts, size = [], 0
    tiles: dict[int, list[tuple[Stretch, int, int, int]]] = defaultdict(list)
    strand_id, first_covered, covered, shift = None, 0, 0, 0
    for stretch in stretches:
        seqid, sequence, strand, start, end = stretch
        first = start // TILE * TILE
        if (seqid, strand) != strand_id or not first_covered <= first <= covered:
            strand_id, first_covered, covered, shift = (seqid, strand), first, first, size - first
        while covered < min(end, len(sequence)):
            tile_end = min(covered + TILE, len(sequence))
            low, high = (
                max(covered - sensors.margin, 0),
                min(tile_end + sensors.margin, len(sequence)),
            )
            padded = -((low - high) // sensors.multiple) * sensors.multiple
            context = Stretch(seqid, sequence, strand, low, high)
            tiles[padded].append((context, covered - low, tile_end - covered, size))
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


def _score_batch(
    sensors: Sensors,
    tiles: list[tuple[Stretch, int, int, int]],
    length: int,
    source: SignalSource | None,
    track: Track,
) -> None:
    bases = np.full((len(tiles), length), N, np.uint8)
    for row, ((_, sequence, strand, start, end), *_) in enumerate(tiles):
        bases[row, : end - start] = strand_slice(sequence, strand, start, end)
    signals = None
    if source:
        signals = np.stack([source(s._replace(end=s.start + length)) for s, *_ in tiles])
    scores = sensors.score(bases, signals)
    for row, (_, skip, size, place) in enumerate(tiles):
        track.bases[place : place + size] = bases[row, skip : skip + size]
        track.scores[place : place + size] = scores[row, skip : skip + size]
