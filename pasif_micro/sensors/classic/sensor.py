"""The BSSM and the IMM as sensors of the splice graph."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import START_CODON, Bases, codons_at, genetic_code, reverse_complement
from pasif_micro.formats.bssm_file import SiteModel
from pasif_micro.formats.parts import Part
from pasif_micro.sensors.classic import imm
from pasif_micro.sensors.classic.bssm import SiteScorer, motif_places, site_models
from pasif_micro.sensors.classic.imm import INTERGENIC_MODEL, INTRON_MODEL, MODEL_COUNT
from pasif_micro.sensors.scores import (
    ACCEPTOR_COLUMN,
    CODING_COLUMN,
    COLUMNS,
    DONOR_COLUMN,
    INTRON_COLUMN,
    NO_SITE,
    SITE_COLUMN_COUNT,
    START_COLUMN,
    STOP_COLUMN,
    TRAIT_COLUMN,
    UNIT,
    USUAL_TRAITS,
    UTR_COLUMN,
    VARIABLE_COLUMN,
    Scores,
    Signals,
    Wanted,
)

# The models give likelihood ratios; these are the log prior odds of each kind of site.
_PRIORS = {"gt_donor": -4.0, "gc_donor": -7.0, "ag_acceptor": -4.0, "start": -3.0, "stop": -4.0}
_COLUMNS = {"gt_donor": DONOR_COLUMN, "gc_donor": DONOR_COLUMN, "ag_acceptor": ACCEPTOR_COLUMN}
_TEMPERING = 0.85  # a chain over 102 bases is too sure of itself
_SHADOW_REACH = 100
_STATE_GAIN = 24.0  # brings the ratios of single bases to the scale of the network's log odds


class ClassicSensors:
    margin = 150
    multiple = 1
    is_anchored = False

    def __init__(self, bssm: Part, markov: Part) -> None:
        self.code = genetic_code(markov.settings["genetic_code"])
        self._splice = {name: SiteScorer(model) for name, model in site_models(bssm).items()}
        self._start, self._stop = (
            SiteScorer(SiteModel(markov.arrays[k])) for k in ("start", "stop")
        )
        self._tables = imm.log_tables(markov.arrays["chains"])

    def score(self, bases: Bases, wanted: Sequence[Wanted], signals: Signals | None = None) -> None:
        for row, (skipped, scores) in zip(bases, wanted, strict=True):
            result = np.zeros((len(row), len(COLUMNS)), np.int16)
            result[:, :SITE_COLUMN_COUNT] = NO_SITE
            # These sensors cannot tell the rest.
            result[:, TRAIT_COLUMN:UTR_COLUMN] = np.multiply(USUAL_TRAITS, UNIT)
            self._score_row(row, result)
            scores[:] = result[skipped : skipped + len(scores)]

    def _score_row(self, bases: Bases, result: Scores) -> None:
        def store(
            name: str, scorer: SiteScorer, places: NDArray[np.int64], column: int, width: int
        ) -> None:
            logits = (
                _TEMPERING * scorer.log_odds(bases, places)
                + _PRIORS[name]
                - np.log(width / scorer.true_count)
            )
            result[places, column : column + width] = logits.clip(-30, 30) * UNIT

        for name, scorer in self._splice.items():
            store(name, scorer, motif_places(bases, name), _COLUMNS[name], 3)
        codons = codons_at(bases)
        store("start", self._start, np.flatnonzero(codons == START_CODON), START_COLUMN, 1)
        store("stop", self._stop, np.flatnonzero(self.code.stops[codons]), STOP_COLUMN, 1)

        own, other = np.empty((2, len(bases), MODEL_COUNT), np.float32)
        imm.log_likelihoods(bases, self._tables, own)
        imm.log_likelihoods(reverse_complement(bases).copy(), self._tables, other)
        _store_states(own, other, result)


@compiled
def _store_states(own: NDArray[np.float32], other: NDArray[np.float32], result: Scores) -> None:
    """Log ratios against intergenic DNA or, where that is likelier, a gene on the other strand."""
    length = len(own)
    running = np.zeros((length + 1, 6))
    for at in range(length):
        for frame in range(3):
            ratio = (
                other[length - 1 - at, (frame - at) % 3] - other[length - 1 - at, INTERGENIC_MODEL]
            )
            running[at + 1, frame] = running[at, frame] + ratio
            ratio = own[at, (at + frame) % 3] - own[at, INTERGENIC_MODEL]
            running[at + 1, 3 + frame] = running[at, 3 + frame] + ratio
    for at in range(length):
        low, high = max(at - _SHADOW_REACH, 0), min(at + _SHADOW_REACH, length)
        best, shadow, rival = -np.inf, 0.0, 0.0
        for frame in range(3):
            rival = max(rival, running[high, 3 + frame] - running[low, 3 + frame])
            if running[high, frame] - running[low, frame] > best:
                best = running[high, frame] - running[low, frame]
                shadow = running[at + 1, frame] - running[at, frame]
        background = own[at, INTERGENIC_MODEL] + shadow / (1 + np.exp(min(1 + rival - best, 50.0)))
        for model in range(INTERGENIC_MODEL):
            ratio = min(max(own[at, model] - background, -5.0), 5.0)
            column = INTRON_COLUMN if model == INTRON_MODEL else CODING_COLUMN + model
            result[at, column] = round(ratio * _STATE_GAIN * UNIT)
        result[at, VARIABLE_COLUMN] = 0
