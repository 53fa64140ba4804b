"""Measures that are maxima over datasets. An inexact engine gives their upper end, never an estimate."""

import math
from dataclasses import replace

import numpy as np

from genbound.engines.table.blocks.blur import unfollowed_blur
from genbound.engines.table.blocks.context import Context
from genbound.engines.table.blocks.plan import Plan, at_once
from genbound.numerics.logspace import log_of, log_sum
from genbound.numerics.span import Span
from genbound.results.report import Figure


def density_rounding(context: Context, norm: float, order: float = math.inf) -> float:
    """How far a `norm` of ι may be off: by the same norm of the noise in ι.

    Where posteriors are read from a table, only P_W is noisy, and it strays no further than the posteriors
    do.
    """
    marginal, noise = context.marginal, context.marginal.density_noise
    if order < math.inf:
        log_law = marginal.reference.log[marginal.possible]
        noise = np.exp(log_sum(log_law + order * log_of(noise)) / order)
    rounding = float(noise.max())
    return (
        min(rounding, 3 * norm) if context.problem.algorithm.is_tabulated and order < math.inf else rounding
    )


def upper_figure(context: Context, span: Span, rounding: float) -> Figure:
    figure = context.figure(
        span, rounding if context.is_exact else rounding + 2 * unfollowed_blur(context.alphabet)
    )
    return replace(figure, value=figure.high)


def maximal_leakage(context: Context) -> Plan[Figure]:
    """Both ends are certain even when sampling: datasets really seen, and the algorithm's structure."""
    leakage = context.marginal.leakage
    figure = upper_figure(context, leakage, 1e-14 * (1 + float(leakage.high)))
    return at_once(replace(figure, kind="enclosure") if figure.kind == "confidence" else figure)


def max_information(context: Context) -> Plan[Figure]:
    largest = context.marginal.max_information
    return at_once(upper_figure(context, largest, density_rounding(context, float(largest.high))))
