"""Random structures for hill-climbing to start from."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import GAP_CODON, START_CODON, GeneticCode, codons_at
from pasif_micro.hill_climbing.features import ScoredLocus

_LIKED = 0.93  # the BSSM posterior of a site that seeds may use
_ATTEMPTS = 10


class Lengths(NamedTuple):
    shortest: int
    median: int
    longest: int


class GeneShapes(NamedTuple):
    exon_counts: list[int]  # how many training genes have each number of exons
    exons: Lengths
    introns: Lengths


class _Choices:
    """Places to draw from, with their weights."""

    def __init__(self, places: NDArray[np.int64], weights: NDArray[np.float64]) -> None:
        self._places, self._weights, self._list = places, weights, places.tolist()

    def draw(
        self, random: np.random.Generator, low: int, high: int, scale: float = np.inf
    ) -> int | None:
        """A place from `low` to `high`; its weight falls off past `scale` bases."""
        near = slice(bisect_left(self._list, low), bisect_right(self._list, high))
        if near.start >= near.stop:
            return None
        places = self._places[near]
        weights = (self._weights[near] / (1 + ((places - low) / scale) ** 3)).cumsum()
        return int(places[weights.searchsorted(random.random() * weights[-1])])


class Seeder:
    """Walks from 5' to 3', drawing each end of an exon among the sites that the BSSM likes.

    With a genetic code, a seed also begins at an ATG, stays in frame, and ends at its stop codon.
    """

    def __init__(self, locus: ScoredLocus, shapes: GeneShapes, code: GeneticCode | None) -> None:
        self._shapes, self._code, self._length = shapes, code, len(locus.bases)
        liked = []
        for posterior, rho in zip(locus.sites[:2], locus.sites[2:], strict=True):
            places = np.flatnonzero(posterior >= _LIKED)
            odds = posterior[places] / (1.00001 - posterior[places])
            liked.append(_Choices(places, odds * (0.05 + rho[places])))
        self._donors, self._acceptors = liked
        # A locus cannot hold more exons than its length allows.
        most = max(self._length // (shapes.exons.shortest + shapes.introns.median), 2)
        self._counts = np.cumsum(
            [0, 0, *(count + 0.01 for count in shapes.exon_counts[2 : most + 1]), 1e-9]
        )
        codons = codons_at(locus.bases)
        starts = np.flatnonzero(codons == START_CODON) if code else np.arange(self._length)
        self._starts = _Choices(starts, np.ones(len(starts)))
        stops = np.flatnonzero(code.stops[codons] | (codons == GAP_CODON)) if code else starts[:0]
        self._stops = [[*stops[stops % 3 == frame].tolist(), 1 << 60] for frame in range(3)]

    def __call__(self, random: np.random.Generator) -> list[int] | None:
        """The ends of a structure's exons, unless every attempt meets a dead end."""
        exon_count = int(self._counts.searchsorted(random.random() * self._counts[-1], "right"))
        return next(filter(None, (self._walk(random, exon_count) for _ in range(_ATTEMPTS))), None)

    def _walk(self, random: np.random.Generator, exon_count: int) -> list[int] | None:
        exons, introns = self._shapes.exons, self._shapes.introns
        room = self._length - (exon_count - 1) * (exons.median + introns.median)
        start = self._starts.draw(random, 0, max(room, self._length // 4))
        ends: list[int] = []
        read = 0
        while start is not None:
            stops = self._stops[(start - read) % 3]
            limit = min(stops[bisect_left(stops, start)], start + exons.longest, self._length)
            if len(ends) == 2 * exon_count - 2:
                low = start + exons.shortest
                if self._code:
                    return [*ends, start, limit + 3] if limit in stops else None
                high = min(limit, low + 2 * exons.median)
                return [*ends, start, int(random.integers(low, high + 1))] if low <= high else None
            donor = self._donors.draw(random, start + exons.shortest, limit + 2, 2 * exons.median)
            if donor is None:
                return None
            ends += [start, donor]
            read += donor - start
            start = self._acceptors.draw(
                random, donor + introns.shortest, donor + introns.longest, 2 * introns.median
            )
        return None
