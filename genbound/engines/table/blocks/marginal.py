"""What is known of each hypothesis before any measure is planned: its P_W, and its posterior's extremes."""

import math
from dataclasses import dataclass

import numpy as np

from genbound.engines.table.blocks.block import Reference
from genbound.numerics import Floats, Integers
from genbound.numerics.divergence import kl_terms
from genbound.numerics.lazy import lazy
from genbound.numerics.logspace import log_normalised, log_sum
from genbound.numerics.span import Span

LAW_ROUNDING = 4e-15
"""log P_W is off by at most this, and this share of its own size."""


@dataclass(frozen=True, eq=False)
class Marginal:
    """In logarithms, with an entry per hypothesis."""

    law: Span
    peak: Span
    """The largest P(w|s) over possible datasets."""
    trough: Span
    positive_trough: Span
    density_cap: float
    """ι(w,s) ≤ log 1/P(s), so no information density is above this."""
    reference: Reference
    """The law Q against which later passes measure. It is fixed before they see any dataset."""
    blur: float = 0.0
    """The relative error that rounding may have left in a posterior."""
    log_total: float = 0.0
    """That of all the datasets' masses, which rounding keeps from adding up to 1."""

    @lazy
    def possible(self) -> Integers:
        return np.flatnonzero(self.peak.high > -np.inf)

    @lazy
    def estimate(self) -> Floats:
        """The best guess at P_W itself, not in logarithms. It too is fixed before later passes begin."""
        return np.exp(log_normalised(self.law.value, axis=0))

    @lazy
    def leakage(self) -> Span:
        """𝓛 = log Σ_w max_s P(w|s), which grows with each peak."""
        return self.peak.map(log_sum).within(0, np.inf)

    @lazy
    def max_information(self) -> Span:
        """I_max = max_w log(peak/P_W). It is at least 𝓛, and at most −log of the rarest dataset's mass."""
        rows = self.possible
        peak, law = self.peak.map(lambda x: x[rows]), self.law.map(lambda x: x[rows])
        if law.is_exact:
            return (peak - law).map(np.max).within(0, np.inf)
        least = max(float((peak.low - law.high).max()), float(self.leakage.low))
        most = min(float((peak.high - law.low).max()), self.density_cap)
        return Span.around(least, most, most)

    @lazy
    def min_information(self) -> Span:
        """The least ι on any cell that can occur."""
        rows, seen = self.possible, self.peak.low > -np.inf
        least = (self.positive_trough.low[rows] - self.law.high[rows]).min()
        if self.law.is_exact and self.positive_trough.is_exact:
            return Span.of(least)
        return Span.around(least, least, (self.positive_trough.high - self.law.low)[seen].min())

    @lazy
    def largest_density(self) -> float:
        """The most that a density or a divergence against `reference` can be."""
        return max(0.0, float((self.peak.high[self.possible] - self.reference.log[self.possible]).max()))

    @property
    def blur_in_nats(self) -> float:
        """A posterior off by a share ε moves ι by ε, and D by at most ε + ε E|ι| ≤ ε(2 + D)."""
        return self.blur * (2 + self.largest_density)

    @lazy
    def ends(self) -> tuple[Reference, Reference]:
        """References that give a lower and an upper bound on every information density and divergence.

        They are no laws, so a divergence from them cannot be summed in terms that cancel their total.
        """
        if self.law.is_exact:
            return self.reference, self.reference
        law = self.law.widened(self.blur_in_nats)
        return Reference(law.high, careful_below=0), Reference(law.low, careful_below=0, cap=self.density_cap)

    @lazy
    def reference_divergence(self) -> float:
        """At least KL(P_W ‖ reference)."""
        return float(self.law.distance_to(Span.of(self.reference.log), kl_terms).high.sum())

    def drift(self, order: float) -> float:
        """At least the `order`-norm under P_W of log(P_W/reference), by which the densities are off."""
        if self.law.is_exact:
            return 0.0
        log = self.reference.log[self.possible]
        low, high = self.law.low[self.possible], self.law.high[self.possible]
        if order == math.inf:
            return float(np.maximum(high - log, log - low).max()) + self.blur_in_nats
        # p |log p/q|^m is largest at the upper end or, below q, at p = q e^−m.
        candidates = np.stack([high, np.clip(log - order, low, high)])
        with np.errstate(divide="ignore"):
            terms = (candidates + order * np.log(np.abs(candidates - log))).max(axis=0)
        return math.exp(log_sum(terms) / order) + self.blur_in_nats

    @lazy
    def density_noise(self) -> Floats:
        """How far rounding may move each hypothesis's ι, which is a difference of two logarithms.

        That of a probability near 1 cannot be off by more than all the other probabilities together.
        """
        log = self.reference.log[self.possible]
        noise = LAW_ROUNDING * (1 - log)
        noise[log.argmax()] = min(noise[log.argmax()], np.exp(np.delete(log, log.argmax())).sum())
        return noise

    @lazy
    def mean_noise(self) -> float:
        return float(self.estimate[self.possible] @ self.density_noise)
