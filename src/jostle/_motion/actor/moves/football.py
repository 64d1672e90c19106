"""Kicking and trapping a ball, which is met by the skin of the character's own foot."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._body.proxy import layout
from jostle._core import quat
from jostle._core.compiled import routine
from jostle._core.vec import Record, fade
from jostle._motion.actor.figure import at_most, clamp, way, wrapped
from jostle._motion.actor.moves.led_feet import FREE, arch, fall_in, lead, mark, via
from jostle._motion.actor.moves.postures import SHOOT, TRAP
from jostle._motion.actor.moves.stances import set_stance
from jostle._motion.actor.moves.state import SLOW_M_S, go_to, heading_to, is_due, under
from jostle._motion.actor.stepping import HALF_STANCE_M, ankle_of, leftward, seconds_left
from jostle._motion.actor.travel import GO_ALONG, part_along, velocity_of, way_to

# For a shot, a pass and a trap. Each pair is the foot's lift and pitch.
_BACK = ((0.42, 90.0), (0.14, 38.0), (0.08, -12.0))
_CONTACT = ((0.06, 40.0), (0.04, 0.0), (0.045, -12.0))
_THROUGH = ((0.39, -28.0), (0.14, -16.0))
_TURNED_DEG = (8.0, 58.0, 42.0)  # outward, as it meets the ball
_SIZES = (1.0, 0.55, 0.0)
_TOES_DROP_M = (0.03, 0.0, 0.0)  # as they straighten, under the lift

_FOOT = slice(*layout.GRID_START[layout.FOOT : layout.FOOT + 2])
SHOE = np.dtype(
    [
        # The left foot as it meets a ball, from the floor under its ankle: left, up and ahead.
        ("points", "f8", (3, _FOOT.stop - _FOOT.start + layout.SOLE_POINTS, 3)),
        ("ahead", "f8"),  # of the toes from the ankle
        ("beyond", "c16"),  # how much further ahead and out than the figure's it meets a ball
        ("tall", "f8"),  # the character's height, in the figure's metres as the rest is
        ("size", "f8"),
    ],
    align=True,
)
_ROOM_M = 0.17  # between the toes and a ball that lies ready
_FOOTBALL_M = 0.11
_FIGURE_FOOT = complex(0.24, 0.12)  # no less than its toes' reach, and its ankle from its middle
_MOST_ACROSS = math.radians(35.0)  # between the way that it faces and the way that it kicks
_FASTEST_M_S, _KEENEST_M_S2 = 5.5, 9.0


def shoe_of(solver: Record, tall: float, size: float) -> Record:
    """A one-element array of `SHOE`, from the solver's proxy of the character."""
    proxy, armature = solver["target_proxy"], solver["copy"]["target"]
    at = np.zeros((slots.MAX_SLOTS, 3))
    for slot in armature["order"][1 : armature["count"]]:
        at[slot] = at[armature["parent"][slot]] + armature["offset"][slot]
    out = 0.5 * tall * (at[slots.FOOT, 0] - at[slots.FOOT + slots.LIMB, 0]) - _FIGURE_FOOT.imag
    at = at - at[slots.FOOT]
    weighted, sole = proxy["weighted"][_FOOT], slice(layout.SOLE_POINTS)
    skin = (weighted[..., :3] + weighted[..., 3:] * at[proxy["slot"][_FOOT]]).sum(axis=1)
    skin = tall * np.vstack([skin, at[proxy["sole_slot"][sole]] + proxy["sole_offset"][sole]])
    shoes = np.zeros(1, SHOE)
    shoes["ahead"], shoes["tall"], shoes["size"] = skin[:, 2].max(), tall, size
    shoes["beyond"] = complex(max(0.7 * (skin[:, 2].max() - _FIGURE_FOOT.real), 0.0), max(out, 0.0))
    for k, (lift, pitch_deg) in enumerate(_CONTACT):
        turn = quat.multiply(
            quat.about((0, 1, 0), _TURNED_DEG[k]), quat.about((1, 0, 0), pitch_deg)
        )
        points = quat.rotate(turn, skin)
        points[:, 1] += lift - _TOES_DROP_M[k] - points[:, 1].min()
        shoes["points"][0, k] = points
    return shoes


@routine
def _ready_ball(m: Record, shoe: Record) -> complex:
    """Where a ball lies at the feet of one who stands for it, ahead and to the left."""
    ahead = shoe.ahead + _ROOM_M + m.radius + 0.2 * _SIZES[m.kind - SHOOT]
    return complex(ahead, leftward(m.side) * (HALF_STANCE_M + shoe.beyond.imag))


@routine
def _beside(m: Record) -> float:
    """From the ball to the standing foot, with room for the other leg to come through."""
    return -leftward(m.side) * max(m.radius + 0.15, 0.26)


