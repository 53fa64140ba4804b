"""matplotlib's settings: genbound's own, and over them those of a user's style file."""

import logging
import re
import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path
from typing import Any

import matplotlib
import matplotlib.style
from cycler import cycler

from genbound.errors import Fault, InputError
from genbound.files import decoded

Style = Mapping[str, Any]

_FONT_SIZE = 8.5
_MOST_BYTES = 1 << 18
# Okabe and Ito's colours without their pale yellow, then some of Tol's.
_COLOURS = "0072B2 D55E00 009E73 E69F00 CC79A7 56B4E9 882255 999933 332288 8C8C8C"

_OWN: Style = {
    # Other sizes are relative, so that a style's font.size changes them all.
    "font.size": _FONT_SIZE,
    "figure.titlesize": "medium",
    "figure.labelsize": "small",
    "legend.fontsize": "small",
    "axes.titlesize": "medium",
    "axes.prop_cycle": cycler(color=[f"#{colour}" for colour in _COLOURS.split()]),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.linewidth": 0.7,
    "grid.color": "0.9",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.labelspacing": 0.3,
    "legend.columnspacing": 0.9,
    "legend.handlelength": 2.2,
    "legend.handletextpad": 0.4,
    "legend.borderpad": 0.2,
    "lines.linewidth": 1.1,
    "lines.markersize": 4.5,
    "savefig.dpi": 200,
    # Names come from users, and a $ in one is a dollar sign.
    "text.parse_math": False,
    "axes.formatter.useoffset": False,
    # Publishers refuse the default Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.hashsalt": "genbound",
}
# TeX would run users' names as code, and fails on δ. Ticks set as mathematics would show their source.
_FIXED: Style = {"text.usetex": False, "axes.formatter.use_mathtext": False}


def font_scale() -> float:
    """Lengths that make room for text are multiplied by this."""
    return float(matplotlib.rcParams["font.size"]) / _FONT_SIZE


@contextmanager
def styled(style: Style) -> Iterator[None]:
    with matplotlib.style.context(["default", dict(_OWN), dict(style), dict(_FIXED)]):
        # Many a journal's font lacks ι, △ or raised digits.
        matplotlib.rcParams["font.family"] = [*matplotlib.rcParams["font.family"], "DejaVu Sans"]
        yield


@contextmanager
def complaints() -> Iterator[list[str]]:
    """On leaving, the list holds what matplotlib logged or warned of, such as a missing font, once each."""
    said: list[str] = []
    logger, log = logging.getLogger("matplotlib"), BufferingHandler(capacity=10**9)
    log.setLevel(logging.WARNING)
    logger.addHandler(log)
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", UserWarning)
            yield said
    finally:
        logger.removeHandler(log)
    messages = [*(record.getMessage() for record in log.buffer), *(str(each.message) for each in caught)]
    said += dict.fromkeys(message.strip().removeprefix("findfont: ") for message in messages)


def read_style(name: str) -> Style:
    """A style file, or one of matplotlib's styles by its name. A line that it would skip is an error."""
    if name in matplotlib.style.library and not Path(name).is_file():
        return {str(key): value for key, value in matplotlib.style.library[name].items()}
    try:
        with Path(name).open("rb") as file:
            content = file.read(_MOST_BYTES + 1)
    except OSError as error:
        cure = "Name a matplotlib style file, or one of its own styles, such as grayscale."
        raise InputError(f"{name} cannot be read: {error.strerror}", cure, "--style") from None
    text = decoded(content)
    if len(content) > _MOST_BYTES or not "".join(text.split()).isprintable():
        raise InputError(f"{name} is no style file", "One has lines such as font.size: 8.", "--style")
    # matplotlib reads only files, and takes a byte-order mark for part of the first key.
    with tempfile.TemporaryDirectory() as folder, complaints() as said:
        copy = Path(folder, "style")
        copy.write_bytes(text.encode())
        style = matplotlib.rc_params_from_file(copy, use_default_template=False)
    if faults := [_fault(message, name) for message in said if not message.startswith("Duplicate")]:
        raise InputError.of(faults)
    return {str(key): value for key, value in style.items()}


def _fault(message: str, file: str) -> Fault:
    """matplotlib's complaint, with the user's file in place of the copy."""
    found = re.match(r"(.*?) in file .*?, line (\d+) \((['\"]).*\3\)(?:: Key (\S+): (.*))?", message)
    if not found:
        return Fault(message, file=file)
    what, line, _, key, why = found.groups()
    cure = "Each line is a matplotlib setting, such as font.size: 8."
    return Fault(why or what[0].lower() + what[1:], cure, key or "", file, int(line))
