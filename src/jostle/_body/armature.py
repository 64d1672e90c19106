"""Every humanoid as the same numbered slots, for compiled code.

A slot is a frame that is unrotated in the T-pose, so a slot's rotation means the same on every
rig. The first `ROLE_SLOTS` are the roles; one that a rig lacks is *virtual* and rides its parent.
The rest are what only some rigs have: further spine bones, and the bones that carry a limb's
skin and take a share of its twist. Lengths are in body heights.
"""

from dataclasses import dataclass

import numpy as np

from jostle._body import roles
from jostle._body.stoop import erect
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character, body_meshes, humanoid_of
from jostle._core.errors import JostleError
from jostle._core.following import inherited
from jostle._core.skeleton import Pose, forward_kinematics, lineage, subtree
from jostle._core.skinning import skin
from jostle._core.vec import Record

ROLES = (
    *roles.SPINE,
    *(role for side in roles.SIDES for role in roles.leg(side)),
    *(role for side in roles.SIDES for role in roles.arm(side)),
    *(role for s in roles.SIDES for name in roles.FINGERS for role in roles.finger(s, name)),
)
ROLE_SLOTS = len(ROLES)
MAX_SLOTS = 128

HIPS, SPINE, CHEST, UPPER_CHEST, NECK, HEAD = range(6)
# The left side's slots; the right side's are `LIMB` further on, or `HAND_SLOTS` for fingers.
THIGH, SHIN, FOOT, TOES = range(6, 10)
COLLAR, UPPER_ARM, FOREARM, HAND = range(14, 18)
FINGERS = 22
LIMB = 4
HAND_SLOTS = 15

LIMB_BONES = (THIGH, SHIN, THIGH + LIMB, SHIN + LIMB, UPPER_ARM, FOREARM, 19, 20)
"""Each ends at the next slot. Upper bones are at even places."""

ARMATURE = np.dtype(
    [
        ("count", "i8"),
        ("order", "i8", MAX_SLOTS),  # parents first
        ("parent", "i8", MAX_SLOTS),
        ("depth", "i8", MAX_SLOTS),
        ("real", "u1", MAX_SLOTS),
        ("offset", "f8", (MAX_SLOTS, 3)),  # from the parent, in its frame
        ("direction", "f8", (MAX_SLOTS, 3)),  # of the bone, or the axis of a twist slot
        ("twist_of", "i8", MAX_SLOTS),  # place in LIMB_BONES, or -1
        ("twist_share", "f8", MAX_SLOTS),  # of that bone's twist, beyond its parent's share
    ],
    align=True,
)

POSE = np.dtype(
    [
        ("at", "f8", (MAX_SLOTS, 3)),  # world
        ("turn", "f8", (MAX_SLOTS, 4)),  # world
        ("local", "f8", (MAX_SLOTS, 4)),
    ],
    align=True,
)


@dataclass(frozen=True, eq=False)
class Armature:
    """A character's slots, and how they relate to its joints."""

    record: Record
    joints: Ints
    """(slots,): the joint where each slot sits; a virtual slot has its parent's."""
    slots: Ints
    """(joints,): the slot that carries each joint, or -1 for one that the hips do not."""
    tpose: Pose
    """The joints' world transforms in the T-pose, in metres."""
    height_m: float
    erect: Pose
    """The same with a stooped trunk straightened; for an upright body, `tpose` itself."""

    @property
    def positions(self) -> Floats:
        """(slots, 3) in the T-pose, in body heights."""
        return self.tpose.translations[self.joints] / self.height_m


def armature_of(character: Character) -> Armature:
    humanoid, skeleton = humanoid_of(character), character.skeleton
    tpose = forward_kinematics(skeleton, humanoid.tpose)
    joints = [humanoid.roles.get(role, -1) for role in ROLES]
    real = [joint >= 0 for joint in joints]
    trunk = lineage(skeleton, joints[HEAD])
    joints += [joint for joint in trunk[: trunk.index(joints[HIPS])] if joint not in joints]
    frames = {joint: slot for slot, joint in enumerate(joints) if joint >= 0}
    parents = [
        _nearest(character, frames, joint) if joint >= 0 else ROLES.index(str(roles.PARENT[role]))
        for joint, role in zip(joints, [*ROLES, *[""] * len(joints)], strict=False)
    ]
    for slot in range(ROLE_SLOTS):
        joints[slot] = joints[slot] if real[slot] else joints[parents[slot]]

    twists = _twist_bones(character, tpose, joints)
    if len(joints) + len(twists) > MAX_SLOTS:
        raise JostleError(
            f"{character.name}: it has {len(joints) + len(twists) - ROLE_SLOTS} extra spine and "
            f"twist bones, and {MAX_SLOTS - ROLE_SLOTS} is the limit; merge some and export again"
        )
    record = np.zeros(1, ARMATURE)[0]
    record["twist_of"][:] = -1
    carriers, shares = dict(frames), dict.fromkeys(LIMB_BONES, 0.0)
    for bone, joint, share, axis in twists:
        slot, own = len(joints), LIMB_BONES[bone]
        parents.append(own if joint == joints[own] else _nearest(character, carriers, joint))
        joints.append(joint)
        carriers[joint], shares[slot] = slot, share
        record["twist_of"][slot] = bone
        record["twist_share"][slot] = share - shares.get(parents[slot], 0.0)
        record["direction"][slot] = axis

    count = record["count"] = len(joints)
    at = tpose.translations[joints] / humanoid.height_m
    record["parent"][:count] = parents
    record["depth"][:count] = [_depth(parents, slot) for slot in range(count)]
    record["order"][:count] = np.argsort(record["depth"][:count], kind="stable")
    record["real"][:count] = real + [True] * (count - ROLE_SLOTS)
    record["offset"][1:count] = at[1:] - at[parents[1:]]
    record["direction"][:ROLE_SLOTS] = _directions(character, tpose, joints, real)
    slots = inherited(character, carriers, -1)
    upright = erect(skeleton, humanoid.roles, tpose)
    return Armature(record, np.array(joints), slots, tpose, humanoid.height_m, upright)


