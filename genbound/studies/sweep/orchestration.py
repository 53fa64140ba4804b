"""One sweep: from checked flags, through the file and the executor, to a report for each point."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import replace
from itertools import islice
from pathlib import Path

from genbound.analysis import Request
from genbound.bounds.registry import Registry
from genbound.engines.table.blocks.passes import core_count
from genbound.errors import InputError
from genbound.measures import INFORMATION
from genbound.results.json import report_of
from genbound.results.report import Method, Report
from genbound.studies.sweep.cluster import cluster
from genbound.studies.sweep.grid import Grid, Point
from genbound.studies.sweep.lines import point_line
from genbound.studies.sweep.local import LocalPool
from genbound.studies.sweep.planning import batches, first_valid, joined
from genbound.studies.sweep.points import Study
from genbound.studies.sweep.running import Failure, failure_of, run_points
from genbound.studies.sweep.shown import with_paths
from genbound.studies.sweep.store import Line, ResultFile, header_of, result_file

_SPARE_BATCHES = 32
"""Handed over beyond what the workers can start on, so that a cluster that grows finds work."""


class Sweep:
    """`note` is told what the user should know as the sweep goes. `release` is this genbound's version."""

    def __init__(
        self, study: Study, grid: Grid, only: Sequence[str] | None, release: str, note: Callable[[str], None]
    ) -> None:
        self._valid, resolved = first_valid(study, grid)
        self._release, self._note = release, note
        registry = Registry(resolved.bounds)
        bounds = registry.named(only) if only else registry.everything()
        for message in (*resolved.notes, *registry.failures.values()):
            note(message)
        self._study = replace(study, bounds=[bound.name for bound in bounds], whole=not only)
        with_paths(Request(), study.shown, resolved)
        self._grid, self.name = grid, resolved.problem.name
        self._population: str | None = getattr(resolved.problem, "population", None)
        self.failures: dict[Point, Failure] = {}
        self.saved: dict[Point, Line] = {}
        """The lines of the file, if there is one."""

    def methods(self) -> dict[Point, Method]:
        methods = {}
        for point in self._grid.points():
            try:
                methods[point] = self._study.prepare(self._grid.overrides(point)).method
            except InputError as error:
                self.failures[point] = failure_of(error, self._study, self._grid, point)
        return methods

    def reports(
        self, path: Path | None, resume: bool, scheduler: str | None, progress: Callable[[float], None]
    ) -> dict[Point, Report]:
        """Those of the points that succeed, in grid order.

        They are read back from the file, if any, so that a resumed sweep cannot differ from one run at once.
        """
        points = self._grid.points()
        with ExitStack() as stack:
            # Before the file is touched, so that a mistyped address costs nothing.
            remote = None if scheduler is None else stack.enter_context(cluster(scheduler, self._release))
            file = self._open(path, resume, stack) if path else None
            self.saved = dict(file.points) if file else {}
            todo = batches(self._study, self._grid, self._valid, [p for p in points if p not in self.saved])
            todo = todo if file else joined(todo)
            executor, capacity, threads = self._executor(remote, len(todo), stack)
            study = replace(self._study, settings=replace(self._study.settings, workers=threads))
            found: dict[Point, Report] = {}
            count = sum(map(len, todo))

            def tick() -> None:
                progress((len(found) + len(self.failures)) / count)

            for point, outcome in run_points(
                executor, study, self._grid, todo, capacity + _SPARE_BATCHES, tick
            ):
                if isinstance(outcome, Failure):
                    self.failures[point] = outcome
                    continue
                found[point] = outcome
                if file:
                    self.saved[point] = point_line(self._grid, point, outcome)
                    file.add(point, self.saved[point])
            if file:
                file.put_in_order(points)
        found |= {point: report_of(line) for point, line in self.saved.items()}
        return {point: found[point] for point in points if point in found}

    def _open(self, path: Path, resume: bool, stack: ExitStack) -> ResultFile:
        header = header_of(self._study, self._grid, self.name, self._release, self._population)
        file = stack.enter_context(result_file(path, header))
        # Every point of a file has the same figures, whatever is shown when it is computed.
        self._study = replace(self._study, shown=(), for_tables=None)
        if not resume:
            file.start()
            return file
        file.resume(self._study, self._grid)
        self._note(f"{path} holds {len(file.points):,} of {len(self._grid.points()):,} points")
        if file.header["genbound"] != self._release:
            self._note(f"it was begun by genbound {file.header['genbound']}, whose last digits may differ")
        # A later release or a new plugin may offer more bounds and measures than the saved points have.
        self._study = replace(self._study, bounds=file.header["bounds"])
        for line in islice(file.points.values(), 1):
            absent = [name for name in INFORMATION if name not in line["information"]]
            self._study = replace(self._study, unlisted=absent)
        return file

    def _executor(
        self, remote: tuple[Executor, int] | None, tasks: int, stack: ExitStack
    ) -> tuple[Executor, int, int]:
        """With the number of batches that it runs at once, and the threads that each of them gets."""
        workers = self._study.settings.workers
        if remote:
            if tasks and not remote[1]:
                self._note("the cluster has no workers yet; waiting for one")
            return *remote, workers or 1
        cores = workers or core_count()
        processes = max(1, min(cores, tasks))
        return stack.enter_context(LocalPool(processes)), processes, cores // processes