@routine
def _goal(m: Record, shoe: Record) -> complex:
    """Where the body is at the resolution."""
    if m.kind == TRAP:
        return m.ball - way(m.facing) * _ready_ball(m, shoe)  # type: ignore[no-any-return]
    behind = 0.25 + m.radius - 0.07 * fade(m.speed, 2.8, 1.0)
    return m.played + way(m.facing) * complex(-behind, 0.55 * _beside(m))  # type: ignore[no-any-return]


@routine
def find_ball(m: Record, told: Record, t: Record, shoe: Record) -> bool:
    """Line up on the ball, and say whether it is near enough to commit to."""
    m.radius = _FOOTBALL_M / shoe.size
    if told.has_at:
        m.ball = under(told.at)
        m.radius = clamp(told.at[0, 1], 0.3 * m.radius, 1.6 * m.radius)
        if abs(m.ball - t.place) > 1.2 + m.radius:
            m.heading = heading_to(m.ball - t.place, t.heading[0])
    else:
        m.spot = t.place + 0.6 * t.drive if abs(t.drive) > SLOW_M_S else m.spot
        aimed = heading_to(under(told.aim) - m.spot, m.heading) if told.has_aim else m.heading
        m.ball = m.spot + way(aimed) * _ready_ball(m, shoe)
    came = t.heading[0] + wrapped(m.heading - t.heading[0])
    m.line = heading_to(under(told.aim) - m.ball, came) if told.has_aim else came
    across = _MOST_ACROSS * math.tanh(0.4 * (m.line - came) / _MOST_ACROSS)
    m.facing = m.line - (m.kind != TRAP) * across
    beyond = complex(shoe.beyond.real, leftward(m.side) * shoe.beyond.imag)
    m.played = m.ball - way(m.facing) * beyond
    gap = _goal(m, shoe) - t.place
    is_turned = abs(m.facing - t.heading[0]) < 1.2
    return bool(is_turned and abs(gap - 0.45 * velocity_of(t)) < 0.55 + 0.15 * abs(t.drive))


@routine
def _approach(m: Record, t: Record, shoe: Record) -> None:
    """It lines up behind the ball if there is time, and otherwise runs in."""
    left_s, gap = -m.before_s, _goal(m, shoe) - t.place
    ready, speed = m.ball - way(m.facing) * _ready_ball(m, shoe), abs(gap) / left_s
    is_in_line = m.kind != TRAP and part_along(way_to(gap), way(m.facing)) > 0.6
    m.runs_in = is_in_line and abs(gap) > 0.6 and speed > (0.6 if m.runs_in else 0.85)
    if m.runs_in:
        t.mode, t.goal, t.faces = GO_ALONG, at_most(1.1 / left_s * gap, _FASTEST_M_S), False
    else:
        go_to(t, ready, clamp(abs(ready - t.place) / max(left_s - 1.1, 0.4), 1.3, _FASTEST_M_S))
        t.faces, t.facing = True, m.facing


@routine
def _go_in(m: Record, t: Record, shoe: Record) -> None:
    """With the least effort that has it at the ball on time, and going through it."""
    left_s = max(-m.before_s, 0.12)
    passing = way(m.facing) * clamp(0.7 * m.speed, 0.75, 2.1) * (m.kind != TRAP)
    gap = _goal(m, shoe) + passing * (left_s + m.before_s) - t.place
    urge = at_most(2.0 / left_s * (3.0 / left_s * gap - 2.0 * t.drive - passing), _KEENEST_M_S2)
    t.mode, t.goal, t.urge = GO_ALONG, t.drive + 0.22 * urge, urge
    t.faces, t.facing = True, m.facing


@routine
def _meeting(m: Record, g: Record, shoe: Record, astray: complex) -> tuple[complex, float]:
    """The figure's footprint that has the middle of the character's foot on the ball."""
    k, sign = m.kind - SHOOT, leftward(m.side)
    turned, points = math.radians(_TURNED_DEG[k]), shoe.points[k]
    aside, reach, nearest = 0.35 * shoe.ahead * math.sin(turned), 0.0, -math.inf
    for i in range(len(points)):
        depth = m.radius**2 - (points[i, 0] - aside) ** 2 - (points[i, 1] - m.radius) ** 2
        ahead = points[i, 2] + math.sqrt(max(depth, 0.0))
        if (min(depth, 0.0), ahead) > (nearest, reach):
            nearest, reach = min(depth, 0.0), ahead
    foot, along = g.steps.feet[m.side], 0.5 * (m.facing + m.line)
    x, _, z = ankle_of(g.steps, m.side, _CONTACT[k][1])
    rolled, yaw = (complex(z, x) - foot.place) * way(-foot.yaw), along + sign * turned
    ankle = m.ball - astray - way(along) * complex(reach, sign * aside)
    return ankle - rolled * way(yaw), yaw


