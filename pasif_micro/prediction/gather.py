"""Join what separate searches found. The pieces of a split are all there and alike, or refused."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import unquote

from pasif_micro.errors import FormatError, PasifError
from pasif_micro.formats.files import FilePath, create_text
from pasif_micro.formats.gff import GFF3_HEADER, Row, Surroundings, gff3_line, read_rows
from pasif_micro.formats.pieces import Piece, end_line, piece_in, search_in
from pasif_micro.prediction.provenance import GENETIC_CODE, HEADER_KEYS, MODEL, VERSION

_MEANINGS = {VERSION: "version of pasif-micro", MODEL: "model", GENETIC_CODE: "genetic code"}


class _Gene(NamedTuple):
    first: Row
    lines: list[str]


@dataclass
class _Found:
    """One search's output. A file holds several if it was made with cat."""

    path: FilePath
    comments: list[str] = field(default_factory=list)
    genes: list[_Gene] = field(default_factory=list)

    def piece(self) -> Piece | None:
        return next(filter(None, map(piece_in, self.comments)), None)

    def header(self) -> dict[str, str]:
        return {key: line for line in self.comments if (key := line.split()[0]) in HEADER_KEYS}


def merge_pieces(paths: Sequence[FilePath], output: FilePath, seqids: Sequence[str]) -> None:
    results = [found for path in paths for found in _results_in(path)]
    if any(found.piece() for found in results):
        results = _whole_split(results)
    order = {seqid: number for number, seqid in enumerate(seqids)}
    regions = {
        order.setdefault(unquote("".join(line.split()[1:2])), len(order)): line
        for found in results
        for line in found.comments
        if line.startswith("##sequence-region")
    }
    genes: dict[str, tuple[tuple[int, int, int, str, str], list[str]]] = {}
    for found in results:
        for gene, lines in found.genes:
            name, sequence = gene.first("ID"), order.setdefault(gene.seqid, len(order))
            entry = ((sequence, gene.start, gene.end, gene.strand, name), lines)
            if genes.setdefault(name, entry) != entry:
                raise FormatError(
                    found.path,
                    gene.line,
                    f"another piece has a different gene with the id {name}; merge only pieces "
                    "searched with one model and the same options, or give each run an --id-prefix",
                )
    headers = [found.header().values() for found in results]
    with create_text(output) as out:
        out.write(GFF3_HEADER)
        out.writelines(f"{line}\n" for line in headers[0] if all(line in h for h in headers))
        out.writelines(f"{line}\n" for _, line in sorted(regions.items()))
        out.writelines("".join(lines) for _, lines in sorted(genes.values()))


def _results_in(path: FilePath) -> list[_Found]:
    results, surroundings = [_Found(path)], Surroundings()

    def take_comments() -> None:
        for _, comment in surroundings.comments:
            if not comment.startswith("##gff-version"):
                results[-1].comments.append(comment.rstrip())
            elif results[-1].genes or results[-1].piece():
                results.append(_Found(path))
        surroundings.comments.clear()

    names: set[str] = set()
    for row in read_rows(path, surroundings=surroundings):
        take_comments()
        genes = results[-1].genes
        if row.type == "gene" and row.first("ID") and not row.is_gtf:
            genes.append(_Gene(row, []))
            names = set()
        elif not genes or row.first("Parent") not in names:
            raise FormatError(
                path, row.line, "expected GFF3 from isoform-search, where rows follow their gene"
            )
        genes[-1].lines.append(gff3_line(row))
        names.update(row.attributes.get("ID", ()))
    take_comments()
    return results


def _whole_split(results: list[_Found]) -> list[_Found]:
    """The pieces in their order, which is the genome's."""
    described = [(*_described(found), found) for found in results]
    first_piece, first_settings, first = described[0]
    for piece, settings, found in described:
        if (piece.genome, piece.total) != (first_piece.genome, first_piece.total):
            problem = f"this piece and {first.path} come from different runs of genome-split"
            raise FormatError(found.path, None, f"{problem}; merge the pieces of one")
        for name in first_settings | settings:
            if settings.get(name) != first_settings.get(name):
                problem = f"this piece and {first.path} were searched with a different {name}"
                raise FormatError(found.path, None, f"{problem}; search all pieces alike")
    present, total = {piece.number for piece, _, _ in described}, first_piece.total
    if len(present) < total:
        missing = [n for n in range(1, min(len(present) + 10, total) + 1) if n not in present]
        more = ", ..." * (len(present) + len(missing) < total)
        raise PasifError(
            f"only {len(present)} of the {total} pieces are here; search the ranges numbered "
            f"{', '.join(map(str, missing))}{more}, and give those results too"
        )
    return [found for _, _, found in sorted(described, key=lambda each: each[0].number)]


def _described(found: _Found) -> tuple[Piece, dict[str, Any]]:
    """Which piece this is, and all that it must share with the others."""
    piece, options = found.piece(), search_in(found.comments)
    if piece is None:
        raise FormatError(
            found.path,
            None,
            "the other files are pieces of a genome-split, and this one is not, or is cut short; "
            "merge the pieces on their own first",
        )
    rows = sum(len(gene.lines) for gene in found.genes)
    is_whole = end_line(rows) in found.comments and 0 < piece.number <= piece.total
    if options is None or not is_whole:
        raise FormatError(
            found.path, None, f"piece {piece.number} is cut short or edited; search it again"
        )
    settings = {_MEANINGS[key]: line for key, line in found.header().items()}
    return piece, settings | {f"--{k.replace('_', '-')}": value for k, value in options.items()}
