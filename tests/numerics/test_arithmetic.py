import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genbound.numerics.divergence import kl_inverse, kl_terms
from genbound.numerics.logspace import log_matmul
from genbound.numerics.poisson import log_poisson

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(60):
        yield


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
