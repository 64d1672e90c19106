"""Bringing a neutral pose to the T-pose that all humanoids share."""

from collections.abc import Mapping

import numpy as np

from jostle._body.mapping.anatomy import foot_vector
from jostle._body.mapping.evidence import Figure, Placed, unchained
from jostle._body.mapping.extents import ankle_height, crown, foot_tips
from jostle._body.mapping.findings import UnmappableError
from jostle._body.mapping.geometry import (
    OUTWARD,
    X,
    Y,
    Z,
    about,
    across,
    degrees,
    degrees_about,
    length,
    ramp,
)
from jostle._body.mapping.hands import pose_hand
from jostle._body.mapping.neutral import Neutral
from jostle._body.mapping.posing import Puppet, aim, bone, orient, roll, seen_fold, turn
from jostle._body.mapping.soles import stand_on_sole
from jostle._body.roles import SIDES, arm, leg
from jostle._body.stoop import stoop_deg
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Humanoid
from jostle._core.skeleton import Pose

_SAME_HINGE_DEG = 4.0  # a take that agrees this well with the rest pose leaves it alone
_CHEST_BEYOND_DEG = 45.0  # a curved back leans further at the chest than it does overall
_SAME_SOLE_DEG = 3.0
_MOST_SOLE_DEG = 20.0  # beyond this the performer is on tiptoe, and the rig is right


def humanoid_from(
    figure: Figure, roles: Mapping[str, int], neutral: Neutral, up: Floats
) -> Humanoid:
    """The T-pose, height and tips. `up` is the take's, if there is one."""
    pose = Placed(neutral.pose.positions.copy(), neutral.pose.turns.copy())
    puppet = Puppet(figure, roles, pose)
    tips: dict[str, Floats] = {}
    stoop = stoop_deg(pose.positions, roles)
    for side in SIDES:
        _pose_arm(puppet, side, neutral)
        carried = pose.turns[roles[f"{side}Hand"]].copy()
        tips |= _in_own_frames(puppet, pose_hand(puppet, side))
        if stoop:
            _unroll_arm(puppet, side, carried, stoop)
        _pose_leg(puppet, side, neutral, up)
        if neutral.authored:
            stand_on_sole(puppet, side, from_bind=neutral.is_bind)

    ankles = pose.positions[[roles[f"{side}Foot"] for side in SIDES], 1]
    floor = float(ankles.mean()) - ankle_height(puppet)
    hips = pose.positions[roles["hips"]]
    pose.positions[...] -= np.array([hips[0], floor, hips[2]])
    height, top = crown(puppet)
    if not height > pose.positions[roles["leftUpperLeg"], 1] > 0:
        raise UnmappableError("its head is not above its legs, nor they above its soles", "head")
    tips |= _in_own_frames(puppet, {"head": top})
    for side in SIDES:
        tips |= _in_own_frames(puppet, foot_tips(puppet, side))

    is_root = (figure.skeleton.parents < 0)[:, None]
    rotations = quat.from_matrix(unchained(figure.skeleton, pose.turns))
    rest = figure.skeleton.rest.rotations
    rotations *= np.where(np.sum(rotations * rest, axis=1, keepdims=True) < 0, -1, 1)
    tpose = Pose(np.where(is_root, pose.positions, neutral.offsets), rotations)
    return Humanoid(dict(roles), tpose, height, tips, legless=figure.is_legless)


def _in_own_frames(puppet: Puppet, points: Mapping[str, Floats]) -> dict[str, Floats]:
    pose, roles = puppet.pose, puppet.roles
    return {r: pose.turns[roles[r]].T @ (p - pose.positions[roles[r]]) for r, p in points.items()}


def _straighten(
    puppet: Puppet, joints: list[int], along: Floats, fold: Floats, authored: bool
) -> Floats:
    """Lay a limb along an axis so that it folds towards `fold`.

    Returns the turn that its end joint would have had from the pose alone. A hinge that only the
    take shows says nothing of the hand or foot: CMU's elbows are 30° off its palms.
    """
    upper, lower, end = joints
    aim(puppet, upper, bone(puppet, upper, lower), along)
    shank = bone(puppet, lower, end)
    off = degrees_about(along, shank, fold)
    # A slight bend may point anywhere, and no joint is modelled bent backwards.
    trust = ramp(degrees(shank, along), 15.0, 30.0) * (abs(off) < 120 or not authored)
    turn(puppet, upper, about(along, off * trust))
    seen = seen_fold(puppet, upper, lower, end)
    aim(puppet, lower, bone(puppet, lower, end), along)
    conventional: Floats = puppet.pose.turns[end].copy()
    if seen is not None and degrees(seen, fold) > _SAME_HINGE_DEG:
        roll(puppet, upper, along, seen, fold)
    return conventional


