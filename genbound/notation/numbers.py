"""A number to so many significant figures."""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Literal

Direction = Literal["nearest", "up", "down"]
_ROUNDING = {"nearest": ROUND_HALF_EVEN, "up": ROUND_CEILING, "down": ROUND_FLOOR}


def decimal(value: float) -> Decimal:
    """`value` to 14 digits, which keeps 0.30000000000000004 from being rounded up to 0.3001."""
    return Decimal(f"{value:.14g}")


def number(value: float, digits: int = 4, direction: Direction = "nearest") -> str:
    """`value` to `digits` significant figures."""
    if value == 0 or not math.isfinite(value):
        return {math.inf: "∞", -math.inf: "-∞"}.get(value, f"{abs(value):g}")
    rounded = float(Context(digits, _ROUNDING[direction]).create_decimal(decimal(value)))
    if not 1e-3 <= abs(rounded) < 10 ** max(digits, 4):
        return f"{rounded:.{digits - 1}e}"
    return f"{rounded:.{max(0, digits - 1 - math.floor(math.log10(abs(rounded))))}f}"
