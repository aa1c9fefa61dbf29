"""Whatever a Python caller gets wrong is a PasifError."""

import pytest
from support import SMALL_GENES, SMALL_GENOME

from pasif_micro import Model, PasifError, add_isoforms, predict, score_sites, train

MODEL, DNA = Model.bundled("fly"), {"s": "ACGT" * 99}
MISTAKES = {
    "missing.fa: No such file": lambda: list(predict(MODEL, "missing.fa")),
    "missing.bed: No such file": lambda: predict(MODEL, DNA, loci="missing.bed"),
    "missing.gff3: No such file": lambda: add_isoforms(MODEL, DNA, "missing.gff3"),
    "missing.pasif: No such file": lambda: Model.load("missing.pasif"),
    "missing/m: No such file": lambda: MODEL.save("missing/m"),
    "Is a directory": lambda: list(score_sites(MODEL, SMALL_GENOME.parent)),
    "the name of a file, not 0": lambda: Model.load(0),
    "the name of a file, not None": lambda: add_isoforms(MODEL, DNA, None),
    "model must be a Model": lambda: predict("fly", DNA),
    "genome must be a FASTA file": lambda: predict(MODEL, ["ACGT"]),
    "give a genome and its genes": lambda: train(None, SMALL_GENES),
    "sequence 's' and its name must both be text": lambda: list(predict(MODEL, {"s": b"ACGT"})),
    "sequence 1 and its name": lambda: list(score_sites(MODEL, {1: "ACGT"})),
    "min_probability must be from 0 to 1, not 5": lambda: predict(MODEL, DNA, min_probability=5),
    "from 0 to 1, not nan": lambda: score_sites(MODEL, DNA, float("nan")),
    "threads must be a whole number": lambda: predict(MODEL, DNA, threads="2"),
    "max_isoforms must be": lambda: add_isoforms(MODEL, DNA, SMALL_GENES, max_isoforms=0),
    "seed must be": lambda: train(DNA, SMALL_GENES, seed=-1),
    "completeness must be": lambda: train(DNA, SMALL_GENES, completeness="full"),
    "no option 'min_prob'": lambda: predict(MODEL, DNA, min_prob=0.5),
    "the loci must be": lambda: predict(MODEL, DNA, loci=[]),
    "the loci must be a BED": lambda: predict(MODEL, DNA, loci=("s", 0, 99)),
    "the ranges must be": lambda: predict(MODEL, DNA, ranges=[("s", 99, 0)]),
    "optionally a strand": lambda: predict(MODEL, DNA, loci=[("s", 0, 99, "plus")]),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_mistakes(message):
    with pytest.raises(PasifError, match=message):
        MISTAKES[message]()


def test_none_leaves_an_option_out():
    assert list(predict(MODEL, DNA, min_probability=None, window=None, reference=None)) == []
