"""Training on several genomes, from random weights, and in stages that resume."""

import os
import tempfile
from collections import Counter

import numpy as np
import pytest
from support import (
    DATA,
    GENES,
    GENOME,
    SMALL_GENES,
    SMALL_GENOME,
    attempt,
    fasta,
    gene_f1,
    refusal,
    run,
    seeded,
    small_sequence,
    write,
)
from test_released_models import ALIGNMENT, RELEASED

from pasif_micro import Model
from pasif_micro.dna import decode, genetic_code, spliced
from pasif_micro.formats.gene_writer import write_genes
from pasif_micro.genes import introns_of
from pasif_micro.sensors.net.description import shape_of
from pasif_micro.training import chain, scored_corpus
from pasif_micro.training.corpus.culling import load_corpus
from pasif_micro.training.loading import load_training_set
from pasif_micro.training.net.batches import Batches, Schedule
from pasif_micro.training.net.part import NetOptions, train_network
from pasif_micro.training.net.synthetic import random_traits, synthetic_species
from pasif_micro.training.stages import Stages
from pasif_micro.training.training_set import Member, digest

NARROW = RELEASED / "net.pasif"
FUNGUS = [DATA / "zymoseptoria.fa.gz", DATA / "zymoseptoria.gff3.gz"]
QUICK = ["--from-model", NARROW, "--steps", 4, "--threads", 1]


@pytest.fixture(scope="module")
def plant():
    return load_corpus(GENOME, GENES)


def save(corpus, folder, name):
    write(folder / f"{name}.fa", fasta({k: decode(bases) for k, bases in corpus.genome.items()}))
    write_genes(folder / f"{name}.gff3", corpus.genes)
    return folder / f"{name}.fa", folder / f"{name}.gff3"


@pytest.fixture(scope="module")
def manifest(plant, tmp_path_factory):
    """The fungus, and plant genes that have been given the code of ciliates."""
    folder = tmp_path_factory.mktemp("clade")
    made = (
        synthetic_species(plant, plant, seed)
        for seed in range(999)
        if random_traits(seeded(seed), plant.code).code.number == 6
    )
    save(next(made), folder, "ciliate")
    rows = [
        "name\tgenome\tannotation\tweight\tgenetic_code",
        "ciliate\tciliate.fa\tciliate.gff3\t1\t6",
        f"fungus\t{FUNGUS[0]}\t{FUNGUS[1]}\t3",
    ]
    return write(folder / "clade.tsv", "\n".join(rows) + "\n")


def test_a_network_learns_genes_from_random_weights(plant, tmp_path):
    pytest.importorskip("torch")
    shape, members = shape_of(Model.load(NARROW).part("net")), [Member(plant)]

    def accuracy(steps):
        options = NetOptions(shape, schedule=Schedule(steps, 0.02, windows=4, window_length=2304))
        train_network(members, members, options, Stages(None)).save(tmp_path / "net")
        run(
            "graph-fit", SMALL_GENOME, SMALL_GENES, "--part", tmp_path / "net", "-o", tmp_path / "g"
        )
        run("model-pack", tmp_path / "net", tmp_path / "g", "-o", tmp_path / "model")
        return gene_f1(tmp_path, "--model", tmp_path / "model")

    assert accuracy(700) > accuracy(1) + 25


@pytest.mark.parametrize("seed", range(6))
def test_synthetic_genes_are_whole_and_spliced(seed):
    source = load_corpus(*FUNGUS)
    corpus = synthetic_species(source, load_corpus(SMALL_GENOME, SMALL_GENES), seed)
    assert len(corpus.genes) > 50
    motifs = Counter()
    for transcript in corpus.transcripts():
        sequence, strand = corpus.genome[transcript.seqid], transcript.strand
        coding = decode(spliced(sequence, transcript.cds, strand))
        assert coding.startswith("ATG") and len(coding) % 3 == 0
        assert corpus.code.translate(spliced(sequence, transcript.cds, strand)).endswith("*")
        assert "*" not in corpus.code.protein(transcript, sequence)
        for start, end in introns_of(transcript.cds):
            motifs[decode(spliced(sequence, [(start, start + 2), (end - 2, end)], strand))] += 1
    assert motifs["GTAG"] + motifs["GCAG"] > 0.97 * motifs.total()


def test_each_genome_has_its_share_of_windows_and_its_own_code(manifest):
    batches = Batches(load_training_set(None, None, manifest), Schedule(9, windows=8), 144, 0)
    codes = Counter(code.number for step in range(10) for code, _ in batches[step].readers)
    assert codes == {1: pytest.approx(60, abs=2), 6: pytest.approx(20, abs=2)}


def test_a_manifest_trains_one_model_for_all_its_genomes(manifest, tmp_path):
    pytest.importorskip("torch")
    run("model-train", "--manifest", manifest, *QUICK, "-o", tmp_path / "model")
    model = Model.load(tmp_path / "model")
    assert set(model.parts) == {"net", "graph", "ranker"}
    assert model.code is genetic_code(1)
    for name in ("net", "graph"):
        assert set(model.part(name).provenance["genomes"]) == {"ciliate", "fungus"}
    assert gene_f1(tmp_path, "--model", tmp_path / "model") > 20


