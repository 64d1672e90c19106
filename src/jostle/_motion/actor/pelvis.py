"""A pelvis that keeps the centre of mass where `travel` has it, on legs that reach the floor."""

import math

from jostle._body.mass import DE_LEVA
from jostle._core.compiled import routine
from jostle._core.vec import Record, Vec, along, fade, length, put, sub
from jostle._motion.actor.figure import (
    HALF_HIPS_M,
    HIP_HEIGHT_M,
    HIPS_BEND,
    LEG_M,
    TIP,
    clamp,
    follow,
    in_space,
    lesser,
    share_of,
    way,
)
from jostle._motion.actor.stagger import place_in
from jostle._motion.actor.stepping import (
    ankle_of,
    headroom,
    landing_pitch,
    leftward,
    seconds_left,
    socket_of,
)
from jostle._motion.actor.travel import part_along, velocity_of
from jostle._motion.posture import ANGLES


def _at_joint(above: str, below: str) -> float:
    """The share of the body's mass that rides on the joint between two segments."""
    (upper, far), (lower, near) = DE_LEVA["male"][above], DE_LEVA["male"][below]
    return (upper * far + lower * (100.0 - near)) / 1e4


_KNEE, _ELBOW_MASS = _at_joint("thigh", "shank"), _at_joint("upper_arm", "forearm")
_ANKLE = _at_joint("shank", "foot") + 0.006 + 0.5 * _KNEE  # with the toes, and half of the knee
_WRIST = _at_joint("forearm", "hand") + 0.005
_UPPER_ARM_M, _FOREARM_M = 0.285 * (_ELBOW_MASS + _WRIST), 0.27 * _WRIST
_BENDS_M = (0.225, 0.15, 0.088, 0.009)
"""How far a radian of each bend moves the figure's centre of mass."""
_AT_REST_M = 0.007
_SWING, _SPREAD, _ELBOW = map(ANGLES.index, ("swing", "spread", "elbow"))
_STRAIGHT, _STRAIGHT_IN_STRIDE, _STRAIGHT_TO_LAND = 0.997, 0.994, 0.998
_DEEPEST_DIP_M, _JERKED_M_S = 0.085, 0.5
_YIELD_PER_S, _YIELDED = math.radians(330.0), math.radians(32.0)  # of a knee


@routine
def _mass_above(f: Record) -> complex:
    """How far the trunk and arms put the centre of mass from the pelvis, ahead and to the left."""
    offset, pitch, lean = 0j, 0.0, 0.0
    for k in range(len(_BENDS_M)):
        # Half of a gesture's tip is a real lean.
        own = math.radians(f.bends[k, 0] - (0.5 * f.channels[TIP] if k == HIPS_BEND else 0.0))
        aside, before = math.radians(f.bends[k, 2]), complex(math.sin(pitch), math.sin(lean))
        pitch, lean = pitch + own, lean + aside
        offset += _BENDS_M[k] * (complex(math.sin(pitch), math.sin(lean)) - before)
    pitch, lean = pitch - own, lean - aside
    for side in range(2):
        swing = math.radians(f.arms[side, _SWING]) - pitch
        spread = leftward(side) * math.radians(f.arms[side, _SPREAD]) - lean
        elbow = math.radians(f.arms[side, _ELBOW])
        offset += _UPPER_ARM_M * complex(math.sin(swing), math.sin(spread))
        offset += _FOREARM_M * complex(math.sin(swing + elbow), math.sin(spread) * math.cos(elbow))
    return offset


@routine
def knee_way(g: Record, side: int) -> complex:
    """Between its foot's way and the hips', and out of the other's way in a stagger."""
    splay = 0.15 * leftward(side) * g.carriage.alarm[0]
    return way(0.6 * g.steps.feet[side].yaw + 0.4 * g.travel.heading[0] + splay)


