"""Read the files that are compared, so that the same gene looks the same in each."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from pasif_micro.annotation.assembly import check_assembly, respelt
from pasif_micro.annotation.settling import report_unused, require_models, set_aside, settle
from pasif_micro.dna import GeneticCode, Genome, genetic_code
from pasif_micro.errors import FormatError, log
from pasif_micro.formats.annotation import Annotation, read_annotation
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.gff import SOURCE
from pasif_micro.formats.intron_support import Support, intron_support
from pasif_micro.formats.pasif_xml import read_pasif_xml
from pasif_micro.formats.xml import is_xml
from pasif_micro.genes import Gene


class GeneFile(NamedTuple):
    path: FilePath
    genes: list[Gene]
    lacks_frames: bool = False  # its exons stand in for CDSs, though they may hold UTRs
    lines: Mapping[str, int] = {}  # of the transcripts, by id

    def support(self) -> dict[str, tuple[Support, ...]]:
        """The evidence for the introns of each prediction, by its id."""
        return {
            t.id: intron_support(t, self.path, self.lines.get(t.id))
            for gene in self.genes
            for t in gene.transcripts
            if t.probability is not None
        }


def read_genes(
    path: FilePath, genome: Genome | None = None, code_number: int | None = None
) -> GeneFile:
    """The coding genes of a GFF3, GTF or PASIF XML file. A search may have found none."""
    if is_xml(path):
        genes = read_pasif_xml(path)
        if genome is not None:
            check_assembly(path, genes, {name: len(genome[name]) for name in genome})
        return GeneFile(path, genes)
    annotation = read_annotation(path)
    if not annotation.sources:
        return GeneFile(path, [])
    require_models(annotation)
    # The exons of an unconstrained search are meant as CDS pieces, in no frame.
    is_final = annotation.sources == {SOURCE} and not annotation.genes
    if genome is None or is_final:
        report_unused(path, set_aside(annotation))
        lacks_frames = bool(annotation.exon_only) and not is_final
        return GeneFile(path, annotation.models, lacks_frames, annotation.lines)
    code = genetic_code(code_number or annotation.genetic_code or 1)
    return GeneFile(path, _settled_genes(annotation, genome, code), lines=annotation.lines)


def _settled_genes(annotation: Annotation, genome: Genome, code: GeneticCode) -> list[Gene]:
    """A CDS that the genome does not confirm is still something that its file claims."""
    genes, frameless = [], set_aside(annotation)
    unconfirmed: list[tuple[str, str]] = []
    for gene, results in settle(annotation, genome, code):
        if coding := tuple(transcript for transcript, _ in results if transcript.cds):
            genes.append(replace(gene, transcripts=coding))
        for transcript, problem in results:
            if problem:
                (unconfirmed if transcript.cds else frameless).append((problem, transcript.id))
    report_unused(annotation.path, frameless)
    report_unused(annotation.path, unconfirmed, "taken as written, and not read from the genome")
    return genes


def check_comparable(predicted: GeneFile, reference: GeneFile, has_genome: bool) -> None:
    """Refuse a comparison whose figures would measure how the files are written."""
    if not reference.genes:
        raise FormatError(reference.path, None, "found no gene with CDS or exon rows")
    if not predicted.genes:
        return
    _check_names(predicted, reference)
    for file, other in ((predicted, reference), (reference, predicted)):
        if file.lacks_frames and any(gene.primary.cds for gene in other.genes):
            problem = "it has transcripts with no CDS; give --genome, so that theirs can be found"
            raise FormatError(file.path, None, problem)
    if not has_genome:
        _check_stop_codons(predicted, reference)


def _check_stop_codons(predicted: GeneFile, reference: GeneFile) -> None:
    ours, theirs = (_three_prime_ends(file.genes, 0) for file in (predicted, reference))
    shifted = _three_prime_ends(reference.genes, -3) | _three_prime_ends(reference.genes, 3)
    count = len((ours - theirs) & shifted)
    # A few ends may lie a codon apart by chance.
    if count > len(ours & theirs) / 20:
        problem = f"it and {predicted.path} differ on whether a CDS holds its stop codon"
        raise FormatError(reference.path, None, f"{problem}; give --genome")
    if count:
        log.warning(
            f"{count} CDSs end one codon from the reference's; --genome tells if they match"
        )


def _check_names(predicted: GeneFile, reference: GeneFile) -> None:
    ours, theirs = ({gene.seqid for gene in file.genes} for file in (predicted, reference))
    pairs = respelt(theirs, ours)
    if pairs or not ours & theirs:
        their_name, our_name = pairs[0] if pairs else (min(theirs), min(ours))
        raise FormatError(
            reference.path,
            None,
            f"its sequence names (such as {their_name!r}) do not match those of {predicted.path} "
            f"(such as {our_name!r}); use files from one assembly",
        )
    for file, alone in ((predicted, ours - theirs), (reference, theirs - ours)):
        if alone:
            count = sum(gene.seqid in alone for gene in file.genes)
            log.warning(
                f"{file.path}: {count} of its {len(file.genes)} genes are on sequences where the "
                f"other file has none, such as {min(alone)!r}"
            )


def _three_prime_ends(genes: Iterable[Gene], shift: int) -> set[tuple[str, str, int]]:
    return {
        (t.seqid, t.strand, (t.cds[-1][1] if t.strand == "+" else t.cds[0][0]) + shift)
        for gene in genes
        for t in gene.transcripts
        if t.cds
    }
