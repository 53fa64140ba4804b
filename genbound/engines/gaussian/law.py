"""The joint law of the hypothesis and the data, for a linear algorithm on normal data."""

import math
from dataclasses import dataclass

import numpy as np

from genbound.numerics import Floats
from genbound.problems.gaussian_mean import GaussianMean

# Weights this close, in proportion, differ by rounding alone.
_EQUAL = 1e-14


@dataclass(frozen=True, eq=False)
class LinearLaw:
    """In each coordinate, W = bias + Σ a_i Z_i + τN, in units in which the data are standard normal.

    The data's part of W's variance is u = Σ a_i², and the whole is v = u + τ². Ratios that can pass the range
    of a float are kept as logarithms, so that 0 and ∞ mean just that.
    """

    n: int
    dimension: int
    weights: Floats
    """Each a_i; or one number, if all are equal."""
    total: float
    """A = Σ a_i."""
    spread: float
    """The root of Σ (a_i − A/n)²."""
    bias: float
    log_noise: float
    log_variance: float
    log_snr: float
    """log u/τ²: −∞ if W ignores the data, and ∞ if they determine it."""
    sample_log_snrs: Floats
    """For each weight, log a_i²/(v − a_i²): to one sample, the others are noise too."""

    @property
    def noise(self) -> float:
        """τ."""
        return math.exp(self.log_noise)

    @property
    def variance(self) -> float:
        """v."""
        return self.total**2 / self.n + self.spread**2 + self.noise**2

    @classmethod
    def of(cls, problem: GaussianMean) -> "LinearLaw":
        form, n = problem.linear_form, problem.n
        shares = form.weights
        if np.ptp(shares) <= _EQUAL * np.abs(shares).max():
            shares = shares.mean(keepdims=True)
        copies, scale = n // len(shares), np.exp(form.log_scale)
        squares = shares**2
        others = copies * squares.sum() - squares
        # Only the largest square can cancel most of the sum.
        largest = int(squares.argmax())
        others[largest] = (copies - 1) * squares[largest] + np.delete(squares, largest).sum()
        log_noise_variance = 2 * (form.log_noise - form.log_scale)
        with np.errstate(divide="ignore", invalid="ignore"):
            log_signal = np.log(copies * squares.sum())
            log_snr = log_signal - log_noise_variance if shares.any() else -np.inf
            sample_log_snrs = np.log(squares) - np.logaddexp(np.log(others), log_noise_variance)
        return cls(
            n,
            problem.dimension,
            (shares * scale).astype(np.float64),
            float(copies * shares.sum() * scale),
            float(np.sqrt(((shares - shares.mean()) ** 2).sum()) * scale),
            form.bias / problem.std,
            float(form.log_noise),
            float(np.logaddexp(log_signal + 2 * form.log_scale, 2 * form.log_noise)),
            float(log_snr),
            np.where(shares == 0, -np.inf, sample_log_snrs).astype(np.float64),
        )
