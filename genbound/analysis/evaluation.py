"""One bound on one problem: its best order, its ends, how often it fails, or why it has no value."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from genbound.bounds import Bound, Measures, NotApplicable
from genbound.engines.blocks.plans.catalogue import Question
from genbound.engines.blocks.plans.failure import DataDependent, Exceeding
from genbound.measures.names import ARGUMENTS, POINTWISE, TRUTHS, Measure
from genbound.numerics import REFUTATION_MARGIN, TIE, Floats
from genbound.problems.finite import Problem
from genbound.results.report import BoundResult, Figure, weakest
from genbound.settings import Settings

ORDERS = {"m": (1, 2, 3, 4, 6, 8, 16, math.inf), "alpha": (1.25, 1.5, 2, 4, 8, 16, math.inf)}
_NOT_INCREASING = "its measures are not exact here, and it does not declare itself increasing in them"

Answers = Mapping[Question, Any]


def shown_orders(settings: Settings) -> dict[str, float]:
    return {"m": settings.m or 2, "alpha": settings.alpha or 2}


def order_choices(bound: Bound, settings: Settings) -> list[dict[str, float]]:
    """The m and α among which a bound takes its best."""
    shown = shown_orders(settings)
    if bound.tunes is None or bound.data_dependent or getattr(settings, bound.tunes) is not None:
        return [shown]
    return [shown | {bound.tunes: order} for order in ORDERS[bound.tunes]]


class _NoValue(Exception):
    def __init__(self, reason: str, *, broken: bool = False) -> None:
        self.reason, self.broken = reason, broken


class Evaluation:
    """Asks its `questions`, then a `follow_up` that depends on their answers, and gives a `result`."""

    def __init__(self, bound: Bound, problem: Problem, sigma: float, settings: Settings) -> None:
        self.bound, self._problem, self._delta = bound, problem, settings.delta
        self._constants = {
            "n": problem.n,
            "delta": settings.delta,
            "sigma": sigma,
            "hypothesis_count": len(problem.loss),
            "loss_range": problem.loss_range,
        }
        self._choices = order_choices(bound, settings)
        self._orders = self._choices[0]
        self._threshold = Measure("converse_threshold", settings.delta)
        self._figure = Figure.null("not evaluated")
        self._trouble: _NoValue | None = None
        self._asked: Exceeding | DataDependent | None = None

    def _measures(self, orders: dict[str, float]) -> dict[str, Measure]:
        scalars = (name for name in self.bound.needs if name not in POINTWISE)
        return {name: Measure.at(name, delta=self._delta, **orders) for name in scalars}

    @property
    def questions(self) -> list[Question]:
        needed: list[Question] = [m for orders in self._choices for m in self._measures(orders).values()]
        return needed + [self._threshold] * ("converse_exponent" in self.bound.needs)

    def follow_up(self, answers: Answers) -> list[Question]:
        try:
            if self.bound.data_dependent:
                self._asked = self._data_dependent(answers)
            else:
                self._figure = self._best(answers)
                if self.bound.scenario != "average":
                    self._asked = Exceeding(self.bound.scenario, self._figure.low, self._figure.high)
        except _NoValue as trouble:
            self._trouble = trouble
        return [self._asked] if self._asked else []

    def _inputs(self, answers: Answers, orders: dict[str, float]) -> dict[str, Figure]:
        figures: dict[str, Figure] = {name: answers[m] for name, m in self._measures(orders).items()}
        for figure in figures.values():
            if figure.value is None:
                raise _NoValue(figure.reason)
            if figure.kind != "exact" and not self.bound.increasing:
                raise _NoValue(_NOT_INCREASING)
        return figures

    def _call(self, values: Mapping[str, object], shape: tuple[int, ...] = ()) -> Floats:
        """The formula is anyone's code: whatever it raises or returns must not reach the other bounds."""
        try:
            with np.errstate(all="ignore"):
                result = np.asarray(self.bound.formula(Measures({**self._constants, **values})))
            if result.dtype.kind not in "fiu":
                raise TypeError(f"the formula returned {result.item()!r}, not a number")
            result = np.broadcast_to(result.astype(np.float64, copy=False), shape)
        except NotApplicable as reason:
            raise _NoValue(str(reason) or "it does not apply to this problem") from None
        except (Exception, SystemExit) as error:
            raise _NoValue(f"its formula raised {type(error).__name__}: {error}", broken=True) from error
        if np.isnan(result).any():
            raise _NoValue("its formula gave NaN", broken=True)
        return result

    def _best(self, answers: Answers) -> Figure:
        candidates = []
        for orders in self._choices:
            inputs = self._inputs(answers, orders)
            kind = weakest(figure.kind for figure in inputs.values())
            high = float(self._call(orders | {name: figure.high for name, figure in inputs.items()}))
            lows = orders | {name: figure.low for name, figure in inputs.items()}
            low = high if kind == "exact" else float(self._call(lows))
            if low > high + TIE * abs(high):
                raise _NoValue("it is declared increasing, but falls as its measures grow", broken=True)
            candidates.append(Figure.between(low, high, kind))
        best = min(candidates, key=lambda figure: figure.high)
        self._orders = self._choices[candidates.index(best)]
        rivals = [figure for figure in candidates if figure.low <= best.high]
        figure = Figure.between(
            min(f.low for f in rivals), best.high, weakest(f.kind for f in rivals)
        ).or_null()
        if figure.value is None:
            raise _NoValue(figure.reason)
        return figure

    def _data_dependent(self, answers: Answers) -> DataDependent:
        inputs = self._inputs(answers, self._orders)
        lows, highs = (
            {name: getattr(figure, end) for name, figure in inputs.items()} for end in ("low", "high")
        )
        high = partial(self._pointwise, highs)
        return DataDependent(
            self.bound.scenario, high if lows == highs else partial(self._pointwise, lows), high
        )

    def _pointwise(self, inputs: Mapping[str, float], information: Floats) -> Floats:
        """Runs inside a pass, on any thread, so a fault is noted for later rather than raised."""
        name = next(need for need in self.bound.needs if need in POINTWISE)
        shown = information.view()
        shown.flags.writeable = False
        try:
            return np.maximum(self._call({**self._orders, **inputs, name: shown}, information.shape), 0)
        except _NoValue as trouble:
            self._trouble = trouble
            return np.zeros_like(information)

    def at(self, answers: Answers, information: Figure) -> Figure:
        """A data-dependent bound where D or ι is `information`."""
        if information.value is None:
            return information
        if information.kind != "exact" and not self.bound.increasing:
            return Figure.null(_NOT_INCREASING)
        if isinstance(self._asked, DataDependent):
            low, high = (
                self._asked.low(np.array([information.low])),
                self._asked.high(np.array([information.high])),
            )
            if not self._trouble:
                inputs = information, *self._inputs(answers, self._orders).values()
                return Figure.between(low[0], high[0], weakest(figure.kind for figure in inputs))
        return Figure.null(self._trouble.reason if self._trouble else "it does not depend on the data")

    def result(self, answers: Answers) -> BoundResult:
        bound, figure = self.bound, self._figure
        failure = Figure.null("an average bound has no failure probability")
        if isinstance(self._asked, Exceeding):
            failure = answers[self._asked]
        elif self._asked:
            found = answers[self._asked]
            figure, failure = (found, found) if isinstance(found, Figure) else (found[0].or_null(), found[1])
            if figure.kind != "exact" and not bound.increasing:
                figure = failure = Figure.null(_NOT_INCREASING)
        if self._trouble:
            figure = failure = Figure.null(self._trouble.reason)
        truth = answers[Measure.at(TRUTHS[bound.scenario], delta=self._delta)]
        return BoundResult(
            bound.scenario,
            figure,
            failure,
            proved=bound.proved,
            data_dependent=bound.data_dependent,
            parameters={} if figure.value is None else self._parameters(answers),
            ingredients={name: answers[m].or_null() for name, m in self._measures(self._orders).items()},
            vacuous=figure.value is not None and figure.value > self._problem.loss_range * (1 + TIE),
            refuted=self._is_refuted(figure, failure, truth.size()),
            broken=bool(self._trouble and self._trouble.broken),
        )

    def _parameters(self, answers: Answers) -> dict[str, float]:
        used = {self.bound.tunes, *(ARGUMENTS.get(need) for need in self.bound.needs)}
        parameters = {name: int(x) if x % 1 == 0 else x for name, x in self._orders.items() if name in used}
        if "converse_exponent" in self.bound.needs and answers[self._threshold].value is not None:
            parameters["gamma"] = answers[self._threshold].value
        return parameters

    def _is_refuted(self, figure: Figure, failure: Figure, truth: Figure) -> bool:
        if self.bound.data_dependent:
            return failure.low > self._delta * (1 + REFUTATION_MARGIN)
        excess = truth.low - figure.high
        return excess > REFUTATION_MARGIN * truth.low + TIE * self._problem.largest_loss
