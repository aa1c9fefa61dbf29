"""Where each parameter sits in a tool's Galaxy form."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pasif_micro.interface.declaration import Input, Parameter, Tool
from wrappers import engine_view as view

ADVANCED, EXTRAS = "advanced", "extra_outputs"
MODEL_SOURCE, GENOME_SOURCE, SOURCE = "model_source", "genome_source", "source"
HISTORY, BUILT_IN = "history", "built_in"


class Branch(NamedTuple):
    """A parameter shows when its conditional's selector has this value. The selector has none."""

    conditional: str
    selector: str
    value: str | None


def is_genome(parameter: Parameter) -> bool:
    return isinstance(parameter, Input) and parameter.name == "genome"


def branch_of(tool: Tool, parameter: Parameter) -> Branch | None:
    if parameter.name in tool.one_of:
        return Branch(MODEL_SOURCE, SOURCE, parameter.keyword)
    if is_genome(parameter):
        return Branch(GENOME_SOURCE, SOURCE, HISTORY)
    if condition := parameter.only_with:
        return Branch(f"{condition.choice}_options", condition.choice, condition.value)
    if parameter.name in (each.only_with.choice for each in tool.parameters if each.only_with):
        return Branch(f"{parameter.name}_options", parameter.name, None)
    return None


def groups_of(tool: Tool, parameter: Parameter) -> list[str]:
    """The section and the conditional that hold a parameter, if any do."""
    branch = branch_of(tool, parameter)
    return [ADVANCED] * parameter.advanced + ([branch.conditional] if branch else [])


def place_of(tool: Tool, parameter: Parameter) -> list[str]:
    return [*groups_of(tool, parameter), parameter.keyword]


def nested_state(tool: Tool, values: Mapping[str, Any]) -> dict[str, Any]:
    """Values by keyword, arranged as the form is, with the choices that they imply.

    None stands for a value that a workflow links in, and gives only those choices.
    """
    state: dict[str, Any] = {}
    for parameter in view.settings(tool):
        if parameter.keyword not in values:
            continue
        branch, value = branch_of(tool, parameter), values[parameter.keyword]
        entries = {branch.selector: branch.value} if branch and branch.value else {}
        entries |= {} if value is None else {parameter.keyword: value}
        if entries:
            holder = state
            for group in groups_of(tool, parameter):
                holder = holder.setdefault(group, {})
            holder |= entries
    return state
