import math

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genbound import InputError, Problem, analyze
from genbound.algorithms import ERM, SGD, Function, Gibbs
from genbound.numerics.divergence import kl_inverse, kl_terms
from genbound.numerics.logspace import log_matmul
from genbound.numerics.poisson import log_poisson
from genbound.problems.subgaussian import least_sigma
from tests.core.problems import agrees, disagreements, problem_of, random_case, values_of

COIN = {"data": [0.5, 0.5], "loss": [[0, 1], [1, 0]]}
RANDOM = np.random.default_rng(0)
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(60):
        yield


@pytest.mark.parametrize("p", [0.5, 0.4999, 0.49, 0.3, 0.01, 1e-10, 1e-200])
def test_sigma_of_a_coin_has_the_closed_form(p):
    variance = 0.25 if p == 0.5 else (1 - 2 * mpmath.mpf(p)) / (2 * mpmath.log((1 - mpmath.mpf(p)) / p))
    assert least_sigma(np.array([[0.0, 3.0]]), np.array([1 - p, p])) == pytest.approx(
        3 * math.sqrt(variance), rel=1e-11
    )


@pytest.mark.parametrize("seed", range(40))
def test_sigma_is_the_highest_of_all_local_maxima(seed):
    random = np.random.default_rng(seed)
    loss, data = random.normal(size=(3, 5)), 10 ** random.uniform(-12 if seed % 2 else -1, 0, 5)
    data /= data.sum()
    t = np.geomspace(1e-2, 1e4, 60_000)
    t = np.concatenate([-t, t]).astype(np.longdouble)
    exponents = t[:, None, None] * (loss - (loss @ data)[:, None]) + np.log(data.astype(np.longdouble))
    on_grid = math.sqrt((2 * np.logaddexp.reduce(exponents.astype(float), axis=2) / t[:, None] ** 2).max())
    assert on_grid * (1 - 1e-10) <= least_sigma(loss, data) <= on_grid * (1 + 1e-6)


def test_a_sigma_below_the_least_is_refused_by_name():
    with pytest.raises(InputError, match=r"least valid σ, 0\.5"):
        analyze(Problem(n=3, **COIN, algorithm=ERM(), sigma=0.49))


@seeded
@given(st.floats(0, 1), st.floats(1e-25, 50))
def test_the_kl_inverse_is_tight_and_never_low(q, budget):
    def kl(p):
        if not q < p < 1:
            return 0 if p <= q else mpmath.inf
        p, a = mpmath.mpf(p), mpmath.mpf(q)
        return (a * mpmath.log(a / p) if q else 0) + (1 - a) * mpmath.log((1 - a) / (1 - p))

    p = float(kl_inverse(q, budget))
    assert q == 1 or kl(p * (1 - 1e-13)) <= budget <= kl(min(p * (1 + 1e-13), 1))


def test_a_tiny_divergence_keeps_its_digits():
    step = 2.0**-34
    divergence = kl_terms([0.0, 0.0], [step, -step]).sum()
    assert divergence == pytest.approx(step**2, rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("count", "mean"), [(0, 3.0), (1, 1e-300), (15, 20.0), (16, 2.0), (10**9 + 10**5, 1e9)]
)
def test_poisson_weights(count, mean):
    truth = count * mpmath.log(mean) - mean - mpmath.loggamma(count + 1)
    assert log_poisson(count, mean) == pytest.approx(float(truth), rel=1e-14, abs=0)


def test_a_product_that_underflows_is_not_impossible():
    product = log_matmul(np.array([[0, -2000.0]]), np.array([[-3000, -np.inf, 0], [0, -np.inf, -np.inf]]))
    assert product.tolist() == [[-2000, -np.inf, 0]]


def test_sgd_noise_far_in_the_tail_keeps_lautum_finite():
    sgd = SGD([0, 1], [0, 1], 0, lambda w, z, t: z, noise=0.001)
    lautum = analyze(Problem(n=1, **COIN, algorithm=sgd), bounds=[]).information["lautum"].value
    assert agrees(lautum, float(-mpmath.log(mpmath.ncdf(-500)) / 2 - mpmath.log(2)))


