"""Figures of which some are computed only if someone reads them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from genbound.results.report import Figure


class DeferredFigures(Mapping[str, Figure]):
    """Each of the `names` that is not `known` is computed when it is first read.

    Whoever lists the names is likely to read them all, so the rest are then computed in the same passes.
    """

    def __init__(
        self,
        names: Sequence[str],
        known: Mapping[str, Figure],
        compute: Callable[[Sequence[str]], Mapping[str, Figure]],
    ) -> None:
        self._names = names
        self._known = dict(known)
        self._compute = compute
        self._was_listed = False

    def __getitem__(self, name: str) -> Figure:
        if name in self._names and name not in self._known:
            rest = [each for each in self._names if each not in self._known]
            self._known |= self._compute(rest if self._was_listed else [name])
        return self._known[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        self._was_listed = True
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, or a pickle, is a plain dictionary of them all."""
        return dict, (dict(self),)
