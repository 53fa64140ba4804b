"""The rounding of the built-in measures that vary with the data, for a typed formula to carry."""

from collections.abc import Callable

import numpy as np

from genbound.measures.information import DENSITY, DIVERGENCE, PRIOR_DIVERGENCE
from genbound.measures.risks import POSTERIOR_ABOVE_LEAST, POSTERIOR_BELOW_LARGEST, POSTERIOR_LOSS
from genbound.measures.typed.intervals import ROUNDING, between, outward
from genbound.numerics.span import Span

_DENSITY_NOISE = 1e-14
"""ι is a difference of two logarithms. Noise ν in it moves a divergence D by at most ν² + 2ν√D."""
_SMALL_SHARE_ROUNDING = 1e-11
"""A rescaled loss is a difference too, but one that is small is summed again from the losses."""


def with_rounding(name: str, values: Span, least_loss: float, underflow: Callable[[], float]) -> Span:
    """`underflow` gives what a mean over one posterior may have lost. It is called only if that matters."""
    span = outward(values, ROUNDING)
    if name == POSTERIOR_LOSS.name:
        return span.widened(2 * ROUNDING * max(-least_loss, 0) + underflow())
    if name == DENSITY.name:
        return between(span.low - _DENSITY_NOISE, span.high + _DENSITY_NOISE)
    if name in (DIVERGENCE.name, PRIOR_DIVERGENCE.name):
        low, high = np.sqrt(np.maximum(span.low, 0)), np.sqrt(np.maximum(span.high, 0))
        return between(np.square(np.maximum(low - _DENSITY_NOISE, 0)), np.square(high + _DENSITY_NOISE))
    if name in (POSTERIOR_ABOVE_LEAST.name, POSTERIOR_BELOW_LARGEST.name):
        margin = np.minimum(ROUNDING, _SMALL_SHARE_ROUNDING * span.high) + underflow()
        return between(np.maximum(span.low - margin, 0), span.high + margin)
    return span
