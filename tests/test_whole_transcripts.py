"""UTRs, genes inside introns, and the files that the Python call writes."""

import json
from dataclasses import replace

import pytest
from support import (
    DATA,
    GENOME,
    SMALL_GENES,
    SMALL_GENOME,
    rows,
    run,
    search,
    small_sequence,
    write,
)

import pasif_micro
from pasif_micro.errors import PasifError
from pasif_micro.formats.fasta import read_genome
from pasif_micro.genes import clipped, introns_of, merged, oriented, shifted, total_length

ARABIDOPSIS = pasif_micro.Model.bundled("arabidopsis")


@pytest.fixture(scope="module")
def genome():
    return {"Chr1": read_genome(GENOME)["Chr1"][:400_000]}


@pytest.fixture(scope="module")
def genes(genome):
    return list(pasif_micro.predict(ARABIDOPSIS, genome, preset="sensitive"))


def test_utrs_are_near_the_annotated_ones(tmp_path):
    predicted = write(tmp_path / "genes.gff3", search(SMALL_GENOME))
    accuracy = json.loads(run("evaluate", predicted, SMALL_GENES, "--format", "json"))
    for level in ("five_prime_end", "three_prime_end", "utr_intron"):
        assert accuracy[level]["f1"] > 55


def test_utrs_change_no_cds_and_no_probability(genes, genome):
    def coding(found):
        return {t.id: (t.cds, t.probability, t.protein) for g in found for t in g.transcripts}

    bare = list(pasif_micro.predict(ARABIDOPSIS, genome, preset="sensitive", no_utrs=True))
    assert coding(bare) == coding(genes)
    assert all((t.start, t.end) == (t.cds[0][0], t.cds[-1][1]) for g in bare for t in g.transcripts)


def test_exons_hold_the_cds_and_stay_clear_of_the_neighbours(genes):
    for gene in genes:
        others = [g for g in genes if g.strand == gene.strand and g is not gene]
        coding = merged(exon for g in others for t in g.transcripts for exon in t.cds)
        for t in gene.transcripts:
            assert clipped(t.exons, t.cds[0][0], t.cds[-1][1]) == t.cds
            assert not clipped(coding, t.start, t.cds[0][0]) + clipped(coding, t.cds[-1][1], t.end)
    assert sum(len(g.primary.exons) > len(g.primary.cds) for g in genes) > 5


def test_decay_is_judged_on_the_whole_transcript(genes):
    verdicts = set()
    for t in (t for gene in genes for t in gene.transcripts if t.complete):
        cds, exons = (oriented(chain, t.strand, 0) for chain in (t.cds, t.exons))
        to_last_junction = total_length(clipped(exons[:-1], cds[-1][1], exons[-1][0]))
        assert ("nmd_target" in t.attributes) == (to_last_junction > 50)
        verdicts.add(to_last_junction > 50)
    assert verdicts == {True, False}


@pytest.mark.parametrize("dialect", ["gff3", "gtf"])
def test_utr_rows_fill_the_exons(dialect):
    table = rows(search(SMALL_GENOME, "--format", dialect))

    def bases(*kinds):
        return sum(int(r[4]) - int(r[3]) + 1 for r in table if r[2].lower() in kinds)

    utrs = bases("five_prime_utr", "three_prime_utr")
    assert 0 < utrs == bases("exon") - bases("cds", "stop_codon")
    assert "UTR" not in search(SMALL_GENOME, "--format", dialect, "--no-utrs").upper()


def test_a_utr_stops_at_a_gap_and_at_the_end_of_a_sequence():
    letters = small_sequence()[3500:5680] + "N" * 100 + small_sequence()[5680:6500]
    (gene,) = pasif_micro.predict(ARABIDOPSIS, {"s": letters})
    assert gene.coding_span == (259, 2130)
    assert 0 <= gene.start < 259 and 2130 < gene.end <= 2180


def test_reads_give_a_utr_its_intron(tmp_path):
    """One is planted before the start codon, with sites too weak to be believed without them."""
    intron = "GCAAGT" + small_sequence()[4282:4478] + "GGTACAG"
    letters = small_sequence()[:3740] + intron + small_sequence()[3740:6500]
    planted = (3740, 3740 + len(intron))
    reads = write(tmp_path / "reads.bed", "s\t{}\t{}\tj\t80\t+\n".format(*planted))
    for evidence in (None, reads):
        (gene,) = pasif_micro.predict(ARABIDOPSIS, {"s": letters}, evidence=evidence)
        assert (planted in introns_of(gene.primary.exons)) == bool(evidence)


def test_no_utrs_from_a_model_that_has_not_learnt_them_for_that_kind_of_genome(classic_model):
    assert "UTR" not in run("isoform-search", SMALL_GENOME, "--model", classic_model)
    assert "UTR" not in run("isoform-search", DATA / "zymoseptoria.fa.gz")


def test_a_term_from_a_later_release_is_refused():
    part = ARABIDOPSIS.part("utrs")
    later = replace(part, arrays={**part.arrays, "utr7.type": part.arrays["utr5.type"]})
    model = pasif_micro.Model(ARABIDOPSIS.parts | {"utrs": later})
    with pytest.raises(PasifError, match="upgrade"):
        list(pasif_micro.predict(model, SMALL_GENOME))


def test_a_gene_inside_an_intron_on_the_same_strand_is_found(tmp_path):
    """Reads hold the host together, whatever the network makes of so long an intron."""
    letters = small_sequence()
    (host,) = pasif_micro.predict(ARABIDOPSIS, {"s": letters[:6500]}, preset="primary")
    guest, middle = letters[3000:6400], sum(introns_of(host.primary.cds)[1]) // 2
    both = letters[:middle] + guest + letters[middle:6500]
    outer = tuple(shifted([e], len(guest) * (e[0] > middle))[0] for e in host.primary.cds)
    bed = "".join(f"s\t{a}\t{b}\tj\t300\t+\n" for a, b in introns_of(outer))
    inner = shifted(host.primary.cds, middle - 3000)
    bed += "".join(f"s\t{a}\t{b}\tj\t30\t+\n" for a, b in introns_of(inner))
    found = pasif_micro.predict(ARABIDOPSIS, {"s": both}, evidence=write(tmp_path / "reads", bed))
    assert [gene.primary.cds for gene in found] == [outer, inner]


@pytest.mark.parametrize("given", [None, SMALL_GENES])
def test_the_python_call_writes_what_the_tool_writes(given, tmp_path):
    ours, theirs = ([tmp_path / f"{who}.{end}" for end in ("gff3", "faa")] for who in "ab")
    pasif_micro.annotate(
        SMALL_GENOME, ours[0], model=ARABIDOPSIS, annotation=given, proteins=ours[1]
    )
    options = ["--annotation", given] * bool(given)
    search(SMALL_GENOME, *options, "-o", theirs[0], "--proteins", theirs[1])
    assert [path.read_text() for path in ours] == [path.read_text() for path in theirs]
    assert given or f"##sequence-region Chr1 1 {len(small_sequence())}\n" in ours[0].read_text()
