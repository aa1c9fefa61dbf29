"""Turn the search's candidates into transcripts on the genome."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pasif_micro.dna import Bases, GeneticCode, N, decode, spliced
from pasif_micro.events import differences, is_decay_target
from pasif_micro.genes import Chain, Transcript, oriented
from pasif_micro.search.sites import OPEN_DONOR, START, STOP, Flags, Floats, Integers
from pasif_micro.search.variants import Variants
from pasif_micro.sensors.track import Stretch

_GAP_LENGTH = 10


class Isoform(NamedTuple):
    """A candidate on its strand. Its parts are its exons and introns, in turn."""

    probability: float
    cds: Chain
    phase: int
    has_start: bool
    has_stop: bool
    part_probabilities: list[float]
    is_wanted: bool = True  # as an alternative

    def parts(self) -> Iterator[tuple[int, int, int]]:
        ends = [position for exon in self.cds for position in exon]
        return ((index % 2, *span) for index, span in enumerate(pairwise(ends)))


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
        low, high = structures.bounds[index : index + 2].tolist()
        has_start, has_stop = structures.kind[low] == START, structures.kind[high - 1] == STOP
        low += int(structures.kind[low] == OPEN_DONOR)
        high -= (high - low) % 2
        ends = (structures.position[low:high] - shifts[locus]).tolist()
        isoforms.append(
            Isoform(
                float(probability[index]),
                tuple(zip(ends[::2], ends[1::2], strict=True)),
                -int(structures.phase[low]) % 3,
                bool(has_start),
                bool(has_stop),
                (found.node_posterior[low + 1 : high] * existence[index]).tolist(),
                bool(wanted[index]),
            )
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


def transcript_of(
    name: str,
    isoform: Isoform,
    stretch: Stretch,
    code: GeneticCode,
    beside: tuple[Chain, Chain] | None,
) -> Transcript:
    """`beside` is the CDS and the exons that an alternative is compared with."""
    seqid, sequence, strand, _, _ = stretch
    cds = oriented(isoform.cds, strand, len(sequence))
    step = -1 if strand == "-" else 1
    attributes: dict[str, list[str]] = {"tag": ["primary" if beside is None else "alternative"]}
    if beside:
        attributes["events"] = differences(beside[0], isoform.cds) or ["alternative_stop"]
        if isoform.has_stop and is_decay_target(beside[1], isoform.cds):
            attributes["nmd_target"] = ["true"]
    if len(cds) > 1:
        if introns := isoform.part_probabilities[1::2][::step]:
            attributes["intron_probabilities"] = [f"{probability:.3f}" for probability in introns]
        if np.count_nonzero(sequence[cds[0][0] : cds[-1][1]] & N) >= _GAP_LENGTH:
            attributes["spans_gap"] = ["true"]
    transcript = Transcript(
        name,
        seqid,
        strand,
        cds,
        phase=isoform.phase,
        has_start=isoform.has_start,
        has_stop=isoform.has_stop,
        probability=isoform.probability,
        cds_probabilities=tuple(isoform.part_probabilities[::2][::step]),
        attributes=attributes,
    )
    return with_sequences(transcript, sequence, code)


def with_sequences(transcript: Transcript, sequence: Bases, code: GeneticCode) -> Transcript:
    bases = spliced(sequence, transcript.cds, transcript.strand)[transcript.phase :]
    protein = code.translate(bases[: len(bases) - 3 * transcript.has_stop])
    return replace(transcript, coding_sequence=decode(bases), protein=protein)
