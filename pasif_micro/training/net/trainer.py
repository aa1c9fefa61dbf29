"""Fit the network's weights to labelled windows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pasif_micro.evaluation.utrs import has_utr
from pasif_micro.kinds import MOTIF_SITES
from pasif_micro.sensors.net import architecture
from pasif_micro.sensors.net.architecture import Shape
from pasif_micro.sensors.net.channels import CHANNELS
from pasif_micro.sensors.net.description import Weights, named_rows
from pasif_micro.training.net.batches import Batches, Schedule
from pasif_micro.training.net.losses import (
    Outputs,
    Targets,
    site_loss,
    state_loss,
    with_isoforms_from,
    with_utrs_from,
)
from pasif_micro.training.net.muon import Muon
from pasif_micro.training.net.ranges import RangeRecorder
from pasif_micro.training.net.steps import STATE_STRIDE, Step, each_array, step_of
from pasif_micro.training.net.torch_backend import TorchOperations
from pasif_micro.training.training_set import TrainingSet

_WARM_UP_STEPS = 50
_RANGE_STEPS = 24
_DECAYING_SHARE = 0.8  # of the steps
_ADAM_SHARE = 0.6  # of the learning rate
_INPUT_LAYERS = ("input.codons", "alignment.input")


def _outputs(op: TorchOperations, shape: Shape, step: Step) -> Outputs:
    op.constants = step.constants
    nearby = dict(zip(MOTIF_SITES, step.nearby, strict=True))
    features, sites = architecture.network(
        op, shape, step.codons, step.numbers, nearby, step.signals
    )
    features = features.flatten(0, 1)[::STATE_STRIDE].contiguous()
    heads = architecture.BASE_HEADS
    return Outputs(sites, {name: architecture.base_head(op, name, features) for name in heads})


class Trainer:
    """One training run, from `initial` weights or else from random ones."""

    def __init__(
        self, members: TrainingSet, shape: Shape, schedule: Schedule, initial: Weights, seed: int
    ) -> None:
        self._shape, self._schedule = shape, schedule
        self._batches = Batches(members, schedule, shape.cell, seed)
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._op = TorchOperations(shape, initial, self._device, seed)
        # One isoform a gene says nothing of the others, so the starting network speaks for them.
        self._start = None
        if initial and not self._batches.show_isoforms:
            self._start = TorchOperations(shape, initial, self._device, seed)
        self._show_utrs = any(has_utr(t) for m in members for t in m.corpus.transcripts())
        self.steps_done = 0
        _outputs(self._op, shape, self._data(0))  # creates the weights
        weights, outermost = self._op.weights, {*named_rows(shape, CHANNELS), *_INPUT_LAYERS}
        self.new_layers = [n for n, w in weights.items() if n not in initial and w.dim() == 2]
        hidden = [n for n, w in weights.items() if w.dim() == 2 and n not in outermost]
        others = [weight for name, weight in weights.items() if name not in hidden]
        self._muon = Muon([weights[name] for name in hidden], schedule.weight_decay)
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True)

    def step(self) -> float:
        done, total = self.steps_done, self._schedule.steps
        ramp = min((done + 1) / _WARM_UP_STEPS, 1, (total - done) / total / _DECAYING_SHARE)
        data = self._data(done)
        loss = self._loss(_outputs(self._op, self._shape, data), self._targets(data))
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self._op.weights.values(), 1.0, foreach=True)
        for optimiser, share in ((self._muon, 1.0), (self._adam, _ADAM_SHARE)):
            optimiser.param_groups[0]["lr"] = self._schedule.learning_rate * ramp * share
            optimiser.step()
            optimiser.zero_grad()
        self.steps_done += 1
        return loss.item()

    def weights(self) -> dict[str, NDArray[np.float32]]:
        return {name: weight.detach().cpu().numpy() for name, weight in self._op.weights.items()}

    def ranges(self) -> dict[str, tuple[float, float]]:
        recorder = RangeRecorder(self._shape, self.weights(), self._device, 0)
        recorder.start()
        with torch.no_grad():
            for step in range(min(_RANGE_STEPS, self._schedule.steps)):
                _outputs(recorder, self._shape, self._data(step))
                recorder.end_batch()
        return recorder.ranges()

    def snapshot(self) -> dict[str, NDArray[Any]]:
        """Everything that `restore` needs in order to carry on exactly."""
        arrays: dict[str, NDArray[Any]] = {"steps": np.array([self.steps_done]), **self.weights()}
        for optimiser in (self._muon, self._adam):
            for name, weight in self._op.weights.items():
                for key, value in optimiser.state.get(weight, {}).items():
                    arrays[f"{name}:{key}"] = np.atleast_1d(value.cpu().numpy())
        return arrays

    def restore(self, arrays: Mapping[str, NDArray[Any]]) -> None:
        self.steps_done = int(arrays["steps"][0])
        for key, array in arrays.items():
            name, _, slot = key.partition(":")
            value = torch.tensor(array, device=self._device)
            if slot:
                optimiser = self._muon if slot == "momentum" else self._adam
                optimiser.state[self._op.weights[name]][slot] = (
                    value.squeeze() if slot == "step" else value
                )
            elif name != "steps":
                self._op.weights[name].data.copy_(value)

    def gene_loss(self, step: int) -> float:
        """The loss without the labels that differ more between annotations than between species."""
        with torch.no_grad():
            data = self._data(step)
            targets = self._targets(data)
            targets = targets._replace(
                site_traits=[traits * torch.nan for traits in targets.site_traits],
                variable=targets.variable * torch.nan,
                transcript_ends=targets.transcript_ends * torch.nan,
            )
            return self._loss(_outputs(self._op, self._shape, data), targets).item()

    def _data(self, step: int) -> Step:
        arrays = step_of(self._batches[step], self._shape.site_offsets)
        return each_array(lambda array: torch.from_numpy(array).to(self._device), arrays)

    @torch.no_grad()
    def _targets(self, step: Step) -> Targets:
        if not self._start:
            return step.targets
        taught = _outputs(self._start, self._shape, step)
        targets = with_isoforms_from(taught, step.targets)
        return targets if self._show_utrs else with_utrs_from(taught, targets)

    def _loss(self, outputs: Outputs, targets: Targets) -> Tensor:
        total = STATE_STRIDE * state_loss(outputs, targets, self._schedule.utr_weight)
        total += self._schedule.site_weight * site_loss(outputs, targets, self._schedule.utr_weight)
        return total / (self._schedule.windows * self._schedule.window_length)
