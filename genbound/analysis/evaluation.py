"""One bound on one problem: its best order, its ends, how often it fails, or why it has no value."""

import math
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

import numpy as np

from genbound.bounds import BUILT_IN, Bound
from genbound.bounds.bound import LAWS
from genbound.bounds.calling import NoValue, Unmet, call, order_choices, unmet_assumption
from genbound.measures import TRUTHS
from genbound.measures.answers import Answers, Refused
from genbound.measures.measure import Measure
from genbound.measures.questions import (
    NO_CEILING,
    NOT_INCREASING,
    Exceeding,
    MeanAndFailure,
    PointwiseBound,
    PointwiseFormula,
    Value,
)
from genbound.measures.supersample import OF_LOSS_PAIRS
from genbound.measures.tails import CONVERSE_EXPONENT, CONVERSE_THRESHOLD
from genbound.numerics import REFUTATION_MARGIN, TIE, Floats
from genbound.problems.protocol import LearningProblem
from genbound.results.report import BoundResult, Figure, Kind, weakest
from genbound.settings import Settings
from genbound.sides import Side

_SHOWS = 1e-11
_FORMULA_ROUNDING = 1e-10
_LAST_BITS = {"delta": 2e-14, "alpha": 2.3e-16}
"""That of δ stands also for the rounding of a density, which a bound may add to log δ."""


def constants_of(problem: LearningProblem, settings: Settings) -> dict[str, Any]:
    """What every formula may read, but for the orders m and α."""
    constants = problem.constants
    return {
        "n": problem.n,
        "delta": settings.delta,
        "sigma": constants.sigma,
        "hypothesis_count": constants.hypothesis_count,
        "loss_range": constants.loss_range,
        "lipschitz": constants.lipschitz,
        "temperature": constants.temperature,
    }


def _laws_of(problem: Any) -> object:
    from genbound.analysis.laws import Laws

    return Laws(problem)


@lru_cache(maxsize=1024)
def _values_read(
    measures: tuple[Measure, ...], side: Side, delta: float, m: float, alpha: float
) -> Mapping[str, Value]:
    """The questions for those of the measures that do not vary."""
    fixed = (measure for measure in measures if measure.varies_over == "nothing")
    return {measure.name: Value.at(measure, side, delta=delta, m=m, alpha=alpha) for measure in fixed}


