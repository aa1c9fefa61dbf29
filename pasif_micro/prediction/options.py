"""What a caller may choose about a search."""

import re
from dataclasses import dataclass

from pasif_micro.errors import UsageError

PRESETS = ("primary", "balanced", "sensitive")
DEFAULT_WINDOW = 1_700_000


@dataclass(frozen=True)
class Options:
    """`threads` and `window` change the time and the memory used, never the result."""

    preset: str = "balanced"
    min_probability: float | None = None  # for alternatives; overrides the preset's
    max_isoforms: int = 10
    keep_weak_genes: bool = False
    id_prefix: str = "pasif"
    strategy: str = "graph"
    footprint: int = 11
    maxiter: int = 100
    maxisoformct: int = 10
    max_children: int = 200
    threshold: float | None = None
    unconstrained: bool = False
    seed: int = 0
    threads: int = 1
    window: int = DEFAULT_WINDOW

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise UsageError(f"the preset must be one of {', '.join(PRESETS)}")
        if self.preset == "primary" and self.min_probability is not None:
            raise UsageError(
                "--min-probability is for alternatives, and --preset primary gives none"
            )
        if self.strategy not in ("graph", "hill-climb"):
            raise UsageError("the strategy must be graph or hill-climb")
        if self.strategy == "graph" and (self.unconstrained or self.threshold is not None):
            raise UsageError("--unconstrained and --threshold need --strategy hill-climb")
        if self.footprint % 2 == 0:
            raise UsageError("--footprint is centred on a site, so it must be odd")
        if min(self.max_isoforms, self.threads, self.window) < 1:
            raise UsageError("max_isoforms, threads and window must be at least 1")

    def least_probability(self, balanced: float, sensitive: float) -> float:
        """What an alternative needs in order to be reported, given the model's two cuts."""
        if self.min_probability is not None:
            return self.min_probability
        sensitive = min(sensitive, 0.6 * balanced)
        return {"primary": 2.0, "balanced": balanced, "sensitive": sensitive}[self.preset]


_UNSAFE_IN_ID = re.compile(r"[^A-Za-z0-9_.:|+-]")


def id_word(text: str) -> str:
    """Text that every reader of GFF3, GTF and FASTA takes as one and the same word."""
    return _UNSAFE_IN_ID.sub(lambda found: f"~{ord(found[0]):02X}", text)
