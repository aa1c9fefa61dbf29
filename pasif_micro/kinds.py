"""The kinds of site and of base, numbered once for sensors, labels, graphs and features."""

from enum import IntEnum


class Site(IntEnum):
    """A place between two bases where a path changes state, in their order at one position.

    The OPEN and CUT kinds stand at the ends of a piece, for a gene that runs off it inside an
    intron or an exon.
    """

    SOURCE = 0
    OPEN_DONOR = 1
    OPEN_ACCEPTOR = 2
    STOP = 3
    DONOR = 4
    ACCEPTOR = 5
    START = 6
    CUT_DONOR = 7
    CUT_ACCEPTOR = 8
    SINK = 9


MOTIF_SITES = (Site.START, Site.STOP, Site.DONOR, Site.ACCEPTOR)  # the ones that sensors score
SPLICE_SITES = (Site.DONOR, Site.ACCEPTOR)
MOTIF_BEFORE = {Site.START: 0, Site.STOP: 3, Site.DONOR: 0, Site.ACCEPTOR: 2}  # bases


class State(IntEnum):
    """What a base is to the genes of one strand."""

    INTERGENIC = 0
    INTRON = 1
    CODING_0 = 2  # a codon's first base
    CODING_1 = 3
    CODING_2 = 4
    UTR5 = 5
    UTR3 = 6
    UTR_INTRON = 7
    OTHER_STRAND = 8  # coding there


CODING_STATES = (State.CODING_0, State.CODING_1, State.CODING_2)
SPAN_STATES = (State.INTRON, *CODING_STATES)  # between a start and its stop
OUTSIDE_STATES = (State.UTR5, State.UTR3, State.UTR_INTRON, State.OTHER_STRAND)


def names(kinds: type[IntEnum] | tuple[IntEnum, ...]) -> tuple[str, ...]:
    """As model files and feature tables spell them."""
    return tuple(kind.name.lower() for kind in kinds)
