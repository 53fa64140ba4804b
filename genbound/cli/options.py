"""The flags that commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from enum import StrEnum
from functools import wraps
from typing import Annotated, Any

from typer import Argument, Option


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    LATEX = "latex"


def text_option(flag: str, metavar: str, help_text: str) -> Any:
    return Option(flag, metavar=metavar, help=help_text, show_default=False)


def number_option(
    flag: str, metavar: str, help_text: str, *, whole: bool = False, infinite: bool = False
) -> Any:
    """A number as a spec has it: typer's own refuse 1e6 and 5%, and accept nan.

    It is read in the callback, since typer would put its own words in place of a parser's error and cure.
    """

    def read(text: str | None) -> float | None:
        from genbound.spec import read_number, read_whole

        if text is None:
            return None
        return read_whole(text, flag) if whole else read_number(text, flag, allow_infinite=infinite)

    return Option(flag, metavar=metavar, help=help_text, show_default=False, parser=str, callback=read)


Specs = Annotated[
    list[str] | None,
    Argument(metavar="[SPEC...]", help="YAML or JSON specs; - is standard input. By default ./spec.yaml."),
]


@dataclass(frozen=True)
class SpecFlags:
    """What overrides a spec. Its numbers stay text, since they may be formulas in the spec's parameters."""

    n: Annotated[str | None, text_option("--n", "N", "The sample size.")] = None
    delta: Annotated[str | None, text_option("--delta", "P", "The probability that a bound may fail.")] = None
    sigma: Annotated[str | None, text_option("--sigma", "S", "auto, range, or a sub-Gaussian constant.")] = (
        None
    )
    m: Annotated[str | None, text_option("--m", "M", "The moments' order; else each bound's best.")] = None
    alpha: Annotated[str | None, text_option("--alpha", "A", "The order of α-MI; else its best.")] = None
    assignments: Annotated[
        list[str] | None, text_option("--set", "KEY=VALUE", "Override a dotted key of the spec. Repeatable.")
    ] = None
    allow_code: Annotated[bool, Option("--allow-code", help="Let a spec run its Python algorithm.")] = False


@dataclass(frozen=True)
class EngineFlags:
    engine: Annotated[
        str, text_option("--engine", "NAME", "auto (the default), sequences, types, typical or sampling.")
    ] = "auto"
    samples: Annotated[
        int | None, number_option("--samples", "N", "How many datasets to draw, if any are.", whole=True)
    ] = None
    seed: Annotated[int, number_option("--seed", "N", "The seed of those draws; else 0.", whole=True)] = 0
    left_out: Annotated[
        float | None,
        number_option("--left-out", "P", "About how much probability typical may leave unvisited."),
    ] = None
    workers: Annotated[
        int | None, number_option("--workers", "N", "How many cores to use; else all.", whole=True)
    ] = None
    dry_run: Annotated[bool, Option("--dry-run", help="Print the engine, size and memory, and stop.")] = False


@dataclass(frozen=True)
class OutputFlags:
    output_format: Annotated[
        Format, text_option("--format", "FORMAT", "table (the default), json, csv, markdown or latex.")
    ] = Format.TABLE
    get: Annotated[
        str | None, text_option("--get", "PATH", "Print one number by its JSON path: bounds.mi.value.")
    ] = None


def with_flag_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Shows typer each field of a dataclass parameter as a flag of its own, and gathers them again."""
    own = inspect.signature(command).parameters
    groups = {name: p.annotation for name, p in own.items() if is_dataclass(p.annotation)}

    @wraps(command)
    def gathered(**values: Any) -> None:
        for name, group in groups.items():
            values[name] = group(**{field.name: values.pop(field.name) for field in fields(group)})  # type: ignore[operator]
        command(**values)

    spread = [p for name, p in own.items() if name not in groups]
    spread += [p for group in groups.values() for p in inspect.signature(group).parameters.values()]  # type: ignore[arg-type]
    gathered.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in spread])  # type: ignore[attr-defined]
    gathered.__annotations__ = {p.name: p.annotation for p in spread}
    return gathered
