"""Characters that show intent and feel the outcome. The names in `__all__` are public.

It needs nothing but Python's own library, and knows of no game or renderer.
"""

from jostle._agents.actions import STAGES, Act, Action, Intention
from jostle._agents.agent import Agent, Mind, Opinion, Shown
from jostle._agents.events import EMOTIONS, SIGNALS, Event
from jostle._agents.expression import CONDITIONS
from jostle._agents.minds import Scripted, Utility
from jostle._agents.personality import PERSONALITIES, Personality
from jostle._agents.world import World

__all__ = [
    "CONDITIONS",
    "EMOTIONS",
    "PERSONALITIES",
    "SIGNALS",
    "STAGES",
    "Act",
    "Action",
    "Agent",
    "Event",
    "Intention",
    "Mind",
    "Opinion",
    "Personality",
    "Scripted",
    "Shown",
    "Utility",
    "World",
]
