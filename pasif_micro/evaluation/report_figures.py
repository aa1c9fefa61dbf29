"""The report's totals and charts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean, median_low
from typing import NamedTuple

from pasif_micro.evaluation.report_genes import EVENT_MEANINGS, Entry, Isoform, in_words

_MOST_ISOFORMS = 6
_HISTOGRAM_BINS, _CALIBRATION_BINS = 10, 5


class Chart(NamedTuple):
    """Counts by series, then by label. A series with nothing in it is left out."""

    title: str
    heading: str
    labels: Sequence[str]
    series: Mapping[str, Counter[str]]
    note: str


class Point(NamedTuple):
    """The isoforms in one range of probability."""

    label: str
    isoforms: int
    predicted: float
    observed: float


def totals(entries: Sequence[Entry]) -> dict[str, int]:
    isoforms = [isoform for entry in entries for isoform in entry.isoforms]
    lengths = [entry.isoforms[0].length for entry in entries]
    figures = {
        "genes": len(entries),
        "isoforms": len(isoforms),
        "genes with an alternative isoform": sum(bool(entry.alternatives) for entry in entries),
    }
    scored = sum(isoform.probability is not None for isoform in isoforms)
    where_any = {
        "isoforms added to those given": scored if scored < len(isoforms) else 0,
        "bases in the median CDS": median_low(lengths or [0]),
        "isoforms likely to be degraded (NMD)": sum(i.is_decay_target for i in isoforms),
        "partial genes": sum(not entry.gene.primary.complete for entry in entries),
        "genes mostly in repeats": sum(entry.lies_in_repeats for entry in entries),
    }
    return figures | {label: value for label, value in where_any.items() if value}


def charts(entries: Sequence[Entry]) -> list[Chart]:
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
    ]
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
