"""Bounds on measures that are not exact."""

import math

import numpy as np

from genbound import Bound, Problem, analyze
from genbound.algorithms import ERM, Online
from genbound.analysis import Analysis, Dataset, Request
from genbound.settings import Settings
from tests.support.problems import (
    COIN,
    agrees,
)


def test_a_bound_not_known_to_be_increasing_is_null_on_intervals():
    guess = Bound(name="guess", scenario="average", needs=["mutual"], formula=lambda a: 1 / (1 + a.mutual))
    problem = Problem(n=200, **COIN, algorithm=ERM())
    assert analyze(problem, bounds=[guess]).bounds["guess"].value is not None
    assert "increasing" in analyze(problem, bounds=[guess], engine="typical").bounds["guess"].figure.reason


def test_a_bound_on_one_dataset_is_no_surer_than_its_sampled_measures():
    """The recursion knows P_W, and so the dataset's divergence, exactly; I is only estimated."""
    both = Bound(
        name="both",
        scenario="pac-bayes",
        needs=["divergence", "mutual"],
        formula=lambda a: a.divergence + a.mutual,
        increasing=True,
    )
    copy = [0.5 * np.eye(2) + 0.5 * np.eye(2)[[z, z]] for z in range(2)]
    analysis = Analysis(Problem(n=60, **COIN, algorithm=Online(copy)), Settings(samples=500))
    report = analysis.report(Request([both], dataset=Dataset((60, 0), (0,) * 60)))
    figure, mutual = report.dataset.pac_bayes_bounds["both"], report.information["mutual"]
    assert (report.dataset.divergence.kind, figure.kind) == ("exact", "confidence")
    assert agrees(figure.low, math.log(2) + mutual.low)
    assert agrees(figure.high, math.log(2) + mutual.high)
