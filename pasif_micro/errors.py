"""The failures that a user can put right, and the log that tools report to."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

log = logging.getLogger("pasif_micro")


class PasifError(Exception):
    """Input that cannot be used. The message says why, and what to do."""


class UsageError(PasifError):
    """Options that are missing or that contradict each other."""


class FormatError(PasifError):
    """A fault at a known place in a file."""

    def __init__(self, path: str | os.PathLike[str], line: int | None, problem: str) -> None:
        place = os.fspath(path) if line is None else f"{os.fspath(path)}, line {line}"
        super().__init__(f"{place}: {problem}")


def file_problem(error: OSError) -> str:
    return f"{error.filename or 'cannot read or write'}: {error.strerror or error}"


@contextmanager
def file_faults() -> Iterator[None]:
    """Report a file that is missing, forbidden or full as a `PasifError`."""
    try:
        yield
    except OSError as error:
        raise PasifError(file_problem(error)) from error
