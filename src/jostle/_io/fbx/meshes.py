"""FBX geometry to skinned triangle meshes, one for each material."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.colour import from_srgb
from jostle._core.errors import warn
from jostle._core.mesh import Mesh, Morph, MorphKey
from jostle._core.names import unique_names
from jostle._core.topology import area_vectors, distinct_rows
from jostle._io.fbx.binding import Element, indices, kept, matrix, rows, usable
from jostle._io.fbx.materials import Paint
from jostle._io.fbx.nodes import Rig, clusters_of, name_of
from jostle._io.fbx.origin import Part
from jostle._io.limits import MAX_ELEMENTS, check_limit
from jostle._io.polygons import triangulated

_MOST_INFLUENCES = 32


@dataclass(frozen=True, eq=False)
class _Skin:
    """For the mesh's control points."""

    bones: Ints
    weights: Floats
    joints: Ints
    binds: Floats
    """(bones, 4, 4): the geometry's own space to each joint's rigid frame."""
    placing: Floats
    """(4, 4): the geometry's own space to bind space, which is in metres."""
    is_loose: Bools


def blend_channels(rig: Rig) -> list[dict[MorphKey, Element]]:
    """The blend shapes of each shown node, and then of each stand-in."""
    found, nodes = [], rig.shown + rig.stand_ins
    for node, group in zip(nodes, unique_names([name_of(n) for n in nodes]), strict=True):
        channels = [c for blend in kept(node.mesh.blend_deformers) for c in kept(blend.channels)]
        channels = [channel for channel in channels if channel.target_shape is not None]
        # Maya puts the deformer's name first, and a face is matched by the shape's.
        prefixes = tuple(f"{blend.name}." for blend in kept(node.mesh.blend_deformers))
        names = [name_of(channel) for channel in channels]
        names = unique_names([n.partition(".")[2] if n.startswith(prefixes) else n for n in names])
        found.append({(group, name): c for name, c in zip(names, channels, strict=True)})
    return found


def read_meshes(
    file: str, rig: Rig, paints: list[Paint], ranks: dict[int, int]
) -> tuple[Part, ...]:
    """`paints` are those of the scene's materials, in order, and `ranks` those of its nodes."""
    check_limit(file, sum(n.mesh.num_vertices for n in rig.shown), MAX_ELEMENTS, "vertices")
    check_limit(file, sum(n.mesh.num_triangles for n in rig.shown), MAX_ELEMENTS, "triangles")
    return tuple(
        part
        for node, channels in zip(rig.shown, blend_channels(rig), strict=False)
        for part in _parts(
            f"{file}: mesh {name_of(node)!r}", rig, node, ranks[node.element_id], channels, paints
        )
    )


def _parts(
    place: str,
    rig: Rig,
    node: Element,
    rank: int,
    channels: dict[MorphKey, Element],
    paints: list[Paint],
) -> Iterator[Part]:
    source = node.mesh
    points, corner_points = rows(source.vertices, 3, place), indices(source.vertex_indices)
    faces = rows(source.faces, 2, place).astype(np.int64)
    triangles, owners = triangulated(faces, points[corner_points])
    rigid = not clusters_of(source)
    skin = _hung(place, rig, node, len(points)) if rigid else _skin(place, rig, node, points)
    linear = skin.placing[:3, :3]
    if np.linalg.det(linear) < 0:
        triangles = triangles[:, ::-1]
    points = points @ linear.T + skin.placing[:3, 3]
    shapes = {key: _shape(place, channel, linear, len(points)) for key, channel in channels.items()}
    for shape in shapes.values():
        points += shape.rest_weight * shape.positions
    normals = _by_corner(source.vertex_normal, 3, place)
    if normals is not None:
        normals = _outward(normals @ np.linalg.inv(linear), points[corner_points], triangles)
    colours = _colours(source, place)

    listed, slots = kept(node.materials), indices(source.face_material)
    slots = slots[owners] if len(slots) else 0 * owners
    for slot in sorted(set(slots.tolist())):
        paint = paints[listed[slot].typed_id] if slot < len(listed) else Paint()
        # Beside a texture, vertex colours are nearly always masks for a shader, not a tint.
        layers = [normals, _uvs(source, paint, place), None if paint.maps.colour else colours]
        corners = triangles[slots == slot].ravel()
        firsts, renumbered = _welded(corners, [corner_points[:, None], *layers])
        used = corner_points[firsts]
        part_normals, uvs, tints = (None if layer is None else layer[firsts] for layer in layers)
        mesh = Mesh(
            name=name_of(node),
            positions=points[used],
            triangles=renumbered.reshape(-1, 3),
            bones=skin.bones[used],
            weights=skin.weights[used],
            bind_joints=skin.joints,
            inverse_binds=usable(skin.binds @ np.linalg.inv(skin.placing), place),
            normals=part_normals,
            uvs=uvs,
            colours=tints,
            material=paint.material,
            rigid=rigid,
            morphs={
                key: Morph(moves, None, shape.rest_weight)
                for key, shape in shapes.items()
                if (moves := shape.positions[used]).any()
            },
        )
        loose = np.flatnonzero(skin.is_loose[used])
        yield Part(mesh, rank, used, corners.reshape(-1, 3), skin.placing, loose)


def _outward(normals: Floats, points: Floats, triangles: Ints) -> Floats:
    """Unit normals on the side that the winding shows. A mirrored model can have them reversed."""
    agreement = np.sum(area_vectors(points, triangles) * normals[triangles[:, 0]])
    return quat.unit(-normals if agreement < 0 else normals)


