"""Check what a Python caller passes, as the command line checks its options."""

import inspect
import math
import os
from collections.abc import Callable, Mapping
from functools import wraps
from numbers import Integral, Real
from typing import Any, NamedTuple, cast

from pasif_micro.errors import UsageError
from pasif_micro.formats.annotation import Annotation
from pasif_micro.model.model import Model


class _Rule(NamedTuple):
    meaning: str
    holds: Callable[[Any], bool]


def _of_type(meaning: str, *types: type) -> _Rule:
    return _Rule(meaning, lambda value: isinstance(value, types))


def _whole(least: int, most: float = math.inf) -> _Rule:
    limits = f"of {least} or more" if most == math.inf else f"from {least} to {most}"
    return _Rule(
        f"a whole number {limits}", lambda n: isinstance(n, Integral) and least <= int(n) <= most
    )


def files_of(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple) else [given]


_COUNTS = ("max_isoforms", "maxiter", "maxisoformct", "steps", "threads", "window")
_TEXTS = ("preset", "strategy", "id_prefix", "locus_tag", "reference", "sensors")
_RULES = {
    **dict.fromkeys(_COUNTS, _whole(1)),
    **dict.fromkeys(_TEXTS, _of_type("text", str)),
    "model": _of_type("a Model, from adapt, Model.bundled or Model.load", Model),
    "genome": _of_type("a FASTA file, or a mapping from names to DNA", str, os.PathLike, Mapping),
    "evidence": _Rule(
        "a file, or a list of files",
        lambda files: all(isinstance(file, str | os.PathLike) for file in files_of(files)),
    ),
    "annotation": _of_type("the name of a file", str, os.PathLike, Annotation),
    "start_from": _of_type("a species or a Model", str, Model),
    "completeness": _Rule(
        "auto, complete or incomplete", lambda word: word in ("auto", "complete", "incomplete")
    ),
    **dict.fromkeys(
        ("min_probability", "max_repeat_overlap", "min_support"),
        _Rule("from 0 to 1", lambda x: isinstance(x, Real) and 0 <= float(x) <= 1),
    ),
    "threshold": _Rule("a finite number", lambda x: isinstance(x, Real) and math.isfinite(x)),
    "footprint": _whole(1, 101),
    "max_children": _whole(1, 1_000_000),
    "genetic_code": _whole(1, 33),
    "seed": _whole(0, 2**31 - 1),
}


def checks_arguments[Function: Callable[..., Any]](
    *more_keywords: str,
) -> Callable[[Function], Function]:
    """Make a bad argument a `UsageError`, at the call and not at the first result.

    `more_keywords` are those that the function's `**options` may hold.
    """

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        named = {n: p for n, p in signature.parameters.items() if p.kind != p.VAR_KEYWORD}

        @wraps(function)
        def checked(*arguments: Any, **keywords: Any) -> Any:
            if unknown := keywords.keys() - named.keys() - set(more_keywords):
                raise UsageError(f"there is no option {min(unknown)!r}")
            for name, value in (dict(zip(named, arguments, strict=False)) | keywords).items():
                is_left_out = value is None and (name not in named or named[name].default is None)
                if name in _RULES and not is_left_out and not _RULES[name].holds(value):
                    raise UsageError(f"{name} must be {_RULES[name].meaning}, not {value!r:.60}")
            return function(*arguments, **keywords)

        return cast(Function, checked)

    return decorate
