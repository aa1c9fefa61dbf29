"""What the benchmarks share: running a command under measurement, and scoring its genes."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from pasif_micro.evaluation.inputs import read_genes
from pasif_micro.evaluation.metrics import Accuracy, LenientAccuracy, evaluate
from pasif_micro.evaluation.utrs import utr_levels
from pasif_micro.genes import Gene

Section = Callable[[Path, Path], None]


class Usage(NamedTuple):
    cpu: float  # seconds
    wall: float
    memory: int  # peak megabytes


def measure(*command: object, stdout: Path | None = None) -> Usage:
    """Run a command, preferring the programs installed beside this Python."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with tempfile.NamedTemporaryFile("r") as report, open(stdout or os.devnull, "wb") as out:
        # GNU time starts the command from a small process, so the peak is the command's own.
        timed = ["time", "-o", report.name, "-f", "%U %S %M", *map(str, command)]
        began = time.perf_counter()
        result = subprocess.run(
            timed, stdout=out, stderr=subprocess.PIPE, env=os.environ | {"PATH": path}
        )
        wall = time.perf_counter() - began
        if result.returncode:
            sys.exit(f"{' '.join(timed[5:])} failed:\n{result.stderr.decode()}")
        user, system, kilobytes = map(float, report.read().split())
    return Usage(user + system, wall, round(kilobytes / 1024))


def genes_in(path: Path) -> list[Gene]:
    return read_genes(path).genes


def levels_of(
    predicted: Path, reference: Path, given: Path | None = None
) -> dict[str, Accuracy | LenientAccuracy]:
    ours, theirs = genes_in(predicted), genes_in(reference)
    return evaluate(ours, theirs, genes_in(given) if given else None) | utr_levels(ours, theirs)


def f1(predicted: Path, reference: Path, given: Path | None = None) -> dict[str, float]:
    levels = levels_of(predicted, reference, given)
    return {level: accuracy.figures()["f1"] for level, accuracy in levels.items()}


def added_f1(folder: Path, work: Path, *model: object) -> list[float]:
    """With each gene's longest CDS given, and then with any one of its isoforms."""
    figures, out = [], work / "added.gff3"
    for name in ("primary", "random"):
        given = folder / f"test.{name}.gff3.gz"
        measure("isoform-search", folder / "test.fa.gz", *model, "--annotation", given, "-o", out)
        figures.append(f1(out, folder / "test.gff3.gz", given)["added"])
    return figures


def row(*cells: object) -> None:
    texts = (
        f"{cell:.2f}".rstrip("0").rstrip(".") if isinstance(cell, float) else str(cell)
        for cell in cells
    )
    print("| " + " | ".join(texts) + " |", flush=True)


def heading(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def main(
    description: str | None, sections: Mapping[str, Section], default: Iterable[str] = ()
) -> None:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path, help="holds SPECIES/train.* and SPECIES/test.*")
    parser.add_argument(
        "--only", nargs="+", choices=list(sections), default=list(default or sections)
    )
    parser.add_argument("--work", type=Path, help="keep the files made here")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.work or Path(scratch)
        work.mkdir(parents=True, exist_ok=True)
        for name in arguments.only:
            sections[name](arguments.data.resolve(), work.resolve())
