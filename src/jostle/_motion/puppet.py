"""Any humanoid, posed by turns about the axes of its T-pose, whatever its joints' own axes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from jostle._body.mannequin import with_skin
from jostle._body.mannequin.rig import TWISTS
from jostle._body.parts import Part, Skin, skin_of
from jostle._body.roles import arm
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, humanoid_of
from jostle._core.ik import Reach, reach
from jostle._core.skeleton import Pose, forward_kinematics, lineage, repeated
from jostle._core.topology import area_vectors
from jostle._motion.posture import arm_turns

_X, _Y, _Z = np.eye(3)
_MOST_WRIST_RAD = np.radians([100.0, 40.0])  # back or forward, and sideways
_FOREARM_ROLL = 0.5  # of the hand's, on a rig without our twist joints


@dataclass(frozen=True, eq=False)
class Puppet:
    body: Character
    """Skinned: a bare skeleton wears the mannequin."""
    roles: Mapping[str, int]
    height_m: float
    tpose: Pose
    """In the world."""
    skin: Skin
    points: Floats
    """(vertices, 3): the skin in the T-pose."""

    def at(self, role: str) -> Floats:
        """(3,): a joint in the T-pose."""
        return np.asarray(self.tpose.translations[self.roles[role]])

    def world(self, pose: Pose) -> Pose:
        return forward_kinematics(self.body.skeleton, pose)

    def turn_of(self, world: Pose, role: str) -> Floats:
        """(..., 4): how a joint has turned in the world since the T-pose."""
        joint = self.roles[role]
        return quat.multiply(
            world.rotations[..., joint, :], quat.inverse(self.tpose.rotations[joint])
        )

    def arm_m(self, side: str) -> float:
        """From shoulder to wrist."""
        return float(np.linalg.norm(self.at(f"{side}Hand") - self.at(f"{side}UpperArm")))


def puppet_of(character: Character) -> Puppet:
    humanoid, body = humanoid_of(character), with_skin(character)
    tpose, skin = forward_kinematics(body.skeleton, humanoid.tpose), skin_of(body)
    return Puppet(body, humanoid.roles, humanoid.height_m, tpose, skin, skin.posed(tpose))


def held_tpose(puppet: Puppet, frames: int) -> Pose:
    return repeated(humanoid_of(puppet.body).tpose, frames)


def with_turns(puppet: Puppet, pose: Pose, turns: Mapping[str, Floats]) -> Pose:
    """The poses with some joints turned so far from their T-pose. Absent roles are passed over."""
    rotations, tpose = pose.rotations.copy(), humanoid_of(puppet.body).tpose
    for role, turn in turns.items():
        if (joint := puppet.roles.get(role)) is not None:
            rotations[:, joint] = quat.multiply(tpose.rotations[joint], _own(puppet, joint, turn))
    return Pose(pose.translations, rotations)


def turned_in_world(puppet: Puppet, pose: Pose, role: str, turn: Floats) -> Pose:
    """The poses with one joint turned further, about the world's axes."""
    joint, rotations = puppet.roles[role], pose.rotations.copy()
    now = puppet.world(pose).rotations[:, joint]
    own = quat.multiply(quat.inverse(now), quat.multiply(turn, now))
    rotations[:, joint] = quat.multiply(rotations[:, joint], own)
    return Pose(pose.translations, rotations)


def shifted(puppet: Puppet, pose: Pose, by_m: Floats) -> Pose:
    """The poses with the hips, and all that hangs from them, moved in the world."""
    hips, translations = puppet.roles["hips"], pose.translations.copy()
    if (parent := puppet.body.skeleton.parents[hips]) >= 0:
        by_m = quat.rotate(quat.inverse(puppet.world(pose).rotations[:, parent]), by_m)
    translations[:, hips] += by_m
    return Pose(translations, pose.rotations)


def moved_whole(body: Character, pose: Pose, turn_deg: float, by_m: Floats) -> Pose:
    """The poses turned to the left about the world's upright axis, and then moved."""
    root = lineage(body.skeleton, humanoid_of(body).roles["hips"])[-1]
    turn = quat.about(_Y, turn_deg)
    translations, rotations = pose.translations.copy(), pose.rotations.copy()
    translations[:, root] = quat.rotate(turn, translations[:, root]) + by_m
    rotations[:, root] = quat.multiply(turn, rotations[:, root])
    return Pose(translations, rotations)


def scattered(
    puppet: Puppet, parts: Sequence[Part], count: int, worlds: Pose
) -> tuple[Floats, Floats]:
    """(frames, count, 3) points on some parts' skin, each riding on one joint, and their normals.
    They are spread by area, since a coarse mesh has wide gaps between its vertices."""
    triangles, random = puppet.skin.triangles, np.random.default_rng(0)
    corners = puppet.points[triangles]
    normals = area_vectors(puppet.points, triangles)
    areas = (
        np.linalg.norm(normals, axis=1) * np.isin(puppet.skin.parts[triangles], parts).all(axis=1)
        + 1e-30
    )
    chosen = random.choice(len(triangles), count, p=areas / areas.sum())
    spots = np.einsum("pc,pcx->px", random.dirichlet([1, 1, 1], count), corners[chosen])
    owners = puppet.skin.joints[triangles[chosen, 0]]
    turns = quat.multiply(worlds.rotations, quat.inverse(puppet.tpose.rotations))[:, owners]
    offsets = quat.rotate(turns, spots - puppet.tpose.translations[owners])
    return worlds.translations[:, owners] + offsets, quat.rotate(turns, quat.unit(normals[chosen]))


