"""Make a new CDS a whole transcript of its gene, on the pattern of the closest given one."""

from collections.abc import Sequence
from typing import NamedTuple

from pasif_micro.events import transcript_differences
from pasif_micro.genes import (
    Chain,
    Transcript,
    clipped,
    introns_of,
    merged,
    oriented,
    subtracted,
    total_length,
)


class Placed(NamedTuple):
    """Chains run from 5' to 3', as `oriented` gives them for the sequence's length."""

    beside: Transcript
    exons: Chain
    events: list[str]


def placed(cds: Chain, given: Sequence[Transcript], length: int) -> Placed:
    """`cds` runs from 5' to 3' on a sequence of `length`. The earlier of equals is the closest."""
    patterns = [
        (oriented(t.cds, t.strand, length), oriented(t.exons or t.cds, t.strand, length))
        for t in given
    ]

    def distance(index: int) -> tuple[int, int, int]:
        theirs, their_exons = patterns[index]
        exons = merged([*leader_in(cds, their_exons), *cds, *trailer_in(cds, their_exons)])
        return (
            len(set(introns_of(exons)) ^ set(introns_of(their_exons)))
            + (cds[0][0] != theirs[0][0]),
            len(set(introns_of(cds)) ^ set(introns_of(theirs))),
            total_length([*subtracted(cds, theirs), *subtracted(theirs, cds)]),
        )

    order = sorted(range(len(given)), key=distance)
    theirs, their_exons = patterns[order[0]]
    # An end that the closest does not reach may still be that of another transcript.
    leaders = [their_exons, *(e for c, e in (patterns[i] for i in order) if c[0][0] == cds[0][0])]
    trailers = [
        their_exons,
        *(e for c, e in (patterns[i] for i in order) if c[-1][1] == cds[-1][1]),
    ]
    leader = next(filter(None, (leader_in(cds, each) for each in leaders)), ())
    trailer = next(filter(None, (trailer_in(cds, each) for each in trailers)), ())
    exons = merged([*leader, *cds, *trailer])
    return Placed(given[order[0]], exons, transcript_differences(theirs, their_exons, cds, exons))


def leader_in(cds: Chain, exons: Chain) -> Chain:
    start = cds[0][0]
    return clipped(exons, exons[0][0], start) if clipped(exons, start, start + 1) else ()


def trailer_in(cds: Chain, exons: Chain) -> Chain:
    """The mRNA goes on from the stop, and so keeps the rest of an intron that the CDS ran into."""
    stop = cds[-1][1]
    if not clipped(exons, *cds[-1]):
        return ()
    onward = clipped(exons, stop, exons[-1][1])
    if onward and not clipped(exons, stop - 1, stop):
        return ((stop, onward[0][1]), *onward[1:])
    return onward
