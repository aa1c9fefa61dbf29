"""Bayesian splice site models: a first-order chain over 102 bases for each hypothesis.

The seven hypotheses are, in order: a true site in each intron phase; a false one at each codon
position; and a false one in an intron. The motif is at places 50 and 51.
"""

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import A, Bases, C, G, T
from pasif_micro.formats.bssm_file import MODEL_NAMES, WINDOW, SiteModel
from pasif_micro.formats.parts import Part

FLANK = 50
MOTIFS = {"gt_donor": (G, T), "gc_donor": (G, C), "ag_acceptor": (A, G)}


def site_models(part: Part) -> dict[str, SiteModel]:
    flanks = part.settings["flanks"]
    return {n: SiteModel(part.arrays[n], *flanks[n]) for n in MODEL_NAMES if n in part.arrays}


def motif_places(bases: Bases, name: str) -> NDArray[np.int64]:
    first, second = MOTIFS[name]
    return np.flatnonzero((bases[:-1] == first) & (bases[1:] == second))


class SiteScorer:
    """Ambiguous bases count as A. Where a window leaves the sequence, the rest of it is used."""

    def __init__(self, model: SiteModel) -> None:
        count = len(model.matrices)
        self.true_count, self.false_count = (3, 4) if count == 7 else (1, 1)
        self._first, self._last = FLANK - model.left, FLANK + 1 + model.right
        if not (count in (2, 7) and 0 <= self._first <= FLANK < self._last < WINDOW):
            raise ValueError("impossible site model")
        logs = np.log(np.maximum(model.matrices.reshape(count, WINDOW, 16), 1e-30))
        self._table = np.zeros((WINDOW, 16, 8), np.float32)
        self._table[:, :, :count] = logs.transpose(1, 2, 0)

    def log_likelihoods(self, bases: Bases, places: NDArray[np.int64]) -> NDArray[np.float32]:
        result = np.zeros((len(places), 8), np.float32)
        _chain_sums(bases & np.uint8(3), places, self._table, self._first, self._last, result)
        return result[:, : self.true_count + self.false_count]

    def log_odds(self, bases: Bases, places: NDArray[np.int64]) -> NDArray[np.float64]:
        """For each true hypothesis, its likelihood over the sum of the false ones."""
        logs = self.log_likelihoods(bases, places).astype(np.float64).T
        false = logs[self.true_count :]
        peak = false.max(0, initial=-np.inf)
        return (logs[: self.true_count] - peak - np.log(np.exp(false - peak).sum(0))).T

    def posteriors(
        self, bases: Bases, places: NDArray[np.int64]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """P under uniform priors, and c: twice the log Bayes factor."""
        odds = np.exp(self.log_odds(bases, places).clip(-200, 200)).sum(1)
        return odds / (1 + odds), 2 * np.log(odds * self.false_count / self.true_count)


@compiled
def _chain_sums(
    bases: Bases,
    places: NDArray[np.int64],
    table: NDArray[np.float32],
    first: int,
    last: int,
    result: NDArray[np.float32],
) -> None:
    for index in range(len(places)):
        origin = places[index] - FLANK
        low, high = max(first, -origin), min(last, len(bases) - 1 - origin)
        for place in range(low, high + 1):
            if place == low:  # GenomeThreader reads the first base from slot 0 whatever the flank
                row = table[0, 4 * bases[origin + place]]
            else:
                row = table[place, 4 * bases[origin + place - 1] + bases[origin + place]]
            for hypothesis in range(8):
                result[index, hypothesis] += row[hypothesis]
