"""Features of the sites that a candidate has, adds to its reference, or passes by.

A feature of a site that the candidate does not have is 0.
"""

import numpy as np

from pasif_micro.graph.sites import IS_SPLICE
from pasif_micro.isoforms.candidates import (
    Array,
    Candidates,
    LocusSites,
    StepSubset,
    latest,
)
from pasif_micro.kinds import SPLICE_SITES, Site, names
from pasif_micro.perceptron import sigmoid
from pasif_micro.sensors.scores import Trait

_KINDS = (Site.START, Site.DONOR, Site.ACCEPTOR, Site.STOP)  # in the order of the features
_NO_SITE = 8.0  # stands for the weakest of no sites
_RARE = -5.0  # about the trait of a new site that says nothing either way
_FAR = 10_000


def site_features(candidates: Candidates) -> dict[str, Array]:
    new_steps = candidates.only(candidates.steps.novelty > 0)
    features = _whole_transcript(candidates) | _new_start(candidates)
    for kind in _KINDS:
        features |= _added(candidates, new_steps, kind) | _passed(candidates, new_steps, kind)
    return features


def chance_seen_in_rna(candidates: Candidates) -> Array:
    """That of the candidate's least likely new splice site; 1 if it has none."""
    sites, right = candidates.sites, candidates.steps.right
    new = candidates.only((IS_SPLICE[sites.kind] & ~sites.known)[right])
    return sigmoid(new.least(sites.traits[right[new.steps], Trait.SEEN], np.inf))


def _whole_transcript(candidates: Candidates) -> dict[str, Array]:
    sites, right, reference = candidates.sites, candidates.steps.right, candidates.reference
    features, counts = {}, {}
    for kind in _KINDS:
        name, own = kind.name.lower(), candidates.only((sites.kind == kind)[right])
        logit, known = sites.logit[right[own.steps]], sites.known[right[own.steps]]
        kept, kept_logits = own.total(known), own.total(logit * known)
        lost, counts[kind] = kept[reference] - kept, own.count
        features[f"weakest_{name}"] = own.least(logit, _NO_SITE).clip(max=_NO_SITE)
        features[f"lost_{name}_logit"] = (kept_logits[reference] - kept_logits) / lost.clip(min=1)
        if kind in SPLICE_SITES:
            features[f"lost_{name}s"] = np.log1p(lost)
    features["weakest_site"] = np.min(
        [features[f"weakest_{name}"] for name in names(_KINDS)], axis=0
    )
    features["partial"] = counts[Site.START] + counts[Site.STOP] < 2

    # Genes that are much expressed, or variable elsewhere, have more isoforms on record.
    of_references = np.repeat(candidates.rank == 0, np.diff(candidates.bounds))
    spliced = candidates.only(of_references & IS_SPLICE[sites.kind][right])
    for trait in (Trait.OPTIONAL, Trait.COVERED, Trait.SEEN, Trait.USAGE):
        mean = spliced.total(sites.traits[right[spliced.steps], trait]) / spliced.count.clip(min=1)
        features[f"reference_{trait.name.lower()}"] = mean[reference]
    return features


def _added(candidates: Candidates, new_steps: StepSubset, kind: Site) -> dict[str, Array]:
    sites, right, name = candidates.sites, candidates.steps.right, kind.name.lower()
    new = new_steps.where(((sites.kind == kind) & ~sites.known)[right[new_steps.steps]])
    site = right[new.steps]
    features = {
        f"new_{name}s": new.count.clip(max=3),
        f"new_{name}_logit": new.least(sites.logit[site]),
        f"new_{name}_minor": new.least(sites.traits[site, Trait.MINOR] - _RARE),
    }
    if kind in SPLICE_SITES:
        for trait in (Trait.UNTRANSLATED, Trait.SEEN, Trait.USAGE):
            lowest = new.least(sites.traits[site, trait] - _RARE)
            features[f"new_{name}_{trait.name.lower()}"] = lowest
        rival, distance = _nearest_known(sites, kind, site)
        usage = sites.traits[:, Trait.USAGE]
        features[f"new_{name}_distance"] = np.log1p(new.most(distance))
        features[f"new_{name}_usage_gap"] = new.least(usage[site] - usage[rival])
    return features


