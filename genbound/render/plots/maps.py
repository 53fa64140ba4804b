"""A fine grid of two keys as heat maps: for each scenario, the truth above its tightest bound."""

import math

import numpy as np
from matplotlib import colormaps, colors, rcParams
from matplotlib.figure import Figure as Drawing

from genbound.render.plots.curves import worth_drawing
from genbound.render.plots.looks import QUANTITIES, bound_notes, fitting_facts, label_of
from genbound.render.plots.page import PANEL_WIDTH, Page
from genbound.render.plots.scales import Extent, key_label, label_by_rank, label_logarithmic
from genbound.render.plots.style import font_scale
from genbound.render.views.comparison import assumption_notes
from genbound.render.views.figures import truth_of
from genbound.render.views.sweep import Results
from genbound.results.report import Figure, Report, Scenario


def maps(results: Results, page: Page, along: int, across: int) -> Drawing:
    axes, shown = results.grid.axes, worth_drawing(results)
    xs, ys = sorted(axes[along].values), sorted(axes[across].values)
    reports = {(point[along], point[across]): report for point, report in results.reports.items()}
    notes = [
        "Each cell is one point.",
        "The two maps of a scenario share their colours.",
    ]
    bounds = [bound for report in reports.values() for bound in report.bounds.values()]
    if any(bound.figure.kind != "exact" for bound in bounds):
        notes.append("Some figures are enclosed or estimated: the table has their intervals.")
    lone = {s: name for s, kinds in shown.items() for name in kinds if len(kinds) == 1 and results.show_all}
    values = {
        scenario: [
            {place: truth_of(report, scenario).value for place, report in reports.items()},
            {place: _bound(report, scenario, lone.get(scenario)).value for place, report in reports.items()},
        ]
        for scenario in shown
    }
    drawn = (layer.get((x, y)) for layers in values.values() for layer in layers for x in xs for y in ys)
    if any(value is None or math.isinf(value) for value in drawn):
        notes.append("Grey: no finite value.")
    notes += bound_notes(shown[scenario][name] for scenario, name in lone.items())
    notes += assumption_notes(results.never_applying(), next(iter(reports.values())).sigma)
    drawing = page.blank(
        max((PANEL_WIDTH + 0.3) * len(shown), 4), fitting_facts(results.common(), shown), notes
    )
    abreast = len(shown) if page.holds_abreast(len(shown)) else 1
    stacked, room = len(shown) // abreast, drawing.get_figwidth() / abreast
    labels = 2 * font_scale()
    page.make_room(drawing, stacked * (labels + min(room, 3)), stacked * (labels + 1.4))
    panels = drawing.subplots(2 * stacked, abreast, squeeze=False)
    for (scenario, kinds), column in zip(shown.items(), panels.T.reshape(len(shown), 2), strict=True):
        only = lone.get(scenario)
        layers = values[scenario]
        extent = Extent.of((value for layer in layers for value in layer.values()), results.least_scale)
        norm = (colors.LogNorm if extent.is_logarithmic else colors.Normalize)(extent.low, extent.high)
        titles = (
            f"{results.title(scenario)}\ntruth",
            label_of(only, kinds[only], room - 0.9, "axes.titlesize") if only else "tightest proved bound",
        )
        for panel, layer, title in zip(column, layers, titles, strict=True):
            cells = np.array([[layer.get((x, y)) for x in xs] for y in ys], dtype=np.float64)
            cells = np.where(np.isfinite(cells), cells.clip(extent.low, extent.high), math.nan)
            palette = colormaps[rcParams["image.cmap"]].with_extremes(bad="0.8")
            image = panel.imshow(cells, palette, norm, aspect="auto", origin="lower", interpolation="none")
            panel.grid(False)
            label_by_rank(panel.xaxis, xs)
            label_by_rank(panel.yaxis, ys)
            panel.set(title=title, xlabel=key_label(axes[along].key), ylabel=key_label(axes[across].key))
        is_cut = any(value is not None and value < extent.low for layer in layers for value in layer.values())
        bar = drawing.colorbar(
            image,
            ax=column,
            location="bottom",
            label=QUANTITIES[scenario],
            extend="min" if is_cut else "neither",
        )
        if extent.is_logarithmic:
            label_logarithmic(bar.ax.xaxis, extent.low, extent.high)
    return drawing


def _bound(report: Report, scenario: Scenario, only: str | None) -> Figure:
    name = only or report.tightest(scenario)
    return report.bounds[name].figure if name else Figure.null("no bound is proved and the same for all data")
