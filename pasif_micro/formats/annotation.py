"""A GFF3 or GTF file's gene models, as the file states them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from pasif_micro.formats.files import FilePath
from pasif_micro.formats.gff import SOURCE, Row, Surroundings, read_rows
from pasif_micro.formats.linking.features import Feature
from pasif_micro.formats.linking.linker import COMPARED_WITH, Links
from pasif_micro.formats.linking.links import link
from pasif_micro.formats.row_types import (
    ALIGNMENT,
    CDS,
    EXON,
    MATCH_PART,
    SELENOCYSTEINE,
    STOP,
    UTRS,
    kind_of,
    makes_no_protein,
)
from pasif_micro.genes import (
    STRANDS,
    Chain,
    Gene,
    Region,
    Transcript,
    bases_before,
    introns_of,
    merged,
)

TRUSTED_TYPE, TRUSTED_KEY = "region", "trusted_for_training"
TRANSCRIPT_BIOTYPE_KEYS = ("biotype", "transcript_biotype", "transcript_type")
PSEUDOGENE, TRANSPOSON, NOT_CODING = "pseudogene", "transposon gene", "not a coding type"
# These say that no protein is made there. Any other dropped model may hide a real gene.
NOT_GENES = (PSEUDOGENE, TRANSPOSON, NOT_CODING)
EXCEPTION = "translation exception"
NO_ONE_STRAND, OVERLAPPING_PIECES = "trans-spliced, or no strand", "overlapping CDS pieces"

_BIOTYPE_KEYS = (*TRANSCRIPT_BIOTYPE_KEYS, "gene_biotype", "gene_type")
_FRAME_EXCEPTIONS = ("slippage", "trans-splicing", "RNA editing", "rearrangement")
_RECODED_CODON = re.compile(r"pos:\D*(\d{1,15}).*?aa:(\w+)")


class GivenFile(NamedTuple):
    """All that a file holds, unaltered, and how its rows are linked."""

    rows: list[Row]
    surroundings: Surroundings
    links: Links


@dataclass
class Annotation:
    """Nothing here has been checked against a genome. No two transcripts share an id."""

    path: FilePath
    genes: list[Gene] = field(default_factory=list)
    exon_only: list[Gene] = field(default_factory=list)  # their reading frames are to be found
    non_coding: list[Gene] = field(default_factory=list)
    rejected: list[tuple[str, Gene]] = field(default_factory=list)
    trusted: list[Region] = field(default_factory=list)
    genetic_code: int | None = None
    sources: set[str] = field(default_factory=set)  # of the rows; empty if there are none
    lines: dict[str, int] = field(default_factory=dict)  # of the transcripts, by id
    orphans: int = 0
    given: GivenFile | None = None

    @property
    def models(self) -> list[Gene]:
        return self.genes + self.exon_only


def read_annotation(path: FilePath, keep_rows: bool = False) -> Annotation:
    """Read gene models. With `keep_rows`, all else that the file holds is kept too."""
    surroundings = Surroundings() if keep_rows else None
    every_row = read_rows(path, surroundings=surroundings)
    annotation = Annotation(path)
    rows = list(every_row if keep_rows else _without_evidence(every_row))
    links = link(path, rows)
    if surroundings:
        annotation.given = GivenFile(rows, surroundings, links)
    for row in rows:
        annotation.sources.add(row.source)
        if row.type == TRUSTED_TYPE and TRUSTED_KEY in row.attributes:
            annotation.trusted.append(Region(row.seqid, row.start, row.end))
            if row.first("genetic_code").isdecimal():
                annotation.genetic_code = int(row.first("genetic_code"))
    _sort_models(annotation, links.transcripts)
    return annotation


def _without_evidence(rows: Iterable[Row]) -> Iterator[Row]:
    """Leave out what no model needs: most of a MAKER file is alignments. A source's first stays."""
    aligners: set[str] = set()
    for row in rows:
        kind = kind_of(row.type)
        is_match = kind.endswith("match") and kind != ALIGNMENT
        if not (row.source in aligners and (is_match or kind == MATCH_PART)):
            yield row
        if is_match:
            aligners.add(row.source)


def _sort_models(annotation: Annotation, features: list[Feature]) -> None:
    loci: dict[tuple[Feature, str], list[tuple[Feature, Transcript]]] = {}
    with_frames: set[Feature] = set()  # genes for which the file states a CDS
    for feature in features:
        by_kind: dict[str, list[Row]] = {}
        for part in feature.parts:
            by_kind.setdefault(kind_of(part.type), []).append(part)
        transcript, gene = _transcript(feature, by_kind), feature.parent
        if not (transcript.cds or transcript.exons):
            continue
        annotation.lines[transcript.id] = feature.place.line
        if transcript.cds and COMPARED_WITH not in transcript.attributes:
            with_frames.add(gene)
            annotation.orphans += (
                not (feature.row or gene.row) and "Parent" in feature.place.attributes
            )
        reason = _rejection(feature, by_kind)
        if reason == NOT_CODING and not transcript.cds:
            annotation.non_coding.append(Gene(gene.id, (transcript,)))
        elif reason:
            annotation.rejected.append((reason, Gene(gene.id, (transcript,))))
        else:
            loci.setdefault((gene, transcript.strand), []).append((feature, transcript))

    for (gene, _), members in loci.items():
        members.sort(key=lambda member: "primary" not in member[1].attributes.get("tag", ()))
        coding: list[Transcript] = []
        others: list[Transcript] = []
        for feature, transcript in members:
            is_coding = transcript.cds or _may_code(feature, with_frames)
            (coding if is_coding else others).append(transcript)
        attributes = gene.row.attributes if gene.row else {}
        if coding:
            genes = annotation.genes if all(t.cds for t in coding) else annotation.exon_only
            genes.append(Gene(gene.id, tuple(coding), attributes))
        if others:
            annotation.non_coding.append(Gene(gene.id, tuple(others), attributes))


