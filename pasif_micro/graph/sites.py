"""The sites of a splice graph: where exons may begin and end, and what lies between them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import GAP_CODON, Bases, GeneticCode, N
from pasif_micro.sensors import scores as column
from pasif_micro.sensors.scores import UNIT, Scores
from pasif_micro.sensors.track import Track

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

# Kinds of site, in their order at one position. A site lies between two bases. The OPEN and CUT
# kinds stand at the ends of a piece, for a gene that runs off it inside an intron or an exon.
(
    SOURCE,
    OPEN_DONOR,
    OPEN_ACCEPTOR,
    STOP,
    DONOR,
    ACCEPTOR,
    START,
    CUT_DONOR,
    CUT_ACCEPTOR,
    SINK,
) = range(10)
KINDS = 10
IS_REAL = np.isin(np.arange(KINDS), [STOP, DONOR, ACCEPTOR, START])
BEGINS_EXON = np.isin(np.arange(KINDS), [OPEN_ACCEPTOR, ACCEPTOR, START])

_MOTIF_BEFORE = 2 * (np.arange(KINDS) == ACCEPTOR) + 3 * (np.arange(KINDS) == STOP)

LOWEST_LOGIT = -14.0
# Columns of `Sites.sums`. Coding has one for each frame: where codons begin, modulo three.
INTRON_SUM, CODING_SUM, VARIABLE_SUM = 0, 1, 4
_KIND_BITS, _PIECE_SHIFT = 4, 36
_INTRON, _CODING, _VARIABLE = column.INTRON, column.CODING, column.VARIABLE
_START, _STOP, _DONOR, _ACCEPTOR = column.START, column.STOP, column.DONOR, column.ACCEPTOR


class Pieces(NamedTuple):
    """Ranges of a track that are decoded apart. A gene may run off an open end."""

    begin: Integers
    end: Integers
    open_left: Flags
    open_right: Flags

    @classmethod
    def of(cls, rows: "list[tuple[int, int, bool, bool]]") -> "Pieces":
        begin, end, left, right = np.array(rows, np.int64).reshape(-1, 4).T.copy()
        return cls(begin, end, left > 0, right > 0)


class Floors(NamedTuple):
    """The logit that a site needs in order to enter a graph."""

    start: float
    stop: float
    splice: float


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


def site_keys(piece: Integers, position: Integers, kind: Integers | int) -> Integers:
    return piece << _PIECE_SHIFT | position << _KIND_BITS | kind


def find_sites(
    track: Track, pieces: Pieces, code: GeneticCode, floors: Floors, forced: Integers | None = None
) -> Sites:
    """The sites above their floors, those at the ends of pieces, and any `forced` keys."""
    found = np.empty(2 * int((pieces.end - pieces.begin).sum()) + 4, np.int64)
    limits = np.array(floors, np.float64) * UNIT
    count = _scan(
        track.bases, track.scores, pieces.begin, pieces.end, limits.astype(np.int64), found
    )
    number = np.arange(len(pieces.begin))
    keys = [
        found[:count],
        site_keys(number, pieces.begin, SOURCE),
        site_keys(number, pieces.end, SINK),
    ]
    keys += [
        site_keys(number, pieces.begin, k)[pieces.open_left] for k in (OPEN_DONOR, OPEN_ACCEPTOR)
    ]
    keys += [site_keys(number, pieces.end, k)[pieces.open_right] for k in (CUT_DONOR, CUT_ACCEPTOR)]
    ordered = np.sort(np.concatenate(keys if forced is None else [*keys, forced]), kind="stable")
    ordered = ordered[np.diff(ordered, prepend=-1) > 0]

    kind = ordered & (1 << _KIND_BITS) - 1
    position = (ordered & (1 << _PIECE_SHIFT) - 1) >> _KIND_BITS
    logits = np.zeros((len(ordered), 3))
    sums, frame_floor = np.empty((len(ordered), 5), np.int64), np.empty((len(ordered), 3), np.int64)
    breaks = code.certain_stops.copy()
    breaks[GAP_CODON] = True
    _measure(track.bases, track.scores, breaks, position, kind, logits, sums, frame_floor)
    logits = np.maximum(logits / UNIT, LOWEST_LOGIT)
    odds = np.exp(logits)
    is_splice = (kind == DONOR) | (kind == ACCEPTOR)
    total = np.where(is_splice, np.log(odds[:, 0] + odds[:, 1] + odds[:, 2]), logits[:, 0])
    return Sites(ordered, ordered >> _PIECE_SHIFT, position, kind, logits, total, sums, frame_floor)


def site_traits(track: Track, sites: Sites) -> Floats:
    """A row for each site. Those at the ends of pieces have zeros."""
    real = np.flatnonzero(IS_REAL[sites.kind])
    motifs = sites.position[real] - _MOTIF_BEFORE[sites.kind[real]]
    traits = np.zeros((len(sites.kind), len(column.Trait)))
    traits[real] = track.scores[motifs, column.FIRST_TRAIT :] / UNIT
    return traits


@compiled
def _scan(
    bases: Bases,
    scores: Scores,
    begins: Integers,
    ends: Integers,
    floors: Integers,
    found: Integers,
) -> int:
    count = 0
    for piece in range(len(begins)):
        begin, end = begins[piece], ends[piece]
        for at in range(begin, end - 2):
            key = piece << _PIECE_SHIFT | at << _KIND_BITS
            if scores[at, _START] > floors[0]:
                found[count] = key | START
                count += 1
            if scores[at, _STOP] > floors[1]:
                found[count] = key + (3 << _KIND_BITS) | STOP
                count += 1
            donor = max(scores[at, _DONOR], scores[at, _DONOR + 1], scores[at, _DONOR + 2])
            acceptor = max(
                scores[at, _ACCEPTOR], scores[at, _ACCEPTOR + 1], scores[at, _ACCEPTOR + 2]
            )
            if donor > floors[2] and at > begin and bases[at - 1] != N:
                found[count] = key | DONOR
                count += 1
            elif acceptor > floors[2] and bases[at + 2] != N:
                found[count] = key + (2 << _KIND_BITS) | ACCEPTOR
                count += 1
    return count


@compiled
def _measure(
    bases: Bases,
    scores: Scores,
    breaks: Flags,
    position: Integers,
    kind: Integers,
    logits: Floats,
    sums: Integers,
    frame_floor: Integers,
) -> None:
    running, floor, earlier = np.empty(5, np.int64), np.empty(3, np.int64), np.empty(3, np.int64)
    at = begin = frame = 0
    for site in range(len(position)):
        here = position[site]
        if kind[site] == SOURCE:
            at = begin = here
            frame = here % 3
            for each in range(5):
                running[each] = 0
                floor[each % 3] = earlier[each % 3] = here
        while at < here:
            # This base is the first of a codon in `frame`, and the third of one in `ending`.
            ending = frame + 1 if frame < 2 else 0
            running[INTRON_SUM] += scores[at, _INTRON]
            running[VARIABLE_SUM] += scores[at, _VARIABLE]
            running[CODING_SUM + frame] += scores[at, _CODING]
            running[CODING_SUM + 3 - frame - ending] += scores[at, _CODING + 1]
            running[CODING_SUM + ending] += scores[at, _CODING + 2]
            if at >= begin + 2 and breaks[25 * bases[at - 2] + 5 * bases[at - 1] + bases[at]]:
                earlier[ending], floor[ending] = floor[ending], at - 1
            at, frame = at + 1, ending
        for each in range(5):
            sums[site, each] = running[each]
        for each in range(3):
            # A gene's own stop codon does not break its last exon.
            own = kind[site] == STOP and floor[each] == here - 2
            frame_floor[site, each] = earlier[each] if own else floor[each]
            if kind[site] == DONOR:
                logits[site, each] = scores[here, _DONOR + each]
            elif kind[site] == ACCEPTOR:
                logits[site, each] = scores[here - 2, _ACCEPTOR + each]
            elif kind[site] == START:
                logits[site, each] = scores[here, _START]
            elif kind[site] == STOP:
                logits[site, each] = scores[here - 3, _STOP]
