"""What pushes do to the centre of mass, and what stops it.

A push changes its velocity in about a tenth of a second. The body then topples over its feet until
a step catches it, and from there the steps brake it. That order, and how far it travels, follow
the real pushes of Yue et al. (CVPR 2024). The rates are ours.
"""

from jostle._core.compiled import routine
from jostle._core.vec import Record, fade
from jostle._motion.actor.figure import at_most, clamp, looked_up, share_of, way
from jostle._motion.actor.travel import (
    GIRTH_M,
    GO_TO,
    clear_of_walls,
    given_in,
    part_along,
    upset,
    velocity_of,
    way_left,
    way_to,
)

ARMS_LENGTH_M = 0.75
"""From its centre to a wall that its hands can take weight on."""

_JOLTS_M_S, _GAINS_M_S = (0.2, 0.63, 1.2, 1.8, 2.8), (0.3, 0.5, 0.48, 0.33, 0.1)
"""The most that toppling adds to the speed of one who stood."""
_TOPPLING_S2, _SUPPORT_M = 9.0, 0.03
_SWAYED_M_S, _SWAYED_BRACED_M_S = 0.22, 0.75  # the most that needs no step
_MOST_CAUGHT_M_S = 3.1  # between levels 5 and 6
_GRIP = 0.6  # of a hand on a wall
_LATEST_CATCH_S, _SETTLING_S = 1.0, 0.16


@routine
def _braced(t: Record, shove: complex) -> float:
    """From 0 to 1 for a push that comes from where it expects one."""
    return max(-part_along(t.braced, way_to(shove)), 0.0)


@routine
def _brake(t: Record, shove: complex) -> float:
    """Metres a second, each second. Nobody runs far backwards or sideways."""
    forward = max(part_along(way_to(shove), way(t.heading[0])), 0.0)
    return 2.6 - 0.55 * forward + 2.2 * _braced(t, shove)


@routine
def _gain(t: Record, speed: float, toppled_m: float, brake: float, is_caught: bool) -> float:
    """The rate at which the speed that it was given grows."""
    if is_caught:
        return -min(brake, speed / _SETTLING_S)
    toppling = _TOPPLING_S2 * (toppled_m - _SUPPORT_M)
    return clamp(toppling, -speed / _SETTLING_S, (t.most_shove - speed) / 0.08)


@routine
def place_in(t: Record, ahead_s: float, catch_s: float) -> complex:
    """Where it expects to be, given when a foot next lands."""
    change = at_most(t.urge * 0.8 * ahead_s, abs(t.wanted - t.drive) + 0.3 * abs(t.drive))
    own = (t.drive + 0.5 * change) * ahead_s
    if t.mode == GO_TO and upset(t) < 0.2:
        own = at_most(own, abs(way_left(t) + t.goal_velocity * ahead_s) + 0.1 * abs(t.drive))
    shove, gone_m = t.shove + t.pending, 0.0
    if t.is_swaying:
        own -= t.toppled
    elif shove != 0j:
        speed, brake, dt_s = abs(shove), _brake(t, shove), ahead_s / 8.0
        for k in range(8):
            caught = 1.0 if t.is_caught else clamp(k + 1.0 - catch_s / (dt_s + 1e-9), 0.0, 1.0)
            toppled_m = abs(t.toppled) + gone_m
            gain = caught * _gain(t, speed, toppled_m, brake, True)
            gain += (1.0 - caught) * _gain(t, speed, toppled_m, brake, False)
            gone_m, speed = gone_m + (speed + 0.5 * gain * dt_s) * dt_s, speed + gain * dt_s
        own += gone_m * way_to(shove) - 0.5 * t.pending * min(t.pending_s, ahead_s)
    return clear_of_walls(t, t.place + own, GIRTH_M)


