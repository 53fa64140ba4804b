"""Exact figures from the types that carry the mass, wherever the rest provably cannot move them."""

from dataclasses import replace
from typing import Any

from genbound.engines.blocks.passes import Passes
from genbound.engines.blocks.sources.source import Source
from genbound.engines.blocks.sources.typical import Typical
from genbound.engines.blocks.uncertainty import LeftOut
from genbound.engines.engine import Ask, Progress, Questions
from genbound.measures import questions as ask
from genbound.measures.answers import Answers, Refused
from genbound.measures.information import DIVERGENCE_MOMENT, MAX_INFORMATION, MAXIMAL_LEAKAGE
from genbound.results.report import Figure

_LEFT_OUT = 1e-16


class Pruned(Passes):
    """The first pass visits every type, so P_W and the maxima are exact. Later passes visit the typical ones.

    Their answers are enclosures. One that is narrow enough is exact; any other is done again on every type.
    """

    def __init__(self, source: Source, workers: int | None) -> None:
        super().__init__(source, workers)
        self._heavy: Passes | None = None

    def answer(self, questions: Questions, earlier: Ask, progress: Progress) -> Answers:
        answers, due = Answers(), [question for question in questions if _is_a_sum_or_tail(question)]
        if due and (heavy := self._heavy_types(earlier, progress)):
            found = heavy.answer(due, earlier, progress)
            for question in due:
                try:
                    _file_if_exact(question, found, answers)
                except Refused:
                    continue
        answers.update(super().answer([q for q in questions if q not in answers], earlier, progress))
        return answers

    def _heavy_types(self, earlier: Ask, progress: Progress) -> Passes | None:
        source = self._source
        if not self._heavy and (
            typical := Typical.of(source.alphabet, source.budgets, _LEFT_OUT, source.work * 0.6)
        ):
            whole = self.context(earlier, progress)
            if whole.is_exact and typical.left_out:
                self._heavy = Passes(typical, self._workers)
                uncertainty = LeftOut(typical.left_out, 0.0)
                self._heavy.start_from(replace(whole, uncertainty=uncertainty, datasets=typical.size))
        return self._heavy


def _is_a_sum_or_tail(question: ask.Question[Any]) -> bool:
    if isinstance(question, ask.Value):
        is_maximum = question.measure in (MAXIMAL_LEAKAGE, MAX_INFORMATION)
        return not is_maximum and question != ask.Value(DIVERGENCE_MOMENT, float("inf"))
    return isinstance(question, ask.Exceeding | ask.PointwiseBound | ask.AgainstGibbs)


def _file_if_exact(question: ask.Question[Any], found: Answers, answers: Answers) -> None:
    match question:
        case ask.Value():
            answers.put(question, _exact(found[question]))
        case ask.AgainstGibbs():
            answers.put(question, ask.GibbsDivergences(*map(_exact, found[question])))
        case ask.Exceeding():
            answers.put(question, _exact(found[question], or_within=1e-15))
        case ask.PointwiseBound():
            mean, failure = found[question]
            answers.put(question, ask.MeanAndFailure(_exact(mean), _exact(failure, or_within=1e-15)))


def _exact(figure: Figure, or_within: float = 0) -> Figure:
    """Stricter than an exact figure need be, so that a tiny one keeps the digits that a table shows."""
    size, width = abs(figure.value or 0), figure.high - figure.low
    if figure.kind == "exact" or width <= max(2e-10 * size, min(1e-13, 1e-7 * size), or_within):
        return figure.sharpened()
    raise Refused("the types left out may move it")
