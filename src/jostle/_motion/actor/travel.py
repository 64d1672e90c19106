"""Where the centre of mass goes: where the actor means to, plus what pushes have given it.

A push changes its velocity in about a tenth of a second. The body then topples over its feet until
a step catches it, and from there the steps brake it. That order, and how far it travels, follow
the real pushes of Yue et al. (CVPR 2024). The rates are ours.
"""

import math

import numpy as np

from jostle._core.compiled import routine
from jostle._core.vec import Record, fade
from jostle._motion.actor.figure import at_most, clamp, follow, share_of, way, wrapped

STAND, GO_TO, GO_ALONG = range(3)
CONTACT_S = 0.12

TRAVEL = np.dtype(
    [
        # Orders.
        ("mode", "i8"),
        ("goal", "c16"),  # a place to go to, or a velocity to go along with
        ("speed", "f8"),
        ("faces", "u1"),
        ("facing", "f8"),  # radians
        # State.
        ("place", "c16"),
        ("drive", "c16"),  # the velocity that is its own
        ("urge", "c16"),  # and that one's acceleration
        ("wanted", "c16"),
        ("last_goal", "c16"),
        ("goal_velocity", "c16"),
        ("shove", "c16"),  # the velocity that it was given
        ("braking", "c16"),  # and that one's acceleration
        ("pending", "c16"),  # what a hand that is still on it has yet to give
        ("pending_s", "f8"),
        ("pushed_s", "f8"),  # since the last push began
        ("toppled", "c16"),  # how far it has been carried, with no step to catch it
        ("is_caught", "u1"),
        ("is_lost", "u1"),  # steps cannot catch it: from the push on, until it is all but braked
        ("most_shove", "f8"),
        ("is_stepping_aside", "u1"),
        ("heading", "f8", 2),
        ("aim", "f8"),  # the heading that it turns to
    ],
    align=True,
)

_SHORT_WAY_M = 0.7  # which is side-stepped
_ARRIVED_M = 0.03
_TOPPLING_S2, _SUPPORT_M, _ANKLE_M_S2 = 7.0, 0.09, 0.8
_MOST_CAUGHT_M_S = 3.1  # between levels 5 and 6
_MOST_TWIST = math.radians(55.0)  # of the hips over the feet


@routine
def velocity_of(t: Record) -> complex:
    return t.drive + t.shove  # type: ignore[no-any-return]


@routine
def upset(t: Record) -> float:
    """The speed that it was given and has not yet braked, counting what is still to come."""
    return abs(t.shove + t.pending)  # type: ignore[no-any-return]


@routine
def place_in(t: Record, ahead_s: float) -> complex:
    """Where it expects to be."""
    change = at_most(t.urge * 0.8 * ahead_s, abs(t.wanted - t.drive) + 0.3 * abs(t.drive))
    own = (t.drive + 0.5 * change) * ahead_s
    if t.mode == GO_TO and upset(t) < 0.2:
        own = at_most(own, abs(t.goal + t.goal_velocity * ahead_s - t.place))
    shove = t.shove + t.pending
    braked_s = ahead_s * (1.0 if t.is_caught else 0.3)
    lost = at_most(shove, _brake(t) * braked_s)
    return t.place + own + shove * ahead_s - 0.5 * lost * braked_s  # type: ignore[no-any-return]


@routine
def _brake(t: Record) -> float:
    """Metres a second, each second. Nobody runs far backwards or sideways."""
    speed = abs(t.shove)
    forward = max((t.shove * way(-t.heading[0])).real, 0.0) / (speed + 1e-9)
    return 2.3 + 0.35 * speed - 0.7 * forward  # type: ignore[no-any-return]


@routine
def _wanted(t: Record, dt_s: float) -> complex:
    if t.mode != GO_TO:
        t.last_goal, t.goal_velocity = complex(math.inf, 0.0), 0j
        return t.goal if t.mode == GO_ALONG else 0j  # type: ignore[no-any-return]
    moved, gap = t.goal - t.last_goal, t.goal - t.place
    if abs(moved) < 10.0 * dt_s:  # any faster is another goal
        t.goal_velocity += (moved * (1.0 / dt_s) - t.goal_velocity) * share_of(dt_s, 0.3)
    else:
        t.goal_velocity, t.is_stepping_aside = 0j, abs(gap) < _SHORT_WAY_M
    t.last_goal, distance = t.goal, max(abs(gap) - 0.25 * abs(t.drive - t.goal_velocity), 0.0)
    t.is_stepping_aside &= abs(gap) < 1.5 * _SHORT_WAY_M
    if abs(gap) < _ARRIVED_M:
        t.is_stepping_aside = True
    closing = min(math.sqrt((1.2 + 0.9 * t.speed) * distance), distance / 0.3)
    if t.is_stepping_aside:
        closing = min(closing, 0.55)
    return at_most(t.goal_velocity + gap * (closing / (abs(gap) + 1e-9)), t.speed)


