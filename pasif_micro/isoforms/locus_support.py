"""Evidence in the second search: whole chains as candidates, and what bears on each candidate."""

from collections.abc import Sequence

import numpy as np

from pasif_micro.compiled import compiled
from pasif_micro.graph.sites import Floats, Integers, Pieces
from pasif_micro.graph.structures import Structures, nodes_of
from pasif_micro.graph.supported import rows_in
from pasif_micro.sensors.support import Introns, Support, WholeChain, level_of

_END_EXON = 400  # room for the exon beyond a junction


def widened(pieces: Pieces, low: Integers, high: Integers, support: Support | None) -> Pieces:
    """Loci that hold both ends of the firm junctions that leave them, between limits."""
    if support is None:
        return pieces
    start, end = (column[support.introns.is_firm] for column in support.introns[:2])
    room = pieces._replace(begin=np.minimum(low, pieces.begin), end=np.maximum(high, pieces.end))
    piece, row = rows_in(start, end, room)
    touches = (end[row] > pieces.begin[piece]) & (start[row] < pieces.end[piece])
    begin, last = pieces.begin.copy(), pieces.end.copy()
    np.minimum.at(begin, piece[touches], start[row[touches]] - _END_EXON)
    np.maximum.at(last, piece[touches], end[row[touches]] + _END_EXON)
    return pieces._replace(
        begin=np.where(pieces.open_left, pieces.begin, np.maximum(begin, room.begin)),
        end=np.where(pieces.open_right, pieces.end, np.minimum(last, room.end)),
    )


def chain_frames(support: Support | None, pieces: Pieces) -> tuple[Structures, Integers]:
    """The distinct reading frames of whole chains, each with a locus that holds it."""
    chains = support.chains if support else ()
    frames = sorted({tuple(c.reading_frame.tolist()) for c in chains if len(c.reading_frame)})
    start, end = np.array([(f[0], f[-1]) for f in frames], np.int64).reshape(-1, 2).T
    piece, row = rows_in(start, end, pieces)
    runs = [
        nodes_of(tuple(zip(f[::2], f[1::2], strict=True)), 0, True, True, f[0], f[-1])
        for f in map(frames.__getitem__, row.tolist())
    ]
    return Structures.of(runs), piece


def whole_support(structures: Structures, chains: Sequence[WholeChain]) -> Integers:
    """For each structure: the reads, and the transcripts, that hold it with all its introns."""
    result = np.zeros((2, len(structures.begins)))
    if chains:
        ends = np.concatenate([chain.ends for chain in chains])
        bounds = np.cumsum([0, *(len(chain.ends) for chain in chains)])
        counts = np.array([(chain.reads, chain.transcripts) for chain in chains], np.float64)
        first, last = ends[bounds[:-1]], ends[bounds[1:] - 1]
        low = np.searchsorted(np.maximum.accumulate(last), structures.ends)
        high = np.searchsorted(np.maximum.accumulate(first), structures.begins, side="right")
        _count_whole(
            structures.position, structures.bounds, low, high, ends, bounds, counts, result
        )
    return level_of(result)


@compiled
def _count_whole(
    position: Integers,
    own_bounds: Integers,
    low: Integers,
    high: Integers,
    ends: Integers,
    bounds: Integers,
    counts: Floats,
    out: Floats,
) -> None:
    for index in range(len(low)):
        own = position[own_bounds[index] : own_bounds[index + 1]]
        for chain in range(low[index], high[index]):
            theirs, first = ends[bounds[chain] : bounds[chain + 1]], 0
            while first < len(theirs) and theirs[first + 1] <= own[0]:
                first += 2
            last = first + len(own) - 1
            fits = last < len(theirs) and theirs[first] <= own[0] and own[-1] <= theirs[last]
            for node in range(1, len(own) - 1):
                fits = fits and own[node] == theirs[first + node]
            if fits:
                out[0, index] += counts[chain, 0]
                out[1, index] += counts[chain, 1]


def beside_ends(
    structures: Structures, reference: Integers, introns: Introns
) -> dict[str, Integers]:
    """The strongest junctions that would explain why a start or a stop is not the reference's."""
    begins, ends = structures.begins, structures.ends
    order = np.argsort(introns.end, kind="stable")
    by_end = (introns.end[order], introns.start[order], introns.reads[order])
    by_start = (introns.start, -introns.end, introns.reads)
    moved = begins != begins[reference]
    queries = {
        # One that ends shortly before a later start, and cuts the reference's start out.
        "junction_over_start": (by_end, begins[reference], begins, begins[reference]),
        "junction_to_start": (by_end, np.where(moved, begins - _END_EXON, begins), begins, begins),
        "junction_over_stop": (by_start, ends - 1, ends[reference], -ends[reference]),
    }
    found = {}
    for name, ((near, far, reads), low, high, limit) in queries.items():
        found[name] = np.zeros(len(begins), np.int64)
        first, last = np.searchsorted(near, [low, high], side="right")
        _strongest(first, last, limit, far, reads, found[name])
    return found


@compiled
def _strongest(
    first: Integers, last: Integers, limit: Integers, far: Integers, reads: Integers, out: Integers
) -> None:
    for index in range(len(first)):
        for row in range(first[index], last[index]):
            if far[row] <= limit[index]:
                out[index] = max(out[index], reads[row])
