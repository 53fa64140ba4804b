"""A Sheet as a Rich table."""

import sys
from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console, JustifyMethod
from rich.table import Table
from rich.text import Text

from genbound.render.formats.sheet import Row, Sheet, narrowed
from genbound.render.formats.text import printable

_WIDTH_OF_A_PIPE = 80
_GAP = 2


def _tables(sheet: Sheet, room: int) -> Iterator[Table]:
    lines = [sheet.padded(row) for row in [Row(sheet.header), *sheet.rows]]
    natural = [_GAP + max(1, *map(cell_len, map(printable, column))) for column in zip(*lines, strict=True)]
    # A table of numbers is split, so its labels need not be folded further.
    limits = (26,) if sheet.align.count("r") > 6 else (26, 14)
    widths = narrowed(natural, sheet.align, room + _GAP, limits)
    for part, kept in sheet.in_parts(widths, room + _GAP):
        yield _terminal_table(part, [round(widths[at]) - _GAP for at in kept])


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
    screen = Console(width=None if sys.stdout.isatty() else _WIDTH_OF_A_PIPE, highlight=False)
    room, notes = screen.width, [*sheet.notes, *sheet.hints]
    with screen.capture() as capture:
        if sheet.title:
            screen.print(Text(printable(sheet.title), style="bold"))
        for index, table in enumerate(_tables(sheet, room) if sheet.rows else ()):
            screen.width = max(room, sum((column.width or 0) + _GAP for column in table.columns))
            if index:
                screen.print()
            screen.print(table)
        screen.width = room
        if sheet.rows and notes:
            screen.print()
        for note in notes:
            screen.print(Text(printable(note)))
    return "\n".join(line.rstrip() for line in capture.get().splitlines())
