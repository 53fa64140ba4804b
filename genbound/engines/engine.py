"""What the chain asks of any engine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from genbound.measures.answers import Answers, Refusal
from genbound.measures.questions import Question
from genbound.results.report import Kind, Method

Progress = Callable[[float], None]
Questions = Sequence[Question[Any]]
Ask = Callable[[Questions], Answers]

NOT_COMPUTED = Refusal("no engine computes it for this kind of problem")
"""An engine's reply to a question that it knows nothing of. Any other engine's reason is preferred to it."""


@dataclass(frozen=True)
class Offer:
    kind: Kind
    """How well it expects to know the answer."""
    work: float
    is_extra: bool = False
    """Whether the work is for this question alone, and so is held to `Budgets.extra`."""


class Engine(Protocol):
    @property
    def method(self) -> Method | None:
        """None for an engine that only works on what the others found."""

    def offer(self, question: Question[Any]) -> Offer | Refusal:
        """It does no work. It raises InputError if the question does not fit the problem."""

    def answer(self, questions: Questions, earlier: Ask, progress: Progress) -> Answers:
        """An answer or a refusal for each question, all of which it has offered to answer.

        `earlier` puts questions to the engines before it in the chain.
        """
