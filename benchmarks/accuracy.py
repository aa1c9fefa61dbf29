"""Accuracy, CPU time and peak memory on each species' test set, beside AUGUSTUS and SNAP.

The peers are Debian's augustus, augustus-data and snap. By default they run on Arabidopsis alone,
since AUGUSTUS's isoform mode takes a minute for each megabase; "all-peers" runs them everywhere.
"""

import gzip
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from measuring import Usage, added_f1, f1, genes_in, heading, main, measure, row

from pasif_micro.evaluation.utrs import evaluate_utrs
from pasif_micro.formats.fasta import read_genome
from pasif_micro.formats.gff import read_rows
from pasif_micro.genes import Gene, Transcript, clipped, introns_of, merged

PEER_MODELS = {
    "arabidopsis": ("arabidopsis", "A.thaliana"),
    "fly": ("fly", "D.melanogaster"),
    "worm": ("caenorhabditis", "C.elegans"),
    "human": ("human", "mam46"),
    "mouse": ("human", "mam46"),
}
SPECIES = tuple(PEER_MODELS)
ENDS = ("five_prime_end", "three_prime_end")
AUGUSTUS_MODES = {
    "isoform mode": "--alternatives-from-sampling=true --sample=100 --minexonintronprob=0.2 "
    "--minmeanexonintronprob=0.5 --maxtracks=3 --temperature=2",
    "one transcript": "--alternatives-from-sampling=false --sample=0",
}


def search(folder: Path, out: Path, *options: object) -> Usage:
    return measure("isoform-search", folder / "test.fa.gz", "--threads", 1, "-o", out, *options)


def searched_f1(folder: Path, out: Path, *options: object) -> dict[str, float]:
    search(folder, out, *options)
    return f1(out, folder / "test.gff3.gz")


def augustus_command(species: str, mode: str, genome: Path) -> list[object]:
    fixed = ["--UTR=off", "--gff3=on", "--stopCodonExcludedFromCDS=false"]
    return ["augustus", f"--species={species}", *fixed, *AUGUSTUS_MODES[mode].split(), genome]


def unpacked(folder: Path, work: Path) -> tuple[Path, float]:
    """A test genome as the peers read it, and its size in Mb."""
    genome = work / f"{folder.name}.fa"
    genome.write_bytes(gzip.decompress((folder / "test.fa.gz").read_bytes()))
    return genome, sum(map(len, read_genome(genome).values())) / 1e6


def snap_command(species: str, genome: Path) -> list[object]:
    return ["snap-hmm", "-quiet", "-gff", f"/usr/share/snap/HMM/{species}.hmm", genome]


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
        commands["SNAP"] = snap_command(snap, genome)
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


def calibrations(predicted: Path, reference: Path) -> list[str]:
    """Of the primaries, and of the alternatives."""
    real, genes = structures(reference), genes_in(predicted)
    groups = [g.primary for g in genes], [t for g in genes for t in g.transcripts[1:]]
    return [calibration(group, real) if group else "" for group in groups]


def structures(path: Path) -> set[object]:
    return {(t.seqid, t.strand, t.cds) for gene in genes_in(path) for t in gene.transcripts}


def isoforms(data: Path, work: Path) -> None:
    heading(
        *("Species", "Gene", "Transcript", "Transcript, primaries", "Extra, sensitive"),
        *("Added, longest", "Added, random", "ECE, primaries (chance)"),
        *("ECE, alternatives (chance)", "Alternatives right (expected)"),
    )
    for species in SPECIES:
        folder, scores = data / species, {}
        reference, has_given = folder / "test.gff3.gz", (folder / "test.primary.gff3.gz").exists()
        for preset in ("primary", "balanced", "sensitive"):
            out = work / f"{species}.{preset}.gff3"
            scores[preset] = searched_f1(folder, out, "--species", species, "--preset", preset)
        real, others = structures(reference), [t for g in genes_in(out) for t in g.transcripts[1:]]
        right = sum((t.seqid, t.strand, t.cds) in real for t in others)
        row(
            *(species, scores["balanced"]["gene"], scores["balanced"]["transcript"]),
            *(scores["primary"]["transcript"], scores["sensitive"]["extra"]),
            *(added_f1(folder, work, "--species", species) if has_given else ("", "")),
            *calibrations(out, reference),
            f"{right} ({sum(t.probability for t in others):.0f})",
        )

    def introns(preset: str, isoforms: slice) -> set[tuple[object, ...]]:
        genes = genes_in(work / f"arabidopsis.{preset}.gff3")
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
        real = genes_in(data / species / "test.gff3.gz")
        spans = [(gene.seqid, gene.strand, *gene.coding_span) for gene in real]
        for name, options in (("dropped", []), ("kept", ["--keep-weak-genes"])):
            search(data / species, work / "genes.gff3", "--species", species, *options)
            genes = genes_in(work / "genes.gff3")
            false = [
                g
                for g in genes
                if not any(
                    (g.seqid, g.strand) == s[:2] and clipped([g.coding_span], *s[2:]) for s in spans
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


def best_fixed_lengths(predicted: Path, reference: Path) -> list[float]:
    """For each end, the figure of the one UTR length that does best on these very genes."""
    ours, theirs = genes_in(predicted), genes_in(reference)

    def lengthened(gene: Gene, length: int) -> Gene:
        first, last = gene.primary.cds[0][0], gene.primary.cds[-1][1]
        exons = merged([(first - length, first), *gene.primary.cds, (last, last + length)])
        return replace(gene, transcripts=(replace(gene.primary, exons=exons),))

    tries = [evaluate_utrs([lengthened(g, n) for g in ours], theirs) for n in range(20, 1500, 10)]
    return [max(each[end].figures()["f1"] for each in tries) for end in ENDS]


def utrs(data: Path, work: Path) -> None:
    heading(
        *("Genome", "Model", "Evidence", "5' ends", "3' ends", "UTR introns"),
        *("5' ends, best fixed length", "3' ends, best fixed length"),
    )
    sets = [(data / name, name) for name in ("arabidopsis", "fly", "worm", "human", "mouse")]
    for folder, species in [*sets, (data / "unseen" / "populus", None)]:
        for hints in (None, *folder.glob("test.hints.gff.gz")):
            options = ["--species", species] * bool(species) + ["--evidence", hints] * bool(hints)
            scores = searched_f1(folder, work / "genes.gff3", *options)
            row(
                *(folder.name, species or "none", "RNA-seq" if hints else "none"),
                *(scores.get(level, "") for level in (*ENDS, "utr_intron")),
                *best_fixed_lengths(work / "genes.gff3", folder / "test.gff3.gz"),
            )


if __name__ == "__main__":
    sections = {"peers": peers, "isoforms": isoforms, "false-genes": false_genes, "utrs": utrs}
    main(__doc__, sections | {"all-peers": lambda data, work: peers(data, work, SPECIES)}, sections)
