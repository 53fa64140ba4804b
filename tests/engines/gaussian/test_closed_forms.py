"""The Gaussian mean's exact figures, against mpmath and against the finite engines on a fine grid."""

import math

import mpmath
import numpy as np
import pytest
from mpmath import mpf

from genbound import Bound, GaussianMean, Problem, analyze
from genbound.algorithms import ERM, SGD, AffineSGD, Gibbs, NormalGibbs, SampleMean
from genbound.engines.gaussian.information import Information
from genbound.engines.gaussian.law import LinearLaw
from tests.support.problems import disagreements, figures_of


@pytest.fixture(autouse=True)
def _forty_digits():
    with mpmath.workdps(40):
        yield


def close(expected):
    return pytest.approx(float(expected), rel=1e-10, abs=0)


def information(dimension, snr):
    problem = GaussianMean(n=1, dimension=dimension, algorithm=SampleMean(snr**-0.5))
    return Information(LinearLaw.of(problem))


def test_langevin_dynamics_gives_the_reference_values():
    algorithm = AffineSGD(
        0, lambda w, z, t: w - 0.5 / np.sqrt(t) * (w - z), lambda t: (0.05 / t**0.5) ** 0.5, 3
    )
    report = analyze(GaussianMean(n=12, mean=1, std=1.5, dimension=2, algorithm=algorithm), m=3)
    assert not disagreements(
        report,
        {
            "exact.generalization_error": 0.7480790197387831,
            "exact.empirical_risk": 4.261149661920333,
            "exact.pac_bayes_quantile": 2.795958308508161,
            "exact.single_draw_quantile": 2.8641189713009076,
            "information.lautum": 6.14091006935729,
            "information.individual_mutual": 0.06928859104493972,
            "information.central_moment": 1.6194660014389346,
            "bounds.mi-cgf.value": 3.0057562677304968,
            "bounds.individual-cgf.value": 2.010578653225636,
        },
    )


def test_a_billion_samples_give_the_reference_values():
    problem = GaussianMean(n=10**9, std=2, dimension=10, loss="absolute", algorithm=SampleMean(1e-5))
    report = analyze(problem, delta=0.001, m=3)
    assert report.exact["generalization_error"].value == close(6.1686555195226196e-09)
    assert "sampled" in report.exact["single_draw_quantile"].reason
    for name, value in {
        "pac-bayes": 0.0005351995091816043,
        "pac-bayes-moment": 0.001399534257910395,
        "pac-bayes-shortfall": 0.0005440257164179737,
        "strong-converse": 0.000556161724829604,
    }.items():
        assert report.bounds[name].value == close(value)


@pytest.mark.parametrize("dimension", [1, 7, 10**9])
@pytest.mark.parametrize("m", [1, 2.5, 16, 1e6])
def test_central_moments(dimension, m):
    d, gamma = mpf(dimension), mpmath.loggamma
    log = gamma((d + m) / 2) + gamma(mpf(m + 1) / 2) - gamma(d / 2) - gamma(0.5)
    assert information(dimension, 3).central_moment(m) == close(2 * mpmath.sqrt(0.75) * mpmath.exp(log / m))


@pytest.mark.parametrize(("dimension", "snr"), [(1, 1e-30), (1, 2), (5, 1e40), (10**9, 1e-3)])
def test_the_second_moment_of_the_divergence(dimension, snr):
    mutual, share = dimension * mpmath.log1p(snr) / 2, snr / (1 + mpf(snr))
    found = information(dimension, snr)
    assert found.divergence_moment(2) == close(mpmath.sqrt(mutual**2 + share**2 * dimension / 2))
    assert found.mean_over_divergence(np.square).value == close(mutual**2 + share**2 * dimension / 2)
    assert found.mean_over_density(np.square).value == close(mutual**2 + share * dimension)


