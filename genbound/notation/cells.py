"""Figures as table cells that show at a glance whether they are exact, enclosed or estimated."""

import math
from collections.abc import Iterable
from typing import Protocol

from genbound.notation.intervals import with_ends, with_margin
from genbound.notation.numbers import number

NOISE = 1e-14

_LEGENDS = {
    "enclosure": "A figure in [ ] surely lies between two ends; if they round alike, one is shown.",
    "confidence": "A figure with ~ is estimated from samples, and its range has 99% confidence.",
}


class Known(Protocol):
    """What a cell reads of a Figure."""

    @property
    def value(self) -> float | None: ...
    @property
    def low(self) -> float: ...
    @property
    def high(self) -> float: ...
    @property
    def kind(self) -> str: ...
    @property
    def rounding(self) -> float: ...


def plain(value: float, digits: int = 4, scale: float = 0, rounding: float = 0) -> str:
    """`value` without the digits that its `rounding` error reaches.

    Nor does it keep those that are noise in any calculation with numbers of size `scale`.
    """
    if rounding and abs(value) <= rounding:
        return "≈ 0"
    if 0 < abs(value) < 10**digits * NOISE * scale:
        digits = math.floor(math.log10(abs(value) / (NOISE * scale))) + 1
    if rounding and math.isfinite(value):
        digits = min(digits, math.floor(math.log10(abs(value))) - math.floor(math.log10(rounding)))
    return number(value, digits) if digits > 0 else "≈ 0"


def cell(figure: Known, digits: int = 4, *, upper_only: bool = False, scale: float = 0) -> str:
    if figure.value is None:
        return "n/a"
    if figure.kind == "exact":
        return plain(figure.value, digits, scale, figure.rounding)
    high, ends_agree = (
        number(figure.high, digits, "up"),
        number(figure.low, digits) == number(figure.high, digits),
    )
    if figure.kind == "enclosure":
        if ends_agree:
            return f"[{number(figure.high, digits)}]"
        return f"[≤ {high}]" if upper_only else with_ends(figure.low, figure.high, digits)
    if ends_agree:
        return f"~{number(figure.high, digits)}"
    if upper_only or (figure.value == figure.high and figure.low >= 0):
        return f"~≤ {high}"
    return f"~{with_margin(figure.value, figure.low, figure.high, digits)}"


def legends(figures: Iterable[Known]) -> list[str]:
    kinds = {figure.kind for figure in figures}
    return [text for kind, text in _LEGENDS.items() if kind in kinds]
