"""Selection among 0-1 models with no table, against the finite engines on the table of error patterns."""

import math

import mpmath
import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import binom

from genbound import ModelSelection, analyze
from genbound.algorithms import ERM, Constant, Gibbs
from genbound.analysis import Analysis, References, Request
from genbound.bounds import BUILT_IN
from genbound.engines.budgets import Budgets
from genbound.engines.chain import Chain
from genbound.engines.selection import lineup
from genbound.engines.selection.alike_draws import AlikeDraws
from genbound.engines.selection.binomial import BinomialMinimum
from genbound.engines.selection.models import Models
from genbound.engines.selection.sampled.engine import RiskSampling
from genbound.settings import Settings
from tests.support.problems import figures_of, misses

RATES = {
    "equal": [0.3, 0.3, 0.3],
    "unequal": [0.4, 0.2, 0.4],
    "sure": [0.5, 0, 1],
    "hopeless": [1, 0.6, 1],
    "flawless": [0, 0],
    "alone": [0.25],
}
ALGORITHMS = {
    "erm": ERM(),
    "first": ERM("first"),
    "noisy": ERM(noise=0.2),
    "noisy first": ERM("first", noise=0.2),
    "warm": Gibbs(5),
    "cold": Gibbs(0.05),
    "constant": Constant(),
}


def without_table(problem, delta=0.1, samples=3000, engine="auto", **orders):
    settings = Settings(delta, engine=engine, samples=samples, **orders)
    chain = Chain(lineup.without_table(problem, settings, Budgets()), Budgets(), engine)
    return Analysis(problem, settings, chain).report(Request.whole(list(BUILT_IN.values()), References()))


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("rates", RATES)
def test_exact_figures_agree_and_intervals_cover(rates, algorithm):
    problem = ModelSelection(n=4, error_rates=RATES[rates], algorithm=ALGORITHMS[algorithm])
    found, truth = without_table(problem, m=3, alpha=2), analyze(problem, delta=0.1, m=3, alpha=2)
    assert truth.method.engine == "types"
    assert found.sigma == pytest.approx(truth.sigma, rel=1e-9)
    assert not misses(found, truth)
    assert all(figure.reason for figure in figures_of(found).values() if figure.value is None)
    assert found.information["maximal_leakage"].kind == "exact"
    if algorithm in ("erm", "first", "noisy", "noisy first"):
        assert found.exact["generalization_error"].kind == found.exact["single_draw_quantile"].kind == "exact"
    if algorithm == "first" or (algorithm, rates) == ("erm", "equal"):
        assert {found.bounds[name].figure.kind for name in ("mi-cgf", "density", "neyman-pearson")} == {
            "exact"
        }


@pytest.mark.parametrize("algorithm", [ERM(), Gibbs(0.1, [0.5, 0, 0.3, 0.2])])
def test_best_orders_and_sampling_by_name_cover(algorithm):
    problem = ModelSelection(
        n=5, error_rates=[0.3, 0.1, 0.3, 0.35], algorithm=algorithm, bound_prior=[0.1, 0.2, 0.3, 0.4]
    )
    found = without_table(problem, samples=40_000, engine="sampling")
    assert not misses(found, analyze(problem, delta=0.1))
    assert found.exact["generalization_error"].high < 1.15 * found.exact["generalization_error"].low
    assert found.information["mutual"].high < 1.15 * found.information["mutual"].low


def test_drawing_the_best_of_each_class_is_drawing_every_model():
    problem = ModelSelection(n=30, error_rates=[0.2] * 12 + [0.25] * 20, algorithm=ERM())
    grouped, single = (without_table(problem, samples=30_000, engine=name) for name in ("auto", "sampling"))
    for path, figure in figures_of(single).items():
        other = figures_of(grouped)[path]
        if figure.value is not None and other.value is not None:
            assert figure.low <= other.high + 1e-12 and other.low <= figure.high + 1e-12, path
    assert grouped.information["mutual"].value == pytest.approx(single.information["mutual"].value, rel=0.01)


