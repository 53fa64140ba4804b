"""From a sum over the datasets that were visited to a statement about all of them."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from genbound.numerics import Floats
from genbound.numerics.divergence import kl_inverse
from genbound.numerics.logspace import log_of
from genbound.numerics.span import Span
from genbound.results.report import Kind

# The chance that one sampled mean, or one family of them, misses its interval. No figure rests on more than
# twenty (a tuned moment bound's failure probability rests on ten), so each has at least 99% confidence.
RISK = 0.01 / 20
_TAIL_LEVELS = 256


class Uncertainty:
    """None: every dataset was visited. `among` is the size of a family of statements that must all hold."""

    kind: Kind = "exact"

    def mean(self, moments: Floats, floor: ArrayLike, ceiling: ArrayLike, among: int = 1) -> Span:
        """The mean of a function within [floor, ceiling], given the sums of it and of its square."""
        return Span.of(moments[0])

    def log_mean(self, log_sum: ArrayLike, log_ceiling: ArrayLike, among: int = 1) -> Span:
        """The logarithm of the mean of a function within [0, ceiling]."""
        return Span.of(log_sum)

    def tail_slack(self, level: float, among: int = 1) -> float:
        """How far a statistic's true tail may be from the one found, at every threshold, up to `level`."""
        return 0.0


@dataclass(frozen=True)
class LeftOut(Uncertainty):
    """Datasets of total probability at most `mass` were not visited, and may hold any value."""

    mass: float
    rounding: float
    """The relative error of the weights and their sums."""
    kind = "enclosure"

    def mean(self, moments: Floats, floor: ArrayLike, ceiling: ArrayLike, among: int = 1) -> Span:
        total, square = moments
        ends = total + self.mass * np.minimum(floor, 0), total + self.mass * np.maximum(ceiling, 0)
        visited = Span.around(ends[0], total, ends[1])
        return visited.widened(self.rounding * np.sqrt(square)).within(floor, ceiling)

    def log_mean(self, log_sum: ArrayLike, log_ceiling: ArrayLike, among: int = 1) -> Span:
        most = np.logaddexp(log_sum, math.log(self.mass) + np.asarray(log_ceiling))
        return Span.around(log_sum, log_sum, most).widened(self.rounding).within(-np.inf, log_ceiling)

    def tail_slack(self, level: float, among: int = 1) -> float:
        return self.mass + 2 * self.rounding * level


@dataclass(frozen=True)
class Sampled(Uncertainty):
    """Independent draws. Every interval is a finite-sample inequality, with no normal approximation."""

    samples: int
    kind = "confidence"

    def mean(self, moments: Floats, floor: ArrayLike, ceiling: ArrayLike, among: int = 1) -> Span:
        """The empirical Bernstein inequality."""
        total, square = moments
        exponent = math.log(4 * among / RISK) / (self.samples - 1)
        deviation = np.sqrt(2 * np.maximum(square - total**2, 0) * exponent)
        margin = deviation + 7 / 3 * exponent * np.subtract(ceiling, floor)
        return Span.of(total).widened(margin).within(floor, ceiling)

    def log_mean(self, log_sum: ArrayLike, log_ceiling: ArrayLike, among: int = 1) -> Span:
        """Chernoff's inequality in its kl form, which is sharp for rare events and for ones never seen."""
        log_ceiling = np.asarray(log_ceiling, dtype=np.float64)
        share = np.exp(np.minimum(log_sum - np.where(log_ceiling == -np.inf, 0.0, log_ceiling), 0))
        exponent = math.log(2 * among / RISK) / self.samples
        complement, most = kl_inverse([1 - share, share], exponent)
        least = np.maximum(1 - complement - 1e-15, 0)
        return Span.around(log_of(least) + log_ceiling, log_sum, log_of(most) + log_ceiling)

    def tail_slack(self, level: float, among: int = 1) -> float:
        """Bernstein's inequality at evenly spaced true tails, which bracket all thresholds between them."""
        exponent = math.log(4 * (_TAIL_LEVELS + 1) * among / RISK) / self.samples
        return level / _TAIL_LEVELS + math.sqrt(2 * level * exponent) + 2 / 3 * exponent
