"""Where to cut the ranker's probabilities, from its output on rows that it was not fitted to."""

from functools import partial

import numpy as np

from pasif_micro.formats.feature_table import ADDITION, ALTERNATIVE, GIVEN, PRIMARY, FeatureTable
from pasif_micro.isoforms.candidates import Array, best_in_locus
from pasif_micro.isoforms.longer_isoforms import chance_of_longer
from pasif_micro.isoforms.ranker import Thresholds


def _given_genes(table: FeatureTable) -> tuple[Array, Array]:
    """Among the given rows: each gene's first, which is its longest; and each row's gene."""
    groups = table.groups[table.roles == GIVEN].astype(str)
    _, firsts, gene = np.unique(groups, return_index=True, return_inverse=True)
    return firsts, gene


def row_weights(table: FeatureTable, longest_share: float = 0.5) -> Array:
    """A gene counts once, however many of its isoforms were taken as given in turn.

    Users are taken to give the longest some of the time, and else any one.
    """
    given, (firsts, gene) = table.roles == GIVEN, _given_genes(table)
    shares = (1 - longest_share) / np.bincount(gene)[gene]
    shares[firsts] += longest_share
    by_row = np.append(1.0, shares)[np.cumsum(given)]
    return table.weights * np.where(given | (table.roles == ADDITION), by_row, 1.0)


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


def _cut(
    chances: Array,
    labels: Array,
    weights: Array,
    wanted: float,
    least: float,
    right: float = 0,
    called: float = 0,
) -> float:
    """A call raises F1 when its chance is above half of F1, so each cut is a fixed point."""
    threshold = 0.2
    for _ in range(10):
        taken = weights * (chances >= threshold)
        threshold = max(
            (right + taken[labels].sum()) / max(called + taken.sum() + wanted, 1), least
        )
    return round(float(threshold), 3)


def fit_thresholds(table: FeatureTable, held_out: Array) -> Thresholds:
    primaries, alternatives, given = (table.roles == r for r in (PRIMARY, ALTERNATIVE, GIVEN))

    cut = partial(_cut, held_out, table.labels)

    def added_cut(longest_share: float, rows: Array) -> float:
        weights = row_weights(table, longest_share)
        return cut(weights * rows, (weights * (table.isoforms - 1))[given].sum(), 0.1)

    def total(values: Array, rows: Array) -> float:
        return float((table.weights * values)[rows].sum(dtype=np.float64))

    longest = np.flatnonzero(given)[_given_genes(table)[0]]
    genes = max(total(given, longest), total(table.isoforms > 0, primaries))
    transcripts, right = total(table.isoforms, longest), total(table.labels, primaries)
    gene = cut(table.weights * primaries, genes, 0.02)
    kept, additions = total(held_out >= gene / 2, primaries), table.roles == ADDITION
    others = table.weights * alternatives
    opens = primaries | given
    best = best_in_locus(held_out, opens)
    beside_real = best_in_locus(table.labels & (held_out == best), opens)
    long_shot = _cut(
        held_out * best,
        table.labels & beside_real,
        table.weights * (primaries | alternatives) * (held_out < best),
        total((table.isoforms - 1).clip(min=0), primaries),
        least=0.04,
    )
    return Thresholds(
        gene=gene,
        balanced=cut(others, max(transcripts, genes), 0.25, right, kept),
        sensitive=long_shot,
        with_primary=long_shot,
        added_to_longest=added_cut(1.0, additions & ~_longer_additions(table)),
        added_to_any=added_cut(0.0, additions),
    )
