"""Every gene of an annotation, coding or not, as the genome reads it and in the genome's order."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pasif_micro.annotation.assembly import check_assembly, check_frames
from pasif_micro.annotation.frames import NO_SEQUENCE, PAST_THE_END, settled
from pasif_micro.annotation.settling import NO_CDS, ruled_out
from pasif_micro.dna import GeneticCode, Genome, genetic_code, genetic_code_numbers
from pasif_micro.errors import FormatError, log
from pasif_micro.formats.annotation import (
    NO_ONE_STRAND,
    NOT_CODING,
    NOT_GENES,
    PSEUDOGENE,
    TRANSCRIPT_BIOTYPE_KEYS,
    TRANSPOSON,
    Annotation,
)
from pasif_micro.formats.gff import SOURCE, Row
from pasif_micro.formats.linking.features import Feature
from pasif_micro.formats.row_types import (
    ALIGNMENT,
    CDS,
    EXON,
    PARTS,
    is_gene,
    is_transcript,
    kind_of,
)
from pasif_micro.genes import STRANDS, Transcript, hull, merged

UNPLACED = (NO_SEQUENCE, PAST_THE_END, NO_ONE_STRAND)  # such a transcript has no sequence


@dataclass(frozen=True, slots=True)
class Member:
    """A transcript beside the rows that the file gave it."""

    model: Transcript
    old_id: str
    row: Row
    parts: list[Row]
    code: GeneticCode
    problem: str = ""  # why it has no protein, or no sequence at all

    @property
    def is_coding(self) -> bool:
        return bool(self.model.cds) and not self.problem

    @property
    def is_ours(self) -> bool:
        return self.row.source == SOURCE


@dataclass(frozen=True, slots=True)
class Locus:
    """A gene and its transcripts, the primary first. A given gene may have none."""

    id: str
    old_id: str
    row: Row
    members: list[Member]

    def fitted_to(self, members: list[Member]) -> Locus:
        start, end = hull(*((each.model.start, each.model.end) for each in members))
        return replace(self, row=replace(self.row, start=start, end=end), members=members)


def loci_of(annotation: Annotation, genome: Genome, code: GeneticCode) -> list[Locus]:
    assert annotation.given, "the annotation must be read with its rows"
    rows, _, links = annotation.given
    check_assembly(annotation.path, annotation.models, {name: len(genome[name]) for name in genome})
    with_own_code = {feature.id for feature in links.transcripts if _own_code(feature)}
    under_code = [gene for gene in annotation.genes if gene.primary.id not in with_own_code]
    check_frames(annotation.path, under_code, genome, code)
    every = [*(("", gene) for gene in annotation.models), *ruled_out(annotation)]
    models = {t.id: (t, reason) for reason, gene in every for t in gene.transcripts}
    members: dict[Feature, list[Member]] = {gene: [] for gene in links.genes}
    used = {gene.row.line for gene in links.genes if gene.row}
    for feature in links.transcripts:
        member = feature.id in models and _member(feature, *models[feature.id], genome, code)
        if not member or (kind_of(feature.place.type) == ALIGNMENT and not member.is_coding):
            if not (feature.parent.row or members.get(feature.parent)):
                members.pop(feature.parent, None)
            continue
        if member.is_ours and member.model.cds and member.problem:
            raise FormatError(
                annotation.path,
                member.row.line,
                f"{feature.id} does not fit ({member.problem}); give the genome and the genetic "
                "code that it was predicted with",
            )
        members.setdefault(feature.parent, []).append(member)
        used.add(member.row.line)
        used.update(row.line for row in feature.parts if kind_of(row.type) in PARTS)
    rest = {row.line: row for row in rows if row.line not in used}
    for gene, feature, model in _rnas_without_exons(rest, links.genes, links.transcripts):
        members.setdefault(gene, []).append(_member(feature, model, NO_CDS, genome, code))
    if rest and not members:
        raise FormatError(annotation.path, None, "found no gene or transcript among its rows")
    if rest:
        types = Counter(row.type for row in rest.values()).most_common()
        counts = ", ".join(f"{count} {type_}" for type_, count in types)
        log.warning(f"left out rows that are no gene, transcript, exon or CDS: {counts}")
    return [_locus(gene, its) for gene, its in members.items()]


def in_order(loci: list[Locus], genome: Genome) -> list[Locus]:
    """Sequences that the genome lacks come last."""
    numbers = {name: number for number, name in enumerate(genome)}

    def place(locus: Locus) -> tuple[int, str, int, int, str]:
        row = locus.row
        return numbers.get(row.seqid, len(numbers)), row.seqid, row.start, row.end, row.strand

    return sorted(loci, key=place)


def _member(
    feature: Feature, model: Transcript, reason: str, genome: Genome, code: GeneticCode
) -> Member:
    parts = [part for part in feature.parts if kind_of(part.type) in PARTS]
    code = _own_code(feature) or code
    if reason == NOT_CODING and kind_of(feature.place.type).endswith("rna"):
        # PomBase writes an RNA's exons as CDS rows.
        model, reason = replace(model, cds=(), exons=model.exons or model.cds), NO_CDS
        parts = [part for part in parts if kind_of(part.type) == EXON]
    problem = "" if reason in (TRANSPOSON, NO_CDS) else reason
    if model.seqid not in genome:
        problem = NO_SEQUENCE
    elif model.end > len(genome[model.seqid]):
        problem = PAST_THE_END
    elif model.strand not in STRANDS:
        problem = NO_ONE_STRAND
    elif not problem and (model.cds or not reason):
        model, problem = settled(model, genome, code)
    if not (model.cds or problem in (*UNPLACED, PSEUDOGENE)):
        problem = ""
    row = feature.row or _implied_row(feature, problem)
    if model.cds and problem not in NOT_GENES:
        row = retyped(row, "mRNA")  # readers pass over rarer types
    return Member(model, feature.id, row, parts, code, problem)


def _own_code(transcript: Feature) -> GeneticCode | None:
    """An organelle's CDS may state one."""
    coding = next((part for part in transcript.parts if kind_of(part.type) == CDS), None)
    table = coding.first("transl_table") if coding else ""
    is_known = table.isdecimal() and int(table) in genetic_code_numbers()
    return genetic_code(int(table)) if is_known else None


