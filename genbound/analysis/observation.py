"""One observed dataset: its posterior, its divergence, and the bounds that depend on the data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from genbound.analysis.evaluation import Answers, Evaluation
from genbound.engines.blocks.alphabet import Alphabet
from genbound.engines.blocks.context import figure_of
from genbound.engines.blocks.datasets import Counted, Ordered
from genbound.engines.blocks.plans.catalogue import MARGINAL, Question
from genbound.errors import InputError
from genbound.numerics.divergence import kl_terms
from genbound.numerics.span import Span
from genbound.problems.finite import Problem
from genbound.results.report import Figure, Observation


@dataclass(frozen=True)
class Dataset:
    counts: tuple[int, ...]
    sequence: tuple[int, ...] | None = None
    """The outcomes' positions in the order drawn, where that is known."""


class Observer:
    questions: tuple[Question, ...] = (MARGINAL,)

    def __init__(self, problem: Problem, dataset: Dataset) -> None:
        self._problem, self._counts = problem, dict(zip(problem.outcomes, dataset.counts, strict=True))
        _check(problem, dataset)
        alphabet = Alphabet(problem, merge=False)
        datasets = Counted(alphabet, np.array(dataset.counts)[problem.support, None])
        if dataset.sequence:
            sequence = np.searchsorted(problem.support, dataset.sequence)[:, None]
            datasets = Ordered(alphabet, lambda: sequence)
        self._log, self._posterior = (part[:, 0] for part in problem.algorithm.posterior(problem, datasets))
        gaps = datasets.gaps[:, 0]
        self._gaps = np.where(np.abs(gaps) <= 1e-15 * problem.largest_loss, 0.0, gaps)

    def observe(self, answers: Answers, evaluations: Sequence[Evaluation]) -> Observation:
        law, kind = answers[MARGINAL]
        divergence = figure_of(Span.of(self._log).apart(law, kl_terms).sum(), kind).or_null()

        def density(w: int) -> Figure:
            if self._log[w] == -np.inf:
                return Figure.null("this dataset never gives this hypothesis")
            return figure_of(Span.of(self._log[w]) - law.map(lambda x: x[w]), kind).or_null()

        densities = tuple(map(density, range(len(self._log))))
        dependent = [each for each in evaluations if each.bound.data_dependent]
        return Observation(
            self._counts,
            self._problem.hypotheses,
            tuple(self._posterior.tolist()),
            tuple(self._gaps.tolist()),
            float(self._posterior @ self._gaps),
            divergence,
            densities,
            {
                each.bound.name: each.at(answers, divergence)
                for each in dependent
                if each.bound.scenario == "pac-bayes"
            },
            {
                each.bound.name: tuple(each.at(answers, figure) for figure in densities)
                for each in dependent
                if each.bound.scenario == "single-draw"
            },
        )


def _check(problem: Problem, dataset: Dataset) -> None:
    if (size := sum(dataset.counts)) != problem.n:
        cure = f"Give {problem.n} samples" + (f", or add --n {size}." if size else ".")
        raise InputError(f"it has {size} samples, but n is {problem.n}", cure, "--dataset")
    for name, count, probability in zip(problem.outcomes, dataset.counts, problem.data, strict=True):
        if count and not probability:
            cure = "Give a dataset that the problem can produce."
            raise InputError(f"it holds the outcome {name}, whose probability is 0", cure, "--dataset")
    if dataset.sequence is None and problem.algorithm.depends_on == "order":
        cure = "List the outcomes in the order drawn."
        raise InputError("counts do not say enough, since this algorithm depends on order", cure, "--dataset")
