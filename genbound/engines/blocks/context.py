"""What a measure's plan has to work with."""

from dataclasses import dataclass, field
from typing import Any, TypeVar

from genbound.engines.blocks.marginal import Marginal
from genbound.engines.blocks.plan import Plan, Reduction
from genbound.engines.blocks.uncertainty import Uncertainty
from genbound.numerics import Floats, Integers
from genbound.numerics.span import Span
from genbound.problems.finite import Problem
from genbound.results.report import Figure, Kind

T = TypeVar("T")


@dataclass(frozen=True)
class Context:
    problem: Problem
    marginal: Marginal
    uncertainty: Uncertainty
    datasets: int
    """How many a pass visits."""
    classes: Integers
    """For each possible outcome, the class that it was merged into."""
    class_probabilities: Floats
    results: dict[Reduction[Any], Any] = field(default_factory=dict)

    @property
    def is_exact(self) -> bool:
        return self.uncertainty.kind == "exact"

    def need(self, reduction: Reduction[T]) -> Plan[T]:
        if reduction not in self.results:
            yield [reduction]
        result: T = self.results[reduction]
        return result

    def figure(self, span: Span) -> Figure:
        return figure_of(span, self.uncertainty.kind)


def figure_of(span: Span, kind: Kind) -> Figure:
    """An exact engine's span is wide only where refinement stopped short, which makes it an enclosure."""
    if span.is_exact:
        return Figure.exact(float(span.value))
    return Figure.between(
        float(span.low), float(span.high), "enclosure" if kind == "exact" else kind, float(span.value)
    )
