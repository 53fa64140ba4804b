"""Bounds on the gap averaged over the posterior, for most datasets."""

from functools import partial

from numpy import log, sqrt

from genbound.bounds.bound import Bound, Measures, NotApplicable
from genbound.bounds.sources import HD, PROVED_HERE, SUB_GAUSSIAN
from genbound.numerics import Floats

_bound = partial(
    Bound, family="pac-bayes", scenario="pac-bayes", proved=True, increasing=True, assumptions=SUB_GAUSSIAN
)


def corrected_tail(a: Measures, information: Floats) -> Floats:
    """The form that the authors' correction (IEEE JSAIT 2(3), 2021) gives to Cor. 3 and Cor. 5."""
    if a.n < 2:
        raise NotApplicable("it needs n ≥ 2")
    radius: Floats = a.radius(information + log(sqrt(a.n) / a.delta), n=a.n - 1)
    return radius


BOUNDS = (
    _bound(
        name="pac-bayes",
        needs=["divergence"],
        formula=lambda a: corrected_tail(a, a.divergence),
        statement="sqrt(2σ²/(n−1) · (D(S) + log(√n/δ)))",
        assumptions=f"{SUB_GAUSSIAN}; n ≥ 2",
        source=f"{HD}, Cor. 3, as its authors corrected it",
    ),
    _bound(
        name="pac-bayes-2020",
        needs=["divergence"],
        formula=lambda a: a.radius(a.divergence + log(1 / a.delta)),
        statement="r(D(S) + log 1/δ)",
        proved=False,
        source=f"{HD}, Cor. 3 as printed, which is false",
    ),
    _bound(
        name="pac-bayes-moment",
        needs=["divergence_moment"],
        tunes="m",
        formula=lambda a: a.radius(a.divergence_moment / (a.delta / 2) ** (1 / a.m) + log(2 / a.delta)),
        statement="r((E D^m)^(1/m)/(δ/2)^(1/m) + log 2/δ)",
        assumptions=f"{SUB_GAUSSIAN}; m ≥ 1",
        source=f"{HD}, Cor. 4",
    ),
    _bound(
        name="pac-bayes-shortfall",
        needs=["divergence_shortfall"],
        formula=lambda a: a.radius(a.divergence_shortfall + log(2 / a.delta)),
        statement="r(mean of D over its top δ of probability + log 2/δ)",
        source=PROVED_HERE,
    ),
)
