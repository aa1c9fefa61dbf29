"""What the tools make of an annotation that they are given, and what they say of the rest."""

import gzip
import json
import re

import pytest
from support import (
    ROOT,
    SMALL_GENES,
    SMALL_GENOME,
    attempt,
    fasta,
    records,
    refusal,
    reverse_complement,
    rows,
    run,
    search,
    small_sequence,
    tags,
    write,
)

from pasif_micro.formats import stored_genome

INPUTS = ROOT / "tests" / "inputs"
ELEVEN = INPUTS / "eleven-genes.fa.gz"


def said(tool, *arguments):
    result = attempt(tool, *arguments)
    assert result.exit_code == 0, result.stderr
    return result.stderr


@pytest.fixture
def extend(tmp_path):
    """Gives the output, the given transcripts' proteins and the messages."""

    def extend(genome, annotation, *options):
        out, proteins = tmp_path / "out", tmp_path / "p.faa"
        options = ["--annotation", annotation, "-o", out, "--proteins", proteins, *options]
        messages = said("isoform-search", genome, "--species", "arabidopsis", *options)
        given = {k: v for k, v in records(proteins.read_text()).items() if ".pasif" not in k}
        return out.read_text(), given, messages

    return extend


def test_prefixed_ids_and_unknown_types_give_the_same_genes(extend):
    braker, proteins, _ = extend(ELEVEN, INPUTS / "braker.gtf")
    assert len(rows(braker, "gene")) == len(proteins) == 11
    assert tags(rows(braker, "gene")[0]) == {"ID": "file_1_file_1_g1", "given_id": "g1"}
    gemoma, same, _ = extend(ELEVEN, INPUTS / "gemoma.gff3")
    assert list(same.values()) == list(proteins.values())
    assert {row[2] for row in rows(gemoma) if row[1] == "pasif"} == {"prediction", "CDS"}


def test_exons_alone_get_reading_frames_in_every_tool(extend, tmp_path):
    exons, truth = INPUTS / "stringtie.gtf", INPUTS / "gemoma.gff3"
    out, proteins, messages = extend(ELEVEN, exons, "--min-probability", 0.02)
    assert len(proteins) == 9
    true_proteins = extend(ELEVEN, truth)[1].values()
    assert all(any(ours.endswith(true) for true in true_proteins) for ours in proteins.values())
    assert "no strand: 2" in messages
    assert rows(out, "CDS")
    assert extend(ELEVEN, write(tmp_path / "again", out))[1] == proteins
    run("gff-culler", ELEVEN, exons, "--proteins", tmp_path / "culled.faa")
    assert records((tmp_path / "culled.faa").read_text()) == proteins
    accuracy = json.loads(run("evaluate", exons, truth, "--genome", ELEVEN, "--format", "json"))
    assert accuracy["intron"]["precision"] == 100
    assert "give --genome" in refusal("evaluate", exons, truth)


@pytest.mark.parametrize("code", [27, 28, 31])
def test_no_frame_is_guessed_without_a_certain_stop(code):
    message = refusal("gff-culler", ELEVEN, INPUTS / "stringtie.gtf", "--genetic-code", code)
    assert f"genetic code {code}" in message


@pytest.mark.parametrize("form", ["NCBI", "minus strand", "Ensembl"])
def test_a_selenoprotein_is_translated(extend, tmp_path, form):
    text = (INPUTS / "selenoprotein.gff3").read_text()
    dna = records(gzip.decompress((INPUTS / "selenoprotein.fa.gz").read_bytes()).decode())["c1"]
    if form == "Ensembl":
        text = re.sub(";transl_except=.*", "", text)
        text += "c1\tdemo\tSelenocysteine\t7269\t7271\t.\t+\t.\tParent=g4.t1\n"
    elif form == "minus strand":
        dna, top, table = reverse_complement(dna), len(dna) + 1, rows(text)
        for row in table:
            row[3:5] = str(top - int(row[4])), str(top - int(row[3]))
            row[6] = "+-"[row[6] == "+"]
        text = "".join("\t".join(row) + "\n" for row in table)
        text = text.replace("7269..7271", f"complement({top - 7271}..{top - 7269})")
    files = write(tmp_path / "g.fa", fasta({"c1": dna})), write(tmp_path / "a", text)
    _, proteins, messages = extend(*files)
    assert (len(proteins), proteins["g4.t1"].index("U")) == (11, 10)
    assert "1 of 11 genes cannot gain isoforms (translation exception: 1, such as g4)" in messages


