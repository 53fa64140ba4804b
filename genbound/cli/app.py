"""The list of commands."""

from collections.abc import Callable
from typing import Annotated

import typer

from genbound import __version__
from genbound.cli.commands.authoring import init, schema
from genbound.cli.commands.certify import certify
from genbound.cli.commands.check import check
from genbound.cli.commands.compare import compare
from genbound.cli.commands.exact import exact
from genbound.cli.commands.family import FAMILIES, family_command
from genbound.cli.commands.listing import bounds
from genbound.cli.commands.refute import refute
from genbound.cli.commands.sweep import sweep
from genbound.cli.commands.worst_case import worst_case
from genbound.cli.options import with_flag_groups

COMMANDS: dict[str, Callable[..., None]] = {
    "compare": compare,
    "exact": exact,
    **{family: family_command(family, summary) for family, summary in FAMILIES.items()},
    "worst-case": worst_case,
    "sweep": sweep,
    "check": check,
    "refute": refute,
    "certify": certify,
    "bounds": bounds,
    "init": init,
    "schema": schema,
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"genbound {__version__}")
        raise typer.Exit


def _genbound(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """The exact generalization error of a learning problem, beside its information-theoretic bounds.

    Start with genbound compare, which shows an example, and genbound init, which writes it to spec.yaml.
    """


def build_app(arguments: list[str]) -> typer.Typer:
    """Building a command takes milliseconds, so only the one that is named is built."""
    app = typer.Typer(
        callback=_genbound,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help", "-h"]},
    )
    if arguments and arguments[0] in COMMANDS:
        commands = {arguments[0]: COMMANDS[arguments[0]]}
    else:
        from genbound.plugins import installed_plugins

        plugins = (name for name in installed_plugins() if name not in COMMANDS)
        commands = COMMANDS | {name: family_command(name, "The bounds of a plugin.") for name in plugins}
    for name, command in commands.items():
        app.command(name)(with_flag_groups(command))
    return app
