"""The figure that acts: the average mannequin, and what the stages of a step tell each other.

Every actor performs on this one body, in its metres and seconds. The contact solver then hands
the pose to the character, whose lengths go by its legs and whose times by their square root.
A place on the floor is a complex number, z + ix, so that `way(heading)` is straight ahead.
"""

import math
from functools import cache

import numpy as np

from jostle._body.armature import ROLE_SLOTS, ROLES
from jostle._body.mannequin import mannequin
from jostle._body.mannequin.landmarks import curl_axis
from jostle._body.roles import SIDES
from jostle._core import quat
from jostle._core.character import Character, humanoid_of
from jostle._core.compiled import routine
from jostle._core.vec import Record, Vec
from jostle._motion.actor.gestures.keys import CHANNELS
from jostle._motion.posture import AT_EASE, arm_joints

MOST_JOINTS = 96
LEG_M, HIP_HEIGHT_M, HALF_HIPS_M = 0.845, 0.92, 0.088
GRAVITY_M_S2 = 9.81
HIPS_BEND, WAIST_BEND, CHEST_BEND, HEAD_BEND = range(4)
ON_FEET, SITTING, FALLING, LYING, RISING = range(5)
WEIGHT, FORWARD, SINK, TIP = map(CHANNELS.index, ("weight", "forward", "sink", "tip"))

FOOTWORK = np.dtype(
    [
        ("take", "i8"),  # rises whenever a routine with `steps` starts; 0 while none is asked for
        ("routine", "i8"),  # in `repertoire.ROUTINES`
        ("side", "i8"),  # of the leading hand: 0 is the left
        ("intensity", "f8"),
        ("clock_s", "f8"),  # since it started
        ("resolves_in_s", "f8"),  # infinite until it is known
        ("has_aim", "?"),
        ("has_at", "?"),
        ("aim", "f8", (1, 3)),  # in the world, as `at` is
        ("at", "f8", (1, 3)),
    ],
    align=True,
)
PALM = np.dtype(
    [
        ("share", "f8"),  # from 0 to 1. It is cleared after each step, and the hand then lets go
        ("ease_s", "f8"),  # about how long the hand takes to follow a change of that
        ("at", "f8", (1, 3)),  # in the world
        ("way", "f8", (1, 3)),  # that it faces, or zero for as the arm brings it
        ("shape", "i8"),  # 1 for the first of `hand_shapes.SHAPES`; 0 leaves the fingers alone
        ("stoops", "u1"),  # whether the trunk and the knees help
        ("is_led", "?"),  # by the trunk, which goes to `at` as far as the `stoop` channel says
        ("weight", "f8"),  # the answers: how far the hand has gone to it
        ("miss", "f8"),  # and how far from `at` the character's palm was
    ],
    align=True,
)
"""An order to put a palm on a point, which any step before `Order.STOOP` may give."""

FIGURE = np.dtype(
    [
        ("dt_s", "f8"),
        ("time_s", "f8"),
        ("state", "i8"),  # from `ON_FEET` to `RISING`
        # Its skeleton, whose joints are unrotated at rest.
        ("count", "i8"),
        ("parent", "i8", MOST_JOINTS),
        ("offset", "f8", (MOST_JOINTS, 3)),
        ("joint", "i8", ROLE_SLOTS),  # of each of `armature`'s role slots
        ("arm_joints", "i8", (2, len(arm_joints("left")))),
        ("thumb_axis", "f8", (1, 3)),
        # What it is asked to be.
        ("channels", "f8", len(CHANNELS)),  # of the gestures' keys
        ("pelvis", "f8", (1, 3)),  # between the hip joints, in the world
        ("heading", "f8"),  # radians to the left of +Z
        ("bends", "f8", (4, 3)),  # degrees forward, to the left about the upright, and leaning left
        ("ankles", "f8", (2, 3)),
        ("foot_turns", "f8", (2, 4)),
        ("toe_bends", "f8", 2),  # radians
        ("knee_ways", "f8", (2, 3)),
        ("arms", "f8", (2, len(AT_EASE))),  # the angles of `posture`
        # What its gestures and gaze have made of that.
        ("footwork", FOOTWORK),
        ("gestured_bends", "f8", (4, 3)),  # their part of `bends`
        ("gestured_arms", "f8", 2),  # how far they have each arm, from 0 to 1
        ("palms", PALM, 2),
        ("kick", "c16"),  # the velocity that a push gives it in this step, which no blend hides
        ("switch_s", "f8"),  # set in the step in which the pose changes source: the blend's length
        # Its pose.
        ("local", "f8", (MOST_JOINTS, 4)),
        ("at", "f8", (MOST_JOINTS, 3)),  # in the world; the hips' is also their translation
        ("turn", "f8", (MOST_JOINTS, 4)),
    ],
    align=True,
)


