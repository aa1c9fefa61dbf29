"""A search that is divided among jobs is whole, or refused."""

import gzip

import pytest
from support import fasta, refusal, rows, run, search, small_sequence, write

import pasif_micro
from pasif_micro.model.model import BUNDLED

GENE = small_sequence()[3000:6200]
CONTIGS = {"z": GENE, "track": GENE, "#a": GENE, "nothing": "A" * 9600, "browser": GENE}


def searched(genome, ranges, *options):
    return write(ranges.with_suffix(".gff3"), search(genome, "--ranges", ranges, *options))


@pytest.fixture(scope="module")
def genome(tmp_path_factory):
    return write(tmp_path_factory.mktemp("scatter") / "genome.fa", fasta(CONTIGS))


@pytest.fixture(scope="module")
def ranges(genome):
    run("genome-split", genome, "--pieces", 5, "-o", genome.with_name("ranges"))
    return sorted(genome.with_name("ranges").iterdir())


@pytest.fixture(scope="module")
def pieces(genome, ranges):
    return [searched(genome, each, "--threads", 1 + n % 2) for n, each in enumerate(ranges)]


def test_pieces_in_any_order_give_one_search(genome, pieces, tmp_path):
    whole = search(genome)
    assert [row[0] for row in rows(whole, "gene")] == ["z", "track", "%23a", "browser"]
    assert rows(pieces[3].read_text()) == []
    assert run("gff-merge", *pieces[::-1], pieces[1]) == whole
    joined = write(tmp_path / "joined", "".join(path.read_text() for path in pieces[::-1]))
    assert run("gff-merge", joined) == whole


def test_the_header_names_the_model_by_its_content(genome, tmp_path):
    text = search(genome)
    version, model, code = text.splitlines()[1:4]
    assert version == f"#!processor pasif-micro {pasif_micro.__version__}"
    assert code == "#!genetic-code 1"
    assert model not in run("isoform-search", genome, "--species", "fly")
    packed = write(tmp_path / "m", gzip.compress((BUNDLED / "arabidopsis.pasif").read_bytes(), 1))
    assert run("isoform-search", genome, "--model", packed) == text


def test_a_missing_piece_is_named(pieces):
    assert "ranges numbered 1, 4, and" in refusal("gff-merge", *pieces[1:3], pieces[4], pieces[4])


def test_a_piece_that_lost_any_lines_is_refused(pieces, tmp_path):
    lines = pieces[0].read_text().splitlines(True)
    for kept in [*(lines[:count] for count in range(1, len(lines))), lines[:-2] + lines[-1:]]:
        cut = write(tmp_path / "cut", "".join(kept))
        assert "cut short" in refusal("gff-merge", cut, *pieces[1:])


@pytest.mark.parametrize(
    ("options", "difference"),
    [
        (["--species", "fly"], "model"),
        (["--species", "arabidopsis", "--preset", "primary"], "--preset"),
        (["--species", "arabidopsis", "--loci", "loci.bed"], "--loci"),
    ],
)
def test_a_piece_searched_differently_is_refused(
    genome, ranges, pieces, tmp_path, monkeypatch, options, difference
):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "loci.bed", "z\t0\t900\n")
    run("isoform-search", genome, "--ranges", ranges[0], *options, "-o", "odd")
    assert f"a different {difference};" in refusal("gff-merge", "odd", *pieces[1:])


def test_foreign_files_are_refused(genome, pieces, tmp_path):
    other = write(tmp_path / "other.fa", fasta(CONTIGS | {"z": GENE.lower()}))
    run("genome-split", other, "--pieces", 5, "-o", tmp_path / "ranges")
    foreign = searched(other, tmp_path / "ranges" / "piece00001.bed")
    assert "different runs of genome-split" in refusal("gff-merge", foreign, *pieces[1:])
    assert "this one is not" in refusal("gff-merge", *pieces, write(foreign, search(other)))


@pytest.mark.parametrize("change", [{"more": GENE}, {"browser": GENE * 2}, {"z": GENE[::-1]}])
def test_ranges_of_another_assembly_are_refused(ranges, tmp_path, change):
    other = write(tmp_path / "other.fa", fasta(CONTIGS | change))
    said = refusal("isoform-search", other, "--species", "fly", "--ranges", ranges[3])
    assert "another assembly" in said


def test_python_checks_ranges_against_the_genome_too(ranges):
    model = pasif_micro.Model.bundled("arabidopsis")
    assert len(list(pasif_micro.predict(model, CONTIGS, ranges=ranges[4]))) == 1
    with pytest.raises(pasif_micro.PasifError, match="another assembly"):
        list(pasif_micro.predict(model, CONTIGS | {"more": GENE}, ranges=ranges[4]))


def test_changed_ranges_are_refused(genome, ranges, tmp_path):
    text = ranges[0].read_text()
    for changed in (text[:-2], text[: text.index("track")], text + ranges[1].read_text()):
        bed = write(tmp_path / "r.bed", changed)
        said = refusal("isoform-search", genome, "--species", "fly", "--ranges", bed)
        assert "cut short, edited or joined" in said


def test_other_results_still_merge(genome, tmp_path):
    halves = [{"z": GENE}, {"track": GENE}]
    parts = [
        write(tmp_path / f"{n}.gff3", search(write(tmp_path / "g.fa", fasta(half))))
        for n, half in enumerate(halves)
    ]
    both = write(tmp_path / "g.fa", fasta(halves[0] | halves[1]))
    assert run("gff-merge", *parts[::-1], "--genome", both) == search(both)
    own_ranges = write(tmp_path / "own.bed", "track\t0\t3200\n")
    assert rows(search(genome, "--ranges", own_ranges)) == rows(parts[1].read_text())
    run("isoform-search", both, "--species", "fly", "--id-prefix", "f", "-o", parts[1])
    assert "#!model" not in run("gff-merge", *parts)


def test_a_row_is_a_comment_unless_the_genome_has_its_sequence(genome, tmp_path):
    text = "track name=x\nbrowser hide all\n#name\tstart\tend\n#z\t0\t3200\n"
    text += "#a\t0\t3200\ntrack\t0\t3200\nbrowser 0 3200\n"
    genes = rows(search(genome, "--loci", write(tmp_path / "loci.bed", text)), "gene")
    assert [row[0] for row in genes] == ["track", "%23a", "browser"]


@pytest.mark.parametrize("option", ["--loci", "--ranges"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no region"),
        ("track name=x\n# nothing\n", "no region"),
        ("z\t5\t5\n", "no region"),
        ("#z\t0\t3200\n", "commented out"),
        ("z\t0\t9\ntrack\t9\t0\n", "line 2: the start is after the end"),
    ],
)
def test_regions_that_give_nothing_are_refused(genome, tmp_path, option, text, message):
    bed = write(tmp_path / "regions.bed", text)
    assert message in refusal("isoform-search", genome, "--species", "fly", option, bed)
