"""Tables with a row for each junction: STAR's SJ.out.tab, and junction BED."""

from pasif_micro.errors import FormatError
from pasif_micro.formats.bed import data_rows, whole_numbers
from pasif_micro.formats.evidence.tally import Finding, Kind, Tally, count_in
from pasif_micro.formats.files import FilePath

_STAR_STRANDS = ".+-"


def read_star(path: FilePath) -> Tally:
    tally = Tally()
    for line, (seqid, *cells) in data_rows(path):
        numbers = whole_numbers(cells)
        if len(numbers) != 8 or not 0 < numbers[0] <= numbers[1] or numbers[2] > 2:
            raise FormatError(
                path,
                line,
                "expected STAR's SJ.out.tab: a sequence, an intron's first and last base, "
                "a strand of 0, 1 or 2, and five more whole numbers",
            )
        first, last, strand, _, _, unique_reads, _, _ = numbers
        tally.add(Finding(seqid, first - 1, last, _STAR_STRANDS[strand], Kind.INTRON), unique_reads)
        tally.left_out["introns with no uniquely mapped read"] += not unique_reads
    return tally


def read_junction_bed(path: FilePath) -> Tally:
    tally, width = Tally(), 0
    for line, cells in data_rows(path):
        width = width or len(cells)
        if len(cells) != width or not (intron := _intron(cells)):
            raise FormatError(
                path,
                line,
                "expected junction BED: 12 columns with a block on each side of the intron, "
                "or 6 that give the intron itself",
            )
        tally.add(Finding(cells[0], *intron, cells[5], Kind.INTRON), count_in(path, line, cells[4]))
    return tally


def _intron(cells: list[str]) -> tuple[int, int] | None:
    span = whole_numbers(cells[1:3])
    if len(cells) not in (6, 12) or not span or cells[5] not in ("+", "-", ".", "?"):
        return None
    start, end = span
    if len(cells) == 12:
        sizes, offsets = (whole_numbers(cell.rstrip(",").split(",")) for cell in cells[10:])
        if not len(sizes) == len(offsets) == 2:
            return None
        start, end = start + sizes[0], end - sizes[1]
    return (start, end) if start < end else None
