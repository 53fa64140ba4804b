"""The flags of a figure: what is checked before the work starts, and the saving after it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from genbound.cli.messages import note
from genbound.cli.options import text_option
from genbound.errors import InputError
from genbound.files import check_writable, write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from genbound.render.plots.page import Page

_FORMATS = ("png", "svg", "pdf")
_PER_INCH = {"in": 1.0, "cm": 2.54, "mm": 25.4, "pt": 72.27}
"""The point is TeX's, in which LaTeX gives a column's width."""
_LENGTH = rf"\s*(\d+\.?\d*|\.\d+)\s*({'|'.join(_PER_INCH)})?\s*"
_SIDES = 1.5, 40
"""The least and the most, in inches."""
_LONGEST_TITLE = 300

Overlay = Annotated[
    str | None, text_option("--overlay", "KEY", "Draw this swept key's values in one panel, a colour each.")
]


@dataclass(frozen=True)
class PlotFlags:
    plot: Annotated[Path | None, text_option("--plot", "FILE", "Draw a figure: .png, .svg or .pdf.")] = None
    title: Annotated[str | None, text_option("--title", "TEXT", 'The figure\'s title; "" for none.')] = None
    size: Annotated[
        str | None, text_option("--size", "WxH", "The figure's size in inches: 6x4, 3.3 (a width) or 8x6cm.")
    ] = None
    style: Annotated[str | None, text_option("--style", "FILE", "A matplotlib style for the figure.")] = None
    force: Annotated[bool, Option("--force", help="Overwrite files that exist.")] = False

    def check(self, specs: Sequence[str] | None = None, overlay: str | None = None) -> None:
        if self.plot is None:
            given = {"--title": self.title, "--size": self.size, "--style": self.style, "--overlay": overlay}
            for flag, value in given.items():
                if value is not None:
                    raise InputError("it shapes a figure, and none is drawn", "Add --plot FILE.", flag)
            return
        if specs and len(specs) > 1:
            raise InputError("a figure shows one spec", "Run the command once for each.", "--plot")
        if self.plot.suffix[1:].lower() not in _FORMATS:
            raise InputError(
                f"{self.plot} names no kind of figure", "End it in .png, .svg or .pdf.", "--plot"
            )
        if len(self.title or "") > _LONGEST_TITLE:
            raise InputError(f"it is longer than {_LONGEST_TITLE} characters", "Shorten it.", "--title")
        check_writable(self.plot, overwrite=self.force, cure_if_it_exists="Pass --force to overwrite it.")
        try:
            import_module("matplotlib")
        except ImportError:
            cure = 'Run pip install ".[plot]" in a clone of genbound.'
            raise InputError("it needs matplotlib, which is not installed", cure, "--plot") from None
        if self._page.style:
            self._page.rehearse()

    @cached_property
    def _page(self) -> "Page":
        from genbound.render.plots.page import Page
        from genbound.render.plots.style import read_style

        assert self.plot
        style = {} if self.style is None else read_style(self.style)
        width, height = style.get("figure.figsize", (None, None)) if self.size is None else _inches(self.size)
        return Page(self.plot.suffix[1:].lower(), self.title, width, height, style)

    def save(self, draw: Callable[["Page"], "Figure"]) -> None:
        assert self.plot
        content, cautions = self._page.rendered(draw)
        write_file(self.plot, content, overwrite=self.force)
        for message in (*cautions, f"wrote {self.plot}"):
            note(message)


def _inches(size: str) -> tuple[float, float | None]:
    """The width, and the height if it is given. A unit that stands once holds for both."""
    found = re.fullmatch(f"{_LENGTH}(?:[x×]{_LENGTH})?", size.lower())
    if not found:
        cure = "Write 6x4 for inches, or add cm, mm or pt, as in 8.5x6cm. A width alone will do."
        raise InputError(f"{size!r} is not a size", cure, "--size")
    across, first_unit, down, second_unit = found.groups()
    width = float(across) / _PER_INCH[first_unit or second_unit or "in"]
    height = float(down) / _PER_INCH[second_unit or first_unit or "in"] if down else None
    least, most = _SIDES
    for side in (width, height):
        if side is not None and not least <= side <= most:
            cure = f"Keep each side from {least} to {most} inches, or give its unit: cm, mm or pt."
            raise InputError(f"a side of {side:.4g} inches is out of range", cure, "--size")
    return width, height
