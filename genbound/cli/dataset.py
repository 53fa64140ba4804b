"""Reads `--dataset`: outcomes in order, or how often each occurs; or numbers, where there is no table."""

import re
from collections import Counter
from collections.abc import Sequence

from genbound.analysis import Dataset
from genbound.errors import InputError, suggestion
from genbound.problems.finite import Problem
from genbound.problems.gaussian_mean import GaussianMean, check_location
from genbound.problems.protocol import LearningProblem
from genbound.problems.selection import Selection
from genbound.spec import read_number, read_whole

_KEY = "--dataset"


def read_dataset(text: str, problem: LearningProblem) -> Dataset:
    if isinstance(problem, Problem):
        return _of_outcomes(text, problem)
    items = re.sub(r"[][]", "", text).replace(";", ",")
    values = tuple(
        read_number(item.strip(), _KEY) for item in (items.split(",") if "," in items else items.split())
    )
    check_location(max(values, key=abs, default=0), _KEY)
    if isinstance(problem, GaussianMean) and len(values) != (size := problem.n * problem.dimension):
        each = f", the {problem.dimension:,} coordinates of each in turn" if problem.dimension > 1 else ""
        raise InputError(
            f"it has {len(values):,} numbers, not {size:,}",
            f"Give the n = {problem.n:,} samples{each}.",
            _KEY,
        )
    if isinstance(problem, Selection):
        _check_risks(values, problem)
    return Dataset((), values=values)


def _check_risks(risks: Sequence[float], problem: Selection) -> None:
    if len(risks) != len(problem.risks):
        cure = f"Give the empirical risk of each of the {len(problem.risks):,} models."
        raise InputError(f"it has {len(risks):,} numbers", cure, _KEY)
    if problem.std is None:
        for name, risk, rate in zip(problem.hypotheses, risks, problem.risks, strict=True):
            is_whole = abs(risk * problem.n - round(risk * problem.n)) <= 1e-15 * problem.n
            if not (0 <= risk <= 1 and is_whole) or (rate in (0, 1) and risk != rate):
                cure = f"Give its errors over n, such as {round(rate * problem.n)}/{problem.n}."
                raise InputError(f"the model {name} cannot have the empirical risk {risk:g}", cure, _KEY)


def _of_outcomes(text: str, problem: Problem) -> Dataset:
    tagged = re.fullmatch(r"\s*\{?\s*(counts|outcomes)\s*[=:](.*?)\}?\s*", text, re.DOTALL)
    form, listed = tagged.groups() if tagged and tagged[1] not in problem.outcomes else ("", text)
    listed = listed.strip().removeprefix("[").removesuffix("]")
    items = [item.strip() for item in (listed.split(",") if "," in listed else listed.split())]
    if listed in problem.outcomes:
        items = [listed]
    if not form and items and all("=" in item and item not in problem.outcomes for item in items):
        return _named_counts(items, problem)
    if form == "counts" or (not form and _are_counts(items, problem)):
        if len(items) != len(problem.outcomes):
            raise InputError(
                f"it has {len(items)} counts",
                f"Give one for each of the {len(problem.outcomes)} outcomes.",
                _KEY,
            )
        return Dataset(tuple(map(_count, items)))
    sequence = tuple(_position(item, problem.outcomes) for item in items)
    tally = Counter(sequence)
    return Dataset(tuple(tally[z] for z in range(len(problem.outcomes))), sequence)


def _are_counts(items: list[str], problem: Problem) -> bool:
    if len(items) != len(problem.outcomes) or not all(item.isdecimal() for item in items):
        return False
    are_outcomes = all(item in problem.outcomes for item in items)
    sums_to_n = sum(map(_count, items)) == problem.n
    if are_outcomes and len(items) == problem.n and sums_to_n:
        listed = ",".join(items)
        raise InputError(
            "it could be outcomes or counts", f"Write outcomes={listed} or counts={listed}.", _KEY
        )
    return sums_to_n or not are_outcomes


def _named_counts(items: list[str], problem: Problem) -> Dataset:
    counts = [0] * len(problem.outcomes)
    for item in items:
        name, _, count = item.rpartition("=")
        counts[_position(name.strip(), problem.outcomes)] += _count(count)
    return Dataset(tuple(counts))


def _count(text: str) -> int:
    if (count := read_whole(text, _KEY)) < 0:
        raise InputError(f"the count {count} is negative", "Give whole numbers from 0.", _KEY)
    return count


def _position(name: str, outcomes: Sequence[str]) -> int:
    if name not in outcomes:
        raise InputError(f"there is no outcome {name!r}", suggestion(name, outcomes), _KEY)
    return outcomes.index(name)
