"""Where the centre of mass means to go, and which way the hips turn. `stagger` adds the pushes."""

import math

import numpy as np

from jostle._core.compiled import routine
from jostle._core.vec import Record, fade
from jostle._motion.actor.figure import at_most, clamp, follow, share_of, way, wrapped

STAND, GO_TO, GO_ALONG = range(3)
CONTACT_S = 0.12
"""How long a push takes to give its impulse."""
GIRTH_M = 0.28
"""How near a wall its centre comes."""

TRAVEL = np.dtype(
    [
        # Orders.
        ("mode", "i8"),
        ("goal", "c16"),  # a place to go to, or a velocity to go along with
        ("short", "f8"),  # how far from that place it stops
        ("speed", "f8"),
        ("faces", "u1"),
        ("facing", "f8"),  # radians
        ("threat", "c16"),  # the way to a push that it braces for, or 0
        ("wall", "c16", 2),  # the way out of an obstacle beside it and of one ahead, or 0
        ("wall_at", "c16", 2),
        ("sturdy", "f8"),  # how much more than the figure its character can catch, on high feet
        # State.
        ("place", "c16"),
        ("hips", "c16"),  # where the pelvis is from there
        ("drive", "c16"),  # the velocity that is its own
        ("urge", "c16"),  # and that one's acceleration
        ("errand", "c16"),  # the velocity that its orders call for
        ("wanted", "c16"),  # and what it can have of that
        ("last_goal", "c16"),
        ("goal_velocity", "c16"),
        ("shove", "c16"),  # the velocity that it was given
        ("braking", "c16"),  # and that one's acceleration
        ("pending", "c16"),  # what a hand that is still on it has yet to give
        ("pending_s", "f8"),
        ("pushed_s", "f8"),  # since the last push began
        ("jolt", "f8"),  # the speed that the last push left it with
        ("toppled", "c16"),  # how far it has been carried, with no step to catch it
        ("is_caught", "u1"),
        ("is_swaying", "u1"),  # its ankles are enough
        ("is_lost", "u1"),  # steps cannot catch it: from the push on, until it is all but braked
        ("most_shove", "f8"),
        ("braced", "c16"),  # follows `threat`
        ("stopped", "c16"),  # the velocity that an obstacle has just given it
        ("is_stepping_aside", "u1"),
        ("heading", "f8", 2),
        ("aim", "f8"),  # the heading that it turns to
        ("wish", "f8"),  # and the one that it would, were it not moving so fast
    ],
    align=True,
)

_SHORT_WAY_M = 0.7  # which is side-stepped
_ARRIVED_M = 0.03
_ASIDE_M_S, _BACK_M_S = 0.8, 2.0  # the fastest that it chooses to go so
_MOST_TWIST = math.radians(70.0)  # of the hips over the feet


@routine
def velocity_of(t: Record) -> complex:
    return t.drive + t.shove  # type: ignore[no-any-return]


@routine
def upset(t: Record) -> float:
    """The speed that it was given and has not yet braked, counting what is still to come."""
    return abs(t.shove + t.pending)  # type: ignore[no-any-return]


@routine
def given_in(t: Record, dt_s: float) -> complex:
    """What a step takes of a `pending` push."""
    return t.pending * min(dt_s / t.pending_s, 1.0) if t.pending_s > 0.0 else 0j


@routine
def part_along(value: complex, direction: complex) -> float:
    return value.real * direction.real + value.imag * direction.imag


@routine
def way_to(value: complex) -> complex:
    return value * (1.0 / (abs(value) + 1e-9))


@routine
def clear_of_walls(t: Record, place: complex, margin_m: float) -> complex:
    for k in range(2):
        place += t.wall[k] * max(margin_m - part_along(place - t.wall_at[k], t.wall[k]), 0.0)
    return place


@routine
def way_left(t: Record) -> complex:
    """To where it will stop."""
    gap = t.goal - t.place
    return gap - at_most(gap, t.short)  # type: ignore[no-any-return]


@routine
def watch_goal(t: Record, frame_s: float) -> None:
    """Once a frame, since that is how often a goal moves."""
    moved = t.goal - t.last_goal
    if t.mode != GO_TO:
        t.last_goal, t.goal_velocity = complex(math.inf, 0.0), 0j
        return
    if abs(moved) < 10.0 * frame_s:  # any faster is another goal
        t.goal_velocity += (moved * (1.0 / frame_s) - t.goal_velocity) * share_of(frame_s, 0.3)
    else:
        t.goal_velocity, t.is_stepping_aside = 0j, abs(way_left(t)) < _SHORT_WAY_M
    t.last_goal = t.goal


