"""Read any evidence file. Its content decides the format, not its name."""

import os
import shutil
from collections.abc import Callable
from tempfile import NamedTemporaryFile

from pasif_micro.errors import FormatError, PasifError, file_faults
from pasif_micro.formats.bed import data_rows, whole_numbers
from pasif_micro.formats.evidence.gff_evidence import read_gff_evidence
from pasif_micro.formats.evidence.junction_tables import read_junction_bed, read_star
from pasif_micro.formats.evidence.spliced_reads import SAM_HEADER, SAM_ROW, read_bam, read_sam
from pasif_micro.formats.evidence.table import HEADING, read_table
from pasif_micro.formats.evidence.tally import Tally
from pasif_micro.formats.files import FilePath, open_bytes


def read_tally(path: FilePath) -> Tally:
    """What a file states. Nothing here has been checked against a genome."""
    if not os.path.isfile(path):
        return _read_pipe(path)
    tally = _reader_for(path)(path)
    if not tally.counts:
        raise FormatError(
            path,
            None,
            "it has no row of type intron with any reads, and no other junction, "
            "spliced transcript or aligned protein",
        )
    return tally


def _read_pipe(path: FilePath) -> Tally:
    """Finding the format would use up a pipe's beginning."""
    with file_faults(), open(path, "rb") as pipe, NamedTemporaryFile(prefix="pasif-") as copy:
        shutil.copyfileobj(pipe, copy)
        copy.flush()
        try:
            return read_tally(copy.name)
        except FormatError as error:
            raise PasifError(str(error).replace(copy.name, os.fspath(path))) from error


def _reader_for(path: FilePath) -> Callable[[FilePath], Tally]:
    with open_bytes(path) as stream:
        if stream.read(5).startswith((b"BAM\1", b"CRAM\2", b"CRAM\3")):
            return read_bam
    line, cells = next(data_rows(path), (0, [""]))
    row = "\t".join(cells)
    if SAM_HEADER.match(row) or SAM_ROW.match(row):
        return read_sam
    if cells == HEADING:
        return read_table
    if len(whole_numbers(cells[1:3])) == 2:
        return read_star if whole_numbers(cells[3:6]) else read_junction_bed
    if row.startswith((">", "@")):
        raise FormatError(
            path, line, "this is FASTA or FASTQ; give the genome first, and evidence once aligned"
        )
    if line and not (len(cells) >= 8 and whole_numbers(cells[3:5])):
        raise FormatError(
            path,
            line,
            "expected BAM, CRAM, SAM, SJ.out.tab, junction BED, GFF3, GTF or evidence-collect's "
            f"table, with tabs between columns and no title; found {' '.join(cells)[:40]!r}",
        )
    return read_gff_evidence
