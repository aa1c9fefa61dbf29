"""msa-featurize, svm-train and svm-score."""

import gzip
import re
import subprocess
import sys

import numpy as np
import pytest
from Bio import SeqIO
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC
from support import DATA, refusal, run

from pasif_micro.formats import aligned_genomes
from pasif_micro.formats.model_file import read_parts, write_parts
from pasif_micro.formats.parts import Part
from pasif_micro.formats.window_table import read_windows
from pasif_micro.svm.quadratic_form import QuadraticForm, kernel_matrix

FASTA, MAF, GENES = (DATA / f"zymoseptoria.{ending}.gz" for ending in ("fa", "maf", "gff3"))
REFERENCE = "Ztritici_IPO323"
ALIGNMENT = (MAF, "--reference", REFERENCE)

# One intron, from 4 to 16. No block covers the last two bases.
SMALL_MAF = """\
a
s ref.chr1 0 5 + 22 AAAAG
s =cat.c   0 4 + 99 A-AAG
a
s ref.chr1 5 15 + 22 TAACTTTTAAGAA-AC
s =cat.c   4 16 + 99 CAACTTTTAAGANTAC
s dog.d    0 15 + 99 TAACTTTTAAGGG-AC
"""
SMALL_GTF = "".join(
    f'chr1\t.\texon\t{start}\t{end}\t.\t+\t.\tgene_id "g"; transcript_id "t";\n'
    for start, end in ((1, 4), (17, 20))
)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The windows, the model, its report and every site's score."""
    folder = tmp_path_factory.mktemp("svm")
    run("msa-featurize", *ALIGNMENT, "--annotation", GENES, "-o", folder / "windows")
    run("svm-train", folder / "windows", "-o", folder / "model", "--report", folder / "report")
    scoring = ("--model", folder / "model", "--min-probability", 0, "--threads", 1)
    run("svm-score", *ALIGNMENT, *scoring, "-o", folder / "sites")
    return folder


@pytest.fixture
def small(tmp_path):
    (tmp_path / "maf").write_text(SMALL_MAF)
    (tmp_path / "gtf").write_text(SMALL_GTF)
    return tmp_path / "maf", "--reference", "ref", "--annotation", tmp_path / "gtf"


def rows_of(path):
    return [line.split("\t") for line in path.read_text().splitlines()]


def one_hot(windows):
    return np.eye(7)[windows].reshape(len(windows), -1)


def test_the_whole_table_of_a_small_alignment(small, tmp_path):
    table = run("msa-featurize", *small, "--donor-after", 4)
    assert [line.split("\t") for line in table.splitlines()] == [
        line.split()
        for line in """\
            sequence start strand kind label weight before ref %3Dcat dog
            chr1 4  + donor    1 1 3 AAAGTAAC -AAGCAAC ....TAAC
            chr1 7  - donor    0 1 3 AAAGTTAC AAAGTTGC AAAGTTA.
            chr1 18 - donor    0 1 3 NNNGTTTC NNNGTNTC NNNGTCCC
            chr1 3  + acceptor 0 1 6 NNAAAAGTAA NNA-AAGCAA NN.....TAA
            chr1 8  - acceptor 0 1 6 TTAAAAGTTA TTAAAAGTTG TTAAAAGTTA
            chr1 14 + acceptor 1 1 6 TTTTAAGAAA TTTTAAGANA TTTTAAGGGA""".splitlines()
    ]
    (tmp_path / "table").write_text(table)
    assert read_windows(tmp_path / "table").genomes == ["ref", "=cat", "dog"]


def test_the_papers_fasta_gives_the_same_table(small, tmp_path):
    from_maf = run("msa-featurize", *small)
    small[0].write_text(
        ">ref\nAAAAGTAACTTTTAAGAA-AC\n>=cat\nA-AAGCAACTTTTAAGANTAC\n>dog\n.....TAACTTTTAAGGG-AC\n"
    )
    assert run("msa-featurize", *small) == from_maf


