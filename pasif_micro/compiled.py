"""How hot loops are compiled, and how their machine code is kept between runs."""

import hashlib
import pickle
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from secrets import token_hex
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.serialize import dumps

_ROOT = Path(__file__).parent.parent
_OWN_IMPORT = re.compile(rb"^ *(?:from|import) (pasif_micro[\w.]*)", re.MULTILINE)


def compiled[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    """Compile on first use, release the GIL while running, and keep the machine code on disk."""
    options |= {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    dispatcher = numba.njit(**options)(function)
    with suppress(RuntimeError, OSError):  # neither the install nor the home folder can be written
        dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def compiled_in_place[Function: Callable[..., Any]](function: Function) -> Function:
    """For one that makes no array. It counts no references, which is most of a call's cost."""
    return compiled(function, _nrt=False)


class _Cache(FunctionCache):
    """Numba's cache, in the folder that numba chooses, with files of our own."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stem = Path(self.cache_path, self._impl.filename_base)
        self._cache_file: Any = _CodeFiles(stem, _fingerprint(Path(function.__code__.co_filename)))

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # on a full disk, the next run compiles again
            super().save_overload(sig, data)


class _CodeFiles:
    """One checked file for each signature. A file that is stale or damaged is just a miss.

    Numba's own index trusts its files, and can point at old code after a write that failed.
    """

    def __init__(self, stem: Path, fingerprint: bytes) -> None:
        self._stem, self._fingerprint = stem, fingerprint

    def load(self, key: tuple[Any, ...]) -> Any:
        with suppress(OSError):
            checksum, _, code = self._path(key).read_bytes().partition(b"\n")
            if checksum == self._checksum(code):
                return pickle.loads(code)
        return None

    def save(self, key: tuple[Any, ...], data: Any) -> None:
        code, path = dumps(data), self._path(key)
        scratch = path.with_suffix(f".{token_hex(6)}")
        try:
            scratch.write_bytes(self._checksum(code) + b"\n" + code)
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)

    def _path(self, key: tuple[Any, ...]) -> Path:
        signature, processor, _ = key
        name = hashlib.sha256(repr((signature, processor)).encode()).hexdigest()[:16]
        return Path(f"{self._stem}.{name}.nbc")

    def _checksum(self, code: bytes) -> bytes:
        return hashlib.sha256(self._fingerprint + code).hexdigest().encode()


@cache
def _fingerprint(source: Path) -> bytes:
    """Machine code holds the constants and the functions of every module that its own imports."""
    sources, waiting = set(), [source]
    while waiting:
        if (path := waiting.pop()) not in sources:
            sources.add(path)
            waiting += _scanned(path)[1]
    return numba.__version__.encode() + b"".join(_scanned(path)[0] for path in sorted(sources))


@cache
def _scanned(source: Path) -> tuple[bytes, list[Path]]:
    """A source file's digest, and the files of this package that it imports."""
    text = source.read_bytes()
    imported: list[Path] = []
    for name in _OWN_IMPORT.findall(text):
        path = _ROOT.joinpath(*name.decode().split("."))
        imported += path.glob("*.py") if path.is_dir() else [path.with_suffix(".py")]
    return hashlib.sha256(text).digest(), imported
