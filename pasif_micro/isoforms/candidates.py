"""What the ranker is told about the graph search's candidates."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pasif_micro.graph.supported import EdgeSupport, SiteSupport
from pasif_micro.sensors.support import level_of

Array = NDArray[Any]

_SHOWN_LEVEL = level_of(5)


class LocusSites(NamedTuple):
    """Every site of every locus, in order."""

    kind: Array
    known: Array  # the reference has it
    opens_locus: Array
    position: Array
    logit: Array
    traits: Array  # a column for each Trait
    coding_before: Array  # coding bases of the reference upstream of it
    last_known: Array  # the reference's site at or before it, or else the locus's first
    is_inner_start: Array  # an ATG inside the reference, in its frame
    starts_in_exon: Array  # such ATGs before it, since the last known site
    starts_in_gene: Array


def best_in_locus(values: Array, opens_locus: Array) -> Array:
    """For each row, the greatest value among those of its locus."""
    return np.maximum.reduceat(values, np.flatnonzero(opens_locus))[np.cumsum(opens_locus) - 1]  # type: ignore[no-any-return]


class Steps(NamedTuple):
    """The exons, introns and two flanks of every candidate, each from one site to another."""

    left: Array
    right: Array
    is_exon: Array
    is_intron: Array
    length: Array
    state_sum: Array
    posterior: Array
    novelty: Array  # 0 for a step of the reference
    lost: Array
    shifted: Array
    gained: Array
    lost_coding: Array
    lost_variable: Array
    gained_coding: Array
    gained_variable: Array


class CandidateSupport(NamedTuple):
    sites: SiteSupport
    steps: EdgeSupport
    whole_reads: Array  # by candidate, as are the rest
    whole_transcripts: Array
    beside_ends: dict[str, Array]


class Candidates(NamedTuple):
    sites: LocusSites
    steps: Steps
    bounds: Array
    rank: Array  # 0 for the reference, which comes first in its locus
    variant_log_posterior: Array
    gene_log_posterior: Array  # given that the locus holds one gene
    reference_posterior: Array | None  # in the whole sequence; None when the reference was given
    genome_likeness: dict[str, float]
    support: CandidateSupport | None = None

    @property
    def is_informed(self) -> Array:
        """Whether evidence says anything about the reference of its locus."""
        if self.support is None:
            return np.zeros(len(self.rank), np.bool_)
        says = np.logical_or.reduceat(self.support.steps.says_anything, self.bounds[:-1])
        says |= self.support.whole_reads + self.support.whole_transcripts > 0
        return says[self.reference]  # type: ignore[no-any-return]

    @property
    def is_shown_whole(self) -> Array:
        """Whether several long reads hold it, from the reference's start to its stop."""
        if self.support is None:
            return np.zeros(len(self.rank), np.bool_)
        ends = self.steps.right[[self.bounds[:-1], self.bounds[1:] - 2]]
        return self.sites.known[ends].all(0) & (self.support.whole_reads >= _SHOWN_LEVEL)  # type: ignore[no-any-return]

    @property
    def reference(self) -> Array:
        return np.arange(len(self.rank)) - self.rank

    @property
    def length(self) -> Array:
        return np.add.reduceat(self.steps.length * self.steps.is_exon, self.bounds[:-1])

    @property
    def existence(self) -> Array:
        """About how likely it is that the locus holds one gene."""
        if self.reference_posterior is None:
            return np.ones(len(self.rank))
        in_locus = np.exp(self.gene_log_posterior[self.reference])
        return np.minimum(self.reference_posterior / np.maximum(in_locus, 1e-300), 1.0)  # type: ignore[no-any-return]

    def most_in_locus(self, values: Array) -> Array:
        return best_in_locus(values, self.rank == 0)

    def only(self, steps: Array) -> StepSubset:
        chosen = np.flatnonzero(steps)
        owner = np.searchsorted(self.bounds, chosen, side="right") - 1
        return StepSubset(chosen, owner, len(self.rank))


@dataclass(frozen=True)
class StepSubset:
    """Some of the steps. Each method takes a value for each, and gives one for each candidate."""

    steps: Array
    owner: Array
    candidate_count: int

    def where(self, kept: Array) -> StepSubset:
        return StepSubset(self.steps[kept], self.owner[kept], self.candidate_count)

    @property
    def count(self) -> Array:
        return np.bincount(self.owner, minlength=self.candidate_count)

    def total(self, values: Array) -> Array:
        return np.bincount(self.owner, values, self.candidate_count)

    def least(self, values: Array, otherwise: float = 0) -> Array:
        return self._reduced(np.minimum, values, otherwise)

    def most(self, values: Array, otherwise: float = 0) -> Array:
        return self._reduced(np.maximum, values, otherwise)

    def _reduced(self, reduction: np.ufunc, values: Array, otherwise: float) -> Array:
        firsts = np.flatnonzero(np.diff(self.owner, prepend=-1))
        result = np.full(self.candidate_count, otherwise, values.dtype)
        result[self.owner[firsts]] = reduction.reduceat(values, firsts)
        return result


def latest(marked: Array) -> Array:
    """For each index, the last marked one at or before it."""
    return np.maximum.accumulate(np.where(marked, np.arange(len(marked)), 0))
