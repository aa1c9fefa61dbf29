"""The PASIF paper's search: random restarts, each climbing by small moves of its splice sites."""

from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import GAP_CODON, Bases, GeneticCode
from pasif_micro.hill_climbing.features import ScoredLocus
from pasif_micro.hill_climbing.seeds import GeneShapes, Seeder
from pasif_micro.perceptron import Perceptron

Structure = tuple[int, ...]  # the ends of the exons, from 5' to 3'


@dataclass(frozen=True)
class Settings:
    footprint: int = 11
    maxiter: int = 100
    maxisoformct: int = 10
    max_children: int = 200
    threshold: float | None = None


class Climber:
    """Climbs on one strand of one locus. With a genetic code, only valid CDSs are visited."""

    def __init__(
        self,
        locus: ScoredLocus,
        objective: Perceptron,
        shapes: GeneShapes,
        code: GeneticCode | None,
        settings: Settings,
        random: np.random.Generator,
    ) -> None:
        self._locus, self._objective, self._shapes, self._code = locus, objective, shapes, code
        self._settings, self._random = settings, random
        self._scores: dict[Structure, float] = {}  # no node is scored twice

    def isoforms(self) -> dict[Structure, float]:
        """Distinct local optima above the threshold, with their scores."""
        settings, seeder = self._settings, Seeder(self._locus, self._shapes, self._code)
        threshold = self._objective.threshold if settings.threshold is None else settings.threshold
        found: dict[Structure, tuple[Structure, float]] = {}
        for _ in range(settings.maxiter):
            if len(found) == settings.maxisoformct:
                break
            if not (seed := seeder(self._random)):
                continue
            node = tuple(seed)
            while (child := self.step(node)) != node:
                node = child
            if self._scores[node] > threshold:
                # Without a reading frame the outer ends mean nothing, so only splicing counts.
                found.setdefault(node if self._code else node[1:-1], (node, self._scores[node]))
        return dict(found.values())

    def step(self, parent: Structure) -> Structure:
        """The best child; or the parent, if no child is better."""
        nodes = [parent, *self._children(parent)]
        if new := list({node: None for node in nodes if node not in self._scores}):
            self._scores.update(zip(new, self.scores(np.array(new)).tolist(), strict=True))
        return max(nodes, key=self._scores.__getitem__)

    def scores(self, structures: NDArray[np.int64]) -> NDArray[np.float64]:
        """The objective, or minus infinity for a structure that breaks a rule."""
        lengths = np.diff(structures)
        exons, introns = self._shapes.exons, self._shapes.introns
        valid = np.ones(len(structures), np.bool_)
        valid &= (lengths[:, ::2] >= min(exons.shortest, 3)).all(1) & (
            lengths[:, :-1:2] <= exons.longest + 2
        ).all(1)
        valid &= (
            (lengths[:, 1::2] >= introns.shortest) & (lengths[:, 1::2] <= introns.longest)
        ).all(1)
        if self._code:
            _check_frames(
                self._locus.bases, self._code.stops, self._code.certain_stops, structures, valid
            )
        result = np.full(len(structures), -np.inf)
        result[valid] = np.round(self._objective(self._locus.features(structures[valid])), 12)
        return result

    def _children(self, parent: Structure) -> list[Structure]:
        """Every placing of the sites within their footprints, or a sample if there are too many."""
        reach, sites = self._settings.footprint // 2, self._locus.sites
        options = [[parent[0]]]
        for index, site in enumerate(parent[1:-1]):
            places = range(max(site - reach, 0), min(site + reach + 1, sites.shape[1]))
            options.append([at for at in places if not self._code or sites[index % 2, at] > 0])
        options.append([parent[-1]])
        count = self._settings.max_children
        if prod(map(len, options)) <= count:
            return list(product(*options))
        # Moving about two sites at a time keeps most of what the parent has right.
        children = np.tile(parent, (count, 1))
        moved = self._random.random(children.shape) < 2 / (len(parent) - 2)
        for column, places_here in enumerate(options):
            rows = moved[:, column]
            children[rows, column] = np.take(
                places_here, self._random.integers(len(places_here), size=rows.sum())
            )
        return list(map(tuple, children.tolist()))


@compiled
def _check_frames(
    bases: Bases,
    stops: NDArray[np.bool_],
    certain_stops: NDArray[np.bool_],
    structures: NDArray[np.int64],
    valid: NDArray[np.bool_],
) -> None:
    for row in range(len(structures)):
        ends, codon, read = structures[row], 0, 0
        for exon in range(len(ends) // 2 if valid[row] else 0):
            for at in range(ends[2 * exon], ends[2 * exon + 1]):
                codon, read = codon % 25 * 5 + bases[at], read + 1
                if (
                    read % 3 == 0
                    and at < ends[-1] - 1
                    and (certain_stops[codon] or codon == GAP_CODON)
                ):
                    valid[row] = False
        valid[row] = valid[row] and read % 3 == 0 and stops[codon]
