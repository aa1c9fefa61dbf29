"""The generated files, and the wrappers' cases on the command line. `.ci/engines` runs engines."""

import subprocess
import sys
from pathlib import Path

import pytest

from pasif_micro.interface.declaration import Flag, Input
from pasif_micro.tools import all_tools
from wrappers import engine_view as view
from wrappers.cases import TOOL_CASES
from wrappers.files import ROOT, generated_files, stale_files

TOOLS = {tool.name: tool for tool in all_tools()}
CASES = [
    pytest.param(TOOLS[name], case, id=f"{name}: {case.purpose}")
    for name, cases in TOOL_CASES.items()
    for case in cases
]


def test_committed_files_match_the_declarations():
    assert stale_files(generated_files()) == [], "run: python -m wrappers"


def test_changed_missing_and_left_over_files_are_stale():
    wanted = generated_files()
    before = set(stale_files(wanted))
    wanted["galaxy/evaluate.xml"] += " "
    wanted["cwl/tools/new-tool.cwl"] = ""
    del wanted["cwl/tools/gff-merge.cwl"]
    changed = {"galaxy/evaluate.xml", "cwl/tools/new-tool.cwl", "cwl/tools/gff-merge.cwl"}
    assert set(stale_files(wanted)) == before | changed


def test_every_tool_has_a_case():
    assert set(TOOL_CASES) == set(TOOLS), "add one to wrappers/cases.py"


def arguments_of(tool, case):
    for keyword, value in case.inputs.items():
        parameter = view.setting(tool, keyword)
        option = [] if getattr(parameter, "positional", False) else [f"--{parameter.name}"]
        if isinstance(parameter, Input):
            for name in case.files(parameter):
                yield from (*option, ROOT / "test-data" / name)
        else:
            yield from option if isinstance(parameter, Flag) else (*option, str(value))
    for output in view.outputs(tool):
        if output.is_main or output.keyword in case.outputs:
            yield from (f"--{output.name}", output.keyword)


@pytest.mark.parametrize(("tool", "case"), CASES)
def test_case_holds_on_the_command_line(tool, case, tmp_path):
    command = [Path(sys.executable).with_name(tool.name), *arguments_of(tool, case)]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == bool(case.error), result.stderr
    assert case.error in result.stderr
    paths = {name: tmp_path / name for name in case.outputs}
    files = {name: min(path.iterdir()) if path.is_dir() else path for name, path in paths.items()}
    assert case.unmet(files) == []
