"""Leave out predictions on request. A given gene states none of what the filters read."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from pasif_micro.errors import FormatError, UsageError, log
from pasif_micro.events import EVENTS, differences
from pasif_micro.export.loci import Locus, Member
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.intron_support import (
    INTRON_PROTEINS,
    INTRON_READS,
    Support,
    intron_support,
    supported_count,
)
from pasif_micro.genes import oriented

_DECAY = "nmd_target"
_NO_SUPPORT = f"{INTRON_READS} or {INTRON_PROTEINS}, which --min-support needs"
_REMEDY = "run isoform-search with --evidence"


def named_events(names: str | Iterable[str] | None) -> frozenset[str]:
    events = frozenset(names.replace(",", " ").split() if isinstance(names, str) else names or ())
    if unknown := events - {*EVENTS, _DECAY}:
        known = ", ".join((*EVENTS, _DECAY))
        raise UsageError(f"there is no event {min(unknown)!r}; choose among {known}")
    return events


@dataclass(frozen=True)
class Filters:
    path: FilePath  # of the genes, for messages
    min_probability: float | None
    excluded_events: frozenset[str]
    max_repeat_overlap: float | None
    min_support: float | None

    def apply(self, loci: list[Locus]) -> list[Locus]:
        by_transcript = self.min_probability or self.excluded_events or self.min_support
        if not by_transcript and self.max_repeat_overlap is None:
            return loci
        if self.min_support and loci and not any(map(self._support, _predicted(loci))):
            raise FormatError(self.path, None, f"no prediction has {_NO_SUPPORT}; {_REMEDY}")
        kept = []
        for locus in filter(self._keeps_gene, loci):
            members = [each for each in locus.members if self._keeps(each, locus.members[0])]
            if len(members) == len(locus.members):
                kept.append(locus)
            elif members:
                fitted = locus.fitted_to(members)
                kept.append(_with_new_primary(fitted) if _lost_primary(locus, fitted) else fitted)
        before, after = (sum(len(locus.members) for locus in each) for each in (loci, kept))
        log.info(f"kept {len(kept)} of {len(loci)} genes, and {after} of {before} transcripts")
        if self.min_support and (count := sum(not _is_spliced(m) for m in _predicted(kept))):
            log.info(f"transcripts kept with no intron for --min-support to judge: {count}")
        return kept

    def _keeps_gene(self, locus: Locus) -> bool:
        if self.max_repeat_overlap is None or not (overlap := locus.row.first("repeat_overlap")):
            return True
        try:
            return float(overlap) <= self.max_repeat_overlap
        except ValueError:
            problem = f"repeat_overlap must be a number, not {overlap[:20]!r}"
            raise FormatError(self.path, locus.row.line, problem) from None

    def _keeps(self, member: Member, primary: Member) -> bool:
        if not member.is_ours:
            return True
        row, probability = member.row, member.model.probability
        if self.min_probability and probability is None:
            problem = f"the score {row.score[:20]!r} is no probability, so it cannot be filtered by"
            raise FormatError(self.path, row.line, problem)
        events = [*row.attributes.get("events", ()), *[_DECAY] * (row.first(_DECAY) == "true")]
        return (
            # An unspliced alternative must not outlive the gene that the evidence failed.
            self._is_supported(member if _is_spliced(member) else primary)
            and (probability or 0) >= (self.min_probability or 0)
            and (member is primary or self.excluded_events.isdisjoint(events))
        )

    def _is_supported(self, member: Member) -> bool:
        if not (self.min_support and member.is_ours and _is_spliced(member)):
            return True
        if not (introns := self._support(member)):
            problem = f"{member.old_id} has no {_NO_SUPPORT}; {_REMEDY}"
            raise FormatError(self.path, member.row.line, problem)
        return supported_count(introns) / len(introns) >= self.min_support

    def _support(self, member: Member) -> tuple[Support, ...]:
        return intron_support(member.model, self.path, member.row.line)


def _predicted(loci: list[Locus]) -> list[Member]:
    return [member for locus in loci for member in locus.members if member.is_ours]


def _is_spliced(member: Member) -> bool:
    return len(member.model.exons or member.model.cds) > 1


def _lost_primary(before: Locus, after: Locus) -> bool:
    return after.members[0] is not before.members[0] and all(m.is_ours for m in after.members)


def _with_new_primary(locus: Locus) -> Locus:
    """The likeliest transcript that is left takes the tag, and events are told against it."""
    ranked = sorted(locus.members, key=lambda member: -(member.model.probability or 0))
    chains = [oriented(member.model.cds, member.model.strand, 0) for member in ranked]
    members = []
    for member, cds in zip(ranked, chains, strict=True):
        attributes = {k: v for k, v in member.row.attributes.items() if k != "events"}
        if member is ranked[0]:
            attributes["tag"] = ["primary"]
        elif cds and chains[0] and (events := differences(chains[0], cds)):
            attributes["events"] = list(events)
        members.append(replace(member, row=replace(member.row, attributes=attributes)))
    return replace(locus, row=replace(locus.row, score=ranked[0].row.score), members=members)
