"""ERM among independent models, exactly, from the law of the least empirical risk."""

import math
from abc import abstractmethod
from functools import cached_property, partial
from typing import Any

import numpy as np

from genbound.engines.budgets import Budgets
from genbound.engines.engine import NOT_COMPUTED
from genbound.engines.selection.atoms import DiscreteLaw
from genbound.engines.selection.binomial import BinomialMinimum, log_binomial
from genbound.engines.selection.information import EvenChoice, deterministic, values_of
from genbound.engines.selection.models import Models
from genbound.engines.selection.normal import NormalMinimum
from genbound.engines.solver import Solution, Solver, Values, reads_information
from genbound.measures.answers import Refusal, Refused
from genbound.measures.questions import (
    DensityTail,
    Exceeding,
    HypothesisLaw,
    LogLaw,
    MeanAndFailure,
    PointwiseBound,
    PointwiseFormula,
    Question,
)
from genbound.numerics import TIE, Floats, Integers
from genbound.numerics.logspace import log_of, log_sum
from genbound.numerics.span import Span
from genbound.results.report import Figure, Method

NAME = "order-statistics"
# What one entry of a table, or one pair of a count and a tie's size, costs in cells of work.
_ENTRY_WORK, _TIE_WORK = 12, 100
_FEW_TIES = 200_000
_AMONG_EQUALS = (
    "density",
    "divergence",
    "prior_divergence",
    "posterior_loss",
    "posterior_above_least",
    "posterior_below_largest",
)


class _OrderStatistics(Solver):
    def __init__(self, models: Models) -> None:
        self._models, self._tie = models, TIE * (models.std is None)

    @property
    @abstractmethod
    def _knows_information(self) -> bool:
        """Whether ι has a law that `EvenChoice` describes. The posterior's gaps are then all equal, too."""

    @property
    @abstractmethod
    def _marginal(self) -> Span: ...

    @property
    @abstractmethod
    def _choice(self) -> EvenChoice: ...

    @property
    @abstractmethod
    def _error(self) -> Figure: ...

    @abstractmethod
    def _quantile(self, delta: float) -> Figure: ...

    @abstractmethod
    def _beyond(self, size: float) -> float: ...

    @abstractmethod
    def _beyond_each(self, sizes: Floats) -> float:
        """With a threshold for each of the choice's atoms."""

    def _risk(self, less: float) -> Figure:
        """The population risk, less something."""
        models = self._models
        least = float(models.risks.min())
        excess = float((models.counts * np.exp(self._marginal.value)) @ (models.risks - least))
        return Figure.rounded(least + excess - less, 2e-13 * (excess + less))

    def _values(self) -> Values:
        values: Values = {
            "generalization_error": lambda: self._error,
            "population_risk": lambda: self._risk(0),
            "empirical_risk": lambda: self._empirical_risk(),
            "single_draw_quantile": self._quantile,
        }
        if not self._knows_information:
            return values
        information = values_of(lambda: self._choice, lambda: self._marginal.value, self._models.counts)
        return {**values, **information, "pac_bayes_quantile": self._quantile}

    def _empirical_risk(self) -> Figure:
        return self._risk(self._error.value or 0)

    def _other(self, question: Question[Any]) -> Solution | Refusal:
        match question:
            case HypothesisLaw():
                return self._law
            case Exceeding() if question.scenario == "single-draw" or self._knows_information:
                return partial(self._exceeding, question)
            case PointwiseBound() if self._knows_information and self._can_read(question):
                return partial(self._pointwise, question)
            case DensityTail(delta) if self._knows_information:
                return lambda: self._choice.density_law(delta)
        return NOT_COMPUTED

    def _can_read(self, question: PointwiseBound) -> bool:
        return reads_information(question)

    def _varying(self) -> dict[str, Floats]:
        """The measures that vary with the data, at each of the choice's atoms."""
        return dict.fromkeys(("density", "divergence"), self._choice.densities.values)

    def _law(self) -> LogLaw:
        return LogLaw(
            self._models.per_model(self._marginal), "exact" if self._marginal.is_exact else "enclosure"
        )

    def _exceeding(self, question: Exceeding) -> Figure:
        ends = [self._beyond(size + self._tie) for size in dict.fromkeys([question.high, question.low])]
        return Figure.between(ends[0], ends[-1], "enclosure")

    def _pointwise(self, question: PointwiseBound) -> MeanAndFailure:
        atoms, varying = self._choice.densities, self._varying()

        def mean_and_failure(formula: PointwiseFormula) -> tuple[float, float]:
            bounds = formula({measure.name: varying[measure.name] for measure in question.reads})
            mean = math.inf if bounds.max() == np.inf else float(atoms.mass @ bounds)
            return mean, self._beyond_each(bounds + self._tie)

        ends = [mean_and_failure(formula) for formula in dict.fromkeys([question.low, question.high])]
        return MeanAndFailure(
            *(Figure.between(low, high, "enclosure") for low, high in zip(ends[0], ends[-1], strict=True))
        )


