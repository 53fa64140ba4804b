"""The Gibbs algorithm on the Gaussian mean, with a normal prior."""

from genbound.algorithms.gibbs import Gibbs
from genbound.algorithms.linear import gibbs_form
from genbound.problems.gaussian_mean import GaussianMean, LinearForm, check_deviation, check_location


class NormalGibbs:
    """The prior has this mean and deviation in each coordinate. For a flat prior, use `Gibbs`."""

    def __init__(self, temperature: float, prior_mean: float = 0.0, prior_std: float = 1.0) -> None:
        self.temperature: float = Gibbs(temperature).temperature
        self.prior_mean = check_location(prior_mean, "algorithm.prior.mean")
        self.prior_std = check_deviation(prior_std, "algorithm.prior.std")

    def describe(self) -> str:
        return f"Gibbs, temperature {self.temperature:g}, prior N({self.prior_mean:g}, {self.prior_std:g}²)"

    def linear_form(self, problem: GaussianMean) -> LinearForm:
        return gibbs_form(problem, self.temperature, self.prior_mean, self.prior_std)
