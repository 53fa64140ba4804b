"""The channels P(W | Z_i), and the per-sample measures that are functions of them and of the loss."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from genbound.engines.engine import Offer
from genbound.engines.table.losses.pairs import pair_count
from genbound.engines.table.losses.table import LossTable
from genbound.measures import supersample
from genbound.measures.answers import Refusal
from genbound.measures.cumulants import INDIVIDUAL_CGF_RADIUS
from genbound.measures.information import INDIVIDUAL_MUTUAL
from genbound.measures.measure import Measure
from genbound.measures.per_sample import (
    INDIVIDUAL_ROOT_JS,
    INDIVIDUAL_ROOT_MUTUAL,
    INDIVIDUAL_VARIATION,
    INDIVIDUAL_WASSERSTEIN,
)
from genbound.numerics import TIE, Flags, Floats
from genbound.numerics.divergence import js_terms, kl_terms, rounding_of_divergence
from genbound.numerics.lazy import lazy
from genbound.numerics.logspace import log_normalised, log_sum
from genbound.numerics.span import Span
from genbound.problems.line import NO_LINE
from genbound.sides import Side

_MOST_OUTCOME_PAIR_CELLS = 1e8
_MOST_LOSS_PAIRS = 5e6
# In cells of work: sorting one pair of losses, and then visiting it at one position.
_PAIR_SORTING, _PAIR_VISIT = 5, 0.5
_SMALL_SHARE = 0.05
_LOG_ROUNDING = 1e-15
"""The logarithm of a probability is off by this, and by this share of its own size."""
_HIDDEN = 5
"""A P_W within so many roundings of an extreme of its posterior may have been taken to be it."""
_UNFELT = 1e-260
"""A posterior below this may have been taken as 0."""


def log_ratio(
    log: Span, log_marginal: Span, trough: Floats, peak: Floats, varies: Flags | bool, data: Floats
) -> Span:
    """log P(w|·)/P_W(w) with its rounding. Its `value` is its upper end.

    It is exactly 0 where P_W is 0, and where the two are the same float, as on a tie or for a hypothesis that
    ignores the data. But the P_W of one that `varies` lies strictly between its `trough` and its `peak`. So
    where it seems to equal one of those, rounding hides the difference. So it may anywhere, if an outcome of
    the `data` is too rare to show in P_W's digits.
    """
    is_chosen = log_marginal.high > -np.inf
    noise = _LOG_ROUNDING * (1 - np.where(is_chosen, log_marginal.high, 0))
    with np.errstate(invalid="ignore"):
        if log.is_exact and log_marginal.is_exact:
            ratio = log.value - log_marginal.value
            is_extreme = (log_marginal.value <= trough + noise) | (log_marginal.value >= peak - noise)
            is_hidden = varies & (is_extreme | (data.min() < TIE))
            noise = noise * ((ratio != 0) + _HIDDEN * is_hidden) + _LOG_ROUNDING * np.abs(
                np.maximum(ratio, -1e300)
            )
            low, high = ratio - noise, ratio + noise
        else:
            low = log.low - (log_marginal.high + noise)
            high = np.where(log.high > -np.inf, log.high - (log_marginal.low - noise), -np.inf)
    if not is_chosen.all():
        low, high = np.where(is_chosen, low, 0), np.where(is_chosen, high, 0)
    return Span(low, high, high)


def of_side(means: Floats, side: Side) -> Floats:
    """A measure from its mean over the positions. Where that has a column per sign: the larger, or ψ+."""
    return np.asarray(means.flat[0] if side == "upper" else means.max())


class Channels:
    """log P(W = w | Z_i = z), indexed by position, outcome and hypothesis; alike positions appear once.

    Each measure has an entry for every position. The probability of a hypothesis that `varies` with the data
    is off by its rounding and by the share `blur`, and by `floor` besides if it is tiny.
    """

    def __init__(
        self,
        table: LossTable,
        conditional: Span,
        marginal: Span,
        varies: Flags | bool = True,
        floor: float = 0,
        blur: float = 0,
    ) -> None:
        self.table, self.data, self.conditional, self.marginal = table, table.data, conditional, marginal
        self._varies, self._floor, self._blur = varies, max(floor, _UNFELT), blur

    @classmethod
    def exact(
        cls,
        table: LossTable,
        conditional: Floats,
        varies: Flags | bool = True,
        floor: float = 0,
        blur: float = 0,
    ) -> "Channels":
        # P_Z adds up to 1 only to its last bit, which would count as information if one w is all but certain.
        marginal = log_normalised(log_sum(conditional + np.log(table.data)[:, None], axis=1), axis=1)
        marginal = np.clip(marginal, conditional.min(axis=1), conditional.max(axis=1))
        return cls(table, Span.of(conditional), Span.of(marginal[:, None]), varies, floor, blur)

    @lazy
    def _law(self) -> Floats:
        """P_W, which is the same at every position."""
        return np.asarray(np.exp(self.marginal.value.reshape(-1, self.table.hypotheses)[0]))

    @lazy
    def _noise(self) -> Floats:
        """The share by which rounding may have moved a hypothesis's probabilities.

        The likeliest one's takes up what the others' lose, even where its own float does not show that.
        """
        is_top = np.arange(len(self._law)) == self._law.argmax()
        varies = self._varies | (is_top & np.any(self._varies))
        rounding = _LOG_ROUNDING * (1 - np.log(np.maximum(self._law, _UNFELT)))
        return np.asarray((rounding + self._blur) * varies)

    @lazy
    def root_rounding(self) -> float:
        """How far rounding may move the root of a divergence between channels.

        Near 0, where alone it can show, such a root is at most the χ-distance, which obeys the triangle
        inequality. A probability near 1 is off by no more than all the others together.
        """
        top = self._law.argmax()
        others = np.delete(self._probabilities.value, top, axis=2).sum(axis=2)
        of_top = (np.minimum(self._noise[top], others) ** 2).mean(axis=0) @ self.data
        of_others = np.delete(self._law * self._noise**2 + self._floor * self._varies, top).sum()
        return math.sqrt(of_top + of_others)

    def _expected(self, terms: Span) -> Span:
        return terms.map(lambda x: x.sum(axis=2) @ self.data)

    @lazy
    def _probabilities(self) -> Span:
        return self.conditional.map(np.exp)

    @lazy
    def mutual(self) -> Span:
        """I(W;Z_i)."""
        # P_W(w) ≥ P_Z(z) P(w|z), which keeps the upper end finite for a hypothesis that was never seen.
        log_data = np.log(self.data)[:, None]
        return self._expected(
            self.conditional.distance_to(self.marginal, lambda p, q: kl_terms(p, np.maximum(q, p + log_data)))
        )

    @lazy
    def _excess(self) -> Span:
        """P(w | Z_i = z) − P_W(w). The likeliest w's is minus the others', which keep more digits."""
        top, excess = self._law.argmax(), self._probabilities - self.marginal.map(np.exp)
        is_top = np.arange(len(self._law)) == top
        own = excess.map(lambda x: x[..., top, None]).widened(4 * _LOG_ROUNDING)
        balance = (-excess).map(lambda x: np.where(is_top, 0, x).sum(axis=2, keepdims=True))
        return excess.combine(balance.within(own.low, own.high), lambda x, y: np.where(is_top, y, x))

    @lazy
    def _excess_rounding(self) -> Floats:
        return self._law * self._noise + self._floor * self._varies

    def variation(self) -> Span:
        return self._expected(_sizes(self._excess)).map(lambda x: x / 2)

    def variation_rounding(self, _: float) -> float:
        return float(np.delete(self._excess_rounding, self._law.argmax()).sum())

    def root_js(self) -> Span:
        total = Span.of(np.zeros(len(self.conditional.value)))
        for z in range(1, len(self.data)):
            total += self._root_js_with_earlier(z)
        return total

    def _root_js_with_earlier(self, z: int) -> Span:
        this, earlier = (
            self._probabilities.map(lambda x: x[:, z : z + 1]),
            self._probabilities.map(lambda x: x[:, :z]),
        )
        divergences = this.distance_to(earlier, js_terms).sum(axis=2).within(0, math.log(2))
        return divergences.map(lambda js: 2 * self.data[z] * np.sqrt(js) @ self.data[:z])

    @lazy
    def _is_lower(self) -> Flags:
        """For each step along the line, whether less probability lies below it than above."""
        return _sums_before(self._law[self.table.line.order]) < 0.5

    def wasserstein(self) -> Span:
        """On a line it is the area between the two distribution functions.

        Each height of that area is a sum of differences from either end. It is taken from the end that holds
        less probability, so that no rounding of the likely hypotheses is multiplied by the way to a far one.
        """
        line = self.table.line
        excess = self._excess.map(lambda x: x[..., line.order])
        below, above = excess.map(_sums_before), -excess.map(_sums_after)
        is_lower = self._is_lower
        heights = below.combine(above, lambda x, y: np.where(is_lower, x, y))
        if not heights.is_exact:
            other = above.combine(below, lambda x, y: np.where(is_lower, x, y))
            other = other.widened(2 * self._excess_rounding.sum())
            heights = heights.within(other.low, other.high)
        return self._expected(_sizes(heights).map(lambda x: x * line.steps))

    def wasserstein_rounding(self, distance: float) -> float:
        line = self.table.line
        rounding = self._excess_rounding[line.order]
        of_heights = np.where(self._is_lower, _sums_before(rounding), _sums_after(rounding))
        return float(of_heights @ line.steps) + line.doubt * distance

    def densities(self) -> Span:
        """log P(w | Z_i = z)/P_W(w), which is at most −log P_Z(z)."""
        trough = self.conditional.value.min(axis=1, keepdims=True)
        peak = self.conditional.value.max(axis=1, keepdims=True)
        return log_ratio(self.conditional, self.marginal, trough, peak, self._varies, self.data).within(
            -np.inf, _LOG_ROUNDING - np.log(self.data)[:, None] * (1 + _LOG_ROUNDING)
        )

    def cgf_radii(self) -> Span:
        """ψ+ and ψ− of I(W;Z_i), in two columns."""
        marginal = self.marginal.map(lambda x: x.reshape(-1, x.shape[-1])[0])
        return self.table.cumulants.radii(marginal, self.mutual)

    def cgf_rounding(self, _: float) -> float:
        return self.table.cumulants.steepness(self._law) * self.root_rounding

    @lazy
    def _chances(self) -> Span:
        return self._probabilities.map(self.table.pairs.atoms.chances)

    @lazy
    def evaluated(self) -> Span:
        """I(Λ_i;U_i). The losses are a function of W and the pair, so they tell no more than I(W;Z_i)."""
        return self.table.pairs.both_losses.information(self._chances).within(0, self._most_in_a_pair)

    def difference(self) -> Span:
        """I(ΔΛ_i;U_i), which is at most I(Λ_i;U_i) for the like reason."""
        return self.table.pairs.difference.information(self._chances).within(0, self.evaluated.high)

    @property
    def _most_in_a_pair(self) -> Floats | float:
        return math.log(2) if self.conditional.is_exact else np.minimum(self.mutual.high, math.log(2))


def _sizes(x: Span) -> Span:
    return x.distance_to(Span.of(0), lambda each, zero: np.abs(each - zero))


def _sums_before(terms: Floats) -> Floats:
    """For each step from one hypothesis to the next."""
    return np.cumsum(terms, axis=-1)[..., :-1]


def _sums_after(terms: Floats) -> Floats:
    return np.cumsum(terms[..., ::-1], axis=-1)[..., -2::-1]


class PerSample(NamedTuple):
    of: Callable[[Channels], Span]
    """A row per position. The measure is `of_side` of their mean."""
    rounding: Callable[[Channels, float], float] = lambda channels, _: channels.root_rounding
    """How far that may be off, given its value. By default it is the root of a divergence."""


def _divergence_rounding(channels: Channels, divergence: float) -> float:
    return rounding_of_divergence(divergence, channels.root_rounding)


PER_SAMPLE = {
    INDIVIDUAL_MUTUAL: PerSample(lambda channels: channels.mutual, _divergence_rounding),
    INDIVIDUAL_ROOT_MUTUAL: PerSample(lambda channels: channels.mutual.map(np.sqrt)),
    INDIVIDUAL_VARIATION: PerSample(Channels.variation, Channels.variation_rounding),
    INDIVIDUAL_ROOT_JS: PerSample(Channels.root_js),
    INDIVIDUAL_WASSERSTEIN: PerSample(Channels.wasserstein, Channels.wasserstein_rounding),
    INDIVIDUAL_CGF_RADIUS: PerSample(Channels.cgf_radii, Channels.cgf_rounding),
    supersample.EVALUATED_MUTUAL: PerSample(lambda channels: channels.evaluated, _divergence_rounding),
    supersample.EVALUATED_ROOT_MUTUAL: PerSample(lambda channels: channels.evaluated.map(np.sqrt)),
    supersample.DIFFERENCE_ROOT_MUTUAL: PerSample(lambda channels: channels.difference().map(np.sqrt)),
}


def per_sample_offer(measure: Measure, table: LossTable, positions: int, usual: Offer) -> Offer | Refusal:
    """An engine's `usual` offer, unless the measure compares so many pairs that they set its cost."""
    if measure is INDIVIDUAL_WASSERSTEIN and not table.has_line:
        return Refusal(NO_LINE)
    visits = positions * (1 if usual.kind == "exact" else 3)
    outcome_pair_cells = visits * table.hypotheses * len(table.data) ** 2 / 2
    if measure is INDIVIDUAL_ROOT_JS and outcome_pair_cells > max(_MOST_OUTCOME_PAIR_CELLS, usual.work):
        return Refusal("it compares every pair of outcomes, and there are too many")
    if measure not in supersample.OF_LOSS_PAIRS:
        return usual
    if (pairs := pair_count(table.atoms)) > _MOST_LOSS_PAIRS:
        return Refusal("it compares every two values of each hypothesis's loss, and there are too many")
    work = pairs * (_PAIR_SORTING + visits * _PAIR_VISIT)
    return usual if work <= _SMALL_SHARE * usual.work else Offer(usual.kind, work, "extra", usual.needs)
