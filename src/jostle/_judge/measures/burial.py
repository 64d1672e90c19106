"""Limbs that sink into the torso, the head or each other, beyond where they are at rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jostle._body.parts import Part, face_parts
from jostle._core.arrays import Bools, Floats, Ints
from jostle._judge.measures.box_tree import Tree, refit
from jostle._judge.measures.queries import deepest_vertex
from jostle._judge.measures.surface import (
    FEET,
    FOREARMS,
    HANDS,
    SHINS,
    THIGHS,
    UPPER_ARMS,
    Surface,
    shell_of,
)

BURIED_H = 0.015
WAYS = ("upper arm in trunk", "arm in arm", "leg in trunk", "leg in leg")
"""How a side's limbs can be buried. The trunk is here the torso and the head."""

_LEAST_H = 0.01  # inside that limit, so it saves time and changes no verdict
_ARMS = tuple(zip(UPPER_ARMS, FOREARMS, HANDS, strict=True))
_LEGS = tuple(zip(THIGHS, SHINS, FEET, strict=True))


@dataclass(frozen=True, eq=False)
class Burials:
    """The axes are (samples, the limb's side, `WAYS`)."""

    depth_h: Floats
    """How much deeper the limb's deepest vertex is than its deepest at rest; 0 if under 0.01."""
    depth_by: Ints
    """That vertex's `Part`, or -1."""
    depth_in: Ints
    """The `Part` whose surface is nearest to it, or -1."""

    @property
    def buried(self) -> Bools:
        """(samples,)."""
        return np.asarray((self.depth_h > BURIED_H).any(axis=(1, 2)))


class Limb(NamedTuple):
    side: int
    way: int
    vertices: Ints
    rest_m: float = 0.0
    """How deep it is at rest."""


class Solid(NamedTuple):
    """Some parts as one surface, and the limbs that must stay out of it."""

    tree: Tree
    rim: Ints
    parts: Ints
    """(triangles,)."""
    limbs: Sequence[Limb]


def no_burials(samples: int) -> Burials:
    """A table for `record_burials` to fill."""
    shape = (samples, 2, len(WAYS))
    return Burials(np.zeros(shape), np.full(shape, -1), np.full(shape, -1))


@lru_cache(maxsize=2)
def solids_of(surface: Surface) -> list[Solid]:
    """The torso with the head, each arm and each leg."""

    def limb(side: int, way: int, *parts: Part) -> Limb:
        chosen = np.isin(surface.parts, parts)
        if parts[0] in (*UPPER_ARMS, *THIGHS):
            start, axis = surface.part_frames[parts[0], :2]
            chosen &= (surface.parts != parts[0]) | ((surface.tposed - start) @ axis >= 0.5)
        return Limb(side, way, np.random.default_rng(0).permutation(np.flatnonzero(chosen)))

    in_trunk = [limb(side, 0, UPPER_ARMS[side]) for side in range(2)]
    in_trunk += [limb(side, 2, *_LEGS[side][:2]) for side in range(2)]
    solids = [_solid(surface, (Part.TORSO, Part.HEAD), in_trunk)]
    for side in range(2):
        solids.append(_solid(surface, _ARMS[1 - side], [limb(side, 1, *_ARMS[side][1:])]))
        solids.append(_solid(surface, _LEGS[1 - side], [limb(side, 3, *_LEGS[side])]))
    return solids


def record_burials(into: Burials, sample: int, surface: Surface, positions: Floats) -> None:
    for solid in solids_of(surface):
        refit(solid.tree, positions)
        for limb in solid.limbs:
            least_m = limb.rest_m + _LEAST_H * surface.height_m
            depth_m, vertex, triangle = _deepest(solid, limb, positions, least_m)
            if vertex >= 0:
                at = sample, limb.side, limb.way
                into.depth_h[at] = (depth_m - limb.rest_m) / surface.height_m
                into.depth_by[at], into.depth_in[at] = surface.parts[vertex], solid.parts[triangle]


def _solid(surface: Surface, parts: Sequence[Part], limbs: Sequence[Limb]) -> Solid:
    triangles, faces = surface.mesh.triangles, face_parts(surface.parts, surface.mesh.triangles)
    solid = Solid(*shell_of(parts, triangles, faces, surface.tposed), ())
    refit(solid.tree, surface.rested)
    depths = [_deepest(solid, limb, surface.rested, 0.0)[0] for limb in limbs]
    rested = [limb._replace(rest_m=depth) for limb, depth in zip(limbs, depths, strict=True)]
    return solid._replace(limbs=rested)


def _deepest(solid: Solid, limb: Limb, positions: Floats, least_m: float) -> tuple[float, int, int]:
    points, box = positions[limb.vertices], solid.tree.boxes[1]
    boxed = limb.vertices[((points > box[:3]) & (points < box[3:])).all(axis=1)]
    return deepest_vertex(solid.tree, solid.rim, positions, boxed, least_m)
