"""`jostle agents`: its verbs."""

import typer

app = typer.Typer(no_args_is_help=True, help="The agent library, for engines.")
