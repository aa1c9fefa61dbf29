from pathlib import Path

from pasif_micro.interface.common import (
    ALIGNMENT,
    GENOME,
    MANIFEST,
    NET_OPTIONS,
    SEED,
    THREADS,
    TRAINING_GENES,
    part_output,
)
from pasif_micro.interface.declaration import GFF3, Input
from pasif_micro.interface.microtool import microtool


@microtool(
    "net-train",
    "Train the neural network that scores sites and coding DNA",
    "net-train genome.fa training.gff3 --validation validation.gff3 -o net.pasif",
    GENOME,
    TRAINING_GENES,
    part_output("Network"),
    Input(
        "validation",
        "Validation genes",
        "Used only to choose the weights to start from; the default is the training genes.",
        format=GFF3,
    ),
    MANIFEST,
    *NET_OPTIONS,
    *ALIGNMENT,
    SEED,
    THREADS,
    memory_mb=4096,
    needs_torch=True,
)
def tool(
    genome: Path | None,
    genes: Path | None,
    manifest: Path | None,
    output: Path,
    validation: Path | None,
    start_from: str,
    from_model: Path | None,
    junctions: Path | None,
    evidence: tuple[Path, ...],
    steps: int | None,
    alignment: Path | None,
    reference: str | None,
    seed: int,
    threads: int,
) -> None:
    """Trains the default sensors. It takes minutes on a laptop, and uses a GPU if there is one.
    After an interruption, the same command carries on from where it stopped.
    """

    from pasif_micro.errors import UsageError
    from pasif_micro.model.model import Model
    from pasif_micro.training.loading import load_training_set, with_alignment
    from pasif_micro.training.net.part import NetOptions, train_network
    from pasif_micro.training.stages import Stages
    from pasif_micro.training.training_set import digest

    if validation and manifest:
        raise UsageError("--validation is for one genome, not for --manifest")
    training = held_out = load_training_set(
        genome, genes, manifest, junctions=junctions, evidence=evidence
    )
    if validation:
        held_out = load_training_set(training[0].corpus.genome, validation, None)
    training = with_alignment(training, alignment, reference)
    options = NetOptions(Model.load(from_model) if from_model else start_from, steps, seed, threads)
    stages = Stages(output.parent, [digest([*training, *held_out]), options.described()])
    train_network(training, held_out, options, stages).save(output)
    stages.clear()
