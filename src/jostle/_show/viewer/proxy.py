"""The solver's surface proxy as an ordinary skinned mesh and spheres, for drawing."""

from dataclasses import dataclass

import numpy as np

from jostle._body.armature import armature_of
from jostle._body.proxy.fit import fit_proxy
from jostle._body.proxy.layout import GRID_START, GRIDS
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.errors import JostleError, warn
from jostle._core.mesh import Mesh
from jostle._core.skinning import inverse_binds
from jostle._core.topology import tube


@dataclass(frozen=True, eq=False)
class ProxyShape:
    grid: Mesh
    edges: Ints
    """(edges, 2): the grid's rings and the lines that join them."""
    probe_joints: Ints
    probes: Floats
    """(probes, 4): centre in its joint's frame, and radius, in metres."""


def proxy_of(character: Character) -> ProxyShape | None:
    """None for a character that has no proxy: one with no skin, or that is no humanoid."""
    if character.humanoid is None or not character.meshes:
        return None
    try:
        armature = armature_of(character)
        proxy = fit_proxy(character, armature)
    except JostleError as error:
        warn(f"{error}; it is shown without its proxy")
        return None
    joints, height_m = armature.joints, armature.height_m
    tpose = armature.tpose[joints]
    origins, undo, binds = tpose.translations, quat.inverse(tpose.rotations), inverse_binds(tpose)

    slots, offsets, weights = proxy["slot"], proxy["weighted"][..., :3], proxy["weighted"][..., 3]
    points = (weights[..., None] * origins[slots] + offsets * height_m).sum(axis=1)
    grids = zip(GRIDS, GRID_START, strict=False)
    quads = np.concatenate([start + tube(rings, sectors) for (rings, sectors, _), start in grids])
    triangles = np.concatenate([quads[:, [0, 1, 2]], quads[:, [0, 2, 3]]])
    sides = np.stack([quads, np.roll(quads, 1, axis=1)], axis=-1).reshape(-1, 2)
    carriers = proxy["probe_slot"]
    centres = quat.rotate(undo[carriers], proxy["probe_offset"])
    return ProxyShape(
        Mesh("proxy", points, triangles, slots, weights, joints, binds, normals=proxy["normal"]),
        np.unique(np.sort(sides, axis=1), axis=0),
        joints[carriers],
        np.column_stack([centres, proxy["probe_radius"]]) * height_m,
    )
