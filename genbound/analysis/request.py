"""What a report should hold."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from genbound.bounds import BUILT_IN, Bound
from genbound.identities.expressions import References
from genbound.measures import INFORMATION, TRUTHS, exact_names
from genbound.measures.questions import Dataset

if TYPE_CHECKING:
    from genbound.measures.typed.expression import Expression


@dataclass(frozen=True)
class Request:
    """The bounds wanted, and other figures besides their truths and the measures that they need."""

    bounds: Sequence[Bound] = ()
    exact: Sequence[str] = ()
    information: Sequence[str] = ()
    references: References | None = None
    """Asks for the identities."""
    dataset: Dataset | None = None
    density_law: bool = False
    by_name: bool = False
    """Whether the user named the bounds, which lets a dear measure take more work."""
    marginal: bool = False
    measures: "Mapping[str, Expression]" = field(default_factory=dict)
    """The user's own."""
    unlisted: Collection[str] = ()
    """Measures that stay out of the report's `information`, though a bound needs them."""
    if_tightest: Collection[str] = ()
    """Bounds that are wanted only if they are the tightest. One that is not may have null figures."""
    judged: bool = True
    """Whether each bound is held against its truth, with its failure probability."""

    def narrowed_to(self, path: str) -> "Request":
        """As little as gives the same entry at this path of the JSON; all of it if the path is unknown."""
        section, _, rest = path.removeprefix("intervals.").removeprefix("notes.").partition(".")
        name, exact, information = rest.partition(".")[0], *self.listed
        # A plugin that was asked for by name is still run, since its failure sets the exit status.
        plugins = [bound for bound in self.bounds if self.by_name and BUILT_IN.get(bound.name) is not bound]
        bare = Request(plugins, by_name=self.by_name, judged=False)
        named = [bound for bound in self.bounds if rest.startswith(f"{bound.name}.")]
        match section:
            case "name" | "n" | "delta" | "sigma" | "m" | "alpha" | "side":
                return bare
            case "exact" if name in exact:
                return replace(bare, exact=[name])
            case "information" if name in information:
                return replace(bare, information=[name])
            case "measures" if name in self.measures:
                return replace(bare, measures={name: self.measures[name]})
            case "identities":
                return replace(bare, references=self.references)
            case "bounds" if named:
                judged = not any(rest.startswith(f"{bound.name}.value") for bound in named)
                return replace(bare, bounds=list(dict.fromkeys(named + plugins)), judged=judged)
        return self

    @property
    def listed(self) -> tuple[list[str], list[str]]:
        """The names in the report's `exact` and `information`, if the problem has them all."""
        needs = (name for bound in self.bounds if bound.name not in self.if_tightest for name in bound.needs)
        wanted = {*self.exact, *self.information, *needs}
        if self.judged:
            wanted |= {TRUTHS[bound.scenario].name for bound in self.bounds}
        wanted -= set(self.unlisted)
        exact = [name for name in exact_names() if name in wanted]
        return exact, [name for name in INFORMATION if name in wanted]

    @classmethod
    def whole(
        cls, bounds: Sequence[Bound] = (), references: References | None = None, *, by_name: bool = False
    ) -> "Request":
        return cls(bounds, exact_names(), INFORMATION, references, by_name=by_name)
