"""Mutual information, Sibson's α-mutual information, and moments of the density and the divergence.

Passes measure against the marginal's reference law Q. Where Q is not P_W itself, I = E KL(P(·|S) ‖ Q) −
KL(P_W ‖ Q), and Minkowski's inequality moves each moment by at most the drift of Q.
"""

import math

import numpy as np

from genbound.engines.table.blocks.block import Block
from genbound.engines.table.blocks.blur import weightless_blur
from genbound.engines.table.blocks.context import Context
from genbound.engines.table.blocks.plan import Plan
from genbound.engines.table.blocks.plans.maxima import (
    density_rounding,
    maximal_leakage,
    upper_figure,
)
from genbound.engines.table.blocks.sums import (
    SHARED_ORDERS,
    DensityGrowth,
    DensityPower,
    DivergencePower,
    LargestDivergence,
    Moments,
    PosteriorPower,
)
from genbound.numerics import Floats
from genbound.numerics.logspace import log_of, log_sum
from genbound.numerics.span import Span
from genbound.results.report import Figure

_NEAR_ONE = 1.02
"""Below this α, a factor of α/(α − 1) would magnify rounding past what an exact figure may have."""
_LARGEST_EXPONENT = 600


def mutual_span(context: Context) -> Plan[Span]:
    """I = E KL(P(·|S) ‖ Q) − KL(P_W ‖ Q) for the reference Q, and I ≤ 𝓛."""
    marginal = context.marginal
    if context.mutual is not None:
        return context.mutual
    moments = yield from context.need(Moments(Block.divergences, (marginal.reference,)))
    if context.is_exact:
        return Span.of(moments[0])
    found = context.uncertainty.mean(moments, (0, marginal.largest_density), (0, context.usual_divergence))
    mutual = found.widened(2 * marginal.blur) - Span.around(0, 0, marginal.reference_divergence)
    return mutual.within(0, marginal.leakage.high + 1e-15)


def mutual(context: Context) -> Plan[Figure]:
    span = yield from mutual_span(context)
    return context.figure(span, context.divergence_rounding(float(span.high)))


def alpha_mutual(context: Context, alpha: float) -> Plan[Figure]:
    """I_α = α/(α−1) · log Σ_w (E P(w|S)^α)^(1/α), which grows with each of those means and lies from I to 𝓛.

    The factor in front magnifies the rounding of each logarithm, and the amount by which the masses miss 1.
    """
    if alpha == math.inf:
        return (yield from maximal_leakage(context))
    marginal = context.marginal
    if alpha < _NEAR_ONE and context.is_exact and (alpha - 1) * marginal.largest_density < _LARGEST_EXPONENT:
        return (yield from _alpha_mutual_near_one(context, alpha))
    peak, factor = marginal.peak.high, alpha / (alpha - 1)
    sums = yield from context.need(PosteriorPower(alpha))
    usual = None if context.is_exact else alpha * context.usual_posterior[1]
    means = context.uncertainty.log_mean(sums - marginal.log_total, alpha * peak, usual, among=len(peak))
    information = means.map(lambda logs: factor * log_sum(logs / alpha)).widened(factor * marginal.blur)
    floor = float((yield from mutual_span(context)).low) if alpha < _NEAR_ONE else 0
    information = information.within(floor, marginal.leakage.high)
    return context.figure(information, factor * (4e-15 + marginal.mean_noise), least=floor * (1 - 1e-9))


def _alpha_mutual_near_one(context: Context, alpha: float) -> Plan[Figure]:
    """The same as α/(α−1) · log Σ_w P_W(w) (E[exp((α−1)ι) | w])^(1/α), with every 1 taken out beforehand.

    Each step is then in proportion to α − 1, so dividing by that magnifies nothing.
    """
    marginal = context.marginal
    growth = yield from context.need(DensityGrowth(marginal.reference, alpha - 1))
    excess = marginal.estimate @ np.expm1(np.log1p(np.maximum(growth, 0)) / alpha)
    information = Span.of(alpha / (alpha - 1) * np.log1p(excess))
    return context.figure(information, 2 * marginal.mean_noise + abs(marginal.log_total))