class Evaluation:
    """Asks its `questions`, then a `follow_up` that depends on their answers, and gives a `result`."""

    def __init__(self, bound: Bound, problem: LearningProblem, settings: Settings) -> None:
        self.bound, self._constants, self._delta = bound, problem.constants, settings.delta
        self._side = bound.side_in(settings.side)
        self._fixed = constants_of(problem, settings) | {"side": self._side}
        if LAWS in bound.needs:
            self._fixed[LAWS] = cache(partial(_laws_of, problem))
        self._truth = Value.at(TRUTHS[bound.scenario], self._side, delta=settings.delta)
        self._run_side = settings.side
        self._choices = order_choices(bound, settings)
        self._orders = self._choices[0]
        self._threshold = Value(CONVERSE_THRESHOLD, settings.delta)
        self._figure = Figure.null("not evaluated")
        self._trouble: NoValue | None = None
        self._exceeding: Exceeding | None = None
        self._pointwise: PointwiseBound | None = None
        self.is_spared = False
        """Whether it is left null, as nobody would see its value."""

    def _values(self, orders: dict[str, float]) -> Mapping[str, Value]:
        return _values_read(self.bound.measures, self._run_side, self._delta, orders["m"], orders["alpha"])

    @property
    def questions(self) -> list[Value]:
        if self.is_spared:
            return []
        needed = [value for orders in self._choices for value in self._values(orders).values()]
        if CONVERSE_EXPONENT.name in self.bound.needs:
            needed.append(self._threshold)
        return needed

    @property
    def own_truth(self) -> list[Value]:
        """The truth of a one-sided bound in a two-sided run, which the report's own figures do not give."""
        return [self._truth] if self._side != self._run_side else []

    @property
    def highest(self) -> float:
        """After the follow-up, its upper end; ∞ if it has no value, or varies with the data."""
        return self._figure.high

    @property
    def assumption_fails(self) -> bool:
        return isinstance(self._trouble, Unmet)

    def follow_up(self, answers: Answers) -> Exceeding | PointwiseBound | None:
        """The question of how often the bound fails, if it has a value and can fail."""
        unmet = self._unmet()
        try:
            if self.is_spared:
                raise NoValue("it cannot be the tightest, and was not computed")
            if self.bound.data_dependent:
                if unmet:
                    raise unmet
                self._pointwise = self._as_function_of_the_data(answers)
            else:
                self._figure = self._best(answers)
                if self.bound.scenario != "average":
                    self._exceeding = Exceeding(
                        self.bound.scenario, *_with_what_shows(self._figure), self._side
                    )
        except NoValue as trouble:
            self._trouble = unmet or trouble
        return self._exceeding or self._pointwise

    def _unmet(self) -> Unmet | None:
        return unmet_assumption(self.bound, self._fixed | self._orders)

    def _inputs(self, answers: Answers, orders: dict[str, float]) -> dict[str, Figure]:
        return self._usable({name: answers.figure(value) for name, value in self._values(orders).items()})

    def _usable(self, figures: dict[str, Figure]) -> dict[str, Figure]:
        for figure in figures.values():
            if figure.value is None:
                raise NoValue(figure.reason)
            if figure.kind != "exact" and not self.bound.increasing:
                raise NoValue(NOT_INCREASING)
        return figures

    def _between_ends(self, inputs: dict[str, Figure], orders: dict[str, float]) -> Figure:
        """An increasing formula is least at its measures' lower ends, and greatest at their upper ends."""
        kind = weakest(figure.kind for figure in inputs.values())
        if kind == "exact":
            return self._with_rounding(inputs, orders)
        low, high = (float(call(self.bound, self._fixed | orders | end)) for end in self._widest_ends(inputs))
        if low > high + TIE * abs(high):
            raise NoValue("it is declared increasing, but falls as its measures grow", broken=True)
        return _enclosing(low, high, kind)

    def _widest_ends(self, inputs: Mapping[str, Figure]) -> tuple[dict[str, float], dict[str, float]]:
        """With the rounding of exact measures, and the doubt in the constants, wherever those can show."""
        lows, highs = _ends(inputs)
        margins = {name: (f.low, f.rounding) for name, f in inputs.items()}
        margins |= {
            name: (getattr(self._constants, name), doubt) for name, doubt in self._constants.doubts.items()
        }
        for name, (value, margin) in margins.items():
            if margin > _SHOWS * abs(value):
                lows[name], highs[name] = (
                    value - margin if value < 0 else max(value - margin, 0),
                    value + margin,
                )
        # Near 1, the last bits of δ or α are digits of its distance from 1. A bound falls as either grows.
        for name, value in (("delta", self._delta), ("alpha", self._orders["alpha"])):
            if _LAST_BITS[name] > 10 * _SHOWS * abs(1 - value):
                margin = min(_LAST_BITS[name], abs(1 - value) / 2)
                lows[name], highs[name] = value + margin, value - margin
        return lows, highs

    def _with_rounding(self, inputs: dict[str, Figure], orders: dict[str, float]) -> Figure:
        """Exact measures give an exact bound, unless the formula magnifies their rounding, as I/δ may."""
        values = self._fixed | orders | _ends(inputs)[0]
        value = float(call(self.bound, values))
        found = [value]
        for end in self._widest_ends(inputs):
            if values | end != values and math.isfinite(value):
                # A formula that has no value just beside the measures says nothing of its own sensitivity.
                with suppress(NoValue):
                    found.append(float(call(self.bound, values | end)))
        figure = Figure.rounded(value, max(max(found) - value, value - min(found)) if found[1:] else 0)
        return figure if figure.kind == "exact" else _enclosing(min(found), max(found), "enclosure")

    def _best(self, answers: Answers) -> Figure:
        """The least over the orders. Any order whose interval reaches below the best upper end may be it.

        Orders that differ by rounding alone tie, and the lowest of them is taken on every processor.
        """
        candidates = [self._between_ends(self._inputs(answers, orders), orders) for orders in self._choices]
        least = min(figure.high for figure in candidates)
        best = next(f for f in candidates if math.isclose(f.high, least, rel_tol=TIE))
        self._orders = self._choices[candidates.index(best)]
        rivals = [figure for figure in candidates if figure.low <= best.high]
        if (kind := weakest(figure.kind for figure in rivals)) == "exact":
            return best
        figure = Figure.between(min(figure.low for figure in rivals), best.high, kind).or_null()
        if figure.value is None:
            raise NoValue(figure.reason)
        return figure.sharpened() if best.kind == "exact" else figure

    def _as_function_of_the_data(self, answers: Answers) -> PointwiseBound | None:
        inputs = self._inputs(answers, self._orders)
        lows, highs = self._widest_ends(inputs) if self.bound.increasing else _ends(inputs)
        high = partial(self._on_arrays, highs)
        low = high if lows == highs else partial(self._on_arrays, lows)
        return self._between(self.bound.varying, low, high)

    def _between(
        self, reads: tuple[Measure, ...], low: PointwiseFormula, high: PointwiseFormula
    ) -> PointwiseBound:
        may_be_negative = self._side == "upper" and BUILT_IN.get(self.bound.name) is not self.bound
        return PointwiseBound(
            self.bound.scenario, reads, low, high, self._side, may_be_negative, self.bound.increasing
        )

    def _on_arrays(self, inputs: Mapping[str, float], arrays: Mapping[str, Floats]) -> Floats:
        """Runs inside an engine, on any thread, so a fault is noted for later rather than raised."""
        shape = next(iter(arrays.values())).shape
        # A broadcast view is read-only, so that the formula cannot spoil what other bounds will read.
        shown = {name: np.broadcast_to(array, shape) for name, array in arrays.items()}
        try:
            return self._floored(call(self.bound, {**self._fixed, **self._orders, **inputs, **shown}, shape))
        except NoValue as trouble:
            self._trouble = trouble
            return np.zeros(shape)

    def _floored(self, values: Floats) -> Floats:
        """No size is below 0, so a bound on one counts as at least that."""
        return values if self._side == "upper" else np.maximum(values, 0)

    def at(self, answers: Answers, observed: Mapping[str, Figure]) -> Figure:
        """A data-dependent bound where the measures that vary are as `observed`."""
        try:
            varying = self._usable({measure.name: observed[measure.name] for measure in self.bound.varying})
            inputs = self._inputs(answers, self._orders)
        except NoValue as reason:
            return Figure.null(str(reason))
        low, high = (
            self._on_arrays(fixed, {name: np.array([value]) for name, value in seen.items()})[0]
            for fixed, seen in zip(_ends(inputs), _ends(varying), strict=True)
        )
        if self._trouble:
            return Figure.null(str(self._trouble))
        return Figure.between(low, high, weakest(figure.kind for figure in (varying | inputs).values()))

    def _value_and_failure(self, answers: Answers) -> MeanAndFailure:
        bound, figure = self.bound, self._figure
        failure = Figure.null("an average bound has no failure probability")
        if self._exceeding:
            failure = _having_read(answers.figure(self._exceeding), [figure])
        if self._pointwise:
            read, found = self._read(answers), self._pointwise_answer(answers)
            figure, failure = _having_read(found.mean.or_null(), read), _having_read(found.failure, read)
            # An exact mean shows that the measures are exact, even if the gap beside them had to be sampled.
            is_known = found.heeds_increasing or (figure.kind == "exact" and math.isfinite(figure.high))
            if not (bound.increasing or is_known) and weakest([figure.kind, failure.kind]) != "exact":
                if any(measure.reads_marginal for measure in self._pointwise.reads):
                    figure = failure = Figure.null(NOT_INCREASING)
                elif figure.kind != "exact":
                    # Its value is exact on each dataset visited, which is enough to tell how often it fails.
                    figure = Figure.null(NO_CEILING)
        return MeanAndFailure(figure, failure)

    def _pointwise_answer(self, answers: Answers) -> MeanAndFailure:
        assert self._pointwise
        try:
            return answers[self._pointwise]
        except Refused as reason:
            return MeanAndFailure(Figure.null(str(reason)), Figure.null(str(reason)))

    def _read(self, answers: Answers) -> list[Figure]:
        return [answers.figure(value) for value in self._values(self._orders).values()]

    def _estimate(self, answers: Answers) -> float | None:
        """The bound at its measures' estimates."""
        values = {name: figure.value for name, figure in self._inputs(answers, self._orders).items()}
        with suppress(NoValue):
            return float(call(self.bound, self._fixed | self._orders | values))
        return None

    def result(self, answers: Answers) -> BoundResult:
        bound = self.bound
        figure, failure, _ = self._value_and_failure(answers)
        if self._trouble:
            figure = failure = Figure.null(str(self._trouble))
        truth = answers.figure(self._truth).on(self._side)
        is_estimated = figure.kind == "confidence" and not bound.data_dependent
        return BoundResult(
            bound.scenario,
            figure,
            failure,
            proved=bound.proved,
            data_dependent=bound.data_dependent,
            parameters={} if figure.value is None else self._parameters(answers),
            ingredients={name: answers.figure(v).or_null() for name, v in self._values(self._orders).items()},
            vacuous=figure.value is not None and figure.value > self._constants.loss_range * (1 + TIE),
            refuted=self._is_refuted(figure, failure, truth),
            broken=bool(self._trouble and self._trouble.broken),
            built_in=BUILT_IN.get(bound.name) is bound,
            label=bound.label,
            assumption_fails=self.assumption_fails,
            side=self._side,
            truth=truth.or_null() if self.own_truth else None,
            estimate=self._estimate(answers) if is_estimated else None,
        )

    def _parameters(self, answers: Answers) -> dict[str, float]:
        used = {self.bound.tunes, *(measure.argument for measure in self.bound.measures)}
        parameters: dict[str, float] = {
            name: int(x) if float(x).is_integer() else x for name, x in self._orders.items() if name in used
        }
        if CONVERSE_EXPONENT.name in self.bound.needs:
            threshold = answers.figure(self._threshold).value
            parameters |= {} if threshold is None else {"gamma": threshold}
        return parameters

    def _is_refuted(self, figure: Figure, failure: Figure, truth: Figure) -> bool:
        """Only what is sure refutes: the lower end of the truth against the upper end of the bound."""
        # Where failures cannot be told from the noise of a test set, the quantile has that noise too.
        if self.bound.data_dependent or failure.is_unknowable:
            return failure.low - failure.rounding > self._delta * (1 + REFUTATION_MARGIN)
        rounding = TIE * self._constants.loss_scale + truth.rounding + figure.rounding
        if any(measure in OF_LOSS_PAIRS for measure in self.bound.measures):
            # Losses count as equal there within TIE of their size, which is under 1e4 of their last bits.
            rounding += min(TIE * self._constants.loss_range, 1e4 * self._constants.doubt)
        return truth.low - figure.high > REFUTATION_MARGIN * abs(truth.low) + rounding


