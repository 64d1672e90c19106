"""FBX nodes to a rigid skeleton in metres, Y up.

ufbx reduces each node's pivots, offsets, pre- and post-rotation to a translation, a rotation and
a scale. Chaining these by each node's inherit mode gives its world matrix. A joint is at that
matrix's origin in every pose, and turns by the chain of rotations. What is left of the matrix
at rest, its `stretch`, is folded into the meshes.
"""

from dataclasses import dataclass
from itertools import chain

import numpy as np

from jostle._body.roles import REQUIRED
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.errors import FormatError
from jostle._core.names import printable, unique_names
from jostle._core.skeleton import Pose, Skeleton
from jostle._io.fbx.binding import Element, kept, matrix, note_of, usable
from jostle._io.fbx.origin import Model, Tree
from jostle._io.limits import MAX_JOINTS, check_limit

_NOT_JOINTS = ("CAMERA", "LIGHT", "CAMERA_SWITCHER", "STEREO_CAMERA")
_VECTORS = (
    *("Lcl Translation", "Lcl Rotation", "Lcl Scaling", "PreRotation", "PostRotation"),
    *("RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot"),
)
_INHERIT_TYPES = {"COMPONENTWISE_SCALE": 0, "NORMAL": 1, "IGNORE_PARENT_SCALE": 2}
_KINDS = {
    "BONE": "LimbNode",
    "CAMERA": "Camera",
    "CAMERA_SWITCHER": "CameraSwitcher",
    "LIGHT": "Light",
}
_DIRECTIONS = np.kron(np.eye(3), [[1.0], [-1.0]])  # +X, -X, +Y, ..., as ufbx numbers them


@dataclass(frozen=True, eq=False)
class Rig:
    nodes: list[Element]
    """One for each joint."""
    tree: Tree
    skeleton: Skeleton
    joints: dict[int, int]
    """A node's `typed_id` to its joint."""
    stretches: Floats
    """(joints, 3, 3): a node's own space to its joint's rigid frame."""
    shown: list[Element]
    """The nodes whose meshes are read."""
    has_scenery: bool
    """Whether there are others, round a bare take."""
    props: list[int]
    """The joints that jostle saved as props. Their tracks are read apart: a scale may be zero."""
    stand_ins: list[Element]
    """The specks that carry the blend shapes of a file without meshes."""


def read_rig(file: str, scene: Element, scenery: bool = False) -> Rig:
    """The bones, what hangs from them, the rigid meshes, and the ancestors of these."""
    nodes = _depth_first(scene)
    notes = {node.typed_id: note_of(node) or {} for node in nodes}
    stand_ins = [n for n in nodes if "stand_in" in notes[n.typed_id] and n.mesh is not None]
    specks = {node.typed_id for node in stand_ins}
    everything = [node for node in _shown(nodes) if node.typed_id not in specks]
    props = {key for key, note in notes.items() if "prop" in note}
    scenery |= any("member" in note for note in notes.values())
    # The props that jostle saved beside a character are no part of it.
    beside = set() if scenery else props
    beside = _with_descendants(nodes, beside)
    if len(nodes) - len(beside) >= len(REQUIRED) or kept(scene.bones):
        nodes = [node for node in nodes if node.typed_id not in beside]
    bones = {node.typed_id for node in nodes if node.bone is not None}
    bones |= {c.bone_node.typed_id for c in kept(scene.skin_clusters) if c.bone_node is not None}
    # Without bones nothing marks the joints: some rigs are made of plain nodes.
    inside = _with_descendants(nodes, bones) if bones else {node.typed_id for node in nodes}
    is_bare = not scenery and not any(clusters_of(node.mesh) for node in everything)
    shown = [node for node in _shown(nodes) if not is_bare or node.typed_id in inside]
    shown = [node for node in shown if node.typed_id not in specks]
    wanted = bones | props | {node.typed_id for node in shown if not clusters_of(node.mesh)}
    wanted |= {
        node.typed_id
        for node in nodes
        if node.typed_id in inside
        and node.attrib_type.name not in _NOT_JOINTS
        and (node.mesh is None or not clusters_of(node.mesh))
    }
    for node in reversed(nodes):
        if node.typed_id in wanted:
            wanted.add(node.parent.typed_id)
    nodes = [node for node in nodes if node.typed_id in wanted]
    if not nodes:
        raise FormatError(f"{file}: it has no skeleton or mesh; export it again with its armature")
    check_limit(file, len(nodes), MAX_JOINTS, "joints")

    joints = {node.typed_id: joint for joint, node in enumerate(nodes)}
    # Where a mesh and a bone share a name, the bone keeps it.
    by_claim = sorted(nodes, key=lambda node: node.typed_id not in bones)
    claimed = unique_names([name_of(node) for node in by_claim])
    names = dict(zip((node.typed_id for node in by_claim), claimed, strict=True))
    stored = [flat([n.local_transform], f"{file}: node {name_of(n)!r}")[0] for n in nodes]
    parents = [joints.get(node.parent.typed_id, -1) for node in nodes]
    modes = [node.inherit_mode.name for node in nodes]
    tree = Tree(parents, modes, _basis(file, scene.settings), np.array(stored))
    loose = [joint for key, joint in joints.items() if key in props and parents[joint] < 0]
    loose = [joint for joint in loose if joint not in parents]
    tree.stored[loose, 7:] = 1.0
    rest, stretches = rigid_poses(tree, tree.stored[None], file)
    skeleton = Skeleton(tuple(names[key] for key in joints), np.array(parents), rest[0])
    has_scenery = len(shown) < len(everything)
    return Rig(nodes, tree, skeleton, joints, stretches[0], shown, has_scenery, loose, stand_ins)


