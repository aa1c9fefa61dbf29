"""Precision, recall and F1 at each level. Every match is exact, on CDS coordinates and strand."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from pasif_micro.genes import (
    Chain,
    Gene,
    Interval,
    Transcript,
    clipped,
    introns_of,
    merged,
    total_length,
)

Structure = tuple[str, str, Chain]  # sequence, strand, CDS
Locus = tuple[Structure, ...]  # the primary first

NEAR = 100  # bases by which a transcript's end may miss
RULES = {
    "base": "coding bases on the right strand",
    "site": "distinct donors and acceptors of CDS introns",
    "exon": "distinct CDS pieces with both ends right",
    "intron": "distinct CDS introns with both ends right",
    "transcript": "distinct CDS chains that are right from start to stop codon",
    "gene": "genes whose primary equals an isoform of a reference gene",
    "extra": "isoforms beyond one a gene: m matches in one reference gene count as m - 1",
    "added": "isoforms that overlap a given one and differ from it, against those not given",
    "five_prime_end": f"primaries with a right CDS that start within {NEAR} bases of a real start",
    "three_prime_end": f"primaries with a right CDS that end within {NEAR} bases of a real end",
    "utr_intron": "UTR introns of those primaries; recall is against the closest transcript",
}


class Accuracy(NamedTuple):
    right: int
    predicted: int
    reference: int

    def figures(self) -> dict[str, float]:
        return LenientAccuracy(self.right, self.predicted, self.right, self.reference).figures()


class LenientAccuracy(NamedTuple):
    """Where a prediction may be right without being one of those that recall asks for."""

    right: int
    predicted: int
    found: int
    reference: int

    def figures(self) -> dict[str, float]:
        """Rates in percent, then the counts."""
        precision = self.right / max(self.predicted, 1)
        recall = self.found / max(self.reference, 1)
        f1 = 2 * precision * recall / (precision + recall) if self.found else 0.0
        rates = {"precision": precision, "recall": recall, "f1": f1}
        counts = {"predicted": self.predicted, "reference": self.reference}
        return {name: round(100 * rate, 1) for name, rate in rates.items()} | counts


def structure_of(transcript: Transcript) -> Structure:
    """A transcript with no CDS stands by its exons."""
    return transcript.seqid, transcript.strand, transcript.cds or transcript.exons


def loci_of(genes: Iterable[Gene]) -> list[Locus]:
    """Distinct genes as their distinct structures."""
    loci = (tuple(dict.fromkeys(map(structure_of, gene.transcripts))) for gene in genes)
    return list(dict.fromkeys(loci))


def _compare(predicted: Set[Hashable], reference: Set[Hashable]) -> Accuracy:
    return Accuracy(len(predicted & reference), len(predicted), len(reference))


def _unions(pieces: Iterable[tuple[str, str, Interval]]) -> dict[tuple[str, str], Chain]:
    intervals = defaultdict(list)
    for seqid, strand, piece in pieces:
        intervals[seqid, strand].append(piece)
    return {key: merged(each) for key, each in intervals.items()}


class _Items:
    def __init__(self, loci: Sequence[Locus]) -> None:
        self.transcripts = {structure for locus in loci for structure in locus}
        self.exons = {(s, strand, exon) for s, strand, cds in self.transcripts for exon in cds}
        self.introns = {(s, strand, i) for s, strand, c in self.transcripts for i in introns_of(c)}
        self.sites = {(s, strand, *end) for s, strand, i in self.introns for end in enumerate(i)}
        self.coding = _unions(self.exons)
        self.bases = sum(map(total_length, self.coding.values()))


def evaluate(
    predicted: Iterable[Gene], reference: Iterable[Gene], given: Iterable[Gene] | None = None
) -> dict[str, Accuracy]:
    """Accuracy by level; `RULES` says what each counts. `given` adds the level "added"."""
    our_loci, their_loci = loci_of(predicted), loci_of(reference)
    ours, theirs = _Items(our_loci), _Items(their_loci)
    shared_bases = sum(
        total_length(clipped(theirs.coding.get(key, ()), *piece))
        for key, chain in ours.coding.items()
        for piece in chain
    )
    home = {structure: n for n, locus in enumerate(their_loci) for structure in locus}
    most_matches: dict[int, int] = defaultdict(int)
    for locus in our_loci:
        for gene, count in Counter(home[s] for s in locus if s in home).items():
            most_matches[gene] = max(most_matches[gene], count)
    genes_found = {home[locus[0]] for locus in our_loci if locus[0] in home}
    levels = {
        "base": Accuracy(shared_bases, ours.bases, theirs.bases),
        "site": _compare(ours.sites, theirs.sites),
        "exon": _compare(ours.exons, theirs.exons),
        "intron": _compare(ours.introns, theirs.introns),
        "transcript": _compare(ours.transcripts, theirs.transcripts),
        "gene": Accuracy(len(genes_found), len(our_loci), len(their_loci)),
        "extra": Accuracy(
            sum(count - 1 for count in most_matches.values()),
            *(sum(len(locus) - 1 for locus in loci) for loci in (our_loci, their_loci)),
        ),
    }
    if given is not None:
        known = {structure for locus in loci_of(given) for structure in locus}
        spans = _unions((s, strand, (cds[0][0], cds[-1][1])) for s, strand, cds in known)
        added = {
            (seqid, strand, cds)
            for seqid, strand, cds in ours.transcripts - known
            if clipped(spans.get((seqid, strand), ()), cds[0][0], cds[-1][1])
        }
        levels["added"] = _compare(added, theirs.transcripts - known)
    return levels


def accuracy_table(levels: Mapping[str, Accuracy | LenientAccuracy]) -> str:
    rows = [("level", "precision", "recall", "f1", "predicted", "reference", "rule")]
    rows += [(level, *map(str, a.figures().values()), RULES[level]) for level, a in levels.items()]  # type: ignore[misc]
    return "".join("\t".join(row) + "\n" for row in rows)
