"""A network's part of a model file: its weights, and the names of what goes in and comes out."""

from collections.abc import Mapping, Sequence
from dataclasses import fields

import numpy as np
from numpy.typing import NDArray

from pasif_micro.formats.parts import Part, require_known
from pasif_micro.sensors.net.architecture import BASE_HEADS, SITE_HEADS, Shape, conditioned_layers
from pasif_micro.sensors.net.channels import CHANNELS, Channels, channel_names
from pasif_micro.sensors.profile import CONSTANTS

Weights = Mapping[str, NDArray[np.floating]]

RANGES = "ranges"  # of each layer's outputs; with these, the network runs in 8 bits
_NUMBERS = "input.numbers"


def shape_of(part: Part) -> Shape:
    require_known("sizes of a network", part.settings["shape"], [f.name for f in fields(Shape)])
    return Shape(**part.settings["shape"])


def has_utr_heads(part: Part) -> bool:
    return "outside.output" in part.arrays


def channels_of(part: Part) -> list[Channels]:
    """Only the groups that the network has weights for are worth computing."""
    return [group for group in CHANNELS if set(group.names) & set(part.rows[_NUMBERS])]


def named_rows(
    shape: Shape, channels: Sequence[Channels]
) -> dict[str, tuple[Sequence[str], tuple[int, ...]]]:
    """The arrays whose rows have names: those names, and the shape of a row."""
    tables: dict[str, tuple[Sequence[str], tuple[int, ...]]] = {
        _NUMBERS: (channel_names(channels), (shape.embedding,))
    }
    for layer, width in conditioned_layers(shape).items():
        tables[f"{layer}.constants"] = (CONSTANTS, (width,))
    heads = {kind.name.lower(): (rows, shape.site_width) for kind, rows in SITE_HEADS.items()}
    heads |= {name: (rows, shape.width) for name, rows in BASE_HEADS.items()}
    for name, (rows, width) in heads.items():
        tables[f"{name}.output"], tables[f"{name}.output.bias"] = (rows, (width,)), (rows, ())
    return tables


def weights_of(part: Part, channels: Sequence[Channels]) -> Weights:
    """With zeros for the channels, constants and heads that the part lacks."""
    tables = named_rows(shape_of(part), channels)
    require_known("heads or inputs of a network", part.rows, [*tables, RANGES])
    layers = {name: array for name, array in part.arrays.items() if name != RANGES}
    return layers | {name: part.table(name, *each) for name, each in tables.items()}


def ranges_of(part: Part) -> dict[str, tuple[float, float]]:
    if RANGES not in part.arrays:
        return {}
    return dict(zip(part.rows[RANGES], map(tuple, part.arrays[RANGES].tolist()), strict=True))


def sum_name(layer: str) -> str:
    """What has a range where a layer's output is added to what came before."""
    return f"{layer}.sum"