def retyped(transcript: Row, type_: str) -> Row:
    """A type that said more than the new one is kept as the biotype."""
    if type_ == transcript.type:
        return transcript
    attributes = transcript.attributes
    is_plain = kind_of(transcript.type) in ("mrna", "transcript", ALIGNMENT)
    if not (is_plain or any(key in attributes for key in TRANSCRIPT_BIOTYPE_KEYS)):
        attributes = {**attributes, "transcript_biotype": [transcript.type]}
    return replace(transcript, type=type_, attributes=attributes)


def _implied_row(transcript: Feature, problem: str) -> Row:
    """In GTF, what all the parts say is said of their transcript."""
    first, *others = transcript.parts
    shared = {
        key: values
        for key, values in first.attributes.items()
        if first.is_gtf
        and "exon" not in key
        and all(other.attributes.get(key) == values for other in others)
    }
    type_ = "pseudogenic_transcript" if problem == PSEUDOGENE else "transcript"
    return replace(first, type=type_, score=".", phase=".", attributes=shared)


def _rnas_without_exons(
    rest: dict[int, Row], genes: list[Feature], transcripts: list[Feature]
) -> Iterator[tuple[Feature, Feature, Transcript]]:
    """The gene, feature and model of each RNA that the linker passes over, such as a bare tRNA.

    Their rows are taken out of `rest`.
    """
    if not (rnas := [row for row in rest.values() if is_transcript(kind_of(row.type))]):
        return
    named = {(gene.name, gene.place.seqid): gene for gene in genes}
    stand_between = {transcript.place.first("Parent") for transcript in transcripts}
    exons: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rest.values():
        if kind_of(row.type).endswith(EXON):
            for parent in row.attributes.get("Parent", ()):
                exons[parent, row.seqid].append(row)
    for row in rnas:
        name = row.first("transcript_id" if row.is_gtf else "ID") or f"{row.type}_{row.line}"
        parent = row.first("gene_id" if row.is_gtf else "Parent")
        if name in stand_between:
            continue
        gene = named.setdefault(
            (parent or name, row.seqid), Feature(parent or name, row, id=parent or name)
        )
        own = exons[name, row.seqid] or [row]
        for each in (row, *own):
            rest.pop(each.line, None)
        chain = merged((each.start, each.end) for each in own)
        model = Transcript(name, row.seqid, row.strand, (), chain)
        yield gene, Feature(name, row, row, id=name), model


def _locus(gene: Feature, members: list[Member]) -> Locus:
    row = gene.row
    if members:
        primary = min(members, key=_precedence)
        members = [primary, *(each for each in members if each is not primary)]
    spans = [(each.model.start, each.model.end) for each in members]
    if row:
        spans.append((row.start, row.end))
    else:
        row = members[0].row
        of_gene = {key: values for key, values in row.attributes.items() if key.startswith("gene_")}
        row = replace(row, type="gene", score=".", attributes=of_gene)
    start, end = hull(*spans)
    type_ = row.type if is_gene(kind_of(row.type)) else "gene"
    return Locus(gene.id, gene.id, replace(row, type=type_, start=start, end=end), members)


def _precedence(member: Member) -> tuple[bool, bool, bool, int]:
    """Where none is tagged, the primary is the given transcript with the longest CDS."""
    tags = member.row.attributes.get("tag", ())
    is_added = member.is_ours and "alternative" in tags
    return not member.is_coding, "primary" not in tags, is_added, -member.model.cds_length
