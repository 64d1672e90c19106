"""One body's goals in the plan of a route. Lengths are metres, and the numbers are our own.

A weight of 1 holds a foot to its trunk in one frame.
"""

from dataclasses import dataclass

import numpy as np

from jostle._body import armature as slots
from jostle._contact.lookahead import blurred, smoothest_path
from jostle._contact.pairing import Pairing
from jostle._contact.rotation_copy import bone_span
from jostle._contact.solver.route import RESTS, level_route
from jostle._contact.solver.surfaces import CHARACTER, PERFORMER
from jostle._contact.world.bearings import REACH_M, UPWARD, Bearing, Furnished, Gaps, bearing_of
from jostle._contact.world.marks import (
    ANKLE,
    CALVES,
    CARRIERS,
    FEET,
    GROUPS,
    HANDS,
    HIP,
    marks_of,
    radii_of,
)
from jostle._contact.world.shift_paths import ShiftPaths
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.easing import smoothstep
from jostle._core.series import runs_of, windows
from jostle._core.vec import Record

TRUNK, *_FEET = np.eye(3)
_UP, _LEVEL = np.array([0.0, 1.0, 0.0]), np.array([1.0, 0.0, 1.0])

_TOUCHING, _PARTED = 0.025, 0.06
_STILL_M_S, _MOVING_M_S = 0.08, 0.5
_SHIFTING = 0.05  # a foot's shift changes over about this much of its travel
_TRUNK_S, _FOOT_S = 0.14, 0.04
_RESTING_S = 0.25  # a seat is sat on for at least this long
_RISING_S = 0.8  # and lifts the feet no longer before and after
_BESIDE, _CLEAR = 0.3, 0.9  # hips this near to an obstacle go where the performer's did
_SWING_GAP, _GIVE = 0.015, 0.004
_MOST_MENDED = 0.08
_THIGH_DROP, _STRAIGHT = 0.1, 0.97  # of a leg's length
_MOST_POINTING = np.radians(30.0)
_SOLE_WEIGHT, _STEP_WEIGHT, _SEAT_WEIGHT, _PLACE_WEIGHT, _HAND_WEIGHT = 100.0, 10.0, 50.0, 3.0, 0.5
_LEANING_WEIGHT, _CLEARANCE_WEIGHT, _PASSING_WEIGHT, _NEARBY_WEIGHT = 5.0, 60.0, 0.1, 0.01


@dataclass(eq=False)
class _Rest:
    """A group of marks that is to lie on the set, or a foot on the floor."""

    marks: Ints
    mix: Floats
    way: Floats
    goal: Floats
    """(frames,): for the shift along that way. It is mended as the real gap is measured."""
    gap: Floats
    weight: Floats


