"""Forward and backward recursions for stepwise algorithms, in time linear in n.

P(W | Z_i = z) is the law of the hypothesis before step i, times the transition for z, times the averaged
transitions of all later steps. The error and the per-sample measures need nothing more.
"""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from genbound.algorithms.stepwise import Stepwise
from genbound.engines.blocks.plans.catalogue import MARGINAL, SAMPLE_LAW, Question
from genbound.engines.blocks.plans.channel import (
    MAX_PAIR_CELLS,
    PER_SAMPLE,
    TOO_MANY_PAIRS,
    Channels,
    SampleLaw,
)
from genbound.engines.blocks.plans.risks import rescaled_risk
from genbound.engines.engine import Engine, Progress
from genbound.measures.names import Measure
from genbound.numerics import Floats
from genbound.numerics.logspace import log_of
from genbound.numerics.span import Span
from genbound.problems.finite import Problem
from genbound.results.report import Figure, Method

PAST_BUDGET = "there are too many sequences to enumerate; --samples N gives an estimate"

# A positive probability is never let below this. Products of two then cannot underflow, so that zero still
# means impossible, and no sum moves by a digit that a float holds.
_FLOOR = 1e-150
_CHUNK_CELLS = 1 << 18
_RISKS = (
    "generalization_error",
    "population_risk",
    "empirical_risk",
    "risk_above_least",
    "risk_below_largest",
)


def _floored(probabilities: Floats) -> Floats:
    floored: Floats = np.maximum(probabilities, _FLOOR * (probabilities > 0))
    return floored


