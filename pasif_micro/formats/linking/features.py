"""The genes and transcripts that a file's rows imply, and how to find one by its id."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from pasif_micro.formats.gff import Row
from pasif_micro.formats.row_types import kind_of
from pasif_micro.genes import STRANDS, Interval

_AFTER_PREFIX = re.compile(r"[_.:|-]")


@dataclass(eq=False, slots=True)
class Feature:
    """A gene or a transcript. It points to the given rows, and never alters them."""

    name: str  # as its children write it; files repeat names
    place: Row  # its own row, or else the first that implies it
    row: Row | None = None
    is_gene: bool = False
    gene: Feature | None = None
    parts: list[Row] = field(default_factory=list)
    id: str = ""  # unique among the file's genes, or among its transcripts

    def of_kind(self, *kinds: str) -> list[Row]:
        return [part for part in self.parts if kind_of(part.type) in kinds]

    @property
    def parent(self) -> Feature:
        """The gene of a linked transcript."""
        assert self.gene
        return self.gene

    @property
    def span(self) -> Interval:
        rows = self.parts or [self.place]
        return min([row.start for row in rows]), max([row.end for row in rows])


def gap(row: Row, span: Interval) -> int:
    """Zero where they overlap or touch."""
    return max(row.start - span[1], span[0] - row.end, 0)


def opposed(one: Row, other: Row) -> bool:
    return one.strand != other.strand and one.strand in STRANDS and other.strand in STRANDS


def other_gene(one: Row, other: Row) -> bool:
    return len({one.first("gene_id"), other.first("gene_id")} - {""}) > 1


class FeatureIndex:
    """Features by name. Where a name is repeated, place and then file order decide."""

    def __init__(self) -> None:
        self._named: dict[tuple[str, str], list[Feature]] = defaultdict(list)

    def add(self, feature: Feature) -> Feature:
        self._named[feature.name, feature.place.seqid].append(feature)
        return feature

    def find(self, name: str, child: Row, is_gene: bool = False) -> Feature | None:
        found = self._named.get((name, child.seqid))
        if not found:
            return None
        if len(found) == 1:
            return None if is_gene and found[0].row is child else found[0]

        def misfit(feature: Feature) -> tuple[int, ...]:
            row = feature.place
            return (
                is_gene and row is child,
                opposed(row, child),
                gap(row, (child.start, child.end)),
                feature.is_gene != is_gene,
                child.start < row.start or child.end > row.end,
                row.is_gtf and other_gene(row, child),
                row.source != child.source,
                row.line > child.line,
                abs(row.line - child.line),
            )

        latest = found[bisect_left(found, child.line, key=lambda each: each.place.line) - 1]
        return min(found, key=misfit) if any(misfit(latest)[:-1]) else latest


class Childless:
    """Rows that nothing names. One may be the parent of rows that spell its id another way."""

    def __init__(self, features: Iterable[Feature]) -> None:
        self._by_clue: dict[tuple[str, object], list[Feature]] = defaultdict(list)
        self._taken: set[Feature] = set()
        for feature in features:
            row = feature.place
            for clue in (*_endings(feature.name), (row.start, row.end)):
                self._by_clue[row.seqid, clue].append(feature)

    def adopt(self, name: str, child: Row, span: Interval) -> Feature | None:
        """The one at `span` whose id differs by a prefix; or else one with just that extent."""
        endings = list(_endings(name))
        for clue in (*endings, span):
            fitting = [
                feature
                for feature in self._by_clue.get((child.seqid, clue), ())
                if feature not in self._taken
                and not opposed(feature.place, child)
                and not gap(feature.place, span)
                and (clue in (name, span) or feature.name == clue)
            ]
            if fitting:
                found = min(fitting, key=lambda each: _distance(each.place, child, span))
                self._taken.add(found)
                return found
        return None


def _distance(row: Row, child: Row, span: Interval) -> tuple[int, bool, int]:
    overhang = abs(row.start - span[0]) + abs(row.end - span[1])
    return overhang, row.line > child.line, abs(row.line - child.line)


def _endings(name: str) -> Iterator[str]:
    yield name
    for separator in _AFTER_PREFIX.finditer(name):
        yield name[separator.end() :]
