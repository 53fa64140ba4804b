"""Arrays known to lie between two ends, and the few operations that keep them so."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from genbound.numerics import Floats


@dataclass(frozen=True, eq=False)
class Span:
    """`low ≤ truth ≤ high` entry by entry. An exact span holds one array thrice, and is computed on once."""

    low: Floats
    value: Floats
    high: Floats

    @classmethod
    def of(cls, value: ArrayLike) -> "Span":
        array = np.asarray(value, dtype=np.float64)
        return cls(array, array, array)

    @classmethod
    def around(cls, low: ArrayLike, value: ArrayLike, high: ArrayLike) -> "Span":
        ends = np.asarray(low, dtype=np.float64), np.asarray(high, dtype=np.float64)
        return cls(np.minimum(*ends), np.asarray(value, dtype=np.float64).clip(*ends), ends[1])

    @property
    def is_exact(self) -> bool:
        return self.low is self.high

    def map(self, increasing: Callable[[Floats], ArrayLike]) -> "Span":
        if self.low is self.high:
            return Span.of(increasing(self.value))
        return Span.around(increasing(self.low), increasing(self.value), increasing(self.high))

    def combine(self, other: "Span", increasing: Callable[[Floats, Floats], ArrayLike]) -> "Span":
        value = increasing(self.value, other.value)
        if self.is_exact and other.is_exact:
            return Span.of(value)
        return Span.around(increasing(self.low, other.low), value, increasing(self.high, other.high))

    def distance_to(self, other: "Span", distance: Callable[[Floats, Floats], Floats]) -> "Span":
        """For a `distance` that is 0 where its arguments meet and grows as either moves away."""
        value = distance(self.value, other.value)
        if self.is_exact and other.is_exact:
            return Span.of(value)
        above, below = distance(self.high, other.low), distance(self.low, other.high)
        least = np.where(self.low > other.high, below, np.where(self.high < other.low, above, 0.0))
        return Span.around(least, value, np.maximum(above, below))

    def within(self, floor: ArrayLike, ceiling: ArrayLike) -> "Span":
        """Narrowed by limits that are known to hold."""
        return self.map(lambda x: np.minimum(np.maximum(x, floor), ceiling))

    def widened(self, margin: ArrayLike) -> "Span":
        if not (margin := np.asarray(margin)).any():
            return self
        return Span.around(self.low - margin, self.value, self.high + margin)

    def sum(self, axis: int | None = None) -> "Span":
        return self.map(lambda x: x.sum(axis=axis))

    def __add__(self, other: "Span") -> "Span":
        return self.combine(other, np.add)

    def __neg__(self) -> "Span":
        return Span.of(-self.value) if self.is_exact else Span(-self.high, -self.value, -self.low)

    def __sub__(self, other: "Span") -> "Span":
        return self + -other
