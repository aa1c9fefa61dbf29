"""A locus as rows of GFF3 or GTF, in one layout whatever the given file's was."""

from collections.abc import Sequence
from dataclasses import replace

from pasif_micro.export.loci import Locus, Member, retyped
from pasif_micro.formats.attributes import BARE_ID
from pasif_micro.formats.extending.conversion import with_links
from pasif_micro.formats.gene_writer import WITH_UTR_ROWS, Layout, transcript_rows
from pasif_micro.formats.gff import Row
from pasif_micro.formats.row_types import CDS, EXON, SELENOCYSTEINE, STOP, kind_of

# In GFF3, the Sequence Ontology allows the first no plain exon.
_PSEUDO_TRANSCRIPT, _PSEUDO_EXON = "pseudogenic_transcript", "pseudogenic_exon"
_GFF3_LINKS, _GTF_LINKS = ("ID", "Parent", "Derives_from"), ("gene_id", "transcript_id", BARE_ID)
# GFF3 keeps all other capitalised keys for its own future use.
_GFF3_KEYS = ("ID", "Parent", "Name", "Alias", "Target", "Gap", "Note", "Dbxref", "Ontology_term")


def locus_rows(locus: Locus, dialect: str) -> list[Row]:
    is_gtf = dialect == "gtf"
    gene_link = {"gene_id" if is_gtf else "ID": [locus.id]}
    tag = locus.row.first("locus_tag")
    rows = [_linked(replace(locus.row, type="gene") if is_gtf else locus.row, gene_link, tag)]
    for member in locus.members:
        own, *parts = member_rows(member, WITH_UTR_ROWS[dialect])
        name = [member.model.id]
        if is_gtf:
            own = retyped(own, "transcript")
            own_links = part_links = gene_link | {"transcript_id": name}
        else:
            own_links, part_links = {"ID": name, "Parent": [locus.id]}, {"Parent": name}
        rows.append(_linked(own, own_links, tag))
        # Most parts share their attributes with the one before, so those are worked out once.
        before = None
        for part in parts:
            if part.attributes is before:
                part.attributes = rows[-1].attributes
            else:
                before, part = part.attributes, _linked(part, part_links, tag)
            rows.append(part)
    return rows


def member_rows(member: Member, layout: Layout) -> list[Row]:
    """New rows, its own first. Each has the score and attributes of the given one in its place."""
    model = member.model
    if member.problem:  # only the given rows can show a frameshift or a change of strand
        model = replace(model, cds=(), exons=model.exons or model.cds)
    made, *parts = transcript_rows(replace(model, attributes=member.row.attributes), layout)
    rows = [replace(member.row, start=made.start, end=made.end, attributes=made.attributes)]
    given: dict[tuple[str, int], Row] = {}  # by either end, since a stop codon may move one
    for row in member.parts:
        kind = kind_of(row.type)
        given[kind, row.start] = given[kind, -row.end] = row
    for part in parts:
        kind, part.source = kind_of(part.type), member.row.source
        if found := given.get((kind, part.start)) or given.get((kind, -part.end)):
            part.score, part.attributes, part.is_gtf = found.score, found.attributes, found.is_gtf
        if layout.transcript_type == "mRNA" and kind_of(member.row.type) == _PSEUDO_TRANSCRIPT:
            part.type = _PSEUDO_EXON
    copied = {SELENOCYSTEINE}
    if member.problem:
        copied |= {EXON, CDS, STOP}
        parts = [] if any(kind == EXON for kind, _ in given) else parts
    return rows + parts + [replace(row) for row in member.parts if kind_of(row.type) in copied]


def _linked(row: Row, links: dict[str, list[str]], tag: str) -> Row:
    old_links, is_gff3 = _GTF_LINKS if row.is_gtf else _GFF3_LINKS, "gene_id" not in links
    rest: dict[str, Sequence[str]] = {
        key.lower() if is_gff3 and key[0].isupper() and key not in _GFF3_KEYS else key: values
        for key, values in row.attributes.items()
        if key and key not in old_links
    }
    if tag and "locus_tag" in rest:
        rest["locus_tag"] = [tag]
    return with_links(row, links, rest)
