"""The shapes of a gene's isoforms, as SVG paths on one shared axis."""

from itertools import pairwise
from math import sqrt
from typing import NamedTuple

from pasif_micro.evaluation.report_genes import Entry
from pasif_micro.genes import Chain, clipped, merged

WIDTH = 1000
_LEAST_WIDTH = 5  # so that a shift of three bases shows


class Shapes(NamedTuple):
    line: str
    exons: str
    coding: str
    gained: str
    lost: str


def draw(entry: Entry) -> list[Shapes]:
    x = _axis(entry)

    def boxes(chain: Chain, top: int, height: int, least: int = 1) -> str:
        spans = ((x[start], max(x[end] - x[start], least)) for start, end in chain)
        return "".join([f"M{left} {top}h{width}v{height}h-{width}z" for left, width in spans])

    return [
        Shapes(
            line=f"M{x[isoform.exons[0][0]]} 10H{x[isoform.exons[-1][1]]}",
            exons=boxes(isoform.exons, 7, 6) if isoform.exons != isoform.coding else "",
            coding=boxes(isoform.coding, 3, 14),
            gained=boxes(isoform.gained, 1, 18, _LEAST_WIDTH),
            lost=boxes(isoform.lost, 3, 14, _LEAST_WIDTH),
        )
        for isoform in entry.isoforms
    ]


def _axis(entry: Entry) -> dict[int, int]:
    """Where each end of an exon is drawn. Long stretches with no exon are shortened."""
    pieces = [piece for isoform in entry.isoforms for piece in (*isoform.exons, *isoform.coding)]
    exonic, ends = merged(pieces), sorted({end for piece in pieces for end in piece})
    distance = {ends[0]: 0.0}
    for start, end in pairwise(ends):
        length = end - start
        shown = length if clipped(exonic, start, end) else min(length, 70 + 3 * sqrt(length))
        distance[end] = distance[start] + shown
    scale = WIDTH / distance[ends[-1]]
    return {end: round(scale * shown) for end, shown in distance.items()}
