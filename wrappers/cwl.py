"""CWL v1.2 tools and workflows. They use no JavaScript, so a cluster needs no Node.js."""

from typing import Any

from pasif_micro import __version__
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
from wrappers.text import present
from wrappers.workflow_model import Step, Workflow

EDAM = "http://edamontology.org/"
_THREADS = {"type": "int", "label": "Cores to ask the engine for", "default": 1}
_SCRATCH_MB = 4096  # some tools keep a large genome, or scores, in temporary files


def command_line_tool(tool: Tool) -> dict[str, Any]:
    inputs = {
        parameter.keyword: _input(parameter, _either(tool, parameter)) | _binding(parameter, place)
        for place, parameter in enumerate(view.settings(tool), 1)
    }
    for output in view.extra_outputs(tool):
        inputs[switch_for(output.keyword)] = {
            "type": "boolean",
            "label": f"Also write: {output.label}",
            "default": False,
            "inputBinding": {"prefix": f"--{output.name}={_file_name(output)}"},
        }
    arguments = [
        {"prefix": f"--{output.name}", "valueFrom": _file_name(output)}
        for output in view.outputs(tool)
        if not view.is_extra(output)
    ]
    cores: int | str = 1
    if view.takes_threads(tool):
        inputs["threads"], cores = _THREADS, "$(inputs.threads)"
        arguments.append({"prefix": "--threads", "valueFrom": "$(runtime.cores)"})
    packages = {"pasif-micro": {"version": [__version__]}}
    packages |= {"pytorch": {}} if tool.needs_torch else {}
    return {
        "cwlVersion": "v1.2",
        "class": "CommandLineTool",
        "label": tool.summary,
        "doc": " ".join(view.description(tool)),
        "$namespaces": {"edam": EDAM},
        "hints": {
            "SoftwareRequirement": {"packages": packages},
            "ResourceRequirement": {
                "coresMin": cores,
                "ramMin": tool.memory_mb,
                "tmpdirMin": _SCRATCH_MB,
            },
        },
        "baseCommand": tool.name,
        "arguments": arguments,
        "inputs": inputs,
        "outputs": {output.keyword: _output(output) for output in view.outputs(tool)},
    }


def switch_for(output: str) -> str:
    """The input that asks for an optional output."""
    return f"write_{output}"


def _either(tool: Tool, parameter: Parameter) -> str:
    return f"Give at most one of {' and '.join(tool.one_of)}." * (parameter.name in tool.one_of)


def _input(parameter: Parameter, remark: str = "") -> dict[str, Any]:
    doc = [parameter.help, remark]
    if condition := parameter.only_with:
        doc.insert(0, f"For the {condition.choice} {condition.value}.")
    if isinstance(parameter, Input):
        # A `format` field would make runners refuse every file that does not repeat it.
        terms = ", ".join(f"edam:{term}" for term in parameter.format.edam)
        doc.insert(0, f"{parameter.format.label} ({terms}).")
    elif isinstance(parameter, Choice):
        doc += [f"{value}: {meaning}." for value, meaning in parameter.options.items()]
    default = False if isinstance(parameter, Flag) else getattr(parameter, "default", None)
    kind = _type(parameter)
    if default is None and not view.is_required(parameter):
        kind = f"{kind}?" if isinstance(kind, str) else ["null", kind]
    return present(
        type=kind, label=parameter.label, doc=" ".join(filter(None, doc)), default=default
    )


def _type(parameter: Parameter) -> Any:
    match parameter:
        case Input(multiple=True, positional=False):
            each = {"prefix": f"--{parameter.name}"}
            return {"type": "array", "items": "File", "inputBinding": each}
        case Input(multiple=multiple):
            return "File[]" if multiple else "File"
        case Choice(options=options):
            return {"type": "enum", "symbols": list(options)}
    return {Integer: "int", Number: "double", Flag: "boolean"}.get(type(parameter), "string")


def _binding(parameter: Parameter, place: int) -> dict[str, Any]:
    if isinstance(parameter, Input) and (parameter.positional or parameter.multiple):
        return {"inputBinding": {"position": place}}
    return {"inputBinding": {"prefix": f"--{parameter.name}"}}


def _file_name(output: Output) -> str:
    return view.file_name(output, "$(inputs.format)" if output.formats else None)


def _output_type(output: Output) -> str:
    return "File[]" if output.numbered else "File"


def _output(output: Output) -> dict[str, Any]:
    formats = [f"{name} is edam:{each.edam[0]}" for name, each in output.formats.items()]
    return present(
        type=_output_type(output) + "?" * view.is_extra(output),
        label=output.label,
        doc=f"It follows the input `format`: {', '.join(formats)}." if formats else output.help,
        format=None if formats else f"edam:{output.format.edam[0]}",
        outputBinding={"glob": _file_name(output) + "/*" * output.numbered},
    )


def workflow(flow: Workflow) -> dict[str, Any]:
    inputs = {parameter.keyword: _workflow_input(parameter) for parameter in flow.inputs}
    if any(view.takes_threads(step.tool) for step in flow.steps):
        inputs["threads"] = _THREADS
    features = {
        "ScatterFeatureRequirement": any(step.scatter or step.only_if for step in flow.steps),
        "SubworkflowFeatureRequirement": any(step.only_if for step in flow.steps),
        "MultipleInputFeatureRequirement": any(
            isinstance(source, list) for step in flow.steps for source in step.links.values()
        ),
    }
    outputs = {}
    for name, source in flow.outputs.items():
        output = flow.output_at(source)
        kind = _output_type(output) + "?" * view.is_extra(output)
        outputs[name] = {"type": kind, "label": output.label, "outputSource": source}
    return present(
        **{"cwlVersion": "v1.2", "class": "Workflow"},
        label=flow.title,
        doc=flow.description,
        requirements={feature: {} for feature, used in features.items() if used},
        inputs=inputs,
        outputs=outputs,
        steps={step.name: _step(flow, step) for step in flow.steps},
    )


def _workflow_input(parameter: Parameter) -> dict[str, Any]:
    if isinstance(parameter, Input) and parameter.multiple:
        return _input(parameter) | {"type": "File[]", "default": []}
    return _input(parameter)


def _step(flow: Workflow, step: Step) -> dict[str, Any]:
    links: dict[str, Any] = {
        name: {"source": source, "linkMerge": "merge_flattened"}
        if isinstance(source, list)
        else source
        for name, source in step.links.items()
    }
    links |= {name: {"default": value} for name, value in step.settings.items()}
    extras = flow.extras_used(step)
    links |= {switch_for(name): {"default": True} for name in extras}
    if view.takes_threads(step.tool):
        links["threads"] = "threads"
    return present(
        label=step.purpose,
        run=_for_one_file(step) if step.only_if else _tool_path(step),
        scatter=step.scatter or step.only_if,
        **{"in": links},
        out=["output", *extras],
    )


def _tool_path(step: Step) -> str:
    return f"../tools/{step.tool.name}.cwl"


def _for_one_file(step: Step) -> dict[str, Any]:
    """`when` would need JavaScript, so the step is scattered instead: no files make no jobs."""
    links: dict[str, Any] = {name: name for name in step.links}
    links[str(step.only_if)] = {"source": [step.only_if], "linkMerge": "merge_flattened"}
    return {
        "class": "Workflow",
        "requirements": {"MultipleInputFeatureRequirement": {}},
        "inputs": dict.fromkeys(step.links, "File"),
        "outputs": {"output": {"type": "File", "outputSource": "one/output"}},
        "steps": {"one": {"run": _tool_path(step), "in": links, "out": ["output"]}},
    }
