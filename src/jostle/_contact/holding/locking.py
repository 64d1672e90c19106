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

_EASY, _STRAIGHTEST = 0.96, 0.997  # of an arm's length
_SUNK_M = 0.0038
_MOST_PUSH = 0.2  # body heights
_PUSHING_S = 0.15
_EXACT_M = 0.0005
_DRAWING_BACK = 0.3  # of a push, for an arm that can go no further
_ROUNDS = 3


def locked(holder: Holder, side: int, path: HandPath) -> Holder:
    rows = np.flatnonzero(path.force > 0.0)
    holder.set_fingers(side, rows, path.fingers[rows])
    return _reached(holder, side, rows, path.wrist)


def kept_out(
    holder: Holder, side: int, path: HandPath, thing: Thing, track: Pose, is_sure: Bools
) -> Holder:
    """With the hand's real skin pushed out of a thing. A fist that `is_sure` on its path is out."""
    fps, wrist = holder.clip.fps, holder.wrist(side)
    low, high = thing.positions.min(axis=0), thing.positions.max(axis=0)
    palm = relative(track, replace(wrist, translations=holder.own.palms_m[:, side])).translations
    length_m = np.linalg.norm(holder.skins.hands[side].points, axis=1).max()
    is_near = np.linalg.norm(palm - palm.clip(low, high), axis=1) < length_m
    is_exact = np.linalg.norm(wrist.translations - path.wrist.translations, axis=1) < _EXACT_M
    rows = np.flatnonzero(is_near & ~(is_sure & is_exact))

    # Far from any grip, the way out is from the thing's long axis.
    core, aside = 0.5 * (high - low - np.sort(high - low)[1]).clip(0.0), palm - 0.5 * (low + high)
    aside = quat.rotate(track.rotations, quat.unit(aside - aside.clip(-core, core)))
    aside = series.smoothed(aside, _PUSHING_S * fps)
    ways = quat.unit(path.out + (1.0 - np.linalg.norm(path.out, axis=1, keepdims=True)) * aside)
    line = wrist.translations - holder.arm(side)[0]
    stretch = smoothstep(np.linalg.norm(line, axis=1) / holder.bones_m(side).sum(), 0.85, _EASY)
    further = np.sum(ways * quat.unit(line), axis=1).clip(0.0) + _DRAWING_BACK * ~path.is_on
    ways = quat.unit(ways - (stretch * further)[:, None] * quat.unit(line))
    freedom = smoothstep(frames_from(path.is_on), 0.0, 2.0 * _PUSHING_S * fps)
    for number in range(2 * _ROUNDS):  # an arm goes only some of the way, but can always draw back
        ways = ways if number < _ROUNDS else -quat.unit(line)
        pushes = _pushes(holder, side, rows, thing, track, ways)
        if not pushes.any():
            break
        ahead = covering(pushes * ~path.is_on, max(round(_PUSHING_S * fps), 1))
        pushes, wrist = np.maximum(pushes, ahead * freedom), holder.wrist(side)
        goal = replace(wrist, translations=wrist.translations + pushes[:, None] * ways)
        rows = np.flatnonzero(pushes)
        holder = _reached(holder, side, rows, goal)
    return holder


def _pushes(
    holder: Holder, side: int, frames: Ints, thing: Thing, track: Pose, ways: Floats
) -> Floats:
    hand, own = holder.skins.hands[side], relative(track, holder.wrist(side))
    ways, pushes = quat.rotate(quat.inverse(track.rotations), ways), np.zeros(len(ways))
    for block in series.blocks(len(frames), 128):
        rows = frames[block]
        points = hand.posed(holder.fingers(side, rows)) @ quat.to_matrix(own.rotations[rows]).mT
        points += own.translations[rows, None]
        pushes[rows] = way_out(
            thing.solid, points, ways[rows], -_SUNK_M, _MOST_PUSH * holder.own.height_m
        )
    return pushes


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
    # An elbow would snap as it came straight, so the last of the reach is never used up.
    arm_m, span = holder.bones_m(side).sum(), np.linalg.norm(line, axis=1)
    easy = np.linalg.norm(wrist - shoulder, axis=1).clip(_EASY * arm_m)
    spare = (_STRAIGHTEST * arm_m - easy).clip(1e-6)
    span = np.minimum(span, easy + spare * np.tanh((span - easy).clip(0.0) / spare))
    places = shoulder + quat.unit(line) * span[:, None]
    poles = np.cross(line, quat.rotate(quat.between(wrist - shoulder, line), hinges))
    ends = quat.multiply(goal.rotations, armature.tpose.rotations[joints[2]])
    for block in series.blocks(len(frames)):
        rows = frames[block]
        reach = ik.Reach(tuple(joints), own[rows], places[rows], poles[rows], ends[rows])
        solved = ik.reach(skeleton, poses(skeleton, holder.clip, rows), reach).pose
        holder.clip.rotations[rows[:, None], tracks] = solved.rotations[:, joints]
    return replace(holder)
