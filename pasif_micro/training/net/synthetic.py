"""Synthetic species: real genes, rebuilt so as to vary wherever eukaryotes do.

A network fails on a genome outside the range that it was trained on, and few real genomes come
with a good annotation. These also make it rely on a genome's profile, and not on knowing it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import (
    CODON_COUNT,
    LETTERS,
    A,
    Bases,
    C,
    G,
    GeneticCode,
    N,
    T,
    codons_at,
    encode,
    genetic_code,
    reverse_complement,
    spliced,
)
from pasif_micro.genes import (
    Gene,
    Region,
    Transcript,
    bases_before,
    by_sequence,
    clipped,
    introns_of,
    oriented,
)
from pasif_micro.training.corpus.corpus import Corpus

_MOST_BASES = 1_500_000
_MOST_GENES = 450
_RUN_GENES = 8
_LONGEST_SPACER = 12_000
_SHORTEST_INTRON = 18
_DONOR_SIDE, _ACCEPTOR_SIDE = 7, 3  # bases of an intron that a shift of GC share spares
_OTHER_CODES = (6, 6, 10, 15, 29)  # nuclear codes that give some stop codons an amino acid
_DONORS = ("GTAAGT", "GTGAGT", "GTATGT", "GTACGT", "GTGAGC", "GTGCGT", "GTAATT", "GTAAAA", "GTTTGT")
_BRANCHES = ("TACTAAC", "GCTAAC", "ACTGAC", "GCTGAC", "ACTCAC", "ATTAAT", "TCTAAT")
_CODON_BASES = (np.arange(CODON_COUNT)[:, None] // [25, 5, 1] % len(LETTERS)).astype(np.uint8)


class _Parts(NamedTuple):
    """A gene on its own strand."""

    coding: Bases
    introns: dict[int, Bases]  # by the coding bases before each


@dataclass(frozen=True)
class Traits:
    """How a synthetic species differs from its source."""

    code: GeneticCode
    intron_median: float | None  # None keeps the lengths, times `intron_scale`
    intron_spread: float
    lengths_kept: float  # the share of introns that keep theirs in spite of a median
    intron_scale: float
    introns_lost: float
    introns_gained: float  # for each 1,000 coding bases
    spacer_scale: float
    gc_shift: float  # the share of A and T that become G and C; negative for the reverse
    codons_redrawn: float
    codon_preference: NDArray[np.float64]
    donor: tuple[Bases, float]  # a consensus, and the share of bases that take it
    branch: tuple[Bases, float]
    branch_distance: int
    tract_erased: float
    donor_erased: float


def random_traits(random: np.random.Generator, source_code: GeneticCode) -> Traits:
    def sometimes(chance: float, low: float, high: float) -> float:
        return random.uniform(low, high) if random.random() < chance else 0.0

    is_recoded = source_code.number == 1 and random.random() < 0.08
    median = float(np.exp(random.uniform(np.log(22), np.log(random.choice([60, 400])))))
    has_own_lengths, gc_shift = random.random() < 0.5, sometimes(0.7, -0.5, 0.4)
    gc_bases = np.isin(_CODON_BASES, (C, G)).sum(1)
    return Traits(
        code=genetic_code(int(random.choice(_OTHER_CODES))) if is_recoded else source_code,
        intron_median=median if has_own_lengths else None,
        intron_spread=random.uniform(0.3, 1) * np.log(median / 17) / 3,
        lengths_kept=sometimes(0.4, 0.05, 0.4),
        intron_scale=float(np.exp(sometimes(0.6, -1.2, 1.6))),
        introns_lost=sometimes(0.3, 0.2, 0.9),
        introns_gained=sometimes(0.3, 0.5, 5),
        spacer_scale=float(np.exp(sometimes(0.7, -1.6, 1.2))),
        gc_shift=gc_shift,
        codons_redrawn=max(sometimes(0.7, 0.2, 0.9), abs(gc_shift)),
        codon_preference=np.exp(
            random.normal(0, random.uniform(0.1, 0.7), CODON_COUNT) + 3 * gc_shift * gc_bases
        ),
        donor=(encode(random.choice(_DONORS)), sometimes(0.35, 0.2, 0.8)),
        branch=(encode(random.choice(_BRANCHES)), sometimes(0.25, 0.5, 0.95)),
        branch_distance=int(random.integers(8, 25)),
        tract_erased=sometimes(0.3, 0.3, 0.9),
        donor_erased=sometimes(0.25, 0.1, 0.5),
    )


def synthetic_species(source: Corpus, intron_source: Corpus, seed: int) -> Corpus:
    """A sample of one genome's genes. The introns that they gain come from `intron_source`."""
    random = np.random.default_rng(seed)
    builder = _Builder(source, intron_source, random_traits(random, source.code), random)
    runs = list(_runs_of_genes(source))
    genome: dict[str, Bases] = {}
    genes: list[Gene] = []
    size = 0
    for index in random.permutation(len(runs)):
        name = f"synthetic{len(genome)}"
        genome[name], built = builder.sequence(name, *runs[index])
        genes, size = genes + built, size + len(genome[name])
        if len(genes) >= _MOST_GENES or size >= _MOST_BASES:
            break
    trusted = [Region(name, 0, len(bases)) for name, bases in genome.items()]
    return Corpus(genome, genes, trusted, builder.traits.code)


