"""The exact expressions and their lemmas, as seeded property tests."""

import math

import numpy as np
import pytest

from genbound import Problem, analyze
from genbound.algorithms import Gibbs, Kernel
from genbound.identities.worst_case import worst_cases
from tests.support.problems import (
    agrees,
    law,
    problem_of,
    random_case,
)


@pytest.mark.parametrize("seed", range(200, 270))
def test_valid_identities_hold_for_any_references(seed):
    case, random = random_case(seed), np.random.default_rng(seed)
    report = analyze(
        problem_of(case),
        bounds=[],
        identities=True,
        beta=10 ** random.uniform(-2, 2),
        reference=law(random, len(case["data"]), zeros=0),
        reference_temperature=10 ** random.uniform(-2, 2),
        reference_prior=law(random, len(case["loss"]), zeros=0),
    )
    error, identities = report.exact["generalization_error"].value, report.identities
    valid = ["gibbs-reference", "worst-case-mutual"] + ["gibbs"] * (case["algorithm"]["kind"] == "gibbs")
    if identities["worst-case-lautum"].terms["sample_lautum"].value < math.inf:
        valid.append("worst-case-lautum")
    else:
        assert "∞ − ∞" in identities["worst-case-lautum"].figure.reason
    for name in valid:
        assert identities[name].holds, name
        assert agrees(identities[name].value, error), name


@pytest.mark.parametrize("seed", range(15))
def test_lemma_2(seed):
    case, random = random_case(seed, ("erm",)), np.random.default_rng(seed)
    reference, first, second = (law(random, len(case["data"]), zeros) for zeros in (0, 0.3, 0.3))
    found = worst_cases(
        problem_of(case), beta=10 ** random.uniform(-2, 1), reference=reference, pair=(first, second)
    )
    for worst, row in zip(found, case["loss"], strict=True):
        assert agrees(worst.lemma.value, np.dot(row, first) - np.dot(row, second))


@pytest.mark.parametrize("seed", range(10))
def test_lemma_3(seed):
    """Given w the sample is made to follow T_w[P_S], and the problem is read off that joint law."""
    random = np.random.default_rng(seed)
    beta, loss = random.uniform(0.2, 2), random.random((3, 3))
    tilted = law(random, 3, zeros=0) * np.exp(loss / beta)
    joint = tilted / tilted.sum(axis=1, keepdims=True) * np.array(law(random, 3, zeros=0))[:, None]
    kernel = Kernel({(z,): joint[:, z] / joint[:, z].sum() for z in range(3)})
    report = analyze(Problem(n=1, data=joint.sum(axis=0), loss=loss, algorithm=kernel), bounds=[])
    information = report.information["mutual"].value + report.information["lautum"].value
    assert agrees(report.exact["generalization_error"].value, -beta * information)


@pytest.mark.parametrize("seed", range(10))
def test_lemma_5_if(seed):
    """Cyclic shifts of one row make the Gibbs normaliser the same for every dataset of one sample."""
    random = np.random.default_rng(seed)
    row, temperature = random.random(4), random.uniform(0.1, 2)
    loss = [np.roll(row, shift) for shift in range(4)]
    problem = Problem(n=1, data=law(random, 4, zeros=0), loss=loss, algorithm=Gibbs(temperature))
    terms = (
        analyze(problem, bounds=[], identities=True, beta=temperature).identities["worst-case-lautum"].terms
    )
    assert agrees(terms["data_to_worst"].value, 0)
    assert terms["conditional_to_worst"].value > 1e-5


@pytest.mark.parametrize("seed", range(15))
def test_lemma_6(seed):
    case = random_case(seed, ("gibbs",))
    beta = case["n"] * case["algorithm"]["temperature"]
    report = analyze(problem_of(case), bounds=[], identities=True, beta=beta)
    terms = {name: term.value / beta for name, term in report.identities["worst-case-lautum"].terms.items()}
    both = report.information["mutual"].value + report.information["lautum"].value
    assert agrees(sum(terms.values()), both / case["n"])
