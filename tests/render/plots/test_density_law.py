import itertools
import math

import numpy as np
import pytest

from genbound.analysis import Analysis, Request
from genbound.bounds import BUILT_IN
from genbound.render.plots.converse import bound_at
from genbound.settings import Settings
from genbound.spec import parse

DATA, LOSS = np.array([0.6, 0.3, 0.1]), np.array([[0, 1, 0.7], [1, 0, 0.4], [0.5, 0.6, 0]])


def report_with_law(n, **settings):
    algorithm = {"kind": "gibbs", "temperature": 0.15}
    problem = parse("n: 1").resolve({"n": n, "data": DATA, "loss": LOSS, "algorithm": algorithm}).problem
    request = Request([BUILT_IN["strong-converse"]], density_law=True)
    return Analysis(problem, Settings(**settings)).report(request)


def true_tails(n, thresholds):
    counts = np.array([(a, b, n - a - b) for a, b in itertools.product(range(n + 1), repeat=2) if a + b <= n])
    orders = np.array([math.comb(n, a) * math.comb(n - a, b) for a, b, _ in counts.tolist()], dtype=float)
    posterior = np.exp(-counts @ LOSS.T / n / 0.15)
    posterior /= posterior.sum(axis=1, keepdims=True)
    joint = posterior * (orders * (DATA**counts).prod(axis=1))[:, None]
    densities = np.log(posterior / joint.sum(axis=0))
    return np.array([joint[densities >= gamma].sum() for gamma in thresholds])


def test_an_exact_law_agrees_with_enumeration():
    law = report_with_law(6).density_law
    assert law.kind == "exact" and law.low == law.tail == law.high
    assert law.tail == pytest.approx(true_tails(6, law.thresholds), rel=1e-9, abs=1e-12)


@pytest.mark.parametrize(
    ("settings", "kind"),
    [
        ({"engine": "typical", "left_out": 1e-3}, "enclosure"),
        ({"engine": "sampling", "samples": 20000}, "confidence"),
    ],
)
def test_an_inexact_law_brackets_the_true_one(settings, kind):
    law = report_with_law(30, **settings).density_law
    truth = true_tails(30, law.thresholds)
    assert law.kind == kind
    assert (np.array(law.low) <= truth).all() and (truth <= np.array(law.high) + 1e-12).all()
    assert np.mean(np.subtract(law.high, law.low)) < 0.1


@pytest.mark.parametrize("delta", [0.9, 0.05, 1e-6])
def test_the_trade_off_is_least_within_one_step_of_the_strong_converse(delta):
    report = report_with_law(8, delta=delta)
    law, bound = report.density_law, report.bounds["strong-converse"].value
    least, step = min(bound_at(report, law.thresholds, law.tail)), law.thresholds[1] - law.thresholds[0]
    assert 0 <= (least**2 - bound**2) * report.n / (2 * report.sigma**2) <= step