@routine
def _size_up(t: Record) -> None:
    """Whether a push needs no step, or is more than steps can catch."""
    shove = t.shove + t.pending
    along, braced = way_to(shove), _braced(t, shove)
    local = along * way(-t.heading[0])
    t.jolt = abs(shove)
    most_swayed = _SWAYED_M_S + (_SWAYED_BRACED_M_S - _SWAYED_M_S) * braced
    t.is_swaying = abs(shove + 3.0 * t.toppled) < most_swayed and abs(t.drive) < 0.2
    # One who is on the move has a step under way, and feet side by side resist a push along them.
    topples = (1.0 - braced) * (1.0 - 0.6 * local.imag**2) * (1.0 - 0.8 * min(abs(t.drive), 1.0))
    t.most_shove = t.jolt + topples * looked_up(t.jolt, _JOLTS_M_S, _GAINS_M_S)
    # Legs that are already busy have less to spare, unless the push only slows them.
    busy = abs(t.drive) + min(part_along(t.drive, along), 0.0)
    most_caught = _MOST_CAUGHT_M_S + 0.25 * max(local.real, 0.0) + braced
    t.is_lost |= t.jolt + 0.22 * busy > t.sturdy * most_caught


@routine
def _recover(t: Record, dt_s: float) -> None:
    speed = abs(t.shove)
    if t.is_swaying:
        rate = 2.4 + 1.6 * abs(t.braced)
        change = -rate * (rate * t.toppled + 2.0 * t.shove)
        t.is_swaying = speed + abs(t.toppled) > 0.01 and abs(t.drive) < 0.2
        t.is_caught = not t.is_swaying
    else:
        t.is_caught |= t.pushed_s > _LATEST_CATCH_S
        is_braking = t.is_caught or _braced(t, t.shove) > 0.5
        toppled_m = part_along(t.toppled, way_to(t.shove))
        change = way_to(t.shove) * _gain(t, speed, toppled_m, _brake(t, t.shove), is_braking)
    t.braking += (change - t.braking) * share_of(dt_s, 0.04) * fade(t.pushed_s, 0.18, 0.13)
    t.shove += t.braking * dt_s
    if t.is_caught and speed < 1e-3:
        t.shove, t.braking = 0j, 0j


@routine
def _meet_walls(t: Record, dt_s: float) -> None:
    """Within an arm's length of one, it loses what it must to stop in time."""
    t.stopped = 0j
    for k in range(2):
        out = t.wall[k]
        closing = -part_along(velocity_of(t), out)
        room = part_along(t.place - t.wall_at[k], out) - GIRTH_M
        if closing > 0.0 and room < ARMS_LENGTH_M - GIRTH_M:
            needed = 0.6 * closing**2 / max(room, 1e-3)
            lost = closing if room < closing * dt_s else min(needed * dt_s, closing)
            lost *= 1.0 if room < 0.05 else fade(needed, 2.0, 1.0)
            given = clamp(-part_along(t.shove, out), 0.0, lost)
            t.shove, t.drive = t.shove + given * out, t.drive + (lost - given) * out
            t.shove -= at_most(t.shove - out * part_along(t.shove, out), _GRIP * given)
            t.stopped += lost * out
            t.is_caught |= given > 0.0 and not t.is_swaying


@routine
def move(t: Record, dt_s: float) -> None:
    before = velocity_of(t)
    t.braced += (t.threat - t.braced) * share_of(dt_s, 0.15 if t.threat != 0j else 0.4)
    t.pushed_s += dt_s
    t.is_lost &= upset(t) > 0.5
    t.drive += t.urge * dt_s
    if t.pending_s > 0.0:
        _size_up(t)
        given = given_in(t, dt_s)
        t.shove, t.pending, t.pending_s = t.shove + given, t.pending - given, t.pending_s - dt_s
        t.braking = 0j
    elif t.shove != 0j or not t.is_caught:
        _recover(t, dt_s)
    _meet_walls(t, dt_s)
    t.toppled = 0j if t.is_caught else t.toppled + t.shove * dt_s
    t.place += 0.5 * (before + velocity_of(t)) * dt_s
