"""The measures that compare the posteriors of datasets which differ in one sample, by enumeration.

Fix all the samples but one, and let that one run over the outcomes: these datasets are each other's
neighbours. Or fix n + 1 samples, and leave out each in turn. Where order does not matter, it is enough to fix
a type of n − 1 or of n + 1 samples, and types stream. Where it does, every sequence's posterior is held.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from genbound.engines.budgets import Budgets
from genbound.engines.engine import Offer
from genbound.engines.solver import Solver, Values
from genbound.engines.table.blocks.alphabet import Alphabet
from genbound.engines.table.blocks.blur import entropy_margin, exponent_doubts, mean_blur, unfollowed_blur
from genbound.engines.table.blocks.datasets import Counted
from genbound.engines.table.blocks.sources.every import every_dataset
from genbound.engines.table.blocks.sources.source import Source
from genbound.engines.table.blocks.sources.types import Types
from genbound.measures.answers import Refusal
from genbound.measures.neighbours import LEAVE_ONE_OUT_MUTUAL, PRIVACY_LOSS, REPLACEMENT_VARIATION
from genbound.measures.questions import Question, Value
from genbound.numerics import Floats, Integers
from genbound.numerics.divergence import POSTERIOR_ROUNDING, kl_of_columns, rounding_of_divergence
from genbound.numerics.lazy import lazy
from genbound.numerics.logspace import log_of
from genbound.results.report import Figure, Method

_MOST_HELD_CELLS = 1.5e7
_TOO_MANY = Refusal("it compares every two neighbouring datasets, and there are too many")


def mean_variation(posteriors: Floats, data: Floats) -> Floats:
    """E TV between two independent choices of the free sample.

    `posteriors` is indexed by hypothesis, by that sample's outcome, and then by whatever else. `data` lacks
    the first of those axes.
    """
    total = np.zeros(posteriors.shape[2:])
    for z in range(1, len(data)):
        distances = np.abs(posteriors[:, :z] - posteriors[:, z, None]).sum(axis=0)
        total += data[z] * (data[:z] * distances).sum(axis=0)
    return total


def log_swings(logs: Floats) -> Floats:
    """How far each hypothesis's log-posterior moves with the free sample; 0 if it is always ruled out."""
    most = logs.max(axis=1)
    return np.asarray(np.where(most > -np.inf, most - np.where(most > -np.inf, logs.min(axis=1), 0), 0))


def left_out_information(posteriors: Floats, shares: Floats, starts: Integers) -> Floats:
    """I(W;U) on each set of n + 1 samples: the mean divergence of its posteriors from their mixture.

    The first axis of `posteriors` runs over hypotheses. Along the last, each set's ways to leave a sample out
    follow each other from its entry of `starts`, and `shares` has their probabilities.
    """
    weighted = posteriors * shares
    mixtures = np.repeat(np.add.reduceat(weighted, starts, -1), np.diff(starts, append=len(shares)), -1)
    # Where a product underflows, its term is 0 and not infinite.
    logs = (log_of(x).reshape(len(x), -1) for x in (posteriors * (weighted > 0), mixtures))
    divergences = kl_of_columns(*logs).reshape(posteriors.shape[1:])
    return np.asarray(np.add.reduceat(divergences * shares, starts, -1))


class _LeftOut(NamedTuple):
    """Some sets of n + 1 samples: their masses, and the arguments of `left_out_information`."""

    masses: Floats
    posteriors: Floats
    shares: Floats
    starts: Integers


class _Replaced(NamedTuple):
    variation: float
    least_swing: float
    most_swing: float
    """The ends of the privacy loss, since a huge logarithm keeps few of a difference's digits."""