@pytest.mark.parametrize("delta", [1e-100, 0.05, 0.9, 1 - 1e-9])
@pytest.mark.parametrize("snr", [1e-12, 3])
def test_tails_in_two_dimensions_where_the_laws_are_exponential(delta, snr):
    found, rho, mutual = information(2, snr), mpmath.sqrt(snr / (1 + mpf(snr))), mpmath.log1p(snr)
    assert found.divergence_shortfall(delta) == close(mutual - rho**2 * mpmath.log(delta))
    # The tail e^−x/2 and the density e^−x/2ρ add up to δ.
    x = mpmath.log((1 + 1 / rho) / 2 / delta)
    assert found.strong_converse(delta)[0] == close(mutual + rho * x + mpmath.log(2 * (1 + rho) / delta))


@pytest.mark.parametrize(("dimension", "delta"), [(1, 0.05), (1, 0.99), (3, 0.99), (40, 0.8), (6, 1e-100)])
def test_the_strong_converse_is_the_least_over_thresholds(dimension, delta):
    found, order = information(dimension, 50), (dimension - 1) / 2
    exponent, threshold = found.strong_converse(delta)
    scale = 2**order * math.sqrt(math.pi) * math.gamma(dimension / 2)

    def objective(gamma):
        from scipy.integrate import quad
        from scipy.special import kv

        x = (gamma - found.mutual) / found.correlation
        tail = quad(lambda y: y**order * kv(order, y) / scale, abs(x), abs(x) + 150, epsabs=0, epsrel=1e-12)[
            0
        ]
        return gamma + math.log(2 / (delta - (tail if x > 0 else 1 - tail)))

    assert exponent == close(objective(threshold))
    assert exponent < min(objective(threshold - 1e-3), objective(threshold + 1e-3))


def test_the_mean_of_a_bound_with_a_kink_in_one_dimension():
    """E|ι − I| = ρ E|N|² = 2ρ/π."""
    found = information(1, 1)
    assert found.mean_over_density(lambda x: np.abs(x - found.mutual)).value == close(2**0.5 / math.pi)
    assert "infinite" in found.mean_over_density(lambda x: np.exp(1.5 * x)).reason


def mean_length(dimension, variance, bias):
    if not variance:
        return abs(bias) * mpmath.sqrt(dimension)
    half = mpf(dimension) / 2
    ratio = mpmath.exp(mpmath.loggamma(half + 0.5) - mpmath.loggamma(half))
    return mpmath.sqrt(2 * variance) * ratio * mpmath.hyp1f1(-0.5, half, -half * bias**2 / variance)


@pytest.mark.parametrize(
    ("n", "dimension", "noise"), [(1, 1, 0), (1, 3, 1e-9), (10**11, 1, 1), (7, 10**9, 1e8)]
)
def test_the_absolute_risks_of_the_mean(n, dimension, noise):
    problem = GaussianMean(
        n=n, std=1e9, dimension=dimension, loss="absolute", algorithm=SampleMean(noise * 1e9)
    )
    exact = analyze(problem, bounds=[], samples=2).exact
    fresh, seen = (1e9 * mean_length(dimension, 1 + sign / mpf(n) + mpf(noise) ** 2, 0) for sign in (1, -1))
    assert exact["generalization_error"].value == close(fresh - seen)
    assert exact["empirical_risk"].value == close(seen)


@pytest.mark.parametrize(
    ("n", "rate", "dimension"), [(100, 0.01, 1), (70, 1.9, 4), (3, 1 - 2**-30, 1), (3, 1, 2)]
)
def test_the_absolute_error_of_a_biased_walk(n, rate, dimension):
    algorithm, keep = AffineSGD(4, lambda w, z, t: w - rate * (w - z)), 1 - mpf(rate)
    problem = GaussianMean(n=n, dimension=dimension, loss="absolute", algorithm=algorithm)
    weights, bias = [rate * keep**age for age in range(n)], 4 * keep**n
    fresh = 1 + sum(a**2 for a in weights)
    seen = sum(mean_length(dimension, fresh - 2 * a, bias) for a in weights) / n
    error = analyze(problem, bounds=[], samples=2).exact["generalization_error"]
    assert error.value == close(mean_length(dimension, fresh, bias) - seen)


