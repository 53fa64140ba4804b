"""Measures of upper tails: the two quantiles, the divergence's shortfall and the strong converse.

An inexact engine knows each tail probability to within a slack, so it asks the same question at δ less and
more that slack, and the two answers are the ends of the figure.
"""

import math
from functools import partial

import numpy as np

from genbound.engines.table.blocks.block import Block, Reference
from genbound.engines.table.blocks.context import Context
from genbound.engines.table.blocks.histogram import Statistic, Weighted
from genbound.engines.table.blocks.plan import Plan, together
from genbound.engines.table.blocks.plans.information import mutual_span
from genbound.engines.table.blocks.refinement import SHARED_DELTA, Located, Tail, zoom_in
from genbound.engines.tails import measures
from genbound.engines.tails.law import TailLaw
from genbound.numerics import TIE, Floats
from genbound.numerics.span import Span
from genbound.results.report import Figure, Scenario
from genbound.sides import Side, on_side

_FINEST = 1e-13
"""In nats: a tenth of what an exact figure may be off by."""


def gap_cells(block: Block, scenario: Scenario, side: Side) -> Weighted:
    if scenario == "single-draw":
        return Weighted(block.gaps_on(side).ravel(), block.joint.ravel())
    return Weighted(on_side(block.mean_gaps, side), block.mass)


def density_cells(block: Block, reference: Reference) -> Weighted:
    block = block.pooled
    return Weighted(block.densities(reference).ravel(), block.joint.ravel())


def divergence_cells(block: Block, reference: Reference) -> Weighted:
    block = block.pooled
    divergences = block.divergences(reference)
    return Weighted(divergences, block.mass, divergences * block.mass)


def tolerance(context: Context, delta: float) -> float:
    """For a figure in nats: there is no point in settling it far more finely than its slack allows."""
    return _FINEST + context.uncertainty.tail_slack(delta) / delta / 10


def between(context: Context, least: Located, most: Located, estimate: Floats) -> Span:
    """From the lower end of one to the upper end of the other; exact if those are close enough."""
    low, high = float(least.span.low), float(most.span.high)
    if context.is_exact and high - low <= max(1e-12, 1e-10 * high):
        return Span.of(high)
    return Span.around(low, estimate, high)


def _quantile(context: Context, tail: Tail, level: float, delta: float, finest: float) -> Plan[Located]:
    return zoom_in(context, tail, lambda law: Located(measures.quantile(law, level)), delta, finest)


def pac_bayes_quantile(context: Context, delta: float, side: Side) -> Plan[Figure]:
    return _gap_quantile(
        context, delta, gap_tail(context, "pac-bayes", side), context.marginal.blur * context.largest_gap
    )


def single_draw_quantile(context: Context, delta: float, side: Side) -> Plan[Figure]:
    return _gap_quantile(context, delta, gap_tail(context, "single-draw", side), 0)


def gap_tail(context: Context, scenario: Scenario, side: Side) -> Tail:
    """The gaps' sizes, or the signed gaps, which reach as far below 0 as above it."""
    window = (context.largest_gap if context.has_few_cells else context.usual_gap) * (1 + TIE)
    ceiling = context.largest_gap * (1 + TIE)
    statistic = Statistic(gap_cells, (scenario, side))
    if side == "upper":
        return Tail(statistic, low=-window, high=window, floor=-ceiling, ceiling=ceiling)
    return Tail(statistic, low=0, high=window, floor=0, ceiling=ceiling)


def _gap_quantile(context: Context, delta: float, tail: Tail, blur: float) -> Plan[Figure]:
    """The least ε with P[gap > ε] ≤ δ. It falls as δ grows, so δ ± the tails' slack give its two ends."""
    largest, rounding = context.largest_gap, context.gap_rounding(delta)
    window = float(np.asarray(tail.high))
    slack = context.uncertainty.tail_slack(delta)
    # There is no point in finding it far more finely than the slack allows.
    finest = max(min(rounding, 1e-15 * window), window * slack / delta / 300)
    least, found, most = yield from together(
        *(
            context.once(_quantile, tail, level, delta, finest)
            for level in (delta + slack, delta, max(delta - slack, 0))
        )
    )
    if context.is_exact and most.span.high - least.span.low <= 4 * finest:
        return context.figure(Span.of(np.minimum(most.span.high, largest)), rounding, tail.floor)
    span = Span.around(least.span.low, found.span.high, most.span.high if delta > slack else largest)
    return context.figure(span.within(tail.floor, largest), rounding + blur, tail.floor)


def _shortfall(delta: float, law: TailLaw) -> Located:
    integral = measures.top_integral(law, delta)
    return Located(integral._replace(span=integral.span.map(lambda x: x / delta)))


