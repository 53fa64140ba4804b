"""The infimum over t > 0 of (c + ψ(t))/t, for a cumulant generating function ψ of a centred variable.

It is the inverse of ψ's Legendre transform at c. Every t gives an upper bound on it, so the search keeps the
least value that it has seen, and however it ends it does not err low.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from genbound.numerics import Floats, Integers

_ROUNDS = 200
_NEWTON_ROUNDS = 12
_LONGEST_STEP = 5.0
_LOG_T_RANGE = (-600.0, 450.0)
_TOLERANCE = 1e-13
_LEAST_BUDGET = 1e-280
# Exponents are held below this, where an exponential times the square of its exponent is still a float.
_LARGEST_EXPONENT = 680.0
_LEAST_EXPONENT = -750.0


class Tilt(NamedTuple):
    """What ψ gives at some t. The tilted law weighs each value x by exp(tx)."""

    cgf: Floats
    divergence: Floats
    """tψ′ − ψ, the tilted law's divergence from the plain one. It grows with t, and is c at the best t."""
    curvature: Floats
    """t²ψ″, the rate at which the divergence grows with log t."""

    @classmethod
    def of_means(cls, growth: Floats, first: Floats, second: Floats) -> "Tilt":
        """From the means of e^y − 1, y e^y and y² e^y, for y = tX."""
        cgf, centre = np.log1p(growth), first / (1 + growth)
        return cls(cgf, centre - cgf, second / (1 + growth) - centre**2)

    @classmethod
    def of_exponents(cls, scaled: Floats, below_top: Floats, mean: Callable[[Floats], Floats]) -> "Tilt":
        """From y = tX and from y less its largest value, which stands in where e^y would overflow."""
        excess = np.maximum(scaled - below_top - _LARGEST_EXPONENT, 0)
        y = np.maximum(np.where(excess > 0, below_top + _LARGEST_EXPONENT, scaled), _LEAST_EXPONENT)
        growth = np.expm1(y)
        weighted = y * (growth + 1)
        tilt = cls.of_means(mean(growth), mean(weighted), mean(weighted * y))
        return tilt._replace(cgf=tilt.cgf + mean(excess))


class Shape(NamedTuple):
    """How ψ begins and ends."""

    variance: Floats
    """ψ″(0)."""
    limit: Floats
    """ψ′(∞), the largest value."""
    capacity: Floats
    """The divergence at t = ∞. From this c on, the infimum is the limit."""


def least_ratio(budgets: Floats, shape: Shape, tilt: Callable[[Floats, Integers], Tilt]) -> Floats:
    """The infimum for each c of `budgets`; `tilt(t, which)` is asked about those that are not yet settled.

    Newton's method seeks the t at which the divergence is c, in the logarithms of both, from the t that
    would be best for a normal variable. A step that leaves the bracket gives way to bisection.
    """
    best = np.where(budgets > 0, shape.limit, 0.0)
    which = np.flatnonzero((budgets > 0) & (budgets < shape.capacity))
    c = np.maximum(budgets, _LEAST_BUDGET)
    with np.errstate(all="ignore"):
        log_t, c = (np.log(2 * c) - np.log(shape.variance))[which] / 2, c[which]
        low, high = np.full_like(c, -np.inf), np.full_like(c, np.inf)
        for done in range(_ROUNDS):
            if not which.size:
                break
            log_t = log_t.clip(*_LOG_T_RANGE)
            cgf, divergence, curvature = tilt(np.exp(log_t), which)
            best[which] = np.fmin(best[which], (c + np.maximum(cgf, 0)) / np.exp(log_t))
            short = c - divergence
            low, high = np.where(short > 0, log_t, low), np.where(short > 0, high, log_t)
            length = np.fmin(np.abs(np.log(c / divergence) * divergence / curvature), _LONGEST_STEP)
            # The ratio is convex in 1/t, with slope `short`. So this is the most that it can still fall by.
            is_near = (length < 1e-3) & (np.abs(short) < c / 2)
            gain = np.where(is_near, np.abs(short) * length, np.where(short > 0, short, np.inf))
            log_t = log_t + np.copysign(np.where(is_near, length, np.maximum(length, 1e-3)), short)
            bisects = (log_t <= low) | (log_t >= high) | (done > _NEWTON_ROUNDS and done % 2 == 0)
            log_t = np.where(bisects & np.isfinite(high - low), (low + high) / 2, log_t)
            unsettled = (gain > _TOLERANCE * (c + cgf)) & (high - low > _TOLERANCE)
            which, c, log_t, low, high = (each[unsettled] for each in (which, c, log_t, low, high))
    return best
