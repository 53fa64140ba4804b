"""Answers filed by question, so that each comes back with its question's type."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar, cast

from genbound.measures.questions import Question
from genbound.results.report import Figure

T = TypeVar("T")


@dataclass(frozen=True)
class Refusal:
    reason: str


class Refused(Exception):
    """Raised on reading the answer to a question that was refused. Its text is the reason."""


class Answers:
    def __init__(self) -> None:
        self._filed: dict[object, object] = {}

    def put(self, question: Question[T], answer: T | Refusal) -> None:
        self._filed[question] = answer

    def update(self, others: "Answers") -> None:
        self._filed |= others._filed

    def __contains__(self, question: object) -> bool:
        return question in self._filed

    def was_given(self, question: Question[T]) -> bool:
        """Whether it was asked, and not refused."""
        return question in self._filed and not isinstance(self._filed[question], Refusal)

    def __getitem__(self, question: Question[T]) -> T:
        if isinstance(answer := self._filed.get(question, Refusal("it was not asked")), Refusal):
            raise Refused(answer.reason)
        return cast(T, answer)

    def part(self, question: Question[T], pick: Callable[[T], Figure]) -> Figure:
        """One figure of the answer, or a null figure with the reason why it was refused."""
        try:
            return pick(self[question])
        except Refused as reason:
            return Figure.null(str(reason))

    def figure(self, question: Question[Figure]) -> Figure:
        return self.part(question, lambda figure: figure)
