"""A Report as JSON, and back. Sweeps store this tree, so a key that was released stays."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any

from genbound.results.report import (
    KNOWN_FALSE,
    BoundResult,
    Figure,
    Identity,
    Method,
    Observation,
    Report,
    RunWarning,
)

SCHEMA = 1
_SHOWN_DIGITS = 1e-7
"""An exact figure near 0 may have fewer digits than a table shows. Its rounding is then given."""


def strict(tree: object) -> object:
    """`tree` with infinity spelt "inf", since JSON has no such number."""
    if isinstance(tree, float):
        return ("inf" if tree > 0 else "-inf") if math.isinf(tree) else tree
    if tree is None or isinstance(tree, (str, int)):
        return tree
    if isinstance(tree, Mapping):
        return {key: strict(value) for key, value in tree.items()}
    return [strict(value) for value in tree] if isinstance(tree, list | tuple) else tree


class Ledger:
    """Gives figures as plain numbers, and files their intervals and reasons by path."""

    def __init__(self) -> None:
        self.intervals: dict[str, dict[str, object]] = {}
        self.notes: dict[str, str] = {}
        self.roundings: dict[str, float] = {}

    def number(self, path: str, figure: Figure) -> float | None:
        if figure.reason:
            self.notes[path] = figure.reason
        if figure.value is not None and figure.rounding > _SHOWN_DIGITS * abs(figure.value):
            self.roundings[path] = figure.rounding
        if figure.value is not None and figure.kind != "exact":
            self.intervals[path] = {"low": figure.low, "high": figure.high, "kind": figure.kind}
            if figure.standard_error is not None:
                self.intervals[path]["standard_error"] = figure.standard_error
        return figure.value

    def numbers(self, path: str, figures: Mapping[str, Figure]) -> dict[str, float | None]:
        return {name: self.number(f"{path}.{name}", figure) for name, figure in figures.items()}

    def valued(self, path: str, figure: Figure) -> dict[str, Any]:
        return {"value": self.number(f"{path}.value", figure)} | (
            {"reason": figure.reason} if figure.reason else {}
        )

    def identity(self, path: str, identity: Identity) -> dict[str, Any]:
        return self.valued(path, identity.figure) | {
            "terms": self.numbers(f"{path}.terms", identity.terms),
            "residual": identity.residual,
            "holds": identity.holds,
            "as_printed": identity.as_printed,
            "parameters": identity.parameters,
        }


def method_tree(method: Method) -> dict[str, Any]:
    details = {key: value for key, value in asdict(method).items() if value not in (None, ())}
    if method.warnings:
        details["warnings"] = [warning._asdict() for warning in method.warnings]
    if method.others:
        details["others"] = [
            {"engine": other.engine, **method_tree(other)["method"]} for other in method.others
        ]
    return {"engine": details.pop("engine"), "method": details | {"work": round(method.work)}}


def _method(
    engine: str,
    others: Sequence[dict[str, Any]] = (),
    warnings: Sequence[dict[str, Any]] = (),
    **details: Any,
) -> Method:
    if details["unit"] == "runs":
        # In a sweep file, runs that name no population were drawn from the table.
        details.setdefault("population", "table")
    return Method(
        engine,
        **details,
        others=tuple(_method(**other) for other in others),
        warnings=tuple(RunWarning(**warning) for warning in warnings),
    )


def report_tree(report: Report) -> dict[str, Any]:
    ledger = Ledger()
    tree: dict[str, Any] = {
        "schema": SCHEMA,
        "name": report.name,
        "n": report.n,
        "delta": report.delta,
        "sigma": report.sigma,
        "m": report.m,
        "alpha": report.alpha,
        "side": report.side,
        **method_tree(report.method),
        "exact": ledger.numbers("exact", report.exact),
        "information": ledger.numbers("information", report.information),
    }
    if report.measures:
        tree["measures"] = ledger.numbers("measures", report.measures)
    if report.identities:
        tree["identities"] = {
            name: ledger.identity(f"identities.{name}", identity)
            for name, identity in report.identities.items()
        }
    if report.bounds:
        tree["bounds"] = {name: _bound(ledger, name, bound) for name, bound in report.bounds.items()}
    if report.dataset:
        tree["dataset"] = _dataset(ledger, report.dataset)
    roundings = {"roundings": ledger.roundings} if ledger.roundings else {}
    return tree | {"intervals": ledger.intervals, "notes": ledger.notes} | roundings


def _bound(ledger: Ledger, name: str, bound: BoundResult) -> dict[str, Any]:
    path = f"bounds.{name}"
    failure = bound.failure_probability
    return (
        {
            "scenario": bound.scenario,
            **ledger.valued(path, bound.figure),
            "proved": bound.proved,
            "data_dependent": bound.data_dependent,
            "failure_probability": ledger.number(f"{path}.failure_probability", failure),
            "parameters": bound.parameters,
            "ingredients": ledger.numbers(f"{path}.ingredients", bound.ingredients),
            "vacuous": bound.vacuous,
            "refuted": bound.refuted,
            "built_in": bound.built_in,
            "side": bound.side,
        }
        | ({"truth": ledger.number(f"{path}.truth", bound.truth)} if bound.truth else {})
        | ({} if bound.estimate is None else {"estimate": bound.estimate})
        | ({"known_false": True} if name in KNOWN_FALSE else {})
        | ({"label": bound.label} if bound.label else {})
        | ({"assumption_fails": True} if bound.assumption_fails else {})
    )


def _dataset(ledger: Ledger, seen: Observation) -> dict[str, Any]:
    def by_hypothesis(path: str, figures: tuple[Figure, ...]) -> dict[str, float | None]:
        return ledger.numbers(f"dataset.{path}", dict(zip(seen.hypotheses, figures, strict=True)))

    return {
        "counts": seen.counts,
        "posterior": dict(zip(seen.hypotheses, seen.posterior, strict=True)),
        "divergence": ledger.number("dataset.divergence", seen.divergence),
        "mean_gap": seen.mean_gap,
        "gaps": dict(zip(seen.hypotheses, seen.gaps, strict=True)),
        "densities": by_hypothesis("densities", seen.densities),
        "bounds": ledger.numbers("dataset.bounds", seen.pac_bayes_bounds)
        | {
            name: by_hypothesis(f"bounds.{name}", figures)
            for name, figures in seen.single_draw_bounds.items()
        },
    }


def leaves(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float | str | None]]:
    """Each number or null of strict JSON, with its path."""
    for key, value in tree.items():
        if isinstance(value, Mapping):
            yield from leaves(value, f"{prefix}{key}.")
        elif value in (None, "inf", "-inf") or type(value) in (int, float):
            yield prefix + key, value


def figure_in(line: Mapping[str, Any], path: str, value: float | str | None) -> Figure:
    """The `value` that stands at this path, with its interval or its reason."""
    reason, interval = line["notes"].get(path, ""), line["intervals"].get(path)
    if value is None:
        return Figure.null(reason)
    if interval is None:
        rounding = line.get("roundings", {}).get(path, 0.0)
        return Figure(float(value), float(value), float(value), reason=reason, rounding=rounding)
    return Figure(
        float(value),
        float(interval["low"]),
        float(interval["high"]),
        interval["kind"],
        reason,
        standard_error=interval.get("standard_error"),
    )


def report_of(line: Mapping[str, Any]) -> Report:
    figure = partial(figure_in, line)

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
            built_in=tree.get("built_in"),
            label=tree.get("label", ""),
            assumption_fails=tree.get("assumption_fails", False),
            side=tree.get("side", "both"),
            truth=figure(f"bounds.{name}.truth", tree["truth"]) if "truth" in tree else None,
            estimate=float(tree["estimate"]) if "estimate" in tree else None,
            **{mark: tree[mark] for mark in ("proved", "data_dependent", "vacuous", "refuted")},
        )

    return Report(
        **{key: line[key] for key in ("name", "algorithm", "n", "delta", "sigma_rule")},
        sigma=float(line["sigma"]),
        m=_number(line["m"]),
        alpha=_number(line["alpha"]),
        method=_method(line["engine"], **line["method"]),
        exact=figures("exact", line["exact"]),
        information=figures("information", line["information"]),
        bounds={name: bound(name, tree) for name, tree in line.get("bounds", {}).items()},
        side=line.get("side", "both"),
        measures=figures("measures", line.get("measures", {})),
    )


def _number(value: float | str) -> float:
    """Infinity is text in JSON. A whole number stays whole."""
    return float(value) if isinstance(value, str) else value
