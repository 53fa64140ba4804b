"""Datasets worth evaluating because a posterior tends to be extreme on them."""

import numpy as np

from genbound.numerics import Floats, Integers
from genbound.problems.finite import Problem


def nearest_counts(problem: Problem, frequencies: Floats) -> Integers:
    """Counts of n samples near each column of `frequencies`, which has a row per possible outcome."""
    shares = np.clip(np.nan_to_num(frequencies), 1e-300, None)
    cumulative = np.rint(np.cumsum(shares / shares.sum(axis=0), axis=0) * problem.n).astype(np.int64)
    cumulative = np.minimum(cumulative, problem.n)
    cumulative[-1] = problem.n
    counts = np.zeros((len(problem.data), frequencies.shape[1]), dtype=np.int64)
    counts[problem.support] = np.diff(cumulative, axis=0, prepend=0)
    return counts


def edge_counts(problem: Problem, cells: int = 2_000_000) -> Integers:
    """Datasets of one outcome, then of two in evenly spread proportions, as far as `cells` allows."""
    outcomes = len(problem.support)
    room = max(1, cells // max(len(problem.loss), len(problem.data)))
    corners = np.eye(outcomes, min(outcomes, room))
    pairs = outcomes * (outcomes - 1) // 2
    steps = min(problem.n - 1, (room - outcomes) // max(pairs, 1), 4 * len(problem.loss))
    if steps < 1:
        return nearest_counts(problem, corners)
    first, second = np.triu_indices(outcomes, 1)
    share = np.arange(1, steps + 1) / (steps + 1)
    mixtures = corners[:, first, None] * share + corners[:, second, None] * (1 - share)
    return nearest_counts(problem, np.hstack([corners, mixtures.reshape(outcomes, -1)]))
