"""`gff-export`, from its inputs to its outputs."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from pasif_micro import dna
from pasif_micro.annotation.frames import NO_SEQUENCE
from pasif_micro.annotation.settling import report_unused
from pasif_micro.errors import FormatError, UsageError, file_faults
from pasif_micro.export import writing
from pasif_micro.export.filters import Filters, named_events
from pasif_micro.export.gaps import cut_at_gaps
from pasif_micro.export.loci import Locus, in_order, loci_of
from pasif_micro.export.naming import check_prefix, with_locus_tags, with_own_ids
from pasif_micro.formats.annotation import PSEUDOGENE, Annotation, read_annotation
from pasif_micro.formats.extensions import named_format
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.gene_writer import write_genes
from pasif_micro.formats.pieces import is_piece_comment
from pasif_micro.formats.staging import Staging, refuse_overwriting
from pasif_micro.formats.stored_genome import stored
from pasif_micro.genes import Gene
from pasif_micro.prediction.arguments import checks_arguments
from pasif_micro.prediction.inputs import GenomeSource, sequences_of
from pasif_micro.prediction.provenance import GENETIC_CODE

FORMATS = ("gff3", "gtf", "ncbi", "bed")


@checks_arguments()
def export_genes(
    genome: GenomeSource,
    genes: FilePath | Iterable[Gene],
    output: FilePath,
    *,
    format: str | None = None,
    locus_tag: str | None = None,
    proteins: FilePath | None = None,
    cds: FilePath | None = None,
    transcripts: FilePath | None = None,
    id_table: FilePath | None = None,
    primary_sequences: bool = False,
    min_probability: float | None = None,
    exclude_events: str | Iterable[str] | None = None,
    max_repeat_overlap: float | None = None,
    min_support: float | None = None,
    genetic_code: int | None = None,
) -> None:
    """Write what `gff-export` writes. `genes` is a GFF3 or GTF file, or the result of `predict`."""
    named = named_format(Path(output))
    format = format or (named if named in FORMATS else "gff3")
    if format not in FORMATS:
        raise UsageError(f"format must be one of {', '.join(FORMATS)}, not {format!r:.60}")
    check_prefix(locus_tag, format == "ncbi")
    events = named_events(exclude_events)
    with file_faults(), Staging() as staging:
        refuse_overwriting(
            [Path(each) for each in (genome, genes) if isinstance(each, str | os.PathLike)],
            [Path(each) for each in (output, proteins, cds, transcripts, id_table) if each],
        )
        sequence_files = [
            (staging.file(path), letters_of)
            for path, letters_of in (
                (proteins, writing.protein_of),
                (cds, writing.cds_of),
                (transcripts, writing.transcript_of),
            )
            if path
        ]
        table, main = staging.file(id_table) if id_table else None, staging.file(output)
        annotation = _annotation_of(genes)
        header, code = _header_and_code(annotation, genetic_code)
        sequences = stored(sequences_of(genome))
        filters = Filters(annotation.path, min_probability, events, max_repeat_overlap, min_support)
        loci = in_order(filters.apply(loci_of(annotation, sequences, code)), sequences)
        loci = with_locus_tags(loci, locus_tag) if locus_tag else with_own_ids(loci)
        if format == "ncbi":
            _require_sequences(annotation.path, loci, sequences)
            loci = in_order(cut_at_gaps(loci, sequences), sequences)
        members = (member for locus in loci for member in locus.members)
        faults = [(m.problem, m.old_id) for m in members if m.problem not in ("", PSEUDOGENE)]
        report_unused(annotation.path, faults, "written as given, with no protein")
        writing.write_annotation(main, loci, format, header, sequences, locus_tag or "")
        for path, letters_of in sequence_files:
            writing.write_sequences(path, loci, sequences, letters_of, primary_sequences)
        if table:
            writing.write_id_table(table, loci)
        staging.publish()


def _annotation_of(genes: FilePath | Iterable[Gene]) -> Annotation:
    if isinstance(genes, str | os.PathLike):
        return read_annotation(genes, keep_rows=True)
    with TemporaryDirectory(prefix="pasif-") as folder:
        write_genes(path := Path(folder, "genes"), genes)
        return read_annotation(path, keep_rows=True)


def _header_and_code(
    annotation: Annotation, asked: int | None
) -> tuple[list[str], dna.GeneticCode]:
    """The input's `#!` lines, with the genetic code among them."""
    assert annotation.given
    number, lines = asked or annotation.genetic_code, []
    for line, text in annotation.given.surroundings.comments:
        text = (
            text.rstrip().removeprefix('"').removesuffix('"') if text[0] == '"' else text.rstrip()
        )
        key, *words = text.split()
        if key == GENETIC_CODE:
            if words not in ([str(known)] for known in dna.genetic_code_numbers()):
                raise FormatError(
                    annotation.path, line, f"{text[:60]!r} names no NCBI genetic code"
                )
            if number not in (None, int(words[0])):
                problem = f"these genes were predicted with genetic code {words[0]}, not {number}"
                raise FormatError(annotation.path, line, problem)
            number = int(words[0])
            text = f"{GENETIC_CODE} {number}"
        if text.startswith("#!") and not is_piece_comment(text):
            lines.append(f"{text}\n")
    code = dna.genetic_code(number or 1)
    return list(dict.fromkeys([*lines, f"{GENETIC_CODE} {code.number}\n"])), code


def _require_sequences(path: FilePath, loci: list[Locus], genome: dna.Genome) -> None:
    if stray := next((locus.row for locus in loci if locus.row.seqid not in genome), None):
        problem = (
            f"{NO_SEQUENCE}: {stray.seqid!r}; NCBI takes only genes of the submitted sequences"
        )
        raise FormatError(path, stray.line, problem)
