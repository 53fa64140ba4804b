"""What a bound is: a short formula over named measures. Built-in bounds and plugins are the same thing."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from genbound.errors import InputError, suggestion
from genbound.measures import MEASURES, READABLE
from genbound.measures.measure import Measure
from genbound.results.report import SCENARIOS, Scenario
from genbound.sides import SIDES, Side

if TYPE_CHECKING:
    from genbound.measures.typed.expression import Expression

SCENARIO_THAT_READS: dict[str, Scenario] = {"dataset": "pac-bayes", "cell": "single-draw"}
_IF_INFINITE = {
    "sigma": "the loss is not sub-Gaussian",
    "loss_range": "the loss is not bounded",
    "hypothesis_count": "there are infinitely many hypotheses",
    "lipschitz": "the loss is not a Lipschitz function of numeric hypotheses",
}
_IF_ABSENT = _IF_INFINITE | {"temperature": "it reads the temperature, and the algorithm is not Gibbs"}
CONSTANTS = ("n", "delta", "m", "alpha", *_IF_ABSENT)
"""What any formula may read, without listing it among its needs."""
LAWS = "laws"
"""A need that is no measure: the problem's `Laws`."""


class NotApplicable(Exception):
    """Raised by a formula, with the reason, on a problem outside its assumptions."""


class InfiniteConstant(NotApplicable):
    """The formula read a constant of the problem that is infinite."""


class Measures:
    """What a formula may read: the problem's constants, and the measures that its bound `needs`.

    Reading a constant that is infinite on this problem, or that it does not have, raises NotApplicable.
    """

    n: int
    delta: float
    sigma: float
    m: float
    alpha: float
    hypothesis_count: int
    loss_range: float
    lipschitz: float
    temperature: float
    side: Side

    def __init__(self, values: Mapping[str, object]) -> None:
        vars(self).update({name: value for name, value in values.items() if value is not None})
        self._laws = vars(self).pop(LAWS, None)
        for name in _IF_INFINITE:
            if isinstance(value := values.get(name), float) and value == math.inf:
                delattr(self, name)

    @property
    def laws(self) -> Any:
        if self._laws is None:
            raise AttributeError(LAWS)
        return self._laws()

    def radius(self, c: Any, n: int | None = None) -> Any:
        """sqrt(2σ²c/n) for a number or an array, with a negative c read as 0."""
        # A loss that never varies has no gap, even where c is infinite.
        varies = self.sigma > 0
        cost = np.maximum(c, 0) if varies is True else np.where(varies, np.maximum(c, 0), 0.0)
        return self.sigma * np.sqrt(2 * cost / (self.n if n is None else n))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    else:

        def __getattr__(self, name: str) -> Any:
            if name in _IF_ABSENT:
                raise (InfiniteConstant if name in _IF_INFINITE else NotApplicable)(_IF_ABSENT[name])
            raise AttributeError(f"the formula reads {name}, which the bound's needs do not list")


@dataclass(frozen=True, kw_only=True, eq=False)
class Bound:
    name: str
    scenario: Scenario
    formula: "Callable[[Measures], Any] | Expression"
    """An Expression is what a spec makes of a typed formula."""
    needs: Sequence[str] = ()
    """The measures that the formula reads. One that varies with the data makes the bound data-dependent."""
    label: str = ""
    """What tables and plots show in place of the name."""
    statement: str = ""
    assumptions: str = ""
    source: str = ""
    proved: bool = False
    increasing: bool = False
    """Whether the formula never falls as a measure grows; only then is it evaluated on intervals."""
    tunes: Literal["m", "alpha"] | None = None
    """An order for which the bound holds at every value, so that it may take its best."""
    family: str = ""
    """The command that shows it. A plugin's bounds get the name of their entry point."""
    side: Side = "both"
    """Upper if it bounds the gap only from above, and so is never held against the gap's size."""

    def __post_init__(self) -> None:
        key = f"bounds.{self.name}"
        if not re.fullmatch(r"[^,\s](?:[^,]*[^,\s])?", self.name):
            raise InputError(f"{self.name!r} cannot name a bound", "Give a name without commas.", key)
        if self.scenario not in SCENARIOS:
            cure = suggestion(str(self.scenario), SCENARIOS)
            raise InputError(f"there is no scenario {self.scenario!r}", cure, key)
        if self.side not in SIDES:
            raise InputError(f"there is no side {self.side!r}", suggestion(str(self.side), SIDES), key)
        if self.tunes not in (None, "m", "alpha"):
            raise InputError(f"{self.tunes!r} cannot be tuned", "Give m or alpha.", key)
        if isinstance(self.needs, str):
            raise InputError("needs is one string", f"Give a list: [{self.needs!r}].", key)
        if any(need in CONSTANTS for need in self.needs):
            object.__setattr__(self, "needs", [need for need in self.needs if need not in CONSTANTS])
        for need in self.needs:
            if need not in READABLE and need != LAWS:
                raise InputError(f"there is no measure {need!r}", suggestion(need, (*READABLE, LAWS)), key)
        for measure in self.varying:
            if (reader := SCENARIO_THAT_READS[measure.varies_over]) != self.scenario:
                message = f"a bound for the scenario {self.scenario} cannot read {measure.name}"
                raise InputError(message, f"Set the scenario to {reader}.", key)

    @cached_property
    def measures(self) -> tuple[Measure, ...]:
        return tuple(MEASURES[need] for need in self.needs if need != LAWS)

    @cached_property
    def varying(self) -> tuple[Measure, ...]:
        """The measures that it reads as arrays, since they vary with the data."""
        return tuple(measure for measure in self.measures if measure.varies_over != "nothing")

    @property
    def expression(self) -> "Expression | None":
        return None if callable(self.formula) else self.formula

    @property
    def data_dependent(self) -> bool:
        return bool(self.expression.axes if self.expression else self.varying)

    def side_in(self, run: Side) -> Side:
        """A bound on the gap's size is one on its upper side too, but not the other way round."""
        return "upper" if run == "upper" else self.side


def bounds_read_by(measure: "Expression") -> dict[str, Bound]:
    """By the names under which it reads their values."""
    return {name: bound for name, bound in measure.bounds.items() if isinstance(bound, Bound)}
