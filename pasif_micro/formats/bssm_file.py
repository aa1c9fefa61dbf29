"""GenomeThreader's text .bssm files. They are Lua tables, read here as data and never evaluated."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath, open_text, write_text

WINDOW = 102
MODEL_NAMES = ("gt_donor", "gc_donor", "ag_acceptor")
_MAX_SIZE = 1 << 22
_SETTINGS = ("hypothesis_num", "window_size_left", "window_size_right")


class SiteModel(NamedTuple):
    """`matrices[h, k, a, b]` is P(base b at place k | base a before it) under hypothesis h."""

    matrices: NDArray[np.float32]
    left: int = 50
    right: int = 50


def read_bssm(path: FilePath) -> dict[str, SiteModel]:
    with open_text(path) as file:
        text = file.read(_MAX_SIZE + 1)
    names = list(re.finditer(rf"\b({'|'.join(MODEL_NAMES)})_model\s*=", text))
    if len(text) > _MAX_SIZE or not re.match(r"\s*BSSM\s*=", text) or not names:
        raise FormatError(path, 1, "expected a text .bssm file, which starts with 'BSSM = {'")
    models = {}
    for name, end in zip(names, [*(each.start() for each in names[1:]), len(text)], strict=True):
        body, line = text[name.end() : end], text.count("\n", 0, name.start()) + 1
        settings = dict(re.findall(r"\b(\w+)\s*=\s*(\d{1,3})\b", body))
        count, left, right = (int(settings.get(key, -1)) for key in _SETTINGS)
        numbers = np.array(re.findall(r"(?<![\w.-])[01]\.\d+\b", body), np.float32)
        if count not in (2, 7) or not (0 <= left <= 50 and 0 <= right <= 50):
            raise FormatError(path, line, "a model needs 2 or 7 hypotheses, and flanks of 0 to 50")
        if len(numbers) != count * WINDOW * 16:
            problem = f"{name[1]} has {len(numbers)} of its {count * WINDOW * 16} probabilities"
            raise FormatError(path, line, f"{problem}; is the file cut short?")
        models[name[1]] = SiteModel(numbers.reshape(count, WINDOW, 4, 4), left, right)
    if not {"gt_donor", "ag_acceptor"} <= set(models):
        raise FormatError(path, None, "it needs both a GT donor and an AG acceptor model")
    return models


def write_bssm(path: FilePath, models: Mapping[str, SiteModel]) -> None:
    blocks = []
    for name in filter(models.__contains__, MODEL_NAMES):
        matrices, left, right = models[name]
        values = (len(matrices), left, right)
        lines = [f"    {key} = {value}," for key, value in zip(_SETTINGS, values, strict=True)]
        hypotheses = (
            ",\n".join(
                "      {\n" + "".join(_row(row) for row in place) + "      }"
                for place in hypothesis
            )
            for hypothesis in matrices
        )
        lines.append(",\n".join(f"    {{\n{each}\n    }}" for each in hypotheses))
        blocks.append("\n".join([f"  {name}_model = {{", *lines, "  }"]))
    write_text(path, "BSSM = {\n" + ",\n".join(blocks) + "\n}\n")


def _row(probabilities: NDArray[np.float32]) -> str:
    return "        { " + ", ".join(f"{p:.8f}" for p in probabilities) + " },\n"