def bind_turns(file: str, rig: Rig) -> dict[int, Floats]:
    """World rotations in the stated bind pose, or else with every joint at its orientation alone.

    A take without a mesh often has one of its frames as the node pose, and only these say more.
    """
    turns = {}
    values = rig.tree.stored.copy()
    for joint, node in enumerate(rig.nodes):
        stated = [] if node.bind_pose is None else kept(node.bind_pose.bone_poses)
        for pose in (pose for pose in stated if pose.bone_node is node):
            world = rig.tree.basis @ matrix(pose.bone_to_world, file)[:3, :3]
            turn = world @ np.linalg.pinv(rig.stretches[joint])
            turns[joint] = quat.from_matrix(quat.unit(turn))
        fixed = np.array([_vector(node, "PreRotation"), _vector(node, "PostRotation")])
        before, after = xyz_turns(usable(fixed, file))
        if node.bone is not None:
            values[joint, 3:7] = quat.multiply(before, quat.inverse(after))
    if 2 * len(turns) < min(len(REQUIRED), len(rig.nodes)):  # as of an added root and the hips
        turns = {}
    if turns or (np.abs(values[:, 6]) > 1 - 1e-9).all():
        return turns
    # Chained here, since the child process would have to load `forward_kinematics`' machine code.
    local = rigid_poses(rig.tree, values[None], file)[0].rotations[0]
    for joint, parent in enumerate(rig.tree.parents):
        turns[joint] = quat.multiply(turns.get(parent, quat.IDENTITY), local[joint])
    return turns


def ranks_of(elements: Element) -> dict[int, int]:
    """From each one's `element_id` to its place among these in the file."""
    return {key: rank for rank, key in enumerate(sorted(e.element_id for e in elements))}


def model_of(node: Element, ranks: dict[int, int]) -> Model:
    stated = ((name, _vector(node, name)) for name in _VECTORS)
    return Model(
        ranks[node.element_id],
        node.name,
        ranks.get(node.parent.element_id, -1),
        _KINDS.get(node.attrib_type.name, "Null"),
        {name: value for name, value in stated if value != _unstated(name)},
        int(node.rotation_order),
        _INHERIT_TYPES[node.inherit_mode.name],
        note_of(node),
        tuple(
            (f"{kind}{end}{axis}", _vector(node, kind + end)[index])
            for kind in ("Translation", "Rotation")
            if node.props.find_bool(f"{kind}Active", False)
            for end in ("Min", "Max")
            for index, axis in enumerate("XYZ")
            if node.props.find_bool(f"{kind}{end}{axis}", False)
        ),
    )


def other_nodes(scene: Element, rig: Rig) -> list[Element]:
    """Those that are no joints."""
    return [node for node in _depth_first(scene) if node.typed_id not in rig.joints]


def name_of(element: Element) -> str:
    return printable(element.name) or f"node_{element.typed_id}"


def clusters_of(mesh: Element) -> list[Element]:
    """The bones' parts in a mesh's skin; none if it is rigid."""
    clusters = [cluster for skin in kept(mesh.skin_deformers) for cluster in kept(skin.clusters)]
    return [c for c in clusters if c.bone_node is not None and not c.bone_node.is_root]


def flat(transforms: list[Element], place: str) -> Floats:
    """(transforms, 10), laid out like `Tree.stored`."""
    numbers = chain.from_iterable(chain.from_iterable(transforms))
    return usable(np.fromiter(numbers, float, 10 * len(transforms)).reshape(-1, 10), place)


