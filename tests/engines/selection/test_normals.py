"""Selection among normal models, against closed forms, plain quadrature and a simulation."""

import math

import mpmath
import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import log_ndtr, ndtr, ndtri, softmax
from scipy.stats import entropy

from genbound import Bound, GaussianSelection, analyze
from genbound.algorithms import ERM, Gibbs
from genbound.engines.selection.normal import NormalMinimum
from tests.support.problems import disagreements, misses


def erm(means, n=1, **keys):
    return GaussianSelection(n=n, means=means, algorithm=ERM(), **keys)


def test_the_reference_values():
    assert not disagreements(
        analyze(erm(0, 100, models=1000)),
        {
            "exact.generalization_error": 0.3241435769133443,
            "exact.pac_bayes_quantile": 0.3884397501207561,
            "bounds.mi.value": 0.371692218884984,
            "bounds.leakage.value": 0.5345187403115069,
        },
    )
    assert not disagreements(
        analyze(erm([0, 0.1, 0.1, 0.4, 1], 16)),
        {
            "exact.generalization_error": 0.22321635170440904,
            "exact.single_draw_quantile": 0.5506841897922158,
            "information.mutual": 1.1891708323485974,
        },
    )


@pytest.mark.parametrize("gap", [1e-9, 0.5, 12, 45, 1e3, 1e7, 1e40])
def test_two_models_at_any_distance(gap):
    """The worse wins with probability Φ(−gap/√2), and the error is √2 φ(gap/√2)."""
    report = analyze(erm([0, gap]), bounds=[])
    with mpmath.workdps(40):
        z = mpmath.mpf(gap) / mpmath.sqrt(2)
        p = mpmath.ncdf(-z)
        entropy = -p * mpmath.log(p) - (1 - p) * mpmath.log1p(-p)
        expected = mpmath.sqrt(2) * mpmath.npdf(z), entropy, -mpmath.log(p)
    found = (
        report.exact["generalization_error"],
        report.information["mutual"],
        report.information["max_information"],
    )
    assert [figure.value for figure in found] == pytest.approx(list(map(float, expected)), rel=1e-11, abs=0)


@pytest.mark.parametrize(
    ("models", "delta"), [(1, 1e-100), (1, 0.9), (3, 1e-9), (500, 1e-100), (100_000, 0.05)]
)
def test_the_quantile_among_equals(models, delta):
    size = analyze(erm(7, 10**11, models=models), delta=delta, bounds=[]).exact["single_draw_quantile"]
    luck = size.value * 10**5.5
    tail = -math.expm1(models * log_ndtr(luck)) + math.exp(models * log_ndtr(-luck))
    assert size.kind == "exact" and tail == pytest.approx(delta, rel=1e-10, abs=0)


@pytest.mark.parametrize(("offset", "crowd"), [(6, 99_999), (0.3, 500), (2, 3)])
def test_one_model_before_a_crowd(offset, crowd):
    def density(x):
        return math.exp(crowd * log_ndtr(offset - x) - x * x / 2) / math.sqrt(2 * math.pi)

    wins = quad(density, -12, 12, epsabs=0, epsrel=1e-13, points=[offset - 4], limit=200)[0]
    logs = NormalMinimum(np.array([0.0, offset]), np.array([1.0, crowd])).log_marginal
    assert np.exp(logs) == pytest.approx([wins, (1 - wins) / crowd], rel=1e-11, abs=0)


def test_thousands_of_distinct_means_against_a_direct_sum():
    means = np.sort(np.random.default_rng(0).random(3000) * 2)
    x = np.arange(-9, 1, 0.04)[:, None]
    logs = log_ndtr(means - x)
    joint = (
        np.exp(logs.sum(axis=1, keepdims=True) - logs - (x - means) ** 2 / 2) * 0.04 / math.sqrt(2 * math.pi)
    )
    wins = joint.sum(axis=0)
    assert not disagreements(
        analyze(erm(means), bounds=[]),
        {
            "exact.generalization_error": (joint * (means - x)).sum(),
            "exact.population_risk": wins @ means,
            "information.mutual": -wins @ np.log(wins),
            "information.max_information": -np.log(wins[-1]),
        },
    )


def test_a_bound_that_depends_on_the_winner_fails_as_often_as_it_should():
    own = Bound(name="own", scenario="single-draw", needs=["density"], formula=lambda a: 0.7 + a.density)
    found = analyze(erm([0, 1]), bounds=[own]).bounds["own"]
    chances, total = ndtr(np.array([1, -1]) / math.sqrt(2)), 0
    for lead, size in zip((1, -1), 0.7 - np.log(chances), strict=True):
        for ends in ((-15, -size), (size, 15)):
            total += quad(lambda y, lead=lead: math.exp(-y * y / 2) * ndtr(lead - y), *ends, epsrel=1e-13)[0]
    assert found.failure_probability.value == pytest.approx(total / math.sqrt(2 * math.pi), rel=1e-10)
    assert found.value == pytest.approx(0.7 - chances @ np.log(chances), rel=1e-12)


