"""The first pass: the law P_W of the hypothesis, and the extremes of each one's posterior."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from genbound.algorithms.witnesses import edge_counts
from genbound.engines.blocks.block import Block, Reference
from genbound.engines.blocks.plan import Reduction
from genbound.engines.blocks.uncertainty import Uncertainty
from genbound.numerics import Floats, Integers
from genbound.numerics.divergence import kl_terms
from genbound.numerics.logspace import log_normalised, log_row_sums, log_sum
from genbound.numerics.span import Span
from genbound.problems.finite import Problem


class Surveyed(NamedTuple):
    """Per hypothesis, in logarithms."""

    mass: Floats
    peak: Floats
    trough: Floats
    positive_trough: Floats


@dataclass(frozen=True)
class Survey(Reduction[Surveyed]):
    def of(self, block: Block) -> Surveyed:
        log, probability = block.posterior
        mass = log_row_sums(
            probability @ block.relative_mass,
            np.where(block.peaks == -np.inf, -np.inf, block.heaviest),
            lambda rows: log[rows] + block.log_mass,
        )
        trough = log.min(axis=1)
        return Surveyed(
            mass, block.peaks, trough, block.finite_log.min(axis=1) if -np.inf in trough else trough
        )

    def merge(self, earlier: Surveyed, later: Surveyed) -> Surveyed:
        joins = np.logaddexp, np.maximum, np.minimum, np.minimum
        return Surveyed(*(join(*pair) for join, *pair in zip(joins, earlier, later, strict=True)))


@dataclass(frozen=True)
class Marginal:
    """What is known of each hypothesis, in logarithms."""

    law: Span
    peak: Span
    """The largest P(w|s) over possible datasets."""
    trough: Span
    positive_trough: Span
    density_cap: float
    """ι(w,s) ≤ log 1/P(s), so no information density is above this."""
    reference: Reference
    """The law against which later passes measure. It is fixed before they see any dataset."""
    ends: tuple[Reference, Reference]
    """References that give a lower and an upper bound on every information density."""

    @property
    def possible(self) -> Integers:
        return np.flatnonzero(self.peak.high > -np.inf)

    @property
    def largest_density(self) -> float:
        """The most that a density or a divergence against `reference` can be."""
        return max(0.0, float((self.peak.high[self.possible] - self.reference.log[self.possible]).max()))

    @property
    def reference_divergence(self) -> float:
        """At least KL(P_W ‖ reference)."""
        return float(self.law.distance_to(Span.of(self.reference.log), kl_terms).high.sum())

    def drift(self, order: float) -> float:
        """At least the `order`-norm under P_W of log(P_W/reference), by which the densities are off."""
        if self.law.is_exact:
            return 0.0
        log = self.reference.log[self.possible]
        low, high = self.law.low[self.possible], self.law.high[self.possible]
        if order == math.inf:
            return float(np.maximum(high - log, log - low).max())
        # p |log p/q|^m is largest at the upper end or, below q, at p = q e^−m.
        candidates = np.stack([high, np.clip(log - order, low, high)])
        with np.errstate(divide="ignore"):
            terms = (candidates + order * np.log(np.abs(candidates - log))).max(axis=0)
        return math.exp(log_sum(terms) / order)


def exact_marginal(seen: Surveyed) -> Marginal:
    # A mean lies between the extremes. Holding it there makes ι exactly 0 where the data are ignored.
    law = np.clip(log_normalised(seen.mass, axis=0), seen.trough, seen.peak)
    reference = Reference(law)
    extremes = Span.of(seen.peak), Span.of(seen.trough), Span.of(seen.positive_trough)
    return Marginal(Span.of(law), *extremes, math.inf, reference, (reference, reference))


def enclosed_marginal(
    problem: Problem, seen: Surveyed, uncertainty: Uncertainty, weigh: Callable[[Integers], Block]
) -> Marginal:
    """Extremes lie among the datasets not visited, so their outer ends come from the algorithm's structure.

    Their inner ends come from datasets really evaluated, among them witnesses that `weigh` makes a block of.
    """
    visited, witnessed = seen.mass, np.full_like(seen.mass, -np.inf)

    def witness(counts: Integers) -> None:
        nonlocal seen, witnessed
        found = Survey().of(weigh(np.unique(counts, axis=1)))
        seen, witnessed = Survey().merge(seen, found), np.maximum(witnessed, found.mass * (1 + 1e-9) - 1e-9)

    if problem.algorithm.depends_on != "order":
        witness(edge_counts(problem))
    reach = problem.algorithm.reach(problem, seen.peak)
    if reach.witnesses is not None:
        witness(reach.witnesses)

    peak = Span.around(seen.peak, seen.peak, np.maximum(reach.ceiling, seen.peak))
    trough = Span.around(np.minimum(reach.floor, seen.trough), seen.trough, seen.trough)
    least = seen.positive_trough
    positive_trough = Span.around(np.minimum(reach.positive_floor, least), least, least)
    law = uncertainty.log_mean(visited, peak.high, among=len(visited))
    law = law.within(np.maximum(witnessed, trough.low), peak.high)
    # Lifted toward the upper end, so that a hypothesis never seen still has a finite density.
    reference = Reference(log_normalised(np.maximum(law.value, law.high - math.log(8)), axis=0))
    cap = -problem.n * math.log(problem.data[problem.support].min())
    ends = Reference(law.high, is_law=False), Reference(law.low, is_law=False, cap=cap)
    return Marginal(law, peak, trough, positive_trough, cap, reference, ends)
