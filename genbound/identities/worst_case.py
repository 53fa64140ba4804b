"""The worst-case data-generating measure T_w[P_S](z) ∝ P_S(z) exp(ℓ(w,z)/β), and Lemma 2."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from genbound.errors import InputError
from genbound.identities.terms import add_up
from genbound.numerics import TIE, Floats
from genbound.numerics.divergence import kl_terms
from genbound.numerics.logspace import log_normalised, log_of
from genbound.problems.finite import Problem
from genbound.problems.tilting import log_tilted, over_outcomes, tilting_table
from genbound.results.report import Figure, Identity


@dataclass(frozen=True)
class WorstCase:
    hypothesis: str
    beta: float
    """0 where the radius reaches the worst outcome itself, and ∞ where it is 0."""
    distribution: tuple[float, ...]
    reference_risk: float
    risk: float
    divergence: float
    gap: float | None = None
    """The risk under the first of two given distributions less that under the second."""
    lemma: Identity | None = None
    """That gap as four divergences."""


def check_beta(beta: float) -> float:
    if not 1e-100 <= beta <= 1e100:
        raise InputError(f"β is {beta:g}", "Give a finite number above 0.", "beta")
    return beta


def check_radius(beta: float | None, radius: float | None) -> None:
    if beta is not None and radius is not None:
        raise InputError("β and the radius each fix the other", "Give only one of them.", "radius")
    if radius is not None and not radius >= 0:
        raise InputError(f"the radius is {radius:g}", "Give a divergence ≥ 0, in nats.", "radius")


def worst_cases(
    problem: Problem,
    *,
    beta: float | None = None,
    radius: float | None = None,
    reference: ArrayLike | None = None,
    pair: tuple[ArrayLike, ArrayLike] | None = None,
) -> list[WorstCase]:
    """Each hypothesis's worst case, for one β or for the β at which it lies `radius` from the reference."""
    check_radius(beta, radius)
    measure = problem.data if reference is None else over_outcomes(problem, reference, "reference")
    log_reference, loss = log_of(measure), tilting_table(problem)
    if radius is None:
        betas = np.full(len(loss), check_beta(1.0 if beta is None else beta))
        log_worst = log_normalised(log_tilted(log_reference, loss, 1 / betas[:, None], log_reference), axis=1)
    else:
        betas, log_worst = _at_radius(log_reference, loss, radius)
    divergences, worst = kl_terms(log_worst, log_reference).sum(axis=1), np.exp(log_worst)
    given = (
        None if pair is None else [over_outcomes(problem, p, f"p{i}") for i, p in enumerate(pair, start=1)]
    )
    cases = []
    for w, name in enumerate(problem.hypotheses):
        gap = None if given is None else float(loss[w] @ (given[0] - given[1]))
        lemma = (
            None
            if given is None or gap is None
            else _lemma_2(gap, betas[w], log_worst[w], log_reference, given)
        )
        risks = float(problem.loss[w] @ measure), float(problem.loss[w] @ worst[w])
        cases.append(
            WorstCase(
                name, float(betas[w]), tuple(worst[w].tolist()), *risks, float(divergences[w]), gap, lemma
            )
        )
    return cases


def _at_radius(log_reference: Floats, loss: Floats, radius: float) -> tuple[Floats, Floats]:
    """The divergence grows with 1/β, up to that of the reference restricted to the worst outcomes."""
    if radius == 0:
        return np.full(len(loss), np.inf), np.broadcast_to(log_reference, loss.shape)
    shortfall = log_tilted(np.zeros(loss.shape[1]), loss, 1, log_reference)
    shortfall[shortfall >= -TIE * np.abs(loss[:, log_reference > -np.inf]).max(axis=1, keepdims=True)] = 0
    restricted = log_normalised(np.where(shortfall == 0, log_reference, -np.inf), axis=1)
    saturated = kl_terms(restricted, log_reference).sum(axis=1) <= radius
    low, high = np.full((len(loss), 1), -400.0), np.full((len(loss), 1), 400.0)
    for _ in range(70):
        middle = (low + high) / 2
        tilted = log_normalised(log_reference + shortfall * np.exp(middle), axis=1)
        within = kl_terms(tilted, log_reference).sum(axis=1, keepdims=True) <= radius
        low, high = np.where(within, middle, low), np.where(within, high, middle)
    return np.where(saturated, 0, np.exp(-middle[:, 0])), np.where(saturated[:, None], restricted, tilted)


def _lemma_2(
    gap: float, beta: float, log_worst: Floats, log_reference: Floats, pair: list[Floats]
) -> Identity:
    if not 0 < beta < math.inf:
        return Identity(Figure.null("it needs 0 < β < ∞, which this radius does not give"))

    def term(sign: int, measure: Floats, log_other: Floats) -> Figure:
        return Figure.exact(sign * beta * kl_terms(log_of(measure), log_other).sum())

    first, second = pair
    terms = {
        "p2_to_worst": term(1, second, log_worst),
        "p1_to_worst": term(-1, first, log_worst),
        "p2_to_reference": term(-1, second, log_reference),
        "p1_to_reference": term(1, first, log_reference),
    }
    return add_up(terms, Figure.exact(gap), float(beta), {"beta": float(beta)})
