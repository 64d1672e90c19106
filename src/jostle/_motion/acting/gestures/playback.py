"""Looks and gestures, acted by a mannequin whose legs are already moving."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.easing import FPS, blurred, frame_at
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._motion.acting.cues import Gesture, Look, Side, points_of
from jostle._motion.acting.gestures.arm_angles import model
from jostle._motion.acting.gestures.arms import Trunk, arm_angles
from jostle._motion.acting.gestures.gaze import Gaze, bearing_deg, gaze_of, softly
from jostle._motion.acting.gestures.posture_channels import channels_of
from jostle._motion.acting.gestures.schedule import Rank, Turn, scheduled
from jostle._motion.actor.gestures.keys import FACE
from jostle._motion.face import Mood, blinks, express
from jostle._motion.posture import change, with_arm

_SHARES = {  # of the bow, the turn and the lean; then of the nod, the look and the tilt
    "spine": (0.3, 0.25, 0.35),
    "chest": (0.38, 0.4, 0.35),
    "upperChest": (0.32, 0.35, 0.3),
    "neck": (0.45, 0.4, 0.4),
    "head": (0.55, 0.6, 0.6),
}
_MOST_TURN_DEG, _MOST_LOOK_DEG, _MOST_NOD_DEG = 62.0, 72.0, 42.0
_MOST_FACING_DEG = 48.0
_NECK_ALONE_DEG = 30.0  # how far aside a look can be before the trunk helps
_HEAD_SHARE = np.array([0.88, 0.75])  # of a look, aside and down; the eyes do the rest
_LEFT_HANDED_DEG = 12.0  # the right hand takes what is straight ahead
_FAR_M = 20.0


@dataclass(frozen=True, eq=False)
class GestureTracks:
    pose: Pose
    face: Mapping[str, Floats]
    """(frames,) for each of `keys.FACE`, with the blinks in "lids"."""
    hands: tuple[Side, ...]
    """The leading hand of each gesture."""


def perform(
    body: Character,
    pose: Pose,
    arms: Mapping[str, Floats],
    looks: Sequence[Look],
    gestures: Sequence[Gesture],
    seed: int = 0,
) -> GestureTracks:
    """Add the spine, head, face, arms and fingers to (frames, joints) poses at `timing.FPS`.

    `body` is the average mannequin, of any height. `arms` are each side's (frames, angles) of
    `posture` for when no gesture wants it. Raises JostleError for a gesture with no such name.
    """
    t, roles = np.arange(len(pose.rotations)) / FPS, humanoid_of(body).roles
    base = forward_kinematics(body.skeleton, pose)
    chest = Pose(base.translations[:, roles["upperChest"]], base.rotations[:, roles["upperChest"]])

    def aside_deg(cue: Gesture, span: slice) -> Floats:
        aim = cue.at if cue.aim is None else cue.aim
        if aim is None:
            return np.zeros(len(t[span]))
        return bearing_deg(chest[span], points_of(aim, t[span]))[:, 0]

    def nearer(cue: Gesture) -> Side:
        frame = int(np.clip(frame_at(cue.stages.start_s + 0.5), 0, len(t) - 1))
        return "left" if aside_deg(cue, slice(frame, frame + 1))[0] > _LEFT_HANDED_DEG else "right"

    def facing_deg(turn: Turn, span: slice) -> Floats:
        return blurred(softly(aside_deg(turn.cue, span), _MOST_FACING_DEG), 0.5)

    turns = scheduled(gestures, t[-1], nearer)
    channels = channels_of(turns, t, facing_deg)
    eyes = _eyes(body, base)
    gaze = gaze_of([*_glances(turns), *looks], t, eyes, np.random.default_rng(seed))
    pose = _with_spine(body, pose, channels, gaze)

    world = forward_kinematics(body.skeleton, pose)
    scale = humanoid_of(body).height_m / model().height_m
    # An arm that hangs stays plumb, a moment late.
    plumb = blurred(0.8 * channels["bow"], 0.4)
    for side, outward in zip(SIDES, (1.0, -1.0), strict=True):
        hanging = arms[side] + change(
            shrug=channels["shrug"],
            hunch=channels["hunch"],
            swing=plumb,
            spread=np.abs(0.1 * channels["turn"]) + outward * channels["lean"],
        )
        pose = with_arm(body, pose, side, arm_angles(Trunk(side, t, world, scale), hanging, turns))

    face = {name: channels[name] for name in FACE}
    face["lids"] = blinks(t, gaze.blinks_s, np.clip(face["lids"], -0.2, 1.0))
    mood = Mood(face["smile"], face["brows"], np.clip(face["worry"], -1, 1), lids=face["lids"])
    target = _sight(eyes, _eyes(body, world), gaze.eyes, np.clip(channels["inward"], 0.0, 1.0))
    return GestureTracks(
        express(body, pose, target, mood), face, tuple(turn.side for turn in turns)
    )


def _glances(turns: Sequence[Turn]) -> list[Look]:
    """Whoever aims at something looks at it."""
    return [
        Look(turn.start_s, turn.cue.aim, turn.end_s + 0.2)
        for turn in turns
        if turn.cue.aim is not None and turn.rank > Rank.MOOD and turn.routine.takes_the_trunk
    ]


def _eyes(body: Character, world: Pose) -> Pose:
    roles = humanoid_of(body).roles
    between = world.translations[:, [roles["leftEye"], roles["rightEye"]]].mean(axis=1)
    return Pose(between, world.rotations[:, roles["head"]])


def _with_spine(body: Character, pose: Pose, channels: Mapping[str, Floats], gaze: Gaze) -> Pose:
    heed = np.clip(1.0 - channels["inward"], 0.0, 1.0)[:, None]
    left, down, looking = (heed * gaze.head).T
    far_left, far_down, far_looking = (heed * gaze.trunk).T
    beyond = far_left - far_looking * channels["turn"]
    beyond -= softly(beyond, _NECK_ALONE_DEG)
    turn = softly(channels["turn"] + 0.6 * beyond, _MOST_TURN_DEG)
    bow = channels["bow"] + 0.12 * far_down
    # Whatever the chest does, a head that looks at something stays on it.
    look = channels["look"] + _HEAD_SHARE[0] * (left - looking * turn)
    nod = channels["nod"] + _HEAD_SHARE[1] * (down - looking * bow)
    trunk = np.column_stack([bow, turn, -channels["lean"]])
    head = np.column_stack(
        [softly(nod, _MOST_NOD_DEG), softly(look, _MOST_LOOK_DEG), -channels["tilt"]]
    )
    roles, rotations = humanoid_of(body).roles, pose.rotations.copy()
    for role, shares in _SHARES.items():
        radians = np.radians(shares * (head if role in ("neck", "head") else trunk))
        pitch, yaw, roll = (quat.from_rotvec(radians * axis) for axis in np.eye(3))
        own = quat.multiply(quat.multiply(yaw, pitch), roll)
        rotations[:, roles[role]] = quat.multiply(rotations[:, roles[role]], own)
    return Pose(pose.translations, rotations)


def _sight(before: Pose, after: Pose, gaze: Floats, inward: Floats) -> Floats:
    """(frames, 3): a far point for the eyes, from the head as it was and as it is now."""
    left, down = np.radians(gaze[:, :2]).T
    line = np.column_stack(
        [np.sin(left) * np.cos(down), -np.sin(down), np.cos(left) * np.cos(down)]
    )
    looking = (gaze[:, 2] * (1.0 - inward))[:, None]
    # Eyes with nothing to look at go with the head.
    frames = quat.slerp(after.rotations, before.rotations, looking[:, 0])
    line = quat.unit(line * (1.0 - inward[:, None]) + inward[:, None] * np.array([0.0, 0.0, 1.0]))
    return np.asarray(after.translations + _FAR_M * quat.rotate(frames, line))
