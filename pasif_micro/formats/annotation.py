"""Link the rows of a GFF3 or GTF file, in any order and any maker's dialect, into genes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.gff import BARE_ID, Attributes, Row, read_rows
from pasif_micro.genes import STRANDS, Gene, Interval, Region, Transcript, merged

TRUSTED_TYPE, TRUSTED_KEY = "region", "trusted_for_training"
_ALIGNMENT_TYPES = {"cDNA_match", "EST_match"}
_PART_TYPES = {"CDS", "exon", "stop_codon"} | _ALIGNMENT_TYPES
PROTEIN_TYPES = {"protein", "polypeptide"}
_UNNEEDED_TYPES = {
    *("intron", "start_codon", "five_prime_UTR", "three_prime_UTR", "five_prime_utr"),
    *("three_prime_utr", "UTR", "match", "match_part", "protein_match", "biological_region"),
}
_CODING_TYPES = {"mRNA", "transcript", "gene", ""}
_BIOTYPE_KEYS = ("biotype", "gene_biotype", "gene_type", "transcript_biotype", "transcript_type")
_FRAME_EXCEPTIONS = ("slippage", "trans-splicing", "RNA editing", "rearrangement")

Key = tuple[str, str, str]  # id, sequence, strand


@dataclass
class Annotation:
    """A file's gene models as written: nothing has been checked against a genome."""

    path: FilePath
    genes: list[Gene] = field(default_factory=list)
    exon_only: list[Gene] = field(default_factory=list)
    rejected: list[tuple[str, Gene]] = field(default_factory=list)
    trusted: list[Region] = field(default_factory=list)
    genetic_code: int | None = None
    orphans: int = 0
    rows: list[Row] = field(default_factory=list)


def read_annotation(path: FilePath, keep_rows: bool = False) -> Annotation:
    """Read gene models. With `keep_rows`, every row is kept too, linked by ID and Parent."""
    annotation = Annotation(path)
    rows = list(read_rows(path, lambda kind: keep_rows or kind not in _UNNEEDED_TYPES))
    if any(row.is_gtf for row in rows):
        rows = _link_gtf(rows)
    if keep_rows:
        annotation.rows = rows

    named: dict[str, list[Row]] = defaultdict(list)
    parts: dict[Key, list[Row]] = defaultdict(list)
    for row in rows:
        if row.type == TRUSTED_TYPE and TRUSTED_KEY in row.attributes:
            annotation.trusted.append(Region(row.seqid, row.start, row.end))
            if row.first("genetic_code").isdecimal():
                annotation.genetic_code = int(row.first("genetic_code"))
        elif row.type not in _PART_TYPES and (name := row.first("ID")):
            named[name].append(row)
    for row in rows:
        if row.type in _PART_TYPES:
            for owner in _owners(path, row, named):
                parts[owner, row.seqid, row.strand].append(row)
    if rows and rows[-1].type in _PART_TYPES:
        _check_last_row(path, rows[-1], named)
    _group_genes(annotation, parts, named)
    return annotation


def _check_last_row(path: FilePath, row: Row, named: dict[str, list[Row]]) -> None:
    """A file cut inside its last Parent still has nine columns."""
    parent = row.first("Parent")
    if parent and parent not in named and any(name.startswith(parent) for name in named):
        raise FormatError(
            path, row.line, f"{parent!r} is only part of an id; is the file cut short?"
        )


def _owners(path: FilePath, part: Row, named: dict[str, list[Row]]) -> Iterable[str]:
    owners = part.attributes.get("Parent") or (not part.is_gtf and part.attributes.get("ID")) or ()
    if not owners and part.type == "CDS":
        raise FormatError(
            path, part.line, "the CDS has no Parent or transcript_id; is the file cut short?"
        )
    if len(owners) == 1:
        return owners
    known = [o for o in owners if o in named and named[o][0].type not in PROTEIN_TYPES]
    return known or owners


def _lookup(named: dict[str, list[Row]], name: str, place: Row) -> Row | None:
    """The row with this ID, preferring one at `place`: joined files repeat their ids."""
    rows = named.get(name)
    if not rows or len(rows) == 1:
        return rows[0] if rows else None
    return next((r for r in rows if (r.seqid, r.strand) == (place.seqid, place.strand)), rows[0])


def _group_genes(
    annotation: Annotation, parts: dict[Key, list[Row]], named: dict[str, list[Row]]
) -> None:
    strands: dict[tuple[str, str], set[str]] = defaultdict(set)
    for name, seqid, strand in parts:
        strands[name, seqid].add(strand)
    found: list[tuple[int, Key, Attributes, Transcript]] = []
    for (name, seqid, strand), pieces in parts.items():
        own = _lookup(named, name, pieces[0])
        gene_id = (own.first("Parent") if own else "") or name
        gene_row = _lookup(named, gene_id, pieces[0])
        transcript = _transcript(name, own, pieces)
        lineage = [row for row in (own, gene_row) if row]
        if transcript.cds:
            annotation.orphans += own is None and "Parent" in pieces[0].attributes
        elif (own.type if own else "") not in _CODING_TYPES or not transcript.exons:
            continue
        split = len(strands[name, seqid]) > 1 and len(named.get(name, ())) < 2
        if reason := _rejection(transcript, lineage, pieces, split):
            annotation.rejected.append((reason, Gene(gene_id, (transcript,))))
        else:
            order = (own or pieces[0]).line
            attributes = gene_row.attributes if gene_row else {}
            found.append((order, (gene_id, seqid, strand), attributes, transcript))

    grouped: dict[tuple[Key, bool], tuple[Attributes, list[Transcript]]] = {}
    for _, key, attributes, transcript in sorted(found, key=lambda entry: entry[0]):
        grouped.setdefault((key, bool(transcript.cds)), (attributes, []))[1].append(transcript)
    for ((gene_id, _, _), coding), (attributes, transcripts) in grouped.items():
        transcripts.sort(key=lambda t: "primary" not in t.attributes.get("tag", ()))
        genes = annotation.genes if coding else annotation.exon_only
        genes.append(Gene(gene_id, tuple(transcripts), attributes))


