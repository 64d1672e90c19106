"""`jostle study`: its verbs."""

from jostle._cli.declare import Group
from jostle._cli.study.analyse import analyse_command
from jostle._cli.study.anova import anova_command
from jostle._cli.study.build import build_command
from jostle._cli.study.export import export_command
from jostle._cli.study.forget import forget_command
from jostle._cli.study.init import init_command
from jostle._cli.study.power import power_command
from jostle._cli.study.serve import serve_command
from jostle._cli.study.words import words_command

study_command = Group(
    "study",
    [
        init_command,
        words_command,
        build_command,
        serve_command,
        export_command,
        forget_command,
        anova_command,
        analyse_command,
        power_command,
    ],
    "Design, build, serve and analyse perception studies.",
)
