"""How a hand lies on its own body or the floor: the palm's slope, and the fingers' drape."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from jostle._body.roles import FINGERS, SIDES, finger
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.box_tree import Tree, closest, refit
from jostle._core.character import humanoid_of
from jostle._core.clip import frames_at, world_poses
from jostle._core.skeleton import forward_kinematics
from jostle._core.skinning import skin
from jostle._judge.measures.playback import AnimatedBody
from jostle._judge.measures.surface import HANDS, TOUCHABLE, Surface

LAID_H, LAID_DEG = 0.025, 40.0

_REACH_H = 0.08
# Five points inside a left palm, from the wrist in the T-pose, in lengths of the hand.
_PALM = np.array(
    [(0.3, 0, 0), (0.15, 0, 0.12), (0.15, 0, -0.12), (0.45, 0, 0.12), (0.45, 0, -0.12)]
)
_UP = np.array([0.0, 1.0, 0.0])


class Palms(NamedTuple):
    """(samples, left and right). NaN where nothing is within 8% H of the palm."""

    height_h: Floats
    """From the middle of the palm to the nearest surface."""
    angle_deg: Floats
    """0 if the palm faces that surface squarely, and 180 if the back of the hand does."""
    drape_h: Floats
    """The mean gap under the four fingers' middle and last joints; NaN if the rig has none."""

    @property
    def laid(self) -> Bools:
        return (self.height_h < LAID_H) & (self.angle_deg < LAID_DEG)


def palms_of(take: AnimatedBody, surface: Surface, times_s: Floats, floor_m: float = 0.0) -> Palms:
    humanoid, skeleton = humanoid_of(take.character), take.character.skeleton
    tpose, roles = forward_kinematics(skeleton, humanoid.tpose), humanoid.roles
    world = world_poses(skeleton, *frames_at(take.clip, times_s))
    found, reach_m = np.full((3, len(times_s), 2), np.nan), _REACH_H * surface.height_m
    for side, name in enumerate(SIDES):
        wrist, hand = roles[f"{name}Hand"], surface.part_trees[HANDS[side]]
        if not len(hand.triangles):
            continue
        turns = quat.multiply(world.rotations[:, wrist], quat.inverse(tpose.rotations[wrist]))
        length_m = np.ptp(surface.tposed[surface.hands[side], 0])
        palm = length_m * _PALM * (1 - 2 * side, 1, 1)
        joints = [roles[r] for each in FINGERS[1:] for r in finger(name, each)[1:] if r in roles]
        trees = [surface.part_trees[part] for part in TOUCHABLE[side]]
        for sample, turn in enumerate(turns):
            positions, places = skin(surface.mesh, world[sample]), world.translations[sample]
            for tree in (hand, *trees):
                refit(tree, positions)
            points = places[wrist] + quat.rotate(turn, palm)
            heights_m, normals = _under(points, trees, positions, floor_m, reach_m)
            if heights_m[0] < reach_m:
                cosine = quat.unit(normals.sum(axis=0)) @ quat.rotate(turn, _UP)
                angle_deg = np.degrees(np.arccos(np.clip(cosine, -1.0, 1.0)))
                found[:2, sample, side] = heights_m[0] / surface.height_m, angle_deg
                if joints:
                    gaps_m = _under(places[joints], trees, positions, floor_m, np.inf)[0]
                    gaps_m -= _under(places[joints], [hand], positions, -np.inf, np.inf)[0]
                    found[2, sample, side] = np.maximum(gaps_m, 0.0).mean() / surface.height_m
    return Palms(*found)


def _under(
    points: Floats, trees: Sequence[Tree], positions: Floats, floor_m: float, reach_m: float
) -> tuple[Floats, Floats]:
    """Each point's distance from the nearest surface, and its normal there; 0 beyond reach."""
    distances = np.minimum(points[:, 1] - floor_m, reach_m)
    normals = np.outer(distances < reach_m, _UP)
    for index, point in enumerate(points.tolist()):
        for tree in trees:
            distance, triangle, _, _ = closest(tree, positions, tuple(point), distances[index])
            if triangle >= 0 and distance < distances[index]:
                a, b, c = positions[tree.triangles[triangle]]
                distances[index], normals[index] = distance, quat.unit(np.cross(b - a, c - a))
    return distances, normals
