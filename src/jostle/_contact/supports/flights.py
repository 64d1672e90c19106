"""Treads as flights of stairs, ladders, and lone steps and ledges."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from jostle._body.grounding.supports import RESTING_H_S
from jostle._body.grounding.undersides import HANDS
from jostle._body.parts import Part
from jostle._contact.supports.carving import GIVE_H, box_over, carved, extent_of, widened
from jostle._contact.supports.footholds import Foothold, footholds_in, treads_of
from jostle._contact.supports.performance import Performance
from jostle._contact.supports.values import Box, Frame, Kind, Support, frame_at
from jostle._core import quat
from jostle._core.arrays import Bools, Floats
from jostle._core.series import runs_of

# Our own limits; lengths are in body heights.
_HIGHEST_STEP, _LONGEST_GOING = 0.27, 0.55
_STRAIGHT = np.cos(np.radians(50.0))
_LADDER = np.tan(np.radians(52.0))
_BESIDE, _MARGIN, _CORE = 0.12, 0.03, 0.012
_RUNG, _BALL = 0.02, 0.7  # its thickness, and the share of a foot that is behind it
_GRIP_S, _OFF_LADDER = 0.25, 0.12
_BRIEFEST_S, _PAUSE_S = 0.2, 1.0
_FEET = (Part.LEFT_FOOT, Part.RIGHT_FOOT)


@dataclass
class _Flight:
    treads: list[int]
    base: int = -1
    """The tread that it starts from."""
    ways: list[Floats] = field(default_factory=list)
    """How the hips travel over each rise, turned to point up it."""


def flights_in(take: Performance, is_seated: Bools) -> list[Support]:
    footholds = footholds_in(take, is_seated)
    numbers = treads_of(take, footholds)
    treads: dict[int, list[Foothold]] = {}
    for number, foothold in zip(numbers, footholds, strict=True):
        treads.setdefault(number, []).append(foothold)
    levels = {n: float(np.median([f.place[1] for f in each])) for n, each in treads.items()}
    levels[-1] = 0.0
    flights = _flights(take, list(zip(numbers, footholds, strict=True)), levels)
    return [
        _support(take, flight, [(levels[n], treads[n]) for n in flight.treads], levels[flight.base])
        for flight in flights
        if sum(f.stop - f.start for n in flight.treads for f in treads[n])
        > take.body.samples_in(_BRIEFEST_S)
    ]


def with_footrests(seats: list[Support], flights: list[Support]) -> list[Support]:
    """Both, but a lone step that is under a seat and is used to get on it becomes its footrest."""
    seats, others = list(seats), []
    for step in flights:
        for index, seat in enumerate(seats):
            slab, (tread, *_) = seat.tops[0], step.tops
            x, y, z = seat.frame.into(step.frame.out_of(tread.centre * (0, 2, 0)))
            width_m = slab.high[0] - slab.low[0]
            if step.kind == "step" and y < slab.low[1] and np.hypot(x, z) < 0.6 * width_m:
                half = np.array([0.5, 0.04, 0.08]) * width_m
                centre = np.array([slab.centre[0], y - half[1], z])
                rest = Box(centre - half, centre + half, "footrest")
                seats[index] = replace(seat, boxes=(*seat.boxes, rest))
                break
        else:
            others.append(step)
    return seats + others


def _flights(
    take: Performance, steps: list[tuple[int, Foothold]], levels: dict[int, float]
) -> list[_Flight]:
    """A tread joins the flight of the one below it, unless the way turns or the gap is no step."""
    rises = []
    for (a, first), (b, second) in pairwise(steps):
        if a != b:
            # The body passes over a foot about the middle of its stay, if that is brief.
            reach = take.body.samples_in(0.4)
            before, after = (
                max(first.middle, first.stop - reach),
                min(second.middle, second.start + reach),
            )
            way = (take.hips[after] - take.hips[before]) * (1.0, 0.0, 1.0)
            rises.append((a, b, way) if levels[a] < levels[b] else (b, a, -way))
    flights: dict[int, _Flight] = {}
    for lower, upper, way in sorted(rises, key=lambda rise: (levels[rise[1]], -levels[rise[0]])):
        below, own = flights.get(lower), flights.get(upper)
        is_step = levels[upper] - levels[lower] < _HIGHEST_STEP * take.height_m
        is_step &= bool(np.linalg.norm(way) < _LONGEST_GOING * take.height_m)
        if own is None:
            joins = below is not None and is_step and _goes_on(take, below, way) > _STRAIGHT
            own = flights[upper] = (
                below if below and joins else _Flight([], lower if is_step else -1)
            )
            own.treads.append(upper)
        elif below and below is not own and is_step and _goes_on(take, own, -way) > _STRAIGHT:
            own.treads += below.treads  # they lead down the far side
            flights |= dict.fromkeys(below.treads, own)
        if not own.ways or _goes_on(take, own, way) > _STRAIGHT:
            own.ways.append(way)
    for number in levels.keys() - flights.keys() - {-1}:
        flights[number] = _Flight([number])
    return list({id(flight): flight for flight in flights.values()}.values())


def _goes_on(take: Performance, flight: _Flight, way: Floats) -> float:
    """The cosine of a turn. A climb that is straight up makes none."""
    so_far = np.sum(flight.ways, axis=0) if flight.ways else way
    if min(np.linalg.norm(way), np.linalg.norm(so_far)) < 2 * _MARGIN * take.height_m:
        return 1.0
    return float(quat.unit(so_far) @ quat.unit(way))


def _support(
    take: Performance, flight: _Flight, treads: list[tuple[float, list[Foothold]]], base_m: float
) -> Support:
    treads = sorted(treads, key=lambda tread: tread[0])
    h, levels_m = take.height_m, [level_m for level_m, _ in treads]
    runs = [(f.start, f.stop) for _, each in treads for f in each]
    in_use = take.during(runs)
    soles = [[_sole(take, f) for f in each] for _, each in treads]
    middles = np.array([np.vstack(each).mean(axis=0) for each in soles])
    ranks = np.cumsum(np.diff(levels_m, prepend=-np.inf) > take.body.lowest_step * h)
    run_m = np.hypot(*(middles[-1] - middles[0])[::2])
    kind: Kind = "ladder" if levels_m[-1] - levels_m[0] > _LADDER * run_m else "stairs"
    if len(treads) == 1:
        kind = "step" if levels_m[0] - base_m < _HIGHEST_STEP * h else "ledge"
    is_headed = flight.ways and kind != "ladder"
    way = np.sum(flight.ways, axis=0) if is_headed else take.facing[in_use].mean(axis=0)
    frame = frame_at(middles[0], way)
    soles = [[frame.into(sole) for sole in each] for each in soles]
    skin = frame.into(take.skin_around(middles))
    across = widened(extent_of(np.vstack([np.vstack(each) for each in soles])), _BESIDE * h, 0.0)[
        :, 0
    ]
    make = _rung if kind == "ladder" else _tread
    boxes = []
    for level_m, rank, own in zip(levels_m, ranks.tolist(), soles, strict=True):
        back_m, front_m = extent_of(np.vstack(own))[:, 1].tolist()
        box = make(own, level_m, across, skin, h)
        boxes.append(replace(box, level=rank, used=(back_m, front_m)))
    spans_s = take.spans_s(runs_of(in_use, take.body.samples_in(_PAUSE_S)))
    support = Support(kind, frame, tuple(boxes), spans_s, base_m)
    if kind == "ladder":
        return replace(support, boxes=(*boxes, *_handholds(take, frame, boxes, in_use)))
    boxes.sort(key=lambda box: sum(box.used))
    top = max(boxes, key=lambda box: box.level)
    is_past = (skin[:, 2] > top.high[2] + 2 * _BESIDE * h) & (skin[:, 1] < top.top_m)
    is_crossed = bool((is_past & (np.abs(skin[:, 0] - top.centre[0]) < _BESIDE * h)).any())
    return replace(support, boxes=_closed(boxes), is_crossed=is_crossed)


def _sole(take: Performance, foothold: Foothold) -> Floats:
    """(points, 3): the foot, when it is stillest."""
    speeds = np.linalg.norm(take.body.moves[foothold.start : foothold.stop, foothold.side], axis=1)
    speeds += ~take.body.flat[foothold.start : foothold.stop, foothold.side]
    skin = take.skin_at(np.array([foothold.start + speeds.argmin()]))[0]
    return np.asarray(skin[take.parts == _FEET[foothold.side]])


def _tread(soles: list[Floats], top_m: float, across: Floats, skin: Floats, h: float) -> Box:
    whole = widened(extent_of(np.vstack(soles)), 0.0, _MARGIN * h)
    whole[:, 0] = across
    # Either end of a foot may overhang.
    core = widened(extent_of(np.array([sole.mean(axis=0) for sole in soles])), _CORE * h, 0.0)
    ends = np.array([extent_of(sole)[:, 1] for sole in soles])
    core[0, 1] = (ends @ (1 - _BALL, _BALL)).min()
    core[1, 1] = max((ends @ (_BALL, 1 - _BALL)).max(), core[0, 1] + _CORE * h)
    return carved(box_over(whole, 0.0, top_m), core, skin, 2 * GIVE_H * h)


def _closed(treads: list[Box]) -> tuple[Box, ...]:
    """Each tread runs on to the riser of the next above it, and is as wide as the widest."""
    left, right = max(box.high[0] for box in treads), min(box.low[0] for box in treads)
    for box in treads:
        box.low[0], box.high[0] = right, left
    for first, second in pairwise(treads):
        if first.level < second.level:
            first.high[2] = max(second.low[2], first.low[2] + 0.01)
        else:
            second.low[2] = min(first.high[2], second.high[2] - 0.01)
    return tuple(treads)


def _rung(soles: list[Floats], top_m: float, across: Floats, skin: Floats, h: float) -> Box:
    ball_m = np.mean([sole[:, 2].min() + _BALL * np.ptp(sole[:, 2]) for sole in soles])
    core = widened(np.column_stack([across, [ball_m] * 2]), -_BESIDE * h, _CORE * h)
    whole = widened(core, _BESIDE * h / 2, _CORE * h)
    return carved(box_over(whole, top_m - _RUNG * h, top_m), core, skin, GIVE_H * h)


def _handholds(take: Performance, frame: Frame, rungs: list[Box], in_use: Bools) -> list[Box]:
    """Where a hand rests in the plane of the rungs."""
    body, h, first, last = take.body, take.height_m, rungs[0].centre, rungs[-1].centre
    found: list[Box] = []
    for hand in HANDS:
        rests = in_use & (np.linalg.norm(body.moves[:, hand], axis=1) < RESTING_H_S)
        for start, stop in runs_of(rests):
            if stop - start < body.samples_in(_GRIP_S):
                continue
            skin = frame.into(take.skin_at(np.array([(start + stop) // 2]))[0])
            palm = skin[take.parts == (Part.LEFT_HAND, Part.RIGHT_HAND)[hand - HANDS[0]]].mean(
                axis=0
            )
            plane_m = first[2] + (last - first)[2] * (palm - first)[1] / (last - first)[1]
            half, centre = np.array([0.04, _RUNG / 2, _RUNG / 2]) * h, palm - (0.0, _RUNG * h, 0.0)
            is_new = all(np.linalg.norm(box.centre - centre) > 2 * _MARGIN * h for box in found)
            if abs(palm[2] - plane_m) < _OFF_LADDER * h and is_new:
                found.append(Box(centre - half, centre + half, "handhold"))
    return found
