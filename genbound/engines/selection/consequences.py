"""What follows from the error, I and P_W that the other engines found."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from genbound.engines.engine import NOT_COMPUTED
from genbound.engines.selection.models import Models
from genbound.engines.solver import Solution, Solver, Values, known
from genbound.measures import cumulants, information, per_sample, risks, supersample
from genbound.measures.answers import Refusal
from genbound.measures.measure import Measure
from genbound.measures.questions import AgainstGibbs, AgainstWorstCase, HypothesisLaw, Question, Value
from genbound.numerics import Flags, Floats
from genbound.numerics.divergence import exp_remainder, kl_terms
from genbound.numerics.roots import boundary
from genbound.results.report import Figure, weakest
from genbound.sides import Side

_NO_TABLE = Refusal("its terms need a table of outcomes, which these models do not have")


class _RootLimits(NamedTuple):
    """Two theorems that enclose a per-sample measure, or the root of one that is an information."""

    error_per_root: float
    """Its bound says that the error is at most this times the root."""
    root_per_information: float = 1.0
    """And the root is at most this times √(I/n)."""


_TOTAL_VARIATION = _RootLimits(error_per_root=1, root_per_information=math.sqrt(0.5))
"""The total-variation bound, for a loss of range 1; and Pinsker's inequality."""
_ONE_PAIR = _RootLimits(error_per_root=math.sqrt(2))
"""The bounds from one pair of a supersample, for a loss of range 1; and data processing."""


def coin_radius(weights: Floats, rates: Floats, budget: float, side: Side) -> float:
    """inf_{t>0} (budget + ψ(t))/t, or the larger of that for ±t. ψ is a weighted sum over 0-1 losses.

    The infimum is where the losses' laws, tilted by t, are at a mean divergence of the budget from their own.
    """
    random = (rates > 0) & (rates < 1) & (weights > 0)
    if not budget or not random.any():
        return 0.0
    distinct, which = np.unique(rates[random], return_inverse=True)
    weights = np.bincount(which, weights[random]).astype(np.float64)
    p = np.array([distinct, 1 - distinct])
    log_p, log_q = np.log(p), np.log(p[::-1])

    def short(log_t: Floats) -> Flags:
        t = np.exp(log_t)[:, None]
        total = np.logaddexp(log_q, log_p - t)
        return np.asarray(
            (kl_terms(log_p - t - total, log_p) + kl_terms(log_q - total, log_q)) @ weights < budget
        )

    t = np.exp(boundary(short, np.full(2, -60.0), np.full(2, 40.0), rounds=32))[:, None]
    small = np.minimum(t, 1)
    near = np.log1p(p[::-1] * exp_remainder(small * p) + p * exp_remainder(-small * p[::-1]))
    psi = np.where(t < 1, near, t * p + np.logaddexp(log_q, log_p - t)) @ weights
    radii = (budget + psi) / t[:, 0]
    return float(radii[0] if side == "upper" else radii.max())


class Consequences(Solver):
    """A per-sample measure is an integral in K dimensions, so it is enclosed instead.

    It is at least what its bound needs to allow the error. Independent samples have Σ I(W;Z_i) ≤ I, which
    with Jensen's and Pinsker's inequalities limits it from above. A supersample tells no more: Σ I(Λ_i;U_i) ≤
    CMI ≤ I.
    """

    kind = "confidence"
    method = None

    def __init__(self, models: Models) -> None:
        self._models = models
        self._cgf_radius = cache(self._find_cgf_radius)

    def _ask(self, measure: Measure) -> Figure:
        return known(self._earlier([Value(measure)]).figure(Value(measure)))

    def _values(self) -> Values:
        models = self._models
        # The bound individual-mi is √2 σ times the root. σ is 0 only where the error is too.
        one_sample = _RootLimits(error_per_root=math.sqrt(2 * models.n) * models.deviation or 1)
        values: dict[Measure, Callable[..., Figure]] = {
            information.INDIVIDUAL_MUTUAL: lambda: self._enclosed(one_sample, np.square),
            per_sample.INDIVIDUAL_ROOT_MUTUAL: lambda: self._enclosed(one_sample),
            cumulants.CGF_RADIUS: self._cgf_radius,
            cumulants.INDIVIDUAL_CGF_RADIUS: self._individual_cgf_radius,
        }
        if models.std is not None:
            return values
        if models.line:
            # Its bound is the Lipschitz constant times it, and no mass moves further than the line is long.
            limits = _RootLimits(
                models.lipschitz or 1, models.line.steps.sum() * _TOTAL_VARIATION.root_per_information
            )
            values[per_sample.INDIVIDUAL_WASSERSTEIN] = lambda: self._enclosed(limits)
        return values | {
            per_sample.INDIVIDUAL_VARIATION: lambda: self._enclosed(_TOTAL_VARIATION),
            per_sample.INDIVIDUAL_ROOT_JS: lambda: self._enclosed(_ONE_PAIR),
            supersample.CONDITIONAL_MUTUAL: lambda: self._enclosed(
                _ONE_PAIR, lambda root: models.n * root**2
            ),
            supersample.EVALUATED_MUTUAL: lambda: self._enclosed(_ONE_PAIR, np.square),
            supersample.EVALUATED_ROOT_MUTUAL: lambda: self._enclosed(_ONE_PAIR),
            supersample.DIFFERENCE_ROOT_MUTUAL: lambda: self._enclosed(_ONE_PAIR),
            risks.RISK_ABOVE_LEAST: lambda: self._ask(risks.EMPIRICAL_RISK),
            risks.RISK_BELOW_LARGEST: self._accuracy,
        }

    def _other(self, question: Question[Any]) -> Solution | Refusal:
        return _NO_TABLE if isinstance(question, AgainstGibbs | AgainstWorstCase) else NOT_COMPUTED

    def _enclosed(self, limits: _RootLimits, from_root: Callable[[float], float] = float) -> Figure:
        error = self._ask(risks.GENERALIZATION_ERROR)
        mutual = self._ask(information.MUTUAL)
        high = limits.root_per_information * math.sqrt(mutual.high / self._models.n)
        low = min(max(error.low, 0) / limits.error_per_root, high)
        return Figure.between(
            from_root(low), from_root(high), weakest(["enclosure", error.kind, mutual.kind])
        )

    def _accuracy(self) -> Figure:
        risk = self._ask(risks.EMPIRICAL_RISK)
        return Figure.between(1 - risk.high, 1 - risk.low, risk.kind)

    def _find_cgf_radius(self, side: Side) -> Figure:
        models, mutual = self._models, self._ask(information.MUTUAL)
        budgets = mutual.low / models.n, mutual.high / models.n
        if models.std is not None:
            low, high = (models.std * math.sqrt(2 * c) for c in budgets)
            return Figure.between(low, high, mutual.kind)
        law = self._earlier([HypothesisLaw()])[HypothesisLaw()]
        log = models.per_class(law.log)
        # No model's ψ is negative, so the ends of P_W give the ends of the radius.
        low, high = (
            coin_radius(models.counts * np.exp(end), models.risks, c, side)
            for end, c in zip((log.low, log.high), budgets, strict=True)
        )
        high = min(high, models.deviation * math.sqrt(2 * mutual.high))
        return Figure.between(min(low, high), high, weakest([mutual.kind, law.kind]))

    def _individual_cgf_radius(self, side: Side) -> Figure:
        error, whole = self._ask(risks.GENERALIZATION_ERROR), self._cgf_radius(side)
        kind = weakest(["enclosure", error.kind, whole.kind])
        return Figure.between(min(max(error.low, 0), whole.high), whole.high, kind)
