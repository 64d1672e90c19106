"""What the head and hands say of the rest of the body: where they are, and how they came there.

Cues are seen from a rough heading, so they are the same anywhere in a room. Each is bounded, and
each memory is in seconds or in distance, so none depends on the frame rate.
"""

import math

import numpy as np

from jostle._core.compiled import routine
from jostle._core.vec import (
    NO_TURN,
    UP,
    ZERO,
    Quat,
    Record,
    Vec,
    along,
    fade,
    put,
    quat,
    rotate,
    scale,
    sub,
    vec,
)
from jostle._motion.actor.figure import at_most, clamp, share_of, way, wrapped
from jostle._motion.headset.points import (
    EYES,
    PELVIS,
    WRIST,
    angle_of,
    facing_of,
    on_floor,
    over,
    yawed,
)

COUNT = 75
_SPEED_LAGS_S, _TRAIL_LAGS_S, _TURN_LAGS_S = (0.04, 0.12, 0.35), (1.0, 4.0), (0.3, 1.5)
_HEADING_S, _HAND_SPEED_S, _HAND_TRAIL_S = 0.1, 0.07, 0.5
_SWAY, _TWIST = 0.1, 0.5  # as far as a head goes, and turns, over feet that stay
_FROM_NECK = (0.0, 0.07, 0.06)

CUES = np.dtype(
    [
        ("values", "f4", COUNT),
        ("heading", "f8"),  # it runs on past a whole turn
        ("age_s", "f8"),
        ("last", "f8", (3, 3)),  # the neck, and each wrist from it
        ("speeds", "f8", (len(_SPEED_LAGS_S), 3)),
        ("trails", "f8", (len(_TRAIL_LAGS_S), 3)),
        ("hand_speeds", "f8", (2, 3)),
        ("hand_trails", "f8", (2, 3)),
        ("headings", "f8", len(_TURN_LAGS_S) + 1),
        ("dragged", "c16"),  # follows the neck on a slack string
        ("stood", "c16"),  # where the neck last was at a standing height
    ],
    align=True,
)


@routine
def _lagged(rows: Record, row: int, value: Vec, share: float) -> Vec:
    put(
        rows,
        row,
        value if share >= 1.0 else along(vec(rows, row), sub(value, vec(rows, row)), share),
    )
    return vec(rows, row)


@routine
def _note(c: Record, first: int, value: Vec, undo: Quat, usual: float) -> int:
    """Three cues, which level off at a few times their `usual` size."""
    seen = rotate(undo, value)
    for k in range(3):
        size = seen[k] / usual
        c.values[first + k] = size / math.sqrt(1.0 + 0.25 * size * size)
    return first + 3


@routine
def _rough_heading(p: Record) -> float:
    """The head's, drawn towards square with the hands if they are apart and not crossed.

    Tracked hips outweigh both.
    """
    facing = facing_of(quat(p.turn, EYES))
    square = -1j * on_floor(sub(vec(p.at, WRIST), vec(p.at, WRIST + 1)))
    agreed = (square * facing.conjugate()).real / (abs(square) * abs(facing) + 1e-9)
    facing += at_most(2.5 * square, 1.0) * fade(agreed, 0.7, 0.0)
    return angle_of(facing + 3.0 * p.trust[PELVIS] * facing_of(quat(p.turn, PELVIS)))


