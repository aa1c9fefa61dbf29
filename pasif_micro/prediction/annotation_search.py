"""Find further isoforms of the genes in a given annotation."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from pasif_micro.corpus.culling import check_assembly, check_frames
from pasif_micro.corpus.frames import has_inner_stop, with_checked_ends
from pasif_micro.dna import Bases, GeneticCode
from pasif_micro.formats.annotation import Annotation
from pasif_micro.genes import (
    STRANDS,
    Chain,
    Gene,
    Transcript,
    clipped,
    merged,
    oriented,
    total_length,
)
from pasif_micro.model import Model
from pasif_micro.prediction.genome_search import MIN_CDS
from pasif_micro.prediction.hill_search import HillSearch
from pasif_micro.prediction.inputs import GenomeSource, batched, sequences_of
from pasif_micro.prediction.isoforms import (
    Isoform,
    likely_isoforms,
    transcript_of,
    with_sequences,
    with_shared_parts,
)
from pasif_micro.prediction.options import Options, id_word
from pasif_micro.ranking.ranker import Thresholds
from pasif_micro.running import in_order, progress
from pasif_micro.search.loci import flank_for, limits_between, loci_around
from pasif_micro.search.structures import Structures, nodes_of
from pasif_micro.sensors.track import TILE, EvidenceSource, Stretch, score_stretches

_MOST_REFERENCES = 8
_CLIMBING_FLANK = 150


class Extended(NamedTuple):
    """A given gene, with the sequences of its readable transcripts, and the isoforms it gained."""

    gene: Gene
    added: list[Transcript]


class _Task(NamedTuple):
    gene: Gene
    stretch: Stretch
    references: list[Transcript]
    cost: int


def search_annotation(
    model: Model,
    genome: GenomeSource,
    annotation: Annotation,
    options: Options,
    evidence: EvidenceSource | None = None,
) -> list[Extended]:
    """Each coding gene on the genome, in the annotation's order."""
    if options.strategy == "graph":
        model.sensors, model.ranker  # noqa: B018  (built once, before threads share them)
        flank, job_size = flank_for(model.search.genes.max_intron), options.window // 2
        work = partial(_search, model, options=options, evidence=evidence)
    else:
        flank, job_size = _CLIMBING_FLANK, 1
        work = partial(_climb, HillSearch(model, options), model.code)
    sequences = dict(sequences_of(genome))
    lengths = {name: len(sequence) for name, sequence in sequences.items()}
    check_assembly(annotation.path, annotation.genes, lengths)
    check_frames(annotation.path, annotation.genes, sequences, model.code)
    genes = [
        checked
        for gene in annotation.genes
        if gene.end <= lengths.get(gene.seqid, 0)
        and (checked := _checked(gene, sequences[gene.seqid], model.code))
    ]
    jobs = batched(_tasks(genes, sequences, flank), lambda task: task.cost, job_size)
    found: dict[int, list[Transcript]] = {}
    with progress("searching", "gene", len(genes)) as bar:
        for results in in_order(work, jobs, options.threads):
            found |= {id(gene): added for gene, added in results}
            bar.update(len(results))

    taken = {row.first("ID") for row in annotation.rows} | {
        t.id for g in genes for t in g.transcripts
    }
    known = {(t.seqid, t.strand, t.cds) for gene in genes for t in gene.transcripts}
    extended = []
    for gene in genes:
        added = [t for t in found.get(id(gene), ()) if (t.seqid, t.strand, t.cds) not in known]
        added = added[: 0 if options.preset == "primary" else options.max_isoforms - 1]
        known |= {(t.seqid, t.strand, t.cds) for t in added}
        stem = f"{gene.id}.{id_word(options.id_prefix)}"
        extended.append(Extended(gene, [replace(t, id=_free_id(stem, taken)) for t in added]))
    return extended


def _free_id(stem: str, taken: set[str]) -> str:
    number = 1
    while f"{stem}{number}" in taken:
        number += 1
    taken.add(f"{stem}{number}")
    return f"{stem}{number}"


def _checked(gene: Gene, sequence: Bases, code: GeneticCode) -> Gene | None:
    checked = [with_checked_ends(transcript, sequence, code) for transcript in gene.transcripts]
    readable = [
        with_sequences(t, sequence, code) for t in checked if not has_inner_stop(t, sequence, code)
    ]
    return replace(gene, transcripts=tuple(readable)) if readable else None


