"""A family of problems: a spec, and the ranges of some of its keys."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from genbound.engines.budgets import Budgets
from genbound.errors import Fault, InputError
from genbound.spec import Resolved, Spec, parse
from genbound.spec.building.scope import NOT_WHOLE, Scope
from genbound.studies.refute.ranges import Range
from genbound.studies.refute.trees import Keys, as_yaml, plain, section, texts_in

Point = tuple[float, ...]
"""A value for each range."""

LIGHT = Budgets(whole=5e6, extra=5e6, effort=2e6, limit=5e6)
"""What one of a ladder's many problems may take."""
HEAVY = replace(LIGHT, whole=7e7, limit=7e7)
"""And one to which a growing ratio leads."""

_SOURCE = "<family>"
_NO_NUMBER = "?"
# No plain multiple of it is whole.
_FRACTION = 0.1234567


def moved(point: Point, at: int, value: float) -> Point:
    return *point[:at], value, *point[at + 1 :]


@dataclass(frozen=True)
class Family:
    title: str
    keys: Keys
    """The whole spec, with what states the claim."""
    edges: Mapping[str, tuple[float, ...]]
    """Those of each `Range`, by a key as `--set` takes it."""
    is_the_users: bool = False
    """Its problems may then take as much work as `compare` allows, and both ends of a range are edges."""
    allow_code: bool = False

    @cached_property
    def _spec(self) -> Spec:
        return parse(json.dumps(self.keys), source=_SOURCE, allow_code=self.allow_code)

    @cached_property
    def ranges(self) -> list[Range]:
        return [self._range(key, edges) for key, edges in self.edges.items()]

    @property
    def first_point(self) -> Point:
        """The spec's own values, where they are in range."""
        return tuple(each.near(0.5, 0.25) if each.own is None else each.own for each in self.ranges)

    def overrides(self, point: Point) -> dict[str, str]:
        return {each.key: each.text(value) for each, value in zip(self.ranges, point, strict=True)}

    def resolve(self, point: Point) -> Resolved:
        return self._resolve(self.overrides(point))

    def text(self, point: Point) -> str:
        return as_yaml(plain(self._spec.tree_with(self.overrides(point))))

    def _resolve(self, overrides: Mapping[str, str]) -> Resolved:
        """Its faults have no line, since they are not in this text but in the one that it was made from."""
        try:
            return self._spec.resolve(overrides)
        except InputError as error:
            faults = (replace(f, file="", line=None) if f.file == _SOURCE else f for f in error.faults)
            raise InputError.of(faults) from None

    def _faults(self, key: str, text: str) -> tuple[Fault, ...]:
        """With this one key set so, and each other to a whole number if its range has one."""
        others = {other: _whole_if_any(edges) for other, edges in self.edges.items()}
        try:
            self._resolve({**{other: repr(value) for other, value in others.items()}, key: text})
        except InputError as error:
            return error.faults
        return ()

    def _range(self, key: str, edges: tuple[float, ...]) -> Range:
        """A key is whole if a fraction makes the spec ask for a whole number, here or in a formula."""
        flag, (low, high) = f"--vary {key}", sorted((edges[0], edges[-1]))
        if self.is_the_users and not self._faults(key, _NO_NUMBER):
            message = (
                "its values would have no effect: it is not a number, or another flag sets the same thing"
            )
            raise InputError(message, "Vary a numeric key or a parameter, and name it once.", flag)
        whole = math.ceil(low)
        at_whole, beside = (
            {fault.key for fault in self._faults(key, repr(value)) if fault.message.endswith(NOT_WHOLE)}
            for value in (whole, whole + _FRACTION)
        )
        if is_whole := bool(beside - at_whole):
            if math.floor(high) <= whole:
                raise InputError(
                    "it must be whole, and its range has no two whole numbers", "Widen it.", flag
                )
            edges = tuple(float(min(max(round(edge), whole), math.floor(high))) for edge in edges)
        own = self._own_value(key)
        return Range(key, edges, is_whole, own if own is not None and low <= own <= high else None)

    def _own_value(self, key: str) -> float | None:
        """The number that an override of the key takes the place of, if the spec has one there."""
        try:
            before, after = (list(texts_in(self._spec.tree_with(each))) for each in ({}, {key: _NO_NUMBER}))
        except InputError as error:
            raise InputError.of(replace(f, file="", key=f"--vary {key}") for f in error.faults) from None
        with suppress(InputError):
            if len(before) == len(after):
                scope = Scope({**section(self.keys, "parameters"), "n": self.keys.get("n")})
                return scope.number(before[after.index(_NO_NUMBER)], key)
        return None


def _whole_if_any(edges: tuple[float, ...]) -> float:
    low, high = sorted(edges[:2])
    return math.ceil(low) if math.ceil(low) <= high else low
