"""Train the network part of a model."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pasif_micro.errors import PasifError, log
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.model_file import Part, read_parts, write_parts
from pasif_micro.formats.staging import staged
from pasif_micro.model.model import Model, check_alignment_options
from pasif_micro.running import progress
from pasif_micro.sensors.net.architecture import Shape
from pasif_micro.species import SPECIES
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.net.labels import LabelledGenome

if TYPE_CHECKING:
    from pasif_micro.evidence.alignment import AlignmentSignals
    from pasif_micro.training.net.trainer import Schedule, Trainer

CHECKPOINT_SECONDS = 20.0
_TRIAL_STEPS = 12


@dataclass(frozen=True)
class NetOptions:
    start_from: "str | Model" = "auto"  # "auto", "none", a bundled species, or a model
    steps: int | None = None
    seed: int = 0
    threads: int = 1
    checkpoint_folder: FilePath | None = None
    schedule: "Schedule | None" = None  # in place of the one that suits the data


def require_torch() -> None:
    try:
        import torch  # noqa: F401
    except ImportError as error:
        raise PasifError(
            "training the network needs PyTorch; install pasif-micro with its extra "
            "(pip install '.[train]'), or use model-train --sensors classic"
        ) from error


def alignment_for(path: FilePath | None, reference: str | None) -> "AlignmentSignals | None":
    check_alignment_options(path, reference)
    if path is None or reference is None:
        return None
    from pasif_micro.evidence.alignment import AlignmentSignals

    return AlignmentSignals.read(path, reference)


def default_schedule(gene_count: int, pretrained: bool) -> "Schedule":
    """More genes can take more steps before the network learns them by rote."""
    from pasif_micro.training.net.trainer import Schedule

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
    corpora: Sequence[Corpus],
    validation: Corpus,
    options: NetOptions,
    signals: "AlignmentSignals | None" = None,
) -> Model:
    """Each corpus gets an equal share of the training windows."""
    require_torch()
    from pasif_micro.training.net.trainer import Trainer

    corpus = corpora[0]
    corpus.require_genes("training the network")
    if signals:
        signals.check_names(corpus.genome)
    with _torch_threads(options.threads):
        name, start = _starting_part(options, validation)
        shape = Shape(**start.settings["shape"]) if start else Shape()
        schedule = options.schedule or default_schedule(len(corpus.genes), start is not None)
        schedule = replace(schedule, steps=options.steps or schedule.steps)
        settings = {"genetic_code": corpus.code.number, "shape": asdict(shape)}
        if all(each.junctions for each in corpora):
            settings["junctions"] = True
        if signals:
            settings["genomes"] = list(signals.genomes)
        weights = dict(start.arrays) if start else {}
        if start and start.settings.get("genomes") != settings.get("genomes"):
            weights = {key: w for key, w in weights.items() if not key.startswith("evidence.")}
        provenance = corpus.summary() | asdict(schedule) | {"seed": options.seed, "from": name}
        log.info(f"training the network for {schedule.steps} steps, from {name}")
        genomes = [LabelledGenome(each) for each in corpora]
        trainer = Trainer(genomes, shape, schedule, weights, options.seed, signals)
        run = Part(weights, settings | provenance | {"data": trainer.data_digest()})
        _run(trainer, schedule.steps, options.checkpoint_folder, run.digest())
    arrays = {key: weight.astype(np.float16) for key, weight in trainer.weights().items()}
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise PasifError("training diverged; try another --seed")
    return Model({"net": Part(arrays, settings, provenance)}, "the network")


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


def _starting_part(options: NetOptions, validation: Corpus) -> tuple[str, Part | None]:
    from pasif_micro.training.net.trainer import Schedule, Trainer

    choice = options.start_from
    if isinstance(choice, Model):
        return f"model {choice.part('net').digest()}", choice.part("net")
    if choice != "auto":
        return (
            ("random weights", None)
            if choice == "none"
            else (choice, Model.bundled(choice).part("net"))
        )
    genome, schedule = LabelledGenome(validation), Schedule(_TRIAL_STEPS, mutation_rate=0.0)
    parts = {species: Model.bundled(species).part("net") for species in SPECIES}

    def loss(species: str) -> float:
        shape = Shape(**parts[species].settings["shape"])
        trial = Trainer([genome], shape, schedule, parts[species].arrays, options.seed)
        return sum(trial.gene_loss(step) for step in range(_TRIAL_STEPS))

    best = min(parts, key=loss)
    return best, parts[best]


def _run(trainer: "Trainer", steps: int, folder: FilePath | None, run_digest: str) -> None:
    """Train, keeping a checkpoint whose name ties it to these data and settings."""
    checkpoint = None if folder is None else Path(folder, f".pasif-checkpoint-{run_digest}")
    if checkpoint and checkpoint.exists():
        trainer.restore(read_parts(checkpoint)["checkpoint"].arrays)
        log.info(f"carrying on from step {trainer.steps_done}")
    saved = time.monotonic()
    with progress("training", "step", steps, trainer.steps_done) as bar:
        while trainer.steps_done < steps:
            trainer.step()
            bar.update()
            if checkpoint and time.monotonic() - saved >= CHECKPOINT_SECONDS:
                with staged(checkpoint) as scratch:
                    write_parts(scratch, {"checkpoint": Part(trainer.snapshot())})
                saved = time.monotonic()
    if checkpoint:
        checkpoint.unlink(missing_ok=True)
