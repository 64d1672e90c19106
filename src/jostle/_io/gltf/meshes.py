"""Mesh primitives to skinned triangle meshes."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.errors import warn
from jostle._core.lazy import Lazy
from jostle._core.mesh import Mesh, Morph, MorphKey
from jostle._core.topology import nearest_along_edges
from jostle._io.gltf.accessors import read_floats, read_integers
from jostle._io.gltf.document import Document
from jostle._io.gltf.entry import Entry
from jostle._io.gltf.materials import read_material
from jostle._io.gltf.morphs import rest_weights
from jostle._io.gltf.nodes import NodeRig, is_stand_in
from jostle._io.limits import MAX_ELEMENTS, check_limit

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read_meshes(document: Document, rig: NodeRig) -> dict[tuple[int, int], Mesh]:
    """By node and primitive, a mesh for each one of triangles that the default scene shows."""
    skin = cache(lambda index: _skin(document, rig, document.top.lookup("skins", index)))
    meshes, vertices, triangles = {}, 0, 0
    for index in rig.shown:
        node = document.top.lookup("nodes", index)
        if is_stand_in(node):
            continue
        shares = rest_weights(document.top, rig, index)
        for slot, primitive in enumerate(node.follow("mesh", "meshes").children("primitives")):
            mesh = _mesh(document, rig, index, primitive, skin, shares)
            if mesh is not None:
                meshes[index, slot] = mesh
                vertices += len(mesh.positions)
                triangles += len(mesh.triangles)
                check_limit(node.file, vertices, MAX_ELEMENTS, "vertices")
                check_limit(node.file, triangles, MAX_ELEMENTS, "triangles")
    return meshes


def used_vertices(document: Document, primitive: Entry, count: int) -> Ints:
    """Which of a primitive's vertices its mesh has, in order."""
    return _Vertices(document, count, _triangles(document, primitive, count)).used


def is_mirrored(mesh: Mesh) -> bool:
    """Whether its binds turn it inside out, so that its file has its triangles the other way."""
    return bool(np.sum(np.sign(np.linalg.det(mesh.inverse_binds))[mesh.bones] * mesh.weights) < 0)


class _Vertices:
    """Reads a primitive's attributes for the vertices that its triangles use.

    Primitives often share one long list of vertices, of which each uses a few.
    """

    def __init__(self, document: Document, count: int, triangles: Ints) -> None:
        is_used = np.zeros(count, dtype=bool)
        is_used[triangles] = True
        self.document, self.count, self.used = document, count, np.flatnonzero(is_used)
        self.triangles = (np.cumsum(is_used) - 1)[triangles]

    def floats(self, owner: Entry, key: str, *types: str) -> Floats:
        self._check_count(owner, key)
        return read_floats(self.document, owner, key, *types)[self.used].astype(float)

    def integers(self, owner: Entry, key: str, *types: str) -> Ints:
        self._check_count(owner, key)
        return read_integers(self.document, owner, key, *types)[self.used]

    def morphed(self, attributes: Entry, key: str, morphs: list[tuple[float, Entry]]) -> Floats:
        values = self.floats(attributes, key, "VEC3")
        for weight, target in morphs:
            if weight != 0 and key in target:
                values += weight * self.floats(target, key, "VEC3")
        return values

    def morph(self, target: Entry, rest_weight: float) -> Morph:
        positions, normals = (
            self.floats(target, key, "VEC3").astype(np.float32) if key in target else None
            for key in ("POSITION", "NORMAL")
        )
        if positions is None:
            positions = np.zeros((len(self.used), 3), dtype=np.float32)
        return Morph(positions, normals, rest_weight)

    def _check_count(self, owner: Entry, key: str) -> None:
        count = owner.follow(key, "accessors").integer("count")
        if count != self.count:
            raise owner.error(f"{key} has {count} elements for {self.count} vertices")


