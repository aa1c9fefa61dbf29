"""A quadratic-kernel SVM as one quadratic form, scored by table look-ups.

With one-hot windows of n letters the kernel is (matching letters / n)^2, so the decision value is
a sum over pairs of letters. Related genomes mostly agree, so a column is written not as a letter
for each genome but as a few signed terms, each meaning "this letter, from this genome on".
"""

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled
from pasif_micro.formats.aligned_genomes import ALPHABET, Cells

MAX_WINDOW_LETTERS = 1024  # genomes times positions; the table grows as its square
_LETTER_COUNT = len(ALPHABET)
_BATCH = 2048


def kernel_matrix(windows: Cells) -> NDArray[np.float64]:
    """The kernel between each two windows."""
    kernel = np.empty((len(windows), len(windows)))
    _fill_kernel(np.array(windows.reshape(len(windows), -1)), kernel)
    return kernel


@compiled
def _fill_kernel(windows: Cells, kernel: NDArray[np.float64]) -> None:
    count, size = windows.shape
    for first in range(count):
        for second in range(first + 1):
            one, other, matches = windows[first], windows[second], np.int16(0)
            for at in range(size):
                matches = np.int16(matches + (one[at] == other[at]))
            kernel[first, second] = kernel[second, first] = (matches / size) ** 2


class QuadraticForm:
    def __init__(self, support: Cells, coefficients: NDArray[np.float64], intercept: float) -> None:
        count, genomes, positions = support.shape
        if genomes * positions > MAX_WINDOW_LETTERS or support.max() >= _LETTER_COUNT:
            raise ValueError("impossible support vectors")
        self._order, self._intercept = _similar_together(support), intercept
        size = positions * _LETTER_COUNT * genomes
        form = np.zeros((size, size))
        _add_outer_products(*self._terms(support), coefficients.reshape(count).copy(), form)
        # Two terms of one letter and position match in every genome from the later one on.
        shared = genomes - np.maximum.outer(*[np.arange(genomes, dtype=np.float64)] * 2)
        for rows in form.reshape(-1, genomes, size):
            rows[:] = shared @ (rows.reshape(-1, genomes) @ shared).reshape(genomes, size)
        # Sums of whole numbers are faster, and do not depend on their order.
        unit = max(form.max(), -form.min(), 1e-9) / 2**30
        self._table = np.rint(np.divide(form, unit, out=form), out=form).astype(np.int32)
        self._scale = unit / (genomes * positions) ** 2

    def decision_values(self, windows: Cells) -> NDArray[np.float64]:
        totals = np.zeros(len(windows), np.int64)
        for first in range(0, len(windows), _BATCH):
            batch = slice(first, first + _BATCH)
            _sum_pairs(*self._terms(windows[batch]), self._table, totals[batch])
        return totals * self._scale + self._intercept

    def _terms(
        self, windows: Cells
    ) -> tuple[NDArray[np.uint16], NDArray[np.int8], NDArray[np.int64]]:
        """Each term's row of the table and its sign, and where each position's terms begin."""
        terms, signs = np.empty(2 * windows.size, np.uint16), np.empty(2 * windows.size, np.int8)
        bounds = np.empty((len(windows), windows.shape[2] + 1), np.int64)
        _list_terms(np.array(windows, order="C"), self._order, terms, signs, bounds)
        return terms, signs, bounds


def _similar_together(windows: Cells) -> NDArray[np.int64]:
    """An order of the genomes in which each is most like the one before. It only adds speed."""
    order, rest = [0], list(range(1, windows.shape[1]))
    while rest:
        differences = (windows[:500, rest] != windows[:500, order[-1:]]).sum(axis=(0, 2))
        order.append(rest.pop(int(differences.argmin())))
    return np.array(order, np.int64)


@compiled
def _list_terms(
    windows: Cells,
    order: NDArray[np.int64],
    terms: NDArray[np.uint16],
    signs: NDArray[np.int8],
    bounds: NDArray[np.int64],
) -> None:
    count, genomes, positions = windows.shape
    used = 0
    for window in range(count):
        for position in range(positions):
            bounds[window, position] = used
            previous = (position * _LETTER_COUNT + windows[window, order[0], position]) * genomes
            terms[used], signs[used] = previous, 1
            used += 1
            for rank in range(1, genomes):
                row = (position * _LETTER_COUNT + windows[window, order[rank], position]) * genomes
                if row != previous:
                    terms[used], signs[used] = previous + rank, -1
                    terms[used + 1], signs[used + 1] = row + rank, 1
                    used, previous = used + 2, row
        bounds[window, positions] = used


@compiled
def _add_outer_products(
    terms: NDArray[np.uint16],
    signs: NDArray[np.int8],
    bounds: NDArray[np.int64],
    coefficients: NDArray[np.float64],
    form: NDArray[np.float64],
) -> None:
    """A pair of terms at different positions is entered once, at twice its weight."""
    for position in range(bounds.shape[1] - 1):
        for window in range(len(bounds)):
            start, end = bounds[window, position], bounds[window, position + 1]
            for first in range(start, end):
                row, weight = form[terms[first]], coefficients[window] * signs[first]
                for second in range(start, bounds[window, -1]):
                    row[terms[second]] += weight * signs[second] * (1 + (second >= end))


@compiled
def _sum_pairs(
    terms: NDArray[np.uint16],
    signs: NDArray[np.int8],
    bounds: NDArray[np.int64],
    table: NDArray[np.int32],
    totals: NDArray[np.int64],
) -> None:
    # Taking one position of all windows at a time keeps its part of the table in the cache.
    for position in range(bounds.shape[1] - 1):
        for window in range(len(bounds)):
            start, end = bounds[window, position], bounds[window, -1]
            later_terms, later_signs = terms[start:end], signs[start:end]
            for first in range(start, bounds[window, position + 1]):
                row, total = table[terms[first]], 0
                for second in range(len(later_terms)):
                    total += row[later_terms[second]] * later_signs[second]
                totals[window] += total * signs[first]
