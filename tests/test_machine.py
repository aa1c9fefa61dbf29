"""The compile cache and the count of cores, on machines that are less than ideal."""

import os
import resource
import shutil
import subprocess
import sys

import pytest
from support import ROOT, write

from pasif_micro import running

LOOP = """\
from pasif_micro.compiled import compiled
from pasif_micro.middle import STEP

@compiled
def stepped(number):
    return number + STEP

print(stepped(1), sum(stepped.stats.cache_hits.values()))
"""


@pytest.fixture
def package(tmp_path):
    """A package with one compiled loop, whose constant lies two imports away."""
    folder = tmp_path / "pasif_micro"
    folder.mkdir()
    shutil.copy(ROOT / "pasif_micro" / "compiled.py", folder)
    write(folder / "__init__.py", "")
    write(folder / "base.py", "STEP = 1\n")
    write(folder / "middle.py", "from pasif_micro.base import STEP\n")
    write(folder / "loop.py", LOOP)
    return folder


def result_and_hits(package, largest_file=resource.RLIM_INFINITY):
    done = subprocess.run(
        [sys.executable, "-B", "-m", "pasif_micro.loop"],
        cwd=package.parent,
        env=os.environ | {"NUMBA_CACHE_DIR": str(package / "cache")},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file,) * 2),
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return tuple(map(int, done.stdout.split()))


def test_a_damaged_cache_mends_itself(package):
    assert result_and_hits(package) == (2, 0)
    (file,) = (package / "cache").glob("*/*")
    whole = file.read_bytes()
    for content in (b"", whole[:500] + bytes(500) + whole[1000:]):
        write(file, content)
        assert result_and_hits(package) == (2, 0)
    assert result_and_hits(package) == (2, 1)


def test_the_cache_follows_a_constant_even_when_its_disk_is_full(package):
    assert result_and_hits(package) == (2, 0)
    write(package / "base.py", "STEP = 5\n")
    assert result_and_hits(package, largest_file=1000) == (6, 0)
    assert len(list((package / "cache").glob("*/*"))) == 1
    assert result_and_hits(package) == (6, 0)


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {}, 64),
        ("0::/", {"cpu.max": "max 100000"}, 64),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/", {"cpu.max": "9000000 100000"}, 64),
        ("0::/job/step", {"job/cpu.max": "400000 100000", "job/step/cpu.max": "max 100000"}, 4),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
        (
            "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a",
            {"cpu/cpu.cfs_quota_us": "20000", "cpu/cpu.cfs_period_us": "100000"},
            1,
        ),
    ],
)
def test_the_default_threads_respect_a_quota(tmp_path, monkeypatch, groups, files, cores):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        write(tmp_path / name, text + "\n")
    monkeypatch.setattr(running, "_OWN_GROUPS", write(tmp_path / "cgroup", groups + "\n"))
    monkeypatch.setattr(running, "_GROUP_TREE", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert running.available_cores() == cores
