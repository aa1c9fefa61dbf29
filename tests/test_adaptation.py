"""Genes with no species given: the general model, adapted to the genome."""

import gzip
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from support import (
    DATA,
    GENES,
    GENOME,
    SMALL_GENOME,
    attempt,
    executable,
    fasta,
    gene_f1,
    random_dna,
    records,
    refusal,
    rows,
    run,
    seeded,
    small_sequence,
    write,
)

import pasif_micro
from pasif_micro.adaptation import mammals, rounds, sample
from pasif_micro.dna import decode, encode, genetic_code
from pasif_micro.evaluation.metrics import evaluate
from pasif_micro.formats.fasta import read_genome
from pasif_micro.training import self_training
from pasif_micro.training.corpus.culling import load_corpus
from pasif_micro.training.net import synthetic

FUNGUS = [DATA / "zymoseptoria.fa.gz", DATA / "zymoseptoria.gff3.gz"]
HUMAN = DATA / "human.fa.gz"


@pytest.fixture(scope="module")
def fungus():
    return records(gzip.decompress(FUNGUS[0].read_bytes()).decode())


@pytest.fixture(scope="module")
def one_call():
    return run("isoform-search", FUNGUS[0], "--threads", 1)


def rebuilt(monkeypatch, source, **traits):
    """The genes of `source`, in a synthetic genome with these traits and no other change."""
    drawn = synthetic.random_traits(seeded(0), source.code)
    unchanged = {"introns_lost": 0, "introns_gained": 0, "gc_shift": 0, "tract_erased": 0}
    unchanged |= {"intron_median": None, "intron_scale": 1, "spacer_scale": 1}
    chosen = replace(drawn, **{"code": source.code} | unchanged | traits)
    monkeypatch.setattr(synthetic, "random_traits", lambda *_: chosen)
    monkeypatch.setattr(synthetic, "_MOST_GENES", 250)
    return synthetic.synthetic_species(source, source, 0)


def test_one_call_two_steps_and_a_scatter_give_the_same_bytes(one_call, tmp_path):
    model = tmp_path / "model"
    result = attempt("model-adapt", FUNGUS[0], "--threads", 2, "-o", model)
    assert "adapted to" in result.stderr and "introns a gene" in result.stderr
    assert run("isoform-search", FUNGUS[0], "--model", model, "--threads", 2) == one_call
    run("genome-split", FUNGUS[0], "--pieces", 2, "-o", tmp_path / "ranges")
    first, second = sorted((tmp_path / "ranges").iterdir())
    run("isoform-search", FUNGUS[0], "--model", model, "--ranges", first, "-o", tmp_path / "1")
    run("isoform-search", FUNGUS[0], "--ranges", second, "-o", tmp_path / "2")
    assert run("gff-merge", tmp_path / "1", tmp_path / "2") == one_call
    assert gene_f1(tmp_path, "--model", model, files=FUNGUS) > 30


def test_a_piped_genome_and_the_python_call_give_the_same_genes(one_call):
    command = [executable("isoform-search"), "/dev/stdin"]
    piped = subprocess.run(command, input=FUNGUS[0].read_bytes(), capture_output=True, check=True)
    assert piped.stdout.decode() == one_call
    genes = [(gene.seqid, str(gene.start + 1)) for gene in pasif_micro.predict(FUNGUS[0])]
    assert genes == [(row[0], row[3]) for row in rows(one_call, "gene")]


def test_names_order_and_masking_do_not_change_the_model(fungus):
    other = {f"contig{n}": dna.swapcase() for n, dna in enumerate(reversed(fungus.values()))}
    first, second = (pasif_micro.adapt(genome).part("profile") for genome in (fungus, other))
    assert first.digest() == second.digest()
    assert 45 < first.provenance["median_intron"] < 75


def test_too_little_dna_gives_the_general_model(tmp_path):
    genome = write(tmp_path / "genome.fa", fasta({"s": small_sequence()[:60_000]}))
    result = attempt("isoform-search", genome)
    assert "adapting needs" in result.stderr and "\tCDS\t47705\t47982\t" in result.stdout
    assert result.stdout == run("isoform-search", genome, "--species", "general")
    for dna in ("", "N" * 5000, "ACGT"):
        assert "profile" not in pasif_micro.adapt({"s": dna}).parts


