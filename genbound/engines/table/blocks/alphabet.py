"""The outcomes as an engine sees them: the possible ones, merged where the algorithm sees no difference."""

import math
from functools import lru_cache

import numpy as np

from genbound.engines.table.losses.least_risks import CloseCalls
from genbound.engines.table.losses.table import LossTable
from genbound.numerics import Floats, Integers
from genbound.numerics.distinct import distinct_rows, may_repeat_a_column
from genbound.numerics.lazy import lazy
from genbound.numerics.poisson import log_poisson
from genbound.problems.finite import Problem
from genbound.problems.losses import LARGEST_WHOLE

_TABLE_CELLS = 1_000_000
# The table of weights reaches this many deviations from each mean, past which a weight is below 1e-300.
_TABLE_REACH = 40


@lru_cache
def _log_normaliser(n: int) -> float:
    return float(log_poisson(n, n))


class Alphabet:
    """Losses are added in the table's units, which is exact where they are whole and not too large."""

    def __init__(self, problem: Problem, *, merge: bool = True, n: int | None = None) -> None:
        """`n` is the size of its datasets, if that is not the problem's."""
        self.problem, self.n, table = problem, n or problem.n, problem.table
        self.is_ordered = problem.algorithm.depends_on == "order"
        kept = self.classes = np.arange(len(problem.support))
        # Sorting many columns is slow, and a quick look shows that most tables have none to merge.
        is_wide = len(kept) > len(problem.loss)
        may_merge = merge and problem.algorithm.depends_on == "risks"
        if may_merge and (not is_wide or may_repeat_a_column(problem.possible_loss)):
            firsts, classes = distinct_rows(problem.possible_loss.T)
            if len(firsts) < len(kept):
                kept, self.classes = firsts, classes
        self._kept = kept
        self.outcomes: Integers = problem.support[kept]
        """For each class, the position of one of its outcomes in the problem."""
        self.probabilities: Floats = np.minimum(np.bincount(self.classes, problem.data[problem.support]), 1.0)
        self.size, self.hypotheses = len(kept), len(problem.loss)
        self.means = self.n * self.probabilities[:, None]
        self.table = LossTable(problem.table, self.probabilities, self._kept, problem.line)
        self.gaps_per_count = self.on_classes(problem.gaps) / self.n
        self.units = self.on_classes(table.units)
        self.excess_units: Floats = self.units - self.units[problem.leader]
        """Measured from the leader's row, so that neither a common offset nor a huge row costs digits."""
        least = self.units.min(axis=1, keepdims=True)
        self.least_excess: Floats = least - least[problem.leader]
        self.unit = 1 / (self.n * table.scale)
        """The empirical risk for which a total of 1 stands."""
        is_whole = (self.excess_units == np.rint(self.excess_units)).all(axis=1)
        self._has_exact_totals = is_whole & (
            2 * self.n * np.abs(self.excess_units).max(axis=1) <= LARGEST_WHOLE
        )
        self.most_excess = (
            self.n * int(np.ptp(self.excess_units, axis=0).max()) if self._has_exact_totals.all() else None
        )
        """The most by which two totals can differ, if all are exact whole numbers."""

    @property
    def is_merged(self) -> bool:
        return len(self._kept) < len(self.classes)

    def on_classes(self, table: Floats) -> Floats:
        """The columns of a table over the possible outcomes that stand for the classes."""
        return table.take(self._kept, axis=1) if self.is_merged else table

    @lazy
    def doubt(self) -> Floats:
        """What a sample of each class adds to the error of each empirical risk, times n.

        That is the doubt in the loss itself, and the rounding of totals that are not exact.
        """
        rounding = (3 + math.log2(self.size)) * 2.0**-53 * np.abs(self.excess_units) * self.unit * self.n
        rounding[self._has_exact_totals] = 0
        return np.asarray(self.on_classes(self.problem.table.doubt) + rounding)

    @property
    def has_exact_ties(self) -> bool:
        """Whether two totals come out equal just where their risks tie."""
        return self.most_excess is not None and self.problem.table.is_whole_as_typed

    @lazy
    def tie_reach(self) -> Floats:
        """What a sample of each class adds to the units by which a total may be off, for a tie."""
        table = self.problem.table
        return (2 * self.doubt + self.on_classes(table.tie_reach)) * table.scale

    @lazy
    def close_calls(self) -> CloseCalls:
        return CloseCalls(self.on_classes(self.problem.possible_loss))

    @lazy
    def type_count(self) -> int | None:
        """None where there are more than 10^300."""
        parts = min(self.n, self.size - 1)
        total = self.n + self.size - 1
        too_many = math.lgamma(total + 1) - math.lgamma(parts + 1) - math.lgamma(total - parts + 1) > 690
        return None if too_many else math.comb(total, parts)

    def dataset_work(self, posterior_work: float | None = None) -> float:
        """The work of visiting one dataset, in cells."""
        posterior = self.problem.algorithm.work(self.problem) if posterior_work is None else posterior_work
        return 4 + posterior + self.size * (0.5 + self.hypotheses / 100)

    @lazy
    def _tabled_weights(self) -> tuple[Integers, Floats] | None:
        """The least count in each class's table, and the Poisson weights from it on; None if too many."""
        reach = math.ceil(_TABLE_REACH * math.sqrt(self.means.max()))
        width = self.n + 1 if self.size * self.n <= _TABLE_CELLS else 2 * reach
        if self.size * (width - 1) > _TABLE_CELLS:
            return None
        least = np.clip(self.means.astype(np.int64) - reach, 0, max(self.n + 1 - width, 0))
        return least, log_poisson(least + np.arange(width), self.means)

    @property
    def log_normaliser(self) -> float:
        return _log_normaliser(self.n)

    def log_masses(self, counts: Integers) -> Floats:
        """The multinomial probability of each column of `counts`, as a product of Poisson probabilities."""
        if self._tabled_weights:
            least, weights = self._tabled_weights
            places, width = counts - least, weights.shape[1]
            if width > self.n or (places.min() >= 0 and places.max() < width):
                places += width * np.arange(self.size)[:, None]
                return np.asarray(weights.take(places, mode="clip").sum(axis=0) - self.log_normaliser)
        return np.asarray(log_poisson(counts, self.means).sum(axis=0) - self.log_normaliser)