@pytest.mark.parametrize(("n", "noise"), [(2, 1e-3), (10**11, 1e-7), (5, 1e20), (1, 1e-100)])
def test_the_cumulant_bound_is_the_infimum(n, noise):
    k, budget = 1 / mpf(n) + mpf(noise) ** 2, mpmath.log1p(1 / (n * mpf(noise) ** 2)) / 2 / n

    def least(sign, reach):
        def objective(log):
            t = sign * mpmath.exp(log)
            return (budget + t - mpmath.log1p(2 * t) / 2 + 2 * t * t * k / (1 + 2 * t)) / abs(t)

        low, high = mpf(-120), mpmath.log(reach)
        for _ in range(90):
            left, right = (2 * low + high) / 3, (low + 2 * high) / 3
            low, high = (low, right) if objective(left) < objective(right) else (left, high)
        return objective(low)

    found = analyze(GaussianMean(n=n, algorithm=SampleMean(noise)), bounds=["mi-cgf"]).bounds["mi-cgf"]
    assert found.value == close(max(least(1, 1e9), least(-1, 0.5)))


@pytest.mark.parametrize("delta", [1e-100, 0.05, 0.6])
@pytest.mark.parametrize(("n", "dimension"), [(1, 1), (3, 2), (400, 5)])
def test_the_quantile_of_a_fixed_hypothesis_is_that_of_a_chi_square(n, dimension, delta):
    problem = GaussianMean(n=n, std=1e20, dimension=dimension, algorithm=AffineSGD(0, lambda w, z, t: w))
    size = analyze(problem, delta=delta, bounds=[]).exact["single_draw_quantile"].value / mpf(1e40)
    half, low, high = mpf(n * dimension) / 2, max(dimension - size, 0) * n / 2, (dimension + size) * n / 2
    tail = mpmath.gammainc(half, 0, low, regularized=True) + mpmath.gammainc(half, high, regularized=True)
    assert float(tail) == close(delta)


@pytest.mark.parametrize("delta", [1e-100, 0.05, 0.999])
def test_the_quantile_of_the_mean_of_two_samples(delta):
    """In one dimension gen = 1 + (U² − V²)/2 = 1 + XY, and a product of normals has the density K₀/π."""
    from scipy.integrate import quad
    from scipy.special import k0

    size = (
        analyze(GaussianMean(n=2, algorithm=ERM()), delta=delta, bounds=[]).exact["pac_bayes_quantile"].value
    )

    def above(x):
        tail = quad(k0, abs(x), abs(x) + 50, epsabs=0, epsrel=1e-13)[0] / math.pi
        return tail if x > 0 else 1 - tail

    assert above(size - 1) + above(size + 1) == close(delta)


def test_at_the_largest_n_the_gap_is_normal():
    found = analyze(GaussianMean(n=10**11, dimension=3, algorithm=ERM()), bounds=[]).exact
    assert found["single_draw_quantile"].value == close(1.959963984540054 * math.sqrt(6e-11))


@pytest.mark.parametrize(
    ("n", "std", "dimension"), [(1, 0.5, 1), (50, 0.5, 2), (10**9, 1e-3, 1000), (9, 1e30, 3)]
)
def test_the_corrected_identities_hold(n, std, dimension):
    algorithm = NormalGibbs(0.3 * std**2, std, 2 * std)
    problem = GaussianMean(n=n, mean=-std, std=std, dimension=dimension, algorithm=algorithm)
    identities = analyze(problem, bounds=[], identities=True, beta=3 * std**2).identities
    assert all(identity.holds for identity in identities.values() if not identity.as_printed)
    if n == 50:
        assert identities["worst-case-mutual-2024"].holds is False


def test_the_worst_case_identities_say_when_there_is_no_worst_case():
    identities = analyze(GaussianMean(n=5, algorithm=Gibbs(1)), bounds=[], identities=True).identities
    assert "does not exist at this β" in identities["worst-case-mutual"].figure.reason
    assert identities["gibbs-reference"].holds


