"""Find which of TAA, TAG and TGA a genome's genes use for amino acids.

Genes give reading frames that go too far without a stop codon to be chance. If the frames that
lack one stop codon for that long are full of another, the other is no stop.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import (
    Bases,
    GeneticCode,
    codon_number,
    codons_at,
    genetic_code,
    reverse_complement,
)

_STOPS = ("TAA", "TAG", "TGA")
# The nuclear codes, one for each set of stop codons.
_NUCLEAR_CODES = {("TAA", "TAG", "TGA"): 1, ("TGA",): 6, ("TAA", "TAG"): 10, ("TAA", "TGA"): 15}
_MOST_BASES = 4_000_000
_STOPS_PASSED = 30  # in the other two frames, beside a frame that is too long to be chance
_FEWEST_FRAMES = 30
_USED = 0.55  # of such frames; in the training sets, under 0.4 hold a stop codon


def likelier_code(chunks: Sequence[Bases], code: GeneticCode) -> GeneticCode | None:
    """A code with other stop codons, if the DNA clearly has that one."""
    own = tuple(name for name in _STOPS if code.certain_stops[codon_number(name)])
    shares = stop_codon_use(chunks)
    fitting = [stops for stops, share in shares.items() if share >= _USED]
    if own not in _NUCLEAR_CODES or not (fitting or own in shares):
        return None
    likeliest = min(fitting, key=lambda stops: (len(stops), -shares[stops]), default=_STOPS)
    return None if likeliest == own else genetic_code(_NUCLEAR_CODES[likeliest])


def stop_codon_use(chunks: Sequence[Bases]) -> dict[tuple[str, ...], float]:
    """For each code with fewer stops: how often its long frames hold the codons that it frees."""
    holding: dict[tuple[str, ...], list[NDArray[np.bool_]]] = defaultdict(list)
    size = 0
    for chunk in chunks:
        for bases in (chunk, reverse_complement(chunk)):
            codons = codons_at(bases)
            places = {name: np.flatnonzero(codons == codon_number(name)) for name in _STOPS}
            for stops in _NUCLEAR_CODES.keys() - {_STOPS}:
                ends = np.sort(np.concatenate([places[name] for name in stops]))
                freed = [places[name] for name in _STOPS if name not in stops]
                holding[stops] += [_long_frames_holding(ends, freed, frame) for frame in range(3)]
        if (size := size + len(chunk)) >= _MOST_BASES:
            break
    frames = {stops: np.concatenate(holding[stops]) for stops in sorted(holding)}
    return {stops: float(f.mean()) for stops, f in frames.items() if len(f) >= _FEWEST_FRAMES}


def _long_frames_holding(
    stops: NDArray[np.int64], others: list[NDArray[np.int64]], frame: int
) -> NDArray[np.bool_]:
    """For each long frame, whether its middle has each of the other codons. Its ends may lie
    outside the gene. Length is counted in the other frames' stops, as GC share varies."""
    own = np.flatnonzero(stops % 3 == frame)
    long = np.flatnonzero(np.diff(own) > _STOPS_PASSED)
    starts, ends = stops[own[long]], stops[own[long + 1]]
    middle = [starts + (ends - starts) // 4, ends - (ends - starts) // 4]
    counts = [np.diff(np.searchsorted(at[at % 3 == frame], middle), axis=0)[0] for at in others]
    return np.min(counts, axis=0) > 0
