"""A loss table read as the decimals or fractions that its floats stand for.

1000000000.1 is off by 2e-8 as a float, and 0.9999999999999 by a three-thousandth of its distance from 1.
Read as whole numbers of one unit, such losses can be subtracted and added with no error at all. Where a
table has no such reading, its floats are used, and each is doubted by its last bit.
"""

from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from genbound.numerics import TIE, Floats

LARGEST_WHOLE = 2.0**53
"""Whole numbers up to this are exact in floating point."""

# Any decimal of 15 digits survives the trip through a float, and 10^22 is the last exact power of ten.
_DIGITS, _MOST_PLACES = 15, 22
_LARGEST_DENOMINATOR = 10**7
# Past this many units a float's last bits are so coarse that it may be whole by chance.
_MOST_FITTED_UNITS = 5e11
_FEW_ROUNDINGS = 2e-15
_FEW_BITS = 26


@dataclass(frozen=True, eq=False)
class LossReading:
    """Each loss, given in `floats`, is `units / scale` to within `doubt`."""

    floats: Floats
    units: Floats
    scale: float
    doubt: Floats

    @classmethod
    def of(cls, loss: Floats) -> "LossReading":
        return _as_decimals(loss) or _as_fractions(loss) or cls(loss, loss, 1.0, np.spacing(np.abs(loss)))

    @cached_property
    def is_whole_as_typed(self) -> bool:
        """Whether the units are whole, subtract with no error, and stand for what was typed.

        The reading moves a formula's results onto a fraction. Beside a penalty it may move a small loss by
        far more than that loss's own rounding; and it takes 1e-30 for 0 as it does 0.1 + 0.2 − 0.3.
        """
        loss, units = self.floats, self.units
        if not ((units == np.rint(units)) & (np.abs(units) <= LARGEST_WHOLE / 2)).all():
            return False
        if not self.doubt.any():
            return True
        is_near = np.abs(units / self.scale - loss) <= TIE * np.maximum(np.abs(loss), 1 / self.scale)
        is_fitted = is_near & (np.abs(units) <= _MOST_FITTED_UNITS)
        lost = np.unique(loss[(units == 0) & (loss != 0)])
        is_typed = (self.doubt == 0) | (loss == np.rint(loss)) | is_fitted
        return bool(is_typed.all()) and not (lost.size and _are_meant(lost, units[units != 0]))

    @cached_property
    def tie_reach(self) -> Floats:
        """How far from `units / scale` a loss may count, when ERM holds it against another row's."""
        if self.is_whole_as_typed:
            return np.zeros(self.floats.shape)
        return self.doubt + tie_margins(self.floats, least_size=1)

    @cached_property
    def above_row_least(self) -> Floats:
        """The table less each row's least loss, which is all that gaps and σ depend on."""
        differences: Floats = (self.units - self.units.min(axis=1, keepdims=True)) / self.scale
        return differences

    @cached_property
    def spreads(self) -> Floats:
        spreads: Floats = self.above_row_least.max(axis=1)
        return spreads

    @cached_property
    def gap_doubts(self) -> Floats:
        """How far each row's gaps may be off, by the doubt in its losses and by rounding in their sums."""
        return np.where(self.spreads > 0, 2 * self.doubt.max(axis=1) + 1e-15 * self.spreads, 0.0)

    @cached_property
    def range(self) -> float:
        return float(np.ptp(self.units) / self.scale)

    def rescaled(self, *, from_above: bool) -> Floats:
        """Each loss's distance from the least loss, or from the largest, as a share of the range."""
        end = self.units.max() if from_above else self.units.min()
        shares: Floats = np.abs(self.units - end) / (np.ptp(self.units) or 1)
        return shares


def _are_meant(tiny: Floats, others: Floats) -> bool:
    """Whether distinct losses that a reading takes for 0 are no remainders of a formula's cancelling.

    They were typed if they are short. Or the `others` are mere penalties: these are more, and have too many
    bits for differences of nearby floats.
    """
    has_few_bits = np.frexp(tiny)[0] * 2.0**_FEW_BITS % 1 == 0
    return bool(_short_decimals(tiny)) or (tiny.size > np.unique(others).size and not has_few_bits.any())


