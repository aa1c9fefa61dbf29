from pathlib import Path

from pasif_micro.interface.common import GENOME, SEED, TRAINING_GENES
from pasif_micro.interface.declaration import GFF3, Output
from pasif_micro.interface.microtool import microtool


@microtool(
    "decoy-make",
    "Make false gene structures by moving splice sites",
    "decoy-make genome.fa validation.gff3 -o decoys.gff3",
    GENOME,
    TRAINING_GENES,
    Output("output", "Decoys", format=GFF3),
    SEED,
)
def tool(genome: Path, genes: Path, output: Path, seed: int) -> None:
    """Makes one decoy of each spliced gene, by moving one to five of its splice sites by up to five
    bases. These are the negative examples of the PASIF paper's perceptron; give them to featurize.
    """
    from pasif_micro.formats.gene_writer import write_genes
    from pasif_micro.training.corpus.culling import load_corpus
    from pasif_micro.training.hill_climbing.decoys import make_decoys

    write_genes(output, make_decoys(load_corpus(genome, genes), seed))
