"""Where a file's skins were bound, kept true as nodes are added and left out."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.skeleton import depths, lineage, subtree
from jostle._io.fbx.amending.binary import array_of
from jostle._io.fbx.amending.filed import (
    Filed,
    Row,
    row_of,
    rows_of,
    value_of,
    with_children,
    with_rows,
)
from jostle._io.fbx.amending.transforms import Nodes, world_matrices
from jostle._io.fbx.records import Record, record
from jostle._io.fbx.writing.draft import ROOT, matrix, titled
from jostle._io.fbx.writing.models import add_attributes
from jostle._io.fbx.writing.skins import add_bind_pose

_ASIDE_M = np.array([5e-6, 0.0, 5e-6])


def skin_binds(filed: Filed) -> dict[int, Floats]:
    """The world matrices in which the file's skins were bound to their bones, by model."""
    clusters = (key for key in filed.ranked("Deformer", "Cluster") if key in filed)
    return {
        bone: _matrix(filed[key], "TransformLink")
        for key in clusters
        for bone in filed.below(key, "Model")
    }


def mend_bind_poses(filed: Filed, worlds: Mapping[int, Floats]) -> None:
    """They lose the nodes that are gone, and gain these world matrices. One is made if need be."""
    poses = [key for key in filed.ranked("Pose", "BindPose") if key in filed]
    for key in poses:
        stated = {int(value_of(row, "Node")): row for row in rows_of(filed[key], "PoseNode")}
        listed = {model: row for model, row in stated.items() if model in filed or model == ROOT}
        for model, world in worlds.items():
            own = record("Node", np.int64(model)), matrix("Matrix", world)
            listed[model] = Record("PoseNode", (), own)
        head = [row for row in rows_of(filed[key]) if row.name != "PoseNode"]
        counted = with_rows(with_children(filed[key], head), record("NbPoseNodes", len(listed)))
        filed[key] = with_children(counted, [*counted.children, *listed.values()])
    if worlds and not poses:
        add_bind_pose(filed.draft, "BindPose", worlds)


def loosened(
    filed: Filed,
    nodes: Nodes,
    ids: Sequence[int],
    moved: Iterable[int],
    bound: Mapping[int, Floats],
) -> dict[int, Floats]:
    """`bound`, with a bone a hair aside if one of the `moved` joints lies at its tip.

    Blender would connect the two, and then ignore that joint's translation.
    """
    result = dict(bound)
    if not (stuck := [joint for joint in moved if _is_at_tip(nodes, joint)]):
        return result
    worlds = dict(zip(ids, world_matrices(nodes), strict=True))
    for pose in filed.ranked("Pose", "BindPose"):
        listed = rows_of(filed[pose], "PoseNode")
        worlds |= {int(value_of(row, "Node")): _matrix(row, "Matrix") for row in listed}
    worlds |= skin_binds(filed) | result
    result = {ids[joint]: worlds[ids[joint]] for joint in stuck} | result
    step, signs = np.eye(4), (-1) ** depths(nodes.skeleton)  # in a chain, neighbours go apart
    for joint in sorted({nodes.tree.parents[joint] for joint in stuck}):
        step[:3, 3] = np.linalg.solve(nodes.tree.basis, signs[joint] * _ASIDE_M)
        parent = ids[joint]
        result[parent] = step @ worlds[parent]
        for key in filed.above(parent, "Deformer"):
            link, to_bone = (_matrix(filed[key], name) for name in ("TransformLink", "Transform"))
            filed[key] = with_rows(filed[key], *_binds(step @ link, link @ to_bone))
    return result


def _is_at_tip(nodes: Nodes, joint: int) -> bool:
    """Blender draws a bone along its Y axis, as long as its children are far on average."""
    parent, offsets = nodes.tree.parents[joint], nodes.tree.stored[:, :3]
    if parent < 0 or not nodes.models[parent].is_bone:
        return False
    is_child = (nodes.skeleton.parents == parent) & [model.is_bone for model in nodes.models]
    length = np.linalg.norm(offsets[is_child], axis=1).sum() / max(is_child.sum(), 1)
    return bool(np.abs(offsets[joint] - (0, length, 0)).max() < 2e-6 * length)


def _binds(bone: Floats, mesh: Floats) -> tuple[Record, Record]:
    """A cluster's, from world matrices."""
    return matrix("Transform", np.linalg.pinv(bone) @ mesh), matrix("TransformLink", bone)


def list_in_skins(filed: Filed, nodes: Nodes, ids: Sequence[int], root: int, world: Floats) -> None:
    """List an added root in the skins below it, with an unbroken line of bones down to them.

    Blender cannot import a null between two bones.
    """
    below = np.flatnonzero(subtree(nodes.skeleton, root)).tolist()[1:]
    clusters = {j: filed.above(ids[j], "Deformer") for j in below}
    bones = [j for j in below if clusters[j] or "LimbNode" in filed[ids[j]].values[2:]]
    between = {j for bone in bones for j in lineage(nodes.skeleton, bone)}.intersection(below)
    nulls = [ids[j] for j in sorted(between) if filed[ids[j]].values[2] in ("Null", "Root")]
    for model in nulls:
        filed.strip(model, "NodeAttribute")
        filed.retitle(model, subclass="LimbNode")
    add_attributes(filed.draft, nulls, "LimbNode")
    mesh_worlds = {}
    for key in (key for own in clusters.values() for key in own):
        if nulls:  # the null that Blender took for the armature is now a bone of it
            rows = (row for row in rows_of(filed[key]) if row.name != "TransformAssociateModel")
            filed[key] = with_children(filed[key], rows)
        for skin in filed.above(key, "Deformer"):
            if skin not in mesh_worlds:
                link, to_bone = (_matrix(filed[key], n) for n in ("TransformLink", "Transform"))
                mesh_worlds[skin] = link @ to_bone
    for skin, mesh in mesh_worlds.items():
        binds = _binds(world, mesh)
        title = titled("", "SubDeformer")
        cluster = filed.draft.add("Deformer", title, "Cluster", record("Version", 100), *binds)
        filed.draft.connect_all([cluster, ids[root]], [skin, cluster])


def _matrix(holder: Row, name: str) -> Floats:
    row = row_of(holder, name)
    return np.eye(4) if row is None else array_of(row).reshape(4, 4).T
