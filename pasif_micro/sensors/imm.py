"""Chi-square interpolated Markov models of order five."""

import math

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import Bases, N

ORDER = 5
# The first three models predict a codon's first, second and third base.
INTRON_MODEL, INTERGENIC_MODEL, MODEL_COUNT = 3, 4, 5
CONTEXTS = (4 ** (ORDER + 1) - 1) // 3  # of every order, the shortest first
_ENOUGH = 400

Tables = NDArray[np.float32]  # log probabilities by context, base and model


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


def log_tables(probabilities: NDArray[np.floating]) -> Tables:
    """From the stored probabilities, by model, context and base."""
    return np.log(
        probabilities.reshape(MODEL_COUNT, CONTEXTS, 4).transpose(1, 2, 0), dtype=np.float32
    ).copy()


@compiled
def log_likelihoods(bases: Bases, tables: Tables, result: NDArray[np.float32]) -> None:
    """Each base under each model. An N scores nothing, and the context starts again after it."""
    context, span = 0, 1
    for at in range(len(bases)):
        base = bases[at]
        for model in range(MODEL_COUNT):
            result[at, model] = 0 if base == N else tables[(span - 1) // 3 + context, base, model]
        if base == N:
            context, span = 0, 1
        else:
            span = min(4 * span, 4**ORDER)
            context = (4 * context + base) & (span - 1)


@compiled
def coding_posterior(bases: Bases, tables: Tables, scratch: NDArray[np.float32]) -> float:
    """The prior is one half for an intron, and one sixth for each reading frame."""
    log_likelihoods(bases, tables, scratch)
    odds = 0.0
    for frame in range(3):
        ratio, place = 0.0, frame
        for at in range(len(bases)):
            ratio += scratch[at, place] - scratch[at, INTRON_MODEL]
            place = place + 1 if place < 2 else 0
        odds += math.exp(min(ratio, 200.0)) / 3
    return odds / (1 + odds)
