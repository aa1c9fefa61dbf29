"""The PASIF paper's system, against GenomeThreader and against slow definitions."""

import gzip
import json
import math
import re
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
from lxml import etree
from scipy import stats
from support import (
    DATA,
    GENES,
    GENOME,
    SMALL_GENES,
    SMALL_GENOME,
    fasta,
    peer,
    refusal,
    rows,
    run,
    search,
    seeded,
    small_sequence,
    tags,
    write,
)

from pasif_micro import Model
from pasif_micro.dna import decode, encode, strand_slice
from pasif_micro.formats.annotation import read_annotation
from pasif_micro.formats.bssm_file import read_bssm, write_bssm
from pasif_micro.formats.fasta import read_genome
from pasif_micro.hill_climbing.climber import Climber, Settings
from pasif_micro.hill_climbing.features import LocusScorer, zeta_sum
from pasif_micro.hill_climbing.rho import rho_values, surviving
from pasif_micro.hill_climbing.seeds import GeneShapes, Lengths
from pasif_micro.perceptron import Perceptron
from pasif_micro.sensors.classic import bssm
from pasif_micro.training.classic.bssm import estimate, site_windows
from pasif_micro.training.classic.imm import hexamer_counts, interpolate
from pasif_micro.training.corpus.culling import load_corpus
from pasif_micro.training.ranker.fitting import fold_numbers

ESTS, FLY = DATA / "fly-est400.xml.gz", DATA / "fly-genome.fa.gz"
GTH_MODELS = Path("/usr/lib/genomethreader/bssm")


def test_the_papers_cull():
    text = run("gthxml-culler", ESTS, "--genome", FLY)
    assert len(rows(text, "gene")) == 41
    assert {"partial" in row[8] for row in rows(text, "mRNA")} == {True, False}
    assert len(rows(run("gthxml-culler", ESTS, "--min-good-share", 0), "gene")) == 42
    everything = ["--min-good-share", 0, "--min-exons", 1, "--loci"]
    assert len(rows(run("gthxml-culler", ESTS, *everything, "alternative"), "gene")) == 8
    assert len(rows(run("gthxml-culler", ESTS, *everything, "all"), "mRNA")) == 152


def test_geneseqer_evidence_joins_on_the_trimmed_alignment(tmp_path):
    text = gzip.decompress(ESTS.read_bytes()).decode("latin-1")

    def trimmed(found):
        exons = found[1].replace("<exon", "<hqexon")
        exons = f"<hqgDNA_exon_coordinates>{exons}</hqgDNA_exon_coordinates>"
        return f'<exon e_start="1" e_stop="9"/>{found[2]}<hqPGS_line>{exons}</hqPGS_line>'

    changed, count = re.subn(
        r"((?:\s*<exon e_start[^>]*>)+)(\s*</gDNA_exon_coordinates>\s*</PGS_line>)", trimmed, text
    )
    assert count == 431
    assert run("gthxml-culler", write(tmp_path / "gsq.xml", changed)) == run("gthxml-culler", ESTS)


def test_intermediate_and_cut_xml_are_refused(tmp_path):
    intermediate = '<SplicedAlignment xmlns="http://www.GenomeThreader.org/SplicedAlignment/"/>'
    assert "gthconsensus -xmlout" in refusal(
        "gthxml-culler", write(tmp_path / "a.xml", intermediate)
    )
    cut = gzip.decompress(ESTS.read_bytes())[:-5000]
    assert "cut short" in refusal("gthxml-culler", write(tmp_path / "b.xml", cut))


def test_bssm_training_matches_gthbssmbuild(tmp_path):
    found, ours = site_windows(load_corpus(GENOME, GENES)), {}
    for kind, folder in [("gt_donor", "GT_donor"), ("ag_acceptor", "AG_acceptor")]:
        (tmp_path / folder).mkdir()
        sets = [windows[:40] for windows in found[kind]]  # so few that many rows need smoothing
        for name, windows in zip(["T1", "T2", "T0", "F1", "F2", "F0", "Fi"], sets, strict=True):
            write(tmp_path / folder / name, fasta(dict(enumerate(map(decode, windows)))))
        ours[kind] = estimate(sets)
    peer(
        "gthbssmbuild",
        "-gtdonor",
        "-agacceptor",
        "-datapath",
        tmp_path,
        "-bssmfile",
        tmp_path / "gth.bssm",
    )
    theirs = read_bssm(tmp_path / "gth.bssm")
    for kind, model in ours.items():
        assert np.abs(theirs[kind].matrices - model.matrices).max() < 1e-6
    write_bssm(tmp_path / "ours.bssm", theirs)
    assert peer("gthbssmprint", tmp_path / "ours.bssm") == peer(
        "gthbssmprint", tmp_path / "gth.bssm"
    )


