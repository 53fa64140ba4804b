"""Algorithms that read the samples one at a time and keep nothing but their current hypothesis."""

from abc import abstractmethod
from itertools import chain, repeat
from typing import TypeGuard

import numpy as np

from genbound.algorithms.walking import Step, walk, walk_surely
from genbound.numerics import Floats
from genbound.numerics.lazy import lazy
from genbound.numerics.logspace import log_matmul, log_normalised
from genbound.problems.finite import Algorithm, Datasets, Problem, Reach
from genbound.problems.posterior import ListedCells, Posterior, SparsePosterior

_REMEMBERED_CELLS = 12_000_000
"""A step's transitions are held both as logarithms and as probabilities, so these take 200 MB."""
_STEP_OVERHEAD = 100
"""In cells: the memory that the objects around a step's arrays take."""
_STEP_WORK = 2000
"""In cells: evaluating an update once, and the NumPy calls that make transitions of it."""
_REACH_WORK = 3e8


class Stepwise(Algorithm):
    depends_on = "order"
    is_tabulated = False
    uses_step = False
    """Whether the transitions change from step to step."""
    is_deterministic = False
    """Whether the start and every step are certain."""
    epochs = 1
    """How often it reads the samples, always in their order."""

    def steps(self, problem: Problem) -> int:
        return problem.n * self.epochs

    @abstractmethod
    def log_start(self, problem: Problem) -> Floats: ...

    @abstractmethod
    def log_transitions(self, problem: Problem, step: int) -> Floats:
        """log P(next | current) at a step from 1 on, by possible outcome, current and next hypothesis."""

    @lazy
    def _remembered(self) -> dict[tuple[bytes, int], Step]:
        return {}

    def step(self, problem: Problem, step: int) -> Step:
        """Every block of every pass takes the same steps, so as many are kept as memory allows."""
        key = problem.support.tobytes(), step if self.uses_step else 1
        if (found := self._remembered.get(key)) is None:
            found = Step(self.log_transitions(problem, step))
            if len(self._remembered) * (found.log.size + _STEP_OVERHEAD) < _REMEMBERED_CELLS:
                self._remembered[key] = found
        return found

    def remembered_bytes(self, problem: Problem) -> int:
        cells = len(problem.support) * len(problem.loss) ** 2
        return 16 * min(cells * (self.steps(problem) if self.uses_step else 1), _REMEMBERED_CELLS)

    def work(self, problem: Problem) -> float:
        hypotheses = len(problem.loss)
        return self.steps(problem) * hypotheses * (0.5 + hypotheses / 400)

    def transition_work(self, problem: Problem) -> float:
        """That of making the transitions of all steps, which every dataset then shares."""
        distinct = self.steps(problem) if self.uses_step else 1
        cells = len(problem.support) * len(problem.loss) ** 2
        return distinct * (_STEP_WORK + cells * (0.1 if self.is_deterministic else 1))

    def posterior(self, problem: Problem, datasets: Datasets) -> Posterior:
        sequences = datasets.sequences
        if len(problem.support) < len(problem.data):
            sequences = np.searchsorted(problem.support, sequences)
        samples = chain.from_iterable(repeat(sequences, self.epochs))
        steps = ((self.step(problem, t), outcomes) for t, outcomes in enumerate(samples, start=1))
        if self.is_deterministic:
            chosen = walk_surely(self.log_start(problem), steps, datasets.size)
            return SparsePosterior(ListedCells.where(chosen == np.arange(len(problem.loss))[:, None]))
        logs = walk(self.log_start(problem), steps, datasets.size)
        log = log_normalised(np.ascontiguousarray(logs.T), axis=0)
        return Posterior(log, np.exp(log))

    def reach(self, problem: Problem, seen: Floats) -> Reach:
        """No dataset favours w more than a player would who picks each outcome after seeing the state.

        That player's best and worst chances of ending at w, from each state, follow backward from the last
        step. Where the budget stops that short of the first, the state there is taken to be the best or the
        worst.
        """
        hypotheses, last = len(problem.loss), self.steps(problem)
        affordable = int(_REACH_WORK / (len(problem.support) * hypotheses**2 * (hypotheses + 100) + 1e6))
        transitions = self.step(problem, last).log
        best, worst = transitions.max(axis=0), transitions.min(axis=0)
        first = max(last - affordable, 1)
        for step in range(last - 1, first - 1, -1):
            moves = self.step(problem, step).log.reshape(-1, hypotheses)
            best = log_matmul(moves, best).reshape(transitions.shape).max(axis=0)
            worst = log_matmul(moves, worst).reshape(transitions.shape).min(axis=0)
        if first == 1:
            best, worst = (log_matmul(self.log_start(problem)[None], chances) for chances in (best, worst))
        floor = worst.min(axis=0) * (1 + 1e-12) - 1e-12
        positive_floor = np.zeros(hypotheses) if self.is_deterministic else floor
        return Reach(np.minimum(best.max(axis=0) * (1 - 1e-12) + 1e-12, 0), floor, positive_floor)


def reads_each_sample_once(algorithm: Algorithm) -> TypeGuard[Stepwise]:
    """If so, each sample is independent of the hypothesis that it meets."""
    return isinstance(algorithm, Stepwise) and algorithm.epochs == 1
