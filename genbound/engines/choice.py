"""The chain of engines for each kind of problem."""

from genbound.engines.budgets import Budgets
from genbound.engines.chain import Chain
from genbound.engines.finite import finite_engines
from genbound.errors import InputError
from genbound.problems.finite import Problem
from genbound.problems.gaussian_mean import GaussianMean
from genbound.problems.protocol import LearningProblem
from genbound.problems.selection import ModelSelection, Selection, TabledSelection
from genbound.settings import Settings


def chain_for(problem: LearningProblem, settings: Settings, budgets: Budgets) -> Chain:
    if isinstance(problem, ModelSelection):
        problem = problem.tabled() or problem
    if isinstance(problem, Problem) and not isinstance(problem, TabledSelection):
        return Chain(finite_engines(problem, settings, budgets), budgets)
    # Importing these engines takes as long as solving a small table does.
    from genbound.engines.tableless import ahead_of_table, gaussian_engines, selection_engines

    if isinstance(problem, TabledSelection):
        engines = finite_engines(problem, settings, budgets)
        return Chain([*ahead_of_table(problem, engines[0], settings, budgets), *engines], budgets)
    if isinstance(problem, Selection):
        return Chain(selection_engines(problem, settings, budgets), budgets)
    if isinstance(problem, GaussianMean):
        return Chain(gaussian_engines(problem, settings, budgets), budgets)
    raise InputError(f"{type(problem).__name__} is not a problem", "Give a Problem or a spec.", "problem")
