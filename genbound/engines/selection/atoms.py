"""Measures of a variable that takes finitely many values."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genbound.numerics import TIE, Floats
from genbound.numerics.logspace import log_of, log_sum


@dataclass(frozen=True, eq=False)
class DiscreteLaw:
    values: Floats
    log_mass: Floats

    @cached_property
    def mass(self) -> Floats:
        return np.exp(self.log_mass)

    @cached_property
    def _descending(self) -> tuple[Floats, Floats, Floats]:
        """The values from the largest down, their masses, and the mass before each."""
        order = np.argsort(-self.values)
        mass = self.mass[order]
        before = np.append(0, np.cumsum(mass[:-1], dtype=np.longdouble)).astype(np.float64)
        return self.values[order], mass, before

    def mean(self) -> float:
        return float(self.mass @ self.values)

    def tails(self, thresholds: Floats) -> Floats:
        """P[X ≥ threshold]."""
        values, mass, before = self._descending
        reached = np.searchsorted(-values, -thresholds, side="right")
        return np.asarray(np.minimum(np.append(0, before + mass)[reached], 1))

    def quantile(self, delta: float) -> float:
        """The least x with P[X > x] ≤ δ."""
        values, _, before = self._descending
        return float(values[np.searchsorted(before, delta * (1 + TIE), side="right") - 1])

    def top(self, share: float) -> float:
        """The integral of X over its top `share` of probability."""
        values, mass, before = self._descending
        return float(values @ np.clip(share - before, 0, mass))

    def norm(self, order: float, centre: float = 0.0, left_out: float = 0.0, reach: float = 0.0) -> float:
        """(E |X − centre|^order)^(1/order), counting a further mass `left_out` at the distance `reach`."""
        logs = np.append(self.log_mass, log_of(left_out))
        logs += order * log_of(np.append(np.abs(self.values - centre), reach))
        return math.exp(float(log_sum(logs)) / order)

    def exponential_mean(self, rate: float, left_out: float = 0.0, reach: float = 0.0) -> float:
        """log E exp(rate · X)/rate for X ≥ 0. Summing exp − 1 keeps its digits as the rate falls to 0."""
        exponents = rate * np.append(self.values, reach)
        logs = np.append(self.log_mass, log_of(left_out)) + exponents + log_of(-np.expm1(-exponents))
        return float(np.logaddexp(0, log_sum(logs))) / rate

    def strong_converse(self, level: float) -> tuple[float, float]:
        """The least γ + log(2/(level − P[X > γ])), and the atom γ at which it is reached."""
        values, _, before = self._descending
        usable = before < level * (1 - TIE)
        if not usable.any():
            return math.inf, math.inf
        exponents = values[usable] + np.log(2 / (level - before[usable]))
        return float(exponents.min()), float(values[exponents.argmin()])
