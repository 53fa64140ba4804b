"""Theorems as seeded property tests."""

import itertools
import math

import numpy as np
import pytest

from genbound import Bound, Problem, analyze
from genbound.algorithms import ERM, Kernel
from tests.support.problems import agrees, disagreements, problem_of, random_case, values_of

SEEDS = range(200, 270)
NESTED = [
    ("loss-difference-cmi", "evaluated-cmi"),
    ("mi-cgf", "mi"),
    ("individual-cgf", "individual-mi"),
    ("individual-cgf", "mi-cgf"),
    ("pac-bayes-kl", "mcallester"),
]


def at_most(left, right):
    return left <= right or agrees(left, right)


@pytest.mark.parametrize("seed", SEEDS)
def test_bounds_hold_and_are_ordered(seed):
    case = random_case(seed, n=1 + seed % 7)
    report = analyze(problem_of(case), delta=case["delta"], alpha=None if seed % 2 else 3)
    proved = {name: bound for name, bound in report.bounds.items() if bound.proved}
    # Only a bound whose stated assumption fails may be without a value: a broken one must not slip through.
    proved = {name: b for name, b in proved.items() if case["n"] > 1 or b.figure.reason != "it needs n ≥ 2"}
    if "cells of work" in proved["cmi"].figure.reason:
        del proved["cmi"]
    else:
        information = report.information["mutual"].value
        cmi = proved["cmi"].ingredients["conditional_mutual"].value
        assert at_most(cmi, min(information, case["n"] * math.log(2)))
    for sharper, weaker in NESTED:
        assert at_most(proved[sharper].value, proved[weaker].value), sharper
    for name, bound in proved.items():
        assert bound.value is not None, f"{name}: {bound.figure.reason}"
        assert not bound.refuted, name
        if bound.scenario == "average":
            assert at_most(abs(report.exact["generalization_error"].value), bound.value), name
        else:
            assert at_most(bound.failure_probability.value, case["delta"]), name
        if bound.scenario == "single-draw" and not bound.data_dependent:
            assert at_most(proved["neyman-pearson"].value, bound.value), name
    chain = [
        report.information[name].value
        for name in ("mutual", "alpha_mutual", "maximal_leakage", "max_information")
    ]
    widest = analyze(problem_of(case), bounds=[], m=math.inf).information["central_moment"].value
    assert all(at_most(*pair) for pair in itertools.pairwise([0, *chain, chain[0] + widest]))


@pytest.mark.parametrize("seed", range(8))
def test_each_bound_takes_its_best_order(seed):
    problem = problem_of(random_case(seed, ("gibbs", "online"), n=4))
    names = ["moment", "pac-bayes-moment", "alpha-mi"]
    tuned = analyze(problem, bounds=names).bounds
    orders = zip((1, 2, 3, 4, 6, 8, 16, math.inf), (1.25, 1.5, 2, 4, 8, 16, math.inf, 2), strict=True)
    fixed = [analyze(problem, bounds=names, m=m, alpha=alpha).bounds for m, alpha in orders]
    for name in names:
        assert tuned[name].value == min(bounds[name].value for bounds in fixed)
        assert (
            analyze(problem, bounds=[name], **tuned[name].parameters).bounds[name].value == tuned[name].value
        )


@pytest.mark.parametrize("seed", range(15))
def test_renaming_or_reordering_outcomes_changes_nothing(seed):
    case = random_case(seed, ("gibbs", "erm", "online"), outcomes=4)
    order = np.random.default_rng(seed).permutation(4)
    moved = case | {"data": np.array(case["data"])[order], "loss": np.array(case["loss"])[:, order]}
    if "transitions" in case["algorithm"]:
        moved["algorithm"] = case["algorithm"] | {
            "transitions": np.array(case["algorithm"]["transitions"])[order]
        }
    moved = problem_of(moved)
    renamed = Problem(n=moved.n, data=moved.data, loss=moved.loss, algorithm=moved.algorithm, outcomes="dcba")
    assert not disagreements(
        analyze(renamed, identities=True), values_of(analyze(problem_of(case), identities=True))
    )


@pytest.mark.parametrize("seed", range(10))
def test_theorem_1_and_lemma_8_of_the_moments_paper(seed):
    """Both are checked on one observed dataset after another, with the densities that genbound gives."""
    from genbound.analysis import Analysis, Dataset, Request
    from genbound.settings import Settings

    case, random = random_case(seed, n=2, outcomes=2, zeros=0), np.random.default_rng(seed)
    problem, cells = problem_of(case), []
    analysis = Analysis(problem, Settings())
    for sequence in itertools.product(range(2), repeat=2):
        report = analysis.report(Request(dataset=Dataset((sequence.count(0), sequence.count(1)), sequence)))
        seen, mass = report.dataset, problem.data[list(sequence)].prod()
        cells += [
            (mass * p, i.value, g)
            for p, i, g in zip(seen.posterior, seen.densities, seen.gaps, strict=True)
            if p
        ]
    joint, density, gap = np.array(cells).T
    for t in random.normal(scale=10, size=20):
        assert at_most(joint @ np.exp(t * gap - t**2 * report.sigma**2 / 4 - density), 1)
        event, gamma = random.random(len(joint)) < 0.5, random.normal()
        assert at_most(
            joint @ event, joint @ (density > gamma) + math.exp(gamma) * (joint * np.exp(-density)) @ event
        )


def test_alpha_mutual_takes_its_expectations_in_the_order_that_tends_to_leakage():
    kernel = Kernel({(0,): [2 / 3, 1 / 3], (1,): [0, 1]})
    report = analyze(Problem(n=1, data=[0.75, 0.25], loss=[[0, 1], [1, 0]], algorithm=kernel), alpha=2)
    assert agrees(report.information["alpha_mutual"].value, math.log(4 / 3))


def test_a_false_bound_is_marked_refuted_and_one_that_attains_equality_is_not():
    problem = Problem(n=3, data=[0.5, 0.5], loss=[[0, 1], [1, 0]], algorithm=ERM())
    false = Bound(name="false", scenario="average", formula=lambda a: 0.2499, proved=True)
    report = analyze(problem, bounds=["total-variation", false])
    assert agrees(report.bounds["total-variation"].value, 0.25)
    assert (report.bounds["false"].refuted, report.tightest("average")) == (True, "total-variation")
