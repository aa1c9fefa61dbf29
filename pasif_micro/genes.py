"""Genes, transcripts and places on a genome.

Coordinates are 0-based and half-open. Objects hold them on the forward strand; algorithms see one
strand from 5' to 3', and `oriented` converts in both directions.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import NamedTuple

Interval = tuple[int, int]
Chain = tuple[Interval, ...]
STRANDS = ("+", "-")


class Region(NamedTuple):
    seqid: str
    start: int
    end: int
    strand: str = "."  # "." is both strands


@dataclass(frozen=True, slots=True)
class Transcript:
    """One isoform. `cds` includes the stop codon; `exons` adds the UTRs where they are known."""

    id: str
    seqid: str
    strand: str
    cds: Chain
    exons: Chain = ()
    phase: int = 0
    has_start: bool = True
    has_stop: bool = True
    probability: float | None = None
    cds_probabilities: tuple[float, ...] = ()
    coding_sequence: str = field(default="", repr=False)
    protein: str = field(default="", repr=False)
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    has_phase: bool = True  # an annotation may leave the phase to be found from the genome
    recoded: tuple[tuple[int, str], ...] = ()  # a base of each read-through stop, and its residue

    @property
    def start(self) -> int:
        return (self.exons or self.cds)[0][0]

    @property
    def end(self) -> int:
        return (self.exons or self.cds)[-1][1]

    @property
    def cds_length(self) -> int:
        return total_length(self.cds)

    @property
    def complete(self) -> bool:
        return self.has_start and self.has_stop


@dataclass(frozen=True, slots=True)
class Gene:
    """The isoforms of one gene, the primary first."""

    id: str
    transcripts: tuple[Transcript, ...]
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def primary(self) -> Transcript:
        return self.transcripts[0]

    @property
    def seqid(self) -> str:
        return self.primary.seqid

    @property
    def strand(self) -> str:
        return self.primary.strand

    @property
    def start(self) -> int:
        return min(transcript.start for transcript in self.transcripts)

    @property
    def end(self) -> int:
        return max(transcript.end for transcript in self.transcripts)

    @property
    def coding_span(self) -> Interval:
        chains = [transcript.cds for transcript in self.transcripts]
        return min(cds[0][0] for cds in chains), max(cds[-1][1] for cds in chains)

    def distinct_isoforms(self) -> list[Transcript]:
        """The first transcript of each distinct CDS."""
        by_cds: dict[Chain, Transcript] = {}
        for transcript in self.transcripts:
            by_cds.setdefault(transcript.cds, transcript)
        return list(by_cds.values())


def oriented(chain: Sequence[Interval], strand: str, length: int) -> Chain:
    """Convert between forward coordinates and those of `strand`, on a sequence of `length`."""
    if strand == "-":
        return tuple([(length - end, length - start) for start, end in reversed(chain)])
    return tuple(chain)


def shifted(chain: Sequence[Interval], shift: int) -> Chain:
    return tuple([(start + shift, end + shift) for start, end in chain])


def introns_of(chain: Sequence[Interval]) -> Chain:
    return tuple([(before[1], after[0]) for before, after in pairwise(chain)])


def bases_before(cds: Sequence[Interval], phase: int) -> list[int]:
    """For each piece of a CDS from 5' to 3', and for its end: the bases since the first whole
    codon began. Modulo three, that is the phase of the intron there."""
    return list(accumulate((end - start for start, end in cds), initial=-phase))


def total_length(chain: Iterable[Interval]) -> int:
    return sum([end - start for start, end in chain])


def hull(*spans: Interval) -> Interval:
    return min(start for start, _ in spans), max(end for _, end in spans)


def merged(intervals: Iterable[Interval]) -> Chain:
    """The union of intervals, sorted, with touching ones joined."""
    union: list[Interval] = []
    for start, end in sorted(intervals):
        if union and start <= union[-1][1]:
            union[-1] = (union[-1][0], max(end, union[-1][1]))
        elif start < end:
            union.append((start, end))
    return tuple(union)


def clipped(chain: Sequence[Interval], start: int, end: int) -> Chain:
    """The parts of a sorted, disjoint chain that lie between `start` and `end`."""
    parts = []
    for index in range(bisect_right(chain, start, key=lambda piece: piece[1]), len(chain)):
        left, right = max(chain[index][0], start), min(chain[index][1], end)
        if left >= right:
            break
        parts.append((left, right))
    return tuple(parts)


def spliced_part(chain: Chain, start: int, end: int) -> Chain:
    """The pieces of a chain that hold bases `start` to `end` of its spliced sequence."""
    pieces, passed = [], 0
    for left, right in chain:
        low, high = max(start - passed, 0), min(end - passed, right - left)
        if low < high:
            pieces.append((left + low, left + high))
        passed += right - left
    return tuple(pieces)


def subtracted(intervals: Iterable[Interval], holes: Iterable[Interval]) -> Chain:
    """The union of `intervals`, less that of `holes`."""
    hole_chain = merged(holes)
    rest: list[Interval] = []
    for start, end in merged(intervals):
        rest += introns_of([(start, start), *clipped(hole_chain, start, end), (end, end)])
    return tuple(piece for piece in rest if piece[0] < piece[1])


def overlap_groups(spans: Sequence[Interval]) -> list[list[int]]:
    """Indices of spans, grouped where they overlap, from left to right."""
    groups: list[list[int]] = []
    reach = 0
    for index in sorted(range(len(spans)), key=spans.__getitem__):
        if not groups or spans[index][0] >= reach:
            groups.append([])
            reach = spans[index][1]
        groups[-1].append(index)
        reach = max(reach, spans[index][1])
    return groups


def by_sequence(regions: Iterable[Region]) -> dict[str, Chain]:
    """The union of regions on each sequence; empty for any other name."""
    intervals: dict[str, list[Interval]] = defaultdict(list)
    for region in regions:
        intervals[region.seqid].append((region.start, region.end))
    return defaultdict(tuple, {seqid: merged(spans) for seqid, spans in intervals.items()})


class FreeNames:
    """Hands out each name once; a repeat gets a number."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._uses = Counter(set(taken))

    def __contains__(self, name: str) -> bool:
        return name in self._uses

    def claim(self, name: str) -> str:
        self._uses[name] += 1
        return name if self._uses[name] == 1 else self.claim(f"{name}-{self._uses[name]}")

    def claim_for_gene(self, name: str) -> str:
        """GTF lets a gene share its id with a transcript; GFF3 does not."""
        return self.claim(f"gene:{name}" if name in self else name)
