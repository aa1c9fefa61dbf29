from pathlib import Path

from pasif_micro.interface.common import SEED
from pasif_micro.interface.declaration import GFF3, Input, Integer, Number, Output
from pasif_micro.interface.microtool import microtool


@microtool(
    "corpus-split",
    "Split training genes into a training part and a validation part",
    "corpus-split genes.gff3 -o training.gff3 --validation validation.gff3",
    Input(
        "genes", "Training genes", "From gff-culler or gthxml-culler.", format=GFF3, positional=True
    ),
    Output("output", "Training part", format=GFF3),
    Output("validation", "Validation part", format=GFF3),
    Number(
        "share",
        "Share of genes to hold out",
        "The default is a fifth of a small set or an eighth of a large one, up to 2,000 genes "
        "or about 30 Mb.",
        minimum=0.001,
        maximum=0.999,
    ),
    Integer(
        "folds",
        "Number of folds",
        "Cut disjoint folds instead of a share.",
        minimum=2,
        advanced=True,
    ),
    Integer("fold", "Fold to hold out", default=1, minimum=1, advanced=True),
    SEED,
)
def tool(
    genes: Path,
    output: Path,
    validation: Path | None,
    share: float | None,
    folds: int | None,
    fold: int,
    seed: int,
) -> None:
    """Splits by place on the genome, in blocks of neighbouring genes, so that isoforms and tandem
    copies stay on one side. Train the sensors on the training part; fit the graph and the ranker on
    the validation part, which the sensors have not seen.
    """
    from pasif_micro.errors import UsageError
    from pasif_micro.training.corpus.splitting import read_culled, split_fold, split_for_validation

    if (folds and share) or fold > (folds or 1):
        raise UsageError("give either --share, or --folds with a --fold that is no greater")
    corpus = read_culled(genes)
    if folds:
        training, held_out = split_fold(corpus, fold - 1, folds, seed)
    else:
        training, held_out = split_for_validation(corpus, share, seed)
    training.save(output)
    if validation:
        held_out.save(validation)
