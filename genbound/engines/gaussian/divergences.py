"""The divergences in the identities, for the squared loss. Every law in them is normal.

Lengths are in the data's deviations, so a temperature or a β is in their variance. Between two normals,
KL(P ‖ Q) = d/2 · (r − 1 − log r + the squared distance of their means over Q's variance), where r is P's
variance over Q's.
"""

import math
from typing import NamedTuple

import numpy as np

from genbound.engines.gaussian.law import LinearLaw
from genbound.numerics.divergence import exp_remainder


def _variance_part(excess: float, log_ratio: float) -> float:
    """r − 1 − log r, from r − 1 and log r: the first alone serves near r = 1, where the two would cancel."""
    return float(exp_remainder(np.log1p(np.array(excess)))) if abs(excess) < 0.5 else excess - log_ratio


def against_gibbs(law: LinearLaw, temperature: float) -> tuple[float, float]:
    """E KL(P_W ‖ G_S) and E KL(P(·|S) ‖ G_S), for the Gibbs algorithm of flat prior, G_S = N(Z̄, λ/2)."""
    target = temperature / 2

    def divergence(variance: float, log_variance: float, distance: float) -> float:
        widths = _variance_part(variance / target - 1, log_variance - math.log(target))
        return law.dimension / 2 * (widths + (law.bias**2 + distance) / target)

    tracking = law.spread**2 + (law.total - 1) ** 2 / law.n
    return (
        divergence(law.variance, law.log_variance, 1 / law.n),
        divergence(law.noise**2, 2 * law.log_noise, tracking),
    )


class Conditional(NamedTuple):
    """A normal law of one sample given W: in each coordinate its mean is `centre` + `slope` · (W − E W)."""

    centre: float
    slope: float
    sharpness: float
    """Its precision less 1, which keeps its digits where W says little about the sample."""


DATA = Conditional(0.0, 0.0, 0.0)


def given_hypothesis(law: LinearLaw) -> Conditional:
    """The law of Z_i given W, where all samples have one weight."""
    slope = float(law.weights[0]) / law.variance if law.variance else 0.0
    return Conditional(0.0, slope, math.exp(law.sample_log_snrs[0]))


def worst_case(law: LinearLaw, reference: Conditional, beta: float) -> Conditional | None:
    """T_W ∝ reference · exp(‖W − z‖²/β), or None if that has no finite integral.

    The tilt takes 2/β from the reference's precision, and pushes its mean away from W.
    """
    sharpness = reference.sharpness - 2 / beta
    if 1 + sharpness <= 1e-12 * (1 + reference.sharpness):
        return None
    push = 2 / beta / (1 + sharpness)
    centre = reference.centre + push * (reference.centre - law.bias)
    return Conditional(centre, reference.slope + push * (reference.slope - 1), sharpness)


def mean_kl(law: LinearLaw, first: Conditional, second: Conditional) -> float:
    """E_W KL(first ‖ second)."""
    distance = (first.centre - second.centre) ** 2 + (first.slope - second.slope) ** 2 * law.variance
    widths = _variance_part(
        (second.sharpness - first.sharpness) / (1 + first.sharpness),
        math.log1p(second.sharpness) - math.log1p(first.sharpness),
    )
    return law.dimension / 2 * (widths + distance * (1 + second.sharpness))
