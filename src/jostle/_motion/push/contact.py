"""A pusher put where its hand meets a target, and its arm solved so that the palm lies on the skin.

Through the last of its approach the wrist is moved only by a constant, so the edit keeps the
instant and the direction that `thrust` reads from it.
"""

import math
from dataclasses import dataclass

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.easing import FPS, beneath, blurred, ease, frame_at, least_jerk
from jostle._core.errors import JostleError, arg
from jostle._core.series import interpolated
from jostle._core.skeleton import Pose
from jostle._motion.clearance import roomiest
from jostle._motion.puppet import Puppet, moved_whole, with_wrist, within
from jostle._motion.push.common import size_of
from jostle._motion.push.palm import SPLAY, Palm, elbow_pole, facing, mixed, opened, palm_of
from jostle._motion.push.skin_patch import followed, patch_of
from jostle._motion.push.spacing import (
    BULK,
    HANDS,
    LEGS,
    crowding_m,
    given_way,
    kept_off_legs,
    stooped,
)

_X, _Y, _Z = np.eye(3)
_LEVEL = np.array([1.0, 0.0, 1.0])
_CONTROL_M = 1.0  # published: the gap of the paper's unedited control

# In arms, from the shoulder to the wrist.
_EASY_DROP, _MOST_DROP, _MOST_RISE = 0.3, 0.8, 0.45
_LONGEST_AT_CONTACT, _SHORTEST, _OUT_OF_REACH = 0.86, 0.55, 0.995
_CLEAR, _MOST_OUT, _LOW_STOOP = 0.15, 0.6, 0.1
_BRAKING_M_S = 2.5
_LOWEST_HIPS = 0.5  # of their height when standing


@dataclass(frozen=True, eq=False)
class Meeting:
    """Two bodies' (frames, joints) poses on one clock, with the pusher already aimed."""

    pusher: Puppet
    action: Pose
    target: Puppet
    reaction: Pose
    side: str
    along: Floats
    """(3,): the way that the push goes."""
    touch_s: float
    """When the hand arrives."""
    start_s: float
    """When the reaction starts, like `end_s`."""
    end_s: float

    @property
    def times_s(self) -> Floats:
        return np.arange(len(self.action.rotations)) / FPS

    @property
    def pace(self) -> float:
        return math.sqrt(size_of(self.pusher.body))

    @property
    def aimed(self) -> int:
        """The frame of the target at which the pusher aims: an early one has left by the touch."""
        return frame_at(min(self.touch_s, self.start_s))

    def joint(self, world: Pose, bone: str) -> Floats:
        return np.asarray(world.translations[:, self.pusher.roles[self.side + bone]])

    def at_touch(self, track: Floats) -> Floats:
        return interpolated(self.touch_s, self.times_s, track)


def apart(m: Meeting) -> Pose:
    """The pusher's own poses, a metre short of where its hand would meet the target's trunk."""
    world, theirs = m.pusher.world(m.action), m.target.world(m.reaction[m.aimed])
    depth_m = 0.07 * m.target.height_m
    spot = np.mean(_trunk(m.target, theirs), axis=0) - (depth_m + _CONTROL_M) * m.along
    return moved_whole(
        m.pusher.body, m.action, 0.0, (spot - m.at_touch(m.joint(world, "Hand"))) * _LEVEL
    )