def _having_read(figure: Figure, read: Iterable[Figure]) -> Figure:
    """An engine takes the ends that it is given as sure. If they were sampled, so is what it made of them."""
    if figure.value is not None and any(each.kind == "confidence" for each in read):
        return replace(figure, kind="confidence")
    return figure


def _enclosing(low: float, high: float, kind: Kind) -> Figure:
    """A bound between its values at two ends, each of which has the formula's own rounding.

    That is mostly upward, as in the search for the inverse of kl. Ends that differ by little more are exact.
    """
    rounding = _FORMULA_ROUNDING * abs(low) if -math.inf < low < high else 0
    if kind == "enclosure" and high - low < 4 * rounding:
        return Figure.rounded(high, high - low + rounding)
    return Figure.between(low - rounding, high, kind)


def _with_what_shows(figure: Figure) -> tuple[float, float]:
    """Its two ends; for a tiny exact one, which may have few digits, as far out as its rounding reaches."""
    margin = figure.rounding if figure.rounding > REFUTATION_MARGIN * abs(figure.high) else 0
    return figure.low - margin, figure.high + margin


def _ends(figures: Mapping[str, Figure]) -> tuple[dict[str, float], dict[str, float]]:
    return {name: f.low for name, f in figures.items()}, {name: f.high for name, f in figures.items()}