class NormalOrderStatistics(_OrderStatistics):
    _knows_information = True

    def __init__(self, models: Models, std: float) -> None:
        super().__init__(models)
        self._unit = std / math.sqrt(models.n)

    @property
    def method(self) -> Method:
        classes = len(self._models.counts)
        return Method(NAME, classes, "distinct means", 1e5 + 300 * classes, 100 + classes // 2000)

    @cached_property
    def _minimum(self) -> NormalMinimum:
        risks = self._models.risks
        return NormalMinimum((risks - risks[0]) / self._unit, self._models.counts)

    @cached_property
    def _marginal(self) -> Span:
        return Span.of(self._minimum.log_marginal)

    @cached_property
    def _choice(self) -> EvenChoice:
        return deterministic(self._marginal.value, self._models.counts)

    @cached_property
    def _error(self) -> Figure:
        return Figure.exact(self._unit * self._minimum.mean_luck())

    def _quantile(self, delta: float) -> Figure:
        luck, rounding = self._minimum.quantile(delta)
        return Figure.rounded(self._unit * luck, self._unit * rounding)

    def _beyond(self, size: float) -> float:
        return self._minimum.beyond(size / self._unit)

    def _beyond_each(self, sizes: Floats) -> float:
        return self._minimum.beyond_each(sizes / self._unit)


class BinomialOrderStatistics(_OrderStatistics):
    """What depends on who ties is left to sampling, unless the models are alike or ties go to the first."""

    def __init__(self, models: Models, delta: float, budgets: Budgets) -> None:
        super().__init__(models)
        self._budget = budgets.exact
        self._rates, self._columns = np.unique(models.risks, return_inverse=True)
        self._minima: dict[float, BinomialMinimum] = {}
        self._depth = self._depth_for(delta)
        self.minimum = self._minimum_at(self._depth)
        # Among equals, whoever takes a tie has the same gap.
        self._by_model = models.in_order and (len(self._rates) > 1 or self._fits(self.minimum, by_model=True))
        self.is_affordable = self._fits(self.minimum, self._by_model)

    def _depth_for(self, delta: float) -> float:
        """Deep enough that what is left out is 1e-17 of δ. Nearby δs share a depth."""
        return 40 + math.log(self._models.size) + 15 * math.ceil(-math.log(delta) / 15)

    def _minimum_at(self, depth: float) -> BinomialMinimum:
        if depth not in self._minima:
            counts = np.bincount(self._columns, self._models.counts).astype(np.float64)
            self._minima[depth] = BinomialMinimum(self._models.n, self._rates, counts, depth)
        return self._minima[depth]

    def _entries(self, minimum: BinomialMinimum, by_model: bool) -> int:
        return len(minimum.window) * self._models.size if by_model else minimum.cells

    def _fits(self, minimum: BinomialMinimum, by_model: bool) -> bool:
        return _ENTRY_WORK * self._entries(minimum, by_model) <= self._budget

    @property
    def method(self) -> Method:
        entries = self._entries(self.minimum, self._by_model)
        return Method(
            NAME,
            len(self.minimum.window),
            "error counts",
            _ENTRY_WORK * entries + self._depth,
            100 + entries // 14_000,
        )

    @property
    def _knows_information(self) -> bool:
        if self._models.in_order:
            return self._by_model and (not self.minimum.left_out or len(self._rates) == 1)
        return len(self._rates) == 1 and self._ties_fit

    @cached_property
    def _ties_fit(self) -> bool:
        if _TIE_WORK * len(self.minimum.window) > self._budget:
            return False
        fewest, most = self._tie_range
        return _TIE_WORK * int((most - fewest + 1).sum()) <= self._budget

    @cached_property
    def _tie_range(self) -> tuple[Integers, Integers]:
        rows, size = len(self.minimum.window), self._models.size
        if rows * size <= _FEW_TIES:
            return np.full(rows, 1), np.full(rows, size)
        return self.minimum.tie_sizes(self._depth + math.log(rows))

    def _wins(self, minimum: BinomialMinimum) -> tuple[Floats, Floats, Floats]:
        """log P[W = w, k errors], and each column's rate and number of models."""
        if self._by_model:
            return minimum.log_wins_in_order(self._columns), self._models.risks, self._models.counts
        return minimum.log_wins, minimum.rates, minimum.counts

    def _gaps_at(self, minimum: BinomialMinimum, depth: float) -> DiscreteLaw:
        """The winner's gap, but for atoms too light to matter even all together."""
        logs, rates, counts = self._wins(minimum)
        rows, columns = np.nonzero(logs > -depth - math.log(logs.size))
        gaps = rates[columns] - (minimum.window.start + rows) / self._models.n
        return DiscreteLaw(
            np.where(np.abs(gaps) < 1e-15 * rates[columns], 0, gaps),
            logs[rows, columns] + np.log(counts)[columns],
        )

    @cached_property
    def _gaps(self) -> DiscreteLaw:
        return self._gaps_at(self.minimum, self._depth)

    @cached_property
    def _marginal(self) -> Span:
        models, left_out = self._models, self.minimum.left_out
        if models.in_order and not self._by_model:
            raise Refused("there are too many models to follow who comes first")
        if len(models.counts) == 1:
            return Span.of(-np.log(models.counts))
        low = log_sum(self._wins(self.minimum)[0], axis=0)
        high = np.logaddexp(low, log_of(left_out))
        # Where one class nearly always wins, its small chance of losing is what matters.
        leader = int((low + np.log(models.counts)).argmax())
        if (others := float(np.delete(models.counts * np.exp(low), leader).sum())) < 0.5:
            low[leader], high[leader] = np.log1p([-others - left_out, -others]) - np.log(
                models.counts[leader]
            )
        return Span.of(low) if left_out <= 1e-13 * math.exp(low.min()) else Span.around(low, low, high)

    @cached_property
    def _error(self) -> Figure:
        error, rounding = (
            self._gaps.mean(),
            1e-14 * float(self._gaps.mass @ np.abs(self._gaps.values)) + 2e-16 * self._rates[0],
        )
        return Figure.exact(error if error > rounding else 0)

    def _empirical_risk(self) -> Figure:
        logs, _, counts = self._wins(self.minimum)
        errors = np.exp(logs) @ counts
        return Figure.exact(errors @ self.minimum.errors / errors.sum() / self._models.n)

    def _quantile(self, delta: float) -> Figure:
        gaps, depth = self._gaps, self._depth_for(delta)
        if depth > self._depth:
            if not self._fits(deeper := self._minimum_at(depth), self._by_model):
                raise Refused("there are too many counts of errors to visit at this δ")
            gaps = self._gaps_at(deeper, depth)
        return Figure.exact(DiscreteLaw(np.abs(gaps.values), gaps.log_mass).quantile(delta))

    def _beyond(self, size: float) -> float:
        return min(float(self._gaps.mass @ (np.abs(self._gaps.values) > size)), 1.0)

    @cached_property
    def _ties(self) -> tuple[Floats, DiscreteLaw]:
        """For equal models, the training loss and ι at each least count and each size of its tie."""
        minimum, size = self.minimum, self._models.size
        fewest, most = self._tie_range
        lengths = most - fewest + 1
        rows = np.repeat(np.arange(len(lengths)), lengths)
        ties = (np.arange(len(rows)) + (fewest - np.cumsum(lengths) + lengths)[rows]).astype(np.float64)
        rate, rest = np.exp(minimum.tables[1][rows, 0]), np.exp(minimum.log_passed[rows, 0])
        log_mass = minimum.log_reached[rows] + log_binomial(ties, size, rate, rest)
        kept = log_mass > -np.inf
        losses = minimum.errors[rows[kept]] / self._models.n
        return losses, DiscreteLaw(np.log1p((size - ties[kept]) / ties[kept]), log_mass[kept])

    @cached_property
    def _choice(self) -> EvenChoice:
        models = self._models
        if models.in_order:
            if not self._marginal.is_exact:
                raise Refused("some models win too rarely for the counts that were visited")
            return deterministic(self._marginal.value, models.counts)
        rows = len(self.minimum.window)
        if not models.leakage:
            return EvenChoice(self._ties[1], 0, 0, 0, 1, False)
        left_out = self.minimum.left_out + 2 * math.exp(-self._depth) * (rows * models.size > _FEW_TIES)
        return EvenChoice(self._ties[1], 0, math.log(models.size), left_out, models.size, False)

    def _can_read(self, question: PointwiseBound) -> bool:
        is_plain = not self._models.in_order and self._models.has_uniform_bound_prior
        return reads_information(question) or (
            is_plain and all(m.name in _AMONG_EQUALS for m in question.reads)
        )

    def _varying(self) -> dict[str, Floats]:
        if self._models.in_order:
            return super()._varying()
        losses, atoms = self._ties
        # Among equals P_W is uniform, and so is the prior.
        return super()._varying() | {"prior_divergence": atoms.values} | self._models.of_training_loss(losses)

    def _beyond_each(self, sizes: Floats) -> float:
        if not self._models.in_order:
            losses, atoms = self._ties
            return min(float(atoms.mass @ (np.abs(self._rates[0] - losses) > sizes)), 1.0)
        logs, rates, _ = self._wins(self.minimum)
        possible = self._marginal.value > -np.inf
        gaps = np.abs(rates[possible] - self.minimum.errors[:, None] / self._models.n)
        return min(float(np.exp(logs[:, possible])[gaps > sizes].sum()), 1.0)
