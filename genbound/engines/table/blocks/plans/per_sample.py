"""What the hypothesis tells about a single sample, from one pass that sums P(W = w, Z_i = z)."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from genbound.engines.table.blocks.blur import unfollowed_blur, weightless_blur
from genbound.engines.table.blocks.context import Context
from genbound.engines.table.blocks.plan import Plan, together
from genbound.engines.table.blocks.plans.information import mutual_span
from genbound.engines.table.blocks.sums import SampleJoint
from genbound.engines.table.channels import PER_SAMPLE, Channels, of_side
from genbound.measures.cumulants import INDIVIDUAL_CGF_RADIUS
from genbound.measures.information import INDIVIDUAL_MUTUAL
from genbound.measures.measure import Measure
from genbound.measures.per_sample import INDIVIDUAL_VARIATION, INDIVIDUAL_WASSERSTEIN
from genbound.measures.questions import JointLaw
from genbound.measures.supersample import EVALUATED_MUTUAL
from genbound.numerics import Floats
from genbound.numerics.logspace import log_normalised, log_sum
from genbound.numerics.span import Span
from genbound.results.report import Figure
from genbound.sides import Side


def _channels(context: Context, *, in_full: bool = False) -> Plan[Channels]:
    """An identity or a typed formula may turn on the least entries, and needs them in full."""
    joint = yield from context.need(SampleJoint(in_full))
    return context.kept(("channels", in_full), lambda: _channels_from(context, joint))


def _channels_from(context: Context, joint: Floats) -> Channels:
    """P(w | Z_i = z) is a mean of posteriors, so it lies between the least and the largest of them."""
    table, marginal = context.alphabet.table, context.marginal
    joint = joint.reshape(-1, len(table.data), table.hypotheses)
    # One sample's part in a Gibbs exponent is an n-th of it, and so is its part in the blur.
    blur = unfollowed_blur(context.alphabet) / context.problem.n
    if context.is_exact:
        logs = np.clip(log_normalised(joint, axis=2), marginal.trough.low, marginal.peak.high)
        return Channels.exact(table, logs, context.varies, blur=blur)
    enclosed = context.uncertainty.log_mean(joint, marginal.peak.high, context.usual_posterior[1], joint.size)
    conditional = enclosed.map(lambda x: x - np.log(table.data)[:, None])
    conditional = conditional.within(marginal.trough.low, marginal.peak.high)
    return Channels(table, conditional, marginal.law, context.varies, blur=blur)


def per_sample(context: Context, side: Side = "both", *, measure: Measure) -> Plan[Figure]:
    """An interval is also held below what I allows, which at large n is far less than its own upper end."""

    def mean() -> Plan[Span]:
        return (
            PER_SAMPLE[measure]
            .of((yield from _channels(context)))
            .map(lambda x: of_side(x.mean(axis=0), side))
        )

    def figure(span: Span) -> Plan[Figure]:
        return context.figure(
            span, PER_SAMPLE[measure].rounding((yield from _channels(context)), float(span.high))
        )

    if context.is_exact:
        return (yield from figure((yield from mean())))
    if context.uncertainty.kind == "confidence" and context.alphabet.units.size > max(context.datasets, 1e5):
        # With more entries than samples, the channel's intervals would say nothing, and at great cost.
        allowed = _most_allowed(context, measure, side, (yield from mutual_span(context)))
        return context.figure(Span.around(0, allowed, allowed))
    found, information = yield from together(mean(), mutual_span(context))
    return (yield from figure(found.within(0, _most_allowed(context, measure, side, information))))


def _most_allowed(context: Context, measure: Measure, side: Side, information: Span) -> float:
    """Independent samples have Σ I(W;Z_i) ≤ I. Pinsker's inequality and Jensen's give the other limits."""
    if measure is INDIVIDUAL_CGF_RADIUS:
        return float(_cgf_radius(context, side, information).high)
    share = float(information.high) / context.problem.n
    if measure is INDIVIDUAL_WASSERSTEIN:
        # No probability is moved further than from one end of the line to the other.
        return float(context.alphabet.table.line.steps.sum()) * math.sqrt(share / 2)
    limits = {INDIVIDUAL_MUTUAL: share, EVALUATED_MUTUAL: share, INDIVIDUAL_VARIATION: math.sqrt(share / 2)}
    return limits.get(measure, math.sqrt(share))


def cgf_radius(context: Context, side: Side) -> Plan[Figure]:
    information = yield from mutual_span(context)
    mutual, steepness = (
        float(information.high),
        context.alphabet.table.cumulants.steepness(context.marginal.estimate),
    )
    rounding = context.divergence_rounding(mutual)
    root_rounding = math.sqrt(rounding) if rounding >= mutual else rounding / math.sqrt(mutual)
    return context.figure(
        _cgf_radius(context, side, information), steepness * root_rounding / math.sqrt(context.problem.n)
    )


def _cgf_radius(context: Context, side: Side, information: Span) -> Span:
    """The upper ends of P_W may add up to more than 1, and ψ(t) ≤ σ²t²/2 holds whatever they are."""

    def compute() -> Span:
        share = information.map(lambda x: x.reshape(1) / context.problem.n)
        radii = context.alphabet.table.cumulants.radii(context.marginal.law, share)
        sigma = context.problem.constants.sigma
        return radii.map(lambda x: of_side(x, side)).within(
            0, sigma * math.sqrt(2 * share.high[0]) if sigma else 0.0
        )

    return context.kept(("cgf radius", side), compute)


def sample_law(context: Context) -> Plan[JointLaw]:
    """The mean of the channels over the positions, times P_Z; merged outcomes share their class's channel."""
    channels = yield from _channels(context, in_full=True)
    log_data = np.log(context.problem.data[context.problem.support])
    joint = channels.conditional.map(
        lambda x: (log_sum(x, axis=0) - math.log(len(x)))[context.alphabet.classes].T + log_data
    )
    marginal = joint.map(lambda x: log_sum(x, axis=1)) if context.is_exact else context.marginal.law
    return JointLaw(joint, marginal, context.uncertainty.kind)


def sample_densities(context: Context) -> Plan[Callable[[], Iterator[Span]]]:
    channels = yield from _channels(context, in_full=True)
    blur = weightless_blur(context.alphabet, np.minimum(channels.conditional.value, channels.marginal.value))
    densities = channels.densities().widened(blur).map(lambda x: x[:, context.alphabet.classes])
    return lambda: iter([densities])
