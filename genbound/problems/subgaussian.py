"""The least valid sub-Gaussian constant: σ² = max over w of sup over t of 2 log E exp(t(ℓ − R))/t²."""

import hashlib
import math

import numpy as np

from genbound.errors import InputError
from genbound.numerics import Floats, Integers
from genbound.numerics.atoms import LossAtoms
from genbound.numerics.distinct import distinct_rows
from genbound.numerics.divergence import exp_remainder
from genbound.numerics.logspace import log_of, log_sum
from genbound.problems.protocol import Sigma

# For a loss of unit spread and |t| below this, the ratio is all but a parabola: one cell covers it.
_CENTRE = 0.5
_CHUNK = 1 << 18
_SIXTHS = np.linspace(0, 1, 7)
_last: tuple[object, float] | None = None


def sigma_by_rule(rule: Sigma, loss: Floats, data: Floats) -> float:
    """The σ that bounds use. A number is refused if the loss is not that sub-Gaussian."""
    by_range = float(np.ptp(loss, axis=1).max()) / 2
    if rule == "range":
        return by_range
    if rule != "auto" and rule >= by_range:
        return float(rule)
    return sigma_from(rule, _remembered_sigma(loss, data), by_range)


def _remembered_sigma(loss: Floats, data: Floats) -> float:
    """A sweep or a loop mostly changes something else, so the last table's is kept."""
    global _last
    key = loss.shape, hashlib.sha256(loss.tobytes() + data.tobytes()).digest()
    if (last := _last) is None or last[0] != key:
        last = _last = key, least_sigma(loss, data)
    return last[1]


def sigma_from(rule: Sigma, least: float, by_range: float) -> float:
    """The same, from the least valid σ and half the widest spread of a hypothesis's losses."""
    if rule == "auto":
        return least
    if rule == "range":
        if by_range == math.inf:
            raise InputError("the loss is not bounded, so it has no range", "Give auto.", "sigma")
        return by_range
    if least == math.inf:
        cure = "Give auto: the bounds that need no σ are still shown."
        raise InputError("the loss is not sub-Gaussian, so bounds would be false at any σ", cure, "sigma")
    if rule < least * (1 - 1e-9):
        raise InputError(
            f"{rule:.10g} is below the least valid σ, {least:.10g}, so bounds would be false",
            "Give auto, range, or a number at least that large.",
            "sigma",
        )
    return max(float(rule), least)


def least_sigma(loss: Floats, data: Floats) -> float:
    """Branch and bound over t for every row, then a zoom on each cell that may hold the supremum.

    The log moment-generating function is convex, so between t and rt the ratio is at most (1 + r)²/4r times
    the larger of its ends. That discards cells safely, however many local maxima there are.
    """
    spread = np.ptp(loss, axis=1)
    if not spread.any():
        return 0.0
    ratio = _Ratio(loss[spread > 0], data)
    best = float(ratio.at_zero.max())
    rows = np.flatnonzero(ratio.spread**2 / 4 > best)
    # The ratio is below 2/|t|, and reaches 1/(8 log(1/p)) on the side of the further extreme.
    farthest = 16 * -math.log(data.min())
    grid = _CENTRE * 1.5 ** np.arange(math.ceil(math.log(farthest / _CENTRE, 1.5)) + 1)
    owners, points = np.repeat(rows, 2), np.tile(np.stack([grid, -grid]), (len(rows), 1))
    for step in (1.5, 1.5 ** (1 / 6), 1.5 ** (1 / 36)):
        values = ratio.at(owners, points)
        best = max(best, float(values.max(initial=0)))
        ceiling = np.maximum(values[:, 1:], values[:, :-1]) * (1 + step) ** 2 / (4 * step)
        line, cell = np.nonzero(ceiling >= best)
        owners, points = owners[line], points[line, cell, None] * step**_SIXTHS
    central = rows[ratio.at_zero[rows] * math.exp(_CENTRE) >= best]
    owners = np.concatenate([owners, central])
    points = np.concatenate([points, np.tile(_CENTRE * (2 * _SIXTHS - 1), (len(central), 1))])
    for _ in range(15):
        values = ratio.at(owners, points)
        best = max(best, float(values.max(initial=0)))
        alive = np.flatnonzero(2 * values.max(axis=1) - values.min(axis=1) >= best)
        peak = values[alive].argmax(axis=1)
        first, last = points[alive, np.maximum(peak - 1, 0)], points[alive, np.minimum(peak + 1, 6)]
        owners, points = owners[alive], first[:, None] + np.outer(last - first, _SIXTHS)
        if not alive.size:
            break
    return min(math.sqrt(best), float(spread.max()) / 2)


class _Ratio:
    """2 log E exp(t(ℓ − R))/t² for each row, with t in units of the row's inverse spread."""

    def __init__(self, loss: Floats, data: Floats) -> None:
        spread, (values, masses) = np.ptp(loss, axis=1), LossAtoms(loss, data).padded()
        # Measured from the likeliest value, so that a rare one's pull on the mean is not rounded away.
        unit = (values - np.take_along_axis(values, masses.argmax(axis=1)[:, None], 1)) / spread[:, None]
        widest_first = np.argsort(-spread)
        kept = widest_first[distinct_rows(np.hstack([unit, masses])[widest_first])[0]]
        self.spread, self.masses = spread[kept], masses[kept]
        self.deviation = unit[kept] - np.vecdot(unit[kept], self.masses)[:, None]
        self.at_zero = np.vecdot(self.deviation**2, self.masses) * self.spread**2

    def at(self, rows: Integers, points: Floats) -> Floats:
        owners, flat = np.repeat(rows, points.shape[1]), points.ravel()
        values = np.empty(flat.size)
        step = max(1, _CHUNK // self.masses.shape[1])
        for start in range(0, flat.size, step):
            part = slice(start, start + step)
            values[part] = self._at(owners[part], np.where(np.abs(flat[part]) < 1e-14, 1e-14, flat[part]))
        return values.reshape(points.shape)

    def _at(self, rows: Integers, t: Floats) -> Floats:
        exponent = t[:, None] * self.deviation[rows]
        log_moment = np.log1p(np.vecdot(exp_remainder(np.minimum(exponent, 600)), self.masses[rows]))
        huge = exponent.max(axis=1) > 600
        log_moment[huge] = log_sum(exponent[huge] + log_of(self.masses[rows[huge]]), axis=1)
        values: Floats = 2 * log_moment / t**2 * self.spread[rows] ** 2
        return values
