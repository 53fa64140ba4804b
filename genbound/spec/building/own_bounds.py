"""A user's bound, written as a formula."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import cast

import numpy as np

from genbound.bounds import BUILT_IN, Bound, Measures
from genbound.errors import InputError
from genbound.formula import Formula, Number
from genbound.measures import EXACT, INFORMATION
from genbound.numerics import Floats
from genbound.results.report import SCENARIOS, Scenario
from genbound.spec.building.scope import Scope
from genbound.spec.faults import at_key
from genbound.spec.schema.spelling import spelt

_GREEK = {"σ": "sigma", "δ": "delta", "α": "alpha"}
_VARIABLES = ("n", "sigma", "delta", "m", "alpha", *INFORMATION, *_GREEK)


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
    """An unproved bound, from a formula in n, sigma, delta, m, alpha and the information measures."""
    return bound_in_scope(name, scenario, text, increasing, Scope({}))


def bound_in_scope(name: str, scenario: str, text: str, increasing: bool, scope: Scope) -> Bound:
    if name in BUILT_IN or name in EXACT:
        raise InputError("a built-in figure has this name", "Give your bound another.", f"bounds.{name}")
    # The n comes from the measures even in a spec, so that the bound also fits problems of other sizes.
    own = [variable for variable in _VARIABLES if variable != "n" or "n" not in scope]
    with at_key(f"bounds.{name}.formula"):
        formula, constants = scope.formula(text, own)
    attributes = {used: _GREEK.get(used, used) for used in formula.names if used in _VARIABLES}
    return Bound(
        name=name,
        scenario=cast(Scenario, spelt(scenario, SCENARIOS)),
        formula=_BoundFormula(formula, constants, attributes),
        needs=tuple(used for used in formula.names if used in INFORMATION),
        statement=text,
        increasing=increasing,
    )
