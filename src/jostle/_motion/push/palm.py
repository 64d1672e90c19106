"""The open hand that pushes, and how it takes over from what an arm was doing."""

from dataclasses import dataclass

import numpy as np

from jostle._body.mannequin.landmarks import mirror
from jostle._body.parts import Part
from jostle._body.roles import FINGERS, finger
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.skeleton import Pose
from jostle._motion.posture import posture
from jostle._motion.puppet import Puppet, held_tpose, with_angles

_OPEN = posture(fan=6, oppose=-14, adduct=2, thumb=2, knuckle=0, curl=4)
SPLAY = 0.18  # fingers lean away from the body's middle, which spares the wrist


@dataclass(frozen=True)
class Palm:
    length_m: float
    """From the wrist to the fingertips."""
    depth_m: float
    """From the wrist to the plane on which the open hand rests."""


def palm_of(puppet: Puppet, side: str) -> Palm:
    skin = puppet.skin.posed(puppet.world(opened(puppet, held_tpose(puppet, 1), side))[0])
    own = puppet.skin.parts == Part[f"{side.upper()}_HAND"]
    thumb = [puppet.roles.get(role, -1) for role in finger(side, "Thumb")]
    points = skin[own & ~np.isin(puppet.skin.joints, thumb)] - puppet.at(f"{side}Hand")
    if not len(points):
        return Palm(0.1 * puppet.height_m, 0.01 * puppet.height_m)
    length_m = max(float(np.abs(points[:, 0]).max()), 0.03 * puppet.height_m)
    return Palm(length_m, -float(np.percentile(points[:, 1], 3)))


def opened(puppet: Puppet, pose: Pose, side: str) -> Pose:
    """The poses with one hand's fingers flat and spread."""
    joints = [
        puppet.roles[role]
        for name in FINGERS
        for role in finger(side, name)
        if role in puppet.roles
    ]
    rotations = pose.rotations.copy()
    rotations[:, joints] = with_angles(puppet, pose[:1], side, _OPEN[None]).rotations[:, joints]
    return Pose(pose.translations, rotations)


def facing(side: str, normal: Floats, splay: float = SPLAY) -> Floats:
    """(..., 4): the turn from the T-pose that faces a palm along unit vectors, fingers up."""
    up, sign = np.array([0.0, 1.0, 0.0]), mirror(side)[0]
    fingers = up + splay * sign * np.cross(up, normal)
    fingers = quat.unit(fingers - normal * np.sum(fingers * normal, axis=-1, keepdims=True))
    x, y = sign * fingers, -normal
    return quat.from_matrix(np.stack([x, y, np.cross(x, y)], axis=-1))


def elbow_pole(side: str, along: Floats, flare: float) -> Floats:
    """For a push along a level unit vector: down and a little out, or at `flare` 1 straight out."""
    outward = mirror(side)[0] * np.cross([0.0, 1.0, 0.0], along)
    return np.asarray((0.6 + flare) * outward - 0.25 * along - [0.0, 1.0 - flare, 0.0])


def mixed(one: Pose, other: Pose, share: Floats) -> Pose:
    """From one's rotations to another's, by a (frames,) share. Each joint keeps to one way
    round, which is the short way where the share is greatest."""
    turns = quat.continuous(quat.multiply(quat.inverse(one.rotations), other.rotations))
    full = np.flatnonzero(share >= share.max() - 1e-9)
    turns *= np.where(turns[full[len(full) // 2], :, 3:] < 0, -1.0, 1.0)
    half = np.arctan2(np.linalg.norm(turns[..., :3], axis=-1, keepdims=True), turns[..., 3:])
    part = quat.from_rotvec(2.0 * half * share[:, None, None] * quat.unit(turns[..., :3]))
    return Pose(one.translations, quat.multiply(one.rotations, part))
