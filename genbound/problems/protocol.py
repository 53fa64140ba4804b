"""All that analysis knows of a learning problem. Only engines know how one is built."""

from dataclasses import dataclass
from typing import Literal, Protocol

Sigma = float | Literal["auto", "range"]


@dataclass(frozen=True)
class Constants:
    """The first three may be infinite, and a bound that reads an infinite one does not apply."""

    sigma: float
    loss_range: float
    hypothesis_count: float
    loss_scale: float
    """The largest |loss| or, if there is none, a usual one. A gap ties with a bound within 1e-12 of it."""
    temperature: float | None = None
    """That of a Gibbs algorithm."""
    doubt: float = 0.0
    """How far a loss may be from what was meant, which moves σ by as much and Δ by twice that."""


class Described(Protocol):
    def describe(self) -> str: ...


class LearningProblem(Protocol):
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
    def constants(self) -> Constants:
        """Raises InputError if a given σ is not valid."""
