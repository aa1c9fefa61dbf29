"""Select training genes from spliced alignments, in the manner of ToolSAQ."""

from collections import Counter
from dataclasses import dataclass

from pasif_micro.dna import Genome
from pasif_micro.errors import PasifError
from pasif_micro.formats.annotation import Annotation
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.gthxml import Locus, Structure, read_loci
from pasif_micro.genes import Gene, Transcript
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.culling import CullReport, cull


@dataclass(frozen=True)
class Query:
    """The defaults are the PASIF paper's cull."""

    min_score: float = 0.8
    min_coverage: float = 0.8
    min_scored_length: int = 100
    min_good_share: float = 0.5
    min_exons: int = 2
    loci: str = "constitutive"

    def objection(self, locus: Locus, structure: Structure) -> str:
        kind = "constitutive" if len(locus.structures) == 1 else "alternative"
        if self.loci not in (kind, "all"):
            return f"{kind} locus"
        if len(structure.exons) < self.min_exons:
            return f"under {self.min_exons} exons"
        good = sum(
            each is not None
            and each.score >= self.min_score
            and each.coverage >= self.min_coverage
            and each.scored_length >= self.min_scored_length
            for each in structure.evidence
        )
        return (
            "" if good >= self.min_good_share * max(len(structure.evidence), 1) else "weak evidence"
        )


def select_loci(path: FilePath, query: Query) -> tuple[list[Gene], CullReport]:
    """The chosen structures, as exons alone."""
    report, genes, uses = CullReport(), [], Counter[str]()
    for locus in read_loci(path):
        objections = [query.objection(locus, structure) for structure in locus.structures]
        fates = [("dropped", why) if why else ("kept", "passes the query") for why in objections]
        report.transcripts.update(fates)
        report.genes[max(fates)] += 1
        chains = [s.exons for s, why in zip(locus.structures, objections, strict=True) if not why]
        if chains:
            name = f"{locus.seqid}_{min(chains)[0][0] + 1}{'f' if locus.strand == '+' else 'r'}"
            uses[name] += 1
            name += f"-{uses[name]}" * (uses[name] > 1)
            isoforms = (
                Transcript(f"{name}.{number}", locus.seqid, locus.strand, (), exons)
                for number, exons in enumerate(chains, 1)
            )
            genes.append(Gene(name, tuple(isoforms)))
    if not genes:
        reasons = "; ".join(f"{count} {reason}" for _, reason, count, _ in report.rows())
        raise PasifError(f"{path}: no locus passes the query ({reasons or 'the file has none'})")
    return genes, report


def corpus_of_alignments(
    path: FilePath, genes: list[Gene], genome: Genome, code_number: int | None
) -> tuple[Corpus, list[Gene]]:
    """The genes that have a reading frame, and those that have none."""
    corpus, _ = cull(genome, Annotation(path, exon_only=genes), code_number, "incomplete")
    framed = {gene.id for gene in corpus.genes}
    return corpus, [gene for gene in genes if gene.id not in framed]
