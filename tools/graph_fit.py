from dataclasses import replace
from pathlib import Path

from pasif_micro.interface.common import (
    ALIGNMENT,
    EVIDENCE_FILES,
    GENOME,
    MANIFEST,
    PARTS,
    TRAINING_GENES,
    part_output,
)
from pasif_micro.interface.declaration import MODEL, Flag, Input, Integer
from pasif_micro.interface.microtool import microtool


@microtool(
    "graph-fit",
    "Fit the splice graph's weights to trained sensors",
    "graph-fit genome.fa validation.gff3 --part net.pasif -o graph.pasif",
    GENOME,
    replace(
        TRAINING_GENES, label="Validation genes", help="Genes that the sensors were not trained on."
    ),
    replace(
        PARTS, label="Sensors", help="A network; or a BSSM and an IMM, each with its own option."
    ),
    part_output("Graph weights"),
    EVIDENCE_FILES,
    Integer(
        "max-intron",
        "Longest intron to predict",
        "The default is 12 times the 99th percentile of these genes' introns, and at least 5,000.",
        minimum=100,
        maximum=2_000_000,
        advanced=True,
    ),
    Flag(
        "fit-variants",
        "Also learn how isoforms differ",
        "It takes thousands of genes with alternatives; fit the ranker on other genes afterwards.",
        advanced=True,
    ),
    Input(
        "from-model",
        "Model that knows how isoforms differ",
        "The default is what the bundled species have taught.",
        format=MODEL,
        advanced=True,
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
    evidence: tuple[Path, ...],
    max_intron: int | None,
    fit_variants: bool,
    from_model: Path | None,
    alignment: Path | None,
    reference: str | None,
) -> None:
    """Learns how much to believe each sensor, and how long exons and introns are. It also writes a
    part for UTRs, if the network and the genes both have them, and a part for any evidence.

    How isoforms differ is copied from another model, unless you ask for it to be learnt.
    """
    from pasif_micro.errors import UsageError
    from pasif_micro.model.model import Model
    from pasif_micro.training.graph.part import fit_graph, variant_weights_of
    from pasif_micro.training.loading import load_training_set, with_alignment
    from pasif_micro.training.scored_corpus import scored_set

    if fit_variants and from_model:
        raise UsageError("give --fit-variants or --from-model, not both")
    sensors, start = Model.load(*part), Model.load(from_model) if from_model else None
    members = load_training_set(
        genome, genes, manifest, evidence=evidence, usual_code=sensors.code.number
    )
    scored = scored_set(sensors, with_alignment(members, alignment, reference, sensors))
    variants = None if fit_variants else variant_weights_of(start)
    fit_graph(sensors, scored, variants, max_intron).save(output)
