"""A batch of windows as the network and its losses read it: in arrays, and later in tensors."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.kinds import MOTIF_SITES, OUTSIDE_STATES, SPAN_STATES, SPLICE_SITES, Site, State
from pasif_micro.sensors.net.architecture import Tensor
from pasif_micro.sensors.net.channels import CHANNELS
from pasif_micro.sensors.net.inputs import network_inputs
from pasif_micro.sensors.scores import Trait
from pasif_micro.training.net.batches import Batch
from pasif_micro.training.net.labels import IGNORED, MAYBE_UTR, Example
from pasif_micro.training.net.losses import Targets

STATE_STRIDE = 5  # neighbouring bases say the same, so the state loss samples them
_SITE_ROUNDING = 512  # few distinct tensor sizes let PyTorch reuse its kernels


class Step(NamedTuple):
    codons: Tensor
    numbers: Tensor
    constants: Tensor
    signals: Tensor | None
    nearby: list[Tensor]  # for each kind of site, the places that its head reads
    targets: Targets


def each_array(change: Callable[[Any], Any], nested: Any) -> Any:
    """A step, or a part of one, with every array changed."""
    if isinstance(nested, list | tuple):
        parts = [each_array(change, part) for part in nested]
        return parts if isinstance(nested, list) else type(nested)(*parts)
    return None if nested is None else change(nested)


def step_of(batch: Batch, site_offsets: Sequence[int]) -> Step:
    examples = batch.examples
    inputs = network_inputs(examples.bases, batch.readers, CHANNELS)
    places, classes, traits = zip(
        *(_site_labels(examples, *each) for each in inputs.candidates.items()), strict=True
    )
    inputs = inputs._replace(candidates=dict(zip(MOTIF_SITES, places, strict=True)))
    states, variable, ends = map(
        _sampled, (examples.states, examples.variable, examples.transcript_ends)
    )
    spans, outside = (_choices(states, kinds) for kinds in (SPAN_STATES, OUTSIDE_STATES))
    outside[(spans != 0) | (states == MAYBE_UTR)] = IGNORED
    return Step(
        *(inputs.codons, inputs.numbers, batch.constants, batch.signals),
        list(inputs.neighbourhoods(site_offsets).values()),
        Targets(list(classes), list(traits), spans, outside, variable, ends),
    )


def _sampled(by_base: Tensor) -> Tensor:
    return by_base.reshape(-1, *by_base.shape[2:])[::STATE_STRIDE].copy()


def _choices(states: Tensor, kinds: tuple[State, ...]) -> Tensor:
    """Each base's place among `kinds`, counted from 1; 0 for any other state."""
    choices = np.zeros(256, np.int64)
    choices[[IGNORED, *kinds]] = [IGNORED, *range(1, len(kinds) + 1)]
    return choices[states]


def _site_labels(
    examples: Example, kind: Site, places: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.integer], NDArray[np.float32]]:
    """The places of one kind of site, padded to a round number, with their classes and traits."""
    padding = _SITE_ROUNDING - len(places) % _SITE_ROUNDING
    classes = examples.sites.take(places * len(MOTIF_SITES) + MOTIF_SITES.index(kind))
    classes = np.append(classes, [IGNORED] * padding)
    places = np.append(places, [examples.bases.size - 1] * padding)
    traits = examples.traits.reshape(-1, len(Trait)).take(places, axis=0)
    traits[classes == IGNORED] = np.nan
    if kind not in SPLICE_SITES:
        traits[:, Trait.COVERED :] = np.nan
    return places, classes, traits
