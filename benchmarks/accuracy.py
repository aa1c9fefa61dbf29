"""Accuracy, CPU time and peak memory on each species' test set, beside AUGUSTUS and SNAP.

The peers are Debian's augustus, augustus-data and snap. By default they run on Arabidopsis alone,
since AUGUSTUS's isoform mode takes a minute for each megabase; "all-peers" runs them everywhere.
"""

import gzip
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from measuring import Usage, added_f1, f1, heading, main, measure, row

from pasif_micro.evaluation.inputs import read_genes
from pasif_micro.formats.fasta import read_genome
from pasif_micro.formats.gff import read_rows
from pasif_micro.genes import Transcript, introns_of

PEER_MODELS = {
    "arabidopsis": ("arabidopsis", "A.thaliana"),
    "fly": ("fly", "D.melanogaster"),
    "worm": ("caenorhabditis", "C.elegans"),
    "human": ("human", "mam46"),
}
SPECIES = tuple(PEER_MODELS)
AUGUSTUS_MODES = {
    "isoform mode": "--alternatives-from-sampling=true --sample=100 --minexonintronprob=0.2 "
    "--minmeanexonintronprob=0.5 --maxtracks=3 --temperature=2",
    "one transcript": "--alternatives-from-sampling=false --sample=0",
}


def search(data: Path, species: str, out: Path, *options: object) -> Usage:
    return measure(
        "isoform-search", data / species / "test.fa.gz", "--threads", 1, "-o", out, *options
    )


def augustus_command(species: str, mode: str, genome: Path) -> list[object]:
    fixed = ["--UTR=off", "--gff3=on", "--stopCodonExcludedFromCDS=false"]
    return ["augustus", f"--species={species}", *fixed, *AUGUSTUS_MODES[mode].split(), genome]


def unpacked(folder: Path, work: Path) -> tuple[Path, float]:
    """A test genome as the peers read it, and its size in Mb."""
    genome = work / f"{folder.name}.fa"
    genome.write_bytes(gzip.decompress((folder / "test.fa.gz").read_bytes()))
    return genome, sum(map(len, read_genome(genome).values())) / 1e6


def peers(data: Path, work: Path, chosen: Iterable[str] = ("arabidopsis",)) -> None:
    heading(
        "Species", "Program", "Gene F1", "Transcript F1", "Extra F1", "CPU s", "CPU s/Mb", "Peak MB"
    )
    for species in chosen:
        (genome, megabases), out = unpacked(data / species, work), work / "peer.gff3"
        augustus, snap = PEER_MODELS[species]
        ours = ["isoform-search", genome, "--species", species, "--threads", 1]
        measure(*ours)  # so that the compiled code is cached
        commands = {"pasif-micro": ours}
        for mode in AUGUSTUS_MODES:
            commands[f"AUGUSTUS, {mode}"] = augustus_command(augustus, mode, genome)
        commands["SNAP"] = ["snap-hmm", "-quiet", "-gff", f"/usr/share/snap/HMM/{snap}.hmm", genome]
        for name, command in commands.items():
            used = measure(*command, stdout=out)
            if name == "SNAP":
                lines = (line.split("\t") for line in out.read_text().splitlines())
                out.write_text(
                    "".join("\t".join([*r[:2], "CDS", *r[3:8], f"Parent={r[8]}\n"]) for r in lines)
                )
            scores = f1(out, data / species / "test.gff3.gz")
            row(
                species,
                name,
                scores["gene"],
                scores["transcript"],
                scores["extra"],
                used.cpu,
                used.cpu / megabases,
                used.memory,
            )


def calibration(transcripts: list[Transcript], real: set[object]) -> str:
    """Expected calibration error over ten bins, and what chance gives exact probabilities."""
    p = np.array([t.probability for t in transcripts])

    def error(right: np.ndarray) -> float:
        return np.abs(np.bincount(np.minimum(p * 10, 9).astype(int), p - right)).sum() / len(p)

    measured = error(np.array([(t.seqid, t.strand, t.cds) in real for t in transcripts]))
    draws = np.random.default_rng(0).random((1000, len(p))) < p
    return f"{measured:.3f} ({np.mean([error(draw) for draw in draws]):.3f})"


