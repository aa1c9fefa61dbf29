"""Where decoding starts and stops.

A long strand has zones at fixed distances from its 5' end, and is cut once in each, in the widest
space between the genes found there. So sequence and evidence alone decide the segments, and a
window is only a choice of how many of them to hold in memory at once.
"""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pasif_micro.dna import Stretch
from pasif_micro.genes import Interval, clipped, introns_of, merged, oriented
from pasif_micro.graph.genes_model import GenesModel
from pasif_micro.graph.sites import Integers, Pieces
from pasif_micro.sensors.support import Layer, Support, is_clear
from pasif_micro.sensors.track import TILE, Track

_ZONES_APART = 10


class Window(NamedTuple):
    """Whole segments of one strand. A border is a zone, or of no width at a region's end."""

    stretch: Stretch
    borders: Sequence[Interval]

    @property
    def leftmost(self) -> int:
        _, sequence, strand, start, end = self.stretch
        return len(sequence) - end if strand == "-" else start


def zone_width(max_intron: int) -> int:
    return TILE * max(round(max_intron / 1.5 / TILE), 1)


def windows_of(
    region: Stretch,
    zone: int,
    size: int,
    wanted: Sequence[Interval] | None,
    is_in_intron: Callable[[Interval], bool],
) -> list[Window]:
    """Windows of about `size` over a region, or over its segments that touch `wanted`."""
    seqid, sequence, strand, start, end = region
    spacing = _ZONES_APART * zone
    if end - start < spacing and wanted is None:
        return [Window(region, [(start, start), (end, end)])]
    first = -(-(start + zone) // spacing) * spacing
    borders, was_dropped = [(start, start)], False
    for at in range(first, end - 2 * zone, spacing):
        # Never two in a row, or false junctions could make a whole chromosome one segment.
        was_dropped = not was_dropped and is_in_intron((at, at + zone))
        borders += [(at, at + zone)] * (not was_dropped)
    borders.append((end, end))
    on_strand = None if wanted is None else oriented(wanted, strand, len(sequence))
    runs: list[list[Interval]] = []
    for left, right in pairwise(borders):
        if on_strand is None or any(low < right[1] and left[0] < high for low, high in on_strand):
            if not runs or runs[-1][-1] != left or right[0] - runs[-1][0][0] > size:
                runs.append([left])
            runs[-1].append(right)
    return [Window(Stretch(seqid, sequence, strand, run[0][0], run[-1][1]), run) for run in runs]


def segments(model: GenesModel, track: Track, windows: Sequence[Window]) -> tuple[Pieces, Integers]:
    """The pieces to decode, and each one's window."""
    sizes = [len(window.borders) for window in windows]
    owner = np.repeat(np.arange(len(windows)), sizes)
    borders = (
        np.array([b for window in windows for b in window.borders]) + track.shifts[owner, None]
    )
    cuts, is_open = borders[:, 0].copy(), np.ones(len(borders), np.bool_)
    zones = np.flatnonzero(borders[:, 1] > borders[:, 0])
    if len(zones):
        found = model.find_genes(track, Pieces.of([(a, b, True, True) for a, b in borders[zones]]))
        spans = np.stack([found.structures.begins, found.structures.ends], 1)
        for piece, zone in enumerate(zones):
            start, end = borders[zone]
            genes = list(map(tuple, spans[found.piece == piece].tolist()))
            cuts[zone], is_open[zone] = _cut(start, end, genes)
            if track.support:
                cut = _cut(start, end, clipped(merged(genes + _spanned(track.support)), start, end))
                if not cut[1]:
                    cuts[zone], is_open[zone] = cut
    inner = np.flatnonzero(np.diff(owner) == 0)
    return Pieces(cuts[inner], cuts[inner + 1], is_open[inner], is_open[inner + 1]), owner[inner]


def _spanned(support: Support) -> list[Interval]:
    """Where junctions lie that may be introns of genes which a zone has half in view."""
    starts, levels = support.layers
    reads, proteins = levels[:-1, [Layer.SPANNING_READS, Layer.SPANNING_PROTEINS]].T
    cells = np.flatnonzero(is_clear(reads, proteins))
    return list(zip(starts[cells].tolist(), starts[cells + 1].tolist(), strict=True))


def _cut(start: int, end: int, genes: Sequence[Interval]) -> tuple[int, bool]:
    """The place to cut a zone, and whether a gene had to be cut there."""
    middle = (start + end) // 2

    def merit(gap: Interval) -> float:
        # Near a zone's ends, a space may really be the intron of a gene that is half in view.
        return (gap[1] - gap[0]) * (1.1 - abs((gap[0] + gap[1]) / 2 - middle) / (middle - start))

    low, high = max(introns_of([(start, start), *genes, (end, end)]), key=merit)
    return ((low + high) // 2, False) if high > low else (middle, True)
