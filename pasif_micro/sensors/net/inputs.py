"""The network's view of DNA, the same in training and in prediction."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import Bases, GeneticCode, codons_at
from pasif_micro.kinds import MOTIF_SITES, Site
from pasif_micro.sensors.net.channels import (
    Channels,
    Numbers,
    channel_names,
    find_motifs,
    motif_codons,
)
from pasif_micro.sensors.profile import Profile

Places = NDArray[np.int64]  # positions in all rows, end to end


class Inputs(NamedTuple):
    codons: NDArray[np.int32]
    numbers: Numbers  # by row, channel and base
    candidates: dict[Site, Places]  # where each kind of site's motif stands

    def neighbourhoods(self, offsets: Sequence[int]) -> dict[Site, Places]:
        """For each candidate, the places that its head reads. None leaves its row."""
        steps, length = np.array(offsets, np.int64), self.codons.shape[1]
        return {kind: _around(places, steps, length) for kind, places in self.candidates.items()}


def network_inputs(
    bases: Bases, readers: Sequence[tuple[GeneticCode, Profile]], channels: Sequence[Channels]
) -> Inputs:
    """Each row of bases is read with its own code and profile."""
    codons = codons_at(bases)
    rows, length = codons.shape
    numbers = np.empty((rows, len(channel_names(channels)), length), np.float32)
    places = np.empty((len(MOTIF_SITES), codons.size + 1), np.int64)
    counts = np.zeros(len(MOTIF_SITES), np.int64)
    motifs = {code: motif_codons(code) for code in dict(readers)}
    for row, (code, profile) in enumerate(readers):
        first = 0
        for names, fill in channels:
            fill(codons[row], code, profile, numbers[row, first : first + len(names)])
            first += len(names)
        for n, kind in enumerate(MOTIF_SITES):
            free = places[n, counts[n] :]
            counts[n] += find_motifs(codons[row], motifs[code][kind], row * length, free)
    candidates = {kind: places[n, : counts[n]] for n, kind in enumerate(MOTIF_SITES)}
    return Inputs(codons.astype(np.int32), numbers, candidates)


@compiled
def _around(places: Places, steps: Places, length: int) -> Places:
    nearby = np.empty(len(places) * len(steps), np.int64)
    first = 0
    for index in range(len(places)):
        while places[index] >= first + length:
            first += length
        for step in range(len(steps)):
            place = min(max(places[index] + steps[step], first), first + length - 1)
            nearby[index * len(steps) + step] = place
    return nearby
