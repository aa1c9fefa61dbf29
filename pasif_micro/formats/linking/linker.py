"""The steps of linking that GFF3 and GTF share."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.gff import SOURCE, Row
from pasif_micro.formats.linking.features import Childless, Feature, FeatureIndex, gap
from pasif_micro.formats.linking.shared_ids import CdsLabel, by_cds, by_copy, cds_label
from pasif_micro.formats.row_types import CDS, is_transcript, kind_of
from pasif_micro.genes import overlap_groups

COMPARED_WITH = "compared_with"  # an added isoform names a given one, and so its gene


class Links(NamedTuple):
    """Each transcript has a gene. Some genes and transcripts have no children."""

    genes: list[Feature]
    transcripts: list[Feature]


class Linker:
    """The formats differ in how a row names itself and its parents."""

    def __init__(self, path: FilePath) -> None:
        self._path = path
        self._with_rows: list[Feature] = []
        self._genes, self._transcripts = FeatureIndex(), FeatureIndex()
        self._implied: dict[tuple[str, ...], Feature] = {}
        self._labels: dict[int, CdsLabel] = {}

    def _attach(self, rows: list[Row]) -> list[Feature]:
        """Give each part to its transcripts, and return them."""
        raise NotImplementedError

    def _gene_names(self, transcript: Feature) -> list[str]:
        raise NotImplementedError

    def _find_gene(self, name: str, transcript: Feature) -> Feature | None:
        raise NotImplementedError

    def link(self, rows: list[Row]) -> Links:
        transcripts = [
            copy
            for whole in self._joined(self._attach(rows))
            for transcript in by_cds(whole, self._labels)
            for copy in by_copy(transcript)
        ]
        self._find_genes(transcripts)
        genes = [t.gene for t in transcripts if t.gene] + [f for f in self._with_rows if f.is_gene]
        return Links(list(dict.fromkeys(genes)), transcripts)

    def _joined(self, transcripts: list[Feature]) -> list[Feature]:
        """Rows with one id that lie apart in one gene are one discontinuous transcript."""
        uses = Counter(each.name for each in transcripts)
        first: dict[tuple[str, Feature], Feature] = {}
        kept = []
        for each in transcripts:
            if each.row and uses[each.name] > 1 and (gene := self._gene_with_row(each)):
                earlier = first.setdefault((each.name, gene), each)
                if gap(earlier.place, (each.row.start, each.row.end)):
                    earlier.parts += [each.row, *each.parts]
                    continue
            kept.append(each)
        return kept

    def _gene_with_row(self, transcript: Feature) -> Feature | None:
        found = (self._find_gene(name, transcript) for name in self._gene_names(transcript))
        return next(filter(None, found), None)

    def _add_part(self, transcript: Feature, row: Row) -> None:
        transcript.parts.append(row)
        if kind_of(row.type) == CDS and (label := cds_label(row)):
            self._labels[row.line] = label

    def _imply(self, name: str, row: Row, *told_apart_by: str) -> Feature:
        key = (name, row.seqid, *told_apart_by)
        if key not in self._implied:
            self._implied[key] = Feature(name, row)
        return self._implied[key]

    def _no_owner(self, row: Row) -> FormatError:
        problem = "the CDS has no Parent or transcript_id; is the file cut short?"
        return FormatError(self._path, row.line, problem)

    def _unadopted(self) -> Iterator[Feature]:
        """Hand implied transcripts to the rows that spell their ids another way; yield the rest."""
        childless = Childless(
            each
            for each in (self._with_rows if self._implied else ())
            if not each.parts and is_transcript(kind_of(each.place.type))
        )
        for implied in self._implied.values():
            if found := childless.adopt(implied.name, implied.place, implied.span):
                found.name, found.parts = implied.name, implied.parts
            else:
                yield implied

    def _find_genes(self, transcripts: list[Feature]) -> None:
        lost: dict[tuple[str, str, str], list[Feature]] = defaultdict(list)
        nameless = []
        for transcript in transcripts:
            if transcript.gene:
                continue
            if gene := self._gene_with_row(transcript):
                transcript.gene, gene.is_gene = gene, True
            elif names := self._gene_names(transcript):
                lost[names[0], transcript.place.seqid, transcript.place.strand].append(transcript)
            else:
                nameless.append(transcript)
        if lost:
            used = {transcript.gene for transcript in transcripts}
            childless = Childless(f for f in self._with_rows if f.is_gene and f not in used)
            for (name, _, _), alike in lost.items():
                for siblings in _loci(alike):
                    _imply_gene(name, siblings, childless)
        _give_own_genes(nameless)


def _loci(transcripts: list[Feature]) -> list[list[Feature]]:
    """Transcripts with one gene id are one gene, unless their own ids show that ids repeat."""
    if len({transcript.name for transcript in transcripts}) == len(transcripts):
        return [transcripts]
    groups = overlap_groups([transcript.span for transcript in transcripts])
    return [[transcripts[index] for index in sorted(group)] for group in groups]


def _imply_gene(name: str, transcripts: list[Feature], childless: Childless) -> None:
    starts, ends = zip(*(transcript.span for transcript in transcripts), strict=True)
    first = transcripts[0].place
    gene = childless.adopt(name, first, (min(starts), max(ends))) or Feature(name, first)
    gene.name, gene.is_gene = name, True
    for transcript in transcripts:
        transcript.gene = gene


def _give_own_genes(transcripts: list[Feature]) -> None:
    index = FeatureIndex()
    for transcript in sorted(transcripts, key=lambda each: each.place.source == SOURCE):
        row = transcript.place
        sibling = index.find(row.first(COMPARED_WITH), row)
        transcript.gene = sibling.gene if sibling else Feature(transcript.name, row, is_gene=True)
        index.add(transcript)
