"""Annotations as their makers write them. Every form of one gene must give the same protein."""

import gzip
import json

import pytest
from support import (
    GENES,
    GENOME,
    SMALL_GENES,
    SMALL_GENOME,
    fasta,
    records,
    refusal,
    reverse_complement,
    rows,
    run,
    search,
    seeded,
    tags,
    write,
)

# Exons at 11-19, 40-49 and 70-77; the stop codon is 75-77.
INTRON = "GTAAGTCCCCCCCCTTTCAG"
DNA = "CCCCCCCCCC" + "ATGAAACCC" + INTRON + "GGGTTTGATC" + INTRON + "ACTGGTAA" + "CCCCCCCCCC"
PROTEIN = "MKPGFDHW"
CDS = [(11, 19, 0), (40, 49, 0), (70, 77, 2)]
WITHOUT_STOP = [*CDS[:2], (70, 74, 2)]


def line(kind, start, end, attributes, phase=".", strand="+"):
    return f"s\tx\t{kind}\t{start}\t{end}\t.\t{strand}\t{phase}\t{attributes}\n"


def pieces(attributes, spans=CDS, kind="CDS", strand="+"):
    return "".join(line(kind, a, b, attributes, phase, strand) for a, b, phase in spans)


HEAD = line("gene", 11, 77, "ID=g") + line("mRNA", 11, 77, "ID=t;Parent=g")
GTF = 'gene_id "g"; transcript_id "t";'
DIALECTS = {
    "plain": HEAD + pieces("Parent=t"),
    "stop left out": HEAD + pieces("Parent=t", WITHOUT_STOP),
    "stop in its own row": pieces(GTF, WITHOUT_STOP) + line("stop_codon", 75, 77, GTF, 0),
    "stop repeated as a piece": HEAD + pieces("Parent=t", [*CDS, (75, 77, 0)]),
    "both conventions at once": HEAD
    + pieces("Parent=t")
    + line("mRNA", 11, 77, "ID=u;Parent=g")
    + pieces("Parent=u", WITHOUT_STOP),
    "RefSeq GFF3": HEAD + pieces("ID=cds-1;Parent=t;Dbxref=a:1,b:2"),
    "RefSeq GTF": line("gene", 11, 77, 'gene_id "g"; transcript_id ""; ')
    + pieces(GTF + ' db_xref "a"; db_xref "b"; '),
    "gene and transcript share an id": line("gene", 11, 77, 'gene_id "t"; gene_name "A;1";')
    + pieces('gene_id "t"; transcript_id "t"; gene_name "A;1";'),
    "TAIR": HEAD
    + line("protein", 11, 77, "ID=t-Protein;Derives_from=t")
    + pieces("Parent=t,t-Protein;"),
    "children first": pieces("Parent=t", CDS[::-1]) + HEAD,
    "no parent rows": pieces("Parent=t"),
    "JGI": pieces('name "t"; proteinId 7; note "a#1"'),
    "AUGUSTUS": line("gene", 11, 77, "g") + line("transcript", 11, 77, "t") + pieces(GTF),
    "mixed separators": HEAD + pieces("Note=a b; ID=c;Parent=t;"),
    "rows after a FASTA section": "##gff-version 3\n"
    + line("contig", 1, 87, "ID=s")
    + "##FASTA\n>s\nACGT\n\ufeff##gff-version 3\n"
    + HEAD
    + pieces("Parent=t"),
    "trailing comments": pieces(GTF + ' # transcript_id "u"; 5" end'),
    "quotes inside values": pieces('note "a \\"b\\"; c"; product "the "best" one"; ' + GTF),
    "no semicolons": pieces('gene_id "g" transcript_id "t"'),
    "only a gene_id": pieces('gene_id "t"; transcript_id "";'),
    "a CDS with only an ID": pieces("ID=t"),
    "a CDS under its gene": line("gene", 11, 77, "ID=t") + pieces("Parent=t"),
    "a gene in an operon": line("operon", 1, 80, "ID=o")
    + line("gene", 11, 77, "ID=t;Parent=o")
    + pieces("Parent=t"),
    "a CDS under its exons": HEAD
    + "".join(
        line("exon", a, b, f"ID=e{a};Parent=t") + line("CDS", a, b, f"Parent=e{a}", phase)
        for a, b, phase in CDS
    ),
    "a CDS under its protein": HEAD
    + line("polypeptide", 11, 77, "ID=p;Derives_from=t")
    + pieces("Parent=p"),
    "an mRNA in two rows": line("gene", 11, 77, "ID=g")
    + line("mRNA", 11, 19, "ID=t;Parent=g")
    + line("mRNA", 40, 77, "ID=t;Parent=g")
    + pieces("Parent=t"),
    "types in lower case": HEAD.lower().replace("id=", "ID=").replace("parent", "Parent")
    + pieces("Parent=t", kind="cds"),
    "0 for every phase": pieces("Parent=t", [(a, b, 0) for a, b, _ in CDS]),
    "UTRs but no exons": pieces(GTF, WITHOUT_STOP) + line("3UTR", 78, 85, GTF),
    "FASTA tail": HEAD + "##FASTAMK comment\n" + pieces("Parent=t") + "##FASTA\n>s\nACGT\n",
    "bare FASTA tail": HEAD + pieces("Parent=t") + ">s\nACGT\n",
    "spreadsheet": "".join(
        "\t".join([*row[:8], '"' + row[8].replace('"', '""') + '"', "", ""]) + "\n"
        for row in rows(pieces(GTF))
    )
    + "\t" * 10
    + "\n",
}


