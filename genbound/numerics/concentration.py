"""How far the mean of n independent draws strays. Each row of a table is a variable over the outcomes."""

import math

import numpy as np

from genbound.numerics import Floats
from genbound.numerics.atoms import LossAtoms
from genbound.numerics.logspace import log_of, log_sum

RARE = 1e-30
"""Limits that are called usual hold on all datasets but those of this total probability."""

_MOST_WORK = 1e7


def usual_deviations(centred: Floats, data: Floats, n: int) -> Floats:
    """For rows of mean 0: sizes that no row's sample mean exceeds, but for a chance of RARE/2 in all.

    Bernstein's inequality gives P[|mean| > t] ≤ 2 exp(−n t²/(2v + 2bt/3)) for variance v and entries up to b.
    """
    exponent = math.log(4 * len(centred) / RARE) / n
    largest = np.abs(centred).max(axis=1)
    # In units of each row's largest entry, whose own square may overflow.
    skew, variance = exponent / 3, np.square(centred / np.where(largest > 0, largest, 1)[:, None]) @ data
    deviations: Floats = (
        largest * np.minimum(skew + np.sqrt(skew**2 + 2 * exponent * variance), 1) * (1 + 1e-9)
    )
    return deviations


def log_chance_at_most_zero(values: Floats, data: Floats, n: int) -> Floats:
    """At least log P[a row's sample mean ≤ 0].

    By Chernoff's inequality it is at most n log E exp(−tX) for every t ≥ 0, so a rough search for the best t
    can only make it larger. That function is convex, and the search halves an interval of log t by its slope.
    """
    values, masses = LossAtoms(values, data).padded()
    sizes = np.abs(values).max(axis=1, keepdims=True)
    unit, log_data = values / np.where(sizes > 0, sizes, 1), log_of(masses)
    low, high = np.full((len(values), 1), -16.0), np.full((len(values), 1), 16.0)
    best = np.zeros(len(values))
    for _ in range(int(np.clip(_MOST_WORK / values.size, 6, 14))):
        middle = (low + high) / 2
        terms = log_data - np.exp(middle) * unit
        log_moment = log_sum(terms, axis=1)
        best = np.minimum(best, n * (log_moment * (1 - 1e-12) + 1e-14))
        falls = (np.exp(terms - log_moment[:, None]) * unit).sum(axis=1, keepdims=True) > 0
        low, high = np.where(falls, middle, low), np.where(falls, high, middle)
    return best
