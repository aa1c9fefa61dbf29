"""The model file: named parts, each some arrays and some JSON settings, in one safetensors file."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import safetensors.numpy

from pasif_micro.errors import FormatError
from pasif_micro.formats.files import FilePath, open_bytes
from pasif_micro.formats.migrations import migrated
from pasif_micro.formats.parts import Part

FORMAT_VERSION = 2
MAX_MODEL_BYTES = 256 << 20
_METADATA_KEY = "pasif-micro"  # one key only: safetensors writes several in no fixed order


def write_parts(path: FilePath, parts: Mapping[str, Part]) -> None:
    header = {
        "format_version": FORMAT_VERSION,
        "parts": {
            name: {
                "settings": part.settings,
                "provenance": part.provenance,
                "rows": part.rows,
                "derived_from": part.derived_from,
                "digest": part.digest(),
            }
            for name, part in parts.items()
        },
    }
    arrays = {
        f"{name}/{key}": np.ascontiguousarray(array)
        for name, part in parts.items()
        for key, array in part.arrays.items()
    }
    metadata = {_METADATA_KEY: json.dumps(header, sort_keys=True)}
    Path(path).write_bytes(safetensors.numpy.save(arrays, metadata))


def read_parts(path: FilePath) -> dict[str, Part]:
    with open_bytes(path) as file:
        content = file.read(MAX_MODEL_BYTES + 1)
    if len(content) > MAX_MODEL_BYTES:
        raise FormatError(path, None, "this is over the limit of 256 MB for a model file")
    try:
        size = int.from_bytes(content[:8], "little")
        header = json.loads(json.loads(content[8 : 8 + size])["__metadata__"][_METADATA_KEY])
        if header["format_version"] > FORMAT_VERSION:
            raise FormatError(
                path,
                None,
                f"the model has format version {header['format_version']}, and this release reads "
                f"up to {FORMAT_VERSION}; upgrade pasif-micro",
            )
        arrays = safetensors.numpy.load(content)
        parts = {}
        for name, entry in header["parts"].items():
            own = {k.split("/", 1)[1]: v for k, v in arrays.items() if k.startswith(f"{name}/")}
            settings, provenance = dict(entry["settings"]), dict(entry["provenance"])
            rows = dict(entry.get("rows", {}))
            part = Part(own, settings, provenance, rows, entry.get("derived_from"))
            if part.digest() != entry["digest"]:
                raise ValueError("wrong checksum")
            parts[name] = migrated(name, part, header["format_version"])
    except (
        *(ValueError, KeyError, TypeError, AttributeError, RecursionError),
        safetensors.SafetensorError,
    ) as error:
        raise FormatError(
            path, None, "this is not a pasif-micro model, or it is damaged; copy or train it again"
        ) from error
    return parts
