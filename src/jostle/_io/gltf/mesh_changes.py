"""Refined or reweighted meshes and changed morph targets, written into the meshes' own file.

What did not change keeps its accessors, and a target that stays keeps its index.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cache

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.mesh import Mesh, Morph, MorphKey
from jostle._core.refinement import Refinement, extended
from jostle._core.skinning import morphed
from jostle._io.gltf.accessors import VERTEX_DATA, WIDTHS, read_floats, read_stored
from jostle._io.gltf.document import Document
from jostle._io.gltf.draft import Draft
from jostle._io.gltf.entry import Entry, Json
from jostle._io.gltf.meshes import is_mirrored, used_vertices
from jostle._io.gltf.morphs import rest_weights
from jostle._io.gltf.reader import GltfOrigin
from jostle._io.gltf.vertices import add_integers, add_target, add_triangles, influences

_SKIN_ATTRIBUTES = ("JOINTS_", "WEIGHTS_")


@dataclass(frozen=True, eq=False)
class Change:
    """How one node's mesh differs from its file's."""

    parts: Mapping[int, tuple[Mesh, Mesh]]
    """By primitive: the mesh as it is now, and as it was read."""
    filed: tuple[MorphKey, ...]
    """The file's targets."""
    kept: int
    """How many of those, from the first, are still there."""
    rests: Mapping[MorphKey, float]
    """The targets to write, in order, with their rest weights."""
    renewed: frozenset[MorphKey]
    """Those that were added, dropped or given another shape."""


def changes_of(meshes: tuple[Mesh, ...], origin: GltfOrigin) -> dict[int, Change]:
    """By node, for those that changed."""
    nodes: dict[int, dict[int, tuple[Mesh, Mesh]]] = {}
    for mesh, ((node, primitive), read) in zip(meshes, origin.meshes.items(), strict=True):
        nodes.setdefault(node, {})[primitive] = mesh, read
    changes = {}
    for node, parts in nodes.items():
        if all(_is_as_read(*pair) for pair in parts.values()):
            continue
        renewed = frozenset(key for pair in parts.values() for key in renewed_morphs(*pair))
        filed = rest_weights(origin.document.top, origin.rig, node)
        held = {key: mesh for mesh, _ in parts.values() for key in mesh.morphs}
        keys = list(filed)
        # One that was dropped from before a survivor stays, empty, so that no index shifts.
        while keys and keys[-1] in renewed and keys[-1] not in held:
            keys.pop()
        rests = {key: filed[key] for key in keys}
        rests |= {key: held[key].morphs[key].rest_weight for key in held if key not in filed}
        changes[node] = Change(parts, tuple(filed), len(keys), rests, renewed)
    return changes


def _is_as_read(mesh: Mesh, read: Mesh) -> bool:
    return mesh.refinement is None and mesh.morphs is read.morphs and mesh.weights is read.weights


def renewed_morphs(mesh: Mesh, read: Mesh) -> set[MorphKey]:
    """Those that were added, dropped or given another shape since the mesh was read."""
    if mesh.morphs is read.morphs:
        return set()
    reshaped = {
        key
        for key in mesh.morphs
        if key in read.morphs
        and not np.array_equal(
            mesh.morphs[key].positions[: len(read.positions)], read.morphs[key].positions
        )
    }
    return reshaped | (mesh.morphs.keys() ^ read.morphs.keys())


