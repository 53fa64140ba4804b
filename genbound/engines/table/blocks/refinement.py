"""Zooms in on the bins that matter to a question about a tail, until its answer is known."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from genbound.engines.table.blocks.context import Context
from genbound.engines.table.blocks.histogram import Histogram, Statistic, Zoom
from genbound.engines.table.blocks.plan import Plan
from genbound.engines.tails.law import TailLaw, in_bin
from genbound.engines.tails.measures import Bracket
from genbound.numerics import Floats
from genbound.numerics.span import Span

SHARED_DELTA = 1e-4
"""Every δ above this uses the same first histogram, so that a sweep over δ makes it once."""

_MOST_ZOOMS = 12


class Located(NamedTuple):
    """What the bins tell of an answer."""

    bracket: Bracket
    at: float = np.nan
    """The value of the statistic that gives its upper end."""

    @property
    def span(self) -> Span:
        span = self.bracket.span
        return Span(span.low.squeeze(), span.value.squeeze(), span.high.squeeze())


@dataclass(frozen=True)
class Tail:
    """A statistic, the window of its first histogram, and a `floor` and a `ceiling` on its values."""

    statistic: Statistic
    low: ArrayLike
    high: ArrayLike
    floor: float
    ceiling: float


def law_in(
    context: Context, tail: Tail, low: Floats, high: Floats, delta: float, *, keeps_atoms: bool = False
) -> Plan[TailLaw]:
    """The statistic's law, in detail from `low` to `high`. A problem of few cells always keeps its atoms."""
    few, bins = context.has_few_cells, context.budgets.bins
    # Together such cells cannot move a tail of δ by its last digit, and far from the mode most are such.
    weightless = 1e-16 * min(delta, SHARED_DELTA) / (context.datasets * context.alphabet.hypotheses)
    count = 16 if few else max(16, min(bins, 4 * bins // len(low)))
    window = tail.statistic, tuple(low), tuple(high), count, weightless
    if few or keeps_atoms:
        zoom = Zoom(*window, context.budgets.atoms)
        return zoom.law((yield from context.need(zoom)), tail.floor, tail.ceiling)
    histogram = Histogram(*window)
    return histogram.law((yield from context.need(histogram)), tail.floor, tail.ceiling)


def zoom_in(
    context: Context, tail: Tail, locate: Callable[[TailLaw], Located], delta: float, tolerance: float
) -> Plan[Located]:
    """Bins the tail, locates the answer, and bins the window that it lies in again, until its ends meet.

    Should the zooms run out, the bracket is still valid, and is reported as an enclosure.
    """
    low, high = (np.array(end, dtype=np.float64, ndmin=1) for end in (tail.low, tail.high))
    for zoom in range(_MOST_ZOOMS):
        law = yield from law_in(context, tail, low, high, delta, keeps_atoms=zoom > 0)
        found = locate(law)
        span = found.span
        if span.high == span.low or span.high - span.low <= tolerance:
            break
        # Rounding may have put a value on a bin's edge into its neighbour.
        margin = 1e-15 * (np.abs(low) + np.abs(high))
        low = np.maximum(in_bin(law.bottom, found.bracket.last) - margin, tail.low)
        high = in_bin(law.top, found.bracket.first) + margin
    return found
