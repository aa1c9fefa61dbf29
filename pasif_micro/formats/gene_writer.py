"""Write genes as GFF3 or GTF."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TextIO

from pasif_micro.formats.annotation import PROTEIN_TYPES, TRUSTED_KEY, TRUSTED_TYPE
from pasif_micro.formats.files import FilePath, create_text
from pasif_micro.formats.gff import GFF3_HEADER, Attributes, Row, gff3_line, gtf_line
from pasif_micro.genes import Gene, Interval, Region, Transcript

SOURCE = "pasif"


def gene_rows(gene: Gene) -> list[Row]:
    attributes = {"ID": [gene.id], **gene.attributes}
    score = _score(gene.primary.probability)
    rows = [
        Row(gene.seqid, SOURCE, "gene", gene.start, gene.end, score, gene.strand, ".", attributes)
    ]
    for transcript in gene.transcripts:
        rows += transcript_rows(transcript, gene.id)
    return rows


def transcript_rows(transcript: Transcript, gene_id: str) -> list[Row]:
    def row(kind: str, span: Interval, score: str, phase: str, attributes: Attributes) -> Row:
        seqid, strand = transcript.seqid, transcript.strand
        return Row(seqid, SOURCE, kind, span[0], span[1], score, strand, phase, attributes)

    attributes = {"ID": [transcript.id], "Parent": [gene_id], **transcript.attributes}
    if transcript.cds and not transcript.complete:
        missing = ["5'"] * (not transcript.has_start) + ["3'"] * (not transcript.has_stop)
        attributes |= {"partial": ["true"], "partial_ends": missing}
    link = {"Parent": [transcript.id]}
    scores = dict(zip(transcript.cds, map(_score, transcript.cds_probabilities), strict=False))
    span = (transcript.start, transcript.end)
    rows = [row("mRNA", span, _score(transcript.probability), ".", attributes)]
    for exon in transcript.exons or transcript.cds:
        rows.append(row("exon", exon, scores.get(exon, "."), ".", link))
    for piece, phase in zip(transcript.cds, _phases(transcript), strict=True):
        rows.append(row("CDS", piece, scores.get(piece, "."), str(phase), link))
    return rows


def trusted_row(region: Region, code_number: int) -> Row:
    attributes = {TRUSTED_KEY: ["true"], "genetic_code": [str(code_number)]}
    return Row(
        region.seqid, SOURCE, TRUSTED_TYPE, region.start, region.end, ".", ".", ".", attributes
    )


def _score(probability: float | None) -> str:
    return "." if probability is None else f"{probability:.3f}"


def _phases(transcript: Transcript) -> list[int]:
    step = -1 if transcript.strand == "-" else 1
    phases, phase = [], transcript.phase
    for start, end in transcript.cds[::step]:
        phases.append(phase)
        phase = (phase - (end - start)) % 3
    return phases[::step]


def with_new_isoforms(rows: Sequence[Row], isoforms: Iterable[tuple[str, Transcript]]) -> list[Row]:
    """Add isoforms, each with its gene's id, after the gene's last row. Genes widen to fit."""
    new: dict[tuple[str, str], list[Transcript]] = defaultdict(list)
    for gene_id, transcript in isoforms:
        new[gene_id, transcript.seqid].append(transcript)
    parents = {row.first("ID"): row.first("Parent") for row in rows if "ID" in row.attributes}
    last_row: dict[tuple[str, str], int] = {}
    for index, row in enumerate(rows):
        parent = row.first("Parent")
        for name in (row.first("ID"), parent, parents.get(parent, "")):
            if (name, row.seqid) in new:
                last_row[name, row.seqid] = index
    after: dict[int, list[str]] = defaultdict(list)
    for (gene_id, _), index in last_row.items():
        after[index].append(gene_id)

    result: list[Row] = []
    made_genes: dict[str, list[str]] = {}
    for index, row in enumerate(rows):
        added = new.get((row.first("ID"), row.seqid))
        if added and row.strand == added[0].strand:
            start, end = min(t.start for t in added), max(t.end for t in added)
            gene = replace(row, start=min(row.start, start), end=max(row.end, end))
            if row.type in ("mRNA", "transcript"):  # it had no gene to share
                link = made_genes[row.first("ID")] = [f"gene:{row.first('ID')}"]
                result.append(replace(gene, type="gene", phase=".", attributes={"ID": link}))
                gene = replace(row, attributes={**row.attributes, "Parent": link})
            row = gene
        result.append(row)
        for gene_id in after.get(index, ()):
            for transcript in new[gene_id, row.seqid]:
                result += transcript_rows(transcript, made_genes.get(gene_id, [gene_id])[0])
    return result


class FeatureWriter:
    """Writes batches of rows, each of which holds whole genes."""

    def __init__(self, out: TextIO, dialect: str = "gff3") -> None:
        self._out, self._is_gtf = out, dialect == "gtf"
        if not self._is_gtf:
            out.write(GFF3_HEADER)

    def write(self, rows: Sequence[Row]) -> None:
        lines = map(gtf_line, _as_gtf(rows)) if self._is_gtf else map(gff3_line, rows)
        self._out.write("".join(lines))


def write_genes(path: FilePath, genes: Iterable[Gene], dialect: str = "gff3") -> None:
    with create_text(path) as out:
        writer = FeatureWriter(out, dialect)
        for gene in genes:
            writer.write(gene_rows(gene))


def _as_gtf(rows: Sequence[Row]) -> Iterator[Row]:
    """Rows with gene_id and transcript_id first; one with several parents is repeated."""
    named = {row.first("ID"): row for row in rows if "ID" in row.attributes}

    def gtf_id(name: str, key: str) -> list[str]:
        row = named.get(name)
        return [(row.first(key) if row and row.is_gtf else "") or name]

    for row in rows:
        own = row.first("ID")
        rest = {key: v for key, v in row.attributes.items() if key not in ("ID", "Parent")}
        parents = row.attributes.get("Parent") or [""]
        if proteins := [p for p in parents[1:] if p in named and named[p].type in PROTEIN_TYPES]:
            parents, rest["protein"] = [p for p in parents if p not in proteins], proteins
        for parent in parents:
            above = named[parent].first("Parent") if parent in named else ""
            if not parent:
                links = {"gene_id": gtf_id(own, "gene_id")}
            elif above or row.type in ("exon", "CDS") or not own:
                links = {"gene_id": gtf_id(above or parent, "gene_id")}
                links["transcript_id"] = gtf_id(parent, "transcript_id")
                links |= {"ID": [own]} if own else {}
            else:
                links = {"gene_id": gtf_id(parent, "gene_id")}
                links["transcript_id"] = gtf_id(own, "transcript_id")
            # Ensembl's GFF3 has bare gene_id attributes beside its prefixed IDs.
            shadowed = {f"given_{k}": rest[k] for k in links if rest.get(k, links[k]) != links[k]}
            kind = "transcript" if row.type == "mRNA" and not row.is_gtf else row.type
            yield replace(row, type=kind, attributes=links | rest | links | shadowed)
