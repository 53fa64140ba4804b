"""A Sheet as a Rich table."""

import sys
from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from genbound.render.formats.sheet import WIDTH, Row, Sheet
from genbound.render.formats.text import printable


def _column_widths(sheet: Sheet, room: int) -> list[int]:
    """A number is never cut or folded. Text columns give way, the last first, down to a readable width."""
    lines = [sheet.padded(row) for row in [Row(sheet.header), *sheet.rows]]
    widths = [max(1, *(cell_len(printable(cell)) for cell in column)) for column in zip(*lines, strict=True)]
    for least in (24, 12):
        for index in reversed(range(len(widths))):
            excess = sum(widths) + 2 * (len(widths) - 1) - room
            if sheet.align[index] == "l" and excess > 0:
                widths[index] = max(min(widths[index], least), widths[index] - excess)
    return widths


def _terminal_table(sheet: Sheet, widths: Sequence[int]) -> Table:
    table = Table(box=None, pad_edge=False, show_header=any(sheet.header), header_style="italic")
    for index, side in enumerate(sheet.align):
        heading = printable(sheet.header[index]) if sheet.header else ""
        justify: JustifyMethod = "left" if side == "l" else "right"
        table.add_column(Text(heading), justify=justify, overflow="fold", width=widths[index])
    for index, row in enumerate(sheet.rows):
        if row.starts_group and index:
            table.add_row()
        table.add_row(*(Text(printable(cell)) for cell in row.cells), style=row.style)
    return table


def as_terminal(sheet: Sheet) -> str:
    screen = Console(width=None if sys.stdout.isatty() else WIDTH, markup=False, emoji=False, highlight=False)
    widths = _column_widths(sheet, screen.width)
    with screen.capture() as capture:
        if sheet.title:
            screen.print(Text(printable(sheet.title), style="bold"))
        if sheet.rows:
            screen.width = max(prose_width := screen.width, sum(widths) + 2 * (len(widths) - 1))
            screen.print(_terminal_table(sheet, widths))
            screen.width = prose_width
        if sheet.rows and sheet.notes:
            screen.print()
        for note in sheet.notes:
            screen.print(Text(printable(note)))
    return "\n".join(line.rstrip() for line in capture.get().splitlines())
