"""Sitting, fetching and carrying, and going after someone, laid out on the ground.

Some of these steps take several deeds: one who sits stands up before walking off, a load is picked
up before it is carried, and a pursuit goes on from leg to leg.
"""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from jostle._apps.stage import standing_spots
from jostle._apps.stage.pathfinding import BODY_M, ELBOW_ROOM_M, Walk, planned
from jostle._apps.stage.places import LEVEL, UP, apart_m, left_of
from jostle._apps.stage.planning import STOOPING_S, deed_of, walk_to
from jostle._apps.stage.prop_kinds import TOPS, is_small, size_of, top_m
from jostle._apps.stage.repertoire import ADDRESSES, BALL_OF, PURSUITS, SPEED_M_S
from jostle._apps.stage.script import Step
from jostle._apps.stage.story import Deed
from jostle._apps.stage.world_state import Ground
from jostle._core.arrays import Floats
from jostle._core.directions import way_of

SITTING_S, RISING_S = 2.4, 1.6

_BEFORE_A_SEAT_M, _AT_AN_END_M, _AHEAD_M = 0.3, 0.33, 0.45
_BEHIND_M, _NEAR_M, _LATER_S = 1.15, 0.4, 0.3
_INSET_M, _HAND_M = 0.06, 0.15  # from the edge of a top, and from what else is on it


def lack(ground: Ground, who: str, step: Step, wanted: Collection[str | None]) -> str | None:
    """What keeps a step waiting. `wanted` are the things that others are on their way to."""
    kind, own, thing, target = step.manner.kind, ground.held_by(who), step.thing, step.target
    if kind == "sit" and any(s == target and n != who for n, s in ground.seats.items()):
        return f"someone sits on {target}"
    if kind in ("sit", "put_down", "carry") and ground.holders.get(str(target)):
        return f"{target} is being carried"
    if kind == "sit" and target in ground.supports.values():
        return f"something stands on {target}"
    if kind == "shove" and target in ground.seats:
        return f"{target} is sitting"
    if kind in ("put_down", "give") and not (
        own and thing in (None, own) and _in_hand(ground, own)
    ):
        return f"they do not have {thing or 'anything in their hands'}"
    for other in filter(None, [step.helper, str(target) if kind == "give" else None]):
        if held := ground.held_by(other):
            return f"{other} still has {held}"
    if kind not in ("pick_up", "carry", "take") or (kind == "carry" and own == thing):
        return None
    if own:
        return f"they still have {own}"
    if kind == "take" and target != thing:
        theirs = ground.held_by(target)
        has_it = theirs and thing in (None, theirs) and _in_hand(ground, theirs)
        return None if has_it else f"{target} does not have {thing or 'anything to take'}"
    if holder := ground.holders[str(thing)]:
        return f"{holder} has {thing}, so take it `from` them"
    in_use = (*wanted, *ground.seats.values(), *ground.supports.values())
    return f"{thing} is not free" if thing in in_use else None


def deeds_for(ground: Ground, who: str, step: Step, now_s: float, goes_on: bool) -> list[Deed]:
    """What is done next towards a step, by one or two. Empty if it is nothing of these kinds.

    `goes_on` is whether one who is pursued has further to go.
    """
    kind = step.manner.kind
    seated = [name for name in (who, step.helper) if name in ground.seats]
    if kind == "sit" and ground.seats.get(who) == step.target:
        return [deed_of(ground, who, step, (now_s, 0.0, 0.05, 0.0), None, None)]
    if kind == "stand" or (seated and _needs_feet(step)):
        return [_rising(ground, str(name), who, step, now_s) for name in seated or [who]]
    if kind == "sit":
        return [_sitting(ground, who, step, now_s)]
    if kind in PURSUITS:
        return [_pursuit(ground, who, step, now_s, goes_on)]
    if step.helper:
        is_lifted = ground.helpers.get(who) == step.helper
        return (_shared_carry if is_lifted else _shared_lift)(ground, who, step, now_s)
    if kind == "pick_up" or (kind == "carry" and ground.held_by(who) != step.thing):
        thing = str(step.thing)
        end = standing_spots.in_reach(ground, who, thing)
        deed = _handling(ground, who, step, now_s, end, thing, ground.base_of(thing))
        return [replace(deed, approaches=True, instead="pick_up") if kind == "carry" else deed]
    return [_putting_down(ground, who, step, now_s)] if kind in ("put_down", "carry") else []