def write_change(draft: Draft, document: Document, index: int, change: Change) -> None:
    """Give the node its new mesh, in the old one's place unless another node shows that."""
    source = document.top.lookup("nodes", index).follow("mesh", "meshes")
    stored = deepcopy(source.data)
    for slot, primitive in enumerate(source.children("primitives")):
        if "POSITION" in primitive.child("attributes"):
            own = stored["primitives"][slot]
            _write_primitive(draft, document, primitive, own, change, change.parts.get(slot))
    _name_targets(stored, change)
    node = draft.root["nodes"][index] = dict(draft.root["nodes"][index])
    added = [float(rest) for rest in change.rests.values()][change.kept :]
    for holder in (stored, node):
        if isinstance(old := holder.pop("weights", None), list) or holder is stored:
            weights = [*(old if isinstance(old, list) else ()), *[0.0] * change.kept]
            if change.rests:
                holder["weights"] = weights[: change.kept] + added
    old_index = int(node["mesh"])
    if sum(other.get("mesh") == old_index for other in draft.root["nodes"]) == 1:
        draft.root["meshes"][old_index] = stored
    else:
        node["mesh"] = draft.add("meshes", stored)
        _follow_copy(draft, document.top, old_index, node["mesh"])


def _write_primitive(
    draft: Draft,
    document: Document,
    primitive: Entry,
    own: Json,
    change: Change,
    part: tuple[Mesh, Mesh] | None,
) -> None:
    """`part` is None for points and lines, which only need targets that move nothing."""
    attributes, filed = primitive.child("attributes"), primitive.children("targets")
    count = attributes.follow("POSITION", "accessors").integer("count")
    morphs: Mapping[MorphKey, Morph] = {} if part is None else part[0].morphs
    refinement = None if part is None else part[0].refinement
    rows = used = used_vertices(document, primitive, count)
    if part is not None and refinement is not None:
        mesh, count = part[0], len(part[0].positions)
        own["attributes"] = _attributes(draft, document, attributes, used, mesh, refinement)
        triangles = mesh.triangles[:, ::-1] if is_mirrored(part[1]) else mesh.triangles
        own["indices"], rows = add_triangles(draft, triangles, count), np.arange(count)
        own.pop("mode", None)
    elif part is not None and part[0].weights is not part[1].weights:
        own["attributes"] = _reweighted(draft, attributes, count, used, part[0])

    def spread(values: Floats) -> Floats:
        whole = np.zeros((count, values.shape[1]), dtype=np.float32)
        whole[rows] = values
        return whole

    unmoved = cache(lambda: add_target(draft, {"POSITION": np.zeros((count, 3))}))
    targets = []
    for slot, key in enumerate(change.rests):
        old = filed[slot] if slot < min(len(filed), change.kept) else None
        is_same = old is not None and (part is None or key not in change.renewed)
        if old is not None and is_same and refinement is None:
            targets.append(dict(old.data))
        elif key in morphs:
            morph, moves = morphs[key], {}
            if old is not None and is_same and refinement is not None:  # such as tangents
                moves = {
                    name: extended(read_floats(document, old, name, *WIDTHS)[used], refinement)
                    for name in old.data
                }
            moves["POSITION"] = spread(morph.positions)
            if morph.normals is not None and "NORMAL" in attributes:
                moves["NORMAL"] = spread(morph.normals)
            targets.append(add_target(draft, moves))
        else:
            targets.append(dict(unmoved()))
    own.pop("targets", None)
    if targets:
        own["targets"] = targets


def _reweighted(draft: Draft, filed: Entry, count: int, used: Ints, mesh: Mesh) -> Json:
    """The file's attributes with the mesh's weights. Vertices that it does not use take any."""
    rows = np.zeros(count, dtype=np.int64)
    rows[used] = np.arange(len(used))
    kept = {key: at for key, at in filed.data.items() if not key.startswith(_SKIN_ATTRIBUTES)}
    sets = influences(mesh.bones[rows], mesh.weights[rows])
    return kept | {key: draft.add_accessor(sets[key], target=VERTEX_DATA) for key in sets}


