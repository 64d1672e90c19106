"""Nodes to a rigid skeleton, and the way back.

A node's world matrix is split into a rigid frame and a leftover 3x3 `stretch`, which holds its
own scale and its ancestors'. The stretch is folded into its children's translations and into
the meshes that it carries. That is exact in every pose for uniform and mirrored scales. Below
an uneven scale it is exact at rest only, since glTF shears whatever turns there.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.errors import warn
from jostle._core.names import unique_names
from jostle._core.skeleton import Pose, Skeleton, lineage
from jostle._io import limits
from jostle._io.gltf.entry import Entry
from jostle._io.gltf.extras import note_of
from jostle._io.gltf.node_tree import above, below, default_scene

SCALE_TOLERANCE = 0.01
"""Scales this close are taken as the same: exporters leave noise in them."""


@dataclass(frozen=True, eq=False)
class NodeRig:
    """The skeleton in the file's units and axes, and how it relates to the nodes."""

    skeleton: Skeleton
    joints: dict[int, int]
    """Node to joint, in the joints' order."""
    shown: list[int]
    """The nodes whose meshes the default scene shows."""
    stored: dict[str, Floats]
    """Each joint's "translation", "rotation" and "scale" as its node has them."""
    stretches: Floats
    """(joints + 1, 3, 3). The last is the identity, for the parent -1."""
    mirrors: Floats
    """(joints, 4): signs that turn a node's quaternion into its joint's, and back."""

    def parent_stretch(self, joint: int) -> Floats:
        """(3, 3): a node's translation to its joint's."""
        return np.asarray(self.stretches[self.skeleton.parents[joint]])


def read_nodes(
    top: Entry, humanoid_nodes: Iterable[int], left_out: frozenset[int] = frozenset()
) -> NodeRig:
    """The skeleton: joints, what hangs from them, shown meshes, and the ancestors of these."""
    nodes = top.children("nodes")
    if not nodes:
        raise top.error("it has no nodes", "export it with its armature")
    parents, order = _tree(nodes)
    in_scene = below(top, default_scene(top).indices("nodes", "nodes")) or set(order)
    in_scene -= left_out
    shown = [node for node in order if node in in_scene and "mesh" in nodes[node]]
    skins = {nodes[node].index("skin", "skins") for node in shown if "skin" in nodes[node]}
    shown = [node for node in shown if not is_stand_in(nodes[node]) or _has_weights(nodes[node])]
    bones = set(humanoid_nodes)
    for index, skin in enumerate(top.children("skins")):
        if index in skins or not skins:
            bones.update(skin.indices("joints", "nodes"))
    # Without a skin nothing marks the joints: animation alone is often exported that way.
    kept = below(top, bones).union(shown) if bones else in_scene
    kept |= above(top, kept)
    limits.check_limit(top.file, len(kept), limits.MAX_JOINTS, "joints")
    joints = {node: joint for joint, node in enumerate(node for node in order if node in kept)}

    # Where a mesh and a bone share a name, the bone keeps it.
    by_claim = sorted(joints, key=lambda node: node not in bones)
    claimed = unique_names([nodes[node].name or f"node_{node}" for node in by_claim])
    names = dict(zip(by_claim, claimed, strict=True))
    joint_parents = np.array([joints.get(parents[node], -1) for node in joints])
    moves, turns, scales = map(
        np.array, zip(*(transform_of(nodes[node]) for node in joints), strict=True)
    )
    stretches, mirrors = _fold(top, joint_parents.tolist(), turns, scales)
    rest = Pose(np.einsum("jab,jb->ja", stretches[joint_parents], moves), turns * mirrors)
    skeleton = Skeleton(tuple(names[node] for node in joints), joint_parents, rest)
    stored = {"translation": moves, "rotation": turns, "scale": scales}
    rig = NodeRig(skeleton, joints, shown, stored, stretches, mirrors)
    _warn_of_shear(top, rig, sorted(joints[node] for node in bones))
    return rig


def is_stand_in(node: Entry) -> bool:
    """Whether its mesh is only the speck that an animation-only file has in the place of one."""
    return note_of(node.follow("mesh", "meshes"), "stand_in") is not None


def _has_weights(node: Entry) -> bool:
    return "weights" in node.follow("mesh", "meshes")