def take_effect(ground: Ground, deed: Deed) -> None:
    """At the resolution."""
    who, thing, helper = deed.who, str(deed.thing), deed.step.helper
    if deed.kind == "sit":
        ground.places[who] = ground.places[ground.seats[who]]
    elif deed.kind == "stand" and who in ground.seats:
        ground.places[who] = _before(ground, ground.seats.pop(who))
    elif deed.kind == "pick_up" and not deed.helps:
        ground.holders[thing], ground.supports[thing] = who, None
        ground.helpers |= {who: helper} if helper else {}
    elif deed.kind in ("put_down", "carry") and not deed.helps:
        assert deed.aim is not None
        ground.holders[thing], ground.places[thing] = None, deed.aim * LEVEL
        ground.supports[thing] = str(deed.step.target) if deed.aim[1] else None
        if ground.helpers.pop(who, None) is None:
            is_wide = np.subtract(*ground.footprint(thing).halves_m) > 0.0
            ground.headings[thing] = ground.headings[who] + (0.0 if is_wide else 90.0)


def _in_hand(ground: Ground, thing: str) -> bool:
    return ground.file.props[thing].kind != "football"


def _needs_feet(step: Step) -> bool:
    manner = step.manner
    stays = manner.kind in (*ADDRESSES, "wait") or not (manner.within or step.target)
    return not stays or manner.kind in (*BALL_OF, "put_down")


def _before(ground: Ground, seat: str) -> Floats:
    depth_m = size_of(ground.file.props[seat])[2]
    return ground.places[seat] + (0.5 * depth_m + _BEFORE_A_SEAT_M) * way_of(
        ground.heading_of(seat)
    )


def _rising(ground: Ground, who: str, whose: str, step: Step, now_s: float) -> Deed:
    takes_s = RISING_S if who in ground.seats else 0.05
    deed = deed_of(ground, who, step, (now_s, 0.0, takes_s, 0.0), None, None)
    if step.manner.kind == "stand":
        return deed
    return replace(deed, approaches=True, instead="stand", helps=who != whose)


def _sitting(ground: Ground, who: str, step: Step, now_s: float) -> Deed:
    seat = ground.seats[who] = str(step.target)
    walk = walk_to(ground, who, _before(ground, seat), now_s, "walk")
    ahead = walk.path[-1] + 5.0 * way_of(ground.heading_of(seat))
    times_s = (now_s, 0.0, walk.arrives_s - now_s + SITTING_S, 0.0)
    deed = deed_of(ground, who, step, times_s, ahead, None, walk)
    deed.seat = ground.places[seat] + top_m(ground.file.props[seat]) * UP
    return deed


def _pursuit(ground: Ground, who: str, step: Step, now_s: float, goes_on: bool) -> Deed:
    """To just behind where the other will stop, and no sooner than they get there.

    It is over when they are found at rest there.
    """
    quarry, kind = str(step.target), step.manner.kind
    theirs = ground.walks.get(quarry)
    stop = theirs.path[-1] if theirs else ground.places[quarry]
    if not (theirs or goes_on) and apart_m(ground.places[who], stop) < _BEHIND_M + _NEAR_M:
        aim = stop if step.entry.facing is None else ground.place_of(step.entry.facing)
        return deed_of(ground, who, step, (now_s, 0.0, 0.05, 0.0), aim, None)
    there = replace(ground, places=ground.places | {quarry: stop})
    there.walks = {name: walk for name, walk in ground.walks.items() if name != quarry}
    end = standing_spots.beside(there, who, quarry, _BEHIND_M)
    gait = "sneak" if kind == "follow" and quarry in ground.sneaking else kind
    walk = walk_to(ground, who, end, now_s, gait, step.entry.seconds)
    if theirs and walk.arrives_s < theirs.arrives_s + _LATER_S:
        walk = walk_to(ground, who, end, now_s, gait, theirs.arrives_s + _LATER_S - now_s)
    deed = deed_of(ground, who, step, (now_s, 0.0, walk.arrives_s - now_s, 0.0), stop, None, walk)
    return replace(deed, approaches=True, instead=gait)


def _handling(
    ground: Ground, who: str, step: Step, now_s: float, end: Floats, thing: str, base: Floats
) -> Deed:
    walk = walk_to(ground, who, end, now_s, "walk")
    times_s = (now_s, 0.0, walk.arrives_s - now_s + STOOPING_S, 0.0)
    return replace(deed_of(ground, who, step, times_s, base, None, walk), thing=thing)


