from pathlib import Path

from pasif_micro.interface.common import GENOME, MANIFEST, SEED, TRAINING_GENES, part_output
from pasif_micro.interface.declaration import TEXT, Choice, Input, Output
from pasif_micro.interface.microtool import microtool


@microtool(
    "bssm-train",
    "Train Bayesian splice site models",
    "bssm-train genome.fa training.gff3 -o bssm.pasif --gth-output species.bssm",
    GENOME,
    TRAINING_GENES,
    part_output("Splice site models"),
    Output("gth-output", "The same models for GenomeThreader", "A .bssm file.", format=TEXT),
    Choice(
        "classes",
        "Hypotheses",
        options={"7": "true and false sites by reading frame", "2": "true and false sites"},
        default="7",
    ),
    Input(
        "gth-input",
        "Models from GenomeThreader",
        "Convert this text .bssm file instead of training.",
        format=TEXT,
        advanced=True,
    ),
    MANIFEST,
    SEED,
)
def tool(
    genome: Path | None,
    genes: Path | None,
    manifest: Path | None,
    output: Path,
    gth_output: Path | None,
    classes: str,
    gth_input: Path | None,
    seed: int,
) -> None:
    """Trains the PASIF paper's splice site sensors: first-order Markov chains over 102 bases, for
    GT donors, GC donors and AG acceptors. It takes seconds.
    """
    from pasif_micro.formats.bssm_file import read_bssm, write_bssm
    from pasif_micro.sensors.classic.bssm import site_models
    from pasif_micro.training.classic.bssm import imported_bssm, train_bssm
    from pasif_micro.training.loading import load_training_set
    from pasif_micro.training.training_set import pooled

    corpus = pooled(load_training_set(genome, genes, manifest))
    model = (
        imported_bssm(read_bssm(gth_input)) if gth_input else train_bssm(corpus, int(classes), seed)
    )
    model.save(output)
    if gth_output:
        write_bssm(gth_output, site_models(model.part("bssm")))
