"""Places on any body's skin: by name, by a share along and an angle around a part, or by a ray.

A place is one more point of the proxy, skinned like those of its grids. Lengths are in body
heights, and searches are made in the T-pose, with a stooped trunk stood up.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from jostle._body import armature as slots
from jostle._body.armature import Armature
from jostle._body.part_frames import part_frame
from jostle._body.parts import Part, face_parts, skin_of
from jostle._body.proxy import layout
from jostle._body.proxy.layout import FOOT, FOREARM, HEAD, NECK, SHIN, THIGH, TORSO, UPPER_ARM
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.character import Character
from jostle._core.skeleton import Pose
from jostle._core.vec import Record

_X, _Y, _Z = np.eye(3)
_PATCH = 0.016  # of the grid around a place, which gives its slope
_SLIDING_STEPS = 6


class _Landmark(NamedTuple):
    """A ray, for the left side."""

    part: int
    along: float
    """From chin to crown, from hip joints to shoulder joints, from heel to toe, or down a bone."""
    around_deg: float = 0.0
    """From the front to the outer side; on a foot, from the top."""
    tilt_deg: float = 0.0
    """Towards the end where `along` is 1."""
    out: float = 0.0
    """Its start is this share of the way from the axis to the left shoulder."""


_MIDDLE = {
    "chin": _Landmark(HEAD, 0.3, 0, -33),
    "mouth": _Landmark(HEAD, 0.18),
    "nose": _Landmark(HEAD, 0.34),
    "forehead": _Landmark(HEAD, 0.72),
    "top of head": _Landmark(HEAD, 0.6, 0, 90),
    "back of head": _Landmark(HEAD, 0.6, 180),
    "throat": _Landmark(NECK, 0.3),
    "back of neck": _Landmark(NECK, 0.6, 180),
    "chest": _Landmark(TORSO, 0.95),
    "belly": _Landmark(TORSO, 0.3),
    "upper back": _Landmark(TORSO, 0.82, 180),
    "small of back": _Landmark(TORSO, 0.3, 180),
}
_SIDED = {
    "{} cheek": _Landmark(HEAD, 0.24, 55),
    "{} eye": _Landmark(HEAD, 0.5, 20),
    "{} temple": _Landmark(HEAD, 0.6, 58),
    "{} ear": _Landmark(HEAD, 0.42, 95),
    "{} shoulder": _Landmark(TORSO, 0.9, 0, 90, 0.8),
    "{} collarbone": _Landmark(TORSO, 1.0, 0, 10, 0.5),
    "{} shoulder blade": _Landmark(TORSO, 0.82, 180, 0, 0.5),
    "{} ribs": _Landmark(TORSO, 0.55, 65),
    "{} waist": _Landmark(TORSO, 0.35, 90),
    "{} hip": _Landmark(TORSO, 0.17, 80),
    "{} buttock": _Landmark(TORSO, 0.03, 180, 0, 0.45),
    "{} thigh": _Landmark(THIGH, 0.55),
    "{} knee": _Landmark(THIGH, 0.95, 0, 25),
    "{} shin": _Landmark(SHIN, 0.45),
    "{} calf": _Landmark(SHIN, 0.35, 180),
    "{} ankle": _Landmark(SHIN, 0.88, 45),
    "{} foot": _Landmark(FOOT, 0.65),
    "{} upper arm": _Landmark(UPPER_ARM, 0.55, 70),
    "{} elbow": _Landmark(FOREARM, 0.03, 160),
    "{} forearm": _Landmark(FOREARM, 0.5, 70),
    "{} wrist": _Landmark(FOREARM, 0.88, 90),
    "{} palm": _Landmark(layout.HAND, 0.0, -90),
    "back of {} hand": _Landmark(layout.HAND, 0.0, 90),
}
_LANDMARKS = {name: (mark, 0) for name, mark in _MIDDLE.items()} | {
    name.format(word): (mark._replace(part=mark.part + layout.SIDE * side * is_limb), side)
    for name, mark in _SIDED.items()
    for is_limb in [mark.part > HEAD]
    for side, word in enumerate(("left", "right"))
}
PLACES = {name: mark.part for name, (mark, _) in _LANDMARKS.items()}
"""The proxy's part on which each named place lies."""
PALM_PROBES = (19, 22)
"""Of a hand's probes, those in the hollow of the palm."""


