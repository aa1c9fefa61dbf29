"""A new isoform's rows, in the dialect and by the conventions of the transcript beside it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from pasif_micro.formats.annotation import TRANSCRIPT_BIOTYPE_KEYS
from pasif_micro.formats.attributes import BARE_ID
from pasif_micro.formats.gene_writer import LAYOUTS, Layout, transcript_rows
from pasif_micro.formats.gff import SOURCE, Row
from pasif_micro.formats.linking.features import Feature
from pasif_micro.formats.row_types import CDS, EXON, START, STOP, UTR, UTR3, UTR5, kind_of
from pasif_micro.genes import Transcript, clipped, merged, subtracted

_GENE_KEYS = ("locus_tag", "old_locus_tag", "locus", "symbol", "gbkey")
_NAME_KEYS = ("transcript_id", "transcript_name", "protein_id", "Name")
_PART_NAME_KEYS = ("ID", "Name", "exon_id")
_NUMBER_KEYS = ("exon_number", "rank")
# A gene and its transcript may agree on these, and they are still not true of a new isoform.
_OWN_KEYS = frozenset(
    {"Alias", "Note", "note", "tag", "level", "version", "exception"}
    | {"partial", "start_range", "end_range", "transl_except"}
)


class Conventions:
    """How a file spells the types of its coding transcripts and of their parts."""

    def __init__(self, transcripts: Iterable[Feature]) -> None:
        own_types, part_types = Counter[str](), Counter[str]()
        for transcript in transcripts:
            types = dict.fromkeys(part.type for part in transcript.parts)
            part_types.update(list(types))
            if transcript.row and CDS in map(kind_of, types):
                own_types[transcript.row.type] += 1
        self.transcript_type = next((type_ for type_, _ in own_types.most_common()), None)
        self._types = {kind_of(type_): type_ for type_, _ in part_types.most_common()[::-1]}

    def layout(self, given: Feature, settled: Transcript, dialect: str) -> Layout:
        """`settled` is `given` with its stop codon. A file with no CDS leaves that to `dialect`."""
        default = LAYOUTS["gtf" if given.place.is_gtf else "gff3"].transcript_type
        coding = merged((row.start, row.end) for row in given.of_kind(CDS))
        if not coding:
            own = given.row.type if given.row and given.of_kind(EXON) else default
            return LAYOUTS[dialect]._replace(transcript_type=own)
        kinds = [kind for kind in (EXON, CDS, START, STOP) if given.of_kind(kind)]
        kinds += [k for k in (UTR5, UTR3) if k in self._types] or [UTR] * (UTR in self._types)
        stop = subtracted(settled.cds, coding)
        return Layout(
            self.transcript_type or default,
            {kind: self._types[kind] for kind in kinds},
            stop_in_cds=not stop,
            stop_in_utr=any(clipped(stop, row.start, row.end) for row in given.of_kind(UTR, UTR3)),
        )


def new_feature(isoform: Transcript, given: Feature, layout: Layout) -> Feature:
    """`isoform` as a sibling of `given`."""
    if not layout.part_types.keys() & {EXON, UTR, UTR5, UTR3}:
        isoform = replace(isoform, exons=())
    own, *parts = transcript_rows(isoform, layout)
    own_links, part_links = _links(isoform.id, given)
    template = given.row or given.place
    own.attributes = own_links | _inherited(template, given, isoform.id) | dict(own.attributes)
    exons = (isoform.exons or isoform.cds)[:: -1 if isoform.strand == "-" else 1]
    for part in parts:
        kind = kind_of(part.type)
        template = (given.of_kind(kind) or given.of_kind(EXON) or given.parts)[0]
        number = next(n for n, exon in enumerate(exons, 1) if exon[0] <= part.start < exon[1])
        attributes = part_links | _inherited(template, given, isoform.id)
        attributes |= {key: [str(number)] for key in _NUMBER_KEYS if key in template.attributes}
        name = [f"{isoform.id}.cds" if kind == CDS else f"{isoform.id}.exon{number}"]
        if kind in (EXON, CDS):
            attributes |= {key: name for key in _PART_NAME_KEYS if key in template.attributes}
        part.attributes = attributes
    for row in (own, *parts):
        row.is_gtf = given.place.is_gtf
    return Feature(isoform.id, own, own, gene=given.gene, parts=parts, id=isoform.id)


def _links(name: str, given: Feature) -> tuple[dict[str, Sequence[str]], dict[str, Sequence[str]]]:
    """For the transcript's row, and for its parts."""
    gene, keys = given.parent, given.parts[0].attributes
    if given.place.is_gtf and "name" in keys and "gene_id" not in keys:
        return {}, {}  # JGI's rows gain their links as they are written
    if given.place.is_gtf:
        # The given levels may disagree on the gene's id; each new row agrees with its like.
        own_gene, parts_gene = (
            row.first("gene_id") or gene.name for row in (given.place, given.parts[0])
        )
        link: dict[str, Sequence[str]] = {"transcript_id": [name]}
        return {"gene_id": [own_gene], **link}, {"gene_id": [parts_gene], **link}
    own: dict[str, Sequence[str]] = {"ID": [name]}
    if gene.row or (given.row and "Parent" in given.row.attributes):
        own["Parent"] = [gene.row.first("ID") if gene.row else gene.name]
    return own, {"Parent": [name]}


def _inherited(template: Row, given: Feature, name: str) -> dict[str, Sequence[str]]:
    """What a given row says about its gene, and new values where it names its transcript."""
    gene = given.parent
    of_gene = gene.row.attributes if gene.row else {}
    attributes: dict[str, Sequence[str]] = {}
    for key, values in template.attributes.items():
        if key in ("ID", "Parent", BARE_ID) or (template.is_gtf and key == "gene_id"):
            continue
        if key in _NAME_KEYS:
            attributes[key] = [name]
        elif key in TRANSCRIPT_BIOTYPE_KEYS:
            attributes[key] = values if values == ["mRNA"] else ["protein_coding"]
        elif key == "transcript_source":
            attributes[key] = [SOURCE]
        elif "gene" in key.lower() or key in _GENE_KEYS or values == [gene.name]:
            attributes[key] = values
        elif key not in _OWN_KEYS and (shared := [v for v in values if v in of_gene.get(key, ())]):
            attributes[key] = shared
    return attributes
