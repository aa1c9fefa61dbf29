"""Write loci as an annotation, and as sequences."""

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

from pasif_micro.dna import Bases, Genome, decode, spliced
from pasif_micro.export.loci import UNPLACED, Locus, Member
from pasif_micro.export.naming import id_rows
from pasif_micro.export.ncbi import ncbi_rows
from pasif_micro.export.rows import locus_rows
from pasif_micro.formats.bed import bed12_line
from pasif_micro.formats.fasta import one_word, write_record
from pasif_micro.formats.files import create_seekable_text, create_text
from pasif_micro.formats.gff import GFF3_HEADER, gff3_line, gtf_line, sequence_region_line
from pasif_micro.genes import Transcript


def write_annotation(
    path: Path, loci: list[Locus], format: str, header: list[str], genome: Genome, prefix: str
) -> None:
    """A gene's rows stay together, unless the file is for tabix, which wants them by start."""
    with create_seekable_text(path) as out:
        if format in ("gff3", "ncbi"):
            out.writelines([GFF3_HEADER, *header, *_sequence_regions(loci, genome)])
        elif format == "gtf":
            out.writelines(header)
        for _, together in groupby(loci, lambda locus: locus.row.seqid):
            lines: Iterable[tuple[int, str]]
            lines = (line for locus in together for line in _lines(locus, format, prefix))
            if path.suffix == ".gz" or format == "bed":
                lines = sorted(lines, key=lambda line: line[0])  # parents stay before children
            out.writelines(text for _, text in lines)


def _sequence_regions(loci: list[Locus], genome: Genome) -> Iterator[str]:
    """A gene across the origin of a circular sequence would lie outside that sequence's line."""
    lengths = {name: len(genome[name]) for name in genome}
    overrun = {each.row.seqid for each in loci if each.row.end > lengths.get(each.row.seqid, 0)}
    for name, length in lengths.items():
        if length and name not in overrun:
            yield sequence_region_line(name, length)


def _lines(locus: Locus, format: str, prefix: str) -> list[tuple[int, str]]:
    if format == "bed":
        row = locus.row
        models = [member.model for member in locus.members] or [
            Transcript(locus.id, row.seqid, row.strand, (), ((row.start, row.end),))
        ]
        return [(model.start, bed12_line(model)) for model in models]
    rows = ncbi_rows(locus, prefix) if format == "ncbi" else locus_rows(locus, format)
    line_of = gtf_line if format == "gtf" else gff3_line
    return [(row.start, line_of(row)) for row in rows]


def write_id_table(path: Path, loci: list[Locus]) -> None:
    with create_text(path) as out:
        out.writelines("\t".join(map(one_word, row)) + "\n" for row in id_rows(loci))


def protein_of(member: Member, sequence: Bases) -> str:
    return member.code.protein(member.model, sequence) if member.is_coding else ""


def cds_of(member: Member, sequence: Bases) -> str:
    model = member.model
    return (
        decode(spliced(sequence, model.cds, model.strand)[model.phase :])
        if member.is_coding
        else ""
    )


def transcript_of(member: Member, sequence: Bases) -> str:
    return decode(spliced(sequence, member.model.exons or member.model.cds, member.model.strand))


def write_sequences(
    path: Path,
    loci: list[Locus],
    genome: Genome,
    letters_of: Callable[[Member, Bases], str],
    primary_only: bool,
) -> None:
    with create_seekable_text(path) as out:
        for locus in loci:
            for member in locus.members[: 1 if primary_only else None]:
                is_placed = member.problem not in UNPLACED
                if is_placed and (letters := letters_of(member, genome[member.model.seqid])):
                    write_record(out, member.model.id, letters)