@routine
def _under(f: Record, g: Record, centre: complex, height: float) -> complex:
    """The pelvis's place, for a centre of mass over this one."""
    t, ahead = g.travel, way(g.travel.heading[0])
    rest: complex = centre - ahead * (_mass_above(f) - _AT_REST_M) * g.steps.stubby
    for side in range(2):
        x, y, z = within_reach(g, side, height)
        gap = complex(z, x) - socket_of(t, side, t.place + t.hips)
        span = abs(gap) ** 2 + (height - y) ** 2
        bulge = 0.5 * math.sqrt(0.003 - lesser(span - LEG_M**2, 0.0, 0.02))
        knee = knee_way(g, side)
        rest -= _ANKLE * complex(z, x) + _KNEE * bulge * knee * (height - y) / math.sqrt(
            span + 1e-6
        )
    return rest * (1.0 / (1.0 - 2.0 * _ANKLE))


@routine
def _dip_to_land(g: Record, tall: float) -> float:
    """How far the pelvis must come down for the next landing."""
    t, s = g.travel, g.steps
    foot, left_s = s.feet[s.next], seconds_left(s, s.next)
    then = place_in(t, left_s, left_s) + 0.5 * (s.trail + t.hips)
    y = ankle_of(s, s.next, landing_pitch(s, s.next))[1]
    ankle = foot.target + way(foot.target_yaw) * 0.0013 * landing_pitch(s, s.next)
    room = headroom(
        s, (ankle.imag, y - foot.lift, ankle.real), socket_of(t, s.next, then), _STRAIGHT_TO_LAND
    )
    if not s.feet[1 - s.next].is_up:
        socket, other = socket_of(t, 1 - s.next, then), s.feet[1 - s.next]
        pitch = s.roll * clamp(
            80.0 * part_along(socket - other.place, way(other.yaw)) + 8.0, 0.0, 45.0
        )
        behind = headroom(s, ankle_of(s, 1 - s.next, pitch), socket, _STRAIGHT_IN_STRIDE)
        room = min(room, behind + s.run)
    return clamp(tall - room, 0.0, _DEEPEST_DIP_M - 0.05 * s.shaken)


@routine
def _height_wanted(g: Record, sink: float, hike: float, dt_s: float) -> float:
    """A walker is lowest as a foot lands, and a runner half way through its stance."""
    t, s, c = g.travel, g.steps, g.carriage
    tall = HIP_HEIGHT_M - s.slack_m - 0.002 - 0.003 * c.going[0] - sink
    goal, phase = tall, s.phase + 0.045 / s.step_s
    if s.is_stepping:
        if s.feet[s.next].is_up:
            c.dips[1] += (_dip_to_land(g, tall) - c.dips[1]) * share_of(dt_s, 0.04)
        if phase > 0.5:
            c.dips[0] += (c.dips[1] - c.dips[0]) * share_of(dt_s, 0.02)
        # Quick steps leave no time to rise between them.
        stays = clamp((0.5 - s.step_s) / 0.4, 0.0, 0.6 - 0.5 * s.shaken) * min(c.dips[0], c.dips[1])
        goal -= stays + (c.dips[0] - stays) * math.cos(math.pi * phase) ** 2
        bounce = math.cos(math.tau * (phase - 0.5 * (1.0 + min(s.overlap, 0.0))))
        sunk = 0.036 + 0.046 * min(s.step_s / 0.375, 1.0) ** 2 * bounce
        running = tall - sunk * (1.0 - 0.6 * c.alarm[0]) / s.stubby
        goal += s.run * (
            lesser(running, goal + 0.004 + stays * math.sin(math.pi * phase) ** 2, 0.01) - goal
        )
    else:
        c.dips[0], c.dips[1] = 0.0, 0.0
    pelvis = t.place + t.hips + 0.045 * velocity_of(t)
    for side in range(2):
        foot = s.feet[side]
        if not foot.is_up:
            ankle = ankle_of(s, side, foot.pitch[0] + 0.045 * max(foot.pitch[1], 0.0))
            room = headroom(s, ankle, socket_of(t, side, pelvis), _STRAIGHT) - leftward(side) * hike
            goal = lesser(goal, room + 0.002, 0.004)
    return goal  # type: ignore[no-any-return]


