"""Measure, make, pair and judge pushes. The names in `__all__` are public."""

from jostle._api.push_coverage import coverage
from jostle._api.push_react import react
from jostle._api.push_report import report
from jostle._api.reactions import index_reactions
from jostle._judge.perception.model import load_model
from jostle._judge.push.analyse import Analysis, analyse
from jostle._judge.push.judge import Judgement
from jostle._judge.push.judge import judge_push as judge
from jostle._motion.push.act import act
from jostle._motion.push.fix import Fixed, fix
from jostle._motion.push.pair import pair
from jostle._motion.push.shove import Shove
from jostle._motion.reaction_library.library import ReactionLibrary, load_reactions
from jostle._motion.reaction_library.match import Match
from jostle._motion.reaction_library.reactions import LibraryReaction
from jostle._motion.reaction_library.reactor import Reactor

__all__ = [
    "Analysis",
    "Fixed",
    "Judgement",
    "LibraryReaction",
    "Match",
    "ReactionLibrary",
    "Reactor",
    "Shove",
    "act",
    "analyse",
    "coverage",
    "fix",
    "index_reactions",
    "judge",
    "load_model",
    "load_reactions",
    "pair",
    "react",
    "report",
]
