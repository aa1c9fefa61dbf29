"""A test case, written once and run in Galaxy, in CWL and on the command line."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from pasif_micro.interface.declaration import Input, Tool
from wrappers import engine_view as view

Value = str | int | float | bool | list[str]


@dataclass(frozen=True)
class Case:
    """Files are named within test-data/. Each output must match all of its regular expressions.

    For a numbered output, they are about the first file. With an `error`, the job must fail and
    say that.
    """

    purpose: str
    inputs: Mapping[str, Value]
    outputs: Mapping[str, Sequence[str]] = field(default_factory=dict)
    error: str = ""
    built_in_genome: bool = False  # Galaxy takes it from its own table, not from an upload

    def files(self, parameter: Input) -> list[str]:
        value = self.inputs[parameter.keyword]
        return value if isinstance(value, list) else [str(value)]

    def extras(self, tool: Tool) -> list[str]:
        return [out.keyword for out in view.extra_outputs(tool) if out.keyword in self.outputs]

    def unmet(self, files: Mapping[str, Path]) -> list[tuple[str, str]]:
        """Each output and expression that these files do not match."""
        return [
            (name, pattern)
            for name, patterns in self.outputs.items()
            for pattern in patterns
            if not re.search(pattern, files[name].read_text(encoding="utf-8", errors="replace"))
        ]


FIRST_PIECE = "piece00001"
_DATATYPES = {".fa": "fasta", ".pasif": "safetensors", ".tsv": "tabular"}


def datatype_of(name: str, parameter: Input) -> str:
    """Galaxy's name for a test file's type. An upload is unpacked if the type has no .gz form."""
    suffix = PurePath(name.removesuffix(".gz")).suffix
    plain = _DATATYPES.get(suffix, suffix[1:])
    is_packed = name.endswith(".gz") and f"{plain}.gz" in parameter.format.datatypes
    return plain + ".gz" * is_packed
