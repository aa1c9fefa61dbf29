"""The scatter workflow under Toil on Slurm."""

import os
from pathlib import Path

import pytest
from engine_support import (
    DATA,
    INSTALL,
    PATIENCE,
    PRESERVED,
    TOIL_BIN,
    executables_only,
    run,
    running,
    wait_until,
)
from slurm_cluster import slurm_cluster

from wrappers.files import ROOT

GENOME = DATA / "arabidopsis.fa.gz"
# It notes each search, and holds up the last to start while the file "hold" exists. Holding an
# earlier one would block the rest on a node that has room for one job.
_WATCHED_SEARCH = """\
#!/bin/bash
[[ $* =~ piece[0-9]+ ]]
echo $BASH_REMATCH >>'{folder}/searches'
last=$(sed -n 3p '{folder}/searches')
if [[ $BASH_REMATCH = "$last" && -e '{folder}/hold' ]]; then exec sleep infinity; fi
exec '{install}/isoform-search' "$@"
"""


@pytest.fixture(scope="module")
def one_search():
    return run(INSTALL / "isoform-search", GENOME, "--threads", 1)


@pytest.fixture(scope="module")
def cluster():
    with slurm_cluster() as environment:
        yield environment


@pytest.fixture
def environment(cluster, tmp_path):
    search = executables_only(tmp_path / "bin") / "isoform-search"
    search.unlink()
    search.write_text(_WATCHED_SEARCH.format(folder=tmp_path, install=INSTALL))
    search.chmod(0o755)
    path = f"{search.parent}:{TOIL_BIN}:{os.defpath}"
    return cluster | {"PATH": path, "TOIL_HISTORY": "False", "AWS_EC2_METADATA_DISABLED": "true"}


def toil(folder, *options):
    return (
        *(TOIL_BIN / "python", Path(__file__).with_name("toil_offline.py"), *options),
        *("--no-container", "--preserve-environment", *PRESERVED),
        *("--publishWorkflowMetrics", "no", "--batchSystem", "slurm", "--retryCount", 0),
        *("--workDir", folder, "--jobStore", folder / "jobs", "--outdir", folder / "out"),
        ROOT / "cwl/workflows/annotate-genome.cwl",
        *("--genome", GENOME, "--pieces", 3),
    )


def test_scatter_equals_one_search(environment, one_search, tmp_path):
    run(*toil(tmp_path), env=environment, cwd=tmp_path)
    assert one_search.count("\tgene\t") > 200
    assert (tmp_path / "out/all-genes.gff3").read_bytes() == one_search.encode()


def test_restart_after_a_cancelled_job_equals_one_search(environment, one_search, tmp_path):
    hold, searches, log = tmp_path / "hold", tmp_path / "searches", tmp_path / "toil.log"
    hold.touch()
    searches.touch()

    def jobs():
        return run("squeue", "-h", "-o", "%i", env=environment).split()

    def only_the_held_job_is_left():
        return len(searches.read_text().split()) == 3 and len(jobs()) == 1

    with running(*toil(tmp_path), log=log, env=environment, cwd=tmp_path) as first:
        wait_until(only_the_held_job_is_left, first, log)
        run("scancel", *jobs(), env=environment)
        assert first.wait(PATIENCE) != 0
    hold.unlink()
    run(*toil(tmp_path, "--restart"), env=environment, cwd=tmp_path)
    assert (tmp_path / "out/all-genes.gff3").read_bytes() == one_search.encode()
    *first_run, again = searches.read_text().split()
    assert sorted(first_run) == [f"piece0000{n}" for n in (1, 2, 3)] and again == first_run[-1]
