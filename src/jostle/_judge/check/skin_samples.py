"""What the rules need from the skin beyond the measures: its underside, and limbs in limbs."""

from dataclasses import dataclass

import numpy as np

from jostle._body.parts import Part
from jostle._core.arrays import Floats, Ints
from jostle._core.skeleton import forward_kinematics
from jostle._core.skinning import skin
from jostle._judge.measures.box_tree import Tree, refit, tree_of
from jostle._judge.measures.playback import AnimatedBody, skins_of
from jostle._judge.measures.queries import deepest_vertex
from jostle._judge.measures.surface import FEET, FOREARMS, HANDS, SHINS, THIGHS, Surface, thinned
from jostle._judge.measures.winding import rim_of

LIMBS = (
    *((THIGHS[side], SHINS[side], FEET[side]) for side in (0, 1)),
    *((FOREARMS[side], HANDS[side]) for side in (0, 1)),
)
"""Left leg, right leg, left arm and right arm. Limb `n` is tested against limb `n ^ 1`."""

_SOLE_SPACING_H = 0.012
_DEPTH_LEAST_H = 0.005


@dataclass(frozen=True, eq=False)
class SkinSamples:
    """Lengths are in body heights."""

    frames: Ints
    """(samples,): the frames at which the skin was looked at."""
    rate_hz: float
    lowest_h: Floats
    """(samples, parts): the height of each part's lowest vertex; infinite if it has no skin."""
    feet_h: tuple[Floats, ...]
    """Left and right (samples, points, 3): evenly spread points of the foot."""
    crossing_h: Floats
    """(samples, `LIMBS`): how deep each is in its opposite, beyond what the model has at rest."""
    crossing_by: Ints
    """(samples, `LIMBS`): the `Part` that is deepest."""
    crossing_in: Ints
    """(samples, `LIMBS`): the `Part` that it is in."""

    @property
    def times_s(self) -> Floats:
        return np.arange(len(self.frames)) / self.rate_hz


@dataclass(frozen=True, eq=False)
class _Limb:
    tree: Tree
    rim: Ints
    faces: Ints
    """(triangles,): each one's `Part`."""
    vertices: Ints


def flesh_of(take: AnimatedBody, surface: Surface, step: int) -> SkinSamples:
    """Look at the skin in every `step`th frame."""
    height_m, frames = surface.height_m, np.arange(0, take.clip.frames, step)
    order = np.argsort(surface.parts, kind="stable")
    present, firsts = np.unique(surface.parts[order], return_index=True)
    spread = [thinned(v, surface.tposed, _SOLE_SPACING_H * height_m) for v in surface.supports[:2]]
    limbs = [_limb(surface, parts) for parts in LIMBS]

    lowest = np.full((len(frames), len(Part)), np.inf)
    feet = tuple(np.empty((len(frames), len(points), 3), np.float32) for points in spread)
    crossings = np.empty((len(frames), len(LIMBS), 3))
    for sample, positions in enumerate(skins_of(take, surface, take.times_s[frames])):
        lowest[sample, present] = np.minimum.reduceat(positions[order, 1], firsts) / height_m
        for foot, points in zip(feet, spread, strict=True):
            foot[sample] = positions[points] / height_m
        crossings[sample] = _crossings(surface, limbs, positions)

    # Thick legs and wide trousers overlap in merely standing, which no animator can mend.
    skeleton = take.character.skeleton
    rest = skin(surface.mesh, forward_kinematics(skeleton, skeleton.rest))
    given = np.maximum(*(_crossings(surface, limbs, pose)[:, 0] for pose in (rest, surface.tposed)))
    depths = np.maximum(crossings[..., 0] - given, 0.0)
    by, inside = crossings[..., 1].astype(np.int64), crossings[..., 2].astype(np.int64)
    return SkinSamples(frames, take.clip.fps / step, lowest, feet, depths, by, inside)


def _limb(surface: Surface, parts: tuple[Part, ...]) -> _Limb:
    triangles = np.vstack([surface.part_trees[part].triangles for part in parts])
    faces = np.repeat(parts, [len(surface.part_trees[part].triangles) for part in parts])
    vertices = np.flatnonzero(np.isin(surface.parts, parts))
    if parts[0] in THIGHS:
        # Above the knees, thighs are soft and press together whenever legs close or cross.
        start, along = surface.part_frames[parts[0], :2]
        vertices = vertices[(surface.tposed[vertices] - start) @ along > 0.75]
    tree = tree_of(triangles, surface.tposed[triangles].mean(axis=1))
    return _Limb(tree, rim_of(triangles), faces, np.random.default_rng(0).permutation(vertices))


def _crossings(surface: Surface, limbs: list[_Limb], positions: Floats) -> Floats:
    """(limbs, 3): depth in body heights, the deepest part, and the part that it is in."""
    result = np.zeros((len(limbs), 3))
    least_m = _DEPTH_LEAST_H * surface.height_m
    for index, limb in enumerate(limbs):
        other = limbs[index ^ 1]
        refit(other.tree, positions)
        box, points = other.tree.boxes[1], positions[limb.vertices]
        near = limb.vertices[
            ((points > box[:3] + least_m) & (points < box[3:] - least_m)).all(axis=1)
        ]
        if len(near):
            depth_m, vertex, triangle = deepest_vertex(
                other.tree, other.rim, positions, near, least_m
            )
            if vertex >= 0:
                depth_h = depth_m / surface.height_m
                result[index] = depth_h, surface.parts[vertex], other.faces[triangle]
    return result
