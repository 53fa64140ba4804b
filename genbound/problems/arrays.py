"""Users' lists and arrays, checked and frozen."""

import numpy as np
from numpy.typing import ArrayLike

from genbound.errors import InputError
from genbound.numerics import Floats

SUM_TOLERANCE = 1e-6


def numbers(values: ArrayLike, key: str, dimensions: int) -> Floats:
    """A read-only copy of `values`, refused unless it is a full array of finite numbers."""
    shape = {1: "a list of numbers", 2: "a table of numbers with rows of one length"}.get(
        dimensions, "a list of square tables of one size"
    )
    try:
        array = np.array(values, dtype=np.float64)
    except (TypeError, ValueError):
        array = np.empty(0)
    if array.ndim != dimensions or not array.size:
        raise InputError(f"this is not {shape}", f"Give {shape}.", key)
    if not np.isfinite(array).all():
        raise InputError("it holds NaN or infinity", "Give finite numbers.", key)
    array.flags.writeable = False
    return array


def distribution(values: ArrayLike, key: str, dimensions: int = 1) -> Floats:
    """Probabilities along the last axis, renormalised if they miss 1 by no more than rounding would."""
    array = numbers(values, key, dimensions)
    if (array < 0).any():
        raise InputError(f"the probability {array.min():g} is negative", "Give numbers from 0 to 1.", key)
    totals = array.sum(axis=-1, keepdims=True)
    worst = totals.flat[np.abs(totals - 1).argmax()]
    if abs(worst - 1) > SUM_TOLERANCE * (1 + 1e-9):
        raise InputError(
            f"the probabilities sum to {worst:.9g}, not 1",
            "Make them sum to 1; fractions such as 1/3 and percentages such as 25% may be used.",
            key,
        )
    normalised: Floats = array / totals
    normalised.flags.writeable = False
    return normalised
