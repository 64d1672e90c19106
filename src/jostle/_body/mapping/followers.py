"""Finding the joints that must go along with the body though they do not hang from it."""

import re
from dataclasses import replace
from functools import cache, partial

import numpy as np

from jostle._body.mapping.evidence import weighted_joints
from jostle._body.mapping.names import plain_name, read_name, words_of
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.character import Character, Follower, humanoid_of
from jostle._core.following import carriers_of, following_pose
from jostle._core.mesh import Mesh
from jostle._core.skeleton import forward_kinematics, lineage, subtree
from jostle._core.skinning import bone_matrices

# Our own limits, in body heights.
_ON_IT = 0.005
_NEAR = 0.05
_NUMBERED = re.compile(r"[._]\d+$")
_UNREAL = re.compile(r"ik_(foot|hand)_(l|r|gun)")
_UNREAL_ROOTS = ("ik_foot_root", "ik_hand_root")
_REACHED = ("Hand", "Foot", "Toes", "LowerArm", "LowerLeg")


def found_followers(character: Character) -> tuple[Follower, ...]:
    """The bones of a second armature, and IK targets. It may already have some, which are kept."""
    skeleton, humanoid = character.skeleton, humanoid_of(character)
    names = skeleton.names
    body = {j for joint in humanoid.roles.values() for j in lineage(skeleton, joint)}
    stated = {name for each in humanoid.followers for name in (each.joint, each.leader)}
    taken = {j for joint in map(names.index, stated) for j in lineage(skeleton, joint)}
    free = [joint for joint in range(len(names)) if joint not in body and joint not in taken]
    if not free:
        return humanoid.followers
    at = forward_kinematics(skeleton, skeleton.rest).translations / humanoid.height_m
    twins = _twins(character, at, free, body)
    targets = (_ik_target(character, at, joint) for joint in free if joint not in twins)
    return (*humanoid.followers, *_as_followers(character, at, twins), *filter(None, targets))


def on_carriers(character: Character, followers: tuple[Follower, ...]) -> Character:
    """With the followers' skin bound to the bones that they go with. Itself if they have none."""
    skeleton = character.skeleton
    leaders = np.arange(len(skeleton))
    for joint, carrier in sorted(carriers_of(skeleton, followers).items()):
        leaders[subtree(skeleton, joint)] = joint if carrier < 0 else leaders[carrier]
    is_led = leaders != np.arange(len(skeleton))
    if not is_led.any() or not any(
        is_led[m.bind_joints][m.bones[m.weights > 0]].any() for m in character.meshes
    ):
        return character
    rest = forward_kinematics(skeleton, following_pose(skeleton, followers, skeleton.rest))

    def rebound(mesh: Mesh) -> Mesh:
        joints, to_world = leaders[mesh.bind_joints], bone_matrices(mesh, rest)
        to_world[:, :, 3] -= rest.translations[joints]
        binds = mesh.inverse_binds.copy()
        binds[:, :3] = quat.to_matrix(quat.inverse(rest.rotations[joints])) @ to_world
        return replace(mesh, bind_joints=joints, inverse_binds=binds)

    return replace(character, meshes=tuple(map(rebound, character.meshes)))


def _twins(character: Character, at: Floats, free: list[int], body: set[int]) -> dict[int, int]:
    """Each joint that repeats one of the body's, by its name or else by its place, and that one."""
    skeleton, roles = character.skeleton, humanoid_of(character).roles
    inside, names = subtree(skeleton, roles["hips"]), [plain_name(n) for n in skeleton.names]
    whole: dict[str, list[int]] = {}
    stems: dict[str, list[int]] = {}
    for joint in np.flatnonzero(inside).tolist():
        whole.setdefault(names[joint], []).append(joint)
        stems.setdefault(_NUMBERED.sub("", names[joint]), []).append(joint)
    bones, starts = np.array(sorted(j for j in body if inside[j])), set(roles.values())
    has_skin = cache(lambda: weighted_joints(character))

    def bone_of(joint: int) -> int:
        return next(j for j in lineage(skeleton, joint) if j in starts)

    twins: dict[int, int] = {}
    for joint in free:
        name = names[joint]  # either of the two may be the one that was numbered
        namesakes = [
            *stems.get(name, ()),
            *whole.get(name, ()),
            *whole.get(_NUMBERED.sub("", name), ()),
        ]
        if inside[joint]:  # a copy may hang inside the body, as do twist bones with like names
            namesakes = [j for j in namesakes if j in body and bone_of(j) != bone_of(joint)]
        is_below = not inside[joint] and not twins.keys().isdisjoint(lineage(skeleton, joint))
        reach = np.inf if is_below else _ON_IT if inside[joint] else _NEAR
        leader = min(namesakes, key=partial(_gap, at, joint), default=None)
        if leader is not None and _gap(at, joint, leader) < reach:
            twins[joint] = leader
        elif not inside[joint]:
            on_it = bones[np.linalg.norm(at[bones] - at[joint], axis=1) < _ON_IT]
            if len(on_it) and has_skin()[joint]:
                twins[joint] = int(on_it[-1])
    return twins


def _as_followers(character: Character, at: Floats, twins: dict[int, int]) -> list[Follower]:
    """A copy that was left in another pose has the same bones, only turned, and snaps to them."""
    skeleton, height_m = character.skeleton, humanoid_of(character).height_m
    names, parents, moves = skeleton.names, skeleton.parents, skeleton.rest.translations / height_m
    tops = {joint: [j for j in lineage(skeleton, joint) if j in twins][-1] for joint in twins}
    apart = {joint for joint, leader in twins.items() if _gap(at, joint, leader) > _ON_IT}
    unlike = {
        tops[joint]
        for joint, leader in twins.items()
        if twins.get(parents[joint]) == parents[leader] and _gap(moves, joint, leader) > _ON_IT
    }
    posed = {tops[joint] for joint in apart} - unlike - apart
    return [
        Follower(names[joint], names[leader], "snap" if tops[joint] in posed else "offset")
        for joint, leader in twins.items()
    ]


def _gap(points: Floats, a: int, b: int) -> float:
    return float(np.linalg.norm(points[a] - points[b]))


def _ik_target(character: Character, at: Floats, joint: int) -> Follower | None:
    """It goes with the hand or foot that it lies on, or else with the bone that it is named for."""
    skeleton, roles = character.skeleton, humanoid_of(character).roles
    name = skeleton.names[joint]
    if "ik" not in words_of(name) or (hint := read_name(name)).end:
        return None
    if plain_name(name) in _UNREAL_ROOTS:
        return Follower(name, "", "offset")
    unreal = _UNREAL.fullmatch(plain_name(name))
    side = "right" if unreal and unreal[2] == "gun" else hint.side
    sides = [side] if side else SIDES
    ends = [roles[s + bone] for bone in _REACHED[:3] for s in sides if s + bone in roles]
    meant = [roles.get(f"{side}{bone}") for bone in _REACHED if bone in hint.bones]
    leader = next((end for end in ends if _gap(at, joint, end) < _ON_IT), next(iter(meant), None))
    if leader is None or leader in lineage(skeleton, joint):
        return None
    # Unreal's are copies of the hand or foot, wherever the rest pose has left them.
    is_astray = unreal and _gap(at, joint, leader) > _ON_IT
    return Follower(name, skeleton.names[leader], "snap" if is_astray else "offset")
