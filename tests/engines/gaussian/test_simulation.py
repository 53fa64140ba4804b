"""Every figure against a plain simulation of the algorithm itself, which knows nothing of linear forms."""

import math
from functools import cache

import numpy as np
import pytest
from scipy.special import ndtr

from genbound import Bound, GaussianMean, analyze
from genbound.algorithms import AffineSGD

N, EPOCHS, MEAN, STD, RUNS, DELTA = 4, 2, 1.0, 1.5, 100_000, 0.1


def step(w, z, t):
    return w - 0.7 / np.sqrt(t) * (w - z) - 0.05 * w + 0.1


def noise(t):
    return 0.8 / t**0.25


@cache
def simulated(dimension):
    """The data, the end of the walk, and its end without noise, which is the posterior's mean."""
    generator = np.random.default_rng(dimension)
    data = generator.normal(MEAN, STD, (RUNS, N, dimension))
    w = centre = np.full((RUNS, dimension), -2.0)
    for t in range(1, N * EPOCHS + 1):
        z = data[:, (t - 1) % N]
        w, centre = step(w, z, t) + generator.normal(0, noise(t), w.shape), step(centre, z, t)
    return data, w, centre


def informations(w, centre):
    """ι and D, with the two variances estimated from the runs."""
    inner, outer, middle = (w - centre).var(), w.var(), w.mean()
    common = np.log(outer / inner) / 2
    density = (common - (w - centre) ** 2 / (2 * inner) + (w - middle) ** 2 / (2 * outer)).sum(axis=1)
    return density, (common - 0.5 + (inner + (centre - middle) ** 2) / (2 * outer)).sum(axis=1)


def folded(offset, deviation):
    z = offset / deviation
    return deviation * (math.sqrt(2 / math.pi) * np.exp(-z * z / 2) + z * (2 * ndtr(z) - 1))


def gaps(loss, dimension):
    """The population risk, the gap, and its mean over the posterior."""
    data, w, centre = simulated(dimension)
    if loss == "squared":

        def both(point):
            risk = ((point - MEAN) ** 2 + STD**2).sum(axis=1)
            return risk, risk - ((data - point[:, None]) ** 2).sum(axis=2).mean(axis=1)

        return *both(w), both(centre)[1]
    blur, risk = (w - centre).std(), folded(w - MEAN, STD)[:, 0]
    mean = folded(centre - MEAN, math.hypot(STD, blur)) - folded(data - centre[:, None], blur).mean(axis=1)
    return risk, risk - np.abs(data - w[:, None]).mean(axis=(1, 2)), mean[:, 0]


OWN = [
    Bound(
        name=name, scenario=scenario, needs=[name], formula=lambda a, name=name: 0.3 + abs(getattr(a, name))
    )
    for name, scenario in (("density", "single-draw"), ("divergence", "pac-bayes"))
]


def problem(loss, dimension):
    algorithm = AffineSGD(-2, step, noise, EPOCHS)
    return GaussianMean(n=N, mean=MEAN, std=STD, dimension=dimension, loss=loss, algorithm=algorithm)


def near(figure, value, margin):
    return figure.low - margin <= value <= figure.high + margin


@pytest.mark.parametrize(
    ("loss", "dimension"), [("squared", 1), ("squared", 2), ("squared", 5), ("absolute", 1)]
)
def test_figures_match_the_runs(loss, dimension):
    report = analyze(problem(loss, dimension), bounds=OWN, delta=DELTA, samples=RUNS)
    risk, single, mean = gaps(loss, dimension)
    density, divergence = informations(*simulated(dimension)[1:])
    for name, values in {"population_risk": risk, "generalization_error": single}.items():
        assert near(report.exact[name], values.mean(), 4 * values.std() / math.sqrt(RUNS))
    for name, values in {"single_draw_quantile": single, "pac_bayes_quantile": mean}.items():
        figure = report.exact[name]
        assert (
            (np.abs(values) > figure.high).mean() - 0.004
            < DELTA
            < (np.abs(values) > figure.low).mean() + 0.004
        )
        assert figure.high < 1.03 * figure.low
    assert report.information["mutual"].value == pytest.approx(density.mean(), rel=0.03)
    assert report.information["central_moment"].value == pytest.approx(density.std(), rel=0.02)
    for name, values, gap in (("density", density, single), ("divergence", divergence, mean)):
        bound, own = report.bounds[name], 0.3 + np.abs(values)
        assert bound.figure.kind == "exact"
        assert bound.value == pytest.approx(own.mean(), rel=0.02)
        assert near(bound.failure_probability, (np.abs(gap) > own).mean(), 0.007)


@pytest.mark.parametrize(("dimension", "delta"), [(1, 0.05), (3, 0.5)])
def test_no_proved_bound_fails_more_often_than_delta(dimension, delta):
    report = analyze(problem("absolute", dimension), delta=delta, samples=5000)
    proved = [bound for bound in report.bounds.values() if bound.proved and bound.value is not None]
    assert len(proved) >= 17
    for bound in proved:
        if bound.scenario == "average":
            assert bound.value >= report.exact["generalization_error"].value
        else:
            assert bound.failure_probability.high <= delta


def test_a_quantile_beyond_the_samples_says_how_many_it_takes():
    figure = analyze(problem("absolute", 1), delta=1e-6, bounds=[], samples=100).exact["single_draw_quantile"]
    assert "at least 8.3e+06 samples" in figure.reason


@pytest.mark.parametrize("dimension", [2, 40])
def test_the_table_of_mean_lengths_is_within_its_stated_error(dimension):
    from genbound.engines.gaussian.absolute import MeanLengths, mean_length

    table, distances = MeanLengths(dimension, 0.3), np.geomspace(1e-4, 1e6, 300)
    assert table(distances**2) == pytest.approx(mean_length(dimension, 0.3, distances), rel=table.error)
    assert table.error < 1e-7
