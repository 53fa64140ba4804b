"""A variable that takes finitely many values, with their masses in logarithms."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genbound.engines.tails.law import TailLaw
from genbound.numerics import Floats
from genbound.numerics.logspace import log_of, log_sum


@dataclass(frozen=True, eq=False)
class Atoms:
    values: Floats
    log_mass: Floats

    @cached_property
    def mass(self) -> Floats:
        return np.exp(self.log_mass)

    @cached_property
    def tail(self) -> TailLaw:
        return TailLaw.of_atoms(self.values, self.mass)

    def mixed_with(self, other: Iterable["Atoms"], share: float) -> "Atoms":
        """The `other` variable, given in parts, with this probability; and else this one."""
        values, logs = [self.values], [self.log_mass + log_of(1 - share)]
        for part in other:
            values.append(part.values)
            logs.append(part.log_mass + log_of(share))
        return Atoms(np.concatenate(values), np.concatenate(logs))

    def mean(self) -> float:
        return float(self.mass @ self.values)

    def norm(self, order: float, centre: float = 0.0, left_out: float = 0.0, reach: float = 0.0) -> float:
        """(E |X − centre|^order)^(1/order), counting a further mass `left_out` at the distance `reach`."""
        logs = np.append(self.log_mass, log_of(left_out))
        logs += order * log_of(np.append(np.abs(self.values - centre), reach))
        return math.exp(float(log_sum(logs)) / order)

    def exponential_mean(self, rate: float) -> float:
        """log E exp(rate · X)/rate for X ≥ 0. Summing exp − 1 keeps its digits as the rate falls to 0."""
        exponents = rate * self.values
        logs = self.log_mass + exponents + log_of(-np.expm1(-exponents))
        return float(np.logaddexp(0, log_sum(logs))) / rate
