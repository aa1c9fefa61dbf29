"""Evidence in GFF3 or GTF: introns, hints, assembled transcripts and aligned proteins."""

import re
from collections import defaultdict

from pasif_micro.formats.evidence.tally import Finding, Kind, Tally, chain_finding, count_in
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.gff import Row, read_rows
from pasif_micro.formats.linking.features import Feature
from pasif_micro.formats.linking.links import link
from pasif_micro.formats.row_types import CDS, EXONIC, INTRON, START, STOP, kind_of
from pasif_micro.genes import STRANDS, introns_of, merged

_HINT_SOURCE = re.compile(r"[A-Z]{1,4}")
_PROTEIN_SOURCES = ("P", "C")  # aligned proteins, and ProtHint's chains of them
_PROTEIN_PROGRAM = re.compile(r"prothint|miniprot|spaln_scorer|(gth|spn|xnt)2h", re.IGNORECASE)
_PROTEIN_COUNTERS = ("prothint", "miniprothint")  # their score is the number of proteins
_PROTEIN_KINDS = {
    INTRON: Kind.PROTEIN_INTRON,
    **dict.fromkeys((CDS, "cdspart"), Kind.CODING),
    **dict.fromkeys((START, "start"), Kind.START),
    **dict.fromkeys((STOP, "stop"), Kind.STOP),
}


def read_gff_evidence(path: FilePath) -> Tally:
    tally, model_rows = Tally(), []
    proteins: dict[str, Tally] = defaultdict(Tally)  # by the hints' source
    for row in read_rows(path):
        kind, source = kind_of(row.type), _hint_source(row)
        if source in _PROTEIN_SOURCES or (source and _PROTEIN_PROGRAM.match(row.source)):
            _add_protein_row(proteins[source], row, _multiplicity(path, row))
        elif row.source.lower() in _PROTEIN_COUNTERS:
            count = count_in(path, row.line, row.score, "the number of proteins")
            _add_protein_row(proteins[source], row, count)
        elif source:
            if kind == INTRON:
                tally.add(_finding(row, Kind.INTRON), _multiplicity(path, row))
        elif kind != INTRON or "Parent" in row.attributes or "transcript_id" in row.attributes:
            model_rows.append(row)
        else:
            _add_lone_intron(path, tally, row)
    _add_models(path, tally, model_rows)
    # ProtHint states the same proteins as all (P), as trusted (M) and as chained (C).
    for finding in dict.fromkeys(each for part in proteins.values() for each in part.counts):
        tally.add(finding, max(part.counts.get(finding, 0) for part in proteins.values()))
    return tally


def _hint_source(row: Row) -> str:
    """Other files have a "source" attribute too, but not with a code as its value."""
    source = row.first("source")
    return row.first("src") or (source if _HINT_SOURCE.fullmatch(source) else "")


def _multiplicity(path: FilePath, row: Row) -> float:
    return count_in(path, row.line, row.first("mult") or "1", "a count, given as mult")


def _finding(row: Row, kind: Kind) -> Finding:
    phase = int(row.phase) if kind == Kind.CODING else 0
    return Finding(row.seqid, row.start, row.end, row.strand, kind, phase)


def _add_lone_intron(path: FilePath, tally: Tally, row: Row) -> None:
    if _PROTEIN_PROGRAM.match(row.source):
        _add_protein_row(tally, row, 1)
    else:
        reads = count_in(path, row.line, row.first("mult") or row.score)
        tally.add(_finding(row, Kind.INTRON), reads)


def _add_protein_row(tally: Tally, row: Row, count: float) -> None:
    kind = _PROTEIN_KINDS.get(kind_of(row.type))
    if kind and (kind != Kind.CODING or row.phase != "."):
        tally.add(_finding(row, kind), count)


def _add_models(path: FilePath, tally: Tally, rows: list[Row]) -> None:
    explained: set[int] = set()  # the lines whose introns a model has already given
    for model in link(path, rows).transcripts:
        coding, exons = model.of_kind(CDS), model.of_kind(*EXONIC)
        if _PROTEIN_PROGRAM.match(model.place.source) or (coding and coding[0].first("Target")):
            _add_protein(tally, model, coding)
        elif exons or coding:
            _add_transcript(path, tally, model, exons or coding)
        else:
            continue
        explained.update(row.line for row in model.parts)
    for row in rows:
        if kind_of(row.type) == INTRON and row.line not in explained:
            _add_lone_intron(path, tally, row)


def _add_protein(tally: Tally, alignment: Feature, coding: list[Row]) -> None:
    # After a frameshift the phase no longer holds, and half of the introns beside one are wrong.
    sound = [row for row in coding if not (row.first("Frameshift") or row.first("StopCodon"))]
    for row in (*sound, *alignment.of_kind(STOP)):
        _add_protein_row(tally, row, 1)
    starts, ends = {row.start for row in sound}, {row.end for row in sound}
    for start, end in introns_of(merged((row.start, row.end) for row in coding)):
        if start in ends and end in starts:
            tally.add(_finding(coding[0], Kind.PROTEIN_INTRON)._replace(start=start, end=end), 1)
    for row in sound:
        if row.first("Target").split()[-2:-1] == ["1"] and row.phase == "0":
            start = row.end - 3 if row.strand == "-" else row.start
            tally.add(_finding(row, Kind.START)._replace(start=start, end=start + 3), 1)


def _add_transcript(path: FilePath, tally: Tally, transcript: Feature, rows: list[Row]) -> None:
    exons, place = merged((row.start, row.end) for row in rows), transcript.place
    if not (introns := introns_of(exons)):
        return
    if len({row.strand for row in rows if row.strand in STRANDS}) > 1:
        tally.left_out["trans-spliced transcripts"] += 1
        return
    coverage = count_in(path, place.line, place.first("cov") or "1", "a coverage, given as cov")
    seqid, strand = rows[0].seqid, rows[0].strand
    for intron in introns:
        tally.add(Finding(seqid, *intron, strand, Kind.INTRON), max(round(coverage), 1))
    chain = chain_finding(seqid, introns, strand, Kind.TRANSCRIPT_CHAIN)
    tally.add(chain, 1, (exons[0][0], exons[-1][1]))
