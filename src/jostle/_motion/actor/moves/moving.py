"""The layer of moves: when one starts, commits and ends, and the posture that it adds."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from jostle._contact.solver.dofs import FIRST_SHIFT_DOF
from jostle._core.character import humanoid_of
from jostle._core.compiled import bound, realtime, routine
from jostle._core.vec import Record, fade
from jostle._motion.actor.activity import Activity
from jostle._motion.actor.figure import HIPS_BEND, ON_FEET, clamp, follow, share_of, way
from jostle._motion.actor.gestures.footwork import FOOTWORK
from jostle._motion.actor.gestures.keys import CHANNELS
from jostle._motion.actor.gestures.repertoire import ROUTINES
from jostle._motion.actor.layer import Cast, Order
from jostle._motion.actor.moves import postures as kinds
from jostle._motion.actor.moves.football import find_ball, play_ball, shoe_of
from jostle._motion.actor.moves.led_feet import cut_short, swing_led_feet, watch
from jostle._motion.actor.moves.postures import (
    ARM,
    BODY,
    DRIBBLE,
    FIRST_S,
    FLIGHT_S,
    JUMP,
    KEYS_A_SECOND,
    LAST_S,
    LUNGE,
    SHOOT,
    SIDED,
    SQUARE_UP,
    STAMP,
    STEP_BACK,
    TRAP,
)
from jostle._motion.actor.moves.stances import flight_of, jump, lunge, set_stance, square_up, stamp
from jostle._motion.actor.moves.state import MOVE, go_to, heading_to, under
from jostle._motion.actor.stepping import leftward
from jostle._motion.actor.travel import GO_ALONG, GO_TO, upset, velocity_of, way_left
from jostle._motion.posture import ANGLES, LEAST, MOST

_STEP = np.dtype(
    [
        ("kind", "i8"),
        ("strength", "f8"),
        ("resolves_s", "f8"),  # from its gesture's start, unless that is told otherwise
        ("is_all", "?"),  # the gesture is nothing else, so it is done on the way somewhere too
    ],
    align=True,
)
_CHANNELS, _ANGLES = tuple(map(CHANNELS.index, BODY)), tuple(map(ANGLES.index, ARM))
_LEAST, _MOST = tuple(LEAST.tolist()), tuple(MOST.tolist())
_WEIGHT, _FORWARD, _SWIVEL = BODY.index("weight"), BODY.index("forward"), len(BODY)
_UPSET_M_S, _FIRM = 0.3, 30.0
_LAG_S, _LETTING_GO_S = 0.05, 0.25


class Given(NamedTuple):
    steps: Record
    """Of each of the repertoire's routines."""
    postures: Record
    shoes: Record
    offsets: Record
    """The solver's, of the character's ankles from the figure's."""
    rising: Record
    """(1,): the solver's weight against raising or lowering the hips."""


class Moving:
    """The layer that moves the feet for a gesture. It takes its orders from the gestures'."""

    def __init__(self, cast: Cast) -> None:
        moves, core = np.zeros(1, MOVE), cast.rig.core
        moves["ended_s"], solver = math.inf, core.solver[0]
        shoes = shoe_of(solver, humanoid_of(cast.character).height_m / cast.size, cast.size)
        rising = solver["joints"]["posture_weight"][FIRST_SHIFT_DOF + 1 :][:1]
        moves["free_rising"] = rising
        given = Given(_steps(), kinds.postures(), shoes, solver["plants"]["offset"], rising)
        self.steps = {
            Order.CHANNELS: bound(order_feet, cast.figure, cast.gait, moves, given),
            Order.GAIT: bound(add_posture, cast.figure, cast.gait, moves),
        }

    def give(self, activity: Activity) -> None:
        pass


@cache
def _steps() -> Record:
    rows = np.zeros(len(ROUTINES), _STEP)
    for k, each in enumerate(ROUTINES):
        for step in each.steps:
            kind = [*kinds.MOVES].index(step.name)
            resolves_s = math.inf if step.times_s is None else step.times_s[2]
            rows[k] = kind, step.strength, resolves_s, each in FOOTWORK.values()
    return rows


