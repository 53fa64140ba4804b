"""A sweep as curves: a column of panels per scenario, and a row for each value of any further keys."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing
from matplotlib.lines import Line2D

from genbound.render.plots import looks
from genbound.render.plots.page import LINE_HEIGHT, PANEL_WIDTH, page
from genbound.render.plots.scales import Extent, key_label, place_key
from genbound.render.views.figures import truth_of
from genbound.render.views.sweep import Results
from genbound.results.report import BoundResult, Figure, Scenario
from genbound.studies.sweep.grid import Point

_MISSING = Figure.null("the point failed")
_MOST_MARKERS = 16
_HALF_LEGEND = 16
"""The length of a label that leaves room for a second column."""


class _Curve(NamedTuple):
    label: str
    look: looks.Look
    figures: Mapping[Point, Figure]


class _Column:
    """One scenario's truth and bounds, on one scale."""

    def __init__(self, results: Results, scenario: Scenario, bounds: dict[str, BoundResult]) -> None:
        reports = results.reports.items()
        self.scenario = scenario
        self.curves = [_Curve("truth", looks.TRUTH, {p: truth_of(report, scenario) for p, report in reports})]
        for name, look in looks.looks_of(bounds).items():
            figures = {point: report.bounds[name].figure for point, report in reports}
            absent = " (n/a)" * all(figure.value is None for figure in figures.values())
            self.curves.append(_Curve(looks.label_of(name, bounds[name]) + absent, look, figures))
        self.figures = [figure for curve in self.curves for figure in curve.figures.values()]
        self.extent = Extent.of((figure.value for figure in self.figures), results.least_scale)
        fits = max(len(curve.label) for curve in self.curves) <= _HALF_LEGEND
        self.legend_columns = 2 if fits and len(self.curves) > 3 else 1

    def draw(self, panel: Axes, places: Mapping[Point, float]) -> None:
        xs = list(places.values())
        # Failed points and nulls keep their places on the axis.
        panel.update_datalim([(x, 1) for x in xs])
        self.extent.apply(panel, "y")
        for turn, curve in enumerate(self.curves):
            figures = [curve.figures.get(point, _MISSING) for point in places]
            _draw_curve(panel, xs, figures, curve.look, self.extent, turn)
        panel.autoscale(axis="x")
        panel.set_ylabel(looks.QUANTITIES[self.scenario])
        panel.grid()

    def draw_legend(self, panel: Axes) -> None:
        panel.axis("off")
        legend = panel.legend(
            [Line2D([], [], **curve.look) for curve in self.curves],
            ["·"] * len(self.curves),
            loc="upper right" if self.legend_columns > 1 else "upper left",
            ncols=self.legend_columns,
        )
        legend.set_in_layout(False)
        # Set afterwards, since matplotlib may drop an entry whose label starts with an underscore.
        for text, curve in zip(legend.get_texts(), self.curves, strict=True):
            text.set_text(curve.label)


def curves(results: Results, along: int) -> Drawing:
    """`along` is the position of the key that goes on the horizontal axis."""
    axes, shown = results.grid.axes, results.bounds()
    others = [axis for index, axis in enumerate(axes) if index != along]
    rows = list(itertools.product(*(axis.values for axis in others)))
    columns = [_Column(results, scenario, bounds) for scenario, bounds in shown.items()]
    notes = [
        *looks.bound_notes(bound for bounds in shown.values() for bound in bounds.values()),
        *looks.band_notes(figure for column in columns for figure in column.figures),
        *_edge_notes(columns),
    ]
    legend_lines = max(math.ceil(len(column.curves) / column.legend_columns) for column in columns)
    heights = [*[2.3 if len(rows) == 1 else 1.6] * len(rows), LINE_HEIGHT * legend_lines]
    height = sum(heights) + 0.6 * len(rows) + 0.45
    drawing = page(max(PANEL_WIDTH * len(columns), 4), height, results.common(), notes)
    panels = drawing.subplots(len(heights), len(columns), squeeze=False, height_ratios=heights)
    for column, (*stack, key) in zip(columns, panels.T, strict=True):
        for panel, row in zip(stack, rows, strict=True):
            places = place_key(panel, axes[along])
            column.draw(panel, {(*row[:along], value, *row[along:]): x for value, x in places.items()})
            fixed = ", ".join(f"{key_label(a.key)} = {a.values[v]}" for a, v in zip(others, row, strict=True))
            heading = results.title(column.scenario) if panel is stack[0] else ""
            panel.set_title(f"{heading}\n{fixed}".strip())
        stack[-1].set_xlabel(key_label(axes[along].key))
        column.draw_legend(key)
    return drawing


def _edge_notes(columns: Sequence[_Column]) -> list[str]:
    values = [(figure.value, column.extent) for column in columns for figure in column.figures]
    known = [(value, extent) for value, extent in values if value is not None]
    notes = {
        "△ Infinite.": any(value > extent.high for value, extent in known),
        "▽ Zero, or below the axis.": any(value < extent.low for value, extent in known),
        "A curve stops where it has no value.": len(known) < len(values),
    }
    return [note for note, applies in notes.items() if applies]


def _draw_curve(
    panel: Axes, xs: list[float], figures: list[Figure], look: looks.Look, extent: Extent, turn: int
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
            nested: looks.Look = look | {
                "marker": marker,
                "linestyle": "",
                "markersize": min(4 + 2 * turn, 12),
            }
            panel.plot(beyond, [edge] * len(beyond), **nested, clip_on=False)
    if any(figure.kind != "exact" for figure in figures):
        lows, highs = (
            [math.nan if figure.value is None else extent.clipped(getattr(figure, end)) for figure in figures]
            for end in ("low", "high")
        )
        panel.fill_between(xs, lows, highs, color=colour, alpha=looks.BAND_OPACITY, linewidth=0)
        for index in alone:
            panel.vlines(xs[index], lows[index], highs[index], color=colour, alpha=0.4, linewidth=2)
