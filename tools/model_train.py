from pathlib import Path

from pasif_micro.interface.common import (
    ALIGNMENT,
    COMPLETENESS,
    GENETIC_CODE,
    GENOME,
    MANIFEST,
    NET_OPTIONS,
    SEED,
    THREADS,
    part_output,
)
from pasif_micro.interface.declaration import ANNOTATION, TSV, Choice, Input, Output
from pasif_micro.interface.microtool import microtool


@microtool(
    "model-train",
    "Train a whole model for a species",
    "model-train genome.fa annotation.gff3 -o species.pasif",
    GENOME,
    Input(
        "annotation",
        "Known genes",
        "A few hundred are enough, and the annotation may be incomplete.",
        format=ANNOTATION,
        positional=True,
    ),
    part_output("Model"),
    Output("report", "Accuracy on the validation genes", format=TSV),
    Choice(
        "sensors",
        "Sensors",
        options={
            "net": "a neural network, which is the more accurate and takes minutes",
            "classic": "Markov models, which take seconds and need no PyTorch",
        },
        default="net",
    ),
    *NET_OPTIONS,
    GENETIC_CODE,
    COMPLETENESS,
    MANIFEST,
    *ALIGNMENT,
    SEED,
    THREADS,
    memory_mb=4096,
    needs_torch=True,
)
def tool(
    genome: Path | None,
    annotation: Path | None,
    manifest: Path | None,
    output: Path,
    report: Path | None,
    sensors: str,
    start_from: str,
    from_model: Path | None,
    junctions: Path | None,
    evidence: tuple[Path, ...],
    steps: int | None,
    genetic_code: int | None,
    completeness: str,
    alignment: Path | None,
    reference: str | None,
    seed: int,
    threads: int,
) -> None:
    """Runs every training step in turn: it culls the annotation, holds out a validation part,
    trains the sensors, and fits the graph, the ranker and the hill-climbing objective. Give the
    result to isoform-search. After an interruption, the same command carries on from where it
    stopped.
    """
    from pasif_micro import Model, train
    from pasif_micro.errors import log
    from pasif_micro.evaluation.metrics import accuracy_table
    from pasif_micro.formats.files import write_text

    _, accuracy = train(
        genome,
        annotation,
        manifest=manifest,
        sensors=sensors,
        start_from=Model.load(from_model) if from_model else start_from,
        junctions=junctions,
        evidence=evidence,
        steps=steps,
        genetic_code=genetic_code,
        completeness=completeness,
        alignment=alignment,
        reference=reference,
        seed=seed,
        threads=threads,
        output=output,
    )
    if report:
        write_text(report, accuracy_table(accuracy))
    figures = ", ".join(f"{level} {each.figures()['f1']}" for level, each in accuracy.items())
    log.info(f"F1 on the validation genes: {figures}")
