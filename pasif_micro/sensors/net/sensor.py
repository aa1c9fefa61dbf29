"""The trained network as the sensors of a search."""

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.dna import Bases, genetic_code
from pasif_micro.formats.model_file import Part
from pasif_micro.sensors import scores
from pasif_micro.sensors.net.architecture import SITE_BIAS, SITE_KINDS, Shape
from pasif_micro.sensors.net.inputs import motif_flags, network_inputs
from pasif_micro.sensors.net.onnx_backend import open_session
from pasif_micro.sensors.scores import (
    COLUMNS,
    FIRST_TRAIT,
    NO_SITE,
    SITE_COLUMNS,
    STATE_LIMIT,
    UNIT,
    USUAL_TRAITS,
    Scores,
    Signals,
)
from pasif_micro.sensors.track import TILE

_FIRST_COLUMNS = (scores.START, scores.STOP, scores.DONOR, scores.ACCEPTOR)


class NetSensors:
    def __init__(self, part: Part) -> None:
        self.code = genetic_code(part.settings["genetic_code"])
        self._shape = Shape(**part.settings["shape"])
        self.multiple = self._shape.cell
        self.margin = 6 * self.multiple
        self._flags = motif_flags(self.code)
        aligned = part.arrays.get("evidence.input")
        self._signals_width = 0 if aligned is None else aligned.shape[1]
        self._session = open_session(self._shape, part.arrays, self._signals_width)
        self._whole_tile = (1, TILE + 2 * self.margin)
        self._tile_session = open_session(
            self._shape, part.arrays, self._signals_width, self._whole_tile[1]
        )

    def score(self, bases: Bases, signals: Signals | None = None) -> Scores:
        inputs = network_inputs(bases, self.code, self._flags)
        feed = {
            "codons": inputs.codons[:, None],
            "stop_distances": inputs.stop_distances[:, None],
            **dict(zip(SITE_KINDS, inputs.neighbourhoods(self._shape.site_offsets), strict=True)),
        }
        if self._signals_width:
            if signals is None:
                signals = np.zeros((*bases.shape, self._signals_width), np.uint8)
            feed["signals"] = signals[:, None]
        session = self._tile_session if bases.shape == self._whole_tile else self._session
        states, *sites = session.run(None, feed)
        result = np.empty((bases.size, COLUMNS), np.int16)
        _store_states(states, result)
        for column, places, outputs in zip(_FIRST_COLUMNS, inputs.candidates, sites, strict=True):
            _store_sites(outputs, places, column, result)
        return result.reshape(*bases.shape, COLUMNS)


@compiled
def _store_states(states: NDArray[np.float32], result: Scores) -> None:
    limit = np.float32(STATE_LIMIT)
    for at in range(len(states)):
        for column in range(SITE_COLUMNS):
            result[at, column] = NO_SITE
        for column in range(FIRST_TRAIT, COLUMNS):
            result[at, column] = 0
        for column in range(FIRST_TRAIT - SITE_COLUMNS):
            value = min(max(states[at, column], -limit), limit)
            result[at, SITE_COLUMNS + column] = np.int32(value * np.float32(UNIT))


@compiled
def _store_sites(
    outputs: NDArray[np.float32], places: NDArray[np.int64], column: int, result: Scores
) -> None:
    classes = outputs.shape[1] - len(USUAL_TRAITS)
    for index in range(len(places)):
        for phase in range(classes):
            value = min(max(outputs[index, phase] + SITE_BIAS, -30.0), 30.0)
            result[places[index], column + phase] = np.int32(value * UNIT)
        for trait in range(len(USUAL_TRAITS)):
            value = min(max(outputs[index, classes + trait] + USUAL_TRAITS[trait], -30.0), 30.0)
            result[places[index], FIRST_TRAIT + trait] = np.int32(value * UNIT)
