"""A sweep's point as a JSON line."""

from typing import cast

from genbound.results.json import SCHEMA, method_tree, report_tree, strict
from genbound.results.report import Method, Report
from genbound.studies.sweep.grid import Grid, Point
from genbound.studies.sweep.running import Failure
from genbound.studies.sweep.store import Line


def point_line(grid: Grid, point: Point, outcome: Report | Method | Failure) -> Line:
    line: Line = {"schema": SCHEMA, "point": dict(zip(grid.keys, point, strict=True))}
    if isinstance(outcome, Failure):
        line["error"] = outcome.message
    elif isinstance(outcome, Method):
        line |= method_tree(outcome)
    else:
        broken = [name for name, bound in outcome.bounds.items() if bound.broken]
        line |= report_tree(outcome)
        line |= {"algorithm": outcome.algorithm, "sigma_rule": outcome.sigma_rule, "broken": broken}
    return cast(Line, strict(line))
