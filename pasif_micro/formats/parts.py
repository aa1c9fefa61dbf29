"""A model's parts, which describe themselves so that a later release can add to them."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pasif_micro.errors import PasifError


@dataclass(frozen=True)
class Part:
    """One trained component. `provenance` says how it was made, and never affects a result."""

    arrays: Mapping[str, NDArray[Any]]
    settings: Mapping[str, Any] = field(default_factory=dict)
    provenance: Mapping[str, Any] = field(default_factory=dict)
    rows: Mapping[str, Sequence[str]] = field(default_factory=dict)  # names, for some arrays
    derived_from: str | None = None  # the identity of the part that this is another form of

    def digest(self) -> str:
        """A short fingerprint of everything that affects results."""
        digest = hashlib.sha256(json.dumps(self.settings, sort_keys=True).encode())
        for name, array in sorted(self.arrays.items()):
            digest.update(f"{name}{array.shape}{array.dtype}".encode() + array.tobytes())
            digest.update("\n".join(self.rows.get(name, ())).encode())
        return digest.hexdigest()[:16]

    def identity(self) -> str:
        """What ties other parts to this one. Migrating or quantising it does not change that."""
        return self.derived_from or self.digest()

    def in_another_form(self, **changes: Any) -> Part:
        return replace(self, derived_from=self.identity(), **changes)

    def table(self, name: str, rows: Sequence[str], row_shape: Sequence[int]) -> NDArray[Any]:
        """An array with these rows, in this order. What the part lacks is zero."""
        if name not in self.arrays:
            return np.zeros((len(rows), *row_shape), np.float32)
        stored, own_rows = self.arrays[name], self.rows[name]
        require_known(f"rows of {name}", own_rows, rows)
        table = np.zeros((len(rows), *row_shape), stored.dtype)
        table[[rows.index(row) for row in own_rows]] = stored.reshape(len(own_rows), *row_shape)
        return table


def joined_parts(parts: Sequence[Part], settings: Mapping[str, Any] | None = None) -> Part:
    """The arrays of all, in one."""
    return Part(
        {name: array for part in parts for name, array in part.arrays.items()},
        settings or {},
        rows={name: rows for part in parts for name, rows in part.rows.items()},
    )


def require_known(what: str, found: Iterable[str], known: Iterable[str]) -> None:
    """Leaving out what a later release added would give wrong results."""
    if unknown := sorted(set(found) - set(known)):
        listed = ", ".join(repr(name[:40]) for name in unknown[:3])
        raise PasifError(
            f"the model has {what} that this release does not know ({listed}); upgrade pasif-micro"
        )
