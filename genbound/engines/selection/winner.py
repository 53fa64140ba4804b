"""The law of the model that ERM picks among independent ones, and of its gap.

ERM with noise η is a mixture: plain ERM's winner with probability 1 − η, and otherwise a uniform pick, whose
gap has mean 0. So P_W, the risks and the gap's tail mix in those shares, and the error is 1 − η of plain
ERM's.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from genbound.engines.selection.choice import Choice
from genbound.engines.selection.models import Models
from genbound.measures.information import DENSITY, DIVERGENCE
from genbound.measures.measure import Measure
from genbound.numerics import Floats
from genbound.numerics.logspace import log_of
from genbound.numerics.span import Span
from genbound.results.report import Figure, Method
from genbound.sides import Side

NAME = "order-statistics"
OF_INFORMATION = (DENSITY, DIVERGENCE)

_SAME_LOGARITHM = 1e-13
"""Ends of log P_W this close give the same densities, to all the digits of an exact one."""
SUM_ROUNDING = 2e-13
"""The relative error of P_W and of the error, which come from quadrature or from long sums."""


class Outcomes(NamedTuple):
    """The classes of datasets on which ι is constant."""

    mass: Floats
    varying: Mapping[Measure, Floats]
    beyond: Callable[[Floats, Side], float]
    """The probability that the gap on a side exceeds a threshold, where each class has its own."""


class Winner(ABC):
    """Making one costs nothing; each figure is worked out when it is first read."""

    def __init__(self, models: Models) -> None:
        self.models = models

    @property
    @abstractmethod
    def method(self) -> Method: ...

    @property
    def tail_work(self) -> float:
        """What the gap's tail takes, besides the method's work."""
        return 0.0

    @property
    @abstractmethod
    def has_one_gap(self) -> bool:
        """Whether all the models that a dataset allows have the same gap, which is then the mean gap too."""

    @property
    def has_choice(self) -> bool:
        return True

    @property
    @abstractmethod
    def choice(self) -> Choice: ...

    @property
    @abstractmethod
    def varying(self) -> tuple[Measure, ...]:
        """The measures that `outcomes` gives."""

    @property
    @abstractmethod
    def outcomes(self) -> Outcomes: ...

    @abstractmethod
    def quantile(self, delta: float, side: Side) -> Figure:
        """Of the chosen model's gap."""

    @abstractmethod
    def beyond(self, size: float, side: Side) -> float:
        """The probability that the chosen model's gap exceeds this size."""

    @property
    @abstractmethod
    def plain_marginal(self) -> Span:
        """log P_W by class, without the noise."""

    @abstractmethod
    def _plain_error(self) -> float: ...

    @cached_property
    def marginal(self) -> Span:
        """log P_W by class."""
        law = self.plain_marginal
        if self.models.noise:
            law = law.map(lambda log: log_of(self.models.with_noise(np.exp(log))))
        is_exact = np.isclose(law.low, law.high, rtol=0, atol=_SAME_LOGARITHM).all()
        return Span.of(law.value) if is_exact else law

    @cached_property
    def _error(self) -> float:
        return (1 - self.models.noise) * self._plain_error()

    def error(self) -> Figure:
        return Figure.exact(self._error)

    def population_risk(self) -> Figure:
        return self._risk_less(0)

    def empirical_risk(self) -> Figure:
        return self._risk_less(self._error)

    def _risk_less(self, error: float) -> Figure:
        """Risks are measured from the least, so that what they share costs no digits."""
        models = self.models
        least = float(models.risks.min())
        excess = float((models.counts * np.exp(self.marginal.value)) @ (models.risks - least))
        return Figure.rounded(least + excess - error, SUM_ROUNDING * (excess + error))
