"""A scene's props as pictures need them: flat-shaded, few, and with the walls told apart.

A level may have thousands of props, so what stands still is joined by material. It is sorted piece
by piece into furniture, which casts shadows, walls, which are cut away where they would hide the
cast, and the rest, which is far off or as wide as a floor.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from jostle._body.sizes import height_of
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.clip import world_poses
from jostle._core.facets import as_one, with_normals
from jostle._core.mesh import Mesh
from jostle._core.prop import Prop, is_ground, prop_mesh
from jostle._core.scene import Scene, played
from jostle._core.series import blocks
from jostle._core.topology import islands, joined_triangles, welded

# In body heights.
CUT_AHEAD = 0.35
"""A wall is cut away from this far in front of the cast,"""
CUT_ABOVE = 0.04
"""and from this far above their feet."""
_WALL = 0.65  # higher above the feet than a table or a chair's back
_NEAR = 2.0
_WIDEST = 5.0
_MOMENTS = 40
_FURNITURE, _WALLS, _REST = range(3)


class ShownProp(NamedTuple):
    name: str
    prop: Prop
    casts_shadow: bool
    is_wall: bool = False


def shown_props(scene: Scene) -> list[ShownProp]:
    """A scene that suggests its own camera was composed for it, and is left as it is."""
    flat = cache(lambda meshes: tuple(map(with_normals, meshes)))
    shown, still = [], []
    for name, prop in scene.props.items():
        is_set = prop.scenery and bool(scene.cast) and not scene.shot
        if is_set and prop.frames == 1 and name not in scene.timelines:
            still.append(prop)
        else:
            own = replace(prop, meshes=flat(tuple(prop.meshes)))
            shown.append(ShownProp(name, own, not is_ground(prop)))
    meshes = list(_by_material(as_one(prop for prop in still if prop.scales.all()).meshes))
    if not meshes:
        return shown
    feet, height_m = _feet(scene), max(map(height_of, scene.cast.values()))
    kinds = [_kinds(mesh, feet, height_m) for mesh in meshes]
    for kind, name in ((_FURNITURE, "furniture"), (_WALLS, "walls"), (_REST, "surroundings")):
        chosen = zip(meshes, (each == kind for each in kinds), strict=True)
        if parts := tuple(with_normals(_part(mesh, own)) for mesh, own in chosen if own.any()):
            prop = Prop(parts, scenery=True)
            shown.append(ShownProp(name, prop, kind == _FURNITURE, kind == _WALLS))
    return shown


def _by_material(meshes: Iterable[Mesh]) -> Iterator[Mesh]:
    alike: dict[object, list[Mesh]] = {}
    paint = cache(astuple)
    for mesh in (mesh for mesh in meshes if len(mesh.triangles)):
        layers = mesh.normals is None, mesh.uvs is None, mesh.colours is None
        alike.setdefault((paint(mesh.material), layers), []).append(mesh)
    for own in alike.values():
        positions, first = np.vstack([mesh.positions for mesh in own]), own[0]
        yield prop_mesh(
            first.name,
            positions,
            joined_triangles(own),
            first.material,
            normals=_stacked([mesh.normals for mesh in own]),
            uvs=_stacked([mesh.uvs for mesh in own]),
            colours=_stacked([mesh.colours for mesh in own]),
        )


def _stacked(layers: Sequence[Floats | None]) -> Floats | None:
    return None if layers[0] is None else np.vstack([each for each in layers if each is not None])


def _feet(scene: Scene) -> Floats:
    """(n, 3): the lowest point of each member, at moments from all over the take."""
    found = []
    for member in scene.cast.values():
        clip, humanoid = played(member), member.humanoid
        frames = np.linspace(0, clip.frames - 1, _MOMENTS).astype(np.int64)
        at = world_poses(member.skeleton, clip, frames).translations
        at = at if humanoid is None else at[:, list(humanoid.roles.values())]
        found.append(at[np.arange(len(at)), at[..., 1].argmin(axis=1)])
    return np.vstack(found)


def _kinds(mesh: Mesh, feet: Floats, height_m: float) -> Ints:
    """(triangles,): what the piece is that each belongs to."""
    at, corners = mesh.positions, welded(mesh)[mesh.triangles]
    piece = np.unique(islands(corners, len(at))[corners[:, 0]], return_inverse=True)[1]
    count = int(piece.max()) + 1
    over, away = np.empty(len(at)), np.empty(len(at))
    for block in blocks(len(at), 1 << 14):
        gaps = np.hypot(*(at[block, axis, None] - feet[:, axis] for axis in (0, 2)))
        over[block], away[block] = at[block, 1] - feet[gaps.argmin(axis=1), 1], gaps.min(axis=1)

    def most(values: Floats) -> Floats:
        found = np.full(count, -np.inf)
        np.maximum.at(found, piece, values[mesh.triangles].max(axis=1))
        return np.asarray(found / height_m)

    wide, deep = (most(at[:, axis]) + most(-at[:, axis]) for axis in (0, 2))
    is_furniture = (-most(-away) < _NEAR) & (np.maximum(wide, deep) < _WIDEST)
    is_furniture &= most(at[:, 1]) > 0.01
    kinds = np.where(most(over) > _WALL, _WALLS, np.where(is_furniture, _FURNITURE, _REST))
    return np.asarray(kinds[piece])


def _part(mesh: Mesh, chosen: Bools) -> Mesh:
    used, corners = np.unique(mesh.triangles[chosen], return_inverse=True)
    layers = {"normals": mesh.normals, "uvs": mesh.uvs, "colours": mesh.colours}
    own = {name: None if layer is None else layer[used] for name, layer in layers.items()}
    return prop_mesh(mesh.name, mesh.positions[used], corners.reshape(-1, 3), mesh.material, **own)
