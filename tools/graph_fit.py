from dataclasses import replace
from pathlib import Path

from pasif_micro.interface.common import ALIGNMENT, GENOME, PARTS, TRAINING_GENES, part_output
from pasif_micro.interface.declaration import Integer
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
    Integer(
        "max-intron",
        "Longest intron to predict",
        "The default is 12 times the 99th percentile of these genes' introns.",
        minimum=100,
        maximum=2_000_000,
        advanced=True,
    ),
    *ALIGNMENT,
    memory_mb=4096,
)
def tool(
    genome: Path,
    genes: Path,
    part: tuple[Path, ...],
    output: Path,
    max_intron: int | None,
    alignment: Path | None,
    reference: str | None,
) -> None:
    """Learns how much to believe each sensor, how long exons and introns are, and how isoforms
    differ from one another in this species.
    """
    from pasif_micro.model.model import Model
    from pasif_micro.training.corpus.culling import load_corpus
    from pasif_micro.training.graph.part import fit_graph, score_corpus

    sensors = Model.load(*part)
    corpus = load_corpus(genome, genes, sensors.code.number)
    batches = score_corpus(sensors, corpus, sensors.alignment_signals(alignment, reference))
    fit_graph(sensors, corpus, batches, max_intron).save(output)
