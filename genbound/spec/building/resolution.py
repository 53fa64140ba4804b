"""A validated spec to a Problem and its settings, going on past each fault as far as the rest allows."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, cast

from genbound.algorithms import Constant
from genbound.bounds import Bound
from genbound.errors import InputError
from genbound.numerics import Floats
from genbound.problems.finite import Problem
from genbound.problems.protocol import LearningProblem, Sigma
from genbound.problems.selection import TabledSelection
from genbound.settings import Settings
from genbound.spec.building.algorithms import OF_OTHER_PROBLEMS, AlgorithmContext, build_algorithm
from genbound.spec.building.axes import Axis, Role, declared_axis
from genbound.spec.building.data import read_data
from genbound.spec.building.families import ProblemContext, Tableless
from genbound.spec.building.kinds import read_problem
from genbound.spec.building.layout import implied_hypotheses, implied_outcomes, unsettled, written_rows
from genbound.spec.building.loss import read_rows, tabulate
from genbound.spec.building.own_bounds import OwnFormulas
from genbound.spec.building.scope import Scope
from genbound.spec.building.sheet import LossSheet, read_sheet
from genbound.spec.faults import Faults, blocked, each, needed
from genbound.spec.limits import MAX_NAME_LENGTH, check_table_size
from genbound.spec.reading.files import Attachments
from genbound.spec.schema import model
from genbound.spec.schema.validation import Validated

if TYPE_CHECKING:
    from genbound.measures.typed.expression import Expression

_Setting = Literal["delta", "m", "alpha"]
_SETTINGS: tuple[_Setting, ...] = ("delta", "m", "alpha")
_MISSING_CURES = {
    "n": "Add the number of samples, as in n: 10, or pass --n.",
    "data": "Add the outcomes' probabilities, as in data: [0.5, 0.5], or a ready-made problem.",
    "loss": "Add a row of losses for each hypothesis, a formula or a file, or a ready-made problem.",
}


@dataclass(frozen=True)
class Resolved:
    """A spec with its formulas evaluated."""

    problem: LearningProblem
    settings: Settings
    limits: dict[str, float]
    """Those under `check`."""
    bounds: tuple[Bound, ...]
    """The user's own."""
    notes: tuple[str, ...]
    """What was skipped or assumed in reading."""
    unread_parameters: tuple[str, ...]
    measures: "dict[str, Expression]" = field(default_factory=dict)
    """The user's own."""


def _short(name: str, key: str) -> str:
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"it is longer than {MAX_NAME_LENGTH} characters", "Shorten it.", key)
    return name


