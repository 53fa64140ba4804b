"""What the hypothesis tells about a single sample: measures of the channels P(W | Z_i)."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from genbound.engines.blocks.context import Context
from genbound.engines.blocks.plan import Plan, together
from genbound.engines.blocks.plans.information import mutual_span
from genbound.engines.blocks.sums import SampleJoint
from genbound.numerics import Floats
from genbound.numerics.divergence import kl_terms
from genbound.numerics.logspace import log_normalised, log_sum
from genbound.numerics.span import Span
from genbound.results.report import Figure, Kind

MAX_PAIR_CELLS = 1e8
TOO_MANY_PAIRS = "it compares every pair of outcomes, and there are too many"
_NOT_SAMPLED = "sampling does not estimate per-sample measures where order matters"


@dataclass(frozen=True)
class Channels:
    """log P(W = w | Z_i = z), indexed by position, outcome and hypothesis; alike positions appear once."""

    data: Floats
    conditional: Span
    marginal: Span

    @classmethod
    def exact(cls, data: Floats, conditional: Floats) -> "Channels":
        marginal = log_sum(conditional + np.log(data)[:, None], axis=1)
        marginal = np.clip(marginal, conditional.min(axis=1), conditional.max(axis=1))
        return cls(data, Span.of(conditional), Span.of(marginal[:, None]))

    def _expected(self, terms: Span) -> Span:
        return terms.map(lambda x: x.sum(axis=2) @ self.data)

    def mutual(self) -> Span:
        """I(W;Z_i) at each position, as are the three below."""
        # P_W(w) ≥ P_Z(z) P(w|z), which keeps the upper end finite for a hypothesis that was never seen.
        log_data = np.log(self.data)[:, None]
        return self._expected(
            self.conditional.apart(self.marginal, lambda p, q: kl_terms(p, np.maximum(q, p + log_data)))
        )

    def root_mutual(self) -> Span:
        return self.mutual().map(np.sqrt)

    def variation(self) -> Span:
        return self._expected(
            self.conditional.apart(self.marginal, lambda p, q: np.abs(np.exp(p) - np.exp(q)) / 2)
        )

    def root_js(self) -> Span:
        total = Span.of(np.zeros(len(self.conditional.value)))
        for z in range(1, len(self.data)):
            total += self._root_js_with_earlier(z)
        return total

    def _root_js_with_earlier(self, z: int) -> Span:
        this, earlier = (
            self.conditional.map(lambda x: x[:, z : z + 1]),
            self.conditional.map(lambda x: x[:, :z]),
        )
        divergences = this.apart(earlier, _js_terms).sum(axis=2).within(0, math.log(2))
        return divergences.map(lambda js: 2 * self.data[z] * np.sqrt(js) @ self.data[:z])


def _js_terms(log_p: Floats, log_q: Floats) -> Floats:
    middle = np.logaddexp(log_p, log_q) - math.log(2)
    return (kl_terms(log_p, middle) + kl_terms(log_q, middle)) / 2


PER_SAMPLE: dict[str, Callable[[Channels], Span]] = {
    "individual_mutual": Channels.mutual,
    "individual_root_mutual": Channels.root_mutual,
    "individual_variation": Channels.variation,
    "individual_root_js": Channels.root_js,
}


@dataclass(frozen=True)
class SampleLaw:
    """The joint law of W and a sample at a uniform position, in logarithms."""

    joint: Span
    """A row per hypothesis and a column per possible outcome."""
    marginal: Span
    kind: Kind
    tiny_entries_known: bool = True


def _channels(context: Context) -> Plan[Channels]:
    data, marginal = context.class_probabilities, context.marginal
    joint = (yield from context.need(SampleJoint())).reshape(-1, len(data), len(context.problem.loss))
    if context.is_exact:
        return Channels.exact(
            data, np.clip(log_normalised(joint, axis=2), marginal.trough.low, marginal.peak.high)
        )
    enclosed = context.uncertainty.log_mean(joint, marginal.peak.high, among=joint.size)
    conditional = enclosed.map(lambda x: x - np.log(data)[:, None])
    return Channels(data, conditional.within(marginal.trough.low, marginal.peak.high), marginal.law)


def _unavailable(context: Context) -> bool:
    return not context.is_exact and context.problem.algorithm.depends_on == "order"


def per_sample(context: Context, name: str) -> Plan[Figure]:
    if _unavailable(context):
        return Figure.null(_NOT_SAMPLED)
    pair_cells = len(context.class_probabilities) ** 2 / 2 * len(context.problem.loss)
    if name == "individual_root_js" and pair_cells * (1 if context.is_exact else 3) > MAX_PAIR_CELLS:
        return Figure.null(TOO_MANY_PAIRS)
    if context.is_exact:
        return context.figure(PER_SAMPLE[name]((yield from _channels(context))).map(np.mean))

    def enclosed() -> Plan[Span]:
        return PER_SAMPLE[name]((yield from _channels(context))).map(np.mean)

    measure, information = yield from together(enclosed(), mutual_span(context))
    # Independent samples have Σ I(W;Z_i) ≤ I; Pinsker's inequality and Jensen's give the other three limits.
    share = float(information.high) / context.problem.n
    limits = {"individual_mutual": share, "individual_variation": math.sqrt(share / 2)}
    return context.figure(measure.within(0, limits.get(name, math.sqrt(share))))


def sample_law(context: Context) -> Plan[SampleLaw | Figure]:
    if _unavailable(context):
        return Figure.null(_NOT_SAMPLED)
    channels = yield from _channels(context)
    log_data = np.log(context.problem.data[context.problem.support])
    joint = channels.conditional.map(
        lambda x: (log_sum(x, axis=0) - math.log(len(x)))[context.classes].T + log_data
    )
    marginal = joint.map(lambda x: log_sum(x, axis=1)) if context.is_exact else context.marginal.law
    return SampleLaw(joint, marginal, context.uncertainty.kind)
