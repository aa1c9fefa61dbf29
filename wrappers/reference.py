"""The reference page of every tool's command line."""

from collections.abc import Iterator, Sequence

from pasif_micro.interface.declaration import Choice, Flag, Input, Output, Parameter, Tool
from wrappers.engine_view import is_required, paragraphs
from wrappers.text import NOTICE

_INTRODUCTION = """\
Each tool is an executable, and also `pasif NAME`. Each has `--help` and `--version`, a Galaxy
wrapper in `galaxy/` and a CWL description in `cwl/tools/`. In the two engines, dashes in an
option's name become underscores, and `--from` is `start_from`."""


def page(tools: Sequence[Tool]) -> str:
    lines = [f"<!-- {NOTICE} -->", "# Tools", "", _INTRODUCTION, "", "| Tool | Job |", "|---|---|"]
    lines += [f"| [`{tool.name}`](#{tool.name}) | {tool.summary} |" for tool in tools]
    for tool in tools:
        lines += _section(tool)
    return "\n".join(lines) + "\n"


def _section(tool: Tool) -> Iterator[str]:
    yield from ("", f"## {tool.name}", "")
    for paragraph in paragraphs(tool.description):
        yield from (paragraph, "")
    yield from (f"    {tool.example}", "")
    if tool.one_of:
        yield from (f"Give at most one of {' and '.join(f'`--{n}`' for n in tool.one_of)}.", "")
    outputs = [parameter for parameter in tool.parameters if isinstance(parameter, Output)]
    yield from _table("Input or option | Value", [p for p in tool.parameters if p not in outputs])
    yield ""
    yield from _table("Output | Writes", outputs)


def _table(headings: str, parameters: Sequence[Parameter]) -> Iterator[str]:
    yield from (f"| {headings} | Default | Meaning |", "|---|---|---|---|")
    for parameter in parameters:
        cells = (_name(parameter), _value(parameter), _default(parameter), _meaning(parameter))
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _name(parameter: Parameter) -> str:
    if isinstance(parameter, Input) and parameter.positional:
        return f"`{parameter.name.upper()}{'...' * parameter.multiple}`"
    return (
        "`-o`" if isinstance(parameter, Output) and parameter.is_main else f"`--{parameter.name}`"
    )


def _value(parameter: Parameter) -> str:
    match parameter:
        case Output():
            formats = [format.label for format in parameter.formats.values() or [parameter.format]]
            return " or ".join(formats)
        case Input():
            return parameter.format.label
        case Choice():
            return ", ".join(f"`{value}`" for value in parameter.options)
        case Flag():
            return ""
    least, most = getattr(parameter, "minimum", None), getattr(parameter, "maximum", None)
    if least is None:
        return {"Text": "text", "Threads": "1 or more"}.get(type(parameter).__name__, "number")
    return f"{least:,} or more" if most is None else f"{least:,} to {most:,}"


def _default(parameter: Parameter) -> str:
    if is_required(parameter) or (isinstance(parameter, Output) and parameter.needs_name):
        return "required"
    if isinstance(parameter, Output) and parameter.is_main:
        return "standard output"
    default = getattr(parameter, "default", None)
    return "" if default is None else f"`{default}`"


def _meaning(parameter: Parameter) -> str:
    options = parameter.options if isinstance(parameter, Choice) else {}
    meanings = [f"`{value}`: {meaning}." for value, meaning in options.items()]
    condition = parameter.only_with and f", for `{parameter.only_with}`"
    label = f"{parameter.label}{condition or ''}."
    return " ".join(filter(None, [label, parameter.help, *meanings]))
