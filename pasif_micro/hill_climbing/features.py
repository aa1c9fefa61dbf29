"""The PASIF paper's six features of a gene structure."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import Bases
from pasif_micro.formats.parts import Part
from pasif_micro.hill_climbing import rho
from pasif_micro.sensors.classic import imm
from pasif_micro.sensors.classic.bssm import SiteScorer, motif_places, site_models
from pasif_micro.sensors.classic.imm import MODEL_COUNT, Tables, coding_posterior

FEATURES = ("donor", "acceptor", "donor_rho", "acceptor_rho", "coding", "zeta")
CONTEXT = 1000  # bases beside a structure that can bear on its sites' rho values

Floats = NDArray[np.float64]


class ScoredLocus(NamedTuple):
    """`sites` has a row for each of the first four features, and a column for each place between
    two bases. Anything but GT, GC and AG scores zero."""

    bases: Bases
    sites: Floats
    tables: Tables

    def features(self, structures: NDArray[np.int64]) -> Floats:
        """Each row holds the ends of one structure's exons, from 5' to 3'."""
        result = np.empty((len(structures), len(FEATURES)))
        _features(self.bases, self.sites, self.tables, structures, result)
        return result


class LocusScorer:
    def __init__(self, bssm: Part, markov: Part) -> None:
        self._scorers = {name: SiteScorer(model) for name, model in site_models(bssm).items()}
        self._tables = imm.log_tables(markov.arrays["chains"])
        self._shortest, self._longest = map(int, markov.settings["rho_intron_limits"])

    def __call__(self, bases: Bases) -> ScoredLocus:
        sites, strength = np.zeros((4, len(bases) + 1)), np.zeros((2, len(bases) + 1))
        for name, scorer in self._scorers.items():
            places, side = motif_places(bases, name), int(name == "ag_acceptor")
            at = (side, places + 2 * side)
            sites[at], strength[at] = scorer.posteriors(bases, places)
        row, place = np.nonzero(strength >= rho.CUTOFF)
        order = np.argsort(place - row, kind="stable")
        row, place = row[order], place[order]
        kept = rho.surviving(place - row, row == 0, strength[row, place], self._shortest)
        row, place = row[kept], place[kept]
        values = rho.rho_values(
            place - row, row == 0, sites[row, place], self._shortest, self._longest
        )
        sites[2 + row, place] = values
        return ScoredLocus(bases.copy(), sites, self._tables)


@compiled
def zeta_sum(scores: Floats) -> float:
    """The sum of zeta over introns with these mean posteriors, without visiting the power set.

    The best set without an intron is the best other intron alone (0 if there is none). The best set
    with it adds the others, from the best down, for as long as they raise the mean.
    """
    count = len(scores)
    ranked = scores.copy()
    for index in range(count):  # an insertion sort: the lists are short, and it compiles quickly
        while index and ranked[index] > ranked[index - 1]:
            ranked[index], ranked[index - 1] = ranked[index - 1], ranked[index]
            index -= 1
    total = 0.0
    for index in range(count):
        best_with = summed = ranked[index]
        for better in range(index):
            summed += ranked[better]
            best_with = max(best_with, summed / (better + 2))
        total += best_with - (0.0 if count == 1 else ranked[0 if index else 1])
    return total / math.sqrt(max(count, 1))


@compiled
def _features(
    bases: Bases, sites: Floats, tables: Tables, structures: NDArray[np.int64], result: Floats
) -> None:
    introns = structures.shape[1] // 2 - 1
    spliced, scratch = (
        np.empty(len(bases), np.uint8),
        np.empty((len(bases), MODEL_COUNT), np.float32),
    )
    scores = np.empty(introns)
    for row in range(len(structures)):
        ends, length = structures[row], 0
        for feature in range(4):
            total = 0.0
            for intron in range(introns):
                total += sites[feature, ends[2 * intron + 1 + feature % 2]]
            result[row, feature] = total / max(introns, 1)
        for intron in range(introns):
            scores[intron] = (sites[0, ends[2 * intron + 1]] + sites[1, ends[2 * intron + 2]]) / 2
        for exon in range(introns + 1):
            for at in range(ends[2 * exon], ends[2 * exon + 1]):
                spliced[length] = bases[at]
                length += 1
        result[row, 4] = coding_posterior(spliced[:length], tables, scratch)
        result[row, 5] = 1 / (1 + math.exp(-zeta_sum(scores)))
