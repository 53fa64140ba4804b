"""ψ±(c) for a loss table: see measures/cumulants.py."""

import math
from functools import partial

import numpy as np

from genbound.numerics import Floats, Integers
from genbound.numerics.atoms import LossAtoms
from genbound.numerics.legendre import Shape, Tilt, least_ratio
from genbound.numerics.span import Span

_SERIES_REACH = 4.0
_CHUNK = 1 << 16
# More than the search for the infimum can end above it, which the lower end of an interval must allow for.
_SEARCH_ERROR = 1e-10
_UNSEEN = 1e-13
_DERIVATIVES = [np.reshape([1.0, k, k * (k - 1)], (3, 1, 1)) for k in range(40)]
"""What the k-th term of the series for E e^y is multiplied by, in that for E e^y, E y e^y and E y² e^y."""


class Cumulants:
    """ψ is a weighted sum of each row's own log E exp(tX), where X = R(w) − ℓ(w,Z).

    While |tX| ≤ 4 that comes from the row's moments, which costs nothing per atom and keeps the digits of a
    tiny t. Each row is measured in units of its own largest |X|, so that no row's scale touches another's.
    """

    def __init__(self, atoms: LossAtoms, scale: float, doubts: Floats) -> None:
        """A loss is an atom's value over `scale`, and each row's values are right to within its doubt."""
        self._atoms, self._scale, self._doubts = atoms, scale, doubts
        # Measured from the likeliest outcome, so that neither an offset nor a rare outcome costs digits.
        shifted = atoms.loss[:, atoms.data.argmax()][atoms.rows] - atoms.values
        self._deviations = shifted - atoms.row_sums(shifted * atoms.masses)[atoms.rows]
        self._reach = np.maximum(self._deviations[atoms.starts], -self._deviations[atoms.lasts])
        self._units = self._deviations / np.where(self._reach > 0, self._reach, 1)[atoms.rows]
        self._power = atoms.masses * self._units
        self._coefficients = [np.ones_like(self._reach), np.zeros_like(self._reach)]

    def _coefficient(self, order: int) -> Floats:
        """Each row's moment of this order, over its factorial."""
        while (due := len(self._coefficients)) <= order:
            self._power *= self._units
            self._coefficients.append(self._atoms.row_sums(self._power) / float(math.factorial(due)))
        return self._coefficients[order]

    def radii(self, log_marginal: Span, budgets: Span) -> Span:
        """ψ+(c) and ψ−(c), a row for each c of `budgets`.

        No row's cumulant generating function is negative, so both grow with every P_W(w) as they do with c.
        """
        weights = np.exp(log_marginal.high)
        least = most = self._radii(weights, budgets.high)
        # A radius is a shift in the mean of X under a law within c of the true one. So the doubt in X moves
        # it by no more than itself, nor than Pinsker's inequality allows.
        doubts = 2 * self._doubts * ((weights > 0) & (self._reach > 0)) / self._scale
        margin = np.minimum(weights @ doubts, doubts.max() * np.sqrt(np.minimum(budgets.high, 1)))[:, None]
        if not (log_marginal.is_exact and budgets.is_exact):
            least = self._radii(np.exp(log_marginal.low), budgets.low)
        elif (margin <= np.maximum(_SEARCH_ERROR * most, _UNSEEN)).all():
            return Span.of(most)
        return Span.around(np.maximum(least * (1 - _SEARCH_ERROR) - margin, 0), most, most + margin)

    def steepness(self, marginal: Floats) -> float:
        """The most that a radius grows by with √c: it is concave in c, and at most √(2c E max X²)."""
        return 2 * math.sqrt(2 * marginal @ (self._reach / self._scale) ** 2)

    def _radii(self, weights: Floats, budgets: Floats) -> Floats:
        atoms, rows = self._atoms, np.flatnonzero((weights > 0) & (self._reach > 0))
        variance = 2 * (self._coefficient(2) * self._reach**2) @ weights
        sides = []
        for sign, tops in ((1, atoms.starts[rows]), (-1, atoms.lasts[rows])):
            limit = np.maximum(sign * self._deviations[tops], 0) @ weights[rows]
            shape = Shape(variance, limit, self._surprisals(tops) @ weights[rows])
            sides.append(least_ratio(budgets, shape, partial(self._mixture, sign, rows, weights[rows])))
        return np.column_stack(sides) / self._scale

    def _surprisals(self, chosen: Integers) -> Floats:
        """−log of the masses of atoms, one to a row. Near 1, only the others' mass has the digits."""
        atoms, others = self._atoms, self._atoms.masses.copy()
        others[chosen] = 0
        return np.log1p(atoms.row_sums(others)[atoms.rows[chosen]] / atoms.masses[chosen])

    def _mixture(self, sign: int, rows: Integers, weights: Floats, t: Floats, _: Integers) -> Tilt:
        step = max(1, _CHUNK // len(rows))
        parts = (sign * t[first : first + step] for first in range(0, len(t), step))
        return Tilt(*np.concatenate([self._of_rows(part, rows) @ weights for part in parts], axis=1))

    def _of_rows(self, t: Floats, rows: Integers) -> Floats:
        """The three parts of a Tilt, for each t and row."""
        scaled = t[:, None] * self._reach[rows]
        is_far = np.abs(scaled) > _SERIES_REACH
        tilts = np.array(self._by_series(np.where(is_far, 0, scaled), rows))
        far, far_rows = np.flatnonzero(is_far.any(axis=1)), np.flatnonzero(is_far.any(axis=0))
        step = max(1, _CHUNK // len(self._deviations))
        for first in range(0, len(far), step):
            at = far[first : first + step, None]
            summed = self._by_atoms(t[at], rows[far_rows])
            tilts[:, at, far_rows] = np.where(is_far[at, far_rows], summed, tilts[:, at, far_rows])
        return tilts

    def _by_series(self, scaled: Floats, rows: Integers) -> Tilt:
        """No later moment exceeds the second, so the terms that are dropped are below 1e-16 of the first."""
        largest, terms = float(np.abs(scaled).max()), 2
        while largest ** (terms - 1) > 1e-16 * math.factorial(terms - 1):
            terms += 1
        means = np.zeros((3, *scaled.shape))
        for k in range(terms, 1, -1):
            means *= scaled
            means += _DERIVATIVES[k] * self._coefficient(k)[rows]
        return Tilt.of_means(*means * scaled**2)

    def _by_atoms(self, t: Floats, rows: Integers) -> Tilt:
        """`t` is a column, all of one sign."""
        atoms = self._atoms
        chosen = np.flatnonzero(np.bincount(rows, minlength=len(self._reach))[atoms.rows])
        owners, masses = atoms.rows[chosen], atoms.masses[chosen]
        tops = (atoms.starts if t[0, 0] > 0 else atoms.lasts)[owners]
        starts = np.searchsorted(owners, rows)
        return Tilt.of_exponents(
            t * self._deviations[chosen],
            t * (atoms.values[tops] - atoms.values[chosen]),
            lambda terms: np.add.reduceat(terms * masses, starts, axis=1),
        )
