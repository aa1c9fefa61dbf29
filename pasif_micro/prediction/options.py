"""What a caller may choose about a search."""

from dataclasses import dataclass, fields

from pasif_micro.errors import UsageError
from pasif_micro.isoforms.ranker import Thresholds
from pasif_micro.isoforms.selection import PRESETS, Selector
from pasif_micro.model.model import Model

DEFAULT_WINDOW = 1_700_000


@dataclass(frozen=True)
class Options:
    """`threads` and `window` change the time and the memory used, never the result."""

    preset: str = "balanced"
    min_probability: float | None = None  # for alternatives; overrides the preset's
    max_isoforms: int = 10
    keep_weak_genes: bool = False
    no_utrs: bool = False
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

    def selector(self, model: Model) -> Selector:
        cuts = model.ranker.thresholds if model.ranker else Thresholds()
        return Selector(
            self.preset,
            self.min_probability,
            self.max_isoforms,
            self.keep_weak_genes,
            cuts.for_genome(model.profile.likeness()),
            model.ranker.longer_share if model.ranker else 0.0,
            model.knows_junctions,
            model.evidence_ranker.thresholds if model.evidence_ranker else Thresholds(),
        )


OPTION_NAMES = tuple(option.name for option in fields(Options))
