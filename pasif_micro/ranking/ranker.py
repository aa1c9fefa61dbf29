"""The ranker: the probability that a candidate is a real isoform, and where to cut."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

import numpy as np

from pasif_micro.formats.model_file import Part
from pasif_micro.ranking.candidates import Array, Candidates, candidate_features
from pasif_micro.ranking.perceptron import Perceptron


@dataclass(frozen=True)
class Thresholds:
    """The least probability worth reporting. The defaults serve a model that has no ranker."""

    gene: float = 0.3
    balanced: float = 0.3
    sensitive: float = 0.05
    added: float = 0.1


@dataclass(frozen=True)
class Ranker:
    features: tuple[str, ...]
    primary: Perceptron
    alternative: Perceptron
    thresholds: Thresholds

    def part(self, provenance: Mapping[str, object]) -> Part:
        arrays = self.primary.arrays("primary") | self.alternative.arrays("alternative")
        settings = {"features": list(self.features), "thresholds": asdict(self.thresholds)}
        return Part(arrays, settings, provenance)

    @classmethod
    def from_part(cls, part: Part) -> "Ranker":
        return cls(
            tuple(part.settings["features"]),
            Perceptron.from_arrays("sigmoid", part.arrays, "primary"),
            Perceptron.from_arrays("sigmoid", part.arrays, "alternative"),
            Thresholds(**part.settings["thresholds"]),
        )


def candidate_probabilities(candidates: Candidates, ranker: Ranker | None) -> Array:
    """Without a ranker, these are the graph's own posteriors."""
    if ranker is None:
        probabilities = np.exp(candidates.gene_log_posterior) * candidates.existence
    else:
        features = candidate_features(candidates)
        values = np.stack([features[name] for name in ranker.features], axis=1)
        probabilities = ranker.alternative(values)
        references = candidates.rank == 0
        probabilities[references] = ranker.primary(values[references])
    # The last digits of a matrix product depend on how many rows it has.
    return np.round(probabilities, 8)
