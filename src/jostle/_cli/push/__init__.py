"""`jostle push`: its verbs."""

import typer

from jostle._cli.outside import reading_files, writing_files
from jostle._cli.push.analyse import analyse_command
from jostle._cli.push.library import library_command
from jostle._cli.push.make import act_command, react_command
from jostle._cli.push.pair import pair_command

app = typer.Typer(no_args_is_help=True, help="Measure, make and pair pushes and reactions.")
app.command("analyse")(writing_files(reading_files(analyse_command)))
app.command("act")(writing_files(reading_files(act_command)))
app.command("react")(writing_files(reading_files(react_command)))
app.command("pair")(writing_files(reading_files(pair_command)))
app.command("library")(writing_files(reading_files(library_command)))
