"""Where a walk should end: a place that is free, and from which the next thing can be done."""

from collections.abc import Callable, Iterator

from jostle._apps.stage.pathfinding import ELBOW_ROOM_M, line
from jostle._apps.stage.places import apart_m, heading_to, way_to
from jostle._apps.stage.script import Target
from jostle._apps.stage.world_state import Ground
from jostle._core.arrays import Floats
from jostle._core.directions import way_of

_SQUEEZE_M = 0.2  # the room that will do at a place which the scene itself names
_ROUND_DEG = sorted(range(-160, 181, 20), key=abs)
_ASIDE_M = (0.4, 0.8, 1.2, 1.6, 2.0)
_BALLS_WAY_M = 0.15
_THROWN_OVER_M = 1.2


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
    sides = [aim + gap_m * way_of(towards_deg + turn_deg) for turn_deg in _ROUND_DEG]
    rooms_m = [min(ground.room_m(side, who, target), ELBOW_ROOM_M) for side in sides]
    free = [side for side, room_m in zip(sides, rooms_m, strict=True) if room_m == max(rooms_m)]
    return next(filter(suits, free), free[0])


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


def _near(spot: Floats, towards: Floats, turn_deg: float = 0.0) -> Iterator[Floats]:
    """Places round a spot: the nearest first, and of those the ones this far from a direction."""
    order = sorted(_ROUND_DEG, key=lambda each: abs(abs(each) - turn_deg))
    for far_m in _ASIDE_M:
        for each in order:
            yield spot + far_m * way_of(heading_to(spot, towards) + each)
