"""What goes to standard error: notes, errors and the progress bar."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager

from genbound.notation.names import printable

_QUIET_SECONDS = 0.7


def note(message: str) -> None:
    print(f"note: {printable(message)}", file=sys.stderr)


def warn(message: str) -> None:
    print(f"warning: {printable(message)}", file=sys.stderr)


def warn_of_large_delta(delta: float) -> None:
    if delta > 0.5:
        level = f"{100 * (1 - delta):.3g}%"
        warn(
            f"δ = {delta:g} is the chance that a bound fails, so the confidence is only {level}; "
            f"for {100 * delta:.12g}% confidence give δ = {1 - delta:.3g}"
        )


def tell(notes: Iterable[str], warnings: Iterable[str]) -> None:
    for message in notes:
        note(message)
    for message in warnings:
        warn(message)


def complain(message: str) -> None:
    print(f"error: {printable(message)}", file=sys.stderr)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share done. A bar appears on a terminal once a run proves long."""
    started = time.monotonic()
    updates: list[Callable[[float], None]] = []

    def report(done: float) -> None:
        if not updates and sys.stderr.isatty() and time.monotonic() - started > _QUIET_SECONDS:
            updates.append(_start_bar(label, stack))
        for update in updates:
            update(done)

    with ExitStack() as stack:
        yield report


def _start_bar(label: str, stack: ExitStack) -> Callable[[float], None]:
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = stack.enter_context(bar).add_task(printable(label)[:30], total=1)
    return lambda done: bar.update(task, completed=done)
