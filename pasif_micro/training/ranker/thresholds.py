"""Where to cut the ranker's probabilities, from its output on rows that it was not fitted to."""

import numpy as np

from pasif_micro.formats.feature_table import ADDITION, ALTERNATIVE, GIVEN, PRIMARY, FeatureTable
from pasif_micro.isoforms.candidates import Array
from pasif_micro.isoforms.longer_isoforms import chance_of_longer
from pasif_micro.isoforms.ranker import Thresholds


def row_weights(table: FeatureTable, longest_share: float = 0.5) -> Array:
    """A gene counts once, however many of its isoforms were taken as given in turn.

    Users are taken to give the longest, which is listed first, some of the time, and else any one.
    """
    given = table.roles == GIVEN
    _, firsts, gene, counts = np.unique(
        table.groups[given].astype(str), return_index=True, return_inverse=True, return_counts=True
    )
    shares = (1 - longest_share) / counts[gene]
    shares[firsts] += longest_share
    by_row = np.append(1.0, shares)[np.cumsum(given)]
    return np.where(given | (table.roles == ADDITION), by_row, 1.0)


def _longer_additions(table: FeatureTable) -> Array:
    if "longer" not in table.names:
        return np.zeros(len(table.roles), np.bool_)
    return (table.roles == ADDITION) & (table.values[:, table.names.index("longer")] > 0)  # type: ignore[no-any-return]


def longer_share(table: FeatureTable, held_out: Array) -> float:
    """The share of given transcripts for which the ranker expects a longer isoform."""
    given, longer = table.roles == GIVEN, _longer_additions(table)
    chances = chance_of_longer(held_out[longer], np.cumsum(given)[longer], given.sum() + 1)[1:]
    weights = row_weights(table)[given]
    return round(float(chances @ weights / max(weights.sum(), 1)), 4)


def fit_thresholds(table: FeatureTable, held_out: Array) -> Thresholds:
    """A call raises F1 when its probability is above half of F1, so each cut is a fixed point."""
    primaries, alternatives, given = (table.roles == r for r in (PRIMARY, ALTERNATIVE, GIVEN))

    def cut(weights: Array, wanted: float, least: float, right: int = 0, called: int = 0) -> float:
        threshold = 0.2
        for _ in range(10):
            taken = weights * (held_out >= threshold)
            hits = taken[table.labels].sum()
            threshold = max((right + hits) / max(called + taken.sum() + wanted, 1), least)
        return round(float(threshold), 3)

    def added_cut(longest_share: float, rows: Array) -> float:
        weights = row_weights(table, longest_share)
        return cut(weights * rows, (weights * (table.isoforms - 1))[given].sum(), 0.1)

    isoforms, right = table.isoforms[primaries], table.labels[primaries].sum()
    _, firsts = np.unique(table.groups[given].astype(str), return_index=True)
    genes, transcripts = max(len(firsts), (isoforms > 0).sum()), table.isoforms[given][firsts].sum()
    gene = cut(primaries, genes, 0.02)
    kept, additions = (held_out[primaries] >= gene / 2).sum(), table.roles == ADDITION
    return Thresholds(
        gene=gene,
        balanced=cut(alternatives, max(transcripts, genes), 0.25, right, kept),
        sensitive=cut(alternatives, isoforms.sum() - right, 0.08),
        added_to_longest=added_cut(1.0, additions & ~_longer_additions(table)),
        added_to_any=added_cut(0.0, additions),
    )