@cache
def performer() -> Character:
    return mannequin()


def new_figure() -> Record:
    """A one-element array of `FIGURE`."""
    body, figures = performer(), np.zeros(1, FIGURE)
    figure, skeleton, humanoid = figures[0], body.skeleton, humanoid_of(body)
    count = figure["count"] = len(skeleton)
    figure["parent"][:count], figure["offset"][:count] = (
        skeleton.parents,
        skeleton.rest.translations,
    )
    figure["joint"] = [humanoid.roles[role] for role in ROLES]
    figure["arm_joints"] = [[*map(skeleton.names.index, arm_joints(side))] for side in SIDES]
    figure["thumb_axis"] = curl_axis("Thumb", quat.unit(humanoid.tips["leftThumbDistal"]))
    figure["local"] = figure["turn"] = quat.IDENTITY
    return figures


@routine
def way(heading: float) -> complex:
    return complex(math.cos(heading), math.sin(heading))


@routine
def floor_of(at: Vec) -> complex:
    return complex(at[2], at[0])


@routine
def in_space(place: complex, height: float) -> Vec:
    return (place.imag, height, place.real)


@routine
def wrapped(angle: float) -> float:
    """Within a half turn of zero."""
    return angle - math.tau * math.floor(angle / math.tau + 0.5)


@routine
def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@routine
def at_most(value: complex, size: float) -> complex:
    return value * min(size / (abs(value) + 1e-12), 1.0)


@routine
def share_of(dt_s: float, lag_s: float) -> float:
    """How much of the way to its goal a value that lags by so long goes in a step."""
    return 1.0 - math.exp(-dt_s / lag_s)


@routine
def follow(state: Record, goal: float, lag_s: float, dt_s: float) -> float:
    """Step a critically damped spring, whose state is its value and its rate. It trails a steady
    movement by `lag_s`, and is exact for any step."""
    rate = 2.0 / lag_s
    off, decay = state[0] - goal, math.exp(-rate * dt_s)
    drift = state[1] + rate * off
    state[0], state[1] = (
        goal + (off + drift * dt_s) * decay,
        (state[1] - rate * drift * dt_s) * decay,
    )
    return state[0]  # type: ignore[no-any-return]


@routine
def ring(state: Record, goal: float, period_s: float, damping: float, dt_s: float) -> float:
    """Like `follow`, for a spring that overshoots. `damping` is under 1."""
    rate = math.tau / period_s
    fading, swing = rate * damping, rate * math.sqrt(1.0 - damping * damping)
    off, decay = state[0] - goal, math.exp(-fading * dt_s)
    cosine, sine = math.cos(swing * dt_s), math.sin(swing * dt_s) / swing
    state[0] = goal + decay * (off * cosine + (state[1] + fading * off) * sine)
    state[1] = decay * (state[1] * cosine - (rate * rate * off + fading * state[1]) * sine)
    return state[0]  # type: ignore[no-any-return]


@routine
def looked_up(x: float, xs: tuple[float, ...], ys: tuple[float, ...]) -> float:
    """Straight between a table's entries, and level beyond its ends."""
    for k in range(1, len(xs)):
        if x < xs[k]:
            return ys[k - 1] + (ys[k] - ys[k - 1]) * max(x - xs[k - 1], 0.0) / (xs[k] - xs[k - 1])
    return ys[len(ys) - 1]


@routine
def softly(value: float, most: float) -> float:
    """As given when small, and never quite at a limit."""
    return value / math.sqrt(math.sqrt(1.0 + (value / most) ** 4))


@routine
def lesser(a: float, b: float, within: float) -> float:
    """The lesser of two, and a little less where they are this near, so that it has no corner."""
    near = max(within - abs(a - b), 0.0)
    return min(a, b) - near * near / (4.0 * within)