@pytest.mark.skipif(not GTH_MODELS.exists(), reason="GenomeThreader is not installed")
def test_bssm_scores_match_gth():
    models = read_bssm(GTH_MODELS / "drosophila.bssm")
    (sequence,) = read_genome(FLY).values()
    strands = {strand: strand_slice(sequence, strand) for strand in "+-"}
    checked = 0
    for intron in etree.fromstring(gzip.decompress(ESTS.read_bytes())).iterfind(
        ".//{*}spliced_alignment//{*}gDNA_intron_boundary"
    ):
        first, last = int(intron.get("i_start")), int(intron.get("i_stop"))
        bases = strands["+-"[first > last]]
        first, last = (
            (first, last) if first < last else (len(bases) + 1 - first, len(bases) + 1 - last)
        )
        for name, place, stated in [
            ("gt_donor", first - 1, intron[0].get("d_prob")),
            ("ag_acceptor", last - 2, intron[1].get("a_prob")),
        ]:
            if tuple(bases[place : place + 2]) == bssm.MOTIFS[name]:
                (posterior,), _ = bssm.SiteScorer(models[name]).posteriors(bases, np.array([place]))
                assert max(0, 2 * posterior - 1) == pytest.approx(float(stated), abs=0.0011)
                checked += 1
    assert checked == 499


@pytest.mark.parametrize("classes", [2, 7])
def test_bssm_files_round_trip(tmp_path, classes):
    text, again = tmp_path / "a.bssm", tmp_path / "b.bssm"
    run(
        "bssm-train",
        GENOME,
        GENES,
        "--classes",
        classes,
        "-o",
        tmp_path / "a",
        "--gth-output",
        text,
    )
    run(
        "bssm-train",
        SMALL_GENOME,
        SMALL_GENES,
        "--gth-input",
        text,
        "-o",
        tmp_path / "b",
        "--gth-output",
        again,
    )
    assert read_bssm(again)["ag_acceptor"].matrices == pytest.approx(
        Model.load(tmp_path / "a").part("bssm").arrays["ag_acceptor"], abs=1e-7
    )
    assert len(read_bssm(text)["gt_donor"].matrices) == classes
    cut = write(tmp_path / "c.bssm", text.read_text()[:-999])
    assert "cut short" in refusal(
        "bssm-train", SMALL_GENOME, SMALL_GENES, "--gth-input", cut, "-o", tmp_path / "c"
    )


def test_imm_equals_its_definition():
    letters = small_sequence().upper()[:30_000]
    table = interpolate(hexamer_counts(encode(letters))[0])

    def interpolated(context):
        observed = np.array(
            [len(re.findall(f"(?=.{{{5 - len(context)}}}{context}{b})", letters)) for b in "ACGT"]
        )
        count = observed.sum()
        if count >= 400:
            return observed / count
        shorter = interpolated(context[1:])
        statistic, _, _, cells = stats.chi2_contingency([observed, count * shorter])
        confidence = stats.chi2.cdf(statistic, 3)
        weight = confidence * count / 400 if cells.min() >= 5 and confidence >= 0.5 else 0
        return weight * observed / count + (1 - weight) * shorter

    for context in ["", "G", "CGC", "TTTT", "AAGA", "GATCA", "TCTCT", "AAAAA", "CTTCT"]:
        index = (4 ** len(context) - 1) // 3 + int(
            "0" + context.translate(str.maketrans("ACGT", "0123")), 4
        )
        assert table[index] == pytest.approx(interpolated(context))


def test_rho_of_worked_examples():
    position, is_donor = (
        np.array([0, 20, 200, 1000, 1100]),
        np.array([True, True, False, True, False]),
    )
    p = np.array([0.9, 0.8, 1.0, 0.9, 0.5])
    assert rho_values(position, is_donor, p) == pytest.approx(
        [0.81 / 1.7, 0.64 / 1.7, 0.9, 0.45, 0.45]
    )
    c = np.array([12.0, 5.0, 8.0, 3.5, 3.5])
    assert surviving(position, is_donor, c, 60).tolist() == [True, False, True, True, True]


@pytest.mark.parametrize("seed", range(20))
def test_zeta_equals_the_power_set_definition(seed):
    scores = seeded(seed).random(seed % 7 + 1).round(1 + seed % 3)
    subsets = [s for size in range(len(scores) + 1) for s in combinations(range(len(scores)), size)]

    def best(wanted):
        return max(scores[list(s)].mean() if s else 0.0 for s in subsets if wanted(s))

    deltas = [
        best(lambda s, i=i: i in s) - best(lambda s, i=i: i not in s) for i in range(len(scores))
    ]
    assert zeta_sum(scores) == pytest.approx(sum(deltas) / math.sqrt(len(scores)))


