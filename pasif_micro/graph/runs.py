"""Runs of consecutive numbers, laid end to end."""

import numpy as np

from pasif_micro.graph.sites import Integers


def runs_from(firsts: Integers, sizes: Integers) -> Integers:
    return np.repeat(firsts + sizes - np.cumsum(sizes), sizes) + np.arange(sizes.sum())


def select_runs(bounds: Integers, chosen: Integers) -> tuple[Integers, Integers]:
    """The flat indices of the chosen runs, and their new bounds."""
    sizes = bounds[chosen + 1] - bounds[chosen]
    return runs_from(bounds[chosen], sizes), np.append(0, np.cumsum(sizes))
