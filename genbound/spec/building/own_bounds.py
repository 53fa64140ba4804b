"""A user's bound, written as a formula."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

import numpy as np

from genbound.bounds import Bound, Measures
from genbound.bounds.bound import CONSTANTS
from genbound.bounds.names import RESERVED
from genbound.errors import InputError
from genbound.formula import Formula, Number
from genbound.measures import READABLE
from genbound.numerics import Floats
from genbound.results.report import SCENARIOS, Scenario
from genbound.spec.building.scope import Scope
from genbound.spec.faults import at_key
from genbound.spec.schema.spelling import spelt

_GREEK = {"σ": "sigma", "δ": "delta", "α": "alpha"}
_VARIABLES = (*CONSTANTS, *READABLE, *_GREEK)
_NEVER_PARAMETERS = {
    *("sigma", "delta", "m", "alpha", *_GREEK),
    *("mutual", "lautum", "individual_mutual", "alpha_mutual"),
    *("maximal_leakage", "max_information", "central_moment"),
}
"""The variables of the first release. Any later one gives way to a parameter of its name."""


@dataclass(frozen=True)
class _BoundFormula:
    formula: Formula
    constants: Mapping[str, Number]
    attributes: Mapping[str, str]

    def __call__(self, measures: Measures) -> Floats:
        values = {
            name: np.asarray(getattr(measures, attribute), float)
            for name, attribute in self.attributes.items()
        }
        return self.formula.array({**self.constants, **values})


def formula_bound(name: str, scenario: str, text: str, *, increasing: bool = False) -> Bound:
    """An unproved bound, from a formula in the problem's constants and the measures."""
    return bound_in_scope(name, scenario, text, increasing, Scope({}))


def bound_in_scope(name: str, scenario: str, text: str, increasing: bool, scope: Scope) -> Bound:
    if name in RESERVED:
        raise InputError("a built-in figure has this name", "Give your bound another.", f"bounds.{name}")
    own = [variable for variable in _VARIABLES if variable in _NEVER_PARAMETERS or variable not in scope]
    with at_key(f"bounds.{name}.formula"):
        scoped = scope.formula(text, own)
    # The n comes from the measures even in a spec, so that the bound also fits problems of other sizes.
    attributes = {used: _GREEK.get(used, used) for used in scoped.formula.names if used in own or used == "n"}
    return Bound(
        name=name,
        scenario=cast(Scenario, spelt(scenario, SCENARIOS)),
        formula=_BoundFormula(scoped.formula, scoped.constants, attributes),
        needs=tuple(used for used in attributes if used in READABLE),
        statement=text,
        increasing=increasing,
    )
