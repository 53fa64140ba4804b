"""ERM among K models of one error rate, where a tie of T is broken uniformly and so ι = log K/T."""

import math
from typing import NamedTuple

import numpy as np

from genbound.engines.selection.binomial import BinomialMinimum, log_binomial
from genbound.engines.selection.models import Models
from genbound.engines.selection.winner import OF_INFORMATION, Outcomes
from genbound.measures.answers import Refused
from genbound.measures.information import PRIOR_DIVERGENCE
from genbound.measures.risks import POSTERIOR_ABOVE_LEAST, POSTERIOR_BELOW_LARGEST, POSTERIOR_LOSS
from genbound.numerics import Floats, Integers
from genbound.numerics.logspace import log_sums_by
from genbound.sides import on_side

_AGAINST_UNIFORM = (*OF_INFORMATION, PRIOR_DIVERGENCE)
"""P_W is uniform, so under a uniform prior all three are log K/T."""
AMONG_EQUALS = (*_AGAINST_UNIFORM, POSTERIOR_LOSS, POSTERIOR_ABOVE_LEAST, POSTERIOR_BELOW_LARGEST)

_FEW_OUTCOMES = 200_000
"""Up to this many, every size of a tie is visited."""
_MOST_OUTCOMES = 1_500_000
"""Every data-dependent bound is evaluated on each, so more would take longer than sampling does."""


class Ties(NamedTuple):
    """An entry for each least count of errors, and each number of models that make it."""

    errors: Floats
    sizes: Integers
    log_mass: Floats
    left_out: float

    def law_of_size(self) -> tuple[Floats, Floats]:
        sizes, which = np.unique(self.sizes, return_inverse=True)
        return sizes.astype(np.float64), log_sums_by(which, self.log_mass)

    def outcomes(self, models: Models) -> Outcomes:
        """Without noise."""
        densities = np.log1p((models.size - self.sizes) / self.sizes)
        mass, losses = np.exp(self.log_mass), self.errors / models.n
        gaps = models.risks[0] - losses
        varying = dict.fromkeys(_AGAINST_UNIFORM, densities) | models.of_training_loss(losses)
        return Outcomes(
            mass, varying, lambda bounds, side: min(float(mass @ (on_side(gaps, side) > bounds)), 1.0)
        )


def ties_among_equals(models: Models, minimum: BinomialMinimum, depth: float) -> Ties:
    """Given that no model makes fewer errors, each makes just so many independently: the size is binomial."""
    counts = len(minimum.window)
    fewest, most = np.full(counts, 1), np.full(counts, models.size)
    left_out = minimum.left_out
    if counts * models.size > _FEW_OUTCOMES:
        fewest, most = minimum.tie_sizes(depth + math.log(counts))
        left_out += 2 * math.exp(-depth)
    if (most - fewest + 1).sum() > _MOST_OUTCOMES:
        raise Refused("there are too many sizes of a tie to visit")
    rows, sizes = _ranges(fewest, most)
    tying = np.exp(minimum.log_hazard[rows, 0])
    passing = np.exp(minimum.log_passed[rows, 0])
    log_mass = minimum.log_reached[rows] + log_binomial(sizes.astype(np.float64), models.size, tying, passing)
    possible = log_mass > -np.inf
    return Ties(minimum.errors[rows[possible]], sizes[possible], log_mass[possible], left_out)


def _ranges(fewest: Integers, most: Integers) -> tuple[Integers, Integers]:
    """Every whole number from `fewest` to `most`, row after row, beside the row that it comes from."""
    lengths = most - fewest + 1
    rows = np.repeat(np.arange(len(lengths)), lengths)
    starts = np.cumsum(lengths) - lengths
    return rows, np.arange(len(rows)) + (fewest - starts)[rows]
