"""What follows from the models' extremes, or from the error, I and P_W that the other engines found."""

import math
from typing import Any

import numpy as np

from genbound.engines.engine import NOT_COMPUTED
from genbound.engines.selection.models import Models
from genbound.engines.solver import Solution, Solver, Values, known
from genbound.measures import MEASURES
from genbound.measures.answers import Refusal
from genbound.measures.questions import AgainstGibbs, AgainstWorstCase, HypothesisLaw, Question, Value
from genbound.numerics import Flags, Floats
from genbound.numerics.divergence import exp_remainder, kl_terms
from genbound.numerics.roots import boundary
from genbound.results.report import Figure, weakest

_NO_TABLE = Refusal("its terms need a table of outcomes, which these models do not have")


def coin_radius(weights: Floats, rates: Floats, budget: float) -> float:
    """The larger of inf over t > 0 of (budget + ψ(±t))/t, where ψ is a weighted sum over 0-1 losses.

    The infimum is where the losses' laws, tilted by t, are at a mean divergence of the budget from their own.
    """
    random = (rates > 0) & (rates < 1) & (weights > 0)
    if not budget or not random.any():
        return 0.0
    weights, p = weights[random], np.array([rates[random], 1 - rates[random]])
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
    return float(((budget + psi) / t[:, 0]).max())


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

    def _ask(self, name: str) -> Figure:
        question = Value(MEASURES[name])
        return known(self._earlier([question]).figure(question))

    def _values(self) -> Values:
        models = self._models
        # Roots of I_i are counted in this unit of the error; it is 0 only where the error is too.
        unit = math.sqrt(2 * models.n) * models.deviation or 1
        values = {
            "individual_mutual": lambda: self._per_sample(unit, 1, power=2),
            "individual_root_mutual": lambda: self._per_sample(unit, 1),
            "cgf_radius": self._cgf_radius,
            "individual_cgf_radius": self._individual_cgf_radius,
        }
        if models.std is not None:
            return values
        return values | {
            "individual_variation": lambda: self._per_sample(1, math.sqrt(0.5)),
            "individual_root_js": lambda: self._per_sample(math.sqrt(2), 1),
            "conditional_mutual": lambda: self._per_sample(
                math.sqrt(2 / models.n), math.sqrt(models.n), power=2
            ),
            "evaluated_mutual": lambda: self._per_sample(math.sqrt(2), 1, power=2),
            "evaluated_root_mutual": lambda: self._per_sample(math.sqrt(2), 1),
            "difference_root_mutual": lambda: self._per_sample(math.sqrt(2), 1),
            "risk_above_least": lambda: self._ask("empirical_risk"),
            "risk_below_largest": self._accuracy,
        }

    def _other(self, question: Question[Any]) -> Solution | Refusal:
        return _NO_TABLE if isinstance(question, AgainstGibbs | AgainstWorstCase) else NOT_COMPUTED

    def _per_sample(self, unit: float, factor: float, power: int = 1) -> Figure:
        """A measure whose root of this `power` lies between the error over `unit` and factor · √(I/n)."""
        error, mutual = self._ask("generalization_error"), self._ask("mutual")
        high = (factor * math.sqrt(mutual.high / self._models.n)) ** power
        low = min((max(error.low, 0) / unit) ** power, high)
        return Figure.between(low, high, weakest(["enclosure", error.kind, mutual.kind]))

    def _accuracy(self) -> Figure:
        risk = self._ask("empirical_risk")
        return Figure.between(1 - risk.high, 1 - risk.low, risk.kind)

    def _cgf_radius(self) -> Figure:
        models, mutual = self._models, self._ask("mutual")
        budgets = mutual.low / models.n, mutual.high / models.n
        if models.std is not None:
            low, high = (models.std * math.sqrt(2 * c) for c in budgets)
            return Figure.between(low, high, mutual.kind)
        law = self._earlier([HypothesisLaw()])[HypothesisLaw()]
        log = models.per_class(law.log)
        # No model's ψ is negative, so the ends of P_W give the ends of the radius.
        low, high = (
            coin_radius(models.counts * np.exp(end), models.risks, c)
            for end, c in zip((log.low, log.high), budgets, strict=True)
        )
        high = min(high, models.deviation * math.sqrt(2 * mutual.high))
        return Figure.between(min(low, high), high, weakest([mutual.kind, law.kind]))

    def _individual_cgf_radius(self) -> Figure:
        error, whole = self._ask("generalization_error"), self._cgf_radius()
        kind = weakest(["enclosure", error.kind, whole.kind])
        return Figure.between(min(max(error.low, 0), whole.high), whole.high, kind)


class Extremes(Solver):
    """The maximal leakage; and the lautum information, which under ERM is infinite or else 0."""

    method = None

    def __init__(self, models: Models) -> None:
        self._models = models

    def _values(self) -> Values:
        leakage = self._models.leakage
        values = {"maximal_leakage": lambda: Figure.exact(leakage)}
        if self._models.is_plain_erm:
            values["lautum"] = lambda: Figure.exact(math.inf if leakage else 0)
        return values