def rigid_poses(tree: Tree, values: Floats, place: str) -> tuple[Pose, Floats]:
    """(frames, joints, 10) node transforms to parent-relative poses and their stretches."""
    frames, count = values.shape[:2]
    moves, turns = np.empty((frames, count, 3)), np.empty((frames, count, 4))
    # The row after the last joint is the scene's root, for the parent -1.
    frame = np.empty((count + 1, frames, 3, 3))
    unscaled = np.empty_like(frame)
    scales = np.ones((count + 1, frames, 3))
    mirrors = mirrors_of(tree)
    upright, size = turn_and_size(tree.basis)
    unscaled[-1] = frame[-1] = size * np.eye(3)
    for joint, (mode, parent) in enumerate(zip(tree.modes, tree.parents, strict=True)):
        move, turn, scales[joint] = np.split(values[:, joint], [3, 7], axis=1)
        above = frame[parent] if mode == "NORMAL" else unscaled[parent]
        if mode != "NORMAL" and (giver := _scale_giver(tree, joint)) >= 0:
            scales[joint] *= scales[giver]
        turns[:, joint] = turn * mirrors[joint]
        moves[:, joint] = (frame[parent] @ move[..., None])[..., 0]
        unscaled[joint] = (
            quat.to_matrix(turns[:, joint]).swapaxes(1, 2) @ above @ quat.to_matrix(turn)
        )
        frame[joint] = usable(unscaled[joint] * scales[joint][:, None], f"{place}: its scales")
        if parent < 0:
            moves[:, joint] = quat.rotate(upright, moves[:, joint])
            turns[:, joint] = quat.multiply(upright, turns[:, joint])
    return Pose(usable(moves, place), turns), frame[:-1].swapaxes(0, 1)


def turn_and_size(basis: Floats) -> tuple[Floats, float]:
    """The size is negative for a left-handed file."""
    handedness = np.sign(np.linalg.det(basis))
    return quat.from_matrix(handedness * quat.unit(basis)), handedness * np.linalg.norm(basis[0])


def mirrors_of(tree: Tree) -> Floats:
    """(joints, 4): the signs between each node's own rotation and its joint's."""
    signs = np.ones((len(tree.parents) + 1, 3))
    own = np.vstack([np.where(tree.stored[:, 7:] < 0, -1, 1), (1, 1, 1)])
    for joint, parent in enumerate(tree.parents) if (own < 0).any() else ():
        signs[joint] = signs[parent]
        if tree.modes[joint] == "NORMAL":
            signs[joint] *= own[parent]
        elif (giver := _scale_giver(tree, joint)) >= 0:
            own[joint] *= own[giver]
    # Seen through a mirror, an axis of rotation is reflected and then reversed.
    return np.column_stack([signs * signs.prod(axis=1)[:, None], np.ones(len(signs))])[:-1]


def xyz_turns(degrees: Floats) -> Floats:
    """(..., 4) from pre- or post-rotations, whose order is always X, then Y, then Z."""
    x, y, z = np.moveaxis(quat.from_rotvec(np.radians(degrees)[..., None] * np.eye(3)), -2, 0)
    return quat.multiply(z, quat.multiply(y, x))


def _vector(node: Element, name: str) -> tuple[float, ...]:
    prop = node.props.find_prop(name)
    return _unstated(name) if prop is None else tuple(prop.value_vec4[:3])


def _unstated(name: str) -> tuple[float, ...]:
    return (float(name == "Lcl Scaling"),) * 3


def _scale_giver(tree: Tree, joint: int) -> int:
    """The joint whose scale multiplies this one's axis by axis, or -1."""
    parent = tree.parents[joint]
    if tree.modes[joint] == "COMPONENTWISE_SCALE":
        return parent
    # Maya's segment scale compensation skips the parent's own scale, but not what it inherits.
    if parent < 0 or tree.modes[parent] == "NORMAL":
        return -1
    return _scale_giver(tree, parent)


def _basis(file: str, settings: Element) -> Floats:
    unit_m = settings.unit_meters
    if not 1e-9 < unit_m < 1e6:
        raise FormatError(f"{file}: its unit is {unit_m:g} m, which is no size; export it again")
    axes = [int(axis) for axis in settings.axes]
    is_stated = sorted(axis // 2 for axis in axes) == [0, 1, 2]
    return np.asarray(unit_m * (_DIRECTIONS[axes] if is_stated else np.eye(3)))


def _depth_first(scene: Element) -> list[Element]:
    order, pending = [], [scene.root_node]
    while pending:
        order.append(pending.pop())
        pending += reversed(kept(order[-1].children))
    return order[1:]


def _with_descendants(nodes: list[Element], tops: set[int]) -> set[int]:
    found = set(tops)
    for node in nodes:
        if node.parent.typed_id in found:
            found.add(node.typed_id)
    return found


def _shown(nodes: list[Element]) -> list[Element]:
    """Meshes, but for lower levels of detail and hidden ones."""
    groups = [node for node in nodes if node.attrib_type.name == "LOD_GROUP"]
    coarse = _with_descendants(nodes, {n.typed_id for g in groups for n in kept(g.children)[1:]})
    meshes = [
        node
        for node in nodes
        if node.mesh is not None and node.mesh.num_triangles and node.typed_id not in coarse
    ]
    skinned = [node for node in meshes if clusters_of(node.mesh)]
    # An animator who hid the whole body to see the bones still means it to be the body.
    hidden_body = [] if any(node.visible for node in skinned) else skinned
    return [node for node in meshes if node.visible] + hidden_body