def _pose_arm(puppet: Puppet, side: str, neutral: Neutral) -> None:
    joints = [puppet.roles[role] for role in arm(side)[1:]]
    if not neutral.authored:
        # Raising an arm sideways from hanging leaves its elbow folding forward.
        aim(puppet, joints[0], bone(puppet, *joints[:2]), -Y)
    hand = _straighten(puppet, joints, OUTWARD[side], Z, neutral.authored)
    if neutral.authored:
        orient(puppet, joints[2], hand)


def _unroll_arm(puppet: Puppet, side: str, carried: Floats, stoop: float) -> None:
    """An arm that stooped with its trunk is rolled all along, and its hand shows how far.

    `carried` is the hand's turn before it was laid flat.
    """
    upper, lower, hand = (puppet.roles[role] for role in arm(side)[1:])
    if seen_fold(puppet, upper, lower, hand) is not None:
        return  # the take has settled it
    flat = puppet.pose.turns[hand].copy()
    rolled = degrees_about(X, Z, flat @ carried.T @ Z)
    turn(puppet, upper, about(X, float(np.clip(rolled, -stoop - _CHEST_BEYOND_DEG, 0.0))))
    orient(puppet, hand, flat)


def _pose_leg(puppet: Puppet, side: str, neutral: Neutral, up: Floats) -> None:
    figure, pose = puppet.figure, puppet.pose
    joints = [puppet.roles[role] for role in leg(side)[:3]]
    foot = joints[2]
    toe = pose.turns[foot].T @ foot_vector(figure, foot, pose)
    carried = _straighten(puppet, joints, -Y, -Z, neutral.authored)
    # A modelled foot is flat however its leg is splayed, but a bare skeleton's may be splayed too.
    kept = neutral.pose.turns[foot]
    splayed = not figure.flesh and abs((carried @ toe)[0]) < abs((kept @ toe)[0])
    orient(puppet, foot, carried if splayed or not neutral.authored else kept)

    planted = _planted_frames(puppet, joints, up)
    _level(puppet, foot, planted, up, _MOST_SOLE_DEG if neutral.authored else 180.0)
    ahead = across(pose.turns[foot] @ toe, Y)
    if length(ahead) > 0.2 * length(toe):
        roll(puppet, foot, Y, ahead, Z)
    toes = puppet.roles.get(f"{side}Toes")
    if toes is not None:
        if not neutral.authored:
            aim(puppet, toes, foot_vector(figure, toes, pose), Z)
        _level(puppet, toes, planted, up, 2 * _MOST_SOLE_DEG)


def _planted_frames(puppet: Puppet, leg_joints: list[int], up: Floats) -> Bools:
    """(seen frames,): those in which the take stands on this leg, with the ankle at its lowest."""
    hip, knee, ankle = (puppet.figure.seen.positions[:, joint] for joint in leg_joints)
    size = length(bone(puppet, leg_joints[0], leg_joints[2]))
    bearing: Bools = (quat.unit(knee - ankle) @ up > 0.9) & ((hip - ankle) @ up > 0.85 * size)
    if puppet.figure.is_legless or not (puppet.figure.moving and bearing.any()):
        return np.zeros_like(bearing)
    levels = ankle @ up
    lowest = np.sort(levels[bearing])[bearing.sum() // 10]
    return np.asarray(bearing & (levels < lowest + 0.015 * size))


def _level(puppet: Puppet, joint: int, planted: Bools, up: Floats, most_deg: float) -> None:
    """Give a foot or its toes the tilt that it has when it is stood on."""
    if planted.any():
        normals = up @ puppet.figure.seen.turns[planted, joint]
        spreads = np.linalg.norm(normals[:, None] - normals, axis=-1).sum(axis=1)
        normal = puppet.pose.turns[joint] @ normals[np.argmin(spreads)]
        if _SAME_SOLE_DEG < degrees(normal, Y) < most_deg:
            aim(puppet, joint, normal, Y)
