"""Adds an identity's terms up and holds the sum against the error computed directly."""

import math
from collections.abc import Mapping

from genbound.results.report import Figure, Identity, weakest

_ROUNDING = 4e-15
# An enclosed sum is said to hold if it meets the error's own enclosure and both are at most this wide.
_NARROW = 1e-5


def scaled(figure: Figure, factor: float) -> Figure:
    if figure.value is None:
        return figure
    return Figure.between(figure.low * factor, figure.high * factor, figure.kind, figure.value * factor)


def add_up(
    terms: Mapping[str, Figure],
    truth: Figure,
    factor: float,
    parameters: Mapping[str, float],
    *,
    as_printed: bool = False,
) -> Identity:
    """`terms` are divergences that were multiplied by ±`factor`, which magnifies their rounding."""
    terms = {name: term.or_null() for name, term in terms.items()}
    total = _total(terms, factor)
    if total.value is None or truth.value is None:
        return Identity(total, terms, as_printed=as_printed, parameters=parameters)
    tolerance = 1e-12 + 1e-9 * abs(truth.value)
    meets = total.low - tolerance <= truth.high and truth.low <= total.high + tolerance
    width = max(total.high - total.low, truth.high - truth.low) if meets else 0
    holds = meets if width <= tolerance + _NARROW * abs(truth.value) else None
    return Identity(total, terms, total.value - truth.value, holds, as_printed, parameters)


def _total(terms: Mapping[str, Figure], factor: float) -> Figure:
    values: dict[str, float] = {}
    for name, term in terms.items():
        if term.value is None:
            return Figure.null(term.reason)
        values[name] = term.value
    infinite = [name for name, value in values.items() if math.isinf(value)]
    if len({values[name] for name in infinite}) > 1:
        return Figure.null(f"it reads ∞ − ∞, since {' and '.join(infinite)} are infinite")
    if infinite:
        reason = f"{infinite[0]} is infinite, since some data rule out a hypothesis that is possible"
        return Figure(values[infinite[0]], values[infinite[0]], values[infinite[0]], reason=reason)
    total, rounding = math.fsum(values.values()), _ROUNDING * (sum(map(abs, values.values())) + factor)
    kind = weakest(term.kind for term in terms.values())
    if kind == "exact":
        return Figure.rounded(total, rounding)
    low, high = sum(term.low for term in terms.values()), sum(term.high for term in terms.values())
    return Figure.between(low - rounding, high + rounding, kind, total)
