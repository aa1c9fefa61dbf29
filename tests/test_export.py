"""gff-export, judged by the programs that its files go to."""

import gzip
import re
import resource
import shutil
import subprocess
from dataclasses import replace

import pytest
from support import (
    DATA,
    ROOT,
    SMALL_GENES,
    SMALL_GENOME,
    attempt,
    executable,
    fasta,
    peer,
    records,
    refusal,
    rows,
    run,
    small_sequence,
    tags,
    write,
)

from pasif_micro import PasifError, export_genes
from pasif_micro.formats.annotation import read_annotation
from pasif_micro.formats.gene_writer import write_genes
from pasif_micro.genes import Gene

PIECES = [DATA / "derived/piece1.gff3", DATA / "derived/piece2.gff3"]
SEQUENCES = ("proteins", "cds", "transcripts")
NON_CODING = """\
Chr1 given gene 101 172 . + . ID=trna;locus_tag=OLD_1
Chr1 given tRNA 101 172 . + . ID=trna.1;Parent=trna;product=tRNA-Pro
Chr1 given gene 301 900 . - . ID=lnc
Chr1 given lnc_RNA 301 900 . - . ID=lnc.1;Parent=lnc
Chr1 given exon 301 400 . - . Parent=lnc.1
Chr1 given exon 801 900 . - . Parent=lnc.1
Chr1 given pseudogene 1001 1300 . + . ID=dead
Chr1 given pseudogenic_transcript 1001 1300 . + . ID=dead.1;Parent=dead
Chr1 given pseudogenic_exon 1001 1100 . + . Parent=dead.1
Chr1 given pseudogenic_exon 1201 1300 . + . Parent=dead.1
Chr1 given gene 1501 1600 . + . ID=sno
Chr1 given snoRNA 1501 1600 . + . ID=sno.1;Parent=sno
Chr1 given CDS 1501 1600 . + 0 Parent=sno.1
""".replace(" ", "\t")


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    given = write(folder / "given.gff3", SMALL_GENES.read_text() + NON_CODING)
    added = ROOT / "tests/released/version-1/expected/net.added.gff3.gz"
    return {
        "genome": shutil.copy(SMALL_GENOME, folder),  # gffread writes an index beside it
        "predicted": write(folder / "predicted.gff3", run("gff-merge", *PIECES)),
        "given": given,
        "added": write(folder / "added.gff3", gzip.decompress(added.read_bytes())),
    }


def export(genes, *options):
    return run("gff-export", SMALL_GENOME, genes, *options)


def sequence_options(folder):
    return [word for kind in SEQUENCES for word in (f"--{kind}", folder / kind)]


def ids(text, kind):
    return [tags(row)["ID"] for row in rows(text, kind)]


@pytest.mark.parametrize("kind", ["predicted", "given", "added"])
@pytest.mark.parametrize("format", ["gff3", "gtf", "ncbi", "bed"])
def test_peers_accept_the_export_and_read_the_same_sequences(inputs, kind, format, tmp_path):
    packed = tmp_path / "genes.gz"
    options = ("--locus-tag", "ABC", "--format", format)
    export(inputs[kind], *options, "-o", packed, *sequence_options(tmp_path))
    text, by_start = export(inputs[kind], *options), gzip.decompress(packed.read_bytes()).decode()
    assert sorted(text.splitlines()) == sorted(by_start.splitlines())

    peer("tabix", "-p", "bed" if format == "bed" else "gff", packed)
    assert rows(peer("tabix", packed, "Chr1")) == rows(by_start)
    for content in (text, by_start):
        path = write(tmp_path / f"genes.{format.replace('ncbi', 'gff3')}", content)
        if format in ("gff3", "ncbi"):
            assert "input is valid" in peer("gt", "gff3validator", "-typecheck", "so", path)
        theirs = [tmp_path / f"gffread-{name}" for name in SEQUENCES]
        flags = (word for pair in zip(("-y", "-x", "-w"), theirs, strict=True) for word in pair)
        peer("gffread", path, "-g", inputs["genome"], *flags)
        for name, other in zip(SEQUENCES, theirs, strict=True):
            # From BED, gffread writes an empty protein and CDS for a non-coding transcript.
            expected = {key: dna.upper() for key, dna in records(other.read_text()).items() if dna}
            assert records((tmp_path / name).read_text()) == expected != {}


def test_featurecounts_counts_a_read_in_a_utr(inputs, tmp_path):
    export(inputs["given"], "--locus-tag", "ABC", "-o", tmp_path / "genes.gtf.gz")
    reads = "@SQ\tSN:Chr1\tLN:102300\nread\t0\tChr1\t3650\t60\t50M\t*\t0\t0\t*\t*\n"
    sam, counts = write(tmp_path / "reads.sam", reads), tmp_path / "counts"
    peer("featureCounts", "-a", tmp_path / "genes.gtf.gz", "-o", counts, sam)
    table = rows(counts.read_text())[1:]
    assert len(table) == 29
    assert [row[0] for row in table if row[-1] == "1"] == ["ABC_000005"]


