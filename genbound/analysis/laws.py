"""The laws behind every measure, as plain arrays, for those who want a measure of their own."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from genbound.algorithms.function import Batch
from genbound.algorithms.stepwise import reads_each_sample_once
from genbound.engines.budgets import Budgets
from genbound.engines.table.blocks.alphabet import Alphabet
from genbound.engines.table.blocks.sources.every import every_dataset
from genbound.engines.table.blocks.sources.source import Source
from genbound.engines.table.walk import Walk
from genbound.errors import Fault, InputError
from genbound.numerics import Floats
from genbound.problems.finite import Datasets, Problem
from genbound.problems.tilting import with_table

_MOST_CHANNEL_CELLS = 5e7


class WeightedBatch(Batch):
    """Datasets with their `probabilities`, and their `posteriors`, a row each."""

    def __init__(self, problem: Problem, datasets: Datasets, log_masses: Floats) -> None:
        super().__init__(problem, datasets, "order" if _is_ordered(problem) else "counts")
        self.probabilities: Floats = np.exp(log_masses)
        self.posteriors: Floats = problem.algorithm.posterior(problem, datasets).probability.T


def _is_ordered(problem: Problem) -> bool:
    return problem.algorithm.depends_on == "order"


class Laws:
    """The exact laws of a problem with a loss table. Nothing here is ever sampled or cut short."""

    def __init__(self, problem: Problem) -> None:
        cure = "Give a Problem, such as spec.resolve().problem for a spec with a loss table."
        fault = Fault(f"{type(problem).__name__} is not a problem with a loss table", cure)
        self._problem = with_table(problem, "problem", fault)
        self._budgets = Budgets()

    def batches(self) -> Iterator[WeightedBatch]:
        """Every possible dataset once. Where order does not matter, one stands for all with its counts."""
        source = self._source
        if source.work > self._budgets.limit:
            cure = "Use a smaller n. A report's marginal is there at any n, within an interval."
            raise InputError("there are too many datasets to enumerate", cure, "n")
        source.prepare()
        return (
            WeightedBatch(self._problem, *source.datasets_from(start))
            for start in range(0, source.size, source.block_size)
        )

    @property
    def size(self) -> int:
        """How many datasets the batches hold."""
        return self._source.size

    @cached_property
    def marginal(self) -> Floats:
        """P_W."""
        law: Floats = self._problem.data @ self.given_sample[0]
        return law

    @cached_property
    def given_sample(self) -> Floats:
        """P(W = w | Z_i = z), indexed by i, z and w, and read-only. An impossible z has the row P_W."""
        problem = self._problem
        positions = problem.n if _is_ordered(problem) else 1
        if (cells := positions * problem.loss.size) > _MOST_CHANNEL_CELLS:
            message = f"P(W | Z_i) has {cells:.2g} entries, past the limit of {_MOST_CHANNEL_CELLS:.0e}"
            raise InputError(message, "Use a smaller n.", "n")
        possible = self._possible_channels()
        channels = np.repeat((problem.data[problem.support] @ possible)[:, None], len(problem.data), axis=1)
        channels[:, problem.support] = possible
        return np.broadcast_to(channels, (problem.n, *channels.shape[1:]))

    def _possible_channels(self) -> Floats:
        problem = self._problem
        if reads_each_sample_once(problem.algorithm):
            chunks = Walk(problem, problem.algorithm, self._budgets).channels(lambda _: None)
            return np.concatenate(list(chunks)[::-1])
        joint = np.zeros(())
        for batch in self.batches():
            if _is_ordered(problem):
                shares = batch.sequences.T[:, None] == problem.support[:, None]
            else:
                shares = batch.counts.T[None, problem.support]
            joint = joint + (shares * batch.probabilities) @ batch.posteriors
        return np.asarray(joint / joint.sum(axis=2, keepdims=True))

    @cached_property
    def _source(self) -> Source:
        return every_dataset(Alphabet(self._problem, merge=False), self._budgets)
