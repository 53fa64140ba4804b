"""Gathers what is wanted, puts it to the engines, and evaluates the bounds into a Report."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from genbound.analysis.evaluation import Evaluation
from genbound.analysis.needless import beaten, needless
from genbound.analysis.request import Request
from genbound.bounds import Bound
from genbound.bounds.bound import bounds_read_by
from genbound.bounds.calling import shown_orders
from genbound.engines.budgets import Budgets
from genbound.engines.chain import Chain
from genbound.engines.engine import Progress
from genbound.engines.kinds import chain_for
from genbound.errors import InputError
from genbound.identities.expressions import Identities, References
from genbound.measures import ALL_MEASURES, PARTICULAR
from genbound.measures.answers import Answers, Refused
from genbound.measures.information import DENSITY, DIVERGENCE
from genbound.measures.questions import Dataset, DensityTail, HypothesisLaw, Question, Value
from genbound.numerics.span import Span
from genbound.problems.protocol import LearningProblem
from genbound.results.report import DensityLaw, Figure, Method, Observation, Report
from genbound.settings import Settings

if TYPE_CHECKING:
    from genbound.analysis.typed.figures import TypedFigures

__all__ = ["Analysis", "Dataset", "References", "Request"]


class Analysis:
    """One problem on one chain of engines. What does not depend on δ, m or α is computed once."""

    def __init__(self, problem: LearningProblem, settings: Settings, chain: Chain | None = None) -> None:
        self._problem, self._settings = problem, settings
        self._chain = chain or chain_for(problem, settings, Budgets())

    def announce_to(self, listener: Callable[[str], None]) -> None:
        """The listener gets a line before any long work starts."""
        self._chain.announce = listener

    def plan(self, request: Request) -> Method:
        """How the request would be computed. It visits no dataset."""
        draft = _Draft(self._problem, self._chain, self._settings, request)
        return self._chain.method([*draft.questions, *draft.passes], draft.named)

    def report(self, request: Request, progress: Progress = lambda _: None) -> Report:
        return self.reports([(self._settings, request)], progress)[0]

    def reports(
        self, jobs: Sequence[tuple[Settings, Request]], progress: Progress = lambda _: None
    ) -> list[Report]:
        """Several reports from the same passes. Of a job's settings, only δ, m, α and the side are read."""
        drafts = [_Draft(self._problem, self._chain, *job) for job in jobs]
        named = {question for draft in drafts for question in draft.named}
        answers = self._chain.answer([q for draft in drafts for q in draft.questions], progress, named)
        for draft in drafts:
            if draft.typed:
                draft.typed.solve(answers, lambda questions: self._chain.answer(questions, progress))
            draft.follow_up(answers)
        follow_ups = [q for draft in drafts for q in draft.questions if q not in answers]
        answers.update(self._chain.answer(follow_ups, progress))
        for draft in drafts:
            if draft.late:
                draft.late.solve(
                    answers,
                    lambda questions: self._chain.answer(questions, progress),
                    draft.of_bounds(answers),
                )
        return [
            draft.report(answers, self._chain.method([*draft.questions, *draft.passes], named))
            for draft in drafts
        ]


