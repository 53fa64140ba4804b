"""From typed formulas to figures, by rounds of questions to the engines.

A reduction over the datasets can be taken once all those inside it are known. So each round makes one pass,
for every reduction that is due. What is left at the end is arithmetic on small arrays.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from genbound.analysis.evaluation import constants_of
from genbound.analysis.typed.arrays import Arrays
from genbound.analysis.typed.smoothness import delicate_steps
from genbound.analysis.typed.streams import Stream
from genbound.bounds.calling import NoValue, constant, shown_orders
from genbound.formula import Number
from genbound.measures import MEASURES
from genbound.measures.answers import Answers, Refused
from genbound.measures.questions import (
    HypothesisLaw,
    OverDatasets,
    ProblemTables,
    Question,
    SampleDensities,
    Value,
)
from genbound.measures.typed.constants import constant_parts
from genbound.measures.typed.evaluation import NEGLIGIBLE, ON_INTERVALS, Arithmetic, evaluate
from genbound.measures.typed.expression import Expression, borders, parts_of
from genbound.measures.typed.intervals import ROUNDING, of_number
from genbound.measures.typed.scaled import AT_ANY_SCALE, unscaled
from genbound.numerics.span import Span
from genbound.problems.losses import short_decimal
from genbound.problems.protocol import LearningProblem
from genbound.results.report import Figure
from genbound.settings import Settings

Ask = Callable[[Sequence[Question[Any]]], Answers]

_OUT_OF_RANGE = "a step of its formula leaves the range of floats, or divides by what may be 0"
# An end this far out comes from an overflow, and says nothing.
_FARTHEST_END = 1e250
_MEASURE_ROUNDING = 1e-14
"""What any exact measure may be off by, as a share, besides the rounding that its engine tells of."""
_SETTINGS = ("n", "delta", "m", "alpha", "temperature", "hypothesis_count")
"""These are taken as the decimals that their floats stand for. The other constants are computed."""


class TypedFigures:
    """Formulas that leave no axis free, on one problem at one δ, m and α. First `want` them, then `solve`."""

    def __init__(self, problem: LearningProblem, settings: Settings) -> None:
        self._problem, self._settings = problem, settings
        self._constants = constants_of(problem, settings) | shown_orders(settings)
        self._doubts = problem.constants.doubts
        given = {name: self._constants[name] for name in _SETTINGS}
        self._exact = {name: _as_typed(x) for name, x in given.items() if x not in (None, math.inf)}
        self._arithmetic = ON_INTERVALS
        self._of_bounds: Mapping[str, Figure] = {}
        self._roots: list[Expression] = []
        self._answers = Answers()
        self._arrays = Arrays(self._answers)
        self._known: dict[Expression, Span] = {}
        self._failed: dict[Expression, NoValue] = {}
        self._results: dict[Expression, Figure | NoValue] = {}
        self._spans: dict[Expression, Span] = {}
        self.passes: list[OverDatasets] = []
        """Those that were answered."""

    def want(self, roots: Iterable[Expression]) -> None:
        self._roots += roots

    @property
    def _parts(self) -> list[Expression]:
        return parts_of(self._roots)

    def _value_of(self, name: str) -> Value:
        orders = shown_orders(self._settings)
        return Value.at(MEASURES[name], self._settings.side, delta=self._settings.delta, **orders)

    @property
    def questions(self) -> list[Question[Any]]:
        """The first round's."""
        read = [part for part in self._parts if part.is_read]
        names = {part.name for part in read}
        wanted: dict[Question[Any], bool] = {
            ProblemTables(): any(part.axes or part.reduces for part in self._parts),
            HypothesisLaw(): "marginal" in names or any(part.weighing == "w" for part in self._parts),
            SampleDensities(): "sample_ratio" in names,
        }
        measures = [self._value_of(part.name) for part in read if self._is_measure(part)]
        return [*measures, *(question for question, is_wanted in wanted.items() if is_wanted)]

    @property
    def foreseen(self) -> list[OverDatasets]:
        """For a dry run: a question that goes to the same engine as the passes will."""
        if not any(part.reduces == "s" for part in self._parts):
            return []
        numbers = {
            part: self._number(part)
            for part in self._parts
            if part.number is not None or part.name in self._exact
        }
        may_stride = delicate_steps(self._parts, numbers) is not None
        return [OverDatasets(lambda _: [], lambda one, _: one, 1, (lambda _: True) if may_stride else None)]

    def _number(self, part: Expression) -> Span:
        return of_number(self._exact[part.name] if part.number is None else part.number)

    @staticmethod
    def _is_measure(part: Expression) -> bool:
        return part.is_read and not part.axes and part.name in MEASURES

    def solve(self, first_round: Answers, ask: Ask, of_bounds: Mapping[str, Figure] | None = None) -> None:
        """What the quickest way leaves short of exact is tried again: without strides, then at any scale.

        `of_bounds` has the values of the bounds that the formulas read, by the names that they read.
        """

        def improve(roots: list[Expression], arithmetic: Arithmetic, *, may_stride: bool = False) -> None:
            for root, result in self._attempt(roots, ask, arithmetic, may_stride=may_stride).items():
                if root not in self._results or _rank(result) < _rank(self._results[root]):
                    self._results[root] = result
                    if isinstance(result, Figure):
                        self._spans[root] = unscaled(self._known[root])

        self._answers.update(first_round)
        self._of_bounds = of_bounds or {}
        improve(self._roots, ON_INTERVALS, may_stride=True)
        if any(question.is_smooth for question in self.passes):
            improve([root for root in self._roots if _rank(self._results[root]) > 0], ON_INTERVALS)
        improve([root for root in self._roots if _may_be_out_of_range(self._results[root])], AT_ANY_SCALE)

    def figure(self, root: Expression) -> Figure:
        """Raises NoValue if there is none."""
        if isinstance(result := self._results[root], NoValue):
            raise result
        return result

    def span(self, root: Expression) -> Span:
        """The figure with all its rounding, which an exact one does not show."""
        self.figure(root)
        return self._spans[root]

    def figure_or_null(self, root: Expression) -> Figure:
        result = self._results[root]
        return Figure.null(str(result)) if isinstance(result, NoValue) else result

    def _attempt(
        self, roots: list[Expression], ask: Ask, arithmetic: Arithmetic, *, may_stride: bool
    ) -> dict[Expression, Figure | NoValue]:
        self._arithmetic = arithmetic
        self._known = constant_parts(roots, self._exact)
        self._failed = {}
        while due := self._due(roots):
            self._take(due, ask, may_stride=may_stride)
        return {root: self._result(root) for root in roots}

    def _due(self, roots: list[Expression]) -> list[Expression]:
        """The streamed reductions that wait for no other, and that a root which has not failed needs."""
        for part in parts_of(roots, self._known):
            if failure := next((self._failed[each] for each in part.operands if each in self._failed), None):
                self._failed[part] = failure
        due: list[Expression] = []
        waiting: set[Expression] = set()
        for part in parts_of([root for root in roots if root not in self._failed], self._known):
            if any(operand in waiting for operand in part.operands):
                waiting.add(part)
            elif _is_streamed(part):
                waiting.add(part)
                due.append(part)
        return due

    def _take(self, due: list[Expression], ask: Ask, *, may_stride: bool) -> None:
        """Each is a question of its own, so that none fails with another. One pass serves them all."""
        passes: dict[OverDatasets, Stream] = {}
        for reduction in due:
            with self._failing(reduction):
                self._find_steady_parts(reduction)
                stream = Stream(reduction, self._known, self._arrays, self._arithmetic)
                if reduction.reduces == "s":
                    passes[stream.over_datasets(may_stride=may_stride)] = stream
                else:
                    self._known[reduction] = stream.result(stream.over_positions())
        answers = ask(list(passes))
        for question, stream in passes.items():
            with self._failing(stream.reduction):
                self._known[stream.reduction] = stream.result(answers[question])
                self.passes.append(question)

    @contextmanager
    def _failing(self, part: Expression) -> Iterator[None]:
        try:
            yield
        except (Refused, NoValue) as reason:
            self._failed[part] = reason if isinstance(reason, NoValue) else NoValue(str(reason))

    def _find_steady_parts(self, reduction: Expression) -> None:
        """Those that are the same all along its axis."""
        self._find(borders(reduction.operands, lambda part: reduction.reduces in part.axes))

    def _find(self, parts: list[Expression]) -> None:
        found = evaluate(parts, self._known, self._read, self._arrays.weights, self._arithmetic)
        self._known |= zip(parts, found, strict=True)

    def _read(self, name: str) -> Span:
        if name in self._exact:
            return of_number(self._exact[name])
        if name in self._constants:
            value = constant(name, self._constants)
            return Span.of(value).widened(
                self._doubts[name] + ROUNDING * value if name in self._doubts else 0
            )
        if (figure := self._figure_named(name)) is None:
            return self._arrays.read(name)
        if figure.value is None:
            raise NoValue(figure.reason)
        if figure.kind != "exact":
            span = Span.around(figure.low, figure.value, figure.high)
        elif math.isinf(figure.value):
            return Span.of(figure.value)
        else:
            span = Span.of(figure.value).widened(figure.rounding + _MEASURE_ROUNDING * abs(figure.value))
        if max(-span.low, span.high) < NEGLIGIBLE:
            span = span.widened(self._problem.underflow())
        is_signed = name not in MEASURES or MEASURES[name].section == "exact"
        return span if is_signed else span.within(0, math.inf)

    def _figure_named(self, name: str) -> Figure | None:
        """That of a built-in measure which does not vary, or of a bound."""
        if name in MEASURES and MEASURES[name].varies_over == "nothing":
            return self._answers.figure(self._value_of(name))
        return self._of_bounds.get(name)

    def _result(self, root: Expression) -> Figure | NoValue:
        if root not in self._failed:
            with self._failing(root):
                self._find([root])
        if root in self._failed:
            return self._failed[root]
        span = unscaled(self._known[root])
        low, value, high = (float(end.item()) for end in (span.low, span.value, span.high))
        if math.isnan(low) or math.isnan(high):
            return NoValue("its formula gave NaN", broken=True)
        if low < high and high - low >= 1e-9 * min(abs(low), abs(high)) and max(-low, high) > _FARTHEST_END:
            return NoValue(_OUT_OF_RANGE)
        if any(figure and figure.kind == "confidence" for figure in map(self._figure_named, root.reads)):
            return Figure.between(low, high, "confidence", value)
        return Figure.between(low, high, "enclosure", value).sharpened()


def _as_typed(setting: float) -> Number:
    decimal = short_decimal(setting)
    return float(setting) if decimal is None else Fraction(decimal)


def _is_streamed(part: Expression) -> bool:
    """An array with both long axes streams along s alone: there n is small, or the positions are alike."""
    return part.reduces == "s" or (
        part.reduces == "i" and not any({"s", "i"} <= x.axes for x in parts_of([part]))
    )


def _may_be_out_of_range(result: Figure | NoValue) -> bool:
    """An overflow leaves no value, and an underflow that is magnified an interval with no digit."""
    if isinstance(result, NoValue):
        return str(result) == _OUT_OF_RANGE
    return result.kind == "enclosure" and result.high - result.low > min(abs(result.low), abs(result.high))


def _rank(result: Figure | NoValue) -> float:
    """Lower is better, and 0 leaves nothing to gain."""
    if isinstance(result, NoValue):
        return math.inf
    return result.high - result.low if result.kind == "enclosure" else 0
