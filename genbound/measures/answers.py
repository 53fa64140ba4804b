"""Answers filed by question, so that each comes back with its question's type."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from genbound.measures.questions import Question
from genbound.results.report import Figure

T = TypeVar("T")


@dataclass(frozen=True)
class Refusal:
    reason: str
    cure: str = ""
    """A sentence, as in an InputError, which the refusal becomes if the run cannot go on."""
    key: str = ""

    def __str__(self) -> str:
        return f"{self.reason}; {self.cure[0].lower()}{self.cure[1:-1]}" if self.cure else self.reason


_NOT_ASKED = Refusal("it was not asked")


class Refused(Exception):
    """Raised on reading the answer to a question that was refused. Its text is the reason."""


@dataclass(frozen=True)
class Rough(Generic[T]):
    """An answer that is right, but falls short of what its engine offered. Another engine may do better."""

    answer: T


class Answers:
    def __init__(self) -> None:
        self._filed: dict[object, object] = {}

    @classmethod
    def of(cls, questions: Iterable[Question[Any]], solve: Callable[[Question[Any]], object]) -> "Answers":
        """What `solve` gives for each question. It may raise Refused."""
        answers = cls()
        for question in questions:
            try:
                answers.put(question, solve(question))
            except Refused as reason:
                answers.put(question, Refusal(str(reason)))
        return answers

    @classmethod
    def refusing(cls, questions: Iterable[Question[Any]], refusal: Refusal) -> "Answers":
        return cls.of(questions, lambda _: refusal)

    def put(self, question: Question[T], answer: T | Rough[T] | Refusal) -> None:
        self._filed[question] = answer

    def copy(self, question: Question[Any], others: "Answers") -> None:
        self._filed[question] = others._filed[question]

    def update(self, others: "Answers") -> None:
        self._filed |= others._filed

    def __contains__(self, question: object) -> bool:
        return question in self._filed

    def was_given(self, question: Question[T]) -> bool:
        """Whether it was asked, and not refused."""
        return question in self._filed and not isinstance(self._filed[question], Refusal)

    def is_rough(self, question: Question[T]) -> bool:
        return isinstance(self._filed.get(question), Rough)

    def __getitem__(self, question: Question[T]) -> T:
        if isinstance(answer := self._filed.get(question, _NOT_ASKED), Refusal):
            raise Refused(str(answer))
        return cast(T, answer.answer if isinstance(answer, Rough) else answer)

    def part(self, question: Question[T], pick: Callable[[T], Figure]) -> Figure:
        """One figure of the answer, or a null figure with the reason why it was refused."""
        try:
            return pick(self[question])
        except Refused as reason:
            return Figure.null(str(reason))

    def figure(self, question: Question[Figure]) -> Figure:
        return self.part(question, lambda figure: figure)
