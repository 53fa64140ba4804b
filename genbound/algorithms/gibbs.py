"""The Gibbs algorithm: P(w|s) ∝ Q(w) exp(−L(w,s)/λ), with the temperature λ on the mean loss."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from genbound.algorithms.gibbs_peaks import peaks_of, tangent_at
from genbound.algorithms.laws import check_size, optional_law, or_uniform
from genbound.algorithms.linear import gibbs_form
from genbound.algorithms.witnesses import nearest_counts
from genbound.errors import InputError
from genbound.numerics import Flags, Floats, Integers
from genbound.numerics.concentration import usual_deviations
from genbound.numerics.divergence import exp_remainder
from genbound.numerics.logspace import log_normalised, log_of, log_sum
from genbound.problems.finite import Algorithm, Datasets, Problem, Reach, Usual
from genbound.problems.gaussian_mean import GaussianMean, LinearForm
from genbound.problems.posterior import MOSTLY_ZEROS, ListedCells, Posterior, SparsePosterior

COLDEST = 1e-100
_CLIMBING_WORK = 3e8
_AT_ITS_PEAK = 1e-13
"""A ceiling this close to a value that is reached cannot be lowered by a digit that shows."""
_CHUNK = 1 << 20
_UNDERFLOW = -600
"""No sum can feel a weight below e to this. Even a 16-norm moves by less than 1e-13."""
_LONGEST_TABLE = 1 << 17


class Gibbs(Algorithm):
    depends_on = "risks"
    temperature: float
    is_tabulated = False

    def __init__(self, temperature: float, prior: ArrayLike | None = None) -> None:
        if not temperature >= COLDEST:
            raise InputError(
                f"the temperature is {temperature:g}",
                f"Give one of at least {COLDEST:g}; for temperature 0, use the algorithm erm.",
                "algorithm.temperature",
            )
        self.temperature = float(temperature)
        self.prior = optional_law(prior, "algorithm.prior")

    def describe(self) -> str:
        return f"Gibbs, temperature {self.temperature:g}"

    def check(self, problem: Problem) -> None:
        check_size(self.prior, problem, "algorithm.prior")

    def linear_form(self, problem: GaussianMean) -> LinearForm:
        if self.prior is not None:
            raise InputError(
                "the hypotheses are all points, not a list", "Use NormalGibbs.", "algorithm.prior"
            )
        return gibbs_form(problem, self.temperature)

    def posterior(self, problem: Problem, datasets: Datasets) -> Posterior:
        steps, unit, most_steps = datasets.excess_risks(None if self.prior is None else self.prior > 0)
        slope = -unit / self.temperature
        is_tabled = (
            self.prior is None and most_steps is not None and most_steps < min(steps.size, _LONGEST_TABLE)
        )
        logits = steps * slope
        if self.prior is not None:
            logits += log_of(self.prior)[:, None]
            logits -= logits.max(axis=0)
        if problem.loss_range / self.temperature > -_UNDERFLOW:
            return _cold(logits)
        if is_tabled:
            return _normalised(
                logits, _exponentials(slope, most_steps).take(steps.astype(np.intp), mode="clip")
            )
        return _normalised(logits, np.exp(logits))

    def candidates(self, problem: Problem) -> Flags:
        return or_uniform(self.prior, problem) > 0

    def _energy(self, problem: Problem) -> Floats:
        """ℓ/λ less the leader's, and 0 for a hypothesis of prior 0, whose losses play no part."""
        table = problem.table
        excess = (table.units - table.units[problem.leader]) * self.candidates(problem)[:, None]
        energy: Floats = excess / (table.scale * self.temperature)
        return energy

    def usual(self, problem: Problem) -> Usual:
        """P(w|s) = Q(w) e^x(w) / Σ_v Q(v) e^x(v), where Q is the posterior at the true risks.

        Here x(w) is gen(w,s)/λ less its mean under Q, and usually within Bernstein's limits. Since that mean
        is 0, the denominator is at least 1 and exceeds 1 only by terms of second order.
        """
        data, energy = problem.data[problem.support], self._energy(problem)
        centre = log_normalised(log_of(or_uniform(self.prior, problem)) - energy @ data, axis=0)
        law, gaps = np.exp(centre), problem.gaps / self.temperature
        rounding = 1e-14 * (1 + np.abs(energy) @ data) + problem.table.doubt.max(axis=1) / self.temperature
        swing, unsure = usual_deviations(gaps - law @ gaps, data, problem.n) + rounding, law @ rounding
        growth = np.where(swing < 30, np.log1p(exp_remainder(np.minimum(swing, 30))), swing)
        least_total = max(-unsure, (centre - swing).max())
        most_total = min(log_sum(centre + growth) + unsure, log_sum(centre + swing))
        return Usual(centre - swing - most_total, np.minimum(centre + swing - least_total, 0))

    def _at_corners(self, problem: Problem) -> Floats:
        """log P(w|s) on each dataset of one outcome."""
        log_prior = log_of(or_uniform(self.prior, problem))
        return log_normalised(log_prior[:, None] - self._energy(problem), axis=0)

    def rough_reach(self, problem: Problem) -> Reach:
        floor = self._at_corners(problem).min(axis=1)
        return Reach(log_of(self.candidates(problem)), floor, floor)

    def reach(self, problem: Problem, seen: Floats) -> Reach:
        """log P(w|s) is concave in the outcomes' frequencies.

        So it is least at a dataset of one outcome, and it lies below its tangent plane at any point. The
        tangent at the best point that an optimiser finds is a valid ceiling however poor that point is.
        """
        log_prior = log_of(or_uniform(self.prior, problem))
        energy = self._energy(problem)
        at_corners = self._at_corners(problem)
        hypotheses, outcomes = energy.shape
        floor = at_corners.min(axis=1)
        peaks = np.zeros((hypotheses, outcomes))
        peaks[np.arange(hypotheses), at_corners.argmax(axis=1)] = 1
        ceiling = log_of(log_prior > -np.inf)
        wanted = np.flatnonzero(log_prior > -np.inf)
        if hypotheses**2 * outcomes <= _CLIMBING_WORK:
            ceiling[wanted] = _tangent_ceilings(wanted, peaks[wanted], log_prior, energy)
        unsettled = wanted[ceiling[wanted] > at_corners.max(axis=1)[wanted] + _AT_ITS_PEAK]
        if unsettled.size and hypotheses * (outcomes**3 + 30 * hypotheses * outcomes + 3e4) < _CLIMBING_WORK:
            peaks[unsettled] = peaks_of(unsettled, log_prior, energy)
            found = _tangent_ceilings(unsettled, peaks[unsettled], log_prior, energy)
            ceiling[unsettled] = np.minimum(ceiling[unsettled], found)
        return Reach(ceiling, floor, floor, nearest_counts(problem, peaks.T))


