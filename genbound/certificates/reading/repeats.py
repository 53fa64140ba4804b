"""Examples that come in more than one row, which would be counted as independent.

Only tables whose columns were not named are judged, and by their shape rather than by their names.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from genbound.certificates.reading.columns import Roles
from genbound.errors import InputError
from genbound.numerics import Integers
from genbound.tables.grid import RowBlock, RowSource

MAX_WATCHED_ROWS = 2_000_000
_MAX_WATCHED_CELLS = 8_000_000
# A long table has few columns of numbers, and one of them may name its models or its examples.
_MOST_NUMERIC_KEYS = 3
_MOST_PAIRED_COLUMNS = 20
_LEAST_CROSSED_ROWS = 10
_MOST_RUNS = 20
_LEAST_IDS = 20
_UNKNOWN = 0
_LONG = "--long MODEL,EXAMPLE,LOSS"
_OTHERWISE = "If each row is another example even so, name the models with --column."


class RepeatWatch:
    """Keeps a hash of each cell that is not a model's, and judges them once the rows have passed."""

    def __init__(self, grid: RowSource, roles: Roles) -> None:
        self._grid, self._roles = grid, roles
        self.columns = [*roles.ids, *roles.texts, *roles.ignored]
        few = self.columns and 1 < len(roles.models) <= _MOST_NUMERIC_KEYS
        self._numeric = roles.models if few else []
        self._hashes: dict[str, list[Integers]] = {name: [] for name in (*self.columns, *self._numeric)}

    def watching(self, blocks: Iterator[RowBlock]) -> Iterator[RowBlock]:
        most = min(MAX_WATCHED_ROWS, _MAX_WATCHED_CELLS // max(1, len(self._hashes)))
        rows = watched = 0
        for block in blocks:
            if rows < most:
                for name in self.columns:
                    self._hashes[name].append(_hashed(block.texts[name]))
                for at, name in enumerate(self._numeric):
                    self._hashes[name].append(block.values[:, at].copy().view(np.int64))
                watched += len(block.values)
            rows += len(block.values)
            yield block
        if not (rows and self.columns):
            return
        if watched < rows:
            self._roles.notes.append(f"looked for repeated ids in the first {watched:,} rows only")
        self._judge({name: np.concatenate(parts) for name, parts in self._hashes.items()})

    def _judge(self, hashes: dict[str, Integers]) -> None:
        source, roles = self._grid.source, self._roles
        if crossed := self._crossed(hashes):
            message = f"this looks like a long table, with a row for each {crossed[0]!r} and {crossed[1]!r}"
            raise InputError(message, f"Name its columns with {_LONG}. {_OTHERWISE}", file=source)
        for name in (*roles.ids, *(name for name in roles.texts if _repeats_as_ids_would(hashes[name]))):
            if repeats := _repeats(hashes[name]):
                cure = (
                    "Rows of one example or subject are not independent. If there is a row for each model, "
                    f"pass {_LONG}. {_OTHERWISE}"
                )
                raise InputError(f"{repeats:,} of the rows repeat an id", cure, f"column {name!r}", source)
        if stacked := self._stacked(hashes):
            message = "its values come equally often, as the models of a long table do"
            cure = f"If they are models, add a column of example ids and pass {_LONG}. {_OTHERWISE}"
            raise InputError(message, cure, f"column {stacked!r}", source)
        first = self._grid.columns[0]
        is_of_labels = first.name in hashes and first.words and all(first.sample)
        if is_of_labels and (count := _repeats(hashes[first.name])):
            roles.warnings.append(
                f"the first column repeats a label in {count:,} of the rows. Rows from the same example or "
                f"subject are not independent, and make the certificate too small. {_OTHERWISE}"
            )

    def _crossed(self, hashes: dict[str, Integers]) -> tuple[str, str] | None:
        """Two columns that each repeat, while their pairs fill a grid evenly.

        That is what melting a table leaves, give or take some rows, or the same for each of several runs.
        Columns that describe independent examples would repeat many pairs before they filled the grid.
        """
        rows = len(next(iter(hashes.values())))
        counts = {name: _distinct(cells) for name, cells in hashes.items()}
        repeating = [name for name, count in counts.items() if 1 < count <= 0.75 * rows]
        for one, other in combinations(repeating[:_MOST_PAIRED_COLUMNS], 2):
            places = counts[one] * counts[other]
            if one in self.columns and max(_LEAST_CROSSED_ROWS, rows / _MOST_RUNS) <= places <= 1.5 * rows:
                ranks = [np.unique(hashes[name], return_inverse=True)[1] for name in (one, other)]
                pairs = np.bincount(ranks[0] * counts[other] + ranks[1], minlength=places)
                in_runs = other in self.columns and pairs.min() == pairs.max()
                if rows >= _LEAST_CROSSED_ROWS and (np.count_nonzero(pairs) >= 0.95 * rows or in_runs):
                    return one, other
        return None

    def _stacked(self, hashes: dict[str, Integers]) -> str | None:
        """A column of text that splits a lone column of losses into equal parts, with no id to say otherwise.

        That is what melting a table without its ids leaves. An unnamed index is made anew by the melting.
        """
        roles = self._roles
        named = {column.name for column in self._grid.columns if column.heading}
        if len(roles.models) > 1 or named.intersection(roles.ids):
            return None
        sizes = {name: np.unique(hashes[name], return_counts=True)[1] for name in roles.texts}
        if any(parts.max() == 1 for parts in sizes.values()):
            return None
        even = (name for name, parts in sizes.items() if len(parts) > 1 and parts.min() == parts.max())
        return next((name for name in even if sizes[name][0] >= _LEAST_CROSSED_ROWS), None)


def _repeats_as_ids_would(hashes: Integers) -> bool:
    """Whether a column of text has too many values to be a category, and too many repeats for chance."""
    known = hashes[hashes != _UNKNOWN]
    return max(_LEAST_IDS, len(known) / 5) <= _distinct(known) <= 0.9 * len(known)


def _hashed(cells: Sequence[str]) -> Integers:
    """A cell that is empty or garbled identifies nothing."""
    return np.fromiter(
        (hash(cell) if cell and "\ufffd" not in cell else _UNKNOWN for cell in cells), np.int64
    )


def _distinct(hashes: Integers) -> int:
    # Sorting takes a fraction of the memory that numpy.unique does.
    ordered = np.sort(hashes)
    return len(ordered) - int(np.count_nonzero(ordered[1:] == ordered[:-1]))


def _repeats(hashes: Integers) -> int:
    known = hashes[hashes != _UNKNOWN]
    return len(known) - _distinct(known)
