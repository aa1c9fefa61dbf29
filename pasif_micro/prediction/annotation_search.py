"""Find further isoforms of the genes in a given annotation."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from pasif_micro.annotation.assembly import check_assembly, check_frames
from pasif_micro.annotation.frames import has_inner_stop, with_checked_ends
from pasif_micro.dna import Bases, GeneticCode, Stretch
from pasif_micro.formats.annotation import Annotation
from pasif_micro.genes import STRANDS, Gene, Transcript, oriented
from pasif_micro.isoforms.loci import flank_for, limits_between
from pasif_micro.model.model import Model
from pasif_micro.prediction.additions import GivenGene, added_transcript, choose, propose
from pasif_micro.prediction.hill_search import HillSearch
from pasif_micro.prediction.inputs import GenomeSource, batched, sequences_of
from pasif_micro.prediction.options import Options
from pasif_micro.prediction.transcripts import id_word, with_sequences
from pasif_micro.running import in_order, progress
from pasif_micro.sensors.track import TILE, SignalSource

_MOST_REFERENCES = 8
_CLIMBING_FLANK = 150

Result = TypeVar("Result")


class Extended(NamedTuple):
    """A given gene, with the sequences of its readable transcripts, and the isoforms it gained."""

    gene: Gene
    added: list[Transcript]


def search_annotation(
    model: Model,
    genome: GenomeSource,
    annotation: Annotation,
    options: Options,
    signals: SignalSource | None = None,
) -> list[Extended]:
    """Each coding gene on the genome, in the annotation's order."""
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
    if options.strategy == "graph":
        results = _search(model, genes, sequences, options, signals)
    else:
        results = _climb(model, genes, sequences, options)
    found = {id(gene): added for gene, added in results}

    taken = {row.first("ID") for row in annotation.rows} | {
        t.id for g in genes for t in g.transcripts
    }
    known = {(t.seqid, t.strand, t.cds) for gene in genes for t in gene.transcripts}
    selector, extended = options.selector(model), []
    for gene in genes:
        added = [t for t in found.get(id(gene), ()) if (t.seqid, t.strand, t.cds) not in known]
        added = added[: selector.capped(1 + len(added)) - 1]
        known |= {(t.seqid, t.strand, t.cds) for t in added}
        stem = f"{gene.id}.{id_word(options.id_prefix)}"
        extended.append(Extended(gene, [replace(t, id=_free_id(stem, taken)) for t in added]))
    return extended


def _search(
    model: Model,
    genes: list[Gene],
    sequences: dict[str, Bases],
    options: Options,
    signals: SignalSource | None,
) -> Iterator[tuple[Gene, list[Transcript]]]:
    model.sensors, model.ranker  # noqa: B018  (built once, before threads share them)
    tasks = list(_tasks(genes, sequences, flank_for(model.search.genes.max_intron)))
    work = partial(propose, model, options=options, signals=signals)
    proposals = _results(work, tasks, options.window // 2, options.threads)
    return choose(model, proposals, options)


def _climb(
    model: Model, genes: list[Gene], sequences: dict[str, Bases], options: Options
) -> Iterator[tuple[Gene, list[Transcript]]]:
    search = HillSearch(model, options)

    def climbed(task: GivenGene) -> tuple[Gene, list[Transcript]]:
        _, isoforms = search(task.stretch)
        longest = task.references[0]
        return task.gene, [added_transcript(each, longest, task, model.code) for each in isoforms]

    tasks = list(_tasks(genes, sequences, _CLIMBING_FLANK))
    return _results(lambda job: list(map(climbed, job)), tasks, 1, options.threads)


def _results(
    work: Callable[[list[GivenGene]], list[Result]],
    tasks: list[GivenGene],
    job_size: int,
    threads: int,
) -> Iterator[Result]:
    with progress("searching", "gene", len(tasks)) as bar:
        for results in in_order(work, batched(tasks, lambda task: task.cost, job_size), threads):
            yield from results
            bar.update(len(results))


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


def _tasks(genes: list[Gene], sequences: dict[str, Bases], flank: int) -> Iterator[GivenGene]:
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
                    yield GivenGene(neighbours[index], stretch, whole[:_MOST_REFERENCES], cost)
