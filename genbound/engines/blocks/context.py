"""What a measure's plan has to work with."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from genbound.engines.blocks.alphabet import Alphabet
from genbound.engines.blocks.marginal import Marginal
from genbound.engines.blocks.plan import Plan, Reduction
from genbound.engines.blocks.uncertainty import Uncertainty
from genbound.engines.budgets import Budgets
from genbound.numerics.span import Span
from genbound.problems.finite import Problem
from genbound.results.report import Figure

T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    problem: Problem
    marginal: Marginal
    uncertainty: Uncertainty
    datasets: int
    """How many a pass visits."""
    alphabet: Alphabet
    budgets: Budgets
    results: dict[Reduction[Any], Any] = field(default_factory=dict)
    shared: dict[str, Any] = field(default_factory=dict)
    """What several plans would each make of those results."""

    @property
    def is_exact(self) -> bool:
        return self.uncertainty.kind == "exact"

    def need(self, reduction: Reduction[T]) -> Plan[T]:
        """The reduction's result, after waiting for the next pass if no earlier one computed it."""
        if reduction not in self.results:
            yield [reduction]
        result: T = self.results[reduction]
        return result

    def figure(self, span: Span) -> Figure:
        return Figure.of_span(span, self.uncertainty.kind)
