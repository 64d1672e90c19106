"""A body's measurements, and where its skin is in a pose."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from jostle._api.poses import world_pose
from jostle._body.places import Atlas, slot_pose
from jostle._body.proxy import layout
from jostle._body.roles import SIDES
from jostle._contact.fit_cache import fit_of
from jostle._core import quat
from jostle._core.arrays import Floats
from jostle._core.directions import way_of
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._motion.actor.actor import Actor

_BROW_M = 0.18
_GIVES, _SPARES = 0.8, 1.25  # of their thickness: a forearm may press, and a hand needs room
_TRUNK = (layout.TORSO, layout.HEAD)


class Build(NamedTuple):
    """A body as it stands."""

    arm_m: float
    shoulder_m: float
    """Its height."""
    shoulder_out_m: float
    reach_m: float
    """From there to the palm of a straight arm."""
    hand_m: float
    """Half its thickness, at the thickest."""
    girth_m: float
    """From its place to the farthest of its trunk."""
    toes_m: float
    """Ahead of its ankle."""
    belly_m: float
    """Ahead of its place."""
    bulk_m: float
    """By which its head juts further than an adult's, as a chibi's does."""


def build_of(actor: Actor, flesh: "Flesh") -> Build:
    def at(name: str) -> Floats:
        return np.asarray(world_pose(actor.character, actor.pose, name).translations - actor.place)

    arm = np.array([*map(at, ("rightUpperArm", "rightLowerArm", "rightHand", "right palm"))])
    bones_m, ahead = np.linalg.norm(np.diff(arm, axis=0), axis=1), way_of(actor.heading_deg)
    return Build(
        arm_m=float(bones_m[:2].sum()),
        shoulder_m=float(arm[0, 1]),
        shoulder_out_m=0.5 * float(np.linalg.norm(arm[0] - at("leftUpperArm"))),
        reach_m=float(bones_m.sum()),
        hand_m=float(flesh.hand("right").spheres[1].max()),
        girth_m=float(
            np.linalg.norm((flesh.skin([layout.TORSO]) - actor.place)[:, ::2], axis=1).max()
        ),
        toes_m=float(((flesh.skin([layout.FOOT]) - actor.place - at("leftFoot")) @ ahead).max()),
        belly_m=float(at("belly") @ ahead),
        bulk_m=max(float(at("forehead") @ ahead) - _BROW_M, 0.0),
    )


class Hand(NamedTuple):
    palm: Floats
    facing: Floats
    spheres: tuple[Floats, Floats]
    """The centres, from the palm, and the radii of those that fill it."""


class Flesh:
    """An actor's proxy in the pose that it now has, in metres."""

    def __init__(self, actor: Actor) -> None:
        fit = fit_of(actor.character, skin=True)
        self._actor, self._atlas = actor, Atlas(fit.body, fit.armature, fit.proxy)
        self._palms = {side: self._atlas.named(f"{side} palm") for side in SIDES}
        self.height_m = fit.armature.height_m

    def hand(self, side: str) -> Hand:
        pose, palm = self._pose(), self._palms[side]
        (at, facing), (centres, radii) = palm.posed(pose), self._atlas.probes(palm.part, pose)
        spheres = (centres - at) * self.height_m, radii * self.height_m
        return Hand(at * self.height_m, facing, spheres)

    def skin(self, parts: Iterable[int] = range(layout.UPPER_ARM)) -> Floats:
        """(points, 3), by default of all but the arms."""
        pose = self._pose()
        grids = [self._atlas.grid(part, pose)[0][::3] for part in parts]
        return np.vstack(grids) * self.height_m

    def sunk_m(self, side: str) -> float:
        """How deep a forearm or its hand is in the trunk, the head or the thigh."""
        pose, hand = self._pose(), self._palms[side].part
        forearm, fist = (self._atlas.probes(part, pose) for part in (hand - 1, hand))
        centres, radii = (
            np.vstack([forearm[0], fist[0]]),
            np.append(_GIVES * forearm[1], _SPARES * fist[1]),
        )
        depths = []
        for part in (*_TRUNK, hand - layout.HAND + layout.THIGH):
            points, normals = self._atlas.grid(part, pose)
            apart = np.linalg.norm(centres[:, None] - points, axis=2)
            nearest = apart.argmin(axis=1)
            outward = np.sum((centres - points[nearest]) * normals[nearest], axis=1)
            depths.append(radii - np.copysign(apart.min(axis=1), outward))
        return max(float(np.max(depths)), 0.0) * self.height_m

    def bends_deg(self, side: str) -> Floats:
        """(2,): of its elbow and its wrist."""
        parts = self._palms[side].part - np.arange(3)[::-1]
        bones = quat.rotate(self._pose().rotations[layout.CARRIER[parts]], (1, 0, 0))
        return np.asarray(np.degrees(np.arccos(np.sum(bones[1:] * bones[:-1], 1).clip(-1.0, 1.0))))

    def _pose(self) -> Pose:
        world = forward_kinematics(self._actor.character.skeleton, self._actor.pose)
        return slot_pose(self._atlas.armature, world)
