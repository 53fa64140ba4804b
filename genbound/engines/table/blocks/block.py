"""A block of weighted datasets with their posteriors, and the arrays that reductions share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from genbound.engines.table.blocks.datasets import Counted
from genbound.numerics import Floats
from genbound.numerics.divergence import kl_of_columns, kl_terms
from genbound.numerics.lazy import lazy
from genbound.numerics.logspace import log_sums_by
from genbound.problems.posterior import ListedCells, Posterior, RepeatingPosterior
from genbound.sides import Side, on_side

T = TypeVar("T")

SMALL_DIVERGENCE = 1e-4
"""Summing p log(p/q) leaves an error near 1e-15, which would show in a smaller divergence than this."""
_LEAST_LOG = -650


@dataclass(frozen=True, eq=False)
class Reference:
    """A stand-in for log P_W: the law itself, or one of the two ends between which it lies."""

    log: Floats
    careful_below: float = SMALL_DIVERGENCE
    """A divergence from it that is below this is summed again, with more care."""
    cap: float = np.inf
    """A known limit on the information density, for an end that may be −∞."""


class Block:
    """Arrays are over the datasets or over the `cells`. Reductions must not write to them."""

    def __init__(
        self,
        datasets: Counted,
        log_mass: Floats,
        posterior: Posterior,
        dear_divergences: dict[Reference, Floats] | None = None,
    ) -> None:
        """`dear_divergences` outlives the block, and holds those that had to be summed with care."""
        self._dear_divergences = {} if dear_divergences is None else dear_divergences
        self.datasets = datasets
        self.log_mass = log_mass
        self.posterior = posterior
        self.cells = posterior.cells
        self._shared: dict[Hashable, Any] = {}

    @property
    def in_full(self) -> "Block":
        """For what even a cell that underflows may move: extremes, and fast-growing functions."""
        if (posterior := self.posterior.in_full) is self.posterior:
            return self
        return self.shared("full block", lambda: Block(self.datasets, self.log_mass, posterior))

    @property
    def pooled(self) -> "Block":
        """For what reads only the posterior: the datasets that share one, as one with all their mass.

        Its `datasets` are still those of the whole block, so neither they nor the gaps may be read from it.
        """
        if not isinstance(posterior := self.posterior, RepeatingPosterior):
            return self

        def compute() -> Block:
            return Block(self.datasets, log_sums_by(posterior.which, self.log_mass), posterior.distinct)

        return self.shared("pooled block", compute)

    def for_each_dataset(self, of_pooled: Floats) -> Floats:
        """From an array with an entry for each dataset of the `pooled` block."""
        return (
            of_pooled.take(self.posterior.which)
            if isinstance(self.posterior, RepeatingPosterior)
            else of_pooled
        )

    def shared(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._shared:
            self._shared[key] = compute()
        value: T = self._shared[key]
        return value

    @lazy
    def mass(self) -> Floats:
        return np.exp(self.log_mass)

    @lazy
    def heaviest(self) -> float:
        return float(self.log_mass.max())

    @lazy
    def relative_mass(self) -> Floats:
        """Each dataset's mass over the heaviest one's, which stays in range where `mass` underflows."""
        logs = self.log_mass - self.heaviest
        if self.has_narrow_masses:
            return np.exp(logs)
        # Far below 1 the exponential is slow, and a sum that such terms matter to is redone in logarithms.
        return np.asarray(np.exp(np.maximum(logs, _LEAST_LOG)) * (logs > _LEAST_LOG))

    @lazy
    def has_narrow_masses(self) -> bool:
        """Whether no dataset's relative mass is near underflow."""
        return bool(self.log_mass.min() - self.heaviest > _LEAST_LOG)

    @lazy
    def joint(self) -> Floats:
        return self.cells.probability * self.cells.of_datasets(self.mass)

    @lazy
    def has_impossible_cells(self) -> bool:
        return bool(self.cells.log.min() == -np.inf)

    @lazy
    def finite_log(self) -> Floats:
        """log P(w|s), with 0 in impossible cells, so that weighting them by 0 gives no NaN."""
        log = self.cells.log
        return np.where(log == -np.inf, 0.0, log) if self.has_impossible_cells else log

    @lazy
    def gaps(self) -> Floats:
        return self.cells.of_table(self.datasets.gaps)

    def gaps_on(self, side: Side) -> Floats:
        return self.shared(("gaps", side), lambda: on_side(self.gaps, side))

    @lazy
    def mean_gaps(self) -> Floats:
        return self.cells.averaged(self.gaps)

    def mean_of(self, by_hypothesis: Floats) -> Floats:
        """Each dataset's mean, over its posterior, of a number for each hypothesis."""
        return self.cells.averaged(by_hypothesis[self.cells.rows])

    @lazy
    def by_sample(self) -> Floats:
        """This block's share of P(Z_J = z, W = w), a row per class, over its heaviest dataset's mass."""
        return np.asarray((self.datasets.frequencies * self.relative_mass) @ self.posterior.probability.T)

    def densities(self, reference: Reference) -> Floats:
        """ι(w, s); finite but meaningless in impossible cells."""

        def compute() -> Floats:
            if reference.cap < np.inf:
                found = self.finite_log - reference.log[self.cells.rows]
                return np.asarray(np.minimum(found, reference.cap, out=found))
            return self.finite_log - np.where(reference.log == -np.inf, 0.0, reference.log)[self.cells.rows]

        return self.shared(("densities", reference), compute)

    def divergences(self, reference: Reference) -> Floats:
        """D(s)."""

        def compute() -> Floats:
            if self.pooled is not self:
                return self.for_each_dataset(self.pooled.divergences(reference))
            if reference in self._dear_divergences:
                return self._dear_divergences[reference]
            rough = np.maximum(self.cells.averaged(self.densities(reference)), 0)
            is_dear = np.count_nonzero(rough < reference.careful_below) > rough.size / 4
            found = self.with_care(rough, reference)
            if is_dear:
                self._dear_divergences[reference] = found
            return found

        return self.shared(("divergences", reference), compute)

    def with_care(self, rough: Floats, reference: Reference) -> Floats:
        """KL(P(·|s) ‖ reference) from a rough sum of each, the small ones summed again as `kl_terms` does.

        A hypothesis whose cell is not listed adds its whole weight. Where the divergence is small every heavy
        hypothesis is listed, so those weights are what the listed light ones leave of all the light ones.
        """
        cells = self.cells
        if not isinstance(cells, ListedCells):
            return resummed(rough, cells.log, reference.log[:, None], reference.careful_below)
        if not (is_small := rough < reference.careful_below).any():
            return rough
        weights = np.exp(reference.log)
        light = np.where(weights < 2 * reference.careful_below, weights, 0)
        unlisted = np.maximum(light.sum() - cells.totals(light[cells.rows]), 0)
        return np.where(
            is_small, cells.totals(kl_terms(cells.log, reference.log[cells.rows])) + unlisted, rough
        )


def resummed(
    divergences: Floats,
    log_p: Floats,
    log_q: Floats,
    below: float = SMALL_DIVERGENCE,
) -> Floats:
    """The columns' KL(p‖q), given a rough sum of each: the small ones are summed again, accurately."""
    small = np.flatnonzero(divergences < below)
    # Picking columns out costs as much as summing them, so where most are small all are summed again.
    if small.size > divergences.size / 2:
        return kl_of_columns(log_p, log_q)
    if small.size:
        picked = (logs if logs.shape[1] == 1 else logs.take(small, axis=1) for logs in (log_p, log_q))
        divergences[small] = kl_of_columns(*picked)
    return divergences
