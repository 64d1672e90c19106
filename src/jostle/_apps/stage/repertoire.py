"""The actions that a scene can use without defining them. Every figure is ours."""

from collections.abc import Mapping
from dataclasses import dataclass

TRAVELS = ("walk", "run", "sneak", "dribble")
PURSUITS = ("follow", "chase")
HANDLINGS = ("pick_up", "put_down", "carry")
ADDRESSES = ("speak", "wave")
MOVES = (*TRAVELS, *PURSUITS, *HANDLINGS, *ADDRESSES, "fetch", "wait", "sit", "stand")
YIELDING = ("sneak", *PURSUITS, *HANDLINGS, "speak", "sit", "stand", "give", "take")
"""Names that a scene may take for an action of its own."""
BALL_OF = {"throw": "ball", "shoot": "football", "pass": "football", "dribble": "football"}
"""The kind of prop that each needs."""
MEETINGS = ("shove", "high_five", "give")
"""Those done to another character, at arm's length."""
OWN = "own"
GESTURES = ("act", "strike", "square_up", "back_off", "point", "wave", "reject", "thumbs_up")
"""Those that a scene's own action may borrow."""
SPEED_M_S = {"walk": 1.25, "run": 2.7, "dribble": 1.7, "sneak": 0.8, "chase": 3.1, "carry": 0.6}
"""Any other move is at a walk. That of `carry` is for two who share a load."""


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
    gesture: str = "act"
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
    "give": ActionStyle("give", 1.4, 0.6, 1.0, within=0.95, worth=0.2, worth_to_target=0.5),
    "take": ActionStyle("take", 2.4, 0.6, 1.2, within=0.95, worth=0.6, worth_to_target=-0.7),
}
TOSS = ActionStyle("throw", 2.1, follow_through=0.9, worth=0.2)
"""A throw to another character, which is no great matter."""
PLAIN_OWN = ActionStyle(OWN, stroke=0.5, worth=0.6)