@routine
def _is_too_much(t: Record) -> bool:
    """Legs that are already busy have less to spare, unless the push only slows them."""
    shove = t.shove + t.pending
    along = shove * (1.0 / (abs(shove) + 1e-9))
    busy = abs(t.drive) + min((t.drive * along.conjugate()).real, 0.0)
    forward = max((along * way(-t.heading[0])).real, 0.0)
    return abs(shove) + 0.22 * busy > _MOST_CAUGHT_M_S + 0.25 * forward  # type: ignore[no-any-return]


@routine
def _stagger(t: Record, dt_s: float) -> None:
    t.pushed_s += dt_s
    t.is_lost &= upset(t) > 0.5
    if t.pending_s > 0.0:
        t.is_lost |= _is_too_much(t)
        given = t.pending * min(dt_s / t.pending_s, 1.0)
        t.shove, t.pending, t.pending_s = t.shove + given, t.pending - given, t.pending_s - dt_s
        t.most_shove, t.braking = 1.2 * upset(t) + 0.2, 0j
    elif abs(t.shove) > 1e-4:
        speed = abs(t.shove)
        change = -min(_brake(t), speed / 0.18)
        if not t.is_caught:
            change = _TOPPLING_S2 * max(abs(t.toppled) - _SUPPORT_M, 0.0) - _ANKLE_M_S2
            change = clamp(change, -speed / 0.18, (t.most_shove - speed) / 0.15)
        t.braking += (t.shove * (change / speed) - t.braking) * share_of(dt_s, 0.04)
        t.shove += t.braking * dt_s
    else:
        t.shove, t.braking, t.toppled, t.is_caught = 0j, 0j, 0j, True
    if not t.is_caught:
        t.toppled += t.shove * dt_s


@routine
def _turn(t: Record, wanted: complex, feet_heading: float, dt_s: float) -> None:
    heading, velocity = t.heading[0], velocity_of(t) + t.pending
    is_going = abs(wanted) > 0.25 and not (t.mode == GO_TO and t.is_stepping_aside)
    local = velocity * way(-heading)
    if upset(t) > 0.9:
        # Nobody runs sideways: it turns along its path, forwards or backwards.
        off = math.atan2(local.imag, local.real)
        off = off if abs(off) < 2.0 else wrapped(off + math.pi)
        t.aim = heading + off * fade(abs(local.imag), 1.8, 0.7)
    elif upset(t) > 0.35:
        t.aim = heading + 0.1 * t.heading[1]
    elif t.faces and not (is_going and (t.mode == GO_TO and abs(t.goal - t.place) > _SHORT_WAY_M)):
        t.aim = heading + wrapped(t.facing - heading)
    elif is_going:
        t.aim = heading + wrapped(math.atan2(wanted.imag, wanted.real) - heading)
    goal = clamp(t.aim, feet_heading - _MOST_TWIST * 1.5, feet_heading + _MOST_TWIST * 1.5)
    follow(t.heading, clamp(goal, heading - 1.1, heading + 1.1), 0.3, dt_s)


@routine
def travel(t: Record, feet_heading: float, dt_s: float) -> None:
    wanted = _wanted(t, dt_s)
    _turn(t, wanted, feet_heading, dt_s)
    # It goes slowly any way but forwards, and it minds its balance before its errand.
    local = wanted * way(-t.heading[0])
    local = complex(max(local.real, -1.1 if t.faces else -0.3), clamp(local.imag, -0.8, 0.8))
    calm = fade(upset(t), 0.6, 1.8)
    t.wanted = calm * local * way(t.heading[0])
    if t.mode == GO_TO and upset(t) > 0.3 and abs(t.drive) < 0.3:
        t.wanted = t.drive
    keenest = (1.5 + 0.7 * max(abs(wanted), abs(t.drive))) * (0.35 + 0.65 * calm)
    urge = at_most((t.wanted - t.drive) * (1.0 / 0.22), keenest)
    if t.pending_s <= 0.0:
        t.urge += (urge - t.urge) * share_of(dt_s, 0.07)
    before = velocity_of(t)
    t.drive += t.urge * dt_s
    _stagger(t, dt_s)
    t.place += 0.5 * (before + velocity_of(t)) * dt_s