class Walker:
    def __init__(self, who: int, pairing: Pairing, rows: Ints, fps: float, room: Furnished) -> None:
        self.who, self._fps, self._room = who, fps, room
        theirs, ours = pairing.performer.armature, pairing.character.armature
        self._heights = theirs.height_m, ours.height_m
        self._leg = bone_span(ours, slots.THIGH) * ours.height_m
        self._ratio = float(pairing.copy[0]["stride"]) * ours.height_m / theirs.height_m
        marks = marks_of(pairing.performer, pairing.clip, rows)
        marks[..., 1] -= pairing.copy[0]["reader"]["floor_m"]
        self._theirs = found = room.gaps(PERFORMER, marks)
        self.pelvis = marks[:, HIP : HIP + 2].mean(axis=1)
        self._bearings, gaps = {}, found.gaps - radii_of(pairing.performer)
        for group in range(CALVES):
            own = found.of(group == GROUPS)
            counted = own.from_above if FEET <= group < HANDS else gaps[:, group == GROUPS]
            self._bearings[group] = bearing_of(room, own, counted, fps)
        self._feet = [_Foot(found, self._bearings[FEET + side], side, fps) for side in range(2)]
        self._rests: list[_Rest] = []
        self._borne = np.zeros(len(rows))
        self._ours = marks

    def set_out(self, marks: Floats, paths: ShiftPaths) -> None:
        """Add the goals that never change, given the marks of the character's rotation copy."""
        who, fps, self._ours = self.who, self._fps, marks
        paths.inertia[who] = (np.array([_TRUNK_S, _FOOT_S, _FOOT_S])[:, None] * fps) ** 4
        for side, foot in enumerate(self._feet):
            paths.drag[:, who, 1 + side] = foot.drag
            paths.carried[:, who, 1 + side] = (1.0 - self._ratio) * foot.carried
            for way in np.eye(3):
                paths.pull({who: TRUNK - _FEET[side]}, way, 0.0, 1.0)
            self._plant(side, paths)
        paths.carried[:, who, 0] = paths.carried[:, who, 1:].mean(axis=1)
        for rest in range(RESTS):
            self._rest(rest, paths)
        bears = np.max([self._borne, *(foot.resting for foot in self._feet)], axis=0)
        hangs = 1.0 - windows(bears, round(_RESTING_S * fps), "held").max(axis=-1)
        for hand in (HANDS, HANDS + 1):
            bearing = self._bearings[hand]
            weight = _HAND_WEIGHT * smoothstep(bearing.gap, _PARTED, _TOUCHING)
            paths.pull_level({who: TRUNK}, self._wanted(hand), weight)
            paths.pull(
                {who: TRUNK}, _UP, self._wanted(hand)[:, 1], _LEANING_WEIGHT * weight * hangs
            )
        self._pass_by(PERFORMER, self._theirs.points, paths)

    def _wanted(self, group: int) -> Floats:
        """(frames, 3): the shift that takes a group to where the performer's is on the set."""
        bearing, marks = self._bearings[group], group == GROUPS
        theirs, ours = (
            bearing.place_of(each[:, marks]) for each in (self._theirs.points, self._ours)
        )
        sunk = np.maximum(-bearing.gap, 0.0)[:, None] * bearing.normal
        return np.asarray(theirs + sunk + bearing.counterpart - bearing.anchor - ours)

    def _plant(self, side: int, paths: ShiftPaths) -> None:
        foot, bearing, mix = self._feet[side], self._bearings[FEET + side], _FEET[side]
        on_set = foot.resting * foot.is_on_set
        paths.pull({self.who: mix}, _UP, 0.0, _SOLE_WEIGHT * (foot.resting - on_set))
        paths.pull_level({self.who: mix}, self._wanted(FEET + side), _STEP_WEIGHT * on_set)
        goal = (1.0 - self._ratio) * foot.level[:, 1] + (bearing.counterpart - bearing.anchor)[:, 1]
        gap = self._ratio * bearing.gap * smoothstep(bearing.gap, _TOUCHING, _PARTED)
        marks, up = np.flatnonzero(FEET + side == GROUPS), np.tile(_UP, (len(goal), 1))
        self._rests.append(_Rest(marks, mix, up, goal, gap, _SOLE_WEIGHT * on_set))

    def _rest(self, group: int, paths: ShiftPaths) -> None:
        """What bears weight for a while sets the trunk's height. A brush only says where it is."""
        bearing, wanted = self._bearings[group], self._wanted(group)
        is_up = bearing.normal[:, 1] > UPWARD
        borne = np.zeros(len(is_up))
        for start, stop in runs_of(is_up & (bearing.gap < _TOUCHING), _RESTING_S * self._fps):
            if np.sum(bearing.speed[start:stop] < 0.5 * _MOVING_M_S) >= _RESTING_S * self._fps:
                borne[start:stop] = 1.0
        self._borne = np.maximum(self._borne, borne)
        leans = smoothstep(bearing.gap, _PARTED, _TOUCHING) * (1.0 - borne)
        paths.pull_level({self.who: TRUNK}, wanted, _PLACE_WEIGHT * borne + _HAND_WEIGHT * leans)
        way = np.where(borne[:, None] > 0.0, _UP, quat.unit(bearing.normal * _LEVEL))
        weight = _SEAT_WEIGHT * borne + _LEANING_WEIGHT * leans * ~is_up
        gap = np.maximum(bearing.gap - 0.5 * _TOUCHING, 0.0)
        marks = np.flatnonzero(group == GROUPS)
        self._rests.append(_Rest(marks, TRUNK, way, np.sum(wanted * way, axis=1), gap, weight))

    def _pass_by(self, which: int, marks: Floats, paths: ShiftPaths) -> None:
        """Beside an obstacle, the character goes where the performer did."""
        found = self._room.gaps(which, marks[:, [HIP, HIP + 1]].mean(axis=1)[:, None], _CLEAR)
        way = found.normals[:, 0] * _LEVEL
        near = smoothstep(found.gaps[:, 0], _CLEAR, _BESIDE) * np.sum(way * way, axis=1)
        theirs = self.pelvis
        if which == PERFORMER:
            theirs = self._room.carried(theirs, found.solids[:, 0])
        wanted, way = theirs - self._ours[:, HIP : HIP + 2].mean(axis=1), quat.unit(way)
        paths.pull({self.who: TRUNK}, way, np.sum(wanted * way, axis=1), _PASSING_WEIGHT * near)
        paths.pull_level({self.who: TRUNK}, wanted, _NEARBY_WEIGHT * near)

    def aim(self, paths: ShiftPaths) -> None:
        """Add the goals that `mend` changes."""
        for rest in self._rests:
            paths.pull({self.who: rest.mix}, rest.way, rest.goal, rest.weight)

    def mend(self, shifts: Floats, paths: ShiftPaths, is_first: bool) -> None:
        """Measure the character under these (frames, 3, 3) shifts, and add what takes it out."""
        shown, hangs, _ = self._dangling(shifts)
        marks = self._ours + (CARRIERS @ shown).astype(np.float32)
        found = self._room.gaps(CHARACTER, marks)
        if is_first:
            self._pass_by(CHARACTER, marks, paths)
        for rest in self._rests:
            own = found.of(rest.marks)
            faces = np.einsum("fmx,fx->fm", own.normals, rest.way) > UPWARD
            miss = np.where(faces, own.gaps, REACH_M).min(axis=1) - rest.gap
            reached = np.einsum("s,fsx,fx->f", rest.mix, shifts, rest.way)
            is_measured = (np.abs(miss) < _MOST_MENDED) & (hangs @ rest.mix[1:] == 0.0)
            rest.goal = np.where(is_measured, reached - miss, rest.goal)
        for group in (*range(HANDS), CALVES, CALVES + 1):
            self._clear(group, found, shifts, hangs, paths)

    def _clear(
        self, group: int, found: Gaps, shifts: Floats, hangs: Floats, paths: ShiftPaths
    ) -> None:
        """Add a goal in each frame for the group's deepest mark."""
        marks = np.flatnonzero(group == GROUPS)
        ours, theirs = found.of(marks), self._theirs.of(marks)
        depths, ways, is_foot = -ours.gaps - _GIVE, ours.normals, FEET <= group < HANDS
        if is_foot:
            foot = self._feet[group - FEET]
            depths += (np.clip(theirs.gaps.min(axis=1), 0, _SWING_GAP) * (1 - foot.resting))[
                :, None
            ]
        # Deep inside, the nearest way out may not be the side that the performer is on.
        astray = np.sum(ours.normals * theirs.normals, axis=-1) < (0.3 if is_foot else -0.3)
        astray &= (ours.gaps < 0.0) & (theirs.solids == ours.solids) & (theirs.gaps > 0.0)
        beyond = np.sum((theirs.points - ours.points) * theirs.normals, axis=-1) - theirs.gaps
        astray &= (beyond > depths) & (beyond < REACH_M)
        depths, ways = (
            np.where(astray, beyond, depths),
            np.where(astray[..., None], theirs.normals, ways),
        )
        if is_foot:
            is_lifted = (foot.resting < 0.5)[:, None] | (ways[..., 1] < UPWARD)
            depths = np.where(is_lifted, depths, 0.0)
            ways = np.where((foot.resting < 0.5)[:, None, None], ways, ways * _LEVEL)
        else:  # what sinks into a seat is its rest's to lift, or the solver's
            depths, ways = np.where(np.abs(ways[..., 1]) < UPWARD, depths, 0.0), ways * _LEVEL
        frames, deepest = np.arange(len(depths)), depths.argmax(axis=1)
        depth, way = depths[frames, deepest], quat.unit(ways[frames, deepest])
        mix = CARRIERS[marks[deepest]].copy()
        mix[:, 0] += np.sum(mix[:, 1:] * hangs, axis=1)
        mix[:, 1:] *= 1.0 - hangs
        reached = np.einsum("fs,fsx,fx->f", mix, shifts, way)
        weight = _CLEARANCE_WEIGHT * smoothstep(depth, 0.0, _GIVE)
        paths.pull({self.who: mix}, way, reached + depth, weight)

    def _dangling(self, shifts: Floats) -> tuple[Floats, Floats, Floats]:
        """A seat that is too high lifts the heels, and then the feet, which go along with it.

        Gives the shifts with that, (frames, 2) how far each foot hangs, and the angle it points by.
        """
        reach = round(_RISING_S * self._fps)
        seated = blurred(windows(self._borne, reach, "held").max(axis=-1)[:, None], 0.2 * reach)
        rise = (shifts[:, :1, 1] - shifts[:, 1:, 1].mean(axis=1, keepdims=True)) * seated
        legs = self._ours[:, HIP : HIP + 2] - self._ours[:, ANKLE : ANKLE + 2]
        longest = np.maximum(np.linalg.norm(legs, axis=-1), _STRAIGHT * self._leg)
        aside = np.linalg.norm((legs + shifts[:, :1] - shifts[:, 1:]) * _LEVEL, axis=-1)
        slack = np.sqrt(np.maximum(longest**2 - aside**2, 0.0)) - legs[..., 1]
        lift = np.maximum(rise - np.clip(slack, 0.0, _THIGH_DROP * self._leg), 0.0)
        lift = blurred(lift, _FOOT_S * self._fps)
        toes = 0.2 * self._leg
        tiptoe = toes * np.sin(_MOST_POINTING)
        hangs = smoothstep(lift, tiptoe, 2.5 * tiptoe)
        shown = shifts.copy()
        shown[:, 1:] += hangs[..., None] * (shifts[:, :1] - shifts[:, 1:]) * _LEVEL
        shown[:, 1:, 1] += lift
        return shown, hangs, np.arcsin(np.minimum(lift, tiptoe) / toes)

    def route(self, shifts: Floats) -> Record:
        """(frames,) of `ROUTE`, for (frames, 3, 3) shifts."""
        route, (theirs, ours) = level_route(len(shifts)), self._heights
        shown, _, pointing = self._dangling(shifts)
        levels = np.stack([foot.level for foot in self._feet], axis=1)
        route["lead"], route["level"] = shown[:, :1] / ours, levels / theirs
        route["foothold"] = (shown[:, 1:] + self._ratio * levels) / ours
        for side in range(2):
            middle = self._ours[:, FEET + side == GROUPS].mean(axis=1)
            across = quat.unit(np.cross(_UP, middle - self._ours[:, ANKLE + side]))
            route["tilt"][:, side] = quat.from_rotvec(across * pointing[:, side, None])
        for rest in range(RESTS):
            route["rests"][:, rest] = smoothstep(self._bearings[rest].gap, _PARTED, _TOUCHING)
        return route


