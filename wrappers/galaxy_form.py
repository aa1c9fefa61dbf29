"""A tool's Galaxy form, and where each parameter sits in it."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from pasif_micro.interface.declaration import (
    Choice,
    Flag,
    Input,
    Integer,
    Number,
    Parameter,
    Tool,
)
from wrappers import engine_view as view
from wrappers.case_model import Value
from wrappers.text import Element, element

CONDITIONAL, SELECTOR, EXTRAS = "model_source", "source", "extra_outputs"
_TICKED_EXTRAS = ("validation", "report", "proteins")
_HINTS = {"species": "A species' model is for that species and its close relatives."}
_NO_SOURCE = "adapt"
_SOURCES = {"species": "A bundled model", "model": "A model from your history"}


def place_of(tool: Tool, parameter: Parameter) -> list[str]:
    """The conditional or section that holds a parameter, if any, and then its own name."""
    if parameter.name in tool.one_of:
        return [CONDITIONAL, parameter.keyword]
    title = _section_title(parameter)
    return [*([_section_name(title)] if title else []), parameter.keyword]


def nested_state(tool: Tool, values: Mapping[str, Any]) -> dict[str, Any]:
    """Values by keyword, arranged as the form is, with the choice that they imply."""
    state: dict[str, Any] = {}
    for parameter in view.settings(tool):
        if parameter.keyword in values:
            *group, name = place_of(tool, parameter)
            holder = state.setdefault(group[0], {}) if group else state
            if parameter.name in tool.one_of:
                holder[SELECTOR] = parameter.keyword
            holder[name] = values[name]
    return state


def form(tool: Tool) -> Element:
    inputs = element("inputs")
    sections: dict[str, list[Element]] = defaultdict(list)
    for parameter in view.settings(tool):
        if title := _section_title(parameter):
            sections[title].append(_param(parameter))
        elif parameter.name not in tool.one_of:
            inputs.append(_param(parameter))
        elif parameter.name == tool.one_of[0]:
            inputs.append(_conditional(tool))
    if extras := view.extra_outputs(tool):
        options = [
            _option(output.keyword, output.label, output.name in _TICKED_EXTRAS)
            for output in extras
        ]
        settings = {"multiple": True, "optional": True, "display": "checkboxes"}
        label = "Additional outputs to write"
        inputs.append(
            element("param", *options, name=EXTRAS, type="select", **settings, label=label)
        )
    for title, params in sections.items():
        name = _section_name(title)
        inputs.append(element("section", *params, name=name, title=title, expanded=False))
    return inputs


def _section_title(parameter: Parameter) -> str:
    """Advanced parameters that are labelled "Topic: ..." get a section of their own."""
    topic, colon, _ = parameter.label.partition(": ")
    return f"{topic if colon else 'Advanced'} options" if parameter.advanced else ""


def _section_name(title: str) -> str:
    return title.removesuffix(" options").lower().replace("-", "_")


def _conditional(tool: Tool) -> Element:
    choices = [parameter for parameter in view.settings(tool) if parameter.name in tool.one_of]
    options = [_option(p.keyword, _SOURCES.get(p.name, p.label), False) for p in choices]
    options.insert(0, _option(_NO_SOURCE, "One that is adapted to this genome", True))
    return element(
        "conditional",
        element("param", *options, name=SELECTOR, type="select", label="Model to use"),
        element("when", value=_NO_SOURCE),
        *(element("when", _param(p, required=True), value=p.keyword) for p in choices),
        name=CONDITIONAL,
    )


def _option(value: Value, meaning: str, selected: bool) -> Element:
    return element("option", meaning, value=value, selected=selected or None)


def _sentence_case(text: str) -> str:
    return text[0].upper() + text[1:]


def _param(parameter: Parameter, required: bool = False) -> Element:
    default = getattr(parameter, "default", None)
    optional: bool | None = (
        default is None and not (required or view.is_required(parameter))
    ) or None
    content: list[Element] = []
    settings: dict[str, object]
    match parameter:
        case Input(format=format, multiple=multiple):
            datatypes = ",".join(format.datatypes)
            settings = {"type": "data", "format": datatypes, "multiple": multiple or None}
            optional = optional or (False if multiple else None)
        case Choice(options=options):
            settings = {"type": "select"}
            content = [_option(v, _choice_text(v, m), v == default) for v, m in options.items()]
        case Integer(minimum=least, maximum=most) | Number(minimum=least, maximum=most):
            kind = "integer" if isinstance(parameter, Integer) else "float"
            settings = {"type": kind, "value": default}
            # As attributes, two limits would draw a slider, which shows a value where none is set.
            if most is not None:
                content = [element("validator", type="in_range", min=least, max=most)]
            else:
                settings["min"] = least
        case Flag():
            settings = {"type": "boolean", "truevalue": f"--{parameter.name}", "checked": False}
            optional = None
        case _:
            settings = {"type": "text", "value": default}
            content = [element("expand", macro="quotable_text")]
            if not optional:
                content.append(element("validator", type="empty_field"))
                optional = False
    is_positional = getattr(parameter, "positional", False)
    is_renamed = parameter.keyword != parameter.name.replace("-", "_")
    label = parameter.label.split(": ")[-1] if parameter.advanced else parameter.label
    param = element(
        "param",
        *content,
        name=parameter.keyword if is_positional or is_renamed else None,
        argument=None if is_positional else f"--{parameter.name}",
        **settings,
        optional=optional,
        label=_sentence_case(label),
        help=_HINTS.get(parameter.name) or parameter.help or None,
    )
    if isinstance(parameter, Flag):
        param.set("falsevalue", "")
    return param


def _choice_text(value: str, meaning: str) -> str:
    """A meaning that is a phrase needs its value in front; a proper name stands alone."""
    return meaning if meaning[0].isupper() else f"{_sentence_case(value)}: {meaning}"
