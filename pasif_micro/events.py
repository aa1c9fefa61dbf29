"""How one isoform differs from another. Chains here run from 5' to 3'."""

from pasif_micro.genes import Chain, Interval, clipped, introns_of, overlap_groups, total_length

EVENTS = (
    "alternative_donor",
    "alternative_acceptor",
    "retained_intron",
    "extra_intron",
    "skipped_exon",
    "extra_exon",
    "alternative_first_exon",
    "alternative_last_exon",
    "alternative_start",
    "alternative_stop",
)
_DECAY_DISTANCE = 50


def differences(primary: Chain, other: Chain) -> list[str]:
    """The kinds of event that turn the CDS `primary` into `other`."""
    found = set()
    own_first = not clipped(primary, *other[0])
    own_last = not clipped(primary, *other[-1])
    if own_first:
        found.add("alternative_first_exon")
    elif other[0][0] != primary[0][0]:
        found.add("alternative_start")
    if own_last:
        found.add("alternative_last_exon")

    ours, theirs = set(introns_of(primary)), set(introns_of(other))
    new = introns_of(other)[own_first : len(other) - 1 - own_last]
    changed = sorted((ours - theirs) | (set(new) - ours))
    for group in overlap_groups(changed):
        lost = [changed[index] for index in group if changed[index] in ours]
        gained = [changed[index] for index in group if changed[index] not in ours]
        found |= _splicing_events(lost, gained, other)
    if other[-1][1] != primary[-1][1] and found <= {"alternative_start", "alternative_first_exon"}:
        found.add("alternative_stop")
    return [event for event in EVENTS if event in found]


def transcript_differences(cds: Chain, exons: Chain, other: Chain, other_exons: Chain) -> list[str]:
    """As `differences`, where both CDSs lie in whole transcripts: a UTR's intron is no novelty."""
    found = set(differences(exons, other_exons)) - {"alternative_start", "alternative_stop"}
    if other[0][0] != cds[0][0] and "alternative_first_exon" not in found:
        found.add("alternative_start")
    if not found:
        found.add("alternative_stop")
    return [event for event in EVENTS if event in found]


def _splicing_events(lost: list[Interval], gained: list[Interval], other: Chain) -> set[str]:
    if not lost:
        return {"extra_intron"}
    if not gained:
        # An early stop may end the CDS inside the intron that it reads into.
        read_into = any(left < start < right for start, _ in lost for left, right in other)
        return {"retained_intron"} if read_into else set()
    events = set()
    if lost[0][0] != gained[0][0] and lost[0][0] > other[0][0]:
        events.add("alternative_donor")
    if lost[-1][1] != gained[-1][1] and (lost[-1][1] < other[-1][1] or len(lost) == len(gained)):
        events.add("alternative_acceptor")
    if any(not clipped(other, *exon) for exon in introns_of(lost)):
        events.add("skipped_exon")
    if len(gained) > 1 and (len(gained) > len(lost) or "skipped_exon" in events):
        events.add("extra_exon")
    return events or {"alternative_donor", "alternative_acceptor"}


def is_decay_target(exons: Chain, other: Chain) -> bool:
    """Whether `other` stops over 50 bases before the last junction of the mRNA that it rejoins."""
    stop, last_junction = other[-1][1], exons[-1][0]
    if stop >= last_junction or not clipped(exons, *other[-1]):
        return False
    following = clipped(exons[:-1], stop, last_junction)
    if not following:
        return False
    return following[0][0] - stop + total_length(following) > _DECAY_DISTANCE