def in_contact(m: Meeting) -> Pose:
    """The pusher's poses, placed and edited."""
    t, arm_m, pace = m.times_s, m.pusher.arm_m(m.side), m.pace
    own, theirs = m.pusher.world(m.action), m.target.world(m.reaction)
    on_skin, turns, stoop_m = _landing(m, own, theirs)
    # An early target has usually left by the touch, but a flailing one may have come nearer.
    spot = min(on_skin[m.aimed], m.at_touch(on_skin), key=lambda each: float(each @ m.along))
    stooping = ease(t, m.touch_s - 1.0 * pace, m.touch_s - 0.16 * pace)
    stooping -= ease(t, m.end_s + 0.35 * pace, m.end_s + 1.2 * pace)
    pose = stooped(m.pusher, m.action, m.along, stoop_m, stooping, frame_at(m.touch_s))
    world = m.pusher.world(pose)
    shoulder, stroke = m.joint(world, "UpperArm"), m.joint(own, "Hand")
    stroke = stroke - m.at_touch(stroke)

    # It stands where its own stroke lands, or further off for its bulk, if its arm allows.
    extent = m.at_touch(m.joint(own, "Hand") - m.joint(own, "UpperArm"))
    shift = (spot - m.at_touch(shoulder) - extent) * _LEVEL
    frames = np.flatnonzero(np.abs(t - m.touch_s - 0.4 * pace) < 1.2 * pace)[::3]
    placed = Pose(world.translations[frames] + shift, world.rotations[frames])
    crowding = crowding_m(m.pusher, placed, m.target, theirs[frames], m.along, BULK)
    first = np.flatnonzero(t[frames] > m.touch_s - 0.05)[:4]
    treading = crowding_m(m.pusher, placed[first], m.target, theirs[frames[first]], m.along, LEGS)
    stretch = spot - m.at_touch(shoulder) - shift
    ahead_m = float(stretch @ m.along)
    aside = stretch - ahead_m * m.along
    spare_m = math.sqrt(max((_LONGEST_AT_CONTACT * arm_m) ** 2 - aside @ aside, 0.0)) - ahead_m
    back_m = min(max(float(crowding[first].max()), float(treading.max()), 0.0), spare_m)
    shift -= back_m * m.along
    pose = moved_whole(m.pusher.body, pose, 0.0, shift)

    # A target that is pushed from the front leaves its hands behind, in the pusher's way.
    flung = crowding_m(m.pusher, placed, m.target, theirs[frames], m.along, BULK, HANDS)
    crowding = np.maximum(crowding, flung)
    crowded = np.interp(t, t[frames], crowding, left=-arm_m, right=-arm_m) - back_m
    folded = _SHORTEST * arm_m - (on_skin - shoulder - shift) @ m.along
    held_back_m = _held_back_m(m, np.maximum(crowded, folded), spare_m - back_m)
    pose = given_way(m.pusher, pose, m.along, held_back_m)
    if stoop_m > _LOW_STOOP * arm_m:
        pose = kept_off_legs(m.pusher, pose, SIDES[1 - SIDES.index(m.side)], m.along, stooping)
    return _arm_on(m, pose, spot + stroke, on_skin, turns)


def _held_back_m(m: Meeting, needed_m: Floats, spare_m: float) -> Floats:
    """(frames,): smoothly as far back as is needed, but not so soon that the hand falls short."""
    t, pace = m.times_s, m.pace
    engaged = ease(t, m.touch_s - 0.3 * pace, m.touch_s) - ease(t, m.end_s + 0.4, m.end_s + 1.2)
    smooth_m = -beneath(-np.clip(needed_m, 0.0, m.pusher.arm_m(m.side)) * engaged, 0.25 * pace)
    most_m = spare_m + _BRAKING_M_S * pace * np.maximum(t - m.touch_s - 0.03, 0.0)
    return blurred(np.minimum(smooth_m, most_m), 0.08 * pace)


def _trunk(target: Puppet, world: Pose) -> tuple[Floats, Floats]:
    """Between the hips, and between the shoulders."""
    hips, shoulders = (
        world.translations[[target.roles[side + bone] for side in SIDES]].mean(axis=0)
        for bone in ("UpperLeg", "UpperArm")
    )
    return hips, shoulders


def _landing(m: Meeting, ours: Pose, theirs: Pose) -> tuple[Floats, Floats, float]:
    """The wrist's places and the hand's turns when flat on the target, and the stoop for that."""
    arm_m, palm = m.pusher.arm_m(m.side), palm_of(m.pusher, m.side)
    hip_y, shoulder_y, wrist_y = (
        m.at_touch(m.joint(ours, bone))[1] for bone in ("UpperLeg", "UpperArm", "Hand")
    )
    hips, shoulders = _trunk(m.target, theirs[m.aimed])
    # The hand goes as near its own height as is between the target's waist and its collarbones.
    highest = max(shoulders[1] - 0.4 * palm.length_m, 0.5 * (hips[1] + shoulders[1]))
    lowest = min(0.65 * hips[1] + 0.35 * shoulders[1], shoulder_y + _MOST_RISE * arm_m)
    height = min(max(wrist_y + 0.5 * palm.length_m, lowest), highest)
    drop_m = shoulder_y - height + 0.4 * palm.length_m
    most_m = max(hip_y - _LOWEST_HIPS * m.pusher.at("leftUpperLeg")[1], 0.0)
    stoop_m = float(np.clip(0.68 * (drop_m - _EASY_DROP * arm_m), 0.0, most_m))
    if drop_m - stoop_m > _MOST_DROP * arm_m or height < hips[1] - 0.1 * m.target.height_m:
        raise JostleError(
            f"{m.pusher.body.name}: its hand cannot reach the trunk of {m.target.body.name}, "
            f"{height:.2f} m above the floor; use bodies nearer in size, or give "
            f"{arg('contact', False)}"
        )
    # An arm that slopes down turns its fingers in, since the wrist can bend back no further.
    splay = SPLAY - min(5.0 * max((drop_m - stoop_m) / arm_m - 0.28, 0.0), 1.4)
    share = np.clip((height - hips[1]) / max(shoulders[1] - hips[1], 1e-6), 0.0, 1.0)
    middle = (hips + share * (shoulders - hips)) * _LEVEL + height * _Y
    fingers = quat.rotate(facing(m.side, m.along, splay), _X * mirror(m.side))
    patch = patch_of(m.target, theirs[m.aimed], middle, m.along, fingers, palm.length_m)
    middles, normals = followed(m.target, patch, theirs)
    turns = facing(m.side, normals, splay)
    return _wrists(m.side, palm, middles, turns), turns, stoop_m


