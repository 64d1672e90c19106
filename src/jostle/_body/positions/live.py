"""Points as they come, with no look-ahead: mended, smoothed, and handed to the solve.

The noise is measured all the while. Clean points pass through exactly.
"""

import math

import numpy as np

from jostle._body.positions.bridging import BLINK_S, FADE_S
from jostle._body.positions.landmarks import (
    ANKLE,
    COLLAR,
    CORNERS,
    COUNT,
    DIGITS,
    HIPS,
    INDEX,
    LANDMARKS,
    PALM,
    SHOULDER,
    SIDE,
    TOE_TIP,
    WRIST,
    carrier,
    opposite,
)
from jostle._body.positions.layouts import LARGEST, LEAST_CONFIDENCE
from jostle._body.positions.mending import LEAP_M, SWAP_M
from jostle._body.positions.planting import LEAST_LEEWAY_M
from jostle._body.positions.proportions import CLEAN_M
from jostle._body.positions.rig import X, aligned
from jostle._body.positions.solve import solve_frame
from jostle._body.positions.space import upright
from jostle._body.positions.take import Reading
from jostle._body.positions.travel import TRAVEL, travel_on
from jostle._core import quat as quats
from jostle._core.arrays import Floats
from jostle._core.compiled import realtime, routine
from jostle._core.filed_props import Placing
from jostle._core.vec import (
    UP,
    ZERO,
    Quat,
    Record,
    add,
    along,
    dot,
    fade,
    inverse,
    length,
    multiply,
    put,
    quat,
    rotate,
    scale,
    sub,
    vec,
)

# Rows of `_POINT.state`.
_GIVEN, _LAST, _STEP, _CHANGE, _AT, _SPEED, _BIAS, _SHOWN, _DRIFT, _EASE, _HELD, _CALM = range(12)
_POINT = np.dtype(
    [
        ("source", "i8", 2),  # the rows that it is the middle of, or -1
        ("above", "i8"),  # what carries it while it is lost
        ("least", "f8"),  # confidence
        ("is_seen", "?"),
        ("lost_s", "f8"),
        ("swapped_s", "f8"),
        ("run", "i8"),  # frames on end in which it was seen
        ("state", "f8", (12, 3)),
    ],
    align=True,
)
FOLLOWER = np.dtype(
    [
        ("points", _POINT, COUNT),
        ("order", "i8", COUNT),  # each after what carries it
        ("turns", "f8", (2, 4)),  # into the solve's space, and out to the performer's
        ("scales", "f8", 2),
        ("shift", "f8", (1, 3)),
        ("variance", "f8"),  # of the noise
        ("is_pinned", "?"),
        ("warm", "?"),
        ("travel", TRAVEL),
        ("anchors", "f8", (6, 3)),  # where the feet's points are shown
        ("lately", "f8", (6, 3)),  # where they have been given
        ("free_s", "f8", 6),
        ("is_planted", "u1", 6),
        ("last_feet", "f8", (6, 3)),
    ],
    align=True,
)

_SHORTEST_S, _USUAL_S, _LONGEST_S = 1e-3, 1 / 30, 0.5
_NOISE_S, _BIAS_S, _RETURN_S, _MOST_SWAPPED_S = 0.5, 0.15, 0.08, 1.0
_CALM_M_S2, _EAGERNESS = 1.0, 0.1  # the acceleration that is expected, and its rise with lag
_FOOT_EAGERNESS = 0.7  # a foot that lags would slide in, and planting hides its jitter
_COAST_S = 0.1  # for which a lost point stays in its filter
_LATELY_S, _RELEASE_S, _SETTLED_M_S, _LEAVING_M_S = 0.06, 0.2, 0.3, 0.4
# A foot that was planted a little amiss is left there, since putting it right would be a slide.
_LEEWAY_SIGMAS, _FURTHEST_SIGMAS = 5.0, 8.0
_HEIGHT_COUNTS = 1.5  # but it must not hover
_MOST_TOE_M = 0.06


