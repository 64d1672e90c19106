"""The built-in motions: what touches in each, and when."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np

from jostle._body.mannequin import PRESETS, Shape, mannequin
from jostle._body.roles import FINGERS, SIDES, finger
from jostle._core.arrays import Floats
from jostle._core.character import Character
from jostle._core.clip import Clip, clip_from_poses
from jostle._core.easing import FPS, frame_at
from jostle._core.errors import JostleError
from jostle._core.memo import remembered
from jostle._core.prop import Prop
from jostle._core.skeleton import Pose
from jostle._motion.builtin import (
    climbing,
    exercise,
    lifting,
    locomotion,
    resting,
    self_touches,
    sitting,
    two_handed,
)
from jostle._motion.builtin.self_touches import Holds


@dataclass(frozen=True, eq=False)
class Motion:
    """Each ends in the pose that it starts in."""

    duration_s: float
    holds_s: Holds
    """When each contact starts and ends."""
    touches: tuple[tuple[str, str], ...]
    """The pairs of roles whose skins are then in contact. A role that starts a body part, such
    as `hips` or `leftHand`, stands for all of that part."""
    play: Callable[[Character, Floats, Holds], Pose]
    """Makes a body's poses at (frames,) times."""
    furnish: Callable[[Character, Pose, Holds], Mapping[str, Prop]] | None = None
    """Makes the props that those poses use. They are of true size, and fit the average body."""


def _tip(side: str, name: str) -> str:
    return finger(side, name)[2]


_HANDS_ON_TORSO = (("leftHand", "hips"), ("rightHand", "hips"))
_HANDS_ON_THIGHS = (("leftHand", "leftUpperLeg"), ("rightHand", "rightUpperLeg"))

_ON_FOOT = ("walk", "sit_chair", "climb_stairs", "lift_box")

MOTIONS: Mapping[str, Motion] = MappingProxyType(
    {
        "clap": Motion(
            4.0,
            ((1.2, 1.25), (1.7, 1.75), (2.2, 2.25), (2.7, 2.8)),
            (("leftHand", "rightHand"),),
            two_handed.CLAP.play,
        ),
        "pinch": Motion(
            4.4,
            ((1.3, 1.9), (2.6, 3.1)),
            tuple((_tip(side, "Thumb"), _tip(side, "Index")) for side in SIDES),
            two_handed.PINCH.play,
        ),
        "steeple": Motion(
            4.8,
            ((1.4, 2.2), (2.9, 3.4)),
            tuple((_tip("left", name), _tip("right", name)) for name in FINGERS),
            two_handed.STEEPLE.play,
        ),
        "hands_on_hips": Motion(5.4, ((1.3, 3.9),), _HANDS_ON_TORSO, self_touches.hands_on_hips),
        "arms_crossed": Motion(
            5.8,
            ((1.6, 4.1),),
            (("leftHand", "rightUpperArm"), ("rightHand", "hips")),
            self_touches.arms_crossed,
        ),
        "belly_pat": Motion(
            4.8,
            ((1.25, 1.45), (1.85, 1.9), (2.25, 2.3), (2.65, 3.3)),
            _HANDS_ON_TORSO,
            self_touches.belly_pat,
        ),
        "facepalm": Motion(5.0, ((1.45, 3.4),), (("rightHand", "head"),), self_touches.facepalm),
        "head_scratch": Motion(
            5.0, ((1.4, 3.4),), (("rightHand", "head"),), self_touches.head_scratch
        ),
        "chin_rest": Motion(5.6, ((1.5, 4.0),), (("rightHand", "head"),), resting.chin_rest),
        "floor_sit": Motion(4.4, ((0.0, 4.4),), _HANDS_ON_THIGHS, resting.floor_sit),
        "kneel": Motion(7.4, ((2.7, 4.6),), (("leftHand", "leftUpperLeg"),), locomotion.kneel),
        "walk": Motion(5.2, (), (), locomotion.walk),
        "sit_up": Motion(5.2, (), (), exercise.sit_up),
        "kick": Motion(5.0, (), (), exercise.kick),
        "sit_chair": Motion(9.0, ((2.9, 7.1),), _HANDS_ON_THIGHS, sitting.sit, sitting.furnish),
        "climb_stairs": Motion(6.9, (), (), climbing.climb, climbing.furnish),
        "lift_box": Motion(10.0, ((3.2, 8.3),), (), lifting.lift, lifting.furnish),
    }
)


def builtin_motion(name: str, shape: Shape = PRESETS["average"]) -> Character:
    """The mannequin with one clip, both called `name`, posed for this shape's own skin.

    Raises JostleError for a shape whose arms are too short for its trunk, and for any but the
    average in a motion that the actor's gait carries.
    """
    if name not in MOTIONS:
        raise JostleError(f"there is no built-in motion {name!r}; choose {', '.join(MOTIONS)}")
    if name in _ON_FOOT and shape != PRESETS["average"]:
        raise JostleError(f"{name} is made for the average body; retarget it to another")
    clip, props = _performed(name, shape)
    return replace(mannequin(shape, name), clips={name: clip}, props=props)


@remembered(32)
def _performed(name: str, shape: Shape) -> tuple[Clip, Mapping[str, Prop]]:
    motion, body = MOTIONS[name], mannequin(shape, name)
    pose = motion.play(body, np.arange(frame_at(motion.duration_s) + 1) / FPS, motion.holds_s)
    props = motion.furnish(body, pose, motion.holds_s) if motion.furnish else {}
    return clip_from_poses(body.skeleton, pose, FPS), props