def isoforms(data: Path, work: Path) -> None:
    heading(
        *(
            "Species",
            "Gene",
            "Transcript",
            "Transcript, primaries",
            "Alternatives",
            "Extra, sensitive",
        ),
        *(
            "Added, longest",
            "Added, random",
            "ECE, primaries (chance)",
            "ECE, alternatives (chance)",
        ),
    )
    for species in SPECIES:
        reference, scores = data / species / "test.gff3.gz", {}
        for preset in ("primary", "balanced", "sensitive"):
            out = work / f"{species}.{preset}.gff3"
            search(data, species, out, "--species", species, "--preset", preset)
            scores[preset] = f1(out, reference)
        real = {(t.seqid, t.strand, t.cds) for g in read_genes(reference) for t in g.transcripts}
        genes = read_genes(work / f"{species}.sensitive.gff3")
        groups = [g.primary for g in genes], [t for g in genes for t in g.transcripts[1:]]
        row(
            *(
                species,
                scores["balanced"]["gene"],
                scores["balanced"]["transcript"],
                scores["primary"]["transcript"],
            ),
            sum(len(g.transcripts) - 1 for g in read_genes(work / f"{species}.balanced.gff3")),
            scores["sensitive"]["extra"],
            *added_f1(data / species, work, "--species", species),
            *(calibration(group, real) for group in groups),
        )

    def introns(preset: str, isoforms: slice) -> set[tuple[object, ...]]:
        genes = read_genes(work / f"arabidopsis.{preset}.gff3")
        return {
            (t.seqid, t.strand, *i)
            for g in genes
            for t in g.transcripts[isoforms]
            for i in introns_of(t.cds)
        }

    own = introns("sensitive", slice(1, None)) - introns("sensitive", slice(1))
    junctions = read_rows(data / "arabidopsis" / "test.rnaseq-introns.gff3.gz")
    seen = own & {(r.seqid, r.strand, r.start, r.end) for r in junctions}
    heading("Arabidopsis introns of sensitive alternatives alone", "Seen in RNA-seq, %")
    row(len(own), round(100 * len(seen) / len(own), 1))


def false_genes(data: Path, work: Path) -> None:
    """A false gene overlaps no annotated CDS on its strand."""
    heading("Species", "Weak genes", "Genes", "False", "False, one exon", "False, in repeats")
    for species in SPECIES:
        real = read_genes(data / species / "test.gff3.gz")
        spans = [(gene.seqid, gene.strand, *gene.coding_span) for gene in real]
        for name, options in (("dropped", []), ("kept", ["--keep-weak-genes"])):
            search(data, species, work / "genes.gff3", "--species", species, *options)
            genes = read_genes(work / "genes.gff3")
            false = [
                g
                for g in genes
                if not any(
                    (g.seqid, g.strand) == s[:2] and g.start < s[3] and s[2] < g.end for s in spans
                )
            ]
            in_repeats = sum(float(g.attributes["repeat_overlap"][0]) >= 0.5 for g in false)
            row(
                species,
                name,
                len(genes),
                len(false),
                sum(len(g.primary.cds) == 1 for g in false),
                in_repeats,
            )


def transfer(data: Path, work: Path) -> None:
    """Gene F1 of every model on every species."""
    genomes = [*SPECIES, "zymoseptoria"]
    heading("Model", *genomes)
    for model in SPECIES:
        figures = []
        for species in genomes:
            search(data, species, work / "genes.gff3", "--species", model)
            figures.append(f1(work / "genes.gff3", data / species / "test.gff3.gz")["gene"])
        row(model, *figures)


if __name__ == "__main__":
    sections = {
        "peers": peers,
        "isoforms": isoforms,
        "false-genes": false_genes,
        "transfer": transfer,
    }
    main(__doc__, sections | {"all-peers": lambda data, work: peers(data, work, SPECIES)}, sections)
