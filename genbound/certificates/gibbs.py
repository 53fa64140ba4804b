"""The Gibbs posterior with the least PAC-Bayes bound.

For a given mean loss a Gibbs posterior has the least divergence from the prior, so the search is over its
temperature alone. The bound holds for all posteriors at once: a search that misses costs only tightness.
"""

import math
from collections.abc import Sequence

import numpy as np

from genbound.certificates.claim import RiskClaim
from genbound.certificates.methods import bound_by
from genbound.numerics import Floats
from genbound.numerics.logspace import log_normalised

_LOG_BETAS = np.linspace(-24, 12, 37)
_ZOOMS = 5


def best_gibbs(
    method: str, models: Sequence[str], risks: Floats, n: int, log_prior: Floats, delta: float
) -> RiskClaim:
    """Searches ρ ∝ π exp(−βn · risk) over a grid of log β, zooming in on the best point each round."""
    possible = np.isfinite(log_prior)
    names = [name for name, keep in zip(models, possible, strict=True) if keep]
    risks, log_prior = risks[possible], log_prior[possible]
    excess = n * (risks - risks.min())

    def log_posterior(log_beta: float) -> Floats:
        return log_normalised(log_prior - math.exp(log_beta) * excess, axis=0)

    def risk_and_kl(log_beta: float) -> tuple[float, float]:
        weights = np.exp(logs := log_posterior(log_beta))
        return min(float(weights @ risks), 1.0), max(float(weights @ (logs - log_prior)), 0.0)

    grid = _LOG_BETAS
    for _ in range(_ZOOMS):
        mean_risks, kls = np.array([risk_and_kl(log_beta) for log_beta in grid]).T
        best = grid[np.argmin(bound_by(method, mean_risks, n, kls - math.log(delta)))]
        grid = best + (grid[1] - grid[0]) * np.linspace(-1, 1, 21)
    risk, kl = risk_and_kl(best)
    posterior = dict(zip(names, np.exp(log_posterior(best)).tolist(), strict=True))
    return RiskClaim(method, risk, n, kl - math.log(delta), kl, posterior=posterior)
