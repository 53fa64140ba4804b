"""A table for people, described once for every format, and a CSV record for programs."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from genbound.render.formats.text import for_csv

CsvValue = str | float | bool | None


class Symbols(str):
    """genbound's own notation, in which _ and ^ lower and raise what follows. A user's text is never this."""


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    style: str = ""
    """A Rich style. It only stresses what the words already say, since a pipe drops it."""
    starts_group: bool = False
    if_cramped: tuple[str, str] | None = None
    """For a terminal that has no room for the last cell: a shorter one, and a note that says the rest."""


@dataclass(frozen=True)
class Sheet:
    """A table for people. Apart from `Symbols`, its text is literal: nothing in it is read as markup."""

    title: str = ""
    header: Sequence[str] = ()
    align: str = ""
    """One letter per column: l or r."""
    rows: Sequence[Row] = ()
    notes: Sequence[str] = ()
    hints: Sequence[str] = ()
    """Notes on what to type next."""
    key_columns: int = 1
    """How many columns say what a row is, and so are repeated if the table must be split."""

    def padded(self, row: Row) -> list[str]:
        return [*row.cells, *[""] * (len(self.align) - len(row.cells))]

    def in_parts(self, widths: Sequence[float], room: float) -> Iterator[tuple["Sheet", list[int]]]:
        """Tables without title or notes that each fit the `room`, and the columns that each has kept."""
        keys = list(range(self.key_columns))
        groups = [keys.copy()]
        for column in range(len(keys), len(widths)):
            if groups[-1] != keys and sum(widths[at] for at in (*groups[-1], column)) > room:
                groups.append(keys.copy())
            groups[-1].append(column)
        lines = [(row, self.padded(row)) for row in (Row(self.header), *self.rows)]
        for kept in groups:
            header, *rows = (replace(row, cells=[cells[at] for at in kept]) for row, cells in lines)
            yield Sheet("", header.cells, "".join(self.align[at] for at in kept), rows), kept


def narrowed(widths: Sequence[float], align: str, room: float, limits: Iterable[int]) -> list[float]:
    """A number is never cut or folded. Text columns give way, the last first, down to each limit in turn."""
    widths = list(widths)
    for least in limits:
        for index in reversed([at for at, side in enumerate(align) if side == "l"]):
            widths[index] = max(min(widths[index], least), widths[index] - max(0, sum(widths) - room))
    return widths


def csv_line(values: Iterable[CsvValue]) -> str:
    """One CSV record with its line end: numbers in full, null as an empty cell."""
    line = io.StringIO()
    csv.writer(line, lineterminator="\n").writerow(
        for_csv(value) if isinstance(value, str) else str(value).lower() if isinstance(value, bool) else value
        for value in values
    )
    return line.getvalue()
