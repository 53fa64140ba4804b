"""Integrals and tables of functions of one variable that are evaluated on whole arrays at once."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.polynomial import chebyshev, legendre

from genbound.numerics import Floats

Vectorised = Callable[[Floats], Floats]

_TOLERANCE = 1e-13
_MOST_ROUNDS, _MOST_PANELS = 60, 2000
_TABLE_POINTS = 17


@cache
def gauss_legendre(points: int) -> tuple[Floats, Floats]:
    """Nodes and weights on [0, 1]."""
    nodes, weights = legendre.leggauss(points)
    return (nodes + 1) / 2, weights / 2


@cache
def _clenshaw_curtis(points: int) -> tuple[Floats, Floats]:
    """Nodes and weights on [0, 1]: those that integrate the first Chebyshev polynomials exactly."""
    nodes, degrees = chebyshev.chebpts2(points), np.arange(points)
    integrals = np.divide(1, 1 - degrees**2, where=degrees % 2 == 0, out=np.zeros(points))
    return (nodes + 1) / 2, np.asarray(np.linalg.solve(chebyshev.chebvander(nodes, points - 1).T, integrals))


def integrate(function: Vectorised, edges: Floats) -> tuple[float, float]:
    """The integral from the first of `edges` to the last, and an estimate of its error.

    A panel is halved until rules of 17 and 33 points agree on it. Both include the panel's ends, so a kink or
    a jump cannot hide between an end and the first node, as it can from SciPy's Gauss–Kronrod rules.
    """
    nodes, fine = _clenshaw_curtis(33)
    coarse = _clenshaw_curtis(17)[1]
    starts, widths = edges[:-1], np.diff(edges)
    total = size = error = 0.0
    for remaining in reversed(range(_MOST_ROUNDS)):
        values = function((starts[:, None] + widths[:, None] * nodes).ravel()).reshape(len(starts), -1)
        if not np.isfinite(values).all():
            return float(values.sum()), 0.0
        parts = values @ fine * widths
        doubts = np.abs(parts - values[:, ::2] @ coarse * widths)
        rough = doubts > _TOLERANCE * (size + np.abs(parts).sum())
        if not remaining or rough.sum() > _MOST_PANELS:
            rough[:] = False
        total += parts[~rough].sum()
        size += np.abs(parts[~rough]).sum()
        error += doubts[~rough].sum()
        if not rough.any():
            break
        halves = widths[rough] / 2
        starts, widths = np.concatenate([starts[rough], starts[rough] + halves]), np.tile(halves, 2)
    return float(total), float(error + 1e-15 * size)


class Tabulated:
    """A costly function, replaced between each two whole numbers by its Chebyshev interpolant.

    Panels are fitted as they are first needed. The error is below rounding for a function that is analytic
    within 2.5 of the real axis, as the logarithm of the normal CDF is.
    """

    def __init__(self, function: Vectorised) -> None:
        self._function = function
        self._panels: dict[float, Floats] = {}
        self._nodes = chebyshev.chebpts1(_TABLE_POINTS)
        self._fit = np.linalg.inv(chebyshev.chebvander(self._nodes, _TABLE_POINTS - 1))

    def _coefficients(self, start: float) -> Floats:
        if start not in self._panels:
            self._panels[start] = self._fit @ self._function(start + (self._nodes + 1) / 2)
        return self._panels[start]

    def __call__(self, x: Floats) -> Floats:
        starts = np.floor(x)
        distinct = np.unique(starts)
        table = np.column_stack([self._coefficients(start) for start in distinct.tolist()])
        coefficients = table[:, np.searchsorted(distinct, starts)]
        return np.asarray(chebyshev.chebval(2 * (x - starts) - 1, coefficients, tensor=False))


def condensed(points: Floats, weights: Floats, width: float, order: int = 24) -> tuple[Floats, Floats]:
    """Fewer points, with weights that give the same sum of any function that is smooth across `width`.

    `points` are sorted. Those in a crowded stretch hand their weight to its Chebyshev nodes, in the shares
    with which interpolation would recover the function there from those nodes. A new weight may be negative.
    """
    nodes = chebyshev.chebpts1(order)
    at_nodes = chebyshev.chebvander(nodes, order - 1).T
    cuts = np.flatnonzero(np.diff(np.floor(points / width))) + 1
    kept = []
    for x, weight in zip(np.split(points, cuts), np.split(weights, cuts), strict=True):
        if len(x) > order and x[-1] > x[0]:
            half = (x[-1] - x[0]) / 2
            moments = weight @ chebyshev.chebvander((x - x[0]) / half - 1, order - 1)
            kept.append((x[0] + half * (nodes + 1), np.linalg.solve(at_nodes, moments)))
        else:
            kept.append((x, weight))
    return np.concatenate([x for x, _ in kept]), np.concatenate([weight for _, weight in kept])
