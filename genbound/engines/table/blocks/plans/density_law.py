"""The law of the information density, in bins: enough for a picture, in bounded memory."""

import numpy as np

from genbound.engines.table.blocks.context import Context
from genbound.engines.table.blocks.histogram import Histogram, Statistic
from genbound.engines.table.blocks.plan import Plan, together
from genbound.engines.table.blocks.plans.tails import density_cells
from genbound.engines.tails.picture import picture, picture_thresholds, with_slack
from genbound.numerics.span import Span
from genbound.results.report import DensityLaw


def density_law(context: Context, delta: float) -> Plan[DensityLaw]:
    """The densities against the two ends of P_W give the two ends of each tail."""
    marginal = context.marginal
    thresholds = picture_thresholds(
        float(marginal.min_information.low),
        float(marginal.max_information.high),
        float(marginal.leakage.high),
        delta,
    )
    histograms = (
        Histogram(
            Statistic(density_cells, (reference,)), (thresholds[0],), (thresholds[-1],), len(thresholds) - 1
        )
        for reference in (marginal.ends[0], marginal.reference, marginal.ends[1])
    )
    tallies = yield from together(*map(context.need, histograms))
    found = Span.around(*(np.cumsum(tally[0, 0, :0:-1])[::-1] for tally in tallies))
    tails = with_slack(found, context.uncertainty.tail_slack, delta)
    return picture(thresholds, tails, context.uncertainty.kind)
