"""The PASIF paper's experiments, on the Arabidopsis test genes and the original's Populus loci."""

import gzip
import io
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from measuring import f1, heading, main, measure, row

from pasif_micro import Model, predict
from pasif_micro.dna import encode
from pasif_micro.evaluation.metrics import evaluate
from pasif_micro.formats.bssm_file import read_bssm
from pasif_micro.genes import Gene, Region
from pasif_micro.hill_climbing.rho import rho_values
from pasif_micro.sensors.classic.bssm import SiteScorer
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.culling import load_corpus
from pasif_micro.training.hill_climbing.decoys import make_decoys
from pasif_micro.training.hill_climbing.structure_table import structure_table
from pasif_micro.training.ranker.fitting import fit_table

FLANK = 150
LOCI = 20  # of each kind
MODEL = Model.bundled("arabidopsis")


def corpus_of(data: Path, part: str) -> Corpus:
    return load_corpus(
        data / "arabidopsis" / f"{part}.fa.gz", data / "arabidopsis" / f"{part}.gff3.gz"
    )


def locus_of(gene: Gene) -> Region:
    start, end = gene.coding_span
    return Region(gene.seqid, max(start - FLANK, 0), end + FLANK, gene.strand)


def with_unit(data: Path, unit: str) -> tuple[Model, tuple[object, ...]]:
    """The bundled sensors with an objective fitted as in the paper, and its cross-validation."""
    corpus = corpus_of(data, "train")
    corpus = replace(corpus, genes=[g for g in corpus.genes if len(g.distinct_isoforms()) == 1])
    table = structure_table(
        MODEL, corpus.genome, corpus.genes + make_decoys(corpus), stringent=True
    )
    fitted = fit_table(table, None, unit)
    return Model(MODEL.parts | fitted.model.parts), fitted.folds[-1][2:]


def experiments(data: Path, work: Path) -> None:
    models = {}
    heading("Unit", "Rows", "Accuracy", "Sensitivity", "Specificity", "Precision")
    for unit in ("sigmoid", "linear"):
        models[unit], figures = with_unit(data, unit)
        row(unit, *figures)

    corpus = corpus_of(data, "test")
    spliced = [gene for gene in corpus.genes if len(gene.primary.cds) > 1]
    kinds = [
        [g for g in spliced if (len(g.distinct_isoforms()) > 1) == kind][:LOCI]
        for kind in (False, True)
    ]

    def counts(model: Model, **options: object) -> list[str]:
        cells = []
        for genes in kinds:
            found = predict(model, corpus.genome, loci=list(map(locus_of, genes)), **options)
            right, predicted, real = evaluate(found, genes)["site"]
            cells.append(f"{right} / {predicted - right} / {real - right}")
        return cells

    heading(
        "Search",
        "maxisoformct",
        "maxiter",
        "footprint",
        "Constitutive TP / FP / FN",
        "Alternative TP / FP / FN",
    )
    settings = [*product((1, 10), (10, 100), [11]), (10, 100, 1), (10, 100, 21)]
    for (unit, model), (isoforms, seeds, footprint) in product(models.items(), settings):
        options = {"maxisoformct": isoforms, "maxiter": seeds, "footprint": footprint}
        row(
            unit,
            isoforms,
            seeds,
            footprint,
            *counts(model, strategy="hill-climb", unconstrained=True, **options),
        )
    row("graph", "", "", "", *counts(MODEL))


def populus(data: Path, work: Path) -> None:
    folder, out = data / "populus", work / "populus.gff3"
    heading("Search on the Populus loci", "Splice site F1")
    row("the original PASIF", f1(folder / "pasif-2008.xml", folder / "reference.gff3")["site"])
    for name, options in {
        "hill-climbing": ["--strategy", "hill-climb", "--unconstrained"],
        "graph": [],
    }.items():
        measure(
            "isoform-search", folder / "loci.fa", "--species", "arabidopsis", "-o", out, *options
        )
        row(name, f1(out, folder / "reference.gff3")["site"])


def speed(data: Path, work: Path) -> None:
    corpus, seconds = corpus_of(data, "test"), []
    for gene in corpus.genes:
        began = time.process_time()
        list(predict(MODEL, corpus.genome, loci=[locus_of(gene)[:3]], strategy="hill-climb"))
        seconds.append(time.process_time() - began)
    heading("Loci, both strands", "Median CPU s", "99th percentile")
    row(len(seconds), *(f"{value:.3f}" for value in np.quantile(seconds, [0.5, 0.99])))


def rho(data: Path, work: Path) -> None:
    """Against SplicePredictor, on the sites that it lists."""
    from Bio import SeqIO

    def text(name: str) -> str:
        return gzip.decompress((data / "rho-oracle" / name).read_bytes()).decode()

    bases = encode(str(SeqIO.read(io.StringIO(text("U89959.gb.gz")), "genbank").seq).upper())
    listed = [
        line.split()
        for line in text("splicepredictor.txt.gz").splitlines()
        if line[:2] in ("D ", "A ")
    ]
    position, is_donor = (
        np.array([int(r[2]) for r in listed]),
        np.array([r[0] == "D" for r in listed]),
    )
    stated_p, c, stated_rho = np.array([r[4:7] for r in listed], float).T
    models = read_bssm("/usr/lib/genomethreader/bssm/arabidopsis.bssm")
    # Its GC donor model is not GenomeThreader's, so those sites take their P from the listed c.
    p, shared = 1 / (1 + 4 / 3 * np.exp(-c / 2)), np.array(["GC" not in r[3] for r in listed])
    for name, rows, offset in (("gt_donor", shared & is_donor, 1), ("ag_acceptor", ~is_donor, 2)):
        p[rows] = SiteScorer(models[name]).posteriors(bases, position[rows] - offset)[0]
    errors = np.abs(p - stated_p), np.abs(rho_values(position, is_donor, p) - stated_rho)
    heading("Sites", "P within 0.001", "rho within 0.001")
    row(len(listed), *(int((error <= 0.001).sum()) for error in errors))


if __name__ == "__main__":
    main(__doc__, {"experiments": experiments, "populus": populus, "speed": speed, "rho": rho})
