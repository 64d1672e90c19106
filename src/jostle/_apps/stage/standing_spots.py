"""Where a walk should end: a place that is free, and from which the next thing can be done."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from jostle._apps.stage.pathfinding import ELBOW_ROOM_M, Footprint, line
from jostle._apps.stage.places import apart_m, heading_to, turn_deg, way_to
from jostle._apps.stage.prop_kinds import is_small
from jostle._apps.stage.script import Target
from jostle._apps.stage.world_state import Ground
from jostle._core.arrays import Floats
from jostle._core.directions import way_of

_SQUEEZE_M = 0.2  # the room that will do at a place which the scene itself names
_ROUND_DEG = sorted(range(-160, 181, 20), key=abs)
_ASIDE_M = (0.4, 0.8, 1.2, 1.6, 2.0)
_BALLS_WAY_M = 0.15
_IN_FRONT_DEG = 70.0
_THROWN_OVER_M = 1.2
_TOES_M, _ARMS_M = 0.3, 0.42  # from the edge of what it stands at, and from what it reaches for


def at_or_near(ground: Ground, who: str, spot: Floats) -> Floats:
    if ground.room_m(spot, who) >= _SQUEEZE_M:
        return spot
    free = (p for p in _near(spot, ground.places[who]) if ground.room_m(p, who) >= ELBOW_ROOM_M)
    return next(free, spot)


def beside(
    ground: Ground,
    who: str,
    target: Target,
    gap_m: float,
    suits: Callable[[Floats], bool] = lambda _: True,
) -> Floats:
    """This far from a target, on the nearest side that is free and, if any is, that suits."""
    aim = ground.place_of(target)
    towards_deg = heading_to(aim, ground.places[who])
    sides = [aim + gap_m * way_of(towards_deg + each) for each in _ROUND_DEG]
    rooms_m = [min(ground.room_m(side, who, target), ELBOW_ROOM_M) for side in sides]
    free = [side for side, room_m in zip(sides, rooms_m, strict=True) if room_m == max(rooms_m)]
    return next(filter(suits, free), free[0])


def in_reach(
    ground: Ground, who: str, thing: str, at: Floats | None = None, on: str | None = None
) -> Floats:
    """Where to stand to handle a thing: where it is, or else `at` a place `on` another prop.

    What takes two hands is met squarely, by a long side.
    """
    if at is None:
        at, on = ground.places[thing], ground.supports[thing]
    own, here = ground.footprint(thing), ground.places[who]
    edges = [
        Footprint(at, 0.0, own.halves_m, own.heading_deg),
        *([ground.footprint(on)] if on else []),
    ]
    ways_deg: Sequence[float] = [heading_to(at, here) + each for each in _ROUND_DEG]
    if not (is_small(ground.file.props[thing]) or ground.holders[thing]):
        ways_deg = [own.heading_deg + each for each in (0.0, 180.0, 90.0, 270.0)]
        ways_deg = ways_deg[:2] if own.halves_m[0] > own.halves_m[1] else ways_deg[2:]
    elif on:
        ways_deg = [edges[1].heading_deg + each for each in (0.0, 90.0, 180.0, 270.0)]

    def out(way_deg: float) -> Floats:
        ray = line(at + _ARMS_M * way_of(way_deg), at + 3.0 * way_of(way_deg))
        is_clear = np.min([edge.gap_m(ray) for edge in edges], axis=0) >= _TOES_M
        return np.asarray(ray[is_clear.argmax() if is_clear.any() else -1])

    def cost(spot: Floats) -> float:
        cramped_m = max(ELBOW_ROOM_M - ground.room_m(spot, who, thing, on), 0.0)
        return 30.0 * cramped_m + 12.0 * apart_m(spot, at) + apart_m(spot, here)

    return min(map(out, ways_deg), key=cost)


def is_in_front(ground: Ground, target: str, spot: Floats) -> bool:
    """Whether the target can face this spot, as one who sits may not."""
    if target not in ground.seats:
        return True
    way_deg = heading_to(ground.places[target], spot)
    return abs(turn_deg(ground.heading_of(ground.seats[target]), way_deg)) < _IN_FRONT_DEG


def can_reel(ground: Ground, who: str, target: str, stand: Floats, far_m: float) -> bool:
    """Whether one who is shoved from here has this much free floor to stagger over."""
    start = ground.places[target]
    way = line(start + ELBOW_ROOM_M * way_to(stand, start), start + far_m * way_to(stand, start))
    return ground.room_m(way, who, target) >= ELBOW_ROOM_M


def in_the_clear(ground: Ground, who: str, target: Target, ball: str) -> Floats | None:
    """Where to step, to send a ball past what is in its way. None if it need not, or cannot."""
    stand, aim = ground.places[who], ground.place_of(target)
    over_m = _THROWN_OVER_M if ground.file.props[ball].kind == "ball" else 0.0

    def room_m(place: Floats) -> float:
        return ground.room_m(line(place, aim), who, target, over_m=over_m)

    if room_m(stand) >= _BALLS_WAY_M:
        return None
    free = (p for p in _near(stand, aim, 90.0) if ground.room_m(p, who) >= ELBOW_ROOM_M)
    clear = (p for p in free if room_m(p) >= _BALLS_WAY_M + 0.1 and apart_m(p, aim) > 1.5)
    return next(clear, None)


def _near(spot: Floats, towards: Floats, off_deg: float = 0.0) -> Iterator[Floats]:
    """Places round a spot: the nearest first, and of those the ones this far from a direction."""
    order = sorted(_ROUND_DEG, key=lambda each: abs(abs(each) - off_deg))
    for far_m in _ASIDE_M:
        for each in order:
            yield spot + far_m * way_of(heading_to(spot, towards) + each)
