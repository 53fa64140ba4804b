"""The figures that `--show` names by their paths in the JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from genbound.analysis import References, Request
from genbound.bounds.registry import Registry
from genbound.errors import InputError, nearest, suggestion
from genbound.measures import INFORMATION, exact_names
from genbound.results.json import figure_in, leaves
from genbound.results.report import Figure
from genbound.spec import Resolved
from genbound.studies.sweep.grid import Point

_KEY = "--show"
_OF_A_FILE = "With --output, a point has only what compare gives."
_SETTINGS = ("n", "delta", "sigma", "m", "alpha")
_OF_A_BOUND = ("value", "failure_probability", "truth", "estimate", "parameters", "ingredients")


def with_paths(request: Request, paths: Sequence[str], resolved: Resolved) -> Request:
    """The request, and what these paths need. One that no report could have is refused before the work."""
    exact = exact_names(resolved.problem.particular_measures())
    sections = {"exact": exact, "information": INFORMATION, "measures": tuple(resolved.measures)}
    for path in paths:
        section, _, rest = path.partition(".")
        if section == "bounds" and rest:
            request = _with_bound(request, rest, resolved)
        elif section == "identities" and rest:
            request = replace(request, references=References())
        elif section == "measures" and rest in resolved.measures:
            request = replace(request, measures={**request.measures, rest: resolved.measures[rest]})
        elif section == "exact" and rest in exact:
            request = replace(request, exact=[*request.exact, rest])
        elif section == "information" and rest in INFORMATION:
            request = replace(request, information=[*request.information, rest])
        elif path not in _SETTINGS and section != "method":
            known = [f"{section}.{name}" for section, names in sections.items() for name in names]
            known += [f"bounds.{bound.name}.value" for bound in Registry(resolved.bounds).everything()]
            meant = [each for each in known if path in each.split(".")[1:2]]
            cure = f"Did you mean {meant[0]}?" if meant else suggestion(path, known)
            raise InputError(f"the result has no {path}", cure, _KEY)
    return request


def _with_bound(request: Request, rest: str, resolved: Resolved) -> Request:
    """A bound's name may have dots, so it ends where one of its keys begins."""
    ends = [at for key in _OF_A_BOUND if (at := f"{rest}.".rfind(f".{key}.")) > 0]
    if not ends:
        cure = f"End it in one of {', '.join(_OF_A_BOUND[:2])}, as in bounds.mi.value."
        raise InputError(f"bounds.{rest} is not one number", cure, _KEY)
    [bound] = Registry(resolved.bounds).named([rest[: max(ends)]], _KEY)
    if any(each.name == bound.name for each in request.bounds):
        return request
    return replace(request, bounds=[*request.bounds, bound], by_name=request.by_name or not request.bounds)


def figures_at(
    paths: Sequence[str], lines: Mapping[Point, Mapping[str, Any]]
) -> dict[str, dict[Point, Figure]]:
    numbers = {point: dict(leaves(line)) for point, line in lines.items() if paths}
    found = dict.fromkeys(path for each in numbers.values() for path in each)
    for path in paths:
        if lines and path not in found:
            cure = f"Did you mean {meant}?" if (meant := nearest(path, found)) else ""
            raise InputError(f"the points have no number at {path}", f"{cure} {_OF_A_FILE}".strip(), _KEY)

    def figure(point: Point, path: str) -> Figure:
        if path not in numbers[point]:
            return Figure.null("it is not among that point's figures")
        return figure_in(lines[point], path, numbers[point][path])

    return {path: {point: figure(point, path) for point in lines} for path in paths}
