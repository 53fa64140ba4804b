"""Fits text to the room that it has, by its width in the style's font."""

import re
from collections.abc import Iterable
from typing import Literal

from matplotlib import rcParams
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from genbound.notation.names import printable

_POINTS = 72
"""In an inch. Other lengths are in inches."""
_LINE_SPACING = 1.3

SizeSetting = Literal[
    "figure.titlesize",
    "figure.labelsize",
    "axes.titlesize",
    "axes.labelsize",
    "ytick.labelsize",
    "legend.fontsize",
]


def font_of(setting: SizeSetting) -> FontProperties:
    return FontProperties(size=rcParams[setting])


def line_height(font: FontProperties) -> float:
    return _LINE_SPACING * font.get_size_in_points() / _POINTS


def width_of(text: str, font: FontProperties) -> float:
    is_math = rcParams["text.parse_math"] and "$" in text and text.count("$") % 2 == 0
    return text_to_path.get_text_width_height_descent(text, font, is_math)[0] / _POINTS


def wrapped(phrases: Iterable[str], joint: str, font: FontProperties, room: float) -> list[str]:
    """Lines no wider than `room`. They break between phrases, and inside one only if it fills a line."""
    lines: list[str] = []
    for phrase in map(printable, phrases):
        words = re.findall(r"(?:\$[^$]*\$|\S)+" if rcParams["text.parse_math"] else r"\S+", phrase)
        if lines and width_of(lines[-1] + joint + phrase, font) <= room:
            lines[-1] += joint + phrase
        elif width_of(phrase, font) <= room:
            lines.append(phrase)
        elif len(words) > 1:
            lines += wrapped(words, " ", font, room)
        else:
            lines.append(fitted(phrase, font, room))
    return lines


def fitted(text: str, font: FontProperties, room: float) -> str:
    """Cut in the middle if too wide, since long names tend to differ at their ends."""
    text = shown = printable(text)
    kept = min(len(text) // 2, 100)
    # Half of a formula would be no formula.
    while kept > 2 and width_of(shown, font) > room and not (rcParams["text.parse_math"] and "$" in text):
        kept -= 1
        shown = f"{text[:kept]}…{text[-kept:]}"
    return shown
