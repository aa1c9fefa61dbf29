"""Read the files that are compared, so that the same gene looks the same in each."""

from dataclasses import replace

from pasif_micro.annotation.assembly import check_assembly
from pasif_micro.annotation.frames import with_checked_ends
from pasif_micro.dna import Genome, genetic_code
from pasif_micro.errors import FormatError, log
from pasif_micro.formats.annotation import read_annotation
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.pasif_xml import read_pasif_xml
from pasif_micro.formats.xml import is_xml
from pasif_micro.genes import Gene


def read_genes(
    path: FilePath, genome: Genome | None = None, code_number: int | None = None
) -> list[Gene]:
    """The coding genes of a GFF3, GTF or PASIF XML file; its exons, if it has no CDS at all.

    With a genome, a stop codon that follows a CDS is put inside it.
    """
    if is_xml(path):
        genes, stated_code = read_pasif_xml(path), None
    else:
        annotation = read_annotation(path)
        genes, stated_code = annotation.genes or annotation.exon_only, annotation.genetic_code
    if genome is None:
        return genes
    check_assembly(path, genes, {name: len(sequence) for name, sequence in genome.items()})
    code = genetic_code(code_number or stated_code or 1)
    return [
        replace(
            gene,
            transcripts=tuple(
                with_checked_ends(t, genome[t.seqid], code) for t in gene.transcripts
            ),
        )
        if gene.primary.cds and gene.end <= len(genome.get(gene.seqid, ()))
        else gene
        for gene in genes
    ]


def check_comparable(predicted: list[Gene], reference: list[Gene], path: FilePath) -> None:
    """Refuse a comparison that could only score zero. `path` is the reference's."""
    if not reference:
        raise FormatError(path, None, "found no gene with CDS or exon rows")
    if predicted and not {g.seqid for g in predicted} & {g.seqid for g in reference}:
        raise FormatError(
            path,
            None,
            f"its sequence names (such as {reference[0].seqid!r}) do not match the prediction's "
            f"(such as {predicted[0].seqid!r}); use files from one assembly",
        )
    ends = [{_three_prime_end(gene, 0) for gene in genes} for genes in (predicted, reference)]
    shifted = {_three_prime_end(gene, shift) for gene in reference for shift in (-3, 3)}
    if len(ends[0] & shifted) > 2 + len(ends[0] & ends[1]) // 10:
        log.warning("the files seem to differ on whether a CDS holds its stop codon; give --genome")


def _three_prime_end(gene: Gene, shift: int) -> tuple[str, str, int]:
    chain = gene.primary.cds or gene.primary.exons
    return gene.seqid, gene.strand, (chain[-1][1] if gene.strand == "+" else chain[0][0]) + shift
