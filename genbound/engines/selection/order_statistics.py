"""The engine for ERM among independent models: exact, from the law of the least empirical risk."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from genbound.engines.engine import NOT_COMPUTED, Offer
from genbound.engines.selection.winner import NAME, SUM_ROUNDING, Winner
from genbound.engines.solver import Solution, Solver, Values
from genbound.measures import information, risks, tails
from genbound.measures.answers import Refusal
from genbound.measures.measure import Measure
from genbound.measures.questions import (
    DensityTail,
    Exceeding,
    HypothesisLaw,
    LogLaw,
    MeanAndFailure,
    PointwiseBound,
    PointwiseFormula,
    Question,
    Value,
)
from genbound.results.report import Figure, Kind, Method


class OrderStatistics(Solver):
    name = NAME

    def __init__(self, winner: Winner) -> None:
        self._winner = winner

    @property
    def method(self) -> Method:
        return self._winner.method

    def _values(self) -> Values:
        winner = self._winner
        values: dict[Measure, Callable[..., Figure]] = {
            risks.GENERALIZATION_ERROR: winner.error,
            risks.POPULATION_RISK: winner.population_risk,
            risks.EMPIRICAL_RISK: winner.empirical_risk,
            risks.SINGLE_DRAW_QUANTILE: winner.quantile,
        }
        if winner.has_one_gap:
            values[risks.PAC_BAYES_QUANTILE] = winner.quantile
        if not winner.has_choice:
            return values
        if winner.models.noise:
            values[information.LAUTUM] = lambda: winner.choice.lautum()
        return values | {
            information.MUTUAL: lambda: winner.choice.mutual(),
            information.ALPHA_MUTUAL: lambda alpha: winner.choice.alpha_mutual(alpha),
            information.MAX_INFORMATION: lambda: Figure.exact(winner.choice.largest),
            information.CENTRAL_MOMENT: lambda m: winner.choice.central_moment(m),
            information.DIVERGENCE_MOMENT: lambda m: winner.choice.divergence_moment(m),
            tails.DIVERGENCE_SHORTFALL: lambda delta: winner.choice.divergence_shortfall(delta),
            tails.CONVERSE_EXPONENT: lambda delta: winner.choice.converse_exponent(delta),
            tails.CONVERSE_THRESHOLD: lambda delta: winner.choice.converse_threshold(delta),
            tails.TESTING_EXPONENT: lambda delta: winner.choice.testing_exponent(delta),
        }

    def _other(self, question: Question[Any]) -> Solution | Refusal:
        match question:
            case HypothesisLaw():
                return self._law
            case Exceeding() if question.scenario == "single-draw" or self._winner.has_one_gap:
                return partial(self._exceeding, question)
            case PointwiseBound() if {*question.reads} <= {*self._winner.varying}:
                return partial(self._pointwise, question)
            case DensityTail(delta) if self._winner.has_choice:
                return lambda: self._winner.choice.density_law(delta)
        return NOT_COMPUTED

    def _terms(self, question: Question[Any]) -> Offer:
        is_quantile = isinstance(question, Value) and question.measure is risks.SINGLE_DRAW_QUANTILE
        needs_tail = is_quantile or isinstance(question, Exceeding)
        return Offer("exact", self.method.work + needs_tail * self._winner.tail_work)

    def _law(self) -> LogLaw:
        marginal = self._winner.marginal
        kind: Kind = "exact" if marginal.is_exact else "enclosure"
        return LogLaw(self._winner.models.per_model(marginal), kind, SUM_ROUNDING)

    def _exceeding(self, question: Exceeding) -> Figure:
        """The probability falls as the bound grows, so the bound's upper end gives its lower end."""
        tie = self._winner.models.tie
        ends = [
            self._winner.beyond(size + tie, question.side)
            for size in dict.fromkeys([question.high, question.low])
        ]
        return Figure.between(ends[0], ends[-1], "enclosure")

    def _pointwise(self, question: PointwiseBound) -> MeanAndFailure:
        outcomes = self._winner.outcomes
        measures = {measure.name: outcomes.varying[measure] for measure in question.reads}

        def at(formula: PointwiseFormula) -> tuple[float, float]:
            bounds = formula(measures)
            infinite = bounds[np.isinf(bounds)]
            mean = float(infinite.max() if infinite.size else outcomes.mass @ bounds)
            return mean, outcomes.beyond(bounds + self._winner.models.tie, question.side)

        means, failures = zip(*map(at, dict.fromkeys([question.low, question.high])), strict=True)
        return MeanAndFailure(
            mean=Figure.between(means[0], means[-1], "enclosure"),
            failure=Figure.between(failures[-1], failures[0], "enclosure"),
        )
