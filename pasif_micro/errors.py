"""The failures that a user can put right, and the log that tools report to."""

import logging
import os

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
