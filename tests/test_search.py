"""isoform-search, site-score and scatter, through their command lines."""

import gzip
import json
import re

import pytest
from bx.bbi.bigwig_file import BigWigFile
from support import (
    GENES,
    GENOME,
    SMALL_GENES,
    SMALL_GENOME,
    fasta,
    peer,
    random_dna,
    records,
    refusal,
    reverse_complement,
    rows,
    run,
    search,
    seeded,
    small_sequence,
    tags,
    write,
)

import pasif_micro
from pasif_micro.events import differences, is_decay_target


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A chromosome that needs a cut on each strand, a gap, and contigs of every awkward size."""
    chromosome, random = records(gzip.decompress(GENOME.read_bytes()).decode())["Chr1"], seeded(0)
    sequences = {"long": chromosome[:300_000] + "N" * 500 + chromosome[300_500:720_000]}
    sequences |= {"empty": "", "one": "A", "gap": "N" * 900, "noise": random_dna(random, 200)}
    for number, start in enumerate(range(800_000, 900_000, 2500)):
        sequences[f"contig{number}"] = chromosome[start : start + random.choice([700, 701, 2400])]
    return write(tmp_path_factory.mktemp("mixed") / "genome.fa", fasta(sequences))


@pytest.fixture(scope="module")
def sensitive(mixed):
    return search(mixed, "--preset", "sensitive", "--threads", 1)


def chains(text):
    found = {}
    for row in rows(text, "CDS"):
        found.setdefault((row[0], row[6], tags(row)["Parent"]), []).append(
            (int(row[3]), int(row[4]))
        )
    return {(seqid, strand, tuple(sorted(cds))) for (seqid, strand, _), cds in found.items()}


def test_real_genes_are_found(tmp_path):
    predicted = write(tmp_path / "genes.gff3", search(SMALL_GENOME))
    accuracy = json.loads(run("evaluate", predicted, SMALL_GENES, "--format", "json"))
    assert accuracy["gene"]["f1"] > 60
    assert accuracy["exon"]["f1"] > 80


@pytest.mark.parametrize("options", [("--threads", 3), ("--window", 1000), ("--window", 10**9)])
def test_threads_and_window_change_nothing(mixed, sensitive, options):
    assert search(mixed, "--preset", "sensitive", *options) == sensitive


def test_scatter_and_gather_change_nothing(mixed, sensitive, tmp_path):
    run("genome-split", mixed, "--pieces", 3, "-o", tmp_path / "ranges")
    ranges = sorted((tmp_path / "ranges").iterdir())
    sizes = [sum(int(r[2]) - int(r[1]) for r in rows(path.read_text())) for path in ranges]
    assert len(sizes) == 3
    assert max(sizes) - min(sizes) <= 1
    pieces = [
        write(path.with_suffix(".gff3"), search(mixed, "--preset", "sensitive", "--ranges", path))
        for path in ranges
    ]
    assert run("gff-merge", *pieces) == sensitive
    assert run("gff-merge", *pieces[::-1], pieces[0], "--genome", mixed) == sensitive
    other = write(tmp_path / "other.gff3", pieces[0].read_text().replace("tag=primary", "tag=x"))
    assert "different gene" in refusal("gff-merge", *pieces, other)


def test_reverse_complement_gives_the_mirror_image(mixed, sensitive, tmp_path):
    sequences = records(mixed.read_text())
    flipped = write(
        tmp_path / "rc.fa", fasta({k: reverse_complement(v) for k, v in sequences.items()})
    )
    mirrored = {
        (seqid, "+-"[strand == "+"], tuple((size + 1 - b, size + 1 - a) for a, b in cds[::-1]))
        for seqid, strand, cds in chains(search(flipped, "--preset", "sensitive"))
        for size in [len(sequences[seqid])]
    }
    assert mirrored == chains(sensitive)


@pytest.mark.parametrize("dialect", ["gff3", "gtf"])
def test_other_tools_accept_the_output(mixed, tmp_path, dialect):
    genes, proteins = tmp_path / f"genes.{dialect}", tmp_path / "ours.faa"
    search(mixed, "--preset", "sensitive", "-o", genes, "--proteins", proteins)
    genome = write(
        tmp_path / "genome.fa", fasta({k: v for k, v in records(mixed.read_text()).items() if v})
    )
    peer("gffread", "-y", tmp_path / "theirs.faa", "-g", genome, genes)
    assert records((tmp_path / "theirs.faa").read_text()) == records(proteins.read_text())
    if dialect == "gff3":
        assert "valid" in peer("gt", "gff3validator", genes)
    else:
        assert all("gene_id" in row[8] for row in rows(genes.read_text()))


def test_every_gene_keeps_the_rules(mixed):
    sequences = {name: letters.upper() for name, letters in records(mixed.read_text()).items()}
    model = pasif_micro.Model.bundled("arabidopsis")
    genes = list(pasif_micro.predict(model, mixed, preset="sensitive"))
    assert len({gene.id for gene in genes}) == len(genes)
    assert sum(not gene.primary.complete for gene in genes) > 5
    assert sum(len(gene.transcripts) > 1 for gene in genes) > 20
    for gene in genes:
        probabilities = [t.probability for t in gene.transcripts]
        assert probabilities == sorted(probabilities, reverse=True)
        assert len({t.cds for t in gene.transcripts}) == len(gene.transcripts)
        for number, t in enumerate(gene.transcripts):
            assert t.attributes["tag"] == ["alternative" if number else "primary"]
            assert bool(t.attributes.get("events")) == (number > 0)
            assert 0 <= t.probability <= min(t.cds_probabilities) <= 1
            assert "*" not in t.protein
            assert "NNNNN" not in t.coding_sequence
            assert not t.has_start or t.protein.startswith("M")
            assert not t.has_stop or t.coding_sequence[-3:] in ("TAA", "TAG", "TGA")
            for (_, start), (end, _) in zip(t.cds, t.cds[1:], strict=False):
                intron = sequences[t.seqid][start:end]
                intron = intron if t.strand == "+" else reverse_complement(intron)
                assert re.fullmatch("G[TC].*AG", intron)


def test_a_gene_cut_by_a_contig_end_is_partial(tmp_path):
    text = search(write(tmp_path / "cut.fa", fasta({"cut": small_sequence()[4100:6000]})))
    assert tags(rows(text, "mRNA")[0])["partial_ends"] == "5'"
    assert rows(text, "CDS")[0][3:8:4] == ["1", "2"]
    assert rows(text, "CDS")[0][4] == "176"


def test_an_intron_may_cross_a_gap(tmp_path):
    letters = small_sequence()[2500:6500]
    text = search(
        write(tmp_path / "gap.fa", fasta({"s": letters[:1850] + "N" * 30 + letters[1880:]}))
    )
    assert tags(rows(text, "mRNA")[0])["spans_gap"] == "true"


def test_presets_and_limits_nest():
    primary, balanced, sensitive = (
        search(SMALL_GENOME, "--preset", p) for p in ("primary", "balanced", "sensitive")
    )
    assert chains(primary) <= chains(balanced) < chains(sensitive)
    assert len(rows(primary, "mRNA")) == len(rows(primary, "gene")) == len(rows(sensitive, "gene"))
    assert chains(search(SMALL_GENOME, "--preset", "sensitive", "--max-isoforms", 1)) == chains(
        primary
    )
    alternatives = [
        r for r in rows(search(SMALL_GENOME, "--min-probability", 0.02), "mRNA") if "events" in r[8]
    ]
    assert 0.02 <= min(float(row[5]) for row in alternatives) < 0.03


def test_sequences_of_primaries_alone(tmp_path):
    proteins, cds = tmp_path / "p.faa", tmp_path / "c.fna.gz"
    text = search(
        SMALL_GENOME,
        "--preset",
        "sensitive",
        "--proteins",
        proteins,
        "--cds",
        cds,
        "--primary-sequences",
    )
    expected = [tags(row)["ID"] for row in rows(text, "mRNA") if tags(row)["tag"] == "primary"]
    coding = records(gzip.decompress(cds.read_bytes()).decode())
    assert list(records(proteins.read_text())) == list(coding) == expected


def test_loci_bound_the_search(tmp_path):
    loci = write(tmp_path / "loci.bed", "Chr1\t3000\t9500\ta\t0\t+\n")
    genes = rows(search(SMALL_GENOME, "--loci", loci), "gene")
    ((_, _, _, start, end, _, strand, _, _),) = genes
    assert 3000 < int(start) <= 3760 and 5630 <= int(end) <= 9500 and strand == "+"
    wrong = write(tmp_path / "wrong.bed", "chr1\t0\t10\n")
    assert "'chr1'" in refusal("isoform-search", SMALL_GENOME, "--species", "fly", "--loci", wrong)


def test_names_stay_text(tmp_path):
    genome = write(
        tmp_path / "odd.fa", fasta({"a;b=c,%41$(x) description": small_sequence()[:7000]})
    )
    genes = write(tmp_path / "odd.gff3", search(genome, "--id-prefix", 'my "genes";\t'))
    assert all(len(row) == 9 for row in rows(genes.read_text()))
    assert set(tags(rows(genes.read_text(), "gene")[0])) == {"ID", "repeat_overlap"}
    assert "\t100.0\t" in run("evaluate", genes, genes, "--genome", genome)


def test_annotation_loses_nothing_and_gains_isoforms(tmp_path):
    given = gzip.decompress(GENES.read_bytes()).decode()
    given += "Chr1\tme\ttRNA\t5\t80\t3.5\t-\t.\tID=t1;Note=a%3Bb,c, d\n"
    out = tmp_path / "out.gff3"
    search(GENOME, "--annotation", write(tmp_path / "given.gff3", given), "-o", out)
    before, after = rows(given), rows(out.read_text())
    kept = [row for row in after if row[1] != "pasif"]
    assert [r[:3] + r[5:] if r[2] == "gene" else r for r in kept] == [
        r[:3] + r[5:] if r[2] == "gene" else r for r in before
    ]
    added = [row for row in after if row[1] == "pasif" and row[2] == "mRNA"]
    assert len(added) > 20
    assert {tags(row)["Parent"] for row in added} <= {tags(r)["ID"] for r in rows(given, "gene")}
    assert len(chains(out.read_text())) == len(chains(given)) + len(added)
    spans = {tags(row)["ID"]: row[3:5] for row in rows(given, "mRNA")}
    assert any(
        row[3:5] == spans[tags(row)["compared_with"]] for row in added
    )  # both UTRs came along
    assert "valid" in peer("gt", "gff3validator", out)


def test_site_scores(tmp_path):
    table, track = tmp_path / "sites.tsv", tmp_path / "sites.bw"
    bed = rows(
        run(
            "site-score",
            SMALL_GENOME,
            "--species",
            "arabidopsis",
            "--spsc",
            table,
            "--bigwig",
            track,
        )
    )
    letters = small_sequence().upper()
    for _, start, end, kind, _, strand, probability in bed:
        motif = letters[int(start) : int(end)]
        motif = motif if strand == "+" else reverse_complement(motif)
        assert motif in (("GT", "GC") if kind == "donor" else ("AG",))
        assert 0.001 <= float(probability) <= 1
    likely = {(row[1], row[3], row[5]) for row in bed if float(row[6]) > 0.5}
    assert {("4276", "donor", "+"), ("4483", "acceptor", "+")} <= likely
    assert 150 < len(likely) < 350
    with track.open("rb") as file:
        assert BigWigFile(file).get(b"Chr1", 4276, 4277)[0][2] > 0.5
    assert ["Chr1", "4276", "+", "D"] in [row[:4] for row in rows(table.read_text())]


PRIMARY = ((0, 100), (200, 300), (400, 500), (600, 700))


@pytest.mark.parametrize(
    ("other", "events"),
    [
        (((0, 109), *PRIMARY[1:]), ["alternative_donor"]),
        (((0, 100), (203, 300), *PRIMARY[2:]), ["alternative_acceptor"]),
        (((0, 100), (204, 250)), ["alternative_acceptor"]),
        (((0, 300), *PRIMARY[2:]), ["retained_intron"]),
        (((0, 100), (200, 330)), ["retained_intron"]),
        (((0, 100), *PRIMARY[2:]), ["skipped_exon"]),
        (((0, 100), (140, 170), *PRIMARY[1:]), ["extra_exon"]),
        (((0, 100), (340, 370), *PRIMARY[2:]), ["skipped_exon", "extra_exon"]),
        (((0, 20), (80, 100), *PRIMARY[1:]), ["extra_intron"]),
        (((130, 160), *PRIMARY[1:]), ["alternative_first_exon"]),
        (((230, 300), *PRIMARY[2:]), ["alternative_start"]),
        ((*PRIMARY[:3], (540, 570)), ["alternative_last_exon"]),
    ],
)
def test_events(other, events):
    assert differences(PRIMARY, other) == events


def test_decay_needs_fifty_bases_before_the_last_junction():
    assert is_decay_target(PRIMARY, ((0, 100), (204, 250)))
    assert is_decay_target(PRIMARY, (*PRIMARY[:2], (404, 449)))
    assert not is_decay_target(PRIMARY, (*PRIMARY[:2], (404, 450)))
    assert not is_decay_target(PRIMARY, (*PRIMARY[:2], (400, 530)))
    assert not is_decay_target(PRIMARY, ((0, 100), (140, 170)))
