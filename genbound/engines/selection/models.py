"""The models in classes that the algorithm cannot tell apart, and what it does with a vector of risks."""

import math
from functools import cached_property

import numpy as np

from genbound.algorithms import ERM, Constant, Gibbs
from genbound.errors import InputError
from genbound.measures.measure import Measure
from genbound.measures.risks import POSTERIOR_ABOVE_LEAST, POSTERIOR_BELOW_LARGEST, POSTERIOR_LOSS
from genbound.numerics import TIE, Flags, Floats
from genbound.numerics.logspace import log_normalised, log_of, log_sum
from genbound.numerics.span import Span
from genbound.problems.finite import Algorithm
from genbound.problems.selection import Selection


class Models:
    """Arrays have an entry per class, and a probability is that of one of its models.

    A class shares its true risk and its prior. Where ties go to the first, each model is a class, in its
    place; otherwise classes ascend in risk. Models that the prior rules out are in none.
    """

    def __init__(self, problem: Selection) -> None:
        algorithm, count = problem.algorithm, len(problem.risks)
        self.n, self.std = problem.n, problem.std
        self.line = problem.line
        self.lipschitz = problem.constants.lipschitz
        self.deviation = problem.least_sigma / math.sqrt(problem.n)
        """Every model's gap is sub-Gaussian with this constant."""
        self.temperature, self.noise, self.ties_to_first, prior = 0.0, 0.0, False, None
        if isinstance(algorithm, ERM):
            self.noise, self.ties_to_first = algorithm.noise, algorithm.ties == "first"
        elif isinstance(algorithm, Gibbs):
            self.temperature, prior = algorithm.temperature, algorithm.prior
        elif isinstance(algorithm, Constant):
            self.temperature, prior = math.inf, algorithm.distribution
        else:
            message = f"{algorithm.describe()} reads single outcomes, and these models have no table of them"
            raise InputError(message, "Use erm, gibbs or constant.", "algorithm")
        if prior is not None and len(prior) != count:
            cure = f"Give one for each of the {count:,} models."
            raise InputError(f"it has {len(prior):,} probabilities", cure, "algorithm.prior")
        self.in_order = self.ties_to_first and problem.std is None
        """Whether the models' order matters: normal risks never tie."""
        prior = np.full(count, 1 / count) if prior is None else prior
        self._possible = prior > 0
        given = algorithm.prior if problem.bound_prior is None else problem.bound_prior
        self.log_bound_prior = log_of(np.full(count, 1 / count) if given is None else given)
        """For each model, not each class."""
        positions = np.flatnonzero(self._possible)
        # Complex numbers sort by their real part and then their imaginary part.
        keys = positions if self.in_order else (problem.risks + 1j * prior)[positions]
        _, first, self._classes, counts = np.unique(keys, True, True, True)
        self._members = positions[first]
        self.in_classes = positions[np.argsort(self._classes, kind="stable")]
        """The models' positions, class by class."""
        self.counts, self.size = counts.astype(np.float64), len(positions)
        self.risks, self.log_prior = problem.risks[self._members], np.log(prior[self._members])

    @staticmethod
    def can_follow(algorithm: Algorithm) -> bool:
        """Whether it is one of those that choose by the models' empirical risks alone."""
        return isinstance(algorithm, ERM | Gibbs | Constant)

    @property
    def tie(self) -> float:
        """A gap exceeds a bound only by more than this. Normal gaps never tie with one."""
        return TIE if self.std is None else 0.0

    @property
    def is_plain_erm(self) -> bool:
        return not self.temperature and not self.noise

    @property
    def has_uniform_bound_prior(self) -> bool:
        return bool((self.log_bound_prior == self.log_bound_prior[0]).all())

    def of_training_loss(self, loss: Floats) -> dict[Measure, Floats]:
        """The measures that are made of a dataset's mean training loss. Only 0-1 losses have a range."""
        if self.std is not None:
            return {POSTERIOR_LOSS: loss}
        share = np.clip(loss, 0, 1)
        return {POSTERIOR_LOSS: share, POSTERIOR_ABOVE_LEAST: share, POSTERIOR_BELOW_LARGEST: 1 - share}

    def per_model(self, logs: Span) -> Span:
        def spread(by_class: Floats) -> Floats:
            full = np.full(len(self._possible), -np.inf)
            full[self._possible] = by_class[self._classes]
            return full

        return logs.map(spread)

    def per_class(self, logs: Span) -> Span:
        return logs.map(lambda by_model: by_model[self._members])

    @cached_property
    def log_at_truth(self) -> Floats:
        """The Gibbs posterior, if the empirical risks were the true ones."""
        logits = self.log_prior - (self.risks - self.risks.min()) / self.temperature
        return log_normalised(logits + np.log(self.counts), axis=0) - np.log(self.counts)

    def with_noise(self, share: Floats) -> Floats:
        return (1 - self.noise) * share + self.noise / self.size

    @cached_property
    def log_peaks(self) -> Floats:
        """max over datasets of log P(w|s): w does its best, and every other model its worst."""
        if self.temperature == math.inf:
            return self.log_prior
        if not self.temperature or self.std is not None:
            return log_of(self.with_noise(self._best_shares))
        best, worst = 1.0 * (self.risks == 1), 1.0 * (self.risks > 0)
        # The prior's mass on the others that never err, and on the others that can.
        mass, own = self.counts * np.exp(self.log_prior), np.exp(self.log_prior)
        sure, fallible = (log_of(of_the_others(mass * at, own * at)) for at in (worst == 0, worst == 1))
        rivals = np.logaddexp(sure + best / self.temperature, fallible + (best - 1) / self.temperature)
        return np.asarray(-np.logaddexp(0, rivals - self.log_prior))

    @cached_property
    def _best_shares(self) -> Floats:
        """The same under plain ERM, and not in logarithms."""
        if self.std is not None:
            return np.ones(len(self.counts))
        can_be_right, flawless = self.risks < 1, self.counts * (self.risks == 0)
        rivals = flawless.sum() - (self.risks == 0)
        if not self.in_order:
            return np.asarray(np.where(can_be_right, 1 / (1 + rivals), (rivals == 0) / self.size))
        is_first = np.arange(len(self.risks)) == 0
        wins = np.where(can_be_right, np.cumsum(flawless) == flawless, is_first & (rivals == 0))
        return np.asarray(wins, dtype=np.float64)

    @property
    def can_win(self) -> Flags:
        return self._best_shares > 0

    @cached_property
    def leakage(self) -> float:
        total = float(log_sum(self.log_peaks + np.log(self.counts)))
        return total if total > 1e-15 and self.size > 1 else 0.0

    @cached_property
    def least_log_posterior(self) -> float:
        """At most every finite log P(w|s)."""
        if not self.temperature:
            return math.log(self.noise / self.size if self.noise else 1 if self.in_order else 1 / self.size)
        fall = 1 / self.temperature if self.std is None or self.temperature == math.inf else math.inf
        return float(self.log_prior.min()) - fall


def of_the_others(totals: Floats, own: Floats) -> Floats:
    """For each class, the sum of all classes' `totals`, less one model's `own` part. Nothing cancels."""
    before, after = np.append(0, np.cumsum(totals)[:-1]), np.append(np.cumsum(totals[::-1])[-2::-1], 0)
    return np.asarray(before + after + (totals - own))
