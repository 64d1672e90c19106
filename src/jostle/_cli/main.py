"""The `jostle` command: its verbs, and how errors and warnings reach the terminal."""

import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

import jostle
from jostle._cli.body import body_command
from jostle._cli.inspect import inspect_command
from jostle._cli.render import render_command
from jostle._cli.retarget import retarget_command
from jostle._cli.terminal import say

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command("retarget")(retarget_command)
app.command("inspect")(inspect_command)
app.command("render")(render_command)
app.command("body")(body_command)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"jostle {jostle.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Put any mocap on any rigged body with every touch kept."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. It exits with 0 when done, and with 2 for bad input or usage."""
    with warnings.catch_warnings():
        warnings.simplefilter("default", jostle.JostleWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
        try:
            app(arguments, prog_name="jostle")
        except jostle.JostleError as error:
            say(f"error: {error}")
            sys.exit(2)
