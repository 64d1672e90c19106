"""The scene of Soccer Pucks, section 4.3.1, played by the game's own physics and agents.

The script holds only actions and their confidence. The call, the relenting and every emotion come
from the agent library. The places and times are ours.
"""

from jostle._apps.pucks.replay import Replay
from jostle._apps.pucks.settings import CONDITIONS
from jostle._core.extras import require

BUILTINS = {"pucks" if name == "full" else f"pucks-{name}": name for name in CONDITIONS}
"""The condition of each `builtin:` name."""
LENGTH_S = 15.0


def paper_scene(condition: str = "full", seed: int = 0) -> Replay:
    """The play is the same for every condition and seed. The seed picks the random gestures."""
    require("pymunk", "pucks", "Soccer Pucks")
    from jostle._apps.pucks.match import recorded
    from jostle._apps.pucks.scripted import PaperMatch

    return recorded(PaperMatch(condition, seed), f"Soccer Pucks: {condition}", LENGTH_S)