def test_the_best_of_500_gives_the_reference_values():
    report = analyze(ModelSelection(n=1000, error_rates=0.2, models=500, algorithm=ERM()))
    assert report.method.engine == "order-statistics" and not report.method.samples
    assert report.exact["generalization_error"].value == pytest.approx(0.03753222729887707, rel=1e-11)
    assert report.exact["single_draw_quantile"].value == pytest.approx(0.046, rel=1e-11)
    for bound in report.bounds.values():
        assert not bound.proved or bound.failure_probability.low <= 0.05


@pytest.mark.parametrize(("n", "rate", "models"), [(10, 0.5, 100_000), (300, 0.01, 100_000), (2000, 0.9, 17)])
def test_the_mean_of_the_least_count(n, rate, models):
    with mpmath.workdps(40):
        p, survival, mean = mpmath.mpf(rate), mpmath.mpf(1), 0
        mass = (1 - p) ** n
        for k in range(n):
            survival, mass = survival - mass, mass * (n - k) / (k + 1) * p / (1 - p)
            mean += max(survival, 0) ** models
    exact = analyze(ModelSelection(n=n, error_rates=rate, models=models, algorithm=ERM()), bounds=[]).exact
    assert exact["generalization_error"].value == pytest.approx(float(rate - mean / n), rel=1e-11)
    assert exact["empirical_risk"].value == pytest.approx(float(mean / n), rel=1e-10, abs=1e-15)


def test_a_window_of_counts_gives_what_all_of_them_do(monkeypatch):
    rates, counts = np.array([0.01, 0.012, 0.3]), np.array([3.0, 5000, 1])
    whole = BinomialMinimum(20_000, rates, counts, 60)
    monkeypatch.setattr("genbound.engines.selection.binomial._WHOLE_CELLS", 0)
    window = BinomialMinimum(20_000, rates, counts, 60)
    assert len(window.window) < 200 < len(whole.window)
    wins = np.exp(whole.log_wins) * counts
    assert wins.sum() == pytest.approx(1, abs=1e-12)
    assert np.delete(wins, window.window, axis=0).sum() < window.left_out
    assert np.exp(window.log_wins) * counts == pytest.approx(
        wins[window.window], rel=1e-11, abs=window.left_out
    )


def test_two_coins_at_a_hundred_million_samples():
    """E|B − B′|/2n, where B − B′ + n is binomial of 2n fair trials."""
    n = 10**8
    problem = ModelSelection(n=n, error_rates=0.5, models=2, algorithm=ERM())
    error = without_table(problem, samples=100).exact["generalization_error"]
    assert error.kind == "exact"
    assert error.value == pytest.approx((1 - 1 / (8 * n)) / math.sqrt(math.pi * n) / 2, rel=1e-10)


def test_a_tiny_delta_reaches_into_the_far_tail():
    problem = ModelSelection(n=10**6, error_rates=0.5, models=20, algorithm=ERM())
    size = analyze(problem, delta=1e-100, bounds=[]).exact["single_draw_quantile"].value
    errors = round((0.5 - size) * 10**6)
    with mpmath.workdps(30):
        mass = mpmath.binomial(10**6, errors) / mpmath.mpf(2) ** 10**6
        below = mass * sum(np.cumprod([(errors - j) / (10**6 - errors + j + 1) for j in range(2000)]))
    assert 20 * below <= 1e-100 < 20 * (below + mass)


def test_a_table_too_large_to_enumerate_still_gets_its_exact_error():
    problem = ModelSelection(n=200, error_rates=np.linspace(0.2, 0.3, 5), algorithm=ERM())
    report = analyze(problem, bounds=["individual-mi"], samples=500)
    assert report.method.engine == "order-statistics"
    assert report.exact["generalization_error"].kind == "exact"
    assert report.bounds["individual-mi"].value is not None


@pytest.mark.parametrize("seed", range(8))
def test_noisy_erm_is_the_enumerated_mixture(seed):
    random = np.random.default_rng(seed)
    algorithm = ERM(random.choice(["uniform", "first"]), noise=random.choice([1e-3, 0.1, 0.9, 1]))
    problem = ModelSelection(
        n=int(random.integers(20, 45)), error_rates=random.random(2), algorithm=algorithm
    )
    delta = 10 ** random.uniform(-9, -0.5)
    found, truth = without_table(problem, delta, samples=100), analyze(problem, delta=delta, engine="types")
    assert not misses(found, truth)
    sure = [figure for name, figure in found.exact.items() if name != "pac_bayes_quantile"]
    assert {figure.kind for figure in [*sure, found.bounds["union"].failure_probability]} == {"exact"}


