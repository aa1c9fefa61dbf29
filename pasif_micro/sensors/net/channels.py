"""The numbers that the network reads beside each codon, in named groups."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import CODON_COUNT, START_CODON, A, Bases, C, G, GeneticCode, N, T
from pasif_micro.kinds import Site
from pasif_micro.sensors.profile import SITE_WINDOW, WORD_LENGTH, Profile

Numbers = NDArray[np.float32]

_FAR = 500  # codons; longer reading frames all look alike
_DISTANCE_SCALE = (np.log1p(np.arange(_FAR + 1)) / 2 - 1.2).astype(np.float32)
_HIGHEST_RUN = 60.0  # log odds; a cap lets a run forget where it began
_DIGITS = np.arange(CODON_COUNT)[:, None] // [1, 5, 25] % 5
_OPPOSITE_CODON = np.where(_DIGITS == N, N, T - _DIGITS) @ [25, 5, 1]


class Channels(NamedTuple):
    """`fill` takes one row's codons, and writes a row of numbers for each name."""

    names: tuple[str, ...]
    fill: Callable[[Bases, GeneticCode, Profile, Numbers], None]


def motif_codons(code: GeneticCode) -> dict[Site, NDArray[np.bool_]]:
    """The codons that each kind of site may begin with."""
    codons = np.arange(CODON_COUNT)
    pair = codons // 5
    return {
        Site.START: codons == START_CODON,
        Site.STOP: code.stops,
        Site.DONOR: (pair == 5 * G + T) | (pair == 5 * G + C),
        Site.ACCEPTOR: pair == 5 * A + G,
    }


def _stop_distances(codons: Bases, code: GeneticCode, _: Profile, out: Numbers) -> None:
    _count_to_stops(codons, code.certain_stops, _DISTANCE_SCALE, out)


def _coding(codons: Bases, code: GeneticCode, profile: Profile, out: Numbers) -> None:
    """Each codon pair, and the best-scoring runs of them in frame that end or begin there."""
    pairs = profile.tables["codon_pairs"]
    own = pairs.mean(0)
    own[:, code.certain_stops] = own[code.certain_stops] = -_HIGHEST_RUN
    opposite = own[_OPPOSITE_CODON][:, _OPPOSITE_CODON].T.copy()
    _look_up_pairs(codons, pairs, out[:2])
    _best_runs(codons, opposite, out[2:4])
    np.add(out[2], out[3], out=out[4])
    _best_runs(codons, own, out[2:4])
    np.sqrt(out[2:], out=out[2:])
    out[2:] *= np.float32(0.4)


def _site_matrices(codons: Bases, code: GeneticCode, profile: Profile, out: Numbers) -> None:
    motifs = motif_codons(code)
    kinds = (Site.START, Site.DONOR, Site.ACCEPTOR)
    # An N scores nothing, so these spare the inner loop its checks.
    bases = np.pad(codons // 25, (-SITE_WINDOW.start, SITE_WINDOW.stop), constant_values=N)
    out[:], found = 0, np.empty(len(codons) + 1, np.int64)
    for kind, matrix, row in zip(kinds, profile.tables["site_matrices"], out, strict=True):
        places = found[: find_motifs(codons, motifs[kind], 0, found)]
        _sum_windows(bases, places, matrix / np.float32(3), row)


def _intron_words(codons: Bases, _: GeneticCode, profile: Profile, out: Numbers) -> None:
    _look_up_words(codons, profile.tables["intron_words"], out)


CHANNELS = [
    Channels(("stop_before", "stop_after"), _stop_distances),
    Channels(
        ("pair_against_genome", "pair_against_frames", "run_before", "run_after", "run_opposite"),
        _coding,
    ),
    Channels(("start_matrix", "donor_matrix", "acceptor_matrix"), _site_matrices),
    Channels(("intron_tail_word", "intron_body_word"), _intron_words),
]


def channel_names(groups: Iterable[Channels]) -> tuple[str, ...]:
    return tuple(name for group in groups for name in group.names)


@compiled
def find_motifs(
    codons: Bases, is_motif: NDArray[np.bool_], shift: int, found: NDArray[np.int64]
) -> int:
    """Store the places, shifted, and count them. `found` needs room for one more."""
    count = np.uint64(0)
    for at in range(len(codons)):
        # Always writing, and only sometimes advancing, avoids an unpredictable branch.
        found[count] = shift + at
        count += np.uint64(is_motif[codons[at]])
    return int(np.int64(count))


@compiled
def _count_to_stops(codons: Bases, stops: NDArray[np.bool_], scale: Numbers, out: Numbers) -> None:
    for frame in range(3):
        run = 0
        for at in range(frame, len(codons), 3):
            run = 0 if stops[codons[at]] else min(run + 1, _FAR)
            out[0, at] = scale[run]
        run = 0
        for at in range(len(codons) - 1 - frame, -1, -3):
            run = 0 if stops[codons[at]] else min(run + 1, _FAR)
            out[1, at] = scale[run]


@compiled
def _look_up_pairs(codons: Bases, pairs: Numbers, out: Numbers) -> None:
    for row in range(len(pairs)):
        for at in range(len(codons)):
            out[row, at] = pairs[row, codons[at - 3], codons[at]] if at >= 3 else 0


@compiled
def _best_runs(codons: Bases, pairs: Numbers, out: Numbers) -> None:
    zero, highest, length = np.float32(0), np.float32(_HIGHEST_RUN), len(codons)
    for at in range(min(3, length)):
        out[0, at] = out[1, length - 1 - at] = zero
    for at in range(3, length):
        back = length - 1 - at
        before = out[0, at - 3] + pairs[codons[at - 3], codons[at]]
        after = out[1, back + 3] + pairs[codons[back], codons[back + 3]]
        out[0, at], out[1, back] = min(max(before, zero), highest), min(max(after, zero), highest)


@compiled
def _sum_windows(bases: Bases, places: NDArray[np.int64], matrix: Numbers, out: Numbers) -> None:
    for row in range(len(matrix)):
        weights, shifted = matrix[row], bases[row:]
        if weights[0] or weights[1] or weights[2] or weights[3]:  # most rows are empty
            for place in places:
                out[np.uint32(place)] += weights[shifted[np.uint32(place)]]


@compiled
def _look_up_words(codons: Bases, words: Numbers, out: Numbers) -> None:
    """The word that ends at each base, unless it holds an N."""
    word = known = 0
    tails, bodies = words[0], words[1]
    for at in range(len(codons)):
        base = _DIGITS[codons[at], 2]
        word, known = (4 * word + (base & 3)) & (4**WORD_LENGTH - 1), (known + 1) * (base != N)
        is_whole = known >= WORD_LENGTH
        out[0, at] = tails[np.uint32(word)] if is_whole else 0
        out[1, at] = bodies[np.uint32(word)] if is_whole else 0