def on_a_grid(n, algorithm, outcomes, hypotheses):
    weights = np.exp(-((outcomes - 0.25) ** 2) / (2 * 0.8**2))
    loss = (hypotheses[:, None] - outcomes) ** 2
    return Problem(n=n, data=weights / weights.sum(), loss=loss, algorithm=algorithm, sigma="range")


SMOOTH = (
    "exact.generalization_error",
    "exact.population_risk",
    "information.mutual",
    "information.lautum",
    "information.individual_mutual",
    "information.alpha_mutual",
    "information.central_moment",
    "bounds.mi-cgf.value",
    "bounds.individual-cgf.value",
)


def test_gibbs_agrees_with_the_finite_engines_on_a_grid():
    """Sums of smooth functions over a grid converge geometrically, so a coarse one gives nine digits."""
    w, z = np.linspace(-7, 7, 43), np.linspace(-7.25, 7.75, 31)
    prior = np.exp(-((w + 0.5) ** 2) / 2)
    grid = on_a_grid(3, Gibbs(3, prior / prior.sum()), z, w)
    whole = GaussianMean(n=3, mean=0.25, std=0.8, algorithm=NormalGibbs(3, -0.5, 1))
    found, expected = (figures_of(analyze(p, bounds=["mi-cgf", "individual-cgf"])) for p in (whole, grid))
    for path in SMOOTH:
        assert found[path].value == pytest.approx(expected[path].value, rel=1e-9), path
    for path in ("exact.pac_bayes_quantile", "exact.single_draw_quantile"):
        assert found[path].value == pytest.approx(expected[path].value, rel=0.05), path


def test_two_epochs_of_a_schedule_agree_with_the_finite_engines_on_a_grid():
    w, z = np.linspace(-6, 6, 121), np.linspace(-5.75, 6.25, 21)
    walk = {
        "start": 1,
        "update": lambda w, z, t: w - 0.4 / t * (w - z),
        "noise": lambda t: t**-0.5,
        "epochs": 2,
    }
    whole = GaussianMean(n=2, mean=0.25, std=0.8, algorithm=AffineSGD(**walk))
    grid = on_a_grid(2, SGD(w, z, **walk), z, w)
    found, expected = (figures_of(analyze(p, bounds=["mi-cgf", "individual-cgf"])) for p in (whole, grid))
    # Rounding each step adds a variance of a twelfth of the spacing squared.
    for path in SMOOTH:
        assert found[path].value == pytest.approx(expected[path].value, rel=4e-3), path


def test_an_own_bound_fails_exactly_as_often_as_the_quantile_says():
    problem = GaussianMean(n=6, dimension=2, algorithm=SampleMean(0.4))
    size = analyze(problem, delta=1e-7, bounds=[]).exact["single_draw_quantile"].value
    own = Bound(name="own", scenario="single-draw", formula=lambda a: size)
    assert analyze(problem, bounds=[own]).bounds["own"].failure_probability.value == close(1e-7)


def test_a_walk_that_forgets_its_noise_past_the_range_of_a_float():
    algorithm = AffineSGD(0, lambda w, z, t: (w + z) / 2, lambda t: 1.0 * (t == 1))
    found = analyze(GaussianMean(n=30_000, algorithm=algorithm), bounds=[]).information
    assert found["mutual"].value == close(29_999 * math.log(2) - math.log(3) / 2)
    assert found["lautum"].value is None


def test_a_long_walk_far_from_the_origin_keeps_its_digits():
    n, rate = 300_000, 2.0**-17
    algorithm = AffineSGD(1e12 + 8, lambda w, z, t: w - rate * (w - z))
    found = analyze(GaussianMean(n=n, mean=1e12, algorithm=algorithm), bounds=[]).exact
    left = (1 - mpf(rate)) ** n
    assert found["generalization_error"].value == close(2 * (1 - left) / n)
    assert found["population_risk"].value == close(1 + 64 * left**2 + rate * (1 - left**2) / (2 - rate))
