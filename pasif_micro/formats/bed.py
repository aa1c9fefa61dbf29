"""BED files of regions and of transcripts, and two-column tables of sequence names."""

from collections.abc import Iterable, Iterator

from pasif_micro.errors import FormatError
from pasif_micro.formats.fasta import one_word
from pasif_micro.formats.files import FilePath, numbered_lines, write_text
from pasif_micro.formats.pieces import Piece, piece_in, piece_line
from pasif_micro.genes import STRANDS, Region, Transcript


class Ranges(list[Region]):
    """Regions, and which piece of a split they are, if `genome-split` wrote them."""

    def __init__(self, regions: Iterable[Region], piece: Piece | None = None) -> None:
        super().__init__(regions)
        self.piece = piece


def read_regions(path: FilePath) -> list[Region]:
    """Regions, with the strand from column six where there is one.

    Only the genome can tell a row that is commented out from one on a sequence named like "#a", so
    both are kept.
    """
    regions, _ = _regions_and_pieces(path)
    return _some(path, regions)


def read_ranges(path: FilePath) -> Ranges:
    regions, pieces = _regions_and_pieces(path)
    if not pieces:
        return Ranges(_some(path, regions))
    if len(pieces) > 1 or pieces[0].bases != sum(end - start for _, start, end, _ in regions):
        raise FormatError(
            path,
            None,
            "these ranges were cut short, edited or joined after genome-split wrote them; "
            "run it again, or delete the '#!piece' lines to search them as they are",
        )
    return Ranges(regions, pieces[0])


def write_ranges(path: FilePath, ranges: Ranges) -> None:
    lines = [piece_line(ranges.piece)] if ranges.piece else []
    lines += [f"{seqid}\t{start}\t{end}" for seqid, start, end, _ in ranges]
    write_text(path, "".join(f"{line}\n" for line in lines))


def bed12_line(transcript: Transcript) -> str:
    """The thick part is the CDS with its stop codon, and the score the probability in 1000."""
    start, cds = transcript.start, transcript.cds
    blocks = transcript.exons or cds
    cells = (
        *(transcript.seqid, start, transcript.end, one_word(transcript.id)),
        round(1000 * (transcript.probability or 0)),
        transcript.strand if transcript.strand in STRANDS else ".",
        *((cds[0][0], cds[-1][1]) if cds else (start, start)),
        *(0, len(blocks)),
        ",".join(str(right - left) for left, right in blocks),
        ",".join(str(left - start) for left, _ in blocks),
    )
    return "\t".join(map(str, cells)) + "\n"


def _regions_and_pieces(path: FilePath) -> tuple[list[Region], list[Piece]]:
    regions, pieces = [], []
    for number, line, cells in _rows(path):
        strand = (cells[5] if len(cells) > 5 else "") or "."
        if not (problem := _problem_with(cells, strand)):
            regions.append(Region(cells[0], int(cells[1]), int(cells[2]), strand))
        elif piece := piece_in(line.lstrip('"')):
            pieces.append(piece)
        elif not _is_comment(cells):
            raise FormatError(path, number, problem)
    return regions, pieces


def _problem_with(cells: list[str], strand: str) -> str:
    if len(cells) < 3 or not whole_numbers(cells[1:3]):
        return (
            "expected BED: a sequence name, then a start and an end as whole numbers, "
            f"with tabs between them and no heading row; found {' '.join(cells[:3])[:60]!r}"
        )
    if strand not in ("+", "-", "."):
        return f"the strand must be + - or ., not {strand[:20]!r}"
    return "the start is after the end" if int(cells[1]) > int(cells[2]) else ""


def _is_comment(cells: list[str]) -> bool:
    """A genome browser's lines count too, but not a faulty row on a sequence named "track"."""
    word, *rest = " ".join(cells).split() or [""]
    is_for_browser = word in ("track", "browser") and not (rest and rest[0].isdecimal())
    return word.startswith("#") or is_for_browser


def _some(path: FilePath, regions: list[Region]) -> list[Region]:
    if not any(region.start < region.end for region in regions):
        raise FormatError(path, None, "the file holds no region, so there is nothing to search")
    return regions


def read_aliases(path: FilePath) -> dict[str, str]:
    """Each line gives a name used in the annotation, then the genome's name for that sequence."""
    aliases: dict[str, str] = {}
    for number, _, cells in _rows(path):
        if cells[0].startswith("#"):
            continue
        if len(cells) < 2 or not all(cells[:2]) or any(cells[2:]):
            raise FormatError(
                path, number, "expected the annotation's name, a tab and the genome's"
            )
        if aliases.setdefault(cells[0], cells[1]) != cells[1]:
            raise FormatError(path, number, f"{cells[0][:60]!r} already has another name; keep one")
    if not aliases:
        raise FormatError(path, None, "the file holds no pair of names")
    return aliases


def data_rows(path: FilePath) -> Iterator[tuple[int, list[str]]]:
    """The rows of a table like BED, less comments and empty last cells, with their line numbers."""
    for number, _, cells in _rows(path):
        while not cells[-1]:
            cells.pop()
        if not _is_comment(cells):
            yield number, cells


def whole_numbers(cells: list[str]) -> list[int]:
    """Empty, unless every cell is one."""
    is_whole = all(cell.isdecimal() and len(cell) < 19 for cell in cells)
    return list(map(int, cells)) if is_whole else []


def _rows(path: FilePath) -> Iterable[tuple[int, str, list[str]]]:
    for number, text in numbered_lines(path):
        line = text.lstrip("\ufeff")  # files joined with cat keep their byte order marks
        cells = [cell.strip(' "') for cell in line.split("\t" if "\t" in line else None)]
        if any(cells):
            yield number, line, cells
