"""The ready-made problems that need no table: the Gaussian mean, and selection among many models."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from genbound.algorithms import ERM, AffineSGD, Gibbs, NormalGibbs, SampleMean
from genbound.errors import InputError, suggestion
from genbound.formula import Formula, Number
from genbound.numerics import Floats
from genbound.problems.gaussian_mean import MAX_DIMENSION, GaussianMean, LinearAlgorithm, check_deviation
from genbound.problems.protocol import LearningProblem
from genbound.problems.selection import MAX_MODELS, MOST_TABLED_MODELS, GaussianSelection, ModelSelection
from genbound.spec.building.algorithms import AlgorithmContext, build_algorithm, read_temperature, read_walk
from genbound.spec.building.axes import Axis
from genbound.spec.building.families import models_of
from genbound.spec.building.scope import Scope
from genbound.spec.faults import Faults, each, needed
from genbound.spec.schema import model


class Tableless(NamedTuple):
    hypotheses: Axis | None
    build_algorithm: Callable[[model.AlgorithmForm, AlgorithmContext], Any]
    build_problem: Callable[..., LearningProblem]
    """From the keywords n, algorithm, sigma and name."""


def read_tableless(family: model.FamilyForm, declared: Axis | None, scope: Scope) -> Tableless | None:
    """None for a problem that has a table."""
    if family["kind"] == "gaussian-mean":
        if declared:
            raise InputError("every point is a hypothesis here", "Remove this key.", "hypotheses")
        return Tableless(None, _linear_algorithm, _gaussian_mean(family, scope))
    build: Callable[..., LearningProblem]
    if family["kind"] == "gaussian-selection":
        faults = Faults()
        std = faults.attempt(lambda: _deviation(family.get("std", "1"), "problem.std", scope))
        found = faults.attempt(
            lambda: models_of(family["means"], family.get("models"), "problem.means", declared, scope)
        )
        faults.raise_any()
        models, cells = needed(found)
        build = partial(
            GaussianSelection, means=_risks(family["means"], cells, "problem.means", scope), std=needed(std)
        )
    elif family["kind"] == "model-selection":
        key = "problem.error_rates"
        models, cells = models_of(family["error_rates"], family.get("models"), key, declared, scope)
        if models.size <= MOST_TABLED_MODELS:
            return None
        build = partial(ModelSelection, error_rates=_risks(family["error_rates"], cells, key, scope))
    else:
        return None
    return Tableless(models, _choosing_algorithm, partial(build, hypotheses=models.names))


def _deviation(text: str, key: str, scope: Scope) -> float:
    return check_deviation(scope.number(text, key), key)


def _risks(written: object, cells: list[tuple[object, str]], key: str, scope: Scope) -> Floats:
    if isinstance(written, str):
        return np.full(len(cells), scope.number(written, key))
    return scope.numbers(cells, key)


def _choosing_algorithm(form: model.AlgorithmForm, context: AlgorithmContext) -> Any:
    kind = form if isinstance(form, str) else form["kind"]
    if kind not in ("erm", "gibbs", "constant"):
        raise InputError(
            f"{kind} needs a table of outcomes, which only up to {MOST_TABLED_MODELS} error rates have",
            f"Use erm, gibbs or constant, which choose among up to {MAX_MODELS:,}.",
            "algorithm",
        )
    return build_algorithm(form, context)


def _gaussian_mean(form: model.GaussianMeanForm, scope: Scope) -> Callable[..., GaussianMean]:
    faults = Faults()
    mean = faults.attempt(lambda: scope.number(form.get("mean", "0"), "problem.mean"))
    std = faults.attempt(lambda: _deviation(form.get("std", "1"), "problem.std", scope))
    dimension = faults.attempt(
        lambda: scope.whole(form.get("dimension", "1"), "problem.dimension", 1, MAX_DIMENSION)
    )
    faults.raise_any()
    loss = form.get("loss", "squared")
    return partial(GaussianMean, mean=needed(mean), std=needed(std), dimension=needed(dimension), loss=loss)


def _linear_algorithm(form: model.AlgorithmForm, context: AlgorithmContext) -> LinearAlgorithm:
    assert not isinstance(form, str), "respelling turns a bare kind into a mapping"
    scope = context.scope
    if form["kind"] == "erm":
        return cast(ERM, build_algorithm(form, context))
    if form["kind"] == "mean":
        return SampleMean(scope.number(form.get("noise", "0"), "algorithm.noise"))
    if form["kind"] == "gibbs":
        return _gibbs(form, scope)
    if form["kind"] == "sgd":
        walk = read_walk(form, scope)
        noise = walk.noise if isinstance(walk.noise, float) else _Extended(*walk.noise, ("t",))
        return AffineSGD(walk.start, _Extended(*walk.update, ("w", "z", "t")), noise, walk.epochs)
    message = f"{form['kind']} needs a list of hypotheses, and here every point is one"
    raise InputError(message, "Use erm, mean, gibbs or sgd.", "algorithm")


def _gibbs(form: model.GibbsForm, scope: Scope) -> LinearAlgorithm:
    prior, keys = form.get("prior", "uniform"), ("mean", "std")
    if prior == "uniform":
        return Gibbs(read_temperature(form, scope))
    cure = "Give a normal one, such as {mean: 0, std: 2}, or leave it out for a flat one."
    if not isinstance(prior, dict):
        raise InputError("the hypotheses are all points, not a list", cure, "algorithm.prior")

    def check(key: str) -> None:
        if key not in keys:
            raise InputError("this key is not known here", suggestion(key, keys), f"algorithm.prior.{key}")

    each(check, prior)
    if "std" not in prior:
        raise InputError("it has no std", cure, "algorithm.prior")
    faults = Faults()
    temperature = faults.attempt(lambda: Gibbs(read_temperature(form, scope)).temperature)
    mean = faults.attempt(lambda: scope.number(prior.get("mean", "0"), "algorithm.prior.mean"))
    std = faults.attempt(lambda: _deviation(prior["std"], "algorithm.prior.std", scope))
    faults.raise_any()
    return NormalGibbs(needed(temperature), needed(mean), needed(std))


@dataclass(frozen=True)
class _Extended:
    """A formula as a function in extended precision, which also takes symbols for w and z."""

    formula: Formula
    constants: dict[str, Number]
    arguments: tuple[str, ...]

    def __call__(self, *values: Any) -> Any:
        return self.formula.generic(self.constants | dict(zip(self.arguments, values, strict=True)), _long)


def _long(value: Any) -> Any:
    if isinstance(value, Fraction):
        return np.longdouble(value.numerator) / np.longdouble(value.denominator)
    return value
