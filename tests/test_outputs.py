"""Outputs appear whole or not at all, and never take the place of what a user means to keep."""

import gzip
import os
import re
import resource
import subprocess
from contextlib import contextmanager

import pytest
from support import (
    DATA,
    SMALL_GENES,
    SMALL_GENOME,
    TOOLS,
    attempt,
    executable,
    fasta,
    refusal,
    run,
    search,
    small_sequence,
    write,
)

from pasif_micro.interface.declaration import Output

SEARCH = ["isoform-search", SMALL_GENOME, "--species", "arabidopsis"]
SITES = ["site-score", SMALL_GENOME, "--species", "arabidopsis"]


@contextmanager
def files_limited_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ([*SITES, "--min-probability", 0.999, "--bigwig"], "track.bw"),
        ([*SITES, "--spsc", "/dev/null", "-o"], "sites.bed"),
        *((["gff-culler", SMALL_GENOME, SMALL_GENES, "-o"], e) for e in ("a.gz", "a.bz2", "a.xz")),
        (["model-pack", DATA / "derived" / "svm.pasif", "-o"], "model"),
    ],
)
def test_a_disk_that_fills_at_the_last_byte_fails_the_run(tmp_path, command, name):
    run(*command, tmp_path / name)
    size = (tmp_path / name).stat().st_size
    (tmp_path / name).unlink()
    with files_limited_to(size - 1):
        result = attempt(*command, tmp_path / name)
    assert (result.exit_code, os.listdir(tmp_path)) == (1, [])
    assert "File too large" in result.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="this system has no /dev/full")
@pytest.mark.parametrize(
    ("options", "culprit"),
    [
        (["--proteins", "p.fa"], "standard output"),
        (["--proteins", "p.fa", "-o", "/dev/full"], "/dev/full"),
        (["--proteins", "p.fa", "-o", "genes", "--cds", "/dev/full"], "/dev/full"),
    ],
)
def test_one_failed_stream_leaves_no_other_output(tmp_path, options, culprit):
    command = [executable(SEARCH[0]), *SEARCH[1:], *options]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, cwd=tmp_path, text=True)
    assert (done.returncode, os.listdir(tmp_path)) == (1, [])
    assert done.stderr.endswith(f"error: {culprit}: No space left on device\n")


def test_compression_follows_the_extension_in_any_case(tmp_path):
    command = ["gff-culler", SMALL_GENOME, SMALL_GENES]
    run(*command, "-o", tmp_path / "GENES.GZ")
    assert gzip.decompress((tmp_path / "GENES.GZ").read_bytes()).decode() == run(*command)


@pytest.mark.parametrize(
    "evidence",
    [
        b">sp|P69905|HBA_HUMAN Hemoglobin subunit alpha\nMVLSPADKTNVKAAWGKVGA\n",
        b">p1\nMVLSPADKTNVKAAWGKVGA\n",
        b">pasif_Chr1_3760f.1\nMEDQ\n>p1\nMVLS\n",
        b">AT1G01010.1\nMEDQVGFGFRPNDEELVGHY*\n",
        b"LOCUS       NP_000549\n",
        b"MVLSPADKTNVKAAWGKVGA\n",
        gzip.compress(b">p1\nMVLS\n"),
        b"\0\1\2",
    ],
    ids=range(8),
)
def test_evidence_is_not_overwritten(tmp_path, evidence):
    path = write(tmp_path / "evidence.faa", evidence)
    for command in (
        [*SEARCH, "--proteins"],
        [*SEARCH, "--annotation", SMALL_GENES, "--cds"],
        ["gff-culler", SMALL_GENOME, SMALL_GENES, "--proteins"],
    ):
        assert f"{command[-1]} is an output" in refusal(*command, path)
    assert path.read_bytes() == evidence


def test_a_rerun_replaces_its_own_sequences(tmp_path):
    proteins, genes = write(tmp_path / "p.fa.gz", ""), tmp_path / "genes.gff3"
    short = write(tmp_path / "short.fa", fasta({"s": small_sequence()[:7000]}))
    given = ["--annotation", SMALL_GENES, "--preset", "sensitive"]
    search(short, "--proteins", proteins, "--id-prefix", "my genes")
    search(SMALL_GENOME, "--proteins", proteins, *given)
    assert re.search(rb">AT1G\d+\.pasif1\n", gzip.decompress(proteins.read_bytes()))
    run("gff-culler", SMALL_GENOME, SMALL_GENES, "--proteins", proteins, "-o", genes)
    search(short, "--proteins", proteins, "-o", genes)
    assert gzip.decompress(proteins.read_bytes()).startswith(b">pasif_s_3760f.1\n")


@pytest.mark.parametrize("name", TOOLS)
def test_help_lists_outputs_apart(name):
    text = run(name, "--help")
    section = text[text.index("\nOutputs:") : text.index("\nInputs and options:")]
    outputs = [each.name for each in TOOLS[name].parameters if isinstance(each, Output)]
    assert re.findall(r"--(\S+) [A-Z]+\s+Where to write", section) == outputs
    assert "None" not in text
