"""The runs themselves, with what is known of P_W, and so of each run's ι and D."""

import math
from functools import cached_property

import numpy as np

from genbound.engines.engine import Ask, Progress
from genbound.engines.runs.intervals import share_interval
from genbound.engines.selection.alike_draws import AlikeDraws
from genbound.engines.selection.draws import Draws, SelectionRuns
from genbound.engines.selection.models import Models
from genbound.engines.selection.sampled.envelopes import Envelopes
from genbound.measures.questions import HypothesisLaw, LogLaw
from genbound.numerics import Floats
from genbound.numerics.logspace import log_of, log_sum
from genbound.numerics.span import Span
from genbound.results.report import Figure

ROUNDING = 1e-13
"""At most the error of a run's ι or D, each a sum of a few logarithms."""
RAREST = 1e4
"""P_W is below exp(−this) too rarely for any run, or any mean, to show it."""
_UNIFORM_SHARE = 1e-6
"""So much of the uniform law keeps a reference from ruling out a model that the pilot never chose."""
_NEAR_TRUTH = 4.0
"""In nats. A posterior that is usually this near π is better measured against π, which needs no estimate."""


def estimate(low: float | Floats, high: float | Floats, value: float | Floats = math.inf) -> Figure:
    """A sampled figure. Its ends come from separate arguments, so by bad luck they may cross."""
    return Figure.between(min(float(low), float(high)), float(high), "confidence", float(value))


class Sample:
    def __init__(
        self,
        models: Models,
        draws: Draws | AlikeDraws,
        size: int,
        seed: int,
        earlier: Ask,
        progress: Progress,
    ) -> None:
        self.models = models
        self.size = size
        self.envelopes = Envelopes(models, size)
        self._draws = draws
        self._seed = seed
        self._earlier = earlier
        self._progress = progress

    @cached_property
    def marginal(self) -> LogLaw:
        """log P_W by class: from symmetry, an earlier engine, or separate draws."""
        models, counts = self.models, self.models.counts
        if len(counts) == 1:
            return LogLaw(Span.of(-np.log(counts)), "exact")
        if (found := self._earlier([HypothesisLaw()])).was_given(HypothesisLaw()):
            return LogLaw(models.per_class(found[HypothesisLaw()].log), found[HypothesisLaw()].kind)
        pilot = max(self.size // 2, 2)
        shares = self._draws.class_shares(np.random.default_rng([self._seed, 1]), pilot)
        law = share_interval(shares, pilot, among=len(counts)).map(lambda share: log_of(share / counts))
        floor = log_of(np.full(len(counts), models.noise / models.size))
        if models.temperature:
            floor = models.log_at_truth - self.envelopes.drift / 2
            law = law.within(-np.inf, models.log_at_truth + self.envelopes.drift)
        return LogLaw(law.within(floor, models.log_peaks), "confidence")

    @cached_property
    def _is_measured_against_truth(self) -> bool:
        is_near = self.envelopes.divergence_from_truth()[0] < _NEAR_TRUTH
        return bool(self.models.temperature) and (is_near or len(self.models.counts) == 1)

    @cached_property
    def reference(self) -> Floats:
        """The logarithm of a law near P_W that is fixed before the runs."""
        models = self.models
        if self._is_measured_against_truth:
            return models.log_at_truth
        log = self.marginal.log.value
        if log.min() < (least := math.log(_UNIFORM_SHARE / models.size)):
            log = np.logaddexp(log, least)
        return np.asarray(log - log_sum(log + np.log(models.counts)))

    @property
    def reference_envelope(self) -> Floats:
        """Of the posterior's divergence from the reference."""
        largest = np.full(len(self.envelopes.depths), -self.reference.min())
        if self._is_measured_against_truth:
            return np.asarray(np.minimum(self.envelopes.divergence_from_truth(), largest))
        return largest

    @cached_property
    def _finite_marginal(self) -> Span:
        return self.marginal.log.within(-RAREST, 0)

    @cached_property
    def runs(self) -> SelectionRuns:
        generator = np.random.default_rng([self._seed, 0])
        return self._draws.runs(generator, self.size, self._finite_marginal, self.reference, self._progress)

    @cached_property
    def densities(self) -> Span:
        """Each run's ι."""
        chosen = self._finite_marginal.map(lambda log: log[self.runs.chosen])
        return (Span.of(self.runs.log_posterior) - chosen).widened(ROUNDING)

    @cached_property
    def divergences(self) -> Span:
        """Each run's D."""
        runs = self.runs
        found = Span.around(runs.least_divergences, runs.most_divergences, runs.most_divergences)
        return found.within(0, np.inf).widened(ROUNDING).within(0, np.inf)

    @cached_property
    def largest_density(self) -> Figure:
        """I_max = max_w log(peak/P_W)."""
        peaks, law = self.models.log_peaks, self.marginal
        possible = peaks > -np.inf
        low, high = (
            max(float((peaks[possible] - end[possible]).max()), 0) for end in (law.log.high, law.log.low)
        )
        return Figure.between(low, high, law.kind)

    def _reach_under_gibbs(self, depths: Floats) -> Floats:
        """Of |ι|: the posterior is within the tilt of π, and P_W within the drift."""
        return self.envelopes.tilt(depths) + (self.envelopes.drift if self.models.temperature else 0)

    def reach_below(self, depths: Floats) -> Floats:
        """The envelope of −ι. Under any algorithm P[ι < −j] ≤ e^−j."""
        return np.minimum(
            np.minimum(depths, self._reach_under_gibbs(depths)), -self.models.least_log_posterior
        )

    def reach_above(self, depths: Floats) -> Floats:
        """The envelope of both ι and D.

        P[ι > j] ≤ K e^−j, since ι ≤ −log P_W(W). So E(ι − j)₊ ≤ K e^−j, which by Jensen's inequality holds
        for D too, and costs its tail one nat.
        """
        by_count = depths + math.log(self.models.size) + 1
        return np.minimum(np.minimum(by_count, self._reach_under_gibbs(depths)), self.largest_density.high)