@pytest.mark.parametrize("delta", [0.3, 1e-30])
def test_no_proved_bound_fails_more_often_than_delta(delta):
    report = analyze(erm([0, 0, 0.2, 0.5, 3], 9), delta=delta)
    for bound in report.bounds.values():
        if bound.proved and bound.value is not None and bound.scenario != "average":
            assert bound.failure_probability.kind == "exact" and bound.failure_probability.value <= delta


@pytest.mark.parametrize("temperature", [0.05, 1, 300])
def test_gibbs_on_two_models_against_quadrature(temperature):
    """The posterior depends only on the difference of the two gaps, which is N(0, 2)."""
    shares = (np.arange(200_000) + 0.5) / 200_000
    difference = math.sqrt(2) * ndtri(shares)
    logs = -np.logaddexp(0, np.array([-1, 1]) * ((difference + 0.7) / temperature)[:, None])
    posterior = np.exp(logs)
    densities = logs - np.log(posterior.mean(axis=0))
    mutual = (posterior * densities).sum(axis=1).mean()
    report = analyze(GaussianSelection(n=1, means=[0, 0.7], algorithm=Gibbs(temperature)), samples=50_000)
    expected = {
        "exact.generalization_error": (posterior[:, 0] * difference).mean(),
        "exact.population_risk": 0.7 * posterior[:, 1].mean(),
        "information.mutual": mutual,
        "information.lautum": -(densities @ posterior.mean(axis=0)).mean(),
        "information.central_moment": math.sqrt((posterior * (densities - mutual) ** 2).sum(axis=1).mean()),
        "information.alpha_mutual": 2 * math.log(np.sqrt((posterior**2).mean(axis=0)).sum()),
    }
    assert not misses(report, expected)
    assert report.exact["generalization_error"].high < 1.25 * report.exact["generalization_error"].low


def test_gibbs_on_many_models_against_a_simulation():
    generator, means = np.random.default_rng(1), np.linspace(0, 0.3, 40)
    gaps = generator.normal(0, 0.1, (50_000, 40))
    mean_gaps = (softmax((gaps - means) / 0.05, axis=1) * gaps).sum(axis=1)
    problem = GaussianSelection(n=100, means=means, algorithm=Gibbs(0.05))
    exact = analyze(problem, bounds=[], samples=50_000).exact
    assert exact["generalization_error"].low < mean_gaps.mean() < exact["generalization_error"].high
    assert exact["pac_bayes_quantile"].value == pytest.approx(np.quantile(np.abs(mean_gaps), 0.95), rel=0.02)


@pytest.mark.parametrize(("noise", "gap"), [(0.01, 0.03), (0.5, 0.002), (1, 0.01)])
def test_noisy_erm_mixes_the_winner_with_a_uniform_pick(noise, gap):
    """In deviations, the worse of two models a distance d apart wins with probability Φ(−d/√2)."""
    problem = GaussianSelection(n=10_000, means=[0.4, 0.4 + gap], algorithm=ERM(noise=noise))
    report, d = analyze(problem, bounds=[], samples=100), 100 * gap
    error = (1 - noise) * math.exp(-(d**2) / 4) / math.sqrt(math.pi) / 100
    worse = (1 - noise) * ndtr(-d / math.sqrt(2)) + noise / 2
    risks = {"generalization_error": error, "population_risk": 0.4 + gap * worse}
    risks["empirical_risk"] = risks["population_risk"] - error
    assert not disagreements(report, {f"exact.{name}": value for name, value in risks.items()})
    assert report.marginal[1].value == pytest.approx(worse, rel=1e-11)
    mutual = entropy([worse, 1 - worse]) - entropy([noise / 2, 1 - noise / 2])
    assert not disagreements(report, {"information.mutual": mutual})
    assert report.information["mutual"].kind == report.information["lautum"].kind == "exact"

    def wins_with_luck(x):
        return math.exp(-(x**2) / 2) / math.sqrt(2 * math.pi) * (ndtr(d - x) + ndtr(-d - x))

    luck = 100 * report.exact["single_draw_quantile"].value
    plain = 1 - quad(wins_with_luck, -luck, luck, epsabs=1e-14)[0]
    assert (1 - noise) * plain + noise * 2 * ndtr(-luck) == pytest.approx(0.05, rel=1e-9)
