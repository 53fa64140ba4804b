"""A law as its tail measures need it: in bins, from the top down."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from genbound.numerics import Floats, Integers
from genbound.numerics.lazy import lazy


@dataclass(frozen=True, eq=False)
class TailLaw:
    """The last axis runs over bins, and any before it over separate laws. An atom is a bin of no width."""

    top: Floats
    bottom: Floats
    mass: Floats
    gain: Floats | None = None
    """The integral of the variable over each bin. Atoms need none."""
    mass_beyond: float = 0.0
    """The mass above the first bin."""

    @classmethod
    def of_atoms(cls, values: Floats, mass: Floats) -> "TailLaw":
        """`values` are in any order, and `mass` broadcasts to them."""
        order = np.argsort(-values, axis=-1)
        falling = np.take_along_axis(values, order, -1)
        return cls(falling, falling, np.take_along_axis(np.broadcast_to(mass, values.shape), order, -1))

    @lazy
    def gains(self) -> Floats:
        return self.top * self.mass if self.gain is None else self.gain

    @lazy
    def mass_above(self) -> Floats:
        return _totals_before(self.mass, self.mass_beyond)

    @lazy
    def gain_above(self) -> Floats:
        return _totals_before(self.gains, 0.0)

    def crossing(self, level: ArrayLike) -> Integers:
        """For each law, the bin in which the tail first exceeds its `level`, or the last if it never does."""
        within = (self.mass_above <= np.asarray(level)[..., None]).sum(axis=-1)
        return np.asarray(np.maximum(within - 1, 0))

    def reaching(self, thresholds: Floats) -> Floats:
        """P[X ≥ threshold], for one law of atoms."""
        reached = np.searchsorted(-self.top, -thresholds, side="right")
        return np.asarray(np.minimum(np.append(0, self.mass_above + self.mass)[reached], 1))


def in_bin(array: Floats, index: Integers) -> Floats:
    """Each law's entry for its own bin."""
    if index.shape != array.shape[:-1]:
        return np.take_along_axis(array, index[..., None], -1)[..., 0]
    if index.size == 1:
        return array[..., index.item()]
    return array.reshape(index.size, -1)[np.arange(index.size), index.ravel()].reshape(index.shape)


def _totals_before(increments: Floats, start: float) -> Floats:
    """Running totals that leave out each entry itself."""
    totals = np.empty(increments.shape)
    totals[..., 0] = start
    totals[..., 1:] = increments[..., :-1]
    return totals.cumsum(axis=-1, out=totals)