class Neighbours(Solver):
    def __init__(self, alphabet: Alphabet, budgets: Budgets) -> None:
        self._alphabet, self._budgets = alphabet, budgets

    def _values(self) -> Values:
        return {
            REPLACEMENT_VARIATION: self._variation,
            PRIVACY_LOSS: self._privacy,
            LEAVE_ONE_OUT_MUTUAL: self._leave_one_out,
        }

    @lazy
    def _source(self) -> Source:
        return every_dataset(self._alphabet, self._budgets)

    def _work(self, *, leaves_out: bool) -> float:
        """Each dataset is one of the n + 1 samples' subsets for every outcome that may be added to it."""
        alphabet, size = self._alphabet, float(self._source.size)
        n, outcomes, cells = alphabet.n, alphabet.size, size * alphabet.hypotheses
        if alphabet.is_ordered:
            return self._source.work + cells * outcomes * (n + 1) * (1 if leaves_out else 0.2)
        if leaves_out:
            return outcomes * (self._source.work + cells)
        return outcomes * n / (n + outcomes - 1) * (self._source.work + cells * outcomes / 10)

    @property
    def method(self) -> Method:
        source = self._source
        held = source.size * self._alphabet.hypotheses if self._alphabet.is_ordered else 0
        work = self._work(leaves_out=True)
        return Method("neighbours", source.size, source.unit, work, round(100 + 40 * held / 1e6))

    def _terms(self, question: Question[Any]) -> Offer | Refusal:
        alphabet = self._alphabet
        work = self._work(leaves_out=question == Value(LEAVE_ONE_OUT_MUTUAL))
        held = alphabet.size * max(alphabet.hypotheses, alphabet.size)
        if alphabet.is_ordered:
            held = self._source.size * alphabet.hypotheses
        if work > self._budgets.limit or held > _MOST_HELD_CELLS:
            return _TOO_MANY
        return Offer("exact", work, "extra")

    def _rounding(self, has_moved: bool) -> float:
        """Only a tabulated posterior that does not move is known not to."""
        return POSTERIOR_ROUNDING * (has_moved or not self._alphabet.problem.algorithm.is_tabulated)

    def _variation(self) -> Figure:
        found = self._replaced.variation
        return Figure.rounded(found, self._rounding(found > 0) + 2 * self._blur, least=0)

    def _privacy(self) -> Figure:
        _, least, most = self._replaced
        doubts = exponent_doubts(self._alphabet)
        margin = 2 * (unfollowed_blur(self._alphabet) if doubts is None else 2 * doubts.max())
        margin += self._rounding(most > 0)
        figure = Figure.between(max(least - margin, 0), most + margin, "enclosure", least).sharpened()
        return replace(figure, value=figure.high)

    def _leave_one_out(self) -> Figure:
        parts = self._left_out_of_sequences() if self._alphabet.is_ordered else self._left_out_of_types()
        found = math.fsum(x.masses @ left_out_information(x.posteriors, x.shares, x.starts) for x in parts)
        rounding = rounding_of_divergence(found, self._rounding(found > 0))
        return Figure.rounded(found, rounding + entropy_margin(self._blur, self._alphabet), least=0)

    @lazy
    def _blur(self) -> float:
        return mean_blur(self._source)

    @lazy
    def _replaced(self) -> _Replaced:
        variation = least = most = 0.0
        parts = self._replaced_in_sequences() if self._alphabet.is_ordered else self._replaced_in_types()
        for masses, logs in parts:
            variation += float(mean_variation(np.exp(logs), self._alphabet.probabilities[:, None]) @ masses)
            swings = log_swings(logs)
            rounding = np.where((swings > 0) | (not self._alphabet.problem.algorithm.is_tabulated), 1e-15, 0)
            rounding *= -np.where(logs[:, 0] > -np.inf, logs[:, 0], 0)
            least, most = max(least, (swings - rounding).max()), max(most, (swings + rounding).max())
        return _Replaced(variation, least, most)

    def _types(self, size: int) -> Iterator[tuple[Floats, Integers]]:
        """The masses and the counts of the types of so many samples, a few at a time."""
        alphabet = self._alphabet
        if not size:
            yield np.ones(1), np.zeros((alphabet.size, 1), dtype=np.int64)
            return
        source = Types(Alphabet(alphabet.problem, n=size), self._budgets)
        source.prepare()
        step = max(1, source.block_size // alphabet.size)
        for start in range(0, source.size, step):
            counts = source.counts(start, min(start + step, source.size))
            yield np.exp(source.alphabet.log_masses(counts)), counts
            self._progress(start / source.size)

    def _logs(self, counts: Integers) -> Floats:
        problem = self._alphabet.problem
        return problem.algorithm.posterior(problem, Counted(self._alphabet, counts)).log

    def _replaced_in_types(self) -> Iterator[tuple[Floats, Floats]]:
        outcomes = self._alphabet.size
        for masses, others in self._types(self._alphabet.n - 1):
            counts = others[:, None] + np.eye(outcomes, dtype=np.int64)[:, :, None]
            yield masses, self._logs(counts.reshape(outcomes, -1)).reshape(-1, outcomes, len(masses))

    def _left_out_of_types(self) -> Iterator[_LeftOut]:
        size = self._alphabet.n + 1
        for masses, counts in self._types(size):
            sets, outcomes = np.nonzero(counts.T)
            kept = counts[:, sets]
            kept[outcomes, np.arange(len(sets))] -= 1
            starts = np.flatnonzero(np.diff(sets, prepend=-1))
            yield _LeftOut(masses, np.exp(self._logs(kept)), counts[outcomes, sets] / size, starts)

    @lazy
    def _every_sequence(self) -> tuple[Floats, Floats]:
        """The masses, and the log-posteriors in columns. A sequence's digits, as a number, are its place."""
        masses, logs = zip(
            *((block.mass, block.posterior.log) for block in self._source.blocks()), strict=True
        )
        return np.concatenate(masses), np.hstack(logs)

    def _replaced_in_sequences(self) -> Iterator[tuple[Floats, Floats]]:
        (masses, logs), n, outcomes = self._every_sequence, self._alphabet.n, self._alphabet.size
        of_others = masses.reshape(outcomes, -1).sum(axis=0) / n
        for position in range(n if outcomes > 1 else 0):
            by_outcome = logs.reshape(len(logs), outcomes**position, outcomes, -1).swapaxes(1, 2)
            yield of_others, by_outcome.reshape(len(logs), outcomes, -1)

    def _left_out_of_sequences(self) -> Iterator[_LeftOut]:
        (masses, logs), n, outcomes = self._every_sequence, self._alphabet.n, self._alphabet.size
        if outcomes == 1:
            return
        posteriors, below = np.exp(logs), outcomes ** np.arange(n + 1)
        step = math.ceil(self._budgets.block_cells / len(logs) / (n + 1))
        for start in range(0, len(masses) * outcomes, step):
            longer = np.arange(start, min(start + step, len(masses) * outcomes))
            kept = longer[:, None] // (below * outcomes) * below + longer[:, None] % below
            weights = masses[longer // outcomes] * self._alphabet.probabilities[longer % outcomes]
            shares = np.full(kept.size, 1 / (n + 1))
            yield _LeftOut(weights, posteriors.take(kept.ravel(), 1), shares, np.arange(0, kept.size, n + 1))