@routine
def _wanted(t: Record) -> complex:
    if t.mode != GO_TO:
        return t.goal if t.mode == GO_ALONG else 0j
    gap, along = way_left(t), t.goal_velocity
    if t.short > 0.0:
        # It keeps up with one who leaves, and waits for one who comes.
        towards, near = way_to(t.goal - t.place), abs(t.goal - t.place) / t.short
        along = towards * max(part_along(along, towards), 0.0) * fade(near, 1.0, 0.7)
    t.is_stepping_aside |= abs(gap) < _ARRIVED_M or (t.is_swaying and abs(gap) < _SHORT_WAY_M)
    t.is_stepping_aside &= abs(gap) < 1.5 * _SHORT_WAY_M and abs(along) < 0.45
    distance = max(abs(gap) - 0.2 * abs(t.drive - along), 0.0)
    closing = min(math.sqrt((1.2 + 0.9 * t.speed) * distance), distance / 0.2)
    if t.is_stepping_aside:
        closing = min(closing, 0.55)
    return at_most(along + closing * way_to(gap), t.speed)


@routine
def _along_path(aim: float, heading: float, velocity: complex) -> float:
    """The nearest aim at which this velocity is not too much sideways: nobody runs so. The
    heading decides between going forwards and backwards."""
    local = velocity * way(-heading)
    off, slack = math.atan2(local.imag, local.real), math.asin(min(_ASIDE_M_S / abs(local), 1.0))
    path = heading + (off if abs(off) < 2.0 else wrapped(off + math.pi))
    return clamp(aim, path - slack, path + slack)


@routine
def _turn(t: Record, wanted: complex, feet_heading: float, dt_s: float) -> None:
    heading, velocity = t.heading[0], velocity_of(t) + t.pending
    is_going = abs(wanted) > 0.25 and not (t.mode == GO_TO and t.is_stepping_aside)
    is_far = t.mode == GO_TO and abs(way_left(t)) + abs(t.goal_velocity) > _SHORT_WAY_M
    if upset(t) > 0.5 and abs(t.drive) < 0.3:
        t.wish = t.aim
    elif t.faces and not (is_going and is_far):
        t.wish = heading + wrapped(t.facing - heading)
    elif is_going:
        t.wish = heading + wrapped(math.atan2(wanted.imag, wanted.real) - heading)
    else:
        t.wish = t.aim
    is_strafing = t.mode == GO_ALONG and t.faces and abs((wanted * way(-t.wish)).imag) > _ASIDE_M_S
    t.aim = _along_path(t.wish, t.wish, wanted) if is_strafing else t.wish
    if abs(velocity) > _ASIDE_M_S and not t.is_swaying:
        t.aim = _along_path(t.aim, heading, velocity)
    goal = clamp(t.aim, feet_heading - _MOST_TWIST, feet_heading + _MOST_TWIST)
    lag_s = 0.3 - 0.12 * fade(upset(t), 2.0, 0.7)
    follow(t.heading, clamp(goal, heading - 1.1, heading + 1.1), lag_s, dt_s)


@routine
def travel(t: Record, feet_heading: float, dt_s: float) -> None:
    """Turn, and choose its own acceleration."""
    wanted = t.errand = _wanted(t)
    _turn(t, wanted, feet_heading, dt_s)
    # It goes slowly any way but forwards, and it minds its balance before its errand.
    local = wanted * way(-t.heading[0])
    most_back = _BACK_M_S if t.faces else 0.55 if t.is_stepping_aside else 0.3
    share = min(1.1 * _ASIDE_M_S / (abs(local.imag) + 1e-9), most_back / max(-local.real, 1e-9))
    if not t.faces and local.real > 0.0:
        share = max(share, 0.8 * local.real / abs(local))  # a bend is run through
    calm = fade(upset(t), 0.6, 2.4)
    t.wanted = calm * min(share, 1.0) * wanted
    if t.mode == GO_TO and (upset(t) > 0.3 or t.is_swaying) and abs(t.drive) < 0.3:
        t.wanted = 0j if upset(t) > 0.3 or t.is_stepping_aside else t.wanted
    for k in range(2):
        room = max(part_along(t.place - t.wall_at[k], t.wall[k]) - GIRTH_M - 0.02, 0.0)
        room = max(room - 0.25 * max(-part_along(t.drive, t.wall[k]), 0.0), 0.0)
        most = min(math.sqrt(4.0 * room), room / 0.3)
        t.wanted += t.wall[k] * max(-part_along(t.wanted, t.wall[k]) - most, 0.0)
    if abs(t.wanted) < 0.25 * abs(wanted) and abs(t.wall[0]) > 0.0:
        t.wanted *= fade(abs(t.wanted), 0.25 * abs(wanted), 0.15 * abs(wanted))  # no creeping
    keenest = (1.5 + 0.7 * max(abs(wanted), abs(t.drive))) * (0.25 + 0.75 * calm)
    urge = at_most((t.wanted - t.drive) * (1.0 / 0.22), keenest)
    # Nobody answers a push while it lasts.
    if t.pushed_s > CONTACT_S + 0.03:
        t.urge += (urge - t.urge) * share_of(dt_s, 0.07)
    else:
        t.urge -= t.urge * share_of(dt_s, 0.02)
