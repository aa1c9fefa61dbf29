"""Divide a search among jobs, and gather what they found."""

from collections.abc import Iterator, Mapping, Sequence

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath, create_text
from pasif_micro.formats.gff import GFF3_HEADER, Row, gff3_line, read_rows
from pasif_micro.genes import Region


def balanced_ranges(lengths: Mapping[str, int], count: int) -> list[list[Region]]:
    """At most `count` runs of the genome, in order, that differ in size by at most one base."""
    total = sum(lengths.values())
    count = max(min(count, total), 1)
    pieces: list[list[Region]] = [[] for _ in range(count)]
    number = passed = 0
    for seqid, length in lengths.items():
        start = 0
        while start < length:
            room = total * (number + 1) // count - passed
            end = min(length, start + room)
            pieces[number].append(Region(seqid, start, end))
            number += end - start == room
            passed, start = passed + end - start, end
    return pieces


def merge_pieces(paths: Sequence[FilePath], output: FilePath, seqids: Sequence[str]) -> None:
    order = {seqid: number for number, seqid in enumerate(seqids)}
    genes: dict[str, tuple[tuple[int, int, int, str, str], str]] = {}
    for path in paths:
        for rows in _genes_of(path):
            gene, name = rows[0], rows[0].first("ID")
            place = (
                order.setdefault(gene.seqid, len(order)),
                gene.start,
                gene.end,
                gene.strand,
                name,
            )
            entry = (place, "".join(map(gff3_line, rows)))
            if genes.setdefault(name, entry) != entry:
                raise FormatError(
                    path,
                    gene.line,
                    f"another piece has a different gene with the id {name}; merge only pieces "
                    "searched with one model and the same options, or give each run an --id-prefix",
                )
    with create_text(output) as out:
        out.write(GFF3_HEADER)
        out.writelines(text for _, text in sorted(genes.values()))


def _genes_of(path: FilePath) -> Iterator[list[Row]]:
    rows: list[Row] = []
    names: set[str] = set()
    for row in read_rows(path):
        if row.type == "gene" and row.first("ID") and not row.is_gtf:
            if rows:
                yield rows
            rows, names = [], set()
        elif row.first("Parent") not in names:
            raise FormatError(
                path, row.line, "expected GFF3 from isoform-search, where rows follow their gene"
            )
        rows.append(row)
        names.update(row.attributes.get("ID", ()))
    if rows:
        yield rows
