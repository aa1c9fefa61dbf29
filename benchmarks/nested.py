"""Fly genes that lie in an intron on their own strand, pooled over two folds of the training set.

--work must be that of `recipes/unseen_halves.py`, whose models each miss one fold.
"""

from collections import defaultdict
from pathlib import Path
from unittest import mock

import numpy as np
from measuring import heading, main, row

from pasif_micro import Gene, Model, predict
from pasif_micro.evaluation.metrics import evaluate, structure_of
from pasif_micro.genes import introns_of
from pasif_micro.graph import nested
from pasif_micro.training.corpus.culling import load_corpus
from pasif_micro.training.corpus.splitting import split_fold


def in_introns(genes: list[Gene]) -> list[Gene]:
    introns = defaultdict(set)
    for gene in genes:
        for transcript in gene.transcripts:
            introns[gene.seqid, gene.strand] |= set(introns_of(transcript.cds))
    return [
        gene
        for gene in genes
        if any(
            start <= gene.coding_span[0] and gene.coding_span[1] <= end
            for start, end in introns[gene.seqid, gene.strand]
        )
    ]


def folds(data: Path, work: Path) -> None:
    heading("Introns are searched", "Nested genes", "Found exactly", "Gene F1")
    corpus = load_corpus(data / "fly" / "train.fa.gz", data / "fly" / "train.gff3.gz")
    wanted, ranker = in_introns(corpus.genes), Model.bundled("fly").part("ranker")
    for name, shortest in (("yes", nested.SHORTEST_HOST_INTRON), ("no", np.inf)):
        found: list[Gene] = []
        for fold in (0, 1):
            model = Model(Model.load(work / f"fly.{fold}.pasif").parts | {"ranker": ranker})
            with mock.patch.object(nested, "SHORTEST_HOST_INTRON", shortest):
                found += predict(model, corpus.genome, loci=split_fold(corpus, fold, 2)[1].trusted)
        primaries = {structure_of(gene.primary) for gene in found}
        exact = sum(any(structure_of(t) in primaries for t in g.transcripts) for g in wanted)
        row(name, len(wanted), exact, evaluate(found, corpus.genes)["gene"].figures()["f1"])


if __name__ == "__main__":
    main(__doc__, {"folds": folds})
