"""The ranker: the probability that a candidate is a real isoform, and where to cut."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from math import inf

import numpy as np

from pasif_micro.formats.parts import Part, require_known
from pasif_micro.isoforms.candidates import Array, Candidates, CandidateSupport
from pasif_micro.isoforms.evidence_features import evidence_features
from pasif_micro.isoforms.features import candidate_features, log_odds
from pasif_micro.perceptron import Perceptron


@dataclass(frozen=True)
class Thresholds:
    """The least probability worth reporting. The defaults serve a model that has no ranker."""

    gene: float = 0.3
    balanced: float = 0.3
    sensitive: float = 0.05
    added_to_longest: float = 0.1  # when each gene's longest isoform is given
    added_to_any: float = 0.1
    with_primary: float = 0.0  # for `sensitive`: the least product with the primary's probability
    balanced_if_compact: float = 0.0  # in a model of many genomes, if it is above `balanced`

    def for_genome(self, likeness: Mapping[str, float]) -> Thresholds:
        """Genes with short or few introns seldom have a second isoform, so an alternative there is
        mostly a second guess."""
        compactness = max(likeness["short_introns"], likeness["few_introns"])
        raised = min(2 * compactness, 1) * max(self.balanced_if_compact - self.balanced, 0)
        return replace(self, balanced=self.balanced + raised)

    def added(self, longer_ratio: float) -> float:
        """Between the two. A ratio of 1 is their even mixture, which the ranker is fitted to."""
        return float(np.interp(longer_ratio, (0, 2), (self.added_to_longest, self.added_to_any)))


@dataclass(frozen=True)
class Ranker:
    features: tuple[str, ...]
    primary: Perceptron
    alternative: Perceptron
    thresholds: Thresholds
    longer_share: float  # of the given transcripts in training, those with a longer isoform

    def part(self, provenance: Mapping[str, object]) -> Part:
        arrays = self.primary.arrays("primary") | self.alternative.arrays("alternative")
        settings = {
            "features": list(self.features),
            "thresholds": {k: None if v == inf else v for k, v in asdict(self.thresholds).items()},
            "longer_share": self.longer_share,
        }
        return Part(arrays, settings, provenance)

    @classmethod
    def from_part(cls, part: Part) -> Ranker:
        cuts = part.settings["thresholds"]
        require_known("thresholds", cuts, asdict(Thresholds()))
        return cls(
            tuple(part.settings["features"]),
            Perceptron.from_arrays("sigmoid", part.arrays, "primary"),
            Perceptron.from_arrays("sigmoid", part.arrays, "alternative"),
            Thresholds(**{name: inf if cut is None else cut for name, cut in cuts.items()}),
            float(part.settings["longer_share"]),
        )


def candidate_probabilities(
    candidates: Candidates, ranker: Ranker | None, evidence_ranker: Ranker | None = None
) -> Array:
    """Where there is evidence, the second ranker revises what the first says."""
    features = candidate_features(candidates)
    probabilities = _ranked(candidates, features, ranker)
    if evidence_ranker and candidates.support:
        features |= informed_features(candidates, candidates.support, probabilities)
        revised = _ranked(candidates, features, evidence_ranker)
        return np.where(candidates.is_informed, revised, probabilities)
    return probabilities


def informed_features(
    candidates: Candidates, support: CandidateSupport, probabilities: Array
) -> dict[str, Array]:
    first = log_odds(probabilities).astype(np.float32)
    own = {"first_opinion": first, "reference_first_opinion": first[candidates.reference]}
    return own | evidence_features(candidates, support)


def _ranked(candidates: Candidates, features: dict[str, Array], ranker: Ranker | None) -> Array:
    """Without a ranker, these are the graph's own posteriors."""
    if ranker is None:
        probabilities = np.exp(candidates.gene_log_posterior) * candidates.existence
    else:
        require_known("ranker features", ranker.features, features)
        values = np.stack([features[name] for name in ranker.features], axis=1)
        probabilities = ranker.alternative(values)
        references = candidates.rank == 0
        probabilities[references] = ranker.primary(values[references])
    # The last digits of a matrix product depend on how many rows it has.
    return np.round(probabilities, 8)
