"""The table of bounds: by scenario, tightest first, beside the truth."""

import math
from collections.abc import Collection, Iterable, Mapping

from genbound.bounds import BUILT_IN, Bound
from genbound.measures import ALL_MEASURES, MEASURES, PARTICULAR, TRUTHS
from genbound.measures.particular import DRAWN_SHARE, UNDRAWN_RISK
from genbound.measures.risks import EMPIRICAL_RISK, POPULATION_RISK
from genbound.notation.cells import NOISE, cell, legends
from genbound.notation.numbers import number
from genbound.render.formats.sheet import Row, Sheet, Symbols
from genbound.render.views.figures import TARGETS, Target, listed, reasons, unknowable_notes
from genbound.results.report import SCENARIOS, BoundResult, Figure, Report, standing

HEADLINE_BOUNDS = ("mi", "pac-bayes", "moment", "leakage", "strong-converse", "union")
WITHOUT_SIGMA = ("mi-cgf", "individual-cgf")
"""These join them where the loss is not sub-Gaussian."""
FROM_LOSSES_ALONE = ("evaluated-cmi", "loss-difference-cmi", "cmi-kl")
"""These take their place where only a learner's losses are seen."""

ORDER_SYMBOLS = {"alpha": "α", "gamma": "γ"}
_FAR_BELOW = 0.9
"""An estimate under this share of a sampled bound's upper end is shown, lest the bound look loose."""


def is_headline(name: str, bound: BoundResult, tightest: Collection[str | None]) -> bool:
    """Whether a table shows the bound without --all."""
    is_built_in = name in BUILT_IN if bound.built_in is None else bound.built_in
    return name in HEADLINE_BOUNDS or name in tightest or not is_built_in


def headline_names(report: Report) -> set[str]:
    also = {report.tightest(scenario) for scenario in SCENARIOS} | stand_ins(report)
    # Those that do not apply take no row, and are all counted in one note.
    idle = worth_a_note({name: bound for name, bound in report.bounds.items() if bound.is_idle})
    return {name for name, bound in report.bounds.items() if is_headline(name, bound, also) or name in idle}


def shown_only_if_tightest(bounds: Iterable[Bound]) -> set[str]:
    """Those of them, where there are finitely many hypotheses, and so a σ."""
    others = (*HEADLINE_BOUNDS, *FROM_LOSSES_ALONE)
    return {bound.name for bound in bounds if BUILT_IN.get(bound.name) is bound and bound.name not in others}


def worth_a_note(idle: dict[str, BoundResult]) -> dict[str, BoundResult]:
    """Of the bounds that do not apply. Named hypotheses are so usual that `wasserstein` alone gets none."""
    return {} if list(idle) == ["wasserstein"] and idle["wasserstein"].built_in else idle


def stand_ins(report: Report) -> set[str]:
    if any(bound.figure.is_unknowable for bound in report.bounds.values()):
        return set(FROM_LOSSES_ALONE)
    return set(WITHOUT_SIGMA if report.sigma == math.inf else ())


def assumption_notes(bounds: Mapping[str, BoundResult], sigma: float, were_asked_for: bool) -> list[str]:
    """One sentence on all the bounds that the problem's kind leaves without a value.

    Those that no real learner has are worth it only if they were asked for.
    """
    if any(bound.is_idle and bound.figure.is_unknowable for bound in bounds.values()):
        missed = (name for name in bounds if were_asked_for or name in FROM_LOSSES_ALONE)
        return unknowable_notes(
            {name: bounds[name].figure for name in missed if bounds[name].is_idle}, "bounds"
        )
    failing = {name: bound.figure.reason for name, bound in bounds.items() if bound.assumption_fails}
    if not failing:
        return []
    # Without a σ there is no range either, and saying so too would only bury the cause.
    why = (
        "the loss is not sub-Gaussian" if sigma == math.inf else listed(list(dict.fromkeys(failing.values())))
    )
    which = listed(list(failing)) if len(failing) <= 3 else f"{len(failing)} bounds"
    return [f"{why[0].upper()}{why[1:]}, so {which} {'does' if len(failing) == 1 else 'do'} not apply."]