def test_without_options_our_genes_are_unchanged(inputs):
    assert export(inputs["predicted"]) == inputs["predicted"].read_text()
    assert "#!piece" not in export(PIECES[0])


@pytest.mark.parametrize("format", ["gff3", "gtf"])
def test_an_export_exports_to_itself(inputs, format, tmp_path):
    once = write(tmp_path / "once", export(inputs["given"], "--locus-tag=A", "--format", format))
    assert export(once, "--locus-tag=A", "--format", format) == once.read_text()


def test_genes_are_numbered_in_the_order_of_the_genome(inputs, tmp_path):
    genome = write(tmp_path / "two.fa", fasta(dict.fromkeys(("Z", "Chr1"), small_sequence())))
    text = inputs["predicted"].read_text()
    both = write(tmp_path / "two.gff3", text + text.replace("Chr1", "Z"))
    table = tmp_path / "ids.tsv"
    result = run("gff-export", genome, both, "--locus-tag", "ABC", "--id-table", table)
    old = ids(text.replace("Chr1", "Z") + text, "gene")
    new = [f"ABC_{number:06}" for number in range(1, len(old) + 1)]
    assert ids(result, "gene") == [tags(row)["locus_tag"] for row in rows(result, "gene")] == new
    heading, *pairs = rows(table.read_text())
    assert heading == ["level", "old_id", "new_id"]
    assert [(a, b) for level, a, b in pairs if level == "gene"] == list(zip(old, new, strict=True))
    assert [b for level, _, b in pairs if level == "transcript"] == ids(result, "mRNA")
    assert result.count("#!model") == 1


def test_an_added_isoform_names_the_new_id_of_its_pattern(inputs, tmp_path):
    result = export(inputs["added"], "--locus-tag", "ABC", "--id-table", tmp_path / "ids")
    new_ids = {old: new for _, old, new in rows((tmp_path / "ids").read_text())}

    def patterns(text):
        return {t["ID"]: t["compared_with"] for t in map(tags, rows(text)) if "compared_with" in t}

    expected = {new_ids[a]: new_ids[b] for a, b in patterns(inputs["added"].read_text()).items()}
    assert patterns(result) == expected != {}


def test_non_coding_genes_are_kept_and_other_rows_are_counted(tmp_path):
    more = "Chr1\tgiven\tgene\t2001\t2100\t.\t+\t.\tID=bare\n"
    more += "Chr1\tgiven\trepeat_region\t1\t50\t.\t+\t.\tID=repeat\n"
    result = attempt(
        "gff-export", SMALL_GENOME, write(tmp_path / "given", NON_CODING + more), "--format=bed"
    )
    assert [" ".join(row) for row in rows(result.stdout)] == [
        "Chr1 100 172 trna.1 0 + 100 100 0 1 72 0",
        "Chr1 300 900 lnc.1 0 - 300 300 0 2 100,100 0,500",
        "Chr1 1000 1300 dead.1 0 + 1000 1000 0 2 100,100 0,200",
        "Chr1 1500 1600 sno.1 0 + 1500 1500 0 1 100 0",
        "Chr1 2000 2100 bare 0 + 2000 2000 0 1 100 0",
    ]
    assert result.stderr.endswith(": 1 repeat_region\n")


def test_utrs_get_rows_and_gtf_leaves_the_stop_codon_between():
    def parts(format):
        found = [row for row in rows(export(SMALL_GENES, "--format", format)) if int(row[4]) < 5900]
        return [" ".join(row[2:5]) for row in found if int(row[3]) > 5400 or int(row[4]) < 3800]

    assert parts("gff3") == [
        *("exon 5439 5899", "CDS 5439 5630"),
        *("five_prime_UTR 3631 3759", "three_prime_UTR 5631 5899"),
    ]
    assert parts("gtf") == [
        *("exon 5439 5899", "CDS 5439 5627", "start_codon 3760 3762", "stop_codon 5628 5630"),
        *("five_prime_utr 3631 3759", "three_prime_utr 5631 5899"),
    ]


def test_braker_gtf_becomes_valid_gff3(tmp_path):
    genes, genome = ROOT / "tests/inputs/braker.gtf", ROOT / "tests/inputs/eleven-genes.fa.gz"
    run("gff-export", genome, genes, "-o", tmp_path / "genes.gff3")
    assert "input is valid" in peer("gt", "gff3validator", tmp_path / "genes.gff3")
    before, after = (
        {t.id: t.cds for gene in read_annotation(path).genes for t in gene.transcripts}
        for path in (genes, tmp_path / "genes.gff3")
    )
    assert before == after != {}


