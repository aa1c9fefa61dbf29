"""Galaxy workflows in format 2, and their planemo tests."""

from pathlib import PurePath
from typing import Any

from pasif_micro import __version__
from pasif_micro.interface.declaration import Choice, Flag, Input, Integer, Number, Parameter
from wrappers import engine_view as view
from wrappers.case_model import Case, datatype_of
from wrappers.galaxy_layout import EXTRAS, nested_state, place_of
from wrappers.galaxy_macros import VERSION_SUFFIX
from wrappers.galaxy_tool import tool_id
from wrappers.text import present
from wrappers.workflow_model import Step, Workflow

_COLUMN_WIDTH, _ROW_HEIGHT = 300, 340


def workflow(flow: Workflow) -> dict[str, Any]:
    places = _positions(flow)
    return {
        "class": "GalaxyWorkflow",
        "label": flow.title,
        "doc": flow.description,
        "creator": [{"class": "Organization", "name": "The pasif-micro contributors"}],
        "license": "MIT",
        "release": __version__,
        "tags": ["genome-annotation", "alternative-splicing"],
        "inputs": {p.label: _input(p) | places[p.keyword] for p in flow.inputs},
        "outputs": {name: {"outputSource": source} for name, source in flow.outputs.items()},
        "steps": {step.name: _step(flow, step) | places[step.name] for step in flow.steps},
    }


def _positions(flow: Workflow) -> dict[str, dict[str, Any]]:
    """In the editor, each step stands to the right of its sources."""
    column = {parameter.keyword: 0 for parameter in flow.inputs}
    for step in flow.steps:
        column[step.name] = 1 + max(column[source.split("/")[0]] for source in step.sources)
    places = {}
    for name, left in column.items():
        row = [other for other in column if column[other] == left].index(name)
        height = _ROW_HEIGHT if left else _ROW_HEIGHT // 3
        places[name] = {"position": {"left": left * _COLUMN_WIDTH, "top": row * height}}
    return places


def _input(parameter: Parameter) -> dict[str, Any]:
    default = getattr(parameter, "default", None)
    kinds = {Input: "data", Integer: "int", Number: "float", Flag: "boolean"}
    is_list = isinstance(parameter, Input) and parameter.multiple
    return present(
        type="collection" if is_list else kinds.get(type(parameter), "string"),
        collection_type="list" if is_list else None,
        doc=parameter.help or parameter.label,
        format=list(parameter.format.datatypes) if isinstance(parameter, Input) else None,
        restrictOnConnections=isinstance(parameter, Choice) or None,
        optional=default is None and not view.is_required(parameter),
        default=default,
    )


def _step(flow: Workflow, step: Step) -> dict[str, Any]:
    labels = {parameter.keyword: parameter.label for parameter in flow.inputs}
    links = {
        "|".join(place_of(step.tool, view.setting(step.tool, name))): {
            "source": source if isinstance(source, list) else labels.get(source, source)
        }
        for name, source in step.links.items()
    }
    state = nested_state(step.tool, dict.fromkeys(step.links) | dict(step.settings))
    extras = flow.extras_used(step)
    if view.extra_outputs(step.tool):
        state[EXTRAS] = extras or None
    names = {source: name for name, source in flow.outputs.items()}
    actions: dict[str, Any] = {}
    for output in ["output", *extras]:
        name = names.get(f"{step.name}/{output}")
        actions[output] = {"rename": name.replace("_", " ")} if name else {"hide": True}
    return present(
        doc=step.purpose,
        tool_id=tool_id(step.tool),
        tool_version=f"{__version__}+galaxy{VERSION_SUFFIX}",
        **{"in": links},
        when=step.only_if and f"$(Boolean(inputs.{step.only_if} && inputs.{step.only_if}.length))",
        state=state,
        out=actions,
    )


def tests(flow: Workflow) -> list[dict[str, Any]]:
    job: dict[str, Any] = {}
    for parameter in flow.inputs:
        if (value := flow.case.inputs.get(parameter.keyword)) is None:
            continue
        job[parameter.label] = (
            _upload(parameter, flow.case) if isinstance(parameter, Input) else value
        )
    outputs = {
        name: {"asserts": [{"that": "has_text_matching", "expression": p} for p in patterns]}
        for name, patterns in flow.case.outputs.items()
    }
    return [{"doc": flow.case.purpose, "job": job, "outputs": outputs}]


def _upload(parameter: Input, case: Case) -> dict[str, Any]:
    files = {
        PurePath(name).name: {
            "class": "File",
            "path": f"../../test-data/{name}",
            "filetype": datatype_of(name, parameter),
        }
        for name in case.files(parameter)
    }
    if not parameter.multiple:
        return next(iter(files.values()))
    elements = [file | {"identifier": name} for name, file in files.items()]
    return {"class": "Collection", "collection_type": "list", "elements": elements}