def _tree(nodes: list[Entry]) -> tuple[list[int], list[int]]:
    """Each node's parent, and all the nodes depth first."""
    children = [list(dict.fromkeys(node.indices("children", "nodes"))) for node in nodes]
    parents = [-1] * len(nodes)
    for parent, own in enumerate(children):
        for child in own:
            if parents[child] >= 0:
                cause = f"it is a child of both node {parents[child]} and node {parent}"
                raise nodes[child].error(f"{cause}, so the nodes form a cycle or share a branch")
            parents[child] = parent
    order = []
    pending = [(node, 1) for node in reversed(range(len(nodes))) if parents[node] < 0]
    while pending:
        node, depth = pending.pop()
        limits.check_limit(nodes[node].file, depth, limits.MAX_DEPTH, "nested nodes")
        order.append(node)
        pending += [(child, depth + 1) for child in reversed(children[node])]
    if len(order) < len(nodes):
        node = min(set(range(len(nodes))).difference(order))
        for _ in nodes:  # climb from a node that hangs off the cycle until on it
            node = parents[node]
        raise nodes[node].error("it is its own ancestor, so the nodes form a cycle")
    return parents, order


def transform_of(node: Entry) -> tuple[Floats, Floats, Floats]:
    """Its translation, rotation and scale."""
    if "matrix" in node:
        matrix = node.numbers("matrix", tuple(np.eye(4).flat)).reshape(4, 4).T
        # Some exporters write an identity matrix beside the real translation and rotation.
        if not np.array_equal(matrix, np.eye(4)):
            scale = np.linalg.norm(matrix[:3, :3], axis=0)
            if scale.max() > limits.MAX_MAGNITUDE:
                raise node.error("its matrix scales it beyond any real size")
            if np.linalg.det(matrix[:3, :3]) < 0:
                scale[0] *= -1
            axes = matrix[:3, :3] / np.where(scale == 0, 1, scale)
            return matrix[:3, 3], quat.from_matrix(axes), scale
    rotation = node.numbers("rotation", (0, 0, 0, 1))
    return (
        node.numbers("translation", (0, 0, 0)),
        quat.unit(rotation) if np.abs(rotation).max() > 1e-12 else quat.IDENTITY,
        node.numbers("scale", (1, 1, 1)),
    )


def _fold(top: Entry, parents: list[int], turns: Floats, scales: Floats) -> tuple[Floats, Floats]:
    signs = np.ones((len(parents) + 1, 3))
    for joint, parent in enumerate(parents):
        signs[joint] = signs[parent] * np.where(scales[joint] < 0, -1, 1)
    # Seen through a mirror, an axis of rotation is reflected and then reversed.
    mirrors = np.ones((len(parents), 4))
    mirrors[:, :3] = signs[parents] * signs[parents].prod(axis=1, keepdims=True)
    stored = quat.to_matrix(turns) * scales[:, None, :]
    rigid = quat.to_matrix(turns * mirrors)
    stretches = np.tile(np.eye(3), (len(parents) + 1, 1, 1))
    for joint, parent in enumerate(parents):
        stretches[joint] = rigid[joint].T @ stretches[parent] @ stored[joint]
        if np.abs(stretches[joint]).max() > limits.MAX_MAGNITUDE:
            raise top.error("the scales of its nodes multiply beyond any real size")
    return stretches, mirrors


def unevenly_scaled(rig: NodeRig, bones: list[int], tolerance: float) -> str:
    """The name of the highest joint whose uneven scale shears one of these bones, if any."""
    sizes = np.linalg.svd(rig.stretches, compute_uv=False)
    is_uneven = sizes[:, 0] > sizes[:, 2] * (1 + tolerance)
    for parent in rig.skeleton.parents[bones].tolist():
        if is_uneven[parent]:
            return rig.skeleton.names[min(j for j in lineage(rig.skeleton, parent) if is_uneven[j])]
    return ""


def _warn_of_shear(top: Entry, rig: NodeRig, bones: list[int]) -> None:
    if name := unevenly_scaled(rig, bones, SCALE_TOLERANCE):
        warn(
            f"{top.file}: {name!r} is scaled unevenly, so the joints "
            "below it will play back sheared and may miss their touches; apply the scale in your "
            "modelling tool"
        )