def follower_for(reading: Reading, placing: Placing) -> tuple[Record, Record]:
    """One `FOLLOWER` and one `RIG`. `placing` takes the take's space to the performer's."""
    followers, rigs = np.zeros(1, FOLLOWER), reading.rigs.copy()
    own, points = followers[0], followers[0]["points"]
    present = [name for name in LANDMARKS if rigs[0]["has"][INDEX[name]]]
    points["source"], points["lost_s"] = -1, _LONGEST_S
    for name, rows in reading.layout.marks.items():
        points["source"][INDEX[name]] = rows[0], rows[-1]
        points["least"][INDEX[name]] = LEAST_CONFIDENCE * reading.full_confidence
    first = [*CORNERS, *(name for name in LANDMARKS if name not in CORNERS)]
    own["order"] = [INDEX[name] for name in first]
    for name in LANDMARKS:
        above = name.replace("Leg", "Arm") if name in CORNERS else carrier(name, present)
        points["above"][INDEX[name]] = INDEX[opposite(name) if above == name else above or first[0]]
    last = reading.last_points
    heading = quats.between((last[SHOULDER] - last[SHOULDER + SIDE]) * [1.0, 0.0, 1.0], X)
    points["state"][:, [_AT, _CALM, _SHOWN]] = last[:, None]
    points["state"][:, _HELD] = quats.rotate(heading, last - last[points["above"]])
    own["turns"] = reading.turn, quats.multiply(placing.turn, quats.inverse(upright(reading.up)))
    own["scales"], own["shift"] = (1 / reading.size, reading.size * placing.scale), placing.shift
    own["variance"], own["is_pinned"] = reading.noise_m**2, reading.is_pinned
    return followers, rigs


@routine
def _gather(own: Record, given: Floats) -> None:
    for mark in range(COUNT):
        point, total = own.points[mark], ZERO
        point.is_seen = point.source[0] >= 0
        for k in range(2 * point.is_seen):
            at, confidence = vec(given, point.source[k]), given[point.source[k], 3]
            is_blank = at[0] == at[1] and at[1] == at[2] and (at[0] == 0.0 or at[0] == -1.0)
            # MediaPipe's hands have a visibility, which is always 0.
            is_unscored = (
                confidence == 0.0 and mark >= PALM and (mark - COLLAR) % SIDE >= PALM - COLLAR
            )
            if (
                is_blank
                or not length(at) < LARGEST
                or (confidence < point.least and not is_unscored)
            ):
                point.is_seen = False
            total = along(total, at, 0.5 * own.scales[0])
        put(point.state, _GIVEN, rotate(quat(own.turns, 0), total))
    for side in range(2):
        wrist, palm = own.points[WRIST + SIDE * side], own.points[PALM + SIDE * side]
        shift = sub(vec(wrist.state, _GIVEN), vec(palm.state, _GIVEN))
        for mark in range(DIGITS + SIDE * side, COLLAR + SIDE * (side + 1)):
            if palm.source[0] >= 0:
                point = own.points[mark]
                point.is_seen = point.is_seen and wrist.is_seen and palm.is_seen
                put(point.state, _GIVEN, add(vec(point.state, _GIVEN), shift))
        palm.is_seen = False


@routine
def _unswap(own: Record, dt_s: float) -> None:
    """Two points that have changed places are changed back, unless they keep to it."""
    for mark in range(COLLAR, COLLAR + SIDE):
        left, right = own.points[mark], own.points[mark + SIDE]
        if left.is_seen and right.is_seen and max(left.lost_s, right.lost_s) < BLINK_S:
            a, b = vec(left.state, _GIVEN), vec(right.state, _GIVEN)
            at_a = along(vec(left.state, _AT), vec(left.state, _SPEED), dt_s)
            at_b = along(vec(right.state, _AT), vec(right.state, _SPEED), dt_s)
            gain = length(sub(a, at_a)) + length(sub(b, at_b))
            gain -= length(sub(b, at_a)) + length(sub(a, at_b))
            is_swapped = gain > SWAP_M + 2.0 * math.sqrt(own.variance)
            left.swapped_s = left.swapped_s + dt_s if is_swapped else 0.0
            if left.swapped_s > _MOST_SWAPPED_S:
                left.lost_s = right.lost_s = BLINK_S  # so that they are eased over
            elif is_swapped:
                put(left.state, _GIVEN, b)
                put(right.state, _GIVEN, a)


@routine
def _measure_noise(own: Record, dt_s: float) -> None:
    """Noise makes second differences alternate, and movement makes them agree."""
    total, count, most = 0.0, 0, 10.0 * own.variance + 20.0 * CLEAN_M**2
    for mark in range(COUNT):
        point, state = own.points[mark], own.points[mark].state
        point.run = point.run + 1 if point.is_seen else 0
        step = sub(vec(state, _GIVEN), vec(state, _LAST))
        change = sub(step, vec(state, _STEP))
        if point.run > 3:
            total += min(max(-dot(change, vec(state, _CHANGE)) / 12.0, -most), most)
            count += 1
        put(state, _LAST, vec(state, _GIVEN))
        put(state, _STEP, step)
        put(state, _CHANGE, change)
    if count:
        own.variance += (max(total / count, 0.0) - own.variance) * min(dt_s / _NOISE_S, 0.5)


