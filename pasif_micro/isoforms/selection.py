"""The one place that decides which genes and isoforms are reported."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

import numpy as np

from pasif_micro.genes import Chain, total_length
from pasif_micro.graph.sites import Flags, Floats
from pasif_micro.isoforms.candidates import Candidates
from pasif_micro.isoforms.isoform import Isoform, with_shared_parts
from pasif_micro.isoforms.longer_isoforms import MOST_RATIO, adapted
from pasif_micro.isoforms.ranker import Thresholds
from pasif_micro.isoforms.site_features import chance_seen_in_rna

PRESETS = ("primary", "balanced", "sensitive")
MIN_CDS = 60
_TYPICAL_EXONS = 5
_LIKELY_IN_RNA = 0.3
_SENSITIVE_SHARE = 0.6  # of the balanced cut, at most, so that the two presets always differ


class Proposal(NamedTuple):
    """What the search suggests for one given gene, before the other genes have had their say."""

    longest_cds: int  # of the given transcripts
    chance_of_longer: float
    loci: dict[int, list[Isoform]]  # by given transcript: itself, and then its variants


class Addition(NamedTuple):
    isoform: Isoform
    reference: int  # the given transcript that suggests it most


@dataclass(frozen=True)
class Selector:
    """A caller's wishes, and the cuts of the model's ranker."""

    preset: str
    min_probability: float | None
    max_isoforms: int
    keep_weak_genes: bool
    thresholds: Thresholds
    longer_share: float
    knows_junctions: bool
    informed_thresholds: Thresholds  # for the loci that have evidence

    def capped(self, count: int) -> int:
        """How many of a gene's isoforms may be reported, its first included."""
        return min(count, 1 if self.preset == "primary" else self.max_isoforms)

    def wanted_alternatives(self, candidates: Candidates, probability: Floats) -> Flags:
        if self.min_probability is not None:
            return probability >= self.min_probability
        is_informed, both = candidates.is_informed, (self.informed_thresholds, self.thresholds)
        wanted = probability >= np.where(is_informed, *(cuts.balanced for cuts in both))
        if self.preset == "sensitive":
            least = (self._least_probability(cuts.balanced, cuts) for cuts in both)
            long_shots = probability >= np.where(is_informed, *least)
            # Beside a doubtful primary, a long shot is mostly another guess at the same isoform.
            together = probability * candidates.most_in_locus(probability)
            long_shots &= together >= np.where(is_informed, *(cuts.with_primary for cuts in both))
            if self.knows_junctions:
                long_shots &= is_informed | (chance_seen_in_rna(candidates) >= _LIKELY_IN_RNA)
            wanted |= long_shots
        # The ranker has learnt what gets annotated, and such an isoform exists either way.
        return wanted | candidates.is_shown_whole  # type: ignore[no-any-return]

    def of_predicted_gene(self, isoforms: Sequence[Isoform]) -> list[Isoform]:
        """The likeliest, and then the wanted ones. None, if the gene is probably false."""
        ranked = sorted(isoforms, key=lambda isoform: -isoform.probability)
        ranked = [isoform for isoform in ranked if total_length(isoform.cds) >= MIN_CDS]
        if not ranked or not (self.keep_weak_genes or self._is_worth_reporting(ranked[0])):
            return []
        ranked = with_shared_parts(ranked[:1] + [each for each in ranked[1:] if each.is_wanted])
        return ranked[: self.capped(len(ranked))]

    def possible_additions(self, probability: Floats, is_longer: Flags) -> Flags:
        """The candidates that `of_given_genes` might take, whatever the other genes show."""
        least = min(self._least_added(ratio) for ratio in (0, MOST_RATIO))
        return probability * np.where(is_longer, MOST_RATIO, 1) >= least

    def of_given_genes(self, proposals: Sequence[Proposal]) -> Iterator[list[Addition]]:
        """Each gene's new isoforms, the likeliest first. The genes are weighed together."""
        chances = np.array([proposal.chance_of_longer for proposal in proposals])
        ratio, factors = adapted(chances, self.longer_share)
        for proposal, factor in zip(proposals, factors.tolist(), strict=True):
            yield _additions(proposal, factor, self._least_added(ratio))

    def _least_added(self, longer_ratio: float) -> float:
        return self._least_probability(self.thresholds.added(longer_ratio), self.thresholds)

    def _least_probability(self, balanced: float, cuts: Thresholds) -> float:
        if self.min_probability is not None:
            return self.min_probability
        sensitive = min(cuts.sensitive, _SENSITIVE_SHARE * balanced)
        return {"primary": inf, "balanced": balanced, "sensitive": sensitive}[self.preset]

    def _is_worth_reporting(self, primary: Isoform) -> bool:
        """Whether the gene should raise the sum of gene F1 and exon F1.

        A long gene with one doubtful exon passes; a doubtful gene of one exon does not.
        """
        exon_threshold = (0.5 + self.thresholds.gene) / 2
        exon_gain = sum(p - exon_threshold for p in primary.part_probabilities[::2])
        return primary.probability - self.thresholds.gene + exon_gain / _TYPICAL_EXONS > 0


def _additions(proposal: Proposal, longer_factor: float, least: float) -> list[Addition]:
    def adjusted(isoform: Isoform) -> Isoform:
        factor = longer_factor if total_length(isoform.cds) > proposal.longest_cds else 1.0
        return isoform._replace(probability=min(isoform.probability * factor, 1.0))

    best: dict[Chain, Addition] = {}
    for reference, (own, *others) in proposal.loci.items():
        likely = [isoform for isoform in map(adjusted, others) if isoform.probability >= least]
        for isoform in with_shared_parts([own._replace(probability=1.0), *likely])[1:]:
            rival = best.get(isoform.cds)
            if total_length(isoform.cds) >= MIN_CDS and (
                not rival or isoform.probability > rival.isoform.probability
            ):
                best[isoform.cds] = Addition(isoform, reference)
    return sorted(best.values(), key=lambda addition: -addition.isoform.probability)
