"""`jostle study`: its verbs."""

import typer

from jostle._cli.outside import reading_files
from jostle._cli.study.analyse import analyse_command
from jostle._cli.study.anova import anova_command
from jostle._cli.study.build import build_command
from jostle._cli.study.export import export_command
from jostle._cli.study.forget import forget_command
from jostle._cli.study.init import init_command
from jostle._cli.study.power import power_command
from jostle._cli.study.serve import serve_command
from jostle._cli.study.words import words_command

app = typer.Typer(no_args_is_help=True, help="Design, build, serve and analyse perception studies.")
app.command("init")(init_command)
app.command("words")(words_command)
app.command("build")(reading_files(build_command))
app.command("serve")(serve_command)
app.command("export")(export_command)
app.command("forget")(forget_command)
app.command("anova")(anova_command)
app.command("analyse")(analyse_command)
app.command("power")(power_command)
