"""A typed formula's sums and maxima over the datasets, and the arrays that it reads on them."""

import math
from dataclasses import dataclass

import numpy as np

from genbound.engines.table.blocks.block import Block
from genbound.engines.table.blocks.blur import exponent_doubts, shifted
from genbound.engines.table.blocks.context import Context
from genbound.engines.table.blocks.plan import Plan, Reduction
from genbound.engines.table.blocks.plans.varying import VARYING
from genbound.engines.table.blocks.uncertainty import LeftOut
from genbound.engines.table.channels import log_ratio
from genbound.measures import MEASURES
from genbound.measures.answers import Refusal
from genbound.measures.information import DIVERGENCE
from genbound.measures.questions import OverDatasets
from genbound.measures.risks import POSTERIOR_LOSS
from genbound.measures.typed.intervals import ROUNDING, between, give_or_take, outward
from genbound.measures.typed.varying import with_rounding
from genbound.numerics import Floats
from genbound.numerics.concentration import usual_deviations
from genbound.numerics.span import Span

_NOT_SMOOTH = Refusal("its formula may change too quickly from one dataset to the next for strides to serve")


def over_datasets(context: Context, question: OverDatasets) -> Plan[list[Span] | Refusal]:
    """The datasets left out count as one more, on which an array may be anything that it can."""
    uncertainty = context.uncertainty
    if context.is_exact:
        return (yield from context.need(_Totals(question, context)))
    if not isinstance(uncertainty, LeftOut):
        return Refusal("rounding blurs the posteriors, so its arrays are not known exactly")
    left_out = np.array([math.log(uncertainty.mass)])
    if uncertainty.by_strides and not (
        question.is_smooth and question.is_smooth(_Ranges(context, left_out, are_usual=True))
    ):
        return _NOT_SMOOTH
    totals = yield from context.need(_Totals(question, context))
    most = question.of(_Ranges(context, left_out, are_usual=False))
    return question.merged(
        totals, [between(np.fmin(x.low, 0), np.fmax(x.high, 0)) for x in map(_bounded, most)]
    )


def _bounded(x: Span) -> Span:
    """A NaN that only the limits of the arrays gave says nothing."""
    return between(np.where(np.isnan(x.low), -np.inf, x.low), np.where(np.isnan(x.high), np.inf, x.high))


@dataclass(frozen=True)
class _Totals(Reduction[list[Span]]):
    worth_keeping = False
    question: OverDatasets
    context: Context

    def of(self, block: Block) -> list[Span]:
        return self.question.of(_OnBlock(self.context, block))

    def merge(self, earlier: list[Span], later: list[Span]) -> list[Span]:
        return self.question.merged(earlier, later)


def _of_posterior(name: str, log: Span, context: Context) -> Span:
    """The two arrays that are made of the posterior's logarithm, and of P_W."""
    if name == "log_posterior":
        return outward(log, ROUNDING).widened(ROUNDING)
    marginal = context.marginal
    law = marginal.law.map(lambda x: x[:, None])
    extremes = marginal.trough.value[:, None], marginal.peak.value[:, None]
    return log_ratio(log, law, *extremes, context.varies[:, None], context.alphabet.probabilities)


def _by_outcome(frequencies: Span, context: Context) -> Span:
    """From a row for each class of outcomes. One outcome of the class takes all its samples."""
    alphabet = context.alphabet
    stands_for_class = np.isin(context.problem.support, alphabet.outcomes)[:, None]
    return frequencies.map(lambda x: (x[alphabet.classes] * stands_for_class)[:, None])


