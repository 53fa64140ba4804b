"""log 2/q*, where q* is the most mass of datasets per hypothesis that cannot carry more than δ.

F(q) fills mass q, for each hypothesis, with the datasets likeliest to give it. That is a tail sum of each
hypothesis's own posterior, so every hypothesis has its own histogram. docs/proofs.md derives the bound from
the Neyman–Pearson lemma.
"""

import math
from functools import partial

import numpy as np

from genbound.engines.table.blocks.block import Block
from genbound.engines.table.blocks.context import Context
from genbound.engines.table.blocks.histogram import Statistic, Weighted
from genbound.engines.table.blocks.plan import Plan, together
from genbound.engines.table.blocks.plans.tails import between, converse_exponent, tolerance
from genbound.engines.table.blocks.refinement import Located, Tail, zoom_in
from genbound.engines.tails import measures
from genbound.engines.tails.law import TailLaw
from genbound.results.report import Figure

# A posterior this many nats below its hypothesis's peak adds nothing that a float could hold.
_DEPTH = 45


def _posterior_cells(block: Block) -> Weighted:
    block = block.pooled
    cells = block.cells
    return Weighted(cells.log, cells.of_datasets(block.mass), block.joint, cells.rows)


def _exponent(level: float, least_mass: float, law: TailLaw) -> Located:
    """The bins are of the posterior's logarithm, which may have been rounded to just above 0."""
    top, bottom = (np.exp(np.minimum(edge, 0)) for edge in (law.top, law.bottom))
    return Located(measures.testing_exponent(TailLaw(top, bottom, law.mass, law.gain), level, least_mass))


def testing_exponent(context: Context, delta: float) -> Plan[Figure]:
    """It is never above the strong converse's exponent, whose upper end is often the lower."""
    if context.is_exact:
        return (yield from _by_filling(context, delta))
    own, converse = yield from together(_by_filling(context, delta), converse_exponent(context, delta))
    return Figure.between(own.low, min(own.high, converse.high), own.kind)


def _by_filling(context: Context, delta: float) -> Plan[Figure]:
    """F(q) = Σ_w ∫ min(q, P[P(w|S) > x]) dx, over x up to each peak.

    So a slack in the tails moves F by at most that slack times the sum of the posteriors' ranges, and F(q) ≤
    q e^𝓛 gives a least q.
    """
    peak = context.marginal.peak.high
    leakage = float(context.marginal.leakage.high)
    peak = np.where(peak == -np.inf, 0.0, peak)
    low, high, swing = peak - _DEPTH, peak, math.exp(leakage)
    if delta > 1e-12 and not context.has_few_cells and not context.marginal.blur:
        floor, ceiling = context.usual_posterior
        high = np.where(ceiling == -np.inf, peak, ceiling)
        low, swing = np.maximum(floor, high - _DEPTH), float((np.exp(ceiling) - np.exp(floor)).sum())
    tail = Tail(
        Statistic(_posterior_cells),
        low * (1 + 1e-9) - 1e-9,
        high * (1 - 1e-9) + 1e-9,
        floor=-math.inf,
        ceiling=0,
    )
    slack = context.uncertainty.tail_slack(delta, among=len(peak))
    # Below a posterior's usual floor its tail is 1, and is found to be at least q unless the slack is huge.
    slack *= swing if slack + delta < 1 else math.exp(leakage)
    least_mass = delta * math.exp(-leakage)
    # F is concave, so the slack alone puts the two ends at least 2 slack/δ apart.
    finest = max(tolerance(context, delta), min(slack / delta, 1) / 25)
    brackets = yield from together(
        *(
            zoom_in(context, tail, partial(_exponent, level, least_mass), delta, finest)
            for level in dict.fromkeys([delta + slack, delta - slack])
        )
    )
    exponent = between(context, brackets[0], brackets[-1], brackets[-1].span.high)
    # F rises to 1, so at δ its slope is at least 1 − δ. As δ nears 1, that magnifies the rounding of q.
    rounding = 2e-15 * delta / (1 - delta) * math.exp(leakage)
    return context.figure(exponent.within(math.log(2 / delta), math.log(2 / least_mass)), rounding)
