"""Limbs that sink into the torso, the head or each other, beyond where they are at rest."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from jostle._body.parts import Part, face_parts
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.box_tree import Tree, refit
from jostle._judge.measures.queries import boxes_meet, deepest_in_box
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
ARM_IN_TRUNK, ARM_IN_ARM, LEG_IN_TRUNK, LEG_IN_LEG = range(len(WAYS))

_LEAST_H = 0.01  # inside that limit, so it saves time and changes no verdict
ARMS = tuple(zip(UPPER_ARMS, FOREARMS, HANDS, strict=True))
LEGS = tuple(zip(THIGHS, SHINS, FEET, strict=True))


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
    vertices: Ints
    limbs: Sequence[Limb]


def no_burials(samples: int) -> Burials:
    """A table for `record_burials` to fill."""
    shape = (samples, 2, len(WAYS))
    return Burials(np.zeros(shape), np.full(shape, -1), np.full(shape, -1))


def limb_of(surface: Surface, side: int, way: int, parts: Sequence[Part], start: float = 0) -> Limb:
    """The vertices of some parts, of the first only from this share of its length on."""
    chosen = np.isin(surface.parts, parts)
    if start:
        origin, axis = surface.part_frames[parts[0], :2]
        chosen &= (surface.parts != parts[0]) | ((surface.tposed - origin) @ axis >= start)
    return Limb(side, way, np.random.default_rng(0).permutation(np.flatnonzero(chosen)))


def solid_of(
    surface: Surface, parts: Sequence[Part], limbs: Sequence[Limb], *rests: Floats
) -> Solid:
    """Each limb is allowed the greatest depth that it has in these positions of the skin."""
    triangles, faces = surface.mesh.triangles, face_parts(surface.parts, surface.mesh.triangles)
    tree, rim, own = shell_of(parts, triangles, faces, surface.tposed)
    solid = Solid(tree, rim, own, np.flatnonzero(np.bincount(tree.triangles.ravel())), ())
    for rest in rests:
        refit(solid.tree, rest)
        limbs = [
            limb._replace(rest_m=max(_deepest(solid, limb, rest, 0.0)[0], limb.rest_m))
            for limb in limbs
        ]
    return solid._replace(limbs=limbs)


@lru_cache(maxsize=2)
def solids_of(surface: Surface) -> list[Solid]:
    """The measure's: the torso with the head, each arm and each leg."""
    solids, in_trunk = [], []
    for side in range(2):
        in_trunk.append(limb_of(surface, side, ARM_IN_TRUNK, ARMS[side][:1], 0.5))
        in_trunk.append(limb_of(surface, side, LEG_IN_TRUNK, LEGS[side][:2], 0.5))
        arm = limb_of(surface, side, ARM_IN_ARM, ARMS[side][1:])
        leg = limb_of(surface, side, LEG_IN_LEG, LEGS[side], 0.5)
        solids.append(solid_of(surface, ARMS[1 - side], [arm], surface.rested))
        solids.append(solid_of(surface, LEGS[1 - side], [leg], surface.rested))
    return [*solids, solid_of(surface, (Part.TORSO, Part.HEAD), in_trunk, surface.rested)]


def record_burials(
    into: Burials,
    sample: int,
    surface: Surface,
    positions: Floats,
    solids: Sequence[Solid] = (),
    least_h: float = _LEAST_H,
) -> None:
    """In the measure's solids, or in those given."""
    for solid in solids or solids_of(surface):
        if not any(boxes_meet(positions, solid.vertices, limb.vertices) for limb in solid.limbs):
            continue
        refit(solid.tree, positions)
        for limb in solid.limbs:
            least_m = limb.rest_m + least_h * surface.height_m
            depth_m, vertex, triangle = _deepest(solid, limb, positions, least_m)
            if vertex >= 0:
                at = sample, limb.side, limb.way
                into.depth_h[at] = (depth_m - limb.rest_m) / surface.height_m
                into.depth_by[at], into.depth_in[at] = surface.parts[vertex], solid.parts[triangle]


def _deepest(solid: Solid, limb: Limb, positions: Floats, least_m: float) -> tuple[float, int, int]:
    return deepest_in_box(solid.tree, solid.rim, positions, limb.vertices.copy(), least_m)
