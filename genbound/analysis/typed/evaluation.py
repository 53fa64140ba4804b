"""A bound that is typed as a formula, which is evaluated on intervals."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial

import numpy as np

from genbound.analysis.evaluation import Evaluation
from genbound.analysis.typed.figures import TypedFigures
from genbound.bounds import Bound
from genbound.bounds.bound import CONSTANTS, SCENARIO_THAT_READS
from genbound.bounds.calling import NoValue, Unmet, constant, without_nan
from genbound.measures import MEASURES, PARTICULAR
from genbound.measures.answers import Answers
from genbound.measures.questions import MeanAndFailure, PointwiseBound
from genbound.measures.typed.evaluation import evaluate
from genbound.measures.typed.expression import Expression, borders, parts_of
from genbound.measures.typed.varying import with_rounding
from genbound.numerics import TIE, Floats
from genbound.numerics.span import Span
from genbound.problems.protocol import LearningProblem
from genbound.results.report import Figure
from genbound.settings import Settings

_GAP = Expression("gap", axes=frozenset("ws"))
"""gen(w,s), which is more accurate than risk − training_loss."""
_TIE = Expression.of("*", Expression.constant(TIE), Expression("spread", axes=frozenset("w")))
_of = Expression.of


class TypedEvaluation(Evaluation):
    """It has `figures` find the numbers that it needs, which are one of three sets.

    A bound that leaves no axis free is itself a number. One that varies only through the built-in measures of
    its scenario needs the numbers beside them, and then goes to the engines as any other does, so that those
    which sample can serve. For all others, the mean and the failure probability are two more formulas.
    """

    def __init__(
        self, bound: Bound, problem: LearningProblem, settings: Settings, figures: TypedFigures
    ) -> None:
        super().__init__(bound, problem, settings)
        assert bound.expression
        self._root = bound.expression
        self._figures = figures
        self._measures = MEASURES | {name: PARTICULAR[name] for name in problem.particular_measures()}
        self._steady = borders([self._root], lambda part: bool(part.axes))
        self._varying = parts_of([self._root], self._steady)
        self._whole = None if all(map(self._is_pointwise, self._varying)) else self._mean_and_failure()
        self._latest = threading.local()
        self._underflow = cache(partial(problem.underflow, on_one_dataset=True))
        figures.want(self._whole or self._steady)

    def _is_pointwise(self, part: Expression) -> bool:
        if not part.is_read:
            return not part.reduces
        measure = self._measures.get(part.name)
        return measure is not None and SCENARIO_THAT_READS[measure.varies_over] == self.bound.scenario

    def _mean_and_failure(self) -> tuple[Expression, Expression]:
        def over_posterior(cells: Expression) -> Expression:
            return _of("sum_w", _of("*", Expression.reading("posterior"), cells))

        is_single = self.bound.scenario == "single-draw"
        bound = self._root
        gap = _GAP if is_single else over_posterior(_GAP)
        if self._side == "both":
            bound = _of("max", bound, Expression.constant(0.0))
            gap = _of("abs", gap)
        fails = _of(">", _of("-", gap, _TIE if is_single else over_posterior(_TIE)), bound)
        mean, failure = (_of("mean_s", over_posterior(x) if is_single else x) for x in (bound, fails))
        return mean, _of("min", failure, Expression.constant(1.0))

    def _unmet(self) -> Unmet | None:
        for name in self._root.reads:
            try:
                if name in CONSTANTS:
                    constant(name, self._fixed | self._orders)
            except NoValue as trouble:
                return trouble if isinstance(trouble, Unmet) else None
        return None

    def _best(self, answers: Answers) -> Figure:
        return _as_bound(self._figures.figure(self._root))

    def _estimate(self, answers: Answers) -> float | None:
        return self._figures.figure(self._root).value

    def _read(self, answers: Answers) -> list[Figure]:
        return list(map(self._figures.figure, self._steady))

    def _as_function_of_the_data(self, answers: Answers) -> PointwiseBound | None:
        if self._whole:
            return None
        known = {part: self._figures.span(part) for part in self._steady}
        reads = tuple(self._measures[part.name] for part in self._varying if part.is_read)
        low, high = (partial(self._end, end, known) for end in ("low", "high"))
        return self._between(reads, low, high)

    def _end(self, end: str, known: Mapping[Expression, Span], arrays: Mapping[str, Floats]) -> Floats:
        """Runs inside an engine, on any thread, so a fault is noted for later rather than raised.

        An engine mostly asks for the two ends in turn, on the same arrays. One evaluation then serves both.
        """
        asked, span = vars(self._latest).pop("ends", (arrays, None))
        if span is None or any(asked[name] is not array for name, array in arrays.items()):
            allowed = self._constants.least_loss, self._underflow
            [span] = evaluate([self._root], known, lambda x: with_rounding(x, Span.of(arrays[x]), *allowed))
            self._latest.ends = arrays, span
        shape = next(iter(arrays.values())).shape
        try:
            return self._floored(without_nan(getattr(span, end).reshape(shape)))
        except NoValue as trouble:
            self._trouble = trouble
            return np.zeros(shape)

    def _pointwise_answer(self, answers: Answers) -> MeanAndFailure:
        """The two ends of a formula differ by its rounding, which is mostly too little to show."""
        found = super()._pointwise_answer(answers)
        return found._replace(mean=found.mean.sharpened(), failure=found.failure.sharpened())

    def _value_and_failure(self, answers: Answers) -> MeanAndFailure:
        if not self._whole:
            return super()._value_and_failure(answers)
        mean, failure = self._whole
        try:
            found = self._figures.figure(failure)
        except NoValue as trouble:
            self._trouble = self._trouble or trouble
            return super()._value_and_failure(answers)
        return MeanAndFailure(_as_bound(self._figures.figure_or_null(mean)), found)


def _as_bound(figure: Figure) -> Figure:
    """The value of an inexact bound is its upper end."""
    return figure if figure.kind == "exact" else replace(figure, value=figure.high)
