"""Whether a certificate meets its limits, and if not, what would."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from statistics import NormalDist

from genbound.certificates.claim import RiskClaim
from genbound.certificates.evidence import Evidence
from genbound.certificates.results import Gate
from genbound.certificates.scale import Conversion
from genbound.errors import InputError

LIKELY = 0.8
_MOST_ROWS = 10**12
_RISK_STEPS = 10**12


@dataclass(frozen=True)
class GateLimits:
    """A limit that nothing could fail is refused: it is usually a percentage without its sign."""

    conversion: Conversion
    max_risk: float | None
    min_score: float | None
    max_excess: float | None

    def __post_init__(self) -> None:
        losses, scores, excesses = self.conversion.losses, self.conversion.stated, self.conversion.excesses
        for flag, limit, scale, lax_end, wanted in (
            ("--max-risk", self.max_risk, losses, losses.high, "a risk below the largest loss"),
            ("--min-score", self.min_score, scores, scores.low, "a score above the least"),
            ("--max-excess", self.max_excess, excesses, excesses.high, "less than the largest difference"),
        ):
            if limit is not None and (limit not in scale or limit == lax_end):
                cure = f"Give {wanted}, or nothing could fail; five per cent is 0.05 or 5%."
                raise InputError(f"{limit:g} is not inside the range {scale}", cure, flag)


def judge(evidence: Evidence, limits: GateLimits, assumed: str | None) -> Gate | None:
    """The gate passes if every limit is met.

    Two limits need no more of δ than one. If a model truly breaks either, it passes only when the bound on
    that one fails, which has probability at most δπ; so a model that should not pass does with at most δ.
    """
    if limits.max_risk is None and limits.min_score is None and limits.max_excess is None:
        return None
    conversion, claim = limits.conversion, evidence.claim
    losses, excesses = conversion.losses, conversion.excesses
    risk_bound = losses.from_unit(claim.bound())
    # Each missed limit, mapped to [0, 1], with the claim that missed it.
    missed: dict[str, tuple[RiskClaim, float]] = {}
    if limits.max_risk is not None and not risk_bound <= limits.max_risk:
        missed["max_risk"] = claim, losses.to_unit(limits.max_risk)
    if limits.min_score is not None and not conversion.score(risk_bound) >= limits.min_score:
        missed["min_score"] = claim, losses.to_unit(conversion.stated.high - limits.min_score)
    excess, max_excess = evidence.excess, limits.max_excess
    if excess and max_excess is not None and not excesses.from_unit(excess.bound()) <= max_excess:
        missed["max_excess"] = excess, excesses.to_unit(max_excess)

    alone = missed.get("max_risk") or missed.get("min_score") if len(missed) == 1 else None
    passing_risk = _largest_passing_risk(*alone) if alone else None
    counted = evidence.errors is not None and passing_risk is not None
    return Gate(
        limits.max_risk,
        passed=not missed,
        passing_errors=round((passing_risk or 0) * claim.n) if counted else None,
        passing_empirical_risk=None if passing_risk is None else losses.from_unit(passing_risk),
        passing_rows=_rows_to_pass(list(missed.values()), _same_risk),
        likely_passing_rows=_rows_to_pass(list(missed.values()), _unlucky_risk),
        min_score=limits.min_score,
        max_excess=limits.max_excess,
        failed=tuple(missed),
        assumed=assumed,
    )


def _largest_passing_risk(claim: RiskClaim, limit: float) -> float | None:
    """The largest mean loss that would pass on as many rows, where a mean settles the bound."""
    if claim.histogram and not claim.two_valued:
        return None
    steps = claim.n if claim.two_valued else _RISK_STEPS
    below = range(math.ceil(claim.risk * steps))
    most = bisect_left(below, True, key=lambda step: not claim.would_meet(limit, step / steps, claim.n)) - 1
    return most / steps if most >= 0 else None


def _rows_to_pass(
    missed: list[tuple[RiskClaim, float]], risk_on: Callable[[RiskClaim, int], float]
) -> int | None:
    """A number of rows n that would pass if their mean loss were `risk_on(claim, n)`.

    Whole errors make the bound jagged in n, so this finds a size that passes, not always the least.
    """

    def passes(n: int) -> bool:
        return all(claim.would_meet(limit, risk_on(claim, n), n) for claim, limit in missed)

    if not missed or (rows := missed[0][0].n) >= _MOST_ROWS or not passes(_MOST_ROWS):
        return None
    return bisect_left(range(_MOST_ROWS), True, lo=rows, key=passes)


def _same_risk(claim: RiskClaim, n: int) -> float:
    if not claim.two_valued:
        return claim.risk
    return math.ceil(Fraction(round(claim.risk * claim.n), claim.n) * n) / n


def _unlucky_risk(claim: RiskClaim, n: int) -> float:
    """The mean loss that n fresh rows stay within with probability 80%, if the true risk is the observed one.

    A bound grows with the mean loss, so a size that passes at this mean passes at least that often. For
    errors this is the binomial quantile. For other losses it is the normal one, and so approximate.
    """
    from scipy.special import betaincc

    if not claim.two_valued:
        return min(claim.risk + NormalDist().inv_cdf(LIKELY) * claim.deviation / math.sqrt(n), 1.0)

    def is_likely_enough(errors: int) -> bool:
        # The probability of at most so many errors.
        return bool(betaincc(errors + 1, n - errors, claim.risk) >= LIKELY)

    return bisect_left(range(n), True, key=is_likely_enough) / n
