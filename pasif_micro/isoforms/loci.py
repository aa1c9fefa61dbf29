"""Where to look for the other isoforms of a transcript."""

import numpy as np

from pasif_micro.graph.genes_model import FoundGenes
from pasif_micro.graph.sites import Integers, Pieces
from pasif_micro.graph.structures import Structures
from pasif_micro.isoforms.locus_support import widened
from pasif_micro.kinds import Site
from pasif_micro.sensors.support import Support


def flank_for(max_intron: int) -> int:
    """How far from a transcript another first or last exon is sought."""
    return min(max(max_intron // 8, 1200), 40_000)


def loci_around(
    references: Structures, low: Integers, high: Integers, flank: int, support: Support | None
) -> Pieces:
    """Each reference with its flanks, between limits. It is open where the reference is partial."""
    open_left = references.kind[references.bounds[:-1]] != Site.START
    open_right = references.kind[references.bounds[1:] - 1] != Site.STOP
    begins, ends = references.begins, references.ends
    begin = np.where(open_left, begins, np.maximum(begins - flank, np.minimum(low, begins)))
    end = np.where(open_right, ends, np.minimum(ends + flank, np.maximum(high, ends)))
    return widened(Pieces(begin, end, open_left, open_right), low, high, support)


def loci_of_found(found: FoundGenes, pieces: Pieces, flank: int, support: Support | None) -> Pieces:
    """Loci that stay inside their pieces, and clear of the neighbouring genes."""
    low, high = pieces.begin[found.piece], pieces.end[found.piece]
    neighbours = np.flatnonzero(np.diff(found.piece) == 0)
    low[neighbours + 1] = found.structures.ends[neighbours]
    high[neighbours] = found.structures.begins[neighbours + 1]
    return loci_around(found.structures, low, high, flank, support)


def limits_between(spans: list[tuple[int, int]], length: int) -> list[tuple[int, int]]:
    """For each span on a strand, the room that the spans clear of it leave around it."""
    starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
    before, after = np.append(0, np.sort(ends)), np.append(np.sort(starts), length)
    low = before[np.searchsorted(before, starts, side="right") - 1]
    return list(zip(low.tolist(), after[np.searchsorted(after, ends)].tolist(), strict=True))