def _mesh(
    document: Document,
    rig: NodeRig,
    index: int,
    primitive: Entry,
    skin: Callable[[int], tuple[Ints, Floats]],
    shares: Mapping[MorphKey, float],
) -> Mesh | None:
    node, attributes = document.top.lookup("nodes", index), primitive.child("attributes")
    if "POSITION" not in attributes:
        return None
    count = len(read_floats(document, attributes, "POSITION", "VEC3"))
    vertices = _Vertices(document, count, _triangles(document, primitive, count))
    if not len(vertices.triangles):
        return None
    source = node.follow("mesh", "meshes")
    targets = dict(zip(shares, primitive.children("targets"), strict=False))
    morphs = [(shares[key], target) for key, target in targets.items()]

    rigid = "skin" not in node or "JOINTS_0" not in attributes
    if rigid:
        joints, binds = _binding(rig, [index], np.eye(4)[None])
        weights: Floats = np.ones((len(vertices.used), 1))
        bones: Ints = np.zeros(weights.shape, dtype=np.int64)
    else:
        joints, binds = skin(node.index("skin", "skins"))
        bones, weights = _influences(vertices, attributes, len(joints))

    material, uv_key, uv_matrix = read_material(document, primitive)
    normals = uvs = colours = None
    if "NORMAL" in attributes:
        normals = quat.unit(vertices.morphed(attributes, "NORMAL", morphs))
    if uv_key in attributes:
        uvs = vertices.floats(attributes, uv_key, "VEC2") @ uv_matrix[:, :2].T + uv_matrix[:, 2]
    if "COLOR_0" in attributes:
        colours = vertices.floats(attributes, "COLOR_0", "VEC3", "VEC4")[:, :3].copy()
    mesh = Mesh(
        name=node.name or source.name or f"node_{index}",
        positions=vertices.morphed(attributes, "POSITION", morphs),
        triangles=vertices.triangles,
        bones=bones,
        weights=weights,
        bind_joints=joints,
        inverse_binds=binds,
        normals=normals,
        uvs=uvs,
        colours=colours,
        material=material,
        rigid=rigid,
        morphs=Lazy(targets, lambda key: vertices.morph(targets[key], shares[key])),
    )
    return replace(mesh, triangles=mesh.triangles[:, ::-1].copy()) if is_mirrored(mesh) else mesh


def _triangles(document: Document, primitive: Entry, count: int) -> Ints:
    """(triangles, 3); none for points and lines."""
    corners: Ints = np.arange(count)
    if "indices" in primitive:
        corners = read_integers(document, primitive, "indices", "SCALAR")[:, 0]
    if (stray := corners[(corners < 0) | (corners >= count)]).size:
        raise primitive.error(f"indices refers to vertex {stray[0]}, but there are {count}")
    mode = primitive.integer("mode", _TRIANGLES)
    if mode == _TRIANGLES:
        return corners[: len(corners) // 3 * 3].reshape(-1, 3)
    first = np.arange(len(corners) - 2 if mode in (_STRIP, _FAN) else 0)
    if mode == _FAN:
        return corners[np.column_stack([first + 1, first + 2, 0 * first])]
    strip = np.column_stack([first, first + 1 + first % 2, first + 2 - first % 2])
    return np.asarray(corners[strip])


def _skin(document: Document, rig: NodeRig, skin: Entry) -> tuple[Ints, Floats]:
    nodes = skin.indices("joints", "nodes")
    if not nodes:
        raise skin.error("it has no joints")
    if "inverseBindMatrices" not in skin:
        return _binding(rig, nodes, np.tile(np.eye(4), (len(nodes), 1, 1)))
    columns = read_floats(document, skin, "inverseBindMatrices", "MAT4").reshape(-1, 4, 4)
    if len(columns) < len(nodes):
        raise skin.error(f"it has {len(columns)} inverse bind matrices for {len(nodes)} joints")
    return _binding(rig, nodes, columns[: len(nodes)].swapaxes(1, 2))


def _binding(rig: NodeRig, nodes: list[int], inverse_binds: Floats) -> tuple[Ints, Floats]:
    """The nodes' joints, and their inverse binds with the nodes' scales folded in."""
    joints = np.array([rig.joints[node] for node in nodes])
    folded = np.tile(np.eye(4), (len(nodes), 1, 1))
    folded[:, :3] = rig.stretches[joints] @ inverse_binds[:, :3]
    return joints, folded


def _influences(vertices: _Vertices, attributes: Entry, bone_count: int) -> tuple[Ints, Floats]:
    sets = 1
    while f"JOINTS_{sets}" in attributes:
        sets += 1
    bones = np.hstack([vertices.integers(attributes, f"JOINTS_{i}", "VEC4") for i in range(sets)])
    weights = np.hstack([vertices.floats(attributes, f"WEIGHTS_{i}", "VEC4") for i in range(sets)])
    weights = np.maximum(weights, 0)
    is_stray = (bones < 0) | (bones >= bone_count)
    if (stray := bones[is_stray & (weights > 0)]).size:
        raise attributes.error(f"a vertex follows joint {stray[0]}, but its skin has {bone_count}")
    bones[is_stray] = 0
    return bones, weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


def fully_weighted(mesh: Mesh, file: str) -> Mesh:
    """The mesh as it is, unless its file gives some vertices no weights."""
    is_bound = np.asarray(mesh.weights.any(axis=1))
    if is_bound.all():
        return mesh
    warn(
        f"{file}: in {mesh.name!r}, {np.sum(~is_bound)} vertices have no weights; each follows the "
        "skin around it"
    )
    donors = nearest_along_edges(mesh, is_bound)
    rows = np.where(donors >= 0, donors, np.arange(len(donors)))
    weights = mesh.weights[rows]
    weights[donors < 0, 0] = 1.0
    return replace(mesh, bones=mesh.bones[rows], weights=weights)
