"""How a truth and each bound are drawn, and the notes that explain it."""

from collections.abc import Iterable
from typing import Any

from genbound.render.plots.page import shortened
from genbound.render.views.comparison import HEADLINE_BOUNDS
from genbound.render.views.sweep import marked
from genbound.results.report import BoundResult, Figure, Scenario

Look = dict[str, Any]

# Okabe and Ito's colours without their pale yellow, and Tol's wine. Markers tell bounds apart in grey print.
BLUE, VERMILION, GREEN = "#0072B2", "#D55E00", "#009E73"
_COLOURS = (BLUE, VERMILION, GREEN, "#E69F00", "#CC79A7", "#56B4E9", "#882255")
_MARKERS = "osDx+p*>1<h2dH3"
BAND_OPACITY = 0.18

TRUTH: Look = {"color": "black", "linewidth": 1.9, "marker": "o", "markersize": 3, "zorder": 3}
QUANTITIES: dict[Scenario, str] = {
    "average": "|E gen|",
    "pac-bayes": "quantile of |E[gen | S]|",
    "single-draw": "quantile of |gen|",
}


def looks_of(bounds: dict[str, BoundResult]) -> dict[str, Look]:
    """The main bounds choose first, so that they look the same whichever others are shown."""
    order = sorted(bounds, key=lambda name: name not in HEADLINE_BOUNDS)
    return {
        name: {
            "color": _COLOURS[index % len(_COLOURS)],
            "marker": _MARKERS[index % len(_MARKERS)],
            "markersize": 4,
            # Hollow, so that bounds which coincide both show.
            "markerfacecolor": "none",
            "markeredgewidth": 0.9,
            "linestyle": "-" if bounds[name].proved else "--",
        }
        for index, name in enumerate(order)
    }


def label_of(name: str, bound: BoundResult) -> str:
    return marked(shortened(bound.label or name), bound)


def bound_notes(bounds: Iterable[BoundResult]) -> list[str]:
    shown = list(bounds)
    notes = {
        "* Varies with the data; its mean is drawn.": any(bound.data_dependent for bound in shown),
        "† Not proved.": any(not bound.proved for bound in shown),
    }
    return [note for note, applies in notes.items() if applies]


def band_notes(figures: Iterable[Figure]) -> list[str]:
    meanings = {"enclosure": "certain enclosures", "confidence": "99% confidence intervals from samples"}
    kinds = {figure.kind for figure in figures}
    if present := [meaning for kind, meaning in meanings.items() if kind in kinds]:
        return [f"Bands: {' or '.join(present)}; a bound is drawn at its upper end."]
    return []
