"""Measures that are maxima over datasets. An inexact engine gives their upper end, never an estimate."""

import numpy as np

from genbound.engines.blocks.context import Context
from genbound.engines.blocks.marginal import Marginal
from genbound.engines.blocks.plan import Plan, at_once
from genbound.numerics.logspace import log_sum
from genbound.numerics.span import Span
from genbound.results.report import Figure, Kind

_ROUNDING = 1e-14


def leakage_span(marginal: Marginal) -> Span:
    """𝓛 = log Σ_w max_s P(w|s), which grows with each peak."""
    return marginal.peak.map(log_sum).within(0, np.inf)


def largest_density_span(marginal: Marginal) -> Span:
    """I_max = max_w log(peak/P_W). It is at least 𝓛, and at most −log of the rarest dataset's mass."""
    rows = marginal.possible
    peak, law = marginal.peak.map(lambda x: x[rows]), marginal.law.map(lambda x: x[rows])
    if law.is_exact:
        return (peak - law).map(np.max).within(0, np.inf)
    least = max(float((peak.low - law.high).max()), float(leakage_span(marginal).low))
    most = min(float((peak.high - law.low).max()), marginal.density_cap)
    return Span.around(least, most, most)


def least_density_span(marginal: Marginal) -> Span:
    """The least ι on any cell that can occur."""
    rows, seen = marginal.possible, marginal.peak.low > -np.inf
    least = (marginal.positive_trough.low[rows] - marginal.law.high[rows]).min()
    if marginal.law.is_exact:
        return Span.of(least)
    return Span.around(least, least, (marginal.positive_trough.high - marginal.law.low)[seen].min())


def upper_figure(span: Span, kind: Kind) -> Figure:
    return Figure.of_span(span if span.is_exact else Span(span.low, span.high, span.high), kind)


def maximal_leakage(context: Context) -> Plan[Figure]:
    leakage = leakage_span(context.marginal)
    if not context.is_exact:
        leakage = leakage.widened(_ROUNDING * (1 + leakage.high)).within(0, np.inf)
    # Both ends are certain even when sampling: datasets really seen, and the algorithm's structure.
    return at_once(upper_figure(leakage, "enclosure"))


def max_information(context: Context) -> Plan[Figure]:
    marginal = context.marginal
    largest = largest_density_span(marginal)
    # A very cold posterior makes the density a small difference of two huge logarithms.
    rounding = _ROUNDING * (1 - float(marginal.peak.high[marginal.possible].min()))
    if context.is_exact:
        figure = Figure.rounded(float(largest.value), rounding)
        return at_once(Figure.between(max(figure.low, 0), figure.high, figure.kind))
    return at_once(upper_figure(largest.widened(rounding).within(0, np.inf), context.uncertainty.kind))
