"""The tails of a quadratic form in independent normals, to twelve digits however small they are.

With K the cumulant generating function of Q, and any path that crosses the real axis upwards between 0 and
K's first singularity,

    (1/2πi) ∫ exp(K(t) − tx) t^(−p) dt

is Q's density at x for p = 0, and P[Q > x] for p = 1. Along the imaginary axis this is the usual inversion of
the characteristic function, which oscillates, decays slowly, and gives a small tail as a difference of large
numbers. All singularities are real, so the path may be moved freely. Here it starts at the saddle point,
where the integrand is about the size of the answer, and goes downhill from there.
"""

import cmath
import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from genbound.numerics.quadrature import gauss_legendre

Complexes = NDArray[np.complex128]

ACCURACY = 2e-13
"""The relative error of a tail, apart from that which rounding its threshold causes."""

_NEGLIGIBLE = math.log(1e-19)
_UNDERFLOW = -2000.0
# The path leans at most this far from the vertical. Below π/4, a normal term decays along it.
_LEAN = 0.6
_MOST_SEGMENTS = 5000
_SERIES_REACH = 0.1
_SERIES = 1 / np.arange(18, 1, -1)


class Term(NamedTuple):
    """The sum of `copies` independent variables square · (N² − 1) + linear · N."""

    copies: float
    square: float
    linear: float = 0.0


def _log_remainder(z: Complexes) -> Complexes:
    """−log(1 − z) − z, to full relative precision near 0."""
    near = np.abs(z) < _SERIES_REACH
    remainder = -np.log(1 - z) - z
    if near.any():
        remainder[near] = np.polyval(_SERIES, z[near]) * z[near] ** 2
    return np.asarray(remainder)


class QuadraticForm:
    """A sum of independent terms, which has mean 0."""

    def __init__(self, terms: Iterable[Term]) -> None:
        given = [term for term in terms if term.copies and (term.square or term.linear)]
        self.deviation = math.hypot(*(math.sqrt(k) * math.hypot(a, a, b) for k, a, b in given))
        self._terms = [Term(k, a / self.deviation, b / self.deviation) for k, a, b in given]

    def __neg__(self) -> "QuadraticForm":
        return QuadraticForm(Term(k, -a * self.deviation, b * self.deviation) for k, a, b in self._terms)

    def log_tail(self, x: float) -> float:
        """log P[Q > x]."""
        if x >= 0:
            return _Inversion(self._terms, x / self.deviation).log_integral(1)
        return math.log1p(-math.exp((-self).log_tail(-x)))

    def log_density(self, x: float) -> float:
        if x < 0:
            return (-self).log_density(-x)
        return _Inversion(self._terms, x / self.deviation).log_integral(0) - math.log(self.deviation)


class _Inversion:
    """The integral at one x ≥ 0, for a form of deviation 1. Its path is that of the tail, p = 1."""

    def __init__(self, terms: list[Term], x: float) -> None:
        self._terms, self._x = terms, x
        self._poles = [0.0, *(1 / (2 * a) for _, a, _ in terms if a)]

    def _exponent(self, t: Complexes) -> Complexes:
        """K(t) − tx.

        A term's K is quadratic near 0 and nearly linear far from it. The slopes of the far terms are added to
        −x before t multiplies them: near an edge of the support they cancel, and t is huge.
        """
        curved, slope = np.zeros_like(t), np.full(t.shape, -self._x)
        for k, a, b in self._terms:
            z = 2 * a * t
            near = k / 2 * (_log_remainder(z) + (b * t) ** 2 / (1 - z))
            if (far := np.abs(z) > 2).any():
                near = np.where(far, k * (b * b / (4 * a) * t / (1 - z) - np.log(1 - z) / 2), near)
                slope -= far * (k * (a + b * b / (4 * a)))
            curved += near
        return np.asarray(curved + slope * t)

    def _derivatives(self, t: complex) -> tuple[complex, float]:
        """The derivative of K(t) − tx − log t, and a limit on the size of its second."""
        curved, slope, bend = -1 / t, -self._x, abs(t) ** -2
        for k, a, b in self._terms:
            inverse = 1 / (1 - 2 * a * t)
            if abs(a * t) > 1:
                curved += k * inverse * (a + b * b / (4 * a) * inverse)
                slope -= k * (a + b * b / (4 * a))
            else:
                curved += k * t * inverse * (2 * a * a + b * b * (1 - a * t) * inverse)
            bend += k * abs(inverse) ** 2 * (2 * a * a + b * b * abs(inverse))
        return curved + slope, bend

    def _saddle(self) -> float:
        """Roughly where the integrand is least on the real axis: any crossing gives the same integral."""
        low, high = 1e-3 / (1 + self._x), min([1e60, *(pole for pole in self._poles if pole > 0)])
        low = min(low, high / 2)
        for _ in range(36):
            middle = math.sqrt(low * high)
            low, high = (middle, high) if self._derivatives(middle)[0].real < 0 else (low, middle)
        return low

    def _rebound(self, t: complex) -> float:
        """How much the exponent can still rise on the way straight up from t. Only past a pole can it."""
        passed = [(k, a, b) for k, a, b in self._terms if 2 * a * t.real > 1]
        return sum(k * (b / a) ** 2 / 8 / abs(1 - 2 * a * t) for k, a, b in passed)

    def _segment(self, t: complex) -> complex:
        """A step downhill, so short that sixteen points integrate it to rounding."""
        slope, bend = self._derivatives(t)
        lean = 0.0 if t.imag == 0 else cmath.phase(1j * slope.conjugate())
        direction = 1j * cmath.exp(1j * min(max(lean, -_LEAN), _LEAN))
        clearance = min(abs(t - pole) for pole in self._poles)
        return direction * min(clearance / 2, 1 / max(abs(slope) / 5, math.sqrt(bend) / 1.5))

    def log_integral(self, power: int) -> float:
        start = self._saddle()
        height = float(self._exponent(np.array([start + 0j]))[0].real)
        if height < _UNDERFLOW or start > 1e59:
            return -math.inf
        nodes, weights = gauss_legendre(16)
        corners, total = [complex(start)], 0.0
        for _ in range(_MOST_SEGMENTS // 8):
            corners = corners[-1:]
            for _ in range(8):
                corners.append(corners[-1] + self._segment(corners[-1]))
            steps = np.diff(corners)
            t = np.array(corners[:-1])[:, None] + steps[:, None] * nodes
            logs = self._exponent(t) - height - power * np.log(t)
            # The lower half of the path is the mirror image of the upper, and doubles the imaginary part.
            total += float((np.exp(logs) @ weights @ steps).imag) / math.pi
            rest = logs[-1, -1].real + math.log(abs(corners[-1])) + self._rebound(corners[-1])
            if total > 0 and rest < _NEGLIGIBLE + math.log(total):
                return height + math.log(total)
        raise ArithmeticError(f"the inversion at {self._x} deviations did not converge")
