from pathlib import Path

from pasif_micro.interface.common import GENOME, MANIFEST, TRAINING_GENES, part_output
from pasif_micro.interface.microtool import microtool


@microtool(
    "imm-train",
    "Train interpolated Markov models of coding and non-coding DNA",
    "imm-train genome.fa training.gff3 -o imm.pasif",
    GENOME,
    TRAINING_GENES,
    part_output("Markov models"),
    MANIFEST,
)
def tool(genome: Path | None, genes: Path | None, manifest: Path | None, output: Path) -> None:
    """Trains the PASIF paper's coding sensor: chi-square interpolated Markov models of order five.
    It also learns the context of start and stop codons, and the numbers and lengths of exons that
    hill-climbing draws its seeds from. It takes seconds.
    """
    from pasif_micro.training.classic.imm import train_imm
    from pasif_micro.training.loading import load_training_set
    from pasif_micro.training.training_set import pooled

    train_imm(pooled(load_training_set(genome, genes, manifest))).save(output)
