"""The `jostle` command: its verbs, and how errors and warnings reach the terminal."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections import UserDict
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

import click

import jostle
from jostle._cli.declare import Group
from jostle._cli.terminal import say
from jostle._core.native import on_compile

_NAMES = (
    *("demo", "retarget", "duet", "batch", "live", "calibrate", "wrinkle", "stage"),
    *("check", "inspect", "view", "render", "body", "push", "agents", "pucks", "study"),
)


class _Commands(UserDict[str, Any]):
    """`NAME_command` of the module `NAME`, which is imported only when it is asked for."""

    def __getitem__(self, name: str) -> Any:
        return getattr(import_module(self.data[name]), f"{name}_command")


def _show_version(ctx: click.Context, _: click.Parameter, asked: bool) -> None:
    if asked:
        print(f"jostle {jostle.__version__}")
        ctx.exit()


app = Group(
    "jostle",
    _Commands({name: f"jostle._cli.{name}" for name in _NAMES}),
    "Put any mocap on any rigged body with every touch kept.",
)
app.params.append(
    click.Option(
        ["--version"],
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=_show_version,
        help="Show the version.",
    )
)


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. It exits with 0 when done, and with 2 for bad input or usage."""
    if arguments is None:
        _prepare_process()
    with warnings.catch_warnings():
        warnings.simplefilter("default", jostle.JostleWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
        try:
            app(arguments, prog_name="jostle")
        except jostle.JostleError as error:
            say(f"error: {error}")
            sys.exit(2)
        except MemoryError:
            say("error: there is not enough memory for this input; use a shorter or smaller one")
            sys.exit(2)


def _prepare_process() -> None:
    """Settings for a process that is ours alone, which a library call must not make."""
    # Our matrices are small. BLAS threads take longer to start than they save, and then spin.
    for name in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")
    # Nearly every object is a module's and lives to the end, so looking for cycles finds none.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    on_compile.append(_say_compiling)
    # On Windows a pipe or a file takes the system's code page, which lacks most of the alphabets.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


@cache
def _say_compiling() -> None:
    say("compiling for this machine: first run only, about a minute")
