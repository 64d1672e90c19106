"""The built-in motions: what each one's hands do, and when."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from types import MappingProxyType

import numpy as np

from jostle._body.mannequin import PRESETS, Shape, mannequin
from jostle._body.parts import Part, joint_parts
from jostle._body.roles import FINGERS, SIDES, finger
from jostle._errors import JostleError
from jostle._motion import arms, hands
from jostle._motion.stance import stand
from jostle._rig import quat
from jostle._rig.arrays import Floats
from jostle._rig.character import Character, humanoid_of
from jostle._rig.clip import clip_from_poses
from jostle._rig.skeleton import Pose

FPS = 60.0
_STILL_S = 0.15
_RAISE_S = 0.9
_RIGHT_LEADS_S = 0.06


@dataclass(frozen=True, eq=False)
class Motion:
    """Both hands rise from the sides, close and open, and sink again, so that the clip loops."""

    duration_s: float
    holds_s: tuple[tuple[float, float], ...]
    """When each contact starts and ends."""
    touches: tuple[tuple[str, str], ...]
    """The pairs of roles whose skins are then in contact."""
    closing_s: float
    opening_s: float
    strikes: bool
    """Whether the hands meet at speed."""
    poses: Callable[[Character], tuple[Pose, Pose]]
    """Makes the left arm's poses, open and closed."""


def _clap(body: Character) -> tuple[Pose, Pose]:
    closed = arms.against_mirror(body, *hands.flat(body), pitch_deg=32.0)
    apart = humanoid_of(body).height_m * np.array([0.058, 0.004, -0.004])
    opened = arms.moved(body, closed, apart, arms.palm_inwards(32.0, open_deg=14.0, roll_deg=-10.0))
    return _eased_fingers(body, opened, 0.35), closed


def _pinch(body: Character) -> tuple[Pose, Pose]:
    opened, closed = hands.pinch(body)
    humanoid = humanoid_of(body)
    out_m = 0.03 * humanoid.height_m + 0.5 * humanoid.tips["leftHand"][0]
    rotation = arms.palm_inwards(46.0, open_deg=-2.0, roll_deg=52.0)
    pose = arms.raised(body, closed, rotation, out_m, drop=0.34)
    changed = (opened.rotations != quat.IDENTITY).any(axis=1, keepdims=True)
    return Pose(pose.translations, np.where(changed, opened.rotations, pose.rotations)), pose


def _steeple(body: Character) -> tuple[Pose, Pose]:
    closed = arms.against_mirror(body, *hands.steeple(body), pitch_deg=42.0)
    apart = humanoid_of(body).height_m * np.array([0.022, -0.003, 0.0])
    return arms.moved(body, closed, apart, arms.palm_inwards(38.0, open_deg=-4.0)), closed


def _tip(side: str, name: str) -> str:
    return finger(side, name)[2]


MOTIONS: Mapping[str, Motion] = MappingProxyType(
    {
        "clap": Motion(
            duration_s=4.0,
            holds_s=((1.2, 1.25), (1.7, 1.75), (2.2, 2.25), (2.7, 2.8)),
            touches=(("leftHand", "rightHand"),),
            closing_s=0.19,
            opening_s=0.26,
            strikes=True,
            poses=_clap,
        ),
        "pinch": Motion(
            duration_s=4.4,
            holds_s=((1.3, 1.9), (2.6, 3.1)),
            touches=tuple((_tip(side, "Thumb"), _tip(side, "Index")) for side in SIDES),
            closing_s=0.35,
            opening_s=0.35,
            strikes=False,
            poses=_pinch,
        ),
        "steeple": Motion(
            duration_s=4.8,
            holds_s=((1.4, 2.2), (2.9, 3.4)),
            touches=tuple((_tip("left", name), _tip("right", name)) for name in FINGERS),
            closing_s=0.45,
            opening_s=0.4,
            strikes=False,
            poses=_steeple,
        ),
    }
)


def builtin_motion(name: str, shape: Shape = PRESETS["average"]) -> Character:
    """The mannequin with one clip, both called `name`, posed for this shape's own skin.

    Raises JostleError for a shape whose arms are too short for its trunk.
    """
    if name not in MOTIONS:
        raise JostleError(f"there is no built-in motion {name!r}; choose {', '.join(MOTIONS)}")
    motion, body = MOTIONS[name], mannequin(shape, name)
    times = np.arange(round(motion.duration_s * FPS) + 1) / FPS
    parts = joint_parts(body)
    left = np.flatnonzero((parts >= Part.LEFT_UPPER_ARM) & (parts <= Part.LEFT_HAND))
    left = np.append(left, humanoid_of(body).roles["leftShoulder"])
    names = body.skeleton.names
    right = [names.index(names[joint].replace("left", "right")) for joint in left]

    down = arms.hanging(body, hands.relaxed(body)).rotations[left]
    opened, closed = (pose.rotations[left] for pose in motion.poses(body))
    closure = _closure(motion, times)
    up = quat.slerp(opened, closed, closure[:, None])
    rotations = quat.identity(len(times), len(names))
    # The elbow starts before the shoulder and settles after it, which keeps the hands close in.
    early = np.where(left == humanoid_of(body).roles["leftLowerArm"], 0.05, 0.0)
    rotations[:, left] = quat.slerp(down, up, _raised(motion, times[:, None], early))
    mirrored = quat.slerp(down, up, _raised(motion, times[:, None], early + _RIGHT_LEADS_S))
    rotations[:, right] = mirrored * [1.0, -1.0, -1.0, 1.0]

    pose = Pose(np.tile(body.skeleton.rest.translations, (len(times), 1, 1)), rotations)
    window = np.hanning(round(0.4 * FPS) + 1)
    accent = np.convolve(closure, window / window.sum(), mode="same")
    pose = stand(body, pose, _raised(motion, times, np.array(0.1)), accent)
    return replace(body, clips={name: clip_from_poses(body.skeleton, pose, FPS)})


def _eased_fingers(body: Character, pose: Pose, share: float) -> Pose:
    """The pose with its fingers part of the way to relaxed."""
    relaxed = hands.relaxed(body).rotations
    shares = share * (relaxed != quat.IDENTITY).any(axis=1)
    return Pose(pose.translations, quat.slerp(pose.rotations, relaxed, shares))


def _raised(motion: Motion, times_s: Floats, early_s: Floats) -> Floats:
    """From 0 with the arms down to 1 with them up."""
    from_end = np.minimum(times_s, motion.duration_s - times_s)
    return _least_jerk((from_end - _STILL_S + early_s) / _RAISE_S)


def _closure(motion: Motion, times_s: Floats) -> Floats:
    """From 0 with the hands open to 1 in contact."""
    starts, ends = np.array(motion.holds_s).T[..., None]
    closing = np.clip(1.0 + (times_s - starts) / motion.closing_s, 0.0, 1.0)
    opening = np.clip(1.0 - (times_s - ends) / motion.opening_s, 0.0, 1.0)
    if motion.strikes:  # cut short before it has slowed down
        closing = _least_jerk(0.75 * closing) / _least_jerk(np.array(0.75))
    else:
        closing = _least_jerk(closing)
    return np.asarray(np.minimum(np.minimum(closing, _least_jerk(opening)).sum(axis=0), 1.0))


def _least_jerk(progress: Floats) -> Floats:
    """How people move from one rest to another."""
    t = np.clip(progress, 0.0, 1.0)
    return np.asarray(t**3 * (10.0 - 15.0 * t + 6.0 * t * t))