def _destination(ground: Ground, who: str, step: Step, thing: str) -> tuple[Floats, str | None]:
    """Where a thing's base will be, and on what. On a top it goes near a free edge."""
    target, here, props = step.target, ground.places[who], ground.file.props
    radius_m = ground.radius_m(thing)
    if target is None:
        ahead = here + (_AHEAD_M + radius_m * (not is_small(props[thing]))) * way_of(
            ground.heading_of(who)
        )
        return standing_spots.at_or_near(ground, who, ahead), None
    if not isinstance(target, str):
        return standing_spots.at_or_near(ground, who, ground.place_of(target)), None
    if target not in props or props[target].kind not in TOPS or ground.supports[target]:
        gap_m = ground.radius_m(target) + radius_m + ELBOW_ROOM_M
        return standing_spots.beside(ground, who, target, gap_m), None
    top, ahead = ground.footprint(target), way_of(ground.heading_of(target))
    across_m, along_m = np.maximum(np.array(top.halves_m) - radius_m - _INSET_M, 0.0)
    spots = [
        top.centre + across * left_of(ahead) + along * ahead
        for across in np.linspace(-across_m, across_m, 5)
        for along in (-along_m, along_m)
    ]
    others = [name for name, under in ground.supports.items() if under == target]

    def cost(spot: Floats) -> float:
        laps_m = (
            radius_m + _HAND_M + ground.radius_m(n) - apart_m(spot, ground.places[n])
            for n in others
        )
        off_m = apart_m(spot, top.centre)
        return 50.0 * sum(max(lap_m, 0.0) for lap_m in laps_m) + apart_m(spot, here) + off_m

    return min(spots, key=cost) + top_m(props[target]) * UP, target


def _putting_down(ground: Ground, who: str, step: Step, now_s: float) -> Deed:
    thing = str(ground.held_by(who))
    base, on = _destination(ground, who, step, thing)
    end = standing_spots.in_reach(ground, who, thing, base * LEVEL, on)
    return _handling(ground, who, step, now_s, end, thing, base)


def _shared_lift(ground: Ground, who: str, step: Step, now_s: float) -> list[Deed]:
    """Each goes to the nearer end, and they lift when both are there."""
    thing, pair = str(step.thing), (who, str(step.helper))
    own, on = ground.footprint(thing), ground.supports[thing]
    along = way_of(own.heading_deg + 90.0 * (own.halves_m[0] > own.halves_m[1]))
    out_m = max(own.halves_m) + _AT_AN_END_M
    while (
        on
        and min(ground.footprint(on).gap_m(own.centre + s * out_m * along) for s in (1, -1)) < 0.25
    ):
        out_m += 0.05
    if (ground.places[who] - ground.places[pair[1]]) @ along < 0.0:
        along = -along
    walks = []
    for name, sign in zip(pair, (1.0, -1.0), strict=True):
        walks.append(walk_to(ground, name, own.centre + sign * out_m * along, now_s, "walk"))
        ground.walks[name] = walks[-1]
    deeds = _together(
        ground, step, now_s, dict(zip(pair, walks, strict=True)), ground.base_of(thing)
    )
    return [replace(deed, approaches=True, instead="pick_up") for deed in deeds]


def _shared_carry(ground: Ground, who: str, step: Step, now_s: float) -> list[Deed]:
    """The load keeps its heading, and its way is as wide as the two with it between them."""
    thing, pair = str(step.thing), (who, str(step.helper))
    start, (base, on) = ground.places[thing], _destination(ground, who, step, thing)
    if on:
        base = ground.places[on] + base[1] * UP
    half_m = apart_m(start, ground.places[who]) + BODY_M - ELBOW_ROOM_M
    things = [replace(t, rim_m=t.rim_m + half_m) for t in ground.standing(*pair, on)]
    walkers = list(ground.walks.values())
    middle = planned((start, base * LEVEL), now_s, SPEED_M_S["carry"], things, walkers)
    walks = {
        name: replace(middle, path=[place + ground.places[name] - start for place in middle.path])
        for name in pair
    }
    return _together(ground, step, now_s, walks, base)


def _together(
    ground: Ground, step: Step, now_s: float, walks: dict[str, Walk], base: Floats
) -> list[Deed]:
    times_s = (now_s, 0.0, max(each.arrives_s for each in walks.values()) - now_s + STOOPING_S, 0.0)
    deeds = (deed_of(ground, name, step, times_s, base, None, walk) for name, walk in walks.items())
    return [replace(deed, thing=step.thing, helps=deed.who == step.helper) for deed in deeds]
