"""Writes a command's results in the format that was asked for."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from genbound.render.formats.json import json_line, pick, uncertainty
from genbound.render.formats.markup import as_latex, as_markdown
from genbound.render.formats.sheet import Sheet, Value, csv_line
from genbound.render.formats.text import printable


def show(sheets: Iterable[Sheet], output_format: str = "table") -> None:
    """Write `sheets` to standard output as table, markdown or latex."""
    # Rich takes a tenth of a small run to import, which JSON and CSV need not pay.
    from genbound.render.formats.terminal import as_terminal

    write = {"table": as_terminal, "markdown": as_markdown, "latex": as_latex}[output_format]
    print("\n\n".join(map(write, sheets)))


def print_value(tree: Mapping[str, object], path: str, place: str = "") -> None:
    """The number alone, for scripts; its interval goes to standard error."""
    print(printable(pick(tree, path)))
    if caution := uncertainty(tree, path):
        print(printable(f"note: {place}{caution}"), file=sys.stderr)


@dataclass
class Output:
    """Results follow one another: a JSON object on each line, CSV under one header, or tables apart."""

    output_format: str
    get: str | None = None
    _started: bool = field(default=False, init=False)

    @property
    def is_table(self) -> bool:
        return self.output_format == "table" and self.get is None

    def write(
        self,
        tree: Mapping[str, object],
        sheets: Iterable[Sheet],
        columns: Sequence[str],
        records: Iterable[Sequence[Value]],
    ) -> None:
        if self.get is not None:
            print_value(tree, self.get)
        elif self.output_format == "json":
            print(json_line(tree))
        elif self.output_format == "csv":
            print(*map(csv_line, records if self._started else [columns, *records]), sep="", end="")
        else:
            print(end="\n" if self._started else "")
            show((sheet for sheet in sheets if sheet.title or sheet.rows or sheet.notes), self.output_format)
        self._started = True
