"""A tool's Galaxy form."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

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
from wrappers.galaxy_layout import (
    ADVANCED,
    BUILT_IN,
    EXTRAS,
    GENOME_SOURCE,
    HISTORY,
    MODEL_SOURCE,
    SOURCE,
    branch_of,
)
from wrappers.text import Element, element

_TICKED_EXTRAS = ("validation", "report", "proteins")
_HINTS = {"species": "A species' model is for that species and its close relatives."}
_MODEL_SOURCES = {
    "adapt": "One that is adapted to this genome",
    "species": "A bundled model",
    "model": "A model from your history",
}
_GENOME_SOURCES = {HISTORY: "Your history", BUILT_IN: "A built-in genome"}


def form(tool: Tool) -> Element:
    settings = view.settings(tool)
    inputs = element("inputs", *_fields(tool, [each for each in settings if not each.advanced]))
    if extras := view.extra_outputs(tool):
        options = [
            _option(output.keyword, output.label, output.name in _TICKED_EXTRAS)
            for output in extras
        ]
        display = {"multiple": True, "optional": True, "display": "checkboxes"}
        label = "Additional outputs to write"
        inputs.append(
            element("param", *options, name=EXTRAS, type="select", **display, label=label)
        )
    if advanced := list(_fields(tool, [each for each in settings if each.advanced])):
        title = "Advanced options"
        inputs.append(element("section", *advanced, name=ADVANCED, title=title, expanded=False))
    return inputs


def _fields(tool: Tool, parameters: Sequence[Parameter]) -> Iterator[Element]:
    """A conditional stands in the place of its first parameter."""
    members: dict[str, list[Parameter]] = defaultdict(list)
    for parameter in parameters:
        branch = branch_of(tool, parameter)
        members[branch.conditional if branch else parameter.name].append(parameter)
    for name, (first, *others) in members.items():
        if name == MODEL_SOURCE:
            models = {each.keyword: [_param(each, required=True)] for each in (first, *others)}
            yield _conditional(name, _source("Model to use", _MODEL_SOURCES), models)
        elif name == GENOME_SOURCE:
            genomes = {HISTORY: [_param(first)], BUILT_IN: [element("expand", macro=BUILT_IN)]}
            yield _conditional(name, _source("Source of the genome", _GENOME_SOURCES), genomes)
        elif others:
            dependents = defaultdict(list)
            for each in others:
                assert each.only_with, "a choice is declared before the options that need it"
                dependents[each.only_with.value].append(_param(each))
            yield _conditional(name, _param(first), dependents)
        else:
            yield _param(first)


def _source(label: str, sources: Mapping[str, str]) -> Element:
    """The first is the default."""
    options = (_option(*each, not place) for place, each in enumerate(sources.items()))
    return element("param", *options, name=SOURCE, type="select", label=label)


def _conditional(name: str, selector: Element, shown: Mapping[str, list[Element]]) -> Element:
    values = [option.get("value") for option in selector]
    branches = (element("when", *shown.get(value, ()), value=value) for value in values)
    return element("conditional", selector, *branches, name=name)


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
    param = element(
        "param",
        *content,
        name=parameter.keyword if is_positional or is_renamed else None,
        argument=None if is_positional else f"--{parameter.name}",
        **settings,
        optional=optional,
        label=parameter.label,
        help=_HINTS.get(parameter.name) or parameter.help or None,
    )
    if isinstance(parameter, Flag):
        param.set("falsevalue", "")
    return param


def _choice_text(value: str, meaning: str) -> str:
    """A meaning that is a phrase needs its value in front; a proper name stands alone."""
    return meaning if meaning[0].isupper() else f"{_sentence_case(value)}: {meaning}"
