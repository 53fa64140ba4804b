"""The measures that vary with the data: their values on a block, and a limit on them everywhere."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from genbound.engines.table.blocks.block import Block, Reference
from genbound.engines.table.blocks.context import Context
from genbound.measures import information, risks
from genbound.numerics import Floats
from genbound.problems.finite import Problem

_SMALL_SHARE = 1e-4


class Varying(NamedTuple):
    on_block: Callable[[Block, Problem, Reference], Floats]
    ceiling: Callable[[Context], float]
    """At least its value on every dataset, visited or not."""
    usual_ceiling: Callable[[Context], float] | None = None
    """A lower ceiling that holds on all but rare datasets."""


def _largest_density(context: Context) -> float:
    return float(context.marginal.max_information.high)


def _usual_density(context: Context) -> float:
    """D is a mean of ι, to which hypotheses of negligible weight add a negligible amount."""
    return min(context.usual_densities(context.marginal.ends[1].log)[1], _largest_density(context))


def _prior_divergences(block: Block, problem: Problem, unread: Reference) -> Floats:
    def compute() -> Floats:
        if block.pooled is not block:
            return block.for_each_dataset(_prior_divergences(block.pooled, problem, unread))
        log_prior = problem.log_bound_prior
        ruled_out = log_prior == -np.inf
        rough = block.cells.averaged(block.finite_log) - block.mean_of(np.where(ruled_out, 0, log_prior))
        if ruled_out.any():
            rough[(block.posterior.log[ruled_out] > -np.inf).any(axis=0)] = np.inf
        return block.with_care(rough, Reference(log_prior))

    return block.shared("prior divergences", compute)


def _largest_prior_divergence(context: Context) -> float:
    """KL(p‖π) is a mean of log p/π, so it is at most the largest of those."""
    rows = context.marginal.possible
    return max(0.0, float((context.marginal.peak.high[rows] - context.problem.log_bound_prior[rows]).max()))


def _posterior_losses(block: Block, _: Problem, __: Reference) -> Floats:
    return block.cells.averaged(block.cells.of_table(block.datasets.risks))


def _share_of_range(block: Block, problem: Problem, _: Reference, *, from_above: bool) -> Floats:
    """The true risk less the gap, rescaled. Where those nearly cancel, the losses themselves are summed."""

    def above_least() -> Floats:
        return block.mean_of(problem.rescaled_risks) - block.mean_gaps / (problem.loss_range or 1)

    shares = block.shared("shares of the range", above_least)
    shares = np.minimum(1 - shares if from_above else shares, 1)
    if (small := np.flatnonzero(shares < _SMALL_SHARE)).size:
        table = block.datasets.alphabet.on_classes(problem.table.rescaled(from_above=from_above))
        risks = table @ block.datasets.frequencies[:, small]
        shares[small] = (block.posterior.probability[:, small] * risks).sum(axis=0)
    return shares


VARYING = {
    information.DIVERGENCE: Varying(
        lambda block, _, law: block.divergences(law), _largest_density, _usual_density
    ),
    information.DENSITY: Varying(
        lambda block, _, law: block.densities(law), _largest_density, _usual_density
    ),
    information.PRIOR_DIVERGENCE: Varying(_prior_divergences, _largest_prior_divergence),
    risks.POSTERIOR_LOSS: Varying(
        _posterior_losses, lambda context: float(context.problem.possible_loss.max())
    ),
    risks.POSTERIOR_ABOVE_LEAST: Varying(partial(_share_of_range, from_above=False), lambda _: 1.0),
    risks.POSTERIOR_BELOW_LARGEST: Varying(partial(_share_of_range, from_above=True), lambda _: 1.0),
}
