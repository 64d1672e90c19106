"""A pusher that stoops to a short target, and holds back from one that has not gone."""

from collections.abc import Sequence

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.parts import Part
from jostle._body.roles import SIDES, leg
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.easing import beneath
from jostle._core.skeleton import Pose
from jostle._motion.clearance import roomiest
from jostle._motion.puppet import Puppet, scattered, shifted, turned_in_world, with_ankle

_X, _Y, _Z = np.eye(3)
BULK = (Part.TORSO, Part.HEAD, Part.LEFT_THIGH, Part.RIGHT_THIGH)
LEGS = (Part.LEFT_SHIN, Part.LEFT_FOOT, Part.RIGHT_SHIN, Part.RIGHT_FOOT)
HANDS = (Part.LEFT_HAND, Part.RIGHT_HAND)
_POINTS = 450
_ABREAST, _GAP = 0.035, 0.015  # of the pusher's height
_MOST_LEAN_RAD, _MOST_BOW_RAD, _MOST_SPREAD_RAD = 0.35, 0.7, 0.8


def crowding_m(
    pusher: Puppet,
    pusher_worlds: Pose,
    target: Puppet,
    target_worlds: Pose,
    along: Floats,
    parts: Sequence[Part],
    against: Sequence[Part] | None = None,
) -> Floats:
    """(frames,): how far back the pusher must be, for these parts of it to keep clear of the
    same parts of the target, or of those `against`. It is negative where there is room."""
    axes = np.stack([np.cross(_Y, along), _Y, along])
    ours = scattered(pusher, parts, _POINTS, pusher_worlds)[0] @ axes.T
    theirs = scattered(target, against or parts, _POINTS, target_worlds)[0] @ axes.T
    cell_m, result = _ABREAST * pusher.height_m, []
    for own, other in zip(ours, theirs, strict=True):
        cells = np.floor(np.vstack([own, other])[:, :2] / cell_m) @ [1.0, 1e4]
        kinds, cell = np.unique(cells, return_inverse=True)
        front, back = np.full((2, len(kinds)), -np.inf)
        np.maximum.at(front, cell[: len(own)], own[:, 2])
        np.maximum.at(back, cell[len(own) :], -other[:, 2])
        result.append((front + back).max(initial=-pusher.height_m))
    return np.asarray(np.array(result) + _GAP * pusher.height_m)


def stooped(
    puppet: Puppet, pose: Pose, along: Floats, drop_m: float, share: Floats, frame: int
) -> Pose:
    """The poses with the shoulders lower by a (frames,) share of a drop: it bows, with its seat
    back and its eyes up, and bends its knees for the rest. It is judged at one frame."""
    if drop_m < 1e-3 * puppet.height_m:
        return pose
    trunk_m = _trunk_m(puppet)
    bow = _MOST_BOW_RAD * float(np.tanh(2.0 * drop_m / trunk_m))
    at = puppet.world(pose[frame]).translations
    trunk = at[puppet.roles["head"]] - at[puppet.roles["hips"]]
    lean = max(float(np.arctan2(trunk @ along, trunk[1])), 0.0)
    bow = max(bow - 0.5 * lean, 0.0)
    sink_m = max(drop_m - trunk_m * (np.cos(lean) - np.cos(lean + bow)), 0.0)
    shift = -np.outer(share, sink_m * _Y + 0.4 * trunk_m * bow * along)
    pose = _over_feet(puppet, pose, np.outer(bow * share, np.cross(_Y, along)), shift)
    raised = quat.from_rotvec(np.outer(0.5 * bow * share, np.cross(along, _Y)))
    return turned_in_world(puppet, pose, "head", raised)


def kept_off_legs(puppet: Puppet, pose: Pose, side: str, along: Floats, share: Floats) -> Pose:
    """The poses with an arm held out, by a (frames,) share of as much as keeps it off the legs.
    A stoop brings the knees up to a hand that hung clear."""

    def spread(flare: float) -> Pose:
        rotvec = np.outer(_MOST_SPREAD_RAD * flare * share, mirror(side)[0] * along)
        return turned_in_world(puppet, pose, f"{side}UpperArm", quat.from_rotvec(rotvec))

    return roomiest(puppet, side, spread, share > 0.0, (*BULK, *LEGS))


def given_way(puppet: Puppet, pose: Pose, along: Floats, back_m: Floats) -> Pose:
    """The poses with the shoulders so far back, (frames,): half by leaning, half at the hips."""
    if back_m.max() < 1e-3 * puppet.height_m:
        return pose
    trunk_m = _trunk_m(puppet)
    lean = _MOST_LEAN_RAD * np.tanh(0.5 * back_m / trunk_m / _MOST_LEAN_RAD)
    shift = -np.outer(back_m - trunk_m * lean, along)
    return _over_feet(puppet, pose, np.outer(lean, np.cross(along, _Y)), shift)


def _trunk_m(puppet: Puppet) -> float:
    return float(puppet.at("leftUpperArm")[1] - puppet.at("leftUpperLeg")[1])


def _over_feet(puppet: Puppet, pose: Pose, rotvec: Floats, shift: Floats) -> Pose:
    """The poses with the hips turned and moved in the world, and the feet where they were."""
    before = puppet.world(pose)
    pose = turned_in_world(puppet, pose, "hips", quat.from_rotvec(rotvec))
    leaning, headroom = puppet.world(pose).translations, []
    for side in SIDES:
        hip, _, ankle = (puppet.roles[role] for role in leg(side)[:3])
        had = np.linalg.norm(before.translations[:, hip] - before.translations[:, ankle], axis=1)
        leg_m = np.linalg.norm(puppet.tpose.translations[hip] - puppet.tpose.translations[ankle])
        x, y, z = (leaning[:, hip] + shift - before.translations[:, ankle]).T
        upright = np.maximum(had, 0.99 * leg_m) ** 2 - x * x - z * z
        headroom.append(np.sqrt(np.maximum(upright, (0.4 * leg_m) ** 2)) - y)
    shift[:, 1] += beneath(np.minimum(np.min(headroom, axis=0), 0.0), 0.2)
    pose = shifted(puppet, pose, shift)
    for side in SIDES:
        thigh, _, foot = leg(side)[:3]
        ankle_m = before.translations[:, puppet.roles[foot]]
        down = ankle_m - leaning[:, puppet.roles[thigh]] - shift
        pole = np.cross(down, quat.rotate(puppet.turn_of(before, thigh), _X))
        pose = with_ankle(puppet, pose, side, Pose(ankle_m, puppet.turn_of(before, foot)), pole)
    return pose
