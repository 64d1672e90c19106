"""The `jostle` command: its verbs, and how errors and warnings reach the terminal."""

import atexit
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from typing import Annotated

import typer

import jostle
from jostle._cli import agents, pucks, push, study
from jostle._cli.batch import batch_command
from jostle._cli.body import body_command
from jostle._cli.calibrate import calibrate_command
from jostle._cli.check import check_command
from jostle._cli.demo import demo_command
from jostle._cli.duet import duet_command
from jostle._cli.inspect import inspect_command
from jostle._cli.live import live_command
from jostle._cli.outside import reading_files, writing_files
from jostle._cli.plain import read_plainly
from jostle._cli.render import render_command
from jostle._cli.retarget import retarget_command
from jostle._cli.stage import stage_command
from jostle._cli.terminal import say
from jostle._cli.view import view_command
from jostle._cli.wrinkle import wrinkle_command
from jostle._core.native import on_compile

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command("demo")(writing_files(demo_command))
_retarget = app.command("retarget")(writing_files(reading_files(retarget_command)))
app.command("duet")(writing_files(reading_files(duet_command)))
app.command("batch")(writing_files(reading_files(batch_command)))
app.command("live")(writing_files(reading_files(live_command)))
app.command("calibrate")(writing_files(reading_files(calibrate_command)))
app.command("wrinkle")(writing_files(reading_files(wrinkle_command)))
app.command("stage")(writing_files(reading_files(stage_command)))
app.command("check")(writing_files(reading_files(check_command)))
app.command("inspect")(writing_files(reading_files(inspect_command)))
app.command("view")(writing_files(reading_files(view_command)))
app.command("render")(writing_files(reading_files(render_command)))
app.command("body")(writing_files(body_command))
app.add_typer(push.app, name="push")
app.add_typer(agents.app, name="agents")
app.add_typer(pucks.app, name="pucks")
app.add_typer(study.app, name="study")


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
    if arguments is None:
        _prepare_process()
    with warnings.catch_warnings():
        warnings.simplefilter("default", jostle.JostleWarning)
        warnings.showwarning = lambda message, *_, **__: say(f"warning: {message}")
        try:
            words = sys.argv[1:] if arguments is None else list(arguments)
            if words[:1] == ["retarget"] and (values := read_plainly(_retarget, words[1:])):
                _retarget(**values)
            else:
                app(arguments, prog_name="jostle")
        except KeyboardInterrupt:
            sys.exit(130)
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
    say("compiling for this machine: first run only, up to a minute")
