"""A person's joints as plain places in the T-pose, and the skeleton that they make."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from jostle._body.mannequin import Shape
from jostle._body.mannequin.landmarks import HEIGHT, finger_line, mirror
from jostle._body.roles import FINGERS, PARENT, SIDES, SPINE, arm, finger, leg
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, Humanoid, humanoid_of
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, lineage

TIP = "Tip"
"""Ends the name of the joint that marks where a role's last bone ends."""
HAND_SHARE = float(finger_line("Middle", Shape())[3, 0]) / HEIGHT
"""The average hand, from wrist to fingertip, in body heights."""


@dataclass(frozen=True, eq=False)
class Joint:
    parent: str | None
    at_m: Floats
    """(3,): in the world, in the T-pose of `Humanoid`."""


Joints: TypeAlias = Mapping[str, Joint]
"""Parents first. A joint that has a role is named by it."""


def finger_roles(side: str) -> list[str]:
    return [role for name in FINGERS for role in finger(side, name)]


def kept_joints(character: Character) -> dict[str, int]:
    """The joints that shape a person, by their new names: the roles, and whatever else bends
    between hips, head and shoulders. Fingers count only where a hand has them all."""
    roles = humanoid_of(character).roles
    wanted = [*SPINE, *(role for side in SIDES for role in (*arm(side), *leg(side)))]
    if all(role in roles for side in SIDES for role in finger_roles(side)):
        wanted += [role for side in SIDES for role in finger_roles(side)]
    names = {roles[role]: role for role in wanted if role in roles}
    for end in ("head", "leftUpperArm", "rightUpperArm"):
        chain = lineage(character.skeleton, roles[end])
        for joint in chain[: chain.index(roles["hips"])]:
            names.setdefault(joint, f"link{sum(name not in PARENT for name in names.values()) + 1}")
    return {names[joint]: joint for joint in sorted(names)}


def joints_of(character: Character) -> dict[str, Joint]:
    humanoid, kept = humanoid_of(character), kept_joints(character)
    world = forward_kinematics(character.skeleton, humanoid.tpose)
    names = {joint: name for name, joint in kept.items()}
    joints = {}
    for name, joint in kept.items():
        above = (names[j] for j in lineage(character.skeleton, joint)[1:] if j in names)
        joints[name] = Joint(next(above, None), world.translations[joint])
    for role, tip in humanoid.tips.items():
        if role in kept and role.endswith("Distal"):
            end = joints[role].at_m + quat.rotate(world.rotations[kept[role]], tip)
            joints[role + TIP] = Joint(role, end)
    return joints


def hand_length_m(joints: Joints) -> float | None:
    """From the wrist to the tip of the middle finger, if the joints go that far."""
    ends = [(f"{side}Hand", f"{side}MiddleDistal{TIP}") for side in SIDES]
    if not all(tip in joints for _, tip in ends):
        return None
    return float(np.mean([np.linalg.norm(joints[a].at_m - joints[b].at_m) for a, b in ends]))


def with_hands(joints: Joints, length_m: float) -> dict[str, Joint]:
    """The joints with hands of this length: their own fingers, or else the mannequin's."""
    own_m, result = hand_length_m(joints), dict(joints)
    for side in SIDES:
        wrist = joints[f"{side}Hand"].at_m
        for name in FINGERS:
            chain = [f"{side}Hand", *finger(side, name), finger(side, name)[2] + TIP]
            if own_m and all(each in joints for each in chain):
                line = (np.array([joints[each].at_m for each in chain[1:]]) - wrist) / own_m
            else:
                line = finger_line(name, Shape()) * mirror(side) / (HAND_SHARE * HEIGHT)
            for parent, each, offset in zip(chain, chain[1:], line, strict=False):
                result.pop(each, None)
                result[each] = Joint(parent, wrist + length_m * offset)
    return result


def skeleton_of(name: str, joints: Joints, height_m: float) -> Character:
    """A bare humanoid at rest in its T-pose, in which no joint is rotated."""
    index = {joint: i for i, joint in enumerate(joints)}
    parents = np.array([index[each.parent] if each.parent else -1 for each in joints.values()])
    places = np.array([each.at_m for each in joints.values()])
    origins = np.where(parents[:, None] < 0, 0.0, places[parents])
    rest = Pose(places - origins, quat.identity(len(index)))
    roles = {role: index[role] for role in PARENT if role in index}
    tips = {role: rest.translations[index[role + TIP]] for role in roles if role + TIP in index}
    tips["head"] = np.array([0.0, height_m - places[index["head"], 1], 0.0])
    humanoid = Humanoid(roles, rest, height_m, tips)
    return Character(name, Skeleton(tuple(index), parents, rest), humanoid=humanoid)
