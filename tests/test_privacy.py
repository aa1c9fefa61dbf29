"""No tool, and no dependency, touches the network or leaves an identifier behind."""

import os
import shutil
import subprocess
import time

import pytest
from support import SMALL_GENOME, executable

# ONNX Runtime's first upload comes some seconds after its first session.
WATCHED_SECONDS = 20
ISOLATED = ["unshare", "--map-root-user", "--net"]


def test_a_long_search_stays_offline_and_leaves_only_compiled_code(tmp_path):
    if not (shutil.which("strace") and shutil.which("unshare")):
        pytest.skip("strace or unshare is not installed")
    if subprocess.run([*ISOLATED, "true"], capture_output=True).returncode:
        pytest.skip("this user cannot make a network namespace")
    home, calls, genes = tmp_path / "home", tmp_path / "calls", tmp_path / "genes.gff3"
    home.mkdir()
    watch = ["strace", "-f", "--seccomp-bpf", "-qq", "-e", "trace=%network,execve", "-o", calls]
    search = [executable("isoform-search"), "/dev/stdin", "--species", "arabidopsis", "-o", genes]
    environment = {"HOME": str(home), "TMPDIR": str(home), "PATH": os.environ["PATH"]}
    with subprocess.Popen(
        [*ISOLATED, *watch, *search], stdin=subprocess.PIPE, env=environment
    ) as process:
        # This is more than a pipe holds, so it returns once the model is open and the search reads.
        process.stdin.write(SMALL_GENOME.read_bytes())
        process.stdin.flush()
        time.sleep(WATCHED_SECONDS)
    assert process.returncode == 0
    assert "\tCDS\t" in genes.read_text()
    assert [line for line in calls.read_text().splitlines() if "AF_INET" in line] == []
    assert calls.read_text().count("execve(") == 1
    assert {path.suffix for path in home.rglob("*") if path.is_file()} <= {".nbi", ".nbc"}
