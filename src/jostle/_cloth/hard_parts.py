"""What cannot fold, whatever its material is called: metal, and pieces that move as one.

Every threshold is our assumption.
"""

import math
from collections.abc import Sequence

import numpy as np

from jostle._cloth.parameterisation import Hits, Marked
from jostle._cloth.surface import Surface, sides_of
from jostle._cloth.texels import texels
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.topology import area_vectors, islands
from jostle._io.metalness import Metalness, metalness_of

_METAL = 0.7  # converters put 0.4 or 0.5 on everything
_MATT = 0.9
_ALL_OVER = 0.98
_MOST_FLEX = 0.08  # of a vertex's weight, away from the mean of its piece
_CREASE = math.cos(math.radians(50.0))
_LEAST_PLATE = 0.004  # of the whole surface: on a person, about 9 cm square
_MOST_TRIM = 0.01


def rigid_pieces(surface: Surface) -> Bools:
    """(triangles,): on a loose piece, or a plate inside a sharp rim, whose weights are all alike.

    Weights alone would not do: most of a trouser leg is on one bone too. Buckles and studs
    are often weighted like the cloth beneath, so small loose pieces count whatever their weights.
    """
    corners = surface.welds[surface.triangles]
    loose = islands(corners, len(surface.points))[corners[:, 0]]
    vectors = area_vectors(surface.points, surface.triangles)
    plates, areas = _between_creases(corners, quat.unit(vectors)), np.linalg.norm(vectors, axis=1)
    is_large = np.bincount(plates, areas)[plates] > _LEAST_PLATE * areas.sum()
    is_trim = np.bincount(loose, areas)[loose] < _MOST_TRIM * areas.sum()
    is_plate = is_large & _move_as_one(surface, plates)
    return np.asarray(is_trim | _move_as_one(surface, loose) | is_plate)


def metal(surface: Surface, is_named_cloth: Sequence[bool]) -> Marked:
    """Where the file says metal, and can be believed. `is_named_cloth` is for each mesh.

    glTF's default is a matt metal, and many files leave cloth so. A material that is metal all
    over therefore needs two of three signs: the file states it, it is glossy, and another material
    is not metal.
    """
    finishes = [metalness_of(surface.character, mesh) for mesh in surface.meshes]
    samples = []
    for finish, mesh in zip(finishes, surface.meshes, strict=True):
        middles = None if finish.uvs is None else finish.uvs[mesh.triangles].mean(axis=1)
        samples.append(_sampled(finish, middles))
    is_all_over = [np.mean(metallic > _METAL) >= _ALL_OVER for metallic, _ in samples]
    believed = {}
    for index, (finish, (_, roughness)) in enumerate(zip(finishes, samples, strict=True)):
        signs = finish.is_stated, bool(np.median(roughness) < _MATT), not all(is_all_over)
        if not is_all_over[index] or (sum(signs) >= 2 and not is_named_cloth[index]):
            believed[index] = finish

    def is_metal(hits: Hits) -> Bools:
        found = np.zeros(len(hits.triangles), dtype=bool)
        for index, finish in believed.items():
            own, uvs = surface.owners[hits.triangles] == index, None
            if finish.uvs is not None:
                corners = surface.triangles[hits.triangles[own]] - surface.firsts[index]
                uvs = np.einsum("pc,pca->pa", hits.shares[own], finish.uvs[corners])
            found[own] = _sampled(finish, uvs)[0] > _METAL
        return found

    return is_metal


def _sampled(finish: Metalness, uvs: Floats | None) -> tuple[Floats, Floats]:
    """Metalness and roughness at these UVs, or one of each if there is no texture."""
    values: Floats = np.ones((1, 3))
    if finish.texture is not None and uvs is not None:
        read = texels(finish.texture, uvs)
        values = np.zeros((1, 3)) if read is None else read
    return finish.metallic * values[:, 2], finish.roughness * values[:, 1]


def _between_creases(corners: Ints, normals: Floats) -> Ints:
    """(triangles,): equal for those that are joined by edges that are not sharp."""
    sides = sides_of(corners).ravel()
    order = np.argsort(sides, kind="stable")
    is_shared = np.diff(sides[order]) == 0
    first, second = order[:-1][is_shared] // 3, order[1:][is_shared] // 3
    # Either way up, since a lining may be the same triangles reversed.
    is_smooth = np.abs(np.einsum("ea,ea->e", normals[first], normals[second])) > _CREASE
    return islands(np.column_stack([first, second, second])[is_smooth], len(corners))


def _move_as_one(surface: Surface, groups: Ints) -> Bools:
    """(triangles,): whether all the vertices of its group have nearly the same weights."""
    count, joints = len(surface.points), len(surface.character.skeleton)
    group, vertex = np.divmod(np.unique(groups[:, None] * count + surface.triangles), count)
    strays = np.zeros(len(groups) + count)
    slots = max(mesh.bones.shape[1] for mesh in surface.meshes)
    on, weights = np.zeros((count, slots), dtype=np.int64), np.zeros((count, slots))
    for mesh, first in zip(surface.meshes, surface.firsts, strict=False):
        own = np.s_[first : first + len(mesh.positions), : mesh.bones.shape[1]]
        on[own], weights[own] = mesh.bind_joints[mesh.bones], mesh.weights
    _, which = np.unique((group[:, None] * joints + on[vertex]).ravel(), return_inverse=True)
    sums = np.bincount(which, weights[vertex].ravel())[which].reshape(-1, slots)
    means = sums / np.bincount(group)[group, None]
    np.maximum.at(strays, group, np.maximum(weights[vertex] - means, 0.0).sum(axis=1))
    return np.asarray(strays[groups] < _MOST_FLEX)