def ranked(report: Report, target: Target, leader: str = "") -> list[str]:
    """After the `leader`, the tightest first. Those that are data-dependent, unproved or null come last."""
    tightest = report.tightest(target.scenario)

    def rank(name: str) -> tuple[bool, bool, bool, bool, bool, float]:
        bound = report.bounds[name]
        value = math.inf if bound.value is None else float(f"{bound.value:.12g}")
        return (
            name != leader,
            bound.value is None,
            not bound.proved or bound.refuted,
            bound.data_dependent,
            name != tightest,
            value,
        )

    return sorted((name for name, bound in report.bounds.items() if Target.of(bound) == target), key=rank)


def in_order(report: Report, shown: Collection[str], leader: str = "") -> list[str]:
    """As the table has them."""
    return [name for target in TARGETS for name in ranked(report, target, leader) if name in shown]


def ratio_to_truth(bound: BoundResult, truth: Figure) -> float | None:
    if bound.value is None or not (truth.value and truth.low > 0):
        return None
    return None if bound.side == "upper" and bound.value <= 0 else bound.value / truth.value


def far_estimate(bound: BoundResult) -> str:
    """The estimate of a sampled bound, where it is well below the upper end that stands for it."""
    is_far = (
        bound.estimate is not None and bound.value is not None and bound.estimate < _FAR_BELOW * bound.value
    )
    return number(bound.estimate or 0, 3) if is_far else ""


def targets_of(report: Report, shown: Collection[str]) -> list[Target]:
    """Those of the bounds shown. One of which nothing can be known is left out, if any other remains."""
    bounds = [report.bounds[name] for name in shown]
    known = [b for b in bounds if not (b.is_idle and Target.of(b).truth(report).is_unknowable)]
    found = set(map(Target.of, known or bounds))
    return [target for target in TARGETS if target in found]


def comparison_sheet(
    report: Report, shown: Collection[str], were_asked_for: bool = True, leader: str = ""
) -> Sheet:
    rows: list[Row] = []
    notes = assumption_notes(
        {name: bound for name, bound in report.bounds.items() if name in shown}, report.sigma, were_asked_for
    )
    figures: list[tuple[str, Figure]] = []
    targets = targets_of(report, shown)
    for target in targets:
        names = [name for name in ranked(report, target, leader) if name in shown]
        names = [name for name in names if not report.bounds[name].is_idle]
        truth = target.truth(report)
        cells = [target.title({report.delta}), cell(truth, scale=report.scale), "", "", "the truth"]
        rows.append(Row(cells, "bold", starts_group=True))
        tightest = report.tightest(target.scenario)
        rows += [_row(name, report.bounds[name], truth, name == tightest, report.scale) for name in names]
        figures += [
            (TRUTHS[target.scenario].name, truth),
            *((report.bounds[name].label or name, report.bounds[name].figure) for name in names),
        ]
    bounds = [report.bounds[name] for name in shown if not report.bounds[name].is_idle]
    notes += _legend(targets, bounds)
    notes += legends([*(figure for _, figure in figures), *(bound.failure_probability for bound in bounds)])
    notes += reasons(figures) + reasons(
        (f"how often {bound.label or name} fails", bound.failure_probability)
        for name, bound in report.bounds.items()
        if name in shown and bound.value is not None and bound.failure_probability.is_unknowable
    )
    hints = more_bounds(len(report.bounds) - len(shown))
    return Sheet("", ["", "value", "× truth", "fails with", ""], "lrrrl", rows, notes, hints)


def _legend(targets: Collection[Target], bounds: Collection[BoundResult]) -> list[str]:
    sides = {target.side for target in targets}
    mean, quantile = ("the mean gap", "gap") if sides == {"upper"} else ("|mean gap|", "|gap|")
    truths = {
        mean if target.scenario == "average" else f"a quantile of {quantile}": None for target in targets
    }
    lines = {
        f"gap = true − empirical risk. The truth is {' or '.join(truths)}.": bool(targets),
        "On the upper side the gap keeps its sign.": len(sides) > 1,
        "* varies with the data; its mean is shown.": any(bound.data_dependent for bound in bounds),
        "A vacuous bound is above the range of the loss.": any(bound.vacuous for bound in bounds),
    }
    return [line for line, applies in lines.items() if applies]


def tabled_risks(report: Report) -> dict[str, Figure]:
    """`exact`, without what only repeats population_risk and n where rows are held out."""
    repeating = (UNDRAWN_RISK.name, DRAWN_SHARE.name) if report.method.population == "source" else ()
    return {name: figure for name, figure in report.exact.items() if name not in repeating}


