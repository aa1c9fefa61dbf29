"""The table that evidence-collect writes."""

import re
from collections.abc import Iterable
from itertools import pairwise
from urllib.parse import unquote

import numpy as np

from pasif_micro.errors import FormatError
from pasif_micro.formats.attributes import percent
from pasif_micro.formats.bed import data_rows, whole_numbers
from pasif_micro.formats.evidence.tally import CHAINS, Finding, Kind, Tally, chain_finding, count_in
from pasif_micro.formats.files import FilePath, create_text
from pasif_micro.genes import Interval

HEADING = ["sequence", "start", "end", "strand", "kind", "count", "phase", "introns"]
_KINDS = {kind.value: kind for kind in Kind}
_RESERVED = re.compile(r'^#|"|%(?=[0-9A-Fa-f]{2})')


def write_table(path: FilePath, tally: Tally, seqids: Iterable[str]) -> None:
    """Rows are sorted by place, with the sequences in the order of `seqids`."""
    order = {seqid: number for number, seqid in enumerate(seqids)}

    def span(finding: Finding) -> Interval:
        return tally.outer_ends.get(finding, (finding.start, finding.end))

    with create_text(path) as out:
        print(*HEADING, sep="\t", file=out)
        for finding in sorted(tally.counts, key=lambda each: (order[each.seqid], span(each), each)):
            start, end = span(finding)
            seqid = _RESERVED.sub(percent, finding.seqid)
            count = np.format_float_positional(tally.counts[finding], trim="-")
            phase = finding.phase if finding.kind == Kind.CODING else "."
            introns = ",".join(f"{left + 1}-{right}" for left, right in finding.introns) or "."
            out.write(
                f"{seqid}\t{start + 1}\t{end}\t{finding.strand}\t{finding.kind}\t"
                f"{count}\t{phase}\t{introns}\n"
            )


def read_table(path: FilePath) -> Tally:
    tally = Tally()
    for line, cells in data_rows(path):
        if cells == HEADING:  # tables that were joined have several
            continue
        if len(cells) == len(HEADING) and cells[4] not in _KINDS:
            raise FormatError(
                path, line, f"the kind {cells[4][:30]!r} is unknown; correct it, or upgrade"
            )
        if not (found := _finding(cells)):
            raise FormatError(
                path, line, "this row is not as evidence-collect writes it; is the file cut short?"
            )
        tally.add(found[0], count_in(path, line, cells[5], "a count"), found[1])
    return tally


def _finding(cells: list[str]) -> tuple[Finding, Interval | None] | None:
    """A row's finding, and its outer ends if it is a chain."""
    span = whole_numbers(cells[1:3])
    if len(cells) != len(HEADING) or not (span and 0 < span[0] <= span[1]):
        return None
    strand, name, _, phase, listed = cells[3:]
    seqid, start, end, kind = unquote(cells[0]), span[0] - 1, span[1], _KINDS[name]
    phases = ("0", "1", "2") if kind == Kind.CODING else (".",)
    if strand not in ("+", "-", ".") or phase not in phases:
        return None
    if kind not in CHAINS:
        return Finding(seqid, start, end, strand, kind, phases.index(phase)), None
    pairs = [whole_numbers(intron.split("-")) for intron in listed.split(",")]
    if any(len(pair) != 2 for pair in pairs):
        return None
    introns = tuple((first - 1, last) for first, last in pairs)
    if any(a > b for a, b in pairwise([start, *(at for pair in introns for at in pair), end])):
        return None
    return chain_finding(seqid, introns, strand, kind), (start, end)
