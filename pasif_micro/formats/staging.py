"""All-or-nothing writing: a run's outputs appear together, once every one of them is whole."""

import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pasif_micro.errors import UsageError
from pasif_micro.formats.files import FilePath


class Staging(ExitStack):
    """Hands out scratch paths. `publish` makes them the outputs; leaving the block deletes them."""

    def __init__(self) -> None:
        super().__init__()
        self._streams: list[tuple[Path, Path | None]] = []
        self._moves: list[tuple[Path, Path]] = []

    def file(self, destination: FilePath | None) -> Path:
        """None is standard output. The scratch name ends like the destination's, in lower case,
        so that writers can go by its extension."""
        target = None if destination is None else Path(destination)
        ending = "".join(target.suffixes[-2:])[-32:].lower() if target else ""
        if target is None or is_stream(target):
            folder = self.enter_context(tempfile.TemporaryDirectory(prefix="pasif-"))
            scratch = Path(folder, f"output{ending}")
            self._streams.append((scratch, target))
            return scratch
        target = target.resolve()
        scratch = _scratch_beside(target, ending)
        with _blamed_on(target):
            scratch.touch(exist_ok=False)
        self.callback(scratch.unlink, missing_ok=True)
        self._moves.append((scratch, target))
        return scratch

    def folder(self, destination: FilePath) -> Path:
        """The destination must be new or empty."""
        target = Path(destination).resolve()
        if target.exists() and any(target.iterdir()):
            raise UsageError(f"the folder {destination} is not empty; name a new or an empty one")
        scratch = _scratch_beside(target, "")
        with _blamed_on(target):
            scratch.mkdir()
        self.callback(shutil.rmtree, scratch, ignore_errors=True)
        self._moves.append((scratch, target))
        return scratch

    def publish(self) -> None:
        """Streams go first, since they can still fail. Files follow in the order of asking."""
        for scratch, device in self._streams:
            with _blamed_on(device or "standard output"):
                _stream(scratch, device)
        for scratch, target in self._moves:
            with _blamed_on(target):
                if target.exists():
                    shutil.copymode(target, scratch)
                scratch.replace(target)


@contextmanager
def staged(destination: FilePath) -> Iterator[Path]:
    """A scratch path that becomes `destination` if the block succeeds."""
    with Staging() as staging:
        yield staging.file(destination)
        staging.publish()


def refuse_overwriting(inputs: Sequence[Path], outputs: Sequence[Path | None]) -> None:
    files = [path for path in outputs if path and (path.is_file() or not path.exists())]
    for index, path in enumerate(files):
        if path.exists() and any(path.samefile(other) for other in inputs):
            raise UsageError(f"the output {path} is also an input; choose another name")
        if any(path.resolve() == other.resolve() for other in files[:index]):
            raise UsageError(f"two outputs are named {path}; give each its own name")


@contextmanager
def _blamed_on(name: FilePath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(name)) from error


def is_stream(path: Path) -> bool:
    """Whether the path is a pipe or a device, or names a file that the caller has open."""
    names_descriptor = str(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return names_descriptor or (path.exists() and not path.is_file())


def _stream(scratch: Path, device: Path | None) -> None:
    with scratch.open("rb") as source:
        if device:
            with device.open("ab") as sink:
                shutil.copyfileobj(source, sink)
            return
        try:
            shutil.copyfileobj(source, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        except OSError:
            # Python would try the write again as it exits.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


def _scratch_beside(target: Path, ending: str) -> Path:
    return target.with_name(f".pasif-unfinished-{secrets.token_hex(6)}{ending}")
