"""Writes a command's results in the format that was asked for."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name

from genbound.render.formats.json import json_line, pick, uncertainty
from genbound.render.formats.sheet import Sheet, Value, csv_line
from genbound.render.formats.text import printable


def show(sheets: Iterable[Sheet], output_format: str = "table") -> None:
    """Write `sheets` to standard output as table, markdown or latex."""
    # Only the one that is needed is imported: Rich takes a tenth of a small run.
    name = "terminal" if output_format == "table" else output_format
    write = resolve_name(f"genbound.render.formats.{name}:as_{name}")
    print("\n\n".join(filter(None, map(write, sheets))))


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
            show(sheets, self.output_format)
        self._started = True
