"""Introns seen in RNA-seq, as GFF rows."""

from collections import defaultdict

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.gff import read_rows
from pasif_micro.genes import STRANDS, Region


def read_junctions(path: FilePath) -> dict[Region, float]:
    """The reads of each intron, summed over its rows. One with no strand is put on both."""
    reads: dict[Region, float] = defaultdict(float)
    for row in read_rows(path, lambda kind: kind == "intron"):
        # AUGUSTUS's hints give the reads as "mult", and leave it out for a single one.
        is_hint = "src" in row.attributes
        count = row.first("mult") or ("1" if is_hint else row.score)
        if not count.replace(".", "", 1).isdecimal():
            raise FormatError(
                path, row.line, f"the score must be the intron's reads, not {count[:20]!r}"
            )
        for strand in row.strand if row.strand in STRANDS else STRANDS:
            if float(count):
                reads[Region(row.seqid, row.start, row.end, strand)] += float(count)
    if not reads:
        raise FormatError(path, None, "it has no row of type intron with any reads")
    return dict(reads)
