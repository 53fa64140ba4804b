"""A sweep as tables, with a row per point, and as tidy records."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from genbound.measures import TRUTHS
from genbound.notation.cells import cell, legends
from genbound.numerics import TIE
from genbound.render.formats.sheet import CsvValue, Row, Sheet
from genbound.render.views.comparison import (
    assumption_notes,
    far_estimate,
    is_headline,
    more_bounds,
    particular_names,
    stand_ins,
    targets_of,
    worth_a_note,
)
from genbound.render.views.figures import TARGETS, Target, facts, facts_of_a_figure, how, reasons
from genbound.render.views.records import COLUMNS, METHOD_COLUMNS, method_record, report_records
from genbound.render.views.slopes import slope_note, stretches
from genbound.results.report import (
    KNOWN_FALSE,
    SCENARIOS,
    BoundResult,
    Figure,
    Method,
    Report,
    Scenario,
    standing,
)
from genbound.studies.sweep.grid import Grid, Point
from genbound.studies.sweep.running import Failure

_MARKS = {
    "*": "A bound with * varies with the data, and its mean is shown.",
    "†": "A bound with † is not proved.",
    "!": "A value with ! is refuted: the bound fails on that problem.",
    "~": "A sampled bound's estimate follows it in ( ) where it is much lower.",
}


@dataclass(frozen=True)
class Results:
    grid: Grid
    reports: Mapping[Point, Report]
    """In grid order, without the points that failed."""
    show_all: bool
    shown: Mapping[str, Mapping[Point, Figure]] = field(default_factory=dict)
    """The figures of `--show`, by path, which take the place of the bounds."""

    def bounds(self) -> dict[Target, dict[str, BoundResult]]:
        """Those shown, by what they are held against, each with one of its results to tell its kind."""
        reports = self.reports.values()
        found = {name: bound for report in reports for name, bound in report.bounds.items()}
        best = set(map(self._most_often_tightest, SCENARIOS)).union(*map(stand_ins, reports))
        shown = [name for name in found if self.show_all or is_headline(name, found[name], best)]
        chosen = {target: [name for name in shown if Target.of(found[name]) == target] for target in TARGETS}
        idle = self.never_applying()
        known = {target for report in reports for target in targets_of(report, shown)}
        return {
            target: {name: found[name] for name in names if name not in idle}
            for target, names in chosen.items()
            if target in known
        }

    def never_applying(self) -> dict[str, BoundResult]:
        """The bounds whose assumptions fail at every point."""
        reports = self.reports.values()
        first = next((report.bounds for report in reports), {})
        idle = {name: b for name, b in first.items() if all(each.bounds[name].is_idle for each in reports)}
        return idle if self.show_all else worth_a_note(idle)

    def notes_on_never_applying(self) -> list[str]:
        return assumption_notes(self.never_applying(), next(iter(self.reports.values())).sigma, self.show_all)

    def _most_often_tightest(self, scenario: Scenario) -> str | None:
        wins: Counter[str] = Counter()
        for report in self.reports.values():
            if name := report.tightest(scenario):
                least = report.bounds[name].figure.high * (1 + TIE)
                wins.update(rival for rival, value in report.contenders(scenario).items() if value <= least)
        return max(wins, key=wins.__getitem__, default=None)

    @property
    def least_scale(self) -> float:
        return min(report.scale for report in self.reports.values())

    def common(self, facts_of: Callable[[Report], list[str]] = facts_of_a_figure) -> list[str]:
        """The name, and whatever else of a report's heading is the same at every point."""
        return [
            same[0] for same in zip(*map(facts_of, self.reports.values()), strict=True) if len(set(same)) == 1
        ]

    def title(self, target: Target) -> str:
        return target.title({report.delta for report in self.reports.values()})


def marks(name: str, bound: BoundResult) -> str:
    """What follows a bound's name in a heading or a legend."""
    doubt = {"": "", "unproved": "†", "false": " (false)"}[standing(name, proved=bound.proved)]
    signs = "*" * bound.data_dependent + doubt
    return signs and " " + signs.strip()


