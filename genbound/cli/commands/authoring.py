"""Commands that help to write a spec: `init` and `schema`."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from genbound.cli.messages import note
from genbound.cli.options import text_option
from genbound.errors import InputError, suggestion


def init(
    example: Annotated[
        str | None, Argument(metavar="[EXAMPLE]", help="An example's name; else gibbs.")
    ] = None,
    path: Annotated[
        str, text_option("--output", "FILE", "Where to write it; - is standard output.")
    ] = "spec.yaml",
    listing: Annotated[bool, Option("--list", help="List the examples.")] = False,
) -> None:
    """Write a commented spec.yaml to start from."""
    from genbound.render.formats.sheet import Row, Sheet
    from genbound.render.output import show
    from genbound.spec import DEFAULT_EXAMPLE, example_text, examples

    if listing:
        show([Sheet("", ["example", "what it shows"], "ll", [Row(entry) for entry in examples().items()])])
        return
    name = (example or DEFAULT_EXAMPLE).removesuffix(".yaml")
    if name not in examples():
        raise InputError(f"there is no example {name!r}", suggestion(name, examples()))
    if path == "-":
        print(example_text(name), end="")
        return
    try:
        with Path(path).open("x", encoding="utf-8") as file:
            file.write(example_text(name))
    except FileExistsError:
        raise InputError(
            "it exists, and is left as it is", "Name another with --output.", file=path
        ) from None
    except OSError as error:
        raise InputError(
            f"it cannot be written: {error.strerror}", "Name another with --output.", file=path
        ) from None
    note(f"wrote {path}; try genbound compare {path}, or genbound init --list for other examples")


def schema() -> None:
    """Print the JSON Schema of a spec, for editors."""
    from genbound.spec import json_schema

    print(json.dumps(json_schema(), indent=2))
