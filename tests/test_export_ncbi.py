"""One test for each of NCBI's rules that docs/export.md lists."""

import pytest
from Bio.Seq import Seq
from support import (
    SMALL_GENES,
    SMALL_GENOME,
    fasta,
    peer,
    records,
    refusal,
    reverse_complement,
    rows,
    run,
    seeded,
    tags,
    write,
)

NCBI = ("--format", "ncbi", "--locus-tag", "ABC")
CODING = "ATG" + "GCTAAACCGTTC" * 5 + "TAA"  # 66 bases


def export(folder, sequence, table, *options):
    """`table` has the type, start, end, strand, phase and attributes of each row."""
    cells = (line.split(maxsplit=5) for line in table.strip().splitlines())
    text = "".join("\t".join(["c", "given", *c[:3], ".", *c[3:]]) + "\n" for c in cells)
    genome, genes = write(folder / "g.fa", fasta({"c": sequence})), write(folder / "g.gff3", text)
    result = run("gff-export", genome, genes, *NCBI, *options)
    assert "input is valid" in peer("gt", "gff3validator", write(folder / "out.gff3", result))
    return result


def one_gene(start, end, strand="+", phase=0, gene="", mrna="", cds=""):
    return f"""
        gene {start} {end} {strand} . ID=g;{gene}
        mRNA {start} {end} {strand} . ID=t;Parent=g;{mrna}
        CDS {start} {end} {strand} {phase} Parent=t;{cds}"""


@pytest.mark.parametrize("prefix", [None, "AB", "1ABC", "AB_C", "ABCDEFGHIJKLM"])
def test_the_prefix_has_3_to_12_letters_and_digits(prefix):
    options = ["--format=ncbi", *[f"--locus-tag={prefix}"] * bool(prefix)]
    assert "3 to 12" in refusal("gff-export", SMALL_GENOME, SMALL_GENES, *options)


def test_genes_have_locus_tags_and_mrnas_and_cdss_share_unique_ids():
    result = run("gff-export", SMALL_GENOME, SMALL_GENES, *NCBI)
    assert len({tags(row)["locus_tag"] for row in rows(result, "gene")}) == 25
    mrnas = {
        t["ID"]: (t["transcript_id"], t["protein_id"]) for t in map(tags, rows(result, "mRNA"))
    }
    names = {name for pair in mrnas.values() for name in pair}
    assert len(names) == 2 * len(mrnas) and all(name.startswith("gnl|ABC|") for name in names)
    of_cdss = {
        (t["Parent"], (t["transcript_id"], t["protein_id"])) for t in map(tags, rows(result, "CDS"))
    }
    assert of_cdss == set(mrnas.items())
    assert {row[2] for row in rows(result)} == {"gene", "mRNA", "exon", "CDS"}


@pytest.mark.parametrize(
    ("given", "product"),
    [
        ({}, "hypothetical protein"),
        ({"mrna": "product=kinase"}, "kinase"),
        ({"cds": "product=2,3-mutase"}, "2%2C3-mutase"),
    ],
)
def test_mrna_and_cds_have_one_product(given, product, tmp_path):
    result = export(tmp_path, CODING, one_gene(1, 66, **given))
    assert [tags(rows(result, kind)[0])["product"] for kind in ("mRNA", "CDS")] == [product] * 2


def test_only_insdc_qualifiers_are_written(tmp_path):
    gene = one_gene(1, 66, gene="gene=abc1;repeat_overlap=0.1", mrna="tag=primary;Note=seen")
    assert {key for row in rows(export(tmp_path, CODING, gene)) for key in tags(row)} == {
        *("ID", "Parent", "locus_tag", "gene", "Note", "transcript_id", "protein_id", "product")
    }


@pytest.mark.parametrize(("strand", "key"), [("+", "start_range"), ("-", "end_range")])
def test_a_partial_cds_keeps_its_phase_and_is_marked(strand, key, tmp_path):
    sequence = CODING[4:] if strand == "+" else reverse_complement(CODING[4:])
    result = export(tmp_path, sequence, one_gene(1, 62, strand, 2))
    assert rows(result, "CDS")[0][7] == "2"
    for kind in ("gene", "mRNA", "CDS"):
        assert tags(rows(result, kind)[0]).keys() & {"partial", "start_range", "end_range"} == {
            *("partial", key)
        }


