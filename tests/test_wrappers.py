"""The generated files, and the wrappers' cases on the command line. `.ci/engines` runs engines."""

import re

import pytest
from lxml import etree
from support import DATA, ROOT, TOOLS, attempt, run

from pasif_micro.interface.declaration import Flag, Input
from wrappers import engine_view as view
from wrappers.cases import TOOL_CASES
from wrappers.files import generated_files, stale_files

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


def test_help_gives_everyday_options_first():
    _, *parts = re.split(r"\n(\S.*):\n(?=  -)", run("isoform-search", "--help"))
    groups = {
        heading: re.findall(r"^  (?:-\w, )?--(\S+)", text, re.M)
        for heading, text in zip(parts[::2], parts[1::2], strict=True)
    }
    _, everyday, advanced, climbing = groups.values()
    assert {"species", "evidence", "preset", "threads", "help"} <= set(everyday)
    assert {"strategy", "window"} <= set(advanced)
    assert {"footprint", "seed"} <= set(climbing)


def test_galaxy_shows_the_options_of_hill_climbing_only_with_it():
    form = etree.parse(ROOT / "galaxy/isoform-search.xml").find("inputs")
    (strategy,) = form.xpath(".//conditional[param/@argument='--strategy']")
    assert strategy.xpath("when[@value='graph']/*") == []
    shown = strategy.xpath("when[@value='hill-climb']/param/@argument")
    assert {"--footprint", "--unconstrained", "--seed"} <= set(shown)
    assert len(form.xpath(".//param[@argument='--footprint']")) == 1


def arguments_of(tool, case, folder):
    for keyword, value in case.inputs.items():
        parameter = view.setting(tool, keyword)
        option = [] if getattr(parameter, "positional", False) else [f"--{parameter.name}"]
        if isinstance(parameter, Input):
            for name in case.files(parameter):
                yield from (*option, DATA / name)
        else:
            yield from option if isinstance(parameter, Flag) else (*option, str(value))
    for output in view.outputs(tool):
        if output.is_main or output.keyword in case.outputs:
            yield from (f"--{output.name}", folder / output.keyword)


@pytest.mark.parametrize(("tool", "case"), CASES)
def test_case_holds_on_the_command_line(tool, case, tmp_path):
    result = attempt(tool.name, *arguments_of(tool, case, tmp_path))
    assert result.exit_code == bool(case.error), result.stderr
    assert case.error in result.stderr
    paths = {name: tmp_path / name for name in case.outputs}
    files = {name: min(path.iterdir()) if path.is_dir() else path for name, path in paths.items()}
    assert case.unmet(files) == []
