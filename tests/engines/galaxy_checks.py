"""The Galaxy wrappers and workflows, under planemo."""

import json
import shutil
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
from engine_support import GALAXY_BIN, awkward_workflow, model_from_one_call, run
from galaxy_server import galaxy_server

from pasif_micro.tools import all_tools
from wrappers import galaxy_workflow
from wrappers.cases import TOOL_CASES
from wrappers.files import ROOT
from wrappers.galaxy_tool import tool_id
from wrappers.text import yaml_text
from wrappers.workflows import WORKFLOWS

PLANEMO = GALAXY_BIN / "planemo"
LANES = 4
# Each file, with the ids that planemo gives its tests.
TOOLS = {
    ROOT / f"galaxy/{tool.name}.xml": [
        f"{tool_id(tool)}-{number}" for number in range(len(TOOL_CASES[tool.name]))
    ]
    for tool in all_tools()
}
FLOWS = {
    ROOT / f"galaxy/workflows/{flow.name}.gxwf.yml": [f"{flow.name}.gxwf.yml_0"]
    for flow in WORKFLOWS
}


@pytest.fixture(scope="module")
def server_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("galaxy")


@pytest.fixture(scope="module")
def failures_of(server_folder, tmp_path_factory):
    """Runs planemo on files, and gives the report of each test that did not pass."""

    def reports_of(paths):
        folder = tmp_path_factory.mktemp("planemo")
        run(PLANEMO, "test", *server, *paths, cwd=folder, fails=None)
        tests = json.loads((folder / "tool_test_output.json").read_text())["tests"]
        return {test["id"]: test["data"] for test in tests}

    def failures(files):
        lanes = [list(files)[lane::LANES] for lane in range(min(LANES, len(files)))]
        with ThreadPoolExecutor(LANES) as pool:
            reports = dict(each for lane in pool.map(reports_of, lanes) for each in lane.items())
        outcomes = {path: [reports.get(name, {}) for name in files[path]] for path in files}
        return {
            path: json.dumps(tests)[:4000]
            for path, tests in outcomes.items()
            if any(test.get("status") != "success" for test in tests)
        }

    def with_one_retry(files):
        """A busy Galaxy on SQLite can lose a request, which says nothing about a wrapper."""
        if failed := failures(files):
            warnings.warn(f"testing again: {failed}", stacklevel=2)
            return failures({path: files[path] for path in failed})
        return {}

    with galaxy_server(server_folder) as server:
        yield with_one_retry


def test_tools_lint_without_a_warning():
    run(PLANEMO, "lint", "--fail_level", "warn", *TOOLS)


def test_workflows_lint_without_a_warning():
    run(PLANEMO, "workflow_lint", "--fail_level", "warn", *FLOWS)


def test_every_tool_passes(failures_of):
    assert failures_of(TOOLS) == {}


def test_every_workflow_passes_and_training_gives_the_model_of_one_call(
    failures_of, server_folder, tmp_path
):
    assert failures_of(FLOWS) == {}
    model = model_from_one_call(tmp_path).read_bytes()
    assert any(path.read_bytes() == model for path in server_folder.glob("data/objects/**/*.dat"))


def test_names_and_text_are_never_run(failures_of, tmp_path):
    flow, folder = awkward_workflow(tmp_path / "test-data"), tmp_path / "galaxy/workflows"
    folder.mkdir(parents=True)
    path = shutil.copy(ROOT / f"galaxy/workflows/{flow.name}.gxwf.yml", folder)
    (folder / f"{flow.name}.gxwf-tests.yml").write_text(yaml_text(galaxy_workflow.tests(flow)))
    assert failures_of({path: [f"{flow.name}.gxwf.yml_0"]}) == {}
