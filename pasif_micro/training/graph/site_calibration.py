"""Turn the sensors' scores of splice sites into probabilities."""

from collections.abc import Sequence

import numpy as np

from pasif_micro.genes import introns_of
from pasif_micro.graph.sites import Floats, Floors, Pieces, find_sites
from pasif_micro.kinds import SPLICE_SITES, Site
from pasif_micro.training.calibration import platt_scaling
from pasif_micro.training.scored_corpus import ScoredGenome


def fit_site_calibration(scored: Sequence[ScoredGenome]) -> Floats:
    """For donors and acceptors, the slope and offset that turn a logit into a true log odds."""
    logits, kinds, labels, weights = [], [], [], []
    for genome, batch in ((each, batch) for each in scored for batch in each.one_by_one()):
        pieces = Pieces.of([(*region, False, False) for region in batch.regions])
        sites = find_sites(batch.track, pieces, genome.model.code, Floors(splice=-10.0))
        introns = [
            i for genes in batch.genes for g in genes for c in g.chains for i in introns_of(c)
        ]
        donors, acceptors = np.array(introns, np.int64).reshape(-1, 2).T
        is_true = np.where(
            sites.kind == Site.DONOR,
            np.isin(sites.position, donors),
            np.isin(sites.position, acceptors),
        )
        logits.append(sites.total)
        kinds.append(sites.kind)
        labels.append(is_true)
        weights.append(np.full(len(is_true), genome.weight))
    logit, kind = np.concatenate(logits), np.concatenate(kinds)
    label, weight = np.concatenate(labels), np.concatenate(weights)
    lines = [platt_scaling(*(a[kind == k] for a in (logit, label, weight))) for k in SPLICE_SITES]
    return np.array(lines)
