"""What every sensor gives: for each base of one strand, a row of log odds.

Scores are 16-bit fixed point. Sums of them are exact, so they do not depend on where a window
begins.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import Bases, GeneticCode
from pasif_micro.kinds import MOTIF_SITES, OUTSIDE_STATES, SPAN_STATES, Site, names

Scores = NDArray[np.int16]
Signals = NDArray[np.uint8]


class Trait(IntEnum):
    """More about a site, each as log odds. Only the first two apply to starts and stops."""

    MINOR = 0  # some isoform has it, if the gene's longest does not
    OPTIONAL = 1  # some isoform lacks it, if it is real
    COVERED = 2  # an exon of another mRNA runs over it, if it is real
    UNTRANSLATED = 3  # it is spliced in a UTR, if not in a CDS
    SEEN = 4  # RNA-seq has a junction there
    USAGE = 5  # the log of that junction's reads, scaled from 0 to 1


USUAL_TRAITS = (-5.0, -1.5, -2.5, -5.0, -5.0, -5.0)

# A site's scores stand at the first base of its motif: ATG, GT or GC, AG, or the stop codon. A
# splice site has one for each number of a codon's bases before the intron.
SITE_CLASSES = {
    Site.START: ("start",),
    Site.STOP: ("stop",),
    Site.DONOR: ("donor_0", "donor_1", "donor_2"),
    Site.ACCEPTOR: ("acceptor_0", "acceptor_1", "acceptor_2"),
}
# States are log odds against "not in a coding span". A variable base codes in some isoforms of its
# gene and not in others.
STATE_SCORES = (*names(SPAN_STATES), "variable")
COLUMNS = (*(name for kind in MOTIF_SITES for name in SITE_CLASSES[kind]), *STATE_SCORES)
COLUMNS += names(Trait)  # of the site whose motif begins here, whatever its kind
# Beyond a coding span, states are log odds against intergenic DNA.
TRANSCRIPT_ENDS = ("near_first_base", "near_last_base")
COLUMNS += (*names(OUTSIDE_STATES), *TRANSCRIPT_ENDS)

SITE_COLUMN = {kind: COLUMNS.index(classes[0]) for kind, classes in SITE_CLASSES.items()}
START_COLUMN, STOP_COLUMN, DONOR_COLUMN, ACCEPTOR_COLUMN = SITE_COLUMN.values()
INTRON_COLUMN, CODING_COLUMN, VARIABLE_COLUMN, TRAIT_COLUMN = map(
    COLUMNS.index, ("intron", "coding_0", "variable", "minor")
)
UTR_COLUMN = TRAIT_COLUMN + len(Trait)
SITE_COLUMN_COUNT = sum(map(len, SITE_CLASSES.values()))

UNIT = 256
NO_SITE = -40 * UNIT
STATE_LIMIT = 8.0


class Wanted(NamedTuple):
    """The part of a row of bases that scores are wanted for."""

    skipped: int
    scores: Scores  # to be filled: a row for each base after those


class Sensors(Protocol):
    code: GeneticCode
    margin: int  # context wanted on each side of a stretch
    multiple: int  # rows are padded with N to a multiple of this length
    is_anchored: bool  # the DNA decides where those multiples begin, and not the sequence's start

    def score(self, bases: Bases, wanted: Sequence[Wanted], signals: Signals | None = None) -> None:
        """For bases of shape (rows, length)."""
        ...
