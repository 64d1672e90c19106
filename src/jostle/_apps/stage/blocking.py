"""Where these bodies stand to handle a thing or to meet, in place of the story's marks."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from jostle._apps.stage.company import Company
from jostle._apps.stage.parts import Orders
from jostle._apps.stage.pathfinding import Footprint
from jostle._apps.stage.places import LEVEL, UP, heading_to, turn_deg
from jostle._apps.stage.prop_kinds import size_of
from jostle._apps.stage.rehearsal import Stance, Task, first_fair
from jostle._apps.stage.world_state import ground_of
from jostle._core.arrays import Floats
from jostle._core.directions import way_of

_CLEAR_M, _BETWEEN_M = 0.04, 0.08  # of the skin: from a prop, and from where two hands meet
_ROOM_M = 0.08  # that an actor keeps between its trunk and the furniture
_GUARD_M = 0.12  # that one who braces takes up in front
_WORSE = 4.0  # to be in a prop than to fall short by as much
_PAST_KNEES_DEG, _EYES = (35.0, 60.0), 0.93  # from straight ahead; and in body heights
_TURNS_DEG = (0.0, 20.0, -20.0, 40.0, -40.0)


class Meeting(NamedTuple):
    point: Floats
    stances: Sequence[Stance]


def at_a_thing(
    company: Company, who: str, name: str, centre: Floats, mark: Floats, task: Task, point: Floats
) -> Stance:
    """To reach a point of a thing whose centre is there, from about the side that `mark` is on."""
    thing, ground = company.things[name], ground_of(company.file)
    width_m, height_m, depth_m = thing.size_m
    own = Footprint(centre, 0.0, (0.5 * width_m, 0.5 * depth_m), thing.state[3])
    boxes = [(own, centre[1] - 0.5 * height_m, centre[1] + 0.5 * height_m)]
    furniture = [ground.solids[each] for each in company.furniture]
    for each, solid in zip(company.furniture, furniture, strict=True):
        boxes.append((solid, 0.0, size_of(company.file.props[each])[1]))
    others = [
        (Footprint(actor.place, company.builds[other].belly_m), 0.0, company.roles[other].height_m)
        for other, actor in company.actors.items()
        if other != who
    ]
    girth_m = company.builds[who].girth_m + _ROOM_M

    def overlap(skin: Floats) -> float:
        depths_m = [girth_m - float(solid.gap_m(skin[0])) for solid in furniture]
        for box, low_m, high_m in (*boxes, *others):
            gaps_m = np.max([box.gap_m(skin), low_m - skin[:, 1], skin[:, 1] - high_m], axis=0)
            depths_m.append(_CLEAR_M - gaps_m.min())
        return _WORSE * max(*depths_m, 0.0)

    turns_deg = _TURNS_DEG if task.gesture else (0.0,)
    ways_deg = [heading_to(mark, centre) + each for each in turns_deg]
    return company.understudy(who).stance(task, point, ways_deg, overlap)


def meeting(
    company: Company, pair: Sequence[str], tasks: Iterable[Sequence[Task]], share: float
) -> Meeting:
    """For the first of these pairs of tasks that both can do. The first of the two makes this
    share of the steps that it takes."""
    places = [company.actors[who].place for who in pair]
    way_deg = heading_to(*places)

    def meetings() -> Iterator[Meeting]:
        for both in tasks:
            ours, theirs = (
                company.understudy(who).stance(
                    task, np.zeros(3), [deg], partial(_past, company, other, way_of(deg))
                )
                for who, other, task, deg in zip(
                    pair, pair[::-1], both, (way_deg, way_deg + 180.0), strict=True
                )
            )
            spot = (1.0 - share) * (places[0] - ours.place) + share * (places[1] - theirs.place)
            stances = [each._replace(place=each.place + spot) for each in (ours, theirs)]
            yield Meeting(spot * LEVEL + both[0].up_m * UP, stances)

    return first_fair(meetings(), lambda each: max(stance.fault_m for stance in each.stances))


def with_a_sitter(
    company: Company, sitter: str, other: str, name: str, task: Callable[[float], Task]
) -> Meeting:
    """A thing passes within reach of one who sits, and the other comes to it, clear of the knees.

    `task` is the other's, at a height. Both stances are the other's.
    """
    actor, build, theirs = company.actors[sitter], company.builds[sitter], company.builds[other]
    off_deg = turn_deg(actor.heading_deg, heading_to(actor.place, company.actors[other].place))
    way = way_of(
        actor.heading_deg + math.copysign(np.clip(abs(off_deg), *_PAST_KNEES_DEG), off_deg)
    )
    shoulder_m = build.shoulder_m + actor.eyes[1] - _EYES * company.roles[sitter].height_m
    wanted_m = theirs.shoulder_m - 0.5 * theirs.arm_m
    up_m = float(np.clip(wanted_m, shoulder_m - 0.6 * build.arm_m, shoulder_m))
    point = actor.place * LEVEL + 0.7 * build.reach_m * way + up_m * UP
    stance = at_a_thing(company, other, name, point, point + way, task(up_m), point)
    return Meeting(point, [stance, stance])


def at_someone(company: Company, who: str, other: str, task: Task) -> Stance:
    """To reach a point on the other's front. Its place is from the floor under that point."""
    way_deg = heading_to(company.actors[who].place, company.actors[other].place)
    way, room_m = way_of(way_deg), _GUARD_M + company.builds[other].bulk_m
    return company.understudy(who).stance(
        task, np.zeros(3), [way_deg], lambda skin: _past(company, other, way, skin + room_m * way)
    )


def _past(company: Company, other: str, way: Floats, skin: Floats) -> float:
    """How far a body that reaches along a way for the origin comes into the other's half."""
    over_m = skin[:, 1] - company.roles[other].height_m
    return max(float(np.minimum(skin @ way, -over_m).max()) + _BETWEEN_M, 0.0)


def stand(
    company: Company, who: str, span_s: tuple[float, float], stance: Callable[[], Stance]
) -> None:
    """It ends any walk there, unless it is sitting."""

    def give(_: float, orders: Orders) -> None:
        if orders.get("sit_on") is None and orders.get("velocity") is None:
            place, heading_deg, _ = stance()
            orders.update(go_to=place, face=place + 50.0 * way_of(heading_deg))

    company.parts[who].last_word(*span_s, give)