def _nearest(character: Character, slots: dict[int, int], joint: int) -> int:
    """The slot of the joint's nearest ancestor that has one."""
    return next((slots[j] for j in lineage(character.skeleton, joint)[1:] if j in slots), -1)


def _depth(parents: list[int], slot: int) -> int:
    return 0 if slot < 0 else 1 + _depth(parents, parents[slot])


def _directions(character: Character, tpose: Pose, joints: list[int], real: list[bool]) -> Floats:
    """(role slots, 3): where limb and finger bones point in the T-pose."""
    tips, at = humanoid_of(character).tips, tpose.translations
    directions = np.zeros((ROLE_SLOTS, 3))
    for slot in LIMB_BONES:
        directions[slot] = quat.unit(at[joints[slot + 1]] - at[joints[slot]])
    for slot in range(FINGERS, ROLE_SLOTS):
        side, phalanx = (slot - FINGERS) // HAND_SLOTS, (slot - FINGERS) % 3
        reach = directions[slot - 1] if phalanx else directions[FOREARM + LIMB * side]
        if real[slot] and phalanx < 2 and real[slot + 1]:
            reach = at[joints[slot + 1]] - at[joints[slot]]
        elif real[slot] and ROLES[slot] in tips:
            reach = quat.rotate(tpose.rotations[joints[slot]], tips[ROLES[slot]])
        directions[slot] = quat.unit(reach)
    return directions


def _twist_bones(
    character: Character, tpose: Pose, joints: list[int]
) -> list[tuple[int, int, float, Floats]]:
    """(limb bone, joint, share of the twist, axis) of every joint along a limb, parents first.

    A joint's share follows where its skin lies. A lower bone takes up the twist of the hand or
    foot as it nears them; an upper bone gives back its own twist as it nears the trunk.
    """
    skeleton, at = character.skeleton, tpose.translations
    centres = _skin_centres(character, tpose)
    found = []
    for bone, slot in enumerate(LIMB_BONES):
        start, end = joints[slot], joints[slot + 1]
        span = at[end] - at[start]
        chain, reach = set(lineage(skeleton, end)), float(np.linalg.norm(span))
        members, places = [], []
        for joint in np.flatnonzero(subtree(skeleton, start) & ~subtree(skeleton, end)).tolist():
            off_axis = np.linalg.norm(quat.cross(at[joint] - at[start], span)) / reach**2
            carries = np.isfinite(centres[joint, 0])
            centre = centres[joint] if carries else at[joint]
            rings_limb = np.linalg.norm(quat.cross(centre - at[start], span)) / reach**2 < 0.12
            if joint in chain or (off_axis < 0.05 and carries and rings_limb):
                members.append(joint)
                places.append(float(np.clip((centre - at[start]) @ span / reach**2, 0.0, 1.0)))
        for joint, place in zip(members, places, strict=True):
            if bone % 2 == 0:
                share = place - max(places)
            elif len(members) == 1:
                share = 0.5 if slot > COLLAR else 0.0
            else:
                share = place - 0.5 * min(places)
            # Turning about the line to the bone's end leaves the end where it was.
            to_end = at[end] - at[joint]
            exact = joint in chain and np.linalg.norm(to_end) > 0.05 * reach
            found.append((bone, joint, share, quat.unit(to_end if exact else span)))
    return found


def _skin_centres(character: Character, tpose: Pose) -> Floats:
    """(joints, 3): the middle of the skin that each joint carries; NaN where it carries none."""
    count = len(character.skeleton)
    sums = np.zeros((count, 4))
    for mesh in body_meshes(character):
        owners = mesh.bind_joints[mesh.bones].ravel()
        points = np.column_stack([skin(mesh, tpose), np.ones(len(mesh.positions))])
        for axis in range(4):
            sums[:, axis] += np.bincount(owners, (mesh.weights * points[:, [axis]]).ravel(), count)
    return np.asarray(sums[:, :3] / np.where(sums[:, 3:] > 1e-3, sums[:, 3:], np.nan))
