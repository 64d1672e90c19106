"""The last word on a hand: exactly on its path, and out of whatever is carried."""

from dataclasses import replace

import numpy as np

from jostle._body import armature as slots
from jostle._contact.holding.carrying import covering, frames_from
from jostle._contact.holding.hand_paths import HandPath
from jostle._contact.holding.holders import Holder
from jostle._contact.holding.things import Thing, way_out
from jostle._core import ik, quat, series
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.clip import poses
from jostle._core.easing import smoothstep
from jostle._core.joint_tracks import relative
from jostle._core.skeleton import Pose

_STRAIGHTEST = 0.998  # of an arm's length
_SUNK_M = 0.003
_MOST_PUSH = 0.2  # body heights
_PUSHING_S = 0.15
_EXACT_M = 0.001


def locked(holder: Holder, side: int, path: HandPath) -> Holder:
    rows = np.flatnonzero(path.force > 0.0)
    holder.set_fingers(side, rows, path.fingers[rows])
    return _reached(holder, side, rows, path.wrist)


def kept_out(
    holder: Holder, side: int, path: HandPath, thing: Thing, track: Pose, is_sure: Bools
) -> Holder:
    """With the hand's real skin pushed out of a thing, but in the frames that are sure to be."""
    hand, size, fps = holder.skins.hands[side], holder.own.height_m, holder.clip.fps
    wrist, (low, high) = holder.wrist(side), (f(thing.positions, axis=0) for f in (np.min, np.max))
    own, palm = (
        relative(track, wrist),
        relative(track, replace(wrist, translations=holder.own.palms_m[:, side])),
    )
    outside = np.linalg.norm(own.translations - own.translations.clip(low, high), axis=1)
    is_exact = is_sure & (
        np.linalg.norm(wrist.translations - path.wrist.translations, axis=1) < _EXACT_M
    )
    near = np.flatnonzero((outside < np.linalg.norm(hand.points, axis=1).max()) & ~is_exact)
    core = 0.5 * (high - low) - 0.5 * np.sort(high - low)[1]
    aside = palm.translations - 0.5 * (low + high)
    aside = quat.rotate(
        track.rotations, quat.unit(aside - aside.clip(-core.clip(0.0), core.clip(0.0)))
    )
    aside = series.smoothed(aside, _PUSHING_S * fps)
    ways = quat.unit(path.out + (1.0 - np.linalg.norm(path.out, axis=1, keepdims=True)) * aside)
    pushes = np.zeros(len(ways))
    for block in series.blocks(len(near), 128):
        rows = near[block]
        points = hand.posed(holder.fingers(side, rows)) @ quat.to_matrix(own.rotations[rows]).mT
        out = quat.rotate(quat.inverse(track.rotations[rows]), ways[rows])
        points += own.translations[rows, None]
        pushes[rows] = way_out(thing.solid, points, out, -_SUNK_M, _MOST_PUSH * size)
    if not pushes.any():
        return holder
    ahead = covering(pushes * ~path.is_on, max(round(_PUSHING_S * fps), 1))
    pushes = np.maximum(
        pushes, ahead * smoothstep(frames_from(path.is_on), 0.0, 2.0 * _PUSHING_S * fps)
    )
    goal = replace(wrist, translations=wrist.translations + pushes[:, None] * ways)
    return _reached(holder, side, np.flatnonzero(pushes), goal)


def _reached(holder: Holder, side: int, frames: Ints, goal: Pose) -> Holder:
    """The arm keeps the plane that it bends in. This changes the holder's clip."""
    armature, skeleton, first = holder.fit.armature, holder.fit.body.skeleton, slots.UPPER_ARM
    first += slots.LIMB * side
    joints, (shoulder, elbow, wrist) = armature.joints[first : first + 3], holder.arm(side)
    turns, tracks = holder.own.turns[:, first], holder.tracks_of(joints)
    hinges = np.cross(quat.unit(elbow - shoulder), quat.unit(wrist - elbow))
    hinges = quat.unit(hinges + 0.05 * quat.rotate(turns, [0.0, 2.0 * side - 1.0, 0.0]))
    own = quat.rotate(
        quat.inverse(quat.multiply(turns, armature.tpose.rotations[joints[0]])), hinges
    )
    line = goal.translations - shoulder
    longest = np.linalg.norm(wrist - shoulder, axis=1).clip(
        _STRAIGHTEST * holder.bones_m(side).sum()
    )
    places: Floats = (
        shoulder + quat.unit(line) * np.minimum(np.linalg.norm(line, axis=1), longest)[:, None]
    )
    poles = np.cross(line, quat.rotate(quat.between(wrist - shoulder, line), hinges))
    ends = quat.multiply(goal.rotations, armature.tpose.rotations[joints[2]])
    for block in series.blocks(len(frames)):
        rows = frames[block]
        reach = ik.Reach(tuple(joints), own[rows], places[rows], poles[rows], ends[rows])
        solved = ik.reach(skeleton, poses(skeleton, holder.clip, rows), reach).pose
        holder.clip.rotations[rows[:, None], tracks] = solved.rotations[:, joints]
    return replace(holder)
