"""What evidence says of each candidate, beside the reference transcript of its locus."""

import numpy as np

from pasif_micro.isoforms.candidates import Array, Candidates, CandidateSupport, StepSubset
from pasif_micro.sensors.support import LEVELS_AN_OCTAVE


def evidence_features(candidates: Candidates, support: CandidateSupport) -> dict[str, Array]:
    """Counts are in octaves."""
    step = support.steps
    by_kind = {
        "reads": (step.reads, step.rival_reads),
        "proteins": (step.proteins, step.rival_proteins),
    }
    features = {
        f"{name}_{kind}": values
        for kind, levels in by_kind.items()
        for name, values in _of_junctions(candidates, *np.divide(levels, LEVELS_AN_OCTAVE)).items()
    }
    features |= _of_proteins(candidates, support) | _of_ends(candidates, support)
    for kind, levels in (
        ("reads", support.whole_reads),
        ("transcripts", support.whole_transcripts),
    ):
        whole = levels / LEVELS_AN_OCTAVE
        best = candidates.most_in_locus(whole)
        features |= {
            f"has_whole_{kind}": whole > 0,
            f"whole_{kind}": whole,
            f"reference_whole_{kind}": whole[candidates.reference],
            f"behind_whole_{kind}": best - whole,
            f"lacks_whole_{kind}": (best > 0) & (whole == 0),
        }
    return {name: values.astype(np.float32) for name, values in features.items()}


def _of_junctions(candidates: Candidates, own: Array, rival: Array) -> dict[str, Array]:
    step, reference = candidates.steps, candidates.reference
    introns, exons = candidates.only(step.is_intron), candidates.only(step.is_exon)
    is_new, is_seen = step.novelty > 0, own > 0
    new, new_exons = (each.where(is_new[each.steps]) for each in (introns, exons))
    kept = introns.where(~is_new[introns.steps])

    def mean(some: StepSubset, values: Array) -> Array:
        return some.total(values[some.steps]) / some.count.clip(min=1)  # type: ignore[no-any-return]

    seen = introns.where(is_seen[introns.steps])
    depth = candidates.most_in_locus(mean(seen, own))
    lost = kept.count[reference] - kept.count
    lost_total, lost_seen = (
        (total := kept.total(values[kept.steps]))[reference] - total for values in (own, is_seen)
    )
    weakest_new, lost_mean = new.least(own[new.steps]), lost_total / lost.clip(min=1)
    unseen, new_unseen = (each.total(~is_seen[each.steps]) for each in (introns, new))
    return {
        "any": depth > 0,
        "depth": depth,
        "seen_share": mean(introns, is_seen),
        "unseen": np.log1p(unseen) * (depth > 0),
        "unseen_at_depth": np.minimum(unseen, 1) * depth,
        "reference_unseen": np.minimum(unseen[reference], 1) * depth,
        "weakest": introns.least(own[introns.steps]),
        "intron_behind": introns.most((rival - own)[introns.steps]),
        "exon_behind": exons.most((rival - own)[exons.steps].clip(min=-6), -6),
        "new_all_seen": (new.count > 0) & (new_unseen == 0),
        "new_unseen": np.minimum(new_unseen, 1) * depth,
        "new_weakest": weakest_new,
        "new_behind_depth": (depth - weakest_new) * (weakest_new > 0),
        "new_behind_rival": new.most(((rival - own) * is_seen)[new.steps]),
        "new_exon_rival": new_exons.most(rival[new_exons.steps]),
        "new_exon_behind": new_exons.most((rival - own)[new_exons.steps].clip(min=-6), -6),
        "lost_unseen": (lost > lost_seen) * depth,
        "lost_mean": lost_mean,
        "lost_behind_depth": (depth - lost_mean) * (lost > 0),
    }


def _of_proteins(candidates: Candidates, support: CandidateSupport) -> dict[str, Array]:
    step, every = support.steps, candidates.only(np.ones(len(support.steps.reads), np.bool_))
    in_frame, contradicted = (every.total(v) for v in (step.in_frame, step.contradicted))
    features = {
        "protein_share": in_frame / candidates.length,
        "protein_bases_behind": np.log1p(candidates.most_in_locus(in_frame) - in_frame),
        "protein_bases_contradicted": np.log1p(contradicted),
    }
    for name, steps in (("start", candidates.bounds[:-1]), ("stop", candidates.bounds[1:] - 2)):
        own = support.sites.proteins[candidates.steps.right[steps]] / LEVELS_AN_OCTAVE
        features[f"{name}_proteins"] = np.log1p(own) + (own > 0)
        features[f"{name}_proteins_behind"] = np.log1p(candidates.most_in_locus(own) - own)
    return features


def _of_ends(candidates: Candidates, support: CandidateSupport) -> dict[str, Array]:
    """An isoform may begin or end elsewhere because of a junction that is no intron of its CDS."""
    features: dict[str, Array] = {}
    for name, levels in support.beside_ends.items():
        features[f"{name}_reads"] = levels / LEVELS_AN_OCTAVE
        features[f"has_{name}"] = levels > 0
    return features
