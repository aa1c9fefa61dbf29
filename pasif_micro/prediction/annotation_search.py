"""Find further isoforms of the genes in a given annotation."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pasif_micro.annotation.assembly import check_frames
from pasif_micro.annotation.settling import described, report_unused, ruled_out, set_aside, settle
from pasif_micro.dna import GeneticCode, Genome, Stretch
from pasif_micro.errors import FormatError, log
from pasif_micro.formats.annotation import EXCEPTION, Annotation
from pasif_micro.genes import STRANDS, Gene, Transcript, oriented
from pasif_micro.isoforms.loci import flank_for, limits_between
from pasif_micro.model.model import Model
from pasif_micro.prediction.additions import GivenGene, added_transcript, choose, propose
from pasif_micro.prediction.hill_search import HillSearch
from pasif_micro.prediction.informants import DNA_ALONE, Informants
from pasif_micro.prediction.inputs import GenomeSource, batched, whole
from pasif_micro.prediction.options import Options
from pasif_micro.prediction.transcripts import id_word, with_sequences
from pasif_micro.running import in_order, progress
from pasif_micro.sensors.track import TILE

_MOST_REFERENCES = 8
_CLIMBING_FLANK = 150


class Extended(NamedTuple):
    """A given gene, with the sequences of its readable transcripts, and the isoforms it gained."""

    gene: Gene
    added: list[Transcript]


def search_annotation(
    model: Model,
    genome: GenomeSource,
    annotation: Annotation,
    options: Options,
    informants: Informants = DNA_ALONE,
) -> list[Extended]:
    """Each coding gene on the genome, in the annotation's order."""
    model = model.for_evidence if informants.evidence else model
    sequences = whole(genome)
    genes = _readable_genes(annotation, sequences, model.code)
    if options.strategy == "graph":
        results = _search(model, genes, sequences, options, informants)
    else:
        results = _climb(model, genes, sequences, options)
    found = {id(gene): added for gene, added in results}

    taken = _ids_in(annotation)
    given = [*genes, *annotation.genes, *(gene for _, gene in annotation.rejected)]
    known = {(t.seqid, t.strand, t.cds) for gene in given for t in gene.transcripts}
    # Where a file states no CDS, another frame in the same exons is no other transcript.
    unframed = {(t.seqid, t.strand, t.exons) for g in annotation.exon_only for t in g.transcripts}
    selector, extended = options.selector(model), []
    for gene in genes:
        added = [
            t
            for t in found.get(id(gene), ())
            if (t.seqid, t.strand, t.cds) not in known
            and (t.seqid, t.strand, t.exons) not in unframed
        ]
        added = added[: selector.capped(1 + len(added)) - 1]
        known |= {(t.seqid, t.strand, t.cds) for t in added}
        added = [informants.with_support(t, len(sequences[t.seqid])) for t in added]
        stem = f"{gene.id}.{id_word(options.id_prefix)}"
        extended.append(Extended(gene, [replace(t, id=_free_id(stem, taken)) for t in added]))
    return extended


def _search(
    model: Model,
    genes: list[Gene],
    sequences: Genome,
    options: Options,
    informants: Informants,
) -> Iterator[tuple[Gene, list[Transcript]]]:
    model.sensors, options.selector(model)
    tasks = _tasks(genes, sequences, flank_for(model.search.genes.max_intron))
    work = partial(propose, model, options=options, informants=informants)
    proposals = _results(work, tasks, genes, options.window // 2, options.threads)
    return choose(model, proposals, options)


def _climb(
    model: Model, genes: list[Gene], sequences: Genome, options: Options
) -> Iterator[tuple[Gene, list[Transcript]]]:
    search = HillSearch(model, options)

    def climbed(task: GivenGene) -> tuple[Gene, list[Transcript]]:
        _, isoforms = search(task.stretch)
        return task.gene, [added_transcript(each, task, model.code) for each in isoforms]

    tasks = _tasks(genes, sequences, _CLIMBING_FLANK)
    return _results(lambda job: list(map(climbed, job)), tasks, genes, 1, options.threads)


def _results[Result](
    work: Callable[[list[GivenGene]], list[Result]],
    tasks: Iterator[GivenGene],
    genes: list[Gene],
    job_size: int,
    threads: int,
) -> Iterator[Result]:
    with progress("searching", "gene", sum(bool(_references(gene)) for gene in genes)) as bar:
        for results in in_order(work, batched(tasks, lambda task: task.cost, job_size), threads):
            yield from results
            bar.update(len(results))


def _free_id(stem: str, taken: set[str]) -> str:
    number = 1
    while f"{stem}{number}" in taken:
        number += 1
    taken.add(f"{stem}{number}")
    return f"{stem}{number}"


def _ids_in(annotation: Annotation) -> set[str]:
    genes = [*annotation.models, *(gene for _, gene in ruled_out(annotation))]
    ids = {gene.id for gene in genes} | {t.id for gene in genes for t in gene.transcripts}
    if annotation.given:
        ids |= {transcript.id for transcript in annotation.given.links.transcripts}
        ids |= {row.first("ID") for row in annotation.given.rows}
    return ids


def _readable_genes(annotation: Annotation, genome: Genome, code: GeneticCode) -> list[Gene]:
    """The transcripts that can be translated, with their sequences."""
    genes, unused = [], set_aside(annotation)
    for gene, results in settle(annotation, genome, code):
        unused += [(problem, transcript.id) for transcript, problem in results if problem]
        readable = [with_sequences(t, genome[t.seqid], code) for t, why in results if not why]
        if readable:
            genes.append(replace(gene, transcripts=tuple(readable)))
    check_frames(annotation.path, annotation.genes, genome, code)
    if not genes:
        raise FormatError(annotation.path, None, f"it has no usable gene ({described(unused)})")
    report_unused(annotation.path, unused, "neither translated nor searched")
    unsearched = [
        (EXCEPTION if gene.primary.recoded else "partial", gene.id)
        for gene in genes
        if not _references(gene)
    ]
    if unsearched:
        why = described(unsearched)
        log.warning(f"{len(unsearched)} of {len(genes)} genes cannot gain isoforms ({why})")
    return genes


def _references(gene: Gene) -> list[Transcript]:
    """The transcripts that a search can start from, the longest first."""
    whole = [t for t in gene.distinct_isoforms() if t.complete and not t.recoded]
    return sorted(whole, key=lambda t: (-t.cds_length, t.cds))[:_MOST_REFERENCES]


def _tasks(genes: list[Gene], sequences: Genome, flank: int) -> Iterator[GivenGene]:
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
                if references := _references(neighbours[index]):
                    start = max(spans[index][0] - flank, limits[index][0])
                    end = min(spans[index][1] + flank, limits[index][1])
                    cost = min(end - start + TILE, max(end - reached, end - start), length)
                    stretch, reached = Stretch(seqid, sequence, strand, start, end), end
                    yield GivenGene(neighbours[index], stretch, references, cost)