@routine
def place_pelvis(f: Record, g: Record, shift: complex, sink: float, dt_s: float) -> None:
    """Under the figure's bends and arms. `shift` moves its weight ahead and to the left."""
    t, s, c = g.travel, g.steps, g.carriage
    hike = HALF_HIPS_M * math.sin(math.radians(-f.bends[HIPS_BEND, 2]))
    wanted = _height_wanted(g, sink, hike, dt_s)
    # A staggering foot that lands out of reach falls short, and does not jerk the hips down.
    lowest = c.height[0] - _JERKED_M_S * dt_s if s.shaken > 0.5 and not c.is_thrown else 0.0
    height = c.height[0] if c.is_thrown else follow(c.height, wanted, 0.045, dt_s)
    pelvis = _under(f, g, t.place + way(t.heading[0]) * shift, height)
    t.hips = pelvis - t.place
    within = 0.002 + 0.004 * min(c.going[0] + c.alarm[0], 1.0) + 0.01 * s.run
    for side in range(2):
        # It vaults over a straight leg that has just landed, which gives way no faster than this.
        foot = s.feet[side]
        if s.is_stepping and not (foot.is_up or c.is_thrown) and foot.knee < _YIELDED:
            straight = math.cos(0.5 * (foot.knee + _YIELD_PER_S * dt_s))
            ankle = ankle_of(s, side, foot.pitch[0])
            least = headroom(s, ankle, socket_of(t, side, pelvis), straight) - leftward(side) * hike
            height = c.height[0] = max(height, min(least, height + _JERKED_M_S * dt_s))
    for side in range(2):
        foot = s.feet[side]
        ankle = ankle_of(s, side, foot.pitch[0])
        room = headroom(s, ankle, socket_of(t, side, pelvis), _STRAIGHT) - leftward(side) * hike
        if foot.is_up:
            aloft = foot.swung * (1.0 - foot.swung)
            spare = 4.0 * aloft * (0.25 + aloft)
            if foot.swung > 0.7 and not (foot.is_led or c.is_thrown):  # the hips must be in time
                timely = min(spare, 0.6 * _JERKED_M_S * seconds_left(s, side))
                spare += (timely - spare) * s.shaken * fade(foot.swung, 0.85, 0.7)
            room += spare
        room = max(room, lowest)
        height = lesser(height, room, within)
        if room < c.height[0]:
            c.height[0], c.height[1] = room, min(c.height[1], 0.0)
    put(f.pelvis, 0, (pelvis.imag, height, pelvis.real))
    for side in range(2):
        socket = socket_of(t, side, pelvis)
        leg = sub(within_reach(g, side, height), in_space(socket, height + leftward(side) * hike))
        s.feet[side].knee = 2.0 * math.acos(min(length(leg) / (LEG_M - s.slack_m), 1.0))


@routine
def within_reach(g: Record, side: int, hip_height: float) -> Vec:
    """An ankle, drawn in if it is up and its knee would snap straight."""
    foot, t = g.steps.feet[side], g.travel
    ankle = ankle_of(g.steps, side, foot.pitch[0])
    if not foot.is_up:
        return ankle
    socket = socket_of(t, side, t.place + t.hips)
    leg = sub(ankle, (socket.imag, hip_height, socket.real))
    free = min(8.0 * foot.swung * (1.0 - foot.swung), 1.0)
    longest = LEG_M * (1.0 - 0.006 * free) - g.steps.slack_m
    span = lesser(length(leg), longest, 0.025 * free + 1e-6)
    return along(ankle, leg, span / length(leg) - 1.0)
