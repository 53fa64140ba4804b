"""The records that an analysis gives."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, Self, get_args

from genbound.notation.cells import cell, legends
from genbound.notation.summary import Summary, SummaryLine
from genbound.numerics.span import Span
from genbound.sides import Side

Scenario = Literal["average", "pac-bayes", "single-draw"]
SCENARIOS: tuple[Scenario, ...] = get_args(Scenario)
Kind = Literal["exact", "enclosure", "confidence"]
_KINDS = get_args(Kind)
KNOWN_FALSE = ("pac-bayes-2020", "density-2020")
"""Built-in bounds that a paper printed, and that are kept only to show that they fail."""
NEVER_BELOW = {
    # The testing exponent comes from the very function of which Hölder's inequality gives an upper bound.
    "alpha-mi": "neyman-pearson",
    # By the log-sum inequality it is also below I + M_m/δ^(1/m) + log 2/δ.
    "moment-converse": "neyman-pearson",
    "moment-tight": "neyman-pearson",
    # ψ± is concave, and independent samples have Σ I(W;Z_i) ≤ I.
    "mi-cgf": "individual-cgf",
    # The mean of D over its top δ is at most any of its norms over δ^(1/m).
    "pac-bayes-moment": "pac-bayes-shortfall",
    # A pair's bit tells no more given that pair alone than given all of them, and the bits are independent.
    "cmi": "individual-cmi",
    # Averaging over the other samples can only bring two posteriors nearer.
    "stability": "total-variation",
    "privacy": "total-variation",
    # By that and Pinsker's inequality if order does not matter. If it does, no search has found it below.
    "leave-one-out-cmi": "total-variation",
}
"""Bounds whose measures take much work, each with another that is never above it."""
UNKNOWABLE = "runs of a real learner cannot give it"
"""How the reason begins where a kind of problem never has the figure. Tables give it no row of its own."""
_POPULATIONS = {
    "source": "Risks are measured on held-out rows, test noise included.",
    "table": "Training rows are scored too, so new data may fare worse.",
}
_MOST_WARNINGS = 6
_FEW_BOUNDS = 6
"""A report's repr lists all of its bounds if it has no more than these."""


def weakest(kinds: Iterable[Kind]) -> Kind:
    return max(kinds, key=_KINDS.index, default="exact")


@dataclass(frozen=True)
class Figure:
    """A number and how well it is known, or the `reason` why there is none.

    An exact figure is right to 1e-9 (relative) or 1e-12 (absolute), and `low` and `high` equal its value.
    Otherwise the truth lies between them: surely for an enclosure, with 99% confidence for an estimate.
    """

    value: float | None
    low: float = -math.inf
    high: float = math.inf
    kind: Kind = "exact"
    reason: str = ""
    rounding: float = field(default=0.0, repr=False, compare=False)
    """How far an exact figure may be off after all, where that is known. A bound may magnify it."""
    standard_error: float | None = field(default=None, repr=False)
    """That of `value`, where it is a plain mean of independent runs. The interval does not rest on it."""

    def __post_init__(self) -> None:
        if self.value is not None and not self.low <= self.value <= self.high:
            raise ArithmeticError(f"{self.value} is not between {self.low} and {self.high}")

    @classmethod
    def exact(cls, value: float) -> Self:
        return cls(float(value) + 0.0, float(value) + 0.0, float(value) + 0.0)

    @classmethod
    def null(cls, reason: str) -> Self:
        return cls(None, reason=reason)

    @classmethod
    def between(cls, low: float, high: float, kind: Kind, estimate: float = math.inf) -> Self:
        """An interval, whose value is `estimate` moved into it: by default its upper end."""
        low, high = sorted((float(low) + 0.0, float(high) + 0.0))
        if kind == "exact" or (kind == "enclosure" and low == high):
            return cls.exact(min(max(estimate, low), high))
        return cls(min(max(float(estimate), low), high), low, high, kind)

    @classmethod
    def of_span(cls, span: Span, kind: Kind) -> Self:
        """An exact engine's span is wide only where it could do no better, which makes it an enclosure."""
        if span.is_exact:
            return cls.exact(float(span.value))
        kind = "enclosure" if kind == "exact" else kind
        return cls.between(float(span.low), float(span.high), kind, float(span.value))

    @classmethod
    def rounded(cls, value: float, error: float, least: float = -math.inf) -> Self:
        """`value` as exact, unless its rounding `error` is more than an exact figure may have."""
        value = float(value) + 0.0
        if error <= max(1e-12, 1e-9 * abs(value)):
            return cls(value, value, value, rounding=float(error))
        return cls.between(max(value - error, least), value + error, "enclosure", value)

    @property
    def is_unknowable(self) -> bool:
        return self.reason.startswith(UNKNOWABLE)

    def sharpened(self) -> "Figure":
        """An enclosure as an exact figure, if it is as narrow as one must be."""
        if self.value is None or self.kind != "enclosure" or math.isinf(self.high - self.low):
            return self
        exact = Figure.rounded(self.value, self.high - self.low)
        return exact if exact.kind == "exact" else self

    def or_null(self) -> "Figure":
        """An interval with no end says nothing, so it is reported as null rather than as infinite."""
        if self.kind != "exact" and math.isinf(self.high - self.low):
            return Figure.null("it depends on datasets that were not visited, and nothing limits it there")
        return self

    def on(self, side: Side) -> "Figure":
        """What a bound on this side is held against."""
        return self if side == "upper" else self.size()

    def size(self) -> "Figure":
        """The absolute value."""
        if self.value is None or self.low > 0:
            return self
        return replace(
            self, value=abs(self.value), low=max(0.0, self.low, -self.high), high=max(-self.low, self.high)
        )


