"""What is settled before the long work: that the keys can be swept, and which points go together."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice

from genbound.errors import InputError
from genbound.spec import Resolved
from genbound.studies.sweep.grid import Grid, Point, SweptKey
from genbound.studies.sweep.points import BATCH, Overrides, Study, digest_of

_ENOUGH_BATCHES = 100
"""So many keep every worker busy to the end."""
_NO_NUMBER = "?"


def first_valid(study: Study, grid: Grid) -> tuple[Overrides, Resolved]:
    """The first point that resolves. If none does, the fault is the spec's or a key's, and is raised."""
    first_error = None
    for point in map(grid.overrides, grid.points()):
        try:
            resolved = study.resolve(point)
        except InputError as error:
            first_error = first_error or error
        else:
            for key in grid.keys:
                _check_takes_effect(study, point, key)
            return point, resolved
    assert first_error
    raise first_error


def _check_takes_effect(study: Study, point: Overrides, key: str) -> None:
    """A key has several spellings and may have a rival. One that takes nonsense is not read as a number.

    An estimator's argument is the exception, since any text may be one.
    """
    if key in study.overrides:
        raise InputError("it is both swept and fixed", "Drop the flag that fixes it.", f"--over {key}")
    if study.spec.is_argument(key, {**study.overrides, **point}):
        return
    try:
        study.resolve({**point, key: _NO_NUMBER})
    except InputError:
        return
    raise InputError(
        "its values would have no effect: it is not a number, or another flag sets the same thing",
        "Sweep a numeric key or a parameter that no other --over or --set names.",
        f"--over {key}",
    )


def batches(study: Study, grid: Grid, valid: Overrides, points: Sequence[Point]) -> list[list[Point]]:
    """Points that seem to share a problem go together. Workers make sure, so a wrong guess is harmless."""
    changing = [index for index, axis in enumerate(grid.axes) if _changes_problem(study, valid, axis)]
    groups: dict[Point, list[Point]] = {}
    for point in points:
        groups.setdefault(tuple(point[index] for index in changing), []).append(point)
    return [
        group[start : start + BATCH] for group in groups.values() for start in range(0, len(group), BATCH)
    ]


def joined(batches: Sequence[list[Point]]) -> list[list[Point]]:
    """Fewer and longer ones, where there are many: handing a small point over takes a tenth of its time."""
    step = min(BATCH, 1 + len(batches) // _ENOUGH_BATCHES)
    return [list(chain(*batches[start : start + step])) for start in range(0, len(batches), step)]


def _changes_problem(study: Study, valid: Overrides, axis: SweptKey) -> bool:
    digests = []
    for text in islice(axis.values.values(), 3):
        with suppress(InputError):
            digests.append(digest_of(study.resolve({**valid, axis.key: text}).problem))
    return len(digests) < 2 or len(set(digests)) > 1
