"""The move that is under way, and what its kinds have in common."""

import math

import numpy as np

from jostle._core.compiled import routine
from jostle._core.vec import Record
from jostle._motion.actor.figure import wrapped
from jostle._motion.actor.moves.led_feet import COURSE
from jostle._motion.actor.moves.postures import COLUMNS
from jostle._motion.actor.travel import GO_TO

MOVE = np.dtype(
    [
        ("take", "i8"),  # of the gesture that asked for it
        *((field, "i8") for field in ("kind", "side")),
        ("strength", "f8"),
        ("is_on", "?"),
        ("is_ready", "?"),  # near enough to its ball, if it has one
        ("is_committed", "?"),
        ("age_s", "f8"),
        ("clock_s", "f8"),  # from the resolution; minus infinity until that is known
        ("before_s", "f8"),  # the same a step ago, which is when a foot that is led now sets out
        ("has_led", "u1", 2),
        ("spot", "c16"),  # where it stood, or means to
        ("heading", "f8"),  # with which it came
        ("speed", "f8"),  # at the commit
        # A jump.
        ("flight_s", "f8"),  # to its top
        ("height", "f8", 2),
        # A ball.
        ("ball", "c16"),
        ("played", "c16"),  # where the figure plays it, for the character's foot to meet it
        ("radius", "f8"),
        ("line", "f8"),  # the heading along which it is to go, or from which it comes
        ("facing", "f8"),  # of the body at it
        ("runs_in", "?"),
        # What outlasts it.
        ("courses", COURSE, 2),
        ("posture", "f8", (len(COLUMNS), 2)),
        ("firm", "f8"),  # how far the solver leaves the hips at the gait's height
        ("free_rising", "f8"),  # its weight against moving them otherwise
        ("ended_s", "f8"),  # since the last was cut short
    ],
    align=True,
)
SLOW_M_S = 0.7
"""Under this its steps keep no beat to fall in with, and they are just stopped in time."""


@routine
def under(point: Record) -> complex:
    return complex(point[0, 2], point[0, 0])


@routine
def heading_to(gap: complex, near: float) -> float:
    """Within a half turn of `near`, which is also the answer for no gap."""
    return near + wrapped(math.atan2(gap.imag, gap.real) - near) if abs(gap) > 0.05 else near


@routine
def go_to(t: Record, place: complex, speed: float) -> None:
    t.mode, t.goal, t.short, t.speed = GO_TO, place, 0.0, speed


@routine
def is_due(m: Record, s: Record, side: int, off_s: float, latest_s: float) -> bool:
    """True once, when a foot should be led off. It waits a little for the other to come down."""
    is_waiting = s.feet[1 - side].is_up and not s.feet[side].is_up and m.clock_s < latest_s
    if m.has_led[side] or not m.is_committed or m.clock_s < off_s or is_waiting:
        return False
    m.has_led[side] = True
    return True
