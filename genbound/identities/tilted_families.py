"""The worst-case data of the problems that have no table. The tilt keeps each law in its family.

T_w(z) ∝ P_Z(z) exp(ℓ(w,z)/β). Under the squared loss it widens a normal and pushes it away from w. Among
independent models it changes model w's own loss alone: a normal's mean, or a coin's odds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from genbound.errors import InputError
from genbound.identities.worst_case import check_beta, check_radius
from genbound.numerics import Floats
from genbound.numerics.divergence import exp_remainder, kl_terms
from genbound.numerics.logspace import log_of
from genbound.numerics.roots import boundary
from genbound.problems.gaussian_mean import GaussianMean
from genbound.problems.selection import Selection


@dataclass(frozen=True)
class TiltedFamily:
    """Arrays have an entry per hypothesis."""

    hypotheses: tuple[str, ...]
    reference_risk: Floats
    beta: Floats
    risk: Floats
    divergence: Floats
    parameters: dict[str, Floats]
    """Those of T_w, by name."""
    description: str
    absence: str = ""
    """Why there is no T_w, if there is none. Its figures are then not to be read."""


class _TiltedLaw(NamedTuple):
    beta: Floats
    risk: Floats
    divergence: Floats
    parameters: dict[str, Floats]


def tilted_family(
    problem: GaussianMean | Selection, beta: float | None, radius: float | None
) -> TiltedFamily:
    """For one β, or for the β at which each T_w lies `radius` from the data's law."""
    check_radius(beta, radius)
    beta = check_beta(1.0 if beta is None else beta)
    if radius is not None and radius > 1e100 and problem.constants.loss_range == np.inf:
        raise InputError(
            "the loss is not bounded, so nothing is worst so far out", "Give a smaller one.", "radius"
        )
    if isinstance(problem, GaussianMean):
        return _of_gaussian_mean(problem, beta, radius)
    risks, std = problem.risks, problem.std
    if std is None:
        tilt, strength = _coins(risks), 1 / beta
        description = "T changes that model's error rate alone, multiplying its odds by exp(1/β)."
    else:
        tilt, strength = _shifts(risks, std), std / beta
        description = "T moves that model's mean loss alone, by std²/β."
    return TiltedFamily(problem.hypotheses, risks, *_solved(tilt, len(risks), strength, radius), description)


def _solved(
    tilt: Callable[[Floats], _TiltedLaw], count: int, strength: float, radius: float | None
) -> _TiltedLaw:
    """The divergence grows with the strength, so a radius is met by bisection of its logarithm."""
    with np.errstate(divide="ignore", over="ignore"):
        if not radius:
            return tilt(np.full(count, strength if radius is None else 0.0))
        inside, outside = np.full(count, -400.0), np.full(count, 300.0)
        logs = boundary(lambda x: tilt(np.exp(x)).divergence <= radius, inside, outside, rounds=64)
        found = tilt(np.exp(logs))
    # A coin can be tilted no further than to certainty.
    return found._replace(beta=np.where(logs == outside, 0, found.beta))


def _coins(rates: Floats) -> Callable[[Floats], _TiltedLaw]:
    errs, right = log_of(rates), log_of(1 - rates)

    def tilt(strength: Floats) -> _TiltedLaw:
        lowered = right - np.minimum(strength, 1e4)
        total = np.logaddexp(errs, lowered)
        divergence = kl_terms(errs - total, errs) + kl_terms(lowered - total, right)
        return _TiltedLaw(
            1 / strength, np.exp(errs - total), divergence, {"error_rate": np.exp(errs - total)}
        )

    return tilt


def _shifts(means: Floats, std: float) -> Callable[[Floats], _TiltedLaw]:
    def tilt(shift: Floats) -> _TiltedLaw:
        moved = means + std * shift
        return _TiltedLaw(std / shift, moved, shift**2 / 2, {"mean": moved, "std": np.full(len(means), std)})

    return tilt


def _of_gaussian_mean(problem: GaussianMean, beta: float, radius: float | None) -> TiltedFamily:
    """With κ = 2s²/(β − 2s²), T_w is normal with mean μ + κ(μ − w) and variance (1 + κ)s²."""
    if problem.loss != "squared":
        cure = "Use the squared loss, or list outcomes and hypotheses on a grid."
        raise InputError("with the absolute loss the worst-case data are not normal", cure, "problem.loss")
    d, mean, std = problem.dimension, problem.mean, problem.std
    offsets = np.array(sorted({0.0, problem.linear_form.bias / std, 1.0}))
    points = (mean + std * offsets).tolist()
    short = tuple(f"{point:.6g}" for point in points)
    names = short if len(set(short)) == len(points) else tuple(f"μ{std * offset:+.17g}" for offset in offsets)

    def tilt(push: Floats) -> _TiltedLaw:
        risk = d * std**2 * (1 + push) * (1 + (1 + push) * offsets**2)
        divergence = d / 2 * (exp_remainder(np.log1p(push)) + (push * offsets) ** 2)
        law = {"mean": mean - std * push * offsets, "std": std * np.sqrt(1 + push)}
        return _TiltedLaw(2 * std**2 * (1 + 1 / push), risk, divergence, law)

    least = 2 * Fraction(std) ** 2
    exists = radius is not None or beta > least * (1 + Fraction(1, 10**12))
    found = _solved(
        tilt, len(offsets), float(least / (Fraction(beta) - least)) if beta > least else 0, radius
    )
    return TiltedFamily(
        names,
        d * std**2 * (1 + offsets**2),
        *(found if radius is not None else found._replace(beta=np.full(len(offsets), beta))),
        "In each coordinate T is normal, of mean μ + κ(μ − w) and variance (1 + κ)s², for κ = 2s²/(β − 2s²). "
        "Each row is named by its w: μ, μ + s, and the algorithm's mean output if that is neither.",
        "" if exists else f"it does not exist at this β, which must be above 2·std² = {float(least):.6g}",
    )
