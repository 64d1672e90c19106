"""Where limbs go and how they are held, frame by frame, packed for the solver.

Places are in metres, in the world, and are given against the poses that the bodies would otherwise
have. One that is on a body then rides that body, wherever the solve takes it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jostle._body import armature as slots
from jostle._body.hand_shapes import finger_turns
from jostle._body.places import Atlas, slot_pose
from jostle._body.proxy.layout import CARRIER, HAND, SIDE
from jostle._body.roles import SIDES
from jostle._contact.editing.values import Pad
from jostle._contact.fit_cache import BodyFit
from jostle._contact.solver.directed_terms import DIRECTION
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.skeleton import Pose, forward_kinematics
from jostle._core.vec import Record


@dataclass(frozen=True, eq=False)
class Figure:
    """A body, and its joints' own (frames, joints) poses."""

    fit: BodyFit
    local: Pose

    @cached_property
    def atlas(self) -> Atlas:
        return Atlas(self.fit.body, self.fit.armature, self.fit.proxy)

    @cached_property
    def pose(self) -> Pose:
        """(frames, slots), in body heights."""
        return slot_pose(self.fit.armature, forward_kinematics(self.fit.body.skeleton, self.local))

    @property
    def height_m(self) -> float:
        return self.fit.armature.height_m

    def pad_m(self, part: int, pad: Pad) -> tuple[Floats, float]:
        """(frames, 3): the middle of a pad's spheres; and their radius."""
        if not pad.probes:
            return self.pose.translations[:, CARRIER[part]] * self.height_m, 0.0
        centres, radii = self.atlas.probes(part, self.pose)
        middle, radius = centres[:, pad.probes].mean(axis=1), radii[list(pad.probes)].mean()
        return middle * self.height_m, float(radius * self.height_m)

    def way(self, part: int, way: Floats | tuple[float, float, float]) -> Floats:
        """(frames, 3): where a way points that is given for a left hand in the T-pose."""
        return quat.rotate(self.pose.rotations[:, CARRIER[part]], _sided(part, way))


@dataclass(frozen=True, eq=False)
class Reach:
    """A part of a limb, directed to a place. Tracks are (frames, ...)."""

    part: int
    pad: Pad
    goal_m: Floats
    """For the middle of the pad's spheres."""
    force: Floats
    """From 0 to 1: how firmly it is held there. The goal itself has to ease."""
    turning: Floats
    """From 0 to 1: how far it turns to `facing` and `fingers`."""
    facing: Floats | None = None
    fingers: Floats | None = None
    elbow: Floats | None = None
    """The way that suits the elbow, with a length from 0 to 1 for how much it matters."""
    body: int | None = None
    """The one that all this rides, by one of its `slots`."""
    slots: Ints | int = 0
    holds: bool = False
    """It only keeps the part where it is, so the limb is no freer than usual."""


class Direction:
    """All that is asked of one body."""

    def __init__(self, figures: list[Figure], who: int) -> None:
        self._figures, self._own = figures, figures[who]
        self.records: Record = np.zeros(len(self._own.local.rotations), DIRECTION)

    def reach(self, reach: Reach) -> None:
        table, count = self.records["reaches"], self.records["reach_count"]
        frames = np.flatnonzero((reach.force > 0.0) & (count < table.shape[1]))
        new, frame = np.zeros(len(self.records), table.dtype), self.frame_of(reach, self._figures)
        undo, owner = quat.inverse(frame.rotations), self._owner(reach)
        new["effector"], new["probes"] = reach.part, sum(1 << k for k in reach.pad.probes)
        new["body"], new["slot"] = -1 if reach.body is None else reach.body, reach.slots
        new["force"], new["turning"], new["holds"] = reach.force, reach.turning, reach.holds
        new["goal"][:, 0] = quat.rotate(undo, reach.goal_m - frame.translations) / owner.height_m
        new["moved"][:, 0] = reach.goal_m - self._own.pad_m(reach.part, reach.pad)[0]
        new["moved"] /= self._own.height_m
        for k, (own, wanted) in enumerate(
            ((reach.pad.way, reach.facing), ((1.0, 0.0, 0.0), reach.fingers))
        ):
            if wanted is not None:
                new["own_way"][:, k] = _sided(reach.part, own)
                new["wanted_way"][:, k] = quat.rotate(undo, wanted)
        table[frames, count[frames]] = new[frames]
        count[frames] += 1
        if reach.elbow is not None:
            force = reach.turning * np.linalg.norm(reach.elbow, axis=1)
            self.swivel(2 + (reach.part > HAND), reach.elbow, force)

    def swivel(self, limb: int, way: Floats, force: Floats) -> None:
        """Point a knee or an elbow, overruling by `force` what was asked before.

        Limbs are the left leg, the right, and then the arms.
        """
        ways, forces = self.records["swivel"][:, limb], self.records["swivel_force"][:, limb]
        before = (forces * (1.0 - force))[:, None]
        ways[:] = quat.unit(before * ways + force[:, None] * quat.unit(way))
        forces[:] = before[:, 0] + force

    def shape(self, side: int, angles: Floats, force: Floats, *, firm: bool = True) -> None:
        """Give a hand some finger angles. Unless it is `firm`, it still gives to what it meets."""
        thumb = self._own.fit.armature.record["direction"][slots.FINGERS + 1]
        self.records["fingers"][:, side] = finger_turns(SIDES[side], angles, thumb)
        self.records["shaping"][:, side], self.records["firmness"][:, side] = force, force * firm

    def miss_m(self, reach: Reach, solved: list[Figure], who: int) -> Floats:
        """(frames,): how far a limb ended from its goal."""
        before, after = (self.frame_of(reach, figures) for figures in (self._figures, solved))
        turn = quat.multiply(after.rotations, quat.inverse(before.rotations))
        goal_m = after.translations + quat.rotate(turn, reach.goal_m - before.translations)
        return np.asarray(
            np.linalg.norm(solved[who].pad_m(reach.part, reach.pad)[0] - goal_m, axis=1)
        )

    @staticmethod
    def frame_of(reach: Reach, figures: list[Figure]) -> Pose:
        """What a goal rides, in metres."""
        if reach.body is None:
            return Pose(np.zeros(3), quat.identity(1))
        figure = figures[reach.body]
        at = np.arange(len(reach.force)), reach.slots
        return Pose(figure.pose.translations[at] * figure.height_m, figure.pose.rotations[at])

    def _owner(self, reach: Reach) -> Figure:
        return self._own if reach.body is None else self._figures[reach.body]


def heading(figure: Figure, by_arms: bool) -> Floats:
    """(frames, 3, 3): rows for the body's left, up and ahead, by its shoulders or by its hips."""
    slot, at = slots.UPPER_ARM if by_arms else slots.THIGH, figure.pose.translations
    left = quat.unit((at[:, slot] - at[:, slot + slots.LIMB]) * [1.0, 0.0, 1.0])
    up = np.broadcast_to([0.0, 1.0, 0.0], left.shape)
    return np.stack([left, up, np.cross(left, up)], axis=1)


def _sided(part: int, way: Floats | tuple[float, float, float]) -> Floats:
    return np.multiply(way, [-1.0 if part == HAND + SIDE else 1.0, 1.0, 1.0])
