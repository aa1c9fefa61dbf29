"""A row in the other format. It gains that format's links, and keeps every value that it had."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pasif_micro.formats.attributes import BARE_ID, Attributes
from pasif_micro.formats.gff import Row
from pasif_micro.formats.linking.features import Feature
from pasif_micro.formats.linking.linker import Links
from pasif_micro.formats.row_types import kind_of
from pasif_micro.genes import FreeNames, Interval

_GTF_LINKS = ("gene_id", "transcript_id")


def with_links(row: Row, links: Mapping[str, Sequence[str]], rest: Attributes) -> Row:
    """Values that would pass for links go under another key, as Ensembl's GFF3 has a gene_id."""
    attributes = dict(links)
    for key, values in rest.items():
        if key in links or key == BARE_ID or (row.is_gtf and key in ("ID", "Parent")):
            if not values or any(list(values) == list(each) for each in links.values()):
                continue
            key = f"given_{key or 'id'}"
        if values or key not in _GTF_LINKS:
            attributes[key] = [*attributes.get(key, ()), *values]
    return replace(row, attributes=attributes)


def as_gtf(row: Row, owners: Sequence[Feature]) -> Iterator[Row]:
    """`owners` are the features that the row is, or is a part of. It is repeated for each."""
    if row.is_gtf:
        links = _gtf_links(owners[0], "name") if owners else {}
        is_whole = all(key in row.attributes for key in links)
        yield row if is_whole else with_links(row, links, row.attributes)
        return
    if kind_of(row.type) == "mrna":
        row = replace(row, type="transcript")
    own, parents = row.first("ID"), row.attributes.get("Parent", ())
    stray = {"gene_id": [parents[0] if parents else own]}
    stray |= {"transcript_id": [own]} if own and parents else {}
    every = [_gtf_links(owner, "id") for owner in owners] or [stray]
    implied = {name for links in every for (name,) in links.values()}
    rest = dict(row.attributes)
    for key in ("ID", "Parent"):
        if left := [name for name in rest.pop(key, ()) if name not in implied]:
            rest[key] = left
    for links in every:
        yield with_links(row, links, rest)


def _gtf_links(feature: Feature, field: str) -> dict[str, list[str]]:
    levels = [feature] if feature.is_gene else [feature.parent, feature]
    return {key: [getattr(each, field)] for key, each in zip(_GTF_LINKS, levels, strict=False)}


class AsGff3:
    """Gives GTF rows an ID and a Parent, and makes the gene and transcript rows that they lack."""

    def __init__(
        self,
        links: Links,
        names: FreeNames,
        spans: Mapping[Feature, Interval],
        transcript_type: str,
    ) -> None:
        self._ids = {t: names.claim(t.id) for t in links.transcripts if t.place.is_gtf}
        self._ids |= {g: names.claim_for_gene(g.id) for g in links.genes if g.place.is_gtf}
        self._unwritten = {feature for feature in self._ids if not feature.row}
        self._spans, self._transcript_type = spans, transcript_type

    def __call__(self, row: Row, owners: Sequence[Feature]) -> Iterator[Row]:
        if not row.is_gtf:
            yield row
            return
        for feature in (each for owner in owners for each in (owner.gene, owner)):
            if feature and feature in self._unwritten:
                self._unwritten.remove(feature)
                yield self._missing_row(feature)
        if owners and (owners[0].is_gene or owners[0].row is row):
            yield from (with_links(row, self._own_links(each), row.attributes) for each in owners)
        else:
            links = {"Parent": [self._id(each) for each in owners]} if owners else {}
            yield with_links(row, links, row.attributes)

    def _id(self, feature: Feature) -> str:
        return self._ids.get(feature, feature.id)

    def _own_links(self, feature: Feature) -> dict[str, list[str]]:
        parent = {"Parent": [self._id(feature.gene)]} if feature.gene else {}
        return {"ID": [self._id(feature)]} | parent

    def _missing_row(self, feature: Feature) -> Row:
        start, end = self._spans.get(feature) or feature.span
        return replace(
            feature.place,
            type="gene" if feature.is_gene else self._transcript_type,
            start=start,
            end=end,
            score=".",
            phase=".",
            attributes=self._own_links(feature),
        )
