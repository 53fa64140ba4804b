"""Random vectors of empirical risks, and what the algorithm makes of each."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from genbound.engines.engine import Progress
from genbound.engines.selection.binomial import BinomialMinimum
from genbound.engines.selection.models import Models
from genbound.numerics import Floats, Integers
from genbound.numerics.logspace import log_of

_CHUNK = 1 << 17


class DrawnDatasets(NamedTuple):
    """A row per dataset. A column is a model or, where only the best of each class is drawn, all that tie."""

    gaps: Floats
    log_posterior: Floats
    """Of one model."""
    mass: Floats
    """The posterior mass of the column."""


class SelectionRuns(NamedTuple):
    """An entry per dataset; the first three are of one model drawn from its posterior."""

    chosen: Integers
    """The model's class."""
    gaps: Floats
    log_posterior: Floats
    mean_gaps: Floats
    mean_risks: Floats
    """The posterior's mean true risk."""
    divergences: Floats
    """A column for each law that was given: KL(P(·|S) ‖ law)."""
    prior_divergences: Floats
    centres: Floats
    """Under Gibbs, the mean gap under π, the posterior at the true risks. It has mean 0."""
    from_truth: Floats
    """Under Gibbs, KL(π ‖ P(·|S))."""


class Draws:
    def __init__(self, models: Models, minimum: BinomialMinimum | None) -> None:
        """With `minimum`, ERM's draws cost one per class, not per model. The bound prior must be uniform."""
        self._models, self._minimum = models, minimum
        repeats = np.ones(len(models.counts), dtype=np.int64) if minimum else models.counts.astype(np.int64)
        self._classes = np.repeat(np.arange(len(repeats)), repeats)
        self._firsts = np.cumsum(repeats) - repeats
        self._risks = models.risks[self._classes]
        self.width = len(self._classes)

    def _batches(self, generator: np.random.Generator, samples: int) -> Iterator[DrawnDatasets]:
        step = max(1, _CHUNK // self.width)
        for done in range(0, samples, step):
            yield self._batch(generator, min(step, samples - done))

    def _batch(self, generator: np.random.Generator, size: int) -> DrawnDatasets:
        models, shape = self._models, (size, self.width)
        copies: Floats | float = 1.0
        gaps: Floats
        excess: Floats
        if models.std is not None:
            gaps = generator.normal(0, models.std / np.sqrt(models.n), shape)
            excess = self._risks - self._risks.min() - gaps
            excess -= excess.min(axis=1, keepdims=True)
        else:
            if self._minimum:
                errors, copies = self._minimum.draw(generator, size)
            else:
                # NumPy sets its sampler up anew whenever the rate changes, so a model's draws come together.
                errors = generator.binomial(models.n, self._risks[:, None], shape[::-1]).T.astype(
                    np.float64, "C"
                )
            gaps = self._risks - errors / models.n
            excess = (errors - errors.min(axis=1, keepdims=True)) / models.n
        if models.temperature:
            logits = models.log_prior[self._classes] - excess / models.temperature
            logits -= logits.max(axis=1, keepdims=True)
            weights = np.exp(logits)
            total = weights.sum(axis=1, keepdims=True)
            return DrawnDatasets(gaps, logits - np.log(total), weights / total)
        best = excess.argmin(axis=1)[:, None] == np.arange(self.width) if models.in_order else excess == 0
        posterior = models.with_noise(best / (best * copies).sum(axis=1, keepdims=True))
        # Any finite number will do for the logarithm of a mass of 0, which only ever multiplies it.
        return DrawnDatasets(gaps, log_of(np.maximum(posterior, 1e-300)), posterior * copies)

    def class_shares(self, generator: np.random.Generator, samples: int) -> Floats:
        """The mean posterior mass of each class."""
        total = sum(batch.mass.sum(axis=0) for batch in self._batches(generator, samples))
        return np.asarray(np.add.reduceat(total, self._firsts) / samples)

    def runs(
        self, generator: np.random.Generator, samples: int, laws: Floats, progress: Progress
    ) -> SelectionRuns:
        """`laws` has a row per class, and a column of finite logarithms for each law."""
        models, laws, parts = self._models, laws[self._classes], []
        log_truth = models.log_at_truth[self._classes] if models.temperature else np.zeros(self.width)
        truth, done = np.exp(log_truth) * bool(models.temperature), 0
        log_prior = models.log_bound_prior[models.in_classes[: self.width]]
        ruled_out = log_prior == -np.inf
        for gaps, logs, mass in self._batches(generator, samples):
            negentropy = np.einsum("ij,ij->i", mass, logs)
            from_prior = np.maximum(negentropy - mass @ np.where(ruled_out, 0, log_prior), 0)
            # Under Gibbs every model is possible, though its mass may underflow.
            from_prior[((mass[:, ruled_out] > 0) | bool(models.temperature)).any(axis=1)] = np.inf
            cumulative, rows = mass.cumsum(axis=1), np.arange(len(mass))
            drawn = (cumulative <= generator.random((len(mass), 1)) * cumulative[:, -1:]).sum(axis=1)
            parts.append(
                SelectionRuns(
                    self._classes[drawn],
                    gaps[rows, drawn],
                    logs[rows, drawn],
                    np.einsum("ij,ij->i", mass, gaps),
                    mass @ self._risks,
                    negentropy[:, None] - mass @ laws,
                    from_prior,
                    gaps @ truth,
                    truth @ log_truth - logs @ truth,
                )
            )
            progress((done := done + len(mass)) / samples)
        return SelectionRuns(*map(np.concatenate, zip(*parts, strict=True)))