@pytest.fixture
def cull(tmp_path):
    def cull(annotation, *options, dna=DNA):
        files = write(tmp_path / "g.fa", fasta({"s": dna})), write(tmp_path / "a.dat", annotation)
        proteins, report = tmp_path / "p.faa", tmp_path / "r.tsv"
        text = run("gff-culler", *files, "--proteins", proteins, "--report", report, *options)
        return text, records(proteins.read_text()), report.read_text()

    return cull


@pytest.mark.parametrize("dialect", DIALECTS)
def test_dialects(cull, dialect, tmp_path):
    text, proteins, _ = cull(DIALECTS[dialect])
    assert proteins == {"t": PROTEIN}
    assert [(int(r[3]), int(r[4]), int(r[7])) for r in rows(text, "CDS")] == CDS
    culled, genome, given = write(tmp_path / "c.gff3", text), tmp_path / "g.fa", tmp_path / "a.dat"
    assert run("gff-culler", genome, culled) == text
    accuracy = json.loads(run("evaluate", culled, given, "--genome", genome, "--format", "json"))
    assert accuracy["transcript"]["f1"] == 100
    for output in ("gff3", "gtf"):
        carried = search(genome, "--annotation", given, "--format", output)
        assert cull(carried)[1] == proteins
        write(given, DIALECTS[dialect])


def test_a_fasta_section_may_have_a_chromosome_on_one_line(cull):
    text = HEAD + "##FASTA\n>s\n" + "ACGT" * 5_000_000 + "\n" + pieces("Parent=t")
    assert cull(text)[1] == {"t": PROTEIN}


def test_stop_codon_across_an_intron(cull):
    dna = DNA[:75] + INTRON + DNA[75:]
    exons = pieces("Parent=t", [*CDS[:2], (70, 75, "."), (96, 100, ".")], "exon")
    text, proteins, _ = cull(HEAD + exons + pieces("Parent=t", WITHOUT_STOP), dna=dna)
    assert proteins == {"t": PROTEIN}
    assert [row[3:5] for row in rows(text, "CDS")[2:]] == [["70", "75"], ["96", "97"]]


def test_minus_strand_phases(cull):
    spans = [(len(DNA) + 1 - b, len(DNA) + 1 - a, phase) for a, b, phase in CDS[::-1]]
    text, proteins, _ = cull(pieces("Parent=t", spans, strand="-"), dna=reverse_complement(DNA))
    assert proteins == {"t": PROTEIN}
    assert [row[7] for row in rows(text, "CDS")] == ["2", "0", "0"]


def test_shared_exons_reach_every_parent(cull):
    text = HEAD + line("mRNA", 11, 77, "ID=u;Parent=g") + pieces("Parent=t,u", CDS[::2])
    text += pieces("Parent=t", CDS[1:2]) + pieces("Parent=u", [(43, 49, 0)])
    assert cull(text)[1] == {"t": PROTEIN, "u": "MKPFDHW"}


def test_partial_gene_keeps_its_phase(cull):
    text, proteins, _ = cull(pieces("Parent=t", [(12, 19, 2), CDS[1]]))
    assert proteins == {"t": "KPGFD"}
    assert tags(rows(text, "mRNA")[0])["partial_ends"] == "5',3'"


