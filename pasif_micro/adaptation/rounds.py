"""Adapt a model to a genome: predict some genes, count a profile from the surest, and repeat."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pasif_micro.adaptation.counting import count_profile, intron_limits
from pasif_micro.adaptation.sample import Sample, sample_of
from pasif_micro.adaptation.stop_codons import likelier_code
from pasif_micro.dna import Bases, Stretch, spliced
from pasif_micro.errors import log
from pasif_micro.evidence.on_track import with_evidence
from pasif_micro.evidence.strands import Evidence
from pasif_micro.genes import STRANDS, Transcript, oriented
from pasif_micro.graph.sites import Pieces
from pasif_micro.isoforms.isoform import isoform_at
from pasif_micro.model.model import Model
from pasif_micro.prediction.inputs import GenomeSource, batched, sequences_of
from pasif_micro.running import in_order, progress
from pasif_micro.sensors.track import score_stretches

FEWEST_GENES, _FEWEST_TO_BEGIN = 30, 10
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
_MOST_ROUNDS = 4
_STILL_GROWING = 1.3  # in coding DNA found; a genome unlike any in training needs more rounds
_WANTED_GENES = 120  # a round goes past its share to find this many


class Found(NamedTuple):
    transcript: Transcript  # on the chunk whose number is its seqid
    confidence: float  # the mean posterior of its exons


def adapted(
    model: Model, genome: GenomeSource, threads: int = 1, evidence: Evidence | None = None
) -> Model:
    """`model` itself, if it was made for one genome or there is too little DNA to learn from."""
    if not model.is_general:
        log.info(f"{model.name} was made for one genome, so it is used as it is")
        return model
    sample = sample_of(sequences_of(genome))
    if other := likelier_code(sample.chunks, model.code):
        log.warning(
            f"the genome does not seem to use genetic code {model.code.number}: its genes' stop "
            f"codons are those of code {other.number}; if so, give --genetic-code {other.number}"
        )
    chunks, current = {str(n): chunk for n, chunk in enumerate(sample.chunks)}, model
    density = 0.0
    for number in range(_MOST_ROUNDS):
        found, bases = _search(current, sample, LATER if number else FIRST, threads, evidence)
        unique = _not_repeated(found, sample)
        genes = _surest(unique)
        if len(genes) < (FEWEST_GENES if number else _FEWEST_TO_BEGIN):
            log.warning(
                f"only {len(genes)} clear genes in {bases / 1e6:.2f} Mb, and adapting needs "
                f"{FEWEST_GENES}; using {model.name} as it is. Give the whole genome if you can"
            )
            return model
        profile = count_profile(chunks, genes, model.code, [each.transcript for each in unique])
        current = model.with_profile(profile)
        before, density = density, sum(each.transcript.cds_length for each in found) / bases
        if density < _STILL_GROWING * before:
            break
    facts = {
        **profile.facts,
        "sample_bases": bases,
        "genes_per_mb": round(len(found) / bases * 1e6),
    }
    log.info(_summary(facts))
    limited = model.with_intron_limits(*intron_limits(genes))
    return limited.with_profile(replace(profile, facts=facts))


def _summary(facts: dict[str, float]) -> str:
    introns = "hardly any introns"
    if facts["introns"] >= 20:
        introns = (
            f"{facts['introns_per_gene']:.1f} introns a gene, mostly of {facts['short_intron']} to "
            f"{facts['long_intron']} bases (median {facts['median_intron']})"
        )
    return (
        f"adapted to {facts['genes']} genes in a sample of {facts['sample_bases'] / 1e6:.1f} Mb, "
        f"with {facts['genes_per_mb']} genes a Mb, {introns}, and "
        f"{facts['coding_gc']:.0%} GC in coding DNA"
    )


def _search(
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


def _not_repeated(found: list[Found], sample: Sample) -> list[Found]:
    def is_repeat(transcript: Transcript) -> bool:
        coding = spliced(sample.chunks[int(transcript.seqid)], transcript.cds, transcript.strand)
        return sample.words.repeated_share(coding) > _MOST_REPEATED

    return [each for each in found if not is_repeat(each.transcript)]


def _surest(found: list[Found]) -> list[Transcript]:
    ranked = sorted(found, key=lambda each: -each.confidence)
    return [each.transcript for each in ranked[: round(_SUREST_SHARE * len(ranked))]]
