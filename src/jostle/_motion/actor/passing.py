"""Going round other actors: along the tangent to the room that each needs."""

import math

import numpy as np

from jostle._core.character import Character, humanoid_of
from jostle._core.compiled import bound, realtime, routine
from jostle._core.vec import Record
from jostle._motion.actor.activity import Activity
from jostle._motion.actor.figure import way
from jostle._motion.actor.layer import Cast, Order
from jostle._motion.actor.travel import GO_ALONG, GO_TO, STAND, part_along, way_left, way_to

_MOST = 6
PASSING = np.dtype([("count", "i8"), ("places", "c16", _MOST), ("rooms", "f8", _MOST)], align=True)
"""Orders: the nearest, from the furthest of them in."""

_ROOM = 0.22  # around each of two, in its own heights
_SEEN_M = 1.6  # beyond that room
_TOUCHING = 0.33  # how far into that room another may come before one who stands makes way
_ASIDE_M_S = 0.8
_HEAD_ON = 0.06  # radians, within which both keep to the same side


@routine
def _round(course: complex, to: complex, room: float, left_m: float) -> complex:
    """A course that clears someone, if it does not already, or stop short of them."""
    if not 0.0 < part_along(to, course) < left_m + 0.3 * room:
        return course
    seen = course * to.conjugate()
    off, half = math.atan2(seen.imag, seen.real), math.asin(min(room / abs(to), 1.0))
    return course if abs(off) >= half else way_to(to) * way(half if off > -_HEAD_ON else -half)


@realtime
def go_round(figures: Record, gaits: Record, states: Record) -> None:
    t, s = gaits[0].travel, states[0]
    if figures[0].state or s.count == 0:
        return
    to, room = s.places[s.count - 1] - t.place, s.rooms[s.count - 1]
    inside = max(1.0 - abs(to) / room, 0.0)
    for k in range(s.count * (t.mode == GO_TO and t.short == 0.0)):
        if abs(t.goal - s.places[k]) < s.rooms[k]:  # its goal is taken
            t.short = s.rooms[k] + abs(t.goal - s.places[k])
    gap = way_left(t) if t.mode == GO_TO else t.goal
    left_m = abs(gap) if t.mode == GO_TO else math.inf
    if t.mode == STAND or abs(gap) < 0.1:
        if t.mode == STAND and inside > _TOUCHING:
            t.mode, t.goal, t.speed = GO_TO, t.place + to - room * way_to(to), _ASIDE_M_S
        return
    course = straight = way_to(gap)
    for k in range(s.count):
        course = _round(course, s.places[k] - t.place, s.rooms[k], left_m)
    if inside > 0.1:  # as when their paths have run together
        course = way_to(course - 3.0 * (inside - 0.1) * way_to(to))
    if course != straight:
        speed = min(t.speed, 1.5 * left_m) if t.mode == GO_TO else abs(gap)
        t.faces &= t.mode == GO_ALONG
        t.mode, t.goal, t.short = GO_ALONG, speed * course, 0.0


class Passing:
    """The layer that bends its way. It changes the orders that `Walking` has just given."""

    def __init__(self, cast: Cast) -> None:
        self._cast, self._states, self._count = cast, np.zeros(1, PASSING), 0
        self._state, self._travel = self._states[0], cast.gait[0]["travel"]
        self._height_m = humanoid_of(cast.character).height_m
        self.steps = {Order.CHANNELS: bound(go_round, cast.figure, cast.gait, self._states)}

    def give(self, activity: Activity) -> None:
        if not (activity.avoid or self._count):
            return
        cast, own, near = self._cast, complex(self._travel["place"]), []
        for other in activity.avoid:
            body, place = getattr(other, "character", None), cast.on_floor(other)
            height_m = humanoid_of(body).height_m if type(body) is Character else self._height_m
            room = _ROOM * (height_m + self._height_m) / cast.size
            if other is not activity.go_to and 1e-6 < abs(place - own) < room + _SEEN_M:
                near.append((abs(place - own), place, room))
        near = sorted(near, key=lambda each: -each[0])[-_MOST:]
        self._state["count"] = self._count = len(near)
        for k, (_, place, room) in enumerate(near):
            self._state["places"][k], self._state["rooms"][k] = place, room
