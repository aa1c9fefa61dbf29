"""What RNA-seq and proteins gain, what bad evidence costs, and the time to read a BAM.

The peer of evidence-collect is bam2hints, from Debian's augustus.
"""

import gzip
import re
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pysam
from accuracy import calibrations, search, searched_f1
from measuring import genes_in, heading, levels_of, main, measure, row
from scale import ROOT, save

from pasif_micro.annotation.frames import with_reading_frame
from pasif_micro.dna import decode, genetic_code
from pasif_micro.evaluation.metrics import Accuracy
from pasif_micro.events import is_decay_target
from pasif_micro.formats.fasta import read_genome
from pasif_micro.genes import Chain, Transcript, introns_of, oriented

WITH_HINTS = ("arabidopsis", "fly", "worm")
ALIGNMENTS = 5_000_000


def given(*files: Path) -> list[object]:
    return [word for file in files for word in ("--evidence", file)]


def rna_seq(data: Path, work: Path) -> None:
    heading(
        *("Genome", "Gene, no evidence", "Gene", "Transcript", "Extra, sensitive"),
        *("ECE, primaries (chance)", "ECE, alternatives (chance)"),
    )
    human, out = data / "evidence" / "human-chr22", work / "genes.gff3"
    sets = [(data / name, name, [data / name / "test.hints.gff.gz"]) for name in WITH_HINTS]
    for folder, species, files in [*sets, (human, "human", sorted(human.glob("*.tab.gz")))]:
        plain, balanced, sensitive = (
            searched_f1(folder, out, "--species", species, *options)
            for options in ([], given(*files), [*given(*files), "--preset", "sensitive"])
        )
        row(
            *(folder.name, plain["gene"], balanced["gene"], balanced["transcript"]),
            *(sensitive["extra"], *calibrations(out, folder / "test.gff3.gz")),
        )


def new_genomes(data: Path, work: Path) -> None:
    heading("Genome", "Model", "Evidence", "Gene", "Transcript")
    for folder, species, names in (
        (data / "unseen" / "populus", None, ("test.hints", "test.miniprot")),
        (data / "evidence" / "fly-2L", "fly", ("varus", "prothint", "miniprothint")),
    ):
        for name in (None, *names):
            options = given(folder / f"{name}.gff.gz") if name else []
            options += ["--species", species] * bool(species)
            scores = searched_f1(folder, work / "genes.gff3", *options)
            row(
                folder.name, species or "none", name or "none", scores["gene"], scores["transcript"]
            )


