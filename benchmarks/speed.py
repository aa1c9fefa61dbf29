"""The search's speed on 24 Mb of Arabidopsis, beside the peers; and what 8-bit arithmetic costs.

"race" takes about an hour, most of it AUGUSTUS's. "threads" needs two idle cores.
"""

import gzip
from pathlib import Path

import numpy as np
from accuracy import augustus_command, search, snap_command
from measuring import Usage, genes_in, heading, levels_of, main, measure, row

from pasif_micro.evaluation.metrics import Accuracy
from pasif_micro.model.model import Model
from pasif_micro.sensors.net.description import RANGES
from pasif_micro.species import SPECIES

REPEATS = 5


def chromosome(data: Path, work: Path) -> Path:
    genome = work / "chromosome.fa"
    genome.write_bytes(gzip.decompress((data / "arabidopsis" / "train.fa.gz").read_bytes()))
    return genome


def in_turn(commands: dict[str, list[object]]) -> dict[str, Usage]:
    """The medians of runs that alternate, so that a machine's moods fall on all alike."""
    runs = [[measure(*command) for command in commands.values()] for _ in range(REPEATS)]
    return dict(zip(commands, map(Usage._make, np.median(runs, 0).tolist()), strict=True))


def race(data: Path, work: Path) -> None:
    genome = chromosome(data, work)
    ours = ["isoform-search", genome, "--threads", 1]
    measure("isoform-search", data / "arabidopsis" / "test.fa.gz")  # so that nothing compiles later
    commands = {f"--species {name}": [*ours, "--species", name] for name in SPECIES}
    commands |= {"no species": ours, "SNAP": snap_command("A.thaliana", genome)}
    runs = {name: measure(*command) for name, command in commands.items()}
    slowest = measure(*augustus_command("arabidopsis", "isoform mode", genome))
    heading("Program", "CPU s", "Peak MB", "Times faster than AUGUSTUS")
    for name, used in (runs | {"AUGUSTUS, isoform mode": slowest}).items():
        row(name, round(used.cpu, 1), round(used.memory), round(slowest.cpu / used.cpu))


def extras(data: Path, work: Path) -> None:
    usual = ["isoform-search", chromosome(data, work), "--species", "arabidopsis", "--threads", 1]
    runs = in_turn(
        {
            "the default": [*usual, "-o", work / "with.gff3"],
            "--no-utrs": [*usual, "--no-utrs", "-o", work / "without.gff3"],
            "with RNA-seq": [*usual, "--evidence", data / "arabidopsis" / "train.hints.gff.gz"],
        }
    )
    heading("Run", "CPU s", "Peak MB")
    for name, used in runs.items():
        row(name, round(used.cpu, 1), round(used.memory))
    coding = [
        sorted((t.id, t.cds) for gene in genes_in(work / name) for t in gene.transcripts)
        for name in ("with.gff3", "without.gff3")
    ]
    print(f"\nThe CDSs are the same with and without UTRs: {coding[0] == coding[1]}")


def threads(data: Path, work: Path) -> None:
    usual = ["isoform-search", chromosome(data, work), "--species", "arabidopsis", "--threads"]
    runs = in_turn({str(count): [*usual, count] for count in (1, 2)})
    heading("Threads", "Wall s", "CPU s", "Times faster")
    for name, used in runs.items():
        row(name, used.wall, used.cpu, runs["1"].wall / used.wall)


def eight_bits(data: Path, work: Path) -> None:
    """A network with no ranges runs in floating point."""
    totals = {"8 bits": np.zeros(3, int), "floating point": np.zeros(3, int)}
    for species in ("arabidopsis", "fly", "worm"):
        model, folder = Model.bundled(species), data / species
        net = model.part("net")
        exact = net.in_another_form(arrays={k: a for k, a in net.arrays.items() if k != RANGES})
        for name, part in zip(totals, (net, exact), strict=True):
            Model(model.parts | {"net": part}).save(work / "model.pasif")
            search(folder, work / "genes.gff3", "--model", work / "model.pasif")
            totals[name] += levels_of(work / "genes.gff3", folder / "test.gff3.gz")["gene"]
    heading("Arithmetic", "Gene F1, over Arabidopsis, fly and worm")
    for name, counts in totals.items():
        row(name, Accuracy(*counts.tolist()).figures()["f1"])


if __name__ == "__main__":
    sections = (race, extras, threads, eight_bits)
    main(__doc__, {section.__name__.replace("_", "-"): section for section in sections})
