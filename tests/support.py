"""What the tests share: the sample files, and ways to run the tools."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from pasif_micro.interface.command_line import command_for
from pasif_micro.sensors.scores import COLUMNS, Wanted
from pasif_micro.tools import all_tools

ROOT = Path(__file__).parent.parent
DATA = ROOT / "test-data"
SMALL_GENOME, SMALL_GENES = DATA / "arabidopsis-100kb.fa", DATA / "arabidopsis-100kb.gff3"
GENOME, GENES = DATA / "arabidopsis.fa.gz", DATA / "arabidopsis.gff3.gz"
TOOLS = {tool.name: tool for tool in all_tools()}


def attempt(tool, *arguments):
    """Run a tool's command line in this process."""
    return CliRunner().invoke(command_for(TOOLS[tool]), list(map(str, arguments)))


def run(tool, *arguments):
    result = attempt(tool, *arguments)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def refusal(tool, *arguments):
    """The message of a run that must fail cleanly."""
    result = attempt(tool, *arguments)
    assert result.exit_code in (1, 2)
    assert result.stdout == ""
    assert "unexpected" not in result.stderr
    message = result.stderr.splitlines()[-1]
    assert "rror: " in message
    return message


def search(genome, *arguments):
    return run("isoform-search", genome, "--species", "arabidopsis", *arguments)


def gene_f1(folder, *options, files=(SMALL_GENOME, SMALL_GENES)):
    genome, genes = files
    predicted = write(folder / "predicted.gff3", run("isoform-search", genome, *options))
    return json.loads(run("evaluate", predicted, genes, "--format", "json"))["gene"]["f1"]


def executable(tool):
    return str(Path(sys.executable).with_name(tool))


def peer(program, *arguments, **settings):
    """Run another project's program, or skip the test where it is not installed."""
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    command = [program, *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True, **settings).stdout


def write(path, text):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def fasta(records):
    return "".join(f">{name}\n{letters}\n" for name, letters in records.items())


def records(text):
    entries = (entry.split("\n") for entry in text.split(">")[1:])
    return {title.split()[0]: "".join(lines) for title, *lines in entries}


def rows(text, kind=None):
    table = [line.split("\t") for line in text.splitlines() if not line.startswith("#")]
    return [row for row in table if kind in (None, row[2])]


def tags(row):
    return dict(pair.split("=", 1) for pair in row[8].split(";"))


def reverse_complement(letters):
    return letters[::-1].translate(str.maketrans("ACGTacgt", "TGCAtgca"))


def random_dna(random, length):
    return "".join(random.choice(list("ACGT"), length))


def small_sequence():
    return records(SMALL_GENOME.read_text())["Chr1"]


def scores_of(model, bases):
    """For rows of bases."""
    scores = np.empty((*bases.shape, len(COLUMNS)), np.int16)
    model.sensors.score(bases, [Wanted(0, row) for row in scores])
    return scores


def seeded(seed):
    return np.random.default_rng(seed)