def tie_margins(rows: Floats, least_size: float = 0) -> Floats:
    """A few roundings of each row's largest loss, but never so many that a penalty swamps a small one."""
    sizes = np.abs(rows)
    by_row = _FEW_ROUNDINGS * sizes.max(axis=-1, keepdims=True)
    return np.asarray(np.minimum(by_row, TIE * np.maximum(sizes, least_size)))


def typed_numbers(values: Floats) -> list[Fraction] | None:
    """The decimals or fractions that were typed for these floats; None unless all have such a reading."""
    reading = LossReading.of(values[None])
    if reading.is_whole_as_typed:
        return [Fraction(int(units), int(reading.scale)) for units in reading.units[0].tolist()]
    decimals = _short_decimals(values)
    return None if decimals is None else list(map(Fraction, decimals))


def as_long_integers(values: Floats) -> NDArray[Any] | None:
    """Decimals as Python's integers, in one unit, whatever their sizes; None unless all are short."""
    if (decimals := _short_decimals(values)) is None:
        return None
    places = max(-int(decimal.as_tuple().exponent) for decimal in decimals)
    return np.array([int(decimal.scaleb(places)) for decimal in decimals], dtype=object)


def short_decimal(value: float) -> Decimal | None:
    """The decimal of up to 15 digits for which a float stands, if there is one."""
    return Decimal(text) if float(text := f"{value:.{_DIGITS}g}") == value else None


def _short_decimals(values: Floats) -> list[Decimal] | None:
    decimals = []
    for value in values.tolist():
        if (decimal := short_decimal(value)) is None:
            return None
        decimals.append(decimal)
    return decimals


def _as_decimals(loss: Floats) -> LossReading | None:
    """Takes as many places as the longest entry needs. An entry too large for them is left as it is."""
    if np.abs(loss).max() < 10**_DIGITS and (loss == np.rint(loss)).all():
        return LossReading(loss, loss, 1.0, np.zeros(loss.shape))
    places = 0
    while places <= _MOST_PLACES:
        scale = float(10**places)
        scaled = loss * scale
        fits = np.abs(scaled) < 10**_DIGITS
        units = np.where(fits, np.rint(scaled), scaled)
        unread = fits & (units / scale != loss)
        if not unread.any():
            is_exact = fits | ((loss == np.rint(loss)) & (np.abs(units) <= LARGEST_WHOLE))
            return LossReading(loss, units, scale, np.where(is_exact, 0.0, 2 * np.spacing(np.abs(loss))))
        written = Decimal(repr(float(loss.flat[unread.argmax()]))).as_tuple()
        if len(written.digits) > _DIGITS:
            break
        places = max(places + 1, -int(written.exponent))
    return None


def _as_fractions(loss: Floats) -> LossReading | None:
    """Finds a common denominator, such as that of thirds or of a formula on a grid.

    A formula's result is a few bits off its fraction, by the measure of the smallest row. It is moved onto
    the fraction, and doubted by as much as it moved. So is one that may meet its fraction by mere chance.
    """
    sizes = np.abs(loss).max(axis=1)
    smallest_row = float(sizes[sizes > 0].min())
    tolerance, scale = _FEW_ROUNDINGS * np.maximum(np.abs(loss), smallest_row), 1
    while scale * smallest_row < 10**_DIGITS:
        scaled = loss * scale
        units = np.where(tolerance * scale < 1e-3, np.rint(scaled), scaled)
        misses = np.abs(units / scale - loss)
        if not (unread := misses > tolerance).any():
            is_exact = (misses == 0) & (tolerance * scale**2 < 1e-3)
            return LossReading(
                loss, units, float(scale), np.where(is_exact, 0.0, misses + np.spacing(np.abs(loss)))
            )
        factor = (
            Fraction(float(scaled.flat[unread.argmax()])).limit_denominator(_LARGEST_DENOMINATOR).denominator
        )
        if factor == 1:
            break
        scale *= factor
    return None
