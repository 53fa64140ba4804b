"""What each quantity is, a file per family: the vocabulary that bounds and engines share."""

from genbound.measures import cumulants, information, per_sample, risks, supersample, tails
from genbound.measures.measure import Measure
from genbound.results.report import Scenario

MEASURES = {
    record.name: record
    for family in (risks, information, tails, per_sample, cumulants, supersample)
    for record in vars(family).values()
    if isinstance(record, Measure)
}
EXACT = tuple(name for name, measure in MEASURES.items() if measure.section == "exact")
INFORMATION = tuple(name for name, measure in MEASURES.items() if measure.section == "information")
READABLE = tuple(name for name, measure in MEASURES.items() if measure.readable)

TRUTHS: dict[Scenario, Measure] = {
    "average": risks.GENERALIZATION_ERROR,
    "pac-bayes": risks.PAC_BAYES_QUANTILE,
    "single-draw": risks.SINGLE_DRAW_QUANTILE,
}
"""What the bounds of each scenario are held against."""