@routine
def _follow(point: Record, noise: float, dt_s: float, is_foot: bool) -> None:
    """An alpha-beta filter that quickens while it lags, and further stages for what it lets by."""
    state = point.state
    expected = along(vec(state, _AT), vec(state, _SPEED), dt_s)
    error = sub(vec(state, _GIVEN), expected) if point.is_seen else ZERO
    bias = along(vec(state, _BIAS), sub(error, vec(state, _BIAS)), 1.0 - math.exp(-dt_s / _BIAS_S))
    bias = bias if point.is_seen else vec(state, _BIAS)
    kept = 0.0
    if noise > 0.0:
        eagerness = _FOOT_EAGERNESS if is_foot else _EAGERNESS
        lag = max(dot(bias, bias) / (noise * noise) - 1.0, 0.0)
        kept = math.exp(-dt_s * math.sqrt(_CALM_M_S2 / noise * (1.0 + eagerness * lag)))
    at = shown = along(expected, error, 1.0 - kept * kept)
    speed = along(vec(state, _SPEED), error, (1.0 - kept) ** 2 / dt_s)
    drift = along(speed, sub(vec(state, _DRIFT), speed), kept * kept)
    for row, share in ((_CALM, kept * kept), (_SHOWN, 0.0 if is_foot else kept**3)):
        coasted = along(vec(state, row), drift, 0.5 * dt_s)
        shown = along(shown, sub(coasted, shown), share)
        put(state, row, shown)
    put(state, _AT, at)
    put(state, _SPEED, speed)
    put(state, _DRIFT, drift)
    put(state, _BIAS, bias)


@routine
def _restart(point: Record, eased: bool) -> None:
    state = point.state
    gap = sub(add(vec(state, _SHOWN), vec(state, _EASE)), vec(state, _GIVEN))
    put(state, _EASE, scale(gap, 1.0 * eased))
    for row in (_AT, _CALM, _SHOWN):
        put(state, row, vec(state, _GIVEN))
    for row in (_SPEED, _DRIFT, _BIAS):
        put(state, row, ZERO)


@routine
def _heading(own: Record) -> Quat:
    left, right = own.points[SHOULDER].state, own.points[SHOULDER + SIDE].state
    return aligned(UP, X, UP, sub(vec(left, _SHOWN), vec(right, _SHOWN)))


@routine
def _carry(own: Record, point: Record, heading: Quat, dt_s: float, is_borne: bool) -> None:
    """A lost point goes on its way for a moment, and then keeps its place on the body."""
    state, above = point.state, own.points[point.above]
    speed = scale(vec(state, _DRIFT), math.exp(-dt_s / BLINK_S))
    at = along(vec(state, _SHOWN), speed, dt_s)
    if above.is_seen or is_borne:  # the shoulders have only each other
        held = add(vec(above.state, _SHOWN), rotate(heading, vec(state, _HELD)))
        at = along(at, sub(held, at), fade(point.lost_s, 2.0 * BLINK_S, 0.05) if own.warm else 1.0)
    for row in (_AT, _CALM, _SHOWN):
        put(state, row, at)
    for row in (_SPEED, _DRIFT):
        put(state, row, speed)


