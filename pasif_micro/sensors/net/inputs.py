"""The network's view of DNA, the same in training and in prediction."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import CODON_COUNT, START_CODON, A, Bases, C, G, GeneticCode, T, codons_at

_FAR = 500  # codons; longer reading frames all look alike
_DISTANCE_SCALE = (np.log1p(np.arange(_FAR + 1)) / 2 - 1.2).astype(np.float32)


class Inputs(NamedTuple):
    codons: NDArray[np.int32]
    stop_distances: NDArray[np.float32]  # to the previous and the next stop in frame
    candidates: list[NDArray[np.int64]]  # flat positions of each kind of site's motif

    def neighbourhoods(self, offsets: Sequence[int]) -> list[NDArray[np.int64]]:
        """For each candidate, the flat positions that its head reads. None leaves its row."""
        steps = np.array(offsets, np.int64)
        return [_around(places, steps, self.codons.shape[1]) for places in self.candidates]


def motif_flags(code: GeneticCode) -> NDArray[np.uint8]:
    """For each codon, one bit for each kind of site that may begin with it."""
    codons = np.arange(CODON_COUNT)
    pair = codons // 5
    motifs = (
        codons == START_CODON,
        code.stops,
        (pair == 5 * G + T) | (pair == 5 * G + C),
        pair == 5 * A + G,
    )
    return np.packbits(np.stack(motifs, axis=1), axis=1, bitorder="little")[:, 0].copy()


def network_inputs(bases: Bases, code: GeneticCode, flags: NDArray[np.uint8]) -> Inputs:
    codons = codons_at(bases)
    distances = np.empty((*codons.shape, 2), np.float32)
    places, counts = np.empty((4, codons.size + 1), np.int64), np.zeros(4, np.int64)
    _scan(codons, code.certain_stops, flags, _DISTANCE_SCALE, distances, places, counts)
    candidates = [row[:count] for row, count in zip(places, counts, strict=True)]
    return Inputs(codons.astype(np.int32), distances, candidates)


@compiled
def _scan(
    codons: Bases,
    stops: NDArray[np.bool_],
    flags: NDArray[np.uint8],
    scale: NDArray[np.float32],
    distances: NDArray[np.float32],
    places: NDArray[np.int64],
    counts: NDArray[np.int64],
) -> None:
    rows, length = codons.shape
    for row in range(rows):
        for frame in range(3):
            run = 0
            for at in range(frame, length, 3):
                run = 0 if stops[codons[row, at]] else min(run + 1, _FAR)
                distances[row, at, 0] = scale[run]
            run = 0
            for at in range(length - 1 - frame, -1, -3):
                run = 0 if stops[codons[row, at]] else min(run + 1, _FAR)
                distances[row, at, 1] = scale[run]
    for kind in range(4):
        count = 0
        for row in range(rows):
            for at in range(length):
                # Always writing, and only sometimes advancing, avoids an unpredictable branch.
                places[kind, count] = row * length + at
                count += (flags[codons[row, at]] >> kind) & 1
        counts[kind] = count


@compiled
def _around(places: NDArray[np.int64], steps: NDArray[np.int64], length: int) -> NDArray[np.int64]:
    nearby = np.empty(len(places) * len(steps), np.int64)
    first = 0
    for index in range(len(places)):
        while places[index] >= first + length:
            first += length
        for step in range(len(steps)):
            place = min(max(places[index] + steps[step], first), first + length - 1)
            nearby[index * len(steps) + step] = place
    return nearby
