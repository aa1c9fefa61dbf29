"""An added isoform is a whole transcript, written like the given ones."""

import re

import pytest
from support import SMALL_GENES, SMALL_GENOME, peer, records, rows, search, tags, write

from pasif_micro.annotation.isoforms import placed
from pasif_micro.formats.annotation import read_annotation
from pasif_micro.genes import Transcript, clipped, introns_of

MANY = ["--min-probability", 0.05]


def as_text(table):
    return "".join("\t".join(row) + "\n" for row in table)


def ensembl_gtf():
    """The predicted primaries, with each gene's name and biotype on every row."""
    text = search(SMALL_GENOME, "--format", "gtf", "--preset", "primary")
    table = rows(text.replace("\tpasif\t", "\tx\t"))
    for row in table:
        links, gene = re.match(r'gene_id "(.*?)";( transcript_id ".*?";)?', row[8]).group(0, 1)
        row[8] = f'{links} gene_name "N{gene}"; gene_biotype "protein_coding";'
    return as_text(table)


def refseq_gff3():
    table, gene = rows(SMALL_GENES.read_text()), ""
    for row in table:
        gene = tags(row)["ID"] if row[2] == "gene" else gene
        row[8] += f";locus_tag=L{gene};Dbxref=GeneID:{gene}" + ",GenBank:own" * (row[2] != "gene")
    return as_text(table)


def cds_only_gtf():
    return as_text(row for row in rows(ensembl_gtf()) if row[2] == "CDS")


FILES = [
    (ensembl_gtf, "gtf", "exon", "gene_name"),
    (refseq_gff3, "gff3", "exon", "locus_tag"),
    (cds_only_gtf, "gtf", "CDS", "gene_id"),
]


@pytest.mark.parametrize(("make", "dialect", "counted", "key"), FILES)
def test_peers_see_the_same_genes(tmp_path, make, dialect, counted, key):
    given, out = write(tmp_path / f"given.{dialect}", make()), tmp_path / f"out.{dialect}"
    proteins, genome = tmp_path / "ours.faa", write(tmp_path / "g.fa", SMALL_GENOME.read_text())
    search(genome, "--annotation", given, *MANY, "-o", out, "--proteins", proteins)
    added = [row for row in rows(out.read_text()) if row[1] == "pasif"]
    assert {row[2] for row in added} - {"transcript"} <= {row[2] for row in rows(given.read_text())}
    assert len(added) > 100
    assert not any("GenBank:own" in row[8] for row in added)

    assert records(peer("gffread", "-y", "-", "-g", genome, out)) == records(proteins.read_text())
    reads = write(tmp_path / "r.sam", "@SQ\tSN:Chr1\tLN:99\nr\t0\tChr1\t1\t9\t1M\t*\t0\t0\tA\t*\n")

    def counted_genes(path):
        peer("featureCounts", "-a", path, "-t", counted, "-g", key, "-o", tmp_path / "n", reads)
        return sorted(row[0] for row in rows((tmp_path / "n").read_text()))

    assert counted_genes(out) == counted_genes(given)


@pytest.mark.parametrize("dialect", ["gff3", "gtf"])
@pytest.mark.parametrize(("make", "holds_stop"), [(ensembl_gtf, False), (refseq_gff3, True)])
def test_a_file_never_mixes_conventions(tmp_path, make, holds_stop, dialect):
    given, cds = write(tmp_path / "given", make()), tmp_path / "cds.fa"
    table = rows(
        search(SMALL_GENOME, "--annotation", given, *MANY, "--format", dialect, "--cds", cds)
    )
    ours, theirs = ({r[2] for r in table if (r[1] == "pasif") == new} for new in (True, False))
    assert ours == theirs - {"gene"}
    sequences = records(cds.read_text())
    written = sum(int(row[4]) - int(row[3]) + 1 for row in table if row[2] == "CDS")
    stops = sum(letters[-3:] in ("TAA", "TAG", "TGA") for letters in sequences.values())
    assert written == sum(map(len, sequences.values())) - 3 * stops * (not holds_stop)


def test_exons_hold_the_events_that_they_name(tmp_path):
    search(
        SMALL_GENOME, "--annotation", SMALL_GENES, "--min-probability", 0.01, "-o", tmp_path / "o"
    )
    transcripts = {t.id: t for g in read_annotation(tmp_path / "o").genes for t in g.transcripts}
    seen = set()
    for new in (t for t in transcripts.values() if t.probability is not None):
        old = transcripts[new.attributes["compared_with"][0]]
        ours, theirs = set(introns_of(new.exons)), set(introns_of(old.exons))
        donor = new.strand == "-"
        holds = {
            "retained_intron": any(clipped(new.exons, *i) == (i,) for i in theirs),
            "extra_intron": any(clipped(old.exons, *i) for i in ours - theirs),
            "skipped_exon": any(not clipped(new.exons, *exon) for exon in old.exons),
            "extra_exon": any(not clipped(old.exons, *exon) for exon in new.exons),
            "alternative_donor": {i[donor] for i in ours} - {i[donor] for i in theirs},
            "alternative_acceptor": {i[not donor] for i in ours} - {i[not donor] for i in theirs},
        }
        events = new.attributes["events"]
        assert all(holds.get(event, True) for event in events), new.id
        if events == ["retained_intron"]:
            assert (new.start, new.end) == (old.start, old.end)
        seen.update(events)
    assert {"retained_intron", "alternative_donor", "alternative_acceptor"} <= seen


def transcript(name, cds, first, last):
    exons = ((first, cds[0][1]), *cds[1:-1], (cds[-1][0], last))
    return Transcript(name, "s", "+", cds, exons)


LONG = transcript("long", ((50, 100), (200, 300), (400, 500), (600, 700)), 0, 750)
SHORT = transcript("short", ((50, 100), (400, 500), (600, 700)), 10, 790)


@pytest.mark.parametrize(
    ("cds", "beside", "exons", "events"),
    [
        (((50, 100), (400, 530)), SHORT, ((10, 100), (400, 790)), ["retained_intron"]),
        (
            ((50, 100), (204, 250)),
            LONG,
            ((0, 100), (204, 300), *LONG.exons[2:]),
            ["alternative_acceptor"],
        ),
        (((50, 109), *SHORT.cds[1:]), SHORT, ((10, 109), *SHORT.exons[1:]), ["alternative_donor"]),
        (((230, 300), *LONG.cds[2:]), LONG, LONG.exons, ["alternative_start"]),
        (
            (*SHORT.cds[:2], (540, 570)),
            SHORT,
            (*SHORT.exons[:2], (540, 570)),
            ["alternative_last_exon"],
        ),
    ],
)
def test_a_new_cds_follows_the_closest_transcript(cds, beside, exons, events):
    assert placed(cds, [LONG, SHORT], 1000) == (beside, exons, events)


@pytest.mark.parametrize("dialect", ["gff3", "gtf"])
def test_an_isoform_stays_in_a_gene_that_only_a_name_holds_together(tmp_path, dialect):
    """As in JGI's files."""
    table = rows(cds_only_gtf())
    for row in table:
        row[8] = "name " + row[8].split()[1]
    out = tmp_path / f"out.{dialect}"
    search(
        SMALL_GENOME, "--annotation", write(tmp_path / "given", as_text(table)), *MANY, "-o", out
    )
    seen = rows(peer("gffread", "-T", out), "transcript")
    genes = {re.search('gene_id "(.*?)"', row[8])[1] for row in seen}
    assert len(seen) > len(genes) == len({row[8] for row in table})
