"""Choosing among models whose losses are independent, which needs no table of outcomes."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from genbound.errors import InputError
from genbound.numerics import Floats
from genbound.problems.arrays import numbers
from genbound.problems.finite import Algorithm, Problem, check_n_and_sigma, checked_bound_prior, names_of
from genbound.problems.gaussian_mean import check_deviation, check_location
from genbound.problems.protocol import Constants, Sigma
from genbound.problems.subgaussian import sigma_from

MAX_MODELS = 100_000
MOST_TABLED_MODELS = 16
"""So few 0-1 models also have a table, with an outcome for each pattern of errors."""


class Selection:
    """K models with true `risks`. Losses are normal of deviation `std` or, if that is None, 0 or 1."""

    std: float | None

    def __init__(
        self,
        n: int,
        risks: Floats,
        algorithm: Algorithm,
        sigma: Sigma,
        name: str,
        hypotheses: Sequence[object] | None,
        bound_prior: ArrayLike | None,
    ) -> None:
        check_n_and_sigma(n, sigma)
        if not isinstance(algorithm, Algorithm):
            raise InputError("this algorithm cannot choose a model", "Use ERM or Gibbs.", "algorithm")
        self.n, self.risks, self.algorithm, self.sigma, self.name = int(n), risks, algorithm, sigma, name
        self.hypotheses = names_of(hypotheses, len(risks), "hypotheses")
        self.bound_prior = None if bound_prior is None else checked_bound_prior(bound_prior, len(risks))

    @cached_property
    def least_sigma(self) -> float:
        """For a coin of bias p it is given by σ² = (1 − 2p)/(2 log((1 − p)/p)) (Kearns and Saul)."""
        if self.std is not None:
            return self.std
        p = float(np.minimum(self.risks, 1 - self.risks).max())
        return math.sqrt((1 - 2 * p) / (2 * math.log1p((1 - 2 * p) / p))) if 0 < p < 0.5 else p

    @cached_property
    def constants(self) -> Constants:
        count, temperature = len(self.risks), self.algorithm.temperature
        if self.std is not None:
            return Constants(
                sigma_from(self.sigma, self.std, math.inf), math.inf, count, self.std, temperature
            )
        largest, least = float(self.risks.max() > 0), float(self.risks.min() == 1)
        sigma = sigma_from(self.sigma, self.least_sigma, 0.5 * (self.least_sigma > 0))
        return Constants(sigma, largest - least, count, largest, temperature)


def _one_each(values: ArrayLike, models: int | None, key: str) -> Floats:
    """A number for each model, from a list of them or from one number and how many share it."""
    if models is not None and not (1 <= models <= MAX_MODELS and models == int(models)):
        cure = f"Give a whole number from 1 to {MAX_MODELS:,}."
        raise InputError(f"{models:,} is out of range", cure, "problem.models")
    if np.isscalar(values) and models is None:
        raise InputError(
            "one number does not say how many models there are", "Add models: 500, or give a list.", key
        )
    each = numbers(np.full(int(models), values) if models and np.isscalar(values) else values, key, 1)
    if len(each) > MAX_MODELS:
        raise InputError(
            f"there are {len(each):,} models, past the limit of {MAX_MODELS:,}", "Use fewer.", key
        )
    if models is not None and len(each) != models:
        cure = "Remove this key: it is needed only beside one number."
        raise InputError(f"it is {models:,}, but {key} lists {len(each):,}", cure, "problem.models")
    return each


class ModelSelection(Selection):
    """Models that each err on a sample independently, at their `error_rates`; or so many `models` at one."""

    std = None

    def __init__(
        self,
        *,
        n: int,
        error_rates: ArrayLike,
        algorithm: Algorithm,
        models: int | None = None,
        sigma: Sigma = "auto",
        name: str = "problem",
        hypotheses: Sequence[object] | None = None,
        bound_prior: ArrayLike | None = None,
    ) -> None:
        rates = _one_each(error_rates, models, key := "problem.error_rates")
        if (wild := (rates < 0) | (rates > 1) | ((rates > 0) & (rates < 1e-200))).any():
            cure = "Give 0, or one from 1e-200 to 1; a percentage needs its sign, as in 25%."
            raise InputError(f"{rates[wild][0]:g} is not a probability that can be used", cure, key)
        super().__init__(n, rates, algorithm, sigma, name, hypotheses, bound_prior)

    def tabled(self) -> "TabledSelection | None":
        """The same problem with a table, if the models are few and no pattern's chance underflows."""
        if len(self.risks) > MOST_TABLED_MODELS:
            return None
        outcomes, factors, loss = error_patterns(np.column_stack([1 - self.risks, self.risks]))
        if (factors.all(axis=0) & (factors.prod(axis=0) < 1e-300)).any():
            return None
        shared = {
            key: getattr(self, key)
            for key in ("n", "algorithm", "sigma", "name", "hypotheses", "bound_prior")
        }
        return TabledSelection(self.risks, data=factors.prod(axis=0), loss=loss, outcomes=outcomes, **shared)


class GaussianSelection(Selection):
    """Models with independent normal losses, of one `std` and these `means`; or so many `models` at one."""

    std: float

    def __init__(
        self,
        *,
        n: int,
        means: ArrayLike,
        algorithm: Algorithm,
        std: float = 1.0,
        models: int | None = None,
        sigma: Sigma = "auto",
        name: str = "problem",
        hypotheses: Sequence[object] | None = None,
        bound_prior: ArrayLike | None = None,
    ) -> None:
        risks = _one_each(means, models, "problem.means")
        check_location(risks[np.abs(risks).argmax()], "problem.means")
        self.std = check_deviation(std, "problem.std")
        super().__init__(n, risks, algorithm, sigma, name, hypotheses, bound_prior)


class TabledSelection(Problem):
    """A table of error patterns that remembers the rates behind it, for the engines that need no table."""

    error_rates: Floats

    def __init__(self, error_rates: Floats, **table: Any) -> None:
        super().__init__(**table)
        vars(self).update(error_rates=error_rates)


def error_patterns(chances: Floats) -> tuple[tuple[str, ...], Floats, Floats]:
    """Each pattern's name, each model's chance of its part in it, and the losses.

    `chances` has a row per model: of being right, and of erring.
    """
    count = len(chances)
    errs = np.arange(2**count) >> np.arange(count)[::-1, None] & 1
    names = tuple(f"{pattern:0{count}b}" for pattern in range(2**count))
    return names, np.take_along_axis(chances, errs, axis=1), errs.astype(np.float64)
