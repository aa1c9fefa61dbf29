"""Features of the graph search's candidates, each beside the reference transcript of its locus."""

import numpy as np

from pasif_micro.isoforms.candidates import Array, Candidates
from pasif_micro.isoforms.site_features import site_features

_LEAST_LOG = -25.0


def candidate_features(candidates: Candidates) -> dict[str, Array]:
    groups = (_posterior_features, _shape_features, site_features, _genome_features)
    return {
        name: values.astype(np.float32)
        for group in groups
        for name, values in group(candidates).items()
    }


def _genome_features(candidates: Candidates) -> dict[str, Array]:
    likeness = candidates.genome_likeness
    return {f"genome_{kind}": np.full(len(candidates.rank), likeness[kind]) for kind in likeness}


def log_odds(probability: Array) -> Array:
    return np.log(probability + 1e-4) - np.log(1 + 1e-4 - np.minimum(probability, 1))  # type: ignore[no-any-return]


def _posterior_features(candidates: Candidates) -> dict[str, Array]:
    """What the two graphs think of the candidate."""
    step, reference, existence = candidates.steps, candidates.reference, candidates.existence
    in_locus, variant = np.exp(candidates.gene_log_posterior), candidates.variant_log_posterior
    runner_up = variant[np.minimum(reference + 1, len(variant) - 1)]
    exons, new = candidates.only(step.is_exon), candidates.only(step.novelty > 0)
    return {
        "given": np.full(len(variant), candidates.reference_posterior is None),
        "existence": log_odds(existence),
        "posterior": log_odds(in_locus * existence),
        "locus_posterior": log_odds(in_locus),
        "locus_log_posterior": np.maximum(candidates.gene_log_posterior, _LEAST_LOG),
        "reference_locus_posterior": log_odds(in_locus[reference]),
        "variant_posterior": np.maximum(variant, _LEAST_LOG),
        "reference_variant_posterior": np.maximum(variant[reference], _LEAST_LOG),
        "behind_best_variant": (variant - runner_up) * (candidates.rank > 0),
        "rank": np.log1p(candidates.rank),
        "weakest_exon": log_odds(exons.least(step.posterior[exons.steps])),
        "strongest_exon": log_odds(exons.most(step.posterior[exons.steps])),
        "weakest_new_step": log_odds(new.least(step.posterior[new.steps], 1)),
    }


def _shape_features(candidates: Candidates) -> dict[str, Array]:
    """Its exons and introns, and what they change."""
    step, reference, is_new = candidates.steps, candidates.reference, candidates.steps.novelty > 0
    exons, introns, new = map(candidates.only, (step.is_exon, step.is_intron, is_new))
    new_exons, new_introns = (new.where(k[new.steps]) for k in (step.is_exon, step.is_intron))
    kept_introns = introns.where(~is_new[introns.steps])

    def changed(values: Array) -> Array:
        return new.total(values[new.steps])

    length, exon_count = candidates.length, exons.count
    lost, gained, shifted = map(changed, (step.lost, step.gained, step.shifted))
    kept, kept_bases = kept_introns.count, kept_introns.total(step.length[kept_introns.steps])
    lost_introns, lost_intron_bases = kept[reference] - kept, kept_bases[reference] - kept_bases
    unchanged = new.least(candidates.sites.coding_before[step.left[new.steps]], 1 << 40)
    return {
        "length": np.log(length),
        "exons": np.log(exon_count),
        "single_exon": exon_count == 1,
        "reference_exons": np.log(exon_count[reference]),
        "length_ratio": np.log(length / length[reference]),
        "longer": length > length[reference],
        "coding": exons.total(step.state_sum[exons.steps]) / length,
        "shortest_exon": np.log(exons.least(step.length[exons.steps]).clip(max=1000)),
        "longest_intron": np.log(introns.most(step.length[introns.steps]).clip(min=30)),
        "new_exons": new_exons.count.clip(max=5),
        "wholly_new_exons": changed(step.is_exon & (step.gained == step.length)).clip(max=3),
        "new_introns": new_introns.count.clip(max=4),
        "skipping_introns": changed(step.is_intron & (step.novelty == 1)).clip(max=2),
        "lost_introns": np.log1p(lost_introns),
        "lost_intron_length": np.log1p(lost_intron_bases / np.maximum(lost_introns, 1)),
        "new_intron_length": np.log1p(new_introns.most(step.length[new_introns.steps])),
        "lost": np.log1p(lost),
        "gained": np.log1p(gained),
        "shifted": np.log1p(shifted),
        "lost_share": (lost + shifted) / length[reference],
        "three_bases": (lost + gained == 3) & (shifted == 0),
        "lost_coding": changed(step.lost_coding) / (lost + 5),
        "lost_variable": changed(step.lost_variable) / (lost + 1),
        "gained_coding": changed(step.gained_coding) / (gained + shifted + 5),
        "gained_variable": changed(step.gained_variable) / (gained + 1),
        "first_change": np.minimum(unchanged / length[reference], 1),
    }
