"""Chooses the figure that suits a grid."""

import math
from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure as Drawing

from genbound.errors import InputError
from genbound.render.plots.curves import curves
from genbound.render.plots.maps import maps
from genbound.render.views.sweep import Results
from genbound.studies.sweep.grid import Grid

MOST_ROWS = 6


def drawing_of(grid: Grid) -> Callable[[Results], Drawing]:
    """Needs no results, so that a grid which no figure suits is refused before the work."""
    sizes = [len(axis.values) for axis in grid.axes]
    along = sizes.index(max(sizes))
    others = [index for index, size in enumerate(sizes) if size > 1 and index != along]
    if (rows := math.prod(sizes[index] for index in others)) <= MOST_ROWS:
        return partial(curves, along=along)
    if len(others) == 1:
        return partial(maps, along=along, across=others[0])
    raise InputError(
        f"this grid would take {rows:,} rows of panels, past the limit of {MOST_ROWS}",
        "Sweep two keys, or take fewer values, or draw it yourself from --format csv.",
        "--plot",
    )
