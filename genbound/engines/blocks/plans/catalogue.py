"""The plan that answers each question."""

from collections.abc import Callable
from functools import partial
from typing import Any

from genbound.engines.blocks.context import Context
from genbound.engines.blocks.plan import Plan, at_once
from genbound.engines.blocks.plans import (
    channel,
    cross,
    failure,
    information,
    maxima,
    neyman_pearson,
    risks,
    tails,
)
from genbound.engines.blocks.plans.density_law import density_law
from genbound.measures.names import Measure

Question = Measure | failure.Exceeding | failure.DataDependent | cross.AgainstGibbs

SAMPLE_LAW = Measure("sample_law")
MARGINAL = Measure("marginal")

_PLANS: dict[str, Callable[..., Plan[Any]]] = {
    "generalization_error": risks.generalization_error,
    "population_risk": risks.population_risk,
    "empirical_risk": risks.empirical_risk,
    "risk_above_least": risks.risk_above_least,
    "risk_below_largest": risks.risk_below_largest,
    "pac_bayes_quantile": partial(tails.quantile, single_draw=False),
    "single_draw_quantile": partial(tails.quantile, single_draw=True),
    "mutual": information.mutual,
    "lautum": cross.lautum,
    "alpha_mutual": information.alpha_mutual,
    "maximal_leakage": maxima.maximal_leakage,
    "max_information": maxima.max_information,
    "central_moment": information.central_moment,
    "divergence_moment": information.divergence_moment,
    "divergence_shortfall": tails.divergence_shortfall,
    "converse_exponent": tails.converse_exponent,
    "converse_threshold": tails.converse_threshold,
    "density_law": density_law,
    "testing_exponent": neyman_pearson.testing_exponent,
    **{name: partial(channel.per_sample, name=name) for name in channel.PER_SAMPLE},
    SAMPLE_LAW.name: channel.sample_law,
    MARGINAL.name: lambda context: at_once((context.marginal.law, context.uncertainty.kind)),
}


def plan_for(context: Context, question: Question) -> Plan[Any]:
    match question:
        case Measure(name, None):
            return _PLANS[name](context)
        case Measure(name, argument):
            return _PLANS[name](context, argument)
        case failure.Exceeding():
            return failure.exceeding(context, question)
        case failure.DataDependent():
            return failure.data_dependent(context, question)
        case cross.AgainstGibbs():
            return cross.against_gibbs(context, question)
