"""Evidence in every format, from real aligners and as its makers write it."""

import gzip
import lzma
import os
import socket
import subprocess
from collections import Counter

import pysam
import pytest
from support import (
    DATA,
    SMALL_GENES,
    SMALL_GENOME,
    attempt,
    executable,
    fasta,
    random_dna,
    refusal,
    reverse_complement,
    rows,
    run,
    seeded,
    small_sequence,
    write,
)

from pasif_micro.dna import genetic_code
from pasif_micro.errors import FormatError
from pasif_micro.formats.annotation import read_annotation
from pasif_micro.genes import introns_of
from pasif_micro.prediction.informants import evidence_for
from pasif_micro.training.corpus.culling import load_corpus
from pasif_micro.training.corpus.junctions import with_junctions

SHORT, LONG, ASSEMBLY = (
    DATA / "evidence" / name for name in ("hisat2.bam", "minimap2.bam", "stringtie.gtf")
)
HEADING = "sequence\tstart\tend\tstrand\tkind\tcount\tphase\tintrons\n"
MOTIFS = ["GTAG", "GCAG", "ATAC"]
LENGTH = 3000


def lines(*table):
    return "".join("\t".join(map(str, row)) + "\n" for row in table)


def spaced(text):
    """Rows that are typed with spaces; the ninth column keeps its own."""
    return lines(*(line.split(None, 8) for line in text.strip().splitlines()))


def collected(*files, genome=SMALL_GENOME):
    return run("evidence-collect", genome, *files)


def of_kind(table, kind):
    return [row for row in rows(table) if row[4] == kind]