def _tasks(genes: list[Gene], sequences: dict[str, Bases], flank: int) -> Iterator[_Task]:
    genes_on: dict[tuple[str, str], list[Gene]] = defaultdict(list)
    for gene in genes:
        genes_on[gene.seqid, gene.strand].append(gene)
    for seqid, sequence in sequences.items():
        for strand in STRANDS:
            neighbours, length = genes_on.get((seqid, strand), []), len(sequence)
            spans = [oriented([gene.coding_span], strand, length)[0] for gene in neighbours]
            limits = limits_between(spans, length) if spans else []
            reached = -TILE
            for index in sorted(range(len(spans)), key=spans.__getitem__):
                whole = [t for t in neighbours[index].distinct_isoforms() if t.complete]
                if whole:
                    start = max(spans[index][0] - flank, limits[index][0])
                    end = min(spans[index][1] + flank, limits[index][1])
                    whole.sort(key=lambda transcript: (-transcript.cds_length, transcript.cds))
                    cost = min(end - start + TILE, max(end - reached, end - start), length)
                    stretch, reached = Stretch(seqid, sequence, strand, start, end), end
                    yield _Task(neighbours[index], stretch, whole[:_MOST_REFERENCES], cost)


def _search(
    model: Model, job: list[_Task], options: Options, evidence: EvidenceSource | None
) -> list[tuple[Gene, list[Transcript]]]:
    track = score_stretches(model.sensors, [task.stretch for task in job], evidence)
    owner = np.repeat(np.arange(len(job)), [len(task.references) for task in job])
    given = [transcript for task in job for transcript in task.references]
    runs = []
    for transcript, index in zip(given, owner.tolist(), strict=True):
        cds = _on_strand(transcript.cds, job[index].stretch)
        shift = int(track.shifts[index])
        nodes = nodes_of(cds, 0, True, True, cds[0][0], cds[-1][1])
        runs.append([(position + shift, kind, phase) for position, kind, phase in nodes])
    references, shifts = Structures.of(runs), track.shifts[owner]
    low, high = np.array([task.stretch[3:] for task in job])[owner].T + shifts
    pieces = loci_around(references, low, high, flank_for(model.search.genes.max_intron))
    variants = model.search.search(track, pieces, references, None)
    least = options.least_probability(
        model.ranker.thresholds if model.ranker else Thresholds(), True
    )

    # An isoform that several given transcripts suggest goes with the one that suggests it most.
    best: list[dict[Chain, tuple[Isoform, Transcript]]] = [{} for _ in job]
    for locus, (reference, *others) in likely_isoforms(variants, model.ranker, least, shifts):
        for isoform in with_shared_parts([reference._replace(probability=1.0), *others])[1:]:
            rival = best[owner[locus]].get(isoform.cds)
            if total_length(isoform.cds) >= MIN_CDS and (
                not rival or isoform.probability > rival[0].probability
            ):
                best[owner[locus]][isoform.cds] = (isoform, given[locus])
    return [
        (
            task.gene,
            [
                _added(*pair, task, model.code)
                for pair in sorted(each.values(), key=lambda p: -p[0].probability)
            ],
        )
        for task, each in zip(job, best, strict=True)
    ]


def _climb(
    search: HillSearch, code: GeneticCode, job: list[_Task]
) -> list[tuple[Gene, list[Transcript]]]:
    return [
        (
            task.gene,
            [_added(each, task.references[0], task, code) for each in search(task.stretch)[1]],
        )
        for task in job
    ]


def _on_strand(chain: Chain, stretch: Stretch) -> Chain:
    return oriented(chain, stretch.strand, len(stretch.sequence))


def _added(isoform: Isoform, reference: Transcript, task: _Task, code: GeneticCode) -> Transcript:
    stretch = task.stretch
    beside = (
        _on_strand(reference.cds, stretch),
        _on_strand(reference.exons or reference.cds, stretch),
    )
    transcript = transcript_of("", isoform, stretch, code, beside)
    left, right = transcript.cds[0][0], transcript.cds[-1][1]
    donors = [reference, *task.gene.transcripts]
    before = next(
        (clipped(t.exons, 0, left) for t in donors if t.cds[0][0] == left and t.complete), ()
    )
    after = next(
        (clipped(t.exons, right, t.end) for t in donors if t.cds[-1][1] == right and t.complete), ()
    )
    attributes = {**transcript.attributes, "compared_with": [reference.id]}
    return replace(
        transcript, exons=merged([*before, *transcript.cds, *after]), attributes=attributes
    )
