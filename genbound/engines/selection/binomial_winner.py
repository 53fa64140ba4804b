"""ERM among models with 0-1 losses.

What depends on who ties is known only where the models are alike, or ties go to the first.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from genbound.engines.selection.binomial import BinomialMinimum, likely_counts, likely_width
from genbound.engines.selection.choice import Choice, among_equals, of_one_winner
from genbound.engines.selection.models import Models
from genbound.engines.selection.ties import AMONG_EQUALS, Ties, ties_among_equals
from genbound.engines.selection.winner import NAME, OF_INFORMATION, Outcomes, Winner
from genbound.engines.tails import measures as tails
from genbound.engines.tails.atoms import Atoms
from genbound.measures.answers import Refused
from genbound.measures.measure import Measure
from genbound.numerics import Floats
from genbound.numerics.logspace import log_of, log_sum
from genbound.numerics.span import Span
from genbound.results.report import Figure, Method
from genbound.sides import Side, on_side

MOST_ENTRIES = 12_500_000
"""Tables with this many entries take about a gigabyte."""
_ENTRY_WORK = 12
_PRODUCT_WORK = 0.02
_CHUNK = 1 << 17
_SUM_ROUNDING = 1e-14
"""The share of its terms' sizes that a mean of gaps may lose."""
_LAST_BITS = 1e-15
"""A gap of less than this share of its rate is a rate that equals errors/n, but for rounding."""


class _Wins(NamedTuple):
    """Plain ERM's joint law. A column is a class of models."""

    logs: Floats
    """log P[W = w, k errors] for one model of the class, a row for each k."""
    rates: Floats
    counts: Floats


