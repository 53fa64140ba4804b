"""Which of the bounds that are wanted only if they are the tightest can be seen not to be."""

import math
from collections.abc import Collection, Sequence

from genbound.analysis.evaluation import Evaluation
from genbound.bounds import BUILT_IN
from genbound.engines.chain import Chain
from genbound.problems.protocol import LearningProblem
from genbound.results.report import NEVER_BELOW


def _built_in(evaluations: Sequence[Evaluation], problem: LearningProblem) -> dict[str, Evaluation]:
    """None if hypotheses are infinitely many, since a table then counts those that are left unknowable."""
    if problem.constants.hypothesis_count == math.inf:
        return {}
    return {each.bound.name: each for each in evaluations if BUILT_IN.get(each.bound.name) is each.bound}


def needless(
    evaluations: Sequence[Evaluation], if_tightest: Collection[str], problem: LearningProblem, chain: Chain
) -> list[Evaluation]:
    """A bound that varies with the data is never called the tightest, nor is one above an exact rival.

    An inexact rival stands at its upper end, which may lie above the bound's. But an enclosure of a tail is
    narrower than that of a moment, which the datasets that are left out may move much further.
    """
    built_in = _built_in(evaluations, problem) if if_tightest else {}

    def has_sure_rival(name: str) -> bool:
        rival = built_in.get(NEVER_BELOW.get(name, ""))
        enough = ("exact", "enclosure") if built_in[name].bound.tunes else ("exact",)
        return rival is not None and all(chain.promise(question) in enough for question in rival.questions)

    return [
        each
        for name, each in built_in.items()
        if name in if_tightest and (each.bound.data_dependent or has_sure_rival(name))
    ]


def beaten(
    evaluations: Sequence[Evaluation], if_tightest: Collection[str], problem: LearningProblem
) -> list[Evaluation]:
    """Once they have their values: those above another, of which nobody will see how often they fail."""
    proved = [
        each for each in _built_in(evaluations, problem).values() if each.bound.proved and not each.own_truth
    ]
    least: dict[str, float] = {}
    for each in proved:
        least[each.bound.scenario] = min(each.highest, least.get(each.bound.scenario, math.inf))
    return [
        each
        for each in proved
        if each.bound.name in if_tightest and each.highest > least[each.bound.scenario] * (1 + 1e-6)
    ]
