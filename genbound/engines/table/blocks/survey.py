"""The first pass, and the Marginal that comes of it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, NamedTuple

import numpy as np

from genbound.algorithms.witnesses import edge_counts
from genbound.engines.table.blocks.alphabet import Alphabet
from genbound.engines.table.blocks.block import SMALL_DIVERGENCE, Block, Reference
from genbound.engines.table.blocks.blur import MassBlurredBeyond, exponent_doubts, shifted, with_blur
from genbound.engines.table.blocks.datasets import Counted
from genbound.engines.table.blocks.marginal import LAW_ROUNDING, Marginal
from genbound.engines.table.blocks.plan import Reduction
from genbound.engines.table.blocks.sums import Sum
from genbound.engines.table.blocks.uncertainty import Uncertainty
from genbound.numerics import Floats, Integers
from genbound.numerics.distinct import distinct_rows
from genbound.numerics.logspace import log_normalised, log_of, log_row_sums, log_sum
from genbound.numerics.span import Span
from genbound.problems.finite import Problem, Reach
from genbound.problems.posterior import ListedCells

_SMALL_SAMPLED_DIVERGENCE = 1e-8
"""Above this, rounding is under a thousandth of the interval that even a billion samples leave."""

RunPass = Callable[[Sequence[Reduction[Any]]], list[Any]]


class Surveyed(NamedTuple):
    """Per hypothesis, in logarithms."""

    mass: Floats
    peak: Floats
    trough: Floats
    positive_trough: Floats


@dataclass(frozen=True)
class Survey(Reduction[Surveyed]):
    """Of the posteriors as computed or, on a `side`, of the least or the most that rounding may hide."""

    side: Literal[-1, 0, 1] = 0
    temperature: float = math.inf

    def of(self, block: Block) -> Surveyed:
        if self.side:
            block = shifted(block, self.temperature, self.side)
        block = block.pooled.in_full
        cells = block.cells
        peak = cells.largest(cells.log, -np.inf)
        mass = log_row_sums(
            cells.summed(cells.probability, block.relative_mass),
            np.where(peak == -np.inf, -np.inf, block.heaviest),
            lambda rows: block.posterior.log[rows] + block.log_mass,
        )
        trough = cells.least_logs()
        positive_trough = -cells.largest(-block.finite_log, 0) if -np.inf in trough else trough
        return Surveyed(mass, peak, trough, positive_trough)

    def merge(self, earlier: Surveyed, later: Surveyed) -> Surveyed:
        joins = np.logaddexp, np.maximum, np.minimum, np.minimum
        return Surveyed(*(join(*pair) for join, *pair in zip(joins, earlier, later, strict=True)))


class Surveyor:
    """`run` makes a pass over the datasets of a source, whose `uncertainty` it is given."""

    def __init__(self, alphabet: Alphabet, uncertainty: Uncertainty, run: RunPass) -> None:
        self._problem, self._visited, self._run = alphabet.problem, uncertainty, run
        self._doubts = exponent_doubts(alphabet)
        self._temperature = alphabet.problem.algorithm.temperature or math.inf
        self._cap = -alphabet.n * math.log(self._problem.data[self._problem.support].min())
        self._sides = [Survey(), Survey()]
        if self._doubts is not None:
            self._sides = [Survey(-1, self._temperature), Survey(1, self._temperature)]
        self.uncertainty = uncertainty
        """With the blur that the pass found, if any."""

    def _survey(self, *more: Reduction[Any]) -> dict[Reduction[Any], Any]:
        due = list(dict.fromkeys([Survey(), *self._sides, *more]))
        if self._doubts is None:
            return dict(zip(due, self._run(due), strict=True))
        *found, blurred = self._run([*due, MassBlurredBeyond(self._temperature)])
        self.uncertainty = with_blur(self._visited, blurred)
        return dict(zip(due, found, strict=True))

    def of_every_dataset(self) -> Marginal:
        results = self._survey()
        found = results[Survey()]
        total = float(log_sum(found.mass))
        # A mean lies between the extremes, and one within rounding of an extreme is taken to be it. That
        # makes ι exactly 0, rather than noise, where the data are ignored or all but never matter.
        law = np.clip(log_normalised(found.mass, axis=0), found.trough, found.peak)
        for extreme in (found.trough, found.peak):
            margin = LAW_ROUNDING * (1 + np.abs(np.maximum(extreme, -1e300)))
            law = np.where((extreme - margin <= law) & (law <= extreme + margin), extreme, law)
        if self._doubts is None:
            spans = [Span.of(part) for part in (law, *found[1:])]
        else:
            least, most = (results[side]._replace(mass=results[side].mass - total) for side in self._sides)
            spans = [Span.around(*parts) for parts in zip(least, (law, *found[1:]), most, strict=True)]
        whole, peak, trough, positive_trough = spans
        blur = self.uncertainty.blur
        return Marginal(whole, peak, trough, positive_trough, self._cap, Reference(law), blur, total)

    def of_some_datasets(self, known_law: Span | None, reach: Reach | None) -> Marginal:
        """Extremes lie among the datasets not visited, so their outer ends come from the algorithm.

        Their inner ends come from datasets really evaluated: those visited, and witnesses chosen to be
        extreme. An engine that is asked for no maxima saves that search by giving a `reach` of its own.
        """
        problem, offsets = self._problem, _Offsets(_usual_middle_and_radius(self._problem)[0])
        results = self._survey(*([] if known_law else [offsets]))
        least, most = (results[side] for side in self._sides)
        law = known_law or self._law(results[Survey()].mass, least.mass, most.mass, results[offsets])
        witnessed = np.full_like(least.mass, -np.inf)

        def witness(counts: Integers) -> None:
            nonlocal least, most, witnessed
            low, high = _survey_counts(problem, self._sides, counts)
            least, most = Survey().merge(least, low), Survey().merge(most, high)
            witnessed = np.maximum(witnessed, low.mass * (1 + 1e-9) - 1e-9)

        if reach is None:
            if problem.algorithm.depends_on != "order":
                witness(edge_counts(problem))
            reach = problem.algorithm.reach(problem, least.peak)
        if reach.witnesses is not None:
            witness(reach.witnesses)

        doubt = 0.0 if self._doubts is None else self._doubts + self._doubts.max()
        ceiling = np.where(law.high == -np.inf, -np.inf, np.minimum(reach.ceiling + doubt, 0))
        peak = Span.around(least.peak, least.peak, np.maximum(ceiling, most.peak))
        trough = Span.around(np.minimum(reach.floor - doubt, least.trough), most.trough, most.trough)
        floor = np.minimum(reach.positive_floor - doubt, least.positive_trough)
        positive_trough = Span.around(floor, most.positive_trough, most.positive_trough)
        if not law.is_exact:
            law = law.within(np.maximum(witnessed, trough.low), peak.high)
        # Lifted toward the upper end, so that a hypothesis never seen still has a finite density.
        lifted = log_normalised(np.maximum(law.value, law.high - math.log(8)), axis=0)
        is_sampled = self._visited.kind == "confidence"
        reference = Reference(lifted, _SMALL_SAMPLED_DIVERGENCE if is_sampled else SMALL_DIVERGENCE)
        return Marginal(law, peak, trough, positive_trough, self._cap, reference, self.uncertainty.blur)

    def _law(self, found: Floats, least: Floats, most: Floats, offsets: Floats) -> Span:
        """Of two intervals for each P_W(w), one suits a rare hypothesis and one a steady posterior."""
        usual, count = self._problem.usual, len(found)
        if self._doubts is not None:
            low, high = (self._visited.log_mean(mass, 0.0, among=count) for mass in (least, most))
            return Span.around(low.low, found, high.high)
        middle, radius = _usual_middle_and_radius(self._problem)
        steady = self._visited.mean(offsets, (-middle, 1 - middle), (-radius, radius), count)
        steady = steady.widened(1e-14 * middle)
        least, most = (log_of(np.maximum(end, 0)) for end in (middle + steady.low, middle + steady.high))
        rare = self._visited.log_mean(found, 0.0, usual.ceiling, count)
        return rare.within(least, np.maximum(most, -700)).within(-np.inf, usual.mean_ceiling)


def _usual_middle_and_radius(problem: Problem) -> tuple[Floats, Floats]:
    floor, ceiling = np.exp(problem.usual.floor), np.exp(problem.usual.ceiling)
    return (ceiling + floor) / 2, (ceiling - floor) / 2 + 1e-15 * ceiling


@dataclass(frozen=True, eq=False)
class _Offsets(Sum):
    """For each hypothesis, the sums of P(w|s) less its usual `middle`, and of the square of that."""

    middle: Floats

    def of(self, block: Block) -> Floats:
        block = block.pooled
        cells = block.cells
        offsets = cells.probability - self.middle[cells.rows]
        sums = np.stack([cells.summed(offsets, block.mass), cells.summed(np.square(offsets), block.mass)])
        if isinstance(cells, ListedCells):
            at_zero = np.maximum(block.mass.sum() - cells.summed(np.ones(len(offsets)), block.mass), 0)
            sums += at_zero * np.stack([-self.middle, self.middle**2])
        return sums


def _survey_counts(problem: Problem, surveys: Sequence[Survey], counts: Integers) -> list[Surveyed]:
    """Of the distinct datasets among `counts`, a block at a time."""
    alphabet = Alphabet(problem, merge=False)
    distinct = counts[alphabet.outcomes][:, distinct_rows(counts.T)[0]]
    found: dict[Survey, list[Surveyed]] = {survey: [] for survey in surveys}
    cells = distinct.shape[1] * max(problem.loss.shape)
    for part in np.array_split(distinct, min(1 + cells // 200_000, distinct.shape[1]), axis=1):
        datasets = Counted(alphabet, part)
        block = Block(datasets, alphabet.log_masses(part), problem.algorithm.posterior(problem, datasets))
        for survey, parts in found.items():
            parts.append(survey.of(block))
    return [reduce(survey.merge, found[survey]) for survey in surveys]
