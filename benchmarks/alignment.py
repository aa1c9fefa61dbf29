"""Measure the SVM and the network's alignment signals on the Zymoseptoria alignment.

DATA holds zymoseptoria/{train,test}.{fa,gff3,maf}.gz and vertebrates/NAME.{gff3,maf}.gz. Models
and predictions are kept in --work, and one that is already there is not made again.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from pasif_micro.evaluation.metrics import evaluate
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


def run(tool: str, *arguments: object) -> float:
    """Run a microtool, and give its CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([Path(sys.executable).with_name(tool), *map(str, arguments)], check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def made(path: Path, tool: str, *arguments: object) -> Path:
    if not path.exists():
        print(f"{path.name}: {run(tool, *arguments, '-o', path):.0f} CPU s", file=sys.stderr)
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
        own = [row for row in rows if row[3] == kind]
        labels = [(row[0], row[5], int(row[1])) in sites for row in own]
        precision = average_precision_score(labels, [float(row[6]) for row in own])
        figures.append(f"{precision * sum(labels) / len(sites):.3f}")
    return figures


def windows_from(data: Path, work: Path, name: str, *options: object) -> Path:
    inputs = (data / "train.maf.gz", "--reference", REFERENCE)
    known = ("--annotation", data / "train.gff3.gz")
    return made(work / f"{name}.tsv", "msa-featurize", *inputs, *known, *options)


def svm_accuracy(data: Path, work: Path) -> None:
    usual = windows_from(data, work, "windows")
    balanced = windows_from(data, work, "windows-balanced", "--decoy-ratio", 1)
    runs: dict[str, tuple[object, ...]] = {
        f"genomes-{n}": (usual, "--genomes", names) for n, names in GENOME_CHOICES.items()
    }
    runs["one-decoy"] = (balanced,)
    runs["one-decoy-penalty-1000"] = (balanced, "--site-penalty", 1000)
    print("SVM", *KINDS, sep="\t")
    for name, arguments in runs.items():
        model = made(work / f"{name}.pasif", "svm-train", *arguments)
        inputs = (data / "test.maf.gz", "--reference", REFERENCE, "--model", model)
        bed = made(work / f"{name}.bed", "svm-score", *inputs, "--threads", 1)
        print(name, *site_precisions(bed, data / "test.gff3.gz"), sep="\t", flush=True)


def svm_speed(data: Path, work: Path) -> None:
    """Compare with an SVC that has the saved model's support vectors, and its own kernel."""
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
    whole_time = run("svm-score", *inputs, "--threads", 1, "-o", os.devnull) / len(windows)
    print(f"donors\t{len(windows)}\nsupport vectors\t{len(support)}")
    for name, values in (
        ("its own", collapsed.decision_values(windows[rows])),
        ("saved", ours[rows]),
    ):
        print(f"largest difference from SVC, {name} weights\t{np.abs(values - theirs).max():.1e}")
    print("scorer\tCPU microseconds a donor\ttimes faster than SVC")
    times = {"SVC": their_time, "quadratic form": our_time, "all of svm-score": whole_time}
    for name, seconds in times.items():
        print(f"{name}\t{seconds * 1e6:.1f}\t{their_time / seconds:.0f}", flush=True)


def network_accuracy(data: Path, work: Path, start: Path | None) -> None:
    genome, annotation = data / "test.fa.gz", data / "test.gff3.gz"
    reference = read_annotation(annotation).genes
    print("network", *KINDS, "gene F1", "exon F1", sep="\t")
    for name in ("sequence", "aligned"):
        options: dict[str, list[object]] = {"train": ["--threads", 1], "test": ["--threads", 1]}
        options["train"] += ["--from-model", start] if start else []
        if name == "aligned":
            for split, each in options.items():
                each += ["--alignment", data / f"{split}.maf.gz", "--reference", REFERENCE]
        training = (data / "train.fa.gz", data / "train.gff3.gz", *options["train"])
        model = made(work / f"{name}.pasif", "model-train", *training)
        inputs = (genome, "--model", model, *options["test"])
        sites = site_precisions(made(work / f"{name}.bed", "site-score", *inputs), annotation)
        genes = read_annotation(made(work / f"{name}.gff3", "isoform-search", *inputs)).genes
        levels = evaluate(genes, reference)
        scores = [levels[level].figures()["f1"] for level in ("gene", "exon")]
        print(name, *sites, *scores, sep="\t", flush=True)


def vertebrate_runs(data: Path, work: Path) -> None:
    """These are too small to split, so they show only that the tools run on such files."""
    print("alignment", "windows", "sites scored", sep="\t")
    for name, reference in VERTEBRATES.items():
        inputs = (data / f"{name}.maf.gz", "--reference", reference)
        known = ("--annotation", data / f"{name}.gff3.gz")
        table = made(work / f"{name}.tsv", "msa-featurize", *inputs, *known)
        model = made(work / f"{name}.pasif", "svm-train", table)
        scoring = ("--model", model, "--min-probability", 0)
        bed = made(work / f"{name}.bed", "svm-score", *inputs, *scoring)
        rows, sites = (path.read_text().count("\n") for path in (table, bed))
        print(name, rows - 1, sites, sep="\t", flush=True)


def main() -> None:
    measures: dict[str, tuple[Callable[[Path, Path], None], str]] = {
        "svm": (svm_accuracy, "zymoseptoria"),
        "speed": (svm_speed, "zymoseptoria"),
        "vertebrates": (vertebrate_runs, "vertebrates"),
        "network": (
            lambda data, work: network_accuracy(data, work, arguments.from_model),
            "zymoseptoria",
        ),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--from-model", type=Path, help="the network that model-train starts from")
    parser.add_argument("--only", choices=measures, nargs="+", default=list(measures))
    arguments: argparse.Namespace = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    with threadpool_limits(1):
        for name in arguments.only:
            measure, folder = measures[name]
            measure(arguments.data / folder, arguments.work)


if __name__ == "__main__":
    main()