def knowable(figures: Mapping[str, Figure]) -> dict[str, Figure]:
    return {name: figure for name, figure in figures.items() if not figure.is_unknowable}


@dataclass(frozen=True)
class BoundResult:
    scenario: Scenario
    figure: Figure
    """The bound; the mean of a data-dependent one. An interval's value is its upper end."""
    failure_probability: Figure
    proved: bool
    data_dependent: bool
    parameters: Mapping[str, float] = field(default_factory=dict)
    ingredients: Mapping[str, Figure] = field(default_factory=dict)
    """The measures that the formula read, at its own m or α."""
    vacuous: bool = False
    """It is above the loss's range."""
    refuted: bool = False
    """On this problem it fails more often than δ or, on average, is below the error."""
    broken: bool = False
    """Its formula raised an error or gave no number."""
    built_in: bool | None = False
    """None where a sweep file does not say."""
    label: str = ""
    assumption_fails: bool = False
    """It needs a σ, a range of the loss or a number of hypotheses that is infinite here."""
    side: Side = "both"
    truth: Figure | None = None
    """What a one-sided bound is held against in a two-sided report, whose own truths are sizes."""
    estimate: float | None = None
    """Where its measures are sampled: the bound at their estimates, and not at their upper ends."""

    @property
    def value(self) -> float | None:
        return self.figure.value

    @property
    def is_idle(self) -> bool:
        """Whether the problem's very kind leaves it no value, so that a note may stand for its row."""
        return self.assumption_fails or (bool(self.built_in) and self.figure.is_unknowable)


def standing(name: str, *, proved: bool) -> str:
    """The word for a bound that is not proved. No user's bound can have the name of a false one."""
    return "" if proved else "false" if name in KNOWN_FALSE else "unproved"


@dataclass(frozen=True)
class Identity:
    """An expression for the generalization error, term by term."""

    figure: Figure
    terms: Mapping[str, Figure] = field(default_factory=dict)
    """The signed summands."""
    residual: float | None = None
    """The sum less the error computed directly."""
    holds: bool | None = None
    as_printed: bool = False
    parameters: Mapping[str, float] = field(default_factory=dict)

    @property
    def value(self) -> float | None:
        return self.figure.value


@dataclass(frozen=True)
class Observation:
    """What one observed dataset gives. Tuples have an entry per hypothesis."""

    counts: Mapping[str, int]
    hypotheses: tuple[str, ...]
    posterior: tuple[float, ...]
    gaps: tuple[float, ...]
    mean_gap: float
    divergence: Figure
    densities: tuple[Figure, ...]
    pac_bayes_bounds: Mapping[str, Figure]
    single_draw_bounds: Mapping[str, tuple[Figure, ...]]


@dataclass(frozen=True)
class DensityLaw:
    """P[ι ≥ γ] at evenly spaced `thresholds` γ. Each true tail lies between its `low` and its `high`."""

    thresholds: tuple[float, ...]
    tail: tuple[float, ...]
    low: tuple[float, ...]
    high: tuple[float, ...]
    kind: Kind


class RunWarning(NamedTuple):
    text: str
    runs: int
    """How many gave it."""


def gathered(warnings: Iterable[RunWarning]) -> tuple[RunWarning, ...]:
    """Warnings that differ only in their numbers are one, in the words of the first."""
    alike: dict[str, RunWarning] = {}
    for warning in warnings:
        key = re.sub(r"[\d\s.,+-]", "", warning.text)
        first = alike.get(key, RunWarning(warning.text, 0))
        alike[key] = RunWarning(first.text, first.runs + warning.runs)
    return tuple(alike.values())


def warning_lines(methods: Collection["Method"]) -> list[str]:
    """A line for each warning, over the runs of all these analyses."""
    runs = sum(method.samples or 0 for method in methods)
    found = gathered(warning for method in methods for warning in method.warnings)
    commonest = sorted(found, key=lambda warning: -warning.runs)
    lines = [f"in {warning.runs:,} of {runs:,} runs, {warning.text}" for warning in commonest]
    if len(lines) > _MOST_WARNINGS:
        lines[_MOST_WARNINGS - 1 :] = [
            f"and {len(lines) - _MOST_WARNINGS + 1:,} rarer ones, which the JSON lists"
        ]
    return lines


