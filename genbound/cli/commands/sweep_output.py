"""What a sweep prints, and the status with which it ends."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from typer import Exit

from genbound.cli import BAD_INPUT, INTERNAL_ERROR
from genbound.cli.messages import complain, note
from genbound.cli.reporting import formula_faults
from genbound.errors import InputError
from genbound.render.formats.sheet import CsvValue, Sheet
from genbound.render.output import Output, print_value
from genbound.render.views.sweep import (
    Results,
    path_records,
    plan_records,
    plan_sheet,
    sweep_records,
    sweep_sheets,
)
from genbound.results.report import Method
from genbound.studies.sweep.grid import Grid, Point
from genbound.studies.sweep.lines import point_line
from genbound.studies.sweep.running import Failure
from genbound.studies.sweep.store import Line

Failures = Mapping[Point, Failure]

_MOST_ERRORS = 20


def write_results(
    results: Results, lines: Mapping[Point, Line], failures: Failures, writer: Output
) -> Failures:
    grid = results.grid
    outcomes = {point: results.reports.get(point) or failures[point] for point in grid.points()}
    records = path_records(results) if results.shown else sweep_records(grid, outcomes)
    return _write(grid, lines, failures, sweep_sheets(results), records, writer)


def write_plan(
    name: str, grid: Grid, methods: Mapping[Point, Method], failures: Failures, writer: Output
) -> Failures:
    lines = {point: point_line(grid, point, method) for point, method in methods.items()}
    sheets = [plan_sheet(name, grid, methods)] if methods else []
    return _write(grid, lines, failures, sheets, plan_records(grid, methods), writer)


def _write(
    grid: Grid,
    lines: Mapping[Point, Line],
    failures: Failures,
    sheets: Iterable[Sheet],
    records: Iterator[Sequence[CsvValue]],
    writer: Output,
) -> Failures:
    """Gives the points at which `--get` finds no number. They print null, so that lines match points."""
    nulls = {}

    def print_one(line: Mapping[str, Any], path: str) -> None:
        point = tuple(map(float, line["point"].values()))
        try:
            if point in failures:
                print("null")
            else:
                print_value(line, path, f"at {grid.label(point)}: ")
        except InputError as error:
            print("null")
            nulls[point] = Failure(str(error), is_bad_input=True)

    trees = (lines.get(point) or point_line(grid, point, failures[point]) for point in grid.points())
    columns = list(map(str, next(records)))
    writer.write_several(trees, sheets, columns, records, print_one)
    return nulls


def broken_bounds(results: Results, *, asked_by_name: bool) -> Failures:
    """As in `compare`, a formula that fails is an error only if its bound was asked for; else it is noted."""
    broken = {
        point: Failure("; ".join(failed), is_bad_input=False)
        for point, report in results.reports.items()
        if (failed := formula_faults(report))
    }
    if asked_by_name:
        return broken
    for message in _messages(results.grid, broken):
        note(message)
    return {}


def conclude(grid: Grid, *kinds: Failures) -> None:
    failures = [failure for kind in kinds for failure in kind.values()]
    if not failures:
        return
    # The results come first where both streams go to one place.
    sys.stdout.flush()
    print(
        min((failure.traceback for failure in failures if failure.traceback), default=""),
        end="",
        file=sys.stderr,
    )
    for kind in kinds:
        for message in _messages(grid, kind):
            complain(message)
    raise Exit(BAD_INPUT if all(failure.is_bad_input for failure in failures) else INTERNAL_ERROR)


def _messages(grid: Grid, failures: Failures) -> list[str]:
    """One for each distinct cause, in grid order."""
    causes: dict[str, list[Point]] = {}
    for point in filter(failures.__contains__, grid.points()):
        causes.setdefault(failures[point].message, []).append(point)
    messages = [
        f"at {grid.label(first)}{f' and {len(others):,} more' if others else ''}: {cause}"
        for cause, (first, *others) in causes.items()
    ]
    if len(messages) > _MOST_ERRORS:
        messages[_MOST_ERRORS:] = [f"and so on, at {len(failures):,} points in all"]
    return messages