def _normalised(logits: Floats, weights: Floats) -> Posterior:
    """It writes over both."""
    total = weights.sum(axis=0)
    weights *= 1 / total
    logits -= np.log(total)
    return Posterior(logits, weights)


def _cold(logits: Floats) -> Posterior:
    """Weights near underflow are taken as 0, as arithmetic on them is many times slower. Their logs stay."""
    is_felt = logits > _UNDERFLOW
    if np.count_nonzero(is_felt) > MOSTLY_ZEROS * is_felt.size:
        weights = np.maximum(logits, _UNDERFLOW)
        np.exp(weights, out=weights)
        weights *= is_felt
        return _normalised(logits, weights)
    cells = ListedCells.where(is_felt)
    weights = np.exp(cells.of_table(logits))
    total = cells.totals(weights)
    logits -= np.log(total)
    cells.log = cells.of_table(logits)
    cells.probability = weights / cells.of_datasets(total)
    return SparsePosterior(cells, logits)


@lru_cache(maxsize=2)
def _exponentials(slope: float, most_steps: int) -> Floats:
    """Looking a weight up is three times faster than exp, which is otherwise the largest cost of a pass."""
    table: Floats = np.exp(np.arange(most_steps + 1) * slope)
    return table


def _tangent_ceilings(wanted: Integers, frequencies: Floats, log_prior: Floats, energy: Floats) -> Floats:
    """The highest point of each hypothesis's tangent plane at its own row of frequencies, rounded up."""
    sizes = np.abs(energy)
    ceilings = []
    for rows in np.array_split(np.arange(len(wanted)), 1 + len(wanted) * len(energy) // _CHUNK):
        tangent = tangent_at(wanted[rows], frequencies[rows], log_prior, energy)
        height = tangent.log_posterior[np.arange(len(rows)), wanted[rows]]
        rounding = 2e-15 * (sizes[wanted[rows]] + np.exp(tangent.log_posterior) @ sizes).max(axis=1)
        ceilings.append(np.minimum(height + tangent.promise + rounding, 0))
    return np.concatenate(ceilings)