OF_THE_CHOICE = ("mutual", "lautum", "alpha_mutual", "max_information", "central_moment")
OF_ITS_TAILS = ("pac-bayes-moment", "pac-bayes-shortfall", "strong-converse", "neyman-pearson")


@pytest.mark.parametrize("seed", range(40))
def test_the_information_in_noisy_erm_is_exact_among_equals_or_in_order(seed):
    random = np.random.default_rng(seed)
    ties, count = ["uniform", "first"][seed % 2], int(random.integers(1, 4))
    noise = random.choice([10 ** random.uniform(-30, 0), 1 - 10 ** random.uniform(-5, 0), random.random(), 1])
    rates = random.choice([0, 1, 1e-4, *random.random(6)], count if seed % 4 == 1 else 1)
    problem = ModelSelection(
        n=int(random.integers(1, 9)), error_rates=np.resize(rates, count), algorithm=ERM(ties, noise)
    )
    delta = 10 ** random.uniform(-9, -0.1)
    orders = {"m": random.choice([1, 2.5, 40, math.inf]), "alpha": 1 + 10 ** random.uniform(-6, 3)}
    found = without_table(problem, delta, samples=100, **orders)
    assert not misses(found, analyze(problem, delta=delta, engine="types", **orders))
    figures = [found.information[name] for name in OF_THE_CHOICE]
    figures += [found.bounds[name].figure for name in OF_ITS_TAILS]
    assert all(figure.kind != "confidence" and figure.high - figure.low < 1e-6 for figure in figures)


@pytest.mark.parametrize(
    ("n", "rate", "models"), [(1, 0.5, 3000), (40, 0.2, 50), (3000, 0.9, 999), (5, 0, 7)]
)
def test_who_comes_first_needs_no_table(n, rate, models):
    minimum = BinomialMinimum(n, np.array([rate], float), np.array([models], float), 60)
    by_table = logsumexp(minimum.log_wins_in_order(np.zeros(models, int)), axis=0)
    assert minimum.log_shares_in_order() == pytest.approx(by_table, rel=1e-12, abs=1e-13)


@pytest.mark.parametrize("algorithm", [ERM(noise=0.4), ERM("first"), ERM("first", 0.4)])
def test_drawing_how_many_make_each_count_is_drawing_every_model(algorithm):
    problem = ModelSelection(n=5, error_rates=0.4, models=3, algorithm=algorithm)
    settings, models = Settings(0.1, samples=60_000), Models(problem)
    chain = Chain([RiskSampling(models, AlikeDraws(models), settings, Budgets())], Budgets())
    found = Analysis(problem, settings, chain).report(Request.whole(list(BUILT_IN.values())))
    assert not misses(found, analyze(problem, delta=0.1))
    for figure in (found.exact["generalization_error"], found.bounds["density"].figure):
        assert figure.high < 1.1 * figure.low


def test_a_hundred_thousand_models_in_order_have_exact_information():
    """With one sample of a fair coin, the first model to be right wins, and the first of all if none is."""
    problem = ModelSelection(n=1, error_rates=0.5, models=100_000, algorithm=ERM("first", 0.25))
    floor = 0.25 / 100_000
    law = 0.75 * 0.5 ** np.arange(1, 100_001) + floor
    posterior = np.append(0.75 + floor, np.full(99_999, floor))
    mutual = analyze(problem, bounds=["mi"]).information["mutual"]
    assert mutual.kind == "exact"
    assert mutual.value == pytest.approx(posterior @ np.log(posterior) - law @ np.log(law), rel=1e-10)


def test_a_uniform_picks_tail_is_binomial_at_large_n():
    problem = ModelSelection(n=10**6, error_rates=[0.1, 0.5], algorithm=ERM(noise=1))
    quantile = analyze(problem, bounds=[], samples=100).exact["single_draw_quantile"].value

    def beyond(errors):
        return np.mean(
            [
                binom.sf(p * 10**6 + errors, 10**6, p) + binom.cdf(p * 10**6 - errors - 1, 10**6, p)
                for p in (0.1, 0.5)
            ]
        )

    errors = round(quantile * 10**6)
    assert beyond(errors) <= 0.05 < beyond(errors - 1)
