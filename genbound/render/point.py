"""A sweep's point as a JSON line, and back.

Tables and plots are always made from these lines, so a resumed sweep cannot differ from one run at once.
"""

from typing import Any, cast

from genbound.render.json import strict
from genbound.render.tree import SCHEMA, method_tree, report_tree
from genbound.results.report import BoundResult, Figure, Method, Report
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


def report_of(line: Line) -> Report:
    def figure(path: str, value: float | str | None) -> Figure:
        reason, interval = line["notes"].get(path, ""), line["intervals"].get(path)
        if value is None:
            return Figure.null(reason)
        if interval is None:
            return Figure(float(value), float(value), float(value), reason=reason)
        return Figure(float(value), float(interval["low"]), float(interval["high"]), interval["kind"], reason)

    def figures(path: str, values: dict[str, Any]) -> dict[str, Figure]:
        return {name: figure(f"{path}.{name}", value) for name, value in values.items()}

    def bound(name: str, tree: dict[str, Any]) -> BoundResult:
        return BoundResult(
            tree["scenario"],
            figure(f"bounds.{name}.value", tree["value"]),
            figure(f"bounds.{name}.failure_probability", tree["failure_probability"]),
            parameters={key: _number(value) for key, value in tree["parameters"].items()},
            ingredients=figures(f"bounds.{name}.ingredients", tree["ingredients"]),
            broken=name in line["broken"],
            **{mark: tree[mark] for mark in ("proved", "data_dependent", "vacuous", "refuted")},
        )

    return Report(
        **{key: line[key] for key in ("name", "algorithm", "n", "delta", "sigma", "sigma_rule")},
        m=_number(line["m"]),
        alpha=_number(line["alpha"]),
        method=Method(line["engine"], **line["method"]),
        exact=figures("exact", line["exact"]),
        information=figures("information", line["information"]),
        bounds={name: bound(name, tree) for name, tree in line.get("bounds", {}).items()},
    )


def _number(value: float | str) -> float:
    """Infinity is text in JSON. A whole number stays whole."""
    return float(value) if isinstance(value, str) else value
