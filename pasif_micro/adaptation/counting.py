"""Count a genome's profile from some of its genes, annotated or predicted."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import (
    CODON_COUNT,
    Bases,
    C,
    G,
    GeneticCode,
    Genome,
    N,
    codons_at,
    reverse_complement,
    spliced,
    strand_slice,
)
from pasif_micro.genes import Transcript, introns_of, oriented
from pasif_micro.sensors.profile import CONSTANTS, LENGTH_BINS, SITE_WINDOW, WORD_LENGTH, Profile

LONGEST_INTRON = 500_000

Floats = NDArray[np.floating]

_MOST_GENES, _MOST_NEARBY = 4000, 600
_NEARBY = 2500  # bases on each side of a gene's start and stop that stand for the genome
_TAIL, _MOTIF_ROOM, _BODY = 50, 6, 400
# Pseudocounts, which leave a table near zero when the genes are few.
_PRIOR_PAIRS, _PRIOR_SITES, _PRIOR_WORDS, _PRIOR_LENGTHS = 300, 20, 20_000, 10
_LENGTH_SMOOTHING = ((0.9, 0.7), (0.1, 4.0))  # shares, and spreads in bins
_USUAL_INTRONS = (50, 70, 100, 150, 300)
_LIMIT = 3.0
_SPACER = np.full(6, N, np.uint8)
# For a start, a donor and an acceptor: the offsets that may tell it from its bare motif.
_TELLING = (
    (*range(-10, 0), *range(3, 6)),
    (*range(-3, 0), *range(1, 9)),
    (*range(-22, 0), *range(2, 5)),
)


class GeneSample(NamedTuple):
    """The DNA of some genes, by what it is to them. Pieces are kept apart by N."""

    coding: Bases  # in frame from its first base
    nearby: Bases  # both strands
    site_windows: list[Bases]  # of starts, donors and acceptors
    intron_tails: Bases
    intron_bodies: Bases
    intron_lengths: list[int]
    gene_count: int


def gene_sample(genome: Genome, transcripts: Sequence[Transcript]) -> GeneSample:
    transcripts = transcripts[:: -(-len(transcripts) // _MOST_GENES)]
    nearby_step = -(-len(transcripts) // _MOST_NEARBY)
    coding, nearby, tails, bodies, lengths = [], [], [], [], []
    windows: list[list[Bases]] = [[], [], []]
    for number, transcript in enumerate(transcripts):
        sequence, strand = genome[transcript.seqid], transcript.strand
        between = partial(_between, sequence, strand)
        bases = spliced(sequence, transcript.cds, strand)[transcript.phase :]
        coding.append(bases[: len(bases) // 3 * 3])
        cds = oriented(transcript.cds, strand, len(sequence))
        introns = introns_of(cds)
        if number % nearby_step == 0:
            nearby += [between(at - _NEARBY, at + _NEARBY) for at in (cds[0][0], cds[-1][1])]
        starts = [cds[0][0]] * transcript.has_start
        motifs = (starts, [start for start, _ in introns], [end - 2 for _, end in introns])
        for found, places in zip(windows, motifs, strict=True):
            around = (between(at + SITE_WINDOW.start, at + SITE_WINDOW.stop) for at in places)
            found += [window for window in around if len(window) == len(SITE_WINDOW)]
        for start, end in introns:
            first = start + _MOTIF_ROOM
            tails.append(between(max(first, end - _TAIL), end - 3))
            bodies.append(between(first, min(end - _TAIL // 2, first + _BODY)))
            lengths.append(end - start)
    one_strand = _joined(nearby)
    return GeneSample(
        _joined(coding),
        np.concatenate([one_strand, reverse_complement(one_strand)]),
        [np.array(found, np.uint8).reshape(-1, len(SITE_WINDOW)) for found in windows],
        _joined(tails),
        _joined(bodies),
        lengths,
        len(transcripts),
    )


def _between(sequence: Bases, strand: str, start: int, end: int) -> Bases:
    return strand_slice(sequence, strand, max(start, 0), max(start, end))


def count_profile(
    genome: Genome,
    transcripts: Sequence[Transcript],
    code: GeneticCode,
    census: Sequence[Transcript] = (),
) -> Profile:
    """`census` is for the introns a gene, where `transcripts` were chosen and are not typical."""
    sample = gene_sample(genome, transcripts)
    composition = np.bincount(sample.nearby, minlength=N)[:N] + 1.0
    composition /= composition.sum()
    usual_words = _word_counts(sample.nearby) + 1.0
    usual_words /= usual_words.sum()
    pairs = codon_pair_log_odds(sample)
    pairs[:, code.certain_stops] = 0
    tables: dict[str, Any] = {
        "codon_pairs": pairs,
        "site_matrices": [
            _site_matrix(windows, offsets, composition)
            for windows, offsets in zip(sample.site_windows, _TELLING, strict=True)
        ],
        "intron_words": [
            _log_odds(_word_counts(bases), usual_words, _PRIOR_WORDS)
            for bases in (sample.intron_tails, sample.intron_bodies)
        ],
    }
    tables = {name: np.clip(table, -_LIMIT, _LIMIT) for name, table in tables.items()}
    tables["lengths"] = _length_log_odds(sample.intron_lengths)[None]
    facts = _facts(sample, census or transcripts)
    exact = Profile(tables, _constants(facts), facts)
    return Profile.from_part(exact.part())  # rounded, as it will be in a file


def codon_pair_log_odds(sample: GeneSample) -> Floats:
    """Of a codon after another in frame: against the genome, and against all frames of CDSs."""
    has_n = np.array(["4" in np.base_repr(codon, 5) for codon in range(CODON_COUNT)])

    def log_frequencies(codons: Bases, step: int) -> Floats:
        pairs = codons[:-3:step].astype(np.uint16) * CODON_COUNT + codons[3::step]
        counts = np.bincount(pairs, minlength=CODON_COUNT**2).reshape(CODON_COUNT, CODON_COUNT)
        counts[has_n] = counts[:, has_n] = 0
        overall = (counts.sum(0) + 0.1) / (counts.sum() + 0.1 * CODON_COUNT)
        totals = counts.sum(1, keepdims=True)
        return np.log((counts + _PRIOR_PAIRS * overall) / (totals + _PRIOR_PAIRS))

    coding = codons_at(sample.coding)
    backgrounds = [log_frequencies(codons, 1) for codons in (codons_at(sample.nearby), coding)]
    log_odds = log_frequencies(coding, 3) - np.stack(backgrounds)
    log_odds[:, has_n] = log_odds[:, :, has_n] = 0
    return log_odds


def _joined(pieces: Iterable[Bases]) -> Bases:
    return np.concatenate([_SPACER, *(each for piece in pieces for each in (piece, _SPACER))])


def _log_odds(counts: NDArray[Any], usual: Floats, prior: float) -> Floats:
    return np.log((counts + prior * usual) / (counts.sum() + prior) / usual)


def _word_counts(bases: Bases) -> NDArray[np.int64]:
    size = len(bases) - WORD_LENGTH + 1
    words, clean = np.zeros(size, np.uint16), np.ones(size, np.bool_)
    for offset in range(WORD_LENGTH):
        words = 4 * words + (bases[offset : offset + size] & 3)
        clean &= bases[offset : offset + size] != N
    return np.bincount(words[clean], minlength=4**WORD_LENGTH)


def _site_matrix(windows: Bases, offsets: Sequence[int], composition: Floats) -> Floats:
    matrix = np.zeros((len(SITE_WINDOW), N + 1))
    for row in map(SITE_WINDOW.index, offsets):
        counts = np.bincount(windows[:, row], minlength=N)[:N]
        matrix[row, :N] = _log_odds(counts, composition, _PRIOR_SITES)
    return matrix


def _length_log_odds(lengths: list[int]) -> Floats:
    """Smoothed narrowly, with a wide part that leaves room for the lengths not yet seen."""
    bins = np.arange(LENGTH_BINS.count)
    counts = np.bincount(LENGTH_BINS(np.array(lengths, np.int64)), minlength=len(bins))
    smooth = np.zeros(len(bins))
    for share, spread in _LENGTH_SMOOTHING:
        kernel = np.exp(-0.5 * ((bins[:, None] - bins) / spread) ** 2)
        smooth += share * (kernel / kernel.sum(0) * counts).sum(1)
    usual = np.exp(-abs(bins - LENGTH_BINS(np.array(_USUAL_INTRONS[2]))) / 12)
    return _log_odds(smooth, usual / usual.sum(), _PRIOR_LENGTHS).clip(min=-5)


def _gc_share(bases: Bases) -> float:
    counts = np.bincount(bases, minlength=N)
    return round(float((counts[C] + counts[G]) / max(counts[:N].sum(), 1)), 3)


def _facts(sample: GeneSample, census: Sequence[Transcript]) -> dict[str, Any]:
    whole_genes = sum(t.has_start + t.has_stop for t in census) / 2
    # Where genes have hardly any introns, a few false ones must not set the lengths.
    usual = _USUAL_INTRONS * max((sample.gene_count - 3 * len(sample.intron_lengths)) // 20, 1)
    quantiles = np.quantile([*sample.intron_lengths, *usual], [0.1, 0.5, 0.9])
    short, median, long = quantiles.round().astype(int).tolist()
    return {
        "genes": sample.gene_count,
        "introns": len(sample.intron_lengths),
        "introns_per_gene": round(sum(len(t.cds) - 1 for t in census) / max(whole_genes, 1), 2),
        "short_intron": short,
        "median_intron": median,
        "long_intron": long,
        "coding_gc": _gc_share(sample.coding),
        "genome_gc": _gc_share(sample.nearby),
    }


def _constants(facts: dict[str, Any]) -> NDArray[np.float32]:
    values = {
        "has_profile": 1.0,
        "short_intron": np.log(facts["short_intron"] / 55) / 0.5,
        "median_intron": np.log(facts["median_intron"] / 110),
        "long_intron": np.log(facts["long_intron"] / 400) / 1.5,
        "introns_per_gene": np.log(facts["introns_per_gene"] + 0.2) - 0.7,
        "coding_gc": (facts["coding_gc"] - 0.48) / 0.1,
        "genome_gc": (facts["genome_gc"] - 0.43) / 0.1,
    }
    return np.array([values[name] for name in CONSTANTS], np.float32)


def intron_limits(transcripts: Iterable[Transcript]) -> tuple[int, int]:
    """Limits that leave room beyond the lengths in a sample."""
    lengths = [end - start for t in transcripts for start, end in set(introns_of(t.cds))]
    if len(lengths) < 20:
        return 20, 10_000
    shortest, long = np.quantile(lengths, [0.002, 0.99])
    return int(np.clip(0.7 * shortest, 10, 40)), int(np.clip(12 * long, 5000, LONGEST_INTRON))
