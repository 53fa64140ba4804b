"""How often a bound fails, and the mean of one that depends on the data."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from genbound.engines.blocks.block import Block, Reference
from genbound.engines.blocks.context import Context
from genbound.engines.blocks.plan import Plan, together
from genbound.engines.blocks.plans.maxima import largest_density_span
from genbound.engines.blocks.plans.tails import gap_cells, mean_gap_cells
from genbound.engines.blocks.sums import Sum
from genbound.numerics import TIE, Floats
from genbound.numerics.logspace import log_of
from genbound.numerics.span import Span
from genbound.results.report import Figure, Scenario

Pointwise = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Exceeding:
    """Asks for the probability that the scenario's gap exceeds a number between `low` and `high`."""

    scenario: Scenario
    low: float
    high: float


@dataclass(frozen=True)
class DataDependent:
    """Asks for the mean and the failure probability of a bound that is a function of D, or of ι.

    `low` and `high` are the function with its other measures at their lower and upper ends.
    """

    scenario: Scenario
    low: Pointwise
    high: Pointwise


@dataclass(frozen=True)
class _MassAbove(Sum):
    scenario: Scenario
    threshold: float

    def of(self, block: Block) -> Floats:
        gaps, mass, _ = (gap_cells if self.scenario == "single-draw" else mean_gap_cells)(block)
        if block.shared(("largest", self.scenario), gaps.max) <= self.threshold:
            return np.zeros(())
        return np.asarray(np.vdot(mass, gaps > self.threshold))


@dataclass(frozen=True)
class _MeanAndFailure(Sum):
    worth_keeping = False
    scenario: Scenario
    bound: Pointwise
    reference: Reference
    tie: float

    def of(self, block: Block) -> Floats:
        information, gaps, mass = block.shared((self.scenario, self.reference), lambda: self._cells(block))
        bounds = self.bound(information)
        mean = np.inf if bounds.max() == np.inf else mass @ bounds
        return np.array([mean, np.vdot(mass, gaps > bounds)])

    def _cells(self, block: Block) -> list[Floats]:
        if self.scenario == "pac-bayes":
            cells = block.divergences(self.reference), np.abs(block.mean_gaps) - self.tie, block.mass
        else:
            cells = block.densities(self.reference), block.gap_sizes - self.tie, block.joint
            if block.has_impossible_cells:
                possible = block.posterior.log > -np.inf
                return [array[possible] for array in cells]
        return [array.ravel() for array in cells]


def _mean_between(context: Context, least: Floats, most: Floats, ceiling: float) -> Span:
    if context.is_exact:
        return Span.of(most) if least == most else Span.around(least, most, most)
    if ceiling == np.inf:
        return Span.around(0, np.inf, np.inf)
    low, high = (context.uncertainty.log_mean(log_of(end), log_of(ceiling)) for end in (least, most))
    return Span.around(np.exp(low.low), (least + most) / 2, np.exp(high.high))


def exceeding(context: Context, question: Exceeding) -> Plan[Figure]:
    tie = TIE * context.problem.largest_loss
    least, most = yield from together(
        *(context.need(_MassAbove(question.scenario, end + tie)) for end in (question.high, question.low))
    )
    return context.figure(_mean_between(context, least, most, 1).within(0, 1))


def data_dependent(context: Context, question: DataDependent) -> Plan[tuple[Figure, Figure]]:
    tie = TIE * context.problem.largest_loss
    low, high = yield from together(
        *(
            context.need(_MeanAndFailure(question.scenario, bound, reference, tie))
            for bound, reference in zip((question.low, question.high), context.marginal.ends, strict=True)
        )
    )
    largest = largest_density_span(context.marginal).high
    ceiling = np.inf if context.is_exact else float(question.high(np.array([largest]))[0])
    mean = context.figure(_mean_between(context, low[0], high[0], ceiling))
    failure = context.figure(_mean_between(context, high[1], low[1], 1).within(0, 1))
    return Figure.between(mean.low, mean.high, mean.kind), failure
