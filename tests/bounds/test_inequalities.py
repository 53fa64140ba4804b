import math

import numpy as np
import pytest
from scipy.special import rel_entr

from genbound.bounds.inequalities import kl_gap, mcallester_gap, pac_bayes_budget, pac_bayes_kl_risk


def test_a_perfect_posterior_has_a_closed_form():
    budget = pac_bayes_budget(3, 100, 0.05)
    assert budget == pytest.approx((3 + math.log(400)) / 100)
    assert pac_bayes_kl_risk(0, budget) == pytest.approx(1 - math.exp(-budget))


def test_the_gap_is_the_widest_on_a_grid_and_within_mcallesters():
    q, p = np.linspace(0, 1, 11), np.linspace(0, 1, 20_001)[:, None]
    allowed = rel_entr(q, p) + rel_entr(1 - q, 1 - p) <= 0.07
    gaps = kl_gap(q, 1 - q, 0.07)
    assert gaps == pytest.approx((abs(p - q) * allowed).max(axis=0), abs=5e-5)
    assert gaps.max() <= mcallester_gap(0.07) < 1.02 * gaps.max()
