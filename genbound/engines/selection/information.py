"""The information in a choice whose density ι is the same for every hypothesis that the dataset allows.

That is so for a deterministic choice, where ι = −log P_W(W), and for a uniform one among T equally good
models out of K, where ι = log K/T. The divergence D(S) is then ι too.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genbound.engines.selection.atoms import DiscreteLaw
from genbound.engines.solver import Values
from genbound.measures.answers import Refused
from genbound.numerics import Floats
from genbound.results.report import DensityLaw, Figure

PICTURE_POINTS = 4097
_ROUNDING = 1e-13


def narrow(low: float, high: float) -> Figure:
    """A figure ≥ 0 that is exact if its ends are close. A bound may still magnify their distance."""
    return Figure.between(low, high, "enclosure", low).sharpened()


@dataclass(frozen=True, eq=False)
class EvenChoice:
    densities: DiscreteLaw
    least: float
    largest: float
    """The ends of ι over all datasets, the ones that are left out included."""
    left_out: float
    models: float
    """How many can be chosen."""
    is_deterministic: bool

    @cached_property
    def _mean(self) -> float:
        return self.least if self.least == self.largest else self.densities.mean()

    def mutual(self) -> Figure:
        return narrow(self._mean, self._mean + self.left_out * self.largest)

    def alpha_mutual(self, alpha: float) -> Figure:
        """log E exp(cι)/c, with c = 1 − 1/α if the choice is deterministic and α − 1 among equals."""
        if alpha == math.inf:
            return Figure.exact(math.log(self.models))
        rate = (alpha - 1) / (alpha if self.is_deterministic else 1)
        return narrow(*(self.densities.exponential_mean(rate, x, self.largest) for x in (0, self.left_out)))

    def _norm(self, m: float, centre: float, rounding: float) -> Figure:
        reach = max(self.largest - centre, centre - self.least)
        if m == math.inf or self.least == self.largest:
            low = high = reach
        else:
            low, high = (self.densities.norm(m, centre, x, reach) for x in (0, self.left_out))
        return Figure.between(max(low - rounding, 0), high + rounding, "enclosure", low).sharpened()

    def central_moment(self, m: float) -> Figure:
        doubt = _ROUNDING * self._mean + self.left_out * self.largest
        return self._norm(m, self._mean, doubt if self.least < self.largest else 0)

    def divergence_moment(self, m: float) -> Figure:
        return self._norm(m, 0, 0)

    def _check_depth(self, delta: float) -> None:
        if self.left_out > 1e-15 * delta:
            raise Refused("δ is too small for the counts that were visited")

    def divergence_shortfall(self, delta: float) -> Figure:
        found = self.densities.top(delta) / delta
        return narrow(found, min(found + self.left_out * self.largest / delta, max(self.largest, found)))

    def strong_converse(self, delta: float) -> tuple[float, float]:
        self._check_depth(delta)
        return self.densities.strong_converse(delta)

    def testing_exponent(self, delta: float, log_marginal: Floats, counts: Floats) -> Figure:
        """log 2/q* where F(q*) = δ. F is linear between the points that are listed here."""
        self._check_depth(delta)
        if self.is_deterministic:
            # F(q) = Σ_w min(q, P_W(w)).
            order = np.argsort(log_marginal)
            sizes, copies = np.exp(log_marginal[order]), counts[order]
            carried = np.cumsum(copies * sizes) + (copies.sum() - np.cumsum(copies)) * sizes
        else:
            # A model is in a tie of T with probability T/K = exp(−ι); the smallest ties fill q first.
            order = np.argsort(-self.densities.values)
            mass = self.densities.mass[order]
            sizes, carried = np.cumsum(mass * np.exp(-self.densities.values[order])), np.cumsum(mass)
        return Figure.exact(math.log(2 / np.interp(delta, np.append(0, carried), np.append(0, sizes))))

    def density_law(self, delta: float) -> DensityLaw:
        last = min(self.largest, math.log(4 * self.models / delta))
        thresholds = np.linspace(self.least - 0.1, last + 1, PICTURE_POINTS)
        tail = tuple(self.densities.tails(thresholds).tolist())
        return DensityLaw(tuple(thresholds.tolist()), tail, tail, tail, "exact")


def values_of(choice: Callable[[], EvenChoice], marginal: Callable[[], Floats], counts: Floats) -> Values:
    return {
        "mutual": lambda: choice().mutual(),
        "alpha_mutual": lambda alpha: choice().alpha_mutual(alpha),
        "max_information": lambda: Figure.exact(choice().largest),
        "central_moment": lambda m: choice().central_moment(m),
        "divergence_moment": lambda m: choice().divergence_moment(m),
        "divergence_shortfall": lambda delta: choice().divergence_shortfall(delta),
        "converse_exponent": lambda delta: Figure.exact(choice().strong_converse(delta)[0]),
        "converse_threshold": lambda delta: Figure.exact(choice().strong_converse(delta)[1]),
        "testing_exponent": lambda delta: choice().testing_exponent(delta, marginal(), counts),
    }


def deterministic(log_marginal: Floats, counts: Floats) -> EvenChoice:
    possible = log_marginal > -np.inf
    densities = np.abs(log_marginal[possible])
    atoms = DiscreteLaw(densities, log_marginal[possible] + np.log(counts[possible]))
    return EvenChoice(atoms, float(densities.min()), float(densities.max()), 0, counts[possible].sum(), True)