def particular_names(report: Report) -> list[str]:
    """The figures that only its kind of problem has, after the two risks, against which they are read."""
    own = [name for name in report.exact if name in PARTICULAR]
    shown = tabled_risks(report)
    return [name for name in (EMPIRICAL_RISK.name, POPULATION_RISK.name, *own) if own and name in shown]


def particular_sheet(report: Report) -> Sheet:
    figures = {name: report.exact[name] for name in particular_names(report)}
    rows = [Row([name, cell(figure), ALL_MEASURES[name].definition]) for name, figure in figures.items()]
    return Sheet("", (), "lrl", rows, reasons(figures.items()))


def measures_sheet(report: Report) -> Sheet:
    """The user's own."""
    rows = [Row([name, cell(figure, 6)]) for name, figure in report.measures.items()]
    notes = legends(report.measures.values()) + reasons(report.measures.items())
    return Sheet("", ["your measure", "value"], "lr", rows, notes)


def more_bounds(hidden: int) -> list[str]:
    return [f"--all shows {hidden} more bound{'s' * (hidden > 1)}."] if hidden else []


def _row(name: str, bound: BoundResult, truth: Figure, is_tightest: bool, scale: float) -> Row:
    label = f"  {bound.label or name}{' *' if bound.data_dependent else ''}"
    marks = {
        "tightest": is_tightest,
        "REFUTED": bound.refuted,
        standing(name, proved=bound.proved): not bound.proved,
        "vacuous": bound.vacuous,
    }
    remarks = [mark for mark, applies in marks.items() if applies]
    if bound.value is None and bound.failure_probability.value is None:
        return Row([label, "n/a", "", "", "error" if bound.broken else ""], "red" if bound.broken else "dim")
    orders = [
        f"{ORDER_SYMBOLS.get(key, key)} = {_parameter(value)}" for key, value in bound.parameters.items()
    ]
    if estimate := far_estimate(bound):
        orders.append(f"estimate {estimate}")
    # The ratio has three digits, which neither figure's rounding may reach.
    is_sharp = truth.low > 1000 * max(NOISE * scale, truth.rounding)
    is_sharp &= bound.figure.high >= 1000 * bound.figure.rounding
    ratio = ratio_to_truth(bound, truth) if is_sharp else None
    times = "" if ratio is None else f"{ratio:.2f}" if 0.01 <= ratio < 100 else number(ratio, 3)
    # It is the lower end of the probability that refutes a bound.
    digits = 3 if bound.failure_probability.kind == "exact" else 2
    failure = cell(bound.failure_probability, digits, upper_only=not bound.refuted)
    failure = "" if bound.scenario == "average" else failure
    style = "red" if bound.refuted else "green" if is_tightest else "dim" if bound.vacuous else ""
    cells = [label, cell(bound.figure, upper_only=True, scale=scale), times, failure]
    in_words = [*(f"is {remark}" for remark in remarks[1:]), *(f"has {order}" for order in orders)]
    note = f"The bound {bound.label or name} {listed(in_words)}." if in_words else ""
    # A mean may be below the tightest bound, which needs a word where nothing else explains it.
    last = ", ".join(remarks + orders) or "a mean" * bound.data_dependent
    return Row([*cells, last], style, if_cramped=("".join(remarks[:1]), note) if note else None)


def _parameter(value: float) -> str:
    return "∞" if value == math.inf else f"{value:g}" if float(f"{value:g}") == value else f"{value:.3g}"


def ingredients_sheet(report: Report) -> Sheet:
    """The measures behind the bounds shown, each at the order that its bound took."""
    users: dict[tuple[str, Figure], list[str]] = {}
    for name, bound in report.bounds.items():
        if bound.is_idle:
            continue
        for measure, figure in bound.ingredients.items():
            key = MEASURES[measure].argument or ""
            order = (
                f", {ORDER_SYMBOLS.get(key, key)} = {_parameter(bound.parameters[key])}"
                if key in bound.parameters
                else ""
            )
            users.setdefault((MEASURES[measure].symbol + order, figure), []).append(name)
    rows = [
        Row(
            [Symbols(label), cell(figure, scale=1), ", ".join(names)],
            if_cramped=(f"{len(names)} bounds", f"{label} is used by {listed(names)}.")
            if names[1:]
            else None,
        )
        for (label, figure), names in users.items()
    ]
    return Sheet("", ["ingredient", "value", "used by"], "lrl", rows)
