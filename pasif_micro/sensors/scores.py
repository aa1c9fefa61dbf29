"""What every sensor gives: for each base of one strand, a row of log odds.

Scores are 16-bit fixed point. Sums of them are exact, so they do not depend on where a window
begins.
"""

from enum import IntEnum
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import Bases, GeneticCode

Scores = NDArray[np.int16]
Signals = NDArray[np.uint8]

# A site's score stands at the first base of its motif: ATG, GT or GC, AG, or the stop codon.
START, STOP = 0, 1
DONOR, ACCEPTOR = 2, 5  # three columns each, for 0, 1 or 2 bases of a codon before the intron
SITE_COLUMNS = 8
# States are log odds against "not in a coding span".
INTRON = 8
CODING = 9  # three columns, for a codon's first, second and third base
VARIABLE = 12  # the base codes in some isoforms of its gene and not in others
FIRST_TRAIT = 13  # the traits of the site whose motif begins here, whatever its kind


class Trait(IntEnum):
    """More about a site, each as log odds. Only the first two apply to starts and stops."""

    MINOR = 0  # some isoform has it, if the gene's longest does not
    OPTIONAL = 1  # some isoform lacks it, if it is real
    COVERED = 2  # an exon of another mRNA runs over it, if it is real
    UNTRANSLATED = 3  # it is spliced in a UTR, if not in a CDS
    SEEN = 4  # RNA-seq has a junction there
    USAGE = 5  # the log of that junction's reads, scaled from 0 to 1


COLUMNS = FIRST_TRAIT + len(Trait)
USUAL_TRAITS = (-5.0, -1.5, -2.5, -5.0, -5.0, -5.0)

UNIT = 256
NO_SITE = -40 * UNIT
STATE_LIMIT = 8.0


class Sensors(Protocol):
    code: GeneticCode
    margin: int  # context wanted on each side of a stretch
    multiple: int  # rows are padded with N to a multiple of this length

    def score(self, bases: Bases, signals: Signals | None = None) -> Scores:
        """Scores of shape (rows, length, COLUMNS) for bases of shape (rows, length)."""
        ...