Column = Sequence[str]


class _Curve(NamedTuple):
    heading: str
    cells: Sequence[str]
    figures: Sequence[Figure]


def _curve(heading: str, figures: Sequence[Figure]) -> _Curve:
    return _Curve(heading, list(map(cell, figures)), figures)


class _Layout:
    """The columns that say what each row is, and the slopes that end each table of a sweep over n."""

    def __init__(self, results: Results) -> None:
        self._grid, self._points = results.grid, list(results.reports)
        self.leading: list[Column] = [
            [key, *(self._grid.overrides(point)[key] for point in self._points)] for key in self._grid.keys
        ]
        self._stretches = stretches(self._grid, self._points)
        self.notes: list[str] = []

    def table(self, title: str, curves: Sequence[_Curve], repeated: int = 0) -> Sheet:
        """The first `repeated` curves stand in each part of a table that is split."""
        header, *cells = zip(*self.leading, *([each.heading, *each.cells] for each in curves), strict=True)
        rows = [*map(Row, cells), *self._slope_rows(curves)]
        return Sheet(title, header, "r" * len(header), rows, key_columns=len(self.leading) + repeated)

    def _slope_rows(self, curves: Sequence[_Curve]) -> Iterator[Row]:
        by_point = [dict(zip(self._points, each.figures, strict=True)) for each in curves if self._stretches]
        for stretch in self._stretches:
            if any(slopes := list(map(stretch.slope, by_point))):
                keys = self._grid.overrides(stretch.end) | {"n": "slope"}
                self.notes = [slope_note(self._stretches)]
                yield Row([*keys.values(), *[""] * (len(self.leading) - len(keys)), *slopes], "italic")


def sweep_sheets(results: Results) -> Iterator[Sheet]:
    reports = list(results.reports.values())
    if not reports:
        return
    engines = {report.method.engine for report in reports}
    layout, common = _Layout(results), results.common(facts)
    if len(engines) == 1:
        common.append(f"engine {min(engines)}")
    else:
        layout.leading.append(["engine", *(report.method.engine for report in reports)])
    described = max(reports, key=lambda report: report.method.table is not None)
    yield Sheet(" · ".join(common), notes=described.method.population_notes())
    yield from (_path_sheets if results.shown else _bound_sheets)(results, layout)


def _figure_notes(figures: Sequence[tuple[str, Figure]]) -> list[str]:
    missing = dict.fromkeys((name, Figure.null(figure.reason)) for name, figure in figures)
    return legends(figure for _, figure in figures) + reasons(missing)


def path_label(path: str) -> str:
    return path + " (false)" * any(path.startswith(f"bounds.{name}.") for name in KNOWN_FALSE)


def _path_sheets(results: Results, layout: _Layout) -> Iterator[Sheet]:
    yield layout.table(
        "", [_curve(path_label(path), [*each.values()]) for path, each in results.shown.items()]
    )
    notes = layout.notes + _figure_notes(
        [(path, figure) for path, each in results.shown.items() for figure in each.values()]
    )
    is_signed = any(report.side == "upper" for report in results.reports.values())
    yield Sheet(notes=["These are for the upper side of the gap."] * is_signed + notes)


