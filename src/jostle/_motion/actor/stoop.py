"""The trunk turns, bows and crouches to bring a shoulder within reach of a point."""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._core.compiled import routine
from jostle._core.vec import Record, Vec, add, fade, length, put, quat, rotate, sub, vec
from jostle._motion.actor.figure import (
    CHEST_BEND,
    HEAD_BEND,
    HIP_HEIGHT_M,
    HIPS_BEND,
    ON_FEET,
    WAIST_BEND,
    clamp,
    follow,
    way,
)
from jostle._motion.actor.gestures.keys import CHANNELS
from jostle._motion.actor.posing import pose_legs, pose_spine
from jostle._motion.posture import ANGLES

STOOP = np.dtype([(name, "f8", 2) for name in ("bow", "lean", "turn", "sink")], align=True)
"""Springs, in degrees and metres."""
_MOST_BOW_DEG, _LOWEST_M = 72.0, 0.36  # of the hip joints
_BOWED = 0.85  # how far the shoulders go round the pelvis, for a bow that the spine shares
_BACK_M, _BACK_PER_SINK = 0.0016, 0.2  # the hips go back for each degree, and as they go down
_LIFTED_DEG, _TILTED_DEG = -16.0, 18.0
_TRIES, _SWING, _STOOP = 24, ANGLES.index("swing"), CHANNELS.index("stoop")


@routine
def shoulder_of(f: Record, hand: Record, side: int) -> Vec:
    """Where the character's is, under the trunk that the figure has."""
    chest, joint = f.joint[slots.UPPER_CHEST], f.joint[slots.COLLAR + slots.LIMB * side]
    own = add(vec(f.offset, joint), vec(f.offset, f.joint[slots.UPPER_ARM + slots.LIMB * side]))
    own = add(vec(f.at, chest), rotate(quat(f.turn, chest), own))
    x, y, z = add(own, rotate(quat(f.turn, f.joint[slots.CHEST]), vec(hand.shoulder, 0)))
    return x, y + hand.lift, z


@routine
def stoop_for(
    f: Record, hand: Record, side: int, point: Vec, speed: float
) -> tuple[float, float, float, float]:
    """The least bow, lean, turn and sink that bring a point within a hand's `reach`."""
    back, sign = way(-f.heading), 1.0 - 2.0 * side
    pelvis = add(vec(f.pelvis, 0), (0.0, hand.lift, 0.0))
    x, y, z = sub(point, pelvis)
    goal, height = complex(z, x) * back, y
    x, y, z = sub(shoulder_of(f, hand, side), pelvis)
    shoulder = complex(z, x) * back
    # It bows to the side less readily than forwards, and never backwards.
    gap = goal - 0.7 * shoulder
    toward = complex(max(gap.real, 0.0) + 0.15, 0.6 * gap.imag)
    toward *= 1.0 / abs(toward)
    most_bow = _MOST_BOW_DEG * (0.35 + 0.65 * toward.real**2) * fade(gap.real, 0.0, -0.5)
    most_sink = max(f.pelvis[0, 1] - _LOWEST_M, 0.0) * (0.25 + 0.75 * fade(speed, 0.3, 1.0))
    most_sink *= fade(point[1] / (HIP_HEIGHT_M + hand.lift), 0.15, 1.1) * (f.state == ON_FEET)
    best, least, last = 0.0, math.inf, math.inf
    for k in range(_TRIES + 1):
        share = k / _TRIES
        bow, sink = most_bow * share * (1.6 - 0.6 * share), most_sink * share**1.5
        angle, own = math.radians(_BOWED * bow), shoulder * toward.conjugate()
        ahead = own.real * math.cos(angle) + y * math.sin(angle) - _BACK_M * bow
        up = y * math.cos(angle) - own.real * math.sin(angle) - sink
        apart = goal - toward * complex(ahead - _BACK_PER_SINK * sink, own.imag)
        short = length((apart.real, apart.imag, height - up)) - hand.reach
        if short <= 0.0:
            best, least = share + (short / (last - short) / _TRIES if k > 0 else 0.0), 0.0
            break
        if short < least:
            best, least = share, short
        last = short
    best *= fade(least, 0.2, 0.7)  # what is far out of reach is only reached towards
    bow, off = most_bow * best * (1.6 - 0.6 * best), math.atan2(sign * goal.imag, goal.real + 0.1)
    turn = 30.0 * math.sin(off) * fade(abs(off - 0.5), 1.8, 0.7) - 22.0 * fade(
        best, 0.35, 0.0
    ) * math.cos(off)
    return bow * toward.real, bow * toward.imag, sign * turn, most_sink * best**1.5