def _welded(corners: Ints, layers: list[Floats | Ints | None]) -> tuple[Ints, Ints]:
    """One corner for each distinct vertex, and every corner's number among those."""
    table = np.hstack([layer[corners] for layer in layers if layer is not None]).round(6)
    firsts, renumbered = distinct_rows(table[:, ::-1])
    return corners[firsts], renumbered


def _by_corner(attribute: Element, width: int, place: str) -> Floats | None:
    if not attribute.exists or not len(attribute.values):
        return None
    return rows(attribute.values, width, place).take(indices(attribute.indices), 0, mode="clip")


def _uvs(source: Element, paint: Paint, place: str) -> Floats | None:
    named = [uv_set for uv_set in kept(source.uv_sets) if uv_set.name == paint.uv_set]
    uvs = _by_corner((named[0] if named else source).vertex_uv, 2, place)
    if uvs is None:
        return None
    uvs = uvs @ paint.uv_matrix[:, :2].T + paint.uv_matrix[:, 2]
    return np.column_stack([uvs[:, 0], 1 - uvs[:, 1]])


def _colours(source: Element, place: str) -> Floats | None:
    """Linear, from sRGB. A layer that is all black or all white was never painted."""
    colours = _by_corner(source.vertex_color, 4, place)
    if colours is None or not colours[:, :3].any() or (colours[:, :3] == 1).all():
        return None
    return from_srgb(np.clip(colours[:, :3], 0.0, 1.0))


def _shape(place: str, channel: Element, linear: Floats, count: int) -> Morph:
    shape, moves = channel.target_shape, np.zeros((count, 3), dtype=np.float32)
    moved, offsets = indices(shape.offset_vertices), rows(shape.position_offsets, 3, place)
    # Blender exports the vertex group that masks a shape key as a weight for each offset.
    mask = usable(np.fromiter(shape.offset_weights, float), place)[: len(offsets)]
    offsets[: len(mask)] *= mask[:, None]
    moves[moved[moved < count]] = offsets[moved < count] @ linear.T
    return Morph(moves, None, float(usable(np.array([channel.weight]), place)[0]))


def _folded(rig: Rig, joints: Ints, node_from_geometry: Floats) -> Floats:
    binds = node_from_geometry.copy()
    binds[:, :3] = rig.stretches[joints] @ node_from_geometry[:, :3]
    return binds


def _invertible(placing: Floats) -> Floats:
    """A mesh that is scaled to nothing stays in its own space."""
    sizes = np.linalg.svd(placing[:3, :3], compute_uv=False)
    return placing if sizes[2] > 1e-9 * sizes[0] else np.eye(4)


def _hung(place: str, rig: Rig, node: Element, count: int) -> _Skin:
    """A rigid mesh follows its own node, offset by the geometric transform."""
    joints = np.array([rig.joints[node.typed_id]])
    binds = _folded(rig, joints, matrix(node.geometry_to_node, place)[None])
    bones = np.zeros((count, 1), dtype=np.int64)
    return _Skin(
        bones, np.ones((count, 1)), joints, binds, _invertible(binds[0]), np.zeros(count, bool)
    )


def _skin(place: str, rig: Rig, node: Element, points: Floats) -> _Skin:
    clusters = clusters_of(node.mesh)
    joints = np.array([rig.joints[cluster.bone_node.typed_id] for cluster in clusters])
    to_bones = np.array([matrix(cluster.geometry_to_bone, place) for cluster in clusters])
    bones, weights = _influences(place, clusters, len(points))
    is_loose = np.asarray(~weights.any(axis=1))
    if is_loose.any():
        origins = np.linalg.pinv(to_bones)[:, :3, 3]
        gaps = np.sum(origins**2, axis=1) - 2 * points[is_loose] @ origins.T
        bones[is_loose, 0], weights[is_loose, 0] = gaps.argmin(axis=1), 1.0
        warn(f"{place}: {is_loose.sum()} vertices have no weights; each follows the nearest bone")
    # Bind space is the world as it was when the skin was bound, whatever pose the nodes are in.
    main = int(np.bincount(bones.ravel(), weights.ravel()).argmax())
    placing = matrix(clusters[main].bind_to_world, place) @ to_bones[main]
    placing[:3] = rig.tree.basis @ placing[:3]
    weights /= weights.sum(axis=1, keepdims=True)
    return _Skin(
        bones, weights, joints, _folded(rig, joints, to_bones), _invertible(placing), is_loose
    )


def _influences(place: str, clusters: list[Element], count: int) -> tuple[Ints, Floats]:
    """(points, influences), heaviest first, from each cluster's list of points."""
    lists = [indices(cluster.vertices) for cluster in clusters]
    points, bones = np.concatenate(lists), np.repeat(np.arange(len(lists)), list(map(len, lists)))
    shares = usable(np.concatenate([np.fromiter(c.weights, float) for c in clusters]), place)
    order = np.lexsort((-shares, points))
    order = order[(shares[order] > 0) & (points[order] < count)]
    ranks = np.arange(len(order)) - np.searchsorted(points[order], points[order])
    order, ranks = order[ranks < _MOST_INFLUENCES], ranks[ranks < _MOST_INFLUENCES]
    weights = np.zeros((count, ranks.max(initial=0) + 1))
    table = np.zeros(weights.shape, dtype=np.int64)
    table[points[order], ranks], weights[points[order], ranks] = bones[order], shares[order]
    return table, weights