def _transcript(name: str, own: Row | None, pieces: list[Row]) -> Transcript:
    coding = [row for row in pieces if row.type == "CDS"]
    exons = merged((r.start, r.end) for r in pieces if r.type not in ("CDS", "stop_codon"))
    cds = phase = None
    if coding:
        cds = merged((r.start, r.end) for r in pieces if r.type in ("CDS", "stop_codon"))
        first = min(coding, key=lambda row: -row.end if row.strand == "-" else row.start)
        phase = 0 if first.phase == "." else int(first.phase)
        exons = merged([*exons, *cds]) if exons else ()
    attributes = own.attributes if own else {}
    partial = attributes.get("partial_ends", ())
    return Transcript(
        name,
        pieces[0].seqid,
        pieces[0].strand,
        cds or (),
        exons,
        phase or 0,
        has_start="5'" not in partial,
        has_stop="3'" not in partial,
        probability=_probability(own.score) if own else None,
        attributes=attributes,
    )


def _probability(score: str) -> float | None:
    try:
        return float(score) if 0 <= float(score) <= 1 else None
    except ValueError:
        return None


def _rejection(transcript: Transcript, lineage: list[Row], pieces: list[Row], split: bool) -> str:
    """Why the file itself says that this is no ordinary coding transcript, if it does."""
    if split or transcript.strand not in STRANDS:
        return "trans-spliced, or no strand"
    kinds = " ".join(row.type for row in lineage)
    labels = " ".join(row.first(key) for row in lineage for key in _BIOTYPE_KEYS)
    if "pseudogen" in kinds + labels or any(row.first("pseudo") == "true" for row in lineage):
        return "pseudogene"
    if "transposable_element" in kinds + labels:
        return "transposon gene"
    if lineage and not lineage[0].type.endswith(("mRNA", "transcript", "gene", "gene_segment")):
        return "not a coding type"
    coding = [row for row in pieces if row.type == "CDS"]
    notes = " ".join(v for row in lineage + coding[:1] for v in row.attributes.get("exception", ()))
    if any(word in notes for word in _FRAME_EXCEPTIONS):
        return "translation exception"
    spans = sorted({(row.start, row.end) for row in coding})
    # A piece wholly inside another is a repeated stop codon; any other overlap shifts the frame.
    if any(a[0] < b[0] < a[1] < b[1] for a, b in pairwise(spans)):
        return "overlapping CDS pieces"
    return ""


def _link_gtf(rows: list[Row]) -> list[Row]:
    """Give GTF rows the ID and Parent of GFF3, and add the gene and transcript rows they lack."""
    own_row: dict[tuple[bool, Key], Row] = {}
    spans: dict[tuple[bool, Key], Interval] = {}
    gene_of: dict[Key, str] = {}
    members: list[tuple[Row, bool, Key]] = []
    for row in rows:
        is_gene = row.type == "gene"
        keys = ("gene_id",) if is_gene else ("transcript_id", "name")
        bare = (BARE_ID,) if is_gene or row.type == "transcript" else ()
        name = next(filter(None, map(row.first, (*keys, *bare))), "")
        if not (row.is_gtf and name):
            continue
        key = (name, row.seqid, row.strand)
        members.append((row, is_gene, key))
        if is_gene or row.type.endswith(("transcript", "RNA", "transcript_variant")):
            own_row.setdefault((is_gene, key), row)
        if not is_gene and (gene_id := row.first("gene_id")):
            gene_of[key] = gene_id
    for row, is_gene, key in members:
        gene_key = key if is_gene else (gene_of.get(key, key[0]), *key[1:])
        for level in {(is_gene, key), (True, gene_key)}:
            start, end = spans.get(level, (row.start, row.end))
            spans[level] = (min(start, row.start), max(end, row.end))

    ids = _unique_ids(spans)
    added: dict[int, list[Row]] = defaultdict(list)
    for row, is_gene, key in members:
        gene_key = key if is_gene else (gene_of.get(key, key[0]), *key[1:])
        for level in [(True, gene_key)] if is_gene else [(True, gene_key), (False, key)]:
            links = {"ID": [ids[level]]} | ({} if level[0] else {"Parent": [ids[True, gene_key]]})
            if level not in own_row:
                start, end = spans[level]
                kind = "gene" if level[0] else "transcript"
                own_row[level] = replace(
                    row, type=kind, start=start, end=end, score=".", phase=".", attributes=links
                )
                added[row.line].append(own_row[level])
            elif own_row[level] is row:
                row.attributes = links | dict(row.attributes) | links
        if own_row[is_gene, key] is not row:
            row.attributes = {"Parent": [ids[is_gene, key]], **row.attributes}
    return [each for row in rows for each in (*added.get(row.line, ()), row)]


def _unique_ids(levels: Iterable[tuple[bool, Key]]) -> dict[tuple[bool, Key], str]:
    """GTF lets a gene share its id with a transcript; GFF3 does not. Transcripts keep theirs."""
    ids: dict[tuple[bool, Key], str] = {}
    taken: set[str] = set()
    for is_gene, (name, seqid, strand) in sorted(levels):
        choice = f"gene:{name}" if is_gene and name in taken else name
        if choice in taken:
            choice = f"{choice}:{seqid}:{strand}"
        taken.add(choice)
        ids[is_gene, (name, seqid, strand)] = choice
    return ids
