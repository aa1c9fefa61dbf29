from pathlib import Path

from pasif_micro.interface.common import SEED, part_output
from pasif_micro.interface.declaration import TSV, Input, Integer, Number, Output
from pasif_micro.interface.microtool import microtool
from pasif_micro.tools.msa_featurize import GENOMES, genome_names


def _cost(kind: str, default: float) -> Number:
    label, meaning = f"Cost of an error on {kind}s", "This is the SVM's C."
    return Number(
        f"{kind}-cost", label, meaning, default=default, minimum=0.001, maximum=1000, advanced=True
    )


@microtool(
    "svm-train",
    "Train splice site SVMs on windows of a multiple alignment",
    "svm-train windows.tsv -o svm.pasif --report accuracy.tsv",
    Input("windows", "Windows", "From msa-featurize.", format=TSV, positional=True),
    part_output("SVMs"),
    Output("report", "Accuracy on the held-out windows", format=TSV),
    GENOMES,
    _cost("donor", 0.5),
    _cost("acceptor", 1.0),
    Number(
        "site-penalty",
        "How many times worse a missed site is than an accepted decoy",
        "Bayer and Davydov used 1000.",
        default=1.0,
        minimum=0.001,
        maximum=10_000,
        advanced=True,
    ),
    Number(
        "test-share",
        "Share of the windows held out",
        default=0.3,
        minimum=0.1,
        maximum=0.5,
        advanced=True,
    ),
    Integer(
        "max-windows",
        "Most windows of each kind to use",
        "A larger table is sampled. Memory is about 12 bytes times the square of this.",
        default=15_000,
        minimum=20,
        maximum=50_000,
        advanced=True,
    ),
    SEED,
    memory_mb=4096,
)
def tool(
    windows: Path,
    output: Path,
    report: Path | None,
    genomes: str | None,
    donor_cost: float,
    acceptor_cost: float,
    site_penalty: float,
    test_share: float,
    max_windows: int,
    seed: int,
) -> None:
    """Trains one quadratic-kernel SVM for donors and one for acceptors. Windows held out of a first
    fit measure accuracy and calibrate probabilities to the real rarity of sites; the saved model
    is then fitted to all windows. Give it to svm-score.
    """
    from pasif_micro.errors import log
    from pasif_micro.formats.files import write_text
    from pasif_micro.formats.model_file import write_parts
    from pasif_micro.formats.window_table import read_windows
    from pasif_micro.training.svm.fitting import SvmOptions, held_out_table, train_svm

    costs = {"donor": donor_cost, "acceptor": acceptor_cost}
    options = SvmOptions(costs, site_penalty, test_share, max_windows, seed)
    part, held_out = train_svm(read_windows(windows), genome_names(genomes), options)
    write_parts(output, {"svm": part})
    if report:
        write_text(report, held_out_table(held_out))
    log.info("accuracy on the held-out windows\n" + held_out_table(held_out).rstrip())