def _wrists(side: str, palm: Palm, middles: Floats, turns: Floats) -> Floats:
    to_middle = np.array([0.5 * palm.length_m, -palm.depth_m, 0.0]) * mirror(side)
    return middles - quat.rotate(turns, to_middle)


def _arm_on(m: Meeting, pose: Pose, stroke: Floats, on_skin: Floats, turns: Floats) -> Pose:
    """The arm eased onto the target, kept there while it is in reach, and eased back to its own."""
    t, arm_m, pace = m.times_s, m.pusher.arm_m(m.side), m.pace
    world = m.pusher.world(pose)
    shoulder, unedited = m.joint(world, "UpperArm"), m.joint(world, "Hand")
    is_far = np.linalg.norm(on_skin - shoulder, axis=1) > _OUT_OF_REACH * arm_m
    is_over = is_far & (t > m.touch_s + 0.12 * pace) | (t > max(m.end_s, m.touch_s) + 0.25 * pace)
    release_s = float(t[is_over][0]) if is_over.any() else float(t[-1])

    goal, held = (shoulder + within(each - shoulder, arm_m, 0.035) for each in (stroke, on_skin))
    # The hand goes after a target that has left early, but does not snatch, and lets a far one go.
    catching_s = 0.14 * pace + min(max(m.touch_s - m.start_s, 0.0), 0.15)
    lead = np.linalg.norm(m.at_touch(on_skin - stroke)) / arm_m
    chase = least_jerk((1.0 - lead) / 0.5) * least_jerk((t - m.touch_s) / catching_s)
    goal += chase[:, None] * (held - goal)
    goal += ease(t, release_s, release_s + 0.4 * pace)[:, None] * (unedited - goal)
    # Whatever else it does, the hand never goes through the skin.
    inward = quat.rotate(turns, -_Y)
    depth = np.sum((goal - on_skin) * inward, axis=1, keepdims=True)
    beside = np.linalg.norm(goal - on_skin - depth * inward, axis=1) / arm_m
    meets = (t >= m.touch_s) * least_jerk((0.9 - beside) / 0.4)
    # Once it has let go it keeps further off, for a chin that juts; and a target that walks on
    # or turns must not fling it aside.
    gone = ease(t, release_s, release_s + 0.15 * pace)[:, None]
    out = meets[:, None] * np.maximum(depth + _CLEAR * arm_m * gone, 0.0) * inward
    calm = np.column_stack(
        [blurred(track, 0.3 * pace) for track in within(out, _MOST_OUT * arm_m, 0.2).T]
    )
    goal -= out + gone * (calm - out)

    turn = quat.slerp(turns[m.aimed], turns, chase)
    letting_go = least_jerk((t - release_s + 0.03) / (0.15 * pace))
    turn = quat.slerp(turn, turn[frame_at(release_s)], letting_go)
    through = ((unedited - on_skin) @ m.along > -0.15 * arm_m) & (t < release_s + 1.0 * pace)
    free_s = float(t[through].max(initial=release_s + 0.1 * pace))
    share = ease(t, m.touch_s - 0.6 * pace, m.touch_s - 0.14 * pace)
    share -= ease(t, free_s, free_s + 0.4 * pace)
    open_handed = opened(m.pusher, pose, m.side)

    # Fingers that turn in bring the elbow up, or the forearm would have to twist too far.
    fingers = quat.rotate(turns[m.aimed], _X * mirror(m.side))
    least_flare = max(float(fingers @ np.cross(m.along, _Y)) * mirror(m.side)[0], 0.0)

    # The elbow swings with the arm, or it would flip as a fist comes up from the hip.
    swing = quat.between(m.along, goal - shoulder)

    def edited(flare: float) -> Pose:
        pole = elbow_pole(m.side, m.along, least_flare + flare * (1.0 - least_flare))
        pole = quat.rotate(swing, pole)
        return mixed(pose, with_wrist(m.pusher, open_handed, m.side, goal, pole, turn), share)

    return roomiest(m.pusher, m.side, edited, share > 0.3)
