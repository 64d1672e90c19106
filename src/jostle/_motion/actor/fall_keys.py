"""The postures of falling, lying and getting up. They are our own, for the average mannequin.

Each is in a frame on the floor that carries the body's momentum: +Z is the way that it will face
once it is up, and +X is to its left. A key names what has changed since the one before.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from jostle._core.vec import Record
from jostle._motion.actor.figure import FALLING, LYING, RISING

PELVIS, HIPS, BACK, HEAD = 0, 3, 6, 9
"""Metres; then degrees forward, to the left about the spine, and leaning left."""
FOOT, FOOT_TURN, KNEE, WRIST, PALM, ELBOW = 12, 15, 18, 19, 22, 24
"""The left side's. A foot has its place were it flat, with its clearance for a height; then its
pitch, its yaw, and its tilt with a body on its side. A palm has how flat it lies, and its yaw.
Knees and elbows swivel outwards."""
SIDE = 13
DRAG = FOOT + 2 * SIDE
"""How hard the floor brakes the body, as a share of its weight."""
OWN = DRAG + 1
"""From 0, for shoulders and hands as the gait has them, to 1."""
WIDTH = OWN + 1

FORWARDS, BACKWARDS, SIDEWAYS = range(3)
MOST_KEYS = 36
KEYS = np.dtype(
    [
        ("count", "i8"),
        ("slump", "i8"),  # the key that it is knocked back to
        ("rest", "i8"),  # the last in which it lies
        ("ready", "i8"),  # and the one from which it gets up, flat on its front or its back
        ("stand", "c16"),  # where it ends
        ("seconds", "f8", MOST_KEYS),  # from the key before
        ("state", "i8", MOST_KEYS),  # on the way to it
        ("values", "f8", (MOST_KEYS, WIDTH)),
        ("rates", "f8", (MOST_KEYS, WIDTH)),
    ],
    align=True,
)

_LIMB = {"foot": FOOT, "sole": FOOT_TURN, "knee": KNEE, "hand": WRIST, "palm": PALM, "elbow": ELBOW}
_PLACES = {"pelvis": PELVIS, "hips": HIPS, "back": BACK, "head": HEAD, "drag": DRAG, "own": OWN}
_PLACES |= {s + "_" + n: at + SIDE * k for k, s in enumerate("lr") for n, at in _LIMB.items()}
_FLOOR = 0.03  # the height of a wrist whose palm is on it
_HAND_STEP_M, _FOOT_STEP_M = 0.07, 0.065

_Key = tuple[int, float, dict[str, ArrayLike]]


def _key(state: int, after_s: float, **changes: ArrayLike) -> _Key:
    return state, after_s, changes


# fmt: off
_ONTO_FRONT = (
    # The feet are left behind and the hands go out. Knees land, then hands, and the arms give.
    _key(FALLING, 0.23, pelvis=(0, 0.68, -0.12), hips=(50, 0, 0), back=(6, 0, 0), head=(-28, 0, 0),
         l_foot=(0.12, 0.06, -0.5), l_sole=(50, 5, 0), r_foot=(-0.12, 0.1, -0.8),
         r_sole=(72, -5, 0), l_knee=8, r_knee=8, l_hand=(0.29, 0.72, 0.62), l_palm=(0.5, 0),
         r_hand=(-0.29, 0.68, 0.58), r_palm=(0.5, 0), drag=0.15, own=1),
    _key(FALLING, 0.17, pelvis=(0, 0.43, -0.1), hips=(72, 0, 0), back=(4, 0, 0), head=(-40, 0, 0),
         l_foot=(0.11, 0.05, -0.84), l_sole=(85, 0, 0), r_foot=(-0.11, 0.07, -0.88),
         r_sole=(90, 0, 0), l_hand=(0.31, 0.1, 0.6), l_palm=(1, -5), r_hand=(-0.31, 0.07, 0.57),
         r_palm=(1, 5), drag=1.0),
    _key(FALLING, 0.14, pelvis=(0, 0.28, -0.04), hips=(79, 0, 0), back=(-4, 0, 0),
         l_foot=(0.1, 0.1, -1.0), l_sole=(125, 0, 0), r_foot=(-0.1, 0.14, -1.0), r_sole=(130, 0, 0),
         l_hand=(0.31, _FLOOR, 0.6), r_hand=(-0.31, _FLOOR, 0.57), l_elbow=15, r_elbow=15,
         drag=1.3),
    _key(FALLING, 0.24, pelvis=(0, 0.125, 0), hips=(86, 0, 0), back=(-6, 0, 0), head=(-30, 15, 0),
         l_foot=(0.1, 0.12, -1.04), l_sole=(165, 0, 0), r_foot=(-0.11, 0.22, -0.98),
         r_sole=(175, 0, 0), l_elbow=30, r_elbow=30, drag=0.9),
    _key(FALLING, 0.45, pelvis=(0, 0.112, 0), hips=(89, 0, 0), back=(-2, 0, 0), head=(-8, 48, 0),
         l_foot=(0.12, 0, -1.11), l_sole=(150, 0, 0), r_foot=(-0.13, 0, -1.105),
         r_sole=(150, 0, 0), l_knee=20, r_knee=25, drag=0.8),
    _key(LYING, 0.7, head=(-10, 44, 0)),
)
_FROM_FRONT = (
    # It presses up, walks its hands back, kneels up, brings a foot through, and rises on it.
    _key(RISING, 0.5, pelvis=(0, 0.17, -0.02), hips=(76, 0, 0), back=(-14, 0, 0), head=(-12, 8, 0),
         l_foot=(0.11, 0, -0.97), l_sole=(80, 0, 0), r_foot=(-0.11, 0, -0.97), r_sole=(80, 0, 0),
         l_knee=6, r_knee=6, l_elbow=10, r_elbow=10),
    _key(RISING, 0.45, pelvis=(0, 0.37, -0.15), hips=(80, 0, 0), back=(8, 0, 0), head=(-8, 0, 0),
         l_elbow=0, r_elbow=0),
    _key(RISING, 0.3, pelvis=(-0.02, 0.41, -0.2), hips=(80, 0, 0), l_hand=(0.27, _FLOOR, 0.22)),
    _key(RISING, 0.32, pelvis=(0, 0.465, -0.33), hips=(80, 0, 0), back=(14, 0, 0),
         r_hand=(-0.2, _FLOOR, 0.2)),
    _key(RISING, 0.5, pelvis=(-0.02, 0.47, -0.48), hips=(30, 0, 0), back=(16, 0, 0),
         head=(-4, 0, 0), l_hand=(0.33, 0.46, -0.14), l_palm=(0.1, 0), r_hand=(-0.28, 0.44, -0.14),
         r_palm=(0.1, 0)),
    _key(RISING, 0.6, pelvis=(-0.04, 0.485, -0.43), hips=(10, 0, -5), back=(12, 0, 0),
         l_foot=(0.17, 0, -0.1), l_sole=(0, 7, 0), l_knee=14, l_hand=(0.33, 0.64, -0.1)),
    _key(RISING, 0.32, pelvis=(0.01, 0.49, -0.35), hips=(20, 0, 0), back=(18, 0, 0),
         head=(-12, 0, 0), l_hand=(0.22, 0.6, 0.0), l_palm=(0.9, -25), l_knee=8, l_elbow=15,
         r_hand=(-0.24, 0.48, -0.08), r_palm=(0, 0)),
    _key(RISING, 0.48, pelvis=(0.06, 0.7, -0.25), hips=(32, 0, 0), back=(18, 0, 0),
         l_hand=(0.21, 0.66, -0.01), r_hand=(-0.19, 0.64, 0.04), r_sole=(66, 0, 0), l_elbow=5),
    _key(RISING, 0.5, pelvis=(0.08, 0.89, -0.13), hips=(9, 0, 0), back=(10, 0, 0), head=(2, 0, 0),
         r_foot=(-0.056, 0, -0.1), r_sole=(0, -7, 0), l_knee=4, r_knee=4, l_elbow=0,
         l_hand=(0.32, 0.88, 0.0), l_palm=(0, 0), r_hand=(-0.18, 0.88, -0.02), own=0.6),
    _key(RISING, 0.4, pelvis=(0.057, 0.917, -0.1), hips=(0, 0, 0), back=(0, 0, 0), own=0),
)
_ON_BACK = _key(
    FALLING, 0.45, pelvis=(0, 0.1, 0.1), hips=(-90, 0, 0), back=(2, 0, 0), head=(2, 14, 0),
    l_foot=(0.17, 0, 0.76), l_sole=(-22, 12, 0), r_foot=(-0.17, 0, 0.91), r_sole=(-58, -14, 0),
    l_knee=14, r_knee=14, l_hand=(0.4, _FLOOR, 0.0), l_palm=(1, 20), r_hand=(-0.4, _FLOOR, -0.02),
    r_palm=(1, -20), l_elbow=25, r_elbow=25, drag=0.8,
)
_ONTO_BACK = (
    # It topples over its heels, and one leg kicks up. It lands on its seat and hands, and rolls
    # down its back with its chin tucked in.
    _key(FALLING, 0.25, pelvis=(0, 0.63, 0), hips=(-42, -8, 0), back=(4, -6, 0), head=(16, 0, 0),
         l_foot=(0.13, 0.04, 0.54), l_sole=(-18, 8, 0), r_foot=(-0.14, 0.24, 0.7),
         r_sole=(-32, -8, 0), l_knee=8, r_knee=8, l_hand=(0.5, 1.06, 0.08), l_palm=(0.2, 30),
         r_hand=(-0.54, 0.76, -0.16), r_palm=(0.2, -30), drag=0.15, own=1),
    _key(FALLING, 0.16, pelvis=(0, 0.26, 0.03), hips=(-58, -6, 0), back=(26, -4, 0),
         head=(20, 0, 0), l_foot=(0.15, 0.08, 0.76), l_sole=(-28, 8, 0), r_foot=(-0.15, 0.34, 0.8),
         r_sole=(-48, -8, 0), l_hand=(0.48, 0.4, -0.06), l_palm=(0.6, 35),
         r_hand=(-0.42, 0.22, -0.16), r_palm=(0.8, -35), drag=0.5),
    _key(FALLING, 0.1, pelvis=(0, 0.115, 0.05), hips=(-66, 0, 0), back=(34, 0, 0), head=(24, 0, 0),
         l_foot=(0.15, 0.12, 0.76), l_sole=(-35, 8, 0), r_foot=(-0.15, 0.36, 0.76),
         r_sole=(-58, -8, 0), l_hand=(0.41, 0.1, -0.08), l_palm=(1, 30),
         r_hand=(-0.39, _FLOOR, -0.1), r_palm=(1, -30), drag=1.8),
    _key(FALLING, 0.28, pelvis=(0, 0.125, 0.1), hips=(-98, 0, 0), back=(26, 0, 0), head=(24, 0, 0),
         l_foot=(0.15, 0.26, 0.66), l_sole=(-50, 8, 0), r_foot=(-0.15, 0.42, 0.7),
         r_sole=(-70, -8, 0), l_hand=(0.4, _FLOOR, 0.0), r_hand=(-0.4, _FLOOR, -0.02),
         l_elbow=20, r_elbow=20, drag=0.9),
    _ON_BACK,
    _key(LYING, 0.7, head=(3, 4, 0)),
)
_ONTO_SIDE = (
    # The lower arm reaches for the floor, the hip lands, and the upper hand stops the roll.
    _key(FALLING, 0.2, pelvis=(0, 0.68, 0.02), hips=(-24, 72, 0), back=(16, 0, -6),
         head=(6, 15, -10), l_foot=(0.04, 0.05, 0.28), l_sole=(10, 75, -10),
         r_foot=(0.16, 0.09, 0.5), r_sole=(10, 65, -20), l_hand=(0.24, 0.66, -0.6),
         l_palm=(0.5, 130), r_hand=(0.42, 0.98, 0.02), drag=0.15, own=1),
    _key(FALLING, 0.19, pelvis=(0, 0.27, 0.07), hips=(-54, 66, 0), back=(20, 6, -12),
         head=(8, 12, -16), l_foot=(0.1, 0.05, 0.64), l_sole=(15, 68, -50),
         r_foot=(0.24, 0.14, 0.7), r_sole=(15, 62, -50), l_hand=(0.32, 0.06, -0.62),
         l_palm=(1, 115), r_hand=(0.44, 0.56, -0.16), r_palm=(0.4, 120), drag=0.6),
    _key(FALLING, 0.1, pelvis=(0, 0.165, 0.09), hips=(-68, 64, 0), back=(20, 6, -16),
         l_foot=(0.12, 0.06, 0.74), l_sole=(20, 66, -70), r_foot=(0.28, 0.2, 0.78),
         r_sole=(20, 62, -70), l_hand=(0.36, _FLOOR, -0.62), l_palm=(1, 110),
         r_hand=(0.43, 0.36, -0.22), drag=1.8),
    _key(FALLING, 0.28, pelvis=(0, 0.16, 0.1), hips=(-88, 58, 0), back=(20, 4, -10),
         head=(14, 0, -12), l_foot=(0.14, 0.08, 0.76), l_sole=(20, 62, -85),
         r_foot=(0.2, 0.32, 0.76), r_sole=(20, 56, -90), l_hand=(0.46, 0.045, -0.56),
         l_palm=(0.1, 100), r_hand=(0.36, 0.14, -0.18), r_palm=(0.9, 125), drag=0.9),
    _key(FALLING, 0.45, pelvis=(0, 0.158, 0.1), hips=(-88, 68, 0), back=(18, 4, -4),
         head=(10, 6, 16), l_foot=(0.2, 0, 0.7), l_sole=(22, 78, -85),
         r_foot=(0.17, 0.13, 0.8), r_sole=(22, 70, -82), r_hand=(0.36, _FLOOR, -0.18),
         r_palm=(1, 125), drag=0.8),
    _key(LYING, 0.6, head=(12, 2, 14)),
    _key(RISING, 0.38, pelvis=(0, 0.135, 0.1), hips=(-90, 34, 0), back=(10, -8, 0),
         head=(12, -8, 0), l_foot=(0.18, 0.02, 0.72), l_sole=(10, 40, -45),
         r_foot=(-0.08, 0.16, 0.84), r_sole=(5, 25, -55), l_hand=(0.52, 0.14, -0.26),
         l_palm=(0.1, 60), r_hand=(-0.04, 0.4, -0.08), r_palm=(0.2, 50)),
    _key(RISING, 0.38, **(_ON_BACK[2] | {"head": (12, 0, 0)})),
)
_FROM_BACK = (
    # It sits up, draws its feet in, turns onto one hand, and pushes itself over them.
    _key(RISING, 0.55, pelvis=(0, 0.11, 0.1), hips=(-68, 0, 0), back=(36, 0, 0), head=(20, 0, 0),
         l_foot=(0.15, 0, 0.52), l_sole=(0, 7, 0), l_knee=10, l_elbow=0, r_elbow=0),
    _key(RISING, 0.55, pelvis=(0, 0.11, 0.1), hips=(-36, -8, -4), back=(42, -10, -8),
         head=(6, -10, 0), r_foot=(-0.076, 0, 0.52), r_sole=(0, -7, 0), r_knee=16,
         l_hand=(0.3, 0.42, 0.36), l_palm=(0.1, 0)),
    _key(RISING, 0.3, pelvis=(-0.01, 0.115, 0.11), hips=(-26, -14, -8), back=(44, -14, -12),
         r_hand=(-0.42, _FLOOR, 0.16), r_palm=(1, -50), l_hand=(0.22, 0.56, 0.5)),
    _key(RISING, 0.45, pelvis=(-0.07, 0.27, 0.22), hips=(6, -22, -22), back=(42, -16, -20),
         head=(-8, 0, 14), l_hand=(0.08, 0.56, 0.72), l_knee=14, r_knee=20),
    _key(RISING, 0.38, pelvis=(0, 0.42, 0.32), hips=(32, -8, -8), back=(32, -6, -6),
         head=(-22, 0, 6), l_hand=(0.27, 0.52, 0.8), r_hand=(-0.34, 0.32, 0.5), r_palm=(0.2, -20)),
    _key(RISING, 0.5, pelvis=(0.037, 0.72, 0.38), hips=(34, 0, 0), back=(18, 0, 0),
         head=(-18, 0, 0), l_hand=(0.27, 0.68, 0.7), r_hand=(-0.22, 0.66, 0.66), l_palm=(0, 0),
         r_palm=(0, 0), l_knee=6, r_knee=6, own=0.8),
    _key(RISING, 0.6, pelvis=(0.037, 0.917, 0.52), hips=(0, 0, 0), back=(0, 0, 0), head=(0, 0, 0),
         l_hand=(0.28, 0.89, 0.56), r_hand=(-0.21, 0.89, 0.56), own=0),
)
# fmt: on


def _values(keys: tuple[_Key, ...]) -> np.ndarray:
    rows, row = [], np.zeros(WIDTH)
    for _, _, changes in keys:
        for name, value in changes.items():
            row[_PLACES[name] : _PLACES[name] + np.size(value)] = value
        rows.append(row.copy())
    return np.array(rows)


def _rates(values: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """Fritsch and Butland's, which never overshoot: what is the same in two keys stays still."""
    slopes, rates = np.diff(values, axis=0) / seconds[1:, None], np.zeros_like(values)
    products, sums = slopes[:-1] * slopes[1:], slopes[:-1] + slopes[1:]
    rates[1:-1] = 2.0 * np.maximum(products, 0.0) / np.where(products > 0.0, sums, 1.0)
    rates[0] = slopes[0] * (np.arange(WIDTH) < BACK)
    return rates


