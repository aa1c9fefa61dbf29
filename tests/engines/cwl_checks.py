"""The CWL tools and workflows, under cwltool."""

import filecmp
import json
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from engine_support import DATA, PRESERVED, TOIL_BIN, awkward_workflow, model_from_one_call, run

from wrappers import cases
from wrappers.cwl_tests import cwl_tests
from wrappers.files import ROOT
from wrappers.workflows import TRAINING

CWLTOOL = TOIL_BIN / "cwltool"
SUITE = ROOT / "cwl/tests"
NOBODY = 65534


def files_of(stdout):
    """Each output's path; for a list, the first's."""
    outputs = {name: value for name, value in json.loads(stdout).items() if value}
    return {n: Path((v[0] if isinstance(v, list) else v)["path"]) for n, v in outputs.items()}


def job_file(folder, case, files):
    job = case.inputs | {name: {"class": "File", "path": str(path)} for name, path in files.items()}
    (folder / "job.json").write_text(json.dumps(job))
    return folder / "job.json"


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    """cwltest deletes what it makes, so the content is checked on a second run, from the cache."""
    cache = tmp_path_factory.mktemp("cache")
    return (
        "--no-container",
        *(f"--preserve-environment={name}" for name in PRESERVED),
        f"--cachedir={cache}",
    )


def test_every_file_validates():
    validate = "import sys, cwltool.main as m; sys.exit(max(m.main(['--validate', path]) "
    run(
        TOIL_BIN / "python",
        "-c",
        validate + "for path in sys.argv[1:]))",
        *ROOT.glob("cwl/*/*.cwl"),
    )


def test_cwltest_passes(options):
    run(TOIL_BIN / "cwltest", "--test", "index.yml", "--tool", CWLTOOL, "--", *options, cwd=SUITE)


@pytest.mark.parametrize(
    "test", [test for test in cwl_tests() if not test.case.error], ids=lambda test: test.name
)
def test_outputs_hold_what_they_should(test, options, tmp_path):
    job = SUITE / f"{test.name}.yml"
    files = files_of(run(CWLTOOL, *options, SUITE / test.process, job, cwd=tmp_path))
    assert test.case.unmet(files) == []
    if test.name == TRAINING.name:
        assert filecmp.cmp(files["trained_model"], model_from_one_call(tmp_path), shallow=False)


def test_names_and_text_are_never_run(options, tmp_path):
    flow = awkward_workflow(tmp_path)
    job = job_file(tmp_path, flow.case, {"genome": tmp_path / flow.case.inputs["genome"]})
    process = ROOT / f"cwl/workflows/{flow.name}.cwl"
    stdout = run(CWLTOOL, *options, "--relax-path-checks", process, job, cwd=tmp_path)
    assert flow.case.unmet(files_of(stdout)) == []


@pytest.mark.parametrize(
    ("process", "case", "inputs"),
    [
        ("workflows/add-isoforms", cases.ADD_ISOFORMS, ("genome", "annotation")),
        ("tools/net-train", cases.TOOL_CASES["net-train"][0], ("genome", "genes", "junctions")),
    ],
    ids=["search", "training"],
)
def test_a_job_can_write_only_to_its_own_folder(process, case, inputs):
    """As nobody, with a new HOME and no compiled code, on inputs named *.dat that root owns."""
    with tempfile.TemporaryDirectory() as name:
        folder, home = Path(name), Path(name, "home")
        folder.chmod(0o755)
        home.mkdir()
        os.chown(home, NOBODY, NOBODY)
        files = {keyword: folder / f"{keyword}.dat" for keyword in inputs}
        for keyword, path in files.items():
            shutil.copy(DATA / case.inputs[keyword], path).chmod(0o444)
        stdout = run(
            *("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"),
            # The install may lie in root's home. This lets the job read it, but not write to it.
            *("--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"),
            *(
                CWLTOOL,
                "--no-container",
                ROOT / f"cwl/{process}.cwl",
                job_file(folder, case, files),
            ),
            cwd=home,
            env={"HOME": str(home), "PATH": os.environ["PATH"]},
        )
        outputs = files_of(stdout)
        assert case.unmet(outputs) == []
        assert {path.stat().st_uid for path in outputs.values()} == {NOBODY}
