"""A workflow, described once for both languages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pasif_micro.interface.declaration import Output, Parameter, Tool
from wrappers import engine_view as view
from wrappers.case_model import Case, Value


@dataclass(frozen=True)
class Step:
    """A link's source is a workflow input or "step/output". A list feeds a multiple input."""

    name: str
    tool: Tool
    purpose: str
    links: Mapping[str, str | list[str]]
    settings: Mapping[str, Value] = field(default_factory=dict)
    scatter: str | None = None  # the link that is run once for each file of its source
    only_if: str | None = None  # the link, of several files, that may have none

    @property
    def sources(self) -> list[str]:
        links = self.links.values()
        return [each for link in links for each in (link if isinstance(link, list) else [link])]


@dataclass(frozen=True, kw_only=True)
class Workflow:
    name: str
    title: str
    description: str
    inputs: Sequence[Parameter]
    steps: Sequence[Step]
    outputs: Mapping[str, str]  # name: "step/output"
    case: Case

    def output_at(self, source: str) -> Output:
        name, keyword = source.split("/")
        tool = next(step.tool for step in self.steps if step.name == name)
        return next(output for output in view.outputs(tool) if output.keyword == keyword)

    def extras_used(self, step: Step) -> list[str]:
        """The optional outputs that a step must be asked for."""
        used = {*self.outputs.values(), *(source for s in self.steps for source in s.sources)}
        extras = [output.keyword for output in view.extra_outputs(step.tool)]
        return [keyword for keyword in extras if f"{step.name}/{keyword}" in used]
