"""What of the set is in an actor's way, and the hands that it puts out when it staggers there.

An obstacle is told to `travel` as an upright plane. Only props that never move count, since one
that moves may be in the actor's own hands.
"""

import math
from collections.abc import Callable

import numpy as np

from jostle._body.hand_shapes import SHAPES
from jostle._body.parts import Part, skin_of
from jostle._core.character import humanoid_of
from jostle._core.compiled import bound, realtime, routine
from jostle._core.skeleton import forward_kinematics
from jostle._core.solid_queries import nearest_solid, solid_under
from jostle._core.solids import Solids
from jostle._core.vec import UP, Record, Vec, add, along, fade, put, scale, vec
from jostle._motion.actor.activity import Activity
from jostle._motion.actor.figure import lesser, way
from jostle._motion.actor.layer import Cast, Order
from jostle._motion.actor.stagger import ARMS_LENGTH_M, place_in
from jostle._motion.actor.stepping import leftward
from jostle._motion.actor.travel import GIRTH_M, part_along, upset, velocity_of, way_to

FENDING = np.dtype(
    [
        ("size", "f8"),  # `Cast.size`
        ("bulk", "f8"),  # how much more room than the figure its character needs
        ("bulks", "f8", 2),  # that, for its trunk and for its head
        ("head", "f8", 2),  # the heights of its underside and its middle
        ("is_off", "u1"),  # an order: it means to go in among the furniture, to sit
        ("ground", "f8"),
        ("held_s", "f8", 2),  # how much longer each hand stays
        ("at", "f8", (2, 3)),
        ("way", "f8", (2, 3)),
        ("is_behind", "u1", 2),  # where no wrist can lay a palm flat
    ],
    align=True,
)

_PROBES_M = (0.55, 0.8, 1.1, 1.45)
_STEPPED_ONTO_M = 0.35  # anything lower is ground
_UPRIGHT = 0.8  # the level part of the way out of an obstacle; a flight of stairs has less
_NEAR_M, _SEEN_M, _SEAT_M = 0.12, 1.2, 1.2
_CHEST_M, _HIPS_M, _FIGURE_RADIUS_M = 1.3, 0.92, 0.21
_SPREAD = 1 + list(SHAPES).index("spread")


@routine
def _nearest(s: Record, solids: Solids, placed: Record, at: Vec, reach: float) -> tuple[float, Vec]:
    """`nearest_solid` in the figure's metres, with heights from the ground that it is on."""
    point = scale(along(at, UP, s.ground), s.size)
    gap, out, _ = nearest_solid(solids, placed, point, reach * s.size)
    return gap / s.size, out


@routine
def _obstacle(
    s: Record, solids: Solids, placed: Record, place: complex
) -> tuple[float, complex, float]:
    """For a body at a place: the level gap, the way out or 0, and how far it can surely go."""
    least, found, free = math.inf, 0j, math.inf
    for height in _PROBES_M:
        gap, (x, y, z) = _nearest(s, solids, placed, (place.imag, height, place.real), _SEEN_M)
        level, free = math.hypot(x, z), min(free, gap)
        if level > _UPRIGHT and height - gap * y > _STEPPED_ONTO_M and gap * level < least:
            least, found = gap * level, complex(z, x) * (1.0 / level)
    return least, found, free


@routine
def _tell(s: Record, t: Record, k: int, surface: complex, out: complex) -> None:
    """One that it is already too near only keeps it from coming nearer."""
    room = part_along(t.place - surface, out) - GIRTH_M
    t.wall[k], t.wall_at[k] = out, surface + out * min(s.bulk, room)


@routine
def _look_along(s: Record, t: Record, solids: Solids, placed: Record, velocity: complex) -> None:
    """For the first obstacle on this course, once it has been turned by the one beside it."""
    velocity += t.wall[0] * max(-part_along(velocity, t.wall[0]), 0.0)
    course, gone, girth = way_to(velocity), 0.1, GIRTH_M + s.bulk
    while t.wall[1] == 0j and abs(velocity) > 0.05 and gone < 0.6 + 0.7 * abs(velocity):
        place = t.place + gone * course
        gap, out, free = _obstacle(s, solids, placed, place)
        if gap < girth and part_along(out, course) < -0.1:
            _tell(s, t, 1, place - gap * out, out)
        gone += max(free - girth, 0.12)


@routine
def _hold_for(s: Record, t: Record, solids: Solids, placed: Record, side: int, k: int) -> None:
    """Find a place for a hand on an obstacle: its top if that is low, or else its face."""
    out, ahead = t.wall[k], way(t.heading[0])
    facing, own = -part_along(out, ahead), 1j * leftward(side) * ahead
    if part_along(own, out) > 0.6:
        return
    spot = place_in(t, 0.3, 0.0) + own * (0.26 if facing > -0.5 else 0.32) + 0.1 * ahead
    spot -= out * (part_along(spot - t.wall_at[k], out) + s.bulk)
    over = spot - 0.09 * out
    point = scale((over.imag, s.ground + _CHEST_M, over.real), s.size)
    drop, normal, top = solid_under(solids, placed, point, 0.65 * s.size)
    at = (over.imag, _CHEST_M - drop / s.size, over.real)
    if top < 0:
        spot += 0.1 * out
        at = (spot.imag, _CHEST_M if facing > -0.5 else _HIPS_M, spot.real)
        gap, normal = _nearest(s, solids, placed, at, 0.3)
        if gap >= 0.29:
            return
        at = along(at, normal, -gap)
    s.is_behind[side] = facing <= -0.5
    put(s.at, side, along(at, normal, 0.05 * s.is_behind[side]))
    put(s.way, side, scale(normal, -1.0))
    s.held_s[side] = 0.6