class Recursion:
    def __init__(self, problem: Problem, algorithm: Stepwise, rest: Engine | None) -> None:
        """`rest` answers what the recursions cannot."""
        self._problem, self._algorithm, self._rest = problem, algorithm, rest
        self._data = problem.data[problem.support]
        self._cells = len(self._data) * len(problem.loss)
        self._known: dict[Question, Any] = {}
        self._fixed: tuple[Floats, Floats] | None = None

    @property
    def method(self) -> Method:
        hypotheses = len(self._problem.loss)
        transitions = self._cells * hypotheses * (8 if self._algorithm.uses_step else 0.02)
        work = self._problem.n * (800 + 3 * self._cells + transitions + hypotheses**3 / 500)
        own = Method(
            "recursion", self._problem.n, "steps", work, round(110 + 50 * self._cells * hypotheses / 1e6)
        )
        if self._rest is None:
            return own
        rest = self._rest.method
        megabytes = max(own.megabytes, rest.megabytes)
        return replace(own, work=work + rest.work, megabytes=megabytes, samples=rest.samples, seed=rest.seed)

    def answer(self, questions: Collection[Question], progress: Progress) -> dict[Question, Any]:
        own = [q for q in questions if isinstance(q, Measure) and q.name in (*_RISKS, *PER_SAMPLE)]
        own += [q for q in (SAMPLE_LAW, MARGINAL) if q in questions]
        if any(question not in self._known for question in own):
            self._known |= self._solve([q.name for q in own if q.name in PER_SAMPLE], progress)
        others = [question for question in questions if question not in own]
        rest = (
            self._rest.answer(others, progress)
            if self._rest
            else dict.fromkeys(others, Figure.null(PAST_BUDGET))
        )
        return {question: self._known[question] for question in own} | rest

    def _solve(self, per_sample: list[str], progress: Progress) -> dict[Question, Any]:
        problem, n = self._problem, self._problem.n
        answers: dict[Question, Any] = {}
        if "individual_root_js" in per_sample and n * self._cells * len(self._data) / 2 > MAX_PAIR_CELLS:
            per_sample.remove("individual_root_js")
            answers[Measure("individual_root_js")] = Figure.null(TOO_MANY_PAIRS)
        sums = dict.fromkeys(per_sample, 0.0)
        conditional, deviation = np.zeros((2, len(self._data), len(problem.loss)))
        for chunk in self._channels(progress):
            conditional += chunk.sum(axis=0) / n
            deviation += (chunk - (self._data @ chunk)[:, None]).sum(axis=0) / n
            channels = Channels.exact(self._data, log_of(chunk))
            for name in sums:
                sums[name] += float(PER_SAMPLE[name](channels).value.sum()) / n
        joint = conditional.T * self._data
        marginal = joint.sum(axis=1)
        gaps = problem.population_risks[:, None] - problem.possible_loss
        rounding = 1e-15 * problem.largest_loss
        empirical = Figure.rounded(float(np.vdot(joint, problem.possible_loss)), rounding)
        figures = {name: Figure.exact(total) for name, total in sums.items()} | {
            "generalization_error": Figure.rounded(float(np.vdot(deviation.T * self._data, gaps)), rounding),
            "population_risk": Figure.rounded(float(marginal @ problem.population_risks), rounding),
            "empirical_risk": empirical,
            "risk_above_least": rescaled_risk(problem, empirical, from_above=False),
            "risk_below_largest": rescaled_risk(problem, empirical, from_above=True),
        }
        floored = (conditional > 0) & (conditional < _FLOOR**0.8)
        law = Span.of(log_of(marginal))
        answers[SAMPLE_LAW] = SampleLaw(
            Span.of(log_of(joint)), law, "exact", not floored[:, marginal > 1e-30].any()
        )
        lost = (marginal > 0) & (marginal < _FLOOR**0.8)
        enclosed = Span.around(np.where(lost, -np.inf, law.value), law.value, law.value)
        answers[MARGINAL] = (enclosed, "enclosure") if lost.any() else (law, "exact")
        return answers | {Measure(name): figure for name, figure in figures.items()}

    def _transitions(self, step: int) -> tuple[Floats, Floats]:
        """The step's matrix for each outcome, and their mean."""
        if self._fixed is None or self._algorithm.uses_step:
            log = self._algorithm.log_transitions(self._problem, step)
            each = np.maximum(np.exp(log), _FLOOR * (log > -np.inf))
            self._fixed = each, np.maximum(np.tensordot(self._data, each, 1), _FLOOR * each.any(axis=0))
        return self._fixed

    def _advance(self, law: Floats, steps: range) -> Iterator[Floats]:
        """The law of the hypothesis before each step, and after the last."""
        yield law
        for step in steps:
            law = _floored(law @ self._transitions(step)[1])
            yield law

    def _channels(self, progress: Progress) -> Iterator[Floats]:
        """P(W = w | Z_i = z) by position, outcome and hypothesis, a chunk of positions at a time, last first.

        Only each chunk's first law is kept from the forward run, so memory grows as √n at most.
        """
        n = self._problem.n
        length = max(_CHUNK_CELLS // self._cells, math.isqrt(n // self._cells), 1)
        chunks = [range(first, min(first + length, n + 1)) for first in range(1, n + 1, length)]
        starts = [_floored(np.exp(self._algorithm.log_start(self._problem)))]
        for steps in chunks[:-1]:
            *_, after = self._advance(starts[-1], steps)
            starts.append(after)
            progress(0.2 * steps[-1] / n)
        later = np.eye(len(self._problem.loss))
        for steps, start in zip(chunks[::-1], starts[::-1], strict=True):
            laws = list(self._advance(start, steps[:-1]))
            chunk = np.empty((len(steps), len(self._data), len(later)))
            for index in reversed(range(len(steps))):
                each, mean = self._transitions(steps[index])
                chunk[index] = _floored(laws[index] @ each) @ later
                later = _floored(mean @ later)
                # Rows that drifted from summing to 1 would pass for information about the sample.
                later /= later.sum(axis=1, keepdims=True)
            yield _floored(chunk / chunk.sum(axis=2, keepdims=True))
            progress(1 - 0.8 * steps[0] / n)
