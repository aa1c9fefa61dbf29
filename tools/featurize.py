from dataclasses import replace
from pathlib import Path

from pasif_micro.interface.common import ALIGNMENT, GENOME, MANIFEST, PARTS, TRAINING_GENES
from pasif_micro.interface.declaration import GFF3, TSV, Flag, Input, Output
from pasif_micro.interface.microtool import microtool


@microtool(
    "featurize",
    "Describe genes, decoys or the search's candidates by their features",
    "featurize genome.fa validation.gff3 --part bssm.pasif --part imm.pasif -o genes.tsv",
    GENOME,
    replace(
        TRAINING_GENES, label="Genes or decoys", help="From a culler, corpus-split or decoy-make."
    ),
    replace(PARTS, help="A BSSM and an IMM; for candidates, the sensors and their graph weights."),
    Output("output", "Feature table", format=TSV),
    Input("decoys", "Decoys of these genes", "Add their rows to the same table.", format=GFF3),
    Flag(
        "stringent",
        "Keep only clear genes",
        "The paper's filter: mean donor and acceptor posteriors of 0.3, and a coding posterior of "
        "0.5. A gene's decoy is dropped with it.",
    ),
    Flag(
        "candidates", "Describe the graph search's candidates", "This is the table for the ranker."
    ),
    MANIFEST,
    *ALIGNMENT,
    memory_mb=4096,
)
def tool(
    genome: Path | None,
    genes: Path | None,
    manifest: Path | None,
    part: tuple[Path, ...],
    output: Path,
    decoys: Path | None,
    stringent: bool,
    candidates: bool,
    alignment: Path | None,
    reference: str | None,
) -> None:
    """By default, each spliced gene or decoy gets the PASIF paper's six features: the mean
    posterior and the mean rho of its donors and of its acceptors, its coding posterior, and its
    zeta.

    With --candidates, the graph search runs on the genes' regions, and each isoform that it
    proposes gets a row that says how it differs from the primary and whether it is annotated.
    """
    from pasif_micro.errors import UsageError
    from pasif_micro.formats.feature_table import write_table
    from pasif_micro.model.model import Model
    from pasif_micro.training.hill_climbing.decoys import load_structures
    from pasif_micro.training.hill_climbing.structure_table import structure_table
    from pasif_micro.training.loading import load_training_set, with_alignment
    from pasif_micro.training.ranker.candidate_table import candidate_table
    from pasif_micro.training.scored_corpus import scored_set

    model = Model.load(*part)
    if candidates:
        if decoys or stringent:
            raise UsageError("--decoys and --stringent do not apply to --candidates")
        members = load_training_set(genome, genes, manifest, usual_code=model.code.number)
        members = with_alignment(members, alignment, reference, model)
        table = candidate_table(model, scored_set(model, members))
    elif genome and genes and not manifest:
        sequences, structures = load_structures(
            genome, [genes, *filter(None, [decoys])], model.code.number
        )
        table = structure_table(model, sequences, structures, stringent)
    else:
        raise UsageError("give a genome and its genes; --manifest is for --candidates")
    write_table(output, table)
