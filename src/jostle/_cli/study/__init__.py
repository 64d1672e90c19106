"""`jostle study`: its verbs."""

import typer

from jostle._cli.outside import reading_files, writing_files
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
app.command("init")(writing_files(init_command))
app.command("words")(words_command)
app.command("build")(writing_files(reading_files(build_command)))
app.command("serve")(serve_command)
app.command("export")(writing_files(export_command))
app.command("forget")(forget_command)
app.command("anova")(anova_command)
app.command("analyse")(writing_files(analyse_command))
app.command("power")(writing_files(power_command))
