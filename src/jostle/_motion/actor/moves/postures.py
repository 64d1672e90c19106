"""What the trunk and arms do over each move of the feet. All is written for the left side.

Lengths are in legs and angles in degrees, as in the gestures' keys, to which they are added.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from jostle._core.easing import keyed
from jostle._core.vec import Record

BODY = ("weight", "turn", "lean", "forward", "sink", "tip", "bow", "nod")
SIDED = 3
"""So many of those change sign with the side, as does the swivel of the hips, which follows."""
ARM = ("swing", "spread", "twist", "elbow", "pronate")
COLUMNS = (*BODY, "swivel", *ARM, *(f"other_{angle}" for angle in ARM))
FIRST_S, LAST_S, KEYS_A_SECOND = -1.0, 1.2, 40
FLIGHT_S = 0.2
"""A jump's keys are written as if it left the floor so long before its top."""


def _by(**values: float) -> tuple[float, ...]:
    """`both_swing` and the like are of both arms."""
    assert {name.removeprefix("both_") for name in values} <= set(COLUMNS)
    return tuple(
        values.get(name, values.get("both_" + name.removeprefix("other_"), 0.0)) for name in COLUMNS
    )


@dataclass(frozen=True)
class _Move:
    commit_s: float = math.inf
    """It keeps its own time from so long before the resolution. One without any is just held."""
    soonest_s: float = 0.0
    """The least notice that it can do with."""
    held: Sequence[float] = field(default_factory=_by)
    """Its wind-up, until `spent_s`."""
    spent_s: float = 0.0
    keys: Sequence[tuple[Mapping[float, float], Sequence[float]]] = ()
    """Shares of a posture, by the time from the resolution."""
    least: float = 0.5
    """The share of it all at an intensity of 0."""


def _kick(size: float) -> _Move:
    """The body opens like a bow as the leg goes back, and shuts after the ball has gone."""
    coiled = _by(sink=0.05, tip=9, bow=9, swivel=10, turn=6, spread=20, swing=-26, elbow=38)
    far_arm = _by(other_spread=48, other_swing=22, other_elbow=28, other_pronate=30)
    opened = _by(swivel=12, turn=-24, bow=-9, lean=6, swing=-4, spread=18, elbow=12)
    flung = _by(other_spread=46, other_swing=-6, other_pronate=30)
    shut = _by(swivel=-14, turn=32, tip=-16, bow=24, lean=5, swing=-32, spread=24, elbow=16)
    across = _by(other_swing=46, other_spread=16, other_elbow=42, other_twist=24)
    return _Move(
        0.56,
        0.42,
        (size * np.add(coiled, far_arm)).tolist(),
        keys=(
            ({-0.5: 0.0, -0.13: size, 0.08: 0.0}, np.add(opened, flung).tolist()),
            ({-0.07: 0.0, 0.2: size, 0.85: 0.0}, np.add(shut, across).tolist()),
            ({-0.4: 0.0, -0.04: 1.0, 0.45: 0.0}, _by(sink=0.03)),
            ({-0.8: 0.0, -0.4: 1.0, 0.0: 1.0, 0.35: 0.0}, _by(bow=5, nod=26)),
        ),
        least=0.7,
    )


_FOLDED = _by(sink=0.2, tip=17, bow=12)
MOVES = {
    "jump": _Move(
        0.68,
        0.62,
        _by(sink=0.05, tip=4, bow=4),
        -0.3,
        (
            ({-0.8: 0.0, -0.4: 1.0, -0.15: 0.0}, _FOLDED),
            ({0.14: 0.0, 0.38: 0.8, 0.95: 0.0}, _FOLDED),
            ({-0.85: 0.0, -0.44: -1.0, -0.1: 0.8, 0.7: 0.0}, _by(both_swing=38)),
            ({-1.0: 0.0, -0.6: 1.0, -0.3: 1.0, 0.1: 0.0}, _by(both_spread=9)),  # past the hips
            ({-0.5: 0.0, 0.15: 1.0, 0.8: 0.0}, _by(both_elbow=40, both_spread=12)),
        ),
    ),
    "stamp": _Move(
        0.46,
        0.32,
        keys=(
            ({-0.45: 0.0, -0.16: -0.3, 0.07: 1.0, 0.55: 0.0}, _by(sink=0.035, tip=3, bow=8, nod=5)),
            ({-0.7: 0.0, -0.3: 1.0, 0.15: 0.0}, _by(weight=-1.2, both_spread=7)),
        ),
    ),
    "lunge": _Move(
        0.42,
        0.3,
        _by(swivel=13, forward=-0.07, sink=0.025, tip=-3),
        0.04,
        (
            ({-0.24: 0.0, 0.14: 1.0, 0.35: 0.9, 1.0: 0.0}, _by(swivel=-26, sink=0.05, tip=10)),
            ({-0.4: 0.0, 0.1: 1.0, 0.4: 0.95, 1.0: 0.0}, _by(forward=0.17)),
        ),
    ),
    "shoot": _kick(1.0),
    "pass": _kick(0.55),
    "trap": _Move(
        0.56,
        0.28,
        _by(sink=0.045, tip=6, bow=7),
        0.6,
        (
            ({-0.6: 0.0, -0.1: 1.0, 0.1: 1.0, 0.6: 0.0}, _by(both_spread=15, both_elbow=24)),
            ({-0.65: 0.0, -0.3: 1.0, 0.15: 1.0, 0.55: 0.0}, _by(weight=-1.2)),
            ({-0.7: 0.0, -0.1: 1.0, 0.3: 1.0, 0.8: 0.0}, _by(nod=24)),
        ),
        1.0,
    ),
    "crouch": _Move(held=_by(sink=0.22, tip=14, bow=5), least=0.0),
    "step_back": _Move(held=_by(sink=0.02, bow=-3), least=0.0),
    "square_up": _Move(held=_by(sink=0.03, forward=0.035, tip=5, bow=-5, swivel=-6), least=0.0),
    "dribble": _Move(held=_by(sink=0.03, tip=5, bow=7, nod=10, both_spread=12, both_elbow=18)),
}
JUMP, STAMP, LUNGE, SHOOT, PASS, TRAP, CROUCH, STEP_BACK, SQUARE_UP, DRIBBLE = range(len(MOVES))


@cache
def postures() -> Record:
    """A row for each of `MOVES`."""
    times_s = np.linspace(FIRST_S, LAST_S, round((LAST_S - FIRST_S) * KEYS_A_SECOND) + 1)
    numbers = [(name, "f8") for name in ("commit_s", "soonest_s", "spent_s", "least")]
    shapes = [("held", "f8", len(COLUMNS)), ("keyed", "f8", (len(times_s), len(COLUMNS)))]
    rows = np.zeros(len(MOVES), np.dtype(numbers + shapes, align=True))
    for row, move in zip(rows, MOVES.values(), strict=True):
        for name in (*dict(numbers), "held"):
            row[name] = getattr(move, name)
        for shares, posture in move.keys:
            row["keyed"] += np.outer(keyed(times_s, shares), posture)
    return rows