@routine
def _is_travelling(t: Record) -> bool:
    is_far = t.mode == GO_TO and abs(way_left(t)) > 0.7
    return bool(is_far or (t.mode == GO_ALONG and abs(t.goal) > 0.25))


@routine
def _end(m: Record, g: Record) -> None:
    if m.is_on:
        m.is_on, m.ended_s, g.carriage.is_thrown = False, 0.0, False
        for side in range(2):
            cut_short(m.courses[side], g.steps.feet[side])


@routine
def _begin(m: Record, told: Record, t: Record, step: Record) -> None:
    m.is_on, m.is_committed, m.runs_in, m.has_led[0], m.has_led[1] = True, False, False, 0, 0
    m.take, m.kind, m.side, m.age_s = told.take, step.kind, told.side, 0.0
    m.spot, m.heading = t.place + 0.4 * t.drive, t.heading[0]
    if m.kind == STEP_BACK:
        aimed = heading_to(under(told.aim) - t.place, m.heading) if told.has_aim else m.heading
        m.spot -= way(aimed) * (0.17 + 0.25 * told.intensity)


@routine
def _heed(f: Record, g: Record, m: Record, given: Given) -> None:
    """Begin, end or commit to a move, and keep its time."""
    told, t = f.footwork, g.travel
    step = given.steps[told.routine]
    told_s = (
        -told.resolves_in_s if told.resolves_in_s < math.inf else told.clock_s - step.resolves_s
    )
    is_held = given.postures[step.kind].commit_s == math.inf
    m.clock_s, m.age_s, m.ended_s = m.clock_s + f.dt_s, m.age_s + f.dt_s, m.ended_s + f.dt_s
    is_able = f.state == ON_FEET and upset(t) < _UPSET_M_S
    is_asked = told.take != 0 and (step.is_all or not _is_travelling(t))
    is_same = is_asked and told.take == m.take
    is_put_off = m.is_committed and told_s < min(m.clock_s - 0.3, -0.25)
    # A blow that has landed is followed through, and nothing brings a jump down early.
    is_spent = m.is_committed and m.clock_s >= 0.0 and not is_asked
    is_spent &= m.kind != LUNGE or not _is_travelling(t)
    is_flying = m.kind == JUMP and g.carriage.is_thrown and m.clock_s > -m.flight_s - 0.08
    goes_on = is_able and (is_spent or (is_same and not is_put_off))
    if not (goes_on or (is_flying and f.state == ON_FEET)) or m.clock_s > LAST_S:
        _end(m, g)
    if is_able and is_asked and not m.is_on:
        is_fresh = not is_same and (told_s < 0.0 or (step.is_all and told.clock_s < 0.5))
        if is_held or is_fresh or told_s < -0.25:
            _begin(m, told, t, step)
    if m.is_on and not m.is_committed:
        posture, m.is_ready = given.postures[m.kind], True
        m.strength, m.speed, m.side = step.strength * told.intensity, abs(velocity_of(t)), told.side
        m.flight_s = flight_of(m.strength)
        if SHOOT <= m.kind <= TRAP:
            m.is_ready = find_ball(m, told, t, given.shoes[0])
        latest_s = -posture.soonest_s if m.is_ready else -posture.commit_s - 0.01
        m.clock_s = -math.inf if is_held else min(told_s, latest_s)
        m.is_committed = not is_held and m.clock_s >= -posture.commit_s
    m.before_s = m.clock_s - f.dt_s


@routine
def _move(m: Record, told: Record, g: Record, given: Given) -> None:
    t = g.travel
    is_aimed = told.has_aim and told.take == m.take and m.kind in (LUNGE, STEP_BACK, SQUARE_UP)
    if is_aimed and not t.faces:
        t.faces, t.facing = True, heading_to(under(told.aim) - t.place, t.heading[0])
    if m.kind == JUMP:
        jump(m, g)
    elif m.kind == STAMP:
        stamp(m, g)
    elif m.kind == LUNGE:
        lunge(m, g)
    elif m.kind <= TRAP:
        play_ball(m, g, given.shoes[0], given.offsets)
    elif m.kind == STEP_BACK:
        go_to(t, m.spot, 1.3)
    elif m.kind == SQUARE_UP:
        square_up(m, g.steps)
    elif m.kind == DRIBBLE and abs(t.drive) > 0.5:
        g.steps.ordered_s = 0.88 * g.steps.free_s


