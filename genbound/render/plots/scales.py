"""Chooses and labels axes, for values that may be zero, negative or infinite."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from genbound.render.plots.lettering import fitted, font_of
from genbound.studies.sweep.grid import SweptKey

_LOG_RATIO = 5
"""The spread past which values get a logarithmic axis."""
_MOST_DECADES = 9
"""Further below the largest value lies rounding noise, or nothing that a reader could compare with it."""
_ROUNDING = 1e-13
_MOST_TICKS = 12
_SYMBOLS = {"delta": "δ", "sigma": "σ", "alpha": "α"}
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def key_label(key: str) -> str:
    return _SYMBOLS.get(key) or fitted(key.removeprefix("parameters."), font_of("axes.labelsize"), 2.2)


def tick_text(value: float, _: object = None) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if value == 0 or 1e-3 <= abs(value) < 1e4:
        return f"{value:g}".replace("-", "−")
    mantissa, exponent = f"{abs(value):.5e}".split("e")
    factor = f"{float(mantissa):g}×".removeprefix("1×")
    return f"{'−' if value < 0 else ''}{factor}10{str(int(exponent)).translate(_RAISED)}"


def label_logarithmic(axis: Axis, low: float, high: float) -> None:
    decades = math.log10(high) - math.log10(low)
    steps = (1, 1.5, 2, 3, 4, 6) if decades < 0.8 else (1, 2, 5) if decades < 2.3 else (1,)
    axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=7))
    axis.set_major_formatter(tick_text)
    axis.set_minor_formatter(ticker.NullFormatter())


@dataclass(frozen=True)
class Extent:
    """The range of the axis on which figures are read. What lies outside it is drawn at its edge."""

    low: float
    high: float
    is_logarithmic: bool

    @classmethod
    def of(cls, values: Iterable[float | None], sigma: float, ratio: float = _LOG_RATIO) -> "Extent":
        """Mere rounding beside `sigma` is not magnified, lest a bound of 0 seem below a truth of 0."""
        values = list(values)
        # What is infinite is drawn at the top edge, clear of the rest.
        headroom = 2.5 if math.inf in values else 1
        finite = [v for v in values if v is not None and _ROUNDING * sigma < abs(v) < math.inf]
        largest = min(max(finite, default=0.0), 1e300)
        positive = [value for value in finite if value > largest / 10**_MOST_DECADES and value > 0]
        if positive and largest > ratio * min(positive):
            margin = min((largest / min(positive)) ** 0.06, 4)
            return cls(min(positive) / margin, largest * margin**headroom, True)
        least, most = max(min([0.0, *finite]), -1e300), largest if largest > 0 else sigma or 1.0
        return cls(1.05 * least, 1.07**headroom * most, False)

    def clipped(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def apply(self, panel: Axes, side: str) -> None:
        panel.set(**{f"{side}scale": "log" if self.is_logarithmic else "linear"})
        panel.set(**{f"{side}lim": (self.low, self.high)})
        if self.is_logarithmic:
            label_logarithmic(getattr(panel, f"{side}axis"), self.low, self.high)


def label_by_rank(axis: Axis, values: list[float]) -> None:
    """For values that stand evenly spaced at 0, 1, 2 and so on."""
    texts = [tick_text(value) for value in values]
    stride = math.ceil(len(texts) / _MOST_TICKS)
    shown = range(len(values) - 1, -1, -stride)[::-1]
    axis.set_ticks(shown)
    axis.set_major_formatter(lambda rank, _: texts[round(rank)])


def place_key(panel: Axes, axis: SweptKey) -> dict[float, float]:
    """Sets up the horizontal axis, and gives the position of each value on it, in rising order."""
    values = sorted(axis.values)
    positive = [value for value in values if value > 0]
    if not all(map(math.isfinite, values)) or len(values) == 1:
        label_by_rank(panel.xaxis, values)
        return {value: rank for rank, value in enumerate(values)}
    spread = positive[-1] / positive[0] if positive else 1
    # A rate in n is a slope on logarithmic axes, however the values were spaced.
    is_geometric = spread >= 8 and (axis.key == "n" or median(positive) < 0.4 * positive[-1])
    if is_geometric and values[0] > 0:
        panel.set_xscale("log")
        label_logarithmic(panel.xaxis, values[0], values[-1])
    elif is_geometric and values[0] == 0 and spread >= 50:
        panel.set_xscale("symlog", linthresh=10 ** math.floor(math.log10(positive[0])), linscale=0.7)
        panel.xaxis.set_major_formatter(tick_text)
        panel.locator_params(axis="x", numticks=6)
    else:
        is_whole = all(value % 1 == 0 for value in values)
        panel.xaxis.set_major_locator(ticker.MaxNLocator(6, steps=[1, 2, 5, 10], integer=is_whole))
    return {value: value for value in values}
