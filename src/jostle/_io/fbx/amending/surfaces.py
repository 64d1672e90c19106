"""A character's meshes, as changes to those of its file. What did not change is not touched."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from jostle._core.arrays import Floats, Ints
from jostle._core.facets import with_normals
from jostle._core.mesh import Mesh, MorphKey, objects_of
from jostle._core.skeleton import Skeleton, lineage
from jostle._io.fbx.amending.binary import array_of
from jostle._io.fbx.amending.filed import Filed, rows_of, with_properties, with_rows
from jostle._io.fbx.amending.hierarchy import as_null
from jostle._io.fbx.amending.refining import refine
from jostle._io.fbx.amending.transforms import Nodes, world_matrices
from jostle._io.fbx.origin import FbxOrigin, Part
from jostle._io.fbx.records import record
from jostle._io.fbx.writing.draft import ROOT, setting
from jostle._io.fbx.writing.meshes import add_geometry, dress, normal_matrix
from jostle._io.fbx.writing.models import add_model
from jostle._io.fbx.writing.shapes import Channel, add_channel, add_deformer, add_shapes
from jostle._io.fbx.writing.skins import Binding, add_skin
from jostle._io.gltf.mesh_changes import renewed_morphs

_AS_ITS_NODE = (
    setting("GeometricTranslation", "Vector3D", 0.0, 0.0, 0.0),
    setting("GeometricRotation", "Vector3D", 0.0, 0.0, 0.0),
    setting("GeometricScaling", "Vector3D", 1.0, 1.0, 1.0),
)


@dataclass(eq=False)
class Surfaces:
    channels: list[Channel] = field(default_factory=list)
    """The blend shapes that were added, which the file's own takes do not animate."""
    bound: dict[int, Floats] = field(default_factory=dict)
    """The world matrices that new skins were bound in, by model."""


def amend_meshes(
    filed: Filed,
    origin: FbxOrigin,
    meshes: Sequence[Mesh],
    nodes: Nodes,
    models: Mapping[int, int],
    ids: Sequence[int],
    material: Callable[[Mesh], int],
) -> Surfaces:
    """`models` are the file's by rank, and `ids` are the joints'."""
    surfaces, waiting = Surfaces(), list(meshes)
    groups: dict[int, list[Part]] = {}
    for part in origin.parts:
        groups.setdefault(models[part.model], []).append(part)
    spare: dict[int, Part] = {}
    for model, parts in groups.items():
        if model not in filed:
            continue
        found = [next((m for m in waiting if _descends(m, part.mesh)), None) for part in parts]
        pairs = [(mesh, part) for mesh, part in zip(found, parts, strict=True) if mesh]
        added = None
        if len(pairs) == len(parts) and origin.layout.is_current:
            added = _amended(filed, origin, model, pairs, nodes.skeleton, ids)
        if added is None:
            filed.strip(model, "Geometry", "Material", "Texture")
            spare[model] = parts[0]
        else:
            surfaces.channels += added
            for mesh, _ in pairs:
                waiting.remove(mesh)
    if waiting:
        _add_anew(filed, waiting, nodes, ids, spare, material, surfaces, origin.layout.tree.basis)
    for model in spare:
        as_null(filed, model)
    return surfaces


def _descends(mesh: Mesh, read: Mesh) -> bool:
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


def _amended(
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


def _add_anew(
    filed: Filed,
    meshes: Sequence[Mesh],
    nodes: Nodes,
    ids: Sequence[int],
    spare: dict[int, Part],
    material: Callable[[Mesh], int],
    surfaces: Surfaces,
    basis: Floats,
) -> None:
    """Each goes on the `spare` node of its name, if there is one, which is then no longer spare."""
    draft, to_nodes = filed.draft, np.tile(np.eye(4), (len(ids), 1, 1))
    to_nodes[:, :3, :3] = np.linalg.pinv(nodes.stretches[:-1])
    binding = Binding(nodes.skeleton.parents, world_matrices(nodes), np.eye(3))
    for whole in objects_of(meshes):
        binds = to_nodes[whole[0].bind_joints] @ whole[0].inverse_binds
        parts = [replace(with_normals(part), inverse_binds=binds) for part in whole]
        first, bones = parts[0], [ids[joint] for joint in whole[0].bind_joints.tolist()]
        own = (key for key, part in spare.items() if part.mesh.name == first.name)
        model = next((key for key in own if key == bones[0] or not first.rigid), None)
        world: Floats = np.eye(4)
        if model is None:
            model = add_model(draft, first.name, "Mesh", bones[0] if first.rigid else ROOT)
            placing = binds[0] if first.rigid else binding.place(parts)[0]
        else:  # it is bound where the node's own mesh was
            filed[model], read = with_properties(filed[model], *_AS_ITS_NODE), spare.pop(model)
            placing = binds[0] if first.rigid else np.linalg.inv(read.placing)
            world[:3] = np.linalg.solve(basis, read.placing[:3])
        geometry = add_geometry(draft, parts, placing, flip=bool(np.linalg.det(placing) < 0))
        dress(draft, model, geometry, parts, material)
        if not first.rigid:
            above = lineage(nodes.skeleton, int(first.bind_joints.min()))
            armature = next((binding.rest[j] for j in above if not nodes.models[j].is_bone), None)
            to_bones = binds @ np.linalg.inv(placing)
            add_skin(draft, geometry, parts, bones, to_bones, armature, world)
            links = dict(zip(bones, world @ np.linalg.inv(to_bones), strict=True))
            surfaces.bound |= {model: world} | links
        surfaces.channels += add_shapes(draft, geometry, parts, placing[:3, :3])
