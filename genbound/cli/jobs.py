"""From file names and flags to resolved problems, and from those to reports."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path

from genbound.analysis import Analysis, Request
from genbound.cli.messages import note, progress_bar, tell, warn_of_large_delta
from genbound.cli.options import EngineFlags, SpecFlags
from genbound.cli.wrong_file import refuse_a_table
from genbound.errors import Fault, InputError
from genbound.results.report import Report, warning_lines
from genbound.settings import Settings
from genbound.spec import DEFAULT_EXAMPLE, Resolved, Spec, example_text, load, parse

DEFAULT_SPEC = "spec.yaml"


@dataclass(frozen=True)
class Job:
    spec: Spec
    resolved: Resolved
    settings: Settings
    overrides: Mapping[str, object]

    @contextmanager
    def located(self) -> Iterator[None]:
        """Gives input errors their file and line, and keeps what users' code prints out of the results."""
        try:
            with redirect_stdout(sys.stderr):
                yield
        except InputError as error:
            raise self.spec.locate(error, self.overrides) from None

    def analysis(self) -> Analysis:
        with self.located():
            return Analysis(self.resolved.problem, self.settings)

    def report(self, analysis: Analysis, request: Request) -> Report:
        analysis.announce_to(note)
        with self.located(), progress_bar(self.resolved.problem.name) as progress:
            report = analysis.report(request, progress)
        tell((), warning_lines([report.method]))
        return report


def split_assignment(text: str, flag: str, example: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not (equals and key.strip() and value.strip()):
        raise InputError(f"{text!r} is not a name, = and a value", f"Write it as {flag} {example}.", flag)
    return key.strip(), value.strip()


def overrides_of(flags: SpecFlags, spec: Spec) -> dict[str, object]:
    assigned = (
        split_assignment(text, "--set", "algorithm.temperature=0.5") for text in flags.assignments or ()
    )
    # Spelt as its flag, a name means the spec's key even where a parameter has it too.
    keys = [f"--{key}" if spec.has_parameter(key) else key for key in ("n", "delta", "sigma", "m", "alpha")]
    named = {key: getattr(flags, key.removeprefix("--")) for key in (*keys, "--side")}
    return {**dict(assigned), **{key: value for key, value in named.items() if value is not None}}


def with_engine(settings: Settings, flags: EngineFlags) -> Settings:
    keys = "engine", "samples", "seed", "workers", "left_out"
    return replace(settings, **{key: getattr(flags, key) for key in keys})


def load_spec(path: str | None, flags: SpecFlags, *, example_will_do: bool) -> Spec:
    """Only a table for people may fall back on the example: no script should pass on it."""
    if path is not None or Path(DEFAULT_SPEC).exists():
        with redirect_stdout(sys.stderr):
            try:
                return load(DEFAULT_SPEC if path is None else path, allow_code=flags.allow_code)
            except InputError:
                refuse_a_table(path or DEFAULT_SPEC)
                raise
    if not example_will_do:
        raise InputError(
            f"no spec was named and there is no {DEFAULT_SPEC} here",
            "Name one, or write one with genbound init.",
        )
    note(f"there is no {DEFAULT_SPEC} here, so this is the bundled example; genbound init writes it out")
    return parse(example_text(DEFAULT_EXAMPLE), source="the bundled example")


def load_jobs(
    paths: Sequence[str] | None, flags: SpecFlags, engine: EngineFlags, *, example_will_do: bool
) -> list[Job]:
    """Reads every spec before any is run, so that all their faults are reported at once."""
    with_engine(Settings(), engine)
    jobs: list[Job] = []
    faults: list[Fault] = []
    named: Sequence[str | None] = paths or [None]
    for path in named:
        try:
            spec = load_spec(path, flags, example_will_do=example_will_do)
            overrides = overrides_of(flags, spec)
            with redirect_stdout(sys.stderr):
                resolved = spec.resolve(overrides)
        except InputError as error:
            faults += error.faults
            continue
        tell(resolved.notes, ())
        warn_of_large_delta(resolved.settings.delta)
        jobs.append(Job(spec, resolved, with_engine(resolved.settings, engine), overrides))
    if faults:
        raise InputError.of(dict.fromkeys(faults))
    return jobs