def divergence_shortfall(context: Context, delta: float) -> Plan[Figure]:
    """The mean of D over its top δ of probability, which is ∫ min(P[D > x], δ) dx / δ.

    So a slack in the tails moves it by at most that slack times D's range, over δ. It is subadditive, so
    the reference's drift from P_W adds to it, through Hölder's inequality at the best of a few orders.
    """
    marginal = context.marginal
    largest = marginal.largest_density * (1 + TIE) + TIE
    usual = (
        largest
        if context.has_few_cells and context.is_exact
        else context.usual_divergence * (1 + TIE) + 1e-300
    )
    tail = Tail(
        Statistic(divergence_cells, (marginal.reference,)),
        low=0,
        high=min(usual, 64),
        floor=0,
        ceiling=largest,
    )
    finest = tolerance(context, delta) * min(usual, 1)
    found = yield from zoom_in(context, tail, partial(_shortfall, delta), delta, finest)
    margin = 0.0
    if not context.is_exact:
        margin = min(marginal.drift(order) / delta ** (1 / order) for order in (1, 2, 4, 8, math.inf))
        reach = largest if marginal.blur else usual
        margin += (context.uncertainty.tail_slack(delta) * reach + context.uncertainty.rare * largest) / delta
    shortfall = between(context, found, found, found.span.low).widened(margin)
    ceiling = marginal.max_information.high
    if not context.is_exact:
        # D is never negative, so its top δ holds at most its whole mean; where I is small, that says more.
        ceiling = np.minimum(ceiling, (yield from mutual_span(context)).high / delta)
    shortfall = shortfall.within(0, ceiling)
    return context.figure(shortfall, context.divergence_rounding(float(shortfall.high)))


def _converse(level: float, law: TailLaw) -> Located:
    """For γ inside the window, its lower edge included. What is outside has been ruled out."""
    top = law.top[:, 1:]
    bottom = np.hstack([law.bottom[:, 1:-1], top[:, -1:]])
    inside = TailLaw(top, bottom, law.mass[:, 1:], mass_beyond=law.mass[0, 0])
    (span, first, last), threshold = measures.strong_converse(inside, level)
    return Located(measures.Bracket(span, first + 1, last + 1), threshold.item())


def _best_converse(context: Context, reference: Reference, delta: float, level: float) -> Plan[Located]:
    # P[ι ≤ γ] ≤ e^γ rules out any γ below log(1 − δ), and the leakage bound any above 𝓛 + log 4/δ.
    highest = min(
        float(context.marginal.max_information.high),
        float(context.marginal.leakage.high) + math.log(4 / min(delta, SHARED_DELTA)),
    )
    low, high = math.log1p(-max(delta, 0.5)) - 1e-6, highest * (1 + 1e-6) + 1e-6
    if delta > 1e-12 and not context.has_few_cells:
        # Outside ι's usual range the tail is all but 1 or 0, so the least value is not there either.
        usual = context.usual_densities(reference.log)
        low, high = max(low, usual[0]), max(min(high, usual[1]), 1e-12)
    tail = Tail(Statistic(density_cells, (reference,)), low, high, floor=-math.inf, ceiling=high)
    return zoom_in(context, tail, partial(_converse, level), delta, tolerance(context, delta))


def converse_exponent(context: Context, delta: float) -> Plan[Figure]:
    """inf over γ of γ + log(2/(δ − P[ι > γ])).

    It grows with ι and with the tail, so the lower densities with the slack in our favour give its lower
    end, and the upper ones with the slack against us its upper end.
    """
    marginal, slack = context.marginal, context.uncertainty.tail_slack(delta)
    least, most = yield from together(
        context.once(_best_converse, marginal.ends[0], delta, delta + slack),
        context.once(_best_converse, marginal.ends[1], delta, delta - slack),
    )
    exponent = between(context, least, most, most.span.high)
    if exponent.is_exact:
        return context.figure(exponent)
    if least.span.low == math.inf:
        exponent = Span.around(0, exponent.value, exponent.high)
    largest = float(marginal.max_information.high)
    ceiling = measures.converse_ceiling(largest, float(marginal.leakage.high), delta)
    return context.figure(exponent.within(math.log(2 / delta), ceiling))


def converse_threshold(context: Context, delta: float) -> Plan[Figure]:
    """The γ just above which the strong converse's upper end is reached."""
    level = delta - context.uncertainty.tail_slack(delta)
    best = yield from context.once(_best_converse, context.marginal.ends[1], delta, level)
    return Figure.exact(best.at) if best.span.high < math.inf else Figure.null("no γ is known to be usable")
