"""The one place where a bound's formula is called. It is anyone's code, so no fault of it may escape."""

import math
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any, cast

import numpy as np

from genbound.bounds.bound import LAWS, Bound, InfiniteConstant, Measures, NotApplicable
from genbound.errors import InputError
from genbound.numerics import Floats
from genbound.settings import Settings

ORDERS = {"m": (1, 2, 3, 4, 6, 8, 16, math.inf), "alpha": (1.25, 1.5, 2, 4, 8, 16, math.inf)}


class NoValue(Exception):
    """A bound has no value, for the reason in the text. It is `broken` if that is its formula's fault."""

    def __init__(self, reason: str, *, broken: bool = False) -> None:
        super().__init__(reason)
        self.broken = broken


class Unmet(NoValue):
    """The bound assumes a σ, a range or a number of hypotheses that the problem does not have."""


def call(bound: Bound, values: Mapping[str, object], shape: tuple[int, ...] = ()) -> Floats:
    """The formula at `values`, which are floats or arrays, as an array of `shape` that holds no NaN."""
    assert callable(bound.formula), "an Expression is evaluated, not called"
    return _guarded(bound.formula, values, shape)


def constant(name: str, values: Mapping[str, object]) -> Floats:
    """One of the problem's constants, with the NoValue that a formula would get for reading it."""
    return _guarded(attrgetter(name), values, np.shape(cast(Any, values.get(name))))


def _guarded(
    formula: Callable[[Measures], Any], values: Mapping[str, object], shape: tuple[int, ...]
) -> Floats:
    try:
        with np.errstate(all="ignore"):
            result = np.asarray(formula(Measures(values)))
        if result.dtype.kind not in "fiu":
            raise TypeError(f"the formula returned {result.item()!r}, not a number")
        if result.shape != shape:
            result = np.broadcast_to(result, shape)
    except InfiniteConstant as reason:
        raise Unmet(str(reason)) from None
    except NotApplicable as reason:
        raise NoValue(str(reason) or "it does not apply to this problem") from None
    except (Exception, SystemExit) as error:
        if isinstance(error, InputError) and LAWS in values:
            # The problem has no table, or too many datasets, and neither is the formula's fault.
            raise NoValue(error.faults[0].message) from None
        raise NoValue(f"its formula raised {type(error).__name__}: {error}", broken=True) from error
    return without_nan(result.astype(np.float64, copy=False))


def without_nan(result: Floats) -> Floats:
    if np.isnan(result).any() if result.ndim else math.isnan(result):
        raise NoValue("its formula gave NaN", broken=True)
    return result


def unmet_assumption(bound: Bound, constants: Mapping[str, object]) -> Unmet | None:
    """Found by trying the formula on stand-ins for its measures, so it needs no engine."""
    if math.inf in constants.values() and LAWS not in bound.needs:
        varying = {measure.name: np.full(1, 0.5) for measure in bound.varying}
        # With a stand-in for n too, a formula that needs n ≥ 2 goes on to read its σ.
        values = {**dict.fromkeys(bound.needs, 0.5), **varying, **constants, "n": 2}
        try:
            call(bound, values, (1,) if varying else ())
        except NoValue as trouble:
            return trouble if isinstance(trouble, Unmet) else None
    return None


def shown_orders(settings: Settings) -> dict[str, float]:
    return {"m": settings.m or 2, "alpha": settings.alpha or 2}


def order_choices(bound: Bound, settings: Settings) -> list[dict[str, float]]:
    """The m and α among which a bound takes its best. They do not depend on the data, so that is free."""
    shown = shown_orders(settings)
    if bound.tunes is None or bound.data_dependent or getattr(settings, bound.tunes) is not None:
        return [shown]
    return [shown | {bound.tunes: order} for order in ORDERS[bound.tunes]]
