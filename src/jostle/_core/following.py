"""Joints that other joints drive: a second armature, IK targets, and VRM's node constraints."""

from collections.abc import Callable, Mapping, Sequence
from graphlib import TopologicalSorter

import numpy as np

from jostle._core import quat as quats
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character, Follower
from jostle._core.clip import Clip
from jostle._core.compiled import bound, realtime, routine
from jostle._core.joint_tracks import relative
from jostle._core.reposing import reposed
from jostle._core.skeleton import Pose, Skeleton, forward_kinematics, repeated
from jostle._core.vec import (
    NO_TURN,
    ZERO,
    Quat,
    Record,
    add,
    between,
    from_rotvec,
    inverse,
    length,
    multiply,
    normalised,
    put,
    quat,
    rotate,
    scale,
    sub,
    to_rotvec,
    twist_angle,
    unit,
    vec,
)

_FREE, _PLACE, _ROTATION, _ROLL, _AIM = range(5)
_KINDS = {"offset": _PLACE, "snap": _PLACE, "rotation": _ROTATION, "roll": _ROLL, "aim": _AIM}
_OWN, _LEADER = 0, 1
_TOGETHER = 0.02  # of the skeleton's size

_STEP = np.dtype(
    [
        ("joint", "i8"),
        ("kind", "i8"),
        ("parent", "i8"),  # this and the leader are earlier steps
        ("leader", "i8"),
        ("weight", "f8"),
        ("rest", "f8", (2, 4)),  # its own and its leader's; to be placed, its turn from the leader
        ("vector", "f8", (1, 3)),  # the axis, or its place in the leader's frame
        ("turn", "f8", (1, 4)),  # in the world
        ("at", "f8", (1, 3)),
    ],
    align=True,
)


def followed(character: Character, clip: Clip) -> Clip:
    """The clip with a track for each follower, in place of any that it had."""
    return with_followers(character.skeleton, _followers(character), clip)


def with_followers(skeleton: Skeleton, followers: Sequence[Follower], clip: Clip) -> Clip:
    if not followers:
        return clip
    steps = _steps(skeleton, followers)

    def follow(pose: Pose, _: slice) -> None:
        _follow(steps, pose.rotations, pose.translations)

    driven = steps["joint"][steps["kind"] != _FREE]
    return reposed(skeleton, clip, follow, driven, steps["joint"][steps["kind"] == _PLACE])


def following_pose(skeleton: Skeleton, followers: Sequence[Follower], pose: Pose) -> Pose:
    """One pose with its followers in their places."""
    frame = repeated(pose, 1)
    _follow(_steps(skeleton, followers), frame.rotations, frame.translations)
    return frame[0]


def follow_step(character: Character, pose: Pose) -> Callable[[], object] | None:
    """What puts the followers of one pose in their places, in its own arrays."""
    if not (followers := _followers(character)):
        return None
    steps = _steps(character.skeleton, followers)
    return bound(_follow, steps, pose.rotations[None], pose.translations[None])


def follower_joints(character: Character) -> Ints:
    return np.array(list(_by_joint(character.skeleton, _followers(character))), dtype=np.int64)


def carriers_of(skeleton: Skeleton, followers: Sequence[Follower]) -> dict[int, int]:
    """Each follower, and the bone that it goes along with.

    For a constraint that is one which starts where it does and turns as it does, or its parent.
    """
    if not followers:
        return {}
    at, carriers = forward_kinematics(skeleton, skeleton.rest).translations, {}
    reach = _TOGETHER * np.ptp(at, axis=0).max()
    for joint, (leader, follower) in _by_joint(skeleton, followers).items():
        bone = int(skeleton.parents[leader]) if follower.kind == "aim" else leader
        is_along = follower.kind != "roll" and np.linalg.norm(at[joint] - at[bone]) < reach
        is_along = _KINDS[follower.kind] == _PLACE or (is_along and follower.weight > 0.5)
        carriers[joint] = bone if is_along else int(skeleton.parents[joint])
    return carriers


def inherited(character: Character, own: Mapping[int, int], default: int) -> Ints:
    """(joints,): each joint's `own` value, or else that of its parent or its carrier."""
    carriers, values = character.skeleton.parents.tolist(), {-1: default, **own}
    for joint, carrier in carriers_of(character.skeleton, _followers(character)).items():
        carriers[joint] = carrier
    for joint in range(len(carriers)):
        chain = [joint]
        while chain[-1] not in values:
            chain.append(carriers[chain[-1]])
        values |= dict.fromkeys(chain, values[chain[-1]])
    return np.array([values[joint] for joint in range(len(carriers))], dtype=np.int64)


