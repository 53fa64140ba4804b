"""A legend under a panel, in as few lines as its width allows."""

from collections.abc import Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.transforms import ScaledTranslation

_GAP = 0.03
_LABELS_WIDTH = 0.75
"""About what the vertical axis takes of a panel's room, in inches."""


def legend_below(panel: Axes, handles: Sequence[Artist], labels: Sequence[str], room: float) -> float:
    """Returns its height in inches. `room` is the width of the panel with its labels, which it has by now."""
    if not labels:
        return 0
    drawing = panel.figure
    for columns in range(min(len(labels), 6), 0, -1):
        legend = _legend(panel, handles, labels, columns)
        box = legend.get_window_extent()
        width, height = box.width / drawing.dpi, box.height / drawing.dpi
        if width <= room - 0.2:
            break
    axis = panel.xaxis.get_tightbbox()
    drop = _GAP + (panel.bbox.y0 - axis.y0) / drawing.dpi if axis else _GAP
    below = panel.transAxes + ScaledTranslation(0, -drop, drawing.dpi_scale_trans)
    # One that is wider than the panel reaches under the labels of its vertical axis.
    is_narrow = width <= room - _LABELS_WIDTH
    legend.set_loc("upper center" if is_narrow else "upper right")
    legend.set_bbox_to_anchor((0.5 if is_narrow else 1, 0), below)
    # The layout would shrink a panel to its legend's overhang, so a blank reserves the height instead.
    legend.set_in_layout(False)
    offset = 0, -72 * (drop + height)
    panel.annotate(" ", (0.5, 0), offset, xycoords="axes fraction", textcoords="offset points", va="bottom")
    return height


def _legend(panel: Axes, handles: Sequence[Artist], labels: Sequence[str], columns: int) -> Legend:
    legend = panel.legend(handles, ["·"] * len(labels), ncols=columns, loc="upper center", borderaxespad=0)
    # Set afterwards, since matplotlib may drop an entry whose label starts with an underscore.
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)
    return legend