def with_angles(puppet: Puppet, pose: Pose, side: str, angles: Floats) -> Pose:
    """The poses with one arm and its fingers at the (frames, angles) of `posture`."""
    thumb = _X + _Z
    if {"leftThumbProximal", "leftThumbDistal"} <= puppet.roles.keys():
        thumb = puppet.at("leftThumbDistal") - puppet.at("leftThumbProximal")
    names, turns = arm_turns(side, angles, thumb)
    named = dict(zip(names, np.moveaxis(turns, -2, 0), strict=True))
    if f"{side}Shoulder" not in puppet.roles:
        named[f"{side}UpperArm"] = quat.multiply(named[f"{side}Shoulder"], named[f"{side}UpperArm"])
    return _rolled(puppet, pose, with_turns(puppet, pose, named), side)


def with_wrist(
    puppet: Puppet, pose: Pose, side: str, place: Floats, pole: Floats, turn: Floats
) -> Pose:
    """The poses with a wrist at a place, its elbow towards `pole` and its hand turned so far
    from the T-pose, all in the world. The hand turns no further than a loaded wrist bends."""
    hinge = -_Y if side == "left" else _Y
    solved = _reached(puppet, pose, arm(side)[1:], hinge, Pose(place, turn), pole)
    world = puppet.world(solved)
    forearm = quat.rotate(puppet.turn_of(world, f"{side}LowerArm"), _X)
    x, y, z = quat.rotate(quat.inverse(turn), forearm).T
    back = np.clip(np.arctan2(y, x), -_MOST_WRIST_RAD[0], _MOST_WRIST_RAD[0])
    aside = np.clip(np.arctan2(z, np.hypot(x, y)), -_MOST_WRIST_RAD[1], _MOST_WRIST_RAD[1])
    allowed = np.column_stack([np.cos(back), np.sin(back), np.tan(aside)])
    eased = quat.between(quat.rotate(turn, allowed), forearm)
    return _rolled(puppet, pose, turned_in_world(puppet, solved, f"{side}Hand", eased), side)


def within(offsets: Floats, length: float, easing: float) -> Floats:
    """(..., 3) offsets that never quite reach a length, so that a limb does not snap straight.
    Those that are short of it by `easing` times the length are left as they are."""
    size, soft = np.linalg.norm(offsets, axis=-1, keepdims=True), easing * length
    over = np.maximum(size - (length - soft), 0.0)
    return np.asarray(quat.unit(offsets) * (size - over + soft * np.tanh(over / soft)))


def _reached(
    puppet: Puppet, pose: Pose, roles: tuple[str, ...], hinge: Floats, end: Pose, pole: Floats
) -> Pose:
    upper, lower, last = (puppet.roles[role] for role in roles)
    own_hinge = quat.rotate(quat.inverse(puppet.tpose.rotations[upper]), hinge)
    rotation = quat.multiply(end.rotations, puppet.tpose.rotations[last])
    goal = Reach((upper, lower, last), own_hinge, end.translations, pole, rotation)
    solved = reach(puppet.body.skeleton, pose, goal).pose
    return Pose(solved.translations.copy(), solved.rotations)


def _own(puppet: Puppet, joint: int, turn: Floats) -> Floats:
    """A turn about the T-pose's axes, in a joint's own."""
    frame = puppet.tpose.rotations[joint]
    return quat.multiply(quat.inverse(frame), quat.multiply(turn, frame))


def _rolled(puppet: Puppet, before: Pose, after: Pose, side: str) -> Pose:
    """`after`, with the roll that its hand has gained shared along the forearm, so that the skin
    of the wrist is not wrung."""
    worlds = puppet.world(before), puppet.world(after)
    rolls = []
    for world in worlds:
        forearm, hand = (puppet.turn_of(world, role) for role in arm(side)[2:])
        x, _, _, w = quat.multiply(quat.inverse(forearm), hand).T
        roll = 2.0 * np.arctan2(np.where(w < 0, -x, x), np.abs(w))
        # Near a half turn there is no telling which way the hand went, so none of it is shared.
        rolls.append(roll * np.minimum(np.pi - np.abs(roll), 1.0))
    gained = rolls[1] - rolls[0]
    names, rotations = puppet.body.skeleton.names, after.rotations.copy()
    shares = {names.index(side + name): s for name, s in TWISTS.items() if side + name in names}
    for joint, share in (shares or {puppet.roles[f"{side}LowerArm"]: _FOREARM_ROLL}).items():
        roll = _own(puppet, joint, quat.from_rotvec(np.outer(share * gained, _X)))
        rotations[:, joint] = quat.multiply(rotations[:, joint], roll)
    rolled, wrist = Pose(after.translations, rotations), puppet.roles[f"{side}Hand"]
    undo = quat.inverse(puppet.world(rolled).rotations[:, wrist])
    rotations[:, wrist] = quat.multiply(
        rotations[:, wrist], quat.multiply(undo, worlds[1].rotations[:, wrist])
    )
    return rolled
