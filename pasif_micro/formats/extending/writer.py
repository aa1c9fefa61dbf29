"""Every given line in its order, with each gene's new isoforms after its last row."""

import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from heapq import merge
from typing import NamedTuple, TextIO

from pasif_micro.errors import log
from pasif_micro.formats.annotation import GivenFile
from pasif_micro.formats.extending.conversion import AsGff3, as_gtf
from pasif_micro.formats.extending.new_rows import Conventions, new_feature
from pasif_micro.formats.gff import GFF3_HEADER, Row, Surroundings, gff3_line, gtf_line
from pasif_micro.formats.linking.features import Feature
from pasif_micro.formats.linking.linker import COMPARED_WITH, Links
from pasif_micro.genes import FreeNames, Interval, Transcript, hull

_VERSION_LINE = re.compile(r"##?(gff|gtf)-version\s+(\d)")


class Addition(NamedTuple):
    isoform: Transcript
    beside: Transcript  # a given transcript of its gene, with its frame settled


def write_with_additions(
    out: TextIO, given: GivenFile, additions: Iterable[Addition], dialect: str
) -> None:
    conventions = Conventions(given.links.transcripts)
    added = _new_features(given.links, additions, conventions, dialect)
    spans = _gene_spans([*given.links.transcripts, *(t for each in added.values() for t in each)])
    convert: Callable[[Row, Sequence[Feature]], Iterator[Row]] = as_gtf
    if dialect != "gtf":
        taken = FreeNames(row.first("ID") for row in given.rows if not row.is_gtf)
        convert = AsGff3(given.links, taken, spans, conventions.transcript_type or "transcript")
    line_of, spellings = gtf_line if dialect == "gtf" else gff3_line, given.surroundings.spellings
    rows = (
        (number, line_of(each, spellings[row.seqid]))
        for number, row, owners in _rows_in_order(given, added)
        for each in convert(row, owners)
    )
    lines = merge(_comments(given.surroundings, dialect), rows, key=lambda line: line[0])
    out.writelines(text for _, text in lines)
    _copy_fasta(out, given.surroundings, dialect)


def _new_features(
    links: Links, additions: Iterable[Addition], conventions: Conventions, dialect: str
) -> dict[Feature, list[Feature]]:
    """By gene."""
    by_id = {transcript.id: transcript for transcript in links.transcripts}
    added: dict[Feature, list[Feature]] = defaultdict(list)
    for isoform, beside in additions:
        given = by_id[beside.id]
        if given.place.is_gtf == (dialect == "gtf"):  # even a repeated id stays as it is
            isoform = replace(
                isoform, attributes={**isoform.attributes, COMPARED_WITH: [given.name]}
            )
        layout = conventions.layout(given, beside, dialect)
        added[given.parent].append(new_feature(isoform, given, layout))
    return added


def _gene_spans(transcripts: Iterable[Feature]) -> dict[Feature, Interval]:
    spans: dict[Feature, Interval] = {}
    for transcript in transcripts:
        own = hull((transcript.place.start, transcript.place.end), transcript.span)
        spans[transcript.parent] = hull(own, spans.get(transcript.parent, own))
    return spans


def _rows_in_order(
    given: GivenFile, added: dict[Feature, list[Feature]]
) -> Iterator[tuple[int, Row, Sequence[Feature]]]:
    """Each row, with the line that it takes or follows, and the features that it belongs to."""
    owners: dict[int, tuple[Feature, ...]] = {}
    last_line: dict[Feature, int] = {}
    for feature in (*given.links.genes, *given.links.transcripts):
        lines = [row.line for row in (feature.row, *feature.parts) if row]
        alone = (feature,)
        for line in lines:
            owners[line] = owners[line] + alone if line in owners else alone
        gene = feature.gene or feature
        last_line[gene] = max([last_line.get(gene, 0), *lines])
    following: dict[int, list[Feature]] = defaultdict(list)
    for gene, isoforms in added.items():
        following[last_line[gene]] += isoforms
    widened = {
        gene.row.line: hull((gene.row.start, gene.row.end), *(t.span for t in isoforms))
        for gene, isoforms in added.items()
        if gene.row
    }
    for row in given.rows:
        if span := widened.get(row.line):
            row = replace(row, start=span[0], end=span[1])
        yield row.line, row, owners.get(row.line, ())
        for isoform in following.get(row.line, ()):
            yield from ((row.line, each, [isoform]) for each in (isoform.place, *isoform.parts))


def _comments(surroundings: Surroundings, dialect: str) -> Iterator[tuple[int, str]]:
    """GFF3 has one version line, at its top. That of another format would be untrue."""
    header = GFF3_HEADER
    lines = []
    for number, text in surroundings.comments:
        version = _VERSION_LINE.match(text)
        if version and version.groups() == ("gff", "3"):
            header = f"{text}\n" if header is GFF3_HEADER else header
        elif not version or dialect == "gtf":
            lines.append((number, f"{text}\n"))
    return iter(lines if dialect == "gtf" else [(0, header), *lines])


def _copy_fasta(out: TextIO, surroundings: Surroundings, dialect: str) -> None:
    if not surroundings.fasta.tell():
        return
    if dialect == "gtf":
        log.warning("GTF cannot hold the annotation's FASTA section; write GFF3 to keep it")
        return
    out.write("##FASTA\n")
    surroundings.fasta.seek(0)
    shutil.copyfileobj(surroundings.fasta, out)