@dataclass(frozen=True)
class Method:
    """How an analysis is computed, and what that takes."""

    engine: str
    size: int
    unit: str
    """What `size` counts: types, sequences, loss totals, samples or steps."""
    work: float
    """Counted in cells, where a cell is one hypothesis on one dataset."""
    megabytes: int
    left_out: float | None = None
    """At least the probability of the datasets that the typical engine does not visit."""
    samples: int | None = None
    seed: int | None = None
    others: tuple["Method", ...] = ()
    """The other engines that were used. The work, memory, mass left out and samples above include theirs."""
    warnings: tuple[RunWarning, ...] = ()
    """What a real learner's runs warned of, once they are made."""
    population: str | None = None
    """A real learner's: source or table."""
    table: str | None = None
    """Its rows and features, in words."""

    def population_notes(self) -> list[str]:
        """What a real learner's figures are about."""
        if self.population is None:
            return []
        return [
            f"Population: {self.population}. {_POPULATIONS[self.population]}",
            f"Intervals are for this table{f': {self.table}' if self.table else ''}.",
        ]


@dataclass(frozen=True, repr=False)
class Report:
    name: str
    algorithm: str
    n: int
    delta: float
    sigma: float
    sigma_rule: str
    m: float
    """The order at which `information` gives the central moment."""
    alpha: float
    method: Method
    exact: Mapping[str, Figure]
    information: Mapping[str, Figure]
    bounds: Mapping[str, BoundResult]
    identities: Mapping[str, Identity] = field(default_factory=dict)
    dataset: Observation | None = None
    density_law: DensityLaw | None = None
    marginal: tuple[Figure, ...] = ()
    """P_W, in the hypotheses' order. It is empty unless it was asked for and they can be listed."""
    side: Side = "both"
    measures: Mapping[str, Figure] = field(default_factory=dict)
    """The user's own."""

    @property
    def scale(self) -> float:
        """The size of the numbers whose rounding shows in a gap. Without a σ, gaps keep all their digits."""
        return self.sigma if self.sigma < math.inf else 0.0

    def contenders(self, scenario: Scenario) -> dict[str, float]:
        """The values of the bounds that are proved and the same for every dataset, on this side.

        One that could at best tie with an exact rival is left out, since a table may leave it uncomputed.
        """
        values = {
            name: bound.value
            for name, bound in self.bounds.items()
            if bound.scenario == scenario and bound.proved and bound.value is not None
            if not bound.data_dependent and not bound.refuted and bound.side == self.side
        }
        for name, rival in NEVER_BELOW.items():
            if all(each in values and self.bounds[each].built_in for each in (name, rival)):
                figure = self.bounds[rival].figure
                if figure.kind == "exact" and values[name] >= figure.low * (1 - 1e-9) - figure.rounding:
                    del values[name]
        return values

    def tightest(self, scenario: Scenario) -> str | None:
        """The least of the `contenders`; the first, if several are equal to an exact figure's digits."""
        values = self.contenders(scenario)
        least = min(values.values(), default=0)
        return next((name for name, x in values.items() if math.isclose(x, least, rel_tol=1e-10)), None)

    def __repr__(self) -> str:
        return self._summary().as_text()

    def _repr_html_(self) -> str:
        return self._summary().as_html()

    def _summary(self) -> Summary:
        """The error, and each scenario's tightest bound beside the user's own, under their Python names."""
        tightest = {self.tightest(scenario) for scenario in SCENARIOS}
        bounds = {
            name: bound
            for scenario in SCENARIOS
            for name, bound in self.bounds.items()
            if bound.scenario == scenario
            if len(self.bounds) <= _FEW_BOUNDS or name in tightest or not bound.built_in
        }

        def line(name: str, bound: BoundResult) -> SummaryLine:
            marks = {
                bound.scenario: True,
                "tightest": name in tightest,
                "a mean": bound.data_dependent,
                "REFUTED": bound.refuted,
                "upper side": bound.side != self.side,
                standing(name, proved=bound.proved): not bound.proved,
                "vacuous": bound.vacuous,
            }
            remark = ", ".join(mark for mark, applies in marks.items() if applies)
            return name, cell(bound.figure, upper_only=True, scale=self.scale), remark

        groups = {
            ".exact": [(name, cell(x, scale=self.scale), "") for name, x in knowable(self.exact).items()],
            ".measures": [(name, cell(figure), "") for name, figure in self.measures.items()],
            ".bounds": [line(name, bound) for name, bound in bounds.items()],
        }
        rest = {
            "more in .bounds": len(self.bounds) - len(bounds),
            "in .information": len(self.information),
            "in .identities": len(self.identities),
        }
        notes = legends(
            [*self.exact.values(), *self.measures.values(), *(bound.figure for bound in bounds.values())]
        )
        notes += self.method.population_notes()
        if hidden := ", ".join(f"{count} {where}" for where, count in rest.items() if count):
            notes.append(f"Not shown: {hidden}.")
        sigma = f"{self.sigma:.4g}" if self.sigma < math.inf else "∞"
        side = " · upper side" if self.side == "upper" else ""
        heading = [
            f"Report of {self.name} · {self.algorithm}",
            f"n = {self.n:,} · δ = {self.delta:g} · σ = {sigma}{side} · engine {self.method.engine}",
        ]
        return Summary(heading, {title: lines for title, lines in groups.items() if lines}, notes)
