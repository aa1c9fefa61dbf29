"""The cases as a cwltest suite, with one job file for each."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pasif_micro.interface.declaration import Input, Output, Parameter
from pasif_micro.tools import all_tools
from wrappers import engine_view as view
from wrappers.case_model import Case
from wrappers.cases import TOOL_CASES
from wrappers.cwl import EDAM, switch_for
from wrappers.workflows import WORKFLOWS


class CwlTest(NamedTuple):
    name: str
    process: str  # relative to cwl/tests
    job: dict[str, Any]
    outputs: dict[str, Any]
    case: Case


def cwl_tests() -> Iterator[CwlTest]:
    for tool in all_tools():
        for number, case in enumerate(TOOL_CASES.get(tool.name, ()), 1):
            job = _job(view.settings(tool), case)
            job |= {switch_for(name): True for name in case.extras(tool)}
            outputs = {
                output.keyword: _described(output, case.inputs.get("format"))
                for output in view.outputs(tool)
                if output.keyword in case.outputs
            }
            yield CwlTest(f"{tool.name}-{number}", f"../tools/{tool.name}.cwl", job, outputs, case)
    for flow in WORKFLOWS:
        outputs = {name: _described(flow.output_at(at)) for name, at in flow.outputs.items()}
        job = _job(flow.inputs, flow.case)
        yield CwlTest(flow.name, f"../workflows/{flow.name}.cwl", job, outputs, flow.case)


def suite() -> dict[str, Any]:
    tests = list(cwl_tests())
    index = [
        {"id": test.name, "doc": test.case.purpose, "tool": test.process, "job": f"{test.name}.yml"}
        | ({"should_fail": True} if test.case.error else {"output": test.outputs})
        for test in tests
    ]
    return {"cwl/tests/index.yml": index} | {f"cwl/tests/{t.name}.yml": t.job for t in tests}


def _job(parameters: Sequence[Parameter], case: Case) -> dict[str, Any]:
    job: dict[str, Any] = dict(case.inputs)
    for parameter in parameters:
        if isinstance(parameter, Input) and parameter.keyword in job:
            names = case.files(parameter)
            files = [{"class": "File", "path": f"../../test-data/{name}"} for name in names]
            job[parameter.keyword] = files if parameter.multiple else files[0]
    return job


def _described(output: Output, chosen_format: Any = None) -> Any:
    if output.numbered:
        return "Any"
    name = view.file_name(output, chosen_format if output.formats else None)
    described = {"class": "File", "basename": name}
    return described | ({} if output.formats else {"format": EDAM + output.format.edam[0]})
