from pathlib import Path

from pasif_micro.interface.common import GENOME, TRAINING_GENES, part_output
from pasif_micro.interface.microtool import microtool


@microtool(
    "imm-train",
    "Train interpolated Markov models of coding and non-coding DNA",
    "imm-train genome.fa training.gff3 -o imm.pasif",
    GENOME,
    TRAINING_GENES,
    part_output("Markov models"),
)
def tool(genome: Path, genes: Path, output: Path) -> None:
    """Trains the PASIF paper's coding sensor: chi-square interpolated Markov models of order five.
    It also learns the context of start and stop codons, and the numbers and lengths of exons that
    hill-climbing draws its seeds from. It takes seconds.
    """
    from pasif_micro.training.classic.imm import train_imm
    from pasif_micro.training.corpus.culling import load_corpus

    train_imm(load_corpus(genome, genes)).save(output)
