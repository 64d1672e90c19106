"""Filtering a tracker's pose: lost joints are held, and an arm that shakes is smoothed.

Each joint's noise is measured as it comes. A clean one passes through exactly.
"""

import math

import numpy as np

from jostle._core.arrays import Floats
from jostle._core.compiled import routine
from jostle._core.vec import Quat, Record, normalised, put, quat, vec

# Rows of `JOINT_FILTER.state`, each four numbers like a quaternion.
IDLE, _LAST, _SPEED, _ACCELERATION, _RATE = range(5)

JOINT_FILTER = np.dtype(
    [
        ("joint", "i8"),
        ("relaxes", "?"),  # a lost finger goes to its IDLE; any other joint is held
        ("smooths", "?"),  # only the arms: the legs' and trunk's errors cancel at a planted foot
        ("state", "f8", (5, 4)),
        ("noise", "f8"),  # a variance
        ("lost_s", "f8"),
        ("back_s", "f8"),  # how much longer it is eased back in
    ],
    align=True,
)

_BLINK_S, _HELD_S, _RELAX_S, _RETURN_S = 0.05, 0.3, 0.25, 0.15
_FURTHEST_M = 1e5
_STILL: Quat = (0.0, 0.0, 0.0, 0.0)
# In a quaternion's units, which are half radians.
_NOISE_FLOOR, _NOISE_S = 0.004**2, 0.25
_PROCESS_NOISE = 25.0  # the acceleration that a real movement is expected to have


@routine
def _dot(a: Quat, b: Quat) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@routine
def _mix(a: Quat, k: float, b: Quat, m: float) -> Quat:
    return (k * a[0] + m * b[0], k * a[1] + m * b[1], k * a[2] + m * b[2], k * a[3] + m * b[3])


@routine
def _towards(a: Quat, b: Quat, share: float) -> Quat:
    return normalised(_mix(a, 1.0 - share, b, math.copysign(share, _dot(a, b))))


@routine
def _alpha_beta(row: Record, previous: Quat, turn: Quat, dt_s: float) -> Quat:
    """An alpha-beta filter, with Kalata's gains for the noise that the joint has shown."""
    state = row.state
    turn = _mix(turn, math.copysign(1.0, _dot(turn, previous)), _STILL, 0.0)
    speed = _mix(turn, 1.0 / dt_s, quat(state, _LAST), -1.0 / dt_s)
    acceleration = _mix(speed, dt_s, quat(state, _SPEED), -dt_s)
    # Noise makes second differences alternate, and movement makes them agree. One jolt is no noise.
    most = 5.0 * row.noise + 10.0 * _NOISE_FLOOR
    sample = min(max(-0.25 * _dot(acceleration, quat(state, _ACCELERATION)), -most), most)
    row.noise = max(row.noise + (sample - row.noise) * min(dt_s / _NOISE_S, 0.5), 0.0)
    put(state, _LAST, turn)
    put(state, _SPEED, speed)
    put(state, _ACCELERATION, acceleration)
    if row.noise <= _NOISE_FLOOR:
        put(state, _RATE, speed)
        return turn
    index = _PROCESS_NOISE * dt_s * dt_s / math.sqrt(row.noise - _NOISE_FLOOR)
    kept = 4.0 / (4.0 + index + math.sqrt(index * (8.0 + index)))
    expected = _mix(previous, 1.0, quat(state, _RATE), dt_s)
    error = _mix(turn, 1.0, expected, -1.0)
    put(state, _RATE, _mix(quat(state, _RATE), 1.0, error, 2.0 * (1.0 - kept) ** 2 / dt_s))
    return normalised(_mix(expected, 1.0, error, 1.0 - kept * kept))


@routine
def filter_input(
    filters: Record,
    given: tuple[Floats, Floats],
    filtered: tuple[Floats, Floats],
    dt_s: float,
    warm: bool,
) -> None:
    """Bring the `filtered` rotations and translations up to date with those `given`."""
    turns, places = filtered
    for k in range(len(filters)):
        row = filters[k]
        turn, at = quat(given[0], row.joint), vec(given[1], row.joint)
        previous = quat(turns, row.joint)
        if abs(at[0]) + abs(at[1]) + abs(at[2]) < _FURTHEST_M:  # false for a NaN
            put(places, row.joint, at)
        if not 1e-6 < _dot(turn, turn) < 1e6:
            row.lost_s += dt_s
            if row.relaxes and row.lost_s > _HELD_S:
                idle = quat(row.state, IDLE)
                put(turns, row.joint, _towards(previous, idle, min(dt_s / _RELAX_S, 1.0)))
            continue
        turn = normalised(turn)
        row.back_s = (_RETURN_S if row.lost_s > _BLINK_S else row.back_s) if warm else 0.0
        if warm and row.back_s <= dt_s:
            turn = _alpha_beta(row, previous, turn, dt_s + row.lost_s) if row.smooths else turn
        else:
            turn = _towards(previous, turn, dt_s / row.back_s) if warm else turn
            put(row.state, _LAST, turn)
            for field in (_SPEED, _ACCELERATION, _RATE):
                put(row.state, field, _STILL)
        row.lost_s, row.back_s = 0.0, max(row.back_s - dt_s, 0.0)
        put(turns, row.joint, turn)
