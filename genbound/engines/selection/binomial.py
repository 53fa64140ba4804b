"""Which of K independent counts of errors is least, and how many tie with it.

Write G_v(k) for the chance that model v makes at least k errors, and r_v(k) for the chance that it then makes
exactly k. The least count is k or more with probability Π G_v(k), and given that, the models are at k
independently, with probabilities r_v. Breaking a tie uniformly is the same as giving each model a uniform u
and taking the least, so

    P[W = w, k errors] = Π_v G_v · r_w ∫₀¹ Π_{v≠w} (1 − u r_v) du.
"""

import bisect
import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from genbound.numerics import Floats, Integers
from genbound.numerics.logspace import log_matmul, log_of
from genbound.numerics.poisson import deviance, log_poisson
from genbound.numerics.quadrature import gauss_legendre

_CHUNK = 1 << 17
_WHOLE_CELLS = 400_000


def log_binomial(k: Floats, n: float, rate: Floats, rest: Floats) -> Floats:
    """log P[Binomial(n, rate) = k], with rest = 1 − rate. Poisson probabilities keep its digits at any n."""
    is_random = (rate > 0) & (rest > 0)
    hits, misses = (n * np.where(is_random, share, 0.5) for share in (rate, rest))
    logs = log_poisson(k, hits) + log_poisson(n - k, misses) - log_poisson(n, n)
    return np.where(is_random, logs, log_of(k == n * (rate > 0)))


def likely_width(n: int, rates: Floats, depth: float) -> int:
    """By Bernstein's inequality, so many counts around its mean hold all but 2e^−depth of any model's."""
    variance = n * float((rates * (1 - rates)).max())
    return min(2 * math.ceil(math.sqrt(2 * depth * variance) + depth) + 2, n + 1)