def test_pseudogenes_are_flagged_and_rnas_have_no_protein(tmp_path):
    table = """
        pseudogene 1 30 + . ID=p
        exon 1 30 + . Parent=p
        gene 41 60 + . ID=g
        tRNA 41 60 + . ID=t;Parent=g;product=tRNA-Pro"""
    assert [
        f"{row[2]} {row[8]}" for row in rows(export(tmp_path, CODING, table)) if row[2] != "exon"
    ] == [
        "gene ID=ABC_000001;locus_tag=ABC_000001;pseudogene=unknown",
        "transcript ID=ABC_000001.t1;Parent=ABC_000001;transcript_id=gnl|ABC|mrna.ABC_000001.t1",
        "gene ID=ABC_000002;locus_tag=ABC_000002",
        "tRNA ID=ABC_000002.t1;Parent=ABC_000002;product=tRNA-Pro;"
        "transcript_id=gnl|ABC|mrna.ABC_000002.t1",
    ]


def test_a_broken_gene_is_pseudo_and_has_no_protein(tmp_path):
    table = "".join(
        one_gene(1 + 66 * n, 66 + 66 * n).replace("=g", f"=g{n}").replace("=t", f"=t{n}")
        for n in range(4)
    )
    sequence, proteins = CODING.replace("AAA", "TGA", 1) + CODING * 3, tmp_path / "p.fa"
    result = export(tmp_path, sequence, table, "--proteins", proteins)
    assert [tags(row).get("pseudo") for row in rows(result, "gene")] == ["true", None, None, None]
    assert len(records(proteins.read_text())) == 3


def test_another_code_is_stated(tmp_path):
    result = export(tmp_path, CODING.replace("AAA", "TGA"), one_gene(1, 66, cds="transl_table=4"))
    assert tags(rows(result, "CDS")[0])["transl_table"] == "4"
    assert "pseudo" not in result


def test_selenocysteine_is_a_transl_except(tmp_path):
    sequence = reverse_complement(CODING.replace("AAA", "TGA", 1))
    table = one_gene(1, 66, "-") + "\nSelenocysteine 58 60 - . Parent=t"
    cds = rows(export(tmp_path, sequence, table, "--proteins", tmp_path / "p.fa"), "CDS")[0]
    assert tags(cds)["transl_except"] == "(pos:complement(58..60)%2Caa:Sec)"
    assert (tmp_path / "p.fa").read_text().startswith(">ABC_000001.t1\nMAUPF")


def test_every_sequence_is_in_the_genome(tmp_path):
    genes = write(tmp_path / "g", SMALL_GENES.read_text() + "M\tx\tgene\t1\t9\t.\t+\t.\tID=m\n")
    assert "line 849: sequence not in the genome: 'M'" in refusal(
        "gff-export", SMALL_GENOME, genes, *NCBI
    )


def test_an_intron_may_cross_a_gap(tmp_path):
    table = "CDS 1 30 + 0 Parent=t\nCDS 135 170 + 0 Parent=t"
    result = export(tmp_path, f"{CODING[:30]}GT{'N' * 100}AG{CODING[30:]}", table)
    assert [row[3:5] for row in rows(result, "mRNA")] == [["1", "170"]]
    assert "partial" not in result


def test_no_feature_ends_in_a_gap(tmp_path):
    table = "exon 5 90 + . Parent=t\nCDS 16 81 + 0 Parent=t"
    result = export(tmp_path, f"{'N' * 10}CCCCC{CODING}CCCC{'n' * 10}", table)
    assert [row[3:5] for row in rows(result)] == [["11", "85"]] * 3 + [["16", "81"]]
    assert "partial" not in result


@pytest.mark.parametrize("seed", range(6))
def test_a_cds_over_a_gap_becomes_two_partial_ones_that_abut_it(seed, tmp_path):
    start, size = 10 + int(seeded(seed).integers(15)), 10 + seed
    sequence, strand = CODING[:start] + "N" * size + CODING[start + size :], "+-"[seed % 2]
    whole, spans = str(Seq(CODING).translate(to_stop=True)), [(1, start), (start + size + 1, 66)]
    if strand == "-":
        sequence, spans = reverse_complement(sequence), [(67 - b, 67 - a) for a, b in spans]
    result = export(tmp_path, sequence, one_gene(1, 66, strand), "--proteins", tmp_path / "p.fa")

    (gene,), coding = rows(result, "gene"), rows(result, "CDS")
    assert [(int(row[3]), int(row[4])) for row in coding] == spans
    assert tags(gene)["Note"] == "gap found within coding sequence"
    assert [(tags(row)["partial"], tags(row)["Note"]) for row in coding] == [
        ("true", f"gap found within coding sequence,the rest is in ABC_000001.t1.{n}") for n in "21"
    ]
    proteins = records((tmp_path / "p.fa").read_text())
    assert list(proteins.values()) == [whole[: start // 3], whole[(start + size + 2) // 3 :]]
    theirs = peer("gffread", tmp_path / "out.gff3", "-g", tmp_path / "g.fa", "-y", "-")
    assert records(theirs) == proteins
