"""How near UTRs are to the reference's, for the primaries whose CDS is right."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from pasif_micro.evaluation.metrics import NEAR, LenientAccuracy, Structure, structure_of
from pasif_micro.genes import Chain, Gene, Interval, Transcript, introns_of, oriented

Match = tuple[Transcript, list[Transcript]]  # a primary, and the reference's with its CDS and a UTR


def evaluate_utrs(
    predicted: Iterable[Gene], reference: Iterable[Gene]
) -> dict[str, LenientAccuracy]:
    """Accuracy by level; `RULES` says what each counts. With no UTR, the CDS's end stands in."""
    matches = list(_matches(predicted, reference))
    return {
        "five_prime_end": _ends(matches, 0),
        "three_prime_end": _ends(matches, -1),
        "utr_intron": _introns(matches),
    }


def utr_levels(predicted: Sequence[Gene], reference: Sequence[Gene]) -> dict[str, LenientAccuracy]:
    """The levels to show: none, unless both have UTRs."""
    both = all(
        any(has_utr(t) for g in genes for t in g.transcripts) for genes in (predicted, reference)
    )
    return evaluate_utrs(predicted, reference) if both else {}


def has_utr(transcript: Transcript) -> bool:
    return bool(transcript.cds and transcript.exons) and transcript.exons != transcript.cds


def _matches(predicted: Iterable[Gene], reference: Iterable[Gene]) -> Iterator[Match]:
    known: dict[Structure, list[Transcript]] = defaultdict(list)
    for gene in reference:
        for transcript in filter(has_utr, gene.transcripts):
            known[structure_of(transcript)].append(transcript)
    for gene in predicted:
        if theirs := known.get(structure_of(gene.primary)):
            yield gene.primary, theirs


def _ends(matches: Sequence[Match], side: int) -> LenientAccuracy:
    def end_of(chain: Chain, strand: str) -> int:
        return oriented(chain, strand, 0)[side][side]

    hits = []
    for ours, theirs in matches:
        our_end = end_of(ours.exons or ours.cds, ours.strand)
        if ends := {end_of(t.exons, t.strand) for t in theirs} - {
            end_of(theirs[0].cds, ours.strand)
        }:
            hits.append(any(abs(our_end - end) <= NEAR for end in ends))
    return LenientAccuracy(sum(hits), len(hits), sum(hits), len(hits))


def _introns(matches: Sequence[Match]) -> LenientAccuracy:
    right = predicted = found = wanted = 0
    for primary, theirs in matches:
        ours, options = _utr_introns(primary), list(map(_utr_introns, theirs))
        closest = min(options, key=lambda option: len(option ^ ours))
        right += len(ours & set().union(*options))
        predicted += len(ours)
        found += len(ours & closest)
        wanted += len(closest)
    return LenientAccuracy(right, predicted, found, wanted)


def _utr_introns(transcript: Transcript) -> set[Interval]:
    return set(introns_of(transcript.exons)) - set(introns_of(transcript.cds))