class Resolution:
    """One evaluation of a spec. A part stays None where a fault has stopped it."""

    def __init__(self, validated: Validated, attachments: Attachments, allow_code: bool) -> None:
        self.spec, self.broken = validated.spec, validated.broken
        self.attachments, self.allow_code = attachments, allow_code
        definitions = {**self.spec.get("parameters", {}), "n": self.spec.get("n")}
        self.scope = Scope(definitions, incomplete="parameters" in self.broken)
        self.faults = Faults()
        self.notes = self.scope.notes
        self.outcomes: Axis | None = None
        self.hypotheses: Axis | None = None
        self.data: Floats | None = None
        self.loss: Floats | None = None
        self.error_rates: Floats | None = None
        self.tableless: Tableless | None = None

    def run(self, default_name: str) -> Resolved:
        attempt = self.faults.attempt
        name = attempt(lambda: _short(self.spec.get("name", ""), "name"))
        n = attempt(self._sample_size)
        settings = attempt(self._settings)
        sigma = attempt(self._sigma)
        attempt(self._read_family if "problem" in {*self.spec, *self.broken} else self._read_tables)
        context = AlgorithmContext(
            self.scope, self.outcomes, self.hypotheses, self.attachments, self.allow_code
        )
        algorithm = attempt(lambda: self._algorithm(context))
        prior = attempt(lambda: self._bound_prior(context))
        limits = attempt(self._limits)
        forms = self.spec.get("bounds", {})
        makers = {name: partial(_own_bound, name, form) for name, form in forms.items()}
        own = OwnFormulas(
            self.scope, None if "measures" in self.broken else self.spec.get("measures", {}), makers
        )
        measures = attempt(lambda: own.measures(form["formula"] for form in forms.values()))
        bounds = attempt(own.bounds)
        numbers = attempt(
            lambda: self._numbers([*(measures or {}).values(), *(b.expression for b in bounds or ())])
        )
        # Last, since checking a parameter reads it.
        unread = tuple(self.scope.unread())
        attempt(self._check_parameters)

        def assemble() -> LearningProblem:
            rule = "auto" if sigma is None else sigma
            if self.tableless:
                build = self.tableless.build_problem
                build = build if prior is None else partial(build, bound_prior=prior)
                return build(n=needed(n), algorithm=needed(algorithm), sigma=rule, name=name or default_name)
            tabled = Problem if self.error_rates is None else partial(TabledSelection, self.error_rates)
            hypotheses = needed(self.hypotheses)
            return tabled(
                n=needed(n) if algorithm else 1,
                data=needed(self.data),
                loss=needed(self.loss),
                algorithm=algorithm or Constant(),
                name=name or default_name,
                sigma=rule,
                outcomes=needed(self.outcomes).names,
                hypotheses=hypotheses.names,
                bound_prior=prior,
                **(numbers or {}),
            )

        # The σ and the table are judged even where the algorithm or n has a fault.
        if not (problem := attempt(assemble)):
            algorithm = None
        if isinstance(sigma, float) or self.tableless:
            attempt(lambda: (problem or assemble()).constants)
        self.faults.raise_any()
        return Resolved(
            needed(problem),
            needed(settings),
            needed(limits),
            needed(bounds),
            tuple(dict.fromkeys(self.notes)),
            unread,
            needed(measures),
        )

    def _require(self, key: str) -> None:
        if key in self.broken:
            raise blocked()
        if key not in self.spec:
            raise InputError("this key is missing or empty", _MISSING_CURES[key], key)

    def _sample_size(self) -> int:
        self._require("n")
        return int(self.scope["n"])

    def _check_parameters(self) -> None:
        if "n" in (parameters := self.spec.get("parameters", {})):
            raise InputError("n is the number of samples", "Move it to the top level.", "parameters.n")
        each(self.scope.__getitem__, parameters)

    def _settings(self) -> Settings:
        settings = Settings(side=self.spec.get("side", "both"))

        def read(key: _Setting) -> None:
            nonlocal settings
            if key in self.spec:
                value = self.scope.number(self.spec[key], key, allow_infinite=key != "delta")
                settings = replace(settings, **{key: value})  # type: ignore[arg-type]

        each(read, _SETTINGS)
        return settings

    def _sigma(self) -> Sigma:
        text = self.spec.get("sigma", "auto")
        if text in ("auto", "range"):
            return cast(Sigma, text)
        cure = "Give auto, range or a number of 0 or more."
        if text.isalpha() and text not in self.scope and "parameters" not in self.broken:
            raise InputError(f"{text[:40]!r} is not a rule or a finite number", cure, "sigma")
        if (sigma := self.scope.number(text, "sigma")) < 0:
            raise InputError(f"{sigma:g} is negative", cure, "sigma")
        return sigma

    def _declared(self, role: Role) -> Axis | None:
        if role in self.broken:
            raise blocked()
        return declared_axis(role, self.spec[role], self.scope) if role in self.spec else None

    def _read_family(self) -> None:
        def refuse(key: str) -> None:
            if key in self.spec:
                raise InputError("the key problem stands for this too", "Keep one of the two.", key)

        self.faults.attempt(lambda: each(refuse, ("outcomes", "data", "loss")))
        family, declared = needed(self.spec.get("problem")), self._declared("hypotheses")
        read = read_problem(family, ProblemContext(self.scope, declared, self.attachments))
        if isinstance(read, Tableless):
            self.tableless = read
            self.hypotheses = read.hypotheses
        else:
            self.outcomes, self.hypotheses, self.data, self.loss, self.error_rates = read

    def _bound_prior(self, context: AlgorithmContext) -> Floats | None:
        if "bound_prior" not in self.spec:
            return None
        if self.tableless and self.hypotheses is None:
            raise InputError(
                "it is a law over a list of hypotheses, and there is none", "Remove it.", "bound_prior"
            )
        return context.law(self.spec["bound_prior"], "bound_prior")

    def _algorithm(self, context: AlgorithmContext) -> Any:
        form = needed(self.spec.get("algorithm"))
        if self.tableless:
            return self.tableless.build_algorithm(form, context)
        # Where the problem has a fault, nothing says whether such an algorithm would have fitted it.
        if self.hypotheses is None and isinstance(form, dict) and form["kind"] in OF_OTHER_PROBLEMS:
            raise blocked()
        return build_algorithm(form, context)

    def _read_tables(self) -> None:
        attempt, data, loss = self.faults.attempt, self.spec.get("data"), self.spec.get("loss")
        attempt(lambda: each(self._require, ("data", "loss")))
        sheet = None
        if isinstance(loss, dict) and "file" in loss:
            sheet = attempt(lambda: read_sheet(cast(model.LossFile, self.spec["loss"]), self.attachments))
            self.notes += sheet.notes if sheet else ()
            loss = loss if sheet else None

        def settled(role: Role, implied: Axis | None) -> Axis:
            if implied is None:
                raise blocked() if loss is None or (data is None and role == "outcomes") else unsettled(role)
            return implied

        self.outcomes = attempt(
            lambda: self._declared("outcomes") or settled("outcomes", implied_outcomes(data, loss, sheet))
        )
        self.hypotheses = attempt(
            lambda: (
                self._declared("hypotheses") or settled("hypotheses", implied_hypotheses(needed(loss), sheet))
            )
        )
        self.data = attempt(lambda: read_data(needed(data), needed(self.outcomes), self.scope))
        self.loss = attempt(lambda: self._read_loss(needed(loss), sheet))

    def _read_loss(self, loss: model.LossForm, sheet: LossSheet | None) -> Floats:
        hypotheses, outcomes = needed(self.hypotheses), needed(self.outcomes)
        check_table_size(hypotheses.size, outcomes.size, "loss")
        if sheet:
            return sheet.arranged(hypotheses, outcomes, self.notes)
        if (rows := written_rows(loss)) is not None:
            return read_rows(rows, hypotheses, outcomes, self.scope)
        return tabulate(cast(model.LossFormula, loss)["formula"], hypotheses, outcomes, self.scope)

    def _limits(self) -> dict[str, float]:
        limits = self.spec.get("check", {})
        values = each(lambda name: self.scope.number(limits[name], f"check.{name}"), limits)
        return dict(zip(limits, values, strict=True))

    def _numbers(self, formulas: "Sequence[Expression | None]") -> dict[str, Any]:
        """What the hypotheses and the outcomes stand for, where their names would not tell a Problem."""
        read = {name for formula in formulas if formula for name in formula.reads}
        found = {}
        for role, axis in (("hypothesis", self.hypotheses), ("outcome", self.outcomes)):
            if axis and (axis.span or (role in read and axis.is_named)):
                with suppress(InputError):
                    found[f"{role}_values"] = axis.values(self.scope)
        return found


def _own_bound(name: str, form: Mapping[str, Any], own: OwnFormulas) -> Bound:
    bound = own.bound(name, form["scenario"], form["formula"], increasing=form.get("increasing") == "true")
    label = _short(" ".join(form.get("label", "").split()), f"bounds.{name}.label")
    return replace(bound, label=label, source=form.get("source", ""), side=form.get("side", "both"))
