"""What the report says about each gene and isoform."""

from collections.abc import Set
from dataclasses import dataclass

from pasif_micro.evaluation.metrics import Structure
from pasif_micro.events import differences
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


@dataclass(frozen=True, slots=True)
class Entry:
    gene: Gene
    isoforms: tuple[Isoform, ...]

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
    def lies_in_repeats(self) -> bool:
        """Whether soft-masked repeats cover half or more of the primary's CDS."""
        try:
            return float(self.gene.attributes["repeat_overlap"][0]) >= 0.5
        except (LookupError, ValueError):
            return False


def entry_of(gene: Gene, reference: Set[Structure] | None) -> Entry:
    isoforms: list[Isoform] = []
    seen: set[Chain] = set()
    for transcript in gene.transcripts:
        coding, beside = _coding(transcript), _counterpart(gene, transcript)
        other = _coding(beside)
        differs = coding != other
        structure = (gene.seqid, gene.strand, transcript.cds or transcript.exons)
        isoforms.append(
            Isoform(
                transcript,
                coding,
                exons=oriented(transcript.exons, gene.strand, 0) or coding,
                beside=None if beside is gene.primary else beside.id,
                gained=subtracted(coding, other) if differs else (),
                lost=subtracted(other, coding) if differs else (),
                events=tuple(_stated(transcript) or differences(other, coding)) if differs else (),
                is_primary=not isoforms,
                is_repeat=coding in seen,
                in_reference=None if reference is None else structure in reference,
            )
        )
        seen.add(coding)
    return Entry(gene, tuple(isoforms))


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