class _Draft:
    """The questions behind one report, the error's first, and the report from their answers."""

    def __init__(self, problem: LearningProblem, chain: Chain, settings: Settings, request: Request) -> None:
        self._problem, self._delta, self._dataset = problem, settings.delta, request.dataset
        self._orders, self._judged = shown_orders(settings), request.judged
        self._side, self._if_tightest = settings.side, request.if_tightest
        self._measures = request.measures
        self.typed: TypedFigures | None = None
        self.late: TypedFigures | None = None
        """For the measures that read bounds, and so wait for them."""
        read = {name: bounds_read_by(measure) for name, measure in request.measures.items()}
        read_bounds = {name: bound for each in read.values() for name, bound in each.items()}
        if request.measures or any(bound.expression for bound in request.bounds):
            from genbound.analysis.typed import figures

            self.typed = figures.TypedFigures(problem, settings)
            self.typed.want(measure for name, measure in request.measures.items() if not read[name])
            if read_bounds:
                self.late = figures.TypedFigures(problem, settings)
                self.late.want(measure for name, measure in request.measures.items() if read[name])
        self._figures_of = {name: self.late if read[name] else self.typed for name in request.measures}
        self._read = {name: self._evaluation(bound, settings) for name, bound in read_bounds.items()}
        self.evaluations = [self._evaluation(bound, settings) for bound in request.bounds]
        for evaluation in needless(self.evaluations, request.if_tightest, problem, chain):
            evaluation.is_spared = True
        self._exact, self._information = (
            {
                name: Value.at(ALL_MEASURES[name], settings.side, delta=self._delta, **self._orders)
                for name in names
                if name not in PARTICULAR or name in problem.particular_measures()
            }
            for names in request.listed
        )
        self._identities = Identities(problem, request.references) if request.references else None
        self._tail = DensityTail(self._delta) if request.density_law else None
        self._marginal = HypothesisLaw() if request.marginal else None
        of_bounds = [question for evaluation in self.evaluations for question in evaluation.questions]
        self.named = of_bounds if request.by_name else []
        self.questions: list[Question[Any]] = [
            *self._exact.values(),
            *self._information.values(),
            *(truth for evaluation in self.evaluations if self._judged for truth in evaluation.own_truth),
            *of_bounds,
            *(question for evaluation in self._read.values() for question in evaluation.questions),
            *(question for figures in (self.typed, self.late) if figures for question in figures.questions),
            *(self._identities.questions if self._identities else ()),
            *(question for question in (self._dataset, self._tail, self._marginal) if question),
        ]
        # A data-dependent bound that waits for no measure is tried in the same passes as the measures of the
        # others.
        self._waiting = [
            evaluation
            for evaluation in self.evaluations
            if evaluation.questions or evaluation.bound.expression or not evaluation.bound.data_dependent
        ]
        self._follow_up([each for each in self.evaluations if each not in self._waiting], Answers())

    def _evaluation(self, bound: Bound, settings: Settings) -> Evaluation:
        if not (bound.expression and self.typed):
            return Evaluation(bound, self._problem, settings)
        from genbound.analysis.typed.evaluation import TypedEvaluation

        return TypedEvaluation(bound, self._problem, settings, self.typed)

    @property
    def passes(self) -> Sequence[Question[Any]]:
        """Those that typed formulas make over the datasets, or will."""
        return self.typed.passes or self.typed.foreseen if self.typed else ()

    def follow_up(self, answers: Answers) -> None:
        self._follow_up([*self._waiting, *self._read.values()], answers)

    def of_bounds(self, answers: Answers) -> dict[str, Figure]:
        return {name: evaluation.result(answers).figure for name, evaluation in self._read.items()}

    def _follow_up(self, evaluations: list[Evaluation], answers: Answers) -> None:
        questions = {evaluation: evaluation.follow_up(answers) for evaluation in evaluations}
        unseen = beaten(evaluations, self._if_tightest, self._problem) if self._if_tightest else []
        for evaluation, question in questions.items():
            if question and (evaluation.bound.data_dependent or (self._judged and evaluation not in unseen)):
                self.questions.append(question)

    def report(self, answers: Answers, method: Method) -> Report:
        problem = self._problem
        return Report(
            name=problem.name,
            algorithm=problem.algorithm.describe(),
            n=problem.n,
            delta=self._delta,
            sigma=problem.constants.sigma,
            sigma_rule=problem.sigma if isinstance(problem.sigma, str) else "given",
            m=self._orders["m"],
            alpha=self._orders["alpha"],
            method=method,
            exact={name: answers.figure(value).or_null() for name, value in self._exact.items()},
            information={name: answers.figure(value).or_null() for name, value in self._information.items()},
            bounds={evaluation.bound.name: evaluation.result(answers) for evaluation in self.evaluations},
            identities=self._identities.evaluate(answers) if self._identities else {},
            dataset=self._observation(answers, self._dataset) if self._dataset else None,
            density_law=_density_law(answers, self._tail) if self._tail else None,
            marginal=_marginal(answers, self._marginal) if self._marginal else (),
            side=self._side,
            measures={
                name: figures.figure_or_null(self._measures[name])
                for name, figures in self._figures_of.items()
                if figures
            },
        )

    def _observation(self, answers: Answers, dataset: Dataset) -> Observation:
        try:
            seen = answers[dataset]
        except Refused as reason:
            raise InputError(f"one dataset cannot be shown: {reason}", key="--dataset") from None
        dependent = {
            each.bound.name: each
            for each in self.evaluations
            if each.bound.data_dependent and not each.assumption_fails
        }
        return Observation(
            seen.counts,
            seen.hypotheses,
            seen.posterior,
            seen.gaps,
            seen.mean_gap,
            seen.of_dataset[DIVERGENCE.name],
            tuple(cell[DENSITY.name] for cell in seen.of_cells),
            {
                name: each.at(answers, seen.of_dataset)
                for name, each in dependent.items()
                if each.bound.scenario == "pac-bayes"
            },
            {
                name: tuple(each.at(answers, cell) for cell in seen.of_cells)
                for name, each in dependent.items()
                if each.bound.scenario == "single-draw"
            },
        )


def _marginal(answers: Answers, question: HypothesisLaw) -> tuple[Figure, ...]:
    if not answers.was_given(question):
        return ()
    log, kind, _ = answers[question]
    law = log.map(np.exp)
    if law.is_exact:
        return tuple(map(Figure.exact, law.value.tolist()))
    ends = zip(law.low.tolist(), law.value.tolist(), law.high.tolist(), strict=True)
    return tuple(Figure.of_span(Span.around(*each), kind) for each in ends)


def _density_law(answers: Answers, tail: DensityTail) -> DensityLaw:
    try:
        return answers[tail]
    except Refused as reason:
        raise InputError(
            f"the law of the information density cannot be drawn: {reason}", key="--plot"
        ) from None
