"""Noisy SGD on the Gaussian mean, Langevin dynamics included, unrolled into a linear form."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from genbound.algorithms.sgd import check_epochs, describe_walk
from genbound.errors import InputError
from genbound.numerics.affine import Affine, NotAffine, W, Z
from genbound.problems.gaussian_mean import MAX_SCALE, GaussianMean, LinearForm, check_location

Longs = NDArray[np.longdouble]

MAX_SAMPLES, MAX_STEPS = 10**6, 10**7
_CHUNK = 1 << 17


class _Steps(NamedTuple):
    """Consecutive steps, last first, and the factor by which all later steps multiply what each one adds."""

    t: NDArray[np.int64]
    update: Affine
    noise: Longs
    log_carry: Longs
    carry_sign: Longs


class AffineSGD:
    """From `start`, each sample z moves w to `update(w, z, t)` plus a normal of deviation `noise`.

    It acts on each coordinate alike, and nothing is rounded. The update must be affine in w and z, which it
    gets as symbols that can be added and scaled. t counts the steps from 1, on through all the `epochs`, and
    comes as an array, both to `update` and to a `noise` that is a function.
    """

    temperature = None

    def __init__(
        self,
        start: float,
        update: Callable[[Any, Any, Longs], Any],
        noise: float | Callable[[Longs], Any] = 0.0,
        epochs: int = 1,
    ) -> None:
        self.start, self.update = check_location(start, "algorithm.start"), update
        self.noise, self.epochs = noise, check_epochs(epochs)

    def describe(self) -> str:
        return describe_walk(self.noise, self.epochs)

    def linear_form(self, problem: GaussianMean) -> LinearForm:
        """Step t multiplies w − μ by a slope, and adds a multiple of its sample, a drift and noise.

        What it adds reaches the end times the product of all later slopes. Products of millions of factors
        keep their digits as sums of logarithms in extended precision.
        """
        n, mean = problem.n, np.longdouble(problem.mean)
        self._check_size(n)
        weights = np.zeros(n, dtype=np.longdouble)
        log_scale = log_variance = np.longdouble(-np.inf)
        bias = doubt = np.longdouble(0)
        with np.errstate(all="ignore"):
            for t, update, noise, log_carry, sign in self._backwards(n * self.epochs):
                log_weights = log_carry + np.log(np.abs(update.pull))
                if (largest := log_weights.max()) > log_scale:
                    weights, log_scale = weights * np.exp(log_scale - largest), largest
                if largest > -np.inf:
                    np.add.at(
                        weights, (t - 1) % n, sign * np.sign(update.pull) * np.exp(log_weights - log_scale)
                    )
                log_noises = 2 * (log_carry + np.log(noise))
                if (largest := log_noises.max()) > -np.inf:
                    log_variance = np.logaddexp(
                        log_variance, largest + np.log(np.exp(log_noises - largest).sum())
                    )
                drifts = (update.keep - 1) * mean + update.push
                sizes = (update.keep != 1) * np.abs(mean) * (1 + np.abs(update.keep)) + np.abs(update.push)
                if t[-1] == 1:
                    first = (update.keep[-1] - update.pull[-1]) * (self.start - mean)
                    drifts[-1], sizes[-1] = drifts[-1] + first, sizes[-1] + abs(first)
                carry = np.exp(log_carry)
                bias, doubt = bias + (sign * carry) @ drifts, doubt + carry @ sizes
            log_scale = log_scale if weights.any() else np.longdouble(0)
            form = LinearForm(weights, log_scale, float(bias), log_variance / 2 - np.log(problem.std))
            _check_result(form, float(doubt * 4 * np.finfo(np.longdouble).eps), problem.std)
        return form

    def _check_size(self, n: int) -> None:
        if n > MAX_SAMPLES:
            cure = f"Use n up to {MAX_SAMPLES:,}, or the algorithm mean or gibbs, which take any n."
            raise InputError(f"SGD is unrolled sample by sample, and {n:,} are too many", cure, "n")
        if n * self.epochs > MAX_STEPS:
            message = f"n × epochs is {n * self.epochs:,} steps, past the limit of {MAX_STEPS:,}"
            raise InputError(message, f"Use at most {MAX_STEPS // n:,} epochs.", "algorithm.epochs")

    def _backwards(self, steps: int) -> Iterator[_Steps]:
        log_later, later_sign = np.longdouble(0), np.longdouble(1)
        for last in range(steps, 0, -_CHUNK):
            t = np.arange(last, max(last - _CHUNK, 0), -1)
            update, noise = self._at(t.astype(np.longdouble))
            slopes = update.keep - update.pull
            logs = np.cumsum(np.append(log_later, np.log(np.abs(slopes))))
            signs = np.cumprod(np.append(later_sign, np.sign(slopes))).astype(np.longdouble)
            yield _Steps(t, update, noise, logs[:-1], signs[:-1])
            log_later, later_sign = logs[-1], signs[-1]

    def _at(self, t: Longs) -> tuple[Affine, Longs]:
        def per_step(value: Any) -> Longs:
            return np.broadcast_to(np.asarray(value, dtype=np.longdouble), t.shape)

        try:
            found = Affine.of(self.update(W, Z, t))
        except NotAffine:
            raise InputError(
                "it is not affine in w and z, so the hypothesis would not be normal",
                "Only add w and z, and scale them by numbers or formulas in t, as in w - 0.1 * (w - z). "
                "For another update, list outcomes and hypotheses on a grid.",
                "algorithm.update",
            ) from None
        update = Affine(per_step(found.keep), per_step(found.pull), per_step(found.push))
        noise = per_step(self.noise(t) if callable(self.noise) else self.noise)
        if (wild := ~np.isfinite(update.keep + update.pull + update.push)).any():
            message = f"it is not a finite number at t = {int(t[wild][-1])}"
            raise InputError(message, "Keep it finite for every t from 1 to n × epochs.", "algorithm.update")
        if (wild := ~((noise >= 0) & (noise < np.inf))).any():
            message = f"the noise is {float(noise[wild][-1]):g} at t = {int(t[wild][-1])}"
            raise InputError(message, "Give a standard deviation ≥ 0 for every step.", "algorithm.noise")
        return update, noise


def _check_result(form: LinearForm, bias_rounding: float, std: float) -> None:
    bias, doubt = abs(form.bias) / std, bias_rounding / std
    sizes = np.array([np.abs(form.weights).sum() * np.exp(form.log_scale), np.exp(form.log_noise), bias])
    if not (sizes <= MAX_SCALE).all():
        raise InputError(
            f"the walk overflows: it ends more than {MAX_SCALE:g} deviations from the mean",
            "Take smaller steps, so that the factor on w stays between −1 and 1, or fewer of them.",
            "algorithm.update",
        )
    # The bias enters every figure through its square, beside the data's variance.
    if not doubt * (bias + doubt) <= 1e-10 * (1 + bias**2):
        raise InputError(
            "the walk's numbers are so large beside the data's deviation that rounding would show",
            "Measure w and z from the mean, so that problem.mean is 0.",
            "algorithm.update",
        )
