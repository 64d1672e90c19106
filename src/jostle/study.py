"""Design, build, serve and analyse perception studies. The names in `__all__` are public.

Each function is the `jostle study` command of its name, and returns what its `--json` prints.
"""

from jostle._apps.study.keeping import export, forget
from jostle._apps.study.preparing import build, init, templates, words
from jostle._apps.study.reporting import analyse, anova, power
from jostle._apps.study.running import serve

__all__ = [
    "analyse",
    "anova",
    "build",
    "export",
    "forget",
    "init",
    "power",
    "serve",
    "templates",
    "words",
]
