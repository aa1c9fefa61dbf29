"""Measure the SVM and the network's alignment signals on the Zymoseptoria alignment.

DATA holds zymoseptoria/{train,test}.{fa,gff3,maf}.gz and vertebrates/NAME.{gff3,maf}.gz. Models
and predictions are kept in --work, and one that is already there is not made again.
"""

import sys
import time
from pathlib import Path

import numpy as np
from measuring import f1, heading, main, measure, row
from sklearn.metrics import average_precision_score
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from pasif_micro.formats.aligned_genomes import ALPHABET, Cells
from pasif_micro.formats.annotation import read_annotation
from pasif_micro.formats.window_table import KINDS
from pasif_micro.genes import introns_of
from pasif_micro.model.model import Model
from pasif_micro.svm.quadratic_form import QuadraticForm
from pasif_micro.svm.sensor import SvmSensor
from pasif_micro.svm.windows import candidates, windows_at

REFERENCE = "Ztritici_IPO323"
GENOME_CHOICES = {
    1: REFERENCE,
    2: "Spasserinii_P63",
    4: "Spasserinii_P63,Zardabiliae_111,Zpseudotritici_53",
    13: "",
}
VERTEBRATES = {"ENr334": "hg18", "chr16-8way": "hg38"}
SVC_SITES = 200  # SVC would take half an hour over all sites


def made(path: Path, tool: str, *arguments: object) -> Path:
    if not path.exists():
        print(
            f"{path.name}: {measure(tool, *arguments, '-o', path).cpu:.0f} CPU s", file=sys.stderr
        )
    return path


def site_precisions(bed: Path, annotation: Path) -> list[str]:
    """Average precision against the CDS introns. A true site that the BED lacks is missed."""
    truth: dict[str, set[tuple[str, str, int]]] = {kind: set() for kind in KINDS}
    for transcript in (t for gene in read_annotation(annotation).genes for t in gene.transcripts):
        kinds = KINDS if transcript.strand == "+" else KINDS[::-1]
        for start, end in introns_of(transcript.cds):
            for kind, place in zip(kinds, (start, end - 2), strict=True):
                truth[kind].add((transcript.seqid, transcript.strand, place))
    rows = [line.split("\t") for line in bed.read_text().splitlines()]
    figures = []
    for kind, sites in truth.items():
        own = [cells for cells in rows if cells[3] == kind]
        labels = [(cells[0], cells[5], int(cells[1])) in sites for cells in own]
        precision = average_precision_score(labels, [float(cells[6]) for cells in own])
        figures.append(f"{precision * sum(labels) / len(sites):.3f}")
    return figures


def windows_from(data: Path, work: Path, name: str, *options: object) -> Path:
    inputs = (data / "train.maf.gz", "--reference", REFERENCE)
    known = ("--annotation", data / "train.gff3.gz")
    return made(work / f"{name}.tsv", "msa-featurize", *inputs, *known, *options)


def svm_accuracy(data: Path, work: Path) -> None:
    data /= "zymoseptoria"
    usual = windows_from(data, work, "windows")
    balanced = windows_from(data, work, "windows-balanced", "--decoy-ratio", 1)
    runs: dict[str, tuple[object, ...]] = {
        f"genomes-{n}": (usual, "--genomes", names) for n, names in GENOME_CHOICES.items()
    }
    runs["one-decoy"] = (balanced,)
    runs["one-decoy-penalty-1000"] = (balanced, "--site-penalty", 1000)
    heading("SVM", *KINDS)
    for name, arguments in runs.items():
        model = made(work / f"{name}.pasif", "svm-train", *arguments)
        inputs = (data / "test.maf.gz", "--reference", REFERENCE, "--model", model)
        bed = made(work / f"{name}.bed", "svm-score", *inputs, "--threads", 1)
        row(name, *site_precisions(bed, data / "test.gff3.gz"))


