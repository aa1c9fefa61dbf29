"""From any annotation to a corpus: keep the gene models that the genome confirms."""

from collections import Counter
from dataclasses import dataclass, field, replace

from pasif_micro.annotation.assembly import check_assembly, check_frames
from pasif_micro.annotation.frames import has_inner_stop, with_checked_ends, with_reading_frame
from pasif_micro.dna import GeneticCode, Genome, genetic_code
from pasif_micro.errors import FormatError, PasifError, log
from pasif_micro.formats.annotation import Annotation, read_annotation
from pasif_micro.formats.fasta import read_genome
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import Gene, Transcript, introns_of
from pasif_micro.training.corpus.corpus import Corpus

MIN_INTRON = 10  # shorter gaps patch a frameshift in the assembly
INNER_STOP = "stop codon inside the CDS"
NO_SEQUENCE = "sequence not in the genome"
DUPLICATE = "duplicate"
# These say that no protein is made there. Any other dropped model may hide a real gene.
NOT_GENES = ("pseudogene", "transposon gene", "not a coding type")


@dataclass
class CullReport:
    """Counts by fate. A gene shares the fate of its best transcript."""

    genes: Counter[tuple[str, str]] = field(default_factory=Counter)
    transcripts: Counter[tuple[str, str]] = field(default_factory=Counter)

    def rows(self) -> list[tuple[str, str, int, int]]:
        fates = sorted(self.transcripts, key=lambda fate: (fate[0] != "kept", fate[1]))
        return [(*fate, self.genes[fate], self.transcripts[fate]) for fate in fates]

    def table(self) -> str:
        rows = [("fate", "reason", "genes", "transcripts"), *self.rows()]
        return "".join("\t".join(map(str, row)) + "\n" for row in rows)

    def summary(self) -> str:
        lines = [f"{genes:9} {count:12}  {fate}: {why}" for fate, why, genes, count in self.rows()]
        return "\n".join(["kept and dropped", "    genes  transcripts", *lines])


def load_corpus(
    genome_path: FilePath, gff_path: FilePath, default_code: int | None = None
) -> Corpus:
    """Read a culler's GFF3. Any other annotation is culled first, with the defaults."""
    genome, annotation = read_genome(genome_path), read_annotation(gff_path)
    return cull(genome, annotation, annotation.genetic_code or default_code)[0]


def cull(
    genome: Genome,
    annotation: Annotation,
    code_number: int | None = None,
    completeness: str = "auto",
) -> tuple[Corpus, CullReport]:
    """Check every model against the genome, and decide which regions can be trusted."""
    from pasif_micro.training.corpus.trust import trusted_regions

    code = genetic_code(code_number or annotation.genetic_code or 1)
    models = annotation.genes or annotation.exon_only
    if not models and not annotation.rejected:
        raise FormatError(annotation.path, None, "found no gene with CDS or exon rows")
    check_assembly(annotation.path, models, {name: len(bases) for name, bases in genome.items()})
    if annotation.orphans:
        log.warning(f"{annotation.orphans} transcripts have a Parent that no row defines")

    report, kept, doubtful = CullReport(), [], []
    seen: set[object] = set()
    for gene in models:
        fates, survivors = [], []
        for transcript in gene.transcripts:
            checked, problem = _check(transcript, genome, code)
            structure = (checked.seqid, checked.strand, checked.cds, checked.exons or checked.cds)
            if not problem and structure in seen:
                problem = DUPLICATE
            if problem:
                fates.append(("dropped", problem))
                doubtful += [transcript] if problem not in (DUPLICATE, NO_SEQUENCE) else []
            else:
                seen.add(structure)
                fates.append(("kept", "complete" if checked.complete else "partial"))
                survivors.append(checked)
        report.transcripts.update(fates)
        report.genes[min(fates, key=lambda fate: (fate[0] != "kept", fate[1]))] += 1
        if survivors:
            kept.append(Gene(gene.id, tuple(sorted(survivors, key=_longest_complete_first))))
    counted = {gene.id for gene in models}
    for reason, gene in annotation.rejected:
        report.transcripts["dropped", reason] += 1
        report.genes["dropped", reason] += gene.id not in counted
        counted.add(gene.id)
        doubtful += [gene.primary] if reason not in NOT_GENES else []
    _check_yield(annotation.path, models, genome, code, report)

    order = {name: index for index, name in enumerate(genome)}
    kept.sort(key=lambda gene: (order[gene.seqid], gene.start, gene.end, gene.strand, gene.id))
    corpus = Corpus(genome, _with_unique_ids(kept), annotation.trusted, code)
    if annotation.trusted and completeness == "auto":
        for region in annotation.trusted:
            if region.end > len(genome.get(region.seqid, ())):
                raise FormatError(annotation.path, None, "it was culled on another genome")
        return corpus, report
    known = [gene for reason, gene in annotation.rejected if reason in NOT_GENES]
    return replace(corpus, trusted=trusted_regions(corpus, doubtful, known, completeness)), report


def _longest_complete_first(transcript: Transcript) -> tuple[object, ...]:
    return (not transcript.complete, -transcript.cds_length, transcript.cds, transcript.id)


def _check(transcript: Transcript, genome: Genome, code: GeneticCode) -> tuple[Transcript, str]:
    if transcript.seqid not in genome:
        return transcript, NO_SEQUENCE
    sequence = genome[transcript.seqid]
    if transcript.end > len(sequence):
        return transcript, "past the end of the sequence"
    if transcript.cds:
        checked = with_checked_ends(transcript, sequence, code)
    elif framed := with_reading_frame(transcript, sequence, code):
        checked = framed
    else:
        return transcript, "no long reading frame"
    if any(end - start < MIN_INTRON for start, end in introns_of(checked.cds)):
        return transcript, f"intron under {MIN_INTRON} bases"
    if checked.cds_length < 6:
        return transcript, "CDS under 6 bases"
    if has_inner_stop(checked, sequence, code):
        return transcript, INNER_STOP
    return replace(checked, attributes={}, probability=None), ""


def _with_unique_ids(genes: list[Gene]) -> list[Gene]:
    """Transcripts keep their ids; a gene, or a repeat of an id, gives way."""
    uses: Counter[str] = Counter()

    def unique(name: str) -> str:
        uses[name] += 1
        return name if uses[name] == 1 else unique(f"{name}-{uses[name]}")

    isoforms = [tuple(replace(t, id=unique(t.id)) for t in gene.transcripts) for gene in genes]
    return [
        Gene(unique(f"gene:{gene.id}" if gene.id in uses else gene.id), transcripts)
        for gene, transcripts in zip(genes, isoforms, strict=True)
    ]


def _check_yield(
    path: FilePath, models: list[Gene], genome: Genome, code: GeneticCode, report: CullReport
) -> None:
    if report.transcripts["dropped", INNER_STOP] > 0.2 * len(models):
        check_frames(path, models, genome, code)
    if not any(fate == "kept" for fate, _ in report.transcripts):
        reasons = "; ".join(f"{count} {reason}" for _, reason, _, count in report.rows())
        raise PasifError(f"{path}: no usable gene is left ({reasons})")