def _lifts(before: np.ndarray, after: np.ndarray, raised_m: float) -> np.ndarray:
    """A hand or a foot that changes its place on the floor is lifted on the way."""
    lifts = np.zeros(WIDTH)
    limbs = (FOOT, 0.0, _FOOT_STEP_M + 0.3 * raised_m), (WRIST, _FLOOR, _HAND_STEP_M)
    for first, floor, lift in limbs:
        for at in (first, first + SIDE):
            is_moved = (before[at : at + 3] != after[at : at + 3]).any()
            lifts[at + 1] = lift * (before[at + 1] == after[at + 1] == floor and is_moved)
    return lifts


def _fill(table: Record, down: tuple[_Key, ...], up: tuple[_Key, ...], raised_m: float) -> None:
    keys = down + up
    values, seconds = _values(keys), np.array([key[1] for key in keys])
    low = np.clip((0.85 - values[:, [PELVIS + 1]]) / 0.75, 0.0, 1.0)
    values[:, [PELVIS + 1, WRIST + 1, WRIST + SIDE + 1]] += raised_m * low**1.5
    for lifts in (values[: len(down), at + 1] for at in (FOOT, FOOT + SIDE)):
        lifts += 0.3 * raised_m * (lifts > 0.0)  # such a body's feet are large too
    rates, rows = _rates(values, seconds), list[tuple[float, int, Record, Record]]()
    for k, (state, span, _) in enumerate(keys):
        if k == len(down):
            table["ready"] = len(rows) - 1
        if state == RISING and (lifts := _lifts(values[k - 1], values[k], raised_m)).any():
            middle = 0.5 * (values[k - 1] + values[k]) + span * (rates[k - 1] - rates[k]) / 8.0
            rate = 1.5 * (values[k] - values[k - 1]) / span - 0.25 * (rates[k - 1] + rates[k])
            rows.append((span := span / 2.0, state, middle + lifts, rate))
        rows.append((span, state, values[k], rates[k]))
    table["count"] = len(rows)
    for name, column in zip(
        ("seconds", "state", "values", "rates"), zip(*rows, strict=True), strict=True
    ):
        table[name][: len(rows)] = column
    table["rest"] = [key[0] for key in keys].index(LYING)
    table["slump"] = table["rest"] - 2
    x, _, z = 0.5 * (values[-1, FOOT : FOOT + 3] + values[-1, FOOT + SIDE : FOOT + SIDE + 3])
    table["stand"] = complex(z, x)


