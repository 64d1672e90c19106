"""The evidence about one skeleton, gathered once: its tree, names, poses and skin."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from jostle._body.floor import spread_poses
from jostle._body.mapping.bind_pose import modelled_turns
from jostle._body.mapping.findings import ADDED
from jostle._body.mapping.geometry import length
from jostle._body.mapping.names import Hint, read_name
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.character import Character, body_meshes
from jostle._core.clip import Clip
from jostle._core.mesh import Mesh
from jostle._core.skeleton import Pose, Skeleton, lineage

_DEFORMING = re.compile("(^|[:|])DEF[-_]")
_SAMPLED_FRAMES = 96
_FEWEST_BONES = 5
_NARROWEST = 0.75
_MOST_VERTICES = 40_000  # a mesh; enough to find soles and fingertips within a millimetre


@dataclass(frozen=True, eq=False)
class Placed:
    """World transforms, for one pose or over frames."""

    positions: Floats
    """(..., joints, 3)."""
    turns: Floats
    """(..., joints, 3, 3)."""

    def __getitem__(self, frame: int) -> "Placed":
        return Placed(self.positions[frame], self.turns[frame])


@dataclass(frozen=True, eq=False)
class Figure:
    """Lengths are in the skeleton's own units."""

    skeleton: Skeleton
    children: tuple[tuple[int, ...], ...]
    below: Bools
    """(joints, joints): whether the second is the first or one of its descendants."""
    hints: tuple[Hint, ...]
    ends: Mapping[int, Floats]
    """Where leaf bones are stated to end, in their own frames."""
    flesh: Mapping[int, Floats]
    """The vertices that each joint weighs most on, in its own frame."""
    live: Bools
    """(joints,): false for branches that move no skin, or hold only helpers."""
    rest: Placed
    bind: Placed | None
    seen: Placed
    """Poses that the body really takes: frames of its take, or else its bind or rest pose."""
    moving: bool
    """Whether `seen` comes from a take."""

    @property
    def is_legless(self) -> bool:
        """Whether its legs are those that an upper body alone is given."""
        return ADDED["leftFoot"] in self.skeleton.names

    def span(self, a: int, b: int) -> float:
        """The distance between two joints in a typical pose."""
        typical = self.seen.positions[len(self.seen.positions) // 2]
        return length(typical[a] - typical[b])

    def path(self, ancestor: int, joint: int) -> list[int]:
        """The joints after `ancestor`, down to and with `joint`."""
        chain = lineage(self.skeleton, joint)
        return chain[: chain.index(ancestor)][::-1]

    def fork(self, *joints: int) -> int:
        """The lowest joint that is, or is above, all of these; -1 if they share no root."""
        return int(np.flatnonzero(self.below[:, joints].all(axis=1)).max(initial=-1))

    def has_skin(self, joint: int) -> bool:
        """Whether the joint, or one below it, has."""
        return bool(self.below[joint, list(self.flesh)].any())

    def branches(self, joint: int) -> list[int]:
        return [child for child in self.children[joint] if self.live[child]]


def gather(
    character: Character,
    ends: Mapping[int, Floats],
    take: Clip | None,
    known: Mapping[str, int],
    bind_turns: Mapping[int, Floats] | None = None,
) -> Figure:
    """Collect the evidence. Joints whose roles are `known` count as named after them.

    `bind_turns` are world rotations that stand in for a mesh's bind pose where there is no mesh.
    """
    skeleton = character.skeleton
    parents, bones = skeleton.parents.tolist(), carriers(character)
    children: list[list[int]] = [[] for _ in parents]
    # Only the rows of joints with children are filled, so a huge flat scene costs little memory.
    below = np.zeros((len(parents), len(parents)), dtype=bool)
    np.fill_diagonal(below, True)
    for joint in reversed(range(len(parents))):
        if parents[joint] >= 0:
            if bones[joint] == joint:
                children[parents[joint]].insert(0, joint)
            below[parents[joint], joint:] |= below[joint, joint:]
    hints = hints_of(character, known)

    meshes = body_meshes(character)
    skinned = [mesh for mesh in meshes if not mesh.rigid]
    live = weighted_joints(character)
    live = live if live.any() else np.array([not hint.helper for hint in hints])
    live |= [bool(hint.side) and any(map(hint.means, hint.bones)) for hint in hints]
    for joint in reversed(range(len(parents))):
        if live[joint] and parents[joint] >= 0:
            live[parents[joint]] = True

    rest = place(skeleton, skeleton.rest)
    stated = {joint: quat.to_matrix(turn) for joint, turn in (bind_turns or {}).items()}
    bound = modelled_turns(skeleton, skinned) or stated
    bind = _bind_pose(skeleton, bound, rest) if bound else None
    if take is None:
        still = bind or rest
        seen = Placed(still.positions[None], still.turns[None])
    else:
        seen = place(skeleton, spread_poses(skeleton, take, _SAMPLED_FRAMES))
    return Figure(
        skeleton,
        tuple(map(tuple, children)),
        below,
        hints,
        {joint: end for joint, end in ends.items() if length(end) > 0},
        _flesh(skeleton, meshes, bones),
        live,
        rest,
        bind,
        seen,
        take is not None,
    )


def place(skeleton: Skeleton, pose: Pose) -> Placed:
    return chained(skeleton, pose.translations, quat.to_matrix(pose.rotations))


def has_shoulders(figure: Figure, pose: Placed, left: int, right: int) -> bool:
    """Whether a pose has the upper arms about as far apart as the body mostly does."""
    usual = np.linalg.norm(figure.seen.positions[:, left] - figure.seen.positions[:, right], axis=1)
    return length(pose.positions[left] - pose.positions[right]) > _NARROWEST * float(usual.mean())


def skin_in(figure: Figure, pose: Placed, joints: Iterable[int]) -> Floats:
    """(vertices, 3): the skin of these joints in one pose."""
    fleshed = (joint for joint in joints if joint in figure.flesh)
    pieces = [figure.flesh[j] @ pose.turns[j].T + pose.positions[j] for j in fleshed]
    return np.concatenate(pieces) if pieces else np.empty((0, 3))


def chained(skeleton: Skeleton, offsets: Floats, local_turns: Floats) -> Placed:
    """Forward kinematics on matrices."""
    positions = np.array(np.moveaxis(offsets, -2, 0), dtype=float)[..., None]
    turns = np.array(np.moveaxis(local_turns, -3, 0), dtype=float, order="C")
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if parent >= 0:
            positions[joint] = positions[parent] + turns[parent] @ positions[joint]
            turns[joint] = turns[parent] @ turns[joint]
    return Placed(np.moveaxis(positions[..., 0], 0, -2), np.moveaxis(turns, 0, -3))


def unchained(skeleton: Skeleton, turns: Floats) -> Floats:
    """World turns (..., joints, 3, 3) to parent-relative ones."""
    local = np.swapaxes(turns[..., skeleton.parents, :, :], -1, -2) @ turns
    return np.where((skeleton.parents < 0)[:, None, None], turns, local)


def hints_of(character: Character, known: Mapping[str, int]) -> tuple[Hint, ...]:
    """What each joint's name says, or its role if that is `known`."""
    skeleton = character.skeleton
    hints = _with_held_props(skeleton, [read_name(name) for name in skeleton.names])
    # Rigify has three or four skeletons in one, and marks the one that moves the skin.
    marked = [_DEFORMING.search(name) is not None for name in skeleton.names]
    ends = [h for h, is_marked in zip(hints, marked, strict=True) if is_marked]
    if all(any(hint.means(bone) for hint in ends) for bone in ("Hand", "Foot")):
        skinned = weighted_joints(character)
        hints = [
            hint if marked[j] or skinned[j] else replace(hint, helper=True)
            for j, hint in enumerate(hints)
        ]
    for joint, bone in enumerate(carriers(character)):
        if bone != joint:
            hints[joint] = Hint(helper=True)
    for role, joint in known.items():
        hints[joint] = read_name(role)
    return tuple(hints)


def _with_held_props(skeleton: Skeleton, hints: list[Hint]) -> list[Hint]:
    """What hangs from a socket in a hand is a prop, unless it is named as part of the body."""
    hints, in_hand = list(hints), set()
    for joint, parent in enumerate(skeleton.parents.tolist()):
        hint = hints[joint]
        if parent in in_hand or (hint.side and hint.means("Hand")):
            in_hand.add(joint)
        if parent in in_hand and hints[parent].helper and not hint.bones:
            hints[joint] = replace(hint, helper=True)
    return hints


def weighted_joints(character: Character, *, pieces: bool = True) -> Bools:
    """(joints,): those that move some skin, or rigid `pieces` of the body.

    A mesh on too few joints to be a trunk and four limbs says nothing about which bones matter.
    """
    weighted, bones = np.zeros(len(character.skeleton), dtype=bool), carriers(character)
    for mesh in character.meshes:
        if not mesh.rigid:
            weighted[mesh.bind_joints[mesh.bones[mesh.weights > 0.01]]] = True
        elif pieces and mesh.piece:
            weighted[bones[mesh.bind_joints[0]]] = True
    return weighted & (weighted.sum() >= _FEWEST_BONES or not pieces)


def carriers(character: Character) -> list[int]:
    """Each joint itself, or the bone above it if it only holds a rigid mesh to that bone.

    Where meshes hang from one another there are no bones, and each node is a joint.
    """
    names, parents = character.skeleton.names, character.skeleton.parents.tolist()
    bones = list(range(len(parents)))
    nodes = {int(mesh.bind_joints[0]) for mesh in character.meshes if mesh.rigid}
    if not nodes:
        return bones
    listed = {j for mesh in character.meshes if not mesh.rigid for j in mesh.bind_joints.tolist()}

    def only_holds(node: int) -> bool:
        if node in listed or parents[node] < 0 or parents[node] in nodes:
            return False
        own, above = (read_name(names[joint]).bones for joint in (node, parents[node]))
        ends = own & {"Head", "Hand", "Foot", "Toes"}
        return not ends or not above or bool(ends & above)

    leaves = {node for node in nodes.difference(parents) if only_holds(node)}
    holding = {parents[node] for node in leaves}
    # Some exporters put a bone's meshes in a group, which is then all that the bone holds.
    groups = holding - {parent for joint, parent in enumerate(parents) if joint not in leaves}
    groups = {node for node in groups if only_holds(node) and parents[node] not in holding}
    counts = Counter(parents[node] for node in groups)
    for node in sorted(leaves | {node for node in groups if counts[parents[node]] == 1}):
        bones[node] = bones[parents[node]]
    return bones


def _flesh(skeleton: Skeleton, meshes: tuple[Mesh, ...], carrier: list[int]) -> dict[int, Floats]:
    pieces: dict[int, list[Floats]] = {}
    for mesh in meshes:
        some = slice(None, None, 1 + len(mesh.positions) // _MOST_VERTICES)
        slots = np.argmax(mesh.weights[some], axis=1)
        bones = mesh.bones[some][np.arange(len(slots)), slots]
        order = np.argsort(bones, kind="stable")
        used, firsts = np.unique(bones[order], return_index=True)
        groups = np.split(mesh.positions[some][order], firsts[1:])
        for bone, points in zip(used.tolist(), groups, strict=False):
            matrix = mesh.inverse_binds[bone]
            local = points @ matrix[:3, :3].T + matrix[:3, 3]
            joint = int(mesh.bind_joints[bone])
            while carrier[joint] != joint:
                node, joint = skeleton.rest[joint], int(skeleton.parents[joint])
                local = quat.rotate(node.rotations, local) + node.translations
            pieces.setdefault(joint, []).append(local)
    return {joint: np.concatenate(points) for joint, points in pieces.items()}


def _bind_pose(skeleton: Skeleton, bound: Mapping[int, Floats], rest: Placed) -> Placed:
    local = unchained(skeleton, rest.turns)
    turns, bound = rest.turns.copy(), dict(bound)
    # Whatever is above all bound joints turns with one of them.
    for joint, parent in reversed(list(enumerate(skeleton.parents.tolist()))):
        if joint in bound and parent >= 0 and bound.keys().isdisjoint(lineage(skeleton, parent)):
            bound[parent] = bound[joint] @ local[joint].T
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if joint in bound:
            turns[joint] = bound[joint]
        elif parent >= 0:
            turns[joint] = turns[parent] @ local[joint]
    return chained(skeleton, skeleton.rest.translations, unchained(skeleton, turns))