def _bound_sheets(results: Results, layout: _Layout) -> Iterator[Sheet]:
    reports, shown = list(results.reports.values()), results.bounds()
    figures: list[tuple[str, Figure]] = []
    used = ""
    if names := particular_names(reports[0]):
        yield layout.table("Risks", [_curve(name, [each.exact[name] for each in reports]) for name in names])
        figures += [(name, report.exact[name]) for name in names for report in reports]
    for target, bounds in shown.items():
        truths = [target.truth(report) for report in reports]
        cells = [cell(truth, scale=report.scale) for truth, report in zip(truths, reports, strict=True)]
        curves = [_Curve("truth", cells, truths)]
        for name, kind in bounds.items():
            results_of = [report.bounds[name] for report in reports]
            heading = (kind.label or name) + marks(name, kind)
            cells = [_bound_cell(report.bounds[name], report.scale) for report in reports]
            curves.append(_Curve(heading, cells, [each.figure for each in results_of]))
            used += marks(name, kind) + "".join(
                "!" * each.refuted + "~" * bool(far_estimate(each)) for each in results_of
            )
            figures += [(name, each.figure) for each in results_of]
        yield layout.table(results.title(target), curves, repeated=1)
        figures += [(TRUTHS[target.scenario].name, truth) for truth in truths]
    idle = results.never_applying()
    notes = results.notes_on_never_applying() + [text for mark, text in _MARKS.items() if mark in used]
    hidden = len(reports[0].bounds) - len(idle) - sum(map(len, shown.values()))
    yield Sheet(notes=notes + layout.notes + _figure_notes(figures), hints=more_bounds(hidden))


def _bound_cell(bound: BoundResult, scale: float) -> str:
    estimate = far_estimate(bound)
    return (
        "! " * bound.refuted
        + cell(bound.figure, upper_only=True, scale=scale)
        + (estimate and f" ({estimate})")
    )


def _key_columns(grid: Grid, taken: Sequence[str]) -> list[str]:
    return [f"over.{key}" if key in taken else key for key in grid.keys]


def sweep_records(grid: Grid, outcomes: Mapping[Point, Report | Failure]) -> Iterator[Sequence[CsvValue]]:
    """The header, then the records of `compare` for each point, each led by the point's values."""
    # A swept n or δ is the record's own n or δ, so it needs no second column. A swept parameter named
    # side had that column before the records did, and keeps it.
    kept = [column for column in COLUMNS if column not in {"n", "delta", "side"} & {*grid.keys}]
    yield [*_key_columns(grid, kept), *kept]
    for point, outcome in outcomes.items():
        if isinstance(outcome, Failure):
            records: list[dict[str, CsvValue]] = [{"section": "error", "reason": outcome.message}]
        else:
            records = [dict(zip(COLUMNS, record, strict=True)) for record in report_records(outcome)]
        yield from ([*point, *map(record.get, kept)] for record in records)


def path_records(results: Results) -> Iterator[Sequence[CsvValue]]:
    """The header, then a record for each point and path."""
    columns = ["path", "value", "low", "high", "kind", "reason"]
    yield [*_key_columns(results.grid, columns), *columns]
    for point in results.reports:
        for path, figures in results.shown.items():
            figure = figures[point]
            known = (
                [None] * 4 if figure.value is None else [figure.value, figure.low, figure.high, figure.kind]
            )
            yield [*point, path, *known, figure.reason]


def plan_records(grid: Grid, methods: Mapping[Point, Method]) -> Iterator[Sequence[CsvValue]]:
    yield [*_key_columns(grid, METHOD_COLUMNS), *METHOD_COLUMNS]
    for point, method in methods.items():
        yield [*point, *method_record(method)]


def _answer(method: Method) -> str:
    """Exact, enclosed or estimated or, if the engine leaves some figures, what becomes of those."""
    lead, _, rest = how(method).partition("; ")
    if rest:
        return "part sampled" if method.samples else "part enclosed"
    return lead.split()[0]


def plan_sheet(name: str, grid: Grid, methods: Mapping[Point, Method]) -> Sheet:
    rows = [
        Row(
            [
                *grid.overrides(point).values(),
                *(m.engine, _answer(m), f"{m.size:,} {m.unit}", f"{m.work:.2g}", f"{m.megabytes} MB"),
            ]
        )
        for point, m in methods.items()
    ]
    return Sheet(
        f"{name} · dry run",
        [*grid.keys, "engine", "answer", "size", "work", "memory"],
        "r" * len(grid.keys) + "llrrr",
        rows,
        ["Work is in cells. Each worker holds the memory of one point at a time."],
        key_columns=len(grid.keys),
    )
