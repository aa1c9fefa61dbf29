"""What RNA-seq and proteins say about a strand, or about the stretches of a track.

A count is kept as a level: 0 for none, 1 for one, and `LEVELS_AN_OCTAVE` more for each doubling.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Integers = NDArray[np.int64]

LEVELS_AN_OCTAVE = 4


def level_of(counts: ArrayLike) -> Integers:
    octaves = np.log2(np.maximum(counts, 1, dtype=np.float64))
    return np.where(np.greater(counts, 0), 1 + np.rint(LEVELS_AN_OCTAVE * octaves), 0).astype(int)


_CLEAR_LEVEL = int(level_of(3))  # fewer reads are often one mistake of an aligner


def is_clear(reads: Integers, proteins: Integers) -> NDArray[np.bool_]:
    """Related proteins repeat one another's mistakes, so it takes twice as many of them."""
    return (reads >= _CLEAR_LEVEL) | (proteins >= _CLEAR_LEVEL + LEVELS_AN_OCTAVE)


class Introns(NamedTuple):
    """In order of start, and then of end."""

    start: Integers
    end: Integers
    reads: Integers
    proteins: Integers
    is_firm: NDArray[np.bool_]  # it enters the graphs, whatever the sensors make of it


class Codons(NamedTuple):
    start: Integers
    proteins: Integers


class Layer(IntEnum):
    """What is known of a base: the strongest of each kind that bears on it."""

    SPANNING_READS = 0
    NEARBY_READS = 1  # of a junction that has an end near it
    SPANNING_PROTEINS = 2
    NEARBY_PROTEINS = 3  # of an intron, a start or a stop
    CODING = 4  # one for each frame: where codons begin, modulo three


LAYER_COUNT = Layer.CODING + 3


class Layers(NamedTuple):
    """Each row of levels holds from its start to the next one's."""

    start: Integers
    levels: Integers


class WholeChain(NamedTuple):
    """The introns of long reads or of assembled transcripts."""

    ends: Integers  # of its exons, from 5' to 3'
    reads: float  # a count, as is the next
    transcripts: float
    reading_frame: Integers  # the ends of the pieces of its longest CDS, if it has one


class Support(NamedTuple):
    introns: Introns
    starts: Codons
    stops: Codons
    layers: Layers
    chains: Sequence[WholeChain]  # in order of their first base


def rows_of[Table: (Introns, Codons, Layers)](
    table: Table, rows: slice | Integers | NDArray[np.bool_]
) -> Table:
    columns: list[Any] = [column[rows] for column in table]
    return type(table)(*columns)


def find(keys: Integers, wanted: Integers) -> Integers:
    """The place of each among sorted keys, or -1."""
    places = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[places] == wanted, places, -1)


def at(values: Integers, places: Integers) -> Integers:
    """The value at each place that `find` gave, or 0."""
    return np.append(values, 0)[places]
