"""Means over the length of a standard normal vector, in any dimension d.

The variable of integration is y = log(χ²/d). Its density is proportional to exp(−d(eʸ − 1 − y)/2), which is
smooth, has its peak at 0 and keeps its digits at any d, where the gamma function's logarithms would cancel.
"""

import math

import numpy as np

from genbound.numerics import Floats
from genbound.numerics.divergence import exp_remainder
from genbound.numerics.quadrature import Vectorised, integrate
from genbound.numerics.roots import boundary

DEPTH = 140.0
"""Integrals reach to where the density has fallen by this many nats."""


def _log_shape(y: Floats, dimension: int) -> Floats:
    return -dimension / 2 * exp_remainder(y)


def _edges(log_shape: Vectorised, peak: float) -> Floats:
    """Panels on each side of the one peak, out to where the function has fallen by DEPTH."""
    level = log_shape(np.array([peak]))[0] - DEPTH
    low, high = boundary(
        lambda y: log_shape(y) > level, np.full(2, peak), np.array([-3 * DEPTH, peak + 10]), rounds=40
    )
    shares = np.linspace(0, 1, 9) ** 2
    return np.concatenate([peak + (low - peak) * shares[:0:-1], peak + (high - peak) * shares])


class LogChiSquare:
    """The law of y."""

    def __init__(self, dimension: int) -> None:
        self._dimension = dimension
        self.edges = _edges(lambda y: _log_shape(y, dimension), 0.0)
        self._mass = integrate(lambda y: np.exp(_log_shape(y, dimension)), self.edges)[0]

    def density(self, y: Floats) -> Floats:
        return np.exp(_log_shape(y, self._dimension)) / self._mass

    def norm(self, offset: float, order: float) -> float:
        """(E (offset + χ²/d)^order)^(1/order), for an offset ≥ 0."""
        # The integrand peaks where x = eʸ solves order · x/(offset + x) = d(x − 1)/2, a quadratic.
        middle = (1 - offset) / 2 + order / self._dimension
        root = math.sqrt(middle**2 + offset)
        x = middle + root if middle > 0 else offset / (root - middle)

        def log_integrand(y: Floats) -> Floats:
            return order * np.log((offset + np.exp(y)) / (offset + x)) + _log_shape(y, self._dimension)

        peak = math.log(x)
        height = float(log_integrand(np.array([peak]))[0])
        integral = integrate(lambda y: np.exp(log_integrand(y) - height), _edges(log_integrand, peak))[0]
        return (offset + x) * math.exp((height + math.log(integral / self._mass)) / order)


class NormalProduct:
    """The law of χ_d N, the inner product of two standard normal vectors: a mixture of centred normals."""

    def __init__(self, dimension: int) -> None:
        chi = LogChiSquare(dimension)
        # The trapezoidal rule in y is exact to rounding with two points to the narrowest peak's width.
        step = 1 / math.sqrt(2 * dimension + 4 * DEPTH)
        y = np.arange(max(chi.edges[0], -80.0), chi.edges[-1], step)
        self._lengths = np.sqrt(dimension * np.exp(y))
        self._weights = chi.density(y) / chi.density(y).sum()
        reach = DEPTH + math.sqrt(2 * dimension * DEPTH)
        # For d = 1 the density has a logarithmic pole at 0, which the panels close in on.
        side = np.concatenate(
            [np.geomspace(1e-15, 1 / 8, 16 if dimension == 1 else 2)[:-1], np.arange(1, 9) / 8]
        )
        self.edges = reach * np.concatenate([-side[::-1], [0], side])

    def density(self, x: Floats) -> Floats:
        heights = self._weights / self._lengths / math.sqrt(2 * math.pi)
        # The density is even. Exponents are kept from underflow, which is slow.
        sizes, position = np.unique(np.abs(x), return_inverse=True)
        rates, parts = -0.5 / self._lengths**2, np.array_split(sizes**2, 1 + sizes.size // 32)
        found = [np.exp(np.maximum(np.outer(part, rates), -500)) @ heights for part in parts]
        return np.asarray(np.concatenate(found)[position])