@pytest.mark.parametrize(("noise", "step"), [(1e9, 1.0), (1.0, 1e30), (1e-3, 0.7)])
def test_gaussian_noise_rules_no_hypothesis_out(noise, step):
    problem = Problem(
        n=1, data=[1], loss=[[0]] * 3, algorithm=SGD(range(3), [step], 0, lambda w, z, t: z, noise)
    )
    edges = [(step - mpmath.mpf(edge)) / noise for edge in (0.5, 1.5)]
    middle = mpmath.log(mpmath.ncdf(-edges[1]) - mpmath.ncdf(-edges[0]))
    assert agrees(problem.algorithm.log_transitions(problem, 1)[0, 0, 1], float(middle))


def test_an_update_too_far_for_floating_point_is_refused():
    with pytest.raises(InputError, match="update"):
        Problem(n=1, **COIN, algorithm=SGD([0, 1], [0, 1], 0, lambda w, z, t: 1e308 * w, noise=0.1))


def test_a_very_cold_gibbs_keeps_decimal_ties():
    table = {"n": 2, "data": [0.5, 0.5], "loss": [[0.1 + math.pi, 0.2 + math.pi], [0.3 + math.pi, math.pi]]}
    cold, erm = (analyze(Problem(**table, algorithm=a), bounds=[]) for a in (Gibbs(1e-18), ERM()))
    assert agrees(cold.information["mutual"].value, erm.information["mutual"].value)


def test_alpha_near_one_says_how_uncertain_it_is():
    problem = Problem(n=5, **COIN, algorithm=Gibbs(0.3))
    information = analyze(problem, bounds=[], alpha=1 + 1e-10).information
    near = information["alpha_mutual"]
    assert near.kind == "enclosure"
    assert near.low <= information["mutual"].value <= near.high


def test_a_python_algorithm_gives_the_built_in_ones_figures():
    def softmax(batch):
        weights = np.exp(-batch.loss[:, batch.sequences].mean(axis=2).T / 0.2)
        return weights / weights.sum(axis=1, keepdims=True)

    case = random_case(4, ("gibbs",), n=4)
    table = {key: case[key] for key in ("n", "data", "loss")}
    built_in = analyze(problem_of(case | {"algorithm": {"kind": "gibbs", "temperature": 0.2}}))
    assert not disagreements(analyze(Problem(**table, algorithm=Function(softmax))), values_of(built_in))


@pytest.mark.parametrize(
    ("function", "depends_on", "complaint"),
    [
        (lambda batch: np.ones((len(batch), 2)), "order", "sum to 2"),
        (lambda batch: np.full((2, len(batch)), 1 / len(batch)), "order", "shape"),
        (lambda batch: np.full((len(batch), 2), np.nan), "order", "NaN"),
        (lambda batch: np.eye(2)[batch.sequences[:, 0]], "counts", "reads sequences"),
        (
            lambda batch: RANDOM.dirichlet([1, 1], len(batch)),
            "order",
            "different answers",
        ),
        (lambda batch: 1 / 0, "risks", "ZeroDivisionError"),
    ],
)
def test_a_python_algorithm_is_checked(function, depends_on, complaint):
    with pytest.raises(InputError, match=complaint):
        analyze(Problem(n=3, **COIN, algorithm=Function(function, depends_on)))


@pytest.mark.parametrize("engine", ["types", "sampling"])
def test_ignoring_the_data_gives_exactly_no_information(engine):
    """At a tiny δ, even 1e-33 of rounding noise would swamp the bounds that divide by δ."""
    data = np.array([0.1, 0.7, 0.3]) / 1.1
    problem = Problem(n=7, data=data, loss=[[0, 0, 0], [1, 1, 1], [3, 3, 3]], algorithm=Gibbs(0.7))
    report = analyze(problem, engine=engine, samples=10)
    assert report.information["mutual"].low == report.information["individual_mutual"].low == 0
