"""Mutual information, Sibson's α-mutual information, and moments of the density and the divergence.

Passes measure against the marginal's reference law Q. Where Q is not P_W itself, I = E KL(P(·|S) ‖ Q) −
KL(P_W ‖ Q), and Minkowski's inequality moves each moment by at most the drift of Q.
"""

import math

import numpy as np

from genbound.engines.blocks.block import Block
from genbound.engines.blocks.context import Context
from genbound.engines.blocks.plan import Plan
from genbound.engines.blocks.plans.maxima import (
    largest_density_span,
    leakage_span,
    least_density_span,
    maximal_leakage,
    upper_figure,
)
from genbound.engines.blocks.sums import (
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

_ROUNDING = 1e-15


def mutual_span(context: Context) -> Plan[Span]:
    """I = E KL(P(·|S) ‖ Q) − KL(P_W ‖ Q) for the reference Q, and I ≤ 𝓛."""
    marginal = context.marginal
    moments = yield from context.need(Moments(Block.divergences, (marginal.reference,)))
    against_reference = context.uncertainty.mean(moments, 0, marginal.largest_density)
    if context.is_exact:
        return against_reference
    mutual = against_reference - Span.around(0, 0, marginal.reference_divergence)
    return mutual.within(0, leakage_span(marginal).high).widened(_ROUNDING).within(0, np.inf)


def mutual(context: Context) -> Plan[Figure]:
    return context.figure((yield from mutual_span(context)))


def alpha_mutual(context: Context, alpha: float) -> Plan[Figure]:
    """I_α = α/(α−1) · log Σ_w (E P(w|S)^α)^(1/α), which grows with each of those means and is at most 𝓛.

    The factor in front magnifies rounding, so that α near 1 gives an enclosure.
    """
    if alpha == math.inf:
        return (yield from maximal_leakage(context))
    peak = context.marginal.peak.high
    sums = yield from context.need(PosteriorPower(alpha))
    means = context.uncertainty.log_mean(sums, alpha * peak, among=len(peak))
    factor = alpha / (alpha - 1)
    information = means.map(lambda logs: factor * log_sum(logs / alpha))
    information = information.within(0, leakage_span(context.marginal).high)
    rounding = 4 * _ROUNDING * factor
    if context.is_exact:
        figure = Figure.rounded(float(information.value), rounding)
        return Figure.between(max(figure.low, 0), figure.high, figure.kind, float(information.value))
    return context.figure(information.widened(rounding).within(0, np.inf))


def _norm(context: Context, log_total: Floats, order: float, ceiling: float) -> Span:
    """(E x^order)^(1/order), where each dataset's mean of x^order is at most ceiling^order."""
    mean = context.uncertainty.log_mean(log_total[0], order * log_of(ceiling))
    return mean.map(lambda log: np.exp(log / order))


def central_moment(context: Context, m: float) -> Plan[Figure]:
    """M_m = (E |ι − I|^m)^(1/m), the size of the density's swings about its mean; M_∞ is the largest.

    A pass sums |ι − centre|^m against the reference law. By Minkowski's inequality the norm moves by no
    more than the centre's distance from I plus the reference's drift from P_W. The sum is a mean over
    datasets of a bounded function, so it has the engine's own interval.
    """
    marginal = context.marginal
    information = yield from mutual_span(context)
    above = largest_density_span(marginal) - information
    largest = above.combine(information - least_density_span(marginal), np.maximum).within(0, np.inf)
    if m == math.inf:
        return upper_figure(largest, context.uncertainty.kind)
    centre = float(information.value)
    total = yield from context.need(DensityPower(marginal.reference, centre, m))
    if context.is_exact:
        return Figure.exact(math.exp(total[0] / m))
    # A cell with density −x has posterior Q(w)e^−x, and x^m e^−x is at most (m/e)^m.
    below = float(information.high) + m / math.e
    ceiling = 2 ** (1 / m) * max(marginal.largest_density, below)
    off_centre = float(max(information.high - centre, centre - information.low))
    # A sampled centre is random, so the interval is drawn at the true one, which is within `off_centre`.
    found = Span.of(math.exp(total[0] / m)).widened(off_centre).within(0, np.inf)
    least, most = (_norm(context, m * log_of([end]), m, ceiling) for end in (found.low, found.high))
    moment = Span.around(least.low, found.value, most.high).widened(marginal.drift(m))
    return context.figure(moment.within(0, largest.high))


def divergence_moment(context: Context, m: float) -> Plan[Figure]:
    """(E D^m)^(1/m). Measuring D against the reference moves the norm by at most the reference's drift."""
    marginal = context.marginal
    most = float(largest_density_span(marginal).high)
    if m == math.inf:
        seen = yield from context.need(LargestDivergence(marginal.ends[0]))
        return upper_figure(
            Span.of(seen) if context.is_exact else Span.around(seen, most, most), context.uncertainty.kind
        )
    total = yield from context.need(DivergencePower(marginal.reference, m))
    moment = _norm(context, total, m, marginal.largest_density).widened(marginal.drift(m))
    return context.figure(moment.within(0, most))
