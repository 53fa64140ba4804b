"""The engine that samples vectors of empirical risks."""

from functools import cached_property
from typing import Any

from genbound.engines.budgets import Budgets
from genbound.engines.engine import NOT_COMPUTED, Offer
from genbound.engines.runs.count import sample_count, sampling_method, sampling_offer
from genbound.engines.selection.alike_draws import AlikeDraws
from genbound.engines.selection.draws import Draws
from genbound.engines.selection.models import Models
from genbound.engines.selection.sampled.failure import exceeding, pointwise_bound
from genbound.engines.selection.sampled.means import SampledMeans
from genbound.engines.selection.sampled.sample import Sample
from genbound.engines.selection.sampled.tails import SampledTails
from genbound.engines.solver import Solution, Solver, Values
from genbound.measures import information, risks, tails
from genbound.measures.answers import Refusal
from genbound.measures.questions import (
    DensityTail,
    Exceeding,
    HypothesisLaw,
    LogLaw,
    PointwiseBound,
    Question,
)
from genbound.results.report import Method
from genbound.settings import Settings

_RUN_WORK = 175
"""In cells: all the bounds on one run."""


class RiskSampling(Solver):
    name = "sampling"

    def __init__(
        self, models: Models, draws: Draws | AlikeDraws, settings: Settings, budgets: Budgets
    ) -> None:
        self._models = models
        self._draws = draws
        self._seed = settings.seed
        self._each = draws.work + _RUN_WORK
        self._samples = sample_count(settings, budgets, self._each)

    @property
    def method(self) -> Method:
        samples = self._samples
        return sampling_method(samples, self._seed, samples * self._each, megabytes=110 + samples // 6000)

    def _terms(self, question: Question[Any]) -> Offer:
        return sampling_offer(self._samples, self.method.work)

    @cached_property
    def _sample(self) -> Sample:
        return Sample(self._models, self._draws, self._samples, self._seed, self._earlier, self._progress)

    @cached_property
    def _means(self) -> SampledMeans:
        return SampledMeans(self._sample)

    @cached_property
    def _tails(self) -> SampledTails:
        return SampledTails(self._sample, self._means)

    def _values(self) -> Values:
        values: Values = {
            risks.GENERALIZATION_ERROR: lambda: self._means.error(),
            risks.POPULATION_RISK: lambda: self._means.population_risk,
            risks.EMPIRICAL_RISK: lambda: self._means.empirical_risk(),
            risks.SINGLE_DRAW_QUANTILE: lambda delta, side: self._tails.quantile("single-draw", delta, side),
            risks.PAC_BAYES_QUANTILE: lambda delta, side: self._tails.quantile("pac-bayes", delta, side),
            information.MUTUAL: lambda: self._means.mutual,
            information.ALPHA_MUTUAL: lambda alpha: self._means.alpha_mutual(alpha),
            information.MAX_INFORMATION: lambda: self._sample.largest_density,
            information.CENTRAL_MOMENT: lambda m: self._means.central_moment(m),
            information.DIVERGENCE_MOMENT: lambda m: self._means.divergence_moment(m),
            tails.DIVERGENCE_SHORTFALL: lambda delta: self._tails.divergence_shortfall(delta),
            tails.CONVERSE_EXPONENT: lambda delta: self._tails.converse_exponent(delta),
            tails.CONVERSE_THRESHOLD: lambda delta: self._tails.converse_threshold(delta),
            tails.TESTING_EXPONENT: lambda delta: self._tails.testing_exponent(delta),
        }
        if self._models.temperature:
            return {**values, information.LAUTUM: lambda: self._means.lautum()}
        return values

    def _other(self, question: Question[Any]) -> Solution | Refusal:
        match question:
            case HypothesisLaw():
                return self._law
            case Exceeding(scenario, low, high, side):
                return lambda: exceeding(self._sample, scenario, side, low, high)
            case PointwiseBound():
                return lambda: pointwise_bound(self._sample, question)
            case DensityTail(delta):
                return lambda: self._tails.density_law(delta)
        return NOT_COMPUTED

    def _law(self) -> LogLaw:
        by_class = self._sample.marginal
        return LogLaw(self._models.per_model(by_class.log), by_class.kind)
