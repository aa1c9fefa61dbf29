"""The shapes of a gene's isoforms and of the reference's, as SVG paths on one shared axis."""

from itertools import pairwise
from math import sqrt
from typing import NamedTuple

from pasif_micro.evaluation.report_genes import Entry, Isoform, Known
from pasif_micro.formats.intron_support import Support
from pasif_micro.genes import Chain, clipped, introns_of, merged

WIDTH = 1000
_LEAST_WIDTH = 5  # so that a shift of three bases shows
_DIGIT_WIDTH = 15  # of a count, where the page is at its narrowest


class Shapes(NamedTuple):
    line: str
    supported: str = ""
    unsupported: str = ""
    exons: str = ""
    coding: str = ""
    gained: str = ""
    lost: str = ""


class Drawing(NamedTuple):
    shapes: Shapes
    counts: list[tuple[int, str]]  # over the middles of supported introns


def draw(entry: Entry) -> list[Drawing]:
    """The isoforms, and then the reference's transcripts."""
    rows: list[Isoform | Known] = [*entry.isoforms, *entry.known]
    x = _axis([chain for row in rows for chain in (row.exons, row.coding)])

    def boxes(chain: Chain, top: int, height: int, least: int = 1) -> str:
        spans = ((x[start], max(x[end] - x[start], least)) for start, end in chain)
        return "".join([f"M{left} {top}h{width}v{height}h-{width}z" for left, width in spans])

    def plain(exons: Chain, coding: Chain) -> Shapes:
        return Shapes(
            line=f"M{x[exons[0][0]]} 10H{x[exons[-1][1]]}",
            exons=boxes(exons, 7, 6) if exons != coding else "",
            coding=boxes(coding, 3, 14),
        )

    def marked(isoform: Isoform) -> Drawing:
        spans = ((x[start], x[end]) for start, end in introns_of(isoform.exons))
        introns = list(zip(spans, isoform.support, strict=False))
        shapes = plain(isoform.exons, isoform.coding)._replace(
            gained=boxes(isoform.gained, 1, 18, _LEAST_WIDTH),
            lost=boxes(isoform.lost, 3, 14, _LEAST_WIDTH),
        )
        if introns:
            supported, unsupported = (
                "".join([f"M{a} 10H{b}" for (a, b), each in introns if each.is_supported == wanted])
                for wanted in (True, False)
            )
            shapes = shapes._replace(line="", supported=supported, unsupported=unsupported)
        return Drawing(shapes, _counts(introns))

    known = [Drawing(plain(each.exons, each.coding), []) for each in entry.known]
    return [*map(marked, entry.isoforms), *known]


def count_text(support: Support) -> str:
    return "/".join([str(count) for count in support if count is not None])


def _counts(introns: list[tuple[tuple[int, int], Support]]) -> list[tuple[int, str]]:
    """A count that would touch the one before it is left out."""
    counts, free_from = [], -WIDTH / 2
    for (left, right), support in introns:
        middle, text = (left + right) // 2, count_text(support)
        reach = _DIGIT_WIDTH * (len(text) + 0.5) / 2
        if support.is_supported and middle - reach >= free_from:
            counts.append((middle, text))
            free_from = middle + reach
    return counts


def _axis(chains: list[Chain]) -> dict[int, int]:
    """Where each end of an exon is drawn. Long stretches with no exon are shortened."""
    pieces = {piece for chain in chains for piece in chain}
    exonic, ends = merged(pieces), sorted({end for piece in pieces for end in piece})
    distance = {ends[0]: 0.0}
    for start, end in pairwise(ends):
        length = end - start
        shown = length if clipped(exonic, start, end) else min(length, 70 + 3 * sqrt(length))
        distance[end] = distance[start] + shown
    scale = WIDTH / distance[ends[-1]]
    return {end: round(scale * shown) for end, shown in distance.items()}
