"""Linking by ID and Parent."""

from functools import cached_property

from pasif_micro.errors import FormatError
from pasif_micro.formats.gff import Row
from pasif_micro.formats.linking.features import Feature, FeatureIndex
from pasif_micro.formats.linking.linker import Linker
from pasif_micro.formats.row_types import (
    ALIGNMENT,
    CDS,
    MATCH_PART,
    PARTS,
    PROTEIN,
    STRUCTURAL,
    is_gene,
    kind_of,
)


class Gff3Linker(Linker):
    def _attach(self, rows: list[Row]) -> list[Feature]:
        self._rows = rows
        self._transcripts = self._genes  # one ID may be either
        matched = {row.first("Parent") for row in rows if kind_of(row.type) == MATCH_PART}
        parts = []
        for row in rows:
            kind = kind_of(row.type)
            is_part = kind in PARTS and not (kind == ALIGNMENT and row.first("ID") in matched)
            if not is_part and (name := row.first("ID")):
                self._with_rows.append(self._genes.add(Feature(name, row, row, is_gene(kind))))
            else:
                parts.append(row)
        self._attach_parts(parts)
        if rows:
            self._check_last_row(rows[-1])
        found = [*self._unadopted(), *(each for each in self._with_rows if each.parts)]
        transcripts = [
            self._under_gene(each) if each.is_gene else each
            for each in found
            if any(kind_of(part.type) in STRUCTURAL for part in each.parts)
            or kind_of(each.place.type) == ALIGNMENT
        ]
        self._attach_other_children(set(transcripts))
        return transcripts

    def _attach_parts(self, parts: list[Row]) -> None:
        """Neighbours with the same attributes have the same owners, unless an id is repeated."""
        are_unique = len({each.name for each in self._with_rows}) == len(self._with_rows)
        before: Row | None = None
        owners: list[Feature] = []
        for row in parts:
            is_alike = before and before.attributes is row.attributes and before.seqid == row.seqid
            if not (is_alike and are_unique and owners):
                before, owners = row, self._owners(row)
            for owner in owners:
                self._add_part(owner, row)

    def _owners(self, part: Row) -> list[Feature]:
        names = part.attributes.get("Parent")
        if not names:
            kind = kind_of(part.type)
            if name := part.first("transcript_id") or (kind in STRUCTURAL and part.first("ID")):
                return [self._imply(name, part)]
            if kind == CDS:
                raise self._no_owner(part)
            return []
        if len(names) == 1:
            return self._named_by(names[0], part)
        owners = [owner for name in names for owner in self._named_by(name, part)]
        # TAIR makes the protein a second parent.
        known = [o for o in owners if o.row and kind_of(o.row.type) != PROTEIN]
        return list(dict.fromkeys(known or owners))

    def _named_by(self, name: str, part: Row) -> list[Feature]:
        if found := self._transcripts.find(name, part):
            if kind_of(found.place.type) == PROTEIN:
                found = self._transcripts.find(found.place.first("Derives_from"), part) or found
            return [found]
        if (name, part.seqid) not in self._implied and (holder := self._parts.find(name, part)):
            above = holder.place.attributes.get("Parent", ())
            if owners := [o for each in above if (o := self._transcripts.find(each, part))]:
                return owners
        return [self._imply(name, part)]

    @cached_property
    def _parts(self) -> FeatureIndex:
        """A part may be the child of an exon or a CDS."""
        index = FeatureIndex()
        for row in self._rows:
            if kind_of(row.type) in STRUCTURAL and (name := row.first("ID")):
                index.add(Feature(name, row, row))
        return index

    def _check_last_row(self, row: Row) -> None:
        """A file cut inside its last Parent still has nine columns."""
        name = row.first("Parent")
        implied = self._implied.get((name, row.seqid))
        is_alone = implied and implied.parts == [row]
        if is_alone and any(each.name.startswith(name) for each in self._with_rows):
            problem = f"{name!r} is only part of an id; is the file cut short?"
            raise FormatError(self._path, row.line, problem)

    @staticmethod
    def _under_gene(gene: Feature) -> Feature:
        """The transcript that is implied where exons or a CDS are a gene's own children."""
        transcript = Feature(gene.name, gene.parts[0], gene=gene, parts=gene.parts)
        gene.parts = []
        return transcript

    def _attach_other_children(self, transcripts: set[Feature]) -> None:
        for each in self._with_rows:
            if not each.parts and not each.is_gene:
                for name in each.place.attributes.get("Parent", ()):
                    if (owner := self._transcripts.find(name, each.place)) in transcripts and owner:
                        owner.parts.append(each.place)

    def _gene_names(self, transcript: Feature) -> list[str]:
        row = transcript.place
        parents = list(row.attributes.get("Parent", ())) if transcript.row else []
        if len(parents) > 1:  # each CDS of a polycistronic mRNA derives from one of its genes
            sources = [part.first("Derives_from") for part in transcript.of_kind(CDS)]
            parents.sort(key=lambda name: name not in sources)
        return parents or [name for key in ("geneID", "gene_id") if (name := row.first(key))]

    def _find_gene(self, name: str, transcript: Feature) -> Feature | None:
        found = self._genes.find(name, transcript.place, is_gene=True)
        if found and not found.is_gene:  # a primary transcript may stand between
            above = self._genes.find(found.place.first("Parent"), found.place, is_gene=True)
            if above and above.is_gene:
                return above
            if found.of_kind(*STRUCTURAL):
                return None
        return found
