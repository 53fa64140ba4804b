"""One report: a panel per scenario, in which each bound is a stem from the truth."""

from collections.abc import Collection

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Drawing

from genbound.render.plots.looks import (
    BAND_OPACITY,
    BLUE,
    QUANTITIES,
    VERMILION,
    band_notes,
    bound_notes,
    label_of,
)
from genbound.render.plots.page import GREY, page
from genbound.render.plots.scales import Extent
from genbound.render.views.comparison import assumption_notes, ranked
from genbound.render.views.figures import cell, heading, scenario_title, truth_of
from genbound.results.report import SCENARIOS, Figure, Report

_ROW_HEIGHT = 0.2


def comparison(report: Report, shown: Collection[str]) -> Drawing:
    names = {s: [name for name in ranked(report, s) if name in shown] for s in SCENARIOS}
    idle = {name: bound for name, bound in report.bounds.items() if name in shown and bound.assumption_fails}
    names = {
        scenario: [name for name in each if name not in idle] for scenario, each in names.items() if each
    }
    truths = {scenario: truth_of(report, scenario) for scenario in names}
    bounds = [report.bounds[name] for name in shown if name not in idle]
    figures = [*truths.values(), *(bound.figure for bound in bounds)]
    heights = [_ROW_HEIGHT * (len(each) + 1.2) for each in names.values()]
    notes = [*assumption_notes(idle, report.sigma), *bound_notes(bounds), *band_notes(figures)]
    drawing = page(6, sum(heights) + 0.72 * len(names) + 0.2, heading(report), notes)
    panels = drawing.subplots(len(names), squeeze=False, height_ratios=heights)[:, 0]
    for (scenario, each), panel in zip(names.items(), panels, strict=True):
        truth = truths[scenario]
        extent = Extent.of([truth.value, *(report.bounds[name].value for name in each)], report.scale)
        extent.apply(panel, "x")
        _mark(panel, 0, truth, extent, "black", cell(truth, scale=report.scale))
        start = extent.low if truth.value is None else extent.clipped(truth.value)
        if truth.value is not None:
            panel.axvline(start, color="black", linewidth=0.9)
        for row, name in enumerate(each, start=1):
            bound = report.bounds[name]
            colour = BLUE if bound.proved and not bound.refuted else VERMILION
            remarks = [word for word in ("refuted", "vacuous") if getattr(bound, word)]
            _mark(
                panel,
                row,
                bound.figure,
                extent,
                colour,
                ", ".join([cell(bound.figure, upper_only=True, scale=report.scale), *remarks]),
            )
            if bound.value is not None:
                ends = start, extent.clipped(bound.value)
                panel.plot(ends, (row, row), color=colour, linestyle="-" if bound.proved else "--")
        panel.set_yticks(
            range(len(each) + 1), ["truth", *(label_of(name, report.bounds[name]) for name in each)]
        )
        panel.get_yticklabels()[0].set_fontweight("bold")
        panel.set(ylim=(len(each) + 0.6, -0.6), xlabel=QUANTITIES[scenario])
        panel.set_title(scenario_title(scenario, {report.delta}), loc="left")
        panel.tick_params(axis="y", length=0)
        panel.spines["left"].set_visible(False)
        panel.grid(axis="x")
    return drawing


def _mark(panel: Axes, row: int, figure: Figure, extent: Extent, colour: str, text: str) -> None:
    panel.text(
        1.025, row, text, transform=panel.get_yaxis_transform(), va="center_baseline", fontsize=8, color=GREY
    )
    if figure.value is None:
        return
    marker = ">" if figure.value > extent.high else "<" if figure.value < extent.low else "o"
    panel.plot(
        extent.clipped(figure.value), row, marker, color=colour, markersize=4.5, clip_on=False, zorder=3
    )
    if figure.kind != "exact":
        ends = extent.clipped(figure.low), extent.clipped(figure.high)
        panel.fill_between(ends, row - 0.35, row + 0.35, color=colour, alpha=1.5 * BAND_OPACITY, linewidth=0)
