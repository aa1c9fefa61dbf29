"""Tell apart the transcripts that one id would join."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from pasif_micro.formats.gff import Row
from pasif_micro.formats.linking.features import Feature, gap
from pasif_micro.formats.row_types import CDS, EXON, START, STOP, kind_of
from pasif_micro.genes import Interval, clipped, introns_of, merged


class CdsLabel(NamedTuple):
    id: str
    product: str


def cds_label(row: Row) -> CdsLabel | None:
    get = row.attributes.get
    own, product = not row.is_gtf and get("ID"), get("Derives_from") or get("protein_id")
    if not (own or product):
        return None
    return CdsLabel(own[0] if own else "", product[0] if product else "")


def by_cds(transcript: Feature, labels: Mapping[int, CdsLabel]) -> list[Feature]:
    """A transcript for each CDS: GFF3 lets an mRNA have several. `labels` are by line."""
    if not labels or len({labels.get(row.line) for row in transcript.parts} - {None}) < 2:
        return [transcript]
    by_id: dict[str, list[Row]] = defaultdict(list)
    by_product: dict[str, list[Row]] = defaultdict(list)
    for row in transcript.of_kind(CDS):
        own, product = labels.get(row.line, ("", ""))
        by_id[own].append(row)
        by_product[product].append(row)
    if len(by_id) > 1 and "" not in by_id and not _name_pieces(by_id):
        groups = by_id
    elif len(by_product) > 1 and "" not in by_product:
        groups = by_product
    else:
        return [transcript]
    parts = {name: list(rows) for name, rows in groups.items()}
    for part in transcript.parts:
        if kind_of(part.type) != CDS:
            for name in _sharing(part, groups):
                parts[name].append(part)
    return [replace(transcript, name=name, parts=rows) for name, rows in parts.items()]


def _name_pieces(by_id: Mapping[str, list[Row]]) -> bool:
    """Whether the ids name the pieces of one CDS, as many programs have it, and not whole CDSs."""
    spans = [{(row.start, row.end) for row in rows} for rows in by_id.values()]
    if any(len(each) > 1 for each in spans):
        return False
    starts, ends = zip(*set.union(*spans), strict=True)
    # A frameshift, or a repeated stop codon, overlaps by less than two codons.
    return len(starts) == 1 or min(ends) - max(starts) < 6


def _sharing(part: Row, groups: Mapping[str, list[Row]]) -> list[str]:
    """Exons are shared, but a start or stop codon belongs to the CDS that ends nearest to it."""
    kind = kind_of(part.type)
    if kind not in (START, STOP):
        return list(groups)
    at_left = (kind == START) != (part.strand == "-")
    gaps = {}
    for name, rows in groups.items():
        end = min(row.start for row in rows) if at_left else max(row.end for row in rows)
        gaps[name] = gap(part, (end, end))
    return [name for name in gaps if gaps[name] == min(gaps.values())]


def by_copy(transcript: Feature) -> list[Feature]:
    """A transcript for each place: UCSC's tables, and joined files, use one id for several."""
    row = transcript.row
    if row and all(row.start <= part.start and part.end <= row.end for part in transcript.parts):
        return [transcript]
    between = _between_reading_frames(transcript) or _between_numberings(transcript)
    if not between:
        return [transcript]
    covered = merged((part.start, part.end) for part in transcript.parts)
    gaps = introns_of(covered)
    widest = (
        max(clipped(gaps, *span), key=lambda g: g[1] - g[0], default=span) for span in between
    )
    cuts = sorted(end for _, end in widest)
    copies: dict[int, list[Row]] = defaultdict(list)
    for part in transcript.parts:
        copies[bisect_right(cuts, part.start)].append(part)
    home = bisect_right(cuts, (row.start + row.end) // 2) if row else None
    return [
        replace(transcript, parts=parts)
        if number == home
        else Feature(transcript.name, parts[0], parts=parts)
        for number, parts in copies.items()
    ]


def _between_reading_frames(transcript: Feature) -> list[Interval]:
    """The gaps in a CDS that follow a stop codon, or come before a start codon."""
    starts, stops = transcript.of_kind(START), transcript.of_kind(STOP)
    if len(starts) < 2 and len(stops) < 2:
        return []
    left, right = (stops, starts) if transcript.parts[0].strand == "-" else (starts, stops)
    opening, closing = {row.start for row in left}, {row.end for row in right}
    in_opening, in_closing = {row.end for row in left}, {row.start for row in right}
    coding = merged((row.start, row.end) for row in transcript.of_kind(CDS, START, STOP))
    # An intron may also split the codon itself.
    return [
        (start, end)
        for start, end in introns_of(coding)
        if (start in closing and end not in in_closing)
        or (end in opening and start not in in_opening)
    ]


def _between_numberings(transcript: Feature) -> list[Interval]:
    """The gaps at which the exons' numbers begin again."""
    rows = transcript.of_kind(EXON) or transcript.of_kind(CDS)
    numbers = {(row.start, row.end): row.first("exon_number") for row in rows}
    if len(set(numbers.values())) == len(numbers) or not all(map(str.isdecimal, numbers.values())):
        return []
    if len(set(numbers.values())) == 1:  # a constant counts nothing
        return []
    gaps, seen = [], set()
    for before, after in pairwise(sorted(numbers)):
        seen.add(numbers[before])
        if numbers[after] in seen or abs(int(numbers[after]) - int(numbers[before])) != 1:
            gaps.append((before[1], after[0]))
            seen.clear()
    return gaps