def _spoiled(folder: Path) -> dict[str, list[list[str]]]:
    """Rows of hints, whose score is their reads."""
    random = np.random.default_rng(0)
    with gzip.open(folder / "test.hints.gff.gz", "rt") as file:
        hints = [line.split("\t")[:8] for line in file if not line.startswith("#")]
    hints = [[*hint[:5], str(max(int(hint[5]), 1)), *hint[6:]] for hint in hints]
    ((seqid, bases),) = read_genome(folder / "test.fa.gz").items()
    letters, false = decode(bases).upper(), []
    lengths = random.permutation([int(hint[4]) - int(hint[3]) for hint in hints])
    for length in lengths.tolist():
        strand, first, last = [("+", "GT", "AG"), ("-", "CT", "AC")][random.integers(2)]
        start = letters.find(first, random.integers(len(letters) - length - 1000))
        end = letters.find(last, start + length) + 2
        false.append([seqid, ".", "intron", str(start + 1), str(end), "1", strand, "."])
    thinned = [[*h[:5], str(random.binomial(int(h[5]), 0.01)), *h[6:]] for h in hints]
    return {
        "1% of the reads": [hint for hint in thinned if hint[5] != "0"],
        "half of the genome": [hint for hint in hints if int(hint[4]) < len(letters) // 2],
        "as many false junctions": hints + false,
        "1% of the reads, and those": [h for h in thinned if h[5] != "0"] + false,
    }


def bad_evidence(data: Path, work: Path) -> None:
    heading("Evidence", f"Gene, over {', '.join(WITH_HINTS)}")
    totals: dict[str, np.ndarray] = {}
    for species in WITH_HINTS:
        folder, file, out = data / species, work / "hints.gff", work / "genes.gff3"
        for name, hints in ({"none": []} | _spoiled(folder)).items():
            file.write_text("".join("\t".join([*hint, ".\n"]) for hint in hints))
            search(folder, out, "--species", species, *given(file) * bool(hints))
            counts = levels_of(out, folder / "test.gff3.gz")["gene"]
            totals[name] = totals.get(name, 0) + np.array(counts)
    for name, total in totals.items():
        row(name, Accuracy(*total.tolist()).figures()["f1"])


def _coding_chains(folder: Path) -> Counter[tuple[str, str, Chain]]:
    """The reads that hold each chain of introns between the start and the stop of their longest
    reading frame."""
    genome, chains = read_genome(folder / "genome.fa.gz"), Counter()
    with pysam.AlignmentFile(str(folder / "isoseq.minimap2.bam")) as file:
        for read in (r for r in file if not (r.is_secondary or r.is_supplementary)):
            ends = [read.reference_start] * 2
            for size, step in re.findall(r"(\d+)([MDN=X])", read.cigarstring or ""):
                if step == "N":
                    ends += [ends[-1] + int(size)] * 2
                else:
                    ends[-1] += int(size)
            exons = tuple(zip(ends[::2], ends[1::2], strict=True))
            if len(exons) == 1:
                continue
            seqid, bases = read.reference_name, genome[read.reference_name]
            strand = "+" if decode(bases[exons[0][1] :][:1]).upper() == "G" else "-"
            bare = Transcript("", seqid, strand, (), exons)
            found = with_reading_frame(bare, bases, genetic_code(1), is_whole=True)
            if found and found.complete and len(found.cds) > 1:
                along = (oriented(chain, strand, 0) for chain in (exons, found.cds))
                chains[seqid, strand, introns_of(found.cds)] += not is_decay_target(*along)
    return chains


def long_reads(data: Path, work: Path) -> None:
    heading("Model", "Evidence", "Coding chains that five Iso-Seq reads show", "Found, %")
    folder, out = data / "evidence" / "arabidopsis-chr5", work / "genes.gff3"
    wanted = {chain for chain, reads in _coding_chains(folder).items() if reads >= 5}
    for model in (["--species", "arabidopsis"], []):
        for files in ([], [folder / "isoseq.minimap2.bam"]):
            measure("isoform-search", folder / "genome.fa.gz", *model, *given(*files), "-o", out)
            found = {
                (t.seqid, t.strand, introns_of(t.cds)) for g in genes_in(out) for t in g.transcripts
            }
            share = round(100 * len(wanted & found) / len(wanted), 1)
            row(
                model[-1] if model else "none", "the reads" if files else "none", len(wanted), share
            )


def cost(data: Path, work: Path) -> None:
    heading("Run", "CPU s", "Peak MB")
    with pysam.AlignmentFile(str(data / "evidence" / "arabidopsis-100kb" / "hisat2.bam")) as source:
        records = [
            r.to_dict() | {"ref_name": "copy0"} for r in source if r.reference_name == "Chr1"
        ]
    (bases,) = read_genome(ROOT / "test-data" / "arabidopsis-100kb.fa").values()
    # Copies of one read side by side would take far less time to unpack than real reads do.
    names = [f"copy{number}" for number in range(ALIGNMENTS // len(records))]
    genome, bam = work / "copies.fa", work / "reads.bam"
    save(genome, dict.fromkeys(names, decode(bases)))
    header = {"SQ": [{"SN": name, "LN": len(bases)} for name in names]}
    with pysam.AlignmentFile(str(bam), "wb", header=header) as out:
        moved = [pysam.AlignedSegment.from_dict(read, out.header) for read in records]
        for number, read in product(range(len(names)), moved):
            read.reference_id = number
            out.write(read)
    for name, command in {
        "evidence-collect, five million alignments": ["evidence-collect", genome, bam],
        "bam2hints": ["bam2hints", "--intronsonly", f"--in={bam}", f"--out={work / 'hints'}"],
    }.items():
        used = measure(*command)
        row(name, used.cpu, used.memory)


if __name__ == "__main__":
    sections = (rna_seq, new_genomes, bad_evidence, long_reads, cost)
    main(__doc__, {section.__name__.replace("_", "-"): section for section in sections})
