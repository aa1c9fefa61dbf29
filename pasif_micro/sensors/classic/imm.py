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

Tables = NDArray[np.float32]  # log probabilities by context, base and model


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
