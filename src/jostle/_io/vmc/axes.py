"""Between a character's joints and the bones of the same avatar in a VMC application.

The protocol sends each bone's own local transform, so the numbers depend on the bone's axes.
Normalised bones, which VRM 0.x has, are all unturned in the T-pose. Raw bones keep the axes and
the parent nodes of their file, and are what the specification's VRM 1.0 samples exchange.
"""

from dataclasses import dataclass

import numpy as np

from jostle._core import quat as quats
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.compiled import realtime, routine
from jostle._core.skeleton import Pose, forward_kinematics, lineage
from jostle._core.vec import (
    NO_TURN,
    Quat,
    Record,
    Vec,
    add,
    inverse,
    multiply,
    normalised,
    put,
    quat,
    rotate,
    scale,
    sub,
    vec,
)
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.gltf.vrm import VRM_0, VRM_1
from jostle._io.origin import format_name
from jostle._io.vmc.bones import HIPS, MIRROR, ROLES, ROOT, ROW, ROWS, blank_table, role_above

# Unity mirrors a VRM 0.x in Z and everything else in X, and the two differ by this.
_HALF_TURN = np.array([0.0, 1.0, 0.0, 0.0])

_LINKS = np.dtype(
    [
        ("joint", "i8", ROWS),  # or -1
        ("above", "i8", ROWS),  # the row of the bone that it is sent relative to, or the root's
        ("carrier", "i8", ROWS),  # that of the nearest bone above it in the character's own tree
        ("at_ease", "f8", (ROWS, 7)),
        ("joint_from_bone", "f8", (ROWS, 4)),
        # The node that a bone hangs from, in the frame of the bone above.
        ("node_at", "f8", (ROWS, 3)),
        ("node_turn", "f8", (ROWS, 4)),
        ("metres_per_unit", "f8", ROWS),
        ("parent_from_carrier", "f8", (ROWS, 4)),  # for the hips, from the world
        ("hips_parent_at", "f8", (1, 3)),
    ],
    align=True,
)


@dataclass(frozen=True, eq=False)
class Axes:
    """How one character's poses are written as tables."""

    is_raw: bool
    present: Bools
    """(rows,): the bones that it has."""
    joints: Ints
    """(rows,): each bone's joint, or -1."""
    parents: Ints
    reference: Pose
    """Where the joints that are no bones stay."""
    links: Record

    @property
    def at_ease(self) -> Floats:
        """The reference pose as a table."""
        return np.asarray(self.links["at_ease"][0])


def is_vrm(character: Character) -> bool:
    return format_name(character) in (VRM_0, VRM_1)


def axes_of(character: Character, *, raw: bool) -> Axes:
    skeleton, humanoid = character.skeleton, humanoid_of(character)
    reference = skeleton.rest if raw or is_vrm(character) else humanoid.tpose
    world = forward_kinematics(skeleton, reference)
    # Joint -1 stands for the world.
    at = np.vstack([world.translations, np.zeros(3)])
    turns = np.vstack([world.rotations, quats.IDENTITY])
    own = quats.identity(len(turns)) if raw else quats.inverse(turns)
    if raw and format_name(character) == VRM_0:
        own[:-1] = _HALF_TURN
    frames = quats.multiply(turns, own)

    joints = np.array([*(humanoid.roles.get(role, -1) for role in ROLES), -1])
    row_of = {joint: row for row, joint in enumerate(joints.tolist()) if joint >= 0}
    carriers = [
        next((row_of[each] for each in lineage(skeleton, joint)[1:] if each in row_of), ROOT)
        for joint in joints.tolist()
    ]
    # A rig may hang its legs from the spine or its arms from the neck, and a humanoid does not.
    usual = [role_above(role, humanoid.roles) for role in ROLES]
    above = carriers if raw else [*(ROOT if role is None else ROW[role] for role in usual), ROOT]
    parents, uppers = skeleton.parents[joints], joints[above]
    nodes = parents if raw else uppers
    undo = quats.inverse(frames[uppers])

    links = np.zeros(1, _LINKS)
    links["joint"], links["above"], links["joint_from_bone"] = joints, above, own[joints]
    links["node_at"] = quats.rotate(undo, at[nodes] - at[uppers])
    links["node_turn"] = quats.multiply(undo, frames[nodes])
    links["metres_per_unit"] = _node_units(character, joints) if raw else 1.0
    links["carrier"] = carriers
    carrying = frames[joints[carriers]]
    links["parent_from_carrier"] = quats.multiply(quats.inverse(turns[parents]), carrying)
    links["hips_parent_at"] = at[parents[HIPS]]
    parent_joints = np.array(skeleton.parents, dtype=np.int64)
    axes = Axes(raw, joints >= 0, joints, parent_joints, reference, links)
    links["at_ease"] = table_of(axes, reference)
    return axes


