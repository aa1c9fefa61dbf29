"""What the sensors learn about alternative isoforms, and how the search chooses them."""

import gzip
from dataclasses import replace

import numpy as np
import pytest
from support import (
    DATA,
    GENES,
    GENOME,
    SMALL_GENES,
    SMALL_GENOME,
    fasta,
    records,
    refusal,
    rows,
    run,
    scores_of,
    search,
    seeded,
    tags,
    write,
)

import pasif_micro
from pasif_micro.formats.annotation import read_annotation
from pasif_micro.formats.gene_writer import write_genes
from pasif_micro.genes import Gene, Transcript, introns_of
from pasif_micro.isoforms.longer_isoforms import adapted
from pasif_micro.sensors.scores import TRAIT_COLUMN, UNIT, Trait
from pasif_micro.training.corpus.corpus import Corpus
from pasif_micro.training.corpus.culling import load_corpus
from pasif_micro.training.corpus.junctions import with_junctions
from pasif_micro.training.net.batches import Schedule
from pasif_micro.training.net.labels import LabelledGenome, Window
from pasif_micro.training.net.part import NetOptions, train_network
from pasif_micro.training.net.traits import TraitLabels
from pasif_micro.training.stages import Stages
from pasif_micro.training.training_set import Member

JUNCTIONS = DATA / "arabidopsis-100kb.introns.gff3"
TRAIN = ["net-train", SMALL_GENOME, SMALL_GENES, "--from", "worm", "--steps", 2, "--threads", 1]


def test_traits_of_a_gene_with_a_retained_intron_and_another_acceptor():
    longest = Transcript("a", "s", "+", ((50, 101), (200, 260), (300, 360)))
    longest = replace(longest, exons=((0, 10), (40, 101), (200, 260), (300, 400)))
    later_acceptor = Transcript("b", "s", "+", ((50, 101), (206, 260), (300, 360)))
    retained = Transcript("c", "s", "+", ((50, 101), (200, 269)), ((50, 101), (200, 400)))
    gene = Gene("g", (longest, later_acceptor, retained))
    table = TraitLabels([gene], 500, {(101, 200): 9990, (101, 150): 9}).between(0, 500)
    unknown, usage_of_nine = np.nan, 0.25
    expected = {  # minor, optional, covered, untranslated, seen, usage
        10: [0, unknown, 0, 1, 0, 0],
        50: [unknown, 0, unknown, unknown, 0, 0],
        101: [unknown, 0, 0, unknown, 1, 1],
        148: [0, unknown, unknown, 0, 1, usage_of_nine],
        198: [unknown, 1, 0, unknown, 1, 1],
        204: [1, 1, 1, unknown, 0, 0],
        260: [unknown, 1, 1, unknown, 0, 0],
        266: [1, 1, unknown, unknown, 0, 0],
        450: [0, unknown, unknown, 0, 0, 0],
    }
    np.testing.assert_allclose(table[list(expected)], list(expected.values()), atol=0.001)


def changed_junctions(tmp_path, change):
    lines = ("\t".join(map(str, change(row))) + "\n" for row in rows(JUNCTIONS.read_text()))
    return write(tmp_path / "introns.gff", "".join(lines))


def test_junctions_change_the_network_and_hints_say_the_same(tmp_path):
    pytest.importorskip("torch")

    def as_hint(row):
        return [*row[:5], 0, *row[6:8], ("" if row[5] == "1" else f"mult={row[5]};") + "src=E"]

    def trained(*options):
        run(*TRAIN, *options, "-o", tmp_path / "net")
        return pasif_micro.Model.load(tmp_path / "net")

    plain, taught = trained(), trained("--junctions", JUNCTIONS)
    assert (plain.knows_junctions, taught.knows_junctions) == (False, True)
    weights = [model.part("net").arrays["donor.output"] for model in (plain, taught)]
    assert not np.array_equal(*weights)
    hinted = trained("--junctions", changed_junctions(tmp_path, as_hint))
    assert hinted.part("net").digest() == taught.part("net").digest()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda row: ["1", *row[1:]], "sequence names ('1')"),
        (lambda row: [*row[:3], int(row[3]) - 1, *row[4:]], "first and last base"),
        (lambda row: [*row[:5], ".", *row[6:]], "introns.gff, line 1: the score must be"),
        (lambda row: [*row[:2], "exon", *row[3:]], "no row of type intron"),
    ],
)
def test_bad_junctions(tmp_path, change, message):
    junctions = changed_junctions(tmp_path, change)
    assert message in refusal(*TRAIN, "--junctions", junctions, "-o", tmp_path / "net")


def one_isoform(path, choose, genes=None):
    genes = genes or read_annotation(GENES).genes
    write_genes(
        path,
        [
            replace(g, transcripts=(choose(g.transcripts, key=lambda t: t.cds_length),))
            for g in genes
        ],
    )
    return path


