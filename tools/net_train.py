from pathlib import Path

from pasif_micro.interface.common import (
    ALIGNMENT,
    GENOME,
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
    *NET_OPTIONS,
    *ALIGNMENT,
    SEED,
    THREADS,
    memory_mb=4096,
    needs_torch=True,
)
def tool(
    genome: Path,
    genes: Path,
    output: Path,
    validation: Path | None,
    start_from: str,
    from_model: Path | None,
    junctions: Path | None,
    steps: int | None,
    alignment: Path | None,
    reference: str | None,
    seed: int,
    threads: int,
) -> None:
    """Trains the default sensors. It takes minutes on a laptop, and uses a GPU if there is one.
    After an interruption, the same command carries on from where it stopped.
    """
    from pasif_micro.formats.annotation import read_annotation
    from pasif_micro.model.model import Model
    from pasif_micro.training.corpus.culling import cull, load_corpus
    from pasif_micro.training.corpus.junctions import with_junctions
    from pasif_micro.training.net.part import NetOptions, alignment_for, train_network

    corpus = with_junctions(load_corpus(genome, genes), junctions)
    held_out = cull(corpus.genome, read_annotation(validation))[0] if validation else corpus
    start = Model.load(from_model) if from_model else start_from
    options = NetOptions(start, steps, seed, threads, checkpoint_folder=output.parent)
    signals = alignment_for(alignment, reference)
    train_network([corpus], held_out, options, signals).save(output)
