"""How a gesture is written down: key poses, and how long each takes to reach.

All is written for the left hand of the average mannequin, 1.75 m tall, and mirrored for the right.
Places are metres in its T-pose and ride on its chest: x is outward, y up from the floor and z
forward. Its shoulder is at (0.19, 1.42, -0.02), its eyes are 1.63 high, and its wrist reaches 0.53.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias, get_args

from jostle._body.hand_shapes import Fingers

Vector: TypeAlias = tuple[float, float, float]
Tie: TypeAlias = Literal["chest", "aim", "at", "skin", "head", "hand"]
TIES = get_args(Tie)

OUT, IN, UP, DOWN = (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)
AHEAD, BACK = (0, 0, 1), (0, 0, -1)

PELVIS = ("weight", "forward", "sink", "tip")
"""The weight on one foot, from -1 to 1; leg lengths forward and down; and degrees, like `SPINE`.
Positive is towards the side of the leading hand."""
SPINE = ("bow", "turn", "lean", "nod", "look", "tilt")
SHOULDERS = ("shrug", "hunch")
"""Degrees, for an arm that has no key of its own."""
ATTENTION = ("toward", "inward", "stoop", "glance")
"""From 0 to 1: how far the chest turns to the aim, how far the gaze lets go of its target, and how
far the trunk bends just as it must to reach `at`. Last, the degrees that the gaze strays aside."""
FACE = ("smile", "brows", "worry", "lids", "mouth")
"""As in `face.Mood`; `mouth` is from 0, shut, to 1, wide open."""
CHANNELS = (*PELVIS, *SPINE, *SHOULDERS, *ATTENTION, *FACE)


@dataclass(frozen=True, eq=False)
class Arm:
    wrist: Vector
    palm: Vector
    """The way that it faces, as nearly as the wrist allows."""
    shape: Fingers = field(default_factory=dict)
    fingers: Vector | None = None
    """The way that the hand points; by default along the forearm."""
    elbow: Vector = (0.45, -1.0, -0.35)
    """The way that it sticks out."""
    shrug: float = 0.0
    """Degrees, like `hunch`, beyond what the shoulder does to follow the hand."""
    hunch: float = 0.0
    tie: Tie = "chest"
    """What it keeps to. With "aim" it turns about the shoulder until forward is towards the
    aim, and with "at" the palm is also at that place. With "skin" the hand is laid on the
    nearest skin, and stays there, where with "head" it rides on the head just as it is written.
    With "hand" the palm meets its mirror image."""
    beside: float = 0.0
    """With "at", how far outward of that place the palm is, as when both hands go there."""


@dataclass(frozen=True, eq=False)
class Key:
    """What a key leaves out stays as the key before had it."""

    travel_s: float
    arm: Arm | None
    other: Arm | None
    channels: Mapping[str, float]
    through: bool
    """It is passed without a stop."""


def key(
    travel_s: float,
    arm: Arm | None = None,
    other: Arm | None = None,
    *,
    both: Arm | None = None,
    through: bool = False,
    **channels: float,
) -> Key:
    assert set(channels) <= set(CHANNELS)
    return Key(travel_s, arm or both, other or both, channels, through)


@dataclass(frozen=True)
class Step:
    """A move of the feet that goes with a gesture."""

    name: str
    times_s: tuple[float, float, float, float] | None = None
    """Its stages, from the gesture's start; by default the gesture's own."""
    strength: float = 1.0


@dataclass(frozen=True, eq=False)
class Routine:
    lead: Sequence[Key]
    """From the start. They are hurried if a blow is due."""
    loop: Sequence[Key] = ()
    """Then round and round. A milder gesture is slower, and strays less from the first."""
    blow: Sequence[Key] = ()
    """The first starts at the commit, and the last is reached at the resolution."""
    after: Sequence[Key] = ()
    steps: Sequence[Step] = ()
    grips: bool = False
    """The leading hand is the right unless it is told, and nothing else may borrow it, nor the
    other if it is `paired`."""
    paired: bool = False
    """It makes no sense with one hand."""
    talks: bool = False
    """The mouth moves as in speech."""
    let_go_s: float = 0.65

    @property
    def keys(self) -> tuple[Key, ...]:
        return (*self.lead, *self.loop, *self.blow, *self.after)

    @property
    def takes_the_trunk(self) -> bool:
        return any(key.channels for key in self.keys)


@dataclass(frozen=True, eq=False)
class Emotion:
    quiet: Routine
    """Face and posture alone: for a mild feeling or a mood."""
    shown: Routine
    strong: Routine | None = None
