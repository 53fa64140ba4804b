"""The `sweep` command."""

import sys
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from genbound import __version__
from genbound.cli.commands.compare import Only, ShowAll, names_in
from genbound.cli.messages import note, progress_bar, tell, warn_of_large_delta
from genbound.cli.options import EngineFlags, OutputFlags, SpecFlags, text_option
from genbound.cli.plotting import Overlay, PlotFlags
from genbound.errors import InputError
from genbound.files import check_writable

_OVER_HELP = "A key and its values: n=10,20,50, n=2..12, p=lin:0:1:11 or delta=log:1e-6:0.1:6. Repeatable."


def sweep(
    spec: SpecFlags,
    engine: EngineFlags,
    output: OutputFlags,
    plotting: PlotFlags,
    source: Annotated[
        str | None,
        Argument(metavar="[SPEC]", help="A YAML or JSON spec; - is standard input. By default ./spec.yaml."),
    ] = None,
    over: Annotated[list[str] | None, text_option("--over", "KEY=VALUES", _OVER_HELP)] = None,
    only: Only = None,
    show_all: ShowAll = False,
    show: Annotated[
        list[str] | None,
        text_option(
            "--show", "PATH,...", "Figures of the JSON to show in place of the bounds: information.mutual."
        ),
    ] = None,
    overlay: Overlay = None,
    path: Annotated[
        Path | None, text_option("--output", "FILE", "Save each point to this .jsonl file as it finishes.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Compute only the points that --output lacks.")] = False,
    scheduler: Annotated[
        str | None, text_option("--scheduler", "ADDRESS", "Run the points on this Dask cluster.")
    ] = None,
) -> None:
    """Follow the bounds and the truth as n or any key varies.

    Several keys make a grid. A range lin:FROM:TO:COUNT or log:FROM:TO:COUNT has COUNT points, both ends
    included.
    """
    from genbound.bounds import BUILT_IN
    from genbound.cli.commands.sweep_output import broken_bounds, conclude, write_plan, write_results
    from genbound.cli.jobs import load_spec, overrides_of, split_assignment, with_engine
    from genbound.render.output import Output
    from genbound.render.views.comparison import shown_only_if_tightest
    from genbound.render.views.sweep import Results
    from genbound.results.report import warning_lines
    from genbound.settings import Settings
    from genbound.studies.sweep.grid import Grid, read_axis
    from genbound.studies.sweep.lines import point_line
    from genbound.studies.sweep.orchestration import Sweep
    from genbound.studies.sweep.points import Study
    from genbound.studies.sweep.shown import figures_at

    if not over:
        raise InputError("no key is swept", "Name one, as in --over n=10,20,50.", "--over")
    grid = Grid([read_axis(*split_assignment(text, "--over", "n=10,20,50")) for text in over])
    _check_output(path, resume, plotting.force)
    plotting.check(overlay=overlay)
    if plotting.plot:
        from genbound.render.plots.sweep import drawing_of

        draw = drawing_of(grid, overlay)
    writer = Output(output.output_format, output.get)
    loaded = load_spec(source, spec, example_will_do=writer.is_table and path is None)
    overrides = overrides_of(spec, loaded)
    grid = grid.typed(lambda key: loaded.is_argument(key, overrides))
    paths = list(dict.fromkeys(names_in(show, "--show", "information.mutual,sigma"))) if show else []
    prints_json = output.output_format == "json" or output.get is not None
    study = Study(loaded, overrides, with_engine(Settings(), engine), shown=paths, only_shown=not prints_json)
    if writer.shows_sheets:
        study = replace(study, for_tables=() if show_all else shown_only_if_tightest(BUILT_IN.values()))
    with redirect_stdout(sys.stderr):
        run = Sweep(study, grid, names_in(only) if only else None, __version__, note)
    if engine.dry_run:
        conclude(grid, run.failures, write_plan(run.name, grid, run.methods(), run.failures, writer))
        return
    with progress_bar(run.name) as progress:
        reports = run.reports(path, resume, scheduler, progress)
    lines = run.saved or {
        point: point_line(grid, point, report)
        for point, report in reports.items()
        if paths or not writer.shows_sheets
    }
    tell((), warning_lines([report.method for report in reports.values()]))
    results = Results(grid, reports, show_all or bool(only), figures_at(paths, lines))
    warn_of_large_delta(max((report.delta for report in results.reports.values()), default=0))
    try:
        nulls = write_results(results, lines, run.failures, writer)
    finally:
        # A reader such as `head` may close the pipe before a long table ends.
        if plotting.plot and reports:
            plotting.save(lambda page: draw(results, page))
    conclude(grid, run.failures, nulls, broken_bounds(results, asked_by_name=bool(only)))


def _check_output(path: Path | None, resume: bool, force: bool) -> None:
    if path is None:
        if resume:
            raise InputError("there is no file to resume", "Name it with --output FILE.jsonl.", "--resume")
        return
    if path.suffix.lower() != ".jsonl":
        cure = "End its name in .jsonl. Other formats go to standard output: --format csv > FILE.csv."
        raise InputError("the file holds JSON lines", cure, "--output")
    cure = "Pass --resume to continue it, or --force to overwrite it."
    check_writable(path, overwrite=resume or force, cure_if_it_exists=cure)
