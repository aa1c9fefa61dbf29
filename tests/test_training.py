"""Training, tool by tool and in one call."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from support import (
    GENES,
    GENOME,
    SMALL_GENES,
    SMALL_GENOME,
    attempt,
    executable,
    gene_f1,
    refusal,
    rows,
    run,
    scores_of,
    small_sequence,
    tags,
    write,
)

from pasif_micro import Model
from pasif_micro.adaptation.counting import gene_sample
from pasif_micro.dna import codons_at, encode, strand_slice
from pasif_micro.kinds import MOTIF_SITES, Site, State
from pasif_micro.sensors import scores
from pasif_micro.sensors.net import architecture
from pasif_micro.sensors.net.channels import CHANNELS
from pasif_micro.sensors.net.description import RANGES, shape_of
from pasif_micro.sensors.net.inputs import network_inputs
from pasif_micro.sensors.profile import NO_PROFILE
from pasif_micro.training.corpus.culling import load_corpus
from pasif_micro.training.net import labels
from pasif_micro.training.net.disturbing import mutate
from pasif_micro.training.training_set import Member

NET = ["--steps", 6, "--threads", 1]


def chain(sensors):
    """The commands that model-train stands for."""
    run("gff-culler", GENOME, GENES, "-o", "genes")
    run("corpus-split", "genes", "-o", "training", "--validation", "validation")
    run("bssm-train", GENOME, "training", "-o", "bssm")
    run("imm-train", GENOME, "training", "-o", "imm")
    files = ["bssm", "imm"]
    if sensors == "net":
        run("net-train", GENOME, "training", "--validation", "validation", *NET, "-o", "net")
        files.append("net")
    parts = [word for name in files for word in ("--part", name)]
    run("graph-fit", GENOME, "validation", *parts, "-o", "graph")
    run(
        "featurize",
        GENOME,
        "validation",
        *parts,
        "--part",
        "graph",
        "--candidates",
        "-o",
        "candidates",
    )
    run("perceptron-fit", "candidates", "-o", "ranker")
    run("decoy-make", GENOME, "validation", "-o", "decoys")
    run("featurize", GENOME, "validation", *parts, "--decoys", "decoys", "-o", "structures")
    run("perceptron-fit", "structures", "-o", "objective")
    run("model-pack", *files, "graph", "ranker", "objective", "-o", "packed")


def test_classic_training_is_the_chain_of_tools(classic_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    chain("classic")
    assert (tmp_path / "packed").read_bytes() == classic_model.read_bytes()
    assert gene_f1(tmp_path, "--model", classic_model) > 25


def test_net_training_is_the_chain_of_tools(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    chain("net")
    run("model-train", GENOME, GENES, *NET, "-o", "model", "--report", "accuracy")
    assert (tmp_path / "packed").read_bytes() == (tmp_path / "model").read_bytes()
    assert Model.load("model").part("net").provenance["from"] == "arabidopsis"
    assert rows((tmp_path / "accuracy").read_text())[6][0] == "gene"
    assert gene_f1(tmp_path, "--model", "model") > 55


def test_training_prints_only_its_own_messages(tmp_path):
    pytest.importorskip("torch")
    options = ["--from", "fly", "--steps", "1", "-o", tmp_path / "net"]
    result = subprocess.run(
        [executable("net-train"), GENOME, GENES, *options], check=True, stderr=subprocess.PIPE
    )
    assert {line.split()[0] for line in result.stderr.splitlines()} == {b"net-train:"}


def test_without_pytorch_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "[train]" in refusal("model-train", GENOME, GENES, "-o", tmp_path / "m")


def test_an_interrupted_run_carries_on_to_the_same_weights(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    from pasif_micro.training.net.trainer import Trainer

    command = ["net-train", SMALL_GENOME, SMALL_GENES, "--from", "none", *NET, "-o"]
    run(*command, tmp_path / "whole")
    step = Trainer.step

    def interrupted(trainer):
        if trainer.steps_done == 3:
            raise KeyboardInterrupt
        return step(trainer)

    with monkeypatch.context() as patch:
        patch.setattr("pasif_micro.training.net.part.CHECKPOINT_SECONDS", 0)
        patch.setattr(Trainer, "step", interrupted)
        assert attempt(*command, tmp_path / "resumed").exit_code == 130
    assert "from step 3" in attempt(*command, tmp_path / "resumed").stderr
    assert (tmp_path / "resumed").read_bytes() == (tmp_path / "whole").read_bytes()
    assert sorted(os.listdir(tmp_path)) == ["resumed", "whole"]


def test_both_back_ends_compute_the_same_network(monkeypatch, tmp_path):
    torch = pytest.importorskip("torch")
    from pasif_micro.training.net import torch_backend

    run("net-train", SMALL_GENOME, SMALL_GENES, "--from", "none", *NET, "-o", tmp_path / "net")
    monkeypatch.setattr(torch_backend, "fastest_precision", lambda _: torch.float32)
    model = Model.load(tmp_path / "net")
    shape = shape_of(model.part("net"))
    bases = strand_slice(encode(small_sequence()), "+", 0, 2 * 2880).reshape(2, -1)
    inputs = network_inputs(bases, 2 * [(model.code, model.profile)], CHANNELS)
    op = torch_backend.TorchOperations(shape, model.part("net").arrays, torch.device("cpu"), 0)
    op.constants = torch.from_numpy(model.profile.constants[None])
    places = {k: torch.from_numpy(v) for k, v in inputs.neighbourhoods(shape.site_offsets).items()}
    codons, numbers = torch.from_numpy(inputs.codons), torch.from_numpy(inputs.numbers)
    with torch.no_grad():
        features, sites = architecture.network(op, shape, codons, numbers, places, None)
        states = architecture.base_head(op, "states", features).numpy().clip(-8, 8)
    net = model.part("net")
    exact = replace(net, arrays={k: array for k, array in net.arrays.items() if k != RANGES})
    ours = scores_of(Model(model.parts | {"net": exact}), bases) / scores.UNIT
    assert 0 < np.abs(scores_of(model, bases) / scores.UNIT - ours).max() < 0.3
    assert np.abs(ours[..., scores.INTRON_COLUMN : scores.TRAIT_COLUMN] - states).max() < 0.01
    donors = ours.reshape(bases.size, -1)[inputs.candidates[Site.DONOR]]
    columns = [scores.COLUMNS.index(name) for name in architecture.SITE_HEADS[Site.DONOR]]
    theirs = sites[2].numpy() + np.append(3 * [architecture.SITE_BIAS], scores.USUAL_TRAITS)
    assert np.abs(donors[:, columns] - theirs.clip(-30, 30)).max() < 0.01


@pytest.mark.parametrize("strand", "+-")
def test_labels_stand_on_their_motifs_and_frames(strand):
    corpus = load_corpus(SMALL_GENOME, SMALL_GENES)
    example = labels.LabelledGenome(corpus).example(labels.Window("Chr1", strand, 1001), 90_000)
    original = example.bases.copy()
    mutate(example, 0.1, corpus.code.certain_stops, np.random.default_rng(0))
    assert 0.05 < (example.bases != original).mean() < 0.1
    inputs = network_inputs(example.bases[None], [(corpus.code, NO_PROFILE)], [])
    for places, true in zip(inputs.candidates.values(), example.sites.T, strict=True):
        assert np.isin(np.flatnonzero(true > 0), places).mean() > 0.95
    phases = example.sites[:, MOTIF_SITES.index(Site.DONOR)] - 1
    donors = np.flatnonzero(phases >= 0)
    assert ((example.states[donors - 1] - State.CODING_0 + 1) % 3 == phases[donors]).mean() > 0.95


def test_an_annotation_without_alternatives_keeps_the_bundled_ranker(tmp_path):
    single = run("isoform-search", GENOME, "--species", "arabidopsis", "--preset", "primary")
    model = tmp_path / "model"
    run(
        "model-train",
        GENOME,
        write(tmp_path / "single.gff3", single),
        "--sensors",
        "classic",
        "-o",
        model,
    )

    def alternatives(*options):
        text = run("isoform-search", SMALL_GENOME, "--model", model, *options)
        return sum(tags(row).get("tag") == "alternative" for row in rows(text, "mRNA"))

    assert alternatives() == 0
    assert alternatives("--preset", "sensitive") > 0
    assert alternatives("--annotation", SMALL_GENES) > 0


def test_a_window_is_not_given_tables_that_know_its_genes():
    member = Member(load_corpus(GENOME, GENES))
    genome, inside, apart = member.corpus.genome, [], []
    for gene in member.corpus.genes:
        sample = gene_sample(genome, [gene.primary])
        codons = codons_at(sample.coding)[::3]
        without = member.profile_without(gene.seqid, gene.primary.cds[0][0])
        for profile, scores_by_gene in ((member.profile, inside), (without, apart)):
            scores_by_gene.append(profile.tables["codon_pairs"][0, codons[:-1], codons[1:]].mean())
    assert np.mean(np.less(apart, inside)) > 0.9
    assert np.mean(apart) > 0.7 * np.mean(inside)
