"""How far the network's outputs are from their labels."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from pasif_micro.sensors.net.architecture import SITE_BIAS
from pasif_micro.sensors.scores import USUAL_TRAITS, Trait

_TRAIT_WEIGHTS = (0.5, 0.15, 0.4, 0.2, 0.3, 0.3)
_BY_ISOFORMS = Trait.UNTRANSLATED  # the traits before this one compare isoforms


class Outputs(NamedTuple):
    sites: list[Tensor]  # for each kind
    by_base: dict[str, Tensor]  # for each head


class Targets(NamedTuple):
    """A class is IGNORED, and a chance is NaN, where nothing is known."""

    site_classes: list[Tensor]  # or a row of chances for each class
    site_traits: list[Tensor]
    spans: Tensor  # a class of SPAN_STATES, counted from 1
    outside: Tensor  # the same for OUTSIDE_STATES
    variable: Tensor
    transcript_ends: Tensor


def with_isoforms_from(teacher: Outputs, targets: Targets) -> Targets:
    """Take another network's word for what only the other isoforms of a gene would show."""
    site_classes, site_traits = [], []
    for sites, classes, traits in zip(
        teacher.sites, targets.site_classes, targets.site_traits, strict=True
    ):
        chances = _trait_log_odds(sites).sigmoid().where(~traits.isnan(), traits)
        site_traits.append(torch.cat([chances[:, :_BY_ISOFORMS], traits[:, _BY_ISOFORMS:]], dim=1))
        site_classes.append(_with_minor_sites(sites, classes, chances[:, Trait.MINOR]))
    variable = teacher.by_base["states"][:, -1].float().sigmoid()
    variable = variable.where(~targets.variable.isnan(), targets.variable)
    return targets._replace(site_classes=site_classes, site_traits=site_traits, variable=variable)


def with_utrs_from(teacher: Outputs, targets: Targets) -> Targets:
    """Take another network's word for the splice sites of UTRs."""
    site_traits = [traits.clone() for traits in targets.site_traits]
    for sites, traits in zip(teacher.sites, site_traits, strict=True):
        traits[:, Trait.UNTRANSLATED] = _trait_log_odds(sites)[:, Trait.UNTRANSLATED].sigmoid()
    return targets._replace(site_traits=site_traits)


def _with_minor_sites(teacher: Tensor, classes: Tensor, minor: Tensor) -> Tensor:
    """Each class's chance, by site, where one that is not annotated may be a minor isoform's."""
    log_odds = _class_log_odds(teacher)
    # A site that the teacher is sure of, and the annotation lacks, is more likely its mistake.
    doubt = (-log_odds.logsumexp(1)).sigmoid()
    real = (minor.nan_to_num() * doubt)[:, None]
    unlisted = torch.cat([1 - real, real * log_odds.softmax(1)], dim=1)
    listed = classes[:, None] == torch.arange(unlisted.shape[1], device=classes.device)
    return unlisted.where(classes[:, None] == 0, listed.float()).T


def site_loss(outputs: Outputs, targets: Targets, utr_weight: float) -> Tensor:
    weights = list(_TRAIT_WEIGHTS)
    weights[Trait.UNTRANSLATED] *= utr_weight
    losses = [
        _choice_loss(_class_log_odds(sites), classes)
        + _chance_loss(_trait_log_odds(sites), traits, traits.new_tensor(weights))
        for sites, classes, traits in zip(
            outputs.sites, targets.site_classes, targets.site_traits, strict=True
        )
    ]
    return torch.stack(losses).sum()


def state_loss(outputs: Outputs, targets: Targets, utr_weight: float) -> Tensor:
    heads = outputs.by_base
    ends = heads["transcript_ends"].float() + SITE_BIAS
    return (
        _choice_loss(heads["states"][:, :-1], targets.spans)
        + 0.5 * _choice_loss(heads["outside"], targets.outside)
        + _chance_loss(heads["states"][:, -1].float(), targets.variable, 1.0)
        + _chance_loss(ends, targets.transcript_ends, utr_weight)
    )


def _class_log_odds(sites: Tensor) -> Tensor:
    return sites[:, : -len(Trait)].float() + SITE_BIAS


def _trait_log_odds(sites: Tensor) -> Tensor:
    traits = sites[:, -len(Trait) :].float()
    return traits + traits.new_tensor(USUAL_TRAITS)


def _choice_loss(log_odds: Tensor, choices: Tensor) -> Tensor:
    """Cross-entropy, where class 0 has a fixed score of zero."""
    # With the classes along the slow axis, the softmax is vectorised over the examples.
    scores = functional.pad(log_odds.float().T, (0, 0, 1, 0))
    return functional.cross_entropy(scores[None], choices[None], reduction="sum")


def _chance_loss(log_odds: Tensor, chances: Tensor, weights: Tensor | float) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        log_odds, chances.nan_to_num(), (~chances.isnan()).float() * weights, reduction="sum"
    )
