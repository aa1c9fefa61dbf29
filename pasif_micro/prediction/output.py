"""Write what a search found."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Any

from pasif_micro.errors import UsageError, log
from pasif_micro.formats.annotation import Annotation
from pasif_micro.formats.extending.writer import Addition, write_with_additions
from pasif_micro.formats.extensions import named_format
from pasif_micro.formats.fasta import write_record
from pasif_micro.formats.files import create_text
from pasif_micro.formats.gene_writer import gene_rows, write_genes
from pasif_micro.formats.gff import GFF3_HEADER, gff3_line, sequence_region_line
from pasif_micro.formats.linking.linker import COMPARED_WITH
from pasif_micro.formats.pieces import end_line
from pasif_micro.genes import Gene
from pasif_micro.prediction.provenance import Header

if TYPE_CHECKING:
    from pasif_micro.prediction.annotation_search import Extended


@dataclass(frozen=True)
class Destination:
    proteins: Path | None
    cds: Path | None
    genes: Path
    format: str | None  # None: by the extension
    primary_sequences: bool

    def __post_init__(self) -> None:
        if self.format not in (None, "gff3", "gtf", "xml"):
            raise UsageError(f"format must be gff3, gtf or xml, not {self.format!r:.60}")

    @property
    def dialect(self) -> str:
        named = named_format(self.genes)
        return self.format or (named if named in ("gtf", "xml") else "gff3")


def write_predicted(
    genes: Iterable[Gene], destination: Destination, header: Header, lengths: Mapping[str, int]
) -> None:
    """The `lengths` of the sequences need be known only once the genes have ended."""
    genes = _with_sequences_written(genes, destination)
    if destination.dialect == "xml":
        from pasif_micro.formats.pasif_xml import write_pasif_xml

        write_pasif_xml(destination.genes, genes)
    elif destination.dialect == "gtf":
        write_genes(destination.genes, genes, "gtf", utr_rows=True)
    else:
        _write_gff3(destination.genes, genes, header, lengths)


def _write_gff3(
    path: Path, genes: Iterable[Gene], header: Header, lengths: Mapping[str, int]
) -> None:
    text: dict[str, Any] = {"encoding": "utf-8", "errors": "surrogateescape", "newline": ""}
    with TemporaryFile("w+", dir=path.parent, **text) as body, create_text(path) as out:
        count = 0
        for gene in genes:
            rows = gene_rows(gene, utr_rows=True)
            body.writelines(map(gff3_line, rows))
            count += len(rows)
        out.write(GFF3_HEADER)
        out.writelines(f"{line}\n" for line in header.lines)
        out.writelines(sequence_region_line(*each) for each in lengths.items() if each[1])
        body.seek(0)
        shutil.copyfileobj(body, out)
        if header.is_of_piece:
            out.write(f"{end_line(count)}\n")


def write_extended(
    given: Annotation, extended: Sequence[Extended], destination: Destination
) -> None:
    whole = (replace(gene, transcripts=(*gene.transcripts, *added)) for gene, added in extended)
    count = sum(1 for _ in _with_sequences_written(whole, destination))
    additions = []
    for gene, added in extended:
        by_id = {transcript.id: transcript for transcript in gene.transcripts}
        additions += [Addition(t, by_id[t.attributes[COMPARED_WITH][0]]) for t in added]
    assert given.given, "the annotation must be read with its rows"
    with create_text(destination.genes) as out:
        write_with_additions(out, given.given, additions, destination.dialect)
    log.info(f"added {len(additions)} isoforms to {count} coding genes")


def _with_sequences_written(genes: Iterable[Gene], destination: Destination) -> Iterator[Gene]:
    with ExitStack() as stack:
        proteins, cds = (
            stack.enter_context(create_text(path)) if path else None
            for path in (destination.proteins, destination.cds)
        )
        for gene in genes:
            for transcript in gene.transcripts[: 1 if destination.primary_sequences else None]:
                if proteins:
                    write_record(proteins, transcript.id, transcript.protein)
                if cds:
                    write_record(cds, transcript.id, transcript.coding_sequence)
            yield gene
