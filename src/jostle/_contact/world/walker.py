"""One body's goals in the plan of a route. Lengths are metres, and the numbers are our own.

A weight of 1 holds a foot to its trunk in one frame.
"""

from dataclasses import dataclass

import numpy as np

from jostle._body import armature as slots
from jostle._contact.lookahead import blurred
from jostle._contact.pairing import Pairing
from jostle._contact.rotation_copy import bone_span
from jostle._contact.solver.route import RESTS, SEAT, THIGHS, level_route
from jostle._contact.solver.surfaces import CHARACTER, PERFORMER
from jostle._contact.world.bearings import (
    REACH_M,
    TOUCHING_M,
    UPWARD,
    Bearing,
    Furnished,
    Gaps,
    bearing_of,
    touching,
)
from jostle._contact.world.dangling import STRAIGHT, Dangling, dangling, slack_of
from jostle._contact.world.detours import detours
from jostle._contact.world.footing import FOOT_S, Footing
from jostle._contact.world.marks import (
    ANKLE,
    CALVES,
    FEET,
    HANDS,
    HIP,
    KNEE,
    MEMBERS,
    carriers_of,
    marks_of,
    radii_of,
    shifted,
)
from jostle._contact.world.seating import OVER_M, SITTING_S, Seat, sitting_down
from jostle._contact.world.shift_paths import Bounds, Goal, ShiftPaths
from jostle._contact.world.ways_out import Sides, back_through, way_out
from jostle._core import quat
from jostle._core.arrays import Floats, Ints
from jostle._core.clip import Clip
from jostle._core.easing import smoothstep
from jostle._core.series import runs_of, windows
from jostle._core.vec import Record

TRUNK, *_FEET = np.eye(3)
_OVER_FEET = np.array([1.0, -0.5, -0.5])
_UP, _LEVEL = np.array([0.0, 1.0, 0.0]), np.array([1.0, 0.0, 1.0])

_TRUNK_S, _SWING_S = 0.14, 0.12
_RESTING_S, _SETTLED_M_S = 0.25, 0.25  # a seat is sat on for at least so long, so slowly
_BESIDE, _CLEAR = 0.3, 0.9  # hips this near to an obstacle go where the performer's did
_MOST_MENDED = 0.08
_LEAST_STEEP = 0.7
_SOFT_FLOOR = 0.012
_REACH_WEIGHT, _SITTING_WEIGHT, _FLOOR_WEIGHT = 20.0, 16.0, 400.0
_SOLE_WEIGHT, _STEP_WEIGHT, _SEAT_WEIGHT, _PLACE_WEIGHT, _HAND_WEIGHT = 100.0, 10.0, 50.0, 3.0, 0.5
_LEANING_WEIGHT, _CLEARANCE_WEIGHT, _PASSING_WEIGHT, _NEARBY_WEIGHT = 8.0, 100.0, 0.1, 0.01


@dataclass(eq=False)
class _Rest:
    """A group of marks that is to keep a gap to the set. Its goal is mended as that is measured."""

    group: int
    gap: Floats
    goal: Goal

    def __post_init__(self) -> None:
        self.guess = self.goal.value


