"""A Markov chain over hypotheses, driven by the samples."""

from numpy.typing import ArrayLike

from genbound.algorithms.laws import check_size, optional_law, or_uniform
from genbound.algorithms.stepwise import Stepwise
from genbound.errors import InputError
from genbound.numerics import Floats
from genbound.numerics.logspace import log_of
from genbound.problems.arrays import distribution
from genbound.problems.finite import Problem


class Online(Stepwise):
    """`transitions[z][v]` is the law of the next hypothesis after v, on seeing outcome z."""

    def __init__(self, transitions: ArrayLike, start: ArrayLike | None = None) -> None:
        self._log_transitions = log_of(distribution(transitions, "algorithm.transitions", dimensions=3))
        self.start = optional_law(start, "algorithm.start")

    def describe(self) -> str:
        return "online"

    def check(self, problem: Problem) -> None:
        check_size(self.start, problem, "algorithm.start")
        hypotheses, outcomes = problem.loss.shape
        if self._log_transitions.shape != (outcomes, hypotheses, hypotheses):
            count, rows, columns = self._log_transitions.shape
            raise InputError(
                f"there are {count} matrices of {rows} × {columns}",
                f"Give {outcomes} (one per outcome) of {hypotheses} × {hypotheses} (the hypotheses).",
                "algorithm.transitions",
            )

    def log_start(self, problem: Problem) -> Floats:
        return log_of(or_uniform(self.start, problem))

    def log_transitions(self, problem: Problem, step: int) -> Floats:
        all_possible = len(problem.support) == len(problem.data)
        return self._log_transitions if all_possible else self._log_transitions[problem.support]