def test_every_fitter_takes_a_manifest(manifest, tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    for tool in ("bssm-train", "imm-train"):
        run(tool, "--manifest", manifest, "-o", "both")
        run(tool, *FUNGUS, "-o", "one")  # they count only the genomes that have the main code
        assert (tmp_path / "both").read_bytes() == (tmp_path / "one").read_bytes()
    run("net-train", "--manifest", manifest, *QUICK, "-o", "net")
    run("graph-fit", "--manifest", manifest, "--part", "net", "-o", "graph")
    parts = ["--part", "net", "--part", "graph"]
    header, *lines = run("featurize", "--manifest", manifest, *parts, "--candidates").splitlines()
    assert header.split("\t")[5] == "weight"
    weights = {line.split("\t")[1][0]: float(line.split("\t")[5]) for line in lines}
    genes = Model.load("net").part("net").provenance["genomes"]
    assert weights["1"] * genes["fungus"] == pytest.approx(3 * weights["0"] * genes["ciliate"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("genome,annotation\na,b\n", "line 1: expected the headings"),
        ("genome\tannotation\n", "a row for each genome"),
        ("genome\tannotation\nnone.fa\t{1}\n", "line 2: the genome 'none.fa' is not a file"),
        ("genome\tannotation\tweight\n{0}\t{1}\t0,5\n", "line 2: a weight is a number"),
        ("genome\tannotation\tweight\n{0}\t{1}\t2\n{0}\t{1}\n", "every genome, or to none"),
    ],
)
def test_bad_manifests(text, message, tmp_path):
    path = write(tmp_path / "set.tsv", text.format(*FUNGUS))
    assert message in refusal("imm-train", "--manifest", path, "-o", tmp_path / "out")


def test_a_genome_and_a_manifest_exclude_each_other(manifest, tmp_path):
    for arguments in ([], [FUNGUS[0]], [*FUNGUS, "--manifest", manifest]):
        assert "or else --manifest" in refusal("imm-train", *arguments, "-o", tmp_path / "out")


def test_a_failure_in_a_late_stage_keeps_the_earlier_ones(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    command = ["model-train", *FUNGUS, *QUICK, "-o"]
    run(*command, tmp_path / "whole")

    def fail(*_, **__):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(chain, "validation_accuracy", fail)
        assert attempt(*command, tmp_path / "resumed").exit_code == 130
    for stage in ("train_network", "fit_graph", "fit_table"):
        monkeypatch.setattr(chain, stage, fail)
    run(*command, tmp_path / "resumed")
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "whole").read_bytes()
    assert sorted(os.listdir(tmp_path)) == ["resumed", "whole"]


def test_a_checkpoint_is_tied_to_every_base():
    sequence, random = small_sequence(), seeded(0)
    genomes = [sequence] + [
        sequence[:at] + "N" + sequence[at + 1 :] for at in random.integers(len(sequence), size=5)
    ]
    digests = {digest(load_training_set({"Chr1": each}, SMALL_GENES, None)) for each in genomes}
    assert len(digests) == len(genomes)


def test_training_further_keeps_the_models_own_ranker(tmp_path):
    pytest.importorskip("torch")
    run("model-train", *FUNGUS, *QUICK, "-o", tmp_path / "model")
    old, new = (Model.load(path).ranker.alternative for path in (NARROW, tmp_path / "model"))
    assert np.array_equal(old.hidden[:100], new.hidden[:100])


def test_genes_with_few_introns_still_train_a_network(tmp_path):
    pytest.importorskip("torch")
    corpus = load_corpus(GENOME, GENES)
    write_genes(tmp_path / "genes", [gene for gene in corpus.genes if len(gene.primary.cds) == 1])
    result = attempt("model-train", GENOME, tmp_path / "genes", *QUICK, "-o", tmp_path / "model")
    assert result.exit_code == 0 and "cannot hill-climb" in result.stderr
    assert "\tCDS\t" in run("isoform-search", SMALL_GENOME, "--model", tmp_path / "model")


def test_an_alignment_trains_and_predicts_from_the_command_line(tmp_path):
    pytest.importorskip("torch")
    aligned, model = ["--alignment", *ALIGNMENT], tmp_path / "model"
    start = ["--from-model", RELEASED / "aligned.net.pasif", "--steps", 4, "--threads", 1]
    run("model-train", *FUNGUS, *start, *aligned, "-o", model)
    assert gene_f1(tmp_path, "--model", model, *aligned, files=FUNGUS) > 30
    assert "give --alignment" in refusal("isoform-search", FUNGUS[0], "--model", model)


def test_graph_fit_can_learn_how_isoforms_differ(tmp_path):
    def variant_weights(*options):
        run("graph-fit", *options, "--part", tmp_path / "net", "-o", tmp_path / "graph")
        return Model.load(tmp_path / "graph").part("graph").arrays["variants.novelty"]

    Model({"net": Model.load(NARROW).part("net")}).save(tmp_path / "net")
    small = [SMALL_GENOME, SMALL_GENES]
    bundled, fitted = variant_weights(*small), variant_weights(*small, "--fit-variants")
    assert np.abs(bundled - fitted).max() > 0.1
    os.rename(tmp_path / "graph", tmp_path / "fitted")
    assert np.array_equal(variant_weights(*small, "--from-model", tmp_path / "fitted"), fitted)
    options = ["--fit-variants", "--part", tmp_path / "net", "-o", tmp_path / "graph"]
    assert "too few alternative" in refusal("graph-fit", *FUNGUS, *options)


def test_scores_in_temporary_files_give_the_same_graph(tmp_path, monkeypatch):
    species = Model.bundled("arabidopsis")
    Model({name: species.part(name) for name in ("net", "profile")}).save(tmp_path / "net")
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    monkeypatch.setattr(scored_corpus, "_BATCH_BASES", 50_000)
    for kept in (100, 0):
        monkeypatch.setattr(scored_corpus, "_BATCHES_IN_MEMORY", kept)
        options = ("--part", tmp_path / "net", "-o", tmp_path / str(kept))
        run("graph-fit", SMALL_GENOME, SMALL_GENES, *options)
    assert (tmp_path / "0").read_bytes() == (tmp_path / "100").read_bytes()
    assert not any((tmp_path / "scratch").iterdir())
