"""Train the network part of a model."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from pasif_micro.errors import PasifError, log
from pasif_micro.formats.parts import Part
from pasif_micro.model.model import Model
from pasif_micro.running import progress
from pasif_micro.sensors.net.architecture import Shape
from pasif_micro.sensors.net.channels import CHANNELS
from pasif_micro.sensors.net.description import RANGES, Weights, named_rows, shape_of, weights_of
from pasif_micro.species import SPECIES
from pasif_micro.training.net.batches import Schedule
from pasif_micro.training.stages import Stages
from pasif_micro.training.training_set import TrainingSet, main_code, summary

if TYPE_CHECKING:
    from pasif_micro.training.net.trainer import Trainer

CHECKPOINT_SECONDS = 20.0
_TRIAL_STEPS = 12


@dataclass(frozen=True)
class NetOptions:
    start_from: str | Model | Shape = "auto"  # "auto", "none", or a bundled model's name
    steps: int | None = None
    seed: int = 0
    threads: int = 1
    schedule: Schedule | None = None  # in place of the one that suits the data

    def described(self) -> list[Any]:
        """All that decides the result, as plain data."""
        start = self.start_from
        name = start.part("net").digest() if isinstance(start, Model) else repr(start)
        return [name, self.steps, self.seed, repr(self.schedule)]


def require_torch() -> None:
    try:
        import torch  # noqa: F401
    except ImportError as error:
        raise PasifError(
            "training the network needs PyTorch; install pasif-micro with its extra "
            "(pip install '.[train]'), or use model-train --sensors classic"
        ) from error


def default_schedule(gene_count: int, pretrained: bool) -> Schedule:
    """More genes can take more steps before the network learns them by rote."""
    if pretrained:
        # A few hundred genes go further when they are seen often, and much mutated each time.
        steps = int(np.interp(gene_count, (0, 400, 1800, 8800), (1200, 3000, 3000, 10_000)))
        rate, decay, mutation = (
            round(float(np.interp(gene_count, (500, 2500), ends)), 4)
            for ends in ((0.004, 0.003), (0.1, 0.04), (0.09, 0.03))
        )
        return Schedule(steps, rate, decay, windows=8, mutation_rate=mutation)
    return Schedule(int(np.clip(gene_count * 2.5, 3000, 20_000)), mutation_rate=0.04)


def train_network(
    training: TrainingSet, validation: TrainingSet, options: NetOptions, stages: Stages
) -> Model:
    """A network, and for a single genome its profile. `validation` only chooses the start."""
    require_torch()
    from pasif_micro.training.net.trainer import Trainer

    for member in training:
        member.corpus.require_genes(f"training the network{member.name and ' on ' + member.name}")
        if member.signals:
            member.signals.check_names(member.corpus.genome)
    settings: dict[str, Any] = {"genetic_code": main_code(training).number}
    if any(member.corpus.junctions for member in training):
        settings["junctions"] = True
    if signals := training[0].signals:
        settings["genomes"] = list(signals.genomes)
    with _torch_threads(options.threads):
        name, start = _starting_point(options, validation)
        shape, weights = _shape_and_weights(start, settings.get("genomes"))
        provenance = summary(training)
        schedule = options.schedule or default_schedule(provenance["genes"], bool(weights))
        schedule = replace(schedule, steps=options.steps or schedule.steps)
        log.info(f"training the network for {schedule.steps} steps, from {name}")
        trainer = Trainer(training, shape, schedule, weights, options.seed)
        if weights and trainer.new_layers:
            log.info(f"these layers are new, and start at random: {', '.join(trainer.new_layers)}")
        _run(trainer, schedule.steps, stages)
        ranges = trainer.ranges()
    arrays = {key: weight.astype(np.float16) for key, weight in trainer.weights().items()}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise PasifError("training diverged; try another --seed")
    net = Part(
        arrays,
        settings | {"shape": asdict(shape), "margin": shape.reach, "anchored": True},
        provenance | asdict(schedule) | {"seed": options.seed, "from": name},
        {array: rows for array, (rows, _) in named_rows(shape, CHANNELS).items()},
    )
    net = with_ranges(net, ranges)
    profile = {"profile": training[0].profile.part()} if len(training) == 1 else {}
    return Model({"net": net, **profile}, "the network")


def with_ranges(net: Part, ranges: dict[str, tuple[float, float]]) -> Part:
    table = np.array(list(ranges.values()), np.float32)
    return replace(net, arrays={**net.arrays, RANGES: table}, rows={**net.rows, RANGES: [*ranges]})


@contextmanager
def _torch_threads(count: int) -> Iterator[None]:
    import torch

    before = torch.get_num_threads()
    # Threads meet after every small layer, so one that shares its core holds up all the rest.
    torch.set_num_threads(min(max(count // 2, 1), 8))
    try:
        yield
    finally:
        torch.set_num_threads(before)


def _shape_and_weights(start: Part | Shape, relatives: list[str] | None) -> tuple[Shape, Weights]:
    if isinstance(start, Shape):
        return start, {}
    weights = weights_of(start, CHANNELS)
    if start.settings.get("genomes") != relatives:
        weights = {key: w for key, w in weights.items() if not key.startswith("alignment.")}
    return shape_of(start), weights


def _starting_point(options: NetOptions, validation: TrainingSet) -> tuple[str, Part | Shape]:
    from pasif_micro.training.net.trainer import Trainer

    choice = Shape() if options.start_from == "none" else options.start_from
    if isinstance(choice, Shape):
        return "random weights", choice
    if isinstance(choice, Model):
        return f"model {choice.part('net').identity()}", choice.part("net")
    if choice != "auto":
        return choice, Model.bundled(choice).part("net")
    members = [replace(member, signals=None) for member in validation]
    schedule = Schedule(_TRIAL_STEPS, mutation_rate=0.0)
    parts = {species: Model.bundled(species).part("net") for species in SPECIES}

    def loss(species: str) -> float:
        shape, weights = _shape_and_weights(parts[species], None)
        trial = Trainer(members, shape, schedule, weights, options.seed)
        return sum(trial.gene_loss(step) for step in range(_TRIAL_STEPS))

    best = min(parts, key=loss)
    return best, parts[best]


def _run(trainer: Trainer, steps: int, stages: Stages) -> None:
    if kept := stages.kept("steps"):
        trainer.restore(kept["checkpoint"].arrays)
        log.info(f"carrying on from step {trainer.steps_done}")
    saved = time.monotonic()
    with progress("training", "step", steps, trainer.steps_done) as bar:
        while trainer.steps_done < steps:
            loss = trainer.step()
            log.debug(f"step {trainer.steps_done}: loss {loss:.3f}")
            bar.update()
            if time.monotonic() - saved >= CHECKPOINT_SECONDS:
                stages.keep("steps", {"checkpoint": Part(trainer.snapshot())})
                saved = time.monotonic()
