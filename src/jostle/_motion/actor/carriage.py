"""The one way to hold a trunk over feet: the spine's bends and the swing of the arms."""

import math

import numpy as np

from jostle._core.compiled import realtime, routine
from jostle._core.vec import Record, fade, from_rotvec, multiply, put
from jostle._motion.actor.figure import (
    CHEST_BEND,
    FORWARD,
    GRAVITY_M_S2,
    HEAD_BEND,
    HIPS_BEND,
    LEG_M,
    SINK,
    TIP,
    WAIST_BEND,
    WEIGHT,
    clamp,
    follow,
    lesser,
    ring,
    way,
)
from jostle._motion.actor.pelvis import knee_way, place_pelvis, within_reach
from jostle._motion.actor.stagger import move
from jostle._motion.actor.stepping import STEPS, feet_heading, leftward, step_feet
from jostle._motion.actor.travel import (
    CONTACT_S,
    TRAVEL,
    given_in,
    travel,
    upset,
    velocity_of,
    watch_goal,
)
from jostle._motion.feet import MOST_TOE_BEND_DEG
from jostle._motion.posture import ANGLES, AT_EASE, LEAST, MOST

_SPRINGS = (
    *("height", "going", "stride", "forearm", "hand", "carried", "surge", "bank", "lead", "idle"),
    *("effort", "alarm", "pitch", "roll", "twist", "nod", "tilt", "flung", "splayed"),
    *("sway", "guard"),
)
CARRIAGE = np.dtype(
    [
        *((name, "f8", 2) for name in _SPRINGS),  # each a value and its rate
        ("blow", "c16"),  # how far what is left of a push bends the trunk, over its velocity
        ("spin", "f8"),  # and turns it
        ("room", "f8", (2, 2)),  # degrees that each arm gives its thigh
        ("dips", "f8", 2),  # of the pelvis, at the last landing and the next
        ("breaths", "f8"),
        ("seed", "f8"),
        ("girth", "f8"),  # degrees that swinging arms give a stout trunk
        ("crouch", "f8"),  # an order, from 0 to 1, as for sneaking
        ("crouched", "f8", 2),
        ("prop", "c16"),  # an order: towards a table that it leans on, and 1 long for a low one
        ("propped", "c16", 2),
        ("is_thrown", "?"),  # an order: a jump sets the `height`
    ],
    align=True,
)
GAIT = np.dtype([("travel", TRAVEL), ("steps", STEPS), ("carriage", CARRIAGE)], align=True)

_SHRUG, _HUNCH, _SWING, _SPREAD, _TWIST, _ELBOW, _FLEX, _OPPOSE, _KNUCKLES, _CURLS = map(
    ANGLES.index,
    ("shrug", "hunch", "swing", "spread", "twist", "elbow", "flex", "oppose", "knuckle0", "curl0"),
)
_AT_EASE, _LEAST, _MOST = (tuple(row.tolist()) for row in (AT_EASE, LEAST, MOST))


@routine
def _load(s: Record, side: int) -> float:
    """From 1 for a foot that carries, to 0 for one that is up or about to be."""
    if s.feet[side].is_up:
        return fade(s.feet[side].swung, 1.3, 0.7)
    return 0.0 if s.is_stepping and s.next == side else 1.0