def test_every_tool_counts_the_models_that_it_cannot_use(extend, tmp_path):
    dna = small_sequence()
    genome = write(tmp_path / "g.fa", fasta({"Chr1": dna[:66_000] + "A" * 100 + dna[66_000:]}))
    _, proteins, messages = extend(genome, SMALL_GENES)
    lost = len(rows(SMALL_GENES.read_text(), "mRNA")) - len(proteins)
    expected = f"(stop codon inside the CDS: {lost}, such as "
    assert lost >= 12
    assert expected in messages
    assert expected in said("evaluate", SMALL_GENES, SMALL_GENES, "--genome", genome)
    assert expected in said("isoform-report", SMALL_GENES, "--genome", genome)
    assert expected in said("decoy-make", genome, SMALL_GENES)


def test_a_file_with_no_usable_gene_is_an_error(tmp_path):
    for row, message in [
        ("repeat_region\t1\t90\t.\t+\t.\tID=r", "no gene"),
        ("CDS\t1\t90\t.\t?\t0\tID=c", "no strand: 1, such as c"),
    ]:
        path = write(tmp_path / "a.gff3", f"Chr1\tx\t{row}\n")
        for command in (
            ["isoform-search", SMALL_GENOME, "--species", "fly", "--annotation", path],
            ["gff-culler", SMALL_GENOME, path],
            ["evaluate", path, SMALL_GENES],
            ["evaluate", SMALL_GENES, SMALL_GENES, "--given", path],
            ["isoform-report", path],
        ):
            assert message in refusal(*command)


def test_evaluate_refuses_what_would_lower_its_figures(tmp_path):
    text = SMALL_GENES.read_text()

    def with_second(name):
        return write(tmp_path / name, text + text.replace("Chr1\t", f"{name}\t"))

    assert "'Contig2'" in refusal("evaluate", with_second("contig2"), with_second("Contig2"))
    assert "25 of its 50 genes are on" in said("evaluate", SMALL_GENES, with_second("other"))
    gtf = search(ELEVEN, "--format", "gtf")
    whole = write(tmp_path / "whole.gtf", gtf)
    short = write(tmp_path / "short.gtf", re.sub(".*\tstop_codon\t.*\n", "", gtf))
    assert "stop codon; give --genome" in refusal("evaluate", short, whole)
    assert run("evaluate", short, whole, "--genome", ELEVEN) == run("evaluate", whole, whole)


def test_comments_and_sequences_are_copied(extend, tmp_path):
    genes = "".join(line + "\n" for line in SMALL_GENES.read_text().splitlines() if line[0] != "#")
    head = "##gff-version 3.1.26\n##sequence-region Chr1 1 100000\n#!genome-build TAIR10\n"
    first = head + "Chr1\tx\tcontig\t1\t9\t.\t.\t.\tID=c; Note=a%2cb \n# made by hand\n"
    given = write(tmp_path / "a", f"{first}##FASTA\n>a\nAC\n##gff-version 3\n{genes}###\n>b\nGT\n")
    out, _, _ = extend(SMALL_GENOME, given, "--preset", "primary")
    assert out == f"{first}{genes}###\n##FASTA\n>a\nAC\n>b\nGT\n"
    out, _, messages = extend(SMALL_GENOME, given, "--format", "gtf")
    assert re.findall("^#.*", out, re.M) == [*head.splitlines()[1:], "# made by hand", "###"]
    assert "FASTA" in messages