class BinomialWinner(Winner):
    def __init__(self, models: Models, delta: float) -> None:
        super().__init__(models)
        self._rates, self._columns = np.unique(models.risks, return_inverse=True)
        self._counts = np.bincount(self._columns, models.counts).astype(np.float64)
        self._depth = self._depth_for(delta)
        self._held: dict[tuple[float, Side], Atoms] = {}

    def _depth_for(self, delta: float) -> float:
        """Deep enough that what is left out is 1e-17 of δ. Nearby δs share a depth."""
        return 40 + math.log(self.models.size) + 15 * math.ceil(-math.log(delta) / 15)

    @cached_property
    def minimum(self) -> BinomialMinimum:
        return BinomialMinimum(self.models.n, self._rates, self._counts, self._depth)

    @cached_property
    def _by_model(self) -> bool:
        """Whether tables have a column per model. Among equals, whoever takes a tie has the same gap."""
        fits = len(self.minimum.window) * self.models.size <= MOST_ENTRIES
        return self.models.in_order and (len(self._rates) > 1 or fits)

    def _entries(self, minimum: BinomialMinimum) -> int:
        return len(minimum.window) * (self.models.size if self._by_model else len(self._rates))

    @property
    def method(self) -> Method:
        entries, counts = self._entries(self.minimum), len(self.minimum.window)
        work = _ENTRY_WORK * entries + self._depth
        if self.models.in_order and not self._by_model:
            work += _PRODUCT_WORK * counts * self.models.size
        return Method(NAME, counts, "error counts", work, 100 + (entries + self._noise_entries) // 14_000)

    @property
    def _noise_entries(self) -> int:
        """Of the uniform pick's gaps."""
        return (
            len(self._rates) * likely_width(self.models.n, self._rates, self._depth) * bool(self.models.noise)
        )

    @property
    def tail_work(self) -> float:
        return _ENTRY_WORK * self._noise_entries

    def _wins(self, minimum: BinomialMinimum) -> _Wins:
        if self._by_model:
            return _Wins(minimum.log_wins_in_order(self._columns), self.models.risks, self.models.counts)
        return _Wins(minimum.log_wins, minimum.rates, minimum.counts)

    @cached_property
    def plain_marginal(self) -> Span:
        counts, left_out = self.models.counts, self.minimum.left_out
        if len(counts) == 1:
            return Span.of(-np.log(counts))
        if self.models.in_order and not self._by_model:
            low = self.minimum.log_shares_in_order()
        else:
            low = log_sum(self._wins(self.minimum).logs, axis=0)
        high = np.logaddexp(low, log_of(left_out))
        # Where one class nearly always wins, its small chance of losing is what matters.
        leader = int((low + np.log(counts)).argmax())
        if (others := float(np.delete(counts * np.exp(low), leader).sum())) < 0.5:
            low[leader], high[leader] = np.log1p([-others - left_out, -others]) - np.log(counts[leader])
        return Span.around(low, low, high)

    def _plain_error(self) -> float:
        gaps = self._plain_gaps(self.minimum, self._depth)
        rounding = _SUM_ROUNDING * float(gaps.mass @ np.abs(gaps.values)) + np.spacing(self._rates[0])
        return gaps.mean() if gaps.mean() > rounding else 0.0

    def empirical_risk(self) -> Figure:
        """From the counts of errors, since it may be far smaller than the error that would be subtracted."""
        wins, models = self._wins(self.minimum), self.models
        masses = np.exp(wins.logs) @ wins.counts
        plain = masses @ self.minimum.errors / masses.sum() / models.n
        uniform = self._counts @ self._rates / models.size
        return Figure.exact((1 - models.noise) * plain + models.noise * uniform)

    def _gaps(self, rates: Floats, errors: Floats, logs: Floats, least: float) -> Atoms:
        """The gaps of a table of log-masses, but for entries below the `least`."""
        heavy = logs > least
        rate, count = (np.broadcast_to(array, logs.shape)[heavy] for array in (rates, errors))
        gaps = rate - count / self.models.n
        return Atoms(np.where(np.abs(gaps) < _LAST_BITS * rate, 0, gaps), logs[heavy])

    def _plain_gaps(self, minimum: BinomialMinimum, depth: float) -> Atoms:
        """Without those that are too light to matter even all together."""
        wins = self._wins(minimum)
        logs = wins.logs + np.log(wins.counts)
        return self._gaps(wins.rates, minimum.errors[:, None], logs, -depth - math.log(logs.size))

    def _uniform_gaps(self, depth: float) -> Iterator[Atoms]:
        """Those of a model picked without a look at the data, for a few rates at a time."""
        n, rates = self.models.n, self._rates
        width = likely_width(n, rates, depth)
        for part in np.array_split(np.arange(len(rates)), min(1 + len(rates) * width // _CHUNK, len(rates))):
            errors, logs = likely_counts(n, rates[part], width)
            logs += np.log(self._counts[part] / self.models.size)
            yield self._gaps(rates[part], errors, logs, -depth - math.log(len(rates) * width))

    def _gaps_on(self, side: Side, depth: float) -> Atoms:
        if (depth, side) not in self._held:
            minimum = self.minimum
            if depth > self._depth:
                minimum = BinomialMinimum(self.models.n, self._rates, self._counts, depth)
            if self._entries(minimum) > MOST_ENTRIES:
                raise Refused("there are too many counts of errors to visit at this δ")
            gaps = self._plain_gaps(minimum, depth)
            if self.models.noise:
                gaps = gaps.mixed_with(self._uniform_gaps(depth), self.models.noise)
            self._held[depth, side] = Atoms(on_side(gaps.values, side), gaps.log_mass)
        return self._held[depth, side]

    def quantile(self, delta: float, side: Side) -> Figure:
        gaps = self._gaps_on(side, max(self._depth_for(delta), self._depth))
        return Figure.exact(float(tails.quantile(gaps.tail, delta).span.high))

    def beyond(self, size: float, side: Side) -> float:
        gaps = self._gaps_on(side, self._depth)
        return min(float(gaps.mass @ (gaps.values > size)), 1.0)

    @property
    def has_one_gap(self) -> bool:
        return not self.models.noise and (self.models.in_order or len(self._rates) == 1)

    @property
    def has_choice(self) -> bool:
        """Among several rates, one may win so rarely that only the noise makes its P_W known."""
        models = self.models
        return len(self._rates) == 1 or (models.in_order and bool(models.noise or not self.minimum.left_out))

    @cached_property
    def _ties(self) -> Ties:
        return ties_among_equals(self.models, self.minimum, self._depth)

    @cached_property
    def choice(self) -> Choice:
        if not self.models.in_order:
            return among_equals(self.models, *self._ties.law_of_size(), self._ties.left_out)
        if not self.marginal.is_exact:
            raise Refused("some models win too rarely for the counts that were visited")
        return of_one_winner(self.models, self.plain_marginal.value, self.minimum.left_out)

    @property
    def varying(self) -> tuple[Measure, ...]:
        if not (self.has_choice and self.has_one_gap):
            return ()
        if self.models.in_order:
            return OF_INFORMATION if self._by_model else ()
        return AMONG_EQUALS if self.models.has_uniform_bound_prior else OF_INFORMATION

    @cached_property
    def outcomes(self) -> Outcomes:
        """Where ties go to the first the choice is deterministic, and each model is an outcome."""
        if not self.models.in_order:
            return self._ties.outcomes(self.models)
        densities = self.choice.divergences
        wins, possible = self._wins(self.minimum), self.marginal.value > -np.inf
        masses = np.exp(wins.logs[:, possible])
        gaps = wins.rates[possible] - self.minimum.errors[:, None] / self.models.n
        return Outcomes(
            densities.mass,
            dict.fromkeys(OF_INFORMATION, densities.values),
            lambda bounds, side: min(float(masses[on_side(gaps, side) > bounds].sum()), 1.0),
        )
