"""ERM among models with normal losses. Risks never tie, so plain ERM is deterministic."""

import math
from functools import cached_property

from genbound.engines.selection.choice import Choice, of_one_winner
from genbound.engines.selection.models import Models
from genbound.engines.selection.normal import NormalMinimum
from genbound.engines.selection.winner import NAME, OF_INFORMATION, Outcomes, Winner
from genbound.measures.measure import Measure
from genbound.numerics.logspace import log_of
from genbound.numerics.roots import tail_quantile
from genbound.numerics.span import Span
from genbound.results.report import Figure, Method
from genbound.sides import Side

_TAIL_ACCURACY = 2e-13
"""The relative error of the quadrature behind a tail."""
_USUAL_LUCK = 4.0
"""In deviations: where the search for a quantile begins."""


class NormalWinner(Winner):
    def __init__(self, models: Models, std: float) -> None:
        super().__init__(models)
        self._deviation = std / math.sqrt(models.n)

    @property
    def method(self) -> Method:
        classes = len(self.models.counts)
        return Method(NAME, classes, "distinct means", 1e5 + 300 * classes, 100 + classes // 2000)

    @cached_property
    def _minimum(self) -> NormalMinimum:
        risks = self.models.risks
        return NormalMinimum((risks - risks[0]) / self._deviation, self.models.counts)

    @cached_property
    def plain_marginal(self) -> Span:
        return Span.of(self._minimum.log_marginal)

    def _plain_error(self) -> float:
        return self._deviation * self._minimum.mean_luck()

    def _luck_beyond(self, luck: float, side: Side) -> float:
        """A uniform pick's gap is normal, whichever model it is."""
        noise = self.models.noise
        of_a_pick = min(math.erfc(luck / math.sqrt(2)) / (2 if side == "upper" else 1), 1)
        return (1 - noise) * self._minimum.beyond(luck, side) + noise * of_a_pick

    def beyond(self, size: float, side: Side) -> float:
        return self._luck_beyond(size / self._deviation, side)

    def quantile(self, delta: float, side: Side) -> Figure:
        def log_tail(luck: float) -> float:
            return float(log_of(self._luck_beyond(luck, side)))

        luck, rounding = tail_quantile(log_tail, delta, _USUAL_LUCK, _TAIL_ACCURACY, signed=side == "upper")
        return Figure.rounded(self._deviation * luck, self._deviation * rounding)

    @property
    def has_one_gap(self) -> bool:
        return not self.models.noise

    @cached_property
    def choice(self) -> Choice:
        return of_one_winner(self.models, self.plain_marginal.value)

    @property
    def varying(self) -> tuple[Measure, ...]:
        return OF_INFORMATION if self.has_one_gap else ()

    @cached_property
    def outcomes(self) -> Outcomes:
        """One for each class of models, since ι = −log P_W(W)."""
        densities = self.choice.divergences
        return Outcomes(
            densities.mass,
            dict.fromkeys(OF_INFORMATION, densities.values),
            lambda bounds, side: self._minimum.beyond_each(bounds / self._deviation, side),
        )