def _lineage(transcript: Feature) -> list[Row]:
    """The rows that describe a transcript. In GTF, each part does so too."""
    own = transcript.row or (transcript.place if transcript.place.is_gtf else None)
    return [row for row in (own, transcript.parent.row) if row]


def _biotypes(rows: list[Row]) -> list[str]:
    return [value for row in rows for key in _BIOTYPE_KEYS if (value := row.first(key))]


def _may_code(transcript: Feature, with_frames: set[Feature]) -> bool:
    """Beside transcripts that have a CDS, one that has none must claim to be coding."""
    if transcript.gene in with_frames:
        return False
    if biotypes := _biotypes(_lineage(transcript)):
        return biotypes[0] in ("protein_coding", "mRNA")
    return not with_frames or kind_of(transcript.place.type) == "mrna"


def _chain(by_kind: dict[str, list[Row]], *kinds: str) -> Chain:
    return merged([(row.start, row.end) for kind in kinds for row in by_kind.get(kind, ())])


def _transcript(feature: Feature, by_kind: dict[str, list[Row]]) -> Transcript:
    own, coding = feature.row, by_kind.get(CDS, [])
    place = (coding or feature.parts or [feature.place])[0]
    is_alignment = ALIGNMENT in by_kind or kind_of(feature.place.type) == ALIGNMENT
    exons = (is_alignment and _chain(by_kind, MATCH_PART)) or _chain(by_kind, EXON, ALIGNMENT)
    cds = _chain(by_kind, CDS, STOP) if coding else ()
    if cds and exons:
        exons = merged([*exons, *cds])
    elif cds and (utrs := _chain(by_kind, *UTRS)):
        exons = merged([*utrs, *cds])
        # A stop codon may be in neither the CDS nor the UTR.
        exons = merged([*exons, *(gap for gap in introns_of(exons) if gap[1] - gap[0] == 3)])
    attributes = own.attributes if own else {}
    partial = attributes.get("partial_ends", ())
    phase = _first_phase(coding) if coding else 0
    return Transcript(
        feature.id,
        place.seqid,
        place.strand,
        cds,
        exons,
        phase or 0,
        has_start="5'" not in partial,
        has_stop="3'" not in partial,
        probability=_probability(own) if own else None,
        attributes=attributes,
        has_phase=phase is not None,
        recoded=_recoded(coding, by_kind.get(SELENOCYSTEINE, [])),
    )


def _first_phase(coding: list[Row]) -> int | None:
    """The phase at the 5' end, if the pieces agree on it: some programs write 0 for every one."""
    stated = {(row.start, row.end): row.phase for row in coding}
    pieces = sorted(stated, reverse=coding[0].strand == "-")
    implied = {
        (int(stated[start, end]) + before) % 3
        for (start, end), before in zip(pieces, bases_before(pieces, 0), strict=False)
        if stated[start, end] != "." and (end - start > 3 or not before)  # not a repeated stop
    }
    return implied.pop() if len(implied) == 1 else None


def _recoded(coding: list[Row], selenocysteines: list[Row]) -> tuple[tuple[int, str], ...]:
    codons = {row.start: "U" for row in selenocysteines}
    for row in coding:
        if exceptions := row.attributes.get("transl_except"):
            from Bio.SeqUtils import seq1

            for position, residue in _RECODED_CODON.findall(",".join(exceptions)):
                if residue != "TERM":
                    codons[int(position) - 1] = seq1(residue) if len(residue) == 3 else "X"
    return tuple(codons.items())


def _probability(row: Row) -> float | None:
    """Another program's score may mean anything."""
    try:
        return float(row.score) if row.source == SOURCE and 0 <= float(row.score) <= 1 else None
    except ValueError:
        return None


def _rejection(transcript: Feature, by_kind: dict[str, list[Row]]) -> str:
    """Why the file itself says that this is no ordinary coding transcript, if it does."""
    lineage, coding = _lineage(transcript), by_kind.get(CDS, [])
    if not coding and makes_no_protein(kind_of(transcript.place.type)):
        return NOT_CODING
    strands = {
        row.strand for kind in (CDS, EXON, ALIGNMENT, MATCH_PART) for row in by_kind.get(kind, ())
    }
    if len(strands) > 1 or strands.pop() not in STRANDS:
        return NO_ONE_STRAND
    labels = " ".join([*(kind_of(row.type) for row in lineage), *_biotypes(lineage)])
    if "pseudogen" in labels or any(row.first("pseudo") == "true" for row in lineage):
        return PSEUDOGENE
    if "transposable_element" in labels:
        return TRANSPOSON
    if makes_no_protein(kind_of(transcript.place.type)):
        return NOT_CODING
    notes = " ".join(v for row in lineage + coding[:1] for v in row.attributes.get("exception", ()))
    if any(word in notes for word in _FRAME_EXCEPTIONS):
        return EXCEPTION
    # A stop codon that is repeated as a piece of its own does no harm.
    spans = sorted({(row.start, row.end) for row in coding if row.end - row.start > 3})
    if any(after[0] < before[1] for before, after in pairwise(spans)):
        return OVERLAPPING_PIECES
    return ""
