"""Going on after a fault, so that one run reports them all."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from genbound.errors import Fault, InputError
from genbound.spec.limits import MAX_FAULTS

Item = TypeVar("Item")
Result = TypeVar("Result")


def blocked() -> InputError:
    """The error of a step whose input has a fault that is reported elsewhere."""
    return InputError.of(())


@contextmanager
def at_key(key: str) -> Iterator[None]:
    """Give `key` to the faults that are raised without a place."""
    try:
        yield
    except InputError as error:
        placed = (fault if fault.key or fault.file else replace(fault, key=key) for fault in error.faults)
        raise InputError.of(placed) from None


def each(read: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`read` of every item, or one error with the faults of them all."""
    results: list[Result] = []
    faults: list[Fault] = []
    failures = 0
    for item in items:
        try:
            results.append(read(item))
        except InputError as error:
            faults += error.faults
            failures += 1
            if max(failures, len(faults)) > MAX_FAULTS:
                break
    if failures:
        raise InputError.of(faults)
    return results


def together(*steps: Callable[[], Any]) -> list[Any]:
    """The results of independent steps, or one error with the faults of them all."""
    return each(lambda step: step(), steps)


class Faults:
    """The faults of steps of which some need the results of others."""

    def __init__(self) -> None:
        self.found: list[Fault] = []
        self._failed = False

    def attempt(self, step: Callable[[], Result]) -> Result | None:
        try:
            return step()
        except InputError as error:
            self.found += error.faults
            self._failed = True
            return None

    def raise_any(self) -> None:
        if self._failed:
            raise InputError.of(self.found)


def needed(value: Result | None) -> Result:
    """The result of an earlier attempt, which blocks this step if it failed."""
    if value is None:
        raise blocked()
    return value
