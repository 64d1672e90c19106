"""Looking: the eyes jump first, the head follows, and the trunk comes last and only if it must."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._core.compiled import realtime, routine
from jostle._core.vec import Record, Vec, along, put, quat, rotate, sub, vec
from jostle._motion.actor.figure import (
    CHEST_BEND,
    HEAD_BEND,
    HIPS_BEND,
    WAIST_BEND,
    clamp,
    follow,
    softly,
)
from jostle._motion.actor.gestures.aiming import EYES_M, bearing, in_view
from jostle._motion.actor.gestures.keys import CHANNELS, SPINE
from jostle._motion.actor.gestures.schedule import MOST_TURNS, Going
from jostle._motion.actor.gestures.tables import Tables
from jostle._motion.actor.gestures.turns import MOOD

GAZE = np.dtype(
    [
        ("is_told", "?"),
        ("told", "f8", (1, 3)),
        # Each is degrees to the left of its heading and down, and how much it looks at anything.
        ("wanted", "f8", 3),
        ("led", "f8", 3),  # no faster than a head turns
        ("neck", "f8", (3, 2)),  # springs
        ("head", "f8", (3, 2)),
        ("trunk", "f8", (3, 2)),
        ("drift", "f8", (2, 2)),  # of its target, in degrees a second
        ("heading", "f8"),
        ("shifted_deg", "f8"),  # in this step
    ],
    align=True,
)
INWARD, GLANCE = map(CHANNELS.index, ("inward", "glance"))

_BOW, _TURN, _LEAN, _NOD, _LOOK, _TILT = map(CHANNELS.index, SPINE)
_MOST_TURN_DEG, _MOST_LOOK_DEG, _MOST_NOD_DEG = 62.0, 72.0, 42.0
_NECK_ALONE_DEG = 30.0  # how far aside a look can be before the trunk helps
_STEADY_DEG_S, _FASTEST_DEG_S = 200.0, 420.0
_BETWEEN_EYES = (0.0, 0.048, 0.08)  # from the head's joint
_LINGER_S = 0.2


@routine
def _target(s: Record, g: Record, t: Tables) -> tuple[bool, Vec]:
    """What it is told to look at, or else what its latest gesture is directed at."""
    point, take = vec(g.told, 0), 0
    if g.is_told:
        return True, point
    for k in range(MOST_TURNS):
        p = s.turns[k]
        heeds = p.rank > MOOD and t.routines[p.routine].takes_the_trunk
        if heeds and p.take > take and s.now_s < p.asked_s + _LINGER_S:
            if p.order.has_aim:
                point, take = vec(p.order.aim, 0), p.take
            elif p.order.has_at and s.now_s < p.due_s + _LINGER_S:
                point, take = vec(p.order.at, 0), p.take
    return take > 0, point


@routine
def _want(f: Record, s: Record, g: Record, going: Going, t: Tables) -> None:
    looks, point = _target(s, g, t)
    left = down = 0.0
    if looks:
        head = f.joint[slots.HEAD]
        eyes = along(vec(f.at, head), rotate(quat(f.turn, head), _BETWEEN_EYES), 1.0)
        if f.at[head, 1] == 0.0:  # it has never been posed
            eyes = (going.place[0].imag, EYES_M, going.place[0].real)
        point = sub(point, (0.0, s.build.eyes_m - EYES_M, 0.0))
        left, down, far_m = bearing(point, complex(eyes[2], eyes[0]), eyes[1], f.heading)
        # What is right under its nose has no side.
        left = in_view(left, g.wanted[0]) * min(far_m / 0.25, 1.0)
    left += f.channels[GLANCE]
    moved = (left - g.wanted[0] + math.degrees(f.heading - g.heading), down - g.wanted[1])
    g.shifted_deg = math.hypot(moved[0], moved[1])
    # The head keeps up with what moves steadily, but not with a ball that flies past it.
    is_steady = looks and g.shifted_deg < _STEADY_DEG_S * f.dt_s and abs(left) < 110.0
    for k in range(2):
        follow(g.drift[k], moved[k] / f.dt_s if is_steady else 0.0, 0.2, f.dt_s)
    g.wanted[0], g.wanted[1], g.wanted[2] = left, down, 1.0 * looks


@realtime
def bend_spine(figures: Record, states: Record, gazes: Record, going: Going, t: Tables) -> None:
    """Add the gestures' posture to the gait's, and turn it to look."""
    f, s, g, c = figures[0], states[0], gazes[0], figures[0].channels
    _want(f, s, g, going, t)
    # A head that looks at something stays on it as the body turns.
    turned = math.degrees(f.heading - g.heading) * g.head[2, 0] * (abs(g.wanted[0]) < 90.0)
    g.heading = f.heading
    g.led[0] -= turned
    g.neck[0, 0] -= turned
    g.head[0, 0] -= turned
    most = _FASTEST_DEG_S * f.dt_s
    for k in range(3):
        ahead = 0.18 * g.drift[k, 0] if k < 2 else 0.0
        g.led[k] += clamp(g.wanted[k] + ahead - g.led[k], -most, most)
        follow(g.neck[k], g.led[k], 0.1 if g.wanted[2] else 0.2, f.dt_s)
        follow(g.head[k], g.neck[k, 0], 0.11, f.dt_s)
        follow(g.trunk[k], g.neck[k, 0], 0.3, f.dt_s)

    own_down = own_left = 0.0
    for bend in range(4):
        own_down, own_left = own_down + f.bends[bend, 0], own_left + f.bends[bend, 1]
    heed = clamp(1.0 - c[INWARD], 0.0, 1.0) * (1.0 - 0.7 * s.balancing[0])
    looking, far_looking = heed * g.head[2, 0], heed * g.trunk[2, 0]
    beyond = heed * g.trunk[0, 0] - far_looking * (own_left + c[_TURN])
    beyond -= softly(beyond, _NECK_ALONE_DEG)
    turn = softly(c[_TURN] + 0.6 * beyond, _MOST_TURN_DEG)
    bow = c[_BOW] + 0.12 * (heed * g.trunk[1, 0] - far_looking * own_down)
    # Whatever the chest does, the head stays on its target, but leaves a share to the eyes.
    look = c[_LOOK] + 0.88 * (heed * g.head[0, 0] - looking * (own_left + turn))
    nod = c[_NOD] + 0.75 * (heed * g.head[1, 0] - looking * (own_down + bow))
    look = softly(look + f.bends[HEAD_BEND, 1], _MOST_LOOK_DEG) - f.bends[HEAD_BEND, 1]
    put(f.gestured_bends, HIPS_BEND, (0.0, 0.0, 0.0))
    put(f.gestured_bends, WAIST_BEND, (0.46 * bow, 0.4 * turn, 0.52 * c[_LEAN]))
    put(f.gestured_bends, CHEST_BEND, (0.54 * bow, 0.6 * turn, 0.48 * c[_LEAN]))
    put(f.gestured_bends, HEAD_BEND, (softly(nod, _MOST_NOD_DEG), look, c[_TILT]))
    for bend in range(4):
        put(f.bends, bend, along(vec(f.bends, bend), vec(f.gestured_bends, bend), 1.0))
