"""The ids that genes and transcripts are written under."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pasif_micro.errors import UsageError
from pasif_micro.export.loci import Locus, Member
from pasif_micro.formats.linking.linker import COMPARED_WITH
from pasif_micro.genes import FreeNames

_DIGITS = 6


def check_prefix(prefix: str | None, is_for_ncbi: bool) -> None:
    if is_for_ncbi and not re.fullmatch(r"[A-Za-z][A-Za-z0-9]{2,11}", prefix or ""):
        raise UsageError(
            "NCBI needs --locus-tag, with the prefix that it gave your BioProject: "
            "3 to 12 letters and digits, the first a letter"
        )
    if prefix is not None and not re.fullmatch(r"[A-Za-z0-9_.-]+", prefix):
        raise UsageError(f"--locus-tag takes letters, digits and _ . - only, not {prefix!r:.60}")


def with_own_ids(loci: list[Locus]) -> list[Locus]:
    """Only an id that is not unique changes."""
    names = FreeNames()
    members = [[_named(each, names.claim(each.old_id)) for each in locus.members] for locus in loci]
    return [
        replace(locus, id=names.claim_for_gene(locus.old_id), members=its)
        for locus, its in zip(loci, members, strict=True)
    ]


def with_locus_tags(loci: list[Locus], prefix: str) -> list[Locus]:
    digits = max(_DIGITS, len(str(len(loci))))
    return [_tagged(locus, f"{prefix}_{n:0{digits}}") for n, locus in enumerate(loci, 1)]


def _tagged(locus: Locus, tag: str) -> Locus:
    members = [_named(each, f"{tag}.t{n}") for n, each in enumerate(locus.members, 1)]
    # An added isoform names a given transcript as the file spells it, even where that id repeats.
    new_ids = {m.row.first("transcript_id" if m.row.is_gtf else "ID"): m.model.id for m in members}
    new_ids |= {each.old_id: each.model.id for each in members}
    for index, member in enumerate(members):
        if (other := member.row.first(COMPARED_WITH)) and other in new_ids:
            attributes = {**member.row.attributes, COMPARED_WITH: [new_ids[other]]}
            members[index] = replace(member, row=replace(member.row, attributes=attributes))
    attributes = {**locus.row.attributes, "locus_tag": [tag]}
    if (old := locus.row.first("locus_tag")) and old != tag:
        attributes["old_locus_tag"] = [*attributes.get("old_locus_tag", ()), old]
    return Locus(tag, locus.old_id, replace(locus.row, attributes=attributes), members)


def _named(member: Member, name: str) -> Member:
    if name == member.model.id:
        return member
    return replace(member, model=replace(member.model, id=name))


def id_rows(loci: list[Locus]) -> Iterator[tuple[str, str, str]]:
    yield "level", "old_id", "new_id"
    for locus in loci:
        yield "gene", locus.old_id, locus.id
        yield from (("transcript", each.old_id, each.model.id) for each in locus.members)
