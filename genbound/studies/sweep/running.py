"""Runs batches of points on any executor, and keeps one point's failure from the others."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import dataclass

from genbound.errors import OUT_OF_MEMORY, InputError, PluginError
from genbound.results.report import Report
from genbound.studies.sweep.grid import Grid, Point
from genbound.studies.sweep.points import InternalError, Study, evaluate

_TICK_SECONDS = 0.25


@dataclass(frozen=True)
class Failure:
    message: str
    is_bad_input: bool
    traceback: str = ""


def failure_of(error: BaseException, study: Study, grid: Grid, point: Point) -> Failure:
    if isinstance(error, InputError):
        located = study.spec.locate(error, {**study.overrides, **grid.overrides(point)})
        return Failure(" ".join(map(str, located.faults)), True)
    if isinstance(error, MemoryError):
        return Failure(OUT_OF_MEMORY, True)
    if isinstance(error, InternalError):
        return Failure(f"a fault in genbound: {str(error).splitlines()[-1]}", False, str(error))
    return Failure(
        str(error) if isinstance(error, PluginError) else f"{type(error).__name__}: {error}", False
    )


def run_points(
    executor: Executor,
    study: Study,
    grid: Grid,
    batches: Sequence[Sequence[Point]],
    ahead: int,
    tick: Callable[[], None] = lambda: None,
) -> Iterator[tuple[Point, Report | Failure]]:
    """Each point as it finishes. Only `ahead` batches are handed over at once: each carries the spec."""
    waiting = deque(batches)
    running: dict[Future[list[Report]], Sequence[Point]] = {}
    while waiting or running:
        while waiting and len(running) < ahead:
            batch = waiting.popleft()
            running[executor.submit(evaluate, study, list(map(grid.overrides, batch)))] = batch
        for future in wait(running, _TICK_SECONDS, FIRST_COMPLETED).done:
            batch = running.pop(future)
            if (error := future.exception()) is None:
                yield from zip(batch, future.result(), strict=True)
            elif len(batch) > 1:
                # Only running them apart tells which of them is at fault.
                waiting.extend([point] for point in batch)
            else:
                yield batch[0], failure_of(error, study, grid, batch[0])
        tick()
