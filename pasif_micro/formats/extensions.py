"""The format that a file's name asks for."""

from pathlib import Path

_COMPRESSED = (".gz", ".bz2", ".xz")


def named_format(path: Path) -> str:
    """The last extension in lower case, leaving aside that of a compression."""
    name = Path(path.name.lower())
    return (Path(name.stem) if name.suffix in _COMPRESSED else name).suffix.removeprefix(".")
