"""Motions in which the hands rise before the chest as mirror images, close and open."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from jostle._body.parts import Part, joint_parts
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.easing import blurred, during, least_jerk
from jostle._core.skeleton import Pose
from jostle._motion import arms, hands
from jostle._motion.builtin.arm_paths import hanging
from jostle._motion.builtin.idle import IdlePosture, place_of, stand
from jostle._motion.builtin.self_touches import Holds
from jostle._motion.face import Mood, ahead, blinks, express
from jostle._motion.feet import sole_of

_STILL_S = 0.15
_RAISE_S = 0.9
_RIGHT_LEADS_S = 0.06


@dataclass(frozen=True, eq=False)
class Mirrored:
    poses: Callable[[Character], tuple[Pose, Pose]]
    """Makes the left arm's poses, open and closed."""
    closing_s: float
    opening_s: float
    mood: Mood
    """With the hands up."""
    strikes: bool = False
    """Whether the hands meet at speed."""

    def play(self, body: Character, times_s: Floats, holds: Holds) -> Pose:
        """Both arms ride on the upper chest, so the sway never moves one hand on the other."""
        closure, attention = _closure(self, times_s, holds), _raised(times_s, np.array(0.1))
        accent = blurred(closure, 0.4)
        sway = np.sin(2 * np.pi * times_s / times_s[-1]) * attention
        idle_posture = IdlePosture(
            weight=0.3 * sway,
            bow=1.8 * attention + 0.5 * accent,
            nod=7.0 * attention + 1.5 * accent,
            look=-2.5 * sway,
        )
        pose, _, _ = hanging(body, stand(body, sole_of(body), times_s, idle_posture), idle_posture)

        parts, names, roles = joint_parts(body), body.skeleton.names, humanoid_of(body).roles
        left = np.flatnonzero((parts >= Part.LEFT_UPPER_ARM) & (parts <= Part.LEFT_HAND))
        left = np.append(left, roles["leftShoulder"])
        right = np.array([names.index(names[joint].replace("left", "right")) for joint in left])
        opened, closed = (key.rotations[left] for key in self.poses(body))
        up = quat.slerp(opened, closed, closure[:, None])
        # The elbow starts before the shoulder and settles after it, which keeps the hands close in.
        early = np.where(left == roles["leftLowerArm"], 0.05, 0.0)
        for joints, flip, lead in ((left, 1.0, 0.0), (right, -1.0, _RIGHT_LEADS_S)):
            share = _raised(times_s[:, None], early + lead)
            turned = up * [1.0, flip, flip, 1.0]
            pose.rotations[:, joints] = quat.slerp(pose.rotations[:, joints], turned, share)

        watching = during(times_s, 0.6, holds[0][1], 0.2)
        between = place_of(body, pose, "leftIndexDistal")[len(times_s) // 2] * [0.0, 1.0, 1.0]
        eye = place_of(body, pose[0], "leftEye") * [0.0, 1.0, 1.0]
        sight = quat.unit(ahead(body) - eye) * (1 - watching[:, None])
        sight += quat.unit(between - eye) * watching[:, None]
        mood = Mood(
            smile=self.mood.smile * attention,
            brows=self.mood.brows * attention,
            worry=self.mood.worry * attention,
            lids=blinks(times_s, (0.4, times_s[-1] - 0.7), self.mood.lids * attention),
        )
        return express(body, pose, eye + 2.0 * humanoid_of(body).height_m * sight, mood)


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


CLAP = Mirrored(_clap, 0.19, 0.26, Mood(smile=1.0, brows=0.7), strikes=True)
PINCH = Mirrored(_pinch, 0.35, 0.35, Mood(smile=0.3, brows=0.5))
STEEPLE = Mirrored(_steeple, 0.45, 0.4, Mood(smile=0.8, worry=-0.7, lids=0.2))


def _eased_fingers(body: Character, pose: Pose, share: float) -> Pose:
    """The pose with its fingers part of the way to relaxed."""
    relaxed = hands.relaxed(body).rotations
    shares = share * (relaxed != quat.IDENTITY).any(axis=1)
    return Pose(pose.translations, quat.slerp(pose.rotations, relaxed, shares))


def _raised(times_s: Floats, early_s: Floats) -> Floats:
    """From 0 with the arms down to 1 with them up."""
    from_end = np.minimum(times_s, times_s[-1] - times_s)
    return least_jerk((from_end - _STILL_S + early_s) / _RAISE_S)


def _closure(motion: Mirrored, times_s: Floats, holds: Holds) -> Floats:
    """From 0 with the hands open to 1 in contact."""
    starts, ends = np.array(holds).T[..., None]
    closing = np.clip(1.0 + (times_s - starts) / motion.closing_s, 0.0, 1.0)
    opening = np.clip(1.0 - (times_s - ends) / motion.opening_s, 0.0, 1.0)
    if motion.strikes:  # cut short before it has slowed down
        closing = least_jerk(0.75 * closing) / least_jerk(np.array(0.75))
    else:
        closing = least_jerk(closing)
    return np.asarray(np.minimum(np.minimum(closing, least_jerk(opening)).sum(axis=0), 1.0))
