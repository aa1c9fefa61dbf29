"""What the report says about each gene and isoform."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from pasif_micro.events import differences
from pasif_micro.formats.intron_support import Support, supported_count
from pasif_micro.formats.linking.linker import COMPARED_WITH
from pasif_micro.genes import Chain, Gene, Transcript, oriented, subtracted, total_length

EVENT_MEANINGS = {
    "alternative_donor": "An intron starts at another place (its 5' splice site).",
    "alternative_acceptor": "An intron ends at another place (its 3' splice site).",
    "retained_intron": "An intron of the primary is not spliced out.",
    "extra_intron": "Part of an exon of the primary is spliced out.",
    "skipped_exon": "An exon of the primary is left out.",
    "extra_exon": "An exon that the primary lacks is put in.",
    "alternative_first_exon": "The first coding exon is not one of the primary's.",
    "alternative_last_exon": "The last coding exon is not one of the primary's.",
    "alternative_start": "Translation starts at another place in an exon of the primary.",
    "alternative_stop": "Translation stops at another place, with no change in splicing.",
}
SUPPORT_LEVELS = ("all introns", "some introns", "no intron")
AGREEMENTS = ("has the primary", "has only an alternative", "has another CDS", "has no gene here")
_MOST_KNOWN = 8  # a human gene may have hundreds


@dataclass(frozen=True, slots=True)
class Isoform:
    """Chains run from 5' to 3'. `gained` and `lost` are coding bases."""

    transcript: Transcript
    coding: Chain
    exons: Chain
    beside: str | None  # the isoform that it is compared with, unless that is the primary
    gained: Chain
    lost: Chain
    events: tuple[str, ...]
    is_primary: bool
    is_repeat: bool  # an earlier isoform has the same CDS
    in_reference: bool | None
    support: tuple[Support, ...]  # of each intron, or empty

    @property
    def probability(self) -> float | None:
        return self.transcript.probability

    @property
    def is_alternative(self) -> bool:
        return not (self.is_primary or self.is_repeat)

    @property
    def is_decay_target(self) -> bool:
        return "nmd_target" in self.transcript.attributes

    @property
    def length(self) -> int:
        return total_length(self.coding)

    @property
    def change(self) -> tuple[int, int]:
        return total_length(self.gained), total_length(self.lost)


class Known(NamedTuple):
    """A transcript of the reference. Chains run from 5' to 3'."""

    id: str
    coding: Chain
    exons: Chain
    same_as: str | None  # the isoform that has its CDS


@dataclass(frozen=True, slots=True)
class Entry:
    gene: Gene
    isoforms: tuple[Isoform, ...]
    known: Sequence[Known]
    more_known: int  # beyond those that are drawn

    @property
    def name(self) -> str:
        names = self.gene.attributes.get("Name") or self.gene.attributes.get("gene_name") or ()
        return " ".join(name for name in names if name != self.gene.id)

    @property
    def alternatives(self) -> list[Isoform]:
        return [isoform for isoform in self.isoforms if isoform.is_alternative]

    @property
    def events(self) -> set[str]:
        return {event for isoform in self.isoforms for event in isoform.events}

    @property
    def interest(self) -> float:
        """The probability of the likeliest alternative; below zero if there is none."""
        return max((isoform.probability or 0 for isoform in self.alternatives), default=-1)

    @property
    def probability(self) -> float | None:
        """That of the likeliest predicted isoform."""
        return max(
            (i.probability for i in self.isoforms if i.probability is not None), default=None
        )

    @property
    def is_single_exon(self) -> bool:
        return len(self.isoforms[0].exons) == 1

    @property
    def repeat_overlap(self) -> float | None:
        try:
            return float(self.gene.attributes["repeat_overlap"][0])
        except LookupError, ValueError:
            return None

    @property
    def lies_in_repeats(self) -> bool:
        """Whether soft-masked repeats cover half or more of the primary's CDS."""
        return (self.repeat_overlap or 0) >= 0.5

    @property
    def agreement(self) -> str | None:
        """What the reference has at this gene, if there is one."""
        matches = [isoform.in_reference for isoform in self.isoforms]
        holds = (matches[0], any(matches), bool(self.known), True)
        return None if matches[0] is None else AGREEMENTS[holds.index(True)]


def support_level(introns: Sequence[Support]) -> str | None:
    count = supported_count(introns)
    return SUPPORT_LEVELS[(count < len(introns)) + (count == 0)] if introns else None


def entry_of(
    gene: Gene,
    reference: Sequence[Gene] | None,
    support: Mapping[str, tuple[Support, ...]] | None = None,
) -> Entry:
    """`reference` holds the reference's genes at this one."""
    known = _known(gene, reference or ())
    real = {each.coding for each in known}
    isoforms: list[Isoform] = []
    seen: set[Chain] = set()
    for transcript in gene.transcripts:
        coding, beside = _coding(transcript), _counterpart(gene, transcript)
        other = _coding(beside)
        differs = coding != other
        introns = (support or {}).get(transcript.id, ())
        isoforms.append(
            Isoform(
                transcript,
                coding,
                exons=_exons(transcript),
                beside=None if beside is gene.primary else beside.id,
                gained=subtracted(coding, other) if differs else (),
                lost=subtracted(other, coding) if differs else (),
                events=tuple(_stated(transcript) or differences(other, coding)) if differs else (),
                is_primary=not isoforms,
                is_repeat=coding in seen,
                in_reference=None if reference is None else coding in real,
                support=introns[::-1] if gene.strand == "-" else introns,
            )
        )
        seen.add(coding)
    return Entry(gene, tuple(isoforms), known[:_MOST_KNOWN], len(known[_MOST_KNOWN:]))


def _known(gene: Gene, reference: Sequence[Gene]) -> list[Known]:
    """Each CDS stands once before any stands twice, and those that were predicted come first."""
    names = {_coding(transcript): transcript.id for transcript in reversed(gene.transcripts)}
    firsts: dict[Chain, Known] = {}
    repeats = []
    for transcript in (transcript for other in reference for transcript in other.transcripts):
        coding = _coding(transcript)
        each = Known(transcript.id, coding, _exons(transcript), names.get(coding))
        if firsts.setdefault(coding, each) is not each:
            repeats.append(each)
    return [*sorted(firsts.values(), key=lambda each: each.same_as is None), *repeats]


def _exons(transcript: Transcript) -> Chain:
    return oriented(transcript.exons or transcript.cds, transcript.strand, 0)


def _coding(transcript: Transcript) -> Chain:
    return oriented(transcript.cds or transcript.exons, transcript.strand, 0)


def _stated(transcript: Transcript) -> list[str]:
    return [event for event in transcript.attributes.get("events", ()) if event in EVENT_MEANINGS]


def _counterpart(gene: Gene, transcript: Transcript) -> Transcript:
    """The primary; but an added isoform's events are relative to one of the given isoforms."""
    given = [other for other in gene.transcripts if other.probability is None]
    if transcript.probability is None or transcript is gene.primary or not given:
        return gene.primary
    named = transcript.attributes.get(COMPARED_WITH, ())

    def distance(other: Transcript) -> tuple[bool, int]:
        return other.id not in named, len(set(_coding(other)) ^ set(_coding(transcript)))

    return min(given, key=distance)


def in_words(event: str) -> str:
    return event.replace("_", " ")
