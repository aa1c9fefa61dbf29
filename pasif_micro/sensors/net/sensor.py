"""The trained network as the sensors of a search."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import Bases, genetic_code
from pasif_micro.formats.parts import Part
from pasif_micro.sensors.net.architecture import SITE_BIAS
from pasif_micro.sensors.net.description import (
    channels_of,
    ranges_of,
    shape_of,
    weights_of,
)
from pasif_micro.sensors.net.inputs import network_inputs
from pasif_micro.sensors.net.onnx_backend import onnx_model, open_session
from pasif_micro.sensors.profile import NO_PROFILE, Profile
from pasif_micro.sensors.scores import (
    COLUMNS,
    INTRON_COLUMN,
    NO_SITE,
    SITE_COLUMN,
    SITE_COLUMN_COUNT,
    STATE_LIMIT,
    STATE_SCORES,
    TRAIT_COLUMN,
    UNIT,
    USUAL_TRAITS,
    UTR_COLUMN,
    Scores,
    Signals,
    Wanted,
)
from pasif_micro.sensors.track import whole_tile_length

_STATE_COUNT = len(STATE_SCORES)
_BY_BASE_COUNT = _STATE_COUNT + len(COLUMNS) - UTR_COLUMN


class NetSensors:
    def __init__(self, part: Part, profile: Profile = NO_PROFILE) -> None:
        self.code = genetic_code(part.settings["genetic_code"])
        self._shape, self._channels, self._profile = shape_of(part), channels_of(part), profile
        self.multiple, self.margin = self._shape.cell, int(part.settings["margin"])
        self.is_anchored = bool(part.settings.get("anchored"))
        aligned = part.arrays.get("alignment.input")
        self._signal_count = 0 if aligned is None else aligned.shape[1]
        weights = weights_of(part, self._channels)
        self._onnx = onnx_model(
            self._shape, weights, ranges_of(part), profile.constants, self._signal_count
        )
        self._session = open_session(self._onnx)
        self._whole_tile = (1, whole_tile_length(self))

    @cached_property
    def _tile_session(self) -> Any:
        return open_session(self._onnx, self._whole_tile[1])

    def score(self, bases: Bases, wanted: Sequence[Wanted], signals: Signals | None = None) -> None:
        inputs = network_inputs(bases, [(self.code, self._profile)] * len(bases), self._channels)
        nearby = inputs.neighbourhoods(self._shape.site_offsets)
        stand_in = np.zeros(len(self._shape.site_offsets), np.int64)  # 8-bit layers need a row
        feed = {
            "codons": inputs.codons[:, None],
            "numbers": inputs.numbers[:, None],
            **{kind.name: at if len(at) else stand_in for kind, at in nearby.items()},
        }
        if self._signal_count:
            if signals is None:
                signals = np.zeros((*bases.shape, self._signal_count), np.uint8)
            feed["signals"] = signals[:, None]
        session = self._tile_session if bases.shape == self._whole_tile else self._session
        *sites, states = session.run(None, feed)
        for row, (skipped, scores) in enumerate(wanted):
            first = row * bases.shape[1] + skipped
            _store_states(states[first:], scores)
            for (kind, places), outputs in zip(inputs.candidates.items(), sites, strict=True):
                _store_sites(outputs, places, first, SITE_COLUMN[kind], scores)


@compiled
def _store_states(states: NDArray[np.float32], result: Scores) -> None:
    limit = np.float32(STATE_LIMIT)
    for at in range(len(result)):
        for column in range(SITE_COLUMN_COUNT):
            result[at, column] = NO_SITE
        for column in range(TRAIT_COLUMN, UTR_COLUMN):
            result[at, column] = 0
        for state in range(_BY_BASE_COUNT):
            value = min(max(states[at, state], -limit), limit)
            first = INTRON_COLUMN if state < _STATE_COUNT else UTR_COLUMN - _STATE_COUNT
            result[at, first + state] = np.int32(value * np.float32(UNIT))


@compiled
def _store_sites(
    outputs: NDArray[np.float32], places: NDArray[np.int64], first: int, column: int, result: Scores
) -> None:
    classes = outputs.shape[1] - len(USUAL_TRAITS)
    low, high = np.searchsorted(places, first), np.searchsorted(places, first + len(result))
    for index in range(low, high):
        at = places[index] - first
        for phase in range(classes):
            value = min(max(outputs[index, phase] + SITE_BIAS, -30.0), 30.0)
            result[at, column + phase] = np.int32(value * UNIT)
        for trait in range(len(USUAL_TRAITS)):
            value = min(max(outputs[index, classes + trait] + USUAL_TRAITS[trait], -30.0), 30.0)
            result[at, TRAIT_COLUMN + trait] = np.int32(value * UNIT)
