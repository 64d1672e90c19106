"""The actions that a scene can use without defining them. Every figure is ours."""

from collections.abc import Mapping
from dataclasses import dataclass

MOVES = ("walk", "run", "dribble", "fetch", "wait")
BALL_OF = {"throw": "ball", "shoot": "football", "pass": "football", "dribble": "football"}
"""The kind of prop that each needs."""
MEETINGS = ("shove", "high_five")
"""Those done to another character, at arm's length."""
OWN = "own"
GESTURES = ("strike", "square_up", "back_off", "point", "wave", "reject", "thumbs_up")
"""Those that a scene's own action may borrow."""
SPEED_M_S = {"walk": 1.25, "fetch": 1.25, "run": 2.7, "dribble": 1.7}


@dataclass(frozen=True)
class ActionStyle:
    """How an action goes. Times are in seconds."""

    kind: str
    """The built-in action whose workings it has, or `OWN`."""
    wind_up: float = 2.4
    """Long enough for an audience to see the intent, each answer, and the actor take them in."""
    stroke: float | None = None
    """From the point of no return to the outcome. For a ball, None is the time that it needs."""
    follow_through: float = 2.4
    signal: str | None = None
    gesture: str = "strike"
    within: float | None = None
    """How near to its target the actor goes first, in metres."""
    worth: float = 0.0
    """Of success to the actor, where a step names nothing that it achieves."""
    worth_to_target: float = 0.0


BUILT_IN: Mapping[str, ActionStyle] = {
    **{name: ActionStyle(name) for name in MOVES},
    "fetch": ActionStyle("fetch", worth=0.09),
    "throw": ActionStyle("throw", 4.3, worth=0.8),
    "shoot": ActionStyle("shoot", 2.8, signal="point", worth=0.9),
    "pass": ActionStyle("pass", 2.1, follow_through=0.5, signal="point", worth=0.2),
    "shove": ActionStyle("shove", 4.0, 1.6, 3.8, within=1.25, worth=0.55, worth_to_target=-0.9),
    "high_five": ActionStyle(
        "high_five", 1.0, 0.3, 0.7, within=0.85, worth=0.3, worth_to_target=0.3
    ),
}
TOSS = ActionStyle("throw", 2.1, follow_through=0.9, worth=0.2)
"""A throw to another character, which is no great matter."""
PLAIN_OWN = ActionStyle(OWN, stroke=0.5, worth=0.6)