def _attributes(
    draft: Draft, document: Document, filed: Entry, used: Ints, mesh: Mesh, refinement: Refinement
) -> Json:
    """Every attribute that the file has, with rows for the added vertices."""
    base, kept = morphed(mesh, dict.fromkeys(mesh.morphs, 0.0)), refinement.kept
    heaviest = refinement.corners[np.arange(len(refinement.corners)), refinement.shares.argmax(1)]
    nearest = np.concatenate([used, used[heaviest]])
    written: Json = {}
    for key in filed.data:
        is_skin = key.startswith(_SKIN_ATTRIBUTES)
        if key not in filed or (is_skin and not mesh.rigid):
            continue
        accessor = filed.follow(key, "accessors")
        stored = read_stored(document, accessor)
        if len(stored) != filed.follow("POSITION", "accessors").integer("count"):
            raise filed.error(f"{key} has {len(stored)} elements, unlike POSITION")
        is_measure = accessor.data.get("normalized") or not key.startswith("_")
        if stored.dtype.kind != "f" and key not in ("POSITION", "NORMAL", "TANGENT"):
            # Joints and an application's own whole numbers are names, which cannot be mixed.
            mixed = np.rint(extended(stored[used].astype(float), refinement)).astype(stored.dtype)
            chosen = mixed if is_measure and not is_skin else stored[nearest]
            written[key] = add_integers(draft, chosen, accessor.data)
            continue
        whole = read_floats(document, filed, key, *WIDTHS)
        values = whole[nearest] if is_skin else extended(whole[used], refinement)
        if key == "POSITION":
            values[kept:] = base.positions[kept:]
        elif key == "NORMAL" and base.normals is not None:
            values[kept:] = base.normals[kept:]
            values = _directions(values, stored.dtype.kind == "f", kept)
        elif key == "TANGENT" and values.shape[1] == 4:
            if base.normals is not None:
                along = np.sum(values[kept:, :3] * base.normals[kept:], axis=1, keepdims=True)
                values[kept:, :3] -= along * base.normals[kept:]
            values[:, :3] = _directions(values[:, :3], stored.dtype.kind == "f", kept)
            values[:, 3] = np.where(whole[nearest, 3] < 0, -1.0, 1.0)
        written[key] = draft.add_accessor(values, bounds=key == "POSITION", target=VERTEX_DATA)
    if not mesh.rigid:
        for key, values_of_set in influences(mesh.bones, mesh.weights).items():
            written[key] = draft.add_accessor(values_of_set, target=VERTEX_DATA)
    return written


def _directions(values: Floats, is_exact: bool, kept: int) -> Floats:
    """Of unit length. The file's own are left alone unless they were quantised."""
    units = np.where(values.any(axis=1, keepdims=True), quat.unit(values), [1.0, 0.0, 0.0])
    return np.concatenate([values[:kept], units[kept:]]) if is_exact else units


def _name_targets(mesh: Json, change: Change) -> None:
    """In the mesh's extras, and in its primitives' where VRM 0.x keeps them there too."""
    names = [name for _, name in change.rests]
    for holder in (mesh, *mesh["primitives"]):
        extras = holder["extras"] if isinstance(holder.get("extras"), dict) else {}
        old = extras.pop("targetNames", None)
        is_sound = isinstance(old, list) and len(old) == len(change.filed)
        if names and (holder is mesh or old is not None):
            own = old[: change.kept] + names[change.kept :] if is_sound else names
            holder["extras"] = extras | {"targetNames": own}


def _follow_copy(draft: Draft, top: Entry, old: int, new: int) -> None:
    """VRM 0.x binds expressions and first-person flags to meshes, so a copy needs its own."""
    if "VRM" not in top.child("extensions"):
        return
    draft.root["extensions"] = deepcopy(draft.root["extensions"])
    avatar = Entry(draft.root, top.file, "", draft.root).child("extensions", "VRM")
    groups = avatar.child("blendShapeMaster").children("blendShapeGroups")
    holders = [(group, "binds") for group in groups]
    for holder, key in (*holders, (avatar.child("firstPerson"), "meshAnnotations")):
        for entry in holder.children(key):
            if entry.data.get("mesh") == old:
                holder.data[key].append(entry.data | {"mesh": new})