@threadpool_limits.wrap(1)
def svm_speed(data: Path, work: Path) -> None:
    """Compare with an SVC that has the saved model's support vectors, and its own kernel."""
    data /= "zymoseptoria"
    table = windows_from(data, work, "windows")
    model = made(work / "genomes-13.pasif", "svm-train", table)
    part = Model.load(model).part("svm")
    sensor = SvmSensor(part)
    alignment, span = sensor.read(data / "test.maf.gz", REFERENCE), sensor.models["donor"].span
    windows = np.concatenate(
        [
            windows_at(alignment, r.seqid, candidates(alignment, r, "donor"), "donor", span)
            for r in alignment.regions()
        ]
    )
    form = sensor.models["donor"].form
    form.decision_values(windows[:1])
    start = time.process_time()
    ours = form.decision_values(windows)
    our_time = (time.process_time() - start) / len(windows)

    def one_hot(letters: Cells) -> np.ndarray:
        return np.eye(len(ALPHABET))[letters].reshape(len(letters), -1)

    # Fitted to the support vectors alone, an SVM comes out the same, to within its tolerance.
    support, labels = part.arrays["donor.support"], part.arrays["donor.coefficients"] > 0
    cost = part.provenance["costs"]["donor"]
    svc = SVC(kernel="poly", degree=2, gamma=1 / support[0].size, C=cost)
    svc.fit(one_hot(support), labels)
    rows = np.random.default_rng(0).choice(len(windows), SVC_SITES, replace=False)
    features = one_hot(windows[rows])
    start = time.process_time()
    theirs = svc.decision_function(features)
    their_time = (time.process_time() - start) / SVC_SITES
    collapsed = QuadraticForm(support[svc.support_], svc.dual_coef_[0], svc.intercept_[0])

    inputs = (data / "test.maf.gz", "--reference", REFERENCE, "--model", model)
    whole_time = measure("svm-score", *inputs, "--threads", 1).cpu / len(windows)
    heading("Donors", "Support vectors", "Most difference from SVC", "With the saved weights")
    gaps = (
        np.abs(each - theirs) for each in (collapsed.decision_values(windows[rows]), ours[rows])
    )
    row(len(windows), len(support), *(f"{each.max():.1e}" for each in gaps))
    heading("Scorer", "CPU microseconds a donor", "Times faster than SVC")
    times = {"SVC": their_time, "quadratic form": our_time, "all of svm-score": whole_time}
    for name, seconds in times.items():
        row(name, round(seconds * 1e6, 1), round(their_time / seconds))


def network_accuracy(data: Path, work: Path) -> None:
    """The training chromosomes' alignment says nothing about the one that is tested."""
    data /= "zymoseptoria"
    genome, annotation = data / "test.fa.gz", data / "test.gff3.gz"
    usual = ("--threads", 1, "--reference", REFERENCE, "--alignment")
    training = (data / "train.fa.gz", data / "train.gff3.gz", *usual, data / "train.maf.gz")
    model = made(work / "aligned.pasif", "model-train", *training)
    heading("Network", *KINDS, "Gene F1", "Exon F1")
    for name, split in (("sequence", "train"), ("aligned", "test")):
        inputs = (genome, "--model", model, *usual, data / f"{split}.maf.gz")
        sites = site_precisions(made(work / f"{name}.bed", "site-score", *inputs), annotation)
        scores = f1(made(work / f"{name}.gff3", "isoform-search", *inputs), annotation)
        row(name, *sites, scores["gene"], scores["exon"])


def vertebrate_runs(data: Path, work: Path) -> None:
    """These are too small to split, so they show only that the tools run on such files."""
    data /= "vertebrates"
    heading("Alignment", "Windows", "Sites scored")
    for name, reference in VERTEBRATES.items():
        inputs = (data / f"{name}.maf.gz", "--reference", reference)
        known = ("--annotation", data / f"{name}.gff3.gz")
        table = made(work / f"{name}.tsv", "msa-featurize", *inputs, *known)
        model = made(work / f"{name}.pasif", "svm-train", table)
        scoring = ("--model", model, "--min-probability", 0)
        bed = made(work / f"{name}.bed", "svm-score", *inputs, *scoring)
        rows, sites = (path.read_text().count("\n") for path in (table, bed))
        row(name, rows - 1, sites)


if __name__ == "__main__":
    sections = {"svm": svm_accuracy, "speed": svm_speed, "vertebrates": vertebrate_runs}
    main(__doc__, sections | {"network": network_accuracy})
