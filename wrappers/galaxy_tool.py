"""A tool's Galaxy wrapper."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from pasif_micro.interface.declaration import (
    Choice,
    Flag,
    Input,
    Integer,
    Number,
    Output,
    Parameter,
    Tool,
)
from wrappers import engine_view as view
from wrappers.case_model import FIRST_PIECE, Case, datatype_of
from wrappers.galaxy_form import form
from wrappers.galaxy_help import help_lines
from wrappers.galaxy_layout import (
    ADVANCED,
    BUILT_IN,
    EXTRAS,
    GENOME_SOURCE,
    SOURCE,
    branch_of,
    groups_of,
    is_genome,
    nested_state,
)
from wrappers.text import Element, cdata, element, xml_text

_INDENT = "    "
_SKIPPED = "expression.json"  # the datatype of the output of a workflow step that did not run


def tool_id(tool: Tool) -> str:
    return "pasif_" + tool.name.replace("-", "_")


def wrapper(tool: Tool, cases: Sequence[Case]) -> str:
    torch = [element("expand", macro="pytorch")] if tool.needs_torch else []
    return xml_text(
        element(
            "tool",
            element("description", tool.summary[0].lower() + tool.summary[1:]),
            element("macros", element("import", "macros.xml")),
            element("expand", macro="edam"),
            element("expand", *torch, macro="requirements"),
            element("version_command", f"{tool.name} --version"),
            element("command", cdata(_command(tool), margin=8), detect_errors="exit_code"),
            form(tool),
            element("outputs", *map(_output, view.outputs(tool))),
            element("tests", *(_test(tool, case) for case in cases)),
            element("help", cdata(help_lines(tool))),
            element("expand", macro="citations"),
            id=tool_id(tool),
            name=f"PASIF {tool.name}",
            version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@",
            profile="@PROFILE@",
            license="MIT",
        )
    )


def _command(tool: Tool) -> Iterator[str]:
    yield tool.name
    for opening, arguments in groupby(_guarded_arguments(tool), itemgetter(0)):
        lines = [line for _, each in arguments for line in each]
        yield from _indented(_block(opening, lines) if opening else lines)
    for output in view.outputs(tool):
        lines = [f"--{output.name} {view.file_name(output)}"]
        if view.is_extra(output):
            lines = _block(f"if '{output.keyword}' in str(${EXTRAS}).split(',')", lines)
        yield from _indented(lines)
    if view.takes_threads(tool):
        yield _INDENT + '--threads "\\${GALAXY_SLOTS:-1}"'


def _guarded_arguments(tool: Tool) -> Iterator[tuple[str, list[str]]]:
    """Each parameter's lines, after the test of the conditional that shows it, if one does."""
    for parameter in view.settings(tool):
        group = "$" + "".join(f"{name}." for name in groups_of(tool, parameter))
        branch = branch_of(tool, parameter)
        opening = (
            f"if {group}{branch.selector} == '{branch.value}'" if branch and branch.value else ""
        )
        yield (
            opening,
            _arguments(parameter, group + parameter.keyword, parameter.name in tool.one_of),
        )
        if is_genome(parameter):
            path = f"{group}{BUILT_IN}.fields.path"
            yield f"if {group}{SOURCE} == '{BUILT_IN}'", _arguments(parameter, path, True)


def _arguments(parameter: Parameter, variable: str, is_set: bool) -> list[str]:
    option = "" if getattr(parameter, "positional", False) else f"--{parameter.name} "
    is_set = is_set or view.is_required(parameter)
    if isinstance(parameter, Flag):
        return [variable]
    if isinstance(parameter, Input) and parameter.multiple:
        lines = [f"{option}'$dataset'"]
        if not is_set:
            lines = _block(f"if $dataset and $dataset.ext != '{_SKIPPED}'", lines)
        return _block(f"for $dataset in {variable}", lines)
    is_number = isinstance(parameter, Integer | Number)
    lines = [option + (variable if is_number else f"'{variable}'")]
    if is_set or getattr(parameter, "default", None) is not None:
        return lines
    if isinstance(parameter, Choice):
        return _block(f"if str({variable}) != 'None'", lines)
    return _block(f"if str({variable})" if is_number else f"if {variable}", lines)


def _indented(lines: Sequence[str]) -> list[str]:
    return [_INDENT + line for line in lines]


def _block(opening: str, lines: Sequence[str]) -> list[str]:
    return [f"#{opening}", *_indented(lines), f"#end {opening.split()[0]}"]


def _output(output: Output) -> Element:
    label = f"${{tool.name}} on ${{on_string}}: {view.short_label(output)}"
    datatype, name = output.format.datatypes[0], view.file_name(output)
    content = []
    if view.is_extra(output):
        content.append(element("filter", f"{EXTRAS} and '{output.keyword}' in {EXTRAS}"))
    if output.numbered:
        pattern = rf"(?P<designation>.+)\.{output.format.extension}"
        found = element("discover_datasets", pattern=pattern, format=datatype, directory=name)
        return element("collection", *content, found, name=output.keyword, type="list", label=label)
    if changes := [
        element("when", input="format", value=value, format=format.datatypes[0])
        for value, format in output.formats.items()
        if format != output.format
    ]:
        content.append(element("change_format", *changes))
    return element(
        "data", *content, name=output.keyword, format=datatype, from_work_dir=name, label=label
    )


def _test(tool: Tool, case: Case) -> Element:
    state = nested_state(tool, case.inputs)
    if case.built_in_genome:
        state[GENOME_SOURCE] = {SOURCE: BUILT_IN, BUILT_IN: case.inputs["genome"]}
    content = list(_test_params(tool, case, state))
    if view.extra_outputs(tool):
        extras = ",".join(case.extras(tool))
        content.append(
            element("param", name=EXTRAS, value=extras, value_json="" if extras else "[]")
        )
    if case.error:
        stderr = element("assert_stderr", element("has_text", text=case.error))
        return element("test", *content, stderr, expect_exit_code=1, expect_failure=True)
    content += [_expected(o, case) for o in view.outputs(tool) if o.keyword in case.outputs]
    return element("test", *content, expect_num_outputs=len(case.outputs))


def _test_params(tool: Tool, case: Case, state: Mapping[str, Any]) -> Iterator[Element]:
    files = {p.keyword: p for p in view.settings(tool) if isinstance(p, Input)}
    for name, value in state.items():
        if isinstance(value, dict):
            tag = "section" if name == ADVANCED else "conditional"
            yield element(tag, *_test_params(tool, case, value), name=name)
        elif name in files:
            names = case.files(files[name])
            datatype = datatype_of(names[0], files[name])
            yield element("param", name=name, value=",".join(names), ftype=datatype)
        else:
            yield element("param", name=name, value=value)


def _expected(output: Output, case: Case) -> Element:
    patterns = case.outputs[output.keyword]
    contents = element(
        "assert_contents", *(element("has_text_matching", expression=p) for p in patterns)
    )
    datatype = output.formats.get(str(case.inputs.get("format")), output.format).datatypes[0]
    if output.numbered:
        first = element("element", contents, name=FIRST_PIECE, ftype=datatype)
        return element("output_collection", first, name=output.keyword, type="list")
    return element("output", contents, name=output.keyword, ftype=datatype)
