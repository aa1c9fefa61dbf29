"""Model files that a release wrote still open, and give what they gave then."""

import gzip

import pytest
from support import DATA, ROOT, SMALL_GENES, SMALL_GENOME, run, write

RELEASED = ROOT / "tests" / "released" / "version-1"
ALIGNMENT = [DATA / "zymoseptoria.maf.gz", "--reference", "Ztritici_IPO323"]
ALIGNED_PARTS = ["aligned.net", "aligned.graph", "aligned.ranker"]
SEARCH = ["isoform-search", SMALL_GENOME]
SENSITIVE = ["--preset", "sensitive"]
CLIMB = [*SEARCH, "--strategy", "hill-climb", "--loci", "loci.bed"]
ALIGNED_SEARCH = ["isoform-search", DATA / "zymoseptoria.fa.gz", "--alignment", *ALIGNMENT]

CASES = {
    "net.gff3": (["net"], [*SEARCH, *SENSITIVE]),
    "net.added.gff3": (["net"], [*SEARCH, "--annotation", SMALL_GENES]),
    "net.climbed.gff3": (["net"], CLIMB),
    "net.bed": (["net"], ["site-score", SMALL_GENOME, "--min-probability", 0.2]),
    "classic.gff3": (["classic"], [*SEARCH, *SENSITIVE]),
    "classic.climbed.gff3": (["classic"], CLIMB),
    "aligned.gff3": (ALIGNED_PARTS, [*ALIGNED_SEARCH, *SENSITIVE]),
    "parts.gff3": (["bssm", "imm", "objective"], CLIMB),
    "svm.bed": (["svm"], ["svm-score", *ALIGNMENT, "--min-probability", 0.05]),
}


def scored_places(text):
    """Our CDSs and mRNAs, or sites, each with its probability."""
    table = [line.split("\t") for line in text.splitlines() if not line.startswith("#")]
    if len(table[0]) == 7:
        return [((*row[:4], row[5]), float(row[6])) for row in table]
    ours = [row for row in table if row[1] == "pasif" and row[2] in ("mRNA", "CDS")]
    return [
        ((row[0], *(row[2:5] if row[2] == "CDS" else row[2:3]), *row[6:8]), float(score))
        for row in ours
        for score in [0 if row[5] == "." else row[5]]
    ]


def assert_as_released(text, name):
    """The last digits of a probability differ between kinds of CPU."""
    expected = gzip.decompress((RELEASED / "expected" / f"{name}.gz").read_bytes()).decode()
    (places, scores), (old_places, old_scores) = (
        zip(*scored_places(each), strict=True) for each in (text, expected)
    )
    assert places == old_places
    assert scores == pytest.approx(old_scores, abs=0.01)


@pytest.mark.parametrize("name", CASES)
def test_released_files_give_the_same_result(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "loci.bed", "Chr1\t3500\t6000\nChr1\t6700\t9000\nChr1\t23000\t31500\n")
    parts, command = CASES[name]
    files = [RELEASED / f"{part}.pasif" for part in parts]
    run("model-pack", *files, "-o", "saved-again")
    for model in ["saved-again", *(files if len(files) == 1 else [])]:
        assert_as_released(run(*command, "--model", model), name)