def test_one_sequence_a_gene_is_the_primary_or_else_the_longest(inputs, tmp_path):
    def proteins(genes, *options):
        text = export(genes, "--locus-tag", "A", "--proteins", tmp_path / "p.fa", *options)
        return text, records((tmp_path / "p.fa").read_text())

    text, found = proteins(inputs["predicted"], "--primary-sequences")
    assert list(found) == [t["ID"] for t in map(tags, rows(text)) if t.get("tag") == "primary"]
    (_, every), (_, found) = proteins(SMALL_GENES), proteins(SMALL_GENES, "--primary-sequences")
    assert len(found) == 25
    assert all(len(each) <= len(found[f"{name[:8]}.t1"]) for name, each in every.items())


@pytest.mark.parametrize(
    ("option", "is_kept"),
    [
        ("--min-probability=0.5", lambda gene, mrna: float(mrna[5]) >= 0.5),
        (
            "--exclude-events=retained_intron,nmd_target",
            lambda gene, mrna: "retained_intron" not in mrna[8] and "nmd_target" not in mrna[8],
        ),
        ("--max-repeat-overlap=0", lambda gene, mrna: tags(gene)["repeat_overlap"] == "0.00"),
    ],
)
def test_filters_drop_what_they_name(inputs, option, is_kept):
    text, result = inputs["predicted"].read_text(), export(inputs["predicted"], option)
    genes = {tags(row)["ID"]: row for row in rows(text, "gene")}
    expected = [row for row in rows(text, "mRNA") if is_kept(genes[tags(row)["Parent"]], row)]
    assert 0 < len(expected) < len(rows(text, "mRNA"))
    assert sorted(rows(result, "mRNA")) == sorted(expected)
    for gene in rows(result, "gene"):
        ends = [int(e) for m in expected if tags(m)["Parent"] == tags(gene)["ID"] for e in m[3:5]]
        assert (int(gene[3]), int(gene[4])) == (min(ends), max(ends))


def test_filters_spare_given_genes(inputs):
    result = export(inputs["added"], "--min-probability=1", "--max-repeat-overlap=0")
    assert rows(result) == rows(export(SMALL_GENES))


def supported(inputs, folder, dialect="gff3"):
    """Genes of up to three isoforms, and the reads and proteins of each one's introns."""
    genes = [
        replace(gene, transcripts=tuple(replace(t, exons=()) for t in gene.transcripts))
        for gene in read_annotation(inputs["predicted"]).genes
    ]
    spliced = [gene for gene in genes if len(gene.primary.cds) > 2]
    swapped = next(gene for gene in spliced if len(gene.transcripts) > 2)
    half, unseen, by_protein = [
        gene for gene in spliced if len(gene.primary.cds) % 2 and gene is not swapped
    ][:3]
    single = next(gene for gene in genes if len(gene.primary.cds) == 1)

    def counted(transcript, reads, proteins="0"):
        introns = range(len(transcript.cds) - 1)
        lists = {"intron_reads": reads, "intron_proteins": proteins}
        counts = {key: [each[n % len(each)] for n in introns] for key, each in lists.items()}
        kept = {k: v for k, v in transcript.attributes.items() if k in ("tag", "events")}
        return replace(transcript, attributes=kept | counts)

    unspliced = replace(single.primary, id="unspliced", attributes={"tag": ["alternative"]})
    isoforms = {
        "single": [replace(single.primary, attributes={})],
        "half": [counted(half.primary, "70")],
        "unseen": [counted(unseen.primary, "0"), unspliced],
        "by_protein": [counted(by_protein.primary, "0", "1")],
        "swapped": map(counted, swapped.transcripts, "055", strict=False),
    }
    assert unseen.strand == single.strand
    path = folder / f"supported.{dialect}"
    write_genes(path, [Gene(name, tuple(each)) for name, each in isoforms.items()], dialect)
    return path


@pytest.mark.parametrize("dialect", ["gff3", "gtf"])
def test_the_support_filter_judges_introns_and_spares_single_exon_genes(inputs, dialect, tmp_path):
    genes = supported(inputs, tmp_path, dialect)
    always = {"single", "by_protein", "swapped"}
    assert set(ids(export(genes, "--min-support=0.5"), "gene")) == {*always, "half"}
    result = attempt("gff-export", SMALL_GENOME, genes, "--min-support=0.51")
    assert set(ids(result.stdout, "gene")) == always
    assert "no intron for --min-support to judge: 1" in result.stderr


def test_a_supported_alternative_replaces_an_unsupported_primary(inputs, tmp_path):
    genes = supported(inputs, tmp_path)
    before, after = (
        [row for row in rows(text) if "swapped" in row[8]]
        for text in (genes.read_text(), export(genes, "--min-support=1"))
    )
    gene, primary, alternative = after
    assert [tags(row)["ID"] for row in after[1:]] == [tags(row)["ID"] for row in before[2:]]
    assert (tags(primary)["tag"], gene[5]) == ("primary", primary[5])
    assert "events" not in tags(primary)
    assert tags(alternative)["events"] != tags(before[3])["events"]


