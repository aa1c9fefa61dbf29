"""The graph of the UTRs that may lie before a start codon, or after a stop.

Its START and STOP sites are where a UTR begins and ends. One of the two is the outermost base of
the CDS, and the candidates for the other stand at even steps from it.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from pasif_micro.compiled import compiled
from pasif_micro.dna import Bases, N
from pasif_micro.graph.edges import Edge, Graph
from pasif_micro.graph.runs import runs_from
from pasif_micro.graph.sites import IS_SPLICE, Integers, Pieces, Sites, site_keys, unpacked
from pasif_micro.graph.supported import firm_sites
from pasif_micro.kinds import Site
from pasif_micro.sensors.scores import (
    ACCEPTOR_COLUMN,
    COLUMNS,
    DONOR_COLUMN,
    NO_SITE,
    UNIT,
    Scores,
)
from pasif_micro.sensors.track import Track

END_STEP = 20
END_COLUMN = COLUMNS.index("near_first_base")
_UNTRANSLATED = COLUMNS.index("untranslated")
_END_FLOOR, _SPLICE_FLOOR = -6.0 * UNIT, -5.0 * UNIT
_ALWAYS_NEAR = 100  # ends this close to the CDS are candidates whatever their scores
_LONGEST_EXON = (1500, 6000)
_MOST_INTRONS = 12  # that end at one acceptor, the evidence's aside


class Side(IntEnum):
    UTR5 = 0
    UTR3 = 1


class Flanks(NamedTuple):
    """Room on a track for UTRs. Each includes one base of its CDS."""

    side: Side
    begin: Integers
    end: Integers

    @classmethod
    def beside(cls, side: Side, cds_ends: Integers, room: Integers) -> Flanks:
        if side == Side.UTR5:
            return cls(side, cds_ends - room, cds_ends + 1)
        return cls(side, cds_ends - 1, cds_ends + room)

    @property
    def outer_kind(self) -> Site:
        return (Site.START, Site.STOP)[self.side]


def reach_for(max_intron: int) -> int:
    """How far from its CDS a transcript may end."""
    return min(max(max_intron // 3, 3000), 60_000)


def flank_graph(track: Track, flanks: Flanks, min_intron: int) -> Graph:
    side, begin, end = flanks
    pieces = Pieces(begin, end, *np.zeros((2, len(begin)), np.bool_))
    firm, number = firm_sites(track.support, pieces), np.arange(len(begin))
    found = np.empty((3, int((end - begin).sum()) * 2), np.int64)
    count = _scan(track.bases, track.scores, begin, end, int(side), found)
    inner = (end, Site.STOP) if side == Side.UTR5 else (begin, Site.START)
    fixed = [site_keys(number, *each) for each in ((begin, Site.SOURCE), (end, Site.SINK), inner)]
    keys = np.sort(np.concatenate([site_keys(*found[:, :count]), *fixed, *firm[:2]]), kind="stable")
    keys = keys[np.diff(keys, prepend=-1) > 0]
    piece, position, kind = unpacked(keys)
    nothing: Any = np.zeros((len(keys), 0))  # a UTR has no frames
    total, is_forced = np.zeros(len(keys)), np.zeros(len(keys), np.bool_)
    sites = Sites(keys, piece, position, kind, nothing, total, nothing, nothing, is_forced)

    def joined(
        first: Site, last: Site, edge: Edge, shortest: int, longest: int, most: int = len(keys)
    ) -> Integers:
        sources, targets = np.flatnonzero(kind == first), np.flatnonzero(kind == last)
        nearest = site_keys(piece[targets], (position[targets] - shortest).clip(min=0), first)
        furthest = site_keys(piece[targets], (position[targets] - longest).clip(min=0), first)
        high = np.searchsorted(keys[sources], nearest, side="right")
        counts = np.minimum(high - np.searchsorted(keys[sources], furthest), most)
        steps = -runs_from(1 - high, counts)  # the nearest first
        return np.stack([sources[steps], np.repeat(targets, counts), np.full(len(steps), edge)])

    everywhere, longest = len(track.bases), _LONGEST_EXON[side]
    firm_pairs = np.searchsorted(keys, firm[:2]).reshape(2, -1)
    edges = np.hstack(
        [
            joined(Site.SOURCE, Site.START, Edge.GAP, 0, everywhere),
            joined(Site.START, Site.STOP, Edge.SINGLE_EXON, 1, longest),
            joined(Site.START, Site.DONOR, Edge.FIRST_EXON, 1, longest),
            joined(Site.ACCEPTOR, Site.DONOR, Edge.INNER_EXON, 1, longest),
            joined(Site.ACCEPTOR, Site.STOP, Edge.LAST_EXON, 1, longest),
            joined(Site.DONOR, Site.ACCEPTOR, Edge.INTRON, min_intron, everywhere, _MOST_INTRONS),
            np.vstack([firm_pairs, np.full(firm_pairs.shape[1], Edge.INTRON)]),
            joined(Site.STOP, Site.SINK, Edge.PASS, 0, everywhere),
        ]
    )
    _, order = np.unique(edges[1] * len(keys) - edges[0], return_index=True)
    source, target, edge_type = edges[:, order]
    # What the graph of genes calls a site's strength is here its chance of being in a UTR.
    splice = np.flatnonzero(IS_SPLICE[kind])
    total[splice] = track.scores[motif_places(sites)[splice], _UNTRANSLATED] / UNIT
    return Graph(sites, 3 * source, 3 * target, edge_type)


def motif_places(sites: Sites) -> Integers:
    return sites.position - 2 * (sites.kind == Site.ACCEPTOR)


@compiled
def _scan(
    bases: Bases, scores: Scores, begins: Integers, ends: Integers, side: int, found: Integers
) -> int:
    """Columns of piece, position and kind. No UTR is sought beyond an unknown base."""
    count, step = 0, 2 * side - 1
    for piece in range(len(begins)):
        begin, end = begins[piece], ends[piece]
        inner = begin + 1 if side else end - 2
        for distance in range(1, end - begin):
            at = inner + step * (distance - 1)
            is_last = distance == end - begin - 1 or bases[at + step] == N
            if bases[at] == N:
                break
            kind, position = -1, at
            if scores[at, _UNTRANSLATED] > _SPLICE_FLOOR:
                if scores[at, DONOR_COLUMN] != NO_SITE and at > begin:
                    kind = Site.DONOR.value
                elif scores[at, ACCEPTOR_COLUMN] != NO_SITE and at + 2 < end:
                    kind, position = Site.ACCEPTOR.value, at + 2
            if kind >= 0:
                found[0, count], found[1, count], found[2, count] = piece, position, kind
                count += 1
            is_likely = scores[at, END_COLUMN + side] > _END_FLOOR or distance <= _ALWAYS_NEAR
            if is_last or (is_likely and distance % END_STEP == 0):
                found[0, count], found[1, count] = piece, at + side
                found[2, count] = Site.STOP.value if side else Site.START.value
                count += 1
    return count
