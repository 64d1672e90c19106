"""Plain moves as orders for an actor: walks that keep the story's time, sitting and speaking."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from jostle._apps.stage.camera import opened
from jostle._apps.stage.company import Company
from jostle._apps.stage.errands import SITTING_S
from jostle._apps.stage.parts import Orders
from jostle._apps.stage.pathfinding import Walk
from jostle._apps.stage.places import LEVEL, apart_m, heading_to, way_to
from jostle._apps.stage.repertoire import ADDRESSES, MEETINGS, PURSUITS
from jostle._apps.stage.story import Deed
from jostle._core.arrays import Floats
from jostle._core.series import interpolated

ADULT_M = 1.75
SNEAKING = 0.55
"""How low one crouches."""
_AHEAD_M, _LAST_M = 0.7, 1.0  # how far along its way a walker makes for, and goes straight in from
_STOPPING_S, _SLOWEST_M_S, _HURRY = 0.45, 0.5, 1.35
_THERE_M, _LATEST_S = 0.07, 2.5
_FLAT_OUT_M_S, _PLAINLY_SHORT_M = 4.0, 1.0


def walk(company: Company, deed: Deed, end: Callable[[], Floats], sideways: bool = False) -> None:
    """Along the story's way, at whatever speed will bring it to `end` on time.

    Going `sideways` it keeps the way that it faces.
    """
    way, actor = deed.walk, company.actors[deed.who]
    assert way is not None
    along_m = np.cumsum([0.0, *(apart_m(a, b) for a, b in pairwise(way.path))])
    marks_m = np.linspace(0.0, along_m[-1], 2 + int(along_m[-1] / 0.05))
    marks, mark, has_arrived = interpolated(marks_m, along_m, np.array(way.path)), 0, False
    usual_m_s = along_m[-1] / max(way.arrives_s - way.sets_off_s - 0.7, 0.4)
    later = [d for d in company.story._deeds if d.who == deed.who and d.start_s > deed.start_s]
    late_s = _LATEST_S + along_m[-1] / _FLAT_OUT_M_S * (usual_m_s > _FLAT_OUT_M_S)
    until_s = min([way.arrives_s + late_s, *(d.start_s for d in later if d.walk)])
    runs_on = bool(later) and _runs_on(way, later[0].walk) and deed.resolve_s < way.arrives_s + 0.1

    def give(time_s: float, orders: Orders) -> None:
        nonlocal mark, has_arrived
        place, goal = actor.place, end()
        is_there = apart_m(place, goal) < _THERE_M and np.linalg.norm(actor.velocity) < 1.0
        has_arrived |= bool(time_s >= way.arrives_s and is_there)
        if has_arrived:
            return
        mark += int(np.linalg.norm(marks[mark : mark + 30] - place, axis=1).argmin())
        left_m = max(along_m[-1] - marks_m[mark], apart_m(place, goal))
        left_s = max(way.arrives_s - time_s - _STOPPING_S * (not runs_on), 0.3)
        speed = min(max(left_m / left_s, _SLOWEST_M_S), max(_HURRY * usual_m_s, 1.0))
        is_last = marks_m[mark] >= along_m[-2] - 0.2 or left_m < _LAST_M
        if is_last and not (runs_on or sideways):
            orders.update(go_to=goal, speed=speed)
            return
        ahead = marks[min(np.searchsorted(marks_m, marks_m[mark] + _AHEAD_M), len(marks) - 1)]
        orders["velocity"] = (
            (ahead - place) * LEVEL * speed / max(apart_m(place, ahead), 0.3 * speed)
        )
        if not sideways:
            orders["face"] = None

    def look_back(_: float) -> None:
        if (short_m := apart_m(actor.place, end())) > _PLAINLY_SHORT_M:
            cause = f"{deed.who} is still {short_m:.1f} m short when the time is up"
            company.warn(deed, cause, "give more `seconds`")

    company.parts[deed.who].during(way.sets_off_s, until_s, give)
    if deed.step.entry.seconds:
        company.at(way.arrives_s, look_back)


def _runs_on(way: Walk, following: Walk | None) -> bool:
    return following is not None and following.sets_off_s < way.arrives_s + 0.1


def go(company: Company, deed: Deed) -> None:
    """A walk of any kind, and the way that it leaves one facing."""
    part, end, aim, kind = company.parts[deed.who], deed.path[-1], deed.aim, deed.step.manner.kind
    part.busy.append((deed.start_s, deed.resolve_s))
    heading_deg = heading_to(*((deed.path[-2], end) if aim is None else (end, aim)))
    if aim is not None and not (deed.ball or deed.thing or deed.approaches or kind == "sit"):
        heading_deg = opened(heading_deg, company.shot)
    part.headings.append((deed.start_s, heading_deg))
    if deed.approaches and deed.partner and kind in (*MEETINGS, "take"):
        _meet(company, deed, deed.partner)
    elif deed.partner and not deed.thing:
        host, mark = company.actors[deed.partner], deed.places[deed.partner]
        bulk_m = sum(company.builds[name].bulk_m for name in (deed.who, deed.partner))
        if kind in PURSUITS and aim is not None:
            walk(company, deed, lambda: end + 1.5 * bulk_m * way_to(aim, end))
        else:  # the other may have stepped off the story's mark
            walk(company, deed, lambda: host.place + end - mark + bulk_m * way_to(mark, end))
    else:
        if aim is not None and deed.kind == "fetch":
            end = aim + 0.22 * company.roles[deed.who].height_m * way_to(aim, end)
        walk(company, deed, lambda: end, sideways=deed.kind == "carry" and bool(deed.step.helper))
    if deed.kind == "sneak":
        low = SNEAKING * max(1.0 - company.builds[deed.who].bulk_m / 0.25, 0.2)  # short legs
        part.order(deed.start_s, _next_s(company, deed, "sneak", "take", "wait"), crouch=low)


def _meet(company: Company, deed: Deed, other: str) -> None:
    """It stops where these two bodies must stand to meet, and the other turns to it."""
    size = 0.5 * sum(company.roles[name].height_m for name in (deed.who, other)) / ADULT_M
    host, mark = company.actors[other], deed.places[other]
    bulk_m = sum(company.builds[name].bulk_m for name in (deed.who, other))
    size = max(size, (1.0 + 0.6 * bulk_m / apart_m(mark, deed.path[-1])) * bool(bulk_m))
    walk(company, deed, lambda: host.place + size * (deed.path[-1] - mark))
    if deed.step.entry.announced:
        turn_s = max(deed.resolve_s - 1.2, deed.start_s)
        company.parts[other].headings.append((turn_s, heading_to(mark, deed.path[-1])))


def _next_s(company: Company, deed: Deed, *but: str) -> float:
    """When it next does anything but these."""
    later = (d for d in company.story._deeds if d.who == deed.who and d.start_s > deed.start_s)
    return next((d.start_s for d in later if d.kind not in but), math.inf)


def sit(company: Company, deed: Deed) -> None:
    later = (d for d in company.story._deeds if d.who == deed.who and d.start_s > deed.start_s)
    until_s = next((d.start_s for d in later if d.kind == "stand"), math.inf)
    start_s, seat, ahead = deed.resolve_s - SITTING_S - 0.6, deed.seat, deed.aim

    def give(_: float, orders: Orders) -> None:
        orders.update(sit_on=seat, face=ahead, velocity=None)

    company.parts[deed.who].last_word(max(start_s, deed.start_s), until_s, give)


def stay(company: Company, deed: Deed) -> None:
    """Waiting, standing up, speaking and waving."""
    part, target = company.parts[deed.who], deed.step.target
    if deed.aim is not None:
        heading_deg = heading_to(deed.path[-1], deed.aim)
        is_cheated = deed.kind != "wait"
        part.headings.append(
            (deed.start_s, opened(heading_deg, company.shot) if is_cheated else heading_deg)
        )
    if deed.kind in (*ADDRESSES, "stand"):
        part.busy.append((deed.start_s, deed.resolve_s))
    if deed.kind == "wave" and "wave" not in company.roles[deed.who].clips:
        aim = None if target is None else lambda: company.sight(target)
        part.gesture(deed.start_s, deed.resolve_s - 0.2, "greet", aim=aim)