def _norm(context: Context, log_total: Floats, order: float, ceiling: float, usual: float) -> Span:
    """(E x^order)^(1/order), where each dataset's own norm of x is at most `ceiling`, and usually `usual`."""
    mean = context.uncertainty.log_mean(log_total[0], order * log_of(ceiling), order * log_of(usual))
    return mean.map(lambda log: np.exp(log / order))


def _usual_swing(context: Context, information: Span, m: float) -> float:
    """A number that (Σ_w P(w|s) |ι(w,s) − I|^m)^(1/m) stays below, on all datasets s but rare ones.

    On those datasets each P(w|s) lies between two known limits, and its term is bounded on either side of I.
    """
    rows = context.marginal.possible
    floor, ceiling = (end[rows] for end in context.usual_posterior)
    log_law = context.marginal.reference.log[rows]
    # Where a posterior may be 0, p |log(p/Q) − I|^m is still at most Q e^I (m/e)^m.
    above = ceiling + m * log_of(np.maximum(np.maximum(ceiling, -1e300) - log_law - information.low, 0))
    with np.errstate(invalid="ignore"):
        by_floor = ceiling + m * log_of(np.maximum(log_law + information.high - floor, 0))
    below = np.fmin(by_floor, log_law + information.high + m * math.log(m / math.e))
    return math.exp(log_sum(np.maximum(above, below)) / m)


def central_moment(context: Context, m: float) -> Plan[Figure]:
    """M_m = (E |ι − I|^m)^(1/m), the size of the density's swings about its mean; M_∞ is the largest.

    It is the moment in Corollary 6 of Hellström and Durisi (ISIT 2020).
    A pass sums |ι − centre|^m against the reference law. By Minkowski's inequality the norm moves by no
    more than the centre's distance from I plus the reference's drift from P_W. The sum is a mean over
    datasets of a bounded function, so it has the engine's own interval.
    """
    marginal = context.marginal
    information = yield from mutual_span(context)
    above = marginal.max_information - information
    largest = above.combine(information - marginal.min_information, np.maximum).within(0, np.inf)
    if m == math.inf:
        return upper_figure(context, largest, density_rounding(context, float(largest.high)))
    centre = float(information.value)
    total = yield from context.need(DensityPower(marginal.reference, centre, m))
    found = Span.of(math.exp(total[0] / m))
    rounding = density_rounding(context, float(found.value), m)
    if m > SHARED_ORDERS:
        # The blur moves ι by its own size, and the m-th root of a cell's weight by an m-th of it.
        rounding += float(weightless_blur(context.alphabet) * (1 + found.value / m))
    if context.is_exact:
        return context.figure(found, rounding)
    # A cell with density −x has posterior Q(w)e^−x, and x^m e^−x is at most (m/e)^m.
    ceiling = 2 ** (1 / m) * max(marginal.largest_density, float(information.high) + m / math.e)
    off_centre = float(max(information.high - centre, centre - information.low))
    # A sampled centre is random, so the interval is drawn at the true one, which is within `off_centre`.
    found, usual = found.widened(off_centre).within(0, np.inf), _usual_swing(context, information, m)
    least, most = (_norm(context, m * log_of([end]), m, ceiling, usual) for end in (found.low, found.high))
    moment = Span.around(least.low, found.value, most.high).widened(marginal.drift(m))
    return context.figure(moment.within(0, largest.high), rounding)


def divergence_moment(context: Context, m: float) -> Plan[Figure]:
    """(E D^m)^(1/m). Measuring D against the reference moves the norm by at most the reference's drift."""
    marginal = context.marginal
    most = float(marginal.max_information.high)
    if m == math.inf:
        seen = yield from context.need(LargestDivergence(marginal.ends[0]))
        span = Span.of(seen) if context.is_exact else Span.around(seen, most, most)
        return upper_figure(context, span, context.divergence_rounding(seen))
    total = yield from context.need(DivergencePower(marginal.reference, m))
    if context.is_exact:
        moment = Span.of(math.exp(total[0] / m))
    else:
        moment = _norm(context, total, m, marginal.largest_density, context.usual_divergence)
        moment = moment.widened(marginal.drift(m))
    return context.figure(moment.within(0, most), context.divergence_rounding(float(moment.high)))
