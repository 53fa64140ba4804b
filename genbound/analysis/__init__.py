"""Gathers what is wanted, runs an engine once, and evaluates the bounds into a Report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from genbound.analysis.evaluation import Evaluation, shown_orders
from genbound.analysis.observation import Dataset, Observer
from genbound.bounds import Bound
from genbound.engines.blocks.plans.catalogue import Question
from genbound.engines.choice import choose_engine
from genbound.engines.engine import Progress
from genbound.identities.expressions import Identities, References
from genbound.measures.names import EXACT, INFORMATION, TRUTHS, Measure
from genbound.problems.finite import Problem
from genbound.problems.subgaussian import sigma_of
from genbound.results.report import Figure, Method, Report
from genbound.settings import Settings

__all__ = ["Analysis", "Dataset", "References", "Request"]


@dataclass(frozen=True)
class Request:
    """The bounds wanted, and other figures besides their truths and the measures that they need."""

    bounds: Sequence[Bound] = ()
    exact: Sequence[str] = ()
    information: Sequence[str] = ()
    references: References | None = None
    """Asks for the identities."""
    dataset: Dataset | None = None
    density_law: bool = False

    @classmethod
    def whole(cls, bounds: Sequence[Bound] = (), references: References | None = None) -> "Request":
        return cls(bounds, EXACT, INFORMATION, references)


class Analysis:
    """One problem on one engine. What does not depend on δ, m or α is computed once for all its reports."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._problem, self._settings = problem, settings
        self._sigma = sigma_of(problem)
        self._engine = choose_engine(problem, settings)

    @property
    def method(self) -> Method:
        return self._engine.method

    def report(self, request: Request, progress: Progress = lambda _: None) -> Report:
        return self.reports([(self._settings, request)], progress)[0]

    def reports(
        self, jobs: Sequence[tuple[Settings, Request]], progress: Progress = lambda _: None
    ) -> list[Report]:
        """Several reports from the same passes. Of each job's settings, only δ, m and α are read."""
        drafts = [_Draft(self._problem, self._sigma, *job) for job in jobs]
        answers = self._ask([question for draft in drafts for question in draft.questions()], progress)
        evaluations = [evaluation for draft in drafts for evaluation in draft.evaluations]
        answers |= self._ask([q for each in evaluations for q in each.follow_up(answers)], progress)
        return [draft.report(answers, self.method) for draft in drafts]

    def _ask(self, questions: list[Question], progress: Progress) -> dict[Question, Any]:
        return self._engine.answer(list(dict.fromkeys(questions)), progress)


class _Draft:
    def __init__(self, problem: Problem, sigma: float, settings: Settings, request: Request) -> None:
        self._problem, self._sigma, self._delta = problem, sigma, settings.delta
        self._orders = shown_orders(settings)
        self.evaluations = [Evaluation(bound, problem, sigma, settings) for bound in request.bounds]
        wanted = {*request.exact, *request.information}
        wanted |= {name for bound in request.bounds for name in (*bound.needs, TRUTHS[bound.scenario])}
        self._exact, self._information = (
            {name: Measure.at(name, delta=self._delta, **self._orders) for name in names if name in wanted}
            for names in (EXACT, INFORMATION)
        )
        self._identities = Identities(problem, request.references) if request.references else None
        self._observer = Observer(problem, request.dataset) if request.dataset else None
        self._law = [Measure("density_law", self._delta)] * request.density_law

    def questions(self) -> list[Question]:
        parts = [*self.evaluations, self._identities, self._observer]
        own = [*self._exact.values(), *self._information.values(), *self._law]
        return [*own, *(question for part in parts if part for question in part.questions)]

    def report(self, answers: dict[Question, Any], method: Method) -> Report:
        def figures(measures: dict[str, Measure]) -> dict[str, Figure]:
            return {name: answers[measure].or_null() for name, measure in measures.items()}

        problem = self._problem
        observed = self._observer.observe(answers, self.evaluations) if self._observer else None
        return Report(
            name=problem.name,
            algorithm=problem.algorithm.describe(),
            n=problem.n,
            delta=self._delta,
            sigma=self._sigma,
            sigma_rule=problem.sigma if isinstance(problem.sigma, str) else "given",
            m=self._orders["m"],
            alpha=self._orders["alpha"],
            method=method,
            exact=figures(self._exact),
            information=figures(self._information),
            bounds={evaluation.bound.name: evaluation.result(answers) for evaluation in self.evaluations},
            identities=self._identities.evaluate(answers) if self._identities else {},
            dataset=observed,
            density_law=answers[self._law[0]] if self._law else None,
        )
