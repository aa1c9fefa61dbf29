"""What every sensor gives: for each base of one strand, a row of log odds.

Scores are 16-bit fixed point. Sums of them are exact, so they do not depend on where a window
begins.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import Bases, GeneticCode

Scores = NDArray[np.int16]
Evidence = NDArray[np.uint8]

# A site's score stands at the first base of its motif: ATG, GT or GC, AG, or the stop codon.
START, STOP = 0, 1
DONOR, ACCEPTOR = 2, 5  # three columns each, for 0, 1 or 2 bases of a codon before the intron
SITE_COLUMNS = 8
# States are log odds against "not in a coding span".
INTRON = 8
CODING = 9  # three columns, for a codon's first, second and third base
VARIABLE = 12  # the base codes in some isoforms of its gene and not in others
COLUMNS = 13

UNIT = 256
NO_SITE = -40 * UNIT
STATE_LIMIT = 8.0


class Sensors(Protocol):
    code: GeneticCode
    margin: int  # context wanted on each side of a stretch
    multiple: int  # rows are padded with N to a multiple of this length

    def score(self, bases: Bases, evidence: Evidence | None = None) -> Scores:
        """Scores of shape (rows, length, COLUMNS) for bases of shape (rows, length)."""
        ...
