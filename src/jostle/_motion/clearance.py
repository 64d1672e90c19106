"""Keeping any humanoid's arms out of its own body."""

from collections.abc import Callable, Sequence

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.parts import Part
from jostle._body.roles import SPINE, arm
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.easing import beneath
from jostle._core.skeleton import Pose
from jostle._motion.posture import AT_EASE, change
from jostle._motion.puppet import Puppet, scattered, with_angles

_X, _Y, _Z = np.eye(3)
_TRUNK = (Part.TORSO, Part.LEFT_THIGH, Part.RIGHT_THIGH)
_SPREADS_DEG = np.arange(0.0, 61.0, 4.0)
_GAP = 0.008  # of the body's height
_POINTS = 600
_STRIDE = 2  # frames


def cleared(puppet: Puppet, pose: Pose, side: str, angles: Floats, width_s: float) -> Floats:
    """(frames, angles) of an arm, spread as far as keeps it out of the trunk and the thighs, and
    toned down if it would meet a large head."""
    for share in (1.0, 0.75, 0.55, 0.4):
        result = _spread(puppet, pose, side, AT_EASE + share * (angles - AT_EASE), width_s)
        if _depth_m(puppet, with_angles(puppet, pose, side, result), side, [Part.HEAD]) <= 0:
            break
    return result


def roomiest(
    puppet: Puppet,
    side: str,
    make: Callable[[float], Pose],
    judged: Bools | None = None,
    parts: Sequence[Part] = (*_TRUNK, Part.HEAD),
) -> Pose:
    """The poses made with the least flare, from 0 to 1, that keeps a forearm out of `parts`;
    or, if none does, with the flare that buries it least. Only `judged` frames count."""
    tried = []
    for flare in (0.0, 0.2, 0.4, 0.7, 1.0):
        pose = make(flare)
        part = pose if judged is None else pose[np.flatnonzero(judged)]
        tried.append((_depth_m(puppet, part, side, parts), pose))
        if tried[-1][0] < 0.5 * _GAP * puppet.height_m:
            return pose
    return min(tried, key=lambda each: each[0])[1]


def _limb(puppet: Puppet, world: Pose, side: str) -> tuple[Floats, Floats]:
    """(frames, points, 3) down the middle of a forearm and hand, and the (points,) radii there."""
    parts, points = puppet.skin.parts, puppet.points
    elbow, wrist = (world.translations[:, puppet.roles[role]] for role in arm(side)[2:])
    hand = points[parts == Part[f"{side.upper()}_HAND"]] - puppet.at(f"{side}Hand")
    forearm = points[parts == Part[f"{side.upper()}_FOREARM"]] - puppet.at(f"{side}LowerArm")
    hand_m = np.abs(hand[:, 0]).max(initial=0.0)
    radius_m = np.median(np.linalg.norm(forearm[:, 1:], axis=1)) if len(forearm) else 0.0
    fingers = quat.rotate(puppet.turn_of(world, f"{side}Hand"), _X * mirror(side))
    axis = [elbow + share * (wrist - elbow) for share in (0.05, 0.35, 0.7, 1.0)]
    axis += [wrist + share * hand_m * fingers for share in (0.45, 0.9)]
    radii_m = [*(radius_m * np.array([1.2, 1.15, 1.0, 0.9])), 0.25 * hand_m, 0.2 * hand_m]
    return np.stack(axis, axis=1), np.array(radii_m)


def _squares(points: Floats, others: Floats) -> Floats:
    """(frames, points, others): squared distances."""
    sums = (points**2).sum(axis=-1)[..., None] + (others**2).sum(axis=-1)[:, None]
    sums -= 2.0 * points @ others.mT
    return np.asarray(np.maximum(sums, 0.0, out=sums))


def _depth_m(puppet: Puppet, pose: Pose, side: str, parts: Sequence[Part]) -> float:
    """How deep a forearm or hand ever is in some parts; negative if it keeps clear."""
    world = puppet.world(pose[::_STRIDE])
    limb, radii_m = _limb(puppet, world, side)
    skin, normals = scattered(puppet, parts, _POINTS, world)
    nearest = _squares(limb, skin).argmin(axis=-1)[..., None]
    offsets = limb - np.take_along_axis(skin, nearest, axis=1)
    outward = np.sum(quat.unit(offsets) * np.take_along_axis(normals, nearest, axis=1), axis=-1)
    distances = np.linalg.norm(offsets, axis=-1)
    # Far from the skin, a normal may belong to the lining of a garment or to an open edge.
    is_inside = (outward < -0.5) & (distances < 0.06 * puppet.height_m)
    return float((radii_m - np.where(is_inside, -distances, distances)).max())


def _spread(puppet: Puppet, pose: Pose, side: str, angles: Floats, width_s: float) -> Floats:
    frames = np.arange(0, len(angles), _STRIDE)
    world = puppet.world(with_angles(puppet, pose[frames], side, angles[frames]))
    limb, radii_m = _limb(puppet, world, side)
    shoulder = world.translations[:, puppet.roles[f"{side}UpperArm"], None]
    chest = next(role for role in SPINE[3::-1] if role in puppet.roles)
    swing = quat.from_rotvec(np.radians(angles[frames] @ change(swing=1.0))[:, None] * -_X)
    about = quat.rotate(quat.multiply(puppet.turn_of(world, chest), swing), _Z * mirror(side)[0])
    turns = quat.from_rotvec(about[:, None, None] * np.radians(_SPREADS_DEG)[:, None, None])
    tried = quat.rotate(turns, (limb - shoulder)[:, None])
    skin = scattered(puppet, _TRUNK, _POINTS, world)[0] - shoulder
    squares = _squares(tried.reshape(len(frames), -1, 3), skin).min(axis=-1)
    gaps_m = (np.sqrt(squares).reshape(tried.shape[:-1]) - radii_m).min(axis=-1)
    needed = np.where(gaps_m < _GAP * puppet.height_m, _SPREADS_DEG + _SPREADS_DEG[1], 0.0)
    spread = -beneath(-np.interp(np.arange(len(angles)), frames, needed.max(axis=1)), width_s)
    return angles + change(spread=spread)