def test_a_draft_of_short_contigs_gives_a_like_profile():
    (sequence,) = read_genome(GENOME).values()
    contigs = {str(at): sequence[at : at + 4000] for at in range(0, 600_000, 4000)}
    whole, draft = (
        pasif_micro.adapt(g).profile.facts for g in ({"s": sequence[:600_000]}, contigs)
    )
    for name in ("median_intron", "introns_per_gene", "coding_gc"):
        assert draft[name] == pytest.approx(whole[name], rel=0.2)


def test_a_transposon_does_not_become_the_profile(fungus):
    """Copies of a plant's long gene, with many introns, outnumber the fungus's own genes."""
    random, element = seeded(0), encode(small_sequence()[23_000:31_500])

    def copy():
        return element ^ (random.random(len(element)) < 0.01) * np.uint8(2)

    invaded = fungus | {f"copy{n}": copy() for n in range(80)}
    clean, mixed = (pasif_micro.adapt(genome).profile.facts for genome in (fungus, invaded))
    assert mixed["introns_per_gene"] == pytest.approx(clean["introns_per_gene"], abs=0.5)


def test_the_sample_is_bounded_and_prefers_long_contigs(monkeypatch):
    monkeypatch.setattr(sample, "MOST_BASES", 100_000)
    random = seeded(1)
    sequences = [(str(n), encode(random_dna(random, (500, 12_000)[n % 2]))) for n in range(40)]
    chunks = sample.sample_of(sequences).chunks
    assert [len(chunk) for chunk in chunks[:8]] == [12_000] * 8
    assert sum(map(len, chunks)) <= 100_000
    assert list(map(decode, sample.sample_of(sequences[::-1]).chunks[:8])) == list(
        map(decode, chunks[:8])
    )


def test_a_genome_without_introns_is_given_hardly_any(monkeypatch):
    corpus = rebuilt(monkeypatch, load_corpus(GENOME, GENES), introns_lost=1)
    genes = list(pasif_micro.predict(corpus.genome))
    assert evaluate(genes, corpus.genes)["gene"].figures()["f1"] > 70


def test_another_genetic_code_is_named_and_then_followed(monkeypatch, tmp_path):
    source = load_corpus(GENOME, GENES)
    corpus = rebuilt(
        monkeypatch, source, code=genetic_code(6), codons_redrawn=0.9, introns_lost=0.8
    )
    genome = write(tmp_path / "g.fa", fasta({k: decode(v) for k, v in corpus.genome.items()}))
    assert "--genetic-code 6" in attempt("model-adapt", genome, "-o", tmp_path / "m").stderr
    result = attempt("model-adapt", genome, "--genetic-code", 6, "-o", tmp_path / "m")
    assert "--genetic-code" not in result.stderr
    genes = list(pasif_micro.predict(pasif_micro.Model.load(tmp_path / "m"), genome))
    assert evaluate(genes, corpus.genes)["gene"].figures()["f1"] > 55
    assert not any("*" in gene.primary.protein for gene in genes)


@pytest.fixture
def small_mammal(monkeypatch):
    """The human sample has eight genes, from where introns are shortest."""
    monkeypatch.setattr(rounds, "FEWEST_GENES", 3)
    monkeypatch.setattr(rounds, "_FEWEST_TO_BEGIN", 3)
    monkeypatch.setattr(mammals, "_LEAST_MEDIAN_INTRON", 200)
    return read_genome(HUMAN)


def network_of(model):
    return model.part("net").identity()


def test_a_mammal_gets_the_mammals_network_in_one_call_or_two(small_mammal, tmp_path):
    run("model-adapt", HUMAN, "-o", tmp_path / "model")
    model = pasif_micro.Model.load(tmp_path / "model")
    assert network_of(model) == network_of(pasif_micro.Model.bundled("human"))
    assert model.profile.facts["sample_bases"] == 200_000
    genes = run("isoform-search", HUMAN)
    assert genes == run("isoform-search", HUMAN, "--model", tmp_path / "model")
    assert len(rows(genes, "gene")) >= 6

    desert = write(tmp_path / "desert.fa", fasta({"s": random_dna(seeded(0), 2_000_000)}))
    assert "fit" not in attempt("isoform-search", desert, "--model", tmp_path / "model").stderr


