"""What the hypothesis tells about a single sample, from one pass that sums P(W = w, Z_i = z)."""

import math

import numpy as np

from genbound.engines.blocks.context import Context
from genbound.engines.blocks.plan import Plan, together
from genbound.engines.blocks.plans.information import mutual_span
from genbound.engines.blocks.sums import SampleJoint
from genbound.engines.channels import PER_SAMPLE, Channels
from genbound.measures.information import INDIVIDUAL_MUTUAL
from genbound.measures.measure import Measure
from genbound.measures.per_sample import INDIVIDUAL_VARIATION
from genbound.measures.questions import JointLaw
from genbound.numerics.logspace import log_normalised, log_sum
from genbound.numerics.span import Span
from genbound.results.report import Figure


def _channels(context: Context) -> Plan[Channels]:
    """P(w | Z_i = z) is a mean of posteriors, so it lies between the least and the largest of them."""
    data, marginal = context.alphabet.probabilities, context.marginal
    joint = (yield from context.need(SampleJoint())).reshape(-1, len(data), len(context.problem.loss))
    if context.is_exact:
        return Channels.exact(
            data, np.clip(log_normalised(joint, axis=2), marginal.trough.low, marginal.peak.high)
        )
    enclosed = context.uncertainty.log_mean(joint, marginal.peak.high, among=joint.size)
    conditional = enclosed.map(lambda x: x - np.log(data)[:, None])
    return Channels(data, conditional.within(marginal.trough.low, marginal.peak.high), marginal.law)


def per_sample(context: Context, measure: Measure) -> Plan[Figure]:
    """An interval is also held below what I allows, which at large n is far less than its own upper end.

    Independent samples have Σ I(W;Z_i) ≤ I, and Pinsker's inequality and Jensen's give the other limits.
    """

    def mean() -> Plan[Span]:
        return PER_SAMPLE[measure]((yield from _channels(context))).map(np.mean)

    if context.is_exact:
        return context.figure((yield from mean()))
    found, information = yield from together(mean(), mutual_span(context))
    share = float(information.high) / context.problem.n
    limits = {INDIVIDUAL_MUTUAL: share, INDIVIDUAL_VARIATION: math.sqrt(share / 2)}
    return context.figure(found.within(0, limits.get(measure, math.sqrt(share))))


def sample_law(context: Context) -> Plan[JointLaw]:
    """The mean of the channels over the positions, times P_Z; merged outcomes share their class's channel."""
    channels = yield from _channels(context)
    log_data = np.log(context.problem.data[context.problem.support])
    joint = channels.conditional.map(
        lambda x: (log_sum(x, axis=0) - math.log(len(x)))[context.alphabet.classes].T + log_data
    )
    marginal = joint.map(lambda x: log_sum(x, axis=1)) if context.is_exact else context.marginal.law
    return JointLaw(joint, marginal, context.uncertainty.kind)
