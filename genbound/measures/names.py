"""The vocabulary that engines and bounds share."""

from dataclasses import dataclass

from genbound.results.report import Scenario

INFORMATION = (
    "mutual",
    "lautum",
    "individual_mutual",
    "alpha_mutual",
    "maximal_leakage",
    "max_information",
    "central_moment",
)
EXACT = (
    "generalization_error",
    "population_risk",
    "empirical_risk",
    "pac_bayes_quantile",
    "single_draw_quantile",
)
OFFERED = (
    *INFORMATION,
    "divergence_moment",
    "divergence_shortfall",
    "converse_exponent",
    "testing_exponent",
    "individual_root_mutual",
    "individual_root_js",
    "individual_variation",
    "risk_above_least",
    "risk_below_largest",
)
"""What a bound may need. docs/plugins.md defines each."""

POINTWISE: dict[str, Scenario] = {"divergence": "pac-bayes", "density": "single-draw"}
TRUTHS: dict[Scenario, str] = {
    "average": "generalization_error",
    "pac-bayes": "pac_bayes_quantile",
    "single-draw": "single_draw_quantile",
}
ARGUMENTS = {
    "alpha_mutual": "alpha",
    "central_moment": "m",
    "divergence_moment": "m",
    "divergence_shortfall": "delta",
    "converse_exponent": "delta",
    "converse_threshold": "delta",
    "testing_exponent": "delta",
    "pac_bayes_quantile": "delta",
    "single_draw_quantile": "delta",
}


@dataclass(frozen=True)
class Measure:
    """A question for an engine: a name, and the m, α or δ at which it is asked."""

    name: str
    argument: float | None = None

    @classmethod
    def at(cls, name: str, **settings: float) -> "Measure":
        return cls(name, settings[ARGUMENTS[name]] if name in ARGUMENTS else None)