def _runs_of_genes(corpus: Corpus) -> Iterator[tuple[Region, list[Transcript]]]:
    """Neighbouring genes that are whole and apart, with the trusted DNA around them."""
    trusted = by_sequence(corpus.trusted)
    genes = sorted(corpus.genes, key=lambda gene: (gene.seqid, gene.coding_span))
    run: list[Transcript] = []
    begin = reach = 0
    for before, gene, after in zip([None, *genes], genes, [*genes[1:], None], strict=False):
        start, end = gene.coding_span
        low = reach if before and before.seqid == gene.seqid else 0
        high = after.coding_span[0] if after and after.seqid == gene.seqid else end + 10**9
        reach = max(low, end)
        room = clipped(trusted[gene.seqid], max(low, start - _LONGEST_SPACER), high)
        around = next((span for span in room if span[0] <= start and end <= span[1]), None)
        if around and gene.primary.complete:
            begin = begin if run else around[0]
            run.append(gene.primary)
            last = Region(gene.seqid, begin, min(around[1], end + _LONGEST_SPACER))
            if last.end == high and len(run) < _RUN_GENES:
                continue
        if run:
            yield last, run
        run = []


class _Builder:
    def __init__(
        self, source: Corpus, intron_source: Corpus, traits: Traits, random: np.random.Generator
    ) -> None:
        self._source, self.traits, self._random = source, traits, random
        self._spare_introns = [
            intron
            for gene in intron_source.genes[:: max(len(intron_source.genes) // 1000, 1)]
            for intron in _parts(intron_source, gene.primary).introns.values()
            if len(intron) >= _SHORTEST_INTRON
        ]
        filler = [intron[20:-40][:3000] for intron in self._spare_introns]
        self._filler = np.concatenate([*filler, random.integers(N, size=100, dtype=np.uint8)])
        # Each codon may become any other for its amino acid, or any stop of the new code.
        old, new = source.code.amino_acids, traits.code.amino_acids
        chances = (old[:, None] == new) * traits.codon_preference
        self._codon_limits = np.cumsum(chances / chances.sum(1, keepdims=True), 1)

    def sequence(
        self, name: str, region: Region, transcripts: list[Transcript]
    ) -> tuple[Bases, list[Gene]]:
        original, pieces = self._source.genome[region.seqid], []
        genes: list[Gene] = []
        done, size = region.start, 0
        for transcript in transcripts:
            spacer = self._spacer(spliced(original, [(done, transcript.cds[0][0])], "+"))
            bases, cds = self._gene(_parts(self._source, transcript))
            size, done = size + len(spacer), transcript.cds[-1][1]
            strand, label = transcript.strand, f"{name}.{len(genes)}"
            placed = tuple((a + size, b + size) for a, b in oriented(cds, strand, len(bases)))
            genes.append(Gene(label, (Transcript(label, name, strand, placed),)))
            pieces += [spacer, reverse_complement(bases) if strand == "-" else bases]
            size += len(bases)
        pieces.append(self._spacer(spliced(original, [(done, region.end)], "+")))
        return np.concatenate(pieces), genes

    def _gene(self, parts: _Parts) -> tuple[Bases, list[tuple[int, int]]]:
        traits, random = self.traits, self._random
        introns = {
            at: intron
            for at, intron in parts.introns.items()
            if random.random() >= traits.introns_lost and len(intron) >= _SHORTEST_INTRON
        }
        for at in self._places_to_gain(parts.coding) if self._spare_introns else ():
            if all(abs(at - other) > 20 for other in introns):
                introns[at] = self._spare_introns[random.integers(len(self._spare_introns))]
        coding = self._coding(parts.coding, sorted(introns))
        pieces, cds, read, size = [], [], 0, 0
        for at in [*sorted(introns), len(coding)]:
            intron = self._intron(introns[at]) if at in introns else coding[:0]
            cds.append((size, size + at - read))
            pieces += [coding[read:at], intron]
            size, read = size + at - read + len(intron), at
        return np.concatenate(pieces), cds

    def _places_to_gain(self, coding: Bases) -> list[int]:
        """Introns favour AG|G."""
        count = self._random.poisson(self.traits.introns_gained * len(coding) / 1000)
        if not count or len(coding) < 30:
            return []
        odds = (1 + 2 * (coding[4:-8] == A)) * (1 + 7 * (coding[5:-7] == G))
        odds *= 1 + 2 * (coding[6:-6] == G)
        return (6 + self._random.choice(len(odds), count, p=odds / odds.sum())).tolist()

    def _coding(self, bases: Bases, junctions: list[int]) -> Bases:
        traits, random, old_code = self.traits, self._random, self._source.code
        codons = codons_at(bases)[::3]
        is_free = old_code.amino_acids[codons] != ord("X")
        is_free[[0, *(at // 3 for junction in junctions for at in (junction - 1, junction))]] = (
            False
        )
        # A shift of GC share changes proteins too, though far less.
        drifted = codons_at(self._shifted(bases, traits.gc_shift / 6))[::3]
        codons = np.where(
            is_free & ~old_code.stops[drifted] & ~old_code.stops[codons], drifted, codons
        )
        redrawn = is_free & (random.random(len(codons)) < traits.codons_redrawn)
        redrawn[-1] = True
        limits = self._codon_limits[codons[redrawn]]
        codons[redrawn] = (limits < random.random((len(limits), 1)) * limits[:, -1:]).sum(1)
        return _CODON_BASES[codons].ravel()

    def _intron(self, bases: Bases) -> Bases:
        traits, random = self.traits, self._random
        if traits.intron_median and random.random() >= traits.lengths_kept:
            length = traits.intron_median * np.exp(random.normal(0, traits.intron_spread))
        else:
            core = min(len(bases), 60)
            length = core + (len(bases) - core) * traits.intron_scale
        bases = self._resized(bases, int(np.clip(length, _SHORTEST_INTRON, 30_000)))
        body = slice(_DONOR_SIDE, -_ACCEPTOR_SIDE)
        for signal, share in (
            (bases[body][-14:], traits.tract_erased),
            (bases[2:_DONOR_SIDE], traits.donor_erased),
        ):
            self._imprint(signal, random.choice(bases[body], len(signal)), share)
        bases[body] = self._shifted(bases[body], traits.gc_shift)
        donor, strength = traits.donor
        self._imprint(bases[2 : len(donor)], donor[2:], strength)
        branch, strength = traits.branch
        at = len(bases) - traits.branch_distance - len(branch) - int(random.geometric(0.25))
        if at >= _DONOR_SIDE:
            self._imprint(bases[at : at + len(branch)], branch, strength)
        return bases

    def _spacer(self, bases: Bases) -> Bases:
        length = min(int(len(bases) * self.traits.spacer_scale), _LONGEST_SPACER)
        length = max(length, min(len(bases), 40))
        return self._shifted(self._resized(bases, length), self.traits.gc_shift)

    def _resized(self, bases: Bases, length: int) -> Bases:
        """With its middle cut out or filled in. The 3' side, which says more, gets more room."""
        kept = min(length, len(bases))
        head = max(kept // 3, min(kept, _DONOR_SIDE))
        first = self._random.integers(len(self._filler))
        middle = self._filler.take(np.arange(first, first + length - kept), mode="wrap")
        return np.concatenate([bases[:head], middle, bases[len(bases) - kept + head :]])

    def _imprint(self, bases: Bases, pattern: Bases, share: float) -> None:
        np.copyto(bases, pattern, where=self._random.random(len(bases)) < share)

    def _shifted(self, bases: Bases, shift: float) -> Bases:
        """By transitions, which leave purines and pyrimidines where they were."""
        first, second = (A, T) if shift > 0 else (C, G)
        changed = ((bases == first) | (bases == second)) & (
            self._random.random(len(bases)) < abs(shift)
        )
        return bases ^ (changed * np.uint8(2))


def _parts(corpus: Corpus, transcript: Transcript) -> _Parts:
    sequence, strand = corpus.genome[transcript.seqid], transcript.strand
    step = -1 if strand == "-" else 1
    before = bases_before(transcript.cds[::step], 0)[1:]
    introns = [spliced(sequence, [span], strand) for span in introns_of(transcript.cds)[::step]]
    return _Parts(
        spliced(sequence, transcript.cds, strand), dict(zip(before, introns, strict=False))
    )
