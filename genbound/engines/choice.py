"""The chain of engines for each kind of problem."""

from genbound.engines.budgets import Budgets
from genbound.engines.chain import Chain
from genbound.engines.finite import finite_engines
from genbound.errors import InputError
from genbound.problems.finite import Problem
from genbound.problems.protocol import LearningProblem
from genbound.settings import Settings


def chain_for(problem: LearningProblem, settings: Settings, budgets: Budgets) -> Chain:
    if isinstance(problem, Problem):
        return Chain(finite_engines(problem, settings, budgets), budgets)
    raise InputError(f"{type(problem).__name__} is not a problem", "Give a Problem or a spec.", "problem")