@routine
def _kick(m: Record, g: Record, shoe: Record, astray: complex) -> None:
    s, k, sign, support = g.steps, m.kind - SHOOT, leftward(m.side), 1 - m.side
    size, ahead, now_s = _SIZES[k] * (0.7 + 0.3 * m.strength), way(m.facing), m.before_s
    planted_s, run = -clamp(0.3 / (m.speed + 0.1), 0.09, 0.22), fade(m.speed, 2.8, 1.6)
    # Long feet are never both off the floor, since their toes would lift the body with them.
    long = fade(s.roll, 0.8, 1.0)
    planted_s, run = planted_s + long * min(-0.2 - planted_s, 0.0), run * (1.0 - long)
    if m.clock_s < 0.0:
        set_stance(s, m.side, -0.21 * _SIZES[k] - 0.02, 0.02, 10.0)
        set_stance(s, support, 0.14 * _SIZES[k], 0.0, 0.0)
    if m.speed > SLOW_M_S:
        fall_in(s, support, planted_s - now_s)
    is_poised = m.is_ready and m.speed < SLOW_M_S and not m.runs_in
    s.is_held = (-0.8 if is_poised else planted_s - 0.33) < m.clock_s < 0.06
    kicker = s.feet[m.side]
    if is_poised and m.is_committed and kicker.is_up and not (kicker.is_led or m.has_led[m.side]):
        # It is still being drawn back, and must bear the weight as the other steps in.
        lead(m.courses[m.side], g, m.side, clamp(seconds_left(s, m.side), 0.05, 0.16), FREE)
        mark(kicker, kicker.place + at_most(kicker.target - kicker.place, 0.15), kicker.target_yaw)
    if is_due(m, s, support, planted_s - 0.33, planted_s - 0.18):
        c = m.courses[support]
        lead(c, g, support, max(planted_s - now_s, 0.14), -8.0)
        arch(c, 0.4 * c.lands_s, max(s.feet[support].lift, 0.055), FREE)
        mark(s.feet[support], m.played + ahead * complex(-0.13 - m.radius, _beside(m)), m.facing)
    is_left = part_along(g.travel.place - s.feet[m.side].place, ahead) > 0.45
    off_s = min(planted_s, -0.2) - 0.01 - 0.5 * max(0.18 * run, 0.15 * is_left * (1.0 - long))
    if is_due(m, s, m.side, off_s, off_s):
        c, (place, yaw) = m.courses[m.side], _meeting(m, g, shoe, astray)
        turned = yaw - m.facing
        lead(c, g, m.side, 0.3 + 0.2 * size - 0.14 * run - now_s, FREE)
        drawn = complex(-0.42 - m.radius - 0.39 * size - 0.15 * run, 0.04 * sign)
        lift, pitch_deg = _BACK[k][0], s.roll * _BACK[k][1]
        via(c, -0.115 - now_s, m.played + ahead * drawn, m.facing + 0.5 * turned, lift, pitch_deg)
        via(c, -now_s, place, yaw, *_CONTACT[k])
        through = m.played + way(m.line) * (0.16 - m.radius + 0.36 * size + 0.25 * run)
        via(c, 0.16 - now_s, through, m.line + 0.6 * turned, *_THROUGH[k])


@routine
def _trap(m: Record, g: Record, shoe: Record, astray: complex) -> None:
    s, now_s, k = g.steps, m.before_s, TRAP - SHOOT
    if m.speed > SLOW_M_S:
        fall_in(s, 1 - m.side, -0.3 - now_s)
    s.is_held = (-0.3 if m.speed > SLOW_M_S else -0.56) < m.clock_s < 0.3
    if is_due(m, s, m.side, -0.36, -0.22):
        c, (place, yaw) = m.courses[m.side], _meeting(m, g, shoe, astray)
        lead(c, g, m.side, 0.42 - now_s, 10.0)
        via(c, -0.08 - now_s, place - 0.03 * way(m.facing), yaw, *_BACK[k])
        via(c, -now_s, place, yaw, *_CONTACT[k])
        via(c, 0.1 - now_s, place - 0.02 * way(m.facing), yaw, *_CONTACT[k])


@routine
def play_ball(m: Record, g: Record, shoe: Record, offsets: Record) -> None:
    """`offsets` are the solver's, of the character's ankles from the figure's."""
    if not m.is_committed:
        _approach(m, g.travel, shoe)
    elif m.clock_s < 0.0:
        _go_in(m, g.travel, shoe)
    astray = shoe.tall * complex(offsets[m.side, 2], offsets[m.side, 0])
    if m.kind == TRAP:
        _trap(m, g, shoe, astray)
    else:
        _kick(m, g, shoe, astray)
