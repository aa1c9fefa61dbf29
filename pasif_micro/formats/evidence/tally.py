"""What evidence files show, counted, in one form for every format."""

from collections import Counter
from enum import StrEnum
from typing import NamedTuple

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import STRANDS, Chain, Interval


class Kind(StrEnum):
    INTRON = "intron"
    PROTEIN_INTRON = "protein_intron"
    READ_CHAIN = "read_chain"
    TRANSCRIPT_CHAIN = "transcript_chain"
    CODING = "protein_coding"
    START = "protein_start"
    STOP = "protein_stop"


INTRONS = (Kind.INTRON, Kind.PROTEIN_INTRON)
CHAINS = (Kind.READ_CHAIN, Kind.TRANSCRIPT_CHAIN)


class Finding(NamedTuple):
    """A chain runs from its first intron to its last, so that reads of any length share it."""

    seqid: str
    start: int
    end: int
    strand: str
    kind: Kind
    phase: int = 0
    introns: Chain = ()

    @property
    def strands(self) -> tuple[str, ...]:
        return (self.strand,) if self.strand in STRANDS else STRANDS


class Tally:
    def __init__(self) -> None:
        self.counts: dict[Finding, float] = {}  # of reads, proteins or transcripts, by the kind
        self.outer_ends: dict[Finding, Interval] = {}  # the furthest that each chain's exons reach
        self.lengths: dict[str, int] = {}  # of the sequences, where the file states them
        self.left_out: Counter[str] = Counter()

    def add(self, finding: Finding, count: float, outer_ends: Interval | None = None) -> None:
        if not count:
            return
        if finding.strand not in STRANDS:
            finding = finding._replace(strand=".")
        self.counts[finding] = self.counts.get(finding, 0.0) + count
        if outer_ends:
            start, end = self.outer_ends.get(finding, outer_ends)
            self.outer_ends[finding] = min(start, outer_ends[0]), max(end, outer_ends[1])

    def update(self, other: Tally) -> None:
        for finding, count in other.counts.items():
            self.add(finding, count, other.outer_ends.get(finding))


def chain_finding(seqid: str, introns: Chain, strand: str, kind: Kind) -> Finding:
    return Finding(seqid, introns[0][0], introns[-1][1], strand, kind, introns=introns)


def count_in(path: FilePath, line: int, text: str, what: str = "the intron's reads") -> float:
    if not (text.replace(".", "", 1).isdecimal() and len(text) < 40):
        raise FormatError(path, line, f"the score must be {what}, not {text[:20]!r}")
    return float(text)
