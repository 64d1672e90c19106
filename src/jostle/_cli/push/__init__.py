"""`jostle push`: its verbs."""

import typer

from jostle._cli.outside import reading_files
from jostle._cli.push.analyse import analyse_command
from jostle._cli.push.library import library_command
from jostle._cli.push.make import act_command, react_command
from jostle._cli.push.pair import pair_command

app = typer.Typer(no_args_is_help=True, help="Measure, make and pair pushes and reactions.")
app.command("analyse")(reading_files(analyse_command))
app.command("act")(reading_files(act_command))
app.command("react")(reading_files(react_command))
app.command("pair")(reading_files(pair_command))
app.command("library")(reading_files(library_command))
