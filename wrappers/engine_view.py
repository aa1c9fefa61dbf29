"""A declaration as the user of a workflow engine meets it, with no command line in sight."""

import re
from dataclasses import replace

from pasif_micro.interface.declaration import Choice, Output, Parameter, Threads, Tool

_REWORDING = {
    r"Repeat the option for each file\.": "",
    r", each with its own option": "",
    r"\s*The default follows the output's extension[^.]*\.": "",
    r"\s*After\s+an\s+interruption[^.]*\.": "",
    r"^Folder of ranges": "Ranges",
    r"the place of --from": "the place of the bundled one",
    r"the RNA-seq in --evidence": "the RNA-seq in the evidence",
}


def reworded(text: str) -> str:
    for pattern, replacement in _REWORDING.items():
        text = re.sub(pattern, replacement, text)
    return text.strip()


def paragraphs(text: str) -> list[str]:
    return [" ".join(paragraph.split()) for paragraph in text.split("\n\n")]


def description(tool: Tool) -> list[str]:
    return paragraphs(reworded(tool.description))


def settings(tool: Tool) -> list[Parameter]:
    """What the user fills in: the engine names the outputs and counts the cores."""
    offered = (parameter for parameter in tool.parameters if not parameter.shell_only)
    return [_for_engine(p) for p in offered if not isinstance(p, Output | Threads)]


def outputs(tool: Tool) -> list[Output]:
    return [_for_engine(p) for p in tool.parameters if isinstance(p, Output)]  # type: ignore[misc]


def extra_outputs(tool: Tool) -> list[Output]:
    """The outputs that are written on request."""
    return [output for output in outputs(tool) if is_extra(output)]


def is_extra(output: Output) -> bool:
    return not (output.is_main or output.required)


def setting(tool: Tool, keyword: str) -> Parameter:
    return {parameter.keyword: parameter for parameter in settings(tool)}[keyword]


def takes_threads(tool: Tool) -> bool:
    return any(isinstance(parameter, Threads) for parameter in tool.parameters)


def is_required(parameter: Parameter) -> bool:
    return parameter.required or getattr(parameter, "positional", False)


def short_label(output: Output) -> str:
    return output.label.split(",")[0]


def file_name(output: Output, extension: str | None = None) -> str:
    """The name of an output in the job's folder."""
    stem = re.sub(r"\W+", "-", short_label(output).lower()) if output.is_main else output.name
    return stem if output.numbered else f"{stem}.{extension or output.format.extension}"


def _for_engine(parameter: Parameter) -> Parameter:
    parameter = replace(parameter, label=reworded(parameter.label), help=reworded(parameter.help))
    if isinstance(parameter, Choice) and parameter.name == "format":
        # On the command line the output's extension chooses it.
        return replace(parameter, default=next(iter(parameter.options)))
    return parameter
