"""The sites of a splice graph: where exons may begin and end, and what lies between them."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import GAP_LENGTH, Bases, GeneticCode, N
from pasif_micro.kinds import MOTIF_BEFORE, MOTIF_SITES, SPLICE_SITES, Site
from pasif_micro.sensors.scores import (
    ACCEPTOR_COLUMN,
    CODING_COLUMN,
    DONOR_COLUMN,
    INTRON_COLUMN,
    START_COLUMN,
    STOP_COLUMN,
    TRAIT_COLUMN,
    UNIT,
    UTR_COLUMN,
    VARIABLE_COLUMN,
    Scores,
    Trait,
)
from pasif_micro.sensors.track import Track

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


def one_of(kinds: type[IntEnum], *chosen: IntEnum) -> Flags:
    """A look-up table that says whether a kind is among these."""
    return np.isin(np.arange(len(kinds)), chosen)


IS_REAL, IS_SPLICE = one_of(Site, *MOTIF_SITES), one_of(Site, *SPLICE_SITES)
BEGINS_EXON = one_of(Site, Site.OPEN_ACCEPTOR, Site.ACCEPTOR, Site.START)
MOTIF_LENGTH_BEFORE = np.array([MOTIF_BEFORE.get(kind, 0) for kind in Site])

LOWEST_LOGIT = -14.0
# Columns of `Sites.sums`. Coding has one for each frame: where codons begin, modulo three.
INTRON_SUM, CODING_SUM, VARIABLE_SUM = 0, 1, 4
_KIND_BITS, _PIECE_SHIFT = 4, 36


class Pieces(NamedTuple):
    """Ranges of a track that are decoded apart. A gene may run off an open end."""

    begin: Integers
    end: Integers
    open_left: Flags
    open_right: Flags

    @classmethod
    def of(cls, rows: list[tuple[int, int, bool, bool]]) -> Pieces:
        begin, end, left, right = np.array(rows, np.int64).reshape(-1, 4).T.copy()
        return cls(begin, end, left > 0, right > 0)


class Floors(NamedTuple):
    """The logit that a site needs in order to enter a graph."""

    start: float = np.inf
    stop: float = np.inf
    splice: float = np.inf


class Sites(NamedTuple):
    """Sites in order of piece, position and kind."""

    keys: Integers
    piece: Integers
    position: Integers
    kind: Integers
    logits: Floats  # by phase
    total: Floats  # over all phases
    sums: Integers  # of the states, from the piece's beginning
    frame_floor: Integers  # for each frame, the first base that an exon ending here may hold
    is_forced: Flags  # it is under its floor


def site_keys(piece: Integers, position: Integers, kind: Integers | int) -> Integers:
    return piece << _PIECE_SHIFT | position << _KIND_BITS | kind


def unpacked(keys: Integers) -> tuple[Integers, Integers, Integers]:
    """Their pieces, positions and kinds."""
    position = (keys & (1 << _PIECE_SHIFT) - 1) >> _KIND_BITS
    return keys >> _PIECE_SHIFT, position, keys & (1 << _KIND_BITS) - 1


def find_sites(
    track: Track, pieces: Pieces, code: GeneticCode, floors: Floors, forced: Integers | None = None
) -> Sites:
    """The sites above their floors, those at the ends of pieces, and any `forced` keys."""
    found = np.empty(2 * int((pieces.end - pieces.begin).sum()) + 4, np.int64)
    limits = Floors(*np.trunc(np.multiply(floors, UNIT)).tolist())
    count = _scan(track.bases, track.scores, pieces.begin, pieces.end, limits, found)
    number = np.arange(len(pieces.begin))
    keys = [
        found[:count],
        site_keys(number, pieces.begin, Site.SOURCE),
        site_keys(number, pieces.end, Site.SINK),
    ]
    keys += [
        site_keys(number, pieces.begin, k)[pieces.open_left]
        for k in (Site.OPEN_DONOR, Site.OPEN_ACCEPTOR)
    ]
    keys += [
        site_keys(number, pieces.end, k)[pieces.open_right]
        for k in (Site.CUT_DONOR, Site.CUT_ACCEPTOR)
    ]
    # The lowest bit puts a forced key after the same one that was found.
    marked = [2 * each for each in keys] + ([] if forced is None else [2 * forced + 1])
    ordered = np.sort(np.concatenate(marked), kind="stable")
    ordered, is_forced = np.divmod(ordered[np.diff(ordered >> 1, prepend=-1) > 0], 2)

    piece, position, kind = unpacked(ordered)
    logits = np.zeros((len(ordered), 3))
    sums, frame_floor = np.empty((len(ordered), 5), np.int64), np.empty((len(ordered), 3), np.int64)
    stops = code.certain_stops
    _measure(track.bases, track.scores, stops, position, kind, logits, sums, frame_floor)
    logits = np.maximum(logits / UNIT, LOWEST_LOGIT)
    odds = np.exp(logits)
    total = np.where(IS_SPLICE[kind], np.log(odds[:, 0] + odds[:, 1] + odds[:, 2]), logits[:, 0])
    return Sites(ordered, piece, position, kind, logits, total, sums, frame_floor, is_forced > 0)


def site_traits(track: Track, sites: Sites) -> Floats:
    """A row for each site. Those at the ends of pieces have zeros."""
    real = np.flatnonzero(IS_REAL[sites.kind])
    motifs = sites.position[real] - MOTIF_LENGTH_BEFORE[sites.kind[real]]
    traits = np.zeros((len(sites.kind), len(Trait)))
    traits[real] = track.scores[motifs, TRAIT_COLUMN:UTR_COLUMN] / UNIT
    return traits


@compiled
def _scan(
    bases: Bases,
    scores: Scores,
    begins: Integers,
    ends: Integers,
    floors: Floors,
    found: Integers,
) -> int:
    count = 0
    for piece in range(len(begins)):
        begin, end = begins[piece], ends[piece]
        for at in range(begin, end - 2):
            key = piece << _PIECE_SHIFT | at << _KIND_BITS
            if scores[at, START_COLUMN] > floors.start:
                found[count] = key | Site.START.value
                count += 1
            if scores[at, STOP_COLUMN] > floors.stop:
                found[count] = key + (3 << _KIND_BITS) | Site.STOP.value
                count += 1
            donor = max(
                scores[at, DONOR_COLUMN], scores[at, DONOR_COLUMN + 1], scores[at, DONOR_COLUMN + 2]
            )
            acceptor = max(
                scores[at, ACCEPTOR_COLUMN],
                scores[at, ACCEPTOR_COLUMN + 1],
                scores[at, ACCEPTOR_COLUMN + 2],
            )
            if donor > floors.splice and at > begin and bases[at - 1] != N:
                found[count] = key | Site.DONOR.value
                count += 1
            elif acceptor > floors.splice and bases[at + 2] != N:
                found[count] = key + (2 << _KIND_BITS) | Site.ACCEPTOR.value
                count += 1
    return count


@compiled
def _measure(
    bases: Bases,
    scores: Scores,
    stops: Flags,
    position: Integers,
    kind: Integers,
    logits: Floats,
    sums: Integers,
    frame_floor: Integers,
) -> None:
    running, floor, earlier = np.empty(5, np.int64), np.empty(3, np.int64), np.empty(3, np.int64)
    at = begin = frame = unknown = 0
    for site in range(len(position)):
        here = position[site]
        if kind[site] == Site.SOURCE:
            at = begin = here
            frame, unknown = here % 3, 0
            for each in range(5):
                running[each] = 0
                floor[each % 3] = earlier[each % 3] = here
        while at < here:
            # This base is the first of a codon in `frame`, and the third of one in `ending`.
            ending = frame + 1 if frame < 2 else 0
            running[INTRON_SUM] += scores[at, INTRON_COLUMN]
            running[VARIABLE_SUM] += scores[at, VARIABLE_COLUMN]
            running[CODING_SUM + frame] += scores[at, CODING_COLUMN]
            running[CODING_SUM + 3 - frame - ending] += scores[at, CODING_COLUMN + 1]
            running[CODING_SUM + ending] += scores[at, CODING_COLUMN + 2]
            # A gap ends a reading frame as a stop codon does. A few unknown bases do not.
            unknown = unknown + 1 if bases[at] == N else 0
            if unknown >= GAP_LENGTH:
                for each in range(3):
                    earlier[each] = floor[each] = at + 1
            elif at >= begin + 2 and stops[25 * bases[at - 2] + 5 * bases[at - 1] + bases[at]]:
                earlier[ending], floor[ending] = floor[ending], at - 1
            at, frame = at + 1, ending
        for each in range(5):
            sums[site, each] = running[each]
        for each in range(3):
            # A gene's own stop codon does not break its last exon.
            own = kind[site] == Site.STOP and floor[each] == here - 2
            frame_floor[site, each] = earlier[each] if own else floor[each]
            if kind[site] == Site.DONOR:
                logits[site, each] = scores[here, DONOR_COLUMN + each]
            elif kind[site] == Site.ACCEPTOR:
                logits[site, each] = scores[here - 2, ACCEPTOR_COLUMN + each]
            elif kind[site] == Site.START:
                logits[site, each] = scores[here, START_COLUMN]
            elif kind[site] == Site.STOP:
                logits[site, each] = scores[here - 3, STOP_COLUMN]
