"""`jostle pucks`: its verbs."""

import typer

from jostle._cli.pucks.play import play_command
from jostle._cli.pucks.simulate import simulate_command

app = typer.Typer(no_args_is_help=True, help="Play or simulate Soccer Pucks.")
app.command("play")(play_command)
app.command("simulate")(simulate_command)
