"""Gaze, blinks and mood, on the joints of the mannequin's face."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.mannequin.face import LID_TRAVEL_DEG
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.compiled import realtime, routine
from jostle._core.easing import keyed
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.vec import Quat, from_rotvec, multiply, put, scale

JOINTS = (*(side + part for part in ("Eye", "Lid", "Brow") for side in SIDES), "mouth")
MOST_DOWN_DEG, MOST_ASIDE_DEG = 16.0, 21.0


@dataclass(frozen=True, eq=False)
class Mood:
    """Each is a number or (frames,), and 0 at rest."""

    smile: Floats | float = 0.0
    """From -1, with the mouth turned down, to 1."""
    brows: Floats | float = 0.0
    """From -1, lowered, to 1, raised."""
    worry: Floats | float = 0.0
    """From -1, a scowl, to 1, with the brows' inner ends up."""
    doubt: Floats | float = 0.0
    """1 lifts the left brow and lowers the right; -1 the reverse."""
    lids: Floats | float = 0.0
    """From -0.2, wide, to 1, shut."""


def express(body: Character, pose: Pose, target: Floats, mood: Mood) -> Pose:
    """(frames, joints) poses with the eyes on a world point, (3,) or (frames, 3), as far as they
    turn, and the face in a mood. The lids follow the eyes."""
    joints = np.array([*map(body.skeleton.names.index, JOINTS)])
    world, head = forward_kinematics(body.skeleton, pose), humanoid_of(body).roles["head"]
    rotations, still = np.array(pose.rotations, float, order="C"), np.zeros(len(pose.rotations))
    columns = []
    for eye in joints[:2]:
        sight = target - world.translations[:, eye]
        x, y, z = quat.rotate(quat.inverse(world.rotations[:, head]), sight).T
        wanted = np.degrees([np.arctan2(-y, np.hypot(x, z)), np.arctan2(x, z)])
        columns += [*wanted / (1.0 + (wanted / [[MOST_DOWN_DEG], [MOST_ASIDE_DEG]]) ** 4) ** 0.25]
    columns += [
        each + still for each in (mood.smile, mood.brows, mood.worry, mood.doubt, mood.lids)
    ]
    _turn_faces(rotations, joints, np.column_stack(columns))
    return Pose(pose.translations, rotations)


@routine
def _turn(x: float, y: float, z: float) -> Quat:
    return from_rotvec(scale((x, y, z), math.pi / 180.0))


@routine
def turn_face(
    turns: Floats, joints: Ints, gaze: tuple[float, ...], mood: tuple[float, ...]
) -> None:
    """Put the turns of `JOINTS` in these rows, from each eye's degrees down and to the left, and
    the fields of a `Mood`."""
    smile, brows, worry, doubt, lids = mood
    for side in range(2):
        sign, down = 1.0 - 2.0 * side, gaze[2 * side]
        put(turns, joints[side], _turn(down, gaze[2 * side + 1], 0.0))
        lid = 0.7 * down + lids * (LID_TRAVEL_DEG - 0.7 * down)
        put(turns, joints[2 + side], _turn(lid, 0.0, 0.0))
        lift = brows + 0.7 * sign * doubt + 0.3 * worry
        put(turns, joints[4 + side], _turn(-4.5 * lift, 0.0, -15.0 * sign * worry))
    tipped = 50.0 * min(smile, 1.0) if smile > 0.0 else 80.0 * max(smile, -1.0)
    put(turns, joints[6], multiply(_turn(0.0, 0.0, 5.0 * doubt), _turn(tipped, 0.0, 0.0)))


@realtime
def _turn_faces(turns: Floats, joints: Ints, rows: Floats) -> None:
    for k in range(len(rows)):
        r = rows[k]
        turn_face(turns[k], joints, (r[0], r[1], r[2], r[3]), (r[4], r[5], r[6], r[7], r[8]))


def blinks(times_s: Floats, at_s: Sequence[float], lids: Floats | float = 0.0) -> Floats:
    """(frames,) for `Mood.lids`: these lids, shut for a moment at each time."""
    shut = sum(keyed(times_s, {t - 0.09: 0.0, t: 1.0, t + 0.17: 0.0}) for t in at_s)
    return np.asarray(lids + shut * (1.0 - lids))


def ahead(body: Character, left_deg: Floats | float = 0.0, up_deg: Floats | float = 0.0) -> Floats:
    """(..., 3): a far point, seen at these angles from straight ahead at eye level."""
    x, y = np.broadcast_arrays(np.tan(np.radians(left_deg)), np.tan(np.radians(up_deg)))
    far = 20.0 * np.stack([x, y, np.ones_like(x)], axis=-1)
    return np.asarray(humanoid_of(body).height_m * (far + np.array([0.0, 0.93, 0.0])))
