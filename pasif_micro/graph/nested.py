"""Genes inside the introns of other genes on their strand, which no single path can give."""

from functools import cached_property

import numpy as np

from pasif_micro.graph.edges import Graph
from pasif_micro.graph.genes_model import FoundGenes, GenesModel
from pasif_micro.graph.sites import CODING_SUM, INTRON_SUM, Floats, Integers, Pieces
from pasif_micro.kinds import Site
from pasif_micro.sensors.scores import UNIT
from pasif_micro.sensors.track import Track

SHORTEST_HOST_INTRON = 700
_SPLICING_ROOM = 40


class _InsideIntron(Graph):
    @cached_property
    def state_sum(self) -> Floats:
        """Here the alternative to a gene is an intron, and not intergenic DNA."""
        intron = self.across(self.sites.sums[:, INTRON_SUM])
        own = np.where(self.is_exon, self.across(self.sites.sums, CODING_SUM + self.frame), intron)
        return (own - intron.clip(min=0)) * self.is_genic / UNIT


def with_nested(
    model: GenesModel, track: Track, pieces: Pieces, found: FoundGenes
) -> tuple[Pieces, FoundGenes, Integers]:
    """The pieces and genes, followed by the long introns and theirs; and where each piece lies."""
    position, kind, _, bounds = found.structures
    donors = np.flatnonzero(
        (kind[:-1] == Site.DONOR)
        & (kind[1:] == Site.ACCEPTOR)
        & (np.diff(position) >= SHORTEST_HOST_INTRON)
    )
    origins = np.arange(len(pieces.begin))
    if not len(donors):
        return pieces, found, origins
    closed = np.zeros(len(donors), np.bool_)
    begin, end = position[donors] + _SPLICING_ROOM, position[donors + 1] - _SPLICING_ROOM
    introns = Pieces(begin, end, closed, closed)
    graph = model.graph(track, introns)
    nested = model.genes_in(
        track, _InsideIntron(graph.sites, graph.source, graph.target, graph.type)
    )
    hosts = np.searchsorted(bounds, donors, side="right") - 1
    return (
        Pieces._make(map(np.append, pieces, introns, strict=True)),
        FoundGenes(
            found.structures.then(nested.structures),
            np.append(found.piece, nested.piece + len(origins)),
            *map(np.append, found[2:], nested[2:], strict=True),
        ),
        np.append(origins, found.piece[hosts]),
    )
