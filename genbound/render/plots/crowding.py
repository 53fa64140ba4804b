"""Mends labels that collide, which shows only once the panels have their sizes."""

import itertools
import math

from matplotlib import ticker
from matplotlib.axis import Axis
from matplotlib.figure import Figure as Drawing
from matplotlib.transforms import Bbox


def relieve_crowding(drawing: Drawing) -> None:
    if layout := drawing.get_layout_engine():
        layout.execute(drawing)
    for panel in drawing.axes:
        _thin_ticks(panel.xaxis, drawing.dpi)
        # The inverted axis is that of a comparison, where each row needs its name.
        if not panel.yaxis_inverted():
            _thin_ticks(panel.yaxis, drawing.dpi)
        if panel.yaxis.label.get_window_extent().height > panel.bbox.height:
            panel.set_ylabel(panel.get_ylabel().replace("quantile of ", "quantile of\n"))


def _thin_ticks(axis: Axis, dpi: float) -> None:
    """Keeps all ticks, or else the powers of ten, or else every second, every third and so on."""
    low, high = axis.get_view_interval()
    boxes = {
        float(place): label.get_window_extent().padded(0.2 * float(label.get_fontsize()) * dpi / 72)
        for place, label in zip(axis.get_majorticklocs(), axis.get_majorticklabels(), strict=False)
        if low <= place <= high
    }
    places = list(boxes)
    decades = [x for x in places if axis.get_scale() == "log" and math.isclose(x, 10 ** round(math.log10(x)))]
    choices = [places, decades, *(places[::stride] for stride in range(2, len(places)))]
    kept = next((each for each in choices if len(each) > 1 and _apart([boxes[x] for x in each])), places)
    if kept != places:
        axis.set_major_locator(ticker.FixedLocator(kept))


def _apart(boxes: list[Bbox]) -> bool:
    return not any(first.overlaps(second) for first, second in itertools.pairwise(boxes))
