"""Chooses the figure that suits a grid."""

import math
from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure as Drawing

from genbound.errors import InputError
from genbound.render.plots.curves import curves
from genbound.render.plots.maps import maps
from genbound.render.plots.page import Page
from genbound.render.views.sweep import Results
from genbound.studies.sweep.grid import Grid

MOST_ROWS = 6
MOST_OVERLAID = 6


def drawing_of(grid: Grid, overlay: str | None = None) -> Callable[[Results, Page], Drawing]:
    """Needs no results, so that a grid which no figure suits is refused before the work."""
    overlaid = None if overlay is None else _position(grid, overlay)
    sizes = {index: len(axis.values) for index, axis in enumerate(grid.axes) if index != overlaid}
    along = max(sizes, key=sizes.__getitem__)
    others = [index for index, size in sizes.items() if size > 1 and index != along]
    if (rows := math.prod(sizes[index] for index in others)) <= MOST_ROWS:
        return partial(curves, along=along, overlaid=overlaid)
    if len(others) == 1 and overlaid is None:
        return partial(maps, along=along, across=others[0])
    raise InputError(
        f"this grid would take {rows:,} rows of panels, past the limit of {MOST_ROWS}",
        "Sweep two keys, or take fewer values, or draw it yourself from --format csv.",
        "--plot",
    )


def _position(grid: Grid, key: str) -> int:
    if key not in grid.keys:
        raise InputError(
            f"{key!r} is not swept", f"Name a key of --over: {', '.join(grid.keys)}.", "--overlay"
        )
    if len(grid.keys) == 1:
        cure = "Sweep a second key for the horizontal axis, with another --over."
        raise InputError(f"{key} is the only key swept", cure, "--overlay")
    position = grid.keys.index(key)
    if (count := len(grid.axes[position].values)) > MOST_OVERLAID:
        message = f"{key} has {count:,} values, past the limit of {MOST_OVERLAID}"
        raise InputError(message, "Take fewer, or leave --overlay out.", "--overlay")
    return position