@routine
def _yield(g: Record, dt_s: float) -> None:
    """The ribs go with a push before the hips do, and the head and the arms are left behind."""
    t, c = g.travel, g.carriage
    back = way(-t.heading[0])
    given = given_in(t, dt_s) * back
    # The same speed at its top turns a long trunk less.
    loose = (1.0 - 0.45 * abs(t.braced)) / g.steps.stubby
    size = loose / (1.0 + 0.2 * upset(t))
    blow = given * c.blow - 0.5 * t.stopped * back  # the trunk goes on when the rest is stopped
    t.heading[1] += math.radians(0.35 * size * c.spin * abs(given))
    t.aim += math.radians(0.06 * size * c.spin * abs(given))
    c.pitch[1] += size * 170.0 * blow.real
    c.roll[1] += size * 125.0 * blow.imag
    c.twist[1] += size * c.spin * abs(given)
    c.nod[1] -= size * 300.0 * blow.real
    c.tilt[1] -= size * 210.0 * blow.imag
    c.flung[1] -= loose * 230.0 * given.real * fade(upset(t), 2.5, 6.0)
    c.splayed[1] -= size * 120.0 * given.imag
    shove = t.shove * back
    # The arms hang slack until it has had time to take fright.
    fright = min(fade(upset(t), 1.9, 0.1), max(fade(t.pushed_s, 0.14, 0.06), c.alarm[0]))
    follow(c.alarm, fright, 0.17 if fright > c.alarm[0] else 0.45, dt_s)
    # Going backwards it then folds over its feet, and going forwards it stays nearly upright.
    felt = shove * fade(t.pushed_s, 0.45, 0.15) / g.steps.stubby
    ring(c.pitch, 2.0 * felt.real if felt.real > 0.0 else -7.0 * felt.real, 0.95, 0.55, dt_s)
    ring(c.roll, -1.5 * felt.imag, 0.9, 0.55, dt_s)
    ring(c.twist, 0.0, 0.9, 0.55, dt_s)
    ring(c.nod, 6.0 * abs(felt), 0.5, 0.35, dt_s)
    ring(c.tilt, 0.0, 0.5, 0.35, dt_s)
    ring(c.flung, 8.0 * abs(felt.real), 0.8, 0.6, dt_s)
    ring(c.splayed, -7.0 * shove.imag, 0.9, 0.6, dt_s)


@routine
def _hang_arms(f: Record, g: Record, lean_deg: float, breath: float, dt_s: float) -> None:
    """Each goes with the other side's leg, every joint a little after the one above."""
    t, c, run = g.travel, g.carriage, g.steps.run
    walk, sprint = c.going[0] * (1.0 - run), run * fade(abs(t.drive), 6.5, 2.5)
    alarm, crouch = c.alarm[0], max(c.crouched[0], c.guard[0])
    fists = run * (1.0 - alarm)
    for side in range(2):
        sign, angles = leftward(side), f.arms[side]
        calm = -sign * (1.0 - 0.55 * alarm - 0.6 * crouch)
        arm, forearm, hand = calm * c.stride[0], calm * c.forearm[0], calm * c.hand[0]
        for k in range(len(_AT_EASE)):
            angles[k] = _AT_EASE[k]
        angles[_SWING] += (16.0 + 12.0 * run + 16.0 * sprint) * arm - 4.0 * walk - 21.0 * fists
        angles[_SWING] += (
            0.75 * lean_deg * (1.0 - fists) + c.flung[0] + 14.0 * alarm * arm + 4.0 * crouch
        )
        angles[_SPREAD] += 8.0 * min(g.steps.stubby - 1.0, 0.5) + max(sign * 3.0 * c.idle[0], 0.0)
        angles[_SPREAD] += 7.0 * walk + run * (8.0 - 2.0 * arm) + c.girth * c.going[0]
        angles[_SPREAD] += 0.12 * abs(c.lead[0]) + 27.0 * alarm + 12.0 * crouch
        angles[_SPREAD] += -lesser(-sign * (c.splayed[0] + c.roll[0]), 0.0, 8.0) - 2.0
        # The hand keeps outside a thigh that steps out, or that the hips have turned under it.
        foot = g.steps.feet[side]
        out = sign * ((foot.place - t.place - t.hips) * way(-t.heading[0])).imag - 0.1
        splay = sign * (foot.yaw - t.heading[0]) - 0.15
        room = follow(c.room[side], 40.0 * out + 7.0 * splay, 0.06, dt_s)
        angles[_SPREAD] -= lesser(-room, 0.0, 2.0)
        # One who braces keeps its hands back and wide, out of the pusher's way.
        angles[_SWING] -= 14.0 * c.guard[0]
        angles[_TWIST] += fists * (8.0 + 7.0 * arm) + 14.0 * crouch - 22.0 * c.guard[0]
        angles[_ELBOW] += (11.0 * forearm + 9.0) * walk + fists * (78.0 + 13.0 * arm)
        angles[_ELBOW] += (42.0 + 14.0 * arm) * alarm + 55.0 * crouch * (1.0 - fists - 0.5 * alarm)
        angles[_SHRUG] += 0.7 * breath + 7.0 * alarm + 8.0 * crouch
        angles[_HUNCH] += (2.5 + 2.0 * run) * arm + 6.0 * crouch
        angles[_FLEX] += 4.0 * hand - 12.0 * alarm + 14.0 * crouch - 40.0 * c.guard[0]
        angles[_OPPOSE] += 14.0 * fists - 18.0 * alarm
        for finger in range(4):
            angles[_KNUCKLES + finger] += 34.0 * fists - 9.0 * alarm
            angles[_CURLS + finger] += 36.0 * fists - 12.0 * alarm
        for k in range(len(_AT_EASE)):
            angles[k] = clamp(angles[k], _LEAST[k], _MOST[k])


