"""Falling from a push that steps cannot catch, lying, and getting up.

The gait stumbles on for a moment. From there a frame on the floor carries the body's momentum, and
the floor brakes it. In that frame every value is a stroke from where it is to the next of
`fall_keys`, so a push may change the next key at any instant.
"""

import math

import numpy as np

from jostle._body import armature as slots
from jostle._core.compiled import bound, realtime, routine
from jostle._core.vec import UP, Record, fade, quat, rotate
from jostle._motion.actor import fall_keys as keys
from jostle._motion.actor.activity import Activity
from jostle._motion.actor.fall_pose import read_pose, write_pose
from jostle._motion.actor.figure import (
    FALLING,
    GRAVITY_M_S2,
    HEAD_BEND,
    HIPS_BEND,
    LYING,
    ON_FEET,
    RISING,
    SITTING,
    WAIST_BEND,
    at_most,
    follow,
    ring,
    share_of,
    way,
    wrapped,
)
from jostle._motion.actor.gait_hold import (
    HOLD,
    after_gait,
    before_gait,
    let_go,
    show_place,
    stand_at,
    take_hold,
    under_centre,
)
from jostle._motion.actor.layer import Cast, Order
from jostle._motion.actor.travel import (
    CONTACT_S,
    clear_of_walls,
    part_along,
    velocity_of,
    way_to,
)

FALL = np.dtype(
    [
        ("hold", HOLD),
        ("stumbled_s", "f8"),
        ("towards", "c16"),  # the way that its head goes
        ("tipping", "f8", 2),  # from 0 to 1 as it stumbles, and its rate
        # The frame.
        ("place", "c16"),
        ("velocity", "c16"),
        ("heading", "f8"),
        # The strokes.
        ("table", "i8"),
        ("key", "i8"),
        ("left_s", "f8"),
        ("values", "f8", keys.WIDTH),
        ("rates", "f8", keys.WIDTH),
        ("goals", "f8", keys.WIDTH),
        ("shown", "f8", keys.WIDTH),
        ("off_centre", "c16"),  # of `under_centre` from the gait's place, when it took over
        # Pushes while it is down.
        ("is_pushed", "?"),
        ("pending", "c16"),
        ("pending_s", "f8"),
        ("is_carried", "?"),  # or it only sways, on hands and feet that stay
        ("jolt", "f8", (2, 2)),  # metres ahead and to the left, and their rates
    ],
    align=True,
)

_STUMBLE_S, _SLUMP_S, _SWITCH_S = 0.26, 0.5, 0.25
_FRONT, _BACK = math.radians(58.0), math.radians(122.0)  # between them it falls on its side
_BORNE_M_S = 0.9  # the most that leaves it getting up
_CLEAR = ((slots.HEAD, 0.24), (slots.HIPS, 0.16), (slots.FOOT, 0.1), (slots.FOOT + slots.LIMB, 0.1))


@realtime
def take_pushes(figures: Record, gaits: Record, falls: Record, tables: Record) -> None:
    """The gait stands under the body, and once that is rising, where it will end."""
    f, g, s = figures[0], gaits[0], falls[0]
    t = g.travel
    if s.hold.is_held:
        if t.pending != 0j:
            s.is_pushed, s.pending, s.pending_s = True, s.pending + t.pending, CONTACT_S
            t.pending, t.pending_s = 0j, 0.0
        s.hold.spot = s.place + way(s.heading) * tables[s.table].stand * (f.state == RISING)
        stand_at(g, s.hold.spot, s.heading)
    before_gait(s.hold, t)


@realtime
def stumble(figures: Record, gaits: Record, falls: Record) -> None:
    """The trunk goes on ahead of feet that cannot keep up."""
    f, g, s = figures[0], gaits[0], falls[0]
    t = g.travel
    if s.hold.is_held:
        return
    if t.is_lost and f.state != SITTING:
        f.state, s.stumbled_s = FALLING, s.stumbled_s + f.dt_s
        s.towards += (_way_down(g) - s.towards) * (share_of(f.dt_s, 0.05) if s.towards else 1.0)
    elif f.state == FALLING:
        f.state, s.stumbled_s = ON_FEET, 0.0  # a wall or another push has stopped it
    tipping = follow(s.tipping, 1.0 * (f.state == FALLING), 0.22, f.dt_s)
    if tipping < 1e-3 and f.state != FALLING:
        s.towards = 0j
    local = s.towards * way(-f.heading) * tipping
    tip = (20.0 if local.real > 0.0 else 12.0) * local.real
    f.bends[HIPS_BEND, 0] += tip
    f.bends[HEAD_BEND, 0] -= 0.6 * tip
    f.bends[HIPS_BEND, 2] += 8.0 * local.imag
    f.bends[WAIST_BEND, 2] += 4.0 * local.imag
    f.pelvis[0, 1] -= 0.09 * abs(local) * tipping


