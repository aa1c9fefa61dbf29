"""The GFF3 that NCBI's table2asn reads. docs/export.md lists the rules and their sources."""

from collections.abc import Sequence
from dataclasses import replace

from pasif_micro.annotation.frames import INNER_STOP, UNKNOWN_PHASE
from pasif_micro.export.loci import Locus, Member
from pasif_micro.export.rows import member_rows
from pasif_micro.formats.annotation import OVERLAPPING_PIECES, PSEUDOGENE
from pasif_micro.formats.attributes import Attributes
from pasif_micro.formats.gene_writer import LAYOUTS
from pasif_micro.formats.gff import Row
from pasif_micro.formats.row_types import CDS, EXON, kind_of
from pasif_micro.genes import Transcript, clipped, oriented, spliced_part, total_length

_UNKNOWN_PRODUCT = "hypothetical protein"
_BROKEN = (INNER_STOP, UNKNOWN_PHASE, OVERLAPPING_PIECES)
_NOTES = ("Note", "Dbxref", "exception", "experiment", "inference")
_OF_GENE = (*_NOTES, "locus_tag", "old_locus_tag", "gene", "gene_synonym", "pseudogene", "pseudo")
_OF_RNA = (*_NOTES, "product", "ncRNA_class")
_OF_PROTEIN = ("product", "Note", "Dbxref", "Ontology_term", "ec_number", "function")
_OF_CDS = (*_OF_PROTEIN, *_NOTES, "transl_except")
_SYNONYMS = {"Note": "note", "Dbxref": "db_xref", "ec_number": "EC_number", "gene": "gene_name"}
Qualifiers = dict[str, Sequence[str]]


def ncbi_rows(locus: Locus, prefix: str) -> list[Row]:
    gene = {"ID": [locus.id], **_qualifiers(locus.row.attributes, _OF_GENE)}
    problems = {member.problem for member in locus.members}
    if problems == {PSEUDOGENE} or kind_of(locus.row.type) == PSEUDOGENE:
        gene.pop("pseudo", None)
        gene.setdefault("pseudogene", ["unknown"])
    elif problems and problems.issubset(_BROKEN):
        gene["pseudo"] = ["true"]
    rows = [replace(locus.row, type="gene", score=".", attributes=gene)]
    for member in locus.members:
        rows += _transcript_rows(member, locus.id, prefix)
        gene |= _open_ends(member.model, rows[0]) if member.is_coding else {}
    return rows


def _transcript_rows(member: Member, gene: str, prefix: str) -> list[Row]:
    model, name = member.model, member.model.id
    own, *parts = member_rows(member, LAYOUTS["gff3"])
    exons, coding = (
        [row for row in parts if kind_of(row.type).endswith(kind)] for kind in (EXON, CDS)
    )
    of_rna = _qualifiers(own.attributes, _OF_RNA)
    shared: Qualifiers = {"transcript_id": [f"gnl|{prefix}|mrna.{name}"]}
    if coding:
        of_cds = _cds_qualifiers(member)
        if member.problem in (*_BROKEN, PSEUDOGENE):
            shared["pseudo"] = ["true"]
        else:
            shared["protein_id"] = [f"gnl|{prefix}|{name}"]
            # A comma that the given file did not escape would make two products.
            shared["product"] = [",".join(of_cds.get("product") or [_UNKNOWN_PRODUCT])]
        for row in coding:
            row.attributes = {"ID": [f"{name}.cds"], "Parent": [name], **of_cds, **shared}
            row.attributes |= _open_ends(model, row) if member.is_coding else {}
    if kind_of(own.type) in ("mrna", "pseudogenic_transcript"):  # the gene says if it is pseudo
        own.type = "mRNA" if coding else "transcript"
    own.attributes = {"ID": [name], "Parent": [gene], **of_rna, **shared}
    own.attributes |= _open_ends(model, own) if member.is_coding else {}
    for row in exons:
        row.type, row.attributes = EXON, {"Parent": [name]}
    for row in (own, *exons, *coding):
        row.score = "."
    return [own, *exons, *coding]


def _cds_qualifiers(member: Member) -> Qualifiers:
    """Many files describe the protein on its mRNA's row."""
    given = next((row.attributes for row in member.parts if kind_of(row.type) == CDS), {})
    of_mrna, own = _qualifiers(member.row.attributes, _OF_PROTEIN), _qualifiers(given, _OF_CDS)
    qualifiers = of_mrna | own
    if notes := dict.fromkeys([*own.get("Note", ()), *of_mrna.get("Note", ())]):
        qualifiers["Note"] = list(notes)
    if member.code.number != 1:
        qualifiers["transl_table"] = [str(member.code.number)]
    if recoded := member.model.recoded:
        qualifiers["transl_except"] = [_recoding(member.model, *codon) for codon in recoded]
    return qualifiers


def _qualifiers(attributes: Attributes, keys: Sequence[str]) -> Qualifiers:
    found = {key: attributes.get(key) or attributes.get(_SYNONYMS.get(key, key)) for key in keys}
    return {key: values for key, values in found.items() if values}


def _open_ends(model: Transcript, row: Row) -> Qualifiers:
    """Partial ends as NCBI's own files mark them, on a row that stops where the CDS does."""
    has_left, has_right = (model.has_start, model.has_stop)[:: -1 if model.strand == "-" else 1]
    marks: Qualifiers = {} if model.complete else {"partial": ["true"]}
    if not has_left and row.start == model.cds[0][0]:
        marks["start_range"] = [".", str(row.start + 1)]
    if not has_right and row.end == model.cds[-1][1]:
        marks["end_range"] = [str(row.end), "."]
    return marks


def _recoding(model: Transcript, position: int, residue: str) -> str:
    """The transl_except of the codon that holds `position`, which an intron may split."""
    from Bio.SeqUtils import seq3

    cds = oriented(model.cds, model.strand, 0)
    ((base, _),) = oriented([(position, position + 1)], model.strand, 0)
    offset = total_length(clipped(cds, cds[0][0], base))
    offset -= (offset - model.phase) % 3
    codon = oriented(spliced_part(cds, offset, offset + 3), model.strand, 0)
    place = ",".join(f"{start + 1}..{end}" for start, end in codon)
    place = f"join({place})" if len(codon) > 1 else place
    place = f"complement({place})" if model.strand == "-" else place
    return f"(pos:{place},aa:{'OTHER' if residue == 'X' else seq3(residue)})"