def carried_by(character: Character, joint: int) -> Bools:
    """(joints,): its subtree, and all that follows a joint of that."""
    return inherited(character, {joint: 1}, 0) > 0


def dependencies(skeleton: Skeleton, followers: Sequence[Follower]) -> dict[int, list[int]]:
    """The followers and all that they hang on, each with the joints to be posed before it."""
    leaders = {joint: leader for joint, (leader, _) in _by_joint(skeleton, followers).items()}
    needs: dict[int, list[int]] = {}
    waiting = list(leaders)
    while waiting:
        if (joint := waiting.pop()) not in needs:
            needs[joint] = [
                j for j in (int(skeleton.parents[joint]), leaders.get(joint, -1)) if j >= 0
            ]
            waiting += needs[joint]
    return needs


def _followers(character: Character) -> tuple[Follower, ...]:
    return character.humanoid.followers if character.humanoid else ()


def _by_joint(skeleton: Skeleton, followers: Sequence[Follower]) -> dict[int, tuple[int, Follower]]:
    joints = {name: joint for joint, name in enumerate(skeleton.names)} if followers else {}
    own = ((joints[each.joint], each) for each in followers if each.joint in joints)
    led = (
        (j, joints.get(e.leader, -1) if e.leader else int(skeleton.parents[j]), e) for j, e in own
    )
    return {joint: (leader, each) for joint, leader, each in led if leader >= 0}


def _steps(skeleton: Skeleton, followers: Sequence[Follower]) -> Record:
    order = list(TopologicalSorter(dependencies(skeleton, followers)).static_order())
    place, steps = np.full(len(skeleton) + 1, -1), np.zeros(len(order), _STEP)
    place[order] = np.arange(len(order))
    steps["joint"], steps["parent"] = order, place[skeleton.parents[order]]
    listed = _by_joint(skeleton, followers)
    joints, leaders = np.array([(j, listed[j][0]) for j in listed], np.int64).reshape(-1, 2).T
    world = forward_kinematics(skeleton, skeleton.rest)
    offsets = relative(world[leaders], world[joints])
    for k, (joint, (leader, follower)) in enumerate(listed.items()):
        step = steps[place[joint]]
        step["kind"], step["leader"] = _KINDS[follower.kind], place[leader]
        step["weight"], step["vector"] = follower.weight, follower.axis
        step["rest"] = skeleton.rest.rotations[[joint, leader]]
        if follower.kind == "offset":
            step["rest"], step["vector"] = offsets.rotations[k], offsets.translations[k]
        elif follower.kind == "snap":
            step["rest"], step["vector"] = quats.IDENTITY, 0.0
    return steps


@routine
def _constrained(step: Record, leader: Record, led: Quat, above: Quat, at: Record) -> Quat:
    """What VRMC_node_constraint 1.0 adds to a joint's rest. `led` is its leader's own rotation."""
    rest, axis = quat(step.rest, _OWN), vec(step.vector, 0)
    if step.kind == _AIM:
        way = rotate(inverse(multiply(above, rest)), sub(vec(leader.at, 0), at))
        whole = to_rotvec(between(axis, unit(way))) if length(way) > 1e-9 else ZERO
    elif step.kind == _ROLL:
        in_parent = multiply(led, inverse(quat(step.rest, _LEADER)))
        whole = scale(axis, twist_angle(in_parent, rotate(rest, axis)))
    else:
        whole = to_rotvec(multiply(inverse(quat(step.rest, _LEADER)), led))
    return from_rotvec(scale(whole, step.weight))


@realtime
def _follow(steps: Record, rotations: Floats, translations: Floats) -> None:
    """Set the followers of (frames, joints) poses."""
    for frame in range(len(rotations)):
        turns, places = rotations[frame], translations[frame]
        for k in range(len(steps)):
            step, above, origin = steps[k], NO_TURN, ZERO
            leader = steps[step.leader]
            if step.parent >= 0:
                above, origin = quat(steps[step.parent].turn, 0), vec(steps[step.parent].at, 0)
            if step.kind == _PLACE:
                at = add(vec(leader.at, 0), rotate(quat(leader.turn, 0), vec(step.vector, 0)))
                turn = multiply(quat(leader.turn, 0), quat(step.rest, _OWN))
                put(places, step.joint, rotate(inverse(above), sub(at, origin)))
                put(turns, step.joint, normalised(multiply(inverse(above), turn)))
            at = add(origin, rotate(above, vec(places, step.joint)))
            if step.kind > _PLACE:
                turn = _constrained(step, leader, quat(turns, leader.joint), above, at)
                put(turns, step.joint, multiply(quat(step.rest, _OWN), turn))
            put(step.at, 0, at)
            put(step.turn, 0, multiply(above, quat(turns, step.joint)))