@dataclass(frozen=True)
class _OnBlock:
    context: Context
    block: Block

    @property
    def log_mass(self) -> Floats:
        return self.block.log_mass

    def read(self, name: str) -> Span:
        return self.block.shared(("array", name), lambda: self._array(name))

    def _array(self, name: str) -> Span:
        context, block, problem = self.context, self.block, self.context.problem
        if name == "gap":
            return give_or_take(block.datasets.gaps, problem.table.gap_doubts[:, None])
        if name == "training_loss":
            return give_or_take(block.datasets.risks, self._risk_roundings())
        if name == "frequency":
            return _by_outcome(outward(Span.of(block.datasets.frequencies), ROUNDING / 4), context)
        if name not in MEASURES or MEASURES[name].varies_over == "cell":
            return _of_posterior(name, self._log_posterior(), context)
        measure = MEASURES[name]
        ends = [context.marginal.reference] * 2 if context.is_exact else context.marginal.ends
        low, high = (VARYING[measure].on_block(block, problem, end)[None] for end in ends)
        if measure is POSTERIOR_LOSS:
            rounding = block.cells.averaged(block.cells.of_table(self._risk_roundings()))
            return give_or_take(high, rounding + self._underflow())
        if measure is DIVERGENCE and not context.varies.any():
            return Span.of(np.zeros_like(high))
        # Against the ends of P_W, which are no laws, a divergence is a plain sum whose terms cancel.
        span = between(low, high).widened(10 * ROUNDING * (ends[0] is not ends[1]))
        return with_rounding(name, span, problem.constants.least_loss, self._underflow)

    def _log_posterior(self) -> Span:
        """A blur that no built-in figure can feel, in cells of no weight, still shows in their logarithms."""
        temperature = self.context.problem.algorithm.temperature
        if temperature is None or exponent_doubts(self.context.alphabet) is None:
            return Span.of(self.block.posterior.log)
        least, most = (shifted(self.block, temperature, side).posterior.log for side in (-1, 1))
        return between(least, most)

    def _underflow(self) -> float:
        return self.context.kept("underflow", lambda: self.context.problem.underflow(on_one_dataset=True))

    def _risk_roundings(self) -> Floats:
        """A mean of losses keeps its digits, unless some of them are negative and cancel the others."""
        problem, alphabet = self.context.problem, self.context.alphabet
        each = self.context.kept(
            "loss roundings",
            lambda: alphabet.on_classes(ROUNDING * np.abs(problem.possible_loss) + problem.table.doubt),
        )
        return np.asarray(each @ self.block.datasets.frequencies)


@dataclass(frozen=True)
class _Ranges:
    """What each array keeps within on every dataset or, if they `are_usual`, on all but rare ones."""

    context: Context
    log_mass: Floats
    are_usual: bool

    def read(self, name: str) -> Span:
        context, problem = self.context, self.context.problem
        if name in ("gap", "training_loss"):
            table = problem.gaps if name == "gap" else problem.possible_loss
            span = between(table.min(axis=1), table.max(axis=1))
            if self.are_usual:
                data = problem.data[problem.support]
                reach = usual_deviations(problem.gaps, data, problem.n)
                span = span.within(table @ data - reach, table @ data + reach)
            return span.map(lambda x: x[:, None])
        if name == "frequency":
            shares = context.alphabet.probabilities
            span = between(np.zeros_like(shares), np.ones_like(shares))
            if self.are_usual:
                reach = usual_deviations(np.eye(len(shares)) - shares[:, None], shares, problem.n)
                span = span.within(shares - reach, shares + reach)
            return _by_outcome(span.map(lambda x: x[:, None]), context)
        if name not in MEASURES or MEASURES[name].varies_over == "cell":
            marginal = context.marginal
            floor, ceiling = (
                context.usual_posterior if self.are_usual else (marginal.trough.low, marginal.peak.high)
            )
            return _of_posterior(name, between(floor[:, None], ceiling[:, None]), context)
        varying = VARYING[MEASURES[name]]
        most = ((self.are_usual and varying.usual_ceiling) or varying.ceiling)(context)
        least = problem.possible_loss.min() if name == POSTERIOR_LOSS.name else 0
        return between(np.full((1, 1), least), np.full((1, 1), most))