def likely_counts(n: int, rates: Floats, width: int) -> tuple[Floats, Floats]:
    """Those counts of errors and the logarithms of their probabilities, a column for each rate."""
    errors = np.clip(np.floor(n * rates) - width // 2, 0, n + 1 - width) + np.arange(width)[:, None]
    return errors, log_binomial(errors, n, rates, 1 - rates)


def _window(n: int, rates: Floats, counts: Floats, depth: float) -> range:
    """The counts outside which the least lies with probability at most exp(−depth) on each side.

    With z(k) the signed root of twice the deviance, Φ(z(k)) ≤ P[errors ≤ k] ≤ Φ(z(k + 1)) (Zubkov and Serov).
    """
    if rates[0] in (0, 1):
        return range(int(n * rates[0]), int(n * rates[0]) + 1)
    p, copies = rates[rates < 1], counts[rates < 1]

    def z(k: int) -> Floats:
        return np.asarray(
            np.sign(k - n * p) * np.sqrt(2 * (deviance(k, n * p) + deviance(n - k, n * (1 - p))))
        )

    def first(holds: Callable[[int], bool]) -> int:
        return bisect.bisect_left(range(n), True, key=holds)

    def may_be_reached(k: int) -> bool:
        return bool(copies @ _normal_cdf(z(k + 1)) > math.exp(-depth))

    def is_never_passed(k: int) -> bool:
        return bool(copies @ log_of(_normal_cdf(-z(k))) < -depth)

    return range(first(may_be_reached), first(is_never_passed) + 1)


def _normal_cdf(z: Floats) -> Floats:
    """scipy.special.ndtr, whose import would take longer than all the rest of planning a run."""
    return np.array([math.erfc(x) / 2 for x in (-z / math.sqrt(2)).tolist()])


class BinomialMinimum:
    """Tables have a row for each count of errors in `window`, and a column for each rate."""

    def __init__(self, n: int, rates: Floats, counts: Floats, depth: float) -> None:
        """`counts` models have each of the `rates`, which ascend. A mass of exp(−depth) may be left out."""
        self._n, self.rates, self.counts = n, rates, counts
        is_small = (n + 1) * len(rates) <= _WHOLE_CELLS and rates[0] > 0
        self.window = range(n + 1) if is_small else _window(n, rates, counts, depth)
        is_whole = len(self.window) == n + 1 or rates[0] in (0, 1)
        self.left_out = 0.0 if is_whole else 4 * math.exp(-depth)
        """At least the probability that is missing from the tables."""
        self.cells = len(self.window) * len(rates)

    @property
    def errors(self) -> Floats:
        return np.arange(self.window.start, self.window.stop, dtype=np.float64)

    @property
    def log_survival(self) -> Floats:
        """log G, which has one row more."""
        return self._tables[0]

    @property
    def log_hazard(self) -> Floats:
        """log r."""
        return self._tables[1]

    @cached_property
    def _tables(self) -> tuple[Floats, Floats]:
        survival, hazard = (np.empty((len(self.window) + more, len(self.rates))) for more in (1, 0))
        step = max(1, _CHUNK // len(self.window))
        for start in range(0, len(self.rates), step):
            columns = slice(start, start + step)
            survival[:, columns], hazard[:, columns] = self._columns(self.rates[columns])
        return survival, hazard

    def _columns(self, rates: Floats) -> tuple[Floats, Floats]:
        """G is 1 less the mass below, until that is a half; after that it is summed from above."""
        n, rows, stop = self._n, len(self.window), self.window.stop
        if n * rates[0] <= stop + 1:
            stop = min(stop + math.ceil(10 * math.sqrt(n * min(rates[-1], 0.25))) + 50, n + 1)
        starts = range(self.window.start, stop, _CHUNK)
        pieces = (np.arange(start, min(start + _CHUNK, stop), dtype=np.float64) for start in starts)
        log_mass = np.concatenate([log_binomial(k[:, None], n, rates, 1 - rates) for k in pieces])
        below = np.zeros((rows + 1, len(rates)))
        np.cumsum(np.exp(log_mass[:rows]), axis=0, out=below[1:])
        survival = np.log1p(-np.minimum(below, 0.5))
        if below[-1].max() >= 0.5:
            above = np.logaddexp.accumulate(np.vstack([np.full(len(rates), -np.inf), log_mass[::-1]]))
            np.copyto(survival, above[::-1][: rows + 1], where=below >= 0.5)
        hazard = log_mass[:rows] - survival[:-1]
        likely = hazard > -0.5
        hazard[likely] = np.log1p(-np.exp(survival[1:][likely] - survival[:-1][likely]))
        return survival, hazard

    @cached_property
    def log_passed(self) -> Floats:
        """log(1 − r), which is G(k + 1)/G(k)."""
        survival, hazard = self._tables
        return np.where(hazard > -0.5, np.diff(survival, axis=0), np.log1p(-np.exp(np.minimum(hazard, -0.5))))

    @cached_property
    def log_reached(self) -> Floats:
        """log Π G_v, for each count."""
        return np.asarray(self.log_survival[:-1] @ self.counts)

    @cached_property
    def log_wins(self) -> Floats:
        """log P[W = w, k errors] for one model of each rate, with ties broken uniformly."""
        logs = self.log_hazard + self.log_reached[:, None]
        step = max(1, min(_CHUNK // len(self.rates), len(logs) // 16))
        for start in range(0, len(logs), step):
            logs[start : start + step] += self._log_tie_share(np.exp(self.log_hazard[start : start + step]))
        return logs

    def _log_tie_share(self, hazards: Floats) -> Floats:
        """The integral over u. It is a polynomial, and at most exp(−uR) for R = Σ r_v less 1."""
        tying = hazards @ self.counts
        reach = 42 / np.maximum(tying[:, None] - 1, 42)
        # Gauss's rule of m points errs by about (R/4)^(2m)/(2m)!, and is exact for up to 2m models.
        points = next(
            m for m, most in ((2, 5e-4), (4, 0.1), (8, 3), (16, 22), (28, np.inf)) if tying.max() <= most
        )
        total = np.zeros_like(hazards)
        for node, weight in zip(*gauss_legendre(min(points, int(self.counts.sum() + 1) // 2)), strict=True):
            beaten = np.log1p(-node * reach * hazards)
            total += weight * np.exp((beaten @ self.counts)[:, None] - beaten)
        return np.asarray(np.log(total * reach))

    def log_wins_in_order(self, columns: Integers) -> Floats:
        """The same for each model, of the rate in `columns`, where a tie goes to the first."""
        logs = self.log_hazard[:, columns] + self.log_reached[:, None]
        logs[:, 1:] += np.cumsum(self.log_passed[:, columns[:-1]], axis=1)
        return logs

    def log_shares_in_order(self) -> Floats:
        """The sums of those over the counts, for one rate, with no table of them.

        Model w wins at a count with probability Π G · r (1 − r)^w. With w = aB + b, that power has one
        factor for a and one for b, so the sums are a product of two small matrices.
        """
        models = int(self.counts[0])
        steps = np.arange(math.isqrt(models) + 1)
        # A chance of 0 to the power 0 is 1.
        passed = np.maximum(self.log_passed, -1e300 / (2 * models))
        total = np.full((len(steps), len(steps)), -np.inf)
        for rows in np.array_split(np.arange(len(passed)), 1 + len(passed) * len(steps) // (8 * _CHUNK)):
            of_first = self.log_hazard[rows] + self.log_reached[rows, None]
            of_blocks = of_first + passed[rows] * (steps * len(steps))
            total = np.logaddexp(total, log_matmul(of_blocks.T, passed[rows] * steps))
        return np.where(total > -1e250, total, -np.inf).ravel()[:models]

    def tie_sizes(self, depth: float) -> tuple[Integers, Integers]:
        """For one rate, the fewest and the most that tie at each count, but for a chance exp(−depth)."""
        from scipy.special import lambertw

        models, mean = self.counts[0], np.maximum(self.counts[0] * np.exp(self.log_hazard[:, 0]), 1e-200)
        # Bernstein's inequality; and P[T ≥ t] ≤ (e · mean/t)^t, which is the sharper for a small mean.
        room = np.maximum(depth + self.log_reached, 1)
        spread = np.sqrt(2 * room * mean)
        most = np.minimum(mean + spread + room, room / lambertw(room / math.e / mean).real + 1)
        return np.maximum(mean - spread, 1).astype(np.int64), np.clip(most, 1, models).astype(np.int64)

    def draw(self, generator: np.random.Generator, size: int) -> tuple[Floats, Floats]:
        """For each rate, the fewest errors among its models and how many make them: a row per draw.

        A model's count is a rising function of an exponential variable, whose least over the group is again
        exponential. The others are above it by independent exponentials, so those that tie are binomial.
        """
        survival = self.log_survival
        least = generator.exponential(1 / self.counts, (size, len(self.rates)))
        rows = np.column_stack([np.searchsorted(-g, x) - 1 for g, x in zip(survival.T, least.T, strict=True)])
        rows = np.clip(rows, 0, len(self.window) - 1)
        # It is positive only for a group whose least count is beyond the window.
        room = least + survival[rows + 1, np.arange(len(self.rates))]
        ties = 1 + generator.binomial(self.counts.astype(np.int64) - 1, -np.expm1(np.minimum(room, 0)))
        return np.where(room <= 0, self.window.start + rows, self._n + 1.0), ties.astype(np.float64)
