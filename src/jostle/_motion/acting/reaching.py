"""A palm on a place in the world, and on another character's palm."""

import numpy as np

from jostle._body.mannequin.figure import mirror
from jostle._body.parts import Part
from jostle._body.roles import arm
from jostle._motion.acting.splicing import mix, with_rows
from jostle._motion.puppet import Puppet, with_wrist, within
from jostle._motion.timing import FPS, during
from jostle._rig import quat
from jostle._rig.arrays import Floats
from jostle._rig.skeleton import Pose

_HELD_S, _FADE_S = 0.1, 0.45


def palm_of(puppet: Puppet, side: str) -> Floats:
    """(3,): the skin in the middle of a palm, from the wrist in the T-pose."""
    hand = puppet.points[puppet.skin.parts == Part[f"{side.upper()}_HAND"]]
    hand = np.vstack([hand - puppet.at(f"{side}Hand"), np.zeros(3)]) * mirror(side)
    length = hand[:, 0].max()
    middle = (np.abs(hand[:, 0] - 0.45 * length) < 0.15 * length) & (
        np.abs(hand[:, 2]) < 0.12 * length
    )
    depth = hand[middle, 1].min(initial=-0.06 * length)
    return np.asarray(np.array([0.42 * length, depth, 0.0]) * mirror(side))


def with_palm_at(puppet: Puppet, pose: Pose, side: str, place: Floats, at_s: float) -> Pose:
    """The poses with an arm's path bent, so that its palm is on a place at a time if it reaches."""
    t = np.arange(len(pose.rotations)) / FPS
    weights = during(t, at_s, at_s + _HELD_S, _FADE_S)
    rows = np.flatnonzero(weights > 0.0)
    if not 0.0 <= at_s <= t[-1]:
        return pose
    world = puppet.world(pose[rows])
    shoulder, elbow, wrist = (world.translations[:, puppet.roles[role]] for role in arm(side)[1:])
    turn, now = puppet.turn_of(world, f"{side}Hand"), np.abs(t[rows] - at_s).argmin()
    short = place - wrist[now] - quat.rotate(turn[now], palm_of(puppet, side))
    goal = shoulder + within(
        wrist + np.outer(weights[rows], short) - shoulder, puppet.arm_m(side), 0.05
    )
    hinge = quat.rotate(puppet.turn_of(world, f"{side}UpperArm"), [0.0, -mirror(side)[0], 0.0])
    pole = quat.unit(np.cross(wrist - shoulder, hinge)) + quat.unit(2.0 * elbow - shoulder - wrist)
    reached = with_wrist(puppet, pose[rows], side, goal, pole, turn)
    return with_rows(pose, rows, mix(pose[rows], reached, np.tanh(12.0 * weights[rows, None])))


def meeting_place(shoulders: Floats, reaches_m: Floats, wanted: Floats | None) -> Floats:
    """The place nearest to the wanted one that two arms reach, from (2, 3) shoulders."""
    share = reaches_m[0] / reaches_m.sum()
    place = shoulders[0] + share * (shoulders[1] - shoulders[0])
    place = place + np.array([0.0, 0.45 * reaches_m.min(), 0.0]) if wanted is None else wanted
    for _ in range(20):
        away = place - shoulders
        over = np.maximum(np.linalg.norm(away, axis=1) - reaches_m, 0.0)
        place = place - 0.5 * over @ quat.unit(away)
    return place
