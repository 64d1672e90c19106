"""Measure, make, pair and judge pushes. The names in `__all__` are public."""

from jostle._api.reactions import index_reactions
from jostle._perception.model import load_model
from jostle._push.act import act
from jostle._push.analyse import Analysis, analyse
from jostle._push.fix import Fixed, fix
from jostle._push.judge import Judgement
from jostle._push.judge import judge_push as judge
from jostle._push.library import LibraryReaction, ReactionLibrary
from jostle._push.library_file import load_reactions
from jostle._push.pair import pair
from jostle._push.react import react

__all__ = [
    "Analysis",
    "Fixed",
    "Judgement",
    "LibraryReaction",
    "ReactionLibrary",
    "act",
    "analyse",
    "fix",
    "index_reactions",
    "judge",
    "load_model",
    "load_reactions",
    "pair",
    "react",
]
