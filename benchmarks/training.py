"""Training time, memory and accuracy: from whole annotations, and from poor or small ones."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from measuring import added_f1, f1, genes_in, heading, main, measure, row

from pasif_micro.formats.gene_writer import write_genes

COLUMNS = ("Training", "Wall s", "CPU s", "Peak MB", "Gene F1", "Transcript F1", "Alternatives")


def train(name: str, folder: Path, work: Path, genes: Path | None, *options: object) -> Path:
    """Train on one core, and report on the test set."""
    model, out = work / f"{name}.pasif", work / f"{name}.gff3"
    inputs = folder / "train.fa.gz", genes or folder / "train.gff3.gz"
    used = measure("model-train", *inputs, "--threads", 1, "-o", model, *options)
    measure("isoform-search", folder / "test.fa.gz", "--model", model, "-o", out)
    scores = f1(out, folder / "test.gff3.gz")
    alternatives = sum(len(gene.transcripts) - 1 for gene in genes_in(out))
    heading(*COLUMNS)
    row(
        name,
        round(used.wall),
        round(used.cpu),
        used.memory,
        scores["gene"],
        scores["transcript"],
        alternatives,
    )
    return model


def sample(folder: Path, work: Path, count: int) -> Path:
    genes = genes_in(folder / "train.gff3.gz")
    chosen = np.sort(np.random.default_rng(0).choice(len(genes), count, replace=False))
    write_genes(work / "sample.gff3", [genes[index] for index in chosen])
    return work / "sample.gff3"


def default(data: Path, work: Path) -> None:
    train("default", data / "arabidopsis", work, None)


def classic(data: Path, work: Path) -> None:
    train("classic", data / "arabidopsis", work, None, "--sensors", "classic")


def sparse(data: Path, work: Path) -> None:
    """A random fifth of the genes, from random weights: the bundled ones have seen the rest."""
    folder = data / "arabidopsis"
    count = len(genes_in(folder / "train.gff3.gz")) // 5
    train("sparse", folder, work, sample(folder, work, count), "--from", "none")


def few_genes(data: Path, work: Path) -> None:
    """The bundled networks have all seen the fly, so --work must be that of the general recipe."""
    folder, start = data / "fly", work / "left-out-model.pasif"
    train("few-genes", folder, work, sample(folder, work, 500), "--from-model", start)


def no_alternatives(data: Path, work: Path) -> None:
    folder = data / "zymoseptoria"
    model, out = train("no-alternatives", folder, work, None), work / "out.gff3"
    heading("Search", "Genes", "With alternatives")
    searches = {
        "balanced": [],
        "sensitive": ["--preset", "sensitive"],
        "annotation": ["--annotation", folder / "test.gff3.gz"],
    }
    for name, options in searches.items():
        measure("isoform-search", folder / "test.fa.gz", "--model", model, "-o", out, *options)
        genes = genes_in(out)
        row(name, len(genes), sum(len(gene.transcripts) > 1 for gene in genes))


def one_isoform(data: Path, work: Path) -> None:
    """Worm with each gene's longest CDS alone."""
    folder, cut = data / "worm", work / "one-isoform.gff3"
    genes = genes_in(folder / "train.gff3.gz")
    write_genes(
        cut,
        [replace(g, transcripts=(max(g.transcripts, key=lambda t: t.cds_length),)) for g in genes],
    )
    model = train("one-isoform", folder, work, cut)
    heading("Model", "Added F1, longest", "Added F1, random")
    row("one-isoform", *added_f1(folder, work, "--model", model))
    row("bundled", *added_f1(folder, work, "--species", "worm"))


if __name__ == "__main__":
    sections = (default, classic, sparse, few_genes, no_alternatives, one_isoform)
    main(__doc__, {section.__name__.replace("_", "-"): section for section in sections})
