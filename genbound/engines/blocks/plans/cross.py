"""Divergences from the marginal or the posterior to another posterior: lautum information and its kin."""

import numpy as np

from genbound.algorithms import Gibbs
from genbound.algorithms.laws import or_uniform
from genbound.engines.blocks.block import Block, Reference, resum_small_divergences
from genbound.engines.blocks.context import Context
from genbound.engines.blocks.plan import Plan, together
from genbound.engines.blocks.sums import Moments
from genbound.measures.answers import Refusal
from genbound.measures.questions import AgainstGibbs, GibbsDivergences
from genbound.numerics import Floats
from genbound.numerics.logspace import log_of
from genbound.numerics.span import Span
from genbound.problems.finite import Problem
from genbound.results.report import Figure


def _log_posterior(block: Block, problem: Problem, other: Gibbs | None) -> Floats:
    if other is None:
        return block.finite_log
    return block.shared(other, lambda: other.posterior(problem, block.datasets).log)


def _from_marginal(block: Block, problem: Problem, other: Gibbs | None, law: Reference) -> Floats:
    log, rows = _log_posterior(block, problem, other), law.log > -np.inf
    weights = np.exp(law.log)
    rough = weights[rows] @ law.log[rows] - weights @ log
    return resum_small_divergences(rough, law.log[:, None], block.posterior.log if other is None else log)


def _from_posterior(block: Block, problem: Problem, other: Gibbs) -> Floats:
    log = _log_posterior(block, problem, other)
    return resum_small_divergences(block.averaged(block.finite_log - log), block.posterior.log, log)


def _marginal_divergence(context: Context, other: Gibbs | None, floor: Floats) -> Plan[Span]:
    """E KL(P_W ‖ other(·|S)), where `floor` is at most every log other(w|s)."""
    marginal, rows = context.marginal, context.marginal.possible
    if context.is_exact:
        moments = yield from context.need(
            Moments(_from_marginal, (context.problem, other, marginal.reference))
        )
        return Span.of(moments[0])
    # It is Σ P_W(w) (log Q(w) − E log other(w|S)) + KL(P_W ‖ Q), and each factor has an interval.
    moments = yield from context.need(Moments(_log_posterior, (context.problem, other)))
    mean_log = context.uncertainty.mean(moments[:, rows], floor[rows], 0, among=len(rows))
    excess, law = (
        Span.of(marginal.reference.log[rows]) - mean_log,
        marginal.law.map(lambda x: np.exp(x[rows])),
    )
    corners = np.array([p * x for p in (law.low, law.high) for x in (excess.low, excess.high)])
    most = corners.max(axis=0).sum() + marginal.reference_divergence
    estimate = np.exp(marginal.reference.log[rows]) @ excess.value
    return Span.around(corners.min(axis=0).sum(), estimate, most).within(0, np.inf)


def lautum(context: Context) -> Plan[Figure | Refusal]:
    """E KL(P_W ‖ P(·|S)), which is infinite as soon as one dataset rules out a possible hypothesis."""
    marginal = context.marginal
    if ((marginal.peak.low > -np.inf) & (marginal.trough.high == -np.inf)).any():
        return Figure.exact(np.inf)
    if -np.inf in marginal.trough.low[marginal.possible]:
        return Refusal("a dataset not visited may rule a hypothesis out, which would make it infinite")
    return context.figure((yield from _marginal_divergence(context, None, marginal.trough.low)))


def against_gibbs(context: Context, question: AgainstGibbs) -> Plan[GibbsDivergences]:
    """log G_S(w) is at least log Q(w) − Δ/λ, which bounds both divergences on every dataset."""
    problem, gibbs = context.problem, Gibbs(question.temperature, question.prior)
    log_prior = log_of(or_uniform(gibbs.prior, problem))
    floor = log_prior - problem.loss_range / gibbs.temperature

    def from_posterior() -> Plan[Span]:
        moments = yield from context.need(Moments(_from_posterior, (problem, gibbs)))
        return context.uncertainty.mean(moments, 0, -floor.min())

    spans = yield from together(_marginal_divergence(context, gibbs, floor), from_posterior())
    return GibbsDivergences(*map(context.figure, spans))
