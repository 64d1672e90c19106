"""`jostle pucks`: its verbs."""

import typer

from jostle._cli.outside import writing_files
from jostle._cli.pucks.play import play_command
from jostle._cli.pucks.simulate import simulate_command

app = typer.Typer(no_args_is_help=True, help="Play or simulate Soccer Pucks.")
app.command("play")(play_command)
app.command("simulate")(writing_files(simulate_command))