def test_one_isoform_a_gene_does_not_unteach_the_others(tmp_path, monkeypatch):
    pytest.importorskip("torch")
    start = pasif_micro.Model.bundled("arabidopsis")
    genes = one_isoform(tmp_path / "one.gff3", max, read_annotation(SMALL_GENES).genes)
    members = [Member(load_corpus(SMALL_GENOME, genes))]
    example = LabelledGenome(members[0].corpus).example(Window("Chr1", "+", 0), 144 * 600)

    def optional_sites(model):
        scores = scores_of(model, example.bases[None])[0]
        return scores[(example.sites > 0).any(1), TRAIT_COLUMN + Trait.OPTIONAL] / UNIT

    def drift():
        options = NetOptions(start, schedule=Schedule(50, 0.003, windows=2))
        trained = train_network(members, members, options, Stages(None))
        return (optional_sites(trained) - optional_sites(start)).mean()

    assert abs(drift()) < 0.6
    monkeypatch.setattr(Corpus, "shows_isoforms", True)
    assert drift() < -1.5


@pytest.mark.parametrize("share", [0.03, 0.1, 0.25])
def test_the_share_of_longer_isoforms_is_recovered(share):
    random, usual = seeded(0), 0.1
    is_real = random.random(20_000) < share
    signal = random.normal(2.0 * is_real)
    odds = np.exp(2 * signal - 2) * usual / (1 - usual)
    chances = odds / (1 + odds)
    ratio, factors = adapted(chances, usual)
    assert ratio * usual == pytest.approx(share, abs=0.01)
    assert (chances * factors).mean() == pytest.approx(share, abs=0.01)


def test_few_genes_say_little_about_their_annotation():
    assert adapted(np.full(3, 0.001), 0.1)[0] > 0.85


def added(genome, annotation):
    found = rows(search(genome, "--annotation", annotation, "--min-probability", 0.03), "mRNA")
    return [row for row in found if "compared_with" in tags(row)]


def test_each_sequence_of_an_annotation_is_weighed_alone(tmp_path):
    letters = records(gzip.decompress(GENOME.read_bytes()).decode())["Chr1"]
    genome = write(tmp_path / "two.fa", fasta({"long": letters, "short": letters}))
    texts = {}
    for name, choose in (("long", max), ("short", min)):
        text = one_isoform(tmp_path / "one.gff3", choose).read_text()
        texts[name] = text.replace("Chr1\t", f"{name}\t").replace("ID=", f"ID={name}")
        texts[name] = texts[name].replace("Parent=", f"Parent={name}")
    apart = [added(genome, write(tmp_path / f"{k}.gff3", text)) for k, text in texts.items()]
    together = added(genome, write(tmp_path / "both.gff3", "".join(texts.values())))
    assert together == apart[0] + apart[1]

    # A gene with one isoform is given alike in both, so only its neighbours make a difference.
    single = {g.id for g in read_annotation(GENES).genes if len(g.transcripts) == 1}
    among_long, among_short = (
        sum(float(r[5]) for r in found if tags(r)["Parent"].removeprefix(r[0]) in single)
        for found in apart
    )
    assert among_short > 1.1 * among_long


def with_cuts(model, **cuts):
    ranker = model.part("ranker")
    settings = {**ranker.settings, "thresholds": ranker.settings["thresholds"] | cuts}
    return pasif_micro.Model(model.parts | {"ranker": replace(ranker, settings=settings)})


def test_sensitive_prefers_introns_that_rna_shows():
    model = pasif_micro.Model.bundled("arabidopsis")
    seen = with_junctions(load_corpus(SMALL_GENOME, SMALL_GENES), JUNCTIONS).junctions
    # With a low cut, there are enough of each to compare.
    model = with_cuts(model, sensitive=0.01, with_primary=0)

    def new_introns(**options):
        return {
            (gene.seqid, *intron, gene.strand)
            for gene in pasif_micro.predict(model, SMALL_GENOME, max_isoforms=40, **options)
            for transcript in gene.transcripts[1:]
            for intron in set(introns_of(transcript.cds)) - set(introns_of(gene.primary.cds))
        }

    chosen = new_introns(preset="sensitive")
    left_out = new_introns(min_probability=0.01) - chosen
    assert np.mean([i in seen for i in chosen]) > np.mean([i in seen for i in left_out]) + 0.1


def alternatives(model, genome, preset):
    """The probability of each, and of its primary."""
    genes = pasif_micro.predict(model, genome, preset=preset, no_utrs=True)
    return {(t.probability, g.primary.probability) for g in genes for t in g.transcripts[1:]}


def test_a_long_shot_needs_a_likely_primary():
    model = with_cuts(pasif_micro.Model.bundled("arabidopsis"), balanced=0.3, sensitive=0.05)
    free, tied = (
        alternatives(with_cuts(model, with_primary=cut), GENOME, "sensitive") for cut in (0, 0.05)
    )
    assert tied == {(own, primary) for own, primary in free if own >= 0.3 or own * primary >= 0.05}
    assert set() < tied < free


def test_balanced_asks_more_of_alternatives_in_a_compact_genome():
    for genome, is_compact in ((DATA / "zymoseptoria.fa.gz", True), (DATA / "human.fa.gz", False)):
        model = with_cuts(pasif_micro.adapt(genome), balanced=0.1, balanced_if_compact=0.5)
        chances = [own for own, _ in alternatives(model, genome, "balanced")]
        assert (min(chances, default=1) >= 0.5) == is_compact
