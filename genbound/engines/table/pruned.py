"""Exact figures from the types that carry the mass, wherever the rest provably cannot move them."""

import math
from dataclasses import replace
from typing import Any

from genbound.engines.budgets import Budgets
from genbound.engines.engine import NOT_COMPUTED, Ask, Offer, Progress, Questions
from genbound.engines.table.blocks.alphabet import Alphabet
from genbound.engines.table.blocks.context import FullSurvey
from genbound.engines.table.blocks.engine import offer_for
from genbound.engines.table.blocks.passes import Passes
from genbound.engines.table.blocks.plans.catalogue import has_plan
from genbound.engines.table.blocks.sources.source import PROGRAM_MEGABYTES
from genbound.engines.table.blocks.sources.types import Types
from genbound.engines.table.blocks.sources.typical import Typical
from genbound.engines.table.blocks.uncertainty import LeftOut
from genbound.measures import questions as ask
from genbound.measures.answers import Answers, Refusal, Refused
from genbound.measures.information import DIVERGENCE_MOMENT, MAX_INFORMATION, MAXIMAL_LEAKAGE
from genbound.numerics.lazy import lazy
from genbound.results.report import Figure, Method
from genbound.settings import Settings

_LEFT_OUT = (1e-16, 1e-40, 1e-100, 1e-300)
"""The first cannot move the last digit of a sum of ordinary size. Tiny figures and high moments need less."""
_CHEAP_SHARE = 0.1
"""Leaving out less than the first is worth it while it visits no more than this share of the types."""
_SURVEY_SHARE = 0.4
"""The first pass, and those for what this engine refuses, visit every type. They take about this share of
what all measures would."""
_UNSEEN_PROBABILITY = 1e-15
"""A probability that is known to within this is exact: it is the rounding of a sum of masses."""


class Pruned:
    """A first pass over every type makes P_W and the maxima exact. This engine makes the later passes.

    They visit only the typical types, so their answers are enclosures. One that is narrow enough is exact,
    and any other is refused.
    """

    name = "types"

    def __init__(self, alphabet: Alphabet, budgets: Budgets, settings: Settings) -> None:
        self._alphabet = alphabet
        self._budgets = budgets
        self._settings = settings
        self._passes: Passes | None = None

    @lazy
    def _every_type(self) -> Types:
        return Types(self._alphabet, self._budgets)

    @lazy
    def _typical(self) -> Typical:
        return Typical.finest(self._alphabet, self._budgets, _LEFT_OUT, _CHEAP_SHARE * self._every_type.work)

    @property
    def _work(self) -> float:
        return _SURVEY_SHARE * self._every_type.work + self._typical.work

    @property
    def method(self) -> Method:
        whole = self._every_type.method
        megabytes = whole.megabytes + self._typical.method.megabytes - PROGRAM_MEGABYTES
        return replace(whole, work=self._work + self._every_type.table_work, megabytes=megabytes)

    def offer(self, question: ask.Question[Any]) -> Offer | Refusal:
        if self._alphabet.is_ordered or not (has_plan(question) and _is_a_sum_or_tail(question)):
            return NOT_COMPUTED
        return offer_for(
            question, self._alphabet, replace(self._every_type.offer, work=self._work, needs=FullSurvey())
        )

    def answer(self, questions: Questions, earlier: Ask, progress: Progress) -> Answers:
        try:
            self._passes = self._passes or self._passes_after(earlier([FullSurvey()]))
        except Refused as reason:
            return Answers.refusing(questions, Refusal(str(reason)))
        found = self._passes.answer(questions, earlier, progress)
        return Answers.of(questions, lambda question: _as_exact(question, found))

    def _passes_after(self, survey: Answers) -> Passes:
        whole, typical = survey[FullSurvey()], self._typical
        if not whole.is_exact:
            raise Refused("rounding blurs the posteriors")
        typical.prepare()
        # The weights are those of the full enumeration, whose rounding an exact figure already allows for.
        uncertainty = LeftOut(typical.left_out, rounding=0.0)
        context = replace(whole, uncertainty=uncertainty, datasets=typical.size)
        return Passes(typical, self._settings.workers, context=context)


def _is_a_sum_or_tail(question: ask.Question[Any]) -> bool:
    if isinstance(question, ask.Value):
        is_maximum = question.measure in (MAXIMAL_LEAKAGE, MAX_INFORMATION)
        return not is_maximum and question != ask.Value(DIVERGENCE_MOMENT, math.inf)
    if isinstance(question, ask.PointwiseBound):
        return question.increasing
    return isinstance(question, ask.Exceeding | ask.AgainstGibbs)


def _as_exact(question: ask.Question[Any], found: Answers) -> object:
    answer = found[question]
    match question:
        case ask.AgainstGibbs():
            return ask.GibbsDivergences(*map(_exact, answer))
        case ask.Exceeding():
            return _exact_probability(answer)
        case ask.PointwiseBound():
            return ask.MeanAndFailure(_exact(answer.mean), _exact_probability(answer.failure))
    return _exact(answer)


def _exact_probability(figure: Figure) -> Figure:
    return figure.sharpened() if figure.high - figure.low <= _UNSEEN_PROBABILITY else _exact(figure)


def _exact(figure: Figure) -> Figure:
    """An enclosure must be a few times narrower than an exact figure, which leaves room for its rounding.

    The absolute tolerance of an exact figure would leave a tiny one no digit, so that must keep seven.
    """
    size = abs(figure.value or 0)
    width = figure.high - figure.low
    has_ten_digits = width <= 2e-10 * size
    is_tiny_with_seven = width <= min(1e-13, 1e-7 * size)
    if figure.value is not None and (figure.kind == "exact" or has_ten_digits or is_tiny_with_seven):
        return figure.sharpened()
    raise Refused("the types left out may move it")
