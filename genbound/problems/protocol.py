"""All that the layers above know of a learning problem. Only engines know how one is built."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, Literal, Protocol

from genbound.errors import InputError
from genbound.problems.tilts import Tilts

Sigma = float | Literal["auto", "range"]

_LOST = 1e-250
"""Engines take weights below 1e-260 for 0. This is more than all of those together."""


@dataclass(frozen=True)
class Constants:
    """The first three may be infinite, and a bound that reads an infinite one does not apply."""

    sigma: float
    loss_range: float
    hypothesis_count: float
    loss_scale: float
    """The least spread of a loss that varies, or a usual loss. An excess of 1e-12 of it refutes no bound."""
    temperature: float | None = None
    """That of a Gibbs algorithm."""
    doubt: float = 0.0
    """How far a loss that varies may be from what was meant, which moves σ by as much."""
    lipschitz: float = math.inf
    """The loss's steepest slope in the hypothesis. It too is infinite where there is no such thing."""
    range_doubt: float = 0.0
    lipschitz_doubt: float = 0.0
    least_loss: float = 0.0
    """If it is negative, a mean of losses may cancel."""

    @property
    def doubts(self) -> dict[str, float]:
        """How far each constant may be off, under the name by which a formula reads it."""
        return {"sigma": self.doubt, "loss_range": self.range_doubt, "lipschitz": self.lipschitz_doubt}


class Described(Protocol):
    def describe(self) -> str: ...


class LearningProblem(ABC):
    """A kind of problem overrides what applies to it. The defaults say that something does not."""

    kind: ClassVar[str]
    """Under which its engines are listed."""

    if TYPE_CHECKING:

        @property
        def name(self) -> str: ...

        @property
        def n(self) -> int: ...

        @property
        def algorithm(self) -> Described: ...

        @property
        def sigma(self) -> Sigma:
            """The rule for σ, or the number that the user gave."""

    @property
    @abstractmethod
    def constants(self) -> Constants:
        """Raises InputError if a given σ is not valid."""

    @abstractmethod
    def describe_size(self) -> str:
        """What sets the work, apart from n, as a dry run shows it."""

    def underflow(self, *, on_one_dataset: bool = False) -> float:
        """The most that a figure may have lost with probabilities that were too small for floats.

        It is far below any promise, but a logarithm or a quotient would show it. A mean `on_one_dataset`
        loses only with the posterior.
        """
        constants = self.constants
        size = abs(constants.least_loss) + constants.loss_range
        return _LOST * (max(size, 1) if size < math.inf else 1) * self._may_underflow(on_one_dataset)

    def _may_underflow(self, on_one_dataset: bool) -> bool:
        return not on_one_dataset or self.constants.temperature is not None

    def particular_measures(self) -> tuple[str, ...]:
        """The names of those in `measures/particular.py` that it has."""
        return ()

    def outcome_names(self) -> tuple[str, ...]:
        """By which `--dataset` lists samples. Where there are none it gives numbers."""
        return ()

    def check_observed(self, numbers: Sequence[float], key: str) -> None:
        """Raises InputError unless the numbers describe a dataset that the problem can produce."""
        raise InputError("one dataset of this kind of problem cannot be shown", "Leave it out.", key)

    def tilts(self, beta: float) -> Tilts | None:
        """Its worst-case data, where tilting keeps their law in a family. None if it has a table to tilt."""
        raise InputError(
            "this kind of problem has no worst-case data", "Use one with a loss table.", "problem"
        )


def checked_problem(given: object) -> LearningProblem:
    if not isinstance(given, LearningProblem):
        raise InputError(f"{type(given).__name__} is not a problem", "Give a Problem or a spec.", "problem")
    return given
