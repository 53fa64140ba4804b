"""One curve of a sweep, with its band and its values beyond the axis."""

import math
from collections.abc import Iterable, Sequence

from matplotlib import rcParams
from matplotlib.axes import Axes

from genbound.render.plots.looks import BAND_OPACITY, Look
from genbound.render.plots.scales import Extent
from genbound.results.report import Figure

_MOST_MARKERS = 14


def draw_curve(
    panel: Axes, xs: Sequence[float], figures: Sequence[Figure], look: Look, extent: Extent, turn: int
) -> None:
    """`turn` staggers the markers of curves that have too many points to mark them all."""
    colour = look["color"]
    values = [math.nan if figure.value is None else figure.value for figure in figures]
    inside = [value if extent.low <= value <= extent.high else math.nan for value in values]
    # A point with no neighbour has no line and a band of no width, so it needs its marker and a bar.
    linked = [False, *(not math.isnan(value) for value in inside), False]
    alone = [index for index in range(len(xs)) if not linked[index] and not linked[index + 2]]
    stride = math.ceil(len(xs) / _MOST_MARKERS)
    marked = sorted({*range(turn % stride, len(xs), stride), *alone})
    panel.plot(xs, inside, **look, markevery=marked, clip_on=False)
    for marker, edge in (("^", extent.high), ("v", extent.low)):
        if beyond := [x for x, y in zip(xs, values, strict=True) if y != edge == extent.clipped(y)]:
            # Each curve's triangle is larger than the last, so that all show where several meet.
            earlier = sum(line.get_marker() == marker for line in panel.lines)
            size = rcParams["lines.markersize"] * min(1.1 + 0.45 * earlier, 2.4)
            nested: Look = look | {"marker": marker, "linestyle": "", "markersize": size, "zorder": 3}
            panel.plot(beyond, [edge] * len(beyond), **nested, clip_on=False)
    if any(figure.kind != "exact" for figure in figures):
        lows, highs = (
            [math.nan if figure.value is None else extent.clipped(getattr(figure, end)) for figure in figures]
            for end in ("low", "high")
        )
        panel.fill_between(xs, lows, highs, color=colour, alpha=BAND_OPACITY, linewidth=0)
        for index in alone:
            panel.vlines(xs[index], lows[index], highs[index], color=colour, alpha=0.4, linewidth=2)


def edge_notes(drawn: Iterable[tuple[Figure, Extent]]) -> list[str]:
    values = [(figure.value, extent) for figure, extent in drawn]
    known = [(value, extent) for value, extent in values if value is not None]
    notes = {
        "△ Infinite.": any(value > extent.high for value, extent in known),
        "▽ Zero, or below the axis.": any(value < extent.low for value, extent in known),
        "A curve stops where it has no value.": len(known) < len(values),
    }
    return [note for note, applies in notes.items() if applies]