@routine
def _way_down(g: Record) -> complex:
    """With its momentum, and the push; or against that, if it took the legs from under it."""
    t = g.travel
    shove = t.shove + t.pending
    return way_to(t.drive + (-1.0 if g.carriage.blow.real < -0.5 else 1.8) * shove)


@routine
def _aim_at(s: Record, table: Record, key: int, seconds: float) -> None:
    s.key, s.left_s = key, seconds
    for k in range(keys.WIDTH):
        s.goals[k] = table.values[key, k]


@routine
def _go_down(f: Record, s: Record, tables: Record, heading: float, towards: complex) -> None:
    """Choose the way to fall, and start from the pose that the figure has."""
    off = wrapped(math.atan2(towards.imag, towards.real) - heading)
    kind = (
        keys.FORWARDS
        if abs(off) < _FRONT
        else keys.SIDEWAYS
        if abs(off) < _BACK
        else keys.BACKWARDS
    )
    s.table = 2 * kind + (off < 0.0)
    s.heading = heading + (off if kind == keys.FORWARDS else wrapped(off + math.pi))
    s.place, table = under_centre(f), tables[s.table]
    for k in (keys.PALM, keys.PALM + keys.SIDE):
        s.values[k], s.values[k + 1] = s.values[k] * (f.state == RISING), table.values[0, k + 1]
    s.values[keys.DRAG], s.values[keys.OWN] = 0.1, s.values[keys.OWN] * (f.state == RISING)
    read_pose(f, s.place, s.heading, s.values)
    first, height = 0, s.values[keys.PELVIS + 1]
    while first < table.slump and table.values[first, keys.PELVIS + 1] > height - 0.04:
        first += 1
    _aim_at(s, table, first, table.seconds[0] + 0.14 * first)
    for k in range(keys.WIDTH):
        s.rates[k] = 0.5 * (s.goals[k] - s.values[k]) / s.left_s * (k < keys.BACK)
    s.jolt[0, 0] = s.jolt[0, 1] = s.jolt[1, 0] = s.jolt[1, 1] = 0.0
    f.state, f.switch_s, s.is_carried = FALLING, _SWITCH_S, True


@routine
def _answer_push(f: Record, s: Record, tables: Record) -> None:
    table, s.is_pushed = tables[s.table], False
    if f.state == LYING:
        s.left_s = table.seconds[table.rest]
    s.is_carried = f.state != RISING or abs(s.pending) > _BORNE_M_S
    if f.state == RISING and s.is_carried:
        write_pose(f, s.place, s.heading, s.shown)
        is_upright = rotate(quat(f.turn, f.joint[slots.HIPS]), UP)[1] > 0.6
        if is_upright and s.values[keys.PELVIS + 1] > 0.35:
            _go_down(f, s, tables, s.heading + math.radians(s.values[keys.HIPS + 1]), s.pending)
        else:
            _aim_at(s, table, table.slump + 1, _SLUMP_S + 0.4 * s.values[keys.PELVIS + 1])


@routine
def _slide(s: Record, dt_s: float) -> None:
    """Move the frame, and ring with what it is given."""
    given, before = 0j, s.velocity
    if s.pending_s > 0.0:
        given = s.pending * min(dt_s / s.pending_s, 1.0)
        s.pending, s.pending_s = s.pending - given, s.pending_s - dt_s
    if s.is_carried:
        s.velocity += given
    if s.pending_s <= 0.0:
        s.velocity -= at_most(s.velocity, s.values[keys.DRAG] * GRAVITY_M_S2 * dt_s)
    s.place += 0.5 * (before + s.velocity) * dt_s
    jolt = given * way(-s.heading) * (0.25 if s.is_carried else 0.9)
    s.jolt[0, 1] += jolt.real
    s.jolt[1, 1] += jolt.imag
    for k in range(2):
        ring(s.jolt[k], 0.0, 0.6, 0.6, dt_s)


@routine
def _stroke(s: Record, table: Record, dt_s: float) -> None:
    """Along the cubics that end at the goals, with the key's rates. It is exact for any step."""
    span = max(s.left_s, 1e-6)
    u = min(dt_s / span, 1.0)
    for k in range(keys.WIDTH):
        gap, start, end = s.goals[k] - s.values[k], span * s.rates[k], span * table.rates[s.key, k]
        square, cube = 3.0 * gap - 2.0 * start - end, start + end - 2.0 * gap
        s.values[k] += u * (start + u * (square + u * cube))
        s.rates[k] = (start + u * (2.0 * square + 3.0 * u * cube)) / span
        if u == 1.0:
            s.rates[k] = table.rates[s.key, k]
    s.left_s -= dt_s