@dataclass(frozen=True, eq=False)
class Place:
    part: int
    slots: Ints
    """(influences,)."""
    weighted: Floats
    """(influences, 4): as in `PROXY`."""
    normal: Floats
    """(3,), in the T-pose."""

    def posed(self, pose: Pose) -> tuple[Floats, Floats]:
        """(..., 3) twice: the point and its normal, in (..., slots) poses."""
        return _skinned(self.slots, self.weighted, self.normal, pose)


@dataclass(frozen=True, eq=False)
class Atlas:
    """Finds places on one body."""

    body: Character
    armature: Armature
    proxy: Record

    def named(self, name: str) -> Place:
        mark, side = _LANDMARKS[name]
        part, flip = mark.part, 1.0 - 2.0 * side
        around, tilt = np.radians([mark.around_deg, mark.tilt_deg])
        if not layout.GRIDS[part, 0]:
            return self._on_hand(part, np.sin(around) * _Y)
        start, end = self._axis(part)
        axis = quat.unit(end - start)
        front = _Y if part in (FOOT, FOOT + layout.SIDE) else _Z
        outward = _Y if UPPER_ARM <= part < NECK else flip * _X
        level = np.cos(around) * front + np.sin(around) * outward
        at = self._erect.translations
        origin = start + mark.along * (end - start)
        origin = origin + flip * mark.out * (at[slots.UPPER_ARM, 0] - at[slots.HIPS, 0]) * _X
        return self.hit(part, origin, np.cos(tilt) * level + np.sin(tilt) * axis)

    def measured(self, part: Part, along: float, around_deg: float) -> Place:
        """The place that the measures would give these two numbers. Feet and hands have none."""
        skin, height_m = skin_of(self.body), self.armature.height_m
        triangles = skin.triangles[face_parts(skin.parts, skin.triangles) == part]
        corners = skin.posed(self.armature.erect)[triangles] / height_m
        if not len(corners):
            corners = self.grid(part)[0].reshape(-1, 4, 3)[:, :3]
        joints = self._erect.translations[layout.CARRIER]
        start, axis, ahead, aside = part_frame(part, joints, corners)
        angle = np.radians(around_deg)
        origin = start + along * axis / (axis @ axis)
        return self.hit(part, origin, np.cos(angle) * ahead + np.sin(angle) * aside)

    def hit(self, part: int, origin: Floats, way: Floats, pose: Pose | None = None) -> Place:
        """Where a ray from inside a part leaves it, in the T-pose or in another."""
        offsets = self.grid(part, pose)[0] - origin
        ahead = offsets @ way
        aside = np.linalg.norm(offsets - np.outer(ahead, way), axis=1)
        return self.near(part, origin + ahead[(ahead - 3.0 * aside).argmax()] * way, pose)

    def near(self, part: int, point: Floats, pose: Pose | None = None) -> Place:
        """The place on a part that is under a point, in the T-pose or in another."""
        pose, grid = pose or self._erect, slice(*layout.GRID_START[part : part + 2])
        points, normals = self.grid(part, pose)
        shares = _shares(points, point)
        sums = np.zeros((slots.MAX_SLOTS, 4))
        np.add.at(
            sums, self.proxy["slot"][grid], shares[:, None, None] * self.proxy["weighted"][grid]
        )
        heaviest = np.argsort(-sums[:, 3], kind="stable")[: layout.INFLUENCES]
        heaviest = np.where(sums[heaviest, 3] > 0.0, heaviest, -1)
        weighted = sums[heaviest] / sums[heaviest, 3].sum()
        heaviest = np.maximum(heaviest, 0)
        aside = _along_skin(point - shares @ points, quat.unit(shares @ normals))
        weighted[:, :3] += weighted[:, 3:] * quat.rotate(
            quat.inverse(pose.rotations[heaviest]), aside
        )
        return Place(part, heaviest, weighted, quat.unit(shares @ self.proxy["normal"][grid]))

    def under(self, part: int, points: Floats, poses: Pose) -> tuple[Floats, Floats, Ints]:
        """For (n, 3) points, in n poses or one: the skin under each, its normal and its slot."""
        grid, normals = self.grid(part, poses)
        shares = _shares(grid, points)
        normal, skin = quat.unit((shares[:, None] @ normals)[:, 0]), (shares[:, None] @ grid)[:, 0]
        carriers = self.proxy["slot"][layout.GRID_START[part] + shares.argmax(axis=1), 0]
        return skin + _along_skin(points - skin, normal), normal, carriers

    def slid(self, place: Place, by: Floats, pose: Pose) -> Place:
        """A place moved over the skin, by as much of a vector as lies along it in a pose."""
        if not layout.GRIDS[place.part, 0]:
            own = quat.rotate(quat.inverse(pose.rotations[place.slots[0]]), by)
            weighted = place.weighted.copy()
            weighted[0, :3] += own - (own @ place.normal) * place.normal
            return Place(place.part, place.slots, weighted, place.normal)
        for _ in range(_SLIDING_STEPS):
            place = self.near(place.part, place.posed(pose)[0] + by / _SLIDING_STEPS, pose)
        return place

    def grid(self, part: int, pose: Pose | None = None) -> tuple[Floats, Floats]:
        """(..., points, 3) twice: a part's grid and its normals, in the T-pose or in others."""
        grid, proxy = slice(*layout.GRID_START[part : part + 2]), self.proxy
        arrays = proxy["slot"][grid], proxy["weighted"][grid], proxy["normal"][grid]
        return _skinned(*arrays, pose or self._erect)

    def probes(self, part: int, pose: Pose) -> tuple[Floats, Floats]:
        """(..., probes, 3) centres of a limb's spheres, and their (probes,) radii."""
        own = slice(*layout.PROBE_START[part : part + 2])
        carriers = self.proxy["probe_slot"][own]
        offsets = quat.rotate(pose.rotations[..., carriers, :], self.proxy["probe_offset"][own])
        return pose.translations[..., carriers, :] + offsets, self.proxy["probe_radius"][own]

    @property
    def _erect(self) -> Pose:
        return slot_pose(self.armature, self.armature.erect)

    def _on_hand(self, part: int, normal: Floats) -> Place:
        probes = layout.PROBE_START[part] + np.array(PALM_PROBES)
        skin = self.proxy["probe_offset"][probes] + np.outer(
            self.proxy["probe_radius"][probes], normal
        )
        weighted = np.zeros((layout.INFLUENCES, 4))
        weighted[0] = (*skin.mean(axis=0), 1.0)
        return Place(part, np.full(layout.INFLUENCES, layout.CARRIER[part]), weighted, normal)

    def _axis(self, part: int) -> tuple[Floats, Floats]:
        at, points, slot = self._erect.translations, self.grid(part)[0], layout.CARRIER[part]
        centre = np.median(points, axis=0)
        if part == TORSO:
            left = np.array([slots.THIGH, slots.UPPER_ARM])
            ends = (at[left] + at[left + slots.LIMB]) / 2
            ends[:, 2] = centre[2]
            return ends[0], ends[1]
        if part not in (HEAD, NECK, FOOT, FOOT + layout.SIDE):
            return at[slot], at[slot + 1]
        way = _Y if part in (HEAD, NECK) else _Z
        reach = (points - centre) @ way
        first = reach[(points @ (_Z - 1.6 * _Y)).argmax()] if part == HEAD else reach.min()
        return centre + first * way, centre + reach.max() * way


