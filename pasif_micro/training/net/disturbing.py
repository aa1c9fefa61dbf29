"""Change a training window as real genomes and their assemblies do, leaving its labels true."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import Bases, GeneticCode, N, codons_at
from pasif_micro.kinds import State
from pasif_micro.training.net.labels import IGNORED, Example, is_coding

_WITH_UNKNOWN_BASES, _WITH_GAP, _WITH_REPEAT, _CUT_SHORT = 0.25, 0.08, 0.25, 0.2  # of windows
_NO_GENE = 0.015
_REPEAT_UNITS = (1, 2, 3, 3, 3, 3, 4, 5, 6, 6, 9, 12, 15, 21)
_SITE_ROOM = 30


def disturb(
    example: Example, code: GeneticCode, rate: float, cell: int, random: np.random.Generator
) -> None:
    length = len(example.bases)
    if random.random() < _NO_GENE:
        _erase_genes(example, random)
    if random.random() < _WITH_REPEAT:
        _add_repeat(_idle_stretch(example, 30, 1500, random), random)
    mutate(example, rate * 2 * random.random(), code.certain_stops, random)
    if random.random() < _WITH_UNKNOWN_BASES:
        for at in _away_from_sites(example, random.integers(length, size=4), 12):
            example.bases[at : at + random.integers(1, 9)] = N
    if random.random() < _WITH_GAP:
        _idle_stretch(example, 10, 1000, random)[:] = N
    # Short contigs are padded with N in prediction, so some windows are too.
    if random.random() < _CUT_SHORT:
        for padding in (slice(random.integers(cell)), slice(length - random.integers(cell), None)):
            example.bases[padding], example.states[padding] = N, IGNORED


def mutate(
    example: Example, rate: float, stops: NDArray[np.bool_], random: np.random.Generator
) -> None:
    """Change random bases, sparing sites and frames, so that no gene is learnt by rote."""
    bases, original = example.bases, example.bases.copy()
    places = _away_from_sites(example, random.integers(len(bases), size=int(rate * len(bases))), 4)
    places = places[bases[places] != N]
    # Transitions, as in nature, are the commoner change.
    bases[places] ^= random.choice(np.array([2, 2, 1, 3], np.uint8), len(places))
    broken = np.flatnonzero(stops[codons_at(bases)] & (example.states == State.CODING_0))
    undo = np.minimum(broken[:, None] + np.arange(3), len(bases) - 1)
    bases[undo] = original[undo]


def _true_sites(example: Example) -> NDArray[np.int64]:
    return np.union1d(_labelled_rows(example.sites), _labelled_rows(example.traits))


def _labelled_rows(labels: NDArray[Any]) -> NDArray[np.int64]:
    """Far quicker than `any` along so short an axis."""
    return np.flatnonzero(labels > 0) // labels.shape[1]


def _away_from_sites(example: Example, places: NDArray[np.int64], room: int) -> NDArray[np.int64]:
    sites = np.append(_true_sites(example), 1 << 40)
    return places[sites[np.searchsorted(sites, places - 6)] > places + room]


def _idle_stretch(
    example: Example, shortest: int, longest: int, random: np.random.Generator
) -> Bases:
    """A view of bases that neither code nor lie near a site. It may be empty."""
    is_busy = is_coding(example.states)
    is_busy[_labelled_rows(example.sites)] = True
    busy = np.concatenate([[-_SITE_ROOM], np.flatnonzero(is_busy), [len(is_busy) + _SITE_ROOM]])
    start = random.integers(len(is_busy))
    after = np.searchsorted(busy, start)
    start = max(start, busy[after - 1] + _SITE_ROOM)
    wanted = int(np.exp(random.uniform(np.log(shortest), np.log(longest))))
    return example.bases[start : max(min(start + wanted, busy[after] - _SITE_ROOM), start)]


def _add_repeat(bases: Bases, random: np.random.Generator) -> None:
    unit = random.integers(N, size=random.choice(_REPEAT_UNITS), dtype=np.uint8)
    bases[:] = np.resize(unit, len(bases))


def _erase_genes(example: Example, random: np.random.Generator) -> None:
    """Leave the window's bases in random order, with repeats far longer than a genome's."""
    random.shuffle(example.bases)
    example.states[:], example.sites[:], example.transcript_ends[:] = State.INTERGENIC, 0, 0
    example.variable[:] = example.traits[:] = np.nan
    for _ in range(3):
        _add_repeat(_idle_stretch(example, 100, len(example.bases), random), random)
