"""The outcomes as an engine sees them: the possible ones, merged where the algorithm sees no difference."""

import math
from fractions import Fraction

import numpy as np

from genbound.engines.losses.table import LossTable
from genbound.numerics import TIE, Floats, Integers
from genbound.numerics.lazy import lazy
from genbound.numerics.poisson import log_poisson
from genbound.problems.finite import Problem

_TABLE_CELLS = 1_000_000


class Alphabet:
    def __init__(self, problem: Problem, *, merge: bool = True) -> None:
        self.problem, self.n = problem, problem.n
        kept = self.classes = np.arange(len(problem.support))
        if merge and problem.algorithm.depends_on == "risks":
            columns = problem.possible_loss + 0.0
            _, kept, self.classes = np.unique(columns, axis=1, return_index=True, return_inverse=True)
            self.classes = self.classes.ravel()
        self.outcomes: Integers = problem.support[kept]
        """For each class, the position of one of its outcomes in the problem."""
        self.probabilities: Floats = np.minimum(np.bincount(self.classes, problem.data[problem.support]), 1.0)
        self.size = len(kept)
        self.loss = problem.loss[:, self.outcomes]
        self.table = LossTable(self.loss, self.probabilities)
        self.gaps_per_count = (problem.population_risks[:, None] - self.loss) / self.n
        self.scale = _common_denominator(self.loss, 2**52 // self.n)
        """The losses are whole multiples of 1/scale, so their totals are exact; None if they are not."""
        self.units: Floats = self.loss if self.scale is None else np.rint(self.loss * self.scale)
        self.excess_units: Floats = self.units - self.units.min(axis=0)
        self.unit = 1 / (self.n * (self.scale or 1))
        """The empirical risk for which a total of 1 stands."""
        self.tie = TIE * problem.largest_loss / self.unit
        self.most_excess = None if self.scale is None else self.n * int(self.excess_units.max())

    @property
    def type_count(self) -> int | None:
        """None where there are more than 10^300."""
        parts = min(self.n, self.size - 1)
        total = self.n + self.size - 1
        too_many = math.lgamma(total + 1) - math.lgamma(parts + 1) - math.lgamma(total - parts + 1) > 690
        return None if too_many else math.comb(total, parts)

    def dataset_work(self, posterior_work: float | None = None) -> float:
        """The work of visiting one dataset, in cells."""
        hypotheses = len(self.loss)
        posterior = self.problem.algorithm.work(self.problem) if posterior_work is None else posterior_work
        return 4 + posterior + self.size * (0.5 + hypotheses / 100)

    @lazy
    def _log_weights(self) -> Floats:
        return log_poisson(np.arange(self.n + 1), self.n * self.probabilities[:, None]).ravel()

    @lazy
    def log_normaliser(self) -> float:
        return float(log_poisson(self.n, self.n))

    def log_masses(self, counts: Integers) -> Floats:
        """The multinomial probability of each column of `counts`."""
        if self.size * self.n <= _TABLE_CELLS:
            terms = self._log_weights[counts + (self.n + 1) * np.arange(self.size)[:, None]]
        else:
            terms = log_poisson(counts, self.n * self.probabilities[:, None])
        masses: Floats = terms.sum(axis=0) - self.log_normaliser
        return masses


def _common_denominator(values: Floats, largest_numerator: int) -> int | None:
    largest, scale = float(np.abs(values).max()), 1
    while scale * largest <= largest_numerator:
        scaled = values * scale
        misses = np.abs(scaled - np.rint(scaled))
        if misses.max() <= 4e-16 * largest * scale:
            return scale
        factor = Fraction(float(scaled.flat[misses.argmax()])).limit_denominator(10**7).denominator
        if factor == 1:
            break
        scale *= factor
    return None