def table_of(axes: Axes, pose: Pose, root: Floats | None = None) -> Floats:
    """One pose as a table. The hips are given relative to `root`, a row that is kept as it is."""
    table = blank_table()
    if root is not None:
        table[ROOT] = root
    at, turns = np.array(pose.translations, float), np.array(pose.rotations, float)
    _encode(axes.links, axes.parents, at, turns, table)
    return table


def pose_of(axes: Axes, table: Floats, known: Bools) -> Pose:
    """The pose that the `known` rows give. Only the hips' position counts: bones are rigid."""
    reference = axes.reference
    pose = Pose(np.array(reference.translations, float), np.array(reference.rotations, float))
    _decode(axes.links, table, known, np.zeros((ROWS, 4)), pose.translations, pose.rotations)
    return pose


def metres_of(table: Floats) -> Floats:
    """(rows, 3): a table's positions in our axes."""
    return np.asarray(table[:, :3] * MIRROR[:3])


def _node_units(character: Character, joints: Ints) -> Floats:
    """The length of a unit in each joint's parent node, whose scale our skeleton has folded in."""
    origin, units = character._origin, np.ones(len(joints))
    if isinstance(origin, GltfOrigin):
        filed = {name: joint for joint, name in enumerate(origin.rig.skeleton.names)}
        for row, joint in enumerate(joints.tolist()):
            if joint >= 0 and (node := filed.get(character.skeleton.names[joint])) is not None:
                volume = abs(np.linalg.det(origin.rig.parent_stretch(node)))
                units[row] = origin.metres_per_unit * np.cbrt(volume) or 1.0
    return units


@routine
def _row(table: Floats, row: int) -> tuple[Vec, Quat]:
    turn = normalised((table[row, 3], -table[row, 4], -table[row, 5], table[row, 6]))
    return (-table[row, 0], table[row, 1], table[row, 2]), turn


@routine
def to_world(parents: Ints, at: Floats, turns: Floats) -> None:
    """Turn a local pose into a world pose, in place."""
    for joint in range(len(parents)):
        parent = parents[joint]
        if parent >= 0:
            put(at, joint, add(vec(at, parent), rotate(quat(turns, parent), vec(at, joint))))
            put(turns, joint, multiply(quat(turns, parent), quat(turns, joint)))


@realtime
def _encode(all_links: Record, parents: Ints, at: Floats, turns: Floats, table: Floats) -> None:
    """Fill the table's bones from a local pose, which is turned into a world pose on the way."""
    links = all_links[0]
    to_world(parents, at, turns)
    for row in range(ROOT):
        joint, above = links.joint[row], links.above[row]
        if joint < 0:
            continue
        origin, frame = _row(table, ROOT)
        if above != ROOT:
            origin = vec(at, links.joint[above])
            frame = multiply(quat(turns, links.joint[above]), quat(links.joint_from_bone, above))
        origin = add(origin, rotate(frame, vec(links.node_at, row)))
        undo = inverse(multiply(frame, quat(links.node_turn, row)))
        p = scale(rotate(undo, sub(vec(at, joint), origin)), 1.0 / links.metres_per_unit[row])
        q = multiply(undo, multiply(quat(turns, joint), quat(links.joint_from_bone, row)))
        q = normalised(q)
        table[row, 0], table[row, 1], table[row, 2] = -p[0], p[1], p[2]
        table[row, 3], table[row, 4], table[row, 5], table[row, 6] = q[0], -q[1], -q[2], q[3]


@realtime
def _decode(
    all_links: Record, table: Floats, known: Bools, frames: Floats, at: Floats, turns: Floats
) -> None:
    """Fill a local pose from the table, by way of each bone's world rotation in `frames`."""
    links = all_links[0]
    root_at, root_turn = _row(table, ROOT)
    put(frames, ROOT, root_turn)
    for row in range(ROOT):
        if links.joint[row] < 0:
            continue
        place, turn = _row(table, row) if known[row] else _row(links.at_ease, row)
        node_turn = quat(links.node_turn, row)
        put(frames, row, multiply(quat(frames, links.above[row]), multiply(node_turn, turn)))
        if row == HIPS:
            place = rotate(node_turn, scale(place, links.metres_per_unit[row]))
            place = add(root_at, rotate(root_turn, add(vec(links.node_at, row), place)))
            place = sub(place, vec(links.hips_parent_at, 0))
            put(at, links.joint[row], rotate(quat(links.parent_from_carrier, row), place))
    put(frames, ROOT, NO_TURN)
    for row in range(ROOT):
        if links.joint[row] >= 0:
            turn = multiply(inverse(quat(frames, links.carrier[row])), quat(frames, row))
            turn = multiply(turn, inverse(quat(links.joint_from_bone, row)))
            put(turns, links.joint[row], multiply(quat(links.parent_from_carrier, row), turn))
