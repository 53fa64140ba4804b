"""SGD on a grid, with several epochs and a schedule of noise."""

from itertools import product

import numpy as np
import pytest
from scipy.special import ndtr

from genbound import InputError, analyze
from tests.spec.writing import problem

WALK = {
    "outcomes": "[0, 1]",
    "hypotheses": "[0, 0.5, 1]",
    "loss": "{formula: (w - z)^2}",
    "algorithm": "{kind: sgd, start: 0, update: w - (w - z) / (t + 1), noise: 0.6 / t, epochs: 2}",
}


def test_the_error_is_that_of_walking_every_sequence_twice():
    w, edges, error = np.array([0, 0.5, 1]), np.array([-np.inf, 0.25, 0.75, np.inf]), 0
    for data in product((0, 1), repeat=3):
        law = np.array([1.0, 0, 0])
        for t, z in enumerate(data * 2, start=1):
            law = law @ np.diff(ndtr((edges - (w - (w - z) / (t + 1))[:, None]) / (0.6 / t)), axis=1)
        gaps = 0.25 * w**2 + 0.75 * (w - 1) ** 2 - np.mean([(w - z) ** 2 for z in data], axis=0)
        error += 0.75 ** sum(data) * 0.25 ** (3 - sum(data)) * law @ gaps
    found = analyze(problem(n=3, **WALK), bounds=[]).exact["generalization_error"]
    assert found.value == pytest.approx(error, rel=1e-12)


def test_the_recursion_follows_a_schedule():
    once = problem({"epochs": 1, "update": "(w + z) / 2"}, n=4, **WALK)
    first, second = (analyze(once, bounds=[], engine=name).exact for name in ("recursion", "sequences"))
    assert first["generalization_error"].value == pytest.approx(
        second["generalization_error"].value, rel=1e-12
    )


def test_the_recursion_declines_where_a_sample_is_read_twice():
    assert analyze(problem(n=40, **WALK), bounds=[], samples=50).method.engine == "sampling"
    with pytest.raises(InputError, match="read once"):
        analyze(problem(n=40, **WALK), engine="recursion")


def test_a_parameter_named_t_is_still_a_number_in_the_noise():
    keys = WALK | {"parameters": "{t: 2}", "algorithm": "{kind: sgd, start: 0, update: z, noise: 0.6 / t}"}
    assert problem(**keys).algorithm.describe() == "SGD, noise 0.3"


def test_a_schedule_that_turns_negative_names_the_step():
    with pytest.raises(InputError, match="at t = 4"):
        analyze(problem({"noise": "3 - t"}, **WALK))
