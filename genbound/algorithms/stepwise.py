"""Algorithms that read the samples one at a time and keep nothing but their current hypothesis."""

from abc import abstractmethod
from itertools import chain, repeat

import numpy as np

from genbound.numerics import Floats
from genbound.numerics.logspace import log_matmul, log_normalised
from genbound.problems.finite import Algorithm, Datasets, Posterior, Problem, Reach


class Stepwise(Algorithm):
    depends_on = "order"
    is_tabulated = False
    uses_step = False
    """Whether the transitions change from step to step."""
    epochs = 1
    """How often it reads the samples, always in their order."""

    def steps(self, problem: Problem) -> int:
        return problem.n * self.epochs

    @abstractmethod
    def log_start(self, problem: Problem) -> Floats: ...

    @abstractmethod
    def log_transitions(self, problem: Problem, step: int) -> Floats:
        """log P(next | current) at a step from 1 on, by possible outcome, current and next hypothesis."""

    def work(self, problem: Problem) -> float:
        hypotheses = len(problem.loss)
        return self.steps(problem) * hypotheses * (0.5 + hypotheses / 400)

    def posterior(self, problem: Problem, datasets: Datasets) -> Posterior:
        """Neighbouring datasets that begin alike share those steps, as enumerated ones mostly do."""
        states = self.log_start(problem)[None]
        state_of = np.zeros(datasets.size, dtype=np.int64)
        branches = np.arange(datasets.size) == 0
        for step, outcomes in enumerate(
            chain.from_iterable(repeat(datasets.sequences, self.epochs)), start=1
        ):
            branches[1:] |= outcomes[1:] != outcomes[:-1]
            states, read = states[state_of[branches]], outcomes[branches]
            transitions = self.log_transitions(problem, step)
            for outcome in np.unique(read):
                matrix = transitions[np.searchsorted(problem.support, outcome)]
                states[read == outcome] = log_matmul(states[read == outcome], matrix)
            state_of = np.cumsum(branches) - 1
        log = log_normalised(np.ascontiguousarray(states[state_of].T), axis=0)
        return Posterior(log, np.exp(log))

    def reach(self, problem: Problem, seen: Floats) -> Reach:
        """Every posterior is a mixture of the last step's rows."""
        last = self.log_transitions(problem, self.steps(problem))
        return Reach(last.max(axis=(0, 1)), last.min(axis=(0, 1)), last.min(axis=(0, 1)))