def test_the_support_filter_refuses_genes_that_do_not_state_it(inputs, tmp_path):
    for genes in (inputs["predicted"], SMALL_GENES):
        assert "with --evidence" in refusal("gff-export", SMALL_GENOME, genes, "--min-support=1")
    text = supported(inputs, tmp_path).read_text()
    line = text[: text.index("intron_reads=7")].count("\n") + 1
    for new, problem in [
        ("", "has no intron_reads"),
        (";intron_reads=7", "a whole number for each"),
        (";intron_reads=7,-1", "a whole number for each"),
    ]:
        broken = write(tmp_path / "broken", re.sub(";intron_reads=7.*", new, text))
        message = refusal("gff-export", SMALL_GENOME, broken, "--min-support=1")
        assert f"line {line}: " in message and problem in message


def test_excluding_decay_targets_spares_a_primary(inputs, tmp_path):
    text = inputs["predicted"].read_text().replace("tag=primary", "tag=primary;nmd_target=true")
    result = export(write(tmp_path / "genes", text), "--exclude-events=nmd_target")
    assert result.count("tag=primary") == text.count("tag=primary")


CILIATE = "##gff-version 3\n{}c\tpasif\tmRNA\t1\t12\t0.9\t+\t.\tID=t\n"
CILIATE += "c\tpasif\tCDS\t1\t12\t.\t+\t0\tParent=t\n"


def test_the_genetic_code_comes_from_the_header_or_the_option(tmp_path):
    genome, proteins = write(tmp_path / "c.fa", ">c\nATGTAAAAATGA\n"), tmp_path / "p.fa"
    stated = write(tmp_path / "stated", CILIATE.format("#!genetic-code 6\n"))
    silent = write(tmp_path / "silent", CILIATE.format(""))
    result = run("gff-export", genome, stated, "--proteins", proteins)
    assert proteins.read_text() == ">t\nMQK\n"
    assert run("gff-export", genome, silent, "--genetic-code", 6) == result
    assert "try --genetic-code 6" in refusal("gff-export", genome, silent)
    assert "line 2: these genes were predicted with genetic code 6, not 4" in refusal(
        "gff-export", genome, stated, "--genetic-code", 4
    )


def test_a_prediction_that_the_genome_contradicts_is_refused(inputs, tmp_path):
    sequence = small_sequence()
    genome = write(tmp_path / "g.fa", fasta({"Chr1": sequence[:3762] + "TAA" + sequence[3765:]}))
    message = refusal("gff-export", genome, inputs["predicted"], "-o", tmp_path / "out")
    assert "line 7: pasif_Chr1_3760f.1 does not fit (stop codon inside the CDS)" in message
    assert list(tmp_path.iterdir()) == [genome]


@pytest.mark.parametrize(
    ("option", "problem"),
    [("--exclude-events=retained", "no event 'retained'"), ("--locus-tag=a;b", "letters, digits")],
)
def test_bad_options_are_refused(option, problem):
    assert problem in refusal("gff-export", SMALL_GENOME, SMALL_GENES, option)


def test_no_genes_give_only_a_header(tmp_path):
    assert export(write(tmp_path / "none", "##gff-version 3\n")) == (
        "##gff-version 3\n#!genetic-code 1\n##sequence-region Chr1 1 102300\n"
    )


def test_a_bgzf_file_that_lacks_its_last_byte_fails_the_run(tmp_path):
    output = tmp_path / "genes.gff3.gz"
    export(SMALL_GENES, "-o", output)
    limit = output.stat().st_size - 1
    output.unlink()
    result = subprocess.run(
        [executable("gff-export"), SMALL_GENOME, SMALL_GENES, "-o", output],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert (result.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "unexpected" not in result.stderr


def test_python_writes_what_the_tool_writes(inputs, tmp_path):
    genes, output = inputs["predicted"], tmp_path / "genes.gtf"
    expected = export(genes, "--locus-tag=ABC", "--format=gtf", "--cds", tmp_path / "tool.fa")
    export_genes(SMALL_GENOME, genes, output, locus_tag="ABC", cds=tmp_path / "call.fa")
    assert output.read_text() == expected
    assert (tmp_path / "call.fa").read_text() == (tmp_path / "tool.fa").read_text()

    export_genes({"Chr1": small_sequence()}, read_annotation(genes).genes, tmp_path / "genes.bed")
    assert (tmp_path / "genes.bed").read_text() == export(genes, "--format=bed")
    with pytest.raises(PasifError, match="is also an input"):
        export_genes(SMALL_GENOME, genes, genes)
