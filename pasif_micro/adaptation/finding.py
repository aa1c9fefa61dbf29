"""Predict the genes of a sample, and choose those that are safe to learn from."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pasif_micro.adaptation.sample import Sample
from pasif_micro.dna import Bases, Stretch, spliced
from pasif_micro.evidence.on_track import with_evidence
from pasif_micro.evidence.strands import Evidence
from pasif_micro.genes import STRANDS, Transcript, oriented
from pasif_micro.graph.sites import Pieces
from pasif_micro.isoforms.isoform import isoform_at
from pasif_micro.model.model import Model
from pasif_micro.prediction.inputs import batched
from pasif_micro.running import in_order, progress
from pasif_micro.sensors.track import score_stretches

_JOB_BASES = 200_000
_SHORTEST_CDS = 240
_MOST_REPEATED = 0.3  # of a CDS; more is likely to be a transposon's
_SUREST_SHARE = 0.7


class Round(NamedTuple):
    """It ends with whichever it reaches first."""

    genes: int
    bases: int
    share: float  # of the sample, so that adapting takes no longer than the search itself


FIRST, LATER = Round(250, 12_000_000, 0.35), Round(1200, 32_000_000, 0.65)
_WANTED_GENES = 120  # a round goes past its share to find this many


class Found(NamedTuple):
    transcript: Transcript  # on the chunk whose number is its seqid
    confidence: float  # the mean posterior of its exons


def genes_of_sample(
    model: Model, sample: Sample, limits: Round, threads: int, evidence: Evidence | None
) -> tuple[list[Found], int]:
    """The genes of the sample's first chunks, and the bases that those hold."""
    model = model.for_evidence if evidence else model
    model.sensors, model.search  # noqa: B018  (built once, before threads share them)

    def work(job: list[tuple[int, Bases]]) -> tuple[list[Found], int]:
        return list(_genes_of(model, job, sample, evidence)), sum(len(chunk) for _, chunk in job)

    found: list[Found] = []
    share = limits.share * sum(map(len, sample.chunks))
    bases, jobs = 0, batched(enumerate(sample.chunks), lambda each: len(each[1]), _JOB_BASES)
    with progress("adapting", "b") as bar:
        for genes, size in in_order(work, jobs, threads):
            found, bases = found + genes, bases + size
            bar.update(size)
            wanted = _WANTED_GENES if bases >= share else limits.genes
            if len(found) >= wanted or bases >= limits.bases:
                break
    return found, bases


def _genes_of(
    model: Model, job: Sequence[tuple[int, Bases]], sample: Sample, evidence: Evidence | None
) -> Iterator[Found]:
    stretches = [
        Stretch(str(number), chunk, strand, 0, len(chunk))
        for number, chunk in job
        for strand in STRANDS
    ]
    track = score_stretches(model.sensors, stretches)
    shifts, origins = track.shifts.tolist(), [_in_genome(each, sample) for each in stretches]
    starts = np.array([origin.start for origin in origins], np.int64)
    track = with_evidence(track, origins, evidence, track.shifts - starts)
    spans = [(at, at + each.end, True, True) for at, each in zip(shifts, stretches, strict=True)]
    found = model.search.genes.find_genes(track, Pieces.of(spans))
    for index, piece in enumerate(found.piece.tolist()):
        seqid, chunk, strand, _, _ = stretches[piece]
        isoform = isoform_at(found.structures, index, shifts[piece], found.node_posterior)
        transcript = Transcript(
            *("", seqid, strand, oriented(isoform.cds, strand, len(chunk))),
            phase=isoform.phase,
            has_start=isoform.has_start,
            has_stop=isoform.has_stop,
        )
        if transcript.cds_length >= _SHORTEST_CDS:
            yield Found(transcript, float(np.mean(isoform.part_probabilities[::2])))


def _in_genome(chunk: Stretch, sample: Sample) -> Stretch:
    seqid, start, length = sample.origins[int(chunk.seqid)]
    ((start, end),) = oriented([(start, start + chunk.end)], chunk.strand, length)
    return chunk._replace(seqid=seqid, start=start, end=end)


def not_repeated(found: list[Found], sample: Sample) -> list[Found]:
    def is_repeat(transcript: Transcript) -> bool:
        coding = spliced(sample.chunks[int(transcript.seqid)], transcript.cds, transcript.strand)
        return sample.words.repeated_share(coding) > _MOST_REPEATED

    return [each for each in found if not is_repeat(each.transcript)]


def surest(found: list[Found]) -> list[Transcript]:
    ranked = sorted(found, key=lambda each: -each.confidence)
    return [each.transcript for each in ranked[: round(_SUREST_SHARE * len(ranked))]]