@routine
def stoop(f: Record, s: Record, goal: tuple[float, float, float, float], share: float) -> None:
    """Springs follow the goal, and the body takes a share of what they have."""
    bow = share * follow(s.bow, goal[0], 0.16, f.dt_s)
    lean = share * follow(s.lean, goal[1], 0.16, f.dt_s)
    turn = share * follow(s.turn, goal[2], 0.16, f.dt_s)
    sink = share * follow(s.sink, goal[3], 0.18, f.dt_s)
    hips = 0.5 * (f.state == ON_FEET)
    put(f.bends, HIPS_BEND, add(vec(f.bends, HIPS_BEND), (hips * bow, 0.0, 0.4 * hips * lean)))
    waist = (0.8 - hips) * bow, 0.5 * turn, (0.6 - 0.4 * hips) * lean
    put(f.bends, WAIST_BEND, add(vec(f.bends, WAIST_BEND), waist))
    put(f.bends, CHEST_BEND, add(vec(f.bends, CHEST_BEND), (0.2 * bow, 0.5 * turn, 0.4 * lean)))
    put(f.bends, HEAD_BEND, add(vec(f.bends, HEAD_BEND), (-0.45 * bow, -0.8 * turn, -0.5 * lean)))
    ahead = way(f.heading)
    moved = -ahead * (2.0 * hips * _BACK_M * complex(bow, lean) + _BACK_PER_SINK * sink)
    put(f.pelvis, 0, add(vec(f.pelvis, 0), (moved.imag, -sink - 0.0005 * hips * bow, moved.real)))
    for side in range(2):
        f.arms[side, _SWING] += 0.75 * bow  # an arm that hangs goes on hanging
        apart = ahead * complex(0.0, (1.0 - 2.0 * side) * clamp(sink, 0.0, 0.45))
        put(f.knee_ways, side, add(vec(f.knee_ways, side), (apart.imag, 0.0, apart.real)))


@routine
def lead_gesture(f: Record, s: Record, hands: Record, speed: float) -> None:
    """A gesture times its stoop with its keys, and turns the chest for itself."""
    share, goal = f.channels[_STOOP], (s.bow[0], s.lean[0], 0.0, s.sink[0])
    for side in range(2):
        if f.palms[side].is_led and share > 0.0:
            pose_legs(f)
            pose_spine(f)
            bow, lean, _, sink = stoop_for(f, hands[side], side, vec(f.palms[side].at, 0), speed)
            goal = bow, lean, 0.0, sink
    if share < 0.01:  # nothing shows yet, so the springs need not lag
        s.bow[0], s.lean[0], s.sink[0] = goal[0], goal[1], goal[3]
    stoop(f, s, goal, max(share, 0.0))


@routine
def make_room(f: Record, hands: Record) -> None:
    """A head that overhangs the shoulders is lifted off an arm that reaches, and tilted away."""
    lifted = away = 0.0
    for side in range(2):
        hand, palm = hands[side], f.palms[side]
        is_wanted = palm.is_led or palm.share > 0.0
        share = hand.overhang * follow(hand.room, 1.0 * is_wanted, 0.2, f.dt_s)
        lifted, away, palm.is_led = max(lifted, share), away + (2.0 * side - 1.0) * share, False
    nod, look, tilt = vec(f.bends, HEAD_BEND)
    nod += lifted * (min(nod, _LIFTED_DEG) - nod)
    put(f.bends, HEAD_BEND, (nod, look * (1.0 - 0.6 * lifted), tilt + _TILTED_DEG * away))
