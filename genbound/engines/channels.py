"""The channels P(W | Z_i), and the per-sample measures that are functions of them alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from genbound.measures.answers import Refusal
from genbound.measures.information import INDIVIDUAL_MUTUAL
from genbound.measures.measure import Measure
from genbound.measures.per_sample import INDIVIDUAL_ROOT_JS, INDIVIDUAL_ROOT_MUTUAL, INDIVIDUAL_VARIATION
from genbound.numerics import Floats
from genbound.numerics.divergence import kl_terms
from genbound.numerics.logspace import log_sum
from genbound.numerics.span import Span

MAX_PAIR_CELLS = 1e8
TOO_MANY_PAIRS = Refusal("it compares every pair of outcomes, and there are too many")


@dataclass(frozen=True)
class Channels:
    """log P(W = w | Z_i = z), indexed by position, outcome and hypothesis; alike positions appear once."""

    data: Floats
    conditional: Span
    marginal: Span

    @classmethod
    def exact(cls, data: Floats, conditional: Floats) -> "Channels":
        marginal = log_sum(conditional + np.log(data)[:, None], axis=1)
        marginal = np.clip(marginal, conditional.min(axis=1), conditional.max(axis=1))
        return cls(data, Span.of(conditional), Span.of(marginal[:, None]))

    def _expected(self, terms: Span) -> Span:
        return terms.map(lambda x: x.sum(axis=2) @ self.data)

    def mutual(self) -> Span:
        """I(W;Z_i) at each position, as are the three below."""
        # P_W(w) ≥ P_Z(z) P(w|z), which keeps the upper end finite for a hypothesis that was never seen.
        log_data = np.log(self.data)[:, None]
        return self._expected(
            self.conditional.distance_to(self.marginal, lambda p, q: kl_terms(p, np.maximum(q, p + log_data)))
        )

    def root_mutual(self) -> Span:
        return self.mutual().map(np.sqrt)

    def variation(self) -> Span:
        return self._expected(
            self.conditional.distance_to(self.marginal, lambda p, q: np.abs(np.exp(p) - np.exp(q)) / 2)
        )

    def root_js(self) -> Span:
        total = Span.of(np.zeros(len(self.conditional.value)))
        for z in range(1, len(self.data)):
            total += self._root_js_with_earlier(z)
        return total

    def _root_js_with_earlier(self, z: int) -> Span:
        this, earlier = (
            self.conditional.map(lambda x: x[:, z : z + 1]),
            self.conditional.map(lambda x: x[:, :z]),
        )
        divergences = this.distance_to(earlier, _js_terms).sum(axis=2).within(0, math.log(2))
        return divergences.map(lambda js: 2 * self.data[z] * np.sqrt(js) @ self.data[:z])


def _js_terms(log_p: Floats, log_q: Floats) -> Floats:
    middle = np.logaddexp(log_p, log_q) - math.log(2)
    return (kl_terms(log_p, middle) + kl_terms(log_q, middle)) / 2


PER_SAMPLE: dict[Measure, Callable[[Channels], Span]] = {
    INDIVIDUAL_MUTUAL: Channels.mutual,
    INDIVIDUAL_ROOT_MUTUAL: Channels.root_mutual,
    INDIVIDUAL_VARIATION: Channels.variation,
    INDIVIDUAL_ROOT_JS: Channels.root_js,
}
"""Each gives its measure at every position; the measure itself is the mean of those."""