def test_decoys_come_only_from_trusted_regions(small):
    small[-1].write_text(
        "##gff-version 3\nchr1\t.\tregion\t1\t10\t.\t.\t.\ttrusted_for_training=true\n"
        "chr1\t.\texon\t1\t4\t.\t+\t.\tParent=t\nchr1\t.\texon\t17\t20\t.\t+\t.\tParent=t\n"
    )
    rows = [line.split("\t") for line in run("msa-featurize", *small).splitlines()]
    assert [row[1] for row in rows if row[4] == "0"] == ["7", "3", "8"]


def test_default_windows_and_weights(trained):
    table, sites = read_windows(trained / "windows"), rows_of(trained / "sites")
    assert (len(table.genomes), table.genomes[0]) == (13, REFERENCE)
    for kind, width in (("donor", 41), ("acceptor", 10)):
        windows = table.by_kind[kind]
        assert windows.letters.shape == (3 * windows.labels.sum(), 13, width)
        assert windows.weights.sum() == pytest.approx(sum(s[3] == kind for s in sites), rel=1e-5)


def test_every_gt_and_ag_is_scored_once(trained):
    motifs = {"GT": "donor +", "AC": "donor -", "AG": "acceptor +", "CT": "acceptor -"}
    with gzip.open(FASTA, "rt") as text:
        expected = [
            [record.id, str(found.start()), str(found.start() + 2), *motifs[found[1]].split()]
            for record in SeqIO.parse(text, "fasta")
            for found in re.finditer("(?=(GT|AC|AG|CT))", str(record.seq).upper())
        ]
    assert [[*row[:4], row[5]] for row in rows_of(trained / "sites")] == expected


def test_scores_are_scikit_learns(trained):
    part = read_parts(trained / "model")["svm"]
    scored = {(row[0], row[1], row[5]): float(row[6]) for row in rows_of(trained / "sites")}
    for kind, windows in read_windows(trained / "windows").by_kind.items():
        features, cost = one_hot(windows.letters), part.provenance["costs"][kind]
        svc = SVC(kernel="poly", degree=2, gamma=1 / windows.letters[0].size, C=cost)
        expected = svc.fit(features, windows.labels).decision_function(features)
        probabilities = np.array([scored[place] for place in windows.places])
        slope, offset = part.arrays[f"{kind}.calibration"]
        values = (np.log(probabilities / (1 - probabilities)) - offset) / slope
        assert values == pytest.approx(expected, abs=0.005)  # LIBSVM stops within 0.001
        assert roc_auc_score(windows.labels, probabilities) > 0.9


def test_probabilities_add_up_to_about_the_number_of_sites(trained):
    sites = rows_of(trained / "sites")
    for kind, windows in read_windows(trained / "windows").by_kind.items():
        total = sum(float(row[6]) for row in sites if row[3] == kind)
        assert 0.5 < total / windows.labels.sum() < 2


def test_the_report_holds_out_three_tenths(trained):
    header, *rows = rows_of(trained / "report")
    assert [row[0] for row in rows] == ["donor", "acceptor"]
    for row in rows:
        figures = dict(zip(header[1:], map(float, row[1:]), strict=True))
        total = figures["tested_on"] + figures["trained_on"]
        assert figures["tested_on"] / total == pytest.approx(0.3, abs=0.01)
        assert figures["roc_area"] > 0.7


@pytest.mark.parametrize("seed", range(8))
def test_the_quadratic_form_is_the_kernel_expansion(seed):
    random = np.random.default_rng(seed)
    shape = (80, random.integers(1, 9), random.integers(1, 12))
    windows = np.where(
        random.random(shape) < random.random(),
        random.integers(7, size=shape),
        random.integers(7, size=(shape[0], 1, shape[2])),
    ).astype(np.uint8)
    features, size = one_hot(windows), windows[0].size
    svc = SVC(kernel="poly", degree=2, gamma=1 / size).fit(features[:50], np.arange(50) % 2)
    form = QuadraticForm(windows[svc.support_], svc.dual_coef_[0], svc.intercept_[0])
    assert form.decision_values(windows) == pytest.approx(svc.decision_function(features), abs=1e-6)
    assert kernel_matrix(windows) == pytest.approx((features @ features.T / size) ** 2)