@pytest.mark.parametrize("phases", [(".", "."), (".", 2), (0, 0)])
def test_a_phase_that_is_left_out_is_found(cull, phases):
    spans = [(42, 49, phases[0]), (70, 77, phases[1])]
    assert cull(pieces("Parent=t", spans))[1] == {"t": "FDHW"}


SHORTER = [(14, 19, 0), *CDS[1:]]


@pytest.mark.parametrize(
    "text",
    [
        HEAD + pieces("ID=a;Parent=t") + pieces("ID=b;Parent=t", SHORTER),
        HEAD + pieces("Parent=t;Derives_from=a") + pieces("Parent=t;Derives_from=b", SHORTER),
        HEAD + pieces("Parent=t") + HEAD + pieces("Parent=t", SHORTER),
        pieces(GTF) + pieces(GTF.replace('"g"', '"h"'), SHORTER),
    ],
    ids=["CDS ids", "polycistronic", "joined files", "gene ids"],
)
def test_one_id_may_hold_two_transcripts(cull, text):
    assert sorted(cull(text)[1].values()) == [PROTEIN[1:], PROTEIN]


@pytest.mark.parametrize("clue", ["stop_codon", "exon_number"])
def test_copies_of_a_gene_may_share_its_ids(cull, clue):
    text = ""
    for shift in (0, len(DNA)):
        for number, (a, b, phase) in enumerate(CDS, 1):
            extra = f' exon_number "{number}";' * (clue == "exon_number")
            text += line("CDS", a + shift, b + shift, GTF + extra, phase)
        text += line("stop_codon", 75 + shift, 77 + shift, GTF, 0) * (clue == "stop_codon")
    culled, proteins, _ = cull(text, dna=DNA * 2)
    assert proteins == {"t": PROTEIN, "t-2": PROTEIN}
    assert len(rows(culled, "gene")) == 2


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        (pieces("Parent=b", strand="?"), "trans-spliced, or no strand"),
        (
            pieces("Parent=b", CDS[:1]) + pieces("Parent=b", CDS[1:], strand="-"),
            "trans-spliced, or no strand",
        ),
        (pieces("Parent=b;exception=ribosomal slippage"), "translation exception"),
        (pieces("Parent=b", [(11, 19, 0), (18, 30, 0)]), "overlapping CDS pieces"),
        (pieces("Parent=b", [(11, 19, 0), (22, 30, 0)]), "intron under 10 bases"),
        (line("tRNA", 11, 77, "ID=b") + pieces("Parent=b"), "not a coding type"),
        (line("transcript", 11, 77, "ID=b") + pieces("Parent=b", kind="exon"), "no CDS"),
        (pieces('transcript_id "b"; gene_biotype "pseudogene";'), "pseudogene"),
        (line("pseudogenic_transcript", 11, 77, "ID=b") + pieces("Parent=b"), "pseudogene"),
    ],
)
def test_dropped_models_are_counted_by_reason(cull, bad, reason):
    _, proteins, report = cull(DIALECTS["plain"] + bad)
    assert list(proteins) == ["t"]
    assert rows(report)[2][:3] == ["dropped", reason, "1"]


@pytest.mark.parametrize("has_parts", [False, True])
def test_alignments_without_cds_get_a_reading_frame(cull, has_parts):
    dna = "TAAATG" + "GCT" * 40 + INTRON + "GAT" * 40 + "TAGC" + "TAAC" * 5
    matches = line("cDNA_match", 1, 126, "ID=m;Target=e 1 126") + line(
        "cDNA_match", 147, 280, "ID=m"
    )
    if has_parts:
        parts = matches.replace("cDNA_match", "match_part").replace("ID=", "Parent=")
        matches = line("cDNA_match", 1, 280, "ID=m") + parts
    dna = dna.replace("GCTGCTGCTGCTGCT", "CTAACTAAGCTAGCT").replace("GATGATGATGAT", "GTAACTAAGCTA")
    text, proteins, _ = cull(matches, dna=dna)
    assert len(proteins["m"]) == 81
    assert [row[3:5] for row in rows(text, "CDS")] == [["4", "126"], ["147", "269"]]


def test_genetic_code_is_suggested_and_then_recorded(cull, tmp_path):
    dna = DNA.replace("GGGTTT", "TAATAG")
    text, proteins, _ = cull(
        DIALECTS["plain"], "--genetic-code", 6, dna=dna.replace("TGGTAA", "TGGTGA")
    )
    assert proteins == {"t": "MKPQQDHW"}
    assert "--genetic-code 6" in refusal("gff-culler", tmp_path / "g.fa", tmp_path / "a.dat")
    assert run("gff-culler", tmp_path / "g.fa", write(tmp_path / "c.gff3", text)) == text


