"""Runs of ERM among very many models of one error rate, at a cost that does not grow with their number."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from genbound.engines.engine import Progress
from genbound.engines.selection.binomial import likely_counts, likely_width
from genbound.engines.selection.draws import SelectionRuns
from genbound.engines.selection.models import Models
from genbound.numerics import Flags, Floats, Integers
from genbound.numerics.logspace import log_of
from genbound.numerics.span import Span

_CHUNK = 1 << 19
_DEPTH = 60
"""A count of errors that is rarer than e to minus this is never drawn."""
_COUNT_WORK = 3
"""In cells: drawing how many models make one count of errors."""


class _Drawn(NamedTuple):
    """An entry per dataset. The pick is a model chosen with no look at the data."""

    winner: Integers
    """Its class, as is the `pick`."""
    pick: Integers
    least_errors: Floats
    pick_errors: Floats
    mean_errors: Floats
    best: Floats
    """How many models share what the posterior gives to the best."""
    is_pick_best: Flags


class AlikeDraws:
    """The pick is drawn alone. Of the others it is enough to know how many make each count of errors."""

    def __init__(self, models: Models) -> None:
        self._models, self._rate = models, models.risks[:1]
        self._width = likely_width(models.n, self._rate, _DEPTH)
        self.work = _COUNT_WORK * self._width
        """Of drawing one dataset."""

    @staticmethod
    def fits(models: Models) -> bool:
        is_alike = models.std is None and models.size > 1 and bool((models.risks == models.risks[0]).all())
        return is_alike and not models.temperature and models.has_uniform_bound_prior

    def _batches(self, generator: np.random.Generator, samples: int) -> Iterator[_Drawn]:
        errors, logs = (column[:, 0] for column in likely_counts(self._models.n, self._rate, self._width))
        chances = np.exp(logs) / np.exp(logs).sum()
        step = max(1, _CHUNK // self._width)
        for done in range(0, samples, step):
            others = generator.multinomial(self._models.size - 1, chances, min(step, samples - done))
            yield self._with_pick(generator, errors, others)

    def _with_pick(self, generator: np.random.Generator, errors: Floats, others: Integers) -> _Drawn:
        models, size = self._models, len(others)
        own = generator.binomial(models.n, self._rate[0], size).astype(np.float64)
        place = (others > 0).argmax(axis=1)
        ties, least = others[np.arange(size), place], np.minimum(errors[place], own)
        winner = pick = np.zeros(size, dtype=np.int64)
        best, is_pick_best = 1.0 * ties * (errors[place] == least) + (own == least), own == least
        if models.in_order:
            # The first of T places drawn from N is beta-binomial, with the parameters N − T, 1 and T.
            first = generator.binomial(models.size - 1 - ties, generator.beta(1, ties))
            pick = generator.integers(models.size, size=size)
            first += first >= pick
            is_pick_best &= (own < errors[place]) | (pick < first)
            winner, best = np.where(is_pick_best, pick, first), np.ones(size)
        return _Drawn(winner, pick, least, own, (others @ errors + own) / models.size, best, is_pick_best)

    def class_shares(self, generator: np.random.Generator, samples: int) -> Floats:
        """The mean posterior mass of each model, where ties go to the first."""
        winners = np.concatenate([batch.winner for batch in self._batches(generator, samples)])
        return self._models.with_noise(np.bincount(winners, minlength=self._models.size) / samples)

    def runs(
        self,
        generator: np.random.Generator,
        samples: int,
        marginal: Span,
        reference: Floats,
        progress: Progress,
    ) -> SelectionRuns:
        """A mean over the posterior is 1 − η of the winner's value, and η of the mean over all models."""
        models, noise, parts = self._models, self._models.noise, []
        for batch in self._batches(generator, samples):
            parts.append(batch)
            progress(sum(len(part.best) for part in parts) / samples)
        drawn = _Drawn(*map(np.concatenate, zip(*parts, strict=True)))
        of_best, of_rest = models.with_noise(1 / drawn.best), noise / models.size
        log_best, log_rest = np.log(of_best), log_of(max(of_rest, 1e-300))
        negentropy = drawn.best * of_best * log_best + (models.size - drawn.best) * of_rest * log_rest
        least, most, from_reference = (
            negentropy - (1 - noise) * law[drawn.winner] - noise * (models.counts @ law) / models.size
            for law in (marginal.high, marginal.low, reference)
        )
        is_picked = generator.random(samples) < noise
        mean_errors = (1 - noise) * drawn.least_errors + noise * drawn.mean_errors
        return SelectionRuns(
            chosen=np.where(is_picked, drawn.pick, drawn.winner),
            gaps=self._rate - np.where(is_picked, drawn.pick_errors, drawn.least_errors) / models.n,
            log_posterior=np.where(is_picked & ~drawn.is_pick_best, log_rest, log_best),
            mean_gaps=self._rate - mean_errors / models.n,
            mean_risks=np.repeat(self._rate, samples),
            least_divergences=least,
            most_divergences=most,
            from_reference=from_reference,
            prior_divergences=np.maximum(negentropy - models.log_bound_prior[0], 0),
            centres=np.zeros(samples),
            from_truth=np.zeros(samples),
        )
