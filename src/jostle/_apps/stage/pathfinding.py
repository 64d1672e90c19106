"""Finding a way over the floor: round what stands there, and clear of those who are walking."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import dijkstra

from jostle._apps.stage.places import LEVEL, apart_m, heading_to, left_of, turn_deg
from jostle._core.arrays import Floats
from jostle._core.directions import way_of
from jostle._core.series import interpolated

BODY_M = 0.35
"""The radius of the floor that a character takes up."""
ELBOW_ROOM_M = 0.45
"""From a walker's middle to whatever it passes."""

_SQUEEZE_M = 0.25
_CUT_M = 0.15  # by which a walker, as animated, cuts a prop's corner
_SETTING_OFF_S = 0.7  # what starting and stopping add to a walk
_RUNNING_M_S, _PAUSE_S = 2.0, 0.2
_KEENEST_M_S2 = 4.0  # a short dash is all speeding up and slowing down
# At a walk and at a run: the time that a right angle costs, and a turn that needs a stop.
_BEND_S, _SHARP_DEG = (0.15, 0.7), (110.0, 30.0)
_PASSING_M = 0.95  # between two who both move, and so both stray from their plans
_EARLY_AND_LATE_S = (-0.3, 0.0, 0.3)
_WAITS_S = (0.0, 0.4, 0.8, 1.2, 1.8, 2.6, 3.6, 5.0)
_SWERVES, _SAMPLE_S, _SAMPLE_M = 3, 0.05, 0.08
_S_PER_M_TOO_NEAR = 60.0
_EIGHTH = math.pi / 4


@dataclass(frozen=True, eq=False)
class Footprint:
    """A rectangle on the floor with a rim round it. With no width or depth it is a circle."""

    centre: Floats
    rim_m: float = 0.0
    halves_m: tuple[float, float] = (0.0, 0.0)
    """Of its width and its depth."""
    heading_deg: float = 0.0

    def gap_m(self, points: Floats) -> Floats:
        """(..., 3) to (...): how far each is outside it, and no more than 0 within."""
        along = np.abs((points - self.centre) @ self._axes)
        return np.asarray(np.linalg.norm((along - self.halves_m).clip(0.0), axis=-1) - self.rim_m)

    def is_across(self, start: Floats, end: Floats) -> bool:
        """Whether its rectangle meets a line: no side of either, that is, parts the two."""
        middle, half = np.array([start + end - 2 * self.centre, end - start]) @ self._axes / 2
        halves_m = np.add(self.halves_m, 1e-3)
        aside = abs(middle[0] * half[1] - middle[1] * half[0])
        overlaps = (np.abs(middle) <= halves_m + np.abs(half)).all()
        return bool(overlaps and aside <= halves_m @ np.abs(half[::-1]))

    @cached_property
    def _axes(self) -> Floats:
        """(3, 2): to its left, and to its front."""
        front = way_of(self.heading_deg)
        return np.column_stack([left_of(front), front])

    def corners(self, room_m: float, way_deg: float) -> Floats:
        """(corners, 3) of a polygon that keeps this far from it. A circle's are set by the way."""
        heading_deg = self.heading_deg if any(self.halves_m) else way_deg
        angles = _EIGHTH * (np.arange(8) + 0.5 * any(self.halves_m))
        outward = np.column_stack([np.cos(angles), np.sin(angles)])
        reach_m = (self.rim_m + room_m) / math.cos(0.5 * _EIGHTH)
        local, front = np.sign(outward) * self.halves_m + reach_m * outward, way_of(heading_deg)
        return np.asarray(self.centre * LEVEL + local @ np.array([left_of(front), front]))


@dataclass(frozen=True, eq=False)
class Walk:
    path: list[Floats]
    sets_off_s: float
    arrives_s: float
    is_run: bool

    def at(self, times_s: Floats | float) -> Floats:
        """(..., 3). It stands at its ends before and after."""
        along_m = np.cumsum([0.0, *(apart_m(a, b) for a, b in pairwise(self.path))])
        lasts_s = self.arrives_s - self.sets_off_s
        ramp_s = min(0.33 + 0.15 * along_m[-1] / lasts_s, 0.27 * lasts_s)  # as it is animated
        moving_s = [self.sets_off_s + ramp_s, self.arrives_s - ramp_s]
        gone_m = np.interp(times_s, moving_s, [0.0, along_m[-1]])
        return interpolated(gone_m, along_m, np.array(self.path))


def line(start: Floats, end: Floats) -> Floats:
    """(points, 3), close enough together that nothing slips between them."""
    return np.linspace(start, end, 2 + int(apart_m(start, end) / _SAMPLE_M))


def shortest(start: Floats, end: Floats, things: Sequence[Footprint]) -> list[Floats]:
    """A path with elbow room, or failing that a squeeze. Where there is none, straight."""
    roomy = _within(start, end, things, ELBOW_ROOM_M, _CUT_M)
    return roomy or _within(start, end, things, _SQUEEZE_M, 0.0) or [start, end]


def _within(
    start: Floats, end: Floats, things: Sequence[Footprint], wanted_m: float, cut_m: float
) -> list[Floats]:
    """It keeps this far from everything, or as far as its ends are. Empty if it cannot."""
    ends, way_deg = np.array([start, end]), heading_to(start, end)
    rooms = {thing: min(wanted_m, float(thing.gap_m(ends).min())) for thing in things}
    rooms = {thing: room_m - 1e-3 for thing, room_m in rooms.items() if room_m > 0.0}
    path, met = [start, end], list[Footprint]()
    while path:  # most things are never in the way, so they are taken in as they are met
        points = np.vstack([line(*leg) for leg in pairwise(path)])
        more = [t for t in rooms if t not in met and t.gap_m(points).min() < rooms[t]]
        if not more:
            break
        met += more
        corners = (t.corners(wanted_m + cut_m * any(t.halves_m), way_deg) for t in met)
        path = _through(np.vstack([ends, *corners]), {thing: rooms[thing] for thing in met})
    return path


