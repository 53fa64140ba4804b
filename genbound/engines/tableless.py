"""Chooses the engines for the problems that need no loss table."""

from genbound.algorithms import ERM
from genbound.engines.budgets import Budgets
from genbound.engines.engine import Engine
from genbound.engines.gaussian.closed_forms import ClosedForms
from genbound.engines.gaussian.sampling import GaussianSampling
from genbound.engines.selection.consequences import Consequences, Extremes
from genbound.engines.selection.draws import Draws
from genbound.engines.selection.models import Models
from genbound.engines.selection.observation import Observer
from genbound.engines.selection.order_statistics import BinomialOrderStatistics, NormalOrderStatistics
from genbound.engines.selection.sampling import RiskSampling
from genbound.engines.solver import sample_count
from genbound.errors import InputError
from genbound.measures.answers import Refusal
from genbound.measures.questions import Value
from genbound.measures.risks import GENERALIZATION_ERROR
from genbound.problems.gaussian_mean import GaussianMean
from genbound.problems.selection import ModelSelection, Selection, TabledSelection
from genbound.settings import Settings

# In cells of work: drawing one model's empirical risk, and all the bounds on one run.
_DRAW_WORK, _RUN_WORK = 2.5, 175


def _check_engine(name: str, *allowed: str) -> None:
    if name not in allowed:
        cure = f"Use {' or '.join(allowed)}."
        raise InputError(f"{name} works on a loss table, and this problem has none", cure, "engine")


def gaussian_engines(problem: GaussianMean, settings: Settings, budgets: Budgets) -> list[Engine]:
    _check_engine(settings.engine, "auto")
    exact = ClosedForms(problem)
    return [exact, GaussianSampling(exact, problem.loss, settings, budgets)]


def selection_engines(problem: Selection, settings: Settings, budgets: Budgets) -> list[Engine]:
    _check_engine(settings.engine, "auto", "sampling")
    models, minimum = Models(problem), None
    engines: list[Engine] = [Extremes(models)]
    if models.is_plain_erm and settings.engine == "auto":
        if problem.std is not None:
            engines.append(NormalOrderStatistics(models, problem.std))
        elif (counted := BinomialOrderStatistics(models, settings.delta, budgets)).is_affordable:
            engines.append(counted)
            are_alike = not models.in_order and models.has_uniform_bound_prior
            is_grouped = are_alike and 4 * len(models.counts) < models.size
            minimum = counted.minimum if is_grouped else None
    draws = Draws(models, minimum)
    each = _DRAW_WORK * draws.width * (3 if minimum else 1) + _RUN_WORK
    engines.append(RiskSampling(models, draws, sample_count(settings, budgets, each), each, settings.seed))
    return [*engines, Consequences(models), Observer(problem, models)]


def ahead_of_table(
    problem: TabledSelection, first: Engine, settings: Settings, budgets: Budgets
) -> list[Engine]:
    """Order statistics, where the table's `first` engine would not give the error exactly."""
    offer, algorithm = first.offer(Value(GENERALIZATION_ERROR)), problem.algorithm
    if settings.engine != "auto" or isinstance(offer, Refusal) or offer.kind == "exact":
        return []
    if not isinstance(algorithm, ERM) or algorithm.noise or 0 < problem.error_rates.min() < 1e-200:
        return []
    models = Models(
        ModelSelection(
            n=problem.n, error_rates=problem.error_rates, algorithm=algorithm, bound_prior=problem.bound_prior
        )
    )
    counted = BinomialOrderStatistics(models, settings.delta, budgets)
    return [Extremes(models), counted] if counted.is_affordable else []