def slot_pose(armature: Armature, world: Pose) -> Pose:
    """The (..., slots) poses of an armature whose joints have these world poses."""
    joints = armature.joints
    turns = quat.multiply(
        world.rotations[..., joints, :], quat.inverse(armature.tpose.rotations[joints])
    )
    return Pose(world.translations[..., joints, :] / armature.height_m, turns)


def _shares(grid: Floats, point: Floats) -> Floats:
    """(..., points): the part that each grid point has in the patch nearest to a point."""
    squares = ((grid - point[..., None, :]) ** 2).sum(axis=-1)
    shares = np.exp((squares.min(axis=-1, keepdims=True) - squares) / _PATCH**2)
    return np.asarray(shares / shares.sum(axis=-1, keepdims=True))


def _along_skin(offset: Floats, normal: Floats) -> Floats:
    """What is left of the way from a patch's middle to a point, since the grid is coarse."""
    aside = offset - normal * np.sum(offset * normal, axis=-1, keepdims=True)
    size = np.linalg.norm(aside, axis=-1, keepdims=True)
    return np.asarray(aside * _PATCH / np.maximum(size, _PATCH))


def _skinned(owners: Ints, weighted: Floats, normals: Floats, pose: Pose) -> tuple[Floats, Floats]:
    turns, weights = pose.rotations[..., owners, :], weighted[..., 3:]
    points = weights * pose.translations[..., owners, :] + quat.rotate(turns, weighted[..., :3])
    turned = weights * quat.rotate(turns, normals[..., None, :])
    return points.sum(axis=-2), quat.unit(turned.sum(axis=-2))
