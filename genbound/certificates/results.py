"""What `certify` returns. Risks are in the units of the loss."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class RiskBound:
    """One method's bound on the true risk of one model, or on the mean risk of a posterior."""

    method: str
    model: str | None
    """None for a posterior, and for summary numbers."""
    empirical_risk: float
    risk_bound: float
    kl: float | None
    """The posterior's divergence from the prior, for the PAC-Bayes methods."""
    posterior: Mapping[str, float] | None
    """Each model's weight, where the bound is for a Gibbs posterior."""


@dataclass(frozen=True)
class Gate:
    """Whether the certificate meets every limit that was set, and if not, what would."""

    max_risk: float | None
    passed: bool
    passing_errors: int | None = None
    """After a failure: the most errors that would pass with as many rows, if any would."""
    passing_empirical_risk: float | None = None
    """The same as a mean loss."""
    passing_rows: int | None = None
    """After a failure: about how many rows would pass at the same mean loss, if any would."""
    likely_passing_rows: int | None = None
    """About how many fresh rows would pass with probability 80%, if the observed losses are typical."""
    min_score: float | None = None
    max_excess: float | None = None
    failed: tuple[str, ...] = ()
    """Which of "max_risk", "min_score" and "max_excess" were not met."""
    assumed: str | None = None
    """What the table was taken to hold, where that was not declared."""


@dataclass(frozen=True)
class Optimism:
    """A bootstrap estimate, not a guarantee, of how much choosing the lowest mean loss flatters it."""

    model: str
    value: float
    standard_error: float
    wins_again: float
    """The share of resamples that `model` wins; a tie is shared out."""
    wins_again_standard_error: float
    resamples: int
    seed: int


@dataclass(frozen=True)
class Certificate(RiskBound):
    """With probability `confidence` over the draw of the n rows, the true risk is at most `risk_bound`."""

    n: int
    candidates: int
    errors: int | None
    """The number of errors, where the loss is 0 or 1."""
    delta: float
    confidence: float
    loss_range: tuple[float, float]
    prior_weight: float | None
    """The certified model's share of δ, where a prior was given."""
    posterior_samples: int | None
    comparison: tuple[RiskBound, ...]
    """The other methods. Each holds by itself, but the least of them need not."""
    gate: Gate | None
    optimism: Optimism | None = None
    notes: tuple[str, ...] = ()
    """What was read, and what was left out."""
    warnings: tuple[str, ...] = ()
    """Signs that the input is not what the guarantee assumes."""
    score_bound: float | None = None
    """For scores: the true mean score is at least this."""
    empirical_score: float | None = None
    score_range: tuple[float, float] | None = None
    baseline: str | None = None
    excess_bound: float | None = None
    """The model's true risk less the baseline's is at most this, with probability `confidence` by itself."""
    empirical_excess: float | None = None
    loss: str | None = None
    """How predictions were turned into losses."""
    clipped: int | None = None
    """Where the certificate is for the clipped loss: how many values lay outside the range."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