class Walker:
    def __init__(self, who: int, pairing: Pairing, rows: Ints, fps: float, room: Furnished) -> None:
        self.who, self._fps, self._room, self._character = who, fps, room, pairing.character
        theirs, ours = pairing.performer.armature, pairing.character.armature
        self._heights = theirs.height_m, ours.height_m
        self._leg = bone_span(ours, slots.THIGH) * ours.height_m
        self._ratio = float(pairing.copy[0]["stride"]) * ours.height_m / theirs.height_m
        self._ours = marks = marks_of(pairing.performer, pairing.clip, rows)
        marks[..., 1] -= pairing.copy[0]["reader"]["floor_m"]
        self._theirs = found = room.gaps(PERFORMER, marks)
        self.pelvis = marks[:, HIP : HIP + 2].mean(axis=1)
        groups = [found.of(MEMBERS[group]) for group in range(CALVES)]
        self._under = [bearing_of(room, own, own.from_above, fps) for own in groups[:HANDS]]
        self._beside = [bearing_of(room, own, own.from_aside, fps) for own in groups[:HANDS]]
        radii = (radii_of(pairing.performer)[MEMBERS[hand]] for hand in (HANDS, HANDS + 1))
        self._hands = [
            bearing_of(room, own, own.gaps - radius, fps)
            for own, radius in zip(groups[HANDS:], radii, strict=True)
        ]
        self._feet = [Footing(found, self._under[FEET + side], side, fps) for side in range(2)]
        self._borne, self._swing = np.zeros(len(rows)), np.zeros((len(rows), 2, 3))
        self.seat = Seat(self._character, self._under[SEAT], self._borne, self._leg)
        self._place, self._is_short = np.zeros((len(rows), 3)), np.zeros(len(rows), bool)
        self._rests: list[_Rest] = []
        self._bounds, self._is_detouring = Bounds(), False

    def set_out(self, copy: Clip, paths: ShiftPaths) -> None:
        """Add the goals that never change, given the character's rotation copy."""
        who, fps = self.who, self._fps
        self._ours = marks_of(self._character, copy, np.arange(copy.frames))
        paths.inertia[who] = (np.array([_TRUNK_S, FOOT_S, FOOT_S])[:, None] * fps) ** 4
        for rest in range(RESTS):
            self._bear(rest)
        sits = 1.0 * (self._rests[SEAT].goal.weight > 0.0)
        self.seat = Seat(self._character, self._under[SEAT], sits, self._leg)
        for rest in range(RESTS):
            self._lean(rest, paths)
        for side, foot in enumerate(self._feet):
            paths.drag[:, who, 1 + side] = foot.drag
            paths.carried[:, who, 1 + side] = (1.0 - self._ratio) * foot.carried
            for way in np.eye(3):
                paths.pull({who: TRUNK - _FEET[side]}, way, 0.0, 1.0)
            self._plant(side, paths)
        paths.carried[:, who, 0] = paths.carried[:, who, 1:].mean(axis=1)
        self._sit_down(paths)
        bears = np.max([self._borne, *(foot.resting for foot in self._feet)], axis=0)
        hangs = 1.0 - windows(bears, round(_RESTING_S * fps), "held").max(axis=-1)
        for hand, bearing in enumerate(self._hands, HANDS):
            wanted, share = self._wanted(hand, bearing), touching(bearing.gap)
            paths.pull_level({who: TRUNK}, wanted, _HAND_WEIGHT * share)
            paths.pull({who: TRUNK}, _UP, wanted[:, 1], _LEANING_WEIGHT * share * hangs)
        self._pass_by(PERFORMER, self._theirs.points, paths)

    def _wanted(self, group: int, bearing: Bearing) -> Floats:
        """(frames, 3): the shift that takes a group to where the performer's is on the set."""
        own = MEMBERS[group]
        theirs, ours = (
            bearing.place_of(each[:, own]) for each in (self._theirs.points, self._ours)
        )
        sunk = np.maximum(-bearing.gap, 0.0)[:, None] * bearing.normal
        return np.asarray(theirs + sunk + bearing.counterpart - bearing.anchor - ours)

    def _plant(self, side: int, paths: ShiftPaths) -> None:
        """A foot stands where the performer's did, on the set or against it."""
        foot, group, mix = self._feet[side], FEET + side, _FEET[side]
        under, on_set = foot.bearing, foot.resting * foot.is_on_set
        # Where nothing stands in for the performer's footrest, there is the floor.
        there = self._room.gaps(CHARACTER, under.counterpart[:, None]).gaps[:, 0] < _MOST_MENDED
        lowered, on_set = -self._ratio * foot.level[:, 1] * ~there, on_set * there
        paths.pull(
            {self.who: mix}, _UP, lowered * foot.is_on_set, _SOLE_WEIGHT * (foot.resting - on_set)
        )
        paths.pull_level({self.who: mix}, self._wanted(group, under), _STEP_WEIGHT * on_set)
        rise = (1.0 - self._ratio) * foot.level[:, 1] + (under.counterpart - under.anchor)[:, 1]
        goal = Goal(mix, np.tile(_UP, (len(rise), 1)), rise, _SOLE_WEIGHT * on_set)
        self._rests.append(
            _Rest(group, self._ratio * under.gap * (1.0 - touching(under.gap)), goal)
        )

        beside = self._beside[group]
        share = touching(beside.gap) * (1.0 - on_set) * (1.0 - self._borne * (1.0 - foot.resting))
        share *= self._room.gaps(CHARACTER, beside.counterpart[:, None]).gaps[:, 0] < _MOST_MENDED
        way = quat.unit(beside.normal * np.where(foot.resting[:, None] > 0.0, _LEVEL, 1.0))
        wanted = self._wanted(group, beside)
        paths.pull_level({self.who: mix}, wanted, _STEP_WEIGHT * share)
        goal = Goal(mix, way, np.sum(wanted * way, axis=1), _STEP_WEIGHT * share)
        self._rests.append(_Rest(group, np.maximum(0.6 * beside.gap, 0.1 * TOUCHING_M), goal))

    def _bear(self, group: int) -> None:
        """What bears weight for a while sets the trunk's height."""
        under, borne, frames = self._under[group], 0.0 * self._borne, _RESTING_S * self._fps
        gap = under.gap
        if group == SEAT:  # one who rests on the thighs, with the buttocks just over it, is sitting
            gap = np.where(gap < OVER_M, np.minimum(gap, self._under[THIGHS].gap), gap)
        for start, stop in runs_of(gap < TOUCHING_M, frames):
            borne[start:stop] = np.sum(under.speed[start:stop] < _SETTLED_M_S) >= frames
        borne *= 1.0 - self._borne  # the solver bends the body to whatever else does
        wanted, self._borne = self._wanted(group, under), np.maximum(self._borne, borne)
        self._place += wanted * borne[:, None]
        goal = Goal(TRUNK, np.tile(_UP, (len(borne), 1)), wanted[:, 1], _SEAT_WEIGHT * borne)
        self._rests.append(_Rest(group, np.maximum(gap - 0.6 * TOUCHING_M, 0.0), goal))

    def _lean(self, group: int, paths: ShiftPaths) -> None:
        """A lean or a brush only says where it is. One who sits leans without moving the seat."""
        beside = self._beside[group]
        wanted, way = self._wanted(group, beside), quat.unit(beside.normal * _LEVEL)
        leans = touching(beside.gap) * (1.0 - self._borne)
        paths.pull_level({self.who: TRUNK}, wanted, _HAND_WEIGHT * leans)
        goal = Goal(TRUNK, way, np.sum(wanted * way, axis=1), _LEANING_WEIGHT * leans)
        self._rests.append(_Rest(group, np.maximum(beside.gap - 0.6 * TOUCHING_M, 0.0), goal))

    def _sit_down(self, paths: ShiftPaths) -> None:
        """The hips go from standing to the seat in step with the performer's, and back."""
        levels = np.mean([foot.level[:, 1] for foot in self._feet], axis=0)
        seat = self._rests[SEAT].guess - (1.0 - self._ratio) * levels
        rise, share = sitting_down(self.seat.sits, self.pelvis[:, 1], seat, self._fps)
        rise = np.minimum(rise, slack_of(self._legs, self._leg).min(axis=1))
        paths.pull({self.who: _OVER_FEET}, _UP, rise, _SITTING_WEIGHT * share * (1.0 - self._borne))

    @property
    def _legs(self) -> Floats:
        """(frames, 2, 3): from each ankle to its hip, before the shifts."""
        return np.asarray(self._ours[:, HIP : HIP + 2] - self._ours[:, ANKLE : ANKLE + 2])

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

    def _go_round(self, marks: Floats, shifts: Floats, paths: ShiftPaths) -> None:
        """Where the performer met nothing, and the character would walk through something."""
        is_free = self._theirs.gaps[:, HIP : KNEE + 2].min(axis=1) > 2.0 * TOUCHING_M
        is_free = is_free * (1.0 - self._around_sitting)
        ways, lengths, needed = detours(self._room, marks, is_free, self._fps)
        self._is_detouring = bool(needed.any())
        for mix in np.eye(3):
            goal = Goal(mix, ways, lengths, _LEANING_WEIGHT * needed)
            paths.pull({self.who: mix}, ways, goal.reached(shifts) + lengths, goal.weight)

    def aim(self, paths: ShiftPaths) -> None:
        """Add the goals that `mend` changes."""
        ahead = quat.unit(np.cross(self._ours[:, HIP] - self._ours[:, HIP + 1], _UP))
        place = self._place + ahead * self.seat.perch[:, None]
        paths.pull_level({self.who: TRUNK}, place, _PLACE_WEIGHT * self._borne)
        for goal in (*(rest.goal for rest in self._rests), *self._bounds.goals):
            paths.pull({self.who: goal.mix}, goal.way, goal.value, goal.weight)

    def mend(self, shifts: Floats, paths: ShiftPaths, *, is_first: bool) -> None:
        """Measure the character under these (frames, 3, 3) shifts, and find what takes it out."""
        shown, hangs, self._is_short = self._dangling(shifts)
        seated = blurred(self._borne[:, None], _TRUNK_S * self._fps)[:, 0]
        marks = shifted(self._ours, shown)
        found = self._room.gaps(CHARACTER, marks, _MOST_MENDED + TOUCHING_M)
        found = back_through(found, self._theirs, self._room)
        if is_first:
            self._pass_by(CHARACTER, marks, paths)
            self._go_round(marks, shifts, paths)
        for rest in self._rests:
            self._mend_rest(rest, found, shifts, hangs)
            if is_first:  # a foot that hangs touches nothing
                weight = rest.goal.weight * (1.0 - hangs @ rest.goal.mix[1:])
                rest.goal = rest.goal._replace(weight=weight)
        self._bounds.next_round(shifts)
        self._keep_in_reach(shifts)
        self._keep_over_floor(marks)
        if is_first and self._is_detouring:
            return  # what it is in now, it will be well clear of
        self._keep_clear(found, seated, hangs)

    def _mend_rest(self, rest: _Rest, found: Gaps, shifts: Floats, hangs: Floats) -> None:
        own, goal = found.of(MEMBERS[rest.group]), rest.goal
        faces = np.einsum("fmx,fx->fm", own.normals, goal.way) > UPWARD
        gaps = np.where(faces, own.gaps, REACH_M).min(axis=1)
        reached = goal.reached(shifts)
        if rest is self._rests[SEAT]:
            gaps, reached = self.seat.room_under(self._room, found, shifts, hangs), goal.value
        miss = gaps - rest.gap
        value = np.where(np.abs(miss) < _MOST_MENDED, reached - miss, goal.value)
        most = np.where(goal.way[:, 1] > UPWARD, _MOST_MENDED, 0.4 * _MOST_MENDED)
        rest.goal = goal._replace(value=np.clip(value, rest.guess - most, rest.guess + most))

    def _keep_in_reach(self, shifts: Floats) -> None:
        """The hips come down to a foot that is further off than its leg is long."""
        legs = self._legs + shifts[:, :1] - shifts[:, 1:]
        longest = np.maximum(np.linalg.norm(self._legs, axis=-1), STRAIGHT * self._leg)
        steep = np.maximum(quat.unit(legs)[..., 1], _LEAST_STEEP)
        beyond, up = (np.linalg.norm(legs, axis=-1) - longest) / steep, np.tile(_UP, (len(legs), 1))
        for side, foot in enumerate(self._feet):
            weight = _REACH_WEIGHT * (1.0 - self._around_sitting) * foot.resting
            self._bounds.add(Goal(_FEET[side] - TRUNK, up, beyond[:, side], weight))

    def _keep_over_floor(self, marks: Floats) -> None:
        up = np.tile(_UP, (len(marks), 1))
        for side in range(2):
            sunk = -marks[:, MEMBERS[FEET + side], 1].min(axis=1) - _SOFT_FLOOR
            self._bounds.add(Goal(_FEET[side], up, sunk, np.full(len(up), _FLOOR_WEIGHT)))

    def _keep_clear(self, found: Gaps, seated: Floats, hangs: Floats) -> None:
        resting = [foot.resting for foot in self._feet]
        sides = Sides(self._theirs, self._borne, self._around_sitting, resting)
        for group in (*range(HANDS), CALVES, CALVES + 1):
            mark, way, depth = way_out(group, found, sides)
            mix = carriers_of(mark, way, seated)
            # A leg that hangs swings out of the way by itself.
            swings = hangs * smoothstep(mix[:, 1:], 0.2, 0.5)
            push = swings[..., None] * (way * _LEVEL * np.maximum(depth, 0.0)[:, None])[:, None]
            self._swing += blurred(push.reshape(-1, 6), _SWING_S * self._fps).reshape(push.shape)
            mix[:, 0] += np.sum(mix[:, 1:] * hangs, axis=1)
            mix[:, 1:] *= 1.0 - hangs
            self._bounds.add(Goal(mix, way, depth, _CLEARANCE_WEIGHT * (1.0 - swings.max(axis=1))))

    @property
    def _around_sitting(self) -> Floats:
        reach = round(0.5 * SITTING_S * self._fps)
        return np.asarray(windows(self._borne, reach, "held").max(axis=-1))

    def _dangling(self, shifts: Floats) -> Dangling:
        found = dangling(shifts, self._borne, self._is_short, self._ours, self._leg, self._fps)
        found.shifts[:, 1:] += found.hangs[..., None] * self._swing
        return found

    def route(self, shifts: Floats) -> Record:
        """(frames,) of `ROUTE`, for (frames, 3, 3) shifts."""
        route, (theirs, ours) = level_route(len(shifts)), self._heights
        shown, levels = self._dangling(shifts), np.stack([f.level for f in self._feet], axis=1)
        route["lead"], route["level"] = shown.shifts[:, :1] / ours, levels / theirs
        route["foothold"] = (shown.shifts[:, 1:] + self._ratio * levels) / ours
        for side in range(2):
            middle = self._ours[:, MEMBERS[FEET + side]].mean(axis=1)
            across = quat.unit(np.cross(_UP, middle - self._ours[:, ANKLE + side]))
            route["tilt"][:, side] = quat.from_rotvec(across * shown.pointing[:, side, None])
        route["seated"] = blurred(self._around_sitting[:, None], _TRUNK_S * self._fps)[:, 0] ** 2
        route["standoff"], rests = self.seat.standoff / ours, route["rests"]
        for rest in range(RESTS):
            rests[:, rest] = touching(np.minimum(self._under[rest].gap, self._beside[rest].gap))
        rests[self.seat.sits > 0.0, SEAT] = 1.0
        rests[:, THIGHS] *= 1.0 - rests[:, SEAT]
        return route
