"""A table for people, described once for every format, and a CSV record for programs."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from genbound.render.formats.text import for_csv

Value = str | float | bool | None
WIDTH = 80


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    style: str = ""
    """A Rich style. It only stresses what the words already say, since a pipe drops it."""
    starts_group: bool = False


@dataclass(frozen=True)
class Sheet:
    """A table for people. All of its text is literal: nothing in it is read as markup."""

    title: str = ""
    header: Sequence[str] = ()
    align: str = ""
    """One letter per column: l or r."""
    rows: Sequence[Row] = ()
    notes: Sequence[str] = ()

    def padded(self, row: Row) -> list[str]:
        return [*row.cells, *[""] * (len(self.align) - len(row.cells))]


def csv_line(values: Iterable[Value]) -> str:
    """One CSV record with its line end: numbers in full, null as an empty cell."""
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(
        for_csv(value) if isinstance(value, str) else str(value).lower() if isinstance(value, bool) else value
        for value in values
    )
    return line.getvalue()
