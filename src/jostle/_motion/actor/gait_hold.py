"""How a layer takes the body from the gait for a while, to sit or to fall.

The gait goes on standing at a spot, ready to take the body back. Between steps its `place` and
velocity are the body's own, since the rest of the actor reads them there.
"""

import numpy as np

from jostle._body import armature as slots
from jostle._core.compiled import routine
from jostle._core.vec import Record, along, scale, vec
from jostle._motion.actor.figure import way
from jostle._motion.actor.stepping import HALF_STANCE_M, TOE_OUT, leftward
from jostle._motion.actor.travel import STAND

HOLD = np.dtype(
    [
        ("is_held", "?"),
        ("spot", "c16"),
        ("place", "c16"),
        # The gait's own orders, while it is given others.
        ("mode", "i8"),
        ("goal", "c16"),
        ("speed", "f8"),
        ("faces", "u1"),
        ("facing", "f8"),
    ],
    align=True,
)
_LIMB_MASSES = (
    *((slots.THIGH, 0.084), (slots.SHIN, 0.082), (slots.FOOT, 0.033)),
    *((slots.UPPER_ARM, 0.011), (slots.FOREARM, 0.024), (slots.HAND, 0.0135)),
)
"""De Leva's segments, each shared between the joints at its ends."""


@routine
def before_gait(h: Record, t: Record) -> None:
    h.mode, h.goal, h.speed, h.faces, h.facing = t.mode, t.goal, t.speed, t.faces, t.facing
    if h.is_held:
        t.mode, t.faces, t.place, t.drive = STAND, False, h.spot, 0j


@routine
def after_gait(h: Record, t: Record) -> None:
    t.mode, t.goal, t.speed, t.faces, t.facing = h.mode, h.goal, h.speed, h.faces, h.facing
    if h.is_held:
        t.shove = t.braking = t.urge = t.toppled = 0j
        t.is_caught = True


@routine
def stand_at(g: Record, place: complex, heading: float) -> None:
    """Put the gait there at once, at rest."""
    t = g.travel
    t.place, t.heading[0], t.heading[1], t.aim, t.wish = place, heading, 0.0, heading, heading
    t.drive = t.urge = t.shove = t.braking = t.toppled = 0j
    g.steps.is_stepping = False
    for side in range(2):
        foot, sign = g.steps.feet[side], leftward(side)
        foot.place = place + way(heading) * complex(0.0, sign * HALF_STANCE_M)
        foot.yaw, foot.is_up, foot.lift = heading + sign * TOE_OUT, False, 0.0


@routine
def take_hold(h: Record, t: Record) -> None:
    h.is_held, h.spot, h.place = True, t.place, t.place


@routine
def let_go(h: Record, t: Record) -> None:
    if h.is_held:
        h.is_held, t.place, t.drive = False, h.spot, 0j


@routine
def show_place(h: Record, t: Record, place: complex, dt_s: float) -> None:
    t.drive = (place - h.place) * (1.0 / dt_s) if dt_s > 0.0 else 0j
    t.place = h.place = place


@routine
def under_centre(f: Record) -> complex:
    """The floor under the posed figure's centre of mass."""
    centre = along(
        scale(vec(f.at, f.joint[slots.CHEST]), 0.435), vec(f.at, f.joint[slots.HEAD]), 0.07
    )
    for side in range(2):
        for slot, share in _LIMB_MASSES:
            centre = along(centre, vec(f.at, f.joint[slot + slots.LIMB * side]), share)
    return complex(centre[2], centre[0])