@routine
def _fend(f: Record, t: Record, s: Record, solids: Solids, placed: Record) -> complex:
    """It says which way the trunk should lean over its hands, and how much."""
    lean = 0j
    for side in range(2):
        for k in range(2):
            closing = -part_along(t.shove + t.pending, t.wall[k])
            gap = part_along(t.place - t.wall_at[k], t.wall[k])
            is_free = s.held_s[side] <= 0.0 or gap > ARMS_LENGTH_M
            if not (is_free and closing > 0.5 and gap < ARMS_LENGTH_M + 0.22 * closing):
                continue
            # There is no need of a hand where its steps stop it short.
            if part_along(place_in(t, 1.0, 0.2) - t.wall_at[k], t.wall[k]) < GIRTH_M + 0.15:
                _hold_for(s, t, solids, placed, side, k)
        gap = complex(s.at[side, 2], s.at[side, 0]) - t.place
        is_left = abs(gap) > ARMS_LENGTH_M + s.bulk and part_along(velocity_of(t), gap) < 0.1
        if is_left or part_along(gap, 1j * leftward(side) * way(t.heading[0])) < 0.0:
            s.held_s[side] = 0.0
        if s.held_s[side] > 0.0:
            s.held_s[side] -= f.dt_s * (upset(t) < 0.3)
            palm = f.palms[side]
            palm.share, palm.ease_s, palm.shape = 1.0, 0.22 + 0.13 * s.is_behind[side], _SPREAD
            palm.stoops = s.way[side, 1] < -0.5
            # Until it is near, the hand only goes that way, or the elbow would snap straight.
            most = (0.4 if s.is_behind[side] else 0.48 if palm.stoops else 0.58) + s.bulk
            beyond = way_to(gap) * -lesser(most - abs(gap), 0.0, 0.08)
            rise = 0.6 * min(abs(beyond), 0.5) * palm.stoops
            put(palm.at, 0, add(vec(s.at, side), (-beyond.imag, rise, -beyond.real)))
            put(palm.way, 0, scale(vec(s.way, side), 1.0 - s.is_behind[side]))
            lean += 0.5 * palm.stoops * way_to(gap) * fade(s.at[side, 1], 0.6, 1.1)
    return lean


@realtime
def look_round(
    figures: Record, gaits: Record, states: Record, solids: Solids, placed: Record
) -> None:
    f, t, s = figures[0], gaits[0].travel, states[0]
    point = scale((t.place.imag, s.ground + _STEPPED_ONTO_M, t.place.real), s.size)
    drop, _, under = solid_under(solids, placed, point, 2.0 * s.size)
    s.ground = (point[1] - drop) / s.size if under >= 0 else 0.0
    t.wall[0] = t.wall[1] = gaits[0].carriage.prop = 0j
    if s.is_off:
        return
    # A large head passes over a table.
    at, far = (t.place.imag, s.head[1], t.place.real), GIRTH_M + s.bulks[1] + _SEEN_M
    gap, up = _nearest(s, solids, placed, at, far)
    s.bulk = s.bulks[1 if gap < far and s.head[1] - gap * up[1] > s.head[0] else 0]
    gap, out, _ = _obstacle(s, solids, placed, t.place)
    if gap < GIRTH_M + s.bulk + _NEAR_M:
        _tell(s, t, 0, t.place - gap * out, out)
    _look_along(s, t, solids, placed, velocity_of(t) + t.pending)
    _look_along(s, t, solids, placed, t.errand)
    if f.state:
        s.held_s[0], s.held_s[1] = 0.0, 0.0
    else:
        gaits[0].carriage.prop = _fend(f, t, s, solids, placed)


def _bulks_of(cast: Cast) -> tuple[list[float], list[float]]:
    """A belly or a large head keeps it further off. Gives `bulks` and `head`."""
    body = cast.character
    humanoid, skin = humanoid_of(body), skin_of(body)
    tpose = forward_kinematics(body.skeleton, humanoid.tpose)
    hips = tpose.translations[humanoid.roles["hips"]] * (1.0, 0.0, 1.0)
    points = (skin.posed(tpose) - hips) / cast.size
    radii = np.hypot(points[:, 0], points[:, 2]) - _FIGURE_RADIUS_M
    bulks = [float(radii[skin.parts <= part].max(initial=0.0)) for part in (Part.TORSO, Part.HEAD)]
    top = humanoid.height_m / cast.size
    chin = float(points[skin.parts == Part.HEAD, 1].min(initial=top))
    return bulks, [chin, 0.5 * (chin + top)]


class Fending:
    """The layer that keeps it out of its set."""

    def __init__(self, cast: Cast) -> None:
        self._cast, self._states = cast, np.zeros(1, FENDING)
        self._state, self._travel = self._states[0], cast.gait[0]["travel"]
        self.steps: dict[Order, Callable[[], object]] = {}
        if cast.props:
            self._state["size"] = cast.size
            self._state["bulks"], self._state["head"] = _bulks_of(cast)
            self._bind()

    def give(self, activity: Activity) -> bool:
        if not self.steps:
            return False
        cast, seat = self._cast, activity.sit_on
        gap = math.inf if seat is None else abs(cast.on_floor(seat) - self._travel["place"])
        self._state["is_off"] = gap < _SEAT_M
        if is_new := cast.rig.set.scenery is not self._scenery:
            self._bind()
        return is_new

    def _bind(self) -> None:
        cast = self._cast
        self._scenery = scenery = cast.rig.set.scenery
        given = cast.figure, cast.gait, self._states, scenery.solids, scenery.placed[:1]
        self.steps = {Order.CHANNELS: bound(look_round, *given)}
