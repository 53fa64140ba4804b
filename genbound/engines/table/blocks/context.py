"""What a measure's plan has to work with."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from genbound.engines.budgets import Budgets
from genbound.engines.table.blocks.alphabet import Alphabet
from genbound.engines.table.blocks.marginal import Marginal
from genbound.engines.table.blocks.plan import Plan, Reduction
from genbound.engines.table.blocks.uncertainty import Uncertainty
from genbound.measures.questions import Question
from genbound.numerics import Flags, Floats
from genbound.numerics.concentration import usual_deviations
from genbound.numerics.divergence import kl_terms
from genbound.numerics.lazy import lazy
from genbound.numerics.span import Span
from genbound.problems.finite import Problem
from genbound.results.report import Figure

T = TypeVar("T")

# Hypotheses whose posterior usually stays below this logarithm carry less, together, than the rare datasets.
_NEGLIGIBLE = -100


@dataclass(eq=False)
class Context:
    problem: Problem
    marginal: Marginal
    uncertainty: Uncertainty
    datasets: int
    """How many a pass visits."""
    alphabet: Alphabet
    budgets: Budgets
    mutual: Span | None = None
    """I, if an earlier engine knows it."""
    results: dict[Reduction[Any], Any] = field(default_factory=dict, init=False)
    _kept: dict[Hashable, Any] = field(default_factory=dict, init=False)
    _running: dict[Hashable, Plan[Any]] = field(default_factory=dict, init=False)

    @property
    def is_exact(self) -> bool:
        return self.uncertainty.kind == "exact"

    @property
    def has_few_cells(self) -> bool:
        return self.datasets * self.alphabet.hypotheses <= self.budgets.few_cells

    def need(self, reduction: Reduction[T]) -> Plan[T]:
        """The reduction's result, after waiting for the next pass if no earlier one computed it."""
        while reduction not in self.results:
            yield [reduction]
        result: T = self.results[reduction]
        return result

    def once(self, plan: Callable[..., Plan[T]], *arguments: Hashable) -> Plan[T]:
        """`plan(self, *arguments)`, which is followed only once however many plans wait for it."""
        key = plan, arguments
        while key not in self._kept:
            # It is put back only if it goes on, so that one which raises is not left for the next caller.
            running = self._running.pop(key, None) or plan(self, *arguments)
            try:
                waiting = next(running)
            except StopIteration as done:
                self._kept[key] = done.value
            else:
                self._running[key] = running
                yield waiting
        result: T = self._kept[key]
        return result

    def kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A table that every block needs, made once."""
        if key not in self._kept:
            self._kept[key] = compute()
        value: T = self._kept[key]
        return value

    def figure(self, span: Span, rounding: float = 0, least: float = 0) -> Figure:
        """`rounding` is what the arithmetic may have added to a quantity that is never below `least`.

        An enclosure that is narrower than its own rounding says as much as visiting every dataset would.
        """
        if span.is_exact:
            return Figure.rounded(float(span.value), rounding, least)
        if self.uncertainty.kind == "enclosure" and span.low > span.high - rounding:
            return Figure.rounded(float(span.value), rounding + float(span.high - span.low), least)
        figure = Figure.of_span(span.widened(rounding).within(least, np.inf), self.uncertainty.kind)
        return figure.sharpened() if self.is_exact else figure

    @lazy
    def usual_posterior(self) -> tuple[Floats, Floats]:
        """A floor and a ceiling for each log P(w|s), on all but rare datasets."""
        usual, marginal = self.problem.usual, self.marginal
        ceiling = np.minimum(usual.ceiling, marginal.peak.high)
        return np.minimum(np.maximum(usual.floor, marginal.trough.low), ceiling), ceiling

    @lazy
    def usual_divergence(self) -> float:
        """A usual ceiling on D against the reference. Each of its terms is convex, so largest at an end."""
        terms = [kl_terms(end, self.marginal.reference.log) for end in self.usual_posterior]
        return min(float(np.maximum(*terms).sum()) * (1 + 1e-9) + 1e-28, self.marginal.largest_density)

    def usual_densities(self, log_law: Floats) -> tuple[float, float]:
        """Limits on ι against `log_law`, on all cells but rare ones."""
        floor, ceiling = self.usual_posterior
        rows = ceiling > _NEGLIGIBLE
        least = np.maximum(floor, self.marginal.positive_trough.low)[rows]
        with np.errstate(invalid="ignore"):
            low = np.fmin.reduce(least - log_law[rows], initial=0.0)
        return float(low) - 1e-12, float((ceiling[rows] - log_law[rows]).max()) + 1e-12

    @lazy
    def varies(self) -> Flags:
        """Whose posterior may move with the data. Only a tabulated one can show that it does not."""
        peak = self.marginal.peak.high
        return np.asarray(
            peak > (self.marginal.trough.low if self.problem.algorithm.is_tabulated else -np.inf)
        )

    @lazy
    def largest_gap(self) -> float:
        return float(np.abs(self.problem.gaps[self.marginal.possible]).max())

    @lazy
    def usual_gap(self) -> float:
        """A ceiling on |gen| on all cells but rare ones."""
        problem, rows = self.problem, self.usual_posterior[1] > _NEGLIGIBLE
        return float(usual_deviations(problem.gaps, problem.data[problem.support], problem.n)[rows].max())

    def gap_rounding(self, delta: float) -> float:
        """How far gaps may be off, apart from those of rows too unlikely to move a tail of `delta`."""
        weights = np.minimum(np.exp(self.marginal.law.high) / (1e-13 * delta), 1)
        return float((weights * self.problem.table.gap_doubts).max())

    def divergence_rounding(self, divergence: float) -> float:
        """How far a mean or a norm of D may be off. Noise ν in ι adds ν²/2, and ν sqrt(2D) beside a true D.

        Where posteriors are read from a table, only the reference is noisy, and that can only add to D.
        """
        noise = self.marginal.density_noise
        floor = float((self.marginal.estimate[self.marginal.possible] * noise) @ noise)
        rounding = floor + float(np.sqrt(2 * floor * divergence))
        return min(rounding, divergence) if self.problem.algorithm.is_tabulated else rounding


@dataclass(frozen=True)
class FullSurvey(Question[Context]):
    """What a first pass over every possible dataset finds, for an engine whose passes visit fewer."""
