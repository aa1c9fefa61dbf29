"""BED files of regions, and two-column tables of sequence names."""

from collections.abc import Iterable

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath, numbered_lines, write_text
from pasif_micro.genes import Region


def _rows(path: FilePath) -> Iterable[tuple[int, list[str]]]:
    for number, line in numbered_lines(path):
        if not line.startswith(("#", "track ", "track\t", "browser ")):
            yield number, [cell.strip(' "') for cell in line.split("\t" if "\t" in line else None)]


def read_regions(path: FilePath) -> list[Region]:
    """Regions, with the strand from column six where there is one."""
    regions = []
    for number, cells in _rows(path):
        if len(cells) < 3 or not (cells[1].isdecimal() and cells[2].isdecimal()):
            raise FormatError(
                path,
                number,
                "expected BED: a sequence name, then a start and an end as whole numbers, "
                "with tabs between them and no heading row",
            )
        strand = (cells[5] if len(cells) > 5 else "") or "."
        if strand not in ("+", "-", "."):
            raise FormatError(path, number, f"the strand must be + - or ., not {strand[:20]!r}")
        if int(cells[1]) > int(cells[2]):
            raise FormatError(path, number, "the start is after the end")
        regions.append(Region(cells[0], int(cells[1]), int(cells[2]), strand))
    return regions


def write_regions(path: FilePath, regions: Iterable[Region]) -> None:
    write_text(path, "".join(f"{r.seqid}\t{r.start}\t{r.end}\n" for r in regions))


def read_aliases(path: FilePath) -> dict[str, str]:
    """Each line gives a name used in the annotation, then the genome's name for that sequence."""
    aliases = {}
    for number, cells in _rows(path):
        if len(cells) < 2 or any(cells[2:]):
            raise FormatError(path, number, "expected two names: the annotation's, the genome's")
        aliases[cells[0]] = cells[1]
    return aliases