@routine
def put_feet(f: Record, g: Record) -> None:
    for side in range(2):
        foot = g.steps.feet[side]
        put(f.ankles, side, within_reach(g, side, f.pelvis[0, 1]))
        pitch = from_rotvec((math.radians(foot.pitch[0]), 0.0, 0.0))
        put(f.foot_turns, side, multiply(from_rotvec((0.0, foot.yaw, 0.0)), pitch))
        # Toes lie flat until they can bend no further, and straighten once they have room.
        share = max(foot.pitch[0], 0.0) / MOST_TOE_BEND_DEG
        bend = MOST_TOE_BEND_DEG * share / (1.0 + share**8) ** 0.125
        f.toe_bends[side] = math.radians(bend) * fade(foot.lift, 0.0, 0.08)
        knee = knee_way(g, side)
        put(f.knee_ways, side, (knee.imag, 0.0, knee.real))


@routine
def _carry(f: Record, g: Record, dt_s: float) -> None:
    t, s, c = g.travel, g.steps, g.carriage
    ahead, speed, run = way(t.heading[0]), abs(velocity_of(t)), s.run
    going = follow(c.going, min(speed / 0.95, 1.0), 0.2, dt_s)
    crouch, sprint = follow(c.crouched, c.crouch, 0.4, dt_s), run * fade(abs(t.drive), 6.5, 2.5)
    # 1 with the left foot a full stride ahead, and with all of the weight on it.
    apart = math.tanh(((s.feet[0].place - s.feet[1].place) * ahead.conjugate()).real / 0.76)
    stride = follow(c.stride, apart / 0.68 * going, 0.04, dt_s)
    follow(c.hand, follow(c.forearm, stride, 0.07, dt_s), 0.09, dt_s)
    carried = follow(c.carried, _load(s, 0) - _load(s, 1), 0.13 + 0.1 * run, dt_s)
    urge = t.urge * ahead.conjugate() * (1.0 / GRAVITY_M_S2)
    surge = follow(c.surge, math.degrees(math.atan(urge.real)), 0.25, dt_s)
    bank = follow(c.bank, math.degrees(math.atan(urge.imag)), 0.25, dt_s)
    # The eyes go into a turn first, then the shoulders, and the hips last.
    lead = follow(c.lead, 50.0 * math.tanh(math.degrees(t.wish - t.heading[0]) / 70.0), 0.14, dt_s)
    time_s = f.time_s + 18.7 * c.seed
    resting = 0.7 * math.tanh(4.0 * math.sin(0.8 * time_s + math.sin(0.31 * time_s)))
    resting *= not s.is_stepping
    idle = follow(c.idle, resting, 0.4 if s.is_stepping else 0.9, dt_s) + f.channels[WEIGHT]
    drift = math.sin(0.9 * time_s) + 0.6 * math.sin(1.53 * time_s + c.seed)
    effort = follow(c.effort, min(speed / 1.7, 1.0), 8.0, dt_s)
    c.breaths += (1.0 + effort) * dt_s / 3.6
    breath = (1.0 + effort) * math.sin(math.tau * c.breaths + c.seed)

    guard, braced = follow(c.guard, abs(t.braced), 0.1, dt_s), t.braced * ahead.conjugate()
    follow(c.propped, c.prop, 0.25, dt_s)
    braced, propped = braced * guard, c.propped[0] * ahead.conjugate()
    s.wary = crouch * (1.0 - run) * (1.0 - c.alarm[0])
    idle *= 1.0 - guard
    weight, calm = idle + 0.6 * carried, 1.0 - 0.6 * c.alarm[0]
    tip = calm * (2.0 * going + 4.0 * run) + 5.0 * sprint + 0.4 * surge + 16.0 * crouch
    tip /= s.stubby  # a belly would be in the way of the thighs
    tip += f.channels[TIP] + 0.3 * c.pitch[0] + 3.0 * guard + 6.0 * braced.real
    bow = calm * (going + 3.0 * run) + 0.2 * surge + 0.7 * c.pitch[0] + 12.0 * crouch
    bow = bow / s.stubby + 2.0 * guard + 4.0 * braced.real
    tip, bow = tip + 28.0 * max(propped.real, 0.0), bow + 14.0 * max(propped.real, 0.0)
    turn = (8.5 + 9.0 * run) * stride + (0.3 + 0.3 * going) * lead + 1.2 * drift + 0.7 * c.twist[0]
    lean = 0.55 * bank + c.roll[0] + 8.0 * braced.imag + 14.0 * propped.imag
    swivel = 0.3 * c.twist[0] - (5.0 + 2.0 * run) * stride / s.stubby
    weight /= s.stubby  # wide hips need only tilt a little
    put(f.bends, HIPS_BEND, (tip, swivel, 0.3 * lean - 3.6 * weight))
    put(f.bends, WAIST_BEND, (0.55 * bow, 0.45 * turn, 0.4 * lean + 3.6 * weight))
    put(f.bends, CHEST_BEND, (0.45 * bow - breath, 0.55 * turn, 0.3 * lean + 1.3 * weight))
    own = tip + bow - breath - f.channels[TIP]
    # The head keeps level against its own lean, and goes with a trunk that is thrown.
    nod = c.nod[0] - 0.65 * (own - 0.8 * c.pitch[0])
    look = 0.75 * lead + drift - 0.85 * (swivel + turn)
    put(f.bends, HEAD_BEND, (nod, look, c.tilt[0] - 0.7 * (lean - 0.8 * c.roll[0] + 1.3 * weight)))
    _hang_arms(f, g, tip + bow, breath, dt_s)

    # Its weight shifts over the foot that carries, but nobody answers a push while it lasts.
    if t.pushed_s > CONTACT_S + 0.03:
        follow(c.sway, 0.019 * carried * (1.0 - 0.7 * run) * calm, 0.13, dt_s)
    else:
        c.sway[0] += c.sway[1] * dt_s
    shift = complex(LEG_M * f.channels[FORWARD], 0.03 * idle + c.sway[0])
    sink = LEG_M * max(f.channels[SINK], 0.0) + 0.02 * sprint + 0.13 * crouch + 0.055 * guard
    place_pelvis(f, g, shift, sink, dt_s)
    f.heading = t.heading[0]


@realtime
def walk(figures: Record, gaits: Record) -> None:
    """A step of the gait, which asks the figure for a pelvis, feet, bends and hanging arms."""
    f, g = figures[0], gaits[0]
    # Whatever the frame rate, it decides at least 90 times a second.
    count = math.ceil(f.dt_s * 90.0 - 1e-6)
    if count:
        watch_goal(g.travel, f.dt_s)
    else:
        _carry(f, g, 0.0)
    for _ in range(count):
        dt_s = f.dt_s / count
        f.time_s += dt_s
        _yield(g, dt_s)
        travel(g.travel, feet_heading(g.steps), dt_s)
        move(g.travel, dt_s)
        step_feet(g.steps, g.travel, g.carriage.height[0], dt_s)
        _carry(f, g, dt_s)
    put_feet(f, g)
