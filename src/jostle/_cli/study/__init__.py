"""`jostle study`: its verbs."""

import typer

app = typer.Typer(no_args_is_help=True, help="Design, build, serve and analyse perception studies.")
