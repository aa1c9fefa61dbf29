"""Find the genes of a genome, and their isoforms, with the splice graph."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pasif_micro.dna import MASKED, Bases
from pasif_micro.genes import STRANDS, Chain, Gene, Region, clipped, oriented, total_length
from pasif_micro.model import Model
from pasif_micro.prediction.inputs import GenomeSource, Selection, batched, sequences_of
from pasif_micro.prediction.isoforms import (
    Isoform,
    likely_isoforms,
    transcript_of,
    with_shared_parts,
)
from pasif_micro.prediction.options import Options, id_word
from pasif_micro.ranking.candidates import Candidates
from pasif_micro.ranking.ranker import Thresholds, candidate_probabilities
from pasif_micro.ranking.site_features import chance_seen_in_rna
from pasif_micro.running import in_order, progress
from pasif_micro.search.loci import flank_for, loci_of_found
from pasif_micro.search.sites import Flags, Floats
from pasif_micro.search.windows import Window, segments, windows_of, zone_width
from pasif_micro.sensors.track import EvidenceSource, Stretch, score_stretches

MIN_CDS = 60
_SMALL_JOB = 500_000
_TYPICAL_EXONS = 5
_LIKELY_IN_RNA = 0.5
_LONGEST_WHOLLY_MASKED = 20_000  # a longer sequence in lower case was just saved that way

SortKey = tuple[int, int, int, str, str]


class _Task(NamedTuple):
    sequence_number: int
    window: Window
    wanted: Chain | None
    is_soft_masked: bool


def search_genome(
    model: Model,
    genome: GenomeSource,
    options: Options,
    loci: Sequence[Region] | None = None,
    ranges: Sequence[Region] | None = None,
    evidence: EvidenceSource | None = None,
) -> Iterator[Gene]:
    """Genes in order of sequence and start. With `ranges`, only those that start in one."""
    model.sensors, model.search, model.ranker  # noqa: B018  (built once, before threads share them)

    def work(job: list[_Task]) -> tuple[list[_Task], list[tuple[SortKey, Gene]]]:
        return job, _search(model, job, options, evidence)

    def size(task: _Task) -> int:
        return task.window.stretch.end - task.window.stretch.start

    jobs = batched(
        _tasks(model, genome, options, loci, ranges), size, min(options.window, _SMALL_JOB)
    )
    waiting: list[tuple[SortKey, Gene]] = []
    with progress("searching", "b") as bar:
        for job, genes in in_order(work, jobs, options.threads):
            # Tasks come from left to right, so nothing later can start before this job does.
            while waiting and waiting[0][0] < (job[0].sequence_number, job[0].window.leftmost):
                yield heapq.heappop(waiting)[1]
            for entry in genes:
                heapq.heappush(waiting, entry)
            bar.update(sum(map(size, job)) // 2)
    yield from (gene for _, gene in sorted(waiting))


def _tasks(
    model: Model,
    genome: GenomeSource,
    options: Options,
    loci: Sequence[Region] | None,
    ranges: Sequence[Region] | None,
) -> Iterator[_Task]:
    zone = zone_width(model.search.genes.max_intron)
    in_loci = None if loci is None else Selection(loci, "loci")
    in_ranges = None if ranges is None else Selection(ranges, "ranges")
    for number, (seqid, sequence) in enumerate(sequences_of(genome)):
        length, windows = len(sequence), []
        wanted = in_ranges.on(seqid, length, "+") if in_ranges else None
        size = min(options.window, length // options.threads)
        for strand in STRANDS:
            regions = in_loci.on(seqid, length, strand) if in_loci else ((0, length),)
            for start, end in oriented(regions, strand, length):
                if end - start >= MIN_CDS:
                    windows += windows_of(
                        Stretch(seqid, sequence, strand, start, end), zone, size, wanted
                    )
        masked = length <= _LONGEST_WHOLLY_MASKED or bool(sequence.min() < MASKED)
        for window in sorted(windows, key=lambda window: window.leftmost):
            yield _Task(number, window, wanted, masked)
    for selection in filter(None, (in_loci, in_ranges)):
        selection.finish()


def _search(
    model: Model, job: list[_Task], options: Options, evidence: EvidenceSource | None
) -> list[tuple[SortKey, Gene]]:
    # Neighbouring loci of one strand share their tiles when they are scored in turn.
    job = sorted(
        job, key=lambda t: (t.sequence_number, t.window.stretch.strand, t.window.stretch.start)
    )
    windows, genes_model = [task.window for task in job], model.search.genes
    track = score_stretches(model.sensors, [window.stretch for window in windows], evidence)
    pieces, owner = segments(genes_model, track, windows)
    found = genes_model.find_genes(track, pieces)
    if not len(found.piece):
        return []
    loci = loci_of_found(found, pieces, flank_for(genes_model.max_intron))
    variants = model.search.search(track, loci, found.structures, found.posterior)
    probability = candidate_probabilities(variants.candidates, model.ranker)
    wanted = _wanted(model, options, variants.candidates, probability)
    owner, thresholds = owner[found.piece], model.thresholds

    genes = []
    for locus, isoforms in likely_isoforms(variants, probability, wanted, track.shifts[owner]):
        task = job[owner[locus]]
        ranked = sorted(isoforms, key=lambda isoform: -isoform.probability)
        ranked = [i for i in ranked if total_length(i.cds) >= MIN_CDS]
        if not ranked or not (
            options.keep_weak_genes or _is_worth_reporting(ranked[0], thresholds)
        ):
            continue
        ranked = with_shared_parts(ranked[:1] + [i for i in ranked[1:] if i.is_wanted])
        gene = _gene(model, task, isoforms[0].cds, ranked[: options.max_isoforms], options)
        if task.wanted is None or clipped(task.wanted, gene.start, gene.start + 1):
            genes.append(((task.sequence_number, gene.start, gene.end, gene.strand, gene.id), gene))
    return genes


def _wanted(model: Model, options: Options, candidates: Candidates, probability: Floats) -> Flags:
    """The candidates that are worth reporting as alternatives."""
    balanced, sensitive = model.thresholds.balanced, model.thresholds.sensitive
    wanted = probability >= options.least_probability(balanced, sensitive)
    if model.knows_junctions and options.preset == "sensitive" and options.min_probability is None:
        # A long shot is worth following up only if RNA is likely to show its new introns.
        wanted &= (probability >= balanced) | (chance_seen_in_rna(candidates) >= _LIKELY_IN_RNA)
    return wanted


def _is_worth_reporting(primary: Isoform, thresholds: Thresholds) -> bool:
    """Whether the gene should raise the sum of gene F1 and exon F1.

    A long gene with one doubtful exon passes; a doubtful gene of one exon does not.
    """
    exon_threshold = (0.5 + thresholds.gene) / 2
    exon_gain = sum(p - exon_threshold for p in primary.part_probabilities[::2])
    return primary.probability - thresholds.gene + exon_gain / _TYPICAL_EXONS > 0


def _gene(
    model: Model, task: _Task, anchor: Chain, isoforms: list[Isoform], options: Options
) -> Gene:
    stretch = task.window.stretch
    name = gene_id(options.id_prefix, stretch, anchor)
    beside = (isoforms[0].cds, isoforms[0].cds)
    transcripts = tuple(
        transcript_of(
            f"{name}.{number + 1}", isoform, stretch, model.code, beside if number else None
        )
        for number, isoform in enumerate(isoforms)
    )
    overlap = _masked_share(stretch.sequence, transcripts[0].cds) if task.is_soft_masked else 0.0
    return Gene(name, transcripts, {"repeat_overlap": [f"{overlap:.2f}"]})


def gene_id(prefix: str, stretch: Stretch, cds: Chain) -> str:
    start = oriented(cds, stretch.strand, len(stretch.sequence))[0][0]
    return id_word(f"{prefix}_{stretch.seqid}_{start + 1}{'f' if stretch.strand == '+' else 'r'}")


def _masked_share(sequence: Bases, cds: Chain) -> float:
    bases = np.concatenate([sequence[start:end] for start, end in cds])
    return np.count_nonzero(bases & MASKED) / len(bases)
