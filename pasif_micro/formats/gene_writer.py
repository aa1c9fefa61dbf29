"""Write genes as GFF3 or GTF."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TextIO

from pasif_micro.formats.annotation import TRUSTED_KEY, TRUSTED_TYPE
from pasif_micro.formats.files import FilePath, create_text
from pasif_micro.formats.gff import GFF3_HEADER, SOURCE, Row, gff3_line, gtf_line
from pasif_micro.formats.row_types import CDS, EXON, START, STOP, UTR, UTR3, UTR5
from pasif_micro.genes import (
    Chain,
    Gene,
    Interval,
    Region,
    Transcript,
    bases_before,
    clipped,
    oriented,
    spliced_part,
)


class Layout(NamedTuple):
    """The rows that a transcript is written as."""

    transcript_type: str
    part_types: Mapping[str, str]  # by kind
    stop_in_cds: bool
    stop_in_utr: bool = False


LAYOUTS = {
    "gff3": Layout("mRNA", {EXON: "exon", CDS: "CDS"}, stop_in_cds=True),
    "gtf": Layout(
        "transcript",
        {EXON: "exon", CDS: "CDS", START: "start_codon", STOP: "stop_codon"},
        stop_in_cds=False,
    ),
}
WITH_UTR_ROWS = {
    dialect: LAYOUTS[dialect]._replace(part_types={**LAYOUTS[dialect].part_types, **utrs})
    for dialect, utrs in {
        "gff3": {UTR5: "five_prime_UTR", UTR3: "three_prime_UTR"},
        "gtf": {UTR5: UTR5, UTR3: UTR3},
    }.items()
}


def gene_rows(gene: Gene, dialect: str = "gff3", utr_rows: bool = False) -> list[Row]:
    layout = (WITH_UTR_ROWS if utr_rows else LAYOUTS)[dialect]
    is_gtf = dialect == "gtf"
    link = {"gene_id" if is_gtf else "ID": [gene.id]}
    rows = [_row(gene.primary, "gene", (gene.start, gene.end), gene.primary.probability)]
    rows[0].attributes = {**link, **gene.attributes}
    for transcript in gene.transcripts:
        own, *parts = transcript_rows(transcript, layout)
        if is_gtf:
            own_links = part_links = link | {"transcript_id": [transcript.id]}
        else:
            own_links = {"ID": [transcript.id], "Parent": [gene.id]}
            part_links = {"Parent": [transcript.id]}
        own.attributes = {**own_links, **own.attributes}
        for part in parts:
            part.attributes = part_links
        rows += [own, *parts]
    return rows


def transcript_rows(transcript: Transcript, layout: Layout) -> list[Row]:
    """Its own row, and then its parts. Nothing links them yet."""
    attributes = dict(transcript.attributes)
    if transcript.cds and not transcript.complete:
        missing = ["5'"] * (not transcript.has_start) + ["3'"] * (not transcript.has_stop)
        attributes |= {"partial": ["true"], "partial_ends": missing}
    span = (transcript.start, transcript.end)
    rows = [_row(transcript, layout.transcript_type, span, transcript.probability)]
    rows[0].attributes = attributes
    scores = dict(zip(transcript.cds, transcript.cds_probabilities, strict=False))
    scores_by_start = {_on(transcript, [piece])[0][0]: score for piece, score in scores.items()}
    for kind, type_ in layout.part_types.items():
        parts, pieces = [], _pieces(transcript, kind, layout)
        passed = bases_before(pieces, 0 if kind == STOP else transcript.phase)
        for piece, before in zip(pieces, passed, strict=False):
            (span,) = _on(transcript, [piece])
            score = {CDS: scores_by_start.get(piece[0]), EXON: scores.get(span)}.get(kind)
            parts.append(_row(transcript, type_, span, score))
            if kind in (CDS, START, STOP):
                parts[-1].phase = str(-before % 3)
        rows += parts[:: -1 if transcript.strand == "-" else 1]
    return rows


def _on(transcript: Transcript, chain: Sequence[Interval]) -> Chain:
    """To the transcript's strand, or back."""
    return oriented(chain, transcript.strand, 0)


def _pieces(transcript: Transcript, kind: str, layout: Layout) -> Chain:
    """From 5' to 3'. An intron may split a codon."""
    cds, exons = _on(transcript, transcript.cds), _on(transcript, transcript.exons)
    if kind == EXON:
        return exons or cds
    length = transcript.cds_length
    without_stop = length - 3 * transcript.has_stop
    if kind == CDS:
        return cds if layout.stop_in_cds else spliced_part(cds, 0, without_stop)
    if kind == START:
        return spliced_part(cds, 0, 3 * transcript.has_start)
    stop = spliced_part(cds, without_stop, length)
    if kind == STOP:
        return stop
    if not (cds and exons):
        return ()
    trailer_start = stop[0][0] if stop and layout.stop_in_utr else cds[-1][1]
    leader, trailer = (
        clipped(exons, exons[0][0], cds[0][0]),
        clipped(exons, trailer_start, exons[-1][1]),
    )
    return {UTR5: leader, UTR3: trailer, UTR: leader + trailer}[kind]


def _row(transcript: Transcript, type_: str, span: Interval, probability: float | None) -> Row:
    score = "." if probability is None else f"{probability:.3f}"
    return Row(transcript.seqid, SOURCE, type_, *span, score, transcript.strand, ".", {})


def trusted_row(region: Region, code_number: int) -> Row:
    attributes = {TRUSTED_KEY: ["true"], "genetic_code": [str(code_number)]}
    return Row(
        region.seqid, SOURCE, TRUSTED_TYPE, region.start, region.end, ".", ".", ".", attributes
    )


class FeatureWriter:
    """Writes rows that were made for its dialect."""

    def __init__(self, out: TextIO, dialect: str = "gff3") -> None:
        self._out, self._line = out, gtf_line if dialect == "gtf" else gff3_line
        if dialect != "gtf":
            out.write(GFF3_HEADER)

    def write(self, rows: Sequence[Row]) -> None:
        self._out.write("".join(map(self._line, rows)))


def write_genes(
    path: FilePath, genes: Iterable[Gene], dialect: str = "gff3", utr_rows: bool = False
) -> None:
    with create_text(path) as out:
        writer = FeatureWriter(out, dialect)
        for gene in genes:
            writer.write(gene_rows(gene, dialect, utr_rows))
