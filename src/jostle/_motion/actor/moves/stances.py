"""Jumps, stamps and stances: the orders that each gives the gait in a step."""

import math

from jostle._core.compiled import routine
from jostle._core.vec import Record, fade
from jostle._motion.actor.figure import GRAVITY_M_S2, HIP_HEIGHT_M, LEG_M, clamp, way
from jostle._motion.actor.moves.led_feet import (
    FREE,
    arch,
    fall_in,
    glide,
    lead,
    let_drift,
    mark,
    via,
)
from jostle._motion.actor.moves.state import SLOW_M_S, is_due
from jostle._motion.actor.stepping import HALF_STANCE_M, leftward
from jostle._motion.actor.travel import GO_ALONG, upset, velocity_of

_THRUST_S, _ABSORBING_S = 0.2, 0.17


@routine
def set_stance(s: Record, side: int, forward: float, outward: float, out_deg: float) -> None:
    foot, sign = s.feet[side], leftward(side)
    foot.stance, foot.stance_yaw = complex(forward, sign * outward), sign * math.radians(out_deg)


@routine
def flight_of(strength: float) -> float:
    """Seconds from the floor to the top of a jump."""
    return math.sqrt(2.0 * LEG_M * (0.08 + 0.2 * strength) / GRAVITY_M_S2)


@routine
def throw_pelvis(m: Record, s: Record, c: Record) -> None:
    """Up from its crouch, freely through the air, and down into the knees."""
    speed, at_s, half_s = GRAVITY_M_S2 * m.flight_s, m.before_s, m.flight_s
    going = fade(m.speed, 1.3, 0.3)
    tall = HIP_HEIGHT_M + 0.03 - 0.075 * going - s.slack_m - 0.05 * (1.0 - s.roll)
    if not c.is_thrown:
        c.is_thrown, m.height[0], m.height[1] = True, c.height[0], c.height[1]
    absorbing_s = _ABSORBING_S * (1.0 - 0.35 * going)
    for until_s, height, rate in (
        (-half_s, tall, speed),
        (half_s, tall, -speed),
        (half_s + absorbing_s, tall - 0.48 * speed * absorbing_s, 0.0),
    ):
        if at_s < min(until_s, m.clock_s):
            glide(m.height, height, rate, until_s - at_s, m.clock_s - at_s)
            at_s = until_s
    c.height[0], c.height[1] = m.height[0], m.height[1]
    c.is_thrown = m.clock_s < half_s + absorbing_s


@routine
def jump(m: Record, g: Record) -> None:
    """From both feet, or on the move a leap, in which the leading foot leaves and lands first."""
    s, t, half_s, clock_s = g.steps, g.travel, m.flight_s, m.clock_s
    going, stance_s = fade(m.speed, 1.3, 0.3), clamp(0.6 / (m.speed + 0.1), 0.14, 0.4)
    if m.speed > SLOW_M_S:
        fall_in(s, 1 - m.side, -half_s - stance_s - m.before_s)
    s.is_held = (-half_s - stance_s if m.speed > SLOW_M_S else -0.8) < clock_s < half_s
    if not m.is_committed:
        return
    for side in range(2):
        c, is_leading = m.courses[side], side == m.side
        off_s = -half_s - 0.02 - is_leading * going * (stance_s - 0.05)
        heel = fade(clock_s, -half_s - 0.05, -half_s - 0.17) * (clock_s < 0.0)
        s.feet[side].heel = 44.0 * s.roll * heel
        if is_due(m, s, side, off_s, off_s):
            on_s = half_s + (not is_leading) * (going * 0.33 + 0.01)
            lead(c, g, side, on_s - m.before_s, s.roll * (24.0 - 16.0 * going))
            top = 0.5 * GRAVITY_M_S2 * half_s**2 + 0.03 + (0.05 + 0.05 * is_leading) * m.strength
            split = going * min(0.15 + 0.08 * m.speed, 0.42) * (0.7 if is_leading else -1.0)
            over = s.feet[side].place + going * (t.place - s.feet[side].place)
            over += way(t.heading[0]) * complex(split, going * leftward(side) * HALF_STANCE_M)
            pitch_deg = s.roll * (36.0 + going * (-26.0 if is_leading else 34.0))
            via(c, -m.before_s, over - t.drive * m.before_s, FREE, top, pitch_deg)
            if going > 0.5 and not is_leading:
                landed_s = half_s - m.before_s
                via(c, landed_s, over + t.drive * landed_s, FREE, 0.6 * top, pitch_deg)
            if m.speed < 0.15:
                mark(s.feet[side], s.feet[side].target, s.feet[side].target_yaw)
        if upset(t) > 0.2:
            let_drift(c, s.feet[side])
    if -half_s - _THRUST_S * (1.0 - 0.3 * going) < clock_s < half_s or g.carriage.is_thrown:
        throw_pelvis(m, s, g.carriage)
    if abs(clock_s) < half_s:
        t.mode, t.goal, t.urge, t.faces = GO_ALONG, t.drive, 0j, True
        t.facing = t.heading[0]


@routine
def stamp(m: Record, g: Record) -> None:
    s, t, c = g.steps, g.travel, m.courses[m.side]
    if m.speed > SLOW_M_S:
        fall_in(s, m.side, -m.before_s)
    s.is_held = (-0.4 if m.speed > SLOW_M_S else -0.75) < m.clock_s < -0.15 * fade(m.speed, 3, 2)
    if is_due(m, s, m.side, -0.46 if m.speed < 2.0 else -0.35, -0.26):
        foot, over = s.feet[m.side], complex(FREE, FREE)
        lead(c, g, m.side, -m.before_s, 0.0)
        if abs(velocity_of(t)) < 0.15:
            mark(foot, foot.target, foot.target_yaw)
            over = foot.target + 0.08 * way(foot.yaw)
        via(c, -0.14 - m.before_s, over, FREE, LEG_M * (0.1 + 0.18 * m.strength), 0.0)


@routine
def lunge(m: Record, g: Record) -> None:
    """The leading hand's foot is drawn back, and the other steps in as the blow lands.

    A strength over 1 only carries it further."""
    s, front, size = g.steps, 1 - m.side, 0.5 + 0.5 * min(m.strength, 1.0)
    if m.clock_s < 0.6:
        set_stance(s, m.side, -0.2 * size, 0.02, 30.0)
    s.is_held = -0.75 < m.clock_s < 0.6 and m.speed < SLOW_M_S
    s.feet[m.side].heel = 30.0 * s.roll * size * fade(abs(m.clock_s - 0.25), 0.1, 0.42)
    if m.speed < SLOW_M_S and is_due(m, s, front, -0.42, -0.26):
        c, t = m.courses[front], g.travel
        lead(c, g, front, -0.08 - m.before_s, -4.0)
        arch(c, 0.45 * c.lands_s, 0.055, FREE)
        ahead = complex(0.27 * max(size, m.strength), leftward(front) * 0.125)
        mark(s.feet[front], t.place + 0.3 * t.drive + way(t.heading[0]) * ahead, t.heading[0])


@routine
def square_up(m: Record, s: Record) -> None:
    set_stance(s, m.side, -0.11, 0.06, 16.0)
    set_stance(s, 1 - m.side, 0.12, 0.06, 0.0)