def _mirrored(rows: np.ndarray) -> np.ndarray:
    signs, order = np.ones(WIDTH), np.arange(WIDTH)
    signs[[PELVIS, HIPS + 1, HIPS + 2, BACK + 1, BACK + 2, HEAD + 1, HEAD + 2]] = -1.0
    for at in (FOOT, FOOT_TURN + 1, WRIST, PALM + 1):
        signs[[at, at + SIDE]] = -1.0
    order[FOOT:DRAG] = np.roll(order[FOOT:DRAG], SIDE)
    return np.asarray(rows[:, order] * signs)


@cache
def fall_keys(raised_m: float) -> Record:
    """`KEYS` for each way to fall, each followed by its mirror image.

    The trunk and the hands lie `raised_m` higher than the figure's would.
    """
    tables = np.zeros(6, KEYS)
    ways = (_ONTO_FRONT, _FROM_FRONT), (_ONTO_BACK, _FROM_BACK), (_ONTO_SIDE, _FROM_BACK)
    for way, keys in enumerate(ways):
        _fill(tables[2 * way], *keys, raised_m)
    tables[1::2] = tables[::2]
    for table in tables[1::2]:
        table["values"], table["rates"] = _mirrored(table["values"]), _mirrored(table["rates"])
        table["stand"] = table["stand"].conjugate()
    return tables
