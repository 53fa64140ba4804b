"""What a bound is: a short formula over named measures. Built-in bounds and plugins are the same thing."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from genbound.errors import InputError, suggestion
from genbound.measures import MEASURES, READABLE
from genbound.measures.measure import Measure
from genbound.results.report import SCENARIOS, Scenario

_SCENARIO_THAT_READS: dict[str, Scenario] = {"dataset": "pac-bayes", "cell": "single-draw"}
_IF_INFINITE = {
    "sigma": "the loss is not sub-Gaussian",
    "loss_range": "the loss is not bounded",
    "hypothesis_count": "there are infinitely many hypotheses",
}
_IF_ABSENT = _IF_INFINITE | {"temperature": "it reads the temperature, and the algorithm is not Gibbs"}
CONSTANTS = ("n", "delta", "m", "alpha", *_IF_ABSENT)
"""What any formula may read, without listing it among its needs."""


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
    temperature: float

    def __init__(self, values: Mapping[str, object]) -> None:
        vars(self).update({name: value for name, value in values.items() if value is not None})
        for name in _IF_INFINITE:
            if isinstance(value := values.get(name), float) and value == math.inf:
                delattr(self, name)

    def radius(self, c: Any, n: int | None = None) -> Any:
        """sqrt(2σ²c/n) for a number or an array, with a negative c read as 0."""
        # A loss that never varies has no gap, even where c is infinite.
        cost = np.maximum(c, 0) if np.all(self.sigma) else np.where(self.sigma, np.maximum(c, 0), 0.0)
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
    formula: Callable[[Measures], Any]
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
        if any(need in CONSTANTS for need in self.needs):
            object.__setattr__(self, "needs", [need for need in self.needs if need not in CONSTANTS])
        for need in self.needs:
            if need not in READABLE:
                raise InputError(f"there is no measure {need!r}", suggestion(need, READABLE), key)
            if (
                reader := _SCENARIO_THAT_READS.get(MEASURES[need].varies_over, self.scenario)
            ) != self.scenario:
                cure = f"Set the scenario to {reader}."
                raise InputError(f"a bound for the scenario {self.scenario} cannot read {need}", cure, key)

    @property
    def varying(self) -> tuple[Measure, ...]:
        """The measures that it reads as arrays, since they vary with the data."""
        return tuple(MEASURES[need] for need in self.needs if MEASURES[need].varies_over != "nothing")

    @property
    def data_dependent(self) -> bool:
        return bool(self.varying)
