"""The generalization error and the two risks whose difference it is."""

import math
from collections.abc import Callable

import numpy as np

from genbound.engines.blocks.block import Block
from genbound.engines.blocks.context import Context
from genbound.engines.blocks.plan import Plan, at_once
from genbound.engines.blocks.sums import Moments
from genbound.numerics import Floats
from genbound.problems.finite import Problem
from genbound.results.report import Figure

_ROUNDING = 1e-15
_NEGLIGIBLE = 1e-18


def _mean_gaps(block: Block, _: Problem) -> Floats:
    return block.mean_gaps


def _population_risks(block: Block, problem: Problem) -> Floats:
    return problem.population_risks @ block.posterior.probability


def _empirical_risks(block: Block, _: Problem) -> Floats:
    return block.averaged(block.datasets.risks)


def gap_limits(problem: Problem) -> tuple[float, float]:
    gaps = problem.population_risks[:, None] - problem.possible_loss
    return float(gaps.min()), float(gaps.max())


def _mean(
    context: Context, statistic: Callable[[Block, Problem], Floats], floor: float, ceiling: float
) -> Plan[Figure]:
    moments = yield from context.need(Moments(statistic, (context.problem,)))
    mean = context.uncertainty.mean(moments, floor, ceiling).within(floor, ceiling)
    rounding = _ROUNDING * context.problem.largest_loss
    if not context.is_exact:
        return context.figure(mean.widened(rounding))
    # What is left when terms cancel to their last digit is noise, and would print as if it were a result.
    cancelled = abs(mean.value) < _ROUNDING * math.sqrt(moments[1])
    return Figure.rounded(0.0 if cancelled else float(mean.value), rounding)


def generalization_error(context: Context) -> Plan[Figure]:
    if (context.marginal.peak.high == context.marginal.trough.low).all():
        # The algorithm ignores its data. Summing would leave noise where every bound is exactly 0.
        return at_once(Figure.exact(0))
    problem = context.problem
    floor, ceiling = gap_limits(problem)
    if not context.is_exact:
        # By Hoeffding's inequality no gap is beyond `reach`, but for a chance the rounding margin covers.
        # At large n that is far inside the losses' range, which would otherwise set the interval's width.
        reach = problem.loss_range * math.sqrt(
            math.log(2 * len(problem.loss) / _NEGLIGIBLE) / (2 * problem.n)
        )
        floor, ceiling = max(floor, -reach), min(ceiling, reach)
    return _mean(context, _mean_gaps, floor, ceiling)


def population_risk(context: Context) -> Plan[Figure]:
    risks = context.problem.population_risks
    return _mean(context, _population_risks, float(risks.min()), float(risks.max()))


def empirical_risk(context: Context) -> Plan[Figure]:
    loss = context.problem.possible_loss
    return _mean(context, _empirical_risks, float(loss.min()), float(loss.max()))


def rescaled_risk(problem: Problem, risk: Figure, *, from_above: bool) -> Figure:
    """The empirical risk's distance from the least loss, or from the largest, as a share of the range."""
    assert risk.value is not None, "every engine gives the empirical risk"
    end = problem.possible_loss.max() if from_above else problem.possible_loss.min()
    known = np.clip(
        [risk.low, risk.high, risk.value], problem.possible_loss.min(), problem.possible_loss.max()
    )
    low, high, value = np.minimum(np.abs(known - end) / (problem.loss_range or 1), 1)
    return Figure.between(low, high, risk.kind, value)


def risk_above_least(context: Context) -> Plan[Figure]:
    return rescaled_risk(context.problem, (yield from empirical_risk(context)), from_above=False)


def risk_below_largest(context: Context) -> Plan[Figure]:
    return rescaled_risk(context.problem, (yield from empirical_risk(context)), from_above=True)
