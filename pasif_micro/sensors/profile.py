"""A genome's profile: tables counted from its genes, which tell one network whose DNA it reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pasif_micro.dna import CODON_COUNT
from pasif_micro.formats.parts import Part, require_known
from pasif_micro.sensors.length_bins import LengthBins

SITE_WINDOW = range(-22, 10)  # around the first base of a motif
WORD_LENGTH = 5
LENGTH_BINS = LengthBins(per_octave=6, longest=1 << 17)

# The rows of each table of log odds, and their shape.
TABLES: dict[str, tuple[tuple[str, ...], tuple[int, ...]]] = {
    "codon_pairs": (("against_genome", "against_other_frames"), (CODON_COUNT, CODON_COUNT)),
    "site_matrices": (("start", "donor", "acceptor"), (len(SITE_WINDOW), 5)),
    "intron_words": (("tail", "body"), (4**WORD_LENGTH,)),
    "lengths": (("intron",), (LENGTH_BINS.count,)),
}
# Each is scaled to lie between about -2 and 2.
CONSTANTS = (
    "has_profile",
    "short_intron",
    "median_intron",
    "long_intron",
    "introns_per_gene",
    "coding_gc",
    "genome_gc",
)
# The graph and the ranker vary between these extremes, and never beyond: a constant, and its values
# where a genome begins to be of the kind and where it wholly is.
GENOME_KINDS = {
    "no_profile": ("has_profile", 1.0, 0.0),
    "long_introns": ("long_intron", 0.0, 1.5),
    "short_introns": ("long_intron", 0.0, -1.0),
    "few_introns": ("introns_per_gene", 0.0, -1.7),
}
USUAL = "usual"


@dataclass(frozen=True, eq=False)
class Profile:
    """All zeros say nothing, and the network then goes by what eukaryotes have in common."""

    tables: Mapping[str, NDArray[np.float32]]
    constants: NDArray[np.float32]
    facts: Mapping[str, Any] = field(default_factory=dict)  # for people to read

    @classmethod
    def from_part(cls, part: Part) -> Profile:
        require_known("tables of a genome", part.arrays, [*TABLES, "constants"])
        tables = {name: part.table(name, *TABLES[name]).astype(np.float32) for name in TABLES}
        return cls(
            tables, part.table("constants", CONSTANTS, ()).astype(np.float32), part.provenance
        )

    def likeness(self) -> dict[str, float]:
        """How far the genome is of each of `GENOME_KINDS`, from 0 to 1."""
        values = dict(zip(CONSTANTS, self.constants.tolist(), strict=True))
        return {
            kind: min(max((values[name] - none) / (whole - none), 0.0), 1.0)
            for kind, (name, none, whole) in GENOME_KINDS.items()
        }

    def kind(self) -> str:
        """The first of `GENOME_KINDS` that it is mostly of."""
        return next((kind for kind, share in self.likeness().items() if share > 0.5), USUAL)

    def part(self) -> Part:
        arrays = {**self.tables, "constants": self.constants}
        rows = {name: TABLES[name][0] for name in self.tables} | {"constants": CONSTANTS}
        return Part({k: a.astype(np.float16) for k, a in arrays.items()}, {}, self.facts, rows)


NO_PROFILE = Profile.from_part(Part({}))
