"""Move the evidence of some stretches to where they lie on a track."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np

from pasif_micro.dna import Stretch
from pasif_micro.evidence.strands import Evidence
from pasif_micro.genes import hull
from pasif_micro.sensors.support import Integers, Layer, Layers, Support, rows_of
from pasif_micro.sensors.track import Track

_FAR_BEFORE, _FAR_AFTER = -1, 1 << 31


def with_evidence(
    track: Track,
    stretches: Sequence[Stretch],
    evidence: Evidence | None,
    shifts: Integers | None = None,
) -> Track:
    """`shifts` are for a track that was scored from copies of the stretches."""
    if evidence is None:
        return track
    runs: dict[tuple[str, str, int], tuple[int, int]] = {}
    moves = (track.shifts if shifts is None else shifts).tolist()
    for (seqid, _, strand, start, end), shift in zip(stretches, moves, strict=True):
        span = (start, end)
        if (seqid, strand) in evidence.strands:
            runs[seqid, strand, shift] = hull(span, runs.get((seqid, strand, shift), span))
    parts = [
        _moved(evidence.strands[seqid, strand].support, *span, shift)
        for (seqid, strand, shift), span in sorted(runs.items(), key=lambda r: r[1][0] + r[0][2])
    ]
    if not parts:
        return track
    *tables, chains = zip(*parts, strict=True)
    joined: list[Any] = [type(t[0])(*map(np.concatenate, zip(*t, strict=True))) for t in tables]
    joined[0] = rows_of(joined[0], np.lexsort((joined[0].end, joined[0].start)))
    return track._replace(support=Support._make([*joined, [c for part in chains for c in part]]))


def _moved(support: Support, low: int, high: int, shift: int) -> Support:
    def within(starts: Integers) -> slice:
        return slice(*np.searchsorted(starts, [low, high]))

    # A junction that leaves the stretch still speaks for the site that it has there.
    begins, ends = ((low < at) & (at < high) for at in support.introns[:2])
    introns = support.introns._replace(
        start=np.where(begins, support.introns.start + shift, _FAR_BEFORE),
        end=np.where(ends, support.introns.end + shift, _FAR_AFTER),
    )
    starts, stops = (rows_of(each, within(each.start)) for each in (support.starts, support.stops))
    first, last = np.searchsorted(support.layers.start, [low + 1, high])
    edges = np.concatenate([[low], support.layers.start[first:last], [high]])
    levels = np.pad(support.layers.levels[first - 1 : last], [(0, 1), (0, 0)])
    levels[:, Layer.CODING :] = np.roll(levels[:, Layer.CODING :], shift, axis=1)
    before = bisect_left(support.chains, high, key=lambda chain: chain.ends[0])
    return Support(
        rows_of(introns, begins | ends),
        starts._replace(start=starts.start + shift),
        stops._replace(start=stops.start + shift),
        Layers(edges + shift, levels),
        [
            chain._replace(
                ends=chain.ends.clip(low - 1, high + 1) + shift,
                reading_frame=chain.reading_frame.clip(low - 1, high + 1) + shift,
            )
            for chain in support.chains[:before]
            if chain.ends[-1] > low
        ],
    )
