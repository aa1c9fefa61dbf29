"""evaluate's rows for UTRs."""

import json

import pytest
from support import SMALL_GENES, rows, run, write

from pasif_micro.formats.gene_writer import write_genes
from pasif_micro.genes import Gene, Transcript, oriented

CDS = ((1000, 1300),)
LEVELS = ["five_prime_end", "three_prime_end", "utr_intron"]


def measure(folder, strand, *pairs):
    """Each pair is a gene's predicted isoforms and its real ones, as exons from 5' to 3'."""

    def gene(number, isoforms):
        def placed(chain):
            return oriented(chain, strand, 5000)

        transcripts = (
            Transcript(f"g{number}.{n}", f"c{number}", strand, placed(CDS), placed(exons))
            for n, exons in enumerate(isoforms)
        )
        return Gene(f"g{number}", tuple(transcripts))

    paths = [folder / "predicted.gff3", folder / "reference.gff3"]
    for path, genes in zip(paths, zip(*pairs, strict=True), strict=True):
        write_genes(path, [gene(*each) for each in enumerate(genes)])
    return {row[0]: row[1:6] for row in rows(run("evaluate", *paths))}


@pytest.mark.parametrize("strand", "+-")
def test_an_end_is_right_near_that_of_any_transcript_with_a_utr_there(strand, tmp_path):
    levels = measure(
        tmp_path,
        strand,
        ([[(700, 1501)]], [[(800, 1400)]]),  # 100 bases off, and 101
        ([[(500, 1300)]], [[(900, 1300)], [(450, 1300)]]),
        ([[(1000, 1900)], [(600, 1900)]], [[(600, 1900)]]),  # only the primary counts
        ([[(900, 1400)]], [CDS]),
    )
    assert levels["five_prime_end"] == ["66.7", "66.7", "66.7", "3", "3"]
    assert levels["three_prime_end"] == ["50.0", "50.0", "50.0", "2", "2"]


@pytest.mark.parametrize("strand", "+-")
def test_any_transcript_makes_an_intron_right_and_the_closest_sets_recall(strand, tmp_path):
    leader, trailer = [(100, 200), (900, 1400)], [(900, 1400), (1600, 1700)]
    levels = measure(
        tmp_path,
        strand,
        ([[*leader, trailer[1]]], [leader, trailer]),
        ([[(100, 201), (900, 1400)]], [leader]),
    )
    assert levels["utr_intron"] == ["66.7", "50.0", "57.1", "3", "2"]


def test_the_rows_come_last_and_only_where_both_files_have_utrs(tmp_path):
    def levels(*files):
        return json.loads(run("evaluate", *files, "--format=json"))

    both = levels(SMALL_GENES, SMALL_GENES)
    assert [(name, both[name]["f1"]) for name in list(both)[-3:]] == [(n, 100) for n in LEVELS]
    kept = (row for row in rows(SMALL_GENES.read_text()) if row[2] in ("gene", "mRNA", "CDS"))
    bare = write(tmp_path / "bare", "".join("\t".join(row) + "\n" for row in kept))
    rest = {name: figures for name, figures in both.items() if name not in LEVELS}
    assert levels(bare, SMALL_GENES) == levels(SMALL_GENES, bare) == rest
