"""How far the genes change when a sequence is trimmed or has unknown bases, and whether repeats
are taken for genes."""

from pathlib import Path

import numpy as np
from measuring import heading, main, row

from pasif_micro import Model, predict
from pasif_micro.dna import N
from pasif_micro.formats.fasta import read_genome
from pasif_micro.genes import Gene, shifted
from pasif_micro.species import SPECIES

TRIMMED = 5
UNITS = ("A", "AC", "AT", "CAG", "GCC", "GAA", "AAC", "ATG", "GGA", "GATA", "CAGCAA", "GCTCCA")
COPIES = (30, 100, 1000, 6000)


def _same(before: list[Gene], after: list[Gene], shift: int = 0) -> float:
    kept = {(g.seqid, g.strand, shifted(g.primary.cds, shift)) for g in after}
    return round(100 * np.mean([(g.seqid, g.strand, g.primary.cds) in kept for g in before]), 1)


def changes(data: Path, work: Path) -> None:
    heading(
        *("Genome", "Model", "Same when trimmed, %", "Those above 0.8"),
        *("Same with NNN, %", "Those above 0.8"),
    )
    for species in ("arabidopsis", "human"):
        genome = dict(read_genome(data / species / "test.fa.gz"))
        for name in (species, "general"):
            model = Model.bundled(name)
            genes = list(predict(model, genome))
            sure = [gene for gene in genes if gene.primary.probability > 0.8]
            trimmed = list(predict(model, {n: b[TRIMMED:-TRIMMED] for n, b in genome.items()}))
            holed = {seqid: bases.copy() for seqid, bases in genome.items()}
            for gene in genes:
                middle = sum(max(gene.primary.cds, key=lambda exon: exon[1] - exon[0])) // 2
                holed[gene.seqid][middle - 1 : middle + 2] = N
            unknown = list(predict(model, holed))
            row(
                *(species, name, _same(genes, trimmed, TRIMMED), _same(sure, trimmed, TRIMMED)),
                *(_same(genes, unknown), _same(sure, unknown)),
            )


def repeats(data: Path, work: Path) -> None:
    heading("Model", "Repeats in random DNA", "Genes above 0.5", "Highest probability")
    random = np.random.default_rng(0)

    def flank() -> str:
        return "".join(random.choice(list("ACGT"), 5000))

    genome = {f"{u}-{n}": flank() + u * n + flank() for u in UNITS for n in COPIES}
    for name in SPECIES:
        genes = predict(Model.bundled(name), genome, keep_weak_genes=True)
        chances = [gene.primary.probability for gene in genes]
        row(name, len(genome), sum(p > 0.5 for p in chances), max(chances, default=0.0))


if __name__ == "__main__":
    main(__doc__, {section.__name__: section for section in (changes, repeats)})