def test_aliases_join_other_names(cull, tmp_path):
    renamed = DIALECTS["plain"].replace("s\tx", "chrS\tx")
    assert cull(renamed, "--aliases", write(tmp_path / "names", "chrS\ts\n"))[1] == {"t": PROTEIN}
    message = refusal("gff-culler", tmp_path / "g.fa", tmp_path / "a.dat")
    assert "'chrS'" in message
    assert "'s'" in message


def test_row_order_changes_nothing(tmp_path):
    shuffled = "".join(seeded(0).permutation(SMALL_GENES.read_text().splitlines(True)))
    assert run("gff-culler", SMALL_GENOME, write(tmp_path / "a", shuffled)) == run(
        "gff-culler", SMALL_GENOME, SMALL_GENES
    )


def covered(regions, rows_):
    spans = [(int(r[3]), int(r[4])) for r in regions]
    return sum(any(a <= int(r[3]) and int(r[4]) <= b for a, b in spans) for r in rows_) / len(rows_)


def test_genes_left_out_are_not_taken_as_intergenic(tmp_path):
    whole = gzip.decompress(GENES.read_bytes()).decode()
    assert covered(rows(run("gff-culler", GENOME, GENES), "region"), rows(whole, "CDS")) > 0.95
    kept, left_out, keep = [], [], False
    random = seeded(1)
    for row in rows(whole):
        keep = random.random() < 0.2 if row[2] == "gene" else keep
        (kept if keep else left_out).append(row)
    sparse = write(tmp_path / "sparse.gff3", "".join("\t".join(row) + "\n" for row in kept))
    regions = rows(run("gff-culler", GENOME, sparse), "region")
    assert covered(regions, [row for row in kept if row[2] == "CDS"]) == 1
    assert covered(regions, [row for row in left_out if row[2] == "CDS"]) < 0.2


def test_folds_divide_genes_and_regions(tmp_path):
    culled = write(tmp_path / "c.gff3", run("gff-culler", GENOME, GENES))
    names, bases = [], 0
    for fold in (1, 2, 3):
        held = tmp_path / "held.gff3"
        rest = run("corpus-split", culled, "--folds", 3, "--fold", fold, "--validation", held)
        regions = rows(held.read_text(), "region")
        assert covered(regions, rows(held.read_text(), "CDS")) == 1
        assert covered(regions, rows(rest, "CDS")) == 0
        names += [row[8] for row in rows(held.read_text(), "gene")]
        bases += sum(int(row[4]) - int(row[3]) + 1 for row in regions)
    assert sorted(names) == sorted(row[8] for row in rows(culled.read_text(), "gene"))
    assert bases == sum(int(r[4]) - int(r[3]) + 1 for r in rows(culled.read_text(), "region"))


def test_evaluate_counts_each_level(tmp_path):
    def gene(name, *isoforms):
        return line("gene", 1, 999, f"ID={name}") + "".join(
            line("mRNA", 1, 999, f"ID={name}{n};Parent={name}")
            + pieces(f"Parent={name}{n}", [(a, b, 0) for a, b in cds])
            for n, cds in enumerate(isoforms)
        )

    long, skip, wrong = (
        [(1, 10), (21, 30), (41, 50)],
        [(1, 10), (41, 50)],
        [(1, 10), (25, 30), (41, 50)],
    )
    reference = write(tmp_path / "r", gene("a", long, skip) + gene("b", [(101, 130)]))
    predicted = write(tmp_path / "p", gene("x", skip, long, wrong) + gene("y", [(111, 130)]))
    given = write(tmp_path / "g", gene("a", long) + gene("b", [(101, 130)]))
    assert [
        row[:6] for row in rows(run("evaluate", predicted, reference, "--given", given))[1:]
    ] == [
        ["base", "100.0", "83.3", "90.9", "50", "60"],
        ["site", "80.0", "100.0", "88.9", "5", "4"],
        ["exon", "60.0", "75.0", "66.7", "5", "4"],
        ["intron", "75.0", "100.0", "85.7", "4", "3"],
        ["transcript", "50.0", "66.7", "57.1", "4", "3"],
        ["gene", "50.0", "50.0", "50.0", "2", "2"],
        ["extra", "50.0", "100.0", "66.7", "2", "1"],
        ["added", "33.3", "100.0", "50.0", "3", "1"],
    ]
