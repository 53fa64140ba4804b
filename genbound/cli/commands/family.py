"""A command for each family of bounds, built in or from a plugin."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from genbound.cli.commands.compare import Explain
from genbound.cli.options import EngineFlags, OutputFlags, SpecFlags, Specs, text_option
from genbound.cli.plotting import PlotFlags

if TYPE_CHECKING:
    from genbound.cli.jobs import Job
    from genbound.render.formats.sheet import Sheet
    from genbound.results.report import Report

FAMILIES = {
    "mi": "Bounds from mutual information, whole and per sample.",
    "pac-bayes": "Bounds on the posterior's mean gap.",
    "moment": "Bounds from the information density and its moments.",
    "leakage": "Bounds from maximal leakage and max-information.",
    "strong-converse": "Bounds from the tail of the information density.",
}

DatasetFlag = Annotated[
    str | None,
    text_option(
        "--dataset",
        "DATASET",
        "One observed dataset: outcomes a,b,a, or counts a=2,b=1 or counts=2,1. "
        "Without a table: the samples, or each model's empirical risk.",
    ),
]


def family_command(family: str, summary: str) -> Callable[..., None]:
    def command(
        spec: SpecFlags,
        engine: EngineFlags,
        output: OutputFlags,
        plotting: PlotFlags,
        specs: Specs = None,
        dataset: DatasetFlag = None,
        explain: Explain = False,
    ) -> None:
        from genbound.analysis import Request
        from genbound.bounds.registry import Registry
        from genbound.cli.dataset import read_dataset
        from genbound.cli.reporting import report_on
        from genbound.render.views.comparison import comparison_sheet, in_order, ingredients_sheet
        from genbound.render.views.formulas import formula_line
        from genbound.render.views.observation import observation_sheets

        plotting.check(specs)
        bounds = Registry().family(family)
        leader = next((bound for bound in bounds if bound.name == family), None)
        draws_law = family == "strong-converse" and plotting.plot is not None

        def request(job: "Job") -> Request:
            observed = None if dataset is None else read_dataset(dataset, job.resolved.problem)
            taken = {own.name for own in job.resolved.bounds}
            # A name that the spec gives to a bound of its own must not show another's value.
            shown = [bound for bound in bounds if bound.name not in taken]
            has_sigma = job.resolved.problem.constants.sigma < math.inf
            return Request(shown, dataset=observed, density_law=draws_law and has_sigma)

        def sheets(report: "Report") -> list["Sheet"]:
            observed = observation_sheets(report.dataset, report.side) if report.dataset else []
            table = comparison_sheet(report, report.bounds, leader=family)
            if leader and family in report.bounds:
                table = replace(table, title=formula_line(leader))
            return [table, *observed] if explain else [table, ingredients_sheet(report), *observed]

        done = report_on(
            specs,
            (spec, engine, output),
            request,
            sheets,
            asked_by_name=True,
            is_drawn=bool(plotting.plot),
            explained=(lambda report: in_order(report, report.bounds, family)) if explain else None,
        )
        if plotting.plot and done:
            _plot(done[0][1], plotting)

    command.__doc__ = summary
    return command


def _plot(report: "Report", plotting: PlotFlags) -> None:
    from genbound.render.plots.comparison import comparison
    from genbound.render.plots.converse import converse

    law = report.density_law
    plotting.save(
        lambda page: converse(report, law, page) if law else comparison(report, report.bounds, page)
    )
