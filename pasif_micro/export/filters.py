"""Leave out predictions on request. A given gene states none of what the filters read."""

from collections.abc import Iterable
from dataclasses import dataclass

from pasif_micro.errors import FormatError, UsageError, log
from pasif_micro.events import EVENTS
from pasif_micro.export.loci import Locus, Member
from pasif_micro.formats.files import FilePath

_DECAY = "nmd_target"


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

    def apply(self, loci: list[Locus]) -> list[Locus]:
        if not (self.min_probability or self.excluded_events) and self.max_repeat_overlap is None:
            return loci
        kept = []
        for locus in filter(self._keeps_gene, loci):
            members = list(filter(self._keeps_transcript, locus.members))
            if len(members) == len(locus.members):
                kept.append(locus)
            elif members:
                kept.append(locus.fitted_to(members))
        before, after = (sum(len(locus.members) for locus in each) for each in (loci, kept))
        log.info(f"kept {len(kept)} of {len(loci)} genes, and {after} of {before} transcripts")
        return kept

    def _keeps_gene(self, locus: Locus) -> bool:
        if self.max_repeat_overlap is None or not (overlap := locus.row.first("repeat_overlap")):
            return True
        try:
            return float(overlap) <= self.max_repeat_overlap
        except ValueError:
            problem = f"repeat_overlap must be a number, not {overlap[:20]!r}"
            raise FormatError(self.path, locus.row.line, problem) from None

    def _keeps_transcript(self, member: Member) -> bool:
        if not member.is_ours:
            return True
        row, probability = member.row, member.model.probability
        if self.min_probability and probability is None:
            problem = f"the score {row.score[:20]!r} is no probability, so it cannot be filtered by"
            raise FormatError(self.path, row.line, problem)
        events = [*row.attributes.get("events", ()), *[_DECAY] * (row.first(_DECAY) == "true")]
        is_likely = (probability or 0) >= (self.min_probability or 0)
        return is_likely and self.excluded_events.isdisjoint(events)