class _Foot:
    """What the performer's foot stands on. Each array has a row a frame."""

    def __init__(self, found: Gaps, bearing: Bearing, side: int, fps: float) -> None:
        sole = found.points[:, FEET + side == GROUPS]
        lowest = sole[..., 1].min(axis=1)
        self.is_on_set = (bearing.gap < np.abs(lowest) + _GIVE) & (bearing.gap < REACH_M)
        gap = np.where(self.is_on_set, bearing.gap, lowest)
        rides = self.is_on_set * smoothstep(gap, REACH_M, 0.6 * REACH_M)
        travel = bearing.travel * rides[:, None]
        self.carried = np.cumsum(travel, axis=0) - travel

        # A foot that rolls or pivots has a point that rests.
        steps = np.diff(sole, axis=0, append=sole[-1:]) - travel[:, None]
        ankle = np.diff(
            found.points[:, ANKLE + side], axis=0, append=found.points[-1:, ANKLE + side]
        )
        speed = np.linalg.norm(ankle - travel, axis=1) * fps
        pivot = np.minimum(np.linalg.norm(steps, axis=-1).min(axis=1) * fps, speed)
        self.resting = smoothstep(gap, _PARTED, _TOUCHING) * smoothstep(
            pivot, _MOVING_M_S, _STILL_M_S
        )
        lifted = 0.2 + 0.8 * smoothstep(gap, 0.0, _PARTED)
        speeds = np.column_stack([pivot * lifted, speed, pivot * lifted])
        self.drag = (_SHIFTING * fps / (np.maximum(speeds - _STILL_M_S, 0.0) + 1e-3)) ** 2

        under = (lowest - gap - self.carried[:, 1])[:, None]
        weights = (_SOLE_WEIGHT * self.resting + 1e-6)[:, None]
        rise = smoothest_path(under, weights, np.array([(_FOOT_S * fps) ** 4]), self.drag[:, 1:2])
        self.level = self.carried + rise * _UP
