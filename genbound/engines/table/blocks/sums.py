"""Reductions that add something up over the datasets."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from genbound.engines.table.blocks.block import Block, Reference
from genbound.engines.table.blocks.plan import Reduction
from genbound.numerics import Floats
from genbound.numerics.logspace import log_matmul, log_of, log_row_sums, power

SHARED_ORDERS = 16
"""The highest of the usual orders. Up to it, a cell that underflows cannot move a norm by 1e-13."""


class Sum(Reduction[Floats]):
    def merge(self, earlier: Floats, later: Floats) -> Floats:
        return earlier + later


class LogSum(Reduction[Floats]):
    def merge(self, earlier: Floats, later: Floats) -> Floats:
        return np.logaddexp(earlier, later)


@dataclass(frozen=True)
class Moments(Sum):
    """The sums of `statistic(block, *arguments)` and of its square; its last axis runs over datasets."""

    statistic: Callable[..., Floats]
    arguments: tuple[object, ...] = ()

    def of(self, block: Block) -> Floats:
        values = self.statistic(block, *self.arguments)
        with np.errstate(over="ignore"):
            return np.stack([values @ block.mass, np.vecdot(values * block.mass, values)])


@dataclass(frozen=True)
class LargestDivergence(Reduction[float]):
    reference: Reference

    def of(self, block: Block) -> float:
        return float(block.divergences(self.reference).max())

    def merge(self, earlier: float, later: float) -> float:
        return max(earlier, later)


class _Powers:
    """Those of an array over its `scale`, so that none overflows. The usual orders share their factors."""

    def __init__(self, ratios: Floats, log_scale: Floats) -> None:
        self.log_scale = log_scale
        self._found = {1.0: ratios}

    @classmethod
    def of(cls, sizes: Floats) -> "_Powers":
        """Scaled by their largest. It writes over `sizes`."""
        largest = sizes.max()
        return cls(np.divide(sizes, largest or 1, out=sizes), log_of(largest))

    def __getitem__(self, order: float) -> Floats:
        if order not in self._found:
            if order % 2 == 0 and order <= SHARED_ORDERS:
                self._found[order] = np.square(self[order / 2])
            elif order in (0.25, 0.5):
                self._found[order] = np.sqrt(self[2 * order])
            elif order in (1.25, 1.5, 3):
                self._found[order] = self[1] * self[order - 1]
            else:
                self._found[order] = power(self[1], order)
        return self._found[order]

    def log_sum(self, order: float, weights: Floats, log_weights: Callable[[], Floats]) -> Floats:
        return log_row_sums(
            np.array([np.vdot(weights, self[order])]),
            order * self.log_scale,
            lambda _: (log_weights() + order * (log_of(self[1]) + self.log_scale)).reshape(1, -1),
        )


@dataclass(frozen=True)
class DensityPower(LogSum):
    """log E |ι − centre|^order."""

    reference: Reference
    centre: float
    order: float

    def of(self, block: Block) -> Floats:
        block = block.pooled if self.order <= SHARED_ORDERS else block.pooled.in_full
        cells = block.cells

        def swings() -> _Powers:
            found = block.densities(self.reference) - self.centre
            return _Powers.of(np.abs(found, out=found))

        powers = block.shared(("swings", self.reference, self.centre), swings)
        weights = block.shared(
            "relative joint", lambda: cells.probability * cells.of_datasets(block.relative_mass)
        )
        return block.heaviest + powers.log_sum(
            self.order, weights, lambda: cells.log + cells.of_datasets(block.log_mass - block.heaviest)
        )


@dataclass(frozen=True)
class DivergencePower(LogSum):
    """log E D^order."""

    reference: Reference
    order: float

    def of(self, block: Block) -> Floats:
        block = block.pooled
        powers = block.shared(
            ("powers of D", self.reference), lambda: _Powers.of(block.divergences(self.reference).copy())
        )
        return block.heaviest + powers.log_sum(
            self.order, block.relative_mass, lambda: block.log_mass - block.heaviest
        )


@dataclass(frozen=True)
class PosteriorPower(LogSum):
    """log E P(w|S)^order for each hypothesis. Cells that underflow are left out: I_α cannot feel them."""

    order: float

    def of(self, block: Block) -> Floats:
        block = block.pooled
        cells = block.cells

        def ratios() -> _Powers:
            peaks = cells.largest(cells.probability, 0)
            return _Powers(cells.probability / np.where(peaks > 0, peaks, 1)[cells.rows], log_of(peaks))

        powers = block.shared("ratios", ratios)
        return log_row_sums(
            cells.summed(powers[self.order], block.relative_mass),
            self.order * powers.log_scale + block.heaviest,
            lambda rows: self.order * block.posterior.log[rows] + block.log_mass,
        )


@dataclass(frozen=True)
class DensityGrowth(Sum):
    """For each hypothesis, the mean of exp(rate · ι) − 1 over the datasets, given that it is chosen."""

    reference: Reference
    rate: float

    def of(self, block: Block) -> Floats:
        block = block.pooled
        cells = block.cells
        densities = np.where(cells.log > -np.inf, block.densities(self.reference), -np.inf)
        given = np.exp(densities + cells.of_datasets(block.log_mass))
        return cells.summed(given * np.expm1(self.rate * densities), np.ones(len(block.log_mass)))


@dataclass(frozen=True)
class SampleJoint(LogSum):
    """log P(Z_i = z, W = w): a row per outcome, or per position and outcome where order matters.

    Unless it is wanted `in_full`, an entry may lose what is below 1e-17 of its row's total, which no measure
    of the channel can feel.
    """

    in_full: bool

    def of(self, block: Block) -> Floats:
        if self.in_full or block.datasets.alphabet.is_ordered or not block.has_narrow_masses:
            return log_matmul(block.datasets.log_frequencies, (block.posterior.log + block.log_mass).T)
        return np.asarray(log_of(block.by_sample) + block.heaviest)


@dataclass(frozen=True)
class SampleTotals(Sum):
    """P(Z_J = z, W = w) for a uniform position J, a row per class of outcomes."""

    def of(self, block: Block) -> Floats:
        return block.by_sample * math.exp(block.heaviest)
