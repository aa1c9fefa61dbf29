"""From any annotation to a corpus: keep the gene models that the genome confirms."""

from collections import Counter
from dataclasses import dataclass, field, replace

from pasif_micro.annotation.assembly import check_frames
from pasif_micro.annotation.frames import INNER_STOP, NO_SEQUENCE, Settled
from pasif_micro.annotation.settling import NO_CDS, report_unused, ruled_out, set_aside, settle
from pasif_micro.dna import GeneticCode, Genome, genetic_code
from pasif_micro.errors import FormatError, PasifError
from pasif_micro.formats.annotation import EXCEPTION, NOT_GENES, Annotation, read_annotation
from pasif_micro.formats.fasta import read_genome
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import FreeNames, Gene, Transcript, introns_of
from pasif_micro.training.corpus.corpus import Corpus

MIN_INTRON = 10  # shorter gaps patch a frameshift in the assembly
DUPLICATE = "duplicate"


@dataclass
class CullReport:
    """Counts by fate. A gene shares the fate of its best transcript."""

    genes: Counter[tuple[str, str]] = field(default_factory=Counter)
    transcripts: Counter[tuple[str, str]] = field(default_factory=Counter)
    dropped: list[tuple[str, str]] = field(default_factory=list)  # reason and id, but no duplicates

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
    return culled(genome, annotation, annotation.genetic_code or default_code)


def culled(
    genome: Genome,
    annotation: Annotation,
    code_number: int | None = None,
    completeness: str = "auto",
) -> Corpus:
    """`cull`, for a tool that shows no table: what is dropped goes to the log."""
    corpus, report = cull(genome, annotation, code_number, completeness)
    report_unused(annotation.path, report.dropped)
    return corpus


def cull(
    genome: Genome,
    annotation: Annotation,
    code_number: int | None = None,
    completeness: str = "auto",
) -> tuple[Corpus, CullReport]:
    """Check every model against the genome, and decide which regions can be trusted."""
    from pasif_micro.training.corpus.trust import trusted_regions

    code = genetic_code(code_number or annotation.genetic_code or 1)
    models = annotation.models
    report, kept, doubtful = CullReport(dropped=set_aside(annotation)), [], []
    seen: set[object] = set()
    for gene, results in settle(annotation, genome, code):
        fates, survivors = [], []
        for transcript, result in zip(gene.transcripts, results, strict=True):
            checked, problem = result.transcript, _objection(result)
            structure = (checked.seqid, checked.strand, checked.cds, checked.exons or checked.cds)
            if not problem and structure in seen:
                problem = DUPLICATE
            if problem:
                fates.append(("dropped", problem))
                report.dropped += [(problem, transcript.id)] if problem != DUPLICATE else []
                doubtful += [transcript] if problem not in (DUPLICATE, NO_SEQUENCE) else []
            else:
                seen.add(structure)
                fates.append(("kept", "complete" if checked.complete else "partial"))
                survivors.append(replace(checked, attributes={}, probability=None))
        report.transcripts.update(fates)
        report.genes[min(fates, key=lambda fate: (fate[0] != "kept", fate[1]))] += 1
        if survivors:
            kept.append(Gene(gene.id, tuple(sorted(survivors, key=_longest_complete_first))))
    counted = {gene.id for gene in models}
    for reason, gene in ruled_out(annotation):
        report.transcripts["dropped", reason] += len(gene.transcripts)
        report.genes["dropped", reason] += gene.id not in counted
        counted.add(gene.id)
        doubtful += [gene.primary] if reason not in (*NOT_GENES, NO_CDS) else []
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


def _objection(result: Settled) -> str:
    """Why a transcript is unfit to learn from, if it is."""
    transcript, problem = result
    if problem not in ("", INNER_STOP):
        return problem
    if any(end - start < MIN_INTRON for start, end in introns_of(transcript.cds)):
        return f"intron under {MIN_INTRON} bases"
    if transcript.cds_length < 6:
        return "CDS under 6 bases"
    return problem or (EXCEPTION if transcript.recoded else "")


def _with_unique_ids(genes: list[Gene]) -> list[Gene]:
    """Transcripts keep their ids; a gene, or a repeat of an id, gives way."""
    names = FreeNames()
    isoforms = [tuple(replace(t, id=names.claim(t.id)) for t in g.transcripts) for g in genes]
    return [
        Gene(names.claim_for_gene(gene.id), transcripts)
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
