"""Optional laws over the hypotheses, such as a prior or a start, which default to uniform."""

import numpy as np
from numpy.typing import ArrayLike

from genbound.errors import InputError
from genbound.numerics import Floats
from genbound.problems.arrays import distribution
from genbound.problems.finite import Problem


def optional_law(values: ArrayLike | None, key: str) -> Floats | None:
    return None if values is None else distribution(values, key)


def check_size(law: Floats | None, problem: Problem, key: str) -> None:
    if law is not None and law.shape[-1] != len(problem.loss):
        raise InputError(
            f"it has {law.shape[-1]} probabilities, but there are {len(problem.loss)} hypotheses",
            "Give one for each row of the loss table.",
            key,
        )


def or_uniform(law: Floats | None, problem: Problem) -> Floats:
    return np.full(len(problem.loss), 1 / len(problem.loss)) if law is None else law
