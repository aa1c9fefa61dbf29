"""Windows of an alignment around each GT and AG."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from pasif_micro.formats.aligned_genomes import (
    LETTER_BITS,
    UNALIGNED,
    UNKNOWN,
    A,
    AlignedGenomes,
    C,
    Cells,
    G,
    T,
    opposite_strand,
)
from pasif_micro.genes import Region

# A site is one number: twice the forward position of its lower base, plus one on the minus strand.
Sites = NDArray[np.int64]

_MOTIFS = {"donor": ((G, T), (A, C)), "acceptor": ((A, G), (C, T))}  # as the forward strand reads
_PLACE_OF_G = {"donor": 0, "acceptor": 1}


class Span(NamedTuple):
    """The positions of a window before and after the G of its GT or AG."""

    before: int
    after: int


def candidates(alignment: AlignedGenomes, region: Region, kind: str) -> Sites:
    """Each GT, or each AG, of both strands that starts in a region, in order."""
    (bases,) = alignment.cells(region._replace(end=region.end + 1), [alignment.reference])
    found = [(bases[:-1] == first) & (bases[1:] == second) for first, second in _MOTIFS[kind]]
    return np.flatnonzero(np.stack(found, axis=1)) + 2 * region.start


def windows_at(alignment: AlignedGenomes, seqid: str, sites: Sites, kind: str, span: Span) -> Cells:
    """Letters by site, genome and position, read along each site's strand. Sites are in order."""
    width = span.before + 1 + span.after
    windows = np.empty((len(sites), len(alignment.genomes), width), np.uint8)
    if len(sites):
        starts, on_minus = np.divmod(sites, 2)
        low, high = int(starts[0]) - width, int(starts[-1]) + 2 + width
        letters = alignment.cells(Region(seqid, low, high)) & np.uint8(LETTER_BITS)
        letters[:, letters[0] == UNALIGNED] = UNKNOWN  # no block says anything here
        for minus, strand in enumerate((letters, opposite_strand(letters))):
            chosen = on_minus == minus
            motifs = high - 2 - starts[chosen] if minus else starts[chosen] - low
            views = sliding_window_view(strand, width, axis=1).swapaxes(0, 1)
            windows[chosen] = views[motifs + _PLACE_OF_G[kind] - span.before]
    return windows