def _nearest_known(sites: LocusSites, kind: Site, site: Array) -> tuple[Array, Array]:
    """The reference's nearest site of a kind, and its distance. Without one, the site itself."""
    is_rival = sites.known & (sites.kind == kind)
    marks = np.append(np.flatnonzero(is_rival | sites.opens_locus), 0)
    after = np.searchsorted(marks[:-1], site)
    pair = np.stack([marks[after - 1], marks[after]])
    distances = np.where(is_rival[pair], abs(sites.position[pair] - sites.position[site]), _FAR)
    distance = distances.min(0).clip(max=_FAR)
    return np.where(distance < _FAR, np.where(distances[0] < distances[1], *pair), site), distance


def _passed(candidates: Candidates, new_steps: StepSubset, kind: Site) -> dict[str, Array]:
    """The first and the last of the reference's sites of one kind that the candidate lacks."""
    sites, step, name = candidates.sites, candidates.steps, kind.name.lower()
    known = np.flatnonzero(sites.known & (sites.kind == kind))
    low = np.searchsorted(known, step.left[new_steps.steps], side="right")
    high = np.searchsorted(known, step.right[new_steps.steps])
    passing = new_steps.where(high > low)
    first, last = passing.least(known[low[high > low]]), passing.most(known[high[high > low] - 1])
    has = passing.count > 0
    if kind not in SPLICE_SITES:
        return {f"lost_{name}_optional": sites.traits[first, Trait.OPTIONAL] * has}
    features = {
        f"{which}_lost_{name}_{trait.name.lower()}": sites.traits[site, trait] * has
        for which, site in (("first", first), ("last", last))
        for trait in (Trait.OPTIONAL, Trait.COVERED, Trait.USAGE)
    }
    # A retained intron ends a CDS at the first lost donor, or lets one begin at the last acceptor.
    features[f"read_{name}_logit"] = sites.logit[first if kind == Site.DONOR else last] * has
    return features


def _new_start(candidates: Candidates) -> dict[str, Array]:
    """Translation moves to a later ATG when the mRNA changes anywhere after the one before it."""
    sites, start = candidates.sites, candidates.steps.right[candidates.bounds[:-1]]
    is_new = (sites.kind[start] == Site.START) & ~sites.known[start]
    is_inner, last_known = sites.is_inner_start[start], sites.last_known[start]
    in_frame = sites.is_inner_start | (sites.known & (sites.kind == Site.START))
    previous = latest(in_frame | sites.opens_locus)[start - 1]
    is_later = is_new & in_frame[previous]

    def since_previous(chosen: Array, values: Array | None = None) -> Array:
        places = np.flatnonzero(chosen)
        low, high = np.searchsorted(places, [previous, start])
        # Whole numbers, so that a sum does not depend on the loci before it.
        units = np.ones(len(places)) if values is None else sigmoid(values[places])
        running = np.append(0, np.cumsum((units * (1 << 20)).astype(np.int64)))
        return (running[high] - running[low]) / (1 << 20)

    acceptors, unknown = (
        sites.known & (sites.kind == Site.ACCEPTOR),
        IS_SPLICE[sites.kind] & ~sites.known,
    )
    before_known = sites.position[last_known] - sites.position[sites.last_known[last_known - 1]]
    features = {
        "inner_start": is_inner,
        "later_start": is_later,
        "first_start_in_exon": is_inner & (sites.starts_in_exon[start] == 0),
        "starts_passed": np.log1p(sites.starts_in_gene[start] * is_new),
        "start_past_site": np.log1p((sites.position[start] - sites.position[last_known]) * is_new),
        "intron_before_start": np.log1p(before_known * is_inner),
        "start_past_atg": np.log1p((sites.position[start] - sites.position[previous]) * is_later),
        "introns_past_atg": np.log1p(since_previous(acceptors) * is_later),
    }
    for trait in (Trait.COVERED, Trait.MINOR, Trait.UNTRANSLATED, Trait.USAGE):
        chosen = acceptors if trait == Trait.COVERED else unknown
        chance = np.log(since_previous(chosen, sites.traits[:, trait]) + 0.002) - _RARE
        features[f"{trait.name.lower()}_past_atg"] = chance * is_later
    return features
