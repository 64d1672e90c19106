"""A take as the search for supports reads it: its undersides, its joints and some of its skin."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jostle._body.grounding.undersides import Undersides
from jostle._body.mannequin import with_skin
from jostle._body.parts import skin_of
from jostle._body.proxy.standing_off import stands_off
from jostle._body.roles import SIDES
from jostle._contact.supports.values import Span
from jostle._core import quat
from jostle._core.arrays import Bools, Floats, Ints
from jostle._core.character import Character, humanoid_of
from jostle._core.clip import Clip, world_poses
from jostle._core.mesh import Mesh
from jostle._core.series import blocks
from jostle._core.skeleton import forward_kinematics
from jostle._core.skinning import skin, some_vertices

_SPACING_H = 0.012  # between the points of the skin that are followed
_MOST_SAMPLES = 300
_NEAR_H = 0.8
_BONES = ("UpperLeg", "LowerLeg", "Foot", "UpperArm", "LowerArm", "Hand")


@dataclass(frozen=True, eq=False)
class Performance:
    """All but `body` is in metres over a floor at y = 0, at the samples of `body`."""

    character: Character
    clip: Clip
    frames: Ints
    floor_m: float
    body: Undersides

    @property
    def height_m(self) -> float:
        return humanoid_of(self.character).height_m

    @cached_property
    def joints(self) -> dict[str, Floats]:
        """(samples, left and right, 3) for each bone of a limb, such as "Foot"."""
        roles, skeleton = humanoid_of(self.character).roles, self.character.skeleton
        chosen = [[roles[side + bone] for side in SIDES] for bone in _BONES]
        worlds = (
            world_poses(skeleton, self.clip, self.frames[b]) for b in blocks(len(self.frames))
        )
        places = np.concatenate([world.translations[:, chosen] for world in worlds])
        return dict(zip(_BONES, (places - (0.0, self.floor_m, 0.0)).swapaxes(0, 1), strict=True))

    @cached_property
    def hips(self) -> Floats:
        """(samples, 3): between the hip joints."""
        return self.body.roots[:, 1] * self.height_m

    @cached_property
    def facing(self) -> Floats:
        """(samples, 3): that of the pelvis, on the level."""
        left, right = self.joints["UpperLeg"].swapaxes(0, 1)
        return quat.unit(quat.cross(left - right, np.array([0.0, 1.0, 0.0])))

    @property
    def parts(self) -> Ints:
        """(points,): the `Part` of each point of `skin_at`."""
        return self._skin[1]

    def skin_at(self, samples: Ints, most: int = _MOST_SAMPLES) -> Floats:
        """(no more than `most` of the samples, points, 3)."""
        frames = self.frames[samples[:: -(-len(samples) // most)]]
        world = world_poses(self.character.skeleton, self.clip, frames)
        world.translations[..., 1] -= self.floor_m
        meshes = self._skin[0]
        return np.array(
            [np.vstack([skin(m, world[i]) for m in meshes]) for i in range(len(frames))]
        )

    def skin_around(self, places: Floats) -> Floats:
        """(any, 3): the skin whenever the body is near one of (any, 3) places."""
        away = np.linalg.norm(self.hips[:, None, ::2] - places[:, ::2], axis=-1).min(axis=1)
        return self.skin_at(np.flatnonzero(away < away.min() + _NEAR_H * self.height_m)).reshape(
            -1, 3
        )

    def during(self, runs: Iterable[tuple[int, int]]) -> Bools:
        flags = np.zeros(len(self.frames), dtype=bool)
        for start, stop in runs:
            flags[start:stop] = True
        return flags

    def spans_s(self, runs: Iterable[tuple[int, int]]) -> tuple[Span, ...]:
        times_s = (self.frames / self.clip.fps).tolist()
        return tuple((times_s[start], times_s[stop - 1]) for start, stop in runs)

    @cached_property
    def _skin(self) -> tuple[list[Mesh], Ints]:
        """Evenly spread vertices, without capes and the like."""
        character = self.character
        whole = skin_of(with_skin(character))
        points = whole.posed(forward_kinematics(character.skeleton, humanoid_of(character).tpose))
        among = np.arange(len(points))
        if character.meshes:
            among = among[~stands_off(character, points, whole.parts, erect=False)]
        among = among[np.argsort(points[among, 1], kind="stable")]  # so that soles are kept
        cells = np.floor(points[among] / (_SPACING_H * self.height_m)) @ (1.0, 2.0**12, 2.0**24)
        is_kept = np.zeros(len(points), dtype=bool)
        is_kept[among[np.unique(cells, return_index=True)[1]]] = True
        own = np.split(is_kept, np.cumsum([len(mesh.positions) for mesh in whole.meshes])[:-1])
        meshes = [some_vertices(m, k) for m, k in zip(whole.meshes, own, strict=True) if k.any()]
        return meshes, whole.parts[is_kept]
