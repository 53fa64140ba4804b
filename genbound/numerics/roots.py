"""Where a falling function crosses a level."""

import math
from collections.abc import Callable

import numpy as np

from genbound.numerics import Flags, Floats

# Below the logarithm of any level that is asked for; it stands in for −∞, which a root finder cannot take.
_FLOOR = -1e4


def crossing(log_falling: Callable[[float], float], log_level: float, start: float, step: float) -> float:
    """The x ≥ `start` at which a continuous function falls to the level; `step` is a guess at how far."""
    from scipy.optimize import brentq

    def excess(x: float) -> float:
        return max(log_falling(x), _FLOOR) - log_level

    if excess(start) <= 0:
        return start
    low, high = start, start + step
    while excess(high) > 0:
        low, high = high, start + 2 * (high - start)
    return float(brentq(excess, low, high, xtol=1e-18 * step, rtol=1e-15, maxiter=500))


def tail_quantile(
    log_tail: Callable[[float], float], delta: float, scale: float, accuracy: float
) -> tuple[float, float]:
    """The x ≥ 0 with tail δ, and how far off it may be if tails have the relative error `accuracy`."""
    level = math.log(delta)
    x = crossing(log_tail, level, 0.0, scale)
    if log_tail(x * (1 - 1e-10)) > level + accuracy and log_tail(x * (1 + 1e-10)) < level - accuracy:
        return x, 1e-10 * x
    return x, max(abs(crossing(log_tail, level + shift, 0.0, scale) - x) for shift in (-accuracy, accuracy))


def boundary(holds: Callable[[Floats], Flags], inside: Floats, outside: Floats, rounds: int) -> Floats:
    """Bisects, entry by entry, for where `holds` ends, and gives the point just outside."""
    for _ in range(rounds):
        middle = (inside + outside) / 2
        within = holds(middle)
        inside, outside = np.where(within, middle, inside), np.where(within, outside, middle)
    return outside
