"""Find the genes of a genome, and their isoforms, with the splice graph."""

import heapq
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from pasif_micro.dna import MASKED, Bases, Stretch
from pasif_micro.genes import STRANDS, Chain, Gene, Interval, Region, clipped, merged, oriented
from pasif_micro.graph.nested import with_nested
from pasif_micro.graph.windows import Window, segments, windows_of, zone_width
from pasif_micro.isoforms.isoform import Isoform, likely_isoforms
from pasif_micro.isoforms.loci import flank_for, loci_of_found
from pasif_micro.isoforms.ranker import candidate_probabilities
from pasif_micro.isoforms.selection import MIN_CDS
from pasif_micro.model.model import Model
from pasif_micro.prediction.informants import DNA_ALONE, Informants
from pasif_micro.prediction.inputs import GenomeSource, RequestedRegions, batched, sequences_of
from pasif_micro.prediction.options import Options
from pasif_micro.prediction.scatter import as_split
from pasif_micro.prediction.tally import Tally
from pasif_micro.prediction.transcripts import gene_id, transcript_of
from pasif_micro.prediction.whole_transcripts import ReportedGene, with_utrs
from pasif_micro.running import in_order, progress
from pasif_micro.utrs.flanks import reach_for

_SMALL_JOB = 500_000
_COUNTED_AT_ONCE = 1 << 22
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
    informants: Informants = DNA_ALONE,
    tally: Tally | None = None,
) -> Iterator[Gene]:
    """Genes in order of sequence and start. With `ranges`, only those that start in one."""
    model = model.for_evidence if informants.evidence else model
    model.sensors, model.search, model.utrs, options.selector(model)

    def work(job: list[_Task]) -> tuple[list[_Task], list[tuple[SortKey, Gene]]]:
        return job, _search(model, job, options, informants)

    def size(task: _Task) -> int:
        return task.window.stretch.end - task.window.stretch.start

    tasks = _tasks(model, genome, options, loci, ranges, informants, tally or Tally())
    jobs = batched(tasks, size, min(options.window, _SMALL_JOB))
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
    informants: Informants,
    tally: Tally,
) -> Iterator[_Task]:
    zone = zone_width(model.search.genes.max_intron)
    in_loci = None if loci is None else RequestedRegions(loci, "loci")
    in_ranges = None if ranges is None else RequestedRegions(ranges, "ranges")
    for number, (seqid, sequence) in enumerate(as_split(sequences_of(genome), ranges)):
        length, windows = len(sequence), []
        searched: list[Interval] = []
        wanted = in_ranges.on(seqid, length, "+") if in_ranges else None
        size = min(options.window, length // options.threads)
        for strand in STRANDS:
            regions = in_loci.on(seqid, length, strand) if in_loci else ((0, length),)
            searched += regions
            for start, end in oriented(regions, strand, length):
                if end - start >= MIN_CDS and wanted != ():
                    region = Stretch(seqid, sequence, strand, start, end)
                    is_in_intron = partial(informants.is_in_intron, seqid, strand)
                    windows += windows_of(region, zone, size, wanted, is_in_intron)
        for span in merged(searched):
            for start, end in [span] if wanted is None else clipped(wanted, *span):
                for low in range(start, end, _COUNTED_AT_ONCE):
                    tally.add_bases(sequence[low : min(low + _COUNTED_AT_ONCE, end)])
        masked = length <= _LONGEST_WHOLLY_MASKED or bool(sequence.min() < MASKED)
        for window in sorted(windows, key=lambda window: window.leftmost):
            yield _Task(number, window, wanted, masked)
    for selection in filter(None, (in_loci, in_ranges)):
        selection.finish()


def _search(
    model: Model, job: list[_Task], options: Options, informants: Informants
) -> list[tuple[SortKey, Gene]]:
    # Neighbouring loci of one strand share their tiles when they are scored in turn.
    job = sorted(
        job, key=lambda t: (t.sequence_number, t.window.stretch.strand, t.window.stretch.start)
    )
    windows, genes_model = [task.window for task in job], model.search.genes
    track = informants.track(model.sensors, [window.stretch for window in windows])
    pieces, owner = segments(genes_model, track, windows)
    found = genes_model.find_genes(track, pieces)
    if not len(found.piece):
        return []
    pieces, found, origin = with_nested(genes_model, track, pieces, found)
    loci = loci_of_found(found, pieces, flank_for(genes_model.max_intron), track.support)
    variants = model.search.search(track, loci, found.structures, found.posterior)
    probability = candidate_probabilities(variants.candidates, model.ranker, model.evidence_ranker)
    selector, owner = options.selector(model), owner[origin[found.piece]]
    wanted = selector.wanted_alternatives(variants.candidates, probability)

    places = np.stack([track.shifts[owner], pieces.begin[found.piece], pieces.end[found.piece]], 1)
    reported, origins = [], []
    for locus, isoforms in likely_isoforms(variants, probability, wanted, track.shifts[owner]):
        if chosen := selector.of_predicted_gene(isoforms):
            reported.append(ReportedGene(chosen, *places[locus].tolist()))
            origins.append((job[owner[locus]], isoforms[0].cds))
    whole = [each.isoforms for each in reported]
    if model.utrs and not options.no_utrs:
        whole = with_utrs(model.utrs, track, reported, reach_for(genes_model.max_intron))

    genes = []
    for (task, anchor), isoforms in zip(origins, whole, strict=True):
        gene = _gene(model, task, anchor, isoforms, options, informants)
        if task.wanted is None or clipped(task.wanted, gene.start, gene.start + 1):
            genes.append(((task.sequence_number, gene.start, gene.end, gene.strand, gene.id), gene))
    return genes


def _gene(
    model: Model,
    task: _Task,
    anchor: Chain,
    isoforms: list[Isoform],
    options: Options,
    informants: Informants,
) -> Gene:
    stretch = task.window.stretch
    name = gene_id(options.id_prefix, stretch, anchor)
    beside = isoforms[0].cds
    transcripts = tuple(
        transcript_of(
            f"{name}.{number + 1}", isoform, stretch, model.code, beside if number else None
        )
        for number, isoform in enumerate(isoforms)
    )
    transcripts = tuple(informants.with_support(t, len(stretch.sequence)) for t in transcripts)
    overlap = _masked_share(stretch.sequence, transcripts[0].cds) if task.is_soft_masked else 0.0
    return Gene(name, transcripts, {"repeat_overlap": [f"{overlap:.2f}"]})


def _masked_share(sequence: Bases, cds: Chain) -> float:
    bases = np.concatenate([sequence[start:end] for start, end in cds])
    return np.count_nonzero(bases & MASKED) / len(bases)
