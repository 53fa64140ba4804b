"""A base for engines that work each answer out by itself, with no pass over datasets to share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from genbound.engines.budgets import Budgets
from genbound.engines.engine import NOT_COMPUTED, Ask, Offer, Progress, Questions
from genbound.errors import InputError
from genbound.measures import MEASURES
from genbound.measures.answers import Answers, Refusal, Refused
from genbound.measures.questions import PointwiseBound, Question, Value
from genbound.results.report import Figure, Kind, Method
from genbound.settings import Settings

Solution = Callable[[], object]
"""It gives the answer, or raises Refused."""
Values = Mapping[str, Callable[..., Figure]]
"""By a measure's name, the function of its m, α or δ, if it has one, that gives it."""

_MOST_KEPT_SAMPLES = 10**7


class Solver(ABC):
    kind: Kind = "exact"
    _earlier: Ask
    _progress: Progress

    @property
    @abstractmethod
    def method(self) -> Method | None: ...

    def _values(self) -> Values:
        """Like `_other`, it only looks up: the work is done when what it gives is called."""
        return {}

    def _other(self, question: Question[Any]) -> Solution | Refusal:
        return NOT_COMPUTED

    def _solution(self, question: Question[Any]) -> Solution | Refusal:
        if isinstance(question, Value) and (value := self._values().get(question.measure.name)):
            return value if question.argument is None else partial(value, question.argument)
        return self._other(question)

    def offer(self, question: Question[Any]) -> Offer | Refusal:
        solution, method = self._solution(question), self.method
        return solution if isinstance(solution, Refusal) else Offer(self.kind, method.work if method else 0)

    def answer(self, questions: Questions, earlier: Ask, progress: Progress) -> Answers:
        self._earlier, self._progress = earlier, progress
        answers = Answers()
        for question in questions:
            solution = self._solution(question)
            try:
                answers.put(question, solution if isinstance(solution, Refusal) else solution())
            except Refused as reason:
                answers.put(question, Refusal(str(reason)))
        return answers


def reads_information(question: PointwiseBound) -> bool:
    """Whether the bound varies with D or with ι, and with nothing else."""
    return [measure.name for measure in question.reads] in (["divergence"], ["density"])


def of_dataset(found: Mapping[str, Figure]) -> dict[str, Figure]:
    """Every measure that varies over the dataset: those that were found, and nulls for the rest."""
    names = (name for name, measure in MEASURES.items() if measure.varies_over == "dataset")
    return {name: found.get(name, Figure.null(NOT_COMPUTED.reason)) for name in names}


def sample_count(settings: Settings, budgets: Budgets, each: float) -> int:
    """How many samples to draw, where each takes this work and all are kept."""
    most = min(int(budgets.limit / each), _MOST_KEPT_SAMPLES)
    if settings.samples and settings.samples > most:
        message = f"{settings.samples:,} samples of this problem take too much time or memory"
        raise InputError(message, f"Use --samples {most:,} or fewer.", "samples")
    return settings.samples or budgets.default_samples(each)


def known(figure: Figure) -> Figure:
    """The figure; but a null one is a refusal, so that the next engine may try."""
    if figure.value is None:
        raise Refused(figure.reason)
    return figure
