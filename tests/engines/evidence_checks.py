"""The annotation workflow under cwltool, against one call of isoform-search."""

import gzip
import shutil

import pysam
import pytest
from cwl_checks import CWLTOOL, files_of
from engine_support import DATA, INSTALL, PRESERVED, run

from wrappers.files import ROOT

GENOME = DATA / "arabidopsis-100kb.fa"
ANNOTATE = "workflows/annotate-genome.cwl"
_COMPLEMENT = str.maketrans("ACGT", "TGCA")


def workflow(folder, name, *arguments):
    options = [f"--preserve-environment={variable}" for variable in PRESERVED]
    process = ROOT / "cwl" / name
    return files_of(run(CWLTOOL, "--no-container", *options, process, *arguments, cwd=folder))


def one_search(genome, *arguments):
    return run(INSTALL / "isoform-search", genome, *arguments, "--threads", 1)


def test_scatter_with_evidence_equals_one_search(tmp_path):
    genome = DATA / "arabidopsis.fa.gz"  # it has enough genes to adapt to
    files = [*sorted(DATA.glob("evidence/*.bam")), DATA / "evidence/stringtie.gtf"]
    evidence = [word for path in files for word in ("--evidence", path)]
    outputs = workflow(tmp_path, ANNOTATE, "--genome", genome, *evidence, "--pieces", 2)
    genes = outputs["genes"].read_text()
    assert "intron_reads=" in genes
    assert genes == one_search(genome, *evidence)
    assert outputs["proteins"].read_text().count(">") == genes.count("\tgene\t")


def test_scatter_with_a_trained_model_equals_one_search(tmp_path):
    model = ("--model", DATA / "derived/classic.pasif")
    outputs = workflow(tmp_path, ANNOTATE, "--genome", GENOME, *model, "--pieces", 2)
    assert outputs["genes"].read_text() == one_search(GENOME, *model)


@pytest.mark.skipif(
    not (shutil.which("hisat2") and shutil.which("samtools")), reason="it needs hisat2 and samtools"
)
def test_the_example_aligns_reads_and_annotates_with_them(tmp_path):
    with pysam.AlignmentFile(DATA / "evidence/minimap2.bam") as long_reads:
        transcripts = sorted({read.query_sequence for read in long_reads if read.query_sequence})
    fragments = [
        each[at : at + 250] for each in transcripts for at in range(0, len(each) - 250, 90)
    ]
    ends = {"reads": fragments, "mates": [each[::-1].translate(_COMPLEMENT) for each in fragments]}
    for name, sequences in ends.items():
        records = (f"@r{n}\n{each[:100]}\n+\n{'I' * 100}\n" for n, each in enumerate(sequences))
        (tmp_path / name).write_bytes(gzip.compress("".join(records).encode()))
    inputs = ("--genome", GENOME, "--reads", "reads", "--mates", "mates", "--pieces", 1)
    outputs = workflow(tmp_path, "examples/align-and-annotate.cwl", *inputs)
    genes = outputs["genes"].read_text()
    assert "intron_reads=" in genes
    assert genes == one_search(GENOME, "--evidence", outputs["alignments"])
