"""Intervals as text. The numbers in one share a last place and a power of ten, and are rounded outwards."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

from genbound.notation.numbers import decimal, number


def with_ends(low: float, high: float, digits: int) -> str:
    """[low, high], to the second digit of its width, and to no more than `digits` figures."""
    least, most = decimal(low), decimal(high)
    if math.isinf(high - low) or least == most:
        return f"[{number(low, digits, 'down')}, {number(high, digits, 'up')}]"
    place = _last_place(most - least, max(-least, most), digits)
    ends = least.quantize(place, ROUND_FLOOR), most.quantize(place, ROUND_CEILING)
    (first, second), power = _in_one_notation(ends, digits)
    return f"[{first}, {second}]{power}"


def with_margin(value: float, low: float, high: float, digits: int) -> str:
    """The value ± a margin that covers both ends from the value as shown.

    A margin would give a size the wrong sign where it reaches past 0, so there the ends are written instead.
    """
    centre, least, most = map(decimal, (value, low, high))
    if math.isinf(high - low) or least == most:
        return with_ends(low, high, digits)
    place = _last_place(max(most - centre, centre - least), max(-least, most), digits)
    shown = centre.quantize(place)
    margin = max(most - shown, shown - least).quantize(place, ROUND_CEILING)
    if margin > abs(shown) and not low < 0 < high:
        return with_ends(low, high, digits)
    (first, second), power = _in_one_notation((shown, margin), digits)
    return f"({first} ± {second}){power}" if power else f"{first} ± {second}"


def _last_place(width: Decimal, size: Decimal, digits: int) -> Decimal:
    return Decimal(1).scaleb(max(width.adjusted() - 1, size.adjusted() - digits + 1))


def _in_one_notation(numbers: tuple[Decimal, Decimal], digits: int) -> tuple[list[str], str]:
    """Their texts, and the power of ten that follows both. The larger decides, as it would in `number`."""
    exponent = max(map(abs, numbers)).adjusted()
    if -3 <= exponent < max(digits, 4):
        exponent = 0
    texts = [f"{x.scaleb(-exponent):f}" if x else "0" for x in numbers]
    return texts, f"e{exponent:+03d}" if exponent else ""
