"""What a bound is: a short formula over named measures. Built-in bounds and plugins are the same thing."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from genbound.errors import InputError, suggestion
from genbound.measures.names import OFFERED, POINTWISE
from genbound.results.report import SCENARIOS, Scenario


class NotApplicable(Exception):
    """Raised by a formula, with the reason, on a problem outside its assumptions."""


class Measures:
    """What a formula may read: the problem's constants, and the measures that its bound `needs`."""

    n: int
    delta: float
    sigma: float
    m: float
    alpha: float
    hypothesis_count: int
    loss_range: float

    def __init__(self, values: Mapping[str, object]) -> None:
        vars(self).update(values)

    def radius(self, c: Any, n: int | None = None) -> Any:
        """sqrt(2σ²c/n) for a number or an array, with a negative c read as 0."""
        if self.sigma == 0:
            return np.zeros_like(c, dtype=np.float64)
        return self.sigma * np.sqrt(2 * np.maximum(c, 0) / (self.n if n is None else n))

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    else:

        def __getattr__(self, name: str) -> Any:
            raise AttributeError(f"the formula reads {name}, which the bound's needs do not list")


@dataclass(frozen=True, kw_only=True, eq=False)
class Bound:
    name: str
    scenario: Scenario
    formula: Callable[[Measures], Any]
    needs: Sequence[str] = ()
    """The measures that the formula reads. `density` or `divergence` makes the bound data-dependent."""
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

    def __post_init__(self) -> None:
        key = f"bounds.{self.name}"
        if not re.fullmatch(r"[^,\s](?:[^,]*[^,\s])?", self.name):
            raise InputError(f"{self.name!r} cannot name a bound", "Give a name without commas.", key)
        if self.scenario not in SCENARIOS:
            cure = suggestion(str(self.scenario), SCENARIOS)
            raise InputError(f"there is no scenario {self.scenario!r}", cure, key)
        if self.tunes not in (None, "m", "alpha"):
            raise InputError(f"{self.tunes!r} cannot be tuned", "Give m or alpha.", key)
        if isinstance(self.needs, str):
            raise InputError("needs is one string", f"Give a list: [{self.needs!r}].", key)
        for need in self.needs:
            if need not in (*OFFERED, *POINTWISE):
                raise InputError(f"there is no measure {need!r}", suggestion(need, OFFERED), key)
            if POINTWISE.get(need, self.scenario) != self.scenario:
                cure = f"Set the scenario to {POINTWISE[need]}."
                raise InputError(f"a bound for the scenario {self.scenario} cannot read {need}", cure, key)

    @property
    def data_dependent(self) -> bool:
        return any(need in POINTWISE for need in self.needs)
