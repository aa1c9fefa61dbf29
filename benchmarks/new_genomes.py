"""The default command, which is given no species, on genomes that no model has seen.

DATA/unseen/SPECIES/test.* hold those. The peer is Debian's augustus, with augustus-data.
"""

from functools import partial
from pathlib import Path

from accuracy import augustus_command, calibration, search, searched_f1, structures, unpacked
from measuring import f1, genes_in, heading, main, measure, row

MODELLED = ("arabidopsis", "fly", "worm", "human")
# AUGUSTUS's model of a relative, and of the same genus.
UNSEEN = {
    "populus": ("Ricinus_communis", "Populus_trichocarpa"),
    "verticillium": ("fusarium_graminearum", "verticillium_longisporum1"),
    "babesia": ("pfalciparum", None),
    "apis": ("bombus_impatiens1", "honeybee1"),
}


def unseen(data: Path, work: Path) -> None:
    heading("Genome", "Mb", "pasif-micro", "AUGUSTUS, a relative", "AUGUSTUS, the genus", "CPU s")
    for species, peer_models in UNSEEN.items():
        folder, out = data / "unseen" / species, work / "genes.gff3"
        genome, megabases = unpacked(folder, work)
        used = search(folder, out)
        figures: list[object] = [f1(out, folder / "test.gff3.gz")["gene"]]
        for model in peer_models:
            if model:
                measure(*augustus_command(model, "one transcript", genome), stdout=out)
            figures.append(f1(out, folder / "test.gff3.gz")["gene"] if model else "")
        row(species, round(megabases, 1), *figures, round(used.cpu))


def adapting(data: Path, work: Path) -> None:
    """Every preset gives the same primaries, so `sensitive` and `balanced` give all the figures."""
    heading(
        *("Genome", "Gene, general", "Gene, adapted", "Transcript, primaries"),
        *("Transcript, balanced", "Extra, sensitive", "ECE, primaries (chance)"),
    )
    for folder in [*(data / "unseen" / name for name in UNSEEN), *(data / n for n in MODELLED)]:
        model, out, reference = work / "model.pasif", work / "genes.gff3", folder / "test.gff3.gz"

        scores = partial(searched_f1, folder, out)
        measure("model-adapt", folder / "test.fa.gz", "--threads", 1, "-o", model)
        general, balanced = scores("--species", "general"), scores("--model", model)
        sensitive = scores("--model", model, "--preset", "sensitive")
        primaries, real = [gene.primary for gene in genes_in(out)], structures(reference)
        right = sum((t.seqid, t.strand, t.cds) in real for t in primaries)
        row(
            *(folder.name, general["gene"], balanced["gene"]),
            *(round(200 * right / (len(primaries) + len(real)), 1), balanced["transcript"]),
            *(sensitive["extra"], calibration(primaries, real)),
        )


def speed(data: Path, work: Path) -> None:
    genome, _ = unpacked(data / "arabidopsis", work)
    heading("Program", "CPU s", "Peak MB")
    ours = ["isoform-search", genome, "--threads", 1]
    theirs = augustus_command("arabidopsis", "isoform mode", genome)
    for name, command in {"pasif-micro": ours, "AUGUSTUS, isoform mode": theirs}.items():
        used = measure(*command)
        row(name, used.cpu, used.memory)


if __name__ == "__main__":
    main(__doc__, {section.__name__: section for section in (unseen, adapting, speed)})
