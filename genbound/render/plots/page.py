"""What every figure shares: its size, its title and footnote, and its bytes."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from matplotlib import rcParams
from matplotlib.figure import Figure as Drawing

from genbound.errors import InputError
from genbound.render.plots.crowding import relieve_crowding
from genbound.render.plots.lettering import font_of, line_height, wrapped
from genbound.render.plots.looks import colour, faint
from genbound.render.plots.style import Style, complaints, font_scale, styled

PANEL_WIDTH = 2.85
"""With its labels. In inches, as all sizes are."""
_NARROWEST_PANEL = 1.75
_MARGIN = 0.06
_MOST_PIXELS = 10**8
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


@dataclass(frozen=True)
class Page:
    """What the user chose. Each figure fills in what is None."""

    kind: str
    """png, svg or pdf."""
    title: str | None = None
    width: float | None = None
    height: float | None = None
    style: Style = field(default_factory=dict)

    def blank(self, width: float, facts: Iterable[str], notes: Iterable[str]) -> Drawing:
        """A figure with its title and footnote, and only as high as they are until `make_room` is called."""
        width = self.width or width * font_scale()
        room, large, small = (
            0.97 * width - 2 * _MARGIN,
            font_of("figure.titlesize"),
            font_of("figure.labelsize"),
        )
        if self.title is None:
            title = wrapped(facts, " · ", large, room)
        else:
            title = [
                line for part in self.title.strip().splitlines() for line in wrapped([part], "", large, room)
            ]
        footnote = wrapped(notes, "  ", small, room)
        drawing = Drawing((width, 0.2 + len(title) * line_height(large) + len(footnote) * line_height(small)))
        drawing.set_layout_engine("constrained", w_pad=_MARGIN, h_pad=0.04)
        if title:
            drawing.suptitle("\n".join(title))
        if footnote:
            drawing.supxlabel("\n".join(footnote), x=_MARGIN / width, ha="left", color=faint())
        return drawing

    def holds_abreast(self, panels: int) -> bool:
        """Whether so many panels fit side by side; if not, they go one below another."""
        return self.width is None or panels == 1 or self.width >= panels * _NARROWEST_PANEL * font_scale()

    def make_room(self, drawing: Drawing, best: float, least: float) -> None:
        """Gives the figure its height. Its panels, with their labels, want `best` and need `least`."""
        text = drawing.get_figheight()
        drawing.set_figheight(self.height or text + best)
        if self.height and self.height < text + least:
            cure = "Give --size a width alone, or draw fewer bounds with --only."
            warnings.warn(
                f"the figure is cramped below a height of {text + least:.1f} inches. {cure}", stacklevel=1
            )

    def rendered(self, draw: Callable[["Page"], Drawing]) -> tuple[bytes, list[str]]:
        """The file's content, the same on every run, and cautions, such as of a missing glyph."""
        content = io.BytesIO()
        with styled(self.style), complaints() as said:
            try:
                drawing = draw(self)
                self._check_pixels(drawing)
                relieve_crowding(drawing)
                drawing.savefig(content, format=self.kind, metadata=_UNDATED.get(self.kind))
            except (ValueError, RuntimeError, OverflowError, ZeroDivisionError) as error:
                if isinstance(error, InputError) or not self.style:
                    raise
                reason = textwrap.shorten(str(error), 200)
                raise InputError(f"matplotlib cannot draw in this style: {reason}", key="--style") from None
        cramped = "the panels do not fit. Give a larger --size, or draw fewer bounds with --only."
        cautions = [cramped if "constrained_layout" in message else message for message in said]
        if self.style.get("text.usetex"):
            cautions.append("the style's text.usetex is ignored. For formulas, set text.parse_math: True.")
        return content.getvalue(), cautions

    def rehearse(self) -> None:
        """Draws a small panel, so that a style which cannot be drawn is refused before the work."""

        def draw(page: Page) -> Drawing:
            drawing = page.blank(PANEL_WIDTH, ["δ"], [])
            panel = drawing.subplots()
            panel.imshow([[0, 1]], rcParams["image.cmap"])
            panel.plot([0, 1], color=colour(0))
            page.make_room(drawing, PANEL_WIDTH, 0)
            return drawing

        self.rendered(draw)

    def _check_pixels(self, drawing: Drawing) -> None:
        dots = drawing.dpi if rcParams["savefig.dpi"] == "figure" else rcParams["savefig.dpi"]
        pixels = (
            drawing.get_figwidth()
            * drawing.get_figheight()
            * max(dots * (self.kind == "png"), drawing.dpi) ** 2
        )
        if pixels > _MOST_PIXELS:
            message = f"the figure would have {pixels:,.0f} pixels, past the limit of {_MOST_PIXELS:,}"
            raise InputError(message, "Lower its size or the style's dpi.", "--plot")
