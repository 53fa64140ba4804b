"""Tails by contour integration, against laws that have a closed form."""

import math

import mpmath
import numpy as np
import pytest

from genbound.numerics.quadratic_form import QuadraticForm, Term
from genbound.numerics.quadrature import Tabulated, condensed, integrate


@pytest.fixture(autouse=True)
def _fifty_digits():
    with mpmath.workdps(50):
        yield


@pytest.mark.parametrize("degrees", [1, 2, 3, 30, 2000])
@pytest.mark.parametrize("share", [1e-4, 0.5, 1, 1.01, 3, 400])
def test_both_tails_of_a_chi_square(degrees, share):
    excess, form = degrees * (share - 1) / max(1, degrees / 10), QuadraticForm([Term(degrees, 1.0)])
    half = (mpmath.mpf(excess) + degrees) / 2
    above, below = (mpmath.gammainc(degrees / 2, *ends, regularized=True) for ends in ((half,), (0, half)))
    assert form.log_tail(excess) == pytest.approx(float(mpmath.log(above)), abs=1e-11)
    assert (-form).log_tail(-excess) == pytest.approx(float(mpmath.log(below)), abs=1e-10)


@pytest.mark.parametrize("x", [0, 1e-9, 0.3, 5, 230])
def test_a_difference_of_two_exponentials_is_laplace(x):
    form = QuadraticForm([Term(2, 0.5), Term(2, -0.5)])
    assert form.log_tail(x) == pytest.approx(-x - math.log(2), abs=2e-13)
    assert form.log_density(x) == pytest.approx(-x - math.log(2), abs=2e-13)


@pytest.mark.parametrize("square", [1, -1, 1e-3, -1e-3, -0.02, 1e-17])
@pytest.mark.parametrize("z", [-1, 0.01, 0.4, 4, 21])
def test_a_shifted_square(square, z):
    """a(N² − 1) + N exceeds its value at N = z beyond, or between, z and its mirror image."""
    x = square * (z * z - 1) + z
    root = mpmath.sqrt(1 + 4 * mpmath.mpf(square) * (mpmath.mpf(square) + x))
    low, high = sorted((sign * root - 1) / (2 * square) for sign in (1, -1))
    tail = mpmath.ncdf(low) + mpmath.ncdf(-high) if square > 0 else mpmath.ncdf(-low) - mpmath.ncdf(-high)
    assert QuadraticForm([Term(1, square, 1)]).log_tail(x) == pytest.approx(
        float(mpmath.log(tail)), abs=1e-11
    )


def test_nothing_lies_past_the_edge_of_the_support():
    assert QuadraticForm([Term(3, -1.0)]).log_tail(3.0001) == -math.inf


def test_very_many_degrees_of_freedom_follow_the_cramer_series():
    degrees, z = 1e20, 20
    expected = mpmath.log(mpmath.ncdf(-z)) + (z**3 - z + z * (1 + 1 / z**2)) * math.sqrt(8 / degrees) / 6
    found = QuadraticForm([Term(degrees, 1.0)]).log_tail(z * math.sqrt(2 * degrees))
    assert found == pytest.approx(float(expected), abs=1e-11)


@pytest.mark.parametrize("kink", [0.123, 0.4999999, 1 - 1e-5])
def test_quadrature_finds_a_kink_and_a_jump_anywhere(kink):
    edges = np.array([0, 0.5, 1])
    root, _ = integrate(lambda x: np.sqrt(np.maximum(x - kink, 0)), edges)
    assert root == pytest.approx((1 - kink) ** 1.5 / 1.5, rel=1e-9)
    assert integrate(lambda x: 1.0 * (x > kink), edges)[0] == pytest.approx(1 - kink, rel=1e-9)


def test_tables_and_condensed_points_lose_no_digits():
    points = np.sort(np.random.default_rng(0).uniform(-3, 3, 5000))
    assert Tabulated(np.sin)(points) == pytest.approx(np.sin(points), abs=1e-14)
    few, weights = condensed(points, np.ones(5000), 0.25)
    assert len(few) < 600
    assert weights @ np.exp(4 * few) == pytest.approx(np.exp(4 * points).sum(), rel=1e-13)
