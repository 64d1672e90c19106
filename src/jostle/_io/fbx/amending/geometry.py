"""New weights, blend shapes and vertices, put into a mesh of the file's own."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from jostle._core.arrays import Ints
from jostle._core.mesh import Mesh, MorphKey
from jostle._core.skeleton import Skeleton
from jostle._io.fbx.amending.binary import array_of
from jostle._io.fbx.amending.filed import Filed, rows_of, with_rows
from jostle._io.fbx.amending.refining import refine
from jostle._io.fbx.origin import FbxOrigin, Part
from jostle._io.fbx.records import record
from jostle._io.fbx.writing.meshes import normal_matrix
from jostle._io.fbx.writing.shapes import (
    Channel,
    add_channel,
    add_deformer,
)
from jostle._io.gltf.mesh_changes import renewed_morphs


def descends(mesh: Mesh, read: Mesh) -> bool:
    """Whether it is the mesh that was read, but for weights, morphs and added vertices."""
    kept = len(mesh.positions) if mesh.refinement is None else mesh.refinement.kept
    if mesh.material is not read.material or mesh.name != read.name or kept != len(read.positions):
        return False
    pairs = [(mesh.positions, read.positions), (mesh.uvs, read.uvs), (mesh.colours, read.colours)]
    return (mesh.refinement is not None or np.array_equal(mesh.triangles, read.triangles)) and all(
        own is filed
        or (own is not None and filed is not None and np.array_equal(own[:kept], filed))
        for own, filed in pairs
    )


def amended_geometry(
    filed: Filed,
    origin: FbxOrigin,
    model: int,
    pairs: Sequence[tuple[Mesh, Part]],
    skeleton: Skeleton,
    ids: Sequence[int],
) -> list[Channel] | None:
    """The channels that were added, or None if the file's geometry cannot take the changes."""
    names = np.array(skeleton.names), np.array([*origin.layout.joints])
    reweighted = [_reweighted(mesh, part, *names) for mesh, part in pairs]
    renewed = {key for mesh, part in pairs for key in renewed_morphs(mesh, part.mesh)}
    is_refined = any(mesh.refinement is not None for mesh, _ in pairs)
    if not renewed and not is_refined and not any(map(len, reweighted)):
        return []
    geometry, *_ = filed.below(model, "Geometry")
    clusters = {
        bone: cluster
        for skin in filed.below(geometry, "Deformer", "Skin")
        for cluster in filed.below(skin, "Deformer")
        for bone in filed.below(cluster, "Model")
    }
    used = {ids[j] for m, _ in pairs if not m.rigid for j in m.bind_joints.tolist()}
    if len(filed.above(geometry, "Model")) > 1 or not used <= clusters.keys():
        return None
    channels = filed.ranked("Deformer", "BlendShapeChannel")
    filed.remove(
        [channels[origin.layout.channels[k][0]] for k in renewed & origin.layout.channels.keys()]
    )
    points = refine(filed, geometry, pairs)
    meshes = [mesh for mesh, _ in pairs]
    if not meshes[0].rigid:
        _reweigh(filed, geometry, clusters, meshes, points, reweighted, ids)
    return _add_channels(filed, geometry, pairs, points, renewed)


def _add_channels(
    filed: Filed,
    geometry: int,
    pairs: Sequence[tuple[Mesh, Part]],
    points: Sequence[Ints],
    keys: Collection[MorphKey],
) -> list[Channel]:
    """`points` are each mesh's control points."""
    linear = np.linalg.inv(pairs[0][1].placing[:3, :3])
    rests = {k: m.morphs[k].rest_weight for m, _ in pairs for k in m.morphs if k in keys}
    if not rests:
        return []
    deformers = filed.below(geometry, "Deformer", "BlendShape")
    deformer = deformers[0] if deformers else add_deformer(filed.draft, geometry, pairs[0][0].name)
    channels = []
    for key, rest in rests.items():
        offsets, normals = np.zeros((2, max(own.max() for own in points) + 1, 3))
        for (mesh, _), own in zip(pairs, points, strict=True):
            if (morph := mesh.morphs.get(key)) is not None:
                offsets[own] = morph.positions
                normals[own] = 0.0 if morph.normals is None else morph.normals
        moved = np.flatnonzero(offsets.any(axis=1))
        shape = moved, offsets[moved] @ linear.T, normals[moved] @ normal_matrix(linear)
        channels.append(
            Channel(key, add_channel(filed.draft, deformer, key[1], *shape, rest), rest)
        )
    return channels


def _reweighted(
    mesh: Mesh, part: Part, names: NDArray[np.str_], filed_names: NDArray[np.str_]
) -> Ints:
    """The vertices whose weights the file lacks."""
    read, kept = part.mesh, len(part.points)
    if mesh.rigid or (mesh.weights is read.weights and mesh.bones is read.bones):
        return part.loose
    is_new = np.ones(len(mesh.positions), dtype=bool)
    if mesh.weights.shape[1] == read.weights.shape[1]:
        is_other = names[mesh.bind_joints][:, None] != filed_names[read.bind_joints]
        is_other = is_other[mesh.bones[:kept], read.bones] & (read.weights > 0)
        is_new[:kept] = (is_other | (np.abs(mesh.weights[:kept] - read.weights) > 1e-9)).any(axis=1)
        is_new[part.loose] = True
    return np.flatnonzero(is_new)


def _reweigh(
    filed: Filed,
    geometry: int,
    clusters: Mapping[int, int],
    meshes: Sequence[Mesh],
    points: Sequence[Ints],
    vertices: Sequence[Ints],
    ids: Sequence[int],
) -> None:
    """Give these vertices of each mesh their weights, in the cluster of each bone."""
    listed = np.concatenate([own[some] for own, some in zip(points, vertices, strict=True)])
    if not len(listed):
        return
    changed, firsts = np.unique(listed, return_index=True)
    slots = {cluster: slot for slot, cluster in enumerate(clusters.values())}
    table, first = np.zeros((len(slots) + 1, len(listed))), 0
    for mesh, some in zip(meshes, vertices, strict=True):
        rows = np.array([slots[clusters[ids[joint]]] for joint in mesh.bind_joints.tolist()])
        columns = first + np.arange(len(some))[:, None]
        np.add.at(table, (rows[mesh.bones[some]], columns), mesh.weights[some])
        first += len(some)
    for skin in filed.below(geometry, "Deformer", "Skin"):
        for cluster in filed.below(skin, "Deformer"):
            stated = {row.name: row for row in rows_of(filed[cluster])}
            indices, weights = (
                array_of(stated.get(n) or record(n)) for n in ("Indexes", "Weights")
            )
            is_kept, own = ~np.isin(indices, changed), table[slots.get(cluster, -1), firsts]
            if own.any() or not is_kept.all():
                filed[cluster] = with_rows(
                    filed[cluster],
                    record("Indexes", np.append(indices[is_kept], changed[own > 0]).astype("i4")),
                    record("Weights", np.append(weights[is_kept], own[own > 0])),
                )
