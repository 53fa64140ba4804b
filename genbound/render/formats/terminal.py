"""A Sheet as text in columns, which Rich measures, wraps and styles."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments
from rich.text import Text

from genbound.notation.names import printable
from genbound.render.formats.sheet import Row, Sheet, narrowed

_WIDTH_OF_A_PIPE = 80
_GAP = 2


def _natural_widths(sheet: Sheet) -> list[int]:
    lines = [sheet.padded(row) for row in [Row(sheet.header), *sheet.rows]]
    return [_GAP + max(1, *map(cell_len, map(printable, column))) for column in zip(*lines, strict=True)]


def _uncramped(sheet: Sheet, room: int) -> Sheet:
    """Rows whose last cell would wrap take their shorter form, and the rest goes to the notes."""
    left = room - sum(_natural_widths(sheet)[:-1])
    rows, notes = [], []
    for row in sheet.rows:
        if row.if_cramped and cell_len(printable(row.cells[-1])) > left:
            shorter, note = row.if_cramped
            rows.append(replace(row, cells=[*row.cells[:-1], shorter]))
            notes.append(note)
        else:
            rows.append(row)
    return replace(sheet, rows=rows, notes=[*notes, *sheet.notes])


def _between_facts(text: str, room: int) -> str:
    """A heading of facts set apart by dots, with its lines broken only after a fact or a clause."""
    if " · " not in text:
        return text
    first, *rest = re.split(r"( · |(?<=;) )", text)
    lines = [first]
    for joint, fact in zip(rest[::2], rest[1::2], strict=True):
        if cell_len(lines[-1] + joint + fact) <= room:
            lines[-1] += joint + fact
        else:
            lines.append(fact)
    return "\n".join(lines)


def _tables(sheet: Sheet, screen: Console) -> Iterator[list[Segment]]:
    """Rich's own Table would take seconds over the rows of a long sweep."""
    # A table of numbers is split, so its labels need not be folded further.
    limits: Sequence[int] = (26,) if sheet.align.count("r") > 6 else (26, 14)
    if len(sheet.align) == 1:
        # Lines of a file, which folding would spoil for whoever copies them.
        limits = ()
    widths = narrowed(_natural_widths(sheet), sheet.align, screen.width + _GAP, limits)
    for part, kept in sheet.in_parts(widths, screen.width + _GAP):
        yield list(_table(part, [round(widths[at]) - _GAP for at in kept], screen))


def _table(sheet: Sheet, widths: Sequence[int], screen: Console) -> Iterator[Segment]:
    header = [Row(sheet.header, style="italic")] * any(sheet.header)
    for index, row in enumerate([*header, *sheet.rows], start=-len(header)):
        if row.starts_group and index:
            yield Segment.line()
        cells = [_wrapped(cell, width, screen) for cell, width in zip(sheet.padded(row), widths, strict=True)]
        if index < 0:
            height = max(map(len, cells))
            cells = [[""] * (height - len(lines)) + lines for lines in cells]
        for pieces in zip_longest(*cells, fillvalue=""):
            line = (" " * _GAP).join(map(_justified, pieces, widths, sheet.align))
            yield Segment(line.rstrip(), screen.get_style(row.style or "none"))
            yield Segment.line()


def _wrapped(cell: str, width: int, screen: Console) -> list[str]:
    if cell_len(text := printable(cell)) <= width:
        return [text]
    return [line.plain.rstrip() for line in Text(text).wrap(screen, width, overflow="fold")]


def _justified(text: str, width: int, side: str) -> str:
    spaces = " " * (width - cell_len(text))
    return text + spaces if side == "l" else spaces + text


def as_terminal(sheet: Sheet) -> str:
    screen = Console(width=None if sys.stdout.isatty() else _WIDTH_OF_A_PIPE, highlight=False)
    room = screen.width
    sheet = _uncramped(sheet, room)
    notes = [*sheet.notes, *sheet.hints]
    with screen.capture() as capture:
        if sheet.title:
            screen.print(Text(_between_facts(printable(sheet.title), room), style="bold"))
        for index, table in enumerate(_tables(sheet, screen) if sheet.rows else ()):
            if index:
                screen.print()
            screen.print(Segments(table), crop=False)
        if sheet.rows and notes:
            screen.print()
        for note in notes:
            screen.print(Text(_between_facts(printable(note), room)))
    return "\n".join(line.rstrip() for line in capture.get().splitlines())
