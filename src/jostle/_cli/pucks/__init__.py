"""`jostle pucks`: its verbs."""

import typer

app = typer.Typer(no_args_is_help=True, help="Play or simulate Soccer Pucks.")
