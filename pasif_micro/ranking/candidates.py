"""Features of the graph search's candidates, each beside the reference transcript of its locus."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_SITE_NAMES = ("start", "donor", "acceptor", "stop")
_NO_SITE = 8.0  # stands for the weakest of no sites
_LEAST_LOG = -25.0


class Steps(NamedTuple):
    """The exons, introns and two flanks of every candidate, and the site that each leads to."""

    is_exon: Array
    is_intron: Array
    length: Array
    evidence: Array
    posterior: Array
    novelty: Array  # 0 for a step of the reference
    lost: Array
    shifted: Array
    gained: Array
    lost_coding: Array
    lost_variable: Array
    gained_coding: Array
    gained_variable: Array
    to_kind: Array  # a row for each of start, donor, acceptor and stop
    to_known: Array
    to_logit: Array
    coding_before: Array  # coding bases of the reference upstream of the site
    starts_in_exon: Array  # earlier ATGs in the reference's frame; -1 if the site is none such
    starts_in_gene: Array
    past_known: Array  # distance from the reference's previous site
    before_known: Array  # length of the reference's exon or intron before that site


class Candidates(NamedTuple):
    steps: Steps
    bounds: Array
    rank: Array  # 0 for the reference, which comes first in its locus
    variant_log_posterior: Array
    gene_log_posterior: Array  # given that the locus holds one gene
    reference_posterior: Array | None  # in the whole sequence; None when the reference was given

    @property
    def reference(self) -> Array:
        return np.arange(len(self.rank)) - self.rank

    @property
    def existence(self) -> Array:
        """About how likely it is that the locus holds one gene."""
        if self.reference_posterior is None:
            return np.ones(len(self.rank))
        in_locus = np.exp(self.gene_log_posterior[self.reference])
        return np.minimum(self.reference_posterior / np.maximum(in_locus, 1e-300), 1.0)  # type: ignore[no-any-return]


def _log_odds(probability: Array) -> Array:
    return np.log(probability + 1e-4) - np.log(1 + 1e-4 - np.minimum(probability, 1))  # type: ignore[no-any-return]


def candidate_features(candidates: Candidates) -> dict[str, Array]:
    step, firsts, reference = candidates.steps, candidates.bounds[:-1], candidates.reference

    def total(values: Array, where: Array | bool = True) -> Array:
        return np.add.reduceat(np.where(where, values, 0).astype(np.float64), firsts)

    def least(values: Array, where: Array, otherwise: float) -> Array:
        return np.minimum.reduceat(np.where(where, values, otherwise), firsts)

    is_new, is_site = step.novelty > 0, np.logical_or.reduce(step.to_kind)
    length, exons = total(step.length, step.is_exon), total(step.is_exon)
    lost, gained, shifted = total(step.lost), total(step.gained), total(step.shifted)
    gene_posterior = np.exp(candidates.gene_log_posterior)
    variant = candidates.variant_log_posterior
    runner_up = variant[np.minimum(reference + 1, len(variant) - 1)]
    kept_introns = step.is_intron & ~is_new
    lost_introns = total(kept_introns)[reference] - total(kept_introns)
    lost_intron_bases = total(step.length, kept_introns)[reference] - total(
        step.length, kept_introns
    )
    new_start = step.to_kind[0] & ~step.to_known
    # The flank into a new start has nothing before it; any other change begins at the last site.
    before = np.where(new_start, 0, np.roll(step.coding_before, 1))
    features = {
        "given": np.full(len(variant), candidates.reference_posterior is None),
        "existence": _log_odds(candidates.existence),
        "posterior": _log_odds(gene_posterior * candidates.existence),
        "locus_posterior": _log_odds(gene_posterior),
        "locus_log_posterior": np.maximum(candidates.gene_log_posterior, _LEAST_LOG),
        "reference_locus_posterior": _log_odds(gene_posterior[reference]),
        "variant_posterior": np.maximum(variant, _LEAST_LOG),
        "reference_variant_posterior": np.maximum(variant[reference], _LEAST_LOG),
        "behind_best_variant": (variant - runner_up) * (candidates.rank > 0),
        "rank": np.log1p(candidates.rank),
        "length": np.log(length),
        "exons": np.log(exons),
        "single_exon": exons == 1,
        "partial": total(step.to_kind[0] | step.to_kind[3]) < 2,
        "length_ratio": np.log(length / length[reference]),
        "longer": length > length[reference],
        "coding": total(step.evidence, step.is_exon) / length,
        "shortest_exon": np.log(least(step.length, step.is_exon, 1000)),
        "longest_intron": np.log(-least(-step.length, step.is_intron, -30)),
        "weakest_exon": _log_odds(least(step.posterior, step.is_exon, 1)),
        "strongest_exon": _log_odds(-least(-step.posterior, step.is_exon, 0)),
        "weakest_new_step": _log_odds(least(step.posterior, is_new, 1)),
        "weakest_site": least(step.to_logit, is_site, _NO_SITE),
        "new_exons": total(step.is_exon & is_new).clip(max=5),
        "wholly_new_exons": total(step.is_exon & (step.gained == step.length)).clip(max=3),
        "new_introns": total(step.is_intron & is_new).clip(max=4),
        "skipping_introns": total(step.is_intron & (step.novelty == 1) & (step.lost > 0)).clip(
            max=2
        ),
        "lost_introns": np.log1p(lost_introns),
        "lost_intron_length": np.log1p(lost_intron_bases / np.maximum(lost_introns, 1)),
        "new_intron_length": np.log1p(-least(-step.length, step.is_intron & is_new, 0)),
        "lost": np.log1p(lost),
        "gained": np.log1p(gained),
        "shifted": np.log1p(shifted),
        "lost_share": (lost + shifted) / length[reference],
        "three_bases": (lost + gained == 3) & (shifted == 0),
        "lost_coding": total(step.lost_coding) / (lost + 5),
        "lost_variable": total(step.lost_variable) / (lost + 1),
        "gained_coding": total(step.gained_coding) / (gained + shifted + 5),
        "gained_variable": total(step.gained_variable) / (gained + 1),
        "first_change": least(before, is_new, 1 << 40).clip(0, length[reference])
        / length[reference],
        "inner_start": total(new_start & (step.starts_in_exon >= 0)),
        "first_start_in_exon": total(new_start & (step.starts_in_exon == 0)),
        "starts_passed": np.log1p(total(step.starts_in_gene, new_start)),
        "start_past_site": np.log1p(total(step.past_known, new_start)),
        "intron_before_start": np.log1p(
            total(step.before_known, new_start & (step.starts_in_exon >= 0))
        ),
    }
    for name, is_kind in zip(_SITE_NAMES, step.to_kind, strict=True):
        new, kept = is_kind & ~step.to_known, is_kind & step.to_known
        dropped = total(kept)[reference] - total(kept)
        dropped_logits = total(step.to_logit, kept)[reference] - total(step.to_logit, kept)
        features[f"new_{name}s"] = total(new).clip(max=3)
        features[f"weakest_{name}"] = least(step.to_logit, is_kind, _NO_SITE)
        features[f"weakest_new_{name}"] = least(step.to_logit, new, _NO_SITE) * (total(new) > 0)
        features[f"lost_{name}_logit"] = dropped_logits / np.maximum(dropped, 1)
        if name in ("donor", "acceptor"):
            features[f"lost_{name}s"] = np.log1p(dropped)
    return {name: values.astype(np.float32) for name, values in features.items()}