def test_threads_and_cuts_change_nothing(trained, monkeypatch):
    monkeypatch.setattr(aligned_genomes, "_PAGE", 9973)
    assert (
        run("msa-featurize", *ALIGNMENT, "--annotation", GENES) == (trained / "windows").read_text()
    )
    lines = (trained / "sites").read_text().splitlines()
    likely = [line for line in lines if float(line.split("\t")[6]) >= 0.001]
    scored = run("svm-score", *ALIGNMENT, "--model", trained / "model", "--threads", 2)
    assert scored.splitlines() == likely


def test_a_table_saved_by_a_spreadsheet_gives_the_same_model(trained, tmp_path):
    text = "\ufeff" + (trained / "windows").read_text().replace("\n", "\t\r\n\r\n")
    (tmp_path / "saved").write_bytes(gzip.compress(text.replace("GT", "gt").encode(), 1))
    run("svm-train", tmp_path / "saved", "-o", tmp_path / "model")
    assert (tmp_path / "model").read_bytes() == (trained / "model").read_bytes()


def test_training_options(trained, tmp_path):
    options = ("--genomes", "Spasserinii_P63", "--max-windows", 200, "--site-penalty", 1000)
    run("svm-train", trained / "windows", *options, "-o", tmp_path / "model")
    part = read_parts(tmp_path / "model")["svm"]
    assert part.settings["genomes"] == [REFERENCE, "Spasserinii_P63"]
    assert part.arrays["donor.support"].shape[1:] == (2, 41)
    assert [row["trained_on"] for row in part.provenance["held_out"]] == [140, 140]
    coefficients = part.arrays["acceptor.coefficients"]
    assert coefficients.min() == pytest.approx(-1) and coefficients.max() > 1


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("chr1", "1", "sequence names ('1') do not match"),
        ("\t17\t", "\t18\t", "only 0 of its 1 aligned acceptors read GT or AG"),
        ("\t17\t", "\t5\t", "none of its introns lies in the alignment"),
    ],
)
def test_an_annotation_that_does_not_fit(small, old, new, message):
    small[-1].write_text(SMALL_GTF.replace(old, new))
    assert message in refusal("msa-featurize", *small)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("", "", "1 donors and 2 decoys; training needs 10 of each"),
        ("\t", ",", "line 1: expected a table from msa-featurize"),
        ("donor\t1", "donor\tyes", "line 2: expected donor or acceptor, a label"),
        ("\tTTTTAAGGGA", "\tTTTTAAGG", "line 7: all acceptor windows must span the same"),
        ("\tTTTTAAGGGA", "\tTTTTAAGGG?", "line 7: a window may hold only the letters"),
        ("\tTTTTAAGGGA", "", "line 7: found 9 of 10 columns"),
    ],
)
def test_a_table_that_cannot_be_used(small, tmp_path, old, new, message):
    (tmp_path / "table").write_text(run("msa-featurize", *small).replace(old, new))
    assert message in refusal("svm-train", tmp_path / "table", "-o", tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_windows_past_the_limit_and_unknown_genomes(small, tmp_path):
    run(
        "msa-featurize",
        *small,
        "--donor-before",
        250,
        "--donor-after",
        250,
        "-o",
        tmp_path / "wide",
    )
    training = ("svm-train", tmp_path / "wide", "-o", tmp_path / "model")
    assert "choose 2 or fewer with --genomes" in refusal(*training)
    assert "the table lacks 'fox'" in refusal(*training, "--genomes", "dog, fox")


def test_a_model_that_does_not_fit(trained, small, tmp_path):
    scoring = ("svm-score", *small[:3], "--model")
    assert "it lacks 'Spasserinii_P63'" in refusal(*scoring, trained / "model")
    part = read_parts(trained / "model")["svm"]
    write_parts(tmp_path / "other", {"imm": part})
    assert "has no svm part" in refusal(*scoring, tmp_path / "other")
    arrays = {**part.arrays, "acceptor.support": part.arrays["acceptor.support"] + 7}
    write_parts(tmp_path / "damaged", {"svm": Part(arrays, part.settings)})
    assert "is damaged" in refusal(*scoring, tmp_path / "damaged")


def test_the_tools_import_nothing_heavy_for_help():
    program = (
        "import sys; from pasif_micro.tools import msa_featurize, svm_score, svm_train; "
        "print(*{'numpy', 'bx', 'sklearn', 'numba'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", program]) == b""
