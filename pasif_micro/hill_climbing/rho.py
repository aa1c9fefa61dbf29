"""Rho values (Brendel and Kleffe, 1998): how far a site's best intron outdoes its rivals.

A donor's position is its intron's first base, and an acceptor's is the last.
"""

import numpy as np
from numpy.typing import NDArray

from pasif_micro.compiled import compiled

Positions = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

CUTOFF = 3.0  # of c; weaker sites take no part, and have a rho of zero
MIN_INTRON, MAX_INTRON = 60, 600


def rho_values(
    position: Positions,
    is_donor: Flags,
    p: Floats,
    shortest: int = MIN_INTRON,
    longest: int = MAX_INTRON,
) -> Floats:
    """For sites in order of position. Acceptors are the mirror image of donors."""
    donors = _donor_rho(position, is_donor, p, shortest, longest)
    mirrored = _donor_rho(-position[::-1], ~is_donor[::-1], p[::-1].copy(), shortest, longest)
    return donors + mirrored[::-1]


@compiled
def surviving(position: Positions, is_donor: Flags, c: Floats, shortest: int) -> Flags:
    """Prune the weak neighbours of strong sites."""
    alive = np.ones(len(c), np.bool_)
    low = high = 0
    for site in range(len(c)):
        while position[low] < position[site] - max(100, shortest):
            low += 1
        while high < len(c) and position[high] <= position[site] + max(100, shortest):
            high += 1
        direction = 1 if is_donor[site] else -1
        prunes = alive[site] and c[site] >= 6
        for other in range(low, high):
            inward = direction * (position[other] - position[site])
            if alive[other] and is_donor[other] != is_donor[site] and 0 < inward <= shortest:
                prunes = prunes and c[other] < 4
        for other in range(low, high if prunes else low):
            inward = direction * (position[other] - position[site])
            if is_donor[other] == is_donor[site]:
                alive[other] &= abs(inward) > 100 or c[other] >= c[site] / 2
            else:
                alive[other] &= not 0 < inward < 50 or c[other] >= 4
    return alive


@compiled
def _partner(
    position: Positions,
    is_donor: Flags,
    p: Floats,
    donor: int,
    after: int,
    shortest: int,
    reach: int,
) -> int:
    """The donor's best acceptor, walking right from the site `after`; or -1."""
    best, origin = -1, position[donor]
    for site in range(after + 1, len(p)):
        if position[site] >= origin + reach:
            break
        if is_donor[site]:
            if donor == after:
                if position[site] > origin + shortest and p[site] >= p[donor]:
                    reach = position[site] - origin + shortest
            elif p[site] > p[donor]:
                reach = position[site] - origin + shortest
        elif position[site] > origin + shortest and (best < 0 or p[site] > p[best]):
            best = site
    return best


@compiled
def _donor_rho(
    position: Positions, is_donor: Flags, p: Floats, shortest: int, longest: int
) -> Floats:
    rho = np.zeros(len(p))
    for site in range(len(p)):
        partner = (
            _partner(position, is_donor, p, site, site, shortest, longest) if is_donor[site] else -1
        )
        if partner < 0:
            continue
        end, reach = position[partner], longest
        own = total = p[site] * p[partner]
        for rival in range(site - 1, -1, -1):
            if not is_donor[rival]:
                if p[rival] > p[partner]:
                    reach = end - position[rival] + shortest
                continue
            if position[rival] <= end - reach:
                break
            best = -1
            for other in range(rival + 1, partner + 1):
                far_enough = not is_donor[other] and position[other] > position[rival] + shortest
                if far_enough and (best < 0 or p[other] > p[best]):
                    best = other
            if best > site:
                total += p[rival] * p[best]
        for rival in range(site + 1, partner):
            if is_donor[rival]:
                best = partner
                if position[rival] >= end - shortest:
                    best = _partner(position, is_donor, p, rival, site, shortest, longest)
                total += p[rival] * p[best] if best >= 0 else 0.0
        rho[site] = own * own / total
    return rho
