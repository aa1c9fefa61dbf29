"""The network, written once against a few operations that each back end provides.

It is a U-shaped stack. Two blocks look at single bases; most of the work is done on cells of 6, 36
and 144 bases, where it is cheap; and the site heads run only where a motif allows a site.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, Protocol

from pasif_micro.kinds import OUTSIDE_STATES, Site, names
from pasif_micro.sensors.scores import SITE_CLASSES, STATE_SCORES, TRANSCRIPT_ENDS, Trait

Tensor = Any  # (rows, length, channels) unless said

SITE_BIAS = -5.0  # sites are rare; adding this keeps the weights small
# The outputs of each head.
SITE_HEADS = {kind: (*classes, *names(Trait)) for kind, classes in SITE_CLASSES.items()}
BASE_HEADS = {
    "states": STATE_SCORES,
    "outside": names(OUTSIDE_STATES),
    "transcript_ends": TRANSCRIPT_ENDS,
}


class Operations(Protocol):
    """A genome's constants shift the biases of the `conditioned_layers`."""

    def conv(
        self, name: str, x: Tensor, width: int, size: int = 1, dilation: int = 1, gain: float = 1.0
    ) -> Tensor:
        """Convolve to `width` channels, keeping the length. `gain` scales initial weights."""

    def fold(self, name: str, x: Tensor, factor: int, width: int) -> Tensor:
        """One linear map from each `factor` positions to one."""

    def unfold(self, name: str, x: Tensor, factor: int, width: int) -> Tensor:
        """One linear map from each position to `factor` of them."""

    def embed(self, name: str, tokens: Tensor, numbers: Tensor, width: int) -> Tensor:
        """A vector for each codon, plus a linear map of `numbers` (rows, channels, length)."""

    def around(self, x: Tensor, places: Tensor, count: int) -> Tensor:
        """For each `count` flat positions in `places`, their vectors side by side."""

    def dense(self, name: str, x: Tensor, width: int, gain: float = 1.0) -> Tensor: ...

    def relu(self, x: Tensor) -> Tensor: ...

    def add(self, x: Tensor, y: Tensor) -> Tensor: ...


@dataclass(frozen=True)
class Shape:
    """The sizes of the network. A model file stores them with its weights."""

    embedding: int = 24
    width: int = 32
    stem: int = 5
    dilations: Sequence[int] = (3, 9)
    factors: Sequence[int] = (6, 6, 4)
    widths: Sequence[int] = (64, 112, 112)
    dilations_down: Sequence[Sequence[int]] = ((1, 2), (1, 2), (1, 2, 4, 8, 12))
    dilations_up: Sequence[Sequence[int]] = ((3, 1), (4, 1), ())
    site_offsets: Sequence[int] = (-9, -3, 0, 3, 9)
    site_width: int = 64

    @property
    def cell(self) -> int:
        """Lengths must be a multiple of this."""
        return prod(self.factors)

    @property
    def reach(self) -> int:
        """How far away a base can change a score, rounded up to whole cells."""
        bases = self.stem // 2 + sum(self.dilations) + max(map(abs, self.site_offsets))
        levels = zip(self.dilations_down, self.dilations_up, strict=True)
        for level, (down, up) in enumerate(levels):
            bases += prod(self.factors[: level + 1]) * (sum(down) + sum(up))
        return -(-bases // self.cell) * self.cell


def conditioned_layers(shape: Shape) -> dict[str, int]:
    """The first layer of each level, and its width."""
    return {"stem": shape.width} | {f"level{n}.fold": w for n, w in enumerate(shape.widths)}


def network(
    op: Operations,
    shape: Shape,
    codons: Tensor,
    numbers: Tensor,
    places: Mapping[Site, Tensor],
    signals: Tensor | None,
) -> tuple[Tensor, list[Tensor]]:
    """Features at each base, and log odds at the candidates of each kind of site.

    A site head gives its classes, and then its traits.
    """
    x = op.embed("input", codons, numbers, shape.embedding)
    x = op.conv("stem", x, shape.width, shape.stem)
    if signals is not None:
        aligned = op.relu(op.conv("alignment.input", signals, shape.embedding))
        x = op.add(x, op.conv("alignment.stem", aligned, shape.width, shape.stem, gain=0.1))
    x = op.relu(x)
    for index, dilation in enumerate(shape.dilations):
        x = op.relu(op.add(x, op.conv(f"base{index}", x, shape.width, 3, dilation, gain=0.7)))
    x = op.relu(op.add(x, _context(op, shape, x, shape.width, 0)))

    sites = []
    for kind, outputs in SITE_HEADS.items():
        name = kind.name.lower()
        nearby = op.around(x, places[kind], len(shape.site_offsets))
        hidden = op.relu(op.dense(f"{name}.hidden", nearby, shape.site_width))
        sites.append(op.dense(f"{name}.output", hidden, len(outputs), gain=0.3))
    return x, sites


def base_head(op: Operations, name: str, features: Tensor) -> Tensor:
    return op.dense(f"{name}.output", features, len(BASE_HEADS[name]), gain=0.3)


def _context(op: Operations, shape: Shape, finer: Tensor, finer_width: int, level: int) -> Tensor:
    """What this level, and all coarser ones, add to the level below."""
    factor, width = shape.factors[level], shape.widths[level]

    def blocks(name: str, x: Tensor, dilations: Sequence[int]) -> Tensor:
        for index, dilation in enumerate(dilations):
            hidden = op.relu(op.conv(f"level{level}.{name}{index}", x, width, 3, dilation))
            x = op.add(x, op.conv(f"level{level}.{name}{index}.mix", hidden, width, gain=0.4))
        return x

    x = op.fold(f"level{level}.fold", finer, factor, width)
    x = blocks("down", x, shape.dilations_down[level])
    if level + 1 < len(shape.factors):
        x = op.add(x, _context(op, shape, x, width, level + 1))
    x = blocks("up", x, shape.dilations_up[level])
    return op.unfold(f"level{level}.unfold", x, factor, finer_width)