@routine
def _plant(own: Record, rig: Record, noise: float, dt_s: float) -> None:
    """A foot's point stays where it slowed down, until the points as given show it to have left."""
    leeway = LEAST_LEEWAY_M + _LEEWAY_SIGMAS * noise
    furthest = LEAST_LEEWAY_M + _FURTHEST_SIGMAS * noise
    for k in range(6):
        mark = ANKLE + k % 3 + SIDE * (k // 3)
        at, point, anchor = vec(rig.points, mark), own.points[mark], vec(own.anchors, k)
        given = add(vec(point.state, _GIVEN), vec(own.travel.shift, 0)) if point.is_seen else at
        lately = vec(own.lately, k)
        step = scale(sub(given, lately), 1.0 - math.exp(-dt_s / _LATELY_S) if own.warm else 1.0)
        lately = add(lately, step)
        put(own.lately, k, lately)
        off, speed = sub(lately, anchor), length(sub(at, vec(own.last_feet, k))) / dt_s
        away = length((off[0], _HEIGHT_COUNTS * off[1], off[2]))
        if not own.warm:
            own.is_planted[k], own.free_s[k], anchor = True, 0.0, at
        elif own.is_planted[k]:
            own.is_planted[k] = away < (leeway if speed > _LEAVING_M_S else furthest)
            own.free_s[k] = 0.0
        else:
            own.free_s[k] += dt_s
            own.is_planted[k] = speed < _SETTLED_M_S and away < leeway
        if not own.is_planted[k]:
            caught = fade(own.free_s[k] + dt_s, _RELEASE_S, 0.0) ** (1.0 / (30.0 * dt_s))
            anchor = along(anchor, sub(at, anchor), caught)
        if k % 3:  # a toe that stayed while its ankle left would wring the foot
            ankle = k - k % 3
            borne = add(at, sub(vec(own.anchors, ankle), vec(own.last_feet, ankle)))
            off = sub(anchor, borne)
            anchor = along(borne, off, min(_MOST_TOE_M / (length(off) + 1e-9), 1.0))
        put(own.last_feet, k, at)
        put(own.anchors, k, anchor)
        if noise > 0.0 or own.is_pinned:
            put(rig.points, mark, anchor)


@realtime
def follow_points(
    followers: Record, rigs: Record, given: Floats, dt: Floats, turns: Floats, places: Floats
) -> None:
    """(points, 4) places and confidences to the performer's pose. `dt` has the step's seconds."""
    own, rig = followers[0], rigs[0]
    dt_s = max(dt[0], _SHORTEST_S) if math.isfinite(dt[0]) else _USUAL_S
    own.warm = rig.warm = own.warm and dt_s <= _LONGEST_S
    own.travel.warm = own.travel.warm and own.warm
    rig.dt_s = dt_s = min(dt_s, _LONGEST_S)
    _gather(own, given)
    if own.warm:
        _unswap(own, dt_s)
    _measure_noise(own, dt_s)
    noise = math.sqrt(own.variance) * (own.variance > CLEAN_M**2)
    for mark in range(COUNT):
        point = own.points[mark]
        expected = along(vec(point.state, _AT), vec(point.state, _SPEED), dt_s)
        leap = length(sub(vec(point.state, _GIVEN), expected)) > LEAP_M + 4.0 * noise
        if own.warm and leap and point.lost_s < 0.4 * BLINK_S:
            point.is_seen = False
        elif point.is_seen and (leap or point.lost_s >= BLINK_S or not own.warm):
            _restart(point, own.warm)
        point.lost_s = 0.0 if point.is_seen else point.lost_s + dt_s
        if own.warm and point.lost_s < _COAST_S and rig.has[mark]:
            is_foot = ANKLE <= mark - SIDE * (mark >= COLLAR + SIDE) <= TOE_TIP
            _follow(point, noise, dt_s, is_foot)
    heading = _heading(own)
    for k in range(COUNT):
        mark = own.order[k]
        point, state = own.points[mark], own.points[mark].state
        if point.is_seen:
            offset = sub(vec(state, _SHOWN), vec(own.points[point.above].state, _SHOWN))
            put(state, _HELD, rotate(inverse(heading), offset))
        elif rig.has[mark] and not (own.warm and point.lost_s < _COAST_S):
            _carry(own, point, heading, dt_s, k > 1)
        put(state, _EASE, scale(vec(state, _EASE), math.exp(-dt_s / _RETURN_S)))
        put(rig.points, mark, add(vec(state, _SHOWN), vec(state, _EASE)))
        trust = 1.0 * (point.lost_s < BLINK_S)
        most = dt_s / FADE_S if own.warm else 1.0
        rig.trust[mark] += min(max(trust - rig.trust[mark], -most), most)
    if own.is_pinned:
        travel_on(own.travel, rig.has, rig.points, dt_s)
        for mark in range(COUNT):
            put(rig.points, mark, add(vec(rig.points, mark), vec(own.travel.shift, 0)))
    _plant(own, rig, noise, dt_s)
    solve_frame(rig, turns)
    out = quat(own.turns, 1)
    put(turns, 0, multiply(out, quat(turns, 0)))
    put(places, 0, along(vec(own.shift, 0), rotate(out, vec(rig.at, HIPS)), own.scales[1]))
    own.warm = True
