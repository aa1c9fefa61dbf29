"""Adapt the ranker to how often an annotation leaves out a gene's longest isoform.

One annotation holds each gene's longest CDS, and another holds any one. The ranker is fitted to a
mixture, so its chances for longer isoforms suit neither. The share of genes that lack one is
estimated from the ranker's own outputs (Saerens, Latinne and Decaestecker, 2002).
"""

import numpy as np

from pasif_micro.isoforms.candidates import Array

MOST_RATIO = 3.0
_LEAST_RATIO = 1 / 6  # even a list of longest isoforms misses some
_PRIOR_GENES = 20  # so that a few genes change little
_ROUNDS = 100


def chance_of_longer(probabilities: Array, genes: Array, gene_count: int) -> Array:
    """For each gene, the chance that any of its longer candidates is real."""
    none = np.bincount(genes, np.log1p(-probabilities.clip(max=0.999)), gene_count)
    return 1 - np.exp(none)


def adapted(chances: Array, usual_share: float) -> tuple[float, Array]:
    """The share of these genes with a longer isoform, as a ratio to the share in training; and
    for each gene, the factor on the probabilities of its longer candidates."""
    if not usual_share:
        return 1.0, np.ones(len(chances))

    def factors(ratio: float) -> Array:
        rest = max(1 - ratio * usual_share, 0.01) / (1 - usual_share)
        return ratio / (ratio * chances + rest * (1 - chances))

    ratio = 1.0
    for _ in range(_ROUNDS):
        expected = (chances * factors(ratio)).sum() / usual_share + _PRIOR_GENES
        ratio = min(max(expected / (len(chances) + _PRIOR_GENES), _LEAST_RATIO), MOST_RATIO)
    return float(ratio), factors(ratio)
