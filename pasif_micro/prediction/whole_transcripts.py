"""Give the reported isoforms of a track their UTRs."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pasif_micro.annotation.isoforms import leader_in, trailer_in
from pasif_micro.genes import Chain, clipped, merged, shifted
from pasif_micro.graph.sites import Integers
from pasif_micro.isoforms.isoform import Isoform
from pasif_micro.sensors.track import Track
from pasif_micro.utrs.flanks import Flanks, Side
from pasif_micro.utrs.model import UtrModel


class ReportedGene(NamedTuple):
    isoforms: list[Isoform]  # the primary first
    shift: int  # from its strand to the track
    low: int  # the piece that it was found in, on the track
    high: int


def with_utrs(
    model: UtrModel, track: Track, genes: Sequence[ReportedGene], reach: int
) -> list[list[Isoform]]:
    """An alternative keeps the primary's UTR wherever its CDS ends inside that mRNA."""
    leaders, trailers = (_decoded(model, track, genes, side, reach) for side in Side)
    result = []
    for number, gene in enumerate(genes):
        whole: list[Isoform] = []
        for isoform in gene.isoforms:
            cds, pattern = isoform.cds, whole[0].exons if whole else ()
            leader = leader_in(cds, pattern) or leaders.get((number, cds[0][0]), ())
            trailer = trailer_in(cds, pattern) or trailers.get((number, cds[-1][1]), ())
            utrs = leader * isoform.has_start + trailer * isoform.has_stop
            whole.append(isoform._replace(exons=merged(utrs + cds)))
        result.append(whole)
    return result


def _decoded(
    model: UtrModel, track: Track, genes: Sequence[ReportedGene], side: Side, reach: int
) -> dict[tuple[int, int], Chain]:
    """By gene, and by the end of the CDS on its strand."""
    wanted = {
        (number, isoform.cds[-side][side]): None
        for number, gene in enumerate(genes)
        for isoform in gene.isoforms
        if (isoform.has_start, isoform.has_stop)[side]
        and not _is_inside(isoform.cds[-side][side], gene.isoforms[0].cds)
    }
    if not wanted or side not in model.weights:
        return {}
    owner, ends = np.array(list(wanted)).T
    shifts, lows, highs = np.array([gene[1:] for gene in genes])[owner].T
    ends = ends + shifts
    room = np.minimum(highs - ends if side else ends - lows, _room(genes, side, owner, ends))
    found = model.find(track, Flanks.beside(side, ends, room.clip(0, reach)))
    return {
        key: shifted(exons, -shift)
        for key, exons, shift in zip(wanted, found, shifts.tolist(), strict=True)
    }


def _is_inside(position: int, cds: Chain) -> bool:
    return clipped(cds, position - 1, position + 1) == ((position - 1, position + 1),)


def _room(genes: Sequence[ReportedGene], side: Side, owner: Integers, ends: Integers) -> Integers:
    """From each end to the nearest coding base of another gene."""
    exons = np.array(
        [
            (start + gene.shift, end + gene.shift, number)
            for number, gene in enumerate(genes)
            for start, end in merged(exon for isoform in gene.isoforms for exon in isoform.cds)
        ]
    )
    near, far, owners = exons.T if side else (-exons[:, 1], -exons[:, 0], exons[:, 2])
    order = np.argsort(near)
    near, owners = np.append(near[order], 1 << 40), np.append(owners[order], -1)
    ends = ends if side else -ends
    # The first that reaches past the end; exons of two genes may overlap.
    nearest = np.searchsorted(np.maximum.accumulate(far[order]), ends, side="right")
    while (is_own := owners[nearest] == owner).any():
        nearest += is_own
    return near[nearest] - ends
