"""Sums and products of numbers held as logarithms, where −∞ means impossible and never merely small."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from genbound.numerics import Floats, Integers

# A scaled sum above this has lost nothing that matters to underflow; a smaller one is redone in logarithms.
_TRUSTED = 1e-230
_CHUNK = 1 << 18


def log_of(values: ArrayLike) -> Floats:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.asarray(values, dtype=np.float64)))


def finite_max(logs: Floats, axis: int | None = None) -> Floats:
    """The shift that scales `logs` to at most 0; it keeps its axis, and is 0 where all are −∞."""
    top = logs.max(axis=axis, keepdims=True)
    return np.where(np.isfinite(top), top, 0.0)


def log_sum(logs: Floats, axis: int | None = None) -> Floats:
    """scipy.special.logsumexp, whose import alone takes longer than a small problem does."""
    shift = finite_max(logs, axis)
    return (log_of(np.exp(logs - shift).sum(axis=axis, keepdims=True)) + shift).squeeze(axis)


def log_normalised(logs: Floats, axis: int) -> Floats:
    shifted = logs - finite_max(logs, axis)
    return shifted - np.expand_dims(log_sum(shifted, axis), axis)


def log_sums_by(groups: Integers, logs: Floats) -> Floats:
    """For each group, from 0 up, the `log_sum` of its finite `logs`. None may be empty."""
    heaviest = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(heaviest, groups, logs)
    return np.asarray(np.log(np.bincount(groups, np.exp(logs - heaviest.take(groups)))) + heaviest)


def log_row_sums(scaled: Floats, shift: ArrayLike, log_terms: Callable[[Integers], Floats]) -> Floats:
    """log(scaled) + shift, with each sum that underflowed redone from `log_terms(rows)`."""
    logs: Floats = log_of(scaled) + np.asarray(shift)
    doubtful = np.flatnonzero((scaled < _TRUSTED) & np.isfinite(np.asarray(shift)))
    if doubtful.size:
        logs[doubtful] = log_sum(log_terms(doubtful), axis=1)
    return logs


def log_matmul(left: Floats, right: Floats) -> Floats:
    """log(exp(left) @ exp(right)): one fast product, then its underflowed entries again term by term."""
    row_shift, column_shift = finite_max(left, 1), finite_max(right, 0)
    scaled = np.exp(left - row_shift) @ np.exp(right - column_shift)
    logs: Floats = log_of(scaled) + row_shift + column_shift
    doubtful = scaled < _TRUSTED
    if doubtful.any():
        possible = np.isfinite(left).astype(np.float32) @ np.isfinite(right).astype(np.float32) > 0
        rows, columns = np.nonzero(doubtful & possible)
        step = max(1, _CHUNK // left.shape[1])
        for start in range(0, rows.size, step):
            i, j = rows[start : start + step], columns[start : start + step]
            logs[i, j] = log_sum(left[i] + right[:, j].T, axis=1)
    return logs


def power(base: Floats, exponent: float) -> Floats:
    """base ** exponent; several times faster for the multiples of 1/4 that orders usually are."""
    if exponent == 1:
        return base
    if exponent > 32 or 4 * exponent % 1:
        return base**exponent
    if exponent < 1:
        return power(np.sqrt(base), 2 * exponent)
    if exponent % 2 == 0:
        return np.square(power(base, exponent / 2))
    return base * power(base, exponent - 1)
