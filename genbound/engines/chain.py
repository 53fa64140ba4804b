"""Engines in a row: each question goes to the one that offers the best answer, and on if that refuses."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, get_args

from genbound.engines.budgets import Budgets
from genbound.engines.engine import NOT_COMPUTED, Engine, Progress, Questions
from genbound.measures.answers import Answers, Refusal
from genbound.measures.questions import Question
from genbound.results.report import Kind, Method

_TOO_DEAR = "it takes {work:.2g} cells of work, past the {budget:.2g} that it is allowed{cure}"


class Chain:
    def __init__(self, engines: Sequence[Engine], budgets: Budgets) -> None:
        self.engines, self._budgets = engines, budgets
        self._answered_by: dict[Question[Any], Engine] = {}
        self._leaned_on: dict[Engine, list[Engine]] = {engine: [] for engine in engines}

    def answer(
        self, questions: Questions, progress: Progress = lambda _: None, named: Collection[Question[Any]] = ()
    ) -> Answers:
        """`named` are the questions of bounds that the user asked for by name, which may take more work."""
        return self._answer(self.engines, questions, progress, named)

    def _answer(
        self, engines: Sequence[Engine], questions: Questions, progress: Progress, named: Collection[object]
    ) -> Answers:
        answers = Answers()
        waiting: dict[Question[Any], list[Engine]] = {}
        for question in dict.fromkeys(questions):
            waiting[question], refusal = self._bidders(engines, question, question in named)
            answers.put(question, refusal)
        # An engine gets all its questions at once, since they share its passes over the datasets.
        while turn := [e for e in engines if any(bidders[:1] == [e] for bidders in waiting.values())]:
            engine = turn[0]
            own = [question for question, bidders in waiting.items() if bidders[:1] == [engine]]
            found = engine.answer(own, partial(self._ask_before, engine, progress), progress)
            answers.update(found)
            for question in own:
                waiting[question] = [] if found.was_given(question) else waiting[question][1:]
                self._answered_by[question] = engine
        return answers

    def _ask_before(self, engine: Engine, progress: Progress, questions: Questions) -> Answers:
        answers = self._answer(self.engines[: self.engines.index(engine)], questions, progress, ())
        helpers = [self._answered_by[question] for question in questions if answers.was_given(question)]
        self._leaned_on[engine] = list(dict.fromkeys(self._leaned_on[engine] + helpers))
        return answers

    def _bidders(
        self, engines: Sequence[Engine], question: Question[Any], named: bool
    ) -> tuple[list[Engine], Refusal]:
        """Those that offer to answer, the surest and then the cheapest first; and why the others will not."""
        ranks, refusal = {}, NOT_COMPUTED
        budget = self._budgets.limit if named else self._budgets.extra
        for engine in engines:
            offer = engine.offer(question)
            if isinstance(offer, Refusal):
                refusal = refusal if offer is NOT_COMPUTED else offer
            elif offer.is_extra and offer.work > budget:
                cure = "; --only with its name allows more" if offer.work <= self._budgets.limit else ""
                refusal = Refusal(_TOO_DEAR.format(work=offer.work, budget=budget, cure=cure))
            else:
                ranks[engine] = get_args(Kind).index(offer.kind), offer.work
        return sorted(ranks, key=ranks.__getitem__), refusal

    def method(self, questions: Questions, named: Collection[Question[Any]] = ()) -> Method:
        """How the questions were answered, or would be. The first one's engine leads."""
        used: list[Engine] = []
        for question in questions:
            if question in self._answered_by:
                used.append(self._answered_by[question])
            else:
                used += self._bidders(self.engines, question, question in named)[0][:1]
        for engine in reversed(self.engines):
            used += self._leaned_on[engine] if engine in used else []
        methods = [method for engine in dict.fromkeys(used) if (method := engine.method)]
        first, *others = methods or [next(filter(None, (engine.method for engine in self.engines)))]
        return _joined(first, others)


def _joined(first: Method, others: list[Method]) -> Method:
    """The first engine's method, with the work and the memory of them all."""
    for other in others:
        first = replace(
            first,
            work=first.work + other.work,
            megabytes=max(first.megabytes, other.megabytes),
            left_out=first.left_out or other.left_out,
            samples=first.samples or other.samples,
            seed=other.seed if first.seed is None else first.seed,
        )
    return replace(first, others=tuple(others))
