import numpy as np
import pytest
from scipy.optimize import brentq

from benchmarks import baseline
from genbound import Problem, analyze
from genbound.algorithms import Gibbs
from genbound.engines import choice
from genbound.engines.blocks import histogram, refinement
from genbound.engines.blocks.sources import source
from tests.core.brute_force import brute_force
from tests.core.problems import UNORDERED, disagreements, problem_of, random_case, values_of


@pytest.mark.parametrize("seed", range(105))
def test_every_figure_matches_its_definition(seed):
    case = random_case(seed)
    m, alpha = (1, 2.5, 3, 40)[seed % 4], (1.25, 2, 3.3, 100, 7)[seed % 5]
    report = analyze(problem_of(case), delta=case["delta"], m=m, alpha=alpha)
    assert not disagreements(report, brute_force(case, report.sigma, m, alpha))


@pytest.mark.parametrize("seed", range(24))
def test_sequences_and_types_agree(seed):
    case = random_case(seed, UNORDERED, n=(2, 6)[seed % 3 > 0], outcomes=(6, 3)[seed % 3 > 0])
    first, second = (
        analyze(problem_of(case), delta=case["delta"], engine=engine, identities=True)
        for engine in ("types", "sequences")
    )
    assert (first.method.engine, second.method.engine) == ("types", "sequences")
    assert not disagreements(first, values_of(second))


@pytest.mark.parametrize("seed", range(21))
def test_small_blocks_and_repeated_zooms_change_no_figure(seed, monkeypatch):
    case = random_case(seed, n=5, outcomes=3)
    whole = analyze(problem_of(case), delta=case["delta"], identities=True)
    monkeypatch.setattr(source, "BLOCK_CELLS", 100)
    monkeypatch.setattr(source, "KEPT_CELLS", 1)
    monkeypatch.setattr(refinement, "_FEW_CELLS", 0)
    monkeypatch.setattr(refinement, "_BINS", 64)
    monkeypatch.setattr(histogram, "MAX_ATOMS", 40)
    streamed = analyze(problem_of(case), delta=case["delta"], identities=True)
    assert not disagreements(streamed, values_of(whole))


@pytest.mark.parametrize("seed", range(20))
def test_the_recursion_agrees_with_enumeration(seed, monkeypatch):
    case = random_case(seed, ("online", "sgd"), n=6)
    enumerated = values_of(analyze(problem_of(case), identities=True))
    monkeypatch.setattr(choice, "BUDGET", 1)
    monkeypatch.setattr("genbound.engines.recursion._CHUNK_CELLS", 10)
    report = analyze(problem_of(case), identities=True)
    known = {path for path, value in values_of(report).items() if value is not None}
    assert report.method.engine == "recursion"
    assert {
        "exact.generalization_error",
        "bounds.binary-kl.value",
        "identities.worst-case-mutual.value",
    } <= known
    assert not disagreements(report, {path: enumerated[path] for path in known})
    assert "--samples" in report.information["mutual"].reason


@pytest.mark.parametrize("temperature", [0.002, 0.05, 5])
def test_tails_over_many_blocks_match_a_plain_sort(temperature):
    """Half a million cells with no ties among them, so histograms and zooms run as they do in earnest."""
    random, n, delta = np.random.default_rng(0), 70, 0.05
    spec = {"n": n, "sigma": 0.5, "data": [0.4, 0.3, 0.2, 0.1], "loss": random.random((8, 4))}
    spec["algorithm"] = {"kind": "gibbs", "temperature": temperature}
    mass, _, log_posterior = baseline.gibbs_table(spec)
    posterior = np.exp(log_posterior)

    def filled(values, room):
        ordered, above = baseline.falling(values, mass)
        return ordered @ np.diff(np.minimum(above, room), append=room)

    divergences = (posterior * (log_posterior - np.log(mass @ posterior))).sum(axis=1)
    safe = brentq(lambda q: sum(filled(column, q) for column in posterior.T) - delta, 1e-4, 1, xtol=1e-15)
    exponents = {
        "pac-bayes-shortfall": filled(divergences, delta) / delta + np.log(2 / delta),
        "neyman-pearson": np.log(2 / safe),
    }
    expected = baseline.figures(spec) | {
        f"bounds.{k}.value": np.sqrt(c / 2 / n) for k, c in exponents.items()
    }
    problem = Problem(n=n, data=spec["data"], loss=spec["loss"], algorithm=Gibbs(temperature), sigma=0.5)
    assert not disagreements(analyze(problem, m=3), expected)
