"""`jostle study`: its verbs."""

import typer

from jostle._cli.study.anova import anova_command

app = typer.Typer(no_args_is_help=True, help="Design, build, serve and analyse perception studies.")
app.command("anova")(anova_command)
