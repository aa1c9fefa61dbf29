"""Fit the network's weights to labelled windows."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pasif_micro.dna import N, Stretch
from pasif_micro.sensors.net import architecture
from pasif_micro.sensors.net.architecture import Shape
from pasif_micro.sensors.net.inputs import motif_flags, network_inputs
from pasif_micro.sensors.scores import Signals, Trait
from pasif_micro.sensors.track import SignalSource
from pasif_micro.training.net import labels
from pasif_micro.training.net.labels import IGNORED, Example, LabelledGenome
from pasif_micro.training.net.losses import (
    Outputs,
    Targets,
    site_loss,
    state_loss,
    with_isoforms_from,
)
from pasif_micro.training.net.muon import Muon
from pasif_micro.training.net.torch_backend import TorchOperations

Weights = Mapping[str, NDArray[np.floating]]

_STATE_STRIDE = 5  # neighbouring bases say the same, so the state loss samples them
_SITE_ROUNDING = 512  # few distinct tensor sizes let PyTorch reuse its kernels


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float = 0.01
    weight_decay: float = 0.05
    windows: int = 6
    window_length: int = 6912
    site_weight: float = 200.0
    mutation_rate: float = 0.03


class Trainer:
    """One training run. Each step's data follows from the seed and the step's number alone."""

    def __init__(
        self,
        genomes: Sequence[LabelledGenome],
        shape: Shape,
        schedule: Schedule,
        initial: Weights,
        seed: int,
        signals: SignalSource | None = None,
    ) -> None:
        self._genomes, self._shape, self._schedule = genomes, shape, schedule
        self._seed, self._signals = seed, signals
        self._code = genomes[0].corpus.code
        self._flags = motif_flags(self._code)
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._op = TorchOperations(initial, self._device, seed)
        # One isoform a gene says nothing of the others, so the starting network speaks for them.
        self._teacher = None
        if initial and not any(genome.shows_isoforms for genome in genomes):
            self._teacher = TorchOperations(initial, self._device, seed)
        self.steps_done = 0
        self._outputs(0)  # creates the weights
        named = self._op.weights
        hidden = [n for n, w in named.items() if w.dim() == 2 and "put" not in n]
        others = [weight for name, weight in named.items() if name not in hidden]
        self._optimisers = (
            Muon([named[name] for name in hidden], schedule.weight_decay),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
        )

    def step(self) -> float:
        done, total = self.steps_done, self._schedule.steps
        rate = self._schedule.learning_rate * min((done + 1) / 50, 1, (total - done) / total / 0.8)
        loss = self._loss(*self._outputs(done))
        loss.backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(self._op.weights.values(), 1.0, foreach=True)
        for optimiser, share in zip(self._optimisers, (1.0, 0.6), strict=True):
            optimiser.param_groups[0]["lr"] = rate * share
            optimiser.step()
            optimiser.zero_grad()
        self.steps_done += 1
        return loss.item()

    def data_digest(self) -> str:
        """A fingerprint of the first batches, which any change of the data is likely to alter."""
        batches = (self._batch(step) for step in range(8))
        arrays = (a for batch, signals in batches for a in (*batch, signals) if a is not None)
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()

    def weights(self) -> dict[str, NDArray[np.float32]]:
        return {name: weight.detach().cpu().numpy() for name, weight in self._op.weights.items()}

    def snapshot(self) -> dict[str, NDArray[Any]]:
        """Everything that `restore` needs in order to carry on exactly."""
        arrays: dict[str, NDArray[Any]] = {"steps": np.array([self.steps_done]), **self.weights()}
        for optimiser in self._optimisers:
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
                optimiser = self._optimisers[slot != "momentum"]
                optimiser.state[self._op.weights[name]][slot] = (
                    value.squeeze() if slot == "step" else value
                )
            elif name != "steps":
                self._op.weights[name].data.copy_(value)

    def _batch(self, step: int) -> tuple[Example, Signals | None]:
        random = np.random.default_rng([self._seed, step])
        count, length = self._schedule.windows, self._schedule.window_length
        examples, signals = [], []
        for index in range(step * count, (step + 1) * count):
            genome = self._genomes[index // 2 % len(self._genomes)]
            window = genome.draw(random, length, on_site=index % 2 == 0)
            example = genome.example(window, length)
            rate = self._schedule.mutation_rate * 2 * random.random()
            labels.mutate(example, rate, self._code.certain_stops, random)
            # Short contigs are padded with N in prediction, so some windows end that way too.
            if random.random() < 0.2:
                end = length - int(random.integers(1, self._shape.cell))
                example.bases[end:], example.states[end:], example.sites[:, end:] = (
                    N,
                    IGNORED,
                    IGNORED,
                )
            examples.append(example)
            if self._signals:
                # Some windows lose their alignment, so that the sequence alone stays enough.
                sequence, end = genome.corpus.genome[window.seqid], window.start + length
                aligned = self._signals(
                    Stretch(window.seqid, sequence, window.strand, window.start, end)
                )
                signals.append(aligned * np.uint8(random.random() > 0.15))
        batch = Example(*map(np.stack, zip(*examples, strict=True)))
        return batch, np.stack(signals) if signals else None

    def gene_loss(self, step: int) -> float:
        """The loss without the labels that differ more between annotations than between species."""
        with torch.no_grad():
            outputs, targets = self._outputs(step)
            unknown = [traits * torch.nan for traits in targets.site_traits]
            targets = targets._replace(site_traits=unknown, variable=targets.variable * torch.nan)
            return self._loss(outputs, targets).item()

    def _loss(self, outputs: Outputs, targets: Targets) -> Tensor:
        total = _STATE_STRIDE * state_loss(outputs, targets)
        total += self._schedule.site_weight * site_loss(outputs, targets)
        return total / (self._schedule.windows * self._schedule.window_length)

    def _outputs(self, step: int) -> tuple[Outputs, Targets]:
        batch, signals = self._batch(step)
        inputs = network_inputs(batch.bases, self._code, self._flags)
        labelled = [_site_labels(batch, kind, at) for kind, at in enumerate(inputs.candidates)]
        inputs = inputs._replace(candidates=[places for places, _, _ in labelled])
        first = step % _STATE_STRIDE
        sample = slice(first, batch.bases.size - _STATE_STRIDE + 1 + first, _STATE_STRIDE)

        def tensor(array: NDArray[Any]) -> Tensor:
            return torch.from_numpy(array).to(self._device)

        nearby = [tensor(places) for places in inputs.neighbourhoods(self._shape.site_offsets)]

        def run(op: TorchOperations) -> Outputs:
            features, sites = architecture.network(
                *(op, self._shape, tensor(inputs.codons), tensor(inputs.stop_distances), nearby),
                None if signals is None else tensor(signals),
            )
            features = features.flatten(0, 1)[sample].contiguous()
            states = architecture.state_head(op, features)
            extra = op.dense("extra.output", features, architecture.EXTRA_STATES, gain=0.3)
            return Outputs(sites, states, extra)

        variable = batch.variable.ravel()[sample]
        targets = Targets(
            [tensor(classes) for _, classes, _ in labelled],
            [tensor(traits) for _, _, traits in labelled],
            tensor(batch.states.ravel()[sample].astype(np.int64)),
            tensor(np.where(variable == IGNORED, np.nan, variable).astype(np.float32)),
        )
        if self._teacher:
            with torch.no_grad():
                targets = with_isoforms_from(run(self._teacher), targets)
        return run(self._op), targets


def _site_labels(
    batch: Example, kind: int, places: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.integer], NDArray[np.float32]]:
    """The places of one kind of site, padded to a round number, with their classes and traits."""
    padding = _SITE_ROUNDING - len(places) % _SITE_ROUNDING
    classes = np.append(batch.sites[:, kind].ravel()[places], [IGNORED] * padding)
    places = np.append(places, [batch.bases.size - 1] * padding)
    traits = batch.traits.reshape(-1, len(Trait))[places]
    traits[classes == IGNORED] = np.nan
    if architecture.SITE_KINDS[kind] in ("start", "stop"):
        traits[:, Trait.COVERED :] = np.nan
    return places, classes, traits