@routine
def _pose(f: Record, m: Record, posture: Record) -> None:
    """Springs follow the move's posture, so it may change at any time."""
    clock_s, lag_s = m.clock_s + _LAG_S, _LAG_S + _LETTING_GO_S * fade(m.ended_s, 0.25, 0.6)
    if m.kind == JUMP:
        clock_s += clamp(clock_s / (m.flight_s + 1e-9), -1.0, 1.0) * (FLIGHT_S - m.flight_s)
    size = m.is_on * (posture.least + (1.0 - posture.least) * min(m.strength, 1.0))
    size *= 1.0 - 0.6 * fade(m.speed, 1.3, 0.3) * (m.kind == JUMP)
    wound = fade(m.age_s, 0.7, 0.0) * fade(clock_s, posture.spent_s - 0.3, posture.spent_s)
    row = clamp((clock_s - FIRST_S) * KEYS_A_SECOND, 0.0, len(posture.keyed) - 1.001)
    key, keyed = int(row), fade(m.age_s, 0.15, 0.0)
    for k in range(len(m.posture)):
        before, after = posture.keyed[key, k], posture.keyed[key + 1, k]
        goal = size * (wound * posture.held[k] + keyed * (before + (row - key) * (after - before)))
        column = k
        if k < SIDED or k == _SWIVEL:
            goal *= leftward(m.side)
        elif k > _SWIVEL and m.side == 1:
            column = _SWIVEL + 1 + (k - _SWIVEL - 1 + len(_ANGLES)) % (2 * len(_ANGLES))
        if k == _WEIGHT:  # a walk shifts that for itself
            goal *= fade(m.speed, 0.2, 0.8)
        elif k == _FORWARD:
            goal *= max(m.strength, 1.0)
        follow(m.posture[column], goal, lag_s, f.dt_s)
    for k in range(len(_CHANNELS)):
        f.channels[_CHANNELS[k]] += m.posture[k, 0]


@realtime
def order_feet(figures: Record, gaits: Record, moves: Record, given: Given) -> None:
    f, g, m = figures[0], gaits[0], moves[0]
    # Long toes that swing or leap would draw the hips up until a short knee snapped.
    # Only a stride or a stoop needs them to give.
    firm = fade(abs(velocity_of(g.travel)), 0.3, 0.8) * fade(f.pelvis[0, 1], 0.84, 0.78)
    firm = 1.0 if m.is_on and m.kind <= TRAP else firm * (f.state == ON_FEET)
    firm *= fade(g.steps.stubby, 1.25, 1.1)
    m.firm += (firm - m.firm) * share_of(f.dt_s, 0.05)
    given.rising[0] = m.free_rising * _FIRM**m.firm
    if not (m.is_on or f.footwork.take != 0 or m.ended_s < 3.0):
        return
    s = g.steps
    s.is_held, s.ordered_s = False, 0.0
    for side in range(2):
        set_stance(s, side, 0.0, 0.0, 0.0)
        s.feet[side].heel = 0.0
    _heed(f, g, m, given)
    if m.is_on:
        _move(m, f.footwork, g, given)
    swing_led_feet(m.courses, g, f.dt_s)
    _pose(f, m, given.postures[m.kind])


@realtime
def add_posture(figures: Record, gaits: Record, moves: Record) -> None:
    """What the gait has no channel for."""
    f, m = figures[0], moves[0]
    f.bends[HIPS_BEND, 1] += m.posture[_SWIVEL, 0]
    for side in range(2):
        watch(m.courses[side], gaits[0].steps.feet[side], f.dt_s)
        for k in range(len(_ANGLES)):
            angle, more = _ANGLES[k], m.posture[_SWIVEL + 1 + side * len(_ANGLES) + k, 0]
            f.arms[side, angle] = clamp(f.arms[side, angle] + more, _LEAST[angle], _MOST[angle])
