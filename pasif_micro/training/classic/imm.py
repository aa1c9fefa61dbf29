"""Train the interpolated Markov models, and record the shapes of genes."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import START_CODON, Bases, N, codons_at, spliced
from pasif_micro.formats.bssm_file import WINDOW
from pasif_micro.formats.parts import Part
from pasif_micro.genes import (
    STRANDS,
    Region,
    Transcript,
    by_sequence,
    introns_of,
    subtracted,
)
from pasif_micro.hill_climbing import rho
from pasif_micro.hill_climbing.features import CONTEXT
from pasif_micro.model.model import Model
from pasif_micro.sensors.classic.bssm import FLANK
from pasif_micro.sensors.classic.imm import ORDER
from pasif_micro.training.classic.windows import (
    distinct_windows,
    padded_span,
    pair_counts,
    windows_at,
)
from pasif_micro.training.corpus.corpus import Corpus

_ENOUGH = 400

_MOST_BASES = 30_000_000
_MOST_EXONS = 40
_PSEUDO_WINDOWS = 150


def _sample(pieces: Iterable[Bases]) -> Bases:
    """Pieces joined by N, up to a limit."""
    joined, size = [np.full(WINDOW, N, np.uint8)], 0
    for piece in pieces:
        joined += [piece[:_MOST_BASES], joined[0][:3]]
        if (size := size + len(piece)) > _MOST_BASES:
            break
    return np.concatenate([*joined, joined[0]])


def _intergenic(corpus: Corpus) -> Iterator[Bases]:
    genic = by_sequence(Region(gene.seqid, *gene.coding_span) for gene in corpus.genes)
    for seqid, trusted in by_sequence(corpus.trusted).items():
        for span in subtracted(trusted, genic[seqid]):
            yield from (spliced(corpus.genome[seqid], [span], strand) for strand in STRANDS)


def train_imm(corpus: Corpus) -> Model:
    """The Markov chains, the contexts of start and stop codons, and the shapes of genes."""
    corpus.require_genes("imm-train")
    genome, primaries = corpus.genome, [gene.primary for gene in corpus.genes]
    in_frame = (spliced(genome[t.seqid], t.cds, t.strand)[t.phase :] for t in primaries)
    introns = [(t, intron) for t in primaries for intron in introns_of(t.cds)]
    between = _sample(_intergenic(corpus))
    counts = [
        *hexamer_counts(_sample(bases[: len(bases) // 3 * 3] for bases in in_frame), 3),
        *hexamer_counts(_sample(spliced(genome[t.seqid], [i], t.strand) for t, i in introns)),
        *hexamer_counts(between),
    ]
    arrays = {"chains": np.stack([interpolate(each) for each in counts]).astype(np.float32)}
    arrays |= _codon_contexts(corpus, primaries, between)

    exon_counts = np.bincount([min(len(t.cds), _MOST_EXONS) for t in primaries], minlength=2)
    exon_lengths = [end - start for t in primaries for start, end in t.cds]
    intron_lengths = [end - start for _, (start, end) in introns] or [rho.MIN_INTRON]
    short, usual, long = np.quantile(intron_lengths, [0.01, 0.95, 0.995]).astype(int).tolist()
    settings = {
        "genetic_code": corpus.code.number,
        "exon_counts": exon_counts.tolist(),
        "exon_lengths": np.quantile(exon_lengths, [0.005, 0.5, 0.995]).astype(int).tolist(),
        "intron_lengths": [short * 9 // 10, int(np.median(intron_lengths)), long],
        "rho_intron_limits": [
            min(short, rho.MIN_INTRON),
            int(np.clip(usual, rho.MAX_INTRON, CONTEXT)),
        ],
    }
    return Model({"imm": Part(arrays, settings, corpus.summary())}, "the IMM")


def _codon_contexts(
    corpus: Corpus, primaries: list[Transcript], between: Bases
) -> dict[str, NDArray]:
    """Two-class chains around true codons and intergenic ones. On the coding side, where the Markov
    chains already speak, both classes are alike."""
    true: dict[str, list[Bases]] = {"start": [], "stop": []}
    for transcript in primaries:
        bases, exons = padded_span(corpus, transcript)
        true["start"].append(windows_at(bases, exons[:1, 0])[: transcript.has_start])
        true["stop"].append(windows_at(bases, exons[-1:, 1] - 3)[: transcript.has_stop])
    codons = codons_at(between[: 3_000_000 + WINDOW])[:-WINDOW]
    motifs = {"start": codons == START_CODON, "stop": corpus.code.stops[codons]}
    contexts = {}
    for name, silent in (("start", slice(FLANK + 30, None)), ("stop", slice(1, FLANK - 3))):
        counts = pair_counts(windows_at(between, np.flatnonzero(motifs[name]))) + 1
        matrices = np.full((2, WINDOW, 4, 4), 0.25)
        matrices[1, 1:] = counts / counts.sum(2, keepdims=True)
        counts = pair_counts(distinct_windows(true[name])) + _PSEUDO_WINDOWS * matrices[1, 1:]
        matrices[0, 1:] = counts / counts.sum(2, keepdims=True)
        matrices[0, silent] = matrices[1, silent]
        contexts[name] = matrices.astype(np.float32)
    return contexts


def hexamer_counts(bases: Bases, period: int = 1) -> NDArray[np.int64]:
    """Hexamers without N, by the place of their last base modulo `period`."""
    size = max(len(bases) - ORDER, 0)
    words, clean = np.zeros(size, np.int32), np.ones(size, np.bool_)
    for offset in range(ORDER + 1):
        words = 4 * words + (bases[offset : offset + size] & 3)
        clean &= bases[offset : offset + size] != N
    frames = [slice((place - ORDER) % period, None, period) for place in range(period)]
    return np.stack([np.bincount(words[f][clean[f]], minlength=4 ** (ORDER + 1)) for f in frames])


def interpolate(hexamers: NDArray[np.int64]) -> NDArray[np.float64]:
    """P(base | context). A rare context counts only as far as it differs from its shorter one."""
    tables: list[NDArray[np.float64]] = []
    for order in range(ORDER + 1):
        observed = hexamers.reshape(-1, 4**order, 4).sum(0)
        seen = observed.sum(1, keepdims=True)
        shorter = np.tile(tables[-1], (4, 1)) if tables else np.full((1, 4), 0.25)
        expected = seen * shorter
        chi_square = ((observed - expected) ** 2 / np.maximum(observed + expected, 1e-12)).sum(1)
        confidence = np.array([[_chi_square_cdf(value)] for value in chi_square])
        testable = (observed + expected >= 10).all(1, keepdims=True) & (confidence >= 0.5)
        weight = np.where(
            (seen >= _ENOUGH) | (order == 0) & (seen > 0), 1, testable * confidence * seen / _ENOUGH
        )
        table = weight * observed / np.maximum(seen, 1) + (1 - weight) * shorter
        floor, is_zero = np.maximum(5e-5, 1 / np.maximum(seen, 4)), table < 1e-5
        repaired = np.where(is_zero, floor, table * (1 - 4 * floor) + floor)
        tables.append(np.where(is_zero.any(1, keepdims=True), repaired, table))
    return np.concatenate(tables)


def _chi_square_cdf(value: float) -> float:
    """For three degrees of freedom."""
    return math.erf(math.sqrt(value / 2)) - math.sqrt(2 * value / math.pi) * math.exp(-value / 2)
