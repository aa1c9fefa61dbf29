"""Keep each finished stage of a long training, so that the same command can carry on."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

from pasif_micro import __version__
from pasif_micro.errors import log
from pasif_micro.formats.files import FilePath
from pasif_micro.formats.model_file import read_parts, write_parts
from pasif_micro.formats.parts import Part
from pasif_micro.formats.staging import staged
from pasif_micro.model.model import Model


class Stages:
    """Hidden files in a folder, whose names follow from `inputs`. With no folder, none is kept."""

    def __init__(self, folder: FilePath | None, inputs: object = None) -> None:
        self._folder = None if folder is None else Path(folder)
        described = json.dumps([__version__, inputs], sort_keys=True).encode()
        self._stem = f".pasif-checkpoint-{hashlib.sha256(described).hexdigest()[:16]}"

    def kept(self, name: str) -> dict[str, Part] | None:
        path = self._folder and self._folder / f"{self._stem}.{name}"
        return read_parts(path) if path and path.exists() else None

    def keep(self, name: str, parts: dict[str, Part]) -> None:
        if self._folder:
            with staged(self._folder / f"{self._stem}.{name}") as scratch:
                write_parts(scratch, parts)

    def run(self, name: str, make: Callable[[], Model]) -> Model:
        if (parts := self.kept(name)) is not None:
            log.info(f"the {name} stage is already done")
            return Model(parts)
        model = make()
        self.keep(name, model.parts)
        return model

    def clear(self) -> None:
        """Call this only when the result is safe."""
        for path in self._folder.glob(f"{self._stem}.*") if self._folder else ():
            path.unlink()