@routine
def read_cues(c: Record, p: Record) -> None:
    dt_s, head, rough = p.dt_s, quat(p.turn, EYES), _rough_heading(p)
    neck = sub(vec(p.at, EYES), rotate(head, _FROM_NECK))
    place, tall = on_floor(neck), neck[1] + _FROM_NECK[1]
    c.age_s = c.age_s + dt_s if p.warm else 0.0
    # A memory that is younger than its lag is the mean of all that it has seen.
    least, rate = (dt_s / c.age_s, 1.0 / dt_s) if p.warm else (1.0, 0.0)
    if not p.warm:
        c.heading, c.dragged, c.stood = rough, place, place
        c.headings[len(_TURN_LAGS_S)] = rough
    c.heading += wrapped(rough - c.heading) * share_of(dt_s, _HEADING_S)
    undo = yawed(-c.heading)

    n = _note(c, 0, rotate(head, (0.0, 0.0, 1.0)), undo, 0.5)
    n = _note(c, n, rotate(head, (1.0, 0.0, 0.0)), undo, 0.5)
    heights = (4.0 * (tall - 1.0), math.tanh((tall - 1.0) / 0.04), math.tanh((tall - 0.75) / 0.12))
    n = _note(c, n, heights, NO_TURN, 1.0)
    speed, quicker = scale(sub(neck, vec(c.last, 0)), rate), ZERO
    put(c.last, 0, neck)
    for k in range(len(_SPEED_LAGS_S)):
        slower = _lagged(c.speeds, k, speed, max(share_of(dt_s, _SPEED_LAGS_S[k]), least))
        if k:
            n = _note(c, n, sub(quicker, slower), undo, 0.05)
        n = _note(c, n, slower, undo, 0.3 if k else 0.12)
        quicker = slower
    for k in range(len(_TRAIL_LAGS_S)):
        trail = _lagged(c.trails, k, neck, max(share_of(dt_s, _TRAIL_LAGS_S[k]), least))
        n = _note(c, n, sub(neck, trail), undo, 0.08)

    c.dragged = place + at_most(c.dragged - place, _SWAY)
    c.stood += (place - c.stood) * share_of(dt_s, 0.15) * fade(tall, 0.98, 0.93)
    c.stood = place + at_most(c.stood - place, 0.35)
    n = _note(c, n, over(place - c.dragged, 0.0), undo, 0.08)
    c.values[n - 2] = math.tanh(abs(on_floor(vec(c.speeds, 1))) / 0.3)
    n = _note(c, n, over(place - c.stood, 0.0), undo, 0.15)
    c.values[n - 2] = math.tanh(abs(on_floor(vec(c.speeds, 2))) / 0.3)
    for k in range(len(c.headings)):
        behind = c.heading - c.headings[k]
        if k < len(_TURN_LAGS_S):
            c.headings[k] += behind * max(share_of(dt_s, _TURN_LAGS_S[k]), least)
        else:
            c.headings[k] = c.heading - clamp(behind, -_TWIST, _TWIST)
        c.values[n + k] = math.tanh((c.heading - c.headings[k]) / 0.6)
    n += len(c.headings)

    ahead = way(c.heading)
    for side in range(2):
        sign, hand = 1.0 - 2.0 * side, quat(p.turn, WRIST + side)
        reach = sub(vec(p.at, WRIST + side), neck)
        speed = scale(sub(reach, vec(c.last, 1 + side)), rate)
        put(c.last, 1 + side, reach)
        n = _note(c, n, sub(reach, over(0.12j * sign * ahead + 0.08 * ahead, -0.25)), undo, 0.12)
        n = _note(c, n, rotate(hand, (sign, 0.0, 0.0)), undo, 0.8)
        n = _note(c, n, rotate(hand, UP), undo, 0.8)
        speed = _lagged(c.hand_speeds, side, speed, max(share_of(dt_s, _HAND_SPEED_S), least))
        n = _note(c, n, speed, undo, 0.4)
        trail = _lagged(c.hand_trails, side, reach, max(share_of(dt_s, _HAND_TRAIL_S), least))
        n = _note(c, n, sub(reach, trail), undo, 0.07)
    _note_stride(c, n)


@routine
def _note_stride(c: Record, first: int) -> None:
    """In a walk, the head sways across its course and the hands swing along it."""
    course = on_floor(vec(c.speeds, 2))
    along_course = course.conjugate() * (fade(abs(course), 0.35, 0.08) / (abs(course) + 1e-9))
    quick, slow = on_floor(vec(c.speeds, 0)), on_floor(vec(c.speeds, 1))
    hands = on_floor(sub(vec(c.last, 1), vec(c.last, 2)))
    trails = on_floor(sub(vec(c.hand_trails, 0), vec(c.hand_trails, 1)))
    parting = on_floor(sub(vec(c.hand_speeds, 0), vec(c.hand_speeds, 1)))
    sways = ((quick * along_course).imag, 3.0 * ((quick - slow) * along_course).imag)
    swing, beat = ((hands - trails) * along_course).real, (parting * along_course).real
    bob = abs(along_course) * (c.speeds[0, 1] - c.speeds[2, 1])
    _note(c, first, (sways[0], sways[1], bob), NO_TURN, 0.04)
    _note(c, first + 3, (swing, 0.18 * beat, 0.1 * abs(course)), NO_TURN, 0.06)