@pytest.mark.parametrize("seed", range(4))
def test_a_climbing_step_equals_brute_force(seed):
    model = Model.bundled("arabidopsis")
    locus = LocusScorer(model.part("bssm"), model.part("imm"))(
        strand_slice(encode(small_sequence()), "+", 3600, 4800)
    )
    objective = Perceptron.from_arrays("sigmoid", model.part("objective").arrays, "unit")
    shapes = GeneShapes([0, 1, 1], Lengths(3, 100, 2000), Lengths(20, 100, 2000))
    climber = Climber(
        locus, objective, shapes, None, Settings(footprint=5, max_children=625), seeded(0)
    )
    parent = (
        159,
        *(np.array([313, 395, 676, 885]) + seeded(seed).integers(-3, 4, 4)).tolist(),
        1005,
    )
    children = [
        (159, *(np.array(parent[1:-1]) + move), 1005) for move in product(range(-2, 3), repeat=4)
    ]
    scores = {child: objective(locus.features(np.array([child])))[0] for child in children}
    assert scores[climber.step(parent)] == pytest.approx(max(scores.values()), abs=1e-11)
    assert max(scores.values()) > scores[parent]


def test_decoys_move_one_to_five_sites_by_up_to_five_bases(tmp_path):
    decoys = read_annotation(write(tmp_path / "d.gff3", run("decoy-make", GENOME, GENES))).genes
    real = {
        gene.id: gene.primary
        for gene in load_corpus(GENOME, GENES).genes
        if len(gene.primary.cds) > 1
    }
    assert len(decoys) == len(real)
    moves = [
        np.ravel(d.primary.cds) - np.ravel(real[d.attributes["decoy_of"][0]].cds) for d in decoys
    ]
    assert {np.count_nonzero(move) for move in moves} == {1, 2, 3, 4, 5}
    assert set(np.concatenate(moves)) == set(range(-5, 6))
    assert not any(move[0] or move[-1] for move in moves)


def test_a_group_stays_in_one_fold():
    groups = np.array([f"g{n % 50}" for n in range(150)], object)
    folds = fold_numbers(groups, 5, 0)
    assert (folds.reshape(3, 50) == folds[:50]).all()
    assert np.bincount(folds).tolist() == [30] * 5


@pytest.mark.parametrize("unit", ["linear", "sigmoid"])
def test_the_papers_route(tmp_path, monkeypatch, unit):
    monkeypatch.chdir(tmp_path)
    run("gthxml-culler", ESTS, "--genome", FLY, "-o", "genes")
    run("bssm-train", FLY, "genes", "-o", "bssm")
    run("imm-train", FLY, "genes", "-o", "imm")
    run("decoy-make", FLY, "genes", "-o", "decoys")
    parts = ["--part", "bssm", "--part", "imm"]
    run("featurize", FLY, "genes", *parts, "--stringent", "-o", "true")
    run("featurize", FLY, "decoys", *parts, "-o", "false")
    assert all(
        min(map(float, row[5:7])) >= 0.3 and float(row[9]) >= 0.5
        for row in rows(Path("true").read_text())[1:]
    )
    run("perceptron-fit", "true", "false", "--unit", unit, "-o", "unit", "--report", "folds")
    assert float(rows(Path("folds").read_text())[-1][3]) > 80
    run("model-pack", "bssm", "imm", "unit", "-o", "model")
    genes = rows(Path("genes").read_text(), "gene")[:15]
    write(
        tmp_path / "loci", "".join(f"{r[0]}\t{int(r[3]) - 150}\t{int(r[4]) + 150}\n" for r in genes)
    )
    climb = [
        FLY,
        "--model",
        "model",
        "--strategy",
        "hill-climb",
        "--loci",
        "loci",
        "--unconstrained",
    ]
    run("isoform-search", *climb, "-o", "found.xml")
    run("isoform-search", *climb, "-o", "found.gff3")
    assert run("evaluate", "found.xml", "genes") == run("evaluate", "found.gff3", "genes")
    assert (
        json.loads(run("evaluate", "found.xml", "genes", "--format", "json"))["site"]["precision"]
        > 15
    )


def test_hill_climbing_gives_valid_genes_reproducibly(tmp_path):
    genome = write(
        tmp_path / "loci.fa",
        fasta({"plus": small_sequence()[3600:5800], "minus": small_sequence()[6700:8800]}),
    )
    climb = ["--strategy", "hill-climb", "--maxisoformct", 3]
    text = search(genome, *climb, "--threads", 1)
    assert search(genome, *climb, "--threads", 2) == text != search(genome, *climb, "--seed", 1)
    assert [row[6] for row in rows(text, "gene")] == ["+", "-"]
    assert 2 <= len(rows(text, "mRNA")) <= 6
    culled = run("gff-culler", genome, write(tmp_path / "found.gff3", text))
    assert len(rows(culled, "mRNA")) == len(rows(text, "mRNA"))
    assert "partial" not in culled
    added = search(SMALL_GENOME, *climb, "--annotation", SMALL_GENES)
    assert any("compared_with" in tags(row) for row in rows(added, "mRNA"))
    assert "--loci" in refusal("isoform-search", GENOME, "--species", "fly", *climb)
