"""What every figure shares: its look, its title and footnote, and its bytes."""

import io
import textwrap
import warnings
from collections.abc import Callable, Iterable
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure

from genbound.render.formats.text import printable

PANEL_WIDTH = 2.85
LINE_HEIGHT = 0.155
"""In inches, as all sizes are."""
GREY = "0.35"

_LOOK: dict[str, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.linewidth": 0.7,
    "grid.color": "0.9",
    "grid.linewidth": 0.6,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "legend.labelspacing": 0.4,
    "legend.columnspacing": 1.0,
    "legend.handlelength": 2.4,
    "legend.handletextpad": 0.5,
    "legend.borderaxespad": 0.1,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "lines.linewidth": 1.2,
    "savefig.dpi": 170,
    # Names come from users, and a $ in one is a dollar sign.
    "text.parse_math": False,
    "axes.formatter.useoffset": False,
    # Publishers refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.hashsalt": "genbound",
}
_UNDATED: dict[str, dict[str, None]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def rendered(draw: Callable[[], Figure], kind: str) -> tuple[bytes, list[str]]:
    """The file's content, the same on every run, and what matplotlib warned of, such as a missing glyph."""
    content = io.BytesIO()
    with matplotlib.style.context(["default", _LOOK]), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        draw().savefig(content, format=kind, metadata=_UNDATED.get(kind))
    return content.getvalue(), list(dict.fromkeys(str(warning.message) for warning in caught))


def page(width: float, height: float, facts: Iterable[str], notes: Iterable[str]) -> Figure:
    """A figure with `height` for its panels, between its title and its footnote."""
    title = _title_lines(facts, int(width * 12.5))
    footnote = textwrap.wrap(printable("  ".join(notes)), int(width * 18))
    figure = Figure((width, height + LINE_HEIGHT * (len(title) + len(footnote))))
    figure.set_layout_engine("constrained", w_pad=0.06, h_pad=0.05)
    figure.suptitle("\n".join(title), fontsize=9.5)
    if footnote:
        figure.supxlabel("\n".join(footnote), x=0.012, ha="left", fontsize=7, color=GREY)
    return figure


def _title_lines(facts: Iterable[str], room: int) -> list[str]:
    lines: list[str] = []
    for fact in (shortened(fact, room) for fact in facts):
        if lines and len(lines[-1]) + len(fact) + 3 <= room:
            lines[-1] += f" · {fact}"
        else:
            lines.append(fact)
    return lines


def shortened(name: str, most: int = 28) -> str:
    """Cut in the middle, since long names tend to differ at their ends."""
    name = printable(name)
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"
