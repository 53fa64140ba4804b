"""The `--plot` flag: what is checked before the work starts, and the saving after it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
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

_FORMATS = ("png", "svg", "pdf")


@dataclass(frozen=True)
class PlotFlags:
    plot: Annotated[Path | None, text_option("--plot", "FILE", "Draw a figure: .png, .svg or .pdf.")] = None
    force: Annotated[bool, Option("--force", help="Overwrite files that exist.")] = False

    def check(self, specs: Sequence[str] | None = None) -> None:
        if self.plot is None:
            return
        if specs and len(specs) > 1:
            raise InputError("a figure shows one spec", "Run the command once for each.", "--plot")
        if self.plot.suffix[1:].lower() not in _FORMATS:
            raise InputError(
                f"{self.plot} names no kind of figure", "End it in .png, .svg or .pdf.", "--plot"
            )
        check_writable(self.plot, overwrite=self.force, cure_if_it_exists="Pass --force to overwrite it.")
        try:
            import_module("matplotlib")
        except ImportError:
            cure = 'Run pip install ".[plot]" in a clone of genbound.'
            raise InputError("it needs matplotlib, which is not installed", cure, "--plot") from None

    def save(self, draw: Callable[[], "Figure"]) -> None:
        from genbound.render.plots.page import rendered

        assert self.plot
        content, cautions = rendered(draw, self.plot.suffix[1:].lower())
        write_file(self.plot, content, overwrite=self.force)
        for message in (*cautions, f"wrote {self.plot}"):
            note(message)
