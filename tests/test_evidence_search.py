"""What evidence does to a search."""

import gzip

import pytest
from support import (
    DATA,
    GENES,
    GENOME,
    SMALL_GENES,
    SMALL_GENOME,
    fasta,
    gene_f1,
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
from pasif_micro.formats.annotation import read_annotation
from pasif_micro.genes import introns_of, oriented

REAL_INTRONS, LONG_READS = DATA / "arabidopsis-100kb.introns.gff3", DATA / "evidence/minimap2.bam"
HEADING = "sequence\tstart\tend\tstrand\tkind\tcount\tphase\tintrons\n"
# AT1G01010, in the first 6.5 kb.
CDS = ((3759, 3913), (3995, 4276), (4485, 4605), (4705, 5095), (5173, 5326), (5438, 5630))
ARABIDOPSIS = pasif_micro.Model.bundled("arabidopsis")


def table(path, introns, kind="intron", count=40, strand="+"):
    lines = (f"Chr1\t{a + 1}\t{b}\t{strand}\t{kind}\t{count}\t.\t.\n" for a, b in introns)
    return write(path, HEADING + "".join(lines))


def predicted(letters, evidence=None, **options):
    genes = pasif_micro.predict(ARABIDOPSIS, {"Chr1": letters}, evidence=evidence, **options)
    return {t.cds: t for gene in genes for t in gene.transcripts}


def test_real_reads_do_not_cost_genes_and_are_counted(tmp_path):
    options = ("--species", "arabidopsis")
    assert gene_f1(tmp_path, *options, "--evidence", REAL_INTRONS) >= gene_f1(tmp_path, *options)
    reads = {(int(r[3]) - 1, int(r[4]), r[6]): r[5] for r in rows(REAL_INTRONS.read_text())}
    transcripts = predicted(small_sequence(), REAL_INTRONS).values()
    assert sum("intron_reads" in t.attributes for t in transcripts) > 15
    for t in transcripts:
        expected = [reads.get((*intron, t.strand), "0") for intron in introns_of(t.exons or t.cds)]
        assert t.attributes.get("intron_reads", []) == expected
        assert "intron_proteins" not in t.attributes


def test_the_same_junctions_in_any_format_give_the_same_bytes(tmp_path):
    given = rows(REAL_INTRONS.read_text())
    star = (f"Chr1\t{r[3]}\t{r[4]}\t{'.+-'.index(r[6])}\t1\t0\t{r[5]}\t0\t30\n" for r in given)
    bed = (f"Chr1\t{int(r[3]) - 1}\t{r[4]}\tj\t{r[5]}\t{r[6]}\n" for r in reversed(given))
    texts = ["".join(star), "".join(bed), run("evidence-collect", SMALL_GENOME, REAL_INTRONS)]
    expected = search(SMALL_GENOME, "--evidence", REAL_INTRONS)
    for text in texts:
        assert search(SMALL_GENOME, "--evidence", write(tmp_path / "file", text)) == expected


def test_threads_windows_and_a_scatter_give_the_same_bytes(tmp_path):
    letters = records(gzip.decompress(GENOME.read_bytes()).decode())["Chr1"][:720_000]
    genome = write(tmp_path / "genome.fa", fasta({"Chr1": letters}))
    exons = [r for r in rows(gzip.decompress(GENES.read_bytes()).decode()) if r[2] != "CDS"]
    assembly = "".join("\t".join(r) + "\n" for r in exons if int(r[4]) < 690_000)
    options = ("--evidence", write(tmp_path / "assembly.gff3", assembly), "--preset", "sensitive")
    options += ("--evidence", REAL_INTRONS, "--evidence", LONG_READS)
    whole = search(genome, *options, "--threads", 1)
    assert search(genome, *options, "--threads", 3, "--window", 1000) == whole
    run("genome-split", genome, "--pieces", 3, "-o", tmp_path / "ranges")
    pieces = [
        write(path.with_suffix(".gff3"), search(genome, *options, "--ranges", path))
        for path in sorted((tmp_path / "ranges").iterdir())
    ]
    assert run("gff-merge", *pieces) == whole


def test_genes_with_no_reads_are_judged_as_without_evidence():
    def later(text):
        found = [row for row in rows(text) if int(row[3]) > 22_000]
        return [(row[:8], tags(row) | {"intron_reads": ""}) for row in found]

    assert later(search(SMALL_GENOME, "--evidence", LONG_READS)) == later(search(SMALL_GENOME))


@pytest.mark.parametrize("strand", "+-")
@pytest.mark.parametrize("change", ["AT-AC", "30 kb", "700 kb"])
def test_a_well_supported_intron_is_found_however_odd(change, strand, tmp_path):
    letters, cds, (start, end) = small_sequence()[:6500], CDS, introns_of(CDS)[1]
    if change == "AT-AC":
        letters = letters[:start] + "AT" + letters[start + 2 : end - 2] + "AC" + letters[end:]
    else:
        size, middle = int(change.split()[0]) * 1000, (start + end) // 2
        letters = letters[:middle] + random_dna(seeded(0), size) + letters[middle:]
        cds = tuple((a + size * (a > middle), b + size * (a > middle)) for a, b in CDS)
    if strand == "-":
        letters, cds = reverse_complement(letters), oriented(cds, "-", len(letters))
    odd = introns_of(cds)[1 if strand == "+" else -2]
    for reads in (None, table(tmp_path / "reads", introns_of(cds), strand=strand)):
        assert any(odd in introns_of(each) for each in predicted(letters, reads)) == bool(reads)


def test_proteins_support_introns_and_are_not_reads(tmp_path):
    proteins = table(tmp_path / "proteins", introns_of(CDS)[1:], "protein_intron", 3)
    attributes = predicted(small_sequence()[:6500], proteins, no_utrs=True)[CDS].attributes
    assert attributes["intron_proteins"] == ["0", "3", "3", "3", "3"]
    assert "intron_reads" not in attributes


def test_a_stray_protein_does_not_cut_an_intron_out_of_an_exon(tmp_path):
    """Aligners do that where one relative's protein lacks some residues."""
    letters, (low, high) = small_sequence()[:6500], CDS[3]
    bridges = [
        (start, end)
        for start in range(low + 20, high)
        for end in range(start + 60, high - 20, 3)
        if letters[start : start + 2] + letters[end - 2 : end] == "GTAG"
    ]
    files = [
        table(tmp_path / "true", introns_of(CDS), "protein_intron", 15),
        table(tmp_path / "stray", bridges, "protein_intron", 1),
    ]
    found = predicted(letters, files)
    assert len(bridges) > 20
    assert found[CDS].probability > 0.8
    assert not {intron for cds in found for intron in introns_of(cds)} & set(bridges)


def test_long_reads_bring_in_an_isoform_that_the_dna_does_not_suggest(tmp_path):
    """It skips an exon of 120 bases."""
    letters, skipping = small_sequence()[:6500], CDS[:2] + CDS[3:]
    text = ""
    for cds, reads in ((CDS, 60), (skipping, 8)):
        introns = ",".join(f"{a + 1}-{b}" for a, b in introns_of(cds))
        text += f"Chr1\t3640\t5890\t+\tread_chain\t{reads}\t.\t{introns}\n"
        text += table(tmp_path / "part", introns_of(cds), count=reads).read_text()
    assert skipping not in predicted(letters, preset="sensitive")
    found = predicted(letters, write(tmp_path / "reads", HEADING + text))
    assert found[skipping].attributes["events"] == ["skipped_exon"]
    assert found[CDS].attributes["tag"] == ["primary"]


def test_given_genes_gain_the_isoform_that_reads_show(tmp_path):
    skipped = (CDS[1][1], CDS[3][0])
    reads = table(tmp_path / "reads", [*introns_of(CDS), skipped], count=200)

    def added(**options):
        (gene, new), *_ = pasif_micro.add_isoforms(
            ARABIDOPSIS, SMALL_GENOME, read_annotation(SMALL_GENES), **options
        )
        assert gene.primary.cds == CDS
        return [t for t in new if skipped in introns_of(t.cds)]

    assert not added()
    assert added(evidence=reads)[0].attributes["intron_reads"] == ["200"] * 4


def test_adapting_takes_the_same_evidence_in_one_call_or_two(tmp_path):
    fungus = DATA / "zymoseptoria.fa.gz"
    genes = read_annotation(DATA / "zymoseptoria.gff3.gz").genes
    introns = {(g.seqid, *i, g.strand) for g in genes for i in introns_of(g.primary.cds)}
    bed = "".join(f"{seqid}\t{a}\t{b}\tj\t30\t{strand}\n" for seqid, a, b, strand in introns)
    options, model = ("--evidence", write(tmp_path / "reads.bed", bed)), tmp_path / "model"
    run("model-adapt", fungus, *options, "-o", model)
    one_call = run("isoform-search", fungus, *options)
    assert one_call == run("isoform-search", fungus, "--model", model, *options)
    informed, plain = (
        abs(each.profile.facts["introns_per_gene"] - len(introns) / len(genes))
        for each in (pasif_micro.Model.load(model), pasif_micro.adapt(fungus))
    )
    assert informed < plain


def test_graph_fit_moves_the_weights_of_evidence(tmp_path):
    parts = [word for n in ("bssm", "imm") for word in ("--part", DATA / f"derived/{n}.pasif")]
    inputs = (SMALL_GENOME, DATA / "derived/culled.gff3", *parts)
    run("graph-fit", *inputs, "--evidence", REAL_INTRONS, "-o", tmp_path / "graph")
    own = pasif_micro.Model.load(tmp_path / "graph").part("evidence").arrays
    usual = pasif_micro.Model({}).for_evidence.part("evidence").arrays
    assert own.keys() == usual.keys()
    assert 0 < abs(own["genes.reads"] - usual["genes.reads"]).max() < 5


def test_hill_climbing_refuses_evidence():
    options = ("--species", "arabidopsis", "--strategy", "hill-climb", "--evidence", REAL_INTRONS)
    assert "cannot use --evidence" in refusal("isoform-search", SMALL_GENOME, *options)