@routine
def _go_on(f: Record, s: Record, table: Record) -> bool:
    """It says whether the body stands again."""
    if s.key == table.count - 1:
        # It ends in the pose that the gait has by then.
        read_pose(f, s.place, s.heading, s.shown)
        heed = share_of(f.dt_s, 0.04) * fade(s.left_s, 0.25, 0.1)
        for k in range(keys.DRAG):
            s.goals[k] += heed * (s.shown[k] - s.goals[k]) * (k < keys.FOOT or _is_hand(k))
    rest_s = f.dt_s
    while rest_s > 0.0:
        dt_s = min(rest_s, s.left_s, 1.0 / 90.0)
        _slide(s, dt_s)
        _stroke(s, table, dt_s)
        rest_s -= dt_s
        if s.left_s <= 0.0:
            if s.key == table.count - 1:
                return True
            key = s.key if s.key == table.rest and s.velocity != 0j else s.key + 1
            _aim_at(s, table, key, table.seconds[key])
    f.state = FALLING if s.key < table.rest - 1 else table.state[s.key]
    return False


@routine
def _is_hand(k: int) -> bool:
    at = keys.FOOT + (k - keys.FOOT) % keys.SIDE
    return keys.WRIST <= at < keys.PALM or at == keys.ELBOW


@routine
def _show(f: Record, s: Record) -> None:
    for k in range(keys.WIDTH):
        s.shown[k] = s.values[k]
    ahead, left = s.jolt[0, 0], s.jolt[1, 0]
    s.shown[keys.PELVIS] += left
    s.shown[keys.PELVIS + 2] += ahead
    upright = math.cos(math.radians(s.values[keys.HIPS]))
    s.shown[keys.BACK] += 120.0 * ahead * upright
    s.shown[keys.BACK + 2] += 140.0 * left
    s.shown[keys.HEAD + 2] -= 200.0 * left
    write_pose(f, s.place, s.heading, s.shown)


@routine
def _keep_off_walls(f: Record, t: Record, s: Record) -> None:
    """The body slides down whatever stops it."""
    shift = 0j
    for slot, flesh_m in _CLEAR:
        at = complex(f.at[f.joint[slot], 2], f.at[f.joint[slot], 0]) + shift
        shift += clear_of_walls(t, at, flesh_m + 0.1) - at
    if shift != 0j:
        out = way_to(shift)
        s.velocity -= out * min(part_along(s.velocity, out), 0.0) * share_of(f.dt_s, 0.025)
        s.place += at_most(shift * share_of(f.dt_s, 0.04), 3.0 * f.dt_s)


@realtime
def fall(figures: Record, gaits: Record, falls: Record, tables: Record) -> None:
    f, g, s = figures[0], gaits[0], falls[0]
    t = g.travel
    if not s.hold.is_held:
        is_unseated = f.state == SITTING and t.is_lost
        # Legs soon tangle sideways, before the body can turn to run.
        aside = abs((s.towards * way(-f.heading)).imag)
        if not (is_unseated or s.stumbled_s >= _STUMBLE_S * (1.0 - 0.6 * fade(aside, 0.85, 0.6))):
            return
        s.velocity, s.pending, s.pending_s = velocity_of(t), t.pending, t.pending_s
        _go_down(f, s, tables, f.heading, _way_down(g) if is_unseated else s.towards)
        take_hold(s.hold, t)
        s.off_centre, s.stumbled_s, s.tipping[0], s.tipping[1] = s.place - t.place, 0.0, 0.0, 0.0
        t.pending, t.pending_s, t.is_lost, t.drive, t.shove = 0j, 0.0, False, s.velocity, 0j
        _show(f, s)
        return
    after_gait(s.hold, t)
    if s.is_pushed:
        _answer_push(f, s, tables)
    table = tables[s.table]
    if _go_on(f, s, table):
        let_go(s.hold, t)
        t.pending, t.pending_s, s.pending, s.pending_s = s.pending, s.pending_s, 0j, 0.0
        f.state, f.switch_s = ON_FEET, _SWITCH_S
        return
    _show(f, s)
    if f.state == FALLING:
        _keep_off_walls(f, t, s)
    s.off_centre -= s.off_centre * share_of(f.dt_s, 0.3)
    centre = under_centre(f) - s.off_centre
    if s.key == table.count - 1:
        centre += (s.hold.spot - centre) * fade(s.left_s, 0.0, table.seconds[s.key])
    show_place(s.hold, t, centre, f.dt_s)
    t.heading[0] = s.heading + math.radians(s.values[keys.HIPS + 1])


class Falling:
    """The layer that falls and gets up."""

    def __init__(self, cast: Cast) -> None:
        state = cast.figure, cast.gait, np.zeros(1, FALL)
        self.steps = {
            Order.CHANNELS: bound(take_pushes, *state, keys.fall_keys()),
            Order.BENDS: bound(stumble, *state),
            Order.WHOLE: bound(fall, *state, keys.fall_keys()),
        }

    def give(self, activity: Activity) -> None:
        """Nobody is told to fall."""