def planted(folder, seed=0):
    """A genome, and its introns as first base, last base, strand and reads."""
    random = seeded(seed)
    letters, introns = random_dna(random, LENGTH), []
    for number, start in enumerate(range(100, LENGTH - 200, 200)):
        motif, strand = MOTIFS[number % 3], "+-"[number // 3 % 2]
        end = start + int(random.integers(40, 120))
        motif = motif if strand == "+" else reverse_complement(motif)
        inside = motif[:2] + letters[start + 2 : end - 2] + motif[2:].lower()
        letters = letters[:start] + inside + letters[end:]
        introns.append((start + 1, end, strand, int(random.integers(1, 6))))
    return write(folder / "genome.fa", fasta({"s": letters})), introns


def sam_row(first, last, flag=0, tag="NH:i:1"):
    cigar = f"3S10M2D8M1I{last - first + 1}N30M"
    return ["r", flag, "s", first - 20, 60, cigar, "*", 0, 0, "A" * 52, "*", tag]


def bed12(first, last, strand, reads, thick=None):
    start, end = first - 31, last + 20
    blocks = [2, "30,20", f"0,{last - start}"]
    return ["s", start, end, "j", reads, strand, *(thick or (start, end)), "255,0,0", *blocks]


def gff(first, last, strand, score, attributes):
    return ["s", "b2h", "intron", first, last, score, strand, ".", attributes]


OTHER = {"+": "-", "-": "+"}
FORMS = {
    "STAR": lambda a, b, s, n: [["s", a, b, ".+-".index(s), 1, 0, n, 7, 30]],
    "STAR with no strand": lambda a, b, s, n: [["s", a, b, 0, 0, 0, n, 0, 30]],
    "regtools": lambda a, b, s, n: [bed12(a, b, "?", n)],
    "TopHat": lambda a, b, s, n: [["track name=junctions"], bed12(a, b, s, n)],
    "Portcullis": lambda a, b, s, n: [bed12(a, b, s, f"{n}.000", (a - 1, b))],
    "BED6": lambda a, b, s, n: [["s", a - 1, b, "j", n, s]],
    "GFF": lambda a, b, s, n: [gff(a, b, s, n, ".")],
    "hints": lambda a, b, s, n: [gff(a, b, ".", 0, f"mult={n};" * (n > 1) + "pri=4;src=E")],
    "long hints": lambda a, b, s, n: [gff(a, b, s, 0, "grp=r;source=E")] * n,
    "SAM with XS": lambda a, b, s, n: [sam_row(a, b, 16, f"XS:A:{s}")] * n,
    "SAM with ts": lambda a, b, s, n: (
        [sam_row(a, b, 0, f"ts:A:{s}")] + [sam_row(a, b, 16, f"ts:A:{OTHER[s]}")] * (n - 1)
    ),
    "SAM with unused reads": lambda a, b, s, n: (
        [sam_row(a, b, 0, "XS:i:20")] * n + [sam_row(a, b, flag) for flag in (4, 256, 512)]
    ),
}
SAM_HEADER = f"@HD\tVN:1.6\n@SQ\tSN:s\tLN:{LENGTH}\n"


def in_form(form, introns):
    return lines(*(row for intron in introns for row in FORMS[form](*intron)))


def table_of(introns):
    return HEADING + lines(*(["s", a, b, s, "intron", n, ".", "."] for a, b, s, n in introns))


def converted(source, target, mode, **options):
    with (
        pysam.AlignmentFile(source) as reads,
        pysam.AlignmentFile(target, mode, template=reads, **options) as out,
    ):
        for read in reads:
            out.write(read)
    return target


@pytest.mark.parametrize("form", FORMS)
def test_the_same_junctions_give_the_same_table(form, tmp_path):
    genome, introns = planted(tmp_path)
    text = in_form(form, introns[::-1])
    windows = ("\ufeff" + text.replace("\n", "\r\n")).encode()
    files = [write(tmp_path / "a.bam", text), write(tmp_path / "b", lzma.compress(windows))]
    if form.startswith("SAM"):
        sam = write(tmp_path / "c", SAM_HEADER + text)
        files += [sam, converted(sam, tmp_path / "d.txt", "wb")]
        files += [converted(sam, tmp_path / "e.txt", "wc", reference_filename=str(genome))]
    for file in files:
        assert collected(file, genome=genome) == table_of(introns), file.name


def test_a_stated_strand_wins_and_an_intron_with_no_motif_has_none(tmp_path):
    genome, introns = planted(tmp_path)
    first, last, *_ = introns[0]
    odd = [(first, last, "-", 2), (first + 1, last + 1, ".", 3)]
    file = write(tmp_path / "file", in_form("GFF", odd + introns[1:]))
    assert collected(file, genome=genome) == table_of(odd + introns[1:])
    strands = evidence_for(genome, file, genetic_code(1)).strands
    assert strands["s", "+"].intron_counts[first, last + 1] == (3, 0)
    assert strands["s", "-"].intron_counts[LENGTH - last - 1, LENGTH - first] == (3, 0)


@pytest.mark.parametrize("bam", [SHORT, LONG])
def test_reads_agree_with_pysam(bam):
    with pysam.AlignmentFile(bam) as file:
        expected = file.find_introns(read for read in file if not read.is_secondary)
    found = Counter()
    for _, first, last, _, _, reads, *_ in of_kind(collected(bam), "intron"):
        found[int(first) - 1, int(last)] += int(reads)
    assert len(found) > 10
    assert found == expected


def test_long_reads_and_transcripts_show_the_annotated_chains():
    table = collected(SHORT, LONG, ASSEMBLY)
    annotated = {
        (t.strand, ",".join(f"{start + 1}-{end}" for start, end in introns_of(t.exons)))
        for gene in read_annotation(SMALL_GENES).genes
        for t in gene.transcripts
    }
    chain = "3914-3995,4277-4485,4606-4705,5096-5173,5327-5438"
    for kind, count in (("read_chain", "6"), ("transcript_chain", "1")):
        assert of_kind(table, kind)[0] == ["Chr1", "3631", "5899", "+", kind, count, ".", chain]
        assert {(row[3], row[7]) for row in of_kind(table, kind)} <= annotated
    assert of_kind(collected(SHORT), "read_chain") == []
    assert of_kind(collected(ASSEMBLY), "intron")[0][1:6] == ["3914", "3995", "+", "intron", "6"]


MINIPROT = """
Chr1 miniprot mRNA 3760 4276 900 + . ID=MP1;Rank=1;Identity=0.9;Target=P1 1 145
Chr1 miniprot CDS 3760 3913 300 + 0 Parent=MP1;Rank=1;Identity=0.9;Target=P1 1 51
Chr1 miniprot CDS 3996 4276 600 + 2 Parent=MP1;Rank=1;Identity=0.9;Target=P1 52 145
Chr1 miniprot mRNA 3763 4276 900 + . ID=MP2;Rank=1;Frameshift=1;Target=P2 1 144
Chr1 miniprot CDS 3763 3913 300 + 0 Parent=MP2;Rank=1;Frameshift=1;Target=P2 1 50
Chr1 miniprot CDS 3996 4276 600 + 2 Parent=MP2;Rank=1;Target=P2 51 144
Chr1 miniprot mRNA 8571 8666 150 - . ID=MP1;Rank=1;Target=P3 1 32
Chr1 miniprot CDS 8571 8666 150 - 0 Parent=MP1;Rank=1;Target=P3 1 32
Chr1 miniprot mRNA 5439 5630 300 + . ID=MP4;Rank=1;Target=P4 367 429
Chr1 miniprot CDS 5439 5630 300 + 0 Parent=MP4;Rank=1;Target=P4 367 429
Chr1 miniprot stop_codon 5628 5630 0 + 0 Parent=MP4;Rank=1
"""
PROTHINT = """
Chr1 ProtHint start_codon 3760 3762 4 + 0 al_score=0.4; eScore=148; topProt=TRUE;
Chr1 ProtHint Intron 3914 3995 25 + . al_score=0.5; splice_sites=gt_ag;
Chr1 ProtHint stop_codon 5628 5630 1 + 0 al_score=0.4;
"""
BRAKER = """
Chr1 ProtHint start 3760 3762 2 + 0 src=P;mult=4;pri=4;al_score=0.4;
Chr1 ProtHint start 3760 3762 4 + 0 src=M;mult=4;pri=4
Chr1 ProtHint intron 3914 3995 2 + . src=P;mult=25;pri=4;al_score=0.5;
Chr1 ProtHint intron 3914 3995 25 + . src=M;mult=25;pri=4
Chr1 ProtHint intron 3914 3995 1 + . grp=1_g;src=C;pri=4;
Chr1 ProtHint CDSpart 3775 3898 1 + 0 grp=1_g;src=C;pri=4;
Chr1 ProtHint stop 5628 5630 0 + 0 src=P;pri=4;
Chr1 b2h intron 3914 3995 9 + . mult=9;pri=4;src=E
Chr1 w2h exonpart 3700 3800 9 . . mult=9;pri=4;src=W
"""
FROM_PROTHINT = """
Chr1 3760 3762 + protein_start 4 . .
Chr1 3914 3995 + protein_intron 25 . .
Chr1 5628 5630 + protein_stop 1 . .
"""
FROM_BRAKER = """
Chr1 3760 3762 + protein_start 4 . .
Chr1 3775 3898 + protein_coding 1 0 .
Chr1 3914 3995 + intron 9 . .
Chr1 3914 3995 + protein_intron 25 . .
Chr1 5628 5630 + protein_stop 1 . .
"""
FROM_MINIPROT = """
Chr1 3760 3762 + protein_start 1 . .
Chr1 3760 3913 + protein_coding 1 0 .
Chr1 3914 3995 + protein_intron 1 . .
Chr1 3996 4276 + protein_coding 2 2 .
Chr1 5439 5630 + protein_coding 1 0 .
Chr1 5628 5630 + protein_stop 1 . .
Chr1 8571 8666 - protein_coding 1 0 .
Chr1 8664 8666 - protein_start 1 . .
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (MINIPROT, FROM_MINIPROT),
        (PROTHINT, FROM_PROTHINT),
        (PROTHINT.replace("ProtHint", "miniprothint").replace("Intron", "intron"), FROM_PROTHINT),
        (BRAKER, FROM_BRAKER),
        (BRAKER.replace("src=", "source="), FROM_BRAKER),
    ],
    ids=["miniprot", "ProtHint", "miniprothint", "BRAKER", "source"],
)
def test_proteins_are_never_reads(text, expected, tmp_path):
    assert collected(write(tmp_path / "file", spaced(text))) == HEADING + spaced(expected)


def test_tables_add_up_as_their_files_do(tmp_path):
    files = [SHORT, LONG, ASSEMBLY, write(tmp_path / "proteins", spaced(MINIPROT))]
    whole = collected(*files)
    tables = [write(tmp_path / f"{n}.tsv", collected(file)) for n, file in enumerate(files)]
    joined = write(tmp_path / "joined", "".join(table.read_text() for table in tables))
    again = write(tmp_path / "again", whole)
    assert collected(*tables[::-1]) == collected(joined) == collected(again) == whole


def test_a_name_like_a_comment_survives_the_table(tmp_path):
    genome, introns = planted(tmp_path)
    write(genome, genome.read_text().replace(">s", ">#s%41"))
    sam = write(tmp_path / "sam", in_form("SAM with XS", introns).replace("\ts\t", "\t#s%41\t"))
    table = collected(sam, genome=genome)
    assert table == table_of(introns).replace("\ns\t", "\n%23s%2541\t")
    assert collected(write(tmp_path / "table", table), genome=genome) == table


def test_columns_run_along_each_strand(tmp_path):
    table = """
    Chr1 3760 3762 + protein_start 4 . .
    Chr1 6915 6917 - protein_stop 2 . .
    Chr1 7157 7232 - protein_coding 3 1 .
    Chr1 7070 7156 - intron 9 . .
    Chr1 7070 7156 - protein_intron 2 . .
    Chr1 7233 7383 - intron 5 . .
    Chr1 6800 7440 - read_chain 4 . 7070-7156,7233-7383
    Chr1 6900 7450 - transcript_chain 1 . 7070-7156,7233-7383
    Chr1 6900 7200 - read_chain 2 . 7070-7156
    """
    file = write(tmp_path / "table", HEADING + spaced(table))
    strands, end = evidence_for(SMALL_GENOME, file, genetic_code(1)).strands, len(small_sequence())
    near, far = (end - 7383, end - 7232), (end - 7156, end - 7069)
    minus = strands["Chr1", "-"]
    assert minus.intron_counts == {near: (5, 0), far: (9, 2)}
    assert [(c.ends.tolist(), c.reads, c.transcripts) for c in minus.support.chains] == [
        ([end - 7450, *near, *far, end - 6799], 4, 1),
        ([end - 7200, *far, end - 6899], 2, 0),
    ]
    assert minus.support.stops.start.tolist() == [end - 6917]
    assert strands["Chr1", "+"].support.starts.start.tolist() == [3759]


def test_each_file_is_reported(tmp_path):
    genome, introns = planted(tmp_path)
    more = [["t", 5, 90, 1, 1, 0, 1, 0, 9], ["s", 5, 9000, 1, 1, 0, 1, 0, 9]]
    text = in_form("STAR", [*introns, (5, 90, "+", 0)]) + lines(*more)
    star = write(tmp_path / "star", text)
    assert attempt("evidence-collect", genome, star).stderr == (
        f"evidence-collect: {star}: 14 introns ({sum(n for *_, n in introns)} reads); "
        "left out 1 introns with no uniquely mapped read; "
        "left out 1 findings on sequences that the genome lacks; "
        "left out 1 findings past the end of their sequence\n"
    )


def shifted(introns):
    return [(a + 7 * (a > 1500), b + 7 * (a > 1500), s, n) for a, b, s, n in introns]


BAD = {
    "sequence names ('1') do not match": lambda i: in_form("STAR", i).replace("s\t", "1\t"),
    "sequence names ('chrT') do not match the genome's ('t')": lambda i: in_form("STAR", i).replace(
        "s\t", "chrT\t", 1
    ),
    "only 0 of 14 introns run from GT": lambda i: in_form("BED6", [(a + 1, *r) for a, *r in i]),
    "wrong strand": lambda i: in_form("SAM with XS", [(a, b, OTHER[s], n) for a, b, s, n in i]),
    "has 3007 bases and the genome's has 3000": lambda i: (
        SAM_HEADER.replace("3000", "3007") + in_form("SAM with XS", shifted(i))
    ),
    "only 0 of 1 codons": lambda _: spaced("s ProtHint start_codon 101 103 1 + 0 al_score=1;"),
    "no spliced reads": lambda _: SAM_HEADER + "r\t0\ts\t5\t60\t50M\t*\t0\t0\t*\t*\n",
    "line 3: expected SAM": lambda _: SAM_HEADER + "r\t0\ts\t5\t60\t50M",
    "line 14: expected STAR": lambda i: in_form("STAR", i)[:-6],
    "line 14: expected junction BED": lambda i: in_form("regtools", i)[:-5],
    "line 1: expected junction BED": lambda i: in_form("regtools", i).replace("30,20", "9,9,9"),
    "line 15: this row is not": lambda i: table_of(i)[:-3],
    "line 2: this row is not": lambda _: HEADING + spaced("s 5 90 + read_chain 1 . 20-95"),
    "line 2: the kind 'polya' is unknown": lambda _: HEADING + spaced("s 5 5 + polya 1 . ."),
    "line 1: this is FASTA or FASTQ": lambda _: "@read\nACGT\n+\nFFFF\n",
    "line 1: expected BAM, CRAM": lambda _: "my junctions\n",
    "the file is empty": lambda _: "",
}


@pytest.mark.parametrize("message", BAD)
def test_bad_evidence_is_refused_with_its_cause(message, tmp_path):
    genome, introns = planted(tmp_path)
    write(genome, genome.read_text() + ">t\nACGT\n")
    file, table = write(tmp_path / "bad", BAD[message](introns)), tmp_path / "table"
    said = refusal("evidence-collect", genome, file, "-o", table)
    assert message in said
    assert str(file) in said
    assert not table.exists()


def test_a_sequence_that_is_only_longer_is_the_same_assembly():
    assert collected(SHORT, genome=DATA / "arabidopsis.fa.gz") == collected(SHORT)


def as_cram(folder):
    """Its reference is then gone, so htslib would have to search for it."""
    genome = write(folder / "reference.fa", SMALL_GENOME.read_text())
    cram = converted(LONG, folder / "reads", "wc", reference_filename=str(genome))
    for path in folder.glob("reference.fa*"):
        path.unlink()
    return cram


@pytest.mark.parametrize("lost", [28, 38, 500])
def test_alignments_that_are_cut_short_are_refused(lost, tmp_path):
    for whole in (LONG, as_cram(tmp_path)):
        cut = write(tmp_path / "cut", whole.read_bytes()[:-lost])
        assert "cut short" in refusal("evidence-collect", SMALL_GENOME, cut)


def test_cram_needs_no_reference_and_fetches_none(tmp_path):
    cram = as_cram(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = f"http://127.0.0.1:{server.getsockname()[1]}/%s"
        environment = {"REF_PATH": source, "HOME": str(tmp_path), "TMPDIR": str(tmp_path)}
        command = [executable("evidence-collect"), SMALL_GENOME, cram]
        table = subprocess.check_output(command, env=environment, text=True, timeout=120)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert table == collected(LONG)
    assert os.listdir(tmp_path) == [cram.name]


def test_pipes_are_read_and_named():
    def piped(content):
        command = [executable("evidence-collect"), SMALL_GENOME, "/dev/stdin"]
        return subprocess.run(command, input=content, capture_output=True)

    assert piped(LONG.read_bytes()).stdout.decode() == collected(LONG)
    assert b"/dev/stdin, line 1: expected BAM" in piped(gzip.compress(b"text")).stderr


def test_trainers_take_reads_from_any_format_and_none_from_proteins(tmp_path):
    corpus = load_corpus(SMALL_GENOME, SMALL_GENES)
    proteins = write(tmp_path / "proteins", spaced(MINIPROT))
    table = write(tmp_path / "table", collected(SHORT, proteins))
    expected = {
        (seqid, int(first) - 1, int(last), strand): int(reads)
        for seqid, first, last, strand, _, reads, *_ in of_kind(collected(SHORT), "intron")
    }
    assert with_junctions(corpus, SHORT).junctions == expected
    assert with_junctions(corpus, table).junctions == expected
    with pytest.raises(FormatError, match="proteins alone"):
        with_junctions(corpus, proteins)
