"""The search's candidates as chains of exons, each with its probability."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pasif_micro.genes import Chain
from pasif_micro.graph.sites import Flags, Floats, Integers
from pasif_micro.graph.structures import Structures
from pasif_micro.isoforms.variants import Variants
from pasif_micro.kinds import Site


class Isoform(NamedTuple):
    """A candidate on its strand. Its parts are its exons and introns, in turn."""

    probability: float
    cds: Chain
    phase: int
    has_start: bool
    has_stop: bool
    part_probabilities: list[float]
    is_wanted: bool = True  # as an alternative
    exons: Chain = ()  # with its UTRs, once it has any

    def parts(self) -> Iterator[tuple[int, int, int]]:
        ends = [position for exon in self.cds for position in exon]
        return ((index % 2, *span) for index, span in enumerate(pairwise(ends)))


def isoform_at(
    structures: Structures, index: int, shift: int, node_posterior: Floats, existence: float = 1.0
) -> Isoform:
    """One of the structures on a track, with no probability of its own yet."""
    low, high = structures.bounds[index : index + 2].tolist()
    has_start, has_stop = structures.kind[low] == Site.START, structures.kind[high - 1] == Site.STOP
    low += int(structures.kind[low] == Site.OPEN_DONOR)
    high -= (high - low) % 2
    ends = (structures.position[low:high] - shift).tolist()
    return Isoform(
        0.0,
        tuple(zip(ends[::2], ends[1::2], strict=True)),
        -int(structures.phase[low]) % 3,
        bool(has_start),
        bool(has_stop),
        (node_posterior[low + 1 : high] * existence).tolist(),
    )


def likely_isoforms(
    found: Variants, probability: Floats, wanted: Flags, shifts: Integers
) -> Iterator[tuple[int, list[Isoform]]]:
    """For each locus, its reference and then the candidates that are wanted or outdo it."""
    candidates = found.candidates
    chosen = (candidates.rank == 0) | wanted
    if candidates.reference_posterior is not None:
        chosen |= probability > probability[candidates.reference]
    structures, existence = found.structures, candidates.existence
    isoforms: list[Isoform] = []
    locus = -1
    for index in np.flatnonzero(chosen).tolist():
        if found.locus[index] != locus and isoforms:
            yield locus, isoforms
            isoforms = []
        locus = int(found.locus[index])
        isoform = isoform_at(
            structures, index, shifts[locus], found.node_posterior, existence[index]
        )
        isoforms.append(
            isoform._replace(probability=float(probability[index]), is_wanted=bool(wanted[index]))
        )
    if isoforms:
        yield locus, isoforms


def with_shared_parts(isoforms: list[Isoform]) -> list[Isoform]:
    """An exon or intron is at least as likely as any isoform that has it."""
    least: dict[tuple[int, int, int], float] = {}
    for isoform in isoforms:
        for part, own in zip(isoform.parts(), isoform.part_probabilities, strict=True):
            least[part] = max(least.get(part, 0.0), isoform.probability, min(own, 1.0))
    return [i._replace(part_probabilities=[least[part] for part in i.parts()]) for i in isoforms]