def test_long_introns_alone_do_not_make_a_mammal(small_mammal):
    usual = {"spacer": random_dna(seeded(0), 200_000)}  # with as many CpGs as chance gives
    model = pasif_micro.adapt(small_mammal | usual)
    assert model.profile.facts["median_intron"] > 200
    assert network_of(model) == network_of(pasif_micro.Model.bundled("general"))


def test_another_code_or_ones_own_general_model_keeps_its_network(small_mammal):
    general = pasif_micro.Model.bundled("general")
    net = general.part("net")
    other = replace(net, arrays={**net.arrays, "stem.bias": net.arrays["stem.bias"] * 0.99})
    own = pasif_micro.Model(general.parts | {"net": other})
    for start, code in ((general, 12), (own, None)):
        model = pasif_micro.adapt(small_mammal, start_from=start, genetic_code=code)
        assert model.profile.facts["median_intron"] > 200
        assert network_of(model) == network_of(start)


def test_self_training_changes_only_the_network_and_still_finds_genes(monkeypatch, tmp_path):
    pytest.importorskip("torch")
    monkeypatch.setattr(self_training, "_SCHEDULE", replace(self_training._SCHEDULE, steps=30))
    run("model-adapt", FUNGUS[0], "--self-train", "-o", tmp_path / "model")
    ours, usual = pasif_micro.Model.load(tmp_path / "model"), pasif_micro.adapt(FUNGUS[0])
    assert [n for n in usual.parts if usual.part(n).digest() != ours.part(n).digest()] == ["net"]
    assert gene_f1(tmp_path, "--model", tmp_path / "model", files=FUNGUS) > 30
    options = ("--self-train", "--from", "fly", "-o", tmp_path / "other")
    assert "needs a general one" in refusal("model-adapt", FUNGUS[0], *options)


def test_options_that_do_not_go_with_a_model():
    search = ["isoform-search", SMALL_GENOME]
    assert "made for genetic code 1" in refusal(*search, "--species", "fly", "--genetic-code", 6)
    assert "needs --species or --model" in refusal(*search, "--strategy", "hill-climb")


def test_a_model_of_one_species_passes_through(tmp_path):
    run("model-adapt", SMALL_GENOME, "--from", "arabidopsis", "-o", tmp_path / "model")
    ours = run("isoform-search", SMALL_GENOME, "--model", tmp_path / "model")
    assert ours == run("isoform-search", SMALL_GENOME, "--species", "arabidopsis")


@pytest.mark.parametrize(("species", "copies"), [("arabidopsis", 1), ("worm", 1), ("human", 10)])
def test_a_model_that_does_not_fit_says_so(tmp_path, species, copies):
    """It takes much DNA to have fewer genes than a mammal does."""
    fungus = read_genome(FUNGUS[0]).items()
    sequences = {f"{name}.{n}": decode(bases) for name, bases in fungus for n in range(copies)}
    genome = write(tmp_path / "genome.fa", fasta(sequences))
    result = attempt("isoform-search", genome, "--species", species)
    warning, counts = result.stderr.splitlines()
    assert result.exit_code == 0 and "without --species" in warning
    assert f"found {len(rows(result.stdout, 'gene'))} genes" in counts


@pytest.mark.parametrize(("species", "genome"), [("arabidopsis", SMALL_GENOME), ("human", HUMAN)])
def test_a_model_that_fits_gives_only_its_counts(species, genome):
    (line,) = attempt("isoform-search", genome, "--species", species).stderr.splitlines()
    assert line.startswith("isoform-search: found ")


def test_hard_masking_is_named(tmp_path):
    masked = "".join("N" if base.islower() else base for base in small_sequence())
    genome = write(tmp_path / "genome.fa", fasta({"s": masked}))
    assert "hard-masked" in attempt("isoform-search", genome, "--species", "arabidopsis").stderr
