"""A loss table as atoms: each row's distinct values, with their probabilities.

A 0-1 loss has two atoms a row however many outcomes there are, which is what keeps large tables cheap.
"""

import numpy as np

from genbound.numerics import Floats, Integers


class LossAtoms:
    """Flat arrays have an entry per atom: row after row, and rising within a row."""

    def __init__(self, loss: Floats, data: Floats) -> None:
        self.loss, self.data = loss, data
        hypotheses, outcomes = loss.shape
        order = np.argsort(loss, axis=1)
        rising = np.take_along_axis(loss, order, axis=1)
        is_new = np.ones(loss.shape, dtype=np.bool_)
        is_new[:, 1:] = rising[:, 1:] != rising[:, :-1]
        self._firsts, self._outcomes = np.flatnonzero(is_new), order
        self.values: Floats = rising.ravel()[self._firsts]
        self.rows: Integers = self._firsts // outcomes
        self.masses: Floats = np.add.reduceat(data[order].ravel(), self._firsts)
        self.starts: Integers = np.searchsorted(self.rows, np.arange(hypotheses))
        """Each row's first atom, which is its least loss."""
        self.lasts: Integers = np.append(self.starts[1:], len(self.rows)) - 1

    def padded(self) -> tuple[Floats, Floats]:
        """Values and masses with a row per hypothesis. Short rows repeat their least value, with mass 0."""
        columns = np.arange(len(self.rows)) - self.starts[self.rows]
        values = np.repeat(self.values[self.starts, None], columns.max() + 1, axis=1)
        masses = np.zeros_like(values)
        values[self.rows, columns], masses[self.rows, columns] = self.values, self.masses
        return values, masses

    def row_sums(self, terms: Floats) -> Floats:
        """Over each row's atoms, which lie along the last axis."""
        sums: Floats = np.add.reduceat(terms, self.starts, axis=-1)
        return sums

    def chances(self, conditional: Floats) -> Floats:
        """P(W = w | ℓ(w,Z_i) is the atom), by position and atom, from P(w|z) by position, outcome and w.

        It is the least P(w|z) plus a mean of excesses, so that a channel which ignores z gives equal chances
        exactly.
        """
        least = conditional.min(axis=1, keepdims=True)
        excess = (conditional - least) * self.data[:, None]
        hypotheses = len(self.loss)
        cells = (self._outcomes * hypotheses + np.arange(hypotheses)[:, None]).ravel()
        sums = excess.reshape(len(excess), -1).take(cells, axis=1)
        if len(self._firsts) < len(cells):
            sums = np.add.reduceat(sums, self._firsts, axis=1)
        chances: Floats = least[:, 0, self.rows] + sums / self.masses
        return chances
