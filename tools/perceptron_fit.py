from pathlib import Path

from pasif_micro.interface.common import SEED, part_output
from pasif_micro.interface.declaration import MODEL, TSV, Choice, Flag, Input, Integer, Output
from pasif_micro.interface.microtool import microtool


@microtool(
    "perceptron-fit",
    "Fit the perceptron that ranks gene structures",
    "perceptron-fit genes.tsv decoys.tsv -o objective.pasif --report folds.tsv",
    Input(
        "tables", "Feature tables", "From featurize.", format=TSV, positional=True, multiple=True
    ),
    part_output("Perceptron"),
    Output("report", "Cross-validation", format=TSV),
    Choice(
        "unit",
        "Output unit",
        options={"sigmoid": "0 to 1", "linear": "-1 to +1"},
        default="sigmoid",
    ),
    Choice(
        "loss",
        "Loss",
        options={
            "squared": "the default for genes and decoys",
            "log": "the default for candidates",
        },
        advanced=True,
    ),
    Integer(
        "hidden",
        "Hidden units",
        "The default is none for genes and decoys, and 24 for candidates.",
        minimum=0,
        maximum=256,
        advanced=True,
    ),
    Integer("folds", "Cross-validation folds", default=5, minimum=2, maximum=100, advanced=True),
    Flag("from-scratch", "Do not start from the bundled ranker", advanced=True),
    Input("from-model", "Model whose ranker to start from", format=MODEL, advanced=True),
    SEED,
)
def tool(
    tables: tuple[Path, ...],
    output: Path,
    report: Path | None,
    unit: str,
    loss: str | None,
    hidden: int | None,
    folds: int,
    from_scratch: bool,
    from_model: Path | None,
    seed: int,
) -> None:
    """Tables of genes and decoys give the objective that hill-climbing follows. A table of
    candidates gives the ranker of the graph search, whose output is the probability that an isoform
    is real.

    Accuracy is measured by cross-validation, in which a gene and its decoys or candidates stay in
    one fold.
    """
    from pasif_micro.errors import UsageError, log
    from pasif_micro.formats.feature_table import joined, read_table
    from pasif_micro.formats.files import write_text
    from pasif_micro.model.model import Model
    from pasif_micro.training.ranker.fitting import fit_table, fold_table, starting_ranker

    table = joined([read_table(path) for path in tables])
    if from_scratch and from_model:
        raise UsageError("give --from-scratch or --from-model, not both")
    base = None if from_scratch else starting_ranker(Model.load(from_model) if from_model else None)
    fitted = fit_table(table, base, unit, loss, hidden, folds, seed)
    fitted.model.save(output)
    if report:
        write_text(report, fold_table(fitted.folds))
    log.info(
        "cross-validation\n" + fold_table([f for f in fitted.folds if f.fold == "all"]).rstrip()
    )