@pytest.mark.parametrize("link", ["ID", "Parent"])
def test_rows_with_no_gene_stay_as_they_are(extend, tmp_path, link):
    table = rows((INPUTS / "gemoma.gff3").read_text())
    kinds = ("CDS",) if link == "ID" else ("CDS", "prediction")
    text = "".join("\t".join(row) + "\n" for row in table if row[2] in kinds)
    text = text.replace("Parent=", "ID=") if link == "ID" else re.sub(r";Parent=\w+", "", text)
    out, _, _ = extend(ELEVEN, write(tmp_path / "a", text), "--min-probability", 0.02)
    assert [row for row in rows(out) if row[1] != "pasif"] == rows(text) != rows(out)
    assert len(rows(run("gff-culler", ELEVEN, write(tmp_path / "b", out)), "gene")) == 11


def test_attribute_values_survive_either_conversion(extend, tmp_path):
    def converted(attributes, dialect):
        row = f"Chr1\tx\trepeat\t1\t9\t.\t+\t.\t{attributes}\n"
        given = write(tmp_path / "a", row + SMALL_GENES.read_text())
        out = extend(SMALL_GENOME, given, "--format", dialect, "--preset", "primary")[0]
        return rows(out)[0][8]

    gtf = r'gene_id "r"; n "a;b=c, 5%"; n "\"x\""; level 2; ID "i"; Target "e" 1 9; # why'
    assert converted(gtf, "gtf") == gtf
    assert converted(gtf, "gff3") == (
        'gene_id=r;n=a%3Bb%3Dc%2C 5%25,"x";level=2;given_ID=i;Target="e" 1 9;comment=why'
    )
    gff3 = 'flag;ID=r;gene_id=bare;n=a%3Bb,c=d;n=e%2Cf; q="x; y"'
    assert converted(gff3, "gtf") == (
        'gene_id "r"; flag ""; given_gene_id "bare"; n "a;b"; n "c=d"; n "e,f"; q "%22x; y%22";'
    )


def test_predicted_gtf_has_codon_rows_and_no_stop_in_its_cds():
    spans = {(row[2], int(row[3]), int(row[4])) for row in rows(search(ELEVEN, "--format", "gtf"))}
    assert {
        ("start_codon", 30633, 30635),
        ("CDS", 30633, 31553),
        ("stop_codon", 31554, 31556),
    } <= spans


@pytest.mark.parametrize(
    ("name", "is_gtf"),
    [("a.gtf.gff3", False), ("a.GTF", True), ("a.xml.Gtf", True), ("a.gtf.gz", True)],
)
def test_the_last_extension_names_the_format(tmp_path, name, is_gtf):
    search(ELEVEN, "-o", tmp_path / name)
    content = (tmp_path / name).read_bytes()
    assert (b"gene_id" in (gzip.decompress(content) if "gz" in name else content)) == is_gtf


def test_the_last_extension_names_the_format_of_accuracy(tmp_path):
    for name, start in [("a.json.tsv", "level"), ("a.JSON", "{")]:
        run("evaluate", SMALL_GENES, SMALL_GENES, "-o", tmp_path / name)
        assert (tmp_path / name).read_text().startswith(start)


def test_other_programs_scores_are_no_probabilities(tmp_path):
    text = (INPUTS / "gemoma.gff3").read_text()
    scored = re.sub(r"(prediction\t\d+\t\d+\t)\.", r"\g<1>0.33", text)
    assert scored != text
    page = run("isoform-report", write(tmp_path / "a", scored))
    assert page == run("isoform-report", INPUTS / "gemoma.gff3")


def test_a_genome_on_disk_gives_the_same_results(tmp_path, monkeypatch):
    dna = small_sequence()
    genome = write(tmp_path / "g.fa", fasta({"a": dna[:900], "b": "", "Chr1": dna, "c": dna}))

    def results():
        return run("gff-culler", genome, SMALL_GENES), search(genome, "--annotation", SMALL_GENES)

    in_memory = results()
    monkeypatch.setattr(stored_genome, "_IN_MEMORY", 1000)
    assert results() == in_memory
