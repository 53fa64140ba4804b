"""A sweep as tables, with a row per point, and as tidy records."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from genbound.measures import TRUTHS
from genbound.notation.cells import cell, legends
from genbound.numerics import TIE
from genbound.render.formats.sheet import CsvValue, Row, Sheet
from genbound.render.views.comparison import assumption_notes, is_headline, more_bounds, stand_ins
from genbound.render.views.figures import facts, how, reasons, scenario_title, truth_of
from genbound.render.views.records import COLUMNS, METHOD_COLUMNS, method_record, report_records
from genbound.results.report import SCENARIOS, BoundResult, Figure, Method, Report, Scenario
from genbound.studies.sweep.grid import Grid, Point
from genbound.studies.sweep.running import Failure

_MARKS = {
    "*": "A bound with * varies with the data, and its mean is shown.",
    "†": "A bound with † is not proved.",
    "!": "A value with ! is refuted: the bound fails on that problem.",
}


@dataclass(frozen=True)
class Results:
    grid: Grid
    reports: Mapping[Point, Report]
    """In grid order, without the points that failed."""
    show_all: bool

    def bounds(self) -> dict[Scenario, dict[str, BoundResult]]:
        """Those shown, by scenario, each with one of its results to tell its kind."""
        reports = self.reports.values()
        found = {name: bound for report in reports for name, bound in report.bounds.items()}
        best = set(map(self._most_often_tightest, SCENARIOS)).union(*map(stand_ins, reports))
        shown = [name for name in found if self.show_all or is_headline(name, found[name], best)]
        chosen = {
            scenario: {name: b for name, b in found.items() if b.scenario == scenario and name in shown}
            for scenario in SCENARIOS
        }
        idle = self.never_applying()
        return {
            scenario: {name: bound for name, bound in bounds.items() if name not in idle}
            for scenario, bounds in chosen.items()
            if bounds
        }

    def never_applying(self) -> dict[str, BoundResult]:
        """The bounds whose assumptions fail at every point."""
        reports = self.reports.values()
        return (
            {
                name: bound
                for name, bound in next(iter(reports)).bounds.items()
                if all(report.bounds[name].assumption_fails for report in reports)
            }
            if reports
            else {}
        )

    def _most_often_tightest(self, scenario: Scenario) -> str | None:
        wins: Counter[str] = Counter()
        for report in self.reports.values():
            if name := report.tightest(scenario):
                least = report.bounds[name].figure.high * (1 + TIE)
                wins.update(
                    rival
                    for rival, bound in report.bounds.items()
                    if bound.scenario == scenario and bound.proved and not bound.data_dependent
                    if bound.value is not None and bound.value <= least
                )
        return max(wins, key=wins.__getitem__, default=None)

    @property
    def least_scale(self) -> float:
        return min(report.scale for report in self.reports.values())

    def common(self) -> list[str]:
        """The name, and whatever else of a report's heading is the same at every point."""
        return [
            same[0] for same in zip(*map(facts, self.reports.values()), strict=True) if len(set(same)) == 1
        ]

    def title(self, scenario: Scenario) -> str:
        return scenario_title(scenario, {report.delta for report in self.reports.values()})


def marked(name: str, bound: BoundResult) -> str:
    return f"{name} {'*' * bound.data_dependent}{'†' * (not bound.proved)}".rstrip()


def sweep_sheets(results: Results) -> Iterator[Sheet]:
    reports, shown = list(results.reports.values()), results.bounds()
    if not reports:
        return
    engines = {report.method.engine for report in reports}
    leading = [
        [key, *(results.grid.overrides(point)[key] for point in results.reports)] for key in results.grid.keys
    ]
    common = results.common()
    if len(engines) == 1:
        common.append(f"engine {min(engines)}")
    else:
        leading.append(["engine", *(report.method.engine for report in reports)])
    yield Sheet(" · ".join(common))
    figures: list[tuple[str, Figure]] = []
    for scenario, bounds in shown.items():
        truths = [truth_of(report, scenario) for report in reports]
        columns = [
            [
                marked(kind.label or name, kind),
                *(_bound_cell(report.bounds[name], report.scale) for report in reports),
            ]
            for name, kind in bounds.items()
        ]
        cells = [cell(truth, scale=report.scale) for truth, report in zip(truths, reports, strict=True)]
        header, *rows = zip(*leading, ["truth", *cells], *columns, strict=True)
        title, align = results.title(scenario), "r" * len(header)
        yield Sheet(title, header, align, list(map(Row, rows)), key_columns=len(leading) + 1)
        figures += [(TRUTHS[scenario].name, truth) for truth in truths]
        figures += [(name, report.bounds[name].figure) for name in bounds for report in reports]
    seen = [report.bounds[name] for bounds in shown.values() for name in bounds for report in reports]
    applies = {
        "*": any(bound.data_dependent for bound in seen),
        "†": any(not bound.proved for bound in seen),
        "!": any(bound.refuted for bound in seen),
    }
    idle = results.never_applying()
    notes = assumption_notes(idle, reports[0].sigma) + [
        text for mark, text in _MARKS.items() if applies[mark]
    ]
    notes += legends(figure for _, figure in figures)
    notes += reasons(dict.fromkeys((name, Figure.null(figure.reason)) for name, figure in figures))
    yield Sheet(
        notes=notes, hints=more_bounds(len(reports[0].bounds) - len(idle) - sum(map(len, shown.values())))
    )


def _bound_cell(bound: BoundResult, scale: float) -> str:
    return "! " * bound.refuted + cell(bound.figure, upper_only=True, scale=scale)


def _key_columns(grid: Grid, taken: Sequence[str]) -> list[str]:
    return [f"over.{key}" if key in taken else key for key in grid.keys]


def sweep_records(grid: Grid, outcomes: Mapping[Point, Report | Failure]) -> Iterator[Sequence[CsvValue]]:
    """The header, then the records of `compare` for each point, each led by the point's values."""
    # A swept n or δ is the record's own n or δ, so it needs no second column.
    kept = [column for column in COLUMNS if column not in {"n", "delta"} & {*grid.keys}]
    yield [*_key_columns(grid, kept), *kept]
    for point, outcome in outcomes.items():
        if isinstance(outcome, Failure):
            records: list[dict[str, CsvValue]] = [{"section": "error", "reason": outcome.message}]
        else:
            records = [dict(zip(COLUMNS, record, strict=True)) for record in report_records(outcome)]
        yield from ([*point, *map(record.get, kept)] for record in records)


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
