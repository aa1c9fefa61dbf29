"""From any annotation to a corpus: keep the gene models that the genome confirms."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from pasif_micro.corpus.corpus import Corpus
from pasif_micro.corpus.frames import has_inner_stop, with_checked_ends, with_reading_frame
from pasif_micro.dna import GeneticCode, Genome, genetic_code, genetic_code_numbers
from pasif_micro.errors import FormatError, PasifError, log
from pasif_micro.formats.annotation import Annotation, read_annotation
from pasif_micro.formats.fasta import read_genome
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import Gene, Transcript, introns_of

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
    from pasif_micro.corpus.trust import trusted_regions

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


def renamed(annotation: Annotation, aliases: Mapping[str, str]) -> Annotation:
    """The annotation, with the genome's names for its sequences."""

    def moved(gene: Gene) -> Gene:
        seqid = aliases.get(gene.seqid, gene.seqid)
        return replace(gene, transcripts=tuple(replace(t, seqid=seqid) for t in gene.transcripts))

    return replace(
        annotation,
        genes=list(map(moved, annotation.genes)),
        exon_only=list(map(moved, annotation.exon_only)),
        rejected=[(reason, moved(gene)) for reason, gene in annotation.rejected],
        trusted=[r._replace(seqid=aliases.get(r.seqid, r.seqid)) for r in annotation.trusted],
        rows=[replace(row, seqid=aliases.get(row.seqid, row.seqid)) for row in annotation.rows],
    )


def name_mismatch(path: FilePath, theirs: Iterable[str], ours: Iterable[str]) -> FormatError:
    def examples(names: Iterable[str]) -> str:
        return ", ".join(map(repr, list(dict.fromkeys(names))[:3]))

    return FormatError(
        path,
        None,
        f"its sequence names ({examples(theirs)}) do not match the genome's ({examples(ours)}); "
        "use files from one assembly, or rename the sequences (gff-culler takes --aliases)",
    )


def check_assembly(path: FilePath, genes: list[Gene], lengths: Mapping[str, int]) -> None:
    """Refuse an annotation whose names or coordinates belong to another genome."""
    placed = [gene for gene in genes if gene.seqid in lengths]
    if genes and not placed:
        raise name_mismatch(path, (gene.seqid for gene in genes), lengths)
    if len(placed) < len(genes):
        missing = next(gene.seqid for gene in genes if gene.seqid not in lengths)
        log.warning(
            f"{len(genes) - len(placed)} genes are on sequences that the genome lacks, "
            f"such as {missing!r}"
        )
    outside = [gene for gene in placed if gene.end > lengths[gene.seqid]]
    # One gene across the origin is normal on a circular organelle.
    if len(outside) > max(len({gene.seqid for gene in outside}), len(placed) // 100):
        gene = outside[0]
        raise FormatError(
            path,
            None,
            f"{len(outside)} genes lie past the end of their sequence ({gene.id} ends at "
            f"{gene.end}, and {gene.seqid} has {lengths[gene.seqid]} bases); "
            "the annotation is for another assembly, or the genome file is cut short",
        )


def check_frames(path: FilePath, genes: list[Gene], genome: Genome, code: GeneticCode) -> None:
    """Refuse an annotation whose CDSs are mostly unreadable, and name the likely cause."""
    sample = [g.primary for g in genes if g.primary.cds and g.end <= len(genome.get(g.seqid, ()))]
    sample = sample[:: max(1, len(sample) // 300)]

    def broken(candidate: GeneticCode) -> float:
        checked = [with_checked_ends(t, genome[t.seqid], candidate) for t in sample]
        stopped = [has_inner_stop(t, genome[t.seqid], candidate) for t in checked]
        return sum(stopped) / max(len(sample), 1)

    if (share := broken(code)) <= 0.3:
        return
    problem = f"{share:.0%} of its genes have a stop codon inside the CDS"
    others = [genetic_code(number) for number in genetic_code_numbers()]
    fitting = [c.number for c in others if c.certain_stops.any() and broken(c) < 0.1]
    if fitting:
        choices = ", ".join(map(str, fitting[:4]))
        raise FormatError(
            path, None, f"{problem} under genetic code {code.number}; try --genetic-code {choices}"
        )
    if share > 0.5:
        raise FormatError(path, None, f"{problem}; is the annotation for another assembly?")


def _check_yield(
    path: FilePath, models: list[Gene], genome: Genome, code: GeneticCode, report: CullReport
) -> None:
    if report.transcripts["dropped", INNER_STOP] > 0.2 * len(models):
        check_frames(path, models, genome, code)
    if not any(fate == "kept" for fate, _ in report.transcripts):
        reasons = "; ".join(f"{count} {reason}" for _, reason, _, count in report.rows())
        raise PasifError(f"{path}: no usable gene is left ({reasons})")
