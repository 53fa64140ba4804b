"""The engines for a choice among independent models."""

from genbound.engines.budgets import Budgets
from genbound.engines.engine import Engine
from genbound.engines.selection.alike_draws import AlikeDraws
from genbound.engines.selection.binomial_winner import BinomialWinner
from genbound.engines.selection.consequences import Consequences
from genbound.engines.selection.draws import Draws
from genbound.engines.selection.extremes import Extremes
from genbound.engines.selection.models import Models
from genbound.engines.selection.normal_winner import NormalWinner
from genbound.engines.selection.observation import Observer
from genbound.engines.selection.order_statistics import OrderStatistics
from genbound.engines.selection.sampled.engine import RiskSampling
from genbound.problems.finite import Problem
from genbound.problems.selection import ModelSelection, Selection, TabledSelection
from genbound.settings import Settings


def lineup(problem: Selection | TabledSelection, settings: Settings, budgets: Budgets) -> list[Engine]:
    """Few 0-1 models also have a table, whose engines know the per-sample measures and the identities."""
    if isinstance(problem, ModelSelection):
        problem = problem.tabled() or problem
    if isinstance(problem, Selection):
        return without_table(problem, settings, budgets)
    return _with_table(problem, problem.without_table(), settings, budgets)


def without_table(problem: Selection, settings: Settings, budgets: Budgets) -> list[Engine]:
    models = Models(problem)
    winner = _winner(models, settings)
    # Asked for by name, sampling draws every model, which makes it a check on the law of the least.
    counted = winner if isinstance(winner, BinomialWinner) and settings.engine == "auto" else None
    ways: list[Draws | AlikeDraws] = [Draws(models, counted)]
    if counted and AlikeDraws.fits(models):
        ways.append(AlikeDraws(models))
    return [
        *_exact(models, winner),
        RiskSampling(models, min(ways, key=lambda draws: draws.work), settings, budgets),
        Consequences(models),
        Observer(problem, models),
    ]


def _with_table(table: Problem, twin: Selection | None, settings: Settings, budgets: Budgets) -> list[Engine]:
    from genbound.engines.table.lineup import lineup

    if twin is None or not Models.can_follow(twin.algorithm):
        return lineup(table, settings, budgets)
    models = Models(twin)
    return lineup(table, settings, budgets, _exact(models, _winner(models, settings)))


def _winner(models: Models, settings: Settings) -> BinomialWinner | NormalWinner | None:
    """None unless the algorithm is ERM."""
    if models.temperature:
        return None
    return BinomialWinner(models, settings.delta) if models.std is None else NormalWinner(models, models.std)


def _exact(models: Models, winner: BinomialWinner | NormalWinner | None) -> list[Engine]:
    return [Extremes(models), OrderStatistics(winner)] if winner else [Extremes(models)]
