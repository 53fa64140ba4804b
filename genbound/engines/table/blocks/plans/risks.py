"""The generalization error and the two risks whose difference it is."""

import math

import numpy as np

from genbound.engines.table.blocks.block import Block
from genbound.engines.table.blocks.context import Context
from genbound.engines.table.blocks.plan import Plan, together
from genbound.engines.table.blocks.sums import Moments, SampleTotals
from genbound.engines.table.risks import error_rounding, mean_rounding, table_of
from genbound.measures.measure import Measure
from genbound.numerics import Floats
from genbound.numerics.concentration import usual_deviations
from genbound.numerics.span import Span
from genbound.problems.posterior import ListedCells
from genbound.results.report import Figure


def _centred_gaps(block: Block, context: Context) -> Floats:
    alphabet, law = context.alphabet, context.marginal.estimate

    def relative_to_likeliest() -> Floats:
        """Subtracted in the table's units, so that rows which nearly agree keep their difference's digits."""
        above_least = alphabet.units - alphabet.units.min(axis=1, keepdims=True)
        excess = above_least - above_least[law.argmax()]
        return np.asarray(((excess @ alphabet.probabilities)[:, None] - excess) * alphabet.unit)

    table = context.kept("relative gaps", relative_to_likeliest)
    deviations, cells = block.datasets.deviations, block.cells
    if isinstance(cells, ListedCells):
        return np.asarray(cells.averaged(cells.of_table(table @ deviations)) - (law @ table) @ deviations)
    return np.asarray(np.einsum("ij,ij->j", cells.probability - law[:, None], table @ deviations))


def _error(context: Context) -> Plan[Span]:
    """E gen, as the mean of Σ_w (P(w|S) − Q(w)) gen(w,S) for a fixed law Q near P_W.

    Each gen(w,S) has mean 0, so subtracting Q changes nothing but the noise: both factors are of order 1/√n
    for a smooth algorithm, so the summand is of the error's own size, 1/n. The weights sum to 0, so the gaps
    may be measured from any one mean of them. From their Q-mean they usually keep within Bernstein's limits.
    """
    problem, marginal = context.problem, context.marginal
    moments = yield from context.need(Moments(_centred_gaps, (context,)))
    if context.is_exact:
        # What is left when terms cancel to their last digit is noise, and would print as if it were a result.
        # A very rare dataset's term is as small beside the root mean square, but exceeds the rounding.
        is_noise = abs(moments[0]) < min(1e-15 * math.sqrt(moments[1]), _error_rounding(context))
        return Span.of(0.0 if is_noise else moments[0])
    law, (floor, ceiling) = marginal.estimate, np.exp(context.usual_posterior)
    reach = usual_deviations(problem.gaps - law @ problem.gaps, problem.data[problem.support], problem.n)
    usual = min(np.maximum(ceiling - law, law - floor) @ reach, reach[ceiling > 0].max())
    sure = 2 * context.largest_gap
    return context.uncertainty.mean(moments, (-sure, sure), (-usual, usual))


def _error_rounding(context: Context) -> float:
    law = context.marginal.law
    return error_rounding(context.problem, np.exp(law.low), np.exp(law.high))


def generalization_error(context: Context) -> Plan[Figure]:
    if not context.varies.any():
        return Figure.exact(0)
    return context.figure((yield from _error(context)), _error_rounding(context), least=-math.inf)


def _true_mean_offsets(block: Block, context: Context, measure: Measure) -> Floats:
    return block.mean_of(_true_means(context, measure)[1])


def _true_means(context: Context, measure: Measure) -> tuple[float, Floats]:
    """Each row's mean under P_Z, as that of the likeliest hypothesis and the offsets from it."""

    def compute() -> tuple[float, Floats]:
        problem = context.problem
        means = table_of(problem, measure)[0] @ problem.data[problem.support]
        centre = means[context.marginal.estimate.argmax()]
        return centre, means - centre

    return context.kept(("true means", measure), compute)


def table_mean(context: Context, measure: Measure) -> Plan[Figure]:
    """A risk. Where datasets are left out, it is the mean of the rows' true means, less the error.

    Those are measured from the likeliest hypothesis's, so that no common offset enters the variance.
    """
    problem, marginal = context.problem, context.marginal
    table, gap_factor = table_of(problem, measure)
    if context.is_exact:
        joint = yield from context.need(SampleTotals())
        mean = Span.of(np.vdot(joint.T, context.alphabet.on_classes(table)))
    else:
        offset, error = yield from together(_true_mean_offset(context, measure), _error(context))
        scaled = error.map(lambda x: abs(gap_factor) * x)
        mean = Span.of(_true_means(context, measure)[0]) + offset + (-scaled if gap_factor > 0 else scaled)
    mean = mean.within(table.min(), table.max())
    rounding = mean_rounding(problem, measure, float(mean.value), np.exp(marginal.law.high))
    return context.figure(mean, rounding, least=table.min())


def _true_mean_offset(context: Context, measure: Measure) -> Plan[Span]:
    offsets, (floor, ceiling) = _true_means(context, measure)[1], np.exp(context.usual_posterior)
    moments = yield from context.need(Moments(_true_mean_offsets, (context, measure)))
    ends = np.stack([floor * offsets, ceiling * offsets])
    possible = offsets[context.marginal.possible]
    usual = ends.min(axis=0).sum(), ends.max(axis=0).sum()
    return context.uncertainty.mean(moments, (possible.min(), possible.max()), usual)
