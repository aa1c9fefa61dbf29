"""Refuse an annotation that was made for another genome, and name the cause."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from pasif_micro.annotation.frames import INNER_STOP, settled
from pasif_micro.dna import GeneticCode, Genome, genetic_code, genetic_code_numbers
from pasif_micro.errors import FormatError, log
from pasif_micro.formats.annotation import Annotation
from pasif_micro.formats.files import FilePath
from pasif_micro.genes import Gene


def renamed(annotation: Annotation, aliases: Mapping[str, str]) -> Annotation:
    """The annotation, with the genome's names for its sequences."""

    def moved(gene: Gene) -> Gene:
        seqid = aliases.get(gene.seqid, gene.seqid)
        return replace(gene, transcripts=tuple(replace(t, seqid=seqid) for t in gene.transcripts))

    return replace(
        annotation,
        genes=list(map(moved, annotation.genes)),
        exon_only=list(map(moved, annotation.exon_only)),
        non_coding=list(map(moved, annotation.non_coding)),
        rejected=[(reason, moved(gene)) for reason, gene in annotation.rejected],
        trusted=[r._replace(seqid=aliases.get(r.seqid, r.seqid)) for r in annotation.trusted],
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


def respelt(theirs: Iterable[str], ours: Iterable[str]) -> list[tuple[str, str]]:
    """Their name and ours for each sequence that the two spell differently, as Chr1 and 1."""

    def loosely(name: str) -> str:
        return name.casefold().removeprefix("chr")

    theirs, ours = set(theirs), set(ours)
    spelling = {loosely(name): name for name in sorted(ours - theirs)}
    return [(n, spelling[loosely(n)]) for n in sorted(theirs - ours) if loosely(n) in spelling]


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
        problems = [settled(transcript, genome, candidate).problem for transcript in sample]
        return problems.count(INNER_STOP) / max(len(sample), 1)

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
