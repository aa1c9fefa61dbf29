"""The report's totals and charts."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean, median_low
from typing import NamedTuple

from pasif_micro.evaluation.report_genes import (
    EVENT_MEANINGS,
    SUPPORT_LEVELS,
    Entry,
    Isoform,
    in_words,
    support_level,
)
from pasif_micro.evaluation.report_sizes import SIZES, Size
from pasif_micro.evaluation.utrs import has_utr
from pasif_micro.formats.intron_support import supported_count
from pasif_micro.genes import Gene, introns_of

_MOST_ISOFORMS = 6
_HISTOGRAM_BINS, _CALIBRATION_BINS = 10, 5


class Total(NamedTuple):
    label: str
    value: int
    out_of: int = 0


class Chart(NamedTuple):
    """Counts by series, then by label. A series with nothing in it is left out."""

    title: str
    heading: str
    labels: Sequence[str]
    series: Mapping[str, Counter[str]]
    note: str = ""
    medians: Sequence[int] = ()


class Point(NamedTuple):
    """The isoforms in one range of probability."""

    label: str
    isoforms: int
    predicted: float
    observed: float


def totals(entries: Sequence[Entry]) -> list[Total]:
    genes, isoforms = len(entries), [isoform for entry in entries for isoform in entry.isoforms]
    introns = {
        (entry.gene.seqid, entry.gene.strand, intron): support
        for entry in entries
        for isoform in entry.isoforms
        for intron, support in zip(introns_of(isoform.exons), isoform.support, strict=False)
    }
    scored = sum(isoform.probability is not None for isoform in isoforms)
    figures = [
        Total("genes", genes),
        Total("isoforms", len(isoforms)),
        Total("genes with an alternative", sum(bool(e.alternatives) for e in entries), genes),
        Total("single-exon genes", sum(entry.is_single_exon for entry in entries), genes),
        Total("partial genes", sum(not entry.gene.primary.complete for entry in entries), genes),
    ]
    if any(entry.repeat_overlap is not None for entry in entries):
        figures.append(Total("genes in repeats", sum(e.lies_in_repeats for e in entries), genes))
    if introns:
        count = supported_count(list(introns.values()))
        figures.append(Total("supported introns", count, len(introns)))
    where_any = [
        Total("genes with a UTR", sum(has_utr(entry.gene.primary) for entry in entries), genes),
        Total("isoforms added to those given", scored if scored < len(isoforms) else 0),
        Total(
            "bases in the median CDS", median_low([e.isoforms[0].length for e in entries] or [0])
        ),
        Total("likely NMD targets", sum(i.is_decay_target for i in isoforms), len(isoforms)),
    ]
    return figures + [total for total in where_any if total.value]


def size_charts(genes: Sequence[Gene], reference: Sequence[Gene]) -> list[Chart]:
    return _filled([_size_chart(size, genes, reference) for size in SIZES])


def _size_chart(size: Size, genes: Sequence[Gene], reference: Sequence[Gene]) -> Chart:
    labels = [
        f"{start:,}"
        if end == start + 1
        else f"{start:,} to {end - 1:,}"
        if start
        else f"under {end:,}"
        for start, end in pairwise(size.bin_starts)
    ] + [f"{size.bin_starts[-1]:,} or more"]
    values = {
        name: [value for gene in each for value in size.of(gene)]
        for name, each in ((size.counted, genes), ("Reference", reference))
    }
    series = {
        name: Counter(labels[bisect_right(size.bin_starts, value) - 1] for value in each)
        for name, each in values.items()
    }
    medians = [median_low(each) for each in values.values() if each]
    return Chart(size.title, size.unit, labels, series, medians=medians)


def isoform_charts(entries: Sequence[Entry]) -> list[Chart]:
    events: dict[str, Counter[str]] = {"Predicted": Counter(), "Given": Counter()}
    for isoform in (isoform for entry in entries for isoform in entry.alternatives):
        series = "Given" if isoform.probability is None else "Predicted"
        events[series].update(map(in_words, isoform.events))
    sizes = [*map(str, range(1, _MOST_ISOFORMS)), f"{_MOST_ISOFORMS} or more"]
    ranges = _ranges(_HISTOGRAM_BINS)
    every = [
        Chart(
            "Events by kind",
            "Event",
            list(map(in_words, EVENT_MEANINGS)),
            events,
            "How alternative isoforms differ from their gene's primary. One may have several.",
        ),
        Chart(
            "Probabilities",
            "Probability",
            ranges,
            {
                kind: Counter(ranges[_bin(isoform, len(ranges))] for isoform in isoforms)
                for kind, isoforms in _scored(entries).items()
            },
            "Isoforms by the probability that the whole CDS is exactly right.",
        ),
        Chart(
            "Isoforms of a gene",
            "Isoforms",
            sizes,
            {"Genes": Counter(sizes[min(len(e.alternatives), len(sizes) - 1)] for e in entries)},
            "Isoforms that differ only in their UTRs count as one.",
        ),
        Chart(
            "Evidence",
            "Supported",
            SUPPORT_LEVELS,
            {
                kind: Counter(filter(None, (support_level(each.support) for each in isoforms)))
                for kind, isoforms in _scored(entries).items()
            },
            "Spliced isoforms, by their introns that have a read or a protein.",
        ),
    ]
    return _filled(every)


def _filled(every: Sequence[Chart]) -> list[Chart]:
    filled = [c._replace(series={k: v for k, v in c.series.items() if v}) for c in every]
    return [chart for chart in filled if chart.series]


def calibration(entries: Sequence[Entry]) -> dict[str, list[Point]]:
    """How often isoforms of each probability are in the reference, if there is one."""
    curves = {
        kind: list(_points([i for i in isoforms if i.in_reference is not None]))
        for kind, isoforms in _scored(entries).items()
    }
    return {kind: points for kind, points in curves.items() if points}


def _points(isoforms: Sequence[Isoform]) -> Iterable[Point]:
    for number, label in enumerate(_ranges(_CALIBRATION_BINS)):
        if inside := [i for i in isoforms if _bin(i, _CALIBRATION_BINS) == number]:
            predicted = fmean(isoform.probability or 0 for isoform in inside)
            yield Point(label, len(inside), predicted, fmean(bool(i.in_reference) for i in inside))


def _scored(entries: Sequence[Entry]) -> dict[str, list[Isoform]]:
    scored = [i for entry in entries for i in entry.isoforms if i.probability is not None]
    return {
        "Primary": [isoform for isoform in scored if isoform.is_primary],
        "Alternative": [isoform for isoform in scored if isoform.is_alternative],
    }


def _ranges(count: int) -> list[str]:
    return [f"{number / count:.1f} to {(number + 1) / count:.1f}" for number in range(count)]


def _bin(isoform: Isoform, count: int) -> int:
    return min(int((isoform.probability or 0) * count), count - 1)