def _through(nodes: Floats, rooms: dict[Footprint, float]) -> list[Floats]:
    """From the first node to the second, by those that are in sight of each other."""
    first, second = np.triu_indices(len(nodes), 1)
    starts, legs = nodes[first], nodes[second] - nodes[first]
    is_open = np.ones(len(legs), dtype=bool)
    for thing, room_m in rooms.items():
        is_open[is_open] = _keeps_off(thing, room_m, starts[is_open], legs[is_open])
    lengths_m = np.zeros((len(nodes), len(nodes)))
    lengths_m[first, second] = is_open * (np.linalg.norm(legs, axis=1) + 0.01)  # few bends
    onward = dijkstra(lengths_m, directed=False, indices=1, return_predecessors=True)[1]
    order = [0]
    while onward[order[-1]] >= 0:
        order.append(onward[order[-1]])
    return list(nodes[order]) if order[1:] else []


def _keeps_off(thing: Footprint, room_m: float, starts: Floats, legs: Floats) -> NDArray[np.bool_]:
    """The gap to a convex shape has one minimum along a line, which thirds close in on."""
    low, high = np.zeros((len(legs), 1)), np.ones((len(legs), 1))
    for _ in range(18):
        third = (high - low) / 3.0
        early, late = (thing.gap_m(starts + legs * at) for at in (low + third, high - third))
        is_early = (early <= late)[:, None]
        low, high = low + third * ~is_early, high - third * is_early
    return thing.gap_m(starts + legs * low) >= room_m


def planned(
    ends: tuple[Floats, Floats],
    now_s: float,
    speed_m_s: float,
    things: Sequence[Footprint],
    walkers: Sequence[Walk],
    takes_s: float | None = None,
    last: Walk | None = None,
) -> Walk:
    """The quickest walk that gives way to those under way, by swerving or by waiting first.

    With `takes_s` it lasts that long whatever its length, and only swerves. It runs on from its
    `last` walk, unless the turn is too sharp to take at speed.
    """
    direct, runs = shortest(*ends, things), speed_m_s > _RUNNING_M_S
    came = [] if last is None or last.arrives_s < now_s - _PAUSE_S else [last.path[-2]]
    if last and _bends_deg([*came, *direct[:2]]) > _SHARP_DEG[runs or last.is_run]:
        now_s += _PAUSE_S
    best, least_s = None, math.inf
    for wait_s in _WAITS_S[: 1 if takes_s else None]:
        path, avoided = direct, list(things)
        for swerves in range(_SWERVES + 1):
            lasts_s = takes_s or _lasts_s(path, speed_m_s, _bends_deg([*came, *path]))
            walk = Walk(path, now_s + wait_s, now_s + wait_s + lasts_s, runs)
            if walk.arrives_s >= least_s:
                break
            lacks_m, where = _nearest_miss(walk, walkers, now_s)
            if walk.arrives_s + _S_PER_M_TOO_NEAR * lacks_m < least_s:
                best, least_s = walk, walk.arrives_s + _S_PER_M_TOO_NEAR * lacks_m
            if not lacks_m or swerves == _SWERVES:
                break
            avoided.append(Footprint(where, _PASSING_M - ELBOW_ROOM_M))
            path = shortest(*ends, avoided)
    assert best is not None
    return best


def _lasts_s(path: Sequence[Floats], speed_m_s: float, bends_deg: float) -> float:
    length_m = _length_m(path)
    going_s = max(length_m / speed_m_s, 2.0 * math.sqrt(length_m / _KEENEST_M_S2))
    return _SETTING_OFF_S + going_s + _BEND_S[speed_m_s > _RUNNING_M_S] * bends_deg / 90.0


def _length_m(path: Sequence[Floats]) -> float:
    return sum(apart_m(*leg) for leg in pairwise(path))


def _bends_deg(path: Sequence[Floats]) -> float:
    headings_deg = [heading_to(*leg) for leg in pairwise(path) if apart_m(*leg) > 0.01]
    return sum(abs(turn_deg(*pair)) for pair in pairwise(headings_deg))


def _nearest_miss(walk: Walk, others: Sequence[Walk], now_s: float) -> tuple[float, Floats]:
    """How much too near it comes to another, and where that one then is."""
    last_s = max(each.arrives_s for each in (walk, *others))
    t = np.arange(now_s, last_s + 2 * _SAMPLE_S, _SAMPLE_S)
    ours = walk.at(np.add.outer(_EARLY_AND_LATE_S, t))
    worst_m, where = 0.0, walk.path[0]
    for other in others:
        theirs = other.at(t)
        gaps_m = np.linalg.norm(ours - theirs, axis=-1).min(axis=0)
        # Two who start or finish side by side need keep no farther apart than that.
        ends_m = min(gaps_m[0], gaps_m[-1]) - 0.05
        lacks_m = min(_PASSING_M, ends_m) - float(gaps_m.min())
        if lacks_m > worst_m:
            worst_m, where = lacks_m, theirs[gaps_m.argmin()]
    return worst_m, where
