"""What the analysis asks of any engine."""

from collections.abc import Callable, Collection
from typing import Any, Protocol

from genbound.results.report import Method

Progress = Callable[[float], None]


class Engine(Protocol):
    @property
    def method(self) -> Method: ...

    def answer(self, questions: Collection[Any], progress: Progress) -> dict[Any, Any]:
        """An answer for each question, or a null Figure with the reason why there is none."""
