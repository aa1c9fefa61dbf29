"""Linking by gene_id and transcript_id."""

from collections import defaultdict

from pasif_micro.formats.attributes import BARE_ID
from pasif_micro.formats.gff import Row
from pasif_micro.formats.linking.features import Feature, gap, opposed, other_gene
from pasif_micro.formats.linking.linker import Linker
from pasif_micro.formats.row_types import CDS, PARTS, STRUCTURAL, is_gene, is_transcript, kind_of


class GtfLinker(Linker):
    def _attach(self, rows: list[Row]) -> list[Feature]:
        parts = []
        for row in rows:
            kind = kind_of(row.type)
            if kind in PARTS:
                parts.append(row)
            elif kind == "gene" or (is_gene(kind) and not row.first("transcript_id")):
                if name := row.first("gene_id") or row.first(BARE_ID):
                    self._with_rows.append(self._genes.add(Feature(name, row, row, True)))
            elif is_transcript(kind) and (name := self._name(row) or row.first(BARE_ID)):
                self._with_rows.append(self._transcripts.add(Feature(name, row, row)))
            else:
                parts.append(row)
        self._check_last_row(parts)
        for row in self._without_spanning_rows(parts):
            if owner := self._owner(row):
                self._add_part(owner, row)
        self._join_rows_without_gene()
        return [*self._unadopted(), *(each for each in self._with_rows if not each.is_gene)]

    @staticmethod
    def _name(row: Row) -> str:
        return row.first("transcript_id") or row.first("name")  # JGI has only a name

    def _check_last_row(self, parts: list[Row]) -> None:
        """A file cut between two attributes still has nine columns."""
        if len(parts) > 1 and kind_of(parts[-1].type) == CDS:
            before, last = parts[-2:]
            if (
                self._name(before)
                and not self._name(last)
                and "transcript_id" not in last.attributes
            ):
                raise self._no_owner(last)

    def _owner(self, part: Row) -> Feature | None:
        gene_name, kind = part.first("gene_id"), kind_of(part.type)
        name = self._name(part) or (gene_name if kind in PARTS else "")
        if not name:
            if kind == CDS:
                raise self._no_owner(part)
            return None
        found = self._transcripts.find(name, part)
        is_apart = found and gap(found.place, (part.start, part.end))
        if found and is_apart and (opposed(found.place, part) or other_gene(found.place, part)):
            found = None
        return found or self._imply(name, part, part.strand, gene_name)

    def _join_rows_without_gene(self) -> None:
        """Some of a transcript's rows may lack the gene_id that the others have."""
        with_gene = {key[:-1]: each for key, each in self._implied.items() if key[-1]}
        for key in [key for key in self._implied if not key[-1] and key[:-1] in with_gene]:
            with_gene[key[:-1]].parts += self._implied.pop(key).parts

    def _without_spanning_rows(self, parts: list[Row]) -> list[Row]:
        """Whatever its type, a row that spans all of a transcript's exons and CDS is its own."""
        unknown: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for row in parts:
            name = kind_of(row.type) not in PARTS and self._name(row)
            if name and not self._transcripts.find(name, row):
                unknown[name, row.seqid].append(row)
        inside: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for row in parts if unknown else ():
            if kind_of(row.type) in STRUCTURAL and (key := (self._name(row), row.seqid)) in unknown:
                inside[key].append(row)
        own_lines = set()
        for key, children in inside.items():
            row = max(unknown[key], key=lambda each: each.end - each.start)
            if all(row.start <= child.start and child.end <= row.end for child in children):
                self._with_rows.append(self._transcripts.add(Feature(key[0], row, row)))
                own_lines.add(row.line)
        return [row for row in parts if row.line not in own_lines]

    def _gene_names(self, transcript: Feature) -> list[str]:
        names = (row.first("gene_id") for row in (*transcript.parts[:1], transcript.place))
        if found := list(filter(None, names)):
            return found
        return [] if transcript.row else [transcript.name]

    def _find_gene(self, name: str, transcript: Feature) -> Feature | None:
        row = transcript.place
        found = self._genes.find(name, row, is_gene=True)
        if found and gap(found.place, (row.start, row.end)) and gap(found.place, transcript.span):
            return None
        return found
